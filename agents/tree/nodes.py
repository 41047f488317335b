"""A search tree in memory. Only tried actions have nodes; every legal one has an edge.

Values are stored for seat 0, so that none depends on how many actions a seat takes in a row.
"""

from typing import NamedTuple

import numpy as np

from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.compiled.structs import Struct, field

ROOT = UNTRIED = NONE = 0  # the root is nobody's child
WAITING, OPEN, PROVED = range(3)  # for its evaluation, for more simulations, or for nothing


class Node(Struct):
    """It fills one cache line."""

    parent: int = field(np.int32)
    last_child: int = field(np.int32)
    sibling: int = field(np.int32)
    visits: int = field(np.int32)
    on_their_way: int = field(np.int32)  # simulations through it that await the evaluator
    edge: int = field(np.int32)  # the one that leads here
    first_edge: int = field(np.int32)
    next_edge: int = field(np.int32)  # the two likeliest that are untried, if they are known
    later_edge: int = field(np.int32)
    prior: float = field(np.float32)
    next_prior: float = field(np.float32)
    total_odds: float = field(np.float32)  # of its edges
    guess: float = field(np.float32)  # the evaluator's value
    value: float = field(np.float32)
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
    has_halved: bool = field(np.bool_)  # just before this sweep


class Branch(Struct):
    """An action at the root. The illegal ones keep the values that `Forest` starts them with."""

    logit: float = field(np.float32)
    noise: float = field(np.float32)
    bonus: float = field(np.float32)  # what the search adds to the logit
    value: float = field(np.float32)  # for the mover
    visits: int = field(np.int32)
    edge: int = field(np.int32)
    node: int = field(np.int32)
    sweeps: int = field(np.int32)  # of sequential halving that it has had
    distance: int = field(np.int32)  # -1 unless it is proved


class Settings(NamedTuple):
    is_gumbel: bool
    simulations: int
    considered: int
    exploration: float


@inline_kernel
def sign(seat: int) -> int:
    """Turns a value for seat 0 into one for this seat, and back."""
    return 1 - 2 * seat


@inline_kernel
def is_lost(child: Node, seat: int) -> bool:
    """Every formula treats such an action as if it were illegal."""
    return child.state == PROVED and child.value * sign(seat) < 0
