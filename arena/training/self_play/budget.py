"""How long a run is, in minutes or in positions, and the share of that which it has spent."""

import math
from typing import NamedTuple, Self

from jiumoku.arena.training.self_play.store import Progress, Unit
from jiumoku.envs.support.checks import real_number, whole_number

MAX_MINUTES, MAX_POSITIONS = 1_000_000, 10**12


class Budget(NamedTuple):
    unit: Unit
    amount: float

    @classmethod
    def of(cls, minutes: float | None, positions: int | None) -> Self:
        if (minutes is None) == (positions is None):
            raise ValueError("give a budget in either minutes or positions, and not in both")
        if positions is None:
            return cls("minutes", real_number("minutes", minutes, 0.001, MAX_MINUTES))
        return cls("positions", whole_number("positions", positions, 1, MAX_POSITIONS))

    def spent(self, progress: Progress, has_self_play: bool) -> float:
        """From 0 to 1. Whatever changes in the course of a run follows this, and not the clock.

        Positions that are drawn from a data set come on top of self-play's, if there is any.
        """
        if self.unit == "minutes":
            return min(1, progress.seconds / 60 / self.amount)
        drawn = progress.teacher_positions
        return min(1, (drawn + progress.positions) / (drawn * has_self_play + self.amount))

    def seconds_left(self, progress: Progress) -> float:
        return 60 * self.amount - progress.seconds if self.unit == "minutes" else math.inf

    def positions_left(self, progress: Progress) -> int:
        return int(self.amount if self.unit == "positions" else MAX_POSITIONS) - progress.positions
