"""A node's legal actions, at four bytes each. The tried ones come first, as their nodes' indices.

An untried one is its logit in fixed point above its action, so the largest is the likeliest.
The loops over them keep to 32 bits and have no branches, so that LLVM makes vectors of them.
"""

from typing import Any

import numpy as np

from jiumoku.agents.tree.nodes import Node
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array

UNKNOWN = -1
_ACTION_BITS = 9
_ACTION_MASK = (1 << _ACTION_BITS) - 1
_STEPS_A_NAT = np.float32(1 << 16)
_MOST_STEPS = (1 << 22) - 1
_LOWEST_LOGIT = np.float32(-_MOST_STEPS / _STEPS_A_NAT)  # 64 below the best
_ODDS_UNIT = np.float32(1 << 22)  # whole numbers can be added in any order
_SQUARINGS = 7
_ONE, _HALF = np.float32(1), np.float32(0.5)
_TAYLOR = tuple(np.float32(1 / (order << _SQUARINGS)) for order in (4, 3, 2, 1))
_MAGNITUDE = 0x7FFF_FFFF
_LOWEST_FLOAT = np.finfo(np.float32).min


@inline_kernel
def odds_of_logit(logit: Any) -> float:
    """`exp`, to five digits, for logits of at most zero."""
    bounded, odds = max(np.float32(logit), _LOWEST_LOGIT), _ONE
    for factor in _TAYLOR:
        odds = _ONE + bounded * factor * odds
    for _ in range(_SQUARINGS):
        odds *= odds
    return odds  # type: ignore[return-value]


@inline_kernel
def logit_of(edge: int) -> float:
    return ((edge >> _ACTION_BITS) - _MOST_STEPS) / float(_STEPS_A_NAT)


@inline_kernel
def action_in(edge: int) -> int:
    return _ACTION_MASK - (edge & _ACTION_MASK)  # so that a tie goes to the first


@inline_kernel
def prior_of(node: Node, edge: int) -> float:
    return odds_of_logit(logit_of(edge)) / node.total_odds


@inline_kernel
def _in_order(bits: np.int32) -> np.int32:
    """Between a float's bits and an integer that sorts as it does, either way."""
    return np.int32(bits ^ (bits >> 31 & _MAGNITUDE))


@inline_kernel
def _best_legal(logits: Array, mask: Array) -> np.float32:
    """Finite, even if they are all minus infinity."""
    best = lowest = _in_order(_LOWEST_FLOAT.view(np.int32))
    for action in range(len(mask)):
        ordered = _in_order(np.float32(logits[action]).view(np.int32))
        best = max(best, ordered if mask[action] else lowest)
    return _in_order(best).view(np.float32)


@kernel
def write_edges(node: Node, edges: Array, logits: Array, mask: Array, spare: Array) -> None:
    """From a logit for every action. `spare` is left with an edge for every action."""
    best, total, likeliest = _best_legal(logits, mask), np.int32(0), np.int32(UNKNOWN)
    for action in range(len(mask)):
        below_best = max(logits[action], _LOWEST_FLOAT) - best
        logit = min(max(below_best, _LOWEST_LOGIT), np.float32(0))
        steps = _MOST_STEPS - np.int32(_HALF - logit * _STEPS_A_NAT)
        spare[action] = edge = np.int32(steps << _ACTION_BITS | _ACTION_MASK - action)
        units = np.int32(_HALF + odds_of_logit(logit) * _ODDS_UNIT)
        total = np.int32(total + (units if mask[action] else np.int32(0)))
        likeliest = max(likeliest, edge if mask[action] else np.int32(UNKNOWN))
    node.total_odds = float(total / _ODDS_UNIT)
    place, end = np.uint64(node.first_edge + 1), np.uint64(node.first_edge + node.edge_count)
    for action in range(len(mask)):
        if place == end:
            break
        edges[place] = spare[action]
        place += np.uint64(mask[action] & (spare[action] != likeliest))
    edges[node.first_edge] = likeliest
    node.next_edge, node.next_prior = int(likeliest), prior_of(node, int(likeliest))


@kernel
def _bring_forward(untried: Array, edge: int) -> None:
    found, wanted = np.int32(0), np.int32(edge)
    for place in range(len(untried)):
        found = max(found, np.int32(place) if untried[place] == wanted else np.int32(0))
    untried[found], untried[0] = untried[0], wanted


@kernel
def find_next_edge(node: Node, edges: Array) -> None:
    untried = edges[node.first_edge + node.children : node.first_edge + node.edge_count]
    best = np.int32(UNKNOWN)
    for place in range(len(untried)):
        best = max(best, untried[place])
    node.next_edge, node.next_prior = int(best), prior_of(node, int(best))


@kernel
def link(node: Node, child: Node, index: int, edges: Array, edge: int) -> None:
    """Hand an untried edge to the child that is node `index`."""
    untried = edges[node.first_edge + node.children : node.first_edge + node.edge_count]
    if untried[0] != edge:
        _bring_forward(untried, edge)
    untried[0] = index
    child.edge, child.prior = edge, prior_of(node, edge)
    node.children, node.next_edge = node.children + 1, UNKNOWN
