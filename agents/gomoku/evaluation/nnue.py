"""The learned patterns: an efficiently updatable neural network (NNUE) over the empty points.

Its input features are the *stretches*: an empty point and the four on each side of it along a line.

1. The feature transformer gives a stretch 16 channels as Black sees it and 16 as White does.
2. A point's accumulator is the sum over its four stretches, and a stone changes only 32 points'.
3. The hidden layer reads the accumulators, through a ReLU and pooled over the board.
4. The value head gives the score. The policy head gives the weights by which each point's
   accumulator ranks it as a move. Both have a skip connection from the classical evaluation.
"""

import functools
import itertools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jiumoku.agents.gomoku.evaluation.frames import (
    MAX_PLY,
    POINT_BITS,
    SPAN,
    Evaluator,
    closed_by,
    copy_spots,
    line_from,
    spot,
)
from jiumoku.agents.search.scores import DECIDED
from jiumoku.envs.compiled.kernels import inline_kernel, separate_kernel
from jiumoku.envs.compiled.lanes import (
    LANES,
    Lanes,
    add,
    load,
    multiply,
    rectify,
    store,
    subtract,
    to_floats,
    to_shorts,
    total,
    widen,
)
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.core.board import cell_at
from jiumoku.envs.gomoku.position import BLACK, WHITE, step_along
from jiumoku.envs.support.archives import read_archive

FORMAT, VERSION = "jiumoku-gomoku-patterns", 1
_DATA = Path(__file__).parents[2] / "data"
FIRST_PATTERNS, SECOND_PATTERNS = Path("gomoku-patterns.npz"), Path("gomoku-patterns-2.npz")
"""Within `_DATA`, so that a pickled engine finds them anywhere. Levels play by these files, so a
better fit must go beside them."""
ROLES = ("either side without fouls", "Black in renju", "White in renju")
# By field of `Nnue`, the file's key for each array that is stored as it is used.
_KEYS = {
    "classical_weights": "from_score",
    "value_weights": "worth",
    "value_bias": "score_bias",
    "value_skip": "score_trust",
    "policy_skip": "rank_trust",
}

CHANNELS = LANES // 2  # for each side
THREAT_BITS = 8
RANK_SHIFT = 6  # the policy head works in 64ths
_MAX_VALUE = DECIDED // 2

ARM = 4
# What a point holds, as the evaluator's lines write it: a bit for each seat that it is open to.
BEYOND_EDGE, BLACK_STONE, WHITE_STONE, NOTHING = range(4)
STRETCH_MASK = 4 ** (2 * ARM + 1) - 1
_ARMS = [
    (*held, *[BEYOND_EDGE] * (ARM - length))
    for length in range(ARM + 1)
    for held in itertools.product((BLACK_STONE, WHITE_STONE, NOTHING), repeat=length)
]
STRETCHES = 1 + len(_ARMS) * (len(_ARMS) + 1) // 2
"""A stretch and its mirror image share a number. 0 stands for a point that is not empty."""

_NEIGHBOURS = 2 * ARM  # on each line, the points whose stretch holds a given one
_ROWS_A_PLY = 4 * _NEIGHBOURS
_ZERO_ROW = 0  # the accumulator of every point with a stone
_PLY_MASK, _ROW_MASK, _THREAT_MASK = 127, 8191, 255  # so that no index can be negative


class Stretches(NamedTuple):
    points: Array
    """By number, what each of the nine points holds."""
    numbers: Array
    """By the nine points' bits."""
    recoloured: Array
    """By number, the number with the stones' colours exchanged."""


@functools.cache
def stretches() -> Stretches:
    arms, (one, other) = np.array(_ARMS), np.triu_indices(len(_ARMS))
    points = np.full((STRETCHES, 2 * ARM + 1), BEYOND_EDGE)
    points[1:] = np.column_stack([arms[one, ::-1], np.full(len(one), NOTHING), arms[other]])
    places, numbers = 4 ** np.arange(2 * ARM + 1), np.zeros(STRETCH_MASK + 1, np.uint16)
    numbers[points @ places] = numbers[points[:, ::-1] @ places] = np.arange(STRETCHES)
    exchanged = np.array([BEYOND_EDGE, WHITE_STONE, BLACK_STONE, NOTHING])[points]
    return Stretches(points, numbers, numbers[exchanged @ places])


