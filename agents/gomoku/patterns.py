"""What a stone on an empty point would make along each line, read from a table."""

import numpy as np

from jiumoku.envs.board import EMPTY, cell_at
from jiumoku.envs.compiled.intrinsics import count_bits, trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.gomoku.position import (
    CENTRE,
    REACH,
    STEPS,
    WINDOW_BITS,
    WINDOW_MASK,
    Position,
    locate,
    run_length,
    window_at,
)
from jiumoku.envs.gomoku.rules import is_winning_run, overline_wins

# Each open shape becomes the next open one with one more stone, and each closed one likewise.
# OPEN_FOUR is any line with two points that make five; FOUR, closed or broken, has one.
NOTHING, CLOSED_TWO, OPEN_TWO, CLOSED_THREE, OPEN_THREE, FOUR, OPEN_FOUR, FIVE = range(8)

# A point's pattern is its four shapes, one for each direction, packed into one number.
SHAPE_BITS = 3
SHAPE_MASK = (1 << SHAPE_BITS) - 1
PATTERNS = 1 << (4 * SHAPE_BITS)

# A window is indexed in base three, leaving out its centre: 0 blocked, 1 empty, 2 own.
WINDOWS = 3 ** (WINDOW_BITS - 1)
_DIGITS = np.insert(3 ** np.arange(WINDOW_BITS - 1), REACH, 0)
_BITS = (np.arange(WINDOW_MASK + 1)[:, None] >> np.arange(WINDOW_BITS)) & 1
_TERNARY = (_BITS @ _DIGITS).astype(np.int32)


@inline_kernel
def _window_index(own: int, empty: int) -> int:
    return int(2 * _TERNARY[own] + _TERNARY[empty])


@kernel
def _classify(shapes: Array, own: int, empty: int, overlines_win: bool) -> int:
    """A window's shape, given those of all the windows with one more own stone."""
    if is_winning_run(run_length(own), overlines_win):
        return FIVE
    best = fives = 0
    for bit in range(WINDOW_BITS):
        if (empty >> bit) & 1:
            shape = shapes[_window_index(own | (1 << bit), empty ^ (1 << bit))]
            fives += shape == FIVE
            best = max(best, shape)
    if fives:
        return OPEN_FOUR if fives >= 2 else FOUR
    return best - 2 if best >= CLOSED_THREE else NOTHING


@kernel
def fill_shape_table(shapes: Array, overlines_win: bool) -> None:
    """Give each of the WINDOWS its shape."""
    for stones in range(WINDOW_BITS - 1, -1, -1):
        for own in range(WINDOW_MASK + 1):
            if count_bits(own) != stones or own & CENTRE:
                continue
            free = empty = WINDOW_MASK & ~own & ~CENTRE
            for _ in range(1 << count_bits(free)):
                shapes[_window_index(own, empty)] = _classify(shapes, own, empty, overlines_win)
                empty = (empty - 1) & free  # the next subset of the free points


@inline_kernel
def table_for(position: Position, seat: int) -> int:
    """Which shape table holds for a seat: 0 for exactly five, 1 where overlines win."""
    return 1 if overline_wins(position.rule, seat) else 0


@inline_kernel
def shape_at(shapes: Array, own_line: int, empty_line: int, bit: int) -> int:
    return int(shapes[_window_index(window_at(own_line, bit), window_at(empty_line, bit))])


@kernel
def scan(position: Position, tables: Array, patterns: Array) -> None:
    """Fill `patterns[seat, cell]` for every empty point, from scratch."""
    for seat in range(2):
        shapes, found = tables[table_for(position, seat)], patterns[seat]
        for cell in range(cell_at(position.rows, 0)):
            found[cell] = 0
        for row in range(position.rows):
            stones = int(position.lines[row, seat])
            while stones:
                _scan_lines(position, shapes, seat, cell_at(row, trailing_zeros(stones)), found)
                stones &= stones - 1


@inline_kernel
def _scan_lines(position: Position, shapes: Array, seat: int, stone: int, found: Array) -> None:
    """Scan the lines on which this is the seat's first stone, so that each is scanned once."""
    for direction in range(4):
        line, first = locate(stone, direction)
        own, empty = position.lines[line, seat], position.lines[line, EMPTY]
        if trailing_zeros(own) != first:
            continue
        near = own | (own << 1) | (own << 2)
        near |= (near << 3) | (near << 6)  # nine points from each stone, then centred on it
        points = (near >> 4) & empty
        while points:
            bit = trailing_zeros(points)
            points &= points - 1
            shape = shape_at(shapes, own, empty, bit)
            found[stone + (bit - first) * STEPS[direction]] |= shape << (SHAPE_BITS * direction)
