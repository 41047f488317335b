"""Where one side's squares, gates, dalian and jumps are.

A *gate* is an empty point that would close a square. It is *ready* if a step closes it, and it is a
dalian's if that step leaves another square. A *plug* is an enemy stone where a gate would be.
"""

from typing import NamedTuple

from jiumoku.agents.jiu.evaluation.geometry import (
    between,
    boxes,
    boxes_with,
    corners_of,
    entries,
    in_row,
    nowhere,
)
from jiumoku.agents.jiu.evaluation.points import (
    Points,
    above,
    below,
    from_bitboard,
    left_of,
    right_of,
)
from jiumoku.envs.compiled.intrinsics import count_bits
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.core.board import EMPTY
from jiumoku.envs.jiu.position import Position


class Side(NamedTuple):
    """Kernels inline it, so each computes only the fields that it reads."""

    own: Points
    enemy: Points
    empty: Points
    # Boxes, by what the points that are not the side's hold.
    squares: Points
    triangles: Points  # an empty point
    plugged: Points  # an enemy stone
    pairs: Points  # two empty points
    half_pairs: Points  # one of each
    # Points.
    squared: Points  # stones in squares
    fed: Points  # gates and plugs that a step would close
    shuttled: Points  # those where the step would leave a square
    victims: Points  # enemy stones that can be jumped


class Landings(NamedTuple):
    """Where the side's chains of jumps can stand, by the direction of the last jump."""

    up: Points
    left: Points
    right: Points
    down: Points


@inline_kernel
def side_of(own: Points, enemy: Points, empty: Points) -> Side:
    mine, gaps, contested = boxes(own), boxes(empty), boxes_with(enemy)
    squared = corners_of(mine.four)
    return Side(
        own=own,
        enemy=enemy,
        empty=empty,
        squares=mine.four,
        triangles=mine.three & gaps.one,
        plugged=mine.three & contested,
        pairs=mine.two & gaps.two,
        half_pairs=mine.two & gaps.one & contested,
        squared=squared,
        fed=entries(mine.three, own) & ~own,
        shuttled=entries(mine.three, squared) & ~own,
        victims=enemy & between(own, empty),
    )


@inline_kernel
def see(position: Position, seat: int) -> Side:
    own, enemy = from_bitboard(position.points[seat]), from_bitboard(position.points[1 - seat])
    return side_of(own, enemy, from_bitboard(position.points[EMPTY]))


@inline_kernel
def opposite(side: Side) -> Side:
    return side_of(side.enemy, side.own, side.empty)


@inline_kernel
def jump_on(last: Landings, enemy: Points, empty: Points) -> Landings:
    """One more jump, in any direction but straight back over the stone just taken."""
    across, along = last.left | last.right, last.up | last.down
    return Landings(
        up=above(above(last.up | across) & enemy) & empty,
        left=left_of(left_of(last.left | along) & enemy) & empty,
        right=right_of(right_of(last.right | along) & enemy) & empty,
        down=below(below(last.down | across) & enemy) & empty,
    )


@inline_kernel
def first_jumps(own: Points, enemy: Points, empty: Points) -> Landings:
    return jump_on(Landings(own, own, own, own), enemy, empty)


@inline_kernel
def anywhere(landings: Landings) -> Points:
    return landings.up | landings.left | landings.right | landings.down


@kernel
def line_gaps(position: Position, seat: int) -> Points:
    """The empty points that alone keep a row or a column from being all one side's."""
    gaps, full = nowhere(), (1 << position.columns) - 1
    lacking = lacking_more = 0
    for row in range(position.rows):
        missing = full & ~position.points[seat, row]
        lacking_more |= lacking & missing
        lacking |= missing
    for row in range(position.rows):
        missing = full & ~position.points[seat, row]
        gaps |= in_row(row, missing if count_bits(missing) == 1 else missing & ~lacking_more)
    return gaps & from_bitboard(position.points[EMPTY])
