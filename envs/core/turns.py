"""A turn and a shape, as points of the board."""

from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass
class Turn:
    """Points are actions. A placement is a path of one point."""

    path: list[int] = field(default_factory=list)
    jumped: list[int] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)


class Match(NamedTuple):
    """A shape on the board. Points are actions, ascending."""

    name: str
    seat: int
    points: tuple[int, ...]
    gaps: tuple[int, ...]