class Nnue(Struct):
    """Where a table has two of something, they are for each seat as the mover."""

    # The feature transformer.
    feature_weights: Array = field(np.int16, STRETCHES, LANES)
    feature_numbers: Array = field(np.uint16, STRETCH_MASK + 1)  # by a stretch's bits
    # The hidden layer, from the pooled accumulators, each side's threats and the classical score.
    pooled_weights: Array = field(np.float32, 2, LANES, LANES)
    own_threat_weights: Array = field(np.float32, 2, 1 << THREAT_BITS, LANES)  # with the bias
    opposing_threat_weights: Array = field(np.float32, 1 << THREAT_BITS, LANES)
    classical_weights: Array = field(np.float32, LANES)
    # The heads.
    value_weights: Array = field(np.float32, LANES)
    policy_weights: Array = field(np.float32, 2, LANES, LANES)
    policy_bias: Array = field(np.float32, 2, LANES)
    value_bias: float = field(np.float32)
    value_skip: float = field(np.float32)
    policy_skip: int = field(np.int64)


def read_patterns(path: Path) -> dict[str, Array]:
    """The arrays that the fit writes."""
    with read_archive(_DATA / path, "file of patterns", FORMAT, VERSION) as (_, stored):
        return stored


def fill_network(network: Array, path: Path, is_renju: bool) -> None:
    stored = read_patterns(path)
    roles = (1, 2) if is_renju else (0, 0)
    black, white = (stored["features"][role] for role in roles)
    network["feature_weights"] = np.hstack([black, white[stretches().recoloured]])
    network["feature_weights"][0] = 0  # of a point that is not empty
    network["feature_numbers"] = stretches().numbers

    own, opposing = (_by_threats(weights) for weights in stored["from_threats"])
    network["opposing_threat_weights"] = opposing
    for seat in (BLACK, WHITE):
        shift = CHANNELS * seat  # the file has the mover's channels first, the search Black's
        network["own_threat_weights"][seat] = own + stored["from_role"][roles[seat]]
        network["pooled_weights"][seat] = np.roll(stored["from_totals"], shift, axis=0)
        network["policy_weights"][seat] = np.roll(stored["to_tastes"], shift, axis=-1)
        network["policy_bias"][seat] = np.roll(stored["tastes"], shift, axis=-1)
    for name, key in _KEYS.items():
        network[name] = stored[key]


def _by_threats(weights: Array) -> Array:
    """The sum for each set of flags, in a fixed order, so that it rounds alike everywhere."""
    sums = np.zeros((1, LANES), np.float32)
    for row in weights:
        sums = np.vstack([sums, sums + row])
    return sums


class Activations(Struct):
    """The network's state at one ply."""

    rows: Array = field(np.uint16, SPAN)  # where each point's accumulator is
    pooled: Array = field(np.float32, LANES)  # whole numbers, so exact
    hidden: Array = field(np.float32, LANES)


class AccumulatorStack(Struct):
    ply: int = field(np.int64)  # the deepest that is up to date with the line being searched
    plies: Array = field(Activations.dtype, MAX_PLY + 2)
    # The root's points, then those that each ply has changed, so that undoing costs nothing.
    accumulators: Array = field(np.int16, SPAN + _ROWS_A_PLY * (MAX_PLY + 2), LANES)


@inline_kernel
def zero_accumulator(stack: AccumulatorStack) -> Lanes:
    return load(stack.accumulators[_ZERO_ROW])


@inline_kernel
def _accumulator_at(stack: AccumulatorStack, state: Activations, cell: int) -> Lanes:
    return load(stack.accumulators[state.rows[spot(cell)]])


@inline_kernel
def _feature(network: Nnue, line: int, start: int) -> Lanes:
    """The weights of the stretch that starts so many points along a line."""
    stretch = (line >> POINT_BITS * start) & STRETCH_MASK
    return load(network.feature_weights[network.feature_numbers[stretch]])


@separate_kernel
def refresh_accumulators(stack: AccumulatorStack, evaluator: Evaluator, network: Nnue) -> None:
    """Compute those of ply 0 from scratch, once the evaluator has been started."""
    state, position = stack.plies[0], evaluator.position
    state.pooled[:] = stack.ply = 0
    for row in range(position.rows):
        for cell in range(cell_at(row, 0), cell_at(row, position.columns)):
            accumulator = zero_accumulator(stack)
            for direction in range(4):
                line = line_from(evaluator, cell, direction, ARM)
                accumulator = add(accumulator, _feature(network, line, 0))
            state.rows[spot(cell)] = spot(cell)
            store(stack.accumulators[spot(cell)], accumulator)
            store(state.pooled, add(load(state.pooled), to_floats(rectify(accumulator))))


