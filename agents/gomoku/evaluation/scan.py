"""The points near stones and their patterns, found afresh: quicker than evaluating every point."""

import numpy as np

from jiumoku.agents.gomoku.evaluation.shapes import DEAD, SHAPE_BITS, window_index
from jiumoku.envs.compiled.intrinsics import trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import EMPTY, cell_at, clear
from jiumoku.envs.gomoku.position import Position, bit_in_line, line, step_along, window_at


@kernel
def scan(position: Position, tables: Array, patterns: Array, points: Array) -> int:
    """Fill `patterns[seat, cell]` from scratch, and list and count the `points` that have any."""
    count = 0
    for seat in range(2):
        clear(patterns[seat, : cell_at(position.rows, 0)])
    for seat in range(2):
        shapes = tables[seat]
        for row in range(position.rows):
            stones = int(position.points[seat, row])
            while stones:
                stone = cell_at(row, trailing_zeros(stones))
                stones &= stones - 1
                # Written out, so that every shift and step is a constant.
                count = _scan_line(position, shapes, seat, stone, 0, patterns, points, count)
                count = _scan_line(position, shapes, seat, stone, 1, patterns, points, count)
                count = _scan_line(position, shapes, seat, stone, 2, patterns, points, count)
                count = _scan_line(position, shapes, seat, stone, 3, patterns, points, count)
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
        shape = shapes[window_index(window_at(own, bit), window_at(empty, bit))]
        cell = np.uint16(stone + (bit - first) * step)
        known = patterns[0, cell] | patterns[1, cell]
        patterns[seat, cell] |= shape << shift
        points[np.uint16(count)] = cell
        count += (known == 0) & (shape != DEAD)
    return count
