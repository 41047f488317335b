"""Gumbel search at the root: sweeps over the sampled actions, of which the better half goes on."""

import math

from jiumoku.agents.tree.nodes import PROVED, ROOT, UNTRIED, Branch, Settings, Tree
from jiumoku.agents.tree.selection import bonus, complete, untried_bonus
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array

NOT_YET = -1


@inline_kernel
def _begin_width(tree: Tree, width: int, simulations: int) -> None:
    tree.width = tree.left_in_sweep = width
    tree.sweeps_left = max(1, simulations // (tree.halvings * width))


@kernel
def begin_halving(tree: Tree, legal: int, settings: Settings) -> None:
    tree.admitted, tree.sweep, tree.halvings = min(legal, settings.considered), 0, 1
    while 1 << tree.halvings < tree.admitted:
        tree.halvings += 1
    _begin_width(tree, tree.admitted, settings.simulations)


@kernel
def _best_candidate(tree: Tree, nodes: Array, branches: Array, ranking: Array) -> int:
    """Of the unproved ones that this sweep has not had, the best of those that came furthest."""
    completion = complete(nodes, nodes[ROOT])
    best, best_sweeps, best_score = NOT_YET, -1, -math.inf
    for rank in range(tree.admitted):
        branch = branches[ranking[rank]]
        child = nodes[branch.node]
        if best_sweeps <= branch.sweeps <= tree.sweep and child.state != PROVED:
            score = float(branch.logit) + branch.noise
            if branch.node == UNTRIED:
                score += untried_bonus(completion)
            else:
                score += bonus(completion, child, nodes[ROOT].seat)
            if branch.sweeps > best_sweeps or score > best_score:
                best, best_sweeps, best_score = ranking[rank], branch.sweeps, score
    return best


@inline_kernel
def _next_in_turn(tree: Tree, nodes: Array, branches: Array, ranking: Array) -> int:
    """In a sweep that will take all its candidates, their order is of no account."""
    if not tree.has_halved and tree.left_in_sweep <= tree.simulations_left:
        for rank in range(tree.admitted):
            branch = branches[ranking[rank]]
            if branch.sweeps == tree.sweep and nodes[branch.node].state != PROVED:
                return int(ranking[rank])
    return NOT_YET


@kernel
def choose_candidate(
    tree: Tree,
    nodes: Array,
    branches: Array,
    ranking: Array,
    simulations: int,
) -> int:
    """An action, or NOT_YET while a halving waits for evaluations.

    A proved candidate gives up its place: to one that had dropped out, or else to a new one.
    """
    while True:
        if tree.left_in_sweep == 0:
            if tree.sweeps_left > 1:
                tree.sweeps_left, tree.left_in_sweep = tree.sweeps_left - 1, tree.width
                tree.has_halved = False
            elif nodes[ROOT].on_their_way:
                return NOT_YET
            else:
                _begin_width(tree, max(2, tree.width // 2), simulations)
                tree.has_halved = True
            tree.sweep += 1
        action = _next_in_turn(tree, nodes, branches, ranking)
        if action == NOT_YET:
            action = _best_candidate(tree, nodes, branches, ranking)
        if action != NOT_YET:
            return action
        if tree.admitted < nodes[ROOT].edge_count:
            tree.admitted += 1
        else:
            tree.left_in_sweep = 0


@inline_kernel
def count_visit(tree: Tree, branch: Branch) -> None:
    branch.sweeps = tree.sweep + 1
    tree.left_in_sweep -= 1
