"""A node's legal actions, at four bytes each.

An edge is a logit in fixed point above its action, so the largest is the likeliest. Below the root
they are tried in that order, and so the next is the largest below the last.
The loops over them keep to 32 bits and have no branches, so that LLVM makes vectors of them.
"""

from typing import Any

import numpy as np

from jiumoku.agents.tree.nodes import Node
from jiumoku.envs.compiled.intrinsics import trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.compiled.vectors import WORD_BITS, gather_bits

NO_EDGE, ABOVE_ALL = -1, 2**31 - 1
STALE = -1.0  # a `next_prior` that has to be found again
_ACTION_BITS = 9
_ACTION_MASK = (1 << _ACTION_BITS) - 1
_STEPS_A_NAT = np.float32(1 << 16)
_MOST_STEPS = (1 << 22) - 2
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
def _largest_below(edges: Array, limit: int) -> int:
    best, none, bound = np.int32(NO_EDGE), np.int32(NO_EDGE), np.int32(limit)
    for place in range(len(edges)):
        best = max(best, edges[place] if edges[place] < bound else none)
    return int(best)


@inline_kernel
def _keep_legal(own: Array, every: Array, mask: Array) -> None:
    """Their order does not matter, so the few gaps are filled from the end."""
    for place in range(len(own)):
        own[place] = every[place]
    filler = len(own)
    for start in range(0, len(own), WORD_BITS):
        gaps = ~gather_bits(mask, start)
        while gaps and start + trailing_zeros(gaps) < len(own):
            while not mask[filler]:
                filler += 1
            own[start + trailing_zeros(gaps)] = every[filler]
            gaps, filler = gaps & gaps - 1, filler + 1


@kernel
def write_edges(node: Node, edges: Array, logits: Array, mask: Array, spare: Array) -> None:
    """From a logit for every action. `spare` is left with an edge for every action."""
    best, total = _best_legal(logits, mask), np.int32(0)
    for action in range(len(mask)):
        below_best = max(logits[action], _LOWEST_FLOAT) - best
        logit = min(max(below_best, _LOWEST_LOGIT), np.float32(0))
        steps = _MOST_STEPS - np.int32(_HALF - logit * _STEPS_A_NAT)
        spare[action] = np.int32(steps << _ACTION_BITS | _ACTION_MASK - action)
        units = np.int32(_HALF + odds_of_logit(logit) * _ODDS_UNIT)
        total = np.int32(total + (units if mask[action] else np.int32(0)))
    node.total_odds = float(total / _ODDS_UNIT)
    _keep_legal(edges[node.first_edge : node.first_edge + node.edge_count], spare, mask)
    find_next_edges(node, edges, ABOVE_ALL)


@kernel
def find_next_edges(node: Node, edges: Array, below: int) -> None:
    """Two at a time, as the edges have seldom stayed in the cache until the next is wanted."""
    own = edges[node.first_edge : node.first_edge + node.edge_count]
    node.next_edge = _largest_below(own, below)
    node.later_edge = _largest_below(own, node.next_edge)
    node.next_prior = prior_of(node, node.next_edge)


@inline_kernel
def pass_next_edge(node: Node) -> None:
    """Once it has been tried. With no `later_edge`, the tried one stays for `find_next_edges`."""
    if node.later_edge == NO_EDGE:
        node.next_prior = STALE
    else:
        node.next_edge, node.later_edge = node.later_edge, NO_EDGE
        node.next_prior = prior_of(node, node.next_edge)
