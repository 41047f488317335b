"""Wins within one turn, for any game, found by trying every way to play it.

`stack[ply]` is the position in question, and the structs after it are scratch space. `budget[0]`
counts down the positions that may still be made, as a turn in Jiu can be played in countless ways.
"""

import numpy as np

from jiumoku.envs.compiled.intrinsics import copy_struct, trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.compiled.vectors import BITBOARD_ROWS
from jiumoku.envs.core.board import (
    COLUMN_MASK,
    MAX_TURN_ACTIONS,
    NO_CELL,
    ROW_SHIFT,
    Board,
    cell_at,
    flip_cell,
)
from jiumoku.envs.core.outcomes import PLAYING
from jiumoku.envs.core.verbs import play

# Enough for every action of the largest Gomoku board, and every reply to each.
POSITIONS_FOR_AN_ACTION = 500_000
POSITIONS_FOR_A_WIN = 50_000
_CUT_SHORT = NO_CELL - 1


def new_stack(positions: Array) -> Array:
    """Room for a turn of each seat."""
    return np.empty(2 * (MAX_TURN_ACTIONS + 1) + 1, positions.dtype)


@inline_kernel
def _next_legal(position: Board, after: int) -> int:
    """The next legal cell, or NO_CELL. The first is the one after NO_CELL."""
    first_row, passed = (after + 1) >> ROW_SHIFT, (after + 1) & COLUMN_MASK
    for row in range(first_row, BITBOARD_ROWS):
        bits = position.legal[row] >> passed << passed
        if bits:
            return cell_at(row, trailing_zeros(bits))
        passed = 0
    return NO_CELL


@kernel
def _try(stack: Array, ply: int, cell: int, budget: Array) -> None:
    budget[0] -= 1
    copy_struct(stack[ply + 1], stack[ply])
    play(stack[ply + 1], cell)


@kernel
def _win_within(stack: Array, ply: int, actions: int, budget: Array, reserve: int) -> int:
    """The first cell of a win; else NO_CELL, or _CUT_SHORT if longer lines are left to try."""
    mover, child, answer = stack[ply].to_play, stack[ply + 1], NO_CELL
    cell = _next_legal(stack[ply], NO_CELL)
    while cell != NO_CELL and budget[0] > reserve:
        _try(stack, ply, cell, budget)
        if child.reason != PLAYING:
            if child.winner == mover:
                return cell
        elif child.to_play == mover:
            rest = _CUT_SHORT
            if actions > 1:
                rest = _win_within(stack, ply + 1, actions - 1, budget, reserve)
            if rest > NO_CELL:
                return cell
            answer = min(answer, rest)
        cell = _next_legal(stack[ply], cell)
    return answer


@kernel
def winning_cell(stack: Array, ply: int, budget: Array) -> int:
    """The start of the shortest win before the other seat acts, or NO_CELL if none is found."""
    reserve = max(0, budget[0] - POSITIONS_FOR_A_WIN)
    for actions in range(1, MAX_TURN_ACTIONS + 1):
        cell = _win_within(stack, ply, actions, budget, reserve)
        if cell != _CUT_SHORT:
            return cell
    return NO_CELL


@kernel
def is_safe(stack: Array, ply: int, cell: int, budget: Array) -> bool:
    """Whether a turn that goes on with `cell` is found after which the other seat cannot win."""
    mover, child = stack[ply].to_play, stack[ply + 1]
    _try(stack, ply, cell, budget)
    if child.reason != PLAYING:
        return bool(child.winner != 1 - mover)
    if child.to_play != mover:
        return winning_cell(stack, ply + 1, budget) == NO_CELL and bool(budget[0] > 0)
    following = _next_legal(child, NO_CELL)
    while following != NO_CELL and budget[0] > 0 and ply < MAX_TURN_ACTIONS:
        if is_safe(stack, ply + 1, following, budget):
            return True
        following = _next_legal(child, following)
    return False


@kernel
def keep_safe_cells(stack: Array, budget: Array) -> None:
    """Take the other cells out of the legal ones of `stack[0]`."""
    cell = _next_legal(stack[0], NO_CELL)
    while cell != NO_CELL:
        if not is_safe(stack, 0, cell, budget):
            flip_cell(stack[0].legal, cell)  # `play` works the legal actions out anew
        cell = _next_legal(stack[0], cell)
