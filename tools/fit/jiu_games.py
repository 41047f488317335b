"""Jiu's starts, players and targets."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from jiumoku.agents import Weights
from jiumoku.agents.jiu.evaluation.knowledge import (
    ALL_LEARNED,
    TRADITION,
    arrange,
    load_patterns,
    teach,
)
from jiumoku.agents.jiu.evaluation.nnue import STONE, network_lead, update_accumulator
from jiumoku.agents.jiu.explanation import had_builder
from jiumoku.agents.jiu.puzzles import drawn, thin
from jiumoku.agents.jiu.search.moves import target_of
from jiumoku.agents.jiu.search.ordering import LIKELY, list_ranked_moves
from jiumoku.agents.jiu.search.pruning import PRUNINGS
from jiumoku.agents.jiu.search.root import play_turns
from jiumoku.agents.jiu.search.sequences import rerank
from jiumoku.agents.jiu.search.state import SELECTIVE, JiuSearch
from jiumoku.agents.search.limits import SearchReport, report
from jiumoku.agents.search.scores import DECIDED, MOVE_BITS
from jiumoku.agents.search.state import workspace
from jiumoku.envs import Jiu
from jiumoku.envs.compiled.intrinsics import copy_struct
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.streams import draw_below
from jiumoku.envs.compiled.structs import Array, copy_structs
from jiumoku.envs.core.board import EMPTY
from jiumoku.envs.core.game import game_at
from jiumoku.envs.core.verbs import play_random_turns, try_action
from jiumoku.envs.jiu.position import BY_CAPTURE, BY_TRADITION, FULL_SIZE, PLACE, WHITE, Position
from jiumoku.envs.jiu.rules import play
from tools.fit.self_play import ONLY_GAME, Returns, SelfPlay, Step, Turns

OPENING_TURNS = 44
# The classical score that stands for odds of e to 1 of winning.
SCORE_SCALE = 650
# A quick layout keeps a position from between each two of these shares of it.
MARKS = np.array([2, 12, 20, 30, 44, 80, 130, 175, 196]) / FULL_SIZE**2
_DRAWS, _NOISE = 1024, 45
_NOISES = (-_NOISE * np.log(-np.log((np.arange(_DRAWS) + 0.5) / _DRAWS))).astype(np.int64)  # Gumbel


@functools.cache
def _off_centre(size: int) -> Array:
    """Each point's distance from the centre."""
    return np.hypot(*np.indices((size, size)) - (size - 1) / 2).ravel()


def opening(empty: Array, rng: np.random.Generator) -> Array:
    """A few stones near the centre at random, since the search alone tries too few openings."""
    off_centre = _off_centre(int(empty["rows"][0]))
    position, noise = copy_structs(empty), rng.uniform(0.4, 1.6) * rng.gumbel(size=len(off_centre))
    points = np.argsort(off_centre + noise).tolist()
    for _ in range(rng.integers(2, 11)):
        next(point for point in points if try_action(position, point))
    return position


def _scattered(size: int, stones: Iterable[int], rng: np.random.Generator) -> Array:
    """Each side's stones are spread, closely or loosely, about a point of its own."""
    points, contents = np.indices((size, size)).reshape(2, -1).T, np.full(size**2, EMPTY, np.int8)
    looseness = size * 2 ** rng.uniform(-3, 2)
    for seat, count in enumerate(stones):
        distances = np.hypot(*(points - rng.uniform(0, size - 1, 2)).T)
        order = np.argsort(distances + looseness * rng.gumbel(size=size**2))
        contents[order[contents[order] == EMPTY][:count]] = seat
    return contents.reshape(size, size)


