"""Where the shapes stand on a Jiu board.

A *placement* is a form together with the cell of its box's top left corner, in one integer.
`shapes` is a set from `shapes.shape_set`.
"""

from collections.abc import Iterable

from jiumoku.envs.compiled.intrinsics import count_bits, trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel, separate_kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import COLUMN_MASK, EMPTY, NO_CELL, ROW_SHIFT, cell_at
from jiumoku.envs.core.patches import has_points, locate, patch_at, take_first
from jiumoku.envs.core.turns import Match
from jiumoku.envs.jiu.position import Position
from jiumoku.envs.jiu.shapes import (
    FIRST_FORM,
    FORM_COLUMNS,
    FORM_GAPS,
    FORM_ROWS,
    FORM_SHAPE,
    FORM_STONES,
    NAMES,
    WINDOW_ROWS,
    WINDOW_STEP,
    shape_set,
)

NO_PLACEMENT = -1
# Further than any placement is from complete.
FAR = 100

_CELL_BITS = 10
_CELL_MASK = (1 << _CELL_BITS) - 1
_ROW_OF_WINDOW = (1 << WINDOW_STEP) - 1


@inline_kernel
def placement_at(form: int, row: int, column: int) -> int:
    return (form << _CELL_BITS) | cell_at(row, column)


@inline_kernel
def _parts(placement: int) -> tuple[int, int, int]:
    """The form, and the top row and left column of its box."""
    return placement >> _CELL_BITS, (placement & _CELL_MASK) >> ROW_SHIFT, placement & COLUMN_MASK


@inline_kernel
def _on_board(windows: Array, placement: int, row: int) -> int:
    form, top, left = _parts(placement)
    if not 0 <= row - top < WINDOW_ROWS:
        return 0
    return int(((windows[form] >> ((row - top) * WINDOW_STEP)) & _ROW_OF_WINDOW) << left)


@inline_kernel
def stones_in_row(placement: int, row: int) -> int:
    """A placement's stones, as one row of a bitboard."""
    return _on_board(FORM_STONES, placement, row)


@inline_kernel
def gaps_in_row(placement: int, row: int) -> int:
    return _on_board(FORM_GAPS, placement, row)


@inline_kernel
def has_stone(placement: int, cell: int) -> bool:
    return bool((stones_in_row(placement, cell >> ROW_SHIFT) >> (cell & COLUMN_MASK)) & 1)


@kernel
def share_a_stone(first: int, second: int) -> bool:
    top, shared = _parts(first)[1], 0
    for row in range(top, top + WINDOW_ROWS):
        shared |= stones_in_row(first, row) & stones_in_row(second, row)
    return shared != 0


