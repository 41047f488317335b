"""UCT with random playouts, for any game. It searches anew for each action.

A few playouts cannot tell a certain win or loss from luck, so it looks a turn ahead for those.
"""

import math

import numpy as np

from jiumoku.agents.tree.threats import (
    POSITIONS_FOR_AN_ACTION,
    is_safe,
    keep_safe_cells,
    new_stack,
    winning_cell,
)
from jiumoku.agents.turns import CompiledAgent
from jiumoku.envs.compiled.intrinsics import copy_struct, read_clock
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.streams import Stream
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.core.board import NO_CELL, Board, count_legal, flip_cell, random_legal_cell
from jiumoku.envs.core.outcomes import NOBODY, PLAYING
from jiumoku.envs.core.verbs import play, play_logged
from jiumoku.envs.support.checks import whole_number

MAX_SIMULATIONS = 10_000_000
EXPLORATION = math.sqrt(2)
_ROOT = _NONE = 0  # the root is nobody's child
_SIMULATIONS_BETWEEN_SIGNAL_CHECKS = 1024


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

    def play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        tree, budget = Node.zeros(1 + self._simulations), np.zeros(1, np.int64)
        _play(positions, streams, games, logs, tree, new_stack(positions), budget)
