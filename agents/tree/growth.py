"""New nodes, and what they tell those above them. Results that are certain stay exact."""

import numpy as np

from jiumoku.agents.tree.edges import action_in, prior_of
from jiumoku.agents.tree.nodes import NONE, OPEN, PROVED, ROOT, WAITING, Node, sign
from jiumoku.envs.compiled.intrinsics import copy_struct, trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import NO_CELL, Board, cell_at, cell_of, count_legal, nth_legal_cell
from jiumoku.envs.core.outcomes import NOBODY, PLAYING
from jiumoku.envs.core.verbs import may_win_at_once, play

_MOST_FORCED = 8  # two Jiu stones can be left shuffling until the quiet limit
_FURTHEST = 2**15 - 1


@kernel
def advance(position: Board, cell: int) -> None:
    """Take an action and any forced ones after it, which are not worth an evaluation."""
    for _ in range(1 + _MOST_FORCED):
        play(position, cell)
        if count_legal(position) != 1:
            break
        cell = nth_legal_cell(position, 0)


@kernel
def winning_cell(position: Board, spare: Board) -> int:
    """An action that wins with no further choice, or NO_CELL."""
    for row in range(position.rows + 1):
        legal = int(position.legal[row])
        while legal:
            cell = cell_at(row, trailing_zeros(legal))
            copy_struct(spare, position)
            advance(spare, cell)
            if spare.reason != PLAYING and spare.winner == position.to_play:
                return cell
            legal &= legal - 1
    return NO_CELL


@inline_kernel
def prove(node: Node, winner: int, distance: int) -> None:
    node.state, node.distance = PROVED, min(distance, _FURTHEST)
    node.value = 0 if winner == NOBODY else sign(winner)


@kernel
def begin_node(node: Node, position: Board, value: float) -> None:
    """The value stands in until the evaluator has answered."""
    node.seat, node.state, node.last_child = position.to_play, WAITING, NONE
    node.children = node.edge_count = node.visits = node.on_their_way = 0
    node.value = node.guess = value
    if position.reason != PLAYING:
        prove(node, position.winner, 0)


@kernel
def add_child(
    nodes: Array, parent: int, new: int, edge: int, position: Board, spare: Board
) -> None:
    """Take an untried edge's action, and make node `new` for what follows."""
    node, child = nodes[parent], nodes[new]
    child.edge, child.prior = edge, prior_of(node, edge)
    child.parent, child.sibling = parent, node.last_child
    node.last_child, node.children = new, node.children + 1
    advance(position, cell_of(position, action_in(edge)))
    begin_node(child, position, node.value)
    if may_win_at_once(position) and winning_cell(position, spare) != NO_CELL:
        prove(child, child.seat, 1)


@kernel
def revalue(nodes: Array, node: Node) -> None:
    """From its children afresh, so that a proof replaces all that was guessed below it."""
    side = sign(node.seat)
    total, visits, proved, refuted = float(node.guess * side), 1, 0, 0.0
    can_draw, quickest_win, slowest_end = False, _FURTHEST + 1, 0
    index = node.last_child
    while index != NONE:
        child = nodes[np.uint32(index)]
        value, index = float(child.value * side), child.sibling
        if child.state == PROVED:
            proved, slowest_end = proved + 1, max(slowest_end, child.distance)
            can_draw |= value == 0
            if value > 0:
                quickest_win = min(quickest_win, child.distance)
            if value < 0:
                refuted += child.prior
                continue
        total, visits = total + value * child.visits, visits + child.visits
    if quickest_win <= _FURTHEST:
        prove(node, node.seat, 1 + quickest_win)
    elif proved == node.edge_count:
        prove(node, NOBODY if can_draw else 1 - node.seat, 1 + slowest_end)
    elif visits == 1:  # with no other news, the guess holds only for what is not refuted
        node.value = side * (total - min(refuted, 1.0) * (total + 1))
    else:
        node.value = side * max(total / visits, 0.0 if can_draw else -1.0)


@kernel
def back_up(nodes: Array, leaf: int) -> None:
    """End the simulations that came to a leaf. They count as one, however many there were."""
    node, arrived = nodes[leaf], nodes[leaf].on_their_way
    node.visits, node.on_their_way = node.visits + 1, 0
    while leaf != ROOT:
        is_proof, leaf = node.state == PROVED, node.parent
        node = nodes[leaf]
        node.visits, node.on_their_way = node.visits + 1, node.on_their_way - arrived
        if leaf != ROOT or is_proof:  # the root has the most children, and nobody to tell
            revalue(nodes, node)


@inline_kernel
def take_guess(node: Node, value: float) -> None:
    """The evaluator's value, which is for the node's mover."""
    node.state = OPEN
    node.guess = node.value = sign(node.seat) * max(-1.0, min(value, 1.0))
