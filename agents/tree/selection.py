"""Which child a simulation visits next: by PUCT, or as in Gumbel search below the root.

Both rate every untried action alike but for its prior, so only the likeliest of them competes.
A proved child has no more to tell, and is passed over.
"""

import math
from typing import NamedTuple

from jiumoku.agents.tree.nodes import NONE, PROVED, Node, is_lost, odds_of, odds_of_logit, sign
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array

UNTRIED = NONE
# How far below its parent an untried action is put, once all the prior has been tried (KataGo).
_DOUBT = 0.2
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


@inline_kernel
def _untried_prior(node: Node) -> float:
    return odds_of(node.next_edge) / node.total_odds


@kernel
def choose_by_puct(nodes: Array, node: Node, exploration: float, is_root: bool) -> int:
    """A simulation on its way counts as a loss, which sends the next one elsewhere."""
    side = sign(node.seat)
    reach = exploration * math.sqrt(node.visits + node.on_their_way)
    best, best_score, index = UNTRIED, -math.inf, node.last_child
    tried, total, visits = 0.0, float(node.guess * side), 1
    while index != NONE:
        child = nodes[index]
        if not is_lost(child, node.seat):
            points = child.value * side * child.visits
            tried, total, visits = tried + child.prior, total + points, visits + child.visits
            count = child.visits + child.on_their_way
            mean = (
                (points - child.on_their_way) / count if child.on_their_way else child.value * side
            )
            score = mean + reach * child.prior / (1 + count)
            # The root's visits are its policy, so there a proved draw must get its share.
            if score >= best_score and (is_root or child.state != PROVED):
                best, best_score = index, score
        index = child.sibling
    if node.children == node.edge_count:
        return best
    untried = total / visits - _DOUBT * math.sqrt(tried) + reach * _untried_prior(node)
    return UNTRIED if untried > best_score else best


@kernel
def complete(nodes: Array, node: Node) -> Completion:
    """An untried action is valued between the evaluator's guess and the tried ones' mean."""
    side, index = sign(node.seat), node.last_child
    visits, on_their_way, most = 0, 0, 0
    prior, weighted, low, high = 0.0, 0.0, 1.0, -1.0
    while index != NONE:
        child = nodes[index]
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
    return child.prior * odds_of_logit(bonus(completion, child, seat))


@kernel
def choose_by_shortfall(nodes: Array, node: Node) -> int:
    """The child whose share of the visits is furthest below its share of the improved policy."""
    completion = complete(nodes, node)
    total, untried, index = 0.0, 1.0, node.last_child
    while index != NONE:
        child = nodes[index]
        untried -= child.prior
        if not is_lost(child, node.seat):
            total += _improved_odds(completion, child, node.seat)
        index = child.sibling
    best, best_score = UNTRIED, -math.inf
    if node.children < node.edge_count:
        odds = odds_of_logit(untried_bonus(completion))
        total += max(untried, _untried_prior(node)) * odds
        best_score = _untried_prior(node) * odds
    a_visit, index = total / (1 + completion.visits), node.last_child
    while index != NONE:
        child = nodes[index]
        if child.state != PROVED:
            had = a_visit * (child.visits + child.on_their_way)
            score = _improved_odds(completion, child, node.seat) - had
            if score >= best_score:
                best, best_score = index, score
        index = child.sibling
    return best