@inline_kernel
def _narrow(lefts: int, bitboard: Array, top: int, window: int) -> int:
    """Those of the columns `lefts` from which every point of a window is on the bitboard."""
    while window and lefts:
        offset = trailing_zeros(window)
        window &= window - 1  # drops the lowest bit
        lefts &= bitboard[top + offset // WINDOW_STEP] >> (offset % WINDOW_STEP)
    return lefts


@inline_kernel
def _lefts(position: Position, seat: int, form: int, top: int) -> int:
    """The columns at which a form's box can start in a row, as bits.

    Each side of a box has a stone or a gap on it, so none of these hangs over the board's edge.
    """
    lefts = _narrow(-1, position.points[seat], top, FORM_STONES[form])
    return _narrow(lefts, position.points[EMPTY], top, FORM_GAPS[form])


@kernel
def count_placements(position: Position, seat: int, shapes: int) -> int:
    count = 0
    while shapes:
        shape = trailing_zeros(shapes)
        shapes &= shapes - 1
        for form in range(FIRST_FORM[shape], FIRST_FORM[shape + 1]):
            for top in range(position.rows - FORM_ROWS[form] + 1):
                count += count_bits(_lefts(position, seat, form, top))
    return count


@kernel
def next_placement(position: Position, seat: int, shapes: int, after: int) -> int:
    """A seat's complete placements, one a call: from NO_PLACEMENT until that comes back."""
    first_form, first_top, first_left = _parts(after + 1)
    while shapes:
        shape = trailing_zeros(shapes)
        shapes &= shapes - 1
        for form in range(max(FIRST_FORM[shape], first_form), FIRST_FORM[shape + 1]):
            resumes = form == first_form
            for top in range(first_top * resumes, position.rows - FORM_ROWS[form] + 1):
                lefts = _lefts(position, seat, form, top)
                if resumes and top == first_top:
                    lefts &= -1 << first_left  # clears the columns before it
                if lefts:
                    return placement_at(form, top, trailing_zeros(lefts))
    return NO_PLACEMENT


@separate_kernel
def standing_formation(position: Position, seat: int, cell: int) -> int:
    """A complete placement of one of `position.formations`, or NO_PLACEMENT.

    It has a stone on `cell`, unless that is NO_CELL.
    """
    shapes = int(position.formations)
    while shapes:
        shape = trailing_zeros(shapes)
        shapes &= shapes - 1
        for form in range(FIRST_FORM[shape], FIRST_FORM[shape + 1]):
            # No box is under 4 x 4, so on any board one patch holds all its top left corners.
            corners, window = locate(0)[1], FORM_STONES[form] | FORM_GAPS[form]
            while window and has_points(corners):
                offset = trailing_zeros(window)
                window &= window - 1
                content = seat if (FORM_STONES[form] >> offset) & 1 else EMPTY
                point = cell_at(offset // WINDOW_STEP, offset % WINDOW_STEP)
                corners &= patch_at(position.points[content], point)
            while has_points(corners):
                corner, corners = take_first(corners)
                placement = placement_at(form, corner >> ROW_SHIFT, corner & COLUMN_MASK)
                if cell == NO_CELL or has_stone(placement, cell):
                    return placement
    return NO_PLACEMENT


@inline_kernel
def _window(bitboard: Array, top: int, left: int) -> int:
    window = 0
    for row in range(WINDOW_ROWS):
        window |= ((bitboard[top + row] >> left) & _ROW_OF_WINDOW) << (row * WINDOW_STEP)
    return window


@inline_kernel
def _distance(form: int, own: int, empty: int) -> int:
    stones, gaps = FORM_STONES[form], FORM_GAPS[form]
    in_the_way = ~empty & (gaps | (stones & ~own))
    return count_bits(stones & ~own) + count_bits(in_the_way)


@kernel
def distance_of(position: Position, seat: int, placement: int) -> int:
    """The stones that a placement lacks, plus those of either side that must leave it."""
    form, top, left = _parts(placement)
    own, empty = position.points[seat], position.points[EMPTY]
    return _distance(form, _window(own, top, left), _window(empty, top, left))


@kernel
def nearest_placement(position: Position, seat: int, shapes: int) -> tuple[int, int]:
    """The least `distance_of` any placement, and that placement; FAR if there are no shapes."""
    least, nearest = FAR, NO_PLACEMENT
    for top in range(position.rows - 1):
        for left in range(position.columns - 1):
            own = _window(position.points[seat], top, left)
            empty = _window(position.points[EMPTY], top, left)
            rest = shapes
            while rest:
                shape = trailing_zeros(rest)
                rest &= rest - 1
                for form in range(FIRST_FORM[shape], FIRST_FORM[shape + 1]):
                    distance = _distance(form, own, empty)
                    if (
                        distance < least
                        and top + FORM_ROWS[form] <= position.rows
                        and left + FORM_COLUMNS[form] <= position.columns
                    ):
                        least, nearest = distance, placement_at(form, top, left)
    return least, nearest


@kernel
def _next_in(positions: Array, seat: int, shapes: int, after: int) -> int:
    return next_placement(positions[0], seat, shapes, after)


def describe(placement: int, seat: int, columns: int) -> Match:
    """A placement's name and points, on a board of so many columns."""
    form, top, left = _parts(placement)

    def points(window: int) -> tuple[int, ...]:
        offsets = (divmod(bit, WINDOW_STEP) for bit in range(64) if window >> bit & 1)
        return tuple((top + row) * columns + left + column for row, column in offsets)

    stones, gaps = int(FORM_STONES[form]), int(FORM_GAPS[form])
    return Match(NAMES[FORM_SHAPE[form]], seat, points(stones), points(gaps))


def list_shapes(positions: Array, names: Iterable[str] = NAMES) -> list[Match]:
    """Every placement of the named shapes in `positions[0]`, seat 0's first."""
    shapes, columns, found = shape_set(names), int(positions["columns"][0]), []
    for seat in range(2):
        placement = _next_in(positions, seat, shapes, NO_PLACEMENT)
        while placement != NO_PLACEMENT:
            found.append(describe(placement, seat, columns))
            placement = _next_in(positions, seat, shapes, placement)
    return found
