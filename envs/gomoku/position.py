"""A Gomoku position: every line of the board as a bit string."""

import numpy as np

from jiumoku.envs.board import (
    COLUMN_MASK,
    EMPTY,
    MAX_SIDE,
    ROW_SHIFT,
    ROW_STEP,
    STONE_KEYS,
    Board,
    cell_at,
)
from jiumoku.envs.compiled.intrinsics import leading_zeros, trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array, field

BLACK, WHITE = 0, 1
FREESTYLE, STANDARD, RENJU = range(3)
RULES = ("freestyle", "standard", "renju")

# The cell step along each direction: across, down, down to the right, down to the left.
STEPS = (1, ROW_STEP, ROW_STEP + 1, ROW_STEP - 1)
_DIAGONALS = 2 * MAX_SIDE - 1
_FIRST_COLUMN = MAX_SIDE
_MAIN_DIAGONAL = 2 * MAX_SIDE + MAX_SIDE - 1
_FIRST_ANTIDIAGONAL = 2 * MAX_SIDE + _DIAGONALS

# A window is a point and the REACH points on each side of it along a line, as bits. Five a side
# shows whether a five through the point would be an overline.
REACH = 5
WINDOW_BITS = 2 * REACH + 1
WINDOW_MASK = (1 << WINDOW_BITS) - 1
CENTRE = 1 << REACH


class Position(Board):
    rule: int = field(np.int8)
    empty_count: int = field(np.int16)
    # [line, BLACK | WHITE | EMPTY]. The rows come first, so `lines[:, x]` is also a bitboard.
    lines: Array = field(np.int32, 2 * MAX_SIDE + 2 * _DIAGONALS, 3)


@inline_kernel
def locate(cell: int, direction: int) -> tuple[int, int]:
    """The line through a cell in a direction, and the cell's bit in that line."""
    row, column = cell >> ROW_SHIFT, cell & COLUMN_MASK
    if direction == 0:
        return row, column
    if direction == 1:
        return _FIRST_COLUMN + column, row
    if direction == 2:
        return _MAIN_DIAGONAL + column - row, row
    return _FIRST_ANTIDIAGONAL + column + row, row


@inline_kernel
def window_at(line_bits: int, bit: int) -> int:
    return ((line_bits << REACH) >> bit) & WINDOW_MASK


@inline_kernel
def window(position: Position, content: int, cell: int, direction: int) -> int:
    """Where `content` (a seat or EMPTY) lies around a cell. Nothing lies beyond the edge."""
    line, bit = locate(cell, direction)
    return window_at(position.lines[line, content], bit)


@inline_kernel
def run_length(own: int) -> int:
    """The length of the unbroken run in a window, once its centre is taken."""
    after = trailing_zeros(~(own >> (REACH + 1)))
    before = leading_zeros(~(own << (64 - REACH)))
    return before + 1 + after


@inline_kernel
def _toggle(position: Position, seat: int, cell: int) -> None:
    for direction in range(4):
        line, bit = locate(cell, direction)
        position.lines[line, seat] ^= 1 << bit
        position.lines[line, EMPTY] ^= 1 << bit
    position.key ^= STONE_KEYS[seat, cell]


@inline_kernel
def place(position: Position, seat: int, cell: int) -> None:
    """Put a stone on an empty point, with no regard to turns or rules."""
    _toggle(position, seat, cell)
    position.empty_count -= 1


@inline_kernel
def lift(position: Position, seat: int, cell: int) -> None:
    """Undo `place`."""
    _toggle(position, seat, cell)
    position.empty_count += 1


@kernel
def lay_out(position: Position, contents: Array) -> None:
    """Fill a blank struct from a (rows, columns) array of seats and EMPTY."""
    position.rows, position.columns = contents.shape
    position.empty_count = contents.size
    for row in range(position.rows):
        for column in range(position.columns):
            cell = cell_at(row, column)
            for direction in range(4):
                line, bit = locate(cell, direction)
                position.lines[line, EMPTY] |= 1 << bit
            if contents[row, column] != EMPTY:
                place(position, contents[row, column], cell)
