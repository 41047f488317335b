"""The points where either side would make a two or better, found afresh, and what each gains.

The players that draw among these points number them in a fixed order, on which every seeded game
depends: by Black's stones and then White's, row by row; by the four lines through each stone; and
along each line. A point is listed on the first line on which it makes a two for that side.
"""

import numpy as np

from jiumoku.agents.gomoku.evaluation.knowledge import Knowledge
from jiumoku.agents.gomoku.evaluation.shapes import PATTERN_BITS, PATTERNS, SHAPE_BITS, window_index
from jiumoku.envs.compiled.intrinsics import count_bits, trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.compiled.vectors import (
    BITBOARD_ROWS,
    UPPER_ROWS,
    take_lower_line,
    take_upper_line,
)
from jiumoku.envs.core.board import CELLS, EMPTY, cell_at, clear, has_cell, nth_bit
from jiumoku.envs.core.patches import Patch, ahead, flip_patch, locate, parts_of, patch_at
from jiumoku.envs.gomoku.position import Position, step_along, window
from jiumoku.envs.gomoku.rules import overline_wins

_ANY_CELL = 1023  # masking a cell with it spares each array the check for wrapping
# The points with at least one, two, three and MANY_TWOS twos. A three or better counts as many.
Tally = tuple[Patch, Patch, Patch, Patch]


class Scan(Struct):
    # By seat and direction, bitboards of the legal points that make a two or better.
    twos: Array = field(np.int32, 2, 4, BITBOARD_ROWS)
    unlisted: Array = field(np.int32, BITBOARD_ROWS)
    points: Array = field(np.uint16, CELLS)
    factors: Array = field(np.uint16, CELLS)


@inline_kernel
def start_scan(position: Position, scan: Scan) -> tuple[int, int]:
    """Returns the range of the parts that are to be scanned."""
    for index in range(8):
        clear(scan.twos[index >> 2, index & 3])
    clear(scan.unlisted)
    return parts_of(position)


@inline_kernel
def _twice_ahead(points: Patch, step: int) -> Patch:
    return ahead(ahead(points, step), step)


@inline_kernel
def _whole_spans(starts: Patch, step: int) -> Patch:
    points = starts | ahead(starts, -step)
    return starts | ahead(points | _twice_ahead(points, -step), -step)


@inline_kernel
def _in_reach(own: Patch, empty: Patch, step: int, is_exact: bool) -> tuple[Patch, Patch]:
    """The points of any span that could become five, and that has a stone; and two stones."""
    # Where spans begin, as they double in length: those with a stone, with two, and with no block.
    free, nearest = own | empty, ahead(own, step)
    one, two, unblocked = own | nearest, own & nearest, free & ahead(free, step)
    further = _twice_ahead(one, step)
    one, two = one | further, two | _twice_ahead(two, step) | one & further
    unblocked &= _twice_ahead(unblocked, step)
    # One more point, before the four.
    one, two, unblocked = ahead(one, step), ahead(two, step), ahead(unblocked, step) & free
    if is_exact:  # a stone next to either end would make an overline
        unblocked &= ~(ahead(own, -step) | _twice_ahead(_twice_ahead(nearest, step), step))
    one, two = (one | own) & unblocked, (two | one & own) & unblocked
    return _whole_spans(one, step), _whole_spans(two, step)


@inline_kernel
def _scan_lines(
    stones: tuple[Patch, Patch, Patch, bool], twos: Array, corner: int, direction: int, tally: Tally
) -> Tally:
    own, empty, legal, is_exact = stones
    found, threes = _in_reach(own, empty, step_along(direction), is_exact)
    found, threes = found & legal, threes & legal
    flip_patch(twos[direction], corner, found)
    return (
        tally[0] | found,
        tally[1] | found & tally[0] | threes,
        tally[2] | found & tally[1] | threes,
        tally[3] | found & tally[2] | threes,
    )


