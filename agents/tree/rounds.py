"""One round of a search: take the last leaves' evaluations, then gather new leaves in each tree.

Trees share nothing that they write, so the result does not depend on how threads divide them.
"""

from typing import NamedTuple

import numpy as np

from jiumoku.agents.tree.growth import add_child, advance, back_up, take_guess
from jiumoku.agents.tree.halving import NOT_YET, choose_candidate, count_visit
from jiumoku.agents.tree.nodes import (
    NONE,
    OPEN,
    PROVED,
    ROOT,
    STALE,
    WAITING,
    Settings,
    place_of,
    refresh_edges,
    write_edges,
)
from jiumoku.agents.tree.selection import UNTRIED, choose_by_puct, choose_by_shortfall
from jiumoku.envs.compiled.intrinsics import copy_struct
from jiumoku.envs.compiled.kernels import inline_kernel, kernel, separate_kernel
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.core.board import count_legal
from jiumoku.envs.core.verbs import write_view

NO_LEAF = -1
# Simulations that end in a proof need no evaluator. This many send a tree back to Python anyway.
_MOST_PROOFS_A_ROUND = 32


class Leaf(Struct):
    node: int = field(np.int32)  # or NO_LEAF
    row: int = field(np.int32)  # in the evaluator's arrays


class Memory(NamedTuple):
    """One row a tree, in all but the edges."""

    roots: Array
    trees: Array
    nodes: Array
    branches: Array
    rankings: Array
    """Sequential halving takes actions in this order."""
    leaves: Array
    boards: Array
    """The position of each leaf, and a spare one."""
    edges: Array


@inline_kernel
def _choose(nodes: Array, index: int, settings: Settings) -> int:
    if nodes[index].children == 0:
        return UNTRIED
    if settings.is_gumbel:
        return choose_by_shortfall(nodes, nodes[index])
    return choose_by_puct(nodes, nodes[index], settings.exploration, index == ROOT)


@inline_kernel
def _descend(memory: Memory, which: int, slot: int, action: int, settings: Settings) -> int:
    """Walk to a node that is new, waiting or proved. `action`, unless NOT_YET, is taken first."""
    tree, nodes, position = memory.trees[which], memory.nodes[which], memory.boards[which, slot]
    copy_struct(position, memory.roots[which])
    index = ROOT
    while nodes[index].state == OPEN:
        node = nodes[index]
        if node.next_edge == STALE and node.children < node.edge_count:
            refresh_edges(node, memory.edges)
        if index == ROOT and action != NOT_YET:
            branch = memory.branches[which, action]
            child, place = branch.node, branch.place
            branch.node = tree.size if child == NONE else child
        else:
            child, place = _choose(nodes, index, settings), place_of(node.next_edge)
        node.on_their_way += 1
        if child == UNTRIED:
            child, tree.size = tree.size, tree.size + 1
            add_child(nodes, memory.edges, index, child, place, position, memory.boards[which, -1])
        else:
            advance(position, nodes[child].cell)
        index = child
    nodes[index].on_their_way += 1
    return index


@separate_kernel
def _gather(memory: Memory, which: int, settings: Settings) -> None:
    tree, nodes, leaves = memory.trees[which], memory.nodes[which], memory.leaves[which]
    branches, action = memory.branches[which], NOT_YET
    slot = collisions = proofs = 0
    while tree.simulations_left and max(slot, collisions) < len(leaves):
        if settings.is_gumbel:
            ranking = memory.rankings[which]
            action = choose_candidate(tree, nodes, branches, ranking, settings.simulations)
            if action == NOT_YET:
                break
        index = _descend(memory, which, slot, action, settings)
        if nodes[index].on_their_way > 1:  # it stays on its way, to steer the next one elsewhere
            collisions += 1
            continue
        tree.simulations_left -= 1
        if settings.is_gumbel:
            count_visit(tree, branches[action])
        if nodes[index].state == WAITING:
            leaves[slot].node, nodes[index].edge_count = (
                index,
                count_legal(memory.boards[which, slot]),
            )
            slot += 1
            continue
        back_up(nodes, index)
        proofs += 1
        if nodes[ROOT].state == PROVED:
            tree.simulations_left = 0
        if proofs == _MOST_PROOFS_A_ROUND:
            break


@kernel
def play_round(
    games: Array, memory: Memory, settings: Settings, logits: Array, values: Array, gathers: bool
) -> None:
    """For the listed trees. It overwrites `logits`."""
    for which in games:
        nodes = memory.nodes[which]
        for slot, leaf in enumerate(memory.leaves[which]):
            if leaf.node == NO_LEAF:
                break
            node = nodes[leaf.node]
            write_edges(node, memory.edges, memory.boards[which, slot], logits[leaf.row])
            take_guess(node, values[leaf.row])
            back_up(nodes, leaf.node)
            leaf.node = NO_LEAF
        if nodes[ROOT].state == PROVED:
            memory.trees[which].simulations_left = 0
        if gathers:
            _gather(memory, which, settings)


@kernel
def show_leaves(memory: Memory, used: int, planes: Array, masks: Array) -> tuple[int, int, bool]:
    """Give each leaf its row, and its edges after the `used` ones.

    Returns the rows, the edges now in use, and whether any tree has simulations left.
    """
    rows, has_more = 0, False
    for which in range(len(memory.trees)):
        has_more |= memory.trees[which].simulations_left > 0
        for slot, leaf in enumerate(memory.leaves[which]):
            if leaf.node == NO_LEAF:
                break
            node, position = memory.nodes[which, leaf.node], memory.boards[which, slot]
            write_view(position, position.to_play, planes[rows], masks[rows])
            leaf.row, node.first_edge = rows, used
            rows, used = rows + 1, used + node.edge_count
    return rows, used, has_more
