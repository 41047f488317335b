"""A run's openings, in the order that it plays them: generated from its seed, or given."""

import hashlib
import itertools
import math
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jiumoku.agents.evaluating import AlphaBetaAgent
from jiumoku.agents.kits import KITS, kit_for
from jiumoku.agents.search.scores import DECIDED
from jiumoku.envs import Game, symmetries
from jiumoku.envs.adapters.starts import (
    Source,
    Starts,
    is_shipped,
    read_starts,
    share_of,
    shipped_file,
    turned,
)
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.records import GameRecord, read_openings
from jiumoku.envs.support.paths import FilePath, as_path

# Stones go within this many points of the centre.
REACH = 3
# After this many refusals in a row the short openings are taken to be used up, and grow by a stone.
_PATIENCE = 200


def generate_openings(empty: Game, seed: int) -> Iterator[GameRecord]:
    """An endless, roughly balanced series, with no two the same even when turned or reflected."""
    yield from _distinct(empty, seed, empty.traits.opening_stones, _is_balanced)
    raise ValueError("this board has no more distinct openings: play fewer games")


def leaning_openings(empty: Game, seed: int, count: int) -> list[GameRecord]:
    """Those that favour one side, with no win in sight, from which fewer games are drawn.

    A small board may have fewer than `count`, and a game whose openings are not judged has none.
    """
    limits = kit_for(name_of(type(empty))).even_within

    def leans(game: Game) -> bool:
        return max(limits.values()) < (_lead(game, min(limits)) or 0) < DECIDED

    found = _distinct(empty, seed, empty.traits.opening_stones + 1, leans)
    return list(itertools.islice(found, count if limits else 0))


def _distinct(
    empty: Game, seed: int, stones: int, is_kept: Callable[[Game], bool]
) -> Iterator[GameRecord]:
    rng = np.random.default_rng(seed)
    rows, columns = empty.size
    down, across = np.indices(empty.size).reshape(2, -1)
    near_centre = np.zeros(len(empty.action_mask()), bool)
    near_centre[: rows * columns] = (abs(2 * down + 1 - rows) <= 2 * REACH) & (
        abs(2 * across + 1 - columns) <= 2 * REACH
    )
    images = [symmetry.action(np.arange(rows * columns)) for symmetry in symmetries(empty)]
    seen: set[bytes] = set()
    while stones < near_centre.sum() // 2:
        refusals = 0
        while refusals < _PATIENCE:
            game = _scatter(empty, stones, near_centre, rng)
            moves = np.array(game.history)
            key = min(_key(image[moves]) for image in images)
            if key in seen or game.outcome() or not is_kept(game):
                refusals += 1
            else:
                refusals = 0
                yield GameRecord.from_game(game)
            seen.add(key)
        stones += 1


def _scatter(empty: Game, stones: int, allowed: np.ndarray, rng: np.random.Generator) -> Game:
    game = empty.copy()
    while len(game.history) < stones and not game.outcome():
        game.push(rng.choice(np.flatnonzero(game.action_mask() & allowed)))
    return game


def _key(moves: np.ndarray) -> bytes:
    return np.sort(moves[::2]).tobytes() + np.sort(moves[1::2]).tobytes()


def _is_balanced(game: Game) -> bool:
    kit = KITS.get(name_of(type(game)))
    for nodes, limit in kit.even_within.items() if kit else ():
        if (lead := _lead(game, nodes)) is None or lead > limit:
            return False
    return True


def _lead(game: Game, nodes: int) -> int | None:
    """Of either side. None if the move is forced, as it is then not searched."""
    search = AlphaBetaAgent(nodes=nodes, weights="fitted", keep_table=True)  # as released
    search.reset(seed=0)
    search.act(game)
    report = search.last_search
    return abs(report.score) if report and report.depth else None


class Given(NamedTuple):
    """The openings that a run was given."""

    openings: list[GameRecord]
    distinct: int
    """Without the turned copies of a shipped set's."""
    name: str
    checksum: str
    share: float = 1

    def used_by(self, pairs: int) -> int:
        """How many of a run's first pairs begin from these."""
        return math.ceil(round(pairs * self.share, 6))  # 100 * 0.07 is a little over 7

    def series(self, empty: Game, seed: int) -> Iterator[GameRecord]:
        """Spread evenly among generated openings, so that a run of any length has its share."""
        given, generated = itertools.cycle(self.openings), generate_openings(empty, seed)
        for pair in itertools.count():
            yield next(given if self.used_by(pair + 1) > self.used_by(pair) else generated)


class OpeningSource(NamedTuple):
    """The keywords of `match` that say where its openings come from."""

    openings: FilePath | None = None
    starts: Source | None = None
    start_share: float | None = None
    skip_bad: bool = False
    encoding: str | None = None

    def files(self) -> list[Path]:
        """The user's, which no output may replace."""
        given = self.openings, None if is_shipped(self.starts) else self.starts
        return [as_path(file) for file in given if isinstance(file, str | os.PathLike) and file]

    def read(self, empty: Game, seed: int) -> Given | None:
        """None if the run is to generate its own."""
        openings, starts, start_share, skip_bad, encoding = self
        share = share_of(starts, start_share)
        if openings is not None and starts is not None:
            raise ValueError("give either openings or starts, not both")
        if openings is not None:
            records = read_openings(openings, empty, skip_bad=skip_bad, encoding=encoding)
            return _in_order(records, str(openings))
        if starts is None:
            return None
        if is_shipped(starts):
            given = _shuffled(str(starts), empty, seed)
        elif isinstance(starts, str | os.PathLike):
            given = _in_order(read_starts(starts, empty, skip_bad, encoding), str(starts))
        else:
            boards = Starts(starts, empty, owner="the game")
            records = [_record(boards.game(n), f"starts[{n}]") for n in range(len(boards))]
            given = _in_order(records, "starts")
        if share == 1:
            return given
        return given._replace(share=share, checksum=f"{given.checksum}*{share}")


def _in_order(openings: list[GameRecord], name: str) -> Given:
    return Given(openings, len(openings), name, _checksum(openings))


def _shuffled(name: str, empty: Game, seed: int) -> Given:
    """Each opening comes once before any comes again, and then with another side up."""
    rng, images = np.random.default_rng(seed), symmetries(empty)
    shipped = read_starts(shipped_file(name, empty), empty)
    order, sides = rng.permutation(len(shipped)), rng.integers(len(images), size=len(shipped))
    openings = [
        turned(shipped[index], images[(sides[index] + lap) % len(images)])
        for lap in range(len(images))
        for index in order
    ]
    return Given(openings, len(shipped), f"the {name} set", f"{name}:{_checksum(openings)}")


def _record(game: Game, name: str) -> GameRecord:
    """A run stores each game as its moves, from an empty board or a diagram."""
    if game.is_mid_turn():
        raise ValueError(f"{name} is in the middle of a turn, and a match must begin between two")
    if not isinstance(game._origin, bytes):
        return GameRecord.from_game(game)
    with suppress(ValueError):
        redrawn = game.from_diagram(game.diagram(), game.to_play, **game.options)
        if redrawn.key() == game.key():
            return GameRecord.from_game(redrawn)
    raise ValueError(
        f"{name} has no history, and a diagram cannot hold it either, so its games could not be "
        "stored: give a board that was played from its beginning"
    )


def _checksum(openings: list[GameRecord]) -> str:
    moves = [(opening.start, opening.actions) for opening in openings]
    return hashlib.sha256(repr(moves).encode()).hexdigest()
