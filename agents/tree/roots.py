"""The root of each tree: setting it up, reading it out, and moving it down after an action."""

import math

from jiumoku.agents.tree.growth import begin_node, prove, revalue, winning_cell
from jiumoku.agents.tree.halving import begin_halving
from jiumoku.agents.tree.nodes import (
    NONE,
    PROVED,
    ROOT,
    Settings,
    is_lost,
    link,
    logit_of,
    refresh_edges,
    sign,
    write_edges,
)
from jiumoku.agents.tree.rounds import NO_LEAF, Memory
from jiumoku.agents.tree.selection import bonus, complete, untried_bonus
from jiumoku.envs.compiled.intrinsics import copy_struct, trailing_zeros
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import NO_CELL, Board, action_of, count_legal

_DROPPED = -1


@kernel
def begin_roots(games: Array, memory: Memory, settings: Settings) -> None:
    """A tree that is empty gets its root, as its first leaf."""
    for which in games:
        tree, root, position = memory.trees[which], memory.nodes[which, ROOT], memory.roots[which]
        for leaf in memory.leaves[which]:
            leaf.node = NO_LEAF
        is_new, tree.size = tree.size == 0, max(1, tree.size)
        if is_new:
            begin_node(root, position)
        cell = winning_cell(position, memory.boards[which, -1])
        tree.winning_action = NO_CELL if cell == NO_CELL else action_of(position, cell)
        if cell != NO_CELL:
            prove(root, root.seat, 1)
        if root.state == PROVED:
            continue
        tree.simulations_left = settings.simulations
        begin_halving(tree, count_legal(position), settings)
        if is_new:
            copy_struct(memory.boards[which, 0], position)
            memory.leaves[which, 0].node, root.edge_count = ROOT, count_legal(position)


@kernel
def replace_priors(games: Array, memory: Memory, logits: Array) -> None:
    """For the listed roots, with a row of `logits` for each."""
    for row, which in enumerate(games):
        nodes, root = memory.nodes[which], memory.nodes[which, ROOT]
        write_edges(root, memory.edges, memory.roots[which], logits[row])
        refresh_edges(root, memory.edges)
        index = root.last_child
        while index != NONE:
            link(root, nodes[index], memory.edges, nodes[index].place)
            index = nodes[index].sibling


@kernel
def _read_root(nodes: Array, edges: Array, position: Board, branches: Array) -> None:
    root = nodes[ROOT]
    revalue(nodes, root)
    completion, place = complete(nodes, root), 0
    for row in range(position.rows + 1):
        legal = int(position.legal[row])
        while legal:
            branch = branches[row * position.columns + trailing_zeros(legal)]
            branch.logit, branch.place = logit_of(edges[root.first_edge + place]), place
            branch.bonus = untried_bonus(completion)
            legal, place = legal & legal - 1, place + 1
    index = root.last_child
    while index != NONE:
        child = nodes[index]
        branch = branches[action_of(position, child.cell)]
        branch.node, branch.visits, branch.value = (
            index,
            child.visits,
            child.value * sign(root.seat),
        )
        branch.distance = child.distance if child.state == PROVED else -1
        branch.bonus = (
            -math.inf if is_lost(child, root.seat) else bonus(completion, child, root.seat)
        )
        index = child.sibling


@kernel
def read_roots(games: Array, memory: Memory) -> None:
    """Bring the listed roots' values and branches up to date."""
    for which in games:
        _read_root(memory.nodes[which], memory.edges, memory.roots[which], memory.branches[which])


@kernel
def _most_visited_at(nodes: Array, key: int) -> int:
    found, most = _DROPPED, 0
    for index in range(len(nodes)):
        node = nodes[index]
        if node.key == key and node.edge_count and node.visits > most:
            found, most = index, node.visits
    return found


@kernel
def keep_subtree(nodes: Array, edges: Array, key: int, places: Array) -> tuple[int, int]:
    """Move a position's subtree, if there is one, to the front. Returns its nodes and edges.

    Nodes and edges are both in the order of their making, so nothing overtakes what it needs.
    """
    start, size, used = _most_visited_at(nodes, key), 0, 0
    if start == _DROPPED:
        return 0, 0
    places[:] = _DROPPED
    for index in range(start, len(nodes)):
        if index != start and places[nodes[index].parent] == _DROPPED:
            continue
        node, places[index] = nodes[size], size
        if index != size:
            copy_struct(node, nodes[index])
        for place in range(node.edge_count):
            edges[used + place] = edges[node.first_edge + place]
        node.first_edge, node.last_child = used, NONE
        if size != ROOT:
            node.parent = places[node.parent]
            node.sibling, nodes[node.parent].last_child = nodes[node.parent].last_child, size
        size, used = size + 1, used + node.edge_count
    return size, used
