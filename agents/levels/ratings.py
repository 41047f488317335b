"""The levels' ratings, which `jiumoku calibrate` measures, and the file that stores them."""

import functools
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jiumoku.agents.kits import KITS, kit_for
from jiumoku.agents.levels.rungs import LADDER_VERSION
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.support.checks import one_of
from jiumoku.envs.support.files import FilePath, write_atomically

FORMAT, VERSION = "jiumoku-ladder", 1
SHIPPED = Path(__file__).parents[1] / "data"


@dataclass(frozen=True)
class Level:
    """Its Elo is above level-0's, with a 95% interval. `score` is against the level below."""

    name: str
    plays: str
    elo: float
    elo_low: float
    elo_high: float
    score: float | None
    games: int


def ladder(game: str | Game) -> list[Level]:
    """The levels of "gomoku", "jiu" or a board, weakest first, rated on the nearest rated board."""
    name = nearest_board(game)[0] if isinstance(game, Game) else one_of("game", game, KITS)
    return list(_load(name))


def rated_boards(kind: type[Game]) -> dict[str, Game]:
    """The games that have ratings, by the name in their files. The default one is first."""
    name = name_of(kind)
    others = kit_for(name).rated_boards.items()
    return {name: kind()} | {f"{name}-{suffix}": kind(**options) for suffix, options in others}


def nearest_board(game: Game) -> tuple[str, Game]:
    """Of `rated_boards`, the nearest in size, and then in rules."""

    def distance(named: tuple[str, Game]) -> tuple[float, int]:
        areas = math.prod(named[1].size) / math.prod(game.size)
        return abs(math.log(areas)), len(_options_unlike(named[1], game))

    return min(rated_boards(type(game)).items(), key=distance)


def save_ladder(path: FilePath, game_spec: str, seed: int, levels: Sequence[Level]) -> None:
    header = {"format": FORMAT, "version": VERSION, "ladder_version": LADDER_VERSION}
    stored = header | {"game": game_spec, "seed": seed, "levels": list(map(vars, levels))}
    write_atomically(path, f"{json.dumps(stored, indent=2)}\n".encode())


def caveat(game: Game, rated_on: Game | None = None) -> str | None:
    """What must be said beside a rating, unless the game is the one that was calibrated."""
    rated_on = rated_on or nearest_board(game)[1]
    if game.options == rated_on.options:
        return None
    rows, columns = rated_on.size
    rules = _options_unlike(rated_on, type(game)())
    named = [f"{name}={value}" for name, value in rules.items() if name != "size"]
    under = ", ".join(named) or "the default rules"
    return (
        f"The levels were rated on {rows} x {columns} {type(game).__name__} under {under}. "
        "In this game their order and spacing may differ, so these ratings are only a guide"
    )


def _options_unlike(game: Game, other: Game) -> dict[str, object]:
    return dict(option for option in game.options.items() if option not in other.options.items())


@functools.cache
def _load(board: str) -> tuple[Level, ...]:
    stored = json.loads((SHIPPED / f"ladder-{board}.json").read_text("utf-8"))
    return tuple(Level(**level) for level in stored["levels"])
