"""The levels' ratings, which `jiumoku calibrate` measures, and the file that stores them."""

import functools
import json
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
_SHIPPED = Path(__file__).parents[1] / "data"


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
    """The levels of "gomoku" or "jiu", weakest first. The ratings are for the default game."""
    return list(
        _load(name_of(type(game)) if isinstance(game, Game) else one_of("game", game, KITS))
    )


def save_ladder(path: FilePath, game_spec: str, seed: int, levels: Sequence[Level]) -> None:
    header = {"format": FORMAT, "version": VERSION, "ladder_version": LADDER_VERSION}
    stored = header | {"game": game_spec, "seed": seed, "levels": list(map(vars, levels))}
    write_atomically(path, f"{json.dumps(stored, indent=2)}\n".encode())


def caveat(game: Game) -> str | None:
    """What must be said beside a rating, unless the game is the one that was calibrated."""
    default = type(game)()
    if game.options == default.options:
        return None
    rows, columns = default.size
    return (
        f"The levels were rated on {rows} x {columns} {type(game).__name__} under the default "
        "rules. In this game their order and spacing may differ, so these ratings are only a guide"
    )


@functools.cache
def _load(game: str) -> tuple[Level, ...]:
    kit_for(game)  # which refuses a game that has none
    stored = json.loads((_SHIPPED / f"ladder-{game}.json").read_text("utf-8"))
    return tuple(Level(**level) for level in stored["levels"])
