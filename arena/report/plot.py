"""The scales of the plot of strength against thinking time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from jiumoku.arena.rating.results import LadderRating, Rating
from jiumoku.arena.report.figures import Axis

_FEWEST_PLAYERS = 3
_SHORTEST_TIME = 1e-6  # what a game's record resolves


@dataclass(frozen=True)
class Plot:
    """Elo upwards, and time per turn across, between two powers of ten."""

    axis: Axis
    low_power: int
    high_power: int

    @classmethod
    def around(cls, ratings: Sequence[Rating | LadderRating]) -> Self | None:
        """None if there are too few players with a time to be worth a picture."""
        powers = [_power(it.seconds_per_turn) for it in ratings if it.seconds_per_turn is not None]
        if len(powers) < _FEWEST_PLAYERS:
            return None
        return cls(Axis.around(ratings), math.floor(min(powers)), math.floor(max(powers)) + 1)

    def times(self) -> list[float]:
        return [10.0**power for power in range(self.low_power, self.high_power + 1)]

    def across(self, seconds: float) -> str:
        return f"{(_power(seconds) - self.low_power) / (self.high_power - self.low_power):.2%}"


def _power(seconds: float) -> float:
    return math.log10(max(seconds, _SHORTEST_TIME))
