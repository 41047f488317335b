"""Rating to a precision: when the games are enough, and what the rest of them will cost."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jiumoku.arena.rating import beliefs
from jiumoku.arena.rating.field import Field
from jiumoku.arena.rating.games import PlayedGame, tally_field
from jiumoku.envs.support.checks import real_number

FEWEST_GAMES = 40  # or a trick would seldom be found
MOST_GAMES = 2000  # unless the user gives a number
_FEWEST_TO_GIVE_UP = 200
_COUNTS = [10 * round(count) for count in np.geomspace(5, 2000, 64)]  # that a forecast may give


class Forecast(NamedTuple):
    games: int
    seconds: float
    """That both sides would think for, in those still to play."""


@dataclass(frozen=True)
class Precision:
    margin: float
    """The Elo, either way, that the interval is to be within."""
    gives_up: bool = False
    """Whether to stop, too, for a player whose interval more games will not narrow."""

    def __post_init__(self) -> None:
        real_number("precision", self.margin, 1, 1000)

    def is_enough(self, field: Field, games: Sequence[PlayedGame]) -> bool:
        if len(games) < FEWEST_GAMES:
            return False
        placed = beliefs.place(field, *tally_field(field, games))
        is_hopeless = placed.margin == math.inf or not placed.is_consistent
        gives_up = self.gives_up and is_hopeless and len(games) >= _FEWEST_TO_GIVE_UP
        return gives_up or placed.margin <= self.margin

    def forecast(self, field: Field, games: Sequence[PlayedGame]) -> Forecast | None:
        """If the rest go mostly to even opponents. None if no number of them would do."""
        counts, points = tally_field(field, games)
        placed, later = beliefs.place(field, counts, points), games[len(games) // 2 :]
        scores, seconds = field.scores_at(placed.elo), np.mean([sum(g.seconds) for g in later])
        doubt = (field.weights > 0) * (counts + 1) * scores * (1 - scores)
        for count in _COUNTS if placed.is_consistent else ():
            added = (more := max(0, count - len(games))) * doubt / doubt.sum()
            margin = beliefs.margin_if_sound(field, counts + added, points + added * scores)
            if more and margin <= self.margin:
                return Forecast(count, float(more * seconds))
        return None
