"""The root of each tree: setting it up, reading it out, and moving it down after an action."""

import math

from jiumoku.agents.tree.edges import action_in, link, logit_of, write_edges
from jiumoku.agents.tree.growth import begin_node, prove, revalue, winning_cell
from jiumoku.agents.tree.halving import begin_halving
from jiumoku.agents.tree.nodes import PROVED, ROOT, Settings, is_lost, sign
from jiumoku.agents.tree.rounds import NO_LEAF, Memory
from jiumoku.agents.tree.selection import bonus, complete, untried_bonus
from jiumoku.envs.compiled.intrinsics import copy_struct
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import NO_CELL, action_of, count_legal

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
            begin_node(root, position, 0.0)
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
def replace_priors(games: Array, memory: Memory, logits: Array, masks: Array, spare: Array) -> None:
    """For the listed roots, with a row of `logits` and `masks` for each."""
    for row, which in enumerate(games):
        nodes, root = memory.nodes[which], memory.nodes[which, ROOT]
        write_edges(root, memory.edges, logits[row], masks[row], spare)
        root.children = 0
        for action, branch in enumerate(memory.branches[which]):
            if branch.node != ROOT:
                link(root, nodes[branch.node], branch.node, memory.edges, spare[action])


@kernel
def _read_root(nodes: Array, edges: Array, branches: Array) -> None:
    root = nodes[ROOT]
    own = edges[root.first_edge : root.first_edge + root.edge_count]
    revalue(nodes, edges, root)
    completion = complete(nodes, own[: root.children], root)
    for edge in own[root.children :]:
        branch = branches[action_in(edge)]
        branch.edge, branch.logit, branch.bonus = edge, logit_of(edge), untried_bonus(completion)
    for index in own[: root.children]:
        child = nodes[index]
        branch = branches[action_in(child.edge)]
        branch.node, branch.logit = index, logit_of(child.edge)
        branch.visits, branch.value = child.visits, child.value * sign(root.seat)
        branch.distance = child.distance if child.state == PROVED else -1
        is_out = is_lost(child, root.seat)
        branch.bonus = -math.inf if is_out else bonus(completion, child, root.seat)


@kernel
def read_roots(games: Array, memory: Memory) -> None:
    """Bring the listed roots' values and branches up to date."""
    for which in games:
        _read_root(memory.nodes[which], memory.edges, memory.branches[which])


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
        node.first_edge, node.parent = used, ROOT if size == ROOT else places[node.parent]
        size, used = size + 1, used + node.edge_count
    for node in nodes[:size]:
        for place in range(node.first_edge, node.first_edge + node.children):
            edges[place] = places[edges[place]]
    return size, used
