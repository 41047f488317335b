"""What a stone on an empty point would make along each line, read from a table."""

import numpy as np

from jiumoku.envs.board import EMPTY, cell_at, clear
from jiumoku.envs.compiled.intrinsics import count_bits, trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.gomoku.position import (
    CENTRE,
    REACH,
    WINDOW_BITS,
    WINDOW_MASK,
    Position,
    bit_in_line,
    has_five,
    line,
    step_along,
    window_at,
)
from jiumoku.envs.gomoku.rules import overline_wins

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
_TERNARY = (_BITS @ _DIGITS).astype(np.uint16)  # unsigned indices need no check for wrapping


@inline_kernel
def _window_index(own: int, empty: int) -> int:
    return int(2 * _TERNARY[own] + _TERNARY[empty])


@kernel
def _classify(shapes: Array, own: int, empty: int, overlines_win: bool) -> int:
    """A window's shape, given those of all the windows with one more own stone."""
    if has_five(own, overlines_win):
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
def scan(position: Position, tables: Array, patterns: Array, points: Array) -> int:
    """Fill `patterns[seat, cell]` from scratch, and list and count the `points` that have any."""
    count = 0
    for seat in range(2):
        clear(patterns[seat, : cell_at(position.rows, 0)])
    for seat in range(2):
        shapes = tables[table_for(position, seat)]
        for row in range(position.rows):
            stones = int(position.points[seat, row])
            while stones:
                stone = cell_at(row, trailing_zeros(stones))
                stones &= stones - 1
                for direction in range(4):
                    count = _scan_line(
                        position, shapes, seat, stone, direction, patterns, points, count
                    )
    return count


@inline_kernel
def _scan_line(
    position: Position,
    shapes: Array,
    seat: int,
    stone: int,
    direction: int,
    patterns: Array,
    points: Array,
    count: int,
) -> int:
    """Scan a line if this is the seat's first stone on it, so that each is scanned once."""
    own, empty = line(position, seat, stone, direction), line(position, EMPTY, stone, direction)
    first = bit_in_line(stone, direction)
    if trailing_zeros(own) != first:
        return count
    near = own | (own << 1) | (own << 2)
    near |= (near << 3) | (near << 6)  # nine points from each stone, then centred on it
    bits = (near >> 4) & empty
    step, shift = step_along(direction), SHAPE_BITS * direction
    while bits:
        bit = trailing_zeros(bits)
        bits &= bits - 1
        shape, cell = shape_at(shapes, own, empty, bit), np.uint16(stone + (bit - first) * step)
        known = patterns[0, cell] | patterns[1, cell]
        patterns[seat, cell] |= shape << shift
        points[np.uint16(count)] = cell
        count += (known == 0) & (shape != NOTHING)
    return count
