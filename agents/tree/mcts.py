"""UCT with random playouts, for any game. It searches anew for each action.

A few playouts cannot tell a certain win or loss from luck, so it looks a turn ahead for those, by
trying every way to play it. There `stack[ply]` is the position in question, and the structs after
it are scratch space. `budget[0]` counts down the positions that may still be made, as a turn in Jiu
can be played in countless ways.
"""

import math

import numpy as np

from jiumoku.agents.simple import CompiledAgent
from jiumoku.envs.compiled.intrinsics import copy_struct, read_clock, trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.streams import Stream
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.compiled.vectors import BITBOARD_ROWS
from jiumoku.envs.core.board import (
    COLUMN_MASK,
    MAX_TURN_ACTIONS,
    NO_CELL,
    ROW_SHIFT,
    Board,
    cell_at,
    count_legal,
    flip_cell,
    random_legal_cell,
)
from jiumoku.envs.core.outcomes import NOBODY, PLAYING
from jiumoku.envs.core.verbs import play, play_logged
from jiumoku.envs.support.checks import whole_number

# Enough for every action of the largest Gomoku board, and every reply to each.
POSITIONS_FOR_AN_ACTION = 500_000
POSITIONS_FOR_A_WIN = 50_000
_CUT_SHORT = NO_CELL - 1

MAX_SIMULATIONS = 10_000_000
EXPLORATION = math.sqrt(2)
_ROOT = _NONE = 0  # the root is nobody's child
_SIMULATIONS_BETWEEN_SIGNAL_CHECKS = 1024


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


class Node(Struct):
    cell: int = field(np.int16)
    mover: int = field(np.int16)  # the seat that chose the cell, whose points these are
    children: int = field(np.int32)
    parent: int = field(np.int32)
    last_child: int = field(np.int32)
    sibling: int = field(np.int32)
    visits: int = field(np.int32)
    points: float = field(np.float64)


@kernel
def _best_child(tree: Array, parent: int, exploration: float) -> int:
    log_visits = math.log(tree[parent].visits)
    best, best_value, child = _NONE, -1.0, tree[parent].last_child
    while child != _NONE:
        node = tree[child]
        if exploration:
            value = node.points / node.visits + exploration * math.sqrt(log_visits / node.visits)
        else:  # the most visited, and of those the most successful
            value = node.visits + node.points / (node.visits + 1)
        if value > best_value:
            best, best_value = child, value
        child = node.sibling
    return best


@kernel
def _expand(tree: Array, parent: int, new: int, position: Board, stream: Stream) -> None:
    """Add and play a random action that has no node yet."""
    child = tree[parent].last_child
    while child != _NONE:
        flip_cell(position.legal, tree[child].cell)  # `play` works the legal actions out anew
        child = tree[child].sibling
    node = tree[new]
    node.cell, node.mover = random_legal_cell(position, stream), position.to_play
    node.parent, node.sibling = parent, tree[parent].last_child
    node.children = node.last_child = node.visits = node.points = 0
    tree[parent].last_child = new
    tree[parent].children += 1
    play(position, node.cell)


@kernel
def _simulate(tree: Array, new: int, position: Board, stream: Stream) -> None:
    node = _ROOT
    while position.reason == PLAYING and tree[node].children == count_legal(position):
        node = _best_child(tree, node, EXPLORATION)
        play(position, tree[node].cell)
    if position.reason == PLAYING:
        _expand(tree, node, new, position, stream)
        node = new
    while position.reason == PLAYING:
        play(position, random_legal_cell(position, stream))
    tree[_ROOT].visits += 1
    while node != _ROOT:
        tree[node].visits += 1
        won = position.winner == tree[node].mover
        tree[node].points += 0.5 if position.winner == NOBODY else 1.0 if won else 0.0
        node = tree[node].parent


@kernel
def _search(tree: Array, position: Board, scratch: Board, stream: Stream) -> int:
    if count_legal(position) == 1:
        return random_legal_cell(position, stream)
    root = tree[_ROOT]
    root.children = root.last_child = root.visits = 0
    for simulation in range(1, len(tree)):
        if simulation % _SIMULATIONS_BETWEEN_SIGNAL_CHECKS == 1:
            read_clock()
        copy_struct(scratch, position)
        _simulate(tree, simulation, scratch, stream)
    return int(tree[_best_child(tree, _ROOT, 0.0)].cell)


@kernel
def _choose(tree: Array, stack: Array, stream: Stream, budget: Array) -> int:
    """For `stack[0]`, whose legal actions it may narrow."""
    budget[0] = POSITIONS_FOR_AN_ACTION
    cell = winning_cell(stack, 0, budget)
    if cell != NO_CELL:
        return cell
    cell = _search(tree, stack[0], stack[1], stream)
    if count_legal(stack[0]) == 1 or is_safe(stack, 0, cell, budget):
        return cell
    budget[0] = POSITIONS_FOR_AN_ACTION
    keep_safe_cells(stack, budget)
    return _search(tree, stack[0], stack[1], stream) if count_legal(stack[0]) else cell


@kernel
def _play(
    positions: Array,
    streams: Array,
    games: Array,
    logs: Array,
    tree: Array,
    stack: Array,
    budget: Array,
) -> None:
    for game in games:
        position, turn = positions[game], positions[game].turns
        logs[0].length = 0
        while position.turns == turn:
            copy_struct(stack[0], position)
            play_logged(position, _choose(tree, stack, streams[game], budget), logs[0])


class MctsAgent(CompiledAgent):
    """UCT, with so many random playouts for each action."""

    def __init__(self, *, simulations: int = 1000) -> None:
        super().__init__()
        self._simulations = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)

    def _play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        tree, budget = Node.zeros(1 + self._simulations), np.zeros(1, np.int64)
        stack = np.empty(2 * (MAX_TURN_ACTIONS + 1) + 1, positions.dtype)  # a turn of each seat
        _play(positions, streams, games, logs, tree, stack, budget)