def endgame(source: Jiu, rng: np.random.Generator) -> Array:
    """A made-up one on the board of a battle, or of some of its stones: few games get so far."""
    size = source.size[0]
    middle = np.exp(rng.uniform(np.log(5), np.log(min(3 * size, size**2 / 3))))
    stones = np.rint(middle * rng.lognormal(0, rng.choice([0.05, 0.4]), 2)).clip(4, size**2 // 3)
    counts = stones.astype(int).tolist()
    contents = _scattered(size, counts, rng) if rng.random() < 0.5 else source._contents()
    for seat, count in enumerate(counts):
        thin(contents, seat, [], count, rng)
    return drawn(contents, WHITE, source)._structs


@functools.cache
def without_history() -> Array:
    """Scratch for listing moves. A search leaves a history in its own, which adds to the ranks."""
    return JiuSearch.zeros()


@kernel
def _lay_out(positions, streams, knowledge, searches, turns, kept, scores):
    """Place each stone by its rank alone. Keep the positions at these turns, with their scores."""
    position, known, search, place = positions[0], knowledge[0], searches[0], 0
    moves, search.accumulator.is_current = search.moves[0:], False
    while position.phase == PLACE:
        while place < len(turns) and turns[place] <= position.turns:
            copy_struct(kept[place], position)
            scores[place] = network_lead(search.accumulator, known.network, position)
            place += 1
        count = list_ranked_moves(search.ordering, position, known, search.plans, LIKELY, moves)
        update_accumulator(search.accumulator, known.network, position)
        for _ in range(2):  # the teacher's library is at half strength
            rerank(search.accumulator, known.sequences, position, moves[:count])
        best, first = moves[0], draw_below(streams[0], _DRAWS)
        for index in range(count):
            best = max(best, moves[index] + (_NOISES[(first + 397 * index) % _DRAWS] << MOVE_BITS))
        play(position, target_of(best))


def _layout_turns(position: Array) -> int:
    return int(position["rows"][0]) ** 2 - int(position["turns"][0])


class _Games(SelfPlay):
    node_shares: tuple[float, float]  # in the opening, and in the rest of the layout
    stray_share: float
    sizes: tuple[int, ...]  # to draw from, unless the options give one
    knowledge: Array

    def choose_boards(self, size: Any = None, **rules: Any) -> None:
        games = [Jiu(side, **rules) for side in (self.sizes if size is None else [size])]
        if len(set(games[0].size)) > 1:
            raise ValueError("the fit needs a square board")
        self.boards = games

    def start(self) -> Array:
        self.board = self.boards[self.rng.integers(len(self.boards))]
        return opening(self.board._structs, self.rng)

    def search(self, position: Array) -> SearchReport:
        limits, searches = self.limits, workspace(JiuSearch)
        if position["phase"][0] == PLACE:
            share = self.node_shares[int(position["turns"][0] >= OPENING_TURNS)]
            limits = limits._replace(nodes=1 + int(share * limits.nodes))
        game = position, self.streams, ONLY_GAME, self.logs
        play_turns(*game, searches, self.knowledge, limits, SELECTIVE, 0.0, False)
        found = report(searches)
        # A builder's score is on another scale, so such turns take the targets of later ones.
        builds = position["victory"][0] == BY_TRADITION and had_builder(searches)
        is_unknown = builds and abs(found.score) < DECIDED
        return found._replace(depth=0, score=0) if is_unknown else found

    def stray(self, position: Array, score: float) -> bool:
        if strays := self.rng.random() < self.stray_share:
            play_random_turns(position, self.streams, ONLY_GAME, self.logs)
        return strays


class ForWeights(_Games):
    """The target is the chance of winning."""

    node_shares, stray_share, sizes = (0.15, 0.15), 0.0, (FULL_SIZE,)
    # Most games stop early in the battle: the layout needs the most games.
    BATTLE_TURNS, ROUT = (70, 14, 14, 14), 2200
    # The shares of the opening, the layout and the battle kept, since neighbours say much the same.
    KEPT = 0.2, 0.05, 1.0

    def load(self, teacher: Path | None) -> None:
        """The search keeps the designed hints. Fitted ones would teach their own blind spots."""
        weights = Weights.load(teacher) if teacher else Weights("jiu")
        if weights.game != "jiu":
            raise ValueError(f"{teacher}: the weights are for {weights.game}, not jiu")
        values = {name: weights[name] for name in weights if not name.startswith("order")}
        self.knowledge = arrange(Weights("jiu", values), "neutral")

    def games(self) -> Iterator[Turns]:
        for battle_turns in itertools.cycle(self.BATTLE_TURNS):
            start = self.start()
            turns = self.play(start, _layout_turns(start) + battle_turns, self.ROUT)
            positions = turns.positions(Position.dtype)
            parts = np.where(positions["phase"] == PLACE, positions["turns"] >= OPENING_TURNS, 2)
            yield turns.pick(self.rng.random(len(parts)) < np.take(self.KEPT, parts))

    def returns(self, positions: Array, scores: Array) -> Returns:
        lambdas = np.where(positions["phase"] == PLACE, 0.99, 0.92)
        return Returns(np.tanh(scores / (2 * SCORE_SCALE)), lambdas)


class ForPatterns(_Games):
    """The target is the average of the later leads, each turn's counting DISCOUNT times the last's.

    A finished game stays at its last lead, plus WIN_BONUS for the winner.
    """

    node_shares, stray_share = (0.8, 0.4), 0.015
    DISCOUNT, WIN_BONUS, LARGEST_VERDICT = 0.985, 25 * STONE, 4000
    sizes = (*[FULL_SIZE] * 32, 6, 8, 8, 10, 10, 12, 16, 18)
    ENDGAME_TURNS, BATTLE_TURNS = 50, 300
    ROUT, ROUTS_PLAYED_OUT = 2500, 0.2
    # For each whole game. Quick layouts, by the ranks alone, give variety at little cost.
    QUICK_LAYOUTS, ENDGAMES = 8, 0.6

    def load(self, teacher: Path | None) -> None:
        """The search has the sequence library at half strength, or that would teach itself."""
        victory, lines = self.boards[0]._structs[["victory", "line_captures"]].item()
        if victory != BY_TRADITION and (victory != BY_CAPTURE or lines):
            raise ValueError("the engine does not use patterns under these rules")
        self.knowledge = arrange(Weights.shipped("jiu", "fitted"), "neutral")
        self.has_patterns = teacher is not None
        if teacher:
            parts = ALL_LEARNED | TRADITION
            teach(self.knowledge, load_patterns(str(teacher)), parts, max(PRUNINGS))
            self.knowledge["sequences"] //= 2

    def games(self) -> Iterator[Turns]:
        while True:
            rout = np.inf if self.rng.random() < self.ROUTS_PLAYED_OUT else self.ROUT
            for _ in range(self.QUICK_LAYOUTS * self.has_patterns):
                yield self._after_quick_layout(rout)
            start = self.start()
            yield (game := self.play(start, _layout_turns(start) + self.BATTLE_TURNS, rout))
            positions = game.positions(Position.dtype)
            battle = np.flatnonzero(positions["phase"] != PLACE)
            if len(battle) and self.rng.random() < self.ENDGAMES:
                source = game_at(self.board, positions[self.rng.choice(battle)].tobytes())
                yield self.play(endgame(source, self.rng), self.ENDGAME_TURNS, rout)

    def _after_quick_layout(self, rout: float) -> Turns:
        start = self.start()
        size = int(start["rows"][0])
        marks = (self.rng.uniform(MARKS[:-1], MARKS[1:]) * size**2).astype(np.int64)
        kept, scores = Position.zeros(len(marks)), np.zeros(len(marks))
        _lay_out(start, self.streams, self.knowledge, without_history(), marks, kept, scores)
        steps = [Step(kept[n : n + 1].tobytes(), score) for n, score in enumerate(scores)]
        return self.play(start, 1, rout, steps)

    def returns(self, positions: Array, scores: Array) -> Returns:
        in_layout, signs = (
            positions["phase"] == PLACE,
            np.where(positions["to_play"] == WHITE, 1, -1),
        )
        leads = STONE * signs * (positions["counts"] @ np.array([1, -1])) * ~in_layout
        values = np.where(abs(scores) >= DECIDED, leads + np.sign(scores) * self.WIN_BONUS, scores)
        values = np.where(
            in_layout, values.clip(-self.LARGEST_VERDICT, self.LARGEST_VERDICT), values
        )
        # A classical teacher's scores are not leads, so its games look further ahead.
        layout, battle = (0.9, 0.75) if self.has_patterns else (0.99, 0.95)
        is_mark = np.diff(positions["turns"], append=positions["turns"][-1:]) > 1
        lambdas = np.where(in_layout, np.where(is_mark, 0.75, layout), battle)
        return Returns(values, lambdas, leads, np.where(in_layout, 1, self.DISCOUNT))
