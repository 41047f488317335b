"""Where a Jiu stone may go and what it earns there (rules 4 to 8 of docs/jiu.md)."""

from jiumoku.envs.board import EMPTY, ROW_STEP, cell_at
from jiumoku.envs.compiled.intrinsics import trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.jiu.position import BAN_BOTH, BAN_STRONGER, STEPS, Position, holds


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
def can_jump(position: Position, cell: int, step: int) -> bool:
    enemy = 1 - position.to_play
    return holds(position, enemy, cell + step) and holds(position, EMPTY, cell + 2 * step)


@kernel
def has_jump(position: Position, cell: int) -> bool:
    found = False
    for step in STEPS:
        found |= can_jump(position, cell, step)
    return found


@kernel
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
def movable_stones(position: Position, row: int) -> int:
    """The mover's stones in a row that have a legal move."""
    own = int(position.points[position.to_play, row])
    if position.flies[position.to_play]:
        is_full = position.counts[0] + position.counts[1] == position.rows * position.columns
        return 0 if is_full else own
    empty, enemy = position.points[EMPTY], position.points[1 - position.to_play]
    movable = own & (empty[row - 1] | empty[row + 1] | (empty[row] << 1) | (empty[row] >> 1))
    # Of the stones that cannot step, only those two points from a gap are worth a closer look.
    near_gap = empty[row - 2] | empty[row + 2] | (empty[row] << 2) | (empty[row] >> 2)
    near_enemy = enemy[row - 1] | enemy[row + 1] | (enemy[row] << 1) | (enemy[row] >> 1)
    blocked = own & ~movable & near_gap & near_enemy
    while blocked:
        column = trailing_zeros(blocked)
        blocked &= blocked - 1
        for step in STEPS:
            if may_jump(position, cell_at(row, column), step):
                movable |= 1 << column
    return int(movable)


@inline_kernel
def _stays(position: Position, seat: int, cell: int, vacated: int) -> bool:
    return holds(position, seat, cell) & (cell != vacated)


@kernel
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


@inline_kernel
def removals_earned(position: Position, cell: int, vacated: int) -> int:
    """What the mover removes for ending its move on `cell`."""
    squares = squares_closed(position, position.to_play, cell, vacated)
    return min(squares, int(position.counts[1 - position.to_play]))