@separate_kernel
def update_accumulators(
    stack: AccumulatorStack, evaluator: Evaluator, network: Nnue, ply: int, seat: int, cell: int
) -> None:
    """The incremental update to `ply`, which the evaluator has reached by a stone of `seat`."""
    parent, state = stack.plies[(ply - 1) & _PLY_MASK], stack.plies[ply & _PLY_MASK]
    copy_spots(state.rows, parent.rows, evaluator.position.rows)
    state.rows[spot(cell)] = _ZERO_ROW
    pooled = subtract(load(parent.pooled), to_floats(rectify(_accumulator_at(stack, parent, cell))))
    free_row = SPAN + _ROWS_A_PLY * ply
    # Each line is read from two arms back, where the furthest neighbour's stretch starts.
    stone = closed_by(seat) << POINT_BITS * 2 * ARM
    for direction in range(4):
        line_after = line_from(evaluator, cell, direction, 2 * ARM)
        line_before = line_after ^ stone
        change = zero_accumulator(stack)
        # A point that is not empty has stretch 0 before and after, and so needs no branch.
        for index in range(_NEIGHBOURS):
            start = index + (index >= ARM)  # skips the stone's own stretch
            neighbour = cell + (start - ARM) * step_along(direction)
            old = _accumulator_at(stack, parent, neighbour)
            added = _feature(network, line_after, start)
            removed = _feature(network, line_before, start)
            new = subtract(add(old, added), removed)
            change = add(change, subtract(rectify(new), rectify(old)))
            store(stack.accumulators[free_row & _ROW_MASK], new)
            state.rows[spot(neighbour)] = free_row
            free_row += 1
        pooled = add(pooled, to_floats(change))
    store(state.pooled, pooled)


@inline_kernel
def _affine(bias: Lanes, inputs: Array, weights: Array) -> Lanes:
    """`bias + inputs @ weights`, as two sums that do not wait for each other."""
    even = add(bias, multiply(load(weights[0]), inputs[0]))
    odd = multiply(load(weights[1]), inputs[1])
    for index in range(2, LANES, 2):
        even = add(even, multiply(load(weights[index]), inputs[index]))
        odd = add(odd, multiply(load(weights[index + 1]), inputs[index + 1]))
    return add(even, odd)


@inline_kernel
def _hidden_layer(
    network: Nnue, pooled: Array, threats: Array, mover: int, classical: np.float32
) -> Lanes:
    sums = load(network.own_threat_weights[mover, threats[mover] & _THREAT_MASK])
    sums = add(sums, load(network.opposing_threat_weights[threats[mover ^ 1] & _THREAT_MASK]))
    sums = add(sums, multiply(load(network.classical_weights), classical))
    return rectify(_affine(sums, pooled, network.pooled_weights[mover]))


@separate_kernel
def value_head(
    stack: AccumulatorStack, evaluator: Evaluator, network: Nnue, ply: int, seat: int, score: int
) -> int:
    """The score for `seat`, which is to move, from the classical one. It keeps the hidden layer."""
    state, threats = stack.plies[ply & _PLY_MASK], evaluator.frames[ply & _PLY_MASK].present
    classical = np.float32(score)
    hidden = _hidden_layer(network, state.pooled, threats, seat & 1, classical)
    store(state.hidden, hidden)
    value = network.value_skip * classical + network.value_bias
    value += total(multiply(hidden, load(network.value_weights)))
    return max(-_MAX_VALUE, min(_MAX_VALUE, int(value)))


@inline_kernel
def policy_head(stack: AccumulatorStack, network: Nnue, ply: int, seat: int) -> Lanes:
    """What each channel adds to a move's rank, in a position that has been through `value_head`."""
    hidden, mover = stack.plies[ply & _PLY_MASK].hidden, seat & 1
    bias, weights = load(network.policy_bias[mover]), network.policy_weights[mover]
    return to_shorts(_affine(bias, hidden, weights))


@inline_kernel
def policy_rank(
    stack: AccumulatorStack, network: Nnue, ply: int, policy: Lanes, cell: int, classical: int
) -> int:
    """A move's logit, in the unit of its classical rank."""
    point = rectify(_accumulator_at(stack, stack.plies[ply & _PLY_MASK], cell))
    logit = int(total(multiply(widen(point), widen(policy))))
    return (network.policy_skip * classical + logit) >> RANK_SHIFT
