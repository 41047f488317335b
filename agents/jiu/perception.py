"""Counts of the basic shapes on a Jiu board, a row of points at a time."""

from typing import NamedTuple

from jiumoku.envs.board import COLUMN_MASK, EMPTY, ROW_SHIFT
from jiumoku.envs.compiled.intrinsics import count_bits
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.jiu.position import Position, centre_cells

# The layout's inner zone: the cells within this many points of the central one.
INNER_REACH = 2


class BattleShapes(NamedTuple):
    """One side's shapes. A gate is an empty point that would close a square."""

    squares: int
    loose_stones: int  # in a square and free to step out, to close it again a turn later
    gates: int
    ready_gates: int  # that a stone can close with one step
    dalian: int  # ready gates whose stone leaves a square, and so opens the next gate
    pairs: int  # of neighbours
    jumps: int  # single ones that are open to it


class LayoutShapes(NamedTuple):
    """One side's cells that hold no enemy stone, by their number of own stones."""

    squares: int
    triangles: int
    pairs: int


@inline_kernel
def _corners(own: Array, row: int) -> tuple[int, int, int, int]:
    """The points of a row with three own stones up-left, up-right, down-left and down-right."""
    above, below = own[row - 1] & (own[row - 1] << 1), own[row + 1] & (own[row + 1] << 1)
    left, right = own[row] << 1, own[row] >> 1
    return above & left, (above >> 1) & right, below & left, (below >> 1) & right


@inline_kernel
def _in_square(own: Array, row: int) -> int:
    up_left, up_right, down_left, down_right = _corners(own, row)
    return int(own[row] & (up_left | up_right | down_left | down_right))


@inline_kernel
def _fed(corners: tuple[int, int, int, int], above: int, here: int, below: int) -> int:
    """The corners that one of the given stones could step into from outside the square."""
    up_left, up_right, down_left, down_right = corners
    left, right = here << 1, here >> 1
    return (
        (up_left & (below | right))
        | (up_right & (below | left))
        | (down_left & (above | right))
        | (down_right & (above | left))
    )


@kernel
def battle_shapes(position: Position, seat: int) -> BattleShapes:
    own, enemy, empty = position.points[seat], position.points[1 - seat], position.points[EMPTY]
    squares = loose = gates = ready = dalian = pairs = jumps = 0
    squared_above, squared = 0, _in_square(own, 0)
    for row in range(position.rows):
        here, gaps, squared_below = own[row], empty[row], _in_square(own, row + 1)
        corners = up_left, up_right, down_left, down_right = _corners(own, row)
        squares += count_bits(here & down_right)
        loose += count_bits(squared & (empty[row - 1] | empty[row + 1] | (gaps << 1) | (gaps >> 1)))
        holes = gaps & (up_left | up_right | down_left | down_right)
        if holes:
            gates += count_bits(holes)
            ready += count_bits(holes & _fed(corners, own[row - 1], here, own[row + 1]))
            dalian += count_bits(holes & _fed(corners, squared_above, squared, squared_below))
        pairs += count_bits(here & (here << 1)) + count_bits(here & own[row + 1])
        across = ((here << 1) & (gaps >> 1)) | ((here >> 1) & (gaps << 1))
        along = (own[row - 1] & empty[row + 1]) | (own[row + 1] & empty[row - 1])
        jumps += count_bits(enemy[row] & (across | along))
        squared_above, squared = squared, squared_below
    return BattleShapes(squares, loose, gates, ready, dalian, pairs, jumps)


@inline_kernel
def _lasting_stones(position: Position, seat: int, row: int) -> int:
    """A seat's stones in a row, less the centre stone that comes off before the battle."""
    stones = int(position.points[seat, row])
    for cell in centre_cells(position):
        if cell >> ROW_SHIFT == row:
            stones &= ~(1 << (cell & COLUMN_MASK))
    return stones


@kernel
def layout_shapes(position: Position, seat: int, reach: int) -> LayoutShapes:
    """The shapes in the cells within `reach` points of the central cell."""
    middle_row, middle_column = position.rows // 2 - 1, position.columns // 2 - 1
    first, last = max(0, middle_column - reach), min(position.columns - 2, middle_column + reach)
    zone = (2 << last) - (1 << first)  # a cell is named by its top left point
    squares = triangles = pairs = 0
    for row in range(max(0, middle_row - reach), min(position.rows - 1, middle_row + reach + 1)):
        top, bottom = _lasting_stones(position, seat, row), _lasting_stones(position, seat, row + 1)
        enemy = _lasting_stones(position, 1 - seat, row)
        enemy |= _lasting_stones(position, 1 - seat, row + 1)
        cells = zone & ~(enemy | (enemy >> 1))
        # Add the four corners of all the cells at once: one or two stones in each column.
        ones, twos = top ^ bottom, top & bottom
        squares += count_bits(cells & twos & (twos >> 1))
        triangles += count_bits(cells & ((twos & (ones >> 1)) | (ones & (twos >> 1))))
        even = ~(ones | (ones >> 1))
        pairs += count_bits(cells & ((ones & (ones >> 1)) | (even & (twos ^ (twos >> 1)))))
    return LayoutShapes(squares, triangles, pairs)