@inline_kernel
def scan_part(position: Position, scan: Scan, part: int) -> tuple[int, Tally]:
    """Note a patch's twos. Returns its corner, and its points with just 1, 2, 3 and MANY_TWOS."""
    corner, share = locate(part)
    empty, legal = patch_at(position.points[EMPTY], corner), patch_at(position.legal, corner)
    none = share ^ share
    tally = none, none, none, none
    for seat in range(2):
        if position.counts[seat] == 0:
            continue
        own, twos = patch_at(position.points[seat], corner), scan.twos[seat]
        stones = own, empty, legal & share, not overline_wins(position.rule, seat)
        # Written out, so that every step is a constant.
        tally = _scan_lines(stones, twos, corner, 0, tally)
        tally = _scan_lines(stones, twos, corner, 1, tally)
        tally = _scan_lines(stones, twos, corner, 2, tally)
        tally = _scan_lines(stones, twos, corner, 3, tally)
    return corner, (tally[0] ^ tally[1], tally[1] ^ tally[2], tally[2] ^ tally[3], tally[3])


@inline_kernel
def shape_at(position: Position, knowledge: Knowledge, seat: int, cell: int, direction: int) -> int:
    """What a seat's stone on an empty point would make on one line, if it is a two or better."""
    own, empty = window(position, seat, cell, direction), window(position, EMPTY, cell, direction)
    return int(knowledge.strong_shapes[seat, window_index(own, empty)])


@inline_kernel
def gain_of(knowledge: Knowledge, mover: int, made: int, denied: int) -> int:
    """For making one pattern, and denying the opponent another."""
    own_row, other_row = np.uint8(knowledge.row[mover]), np.uint8(knowledge.row[mover ^ 1])
    return int(knowledge.attack[own_row, made] + knowledge.defence[other_row, denied])


@inline_kernel
def gain_at(position: Position, knowledge: Knowledge, scan: Scan, cell: int) -> int:
    """It reads only the lines on which the point makes a two, and most points have just one."""
    mover, lines, patterns = position.to_play & 1, 0, 0
    for index in range(8):
        lines |= has_cell(scan.twos[index >> 2, index & 3], cell & _ANY_CELL) << index
    while lines:
        index = trailing_zeros(lines) & 7
        lines &= lines - 1
        shape = shape_at(position, knowledge, index >> 2, cell, index & 3)
        patterns |= shape << (SHAPE_BITS * (index ^ 4 * mover))  # the mover's pattern first
    return gain_of(knowledge, mover, patterns & (PATTERNS - 1), patterns >> PATTERN_BITS)


@inline_kernel
def _take_line(
    position: Position, scan: Scan, seat: int, row: int, column: int, direction: int
) -> int:
    """List the points that make a seat's two on a column or a diagonal, and return their rows."""
    twos, slope = scan.twos[seat, direction], direction - 2
    rows = take_upper_line(scan.unlisted, twos, column - slope * row, slope)
    if position.rows > UPPER_ROWS:
        rows |= take_lower_line(scan.unlisted, twos, column - slope * row, slope)
    return rows


@inline_kernel
def _look_along(
    points: Array, progress: tuple[int, int], bits: int, origin: int, step: int
) -> tuple[int, int]:
    """Go past a line's `bits`. Progress is the count of points listed, and of places looked up."""
    listed, done = progress
    while points[np.uint16(done)] < listed + count_bits(bits):
        points[np.uint16(done)] = origin + step * nth_bit(bits, points[np.uint16(done)] - listed)
        done += 1
    return listed + count_bits(bits), done


@kernel
def look_up_places(position: Position, scan: Scan, count: int) -> None:
    """Turn the first `count` of `points`, rising places in the list of `unlisted`, into cells."""
    points, progress = scan.points, (0, 0)
    points[count] = CELLS  # a place that is never reached
    for seat in range(2):
        for row in range(position.rows):
            if progress[1] == count:
                return
            across = scan.unlisted[row] & scan.twos[seat, 0, row]
            scan.unlisted[row] ^= across
            progress = _look_along(points, progress, across, cell_at(row, 0), 1)
            stones = int(position.points[seat, row])
            while stones:
                column = trailing_zeros(stones)
                stones &= stones - 1
                for direction in range(1, 4):
                    rows = _take_line(position, scan, seat, row, column, direction)
                    step = step_along(direction)
                    top = cell_at(row, column) - row * step
                    progress = _look_along(points, progress, rows, top, step)
