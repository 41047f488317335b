"""Ratings and their intervals against training or time, as `assets/plot.html` draws them."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple, Protocol, Self

from jiumoku.arena.report.figures import Axis, EloEstimate, duration, signed

# In pixels. The plot stretches with the page, and its labels do not.
_HEIGHT, _DIGIT, _LINE, _POINT = 304, 7.5, 12, 12
_ANY_WIDTH, _WIDE = range(200, 1100, 20), range(560, 1100, 20)
_SHORTEST_TIME = 1e-6  # what a game's record resolves
_COLOURS = 10  # in plot.css
_SHORTEST_AXIS = 5  # as its ticks are whole numbers


class Rated(EloEstimate, Protocol):
    @property
    def elo(self) -> float: ...


class Mark(NamedTuple):
    name: str
    x: float
    rating: Rated
    line: Hashable = None
    """Those that have the same are joined, in their order."""
    label: str = ""


class Across(NamedTuple):
    """The horizontal axis."""

    caption: str
    share: Callable[[float], float]
    """Of the width, at which a value lies."""
    ticks: dict[float, str]

    @classmethod
    def linear(cls, caption: str, end: float, label: Callable[[int], str]) -> Self:
        axis = Axis(0, max(end, _SHORTEST_AXIS))
        return cls(caption, lambda x: x / axis.high, {tick: label(tick) for tick in axis.ticks()})

    @classmethod
    def time_per_turn(cls, seconds: Iterable[float]) -> Self:
        """Logarithmic, between two powers of ten."""
        powers = [math.floor(_power(time)) for time in seconds]
        low, high = min(powers), max(powers) + 1
        ticks = {10.0**power: duration(10.0**power) for power in range(low, high + 1)}
        return cls("time per turn", lambda time: (_power(time) - low) / (high - low), ticks)

    def at(self, x: float) -> str:
        return f"{self.share(x):.2%}"


class Label(NamedTuple):
    """Or any box that keeps its size and its offset from a point of the plot."""

    text: str
    x: float
    """The point's share of the width."""
    y: float
    dx: float
    """From the point to the box's middle."""
    dy: float
    width: float
    needs_room: bool = False
    """It is left out on a narrow page."""

    def meets(self, other: "Label", widths: range) -> bool:
        reach = (self.width + other.width) / 2
        return abs(self.y + self.dy - other.y - other.dy) < _LINE and any(
            abs((self.x - other.x) * width + self.dx - other.dx) < reach for width in widths
        )

    def seems_to_name(self, point: "Label", widths: range) -> bool:
        """Whether it is nearer to that point than to its own."""
        down, own = self.y - point.y + self.dy, math.hypot(self.dx, self.dy)
        return any(math.hypot((self.x - point.x) * width + self.dx, down) < own for width in widths)


class Plot(NamedTuple):
    title: str
    marks: list[Mark]
    across: Across
    from_random: bool = False
    """Whether the axis of Elo reaches 0."""
    key: tuple[str, ...] = ()
    """The lines' names, if each has a colour of its own."""
    unit: tuple[str, float] | None = None
    """A level and its Elo, if the axis reads in scores, on which that is 1."""

    @property
    def lines(self) -> list[list[Mark]]:
        lines: dict[Hashable, list[Mark]] = {}
        for mark in self.marks:
            lines.setdefault(mark.line, []).append(mark)
        return list(lines.values())

    def colour(self, line: int) -> str:
        """The style of a line, counted from 0."""
        return f"series-{line % _COLOURS + 1}"

    @property
    def elos(self) -> Axis:
        ratings = [mark.rating for mark in self.marks]
        also = [self.unit[1]] if self.unit else []
        return Axis.around(ratings, 0 if self.from_random else ratings[0].elo, *also)

    def ticks(self) -> dict[float, str]:
        """Upwards, by their Elo."""
        if not self.unit:
            return {tick: signed(tick) for tick in self.elos.ticks()}
        hundredth = self.unit[1] / 100
        ticks = Axis(self.elos.low / hundredth, self.elos.high / hundredth).ticks()
        return {hundredth * tick: signed(tick / 100, 1).lstrip("+") for tick in ticks}

    def band(self, marks: list[Mark]) -> str:
        """The outline of their limits, in hundredths of the plot's width and height."""
        edge = [(mark.x, mark.rating.elo_high) for mark in marks]
        edge += [(mark.x, mark.rating.elo_low) for mark in reversed(marks)]
        points = (f"{self.across.at(x)},{self.elos.down(y)}" for x, y in edge if y is not None)
        return " ".join(points).replace("%", "")

    def labels(self) -> dict[Mark, Label]:
        """Each beside its point, clear of the other points and labels. There may be no room."""
        elos, points = self.elos, {}
        for mark in self.marks:
            down = (elos.high - mark.rating.elo) / (elos.high - elos.low)
            points[mark] = Label("", self.across.share(mark.x), down * _HEIGHT, 0, 0, _POINT)
        placed: dict[Mark, Label] = {}
        for widths in (_ANY_WIDTH, _WIDE):
            # A name matters more than a number.
            for mark in sorted(points, key=lambda mark: not mark.label[:1].isalpha()):
                if not mark.label or mark in placed:
                    continue
                taken = [*points.values(), *placed.values()]
                peers = [point for peer, point in points.items() if peer.line == mark.line]
                for label in _around(points[mark], mark.label):
                    misleads = any(label.seems_to_name(point, widths) for point in peers)
                    if not (misleads or any(label.meets(other, widths) for other in taken)):
                        placed[mark] = label._replace(needs_room=widths is _WIDE)
                        break
        return placed


def _around(point: Label, text: str) -> Iterator[Label]:
    width = _DIGIT * len(text) + 4
    aside = (width + _POINT) / 2 + 1
    for dx, dy in ((aside, 7), (-aside, -7), (aside, -7), (-aside, 7), (0, -14), (0, 14)):
        yield point._replace(text=text, dx=dx, dy=dy, width=width)


def _power(seconds: float) -> float:
    return math.log10(max(seconds, _SHORTEST_TIME))
