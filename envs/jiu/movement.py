"""Where a Jiu stone may go and what it earns there (rules 4 to 8 and 14 of docs/jiu.md)."""

from jiumoku.envs.compiled.kernels import inline_kernel, kernel, separate_kernel
from jiumoku.envs.core.board import (
    COLUMN_MASK,
    EMPTY,
    ROW_SHIFT,
    ROW_STEP,
    cell_at,
    clear,
    count_empty,
    flip_cell,
    holds,
    offer_all,
)
from jiumoku.envs.core.patches import (
    ahead,
    flip_patch,
    has_points,
    locate,
    parts_of,
    patch_at,
    take_first,
)
from jiumoku.envs.jiu.position import BAN_BOTH, BAN_STRONGER, STEPS, Position

LINE_REMOVALS = 2


@inline_kernel
def flying_count(position: Position) -> int:
    """A side with this many stones or fewer may fly."""
    return max(position.rows, position.columns)


@inline_kernel
def single_jump_banned(position: Position) -> bool:
    mover_flies, other_flies = (
        position.flies[position.to_play],
        position.flies[1 - position.to_play],
    )
    if position.single_jump_ban == BAN_STRONGER:
        return bool(other_flies and not mover_flies)
    return position.single_jump_ban == BAN_BOTH and bool(mover_flies or other_flies)


@inline_kernel
def _ahead(position: Position, content: int, row: int, step: int, distance: int) -> int:
    """The points of a row that have `content` so many steps away."""
    down = (step + 1) >> ROW_SHIFT
    across = step - down * ROW_STEP
    return int((position.points[content, row + distance * down] << 2) >> (2 + distance * across))


@inline_kernel
def _jump_starts(position: Position, row: int, step: int) -> int:
    """The points of a row with an enemy stone one step away and an empty point behind it."""
    enemy = (position.to_play & 1) ^ 1
    return _ahead(position, enemy, row, step, 1) & _ahead(position, EMPTY, row, step, 2)


@inline_kernel
def can_jump(position: Position, cell: int, step: int) -> bool:
    return bool((_jump_starts(position, cell >> ROW_SHIFT, step) >> (cell & COLUMN_MASK)) & 1)


@inline_kernel
def has_jump(position: Position, cell: int) -> bool:
    found = False
    for step in STEPS:
        found |= can_jump(position, cell, step)
    return found


@inline_kernel
def may_jump(position: Position, cell: int, step: int) -> bool:
    """Whether the mover's stone can make this jump and then complete its turn legally."""
    if not can_jump(position, cell, step):
        return False
    if position.jumps > 0 or not single_jump_banned(position):
        return True
    # The board need not be changed to look ahead: the first jump alters only the way back, which
    # is closed before it (no room to land) and after it (nothing to jump).
    return has_jump(position, cell + 2 * step)


@inline_kernel
def offer_movable_stones(position: Position) -> None:
    """Make the mover's stones that have a legal move the legal actions."""
    mover = position.to_play & 1
    if position.flies[mover] and count_empty(position):
        offer_all(position, mover)
        return
    clear(position.legal)
    first, end = parts_of(position)
    for part in range(first, end):
        corner, share = locate(part)
        enemy = patch_at(position.points[mover ^ 1], corner)
        empty = patch_at(position.points[EMPTY], corner)
        steppers = jumpers = share ^ share
        for step in STEPS:
            steppers |= ahead(empty, step)
            jumpers |= ahead(enemy & ahead(empty, step), step)
        movable = patch_at(position.points[mover], corner) & share & (steppers | jumpers)
        flip_patch(position.legal, corner, movable)
        doubtful = movable & ~steppers
        while single_jump_banned(position) and has_points(doubtful):
            offset, doubtful = take_first(doubtful)
            if not _may_jump_somehow(position, corner + offset):
                flip_cell(position.legal, corner + offset)


@kernel
def _may_jump_somehow(position: Position, cell: int) -> bool:
    found = False
    for step in STEPS:
        found |= may_jump(position, cell, step)
    return found


@inline_kernel
def _stays(position: Position, seat: int, cell: int, vacated: int) -> bool:
    return holds(position, seat, cell) & (cell != vacated)


@inline_kernel
def squares_closed(position: Position, seat: int, cell: int, vacated: int) -> int:
    """The squares of `seat` that a stone on `cell` completes, having left `vacated` or NO_CELL."""
    squares = 0
    for down in (-ROW_STEP, ROW_STEP):
        for across in (-1, 1):
            squares += (
                _stays(position, seat, cell + down, vacated)
                & _stays(position, seat, cell + across, vacated)
                & _stays(position, seat, cell + down + across, vacated)
            )
    return squares


@separate_kernel
def _lines_filled(position: Position, cell: int, vacated: int) -> int:
    """The full rows and columns that hold the mover's stone on `cell`, having left `vacated`.

    No legal move fills both: a step or a jump empties a neighbour, and a flier has too few stones.
    """
    seat, row, column = position.to_play, cell >> ROW_SHIFT, cell & COLUMN_MASK
    is_full = position.points[seat, row] | (1 << column) == (1 << position.columns) - 1
    rows = int(is_full and (vacated == cell or vacated >> ROW_SHIFT != row))
    for other in range(position.rows):
        if other != row and not _stays(position, seat, cell_at(other, column), vacated):
            return rows
    return rows + 1


@inline_kernel
def removals_earned(position: Position, cell: int, vacated: int) -> int:
    """What the mover removes for ending its move on `cell`, having left `vacated` or NO_CELL."""
    removals = squares_closed(position, position.to_play, cell, vacated)
    if position.line_captures:
        removals += LINE_REMOVALS * _lines_filled(position, cell, vacated)
    return min(removals, int(position.counts[1 - position.to_play]))
