"""The tests behind Jiu's optional ways to win (rules 11 and 12 of docs/jiu.md)."""

from jiumoku.envs.compiled.intrinsics import count_bits, trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel, separate_kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import EMPTY, NO_CELL, cell_at, clear, flip_cell, has_cell, holds
from jiumoku.envs.jiu.matching import (
    NO_PLACEMENT,
    next_placement,
    placement_holding,
    share_a_stone,
)
from jiumoku.envs.jiu.movement import can_jump, single_jump_banned, squares_closed
from jiumoku.envs.jiu.position import STEPS, Position
from jiumoku.envs.jiu.shapes import DALIAN, FIRST_FORM, FORM_STONES


@inline_kernel
def formation_at(position: Position, seat: int, cell: int) -> int:
    """The placement of a winning formation that has a stone on `cell`, or NO_PLACEMENT."""
    return placement_holding(position, seat, position.formations, cell)


@kernel
def is_big_enough(position: Position, seat: int) -> bool:
    """Whether a seat has the stones for one of the winning formations."""
    shapes = int(position.formations)
    while shapes:
        if position.counts[seat] >= count_bits(FORM_STONES[FIRST_FORM[trailing_zeros(shapes)]]):
            return True
        shapes &= shapes - 1  # drops the lowest bit
    return False


@kernel
def two_dalian(position: Position, seat: int) -> tuple[int, int]:
    """The placements of two dalian that share no stone, or NO_PLACEMENT twice."""
    first = next_placement(position, seat, DALIAN, NO_PLACEMENT)
    while first != NO_PLACEMENT:
        second = following = next_placement(position, seat, DALIAN, first)
        while second != NO_PLACEMENT:
            if not share_a_stone(first, second):
                return first, second
            second = next_placement(position, seat, DALIAN, second)
        first = following
    return NO_PLACEMENT, NO_PLACEMENT


@kernel
def winners_dalian(positions: Array) -> tuple[int, int]:
    """Those that won the game in `positions[0]`."""
    return two_dalian(positions[0], positions[0].winner)


@separate_kernel
def wins_by_dalian(position: Position) -> bool:
    """Whether the side that has just moved has won. For the start of a turn."""
    has_two = two_dalian(position, 1 - position.to_play)[0] != NO_PLACEMENT
    return has_two and not can_close_square(position)


@kernel
def can_close_square(position: Position) -> bool:
    """Whether any legal move closes a square. For the start of a turn, with four stones or more."""
    for row in range(position.rows):
        for column in range(position.columns):
            cell = cell_at(row, column)
            if holds(position, EMPTY, cell):
                if _closes_without_jumping(position, cell):
                    return True
            elif holds(position, position.to_play, cell) and _closes_by_jumping(position, cell):
                return True
    return False


@kernel
def _closes_without_jumping(position: Position, target: int) -> bool:
    mover = position.to_play
    if not squares_closed(position, mover, target, NO_CELL):
        return False
    found = bool(position.flies[mover])  # any fourth stone can fly in
    for step in STEPS:
        source = target + step
        found |= (
            holds(position, mover, source) and squares_closed(position, mover, target, source) > 0
        )
    return found


@kernel
def _closes_by_jumping(position: Position, start: int) -> bool:
    """The chains can be too many to list. Only their first two jumps are, for the ban's sake."""
    for first in STEPS:
        if not can_jump(position, start, first):
            continue
        landing = start + 2 * first
        may_stop = not single_jump_banned(position)
        if may_stop and squares_closed(position, position.to_play, landing, start):
            return True
        for second in STEPS:
            if can_jump(position, landing, second):
                # `jumped` is blank between turns, so it can serve as scratch space.
                for cell in (start + first, landing + second, landing + 2 * second):
                    flip_cell(position.jumped, cell)
                found = _spreads_to_square(position, start, position.jumped)
                clear(position.jumped)
                if found:
                    return True
    return False


@kernel
def _spreads_to_square(position: Position, start: int, marks: Array) -> bool:
    """Whether the stone from `start` closes a square on a marked point, or can jump on to one.

    `marks` holds the points that it reaches, and the enemy stones that it has jumped already.
    """
    mover, enemy, has_grown = position.to_play, 1 - position.to_play, True
    while has_grown:
        has_grown = False
        for row in range(position.rows):
            reached = marks[row] & ~position.points[enemy, row]
            while reached:
                cell = cell_at(row, trailing_zeros(reached))
                reached &= reached - 1
                if squares_closed(position, mover, cell, start):
                    return True
                for step in STEPS:
                    over, landing = cell + step, cell + 2 * step
                    is_open = landing == start or holds(position, EMPTY, landing)
                    is_new = not (has_cell(marks, over) or has_cell(marks, landing))
                    if is_open and is_new and holds(position, enemy, over):
                        flip_cell(marks, landing)
                        has_grown = True
    return False
