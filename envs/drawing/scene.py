"""What a board shows, apart from how it is drawn; and the drawing of it as text."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True, kw_only=True)
class Scene:
    """Points are given as actions."""

    rows: Sequence[str]  # as in a diagram
    row_labels: tuple[str, ...]
    column_labels: tuple[str, ...]
    status: str
    detail: str
    star_points: tuple[int, ...] = ()
    centre_diagonal: tuple[int, ...] = ()
    path: Sequence[int] = ()  # of the last stone to move or be placed, ending where it stands
    selected: int | None = None
    captured: Collection[int] = ()
    captured_symbol: str = "O"
    forbidden: Collection[int] = ()
    winning_line: Sequence[int] = ()
    winning_stones: Collection[int] = ()

    def as_text(self, marks: Mapping[int, str] | None = None) -> str:
        """(X) is the last move, [X] the selected stone, * a capture and # a forbidden point.

        `marks` are single characters, which stand on empty points and to the right of stones.
        """
        columns = len(self.column_labels)
        header = "   " + "".join(f"{label:>2} " for label in self.column_labels)
        lines = [header]
        for row, label in enumerate(self.row_labels):
            points = (
                self._point_text(row * columns + column, marks or {}) for column in range(columns)
            )
            lines.append(f"{label:>2} {''.join(points)}")
        lines.append(f"{self.status} ({self.detail})")
        return "\n".join(line.rstrip() for line in lines)

    def symbol_at(self, point: int) -> str:
        row, column = divmod(point, len(self.column_labels))
        return self.rows[row][column]

    def _point_text(self, point: int, marks: Mapping[int, str]) -> str:
        symbol = self.symbol_at(point)
        if point in marks:
            return f" {marks[point]} " if symbol == "." else f" {symbol}{marks[point]}"
        if point == self.selected:
            return f"[{symbol}]"
        if self.path and point == self.path[-1]:
            return f"({symbol})"
        if point in self.captured:
            return " * "
        return " # " if point in self.forbidden else f" {symbol} "


class Guides(NamedTuple):
    """Marks over a scene for a person who is choosing a move. Points are given as actions."""

    dots: Collection[int] = ()  # stones that can move, or where one can go
    targets: Collection[int] = ()  # stones that can be taken
    held: int | None = None  # a stone picked up, which leaves the scene's path as it is
    hint_path: Sequence[int] = ()
    hint_targets: Collection[int] = ()
    preview: tuple[int, str] | None = None  # a faint stone: its point and symbol
