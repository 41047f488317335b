"""A plot of ratings joined by lines, as `assets/curves.html` draws it."""

from typing import NamedTuple, Protocol

from jiumoku.arena.report.figures import Axis, EloEstimate

_LABEL_WIDTH, _LABEL_HEIGHT = 10, 8  # in hundredths of the plot


class Placed(EloEstimate, Protocol):
    """A rating on the ladder."""

    @property
    def elo(self) -> float: ...

    @property
    def consistent(self) -> bool | None: ...


class Mark(NamedTuple):
    across: str
    """A share of the width."""
    rating: Placed
    name: str
    label: str = ""
    """Written beside it."""


class Curves(NamedTuple):
    series: list[list[Mark]]
    ticks: list[tuple[str, str]]
    """Across: each a share of the width, and its text."""
    caption: str
    """Of that axis."""

    @property
    def marks(self) -> list[Mark]:
        return [mark for marks in self.series for mark in marks]

    @property
    def elos(self) -> Axis:
        ratings = [mark.rating for mark in self.marks]
        return Axis.around(ratings, holding=ratings[0].elo)

    def is_crowded(self, mark: Mark) -> bool:
        """Whether another lies where its label would go, below it on the right."""
        x, y = self._place(mark)
        places = (self._place(it) for it in self.marks if it is not mark)
        return any(
            0 <= across - x < _LABEL_WIDTH and abs(down - y) < _LABEL_HEIGHT
            for across, down in places
        )

    def _place(self, mark: Mark) -> tuple[float, float]:
        return float(mark.across.rstrip("%")), float(self.elos.down(mark.rating.elo).rstrip("%"))
