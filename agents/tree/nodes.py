"""A search tree in memory. Only tried actions have nodes; every legal one has a four-byte edge.

Values are stored for seat 0, so that none depends on how many actions a seat takes in a row.
"""

from typing import NamedTuple

import numpy as np

from jiumoku.envs.compiled.intrinsics import trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.core.board import Board

ROOT = NONE = 0  # the root is nobody's child
WAITING, OPEN, PROVED = range(3)  # for its evaluation, for more simulations, or for nothing
STALE = -1

# An edge is a logit in fixed point above its place among the node's legal actions, so that the
# largest integer is the likeliest action. It is negated once that action has a node.
_PLACE_BITS = 9
_PLACE_MASK = (1 << _PLACE_BITS) - 1
_STEPS_A_NAT = 1 << 16
_TABLE_BITS = 11
_TABLE_MASK = (1 << _TABLE_BITS) - 1
_MOST_STEPS = (1 << 2 * _TABLE_BITS) - 1  # 64 nats below the best
_FINE = np.exp(-np.arange(1 << _TABLE_BITS) / _STEPS_A_NAT)
_COARSE = _FINE ** (1 << _TABLE_BITS)


class Node(Struct):
    key: int = field(np.int64)
    parent: int = field(np.int32)
    last_child: int = field(np.int32)
    sibling: int = field(np.int32)
    visits: int = field(np.int32)
    on_their_way: int = field(np.int32)  # simulations through it that await the evaluator
    first_edge: int = field(np.int32)
    next_edge: int = field(np.int32)  # the best that has no node, or STALE
    prior: float = field(np.float32)
    guess: float = field(np.float32)  # the evaluator's value
    value: float = field(np.float32)
    total_odds: float = field(np.float32)  # of its edges; zero until it is needed
    cell: int = field(np.int16)  # the action that leads here
    place: int = field(np.int16)  # of that action's edge
    edge_count: int = field(np.int16)
    children: int = field(np.int16)
    distance: int = field(np.int16)  # choices to the end, if it is proved
    seat: int = field(np.int8)
    state: int = field(np.int8)


class Tree(Struct):
    size: int = field(np.int32)
    simulations_left: int = field(np.int32)
    winning_action: int = field(np.int32)  # one that wins at once, or -1
    # Sequential halving
    admitted: int = field(np.int32)  # actions that have been candidates
    width: int = field(np.int32)
    sweep: int = field(np.int32)
    sweeps_left: int = field(np.int32)  # at this width
    left_in_sweep: int = field(np.int32)
    halvings: int = field(np.int32)


class Branch(Struct):
    """An action at the root. The illegal ones keep the values that `Forest` starts them with."""

    logit: float = field(np.float32)
    noise: float = field(np.float32)
    bonus: float = field(np.float32)  # what the search adds to the logit
    value: float = field(np.float32)  # for the mover
    visits: int = field(np.int32)
    node: int = field(np.int32)
    sweeps: int = field(np.int32)  # of sequential halving that it has had
    place: int = field(np.int16)
    distance: int = field(np.int16)  # -1 unless it is proved


class Settings(NamedTuple):
    is_gumbel: bool
    simulations: int
    considered: int
    exploration: float


@inline_kernel
def _decay(steps: int) -> float:
    return float(_COARSE[(steps >> _TABLE_BITS) & _TABLE_MASK] * _FINE[steps & _TABLE_MASK])


@inline_kernel
def _steps_below_zero(logit: float) -> int:
    return int(min(0.5 - logit * _STEPS_A_NAT, _MOST_STEPS))


@inline_kernel
def odds_of_logit(logit: float) -> float:
    """`exp`, for logits of at most zero, in a third of the time and to five digits."""
    return _decay(_steps_below_zero(logit))


@inline_kernel
def _steps_of(edge: int) -> int:
    return _MOST_STEPS - (max(edge, ~edge) >> _PLACE_BITS)


@inline_kernel
def odds_of(edge: int) -> float:
    return _decay(_steps_of(edge))


@inline_kernel
def logit_of(edge: int) -> float:
    return -_steps_of(edge) / _STEPS_A_NAT


@inline_kernel
def place_of(edge: int) -> int:
    return _PLACE_MASK - (edge & _PLACE_MASK)


@inline_kernel
def sign(seat: int) -> int:
    """Turns a value for seat 0 into one for this seat, and back."""
    return 1 - 2 * seat


@inline_kernel
def is_lost(child: Node, seat: int) -> bool:
    """Every formula treats such an action as if it were illegal."""
    return child.state == PROVED and child.value * sign(seat) < 0


@kernel
def write_edges(node: Node, edges: Array, position: Board, logits: Array) -> None:
    """From a logit for every action. Those of the legal ones end up at the front of `logits`."""
    count, best = 0, np.float32(-3e38)  # finite, in case they are all minus infinity
    for row in range(position.rows + 1):
        legal = int(position.legal[row])
        while legal:
            logits[count] = logit = logits[row * position.columns + trailing_zeros(legal)]
            best = logit if logit > best else best
            legal &= legal - 1
            count += 1
    own = edges[node.first_edge : node.first_edge + node.edge_count]
    for place in range(count):
        steps = _MOST_STEPS - _steps_below_zero(logits[place] - best)
        own[place] = steps << _PLACE_BITS | _PLACE_MASK - place
    node.next_edge, node.total_odds = STALE, 0


@kernel
def refresh_edges(node: Node, edges: Array) -> None:
    """Work out what only a node that is searched further needs. Most never are."""
    own = edges[node.first_edge : node.first_edge + node.edge_count]
    if node.total_odds == 0:
        total = 0.0
        for place in range(len(own)):
            total += odds_of(own[place])
        node.total_odds = total
    best = np.int32(STALE)
    for place in range(len(own)):
        best = own[place] if own[place] > best else best
    node.next_edge = best


@inline_kernel
def link(node: Node, child: Node, edges: Array, place: int) -> None:
    """Give a child one of a node's edges."""
    edge = edges[node.first_edge + place]
    child.place, child.prior = place, odds_of(edge) / node.total_odds
    edges[node.first_edge + place] = ~edge
    node.next_edge = STALE
