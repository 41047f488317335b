"""Rating to a precision: when the games are enough, and what the rest of them will cost."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scipy import special

from jiumoku.arena.rating import beliefs
from jiumoku.arena.rating.field import Field
from jiumoku.arena.rating.games import PlayedGame, tally_field
from jiumoku.arena.rating.statistics import ELO_PER_LOGIT, RISK
from jiumoku.envs.support.checks import real_number

FEWEST_GAMES = 40  # or a trick would seldom be found
MOST_GAMES = 2000  # unless the user gives a number
_FEWEST_TO_GIVE_UP, _ODDS_TO_GIVE_UP = 100, 100
_GROWTH, _TRIALS = 1.1, 60  # of the games, in seeking how many would do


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

    @property
    def match_games(self) -> int:
        """That an even match needs, if none is drawn."""
        deviation = self.margin / special.ndtri(1 - RISK / 2)
        return 2 * math.ceil(2 * (ELO_PER_LOGIT / deviation) ** 2)

    def is_enough(self, field: Field, games: Sequence[PlayedGame]) -> bool:
        if len(games) < FEWEST_GAMES:
            return False
        placed = beliefs.place(field, *tally_field(field, games))
        is_hopeless = placed.margin == math.inf or placed.odds > _ODDS_TO_GIVE_UP
        gives_up = self.gives_up and is_hopeless and len(games) >= _FEWEST_TO_GIVE_UP
        return gives_up or placed.margin <= self.margin

    def forecast(self, field: Field, games: Sequence[PlayedGame]) -> Forecast | None:
        """If the results go on as they began. None if no number of such games would do."""
        tally, later = tally_field(field, games), games[len(games) // 2 :]
        if not beliefs.place(field, *tally).is_consistent:
            return None
        for times in (_GROWTH**trial for trial in range(_TRIALS)):
            if beliefs.margin_if_sound(field, times * tally[0], times * tally[1]) <= self.margin:
                count = max(len(games), 10 * round(times * len(games) / 10))
                each = sum(sum(game.seconds) for game in later) / len(later)
                return Forecast(count, each * (count - len(games)))
        return None
