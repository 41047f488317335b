"""Which child a simulation visits next: by PUCT, or as in Gumbel search below the root.

Both rate every untried action alike but for its prior, so only the likeliest of them competes.
A proved child has no more to tell, and is passed over.
"""

import math
from typing import NamedTuple

import numpy as np

from jiumoku.agents.tree.edges import odds_of_logit
from jiumoku.agents.tree.nodes import NONE, PROVED, UNTRIED, Node, is_lost, sign
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array

# How far below its parent an untried action is put, once all the prior has been tried: KataGo's 0.2
# at the default exploration. Less exploration suits values that lie closer together.
_DOUBT = 0.2 / 1.5
# The range of the bonuses is (_BASE_VISITS + the most visits) * _BONUS_A_VISIT (Danihelka et al.).
_BASE_VISITS, _BONUS_A_VISIT = 50, 0.1
_SMALLEST_RANGE = 1e-8


class Completion(NamedTuple):
    """What turns a node's values into bonuses for its logits."""

    untried_value: float
    best_value: float
    scale: float
    visits: int
    """Of the children, with those on their way."""


@kernel
def choose_by_puct(nodes: Array, node: Node, exploration: float) -> int:
    """A simulation on its way counts as a visit but not as a loss, which would waste the next."""
    side = sign(node.seat)
    reach = exploration * math.sqrt(node.visits + node.on_their_way)
    best, best_score = UNTRIED, -math.inf
    tried, total, visits = 0.0, float(node.guess * side), 1
    index = node.last_child
    while index != NONE:
        child = nodes[np.uint32(index)]
        if not is_lost(child, node.seat):
            value = float(child.value * side)
            tried, visits = tried + child.prior, visits + child.visits
            total += value * child.visits
            score = value + reach * child.prior / (1 + child.visits + child.on_their_way)
            if score > best_score and child.state != PROVED:
                best, best_score = index, score
        index = child.sibling
    if node.children == node.edge_count:
        return best
    untried = total / visits - _DOUBT * exploration * math.sqrt(tried) + reach * node.next_prior
    return UNTRIED if untried > best_score else best


@kernel
def complete(nodes: Array, node: Node) -> Completion:
    """An untried action is valued between the evaluator's guess and the tried ones' mean."""
    side = sign(node.seat)
    visits, on_their_way, most = 0, 0, 0
    prior, weighted, low, high = 0.0, 0.0, 1.0, -1.0
    index = node.last_child
    while index != NONE:
        child = nodes[np.uint32(index)]
        on_their_way += child.on_their_way
        if child.visits and not is_lost(child, node.seat):
            value = float(child.value * side)
            visits, most = visits + child.visits, max(most, child.visits)
            prior, weighted = prior + child.prior, weighted + child.prior * value
            low, high = min(low, value), max(high, value)
        index = child.sibling
    mixed = (node.guess * side + (visits * weighted / prior if visits else 0.0)) / (1 + visits)
    low, high = min(low, mixed), max(high, mixed)
    scale = (_BASE_VISITS + most) * _BONUS_A_VISIT / max(high - low, _SMALLEST_RANGE)
    return Completion(mixed, high, scale, visits + on_their_way)


@inline_kernel
def untried_bonus(completion: Completion) -> float:
    return completion.scale * (completion.untried_value - completion.best_value)


@inline_kernel
def bonus(completion: Completion, child: Node, seat: int) -> float:
    """At most zero."""
    if not child.visits:
        return untried_bonus(completion)
    return completion.scale * (child.value * sign(seat) - completion.best_value)


@inline_kernel
def _improved_odds(completion: Completion, child: Node, seat: int) -> float:
    return float(child.prior) * odds_of_logit(bonus(completion, child, seat))


@kernel
def choose_by_shortfall(nodes: Array, node: Node) -> int:
    """The child whose share of the visits is furthest below its share of the improved policy."""
    completion = complete(nodes, node)
    total, untried = 0.0, 1.0
    index = node.last_child
    while index != NONE:
        child = nodes[np.uint32(index)]
        untried -= child.prior
        if not is_lost(child, node.seat):
            total += _improved_odds(completion, child, node.seat)
        index = child.sibling
    best, best_score = UNTRIED, -math.inf
    if node.children < node.edge_count:
        odds = odds_of_logit(untried_bonus(completion))
        total += max(untried, node.next_prior) * odds
        best_score = node.next_prior * odds
    a_visit = total / (1 + completion.visits)
    index = node.last_child
    while index != NONE:
        child = nodes[np.uint32(index)]
        had = a_visit * (child.visits + child.on_their_way)
        if child.state != PROVED and child.prior - had > best_score:  # no bonus is above zero
            score = _improved_odds(completion, child, node.seat) - had
            if score > best_score:
                best, best_score = index, score
        index = child.sibling
    return best
