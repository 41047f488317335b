"""The opponents that a player is rated against, and what a result against each one means.

A script or a network has no one Elo: it may beat a level that beats its betters. So each has a
curve instead, which is the score that the levels and other sound players make against it, by their
rating. From the empty board the curve holds the colour's advantage, which grows with strength.
"""

import json
from functools import cached_property
from typing import Annotated, Any, Self

import msgspec
import numpy as np
from msgspec import Meta, Struct
from scipy import special

from jiumoku.agents.levels.ratings import nearest_board, shipped_file
from jiumoku.arena.support.games import make_game
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.support.checks import whole_number

STARTS = ("opening", "empty")
FROM_STARTS = ("from openings", "from the empty board")
LEVELS, NETWORKS = "levels", "networks"  # two of the kinds
MOST_ELO = 50_000
# Both are far above any shipped field's. A rating's time and memory grow with their squares.
_MOST_OPPONENTS, _MOST_SPAN = 99, 15_000
STEP, _BEYOND_THE_ENDS = 20, 800  # Elo
_UPSETS = 0.004  # no survey of some dozens of games shows a result to be rarer than this

_Elo = Annotated[int, Meta(ge=-MOST_ELO, le=MOST_ELO)]
_Width = Annotated[int, Meta(ge=1, le=MOST_ELO)]
Curve = tuple[Annotated[float, Meta(ge=0, le=1)], _Elo, _Width, _Elo, _Width]


def expected_score(curve: Array, elos: Array) -> Array:
    """Two logistic steps, since it may take far less to draw, or to win with the first move."""
    share, first, first_width, second, second_width = curve
    steps = share * special.expit((elos - first) / first_width)
    steps += (1 - share) * special.expit((elos - second) / second_width)
    return np.asarray(_UPSETS + (1 - 2 * _UPSETS) * steps)


class Opponent(Struct, frozen=True, forbid_unknown_fields=True):
    spec: str
    kind: str
    """A plural noun, such as "attackers"."""
    elo: _Elo
    """Of the level that would score half against it from openings."""
    seconds: Annotated[float, Meta(ge=0, le=86_400)]
    """That it thought for in a game of the survey."""
    weight: Annotated[float, Meta(ge=1, le=100)]
    """How many games without draws one game against it is worth, as draws vary less."""
    curves: tuple[Curve, Curve | None]
    """For each of `STARTS`, as `expected_score` takes it; None if it is not met from there."""


class Field(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    """The levels come first, weakest first."""

    rated_on: str
    """The game's spec."""
    drawn_from: int | None
    """The level from which neighbours often draw, if there is one."""
    opponents: Annotated[list[Opponent], Meta(max_length=_MOST_OPPONENTS)]

    @classmethod
    def for_game(cls, game: Game) -> Self:
        name, board = nearest_board(game)
        stored = json.loads(shipped_file(name).read_text("utf-8"))
        field = cls.from_stored(stored["field"])
        if game.options == board.options:
            return field
        # A network knows one game only.
        able = [each for each in field.opponents if each.kind != NETWORKS]
        return cls(field.rated_on, field.drawn_from, able)

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        field = msgspec.convert(stored, cls)
        make_game(field.rated_on)
        elos = [level.elo for level in field.levels]
        if not elos or field.levels != field.opponents[: len(elos)] or elos != sorted(elos):
            raise ValueError("the field must begin with its levels, weakest first")
        if elos[-1] - elos[0] > _MOST_SPAN:
            raise ValueError(f"the field's levels must lie within {_MOST_SPAN:,} Elo of each other")
        if field.drawn_from is not None:
            whole_number("drawn_from", field.drawn_from, 0, len(field.levels) - 1)
        return field

    def as_stored(self) -> dict[str, Any]:
        return dict(json.loads(msgspec.json.encode(self)))

    @property
    def levels(self) -> list[Opponent]:
        return [opponent for opponent in self.opponents if opponent.kind == LEVELS]

    @property
    def others(self) -> list[Opponent]:
        return self.opponents[len(self.levels) :]

    @property
    def draws_remark(self) -> str | None:
        if self.drawn_from is None:
            return None
        return (
            f"From level-{self.drawn_from} up, many games between neighbouring levels are drawn "
            "on this board, so the ratings there lie close together and tell strong players "
            "apart poorly."
        )

    @cached_property
    def elos(self) -> Array:
        """The ratings that a player may be given."""
        levels = [level.elo for level in self.levels]
        return np.arange(min(levels) - _BEYOND_THE_ENDS, max(levels) + _BEYOND_THE_ENDS, STEP)

    @cached_property
    def scores(self) -> Array:
        """What a player is expected to score, by opponent, start and each of `elos`."""
        pairs = (opponent.curves for opponent in self.opponents)
        curves = np.array([(opening, empty or opening) for opening, empty in pairs], float)
        return expected_score(np.moveaxis(curves, -1, 0)[..., None], self.elos)

    def scores_at(self, elo: float) -> Array:
        return np.asarray(self.scores[..., abs(self.elos - elo).argmin()])

    @cached_property
    def weights(self) -> Array:
        """By opponent and start; 0 where the opponent is not met."""
        return np.array(
            [(each.weight, each.weight * bool(each.curves[1])) for each in self.opponents]
        )

    @cached_property
    def kinds(self) -> Array:
        """By opponent, a number for its kind."""
        return np.unique([opponent.kind for opponent in self.opponents], return_inverse=True)[1]
