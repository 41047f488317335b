"""Gomoku's turns and endings."""

from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import (
    EMPTY,
    cell_at,
    count_empty,
    count_legal,
    finish,
    flip_cell,
    holds,
    lay_out,
    offer_all,
    place,
)
from jiumoku.envs.core.outcomes import BOARD_FULL, FIVE, NO_LEGAL_MOVE, NOBODY
from jiumoku.envs.core.patches import ahead, has_points, locate, parts_of, patch_at
from jiumoku.envs.gomoku.position import (
    BLACK,
    FREESTYLE,
    RENJU,
    WHITE,
    Position,
    has_five,
    step_along,
    windows,
)
from jiumoku.envs.gomoku.renju import mask_forbidden


@inline_kernel
def overline_wins(rule: int, seat: int) -> bool:
    return rule == FREESTYLE or (rule == RENJU and seat == WHITE)


@inline_kernel
def has_fouls(rule: int, seat: int) -> bool:
    return rule == RENJU and seat == BLACK


@inline_kernel
def makes_five(position: Position, seat: int, cell: int) -> bool:
    """Whether a stone of `seat` on the cell wins, placed already or not."""
    return has_five(windows(position, seat, cell), overline_wins(position.rule, seat))


@kernel
def has_four(position: Position, seat: int) -> bool:
    """Whether some five points in a line hold four of a seat's stones and an empty point."""
    if position.counts[seat & 1] < 4:
        return False
    first, end = parts_of(position)
    for part in range(first, end):
        corner = locate(part)[0]
        own = patch_at(position.points[seat & 1], corner)
        empty = patch_at(position.points[EMPTY], corner)
        found = own ^ own
        for direction in range(4):
            # Where the points so far begin: with no gap, or with exactly one.
            step, unbroken, broken = step_along(direction), own, empty
            for _ in range(4):
                unbroken, broken = ahead(unbroken, step), ahead(broken, step)
                unbroken, broken = unbroken & own, broken & own | unbroken & empty
            found |= broken
        if has_points(found):
            return True
    return False


@inline_kernel
def may_win_at_once(position: Position) -> bool:
    return has_four(position, position.to_play)


@inline_kernel
def _begin_turn(position: Position) -> None:
    """Narrow the legal actions, which are the empty points so far."""
    if count_empty(position) == 0:
        finish(position, NOBODY, BOARD_FULL)
    elif has_fouls(position.rule, position.to_play):
        mask_forbidden(position)
        if count_legal(position) == 0:
            finish(position, NOBODY, NO_LEGAL_MOVE)


@inline_kernel
def play(position: Position, cell: int) -> None:
    """Make a legal move."""
    mover = position.to_play & 1
    # Both read whole bitboards, which would stall just after a write to one row.
    wins = makes_five(position, mover, cell)
    offer_all(position, EMPTY)
    flip_cell(position.legal, cell)
    place(position, mover, cell)
    position.to_play = 1 - mover
    position.turns += 1
    if wins:
        finish(position, mover, FIVE)
    else:
        _begin_turn(position)


@kernel
def set_up(positions: Array, contents: Array) -> None:
    """Start `positions[0]`, blank but for its rule and side to play, from the given stones."""
    position = positions[0]
    lay_out(position, contents)
    position.suspects[:] = -1
    # If both sides show a five, the one that moved last has won.
    last_mover = 1 - position.to_play
    for seat in (last_mover, 1 - last_mover):
        for row in range(position.rows):
            for column in range(position.columns):
                cell = cell_at(row, column)
                if holds(position, seat, cell) and makes_five(position, seat, cell):
                    finish(position, seat, FIVE)
                    return
    offer_all(position, EMPTY)
    _begin_turn(position)
