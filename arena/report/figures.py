"""Figures as the page words them, and the scale of its error bars."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

from jiumoku.arena.rating.games import Tally
from jiumoku.arena.rating.results import Rating, Score

TOO_FEW, UNKNOWN = "too few games to tell", "\N{EN DASH}"
_MOST_TICKS = 5
_NARROWEST_AXIS = 20  # Elo
_SHADES = 3  # of a cross-table's cells, on each side of an even score


class EloEstimate(Protocol):
    """Any result with an Elo and its limits, which are None where unbounded."""

    @property
    def elo(self) -> float | None: ...

    @property
    def elo_low(self) -> float | None: ...

    @property
    def elo_high(self) -> float | None: ...


def signed(value: float, places: int = 0) -> str:
    rounded = round(value, places)
    return f"{rounded:+.{places}f}".replace("-", "\N{MINUS SIGN}") if rounded else "0"


def interval(figure: EloEstimate) -> str:
    low, high = figure.elo_low, figure.elo_high
    if low is None:
        return "unbounded" if high is None else f"at most {signed(high)}"
    return f"at least {signed(low)}" if high is None else f"{signed(low)} to {signed(high)}"


def lead(score: Score) -> str:
    """A pairing's interval, unless all it says is that the games are too few."""
    is_open = None in (score.elo_low, score.elo_high)
    return TOO_FEW if is_open and score.score_low <= 0.5 <= score.score_high else interval(score)


def percent(share: float) -> str:
    # One loss in thousands of games must not read as a clean sweep.
    return f"{min(max(share, 0.001), 0.999) if 0 < share < 1 else share:.1%}"


def tally(figure: Score | Rating | Tally) -> str:
    return "\N{EN DASH}".join(f"{count:,}" for count in (figure.wins, figure.draws, figure.losses))


def by_forfeit(score: Score) -> str:
    """Empty if there were none."""
    counts = {"won": score.opponent_forfeits, "lost": score.forfeits}
    parts = [f"{count:,} {verb}" for verb, count in counts.items() if count]
    return f"{' and '.join(parts)} by forfeit" if parts else ""


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds >= 0.9995:
        return f"{seconds:,.2f} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 0.0009995 else f"{seconds * 1e6:.0f} µs"


def roughly(seconds: float) -> str:
    """A time that is only foreseen."""
    unit, length = (
        ("hour", 3600) if seconds > 7200 else ("minute", 60) if seconds > 120 else ("second", 1)
    )
    return counted(math.ceil(float(f"{seconds / length:.2g}")), unit)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def shade(score: float) -> str:
    """The style of a cross-table's cell: "ahead-3" down to "behind-3"."""
    depth = round(abs(2 * score - 1) * _SHADES)
    return f"{'ahead' if score > 0.5 else 'behind'}-{depth}"


FILTERS = (by_forfeit, counted, duration, interval, lead, percent, shade, signed, tally)


@dataclass(frozen=True)
class Axis:
    """A range of Elo that holds every finite limit, with room at the ends for open arrows."""

    low: float
    high: float

    @classmethod
    def around(cls, ratings: Sequence[EloEstimate], holding: float = 0, *also: float) -> Self:
        limits = [elo for r in ratings for elo in (r.elo_low, r.elo, r.elo_high) if elo is not None]
        limits += [holding - _NARROWEST_AXIS / 2, holding + _NARROWEST_AXIS / 2, *also]
        low, high = min(limits), max(limits)
        room = (high - low) / 8
        return cls(low - room, high + room)

    def at(self, elo: float) -> str:
        """A share of the width, so that the bars stretch with the page and their marks do not."""
        return f"{(elo - self.low) / (self.high - self.low):.2%}"

    def down(self, elo: float) -> str:
        """The same for an upright axis, from its top."""
        return f"{(self.high - elo) / (self.high - self.low):.2%}"

    def ticks(self) -> range:
        least = (self.high - self.low) / _MOST_TICKS
        power = 10 ** math.floor(math.log10(least))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
        return range(math.ceil(self.low / step) * step, math.ceil(self.high), step)
