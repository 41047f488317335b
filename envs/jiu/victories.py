"""The tests behind Jiu's optional ways to win (rules 11 to 13 of docs/jiu.md)."""

from jiumoku.envs.compiled.intrinsics import count_bits, trailing_zeros
from jiumoku.envs.compiled.kernels import kernel, separate_kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import (
    EMPTY,
    NO_CELL,
    ROW_STEP,
    cell_at,
    clear,
    flip_cell,
    has_cell,
    holds,
)
from jiumoku.envs.core.outcomes import FORMATION, PLAYING, SURVIVED
from jiumoku.envs.core.patches import ahead, has_points, locate, parts_of, patch_at, take_first
from jiumoku.envs.jiu.matching import (
    NO_PLACEMENT,
    next_placement,
    share_a_stone,
    standing_formation,
)
from jiumoku.envs.jiu.movement import can_jump, single_jump_banned, squares_closed
from jiumoku.envs.jiu.position import STEPS, Position
from jiumoku.envs.jiu.shapes import DALIAN, FIRST_FORM, FORM_STONES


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
    return has_two and not can_close_square(position, position.flies[position.to_play] != 0)


@kernel
def traditional_ending(position: Position) -> int:
    """FORMATION if the side that has just moved has won, SURVIVED if it has lost, or PLAYING.

    For the start of a turn, by a side that could not fly when the last one began.
    """
    mover = 1 - position.to_play
    is_cut = position.flies[position.to_play] != 0
    leads = position.counts[mover] > position.counts[position.to_play]
    if not (is_cut or leads):
        return PLAYING
    has_gate = can_close_square(position, False)
    if not (is_cut if has_gate else leads):
        return PLAYING
    if standing_formation(position, mover, NO_CELL) == NO_PLACEMENT:
        return SURVIVED if has_gate else PLAYING
    return PLAYING if has_gate else FORMATION


@separate_kernel
def can_close_square(position: Position, by_flight: bool) -> bool:
    """Whether a step or a legal chain closes a square, or with `by_flight` any fourth stone would.

    For the side to play, at the start of its turn.
    """
    mover = position.to_play & 1
    first, end = parts_of(position)
    for part in range(first, end):
        corner, share = locate(part)
        own = patch_at(position.points[mover], corner)
        enemy = patch_at(position.points[mover ^ 1], corner)
        empty = patch_at(position.points[EMPTY], corner)
        gates = jumpers = share ^ share
        for down in (-ROW_STEP, ROW_STEP):
            for across in (-1, 1):
                beside = ahead(own, across)
                feeders = share if by_flight else ahead(own, -down) | ahead(own, -across)
                gates |= beside & ahead(own & beside, down) & feeders
        if has_points(gates & empty & share):
            return True
        for step in STEPS:
            jumpers |= ahead(enemy & ahead(empty, step), step)
        jumpers &= own & share
        while has_points(jumpers):
            offset, jumpers = take_first(jumpers)
            if _closes_by_jumping(position, corner + offset):
                return True
    return False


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


@separate_kernel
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
