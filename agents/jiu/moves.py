"""A Jiu position's moves, listed and ranked.

A move is one action, or a selection together with the stone's first step, flight or jump.
"""

import numpy as np

from jiumoku.agents.searching import MOVE_BITS
from jiumoku.envs.board import COLUMN_MASK, EMPTY, NO_CELL, ROW_SHIFT, cell_at, holds
from jiumoku.envs.compiled.intrinsics import count_bits, trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.jiu.movement import has_jump, may_jump, removals_earned
from jiumoku.envs.jiu.position import (
    MAX_JIU_SIDE,
    PLACE,
    REMOVE,
    SELECT,
    STEPS,
    Position,
    stop_cell,
)
from jiumoku.envs.jiu.rules import play
from jiumoku.envs.verbs import TurnLog, play_logged

# Flights by every stone of a flying side are the most that a position can offer.
MAX_MOVES = MAX_JIU_SIDE**3

_CELL_BITS = MOVE_BITS // 2
_CELL_MASK = (1 << _CELL_BITS) - 1

# Every move that captures is ranked at least this high, and no other is.
CAPTURE_RANK = 1000
_BASE_RANK = 200

# The other three points of each cell around a point, in its 3 x 3 neighbourhood.
_CELLS_AROUND = (0b000_001_011, 0b000_100_110, 0b011_001_000, 0b110_100_000)
# By [own, empty] among those three: what a stone on the point adds to the cell...
_BUILDING = np.array([[0, 0, 0, 1], [0, 0, 3, 0], [2, 8, 0, 0], [14, 0, 0, 0]])
# ...and what its owner loses with it. A gate is about to capture; a square may close again.
_BREAKING = np.array([[0, 0, 0, 0], [0, 0, 2, 0], [2, 20, 0, 0], [10, 0, 0, 0]])


@inline_kernel
def _move(source: int, target: int) -> int:
    return (source << _CELL_BITS) | target


@inline_kernel
def source_of(position: Position, move: int) -> int:
    """The moving stone's cell, or NO_CELL in the layout."""
    return (move >> _CELL_BITS) & _CELL_MASK if position.phase == SELECT else position.selected


@inline_kernel
def target_of(move: int) -> int:
    return move & _CELL_MASK


@inline_kernel
def make_move(position: Position, move: int) -> None:
    if position.phase == SELECT:
        play(position, source_of(position, move))
    play(position, target_of(move))


@kernel
def make_logged_move(position: Position, move: int, log: TurnLog) -> None:
    if position.phase == SELECT:
        play_logged(position, source_of(position, move), log)
    play_logged(position, target_of(move), log)


@kernel
def _list_points(position: Position, bitboard: Array, source: int, moves: Array, count: int) -> int:
    for row in range(position.rows + 1):
        points = int(bitboard[row])
        while points:
            moves[count] = _move(source, cell_at(row, trailing_zeros(points)))
            points &= points - 1
            count += 1
    return count


@kernel
def list_moves(position: Position, moves: Array) -> int:
    """Write all the legal moves, and return their number."""
    if position.phase != SELECT:
        return _list_points(position, position.legal, 0, moves, 0)
    count, flies = 0, position.flies[position.to_play]
    for row in range(position.rows):
        stones = int(position.legal[row])
        while stones:
            stone = cell_at(row, trailing_zeros(stones))
            stones &= stones - 1
            for step in STEPS:
                steps = not flies and holds(position, EMPTY, stone + step)
                if steps or may_jump(position, stone, step):
                    moves[count] = _move(stone, stone + step)
                    count += 1
            if flies:
                count = _list_points(position, position.points[EMPTY], stone, moves, count)
    return count


@inline_kernel
def _neighbourhood(bitboard: Array, cell: int) -> int:
    row, column = cell >> ROW_SHIFT, cell & COLUMN_MASK
    bits = 0
    for index in range(3):
        bits |= (((bitboard[row + index - 1] << 1) >> column) & 0b111) << (3 * index)
    return bits


@inline_kernel
def _support(position: Position, seat: int, cell: int, table: Array) -> int:
    own = _neighbourhood(position.points[seat], cell)
    empty = _neighbourhood(position.points[EMPTY], cell)
    total = 0
    for others in _CELLS_AROUND:
        total += table[count_bits(own & others), count_bits(empty & others)]
    return total


@kernel
def _appeal(position: Position, cell: int) -> int:
    """What the mover builds and blocks with a stone on an empty point."""
    mover = position.to_play
    return _support(position, mover, cell, _BUILDING) + _support(
        position, 1 - mover, cell, _BUILDING
    )


@kernel
def rank_move(position: Position, move: int) -> int:
    """A cheap guess at a move's worth, above zero."""
    mover, source, target = position.to_play, source_of(position, move), target_of(move)
    if position.phase == PLACE:
        off_centre = abs(2 * (target >> ROW_SHIFT) + 1 - position.rows)
        off_centre += abs(2 * (target & COLUMN_MASK) + 1 - position.columns)
        return _BASE_RANK + 4 * _appeal(position, target) - off_centre
    if position.phase == REMOVE:
        damage = _support(position, 1 - mover, target, _BREAKING)
        return CAPTURE_RANK + damage + _support(position, mover, target, _BUILDING)
    if target == stop_cell(position):
        return CAPTURE_RANK * (1 + removals_earned(position, source, NO_CELL))

    captures = 0
    if not holds(position, EMPTY, target):
        target += target - source
        captures = 1 + has_jump(position, target) + (position.jumps > 0)
    captures += removals_earned(position, target, source)
    gain = _appeal(position, target) - _appeal(position, source)
    return CAPTURE_RANK * captures + _BASE_RANK + gain
