"""The pattern evaluator: what each empty point is worth to each side, kept up to date by move."""

import functools
from dataclasses import dataclass

import numpy as np

from jiumoku.agents.gomoku import patterns
from jiumoku.agents.gomoku.patterns import (
    PATTERNS,
    SHAPE_BITS,
    SHAPE_MASK,
    WINDOWS,
    scan,
    shape_at,
    table_for,
)
from jiumoku.agents.searching import DECIDED
from jiumoku.envs.board import CELLS, EMPTY, count_empty, lift, place
from jiumoku.envs.compiled.intrinsics import trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.gomoku.position import (
    CENTRE,
    REACH,
    Position,
    bit_in_line,
    line,
    step_along,
    window_at,
)

# What a stone on a point would threaten, its four lines taken together. UNSTOPPABLE is an open
# four or a double four.
QUIET, DOUBLE_THREE, FOUR, FOUR_THREE, UNSTOPPABLE, FIVE = range(6)
THREATS = 6

# By threat, what ranks a move above any sum of weights: making it, and blocking it.
_ATTACK_URGENCY = (0, 2, 0, 6, 16, 64)
_DEFENCE_URGENCY = (0, 1, 0, 3, 4, 32)
_URGENCY_UNIT = 1 << 16

_PERCENT = 100


@dataclass(frozen=True)
class Weights:
    """The worth of an empty point at which a stone would make each shape or pair of shapes."""

    closed_two: int = 1
    open_two: int = 4
    closed_three: int = 6
    open_three: int = 20
    four: int = 22
    open_four: int = 70
    double_three: int = 70
    four_three: int = 130
    double_four: int = 150
    # Percentages. The mover's points count for more, as it reaches them first.
    own: int = 130
    opposing: int = 100


class Knowledge(Struct):
    """The tables that one set of weights gives. All but `shapes` are indexed by pattern."""

    own: int = field(np.int64)
    opposing: int = field(np.int64)
    threat: Array = field(np.int8, PATTERNS)
    worth: Array = field(np.int32, PATTERNS)
    attack: Array = field(np.int32, PATTERNS)
    defence: Array = field(np.int32, PATTERNS)
    shapes: Array = field(np.int8, 2, WINDOWS)


class Evaluation(Struct):
    """By seat: each empty point's pattern, their total worth, and the points with each threat."""

    patterns: Array = field(np.uint16, 2, CELLS)
    totals: Array = field(np.int64, 2)
    threats: Array = field(np.int64, 2, THREATS)
    # The points that had any pattern at the last scan, and room for their gains.
    point_count: int = field(np.int64)
    points: Array = field(np.uint16, CELLS)
    gains: Array = field(np.int32, CELLS)


@functools.lru_cache(maxsize=8)
def knowledge_for(weights: Weights) -> Array:
    """A one-struct array of `Knowledge`."""
    shapes = (np.arange(PATTERNS)[:, None] >> (SHAPE_BITS * np.arange(4))) & SHAPE_MASK
    threes, fours, open_fours, fives = (
        (shapes == shape).sum(axis=1)
        for shape in (patterns.OPEN_THREE, patterns.FOUR, patterns.OPEN_FOUR, patterns.FIVE)
    )
    double_four, four_three, double_three = fours >= 2, (fours > 0) & (threes > 0), threes >= 2
    threat = np.select(
        [fives > 0, (open_fours > 0) | double_four, four_three, fours > 0, double_three],
        [FIVE, UNSTOPPABLE, FOUR_THREE, FOUR, DOUBLE_THREE],
        QUIET,
    )
    twos_and_threes = [
        weights.closed_two,
        weights.open_two,
        weights.closed_three,
        weights.open_three,
    ]
    # A five needs no weight: the search never evaluates a position that has one.
    by_shape = np.array([0, *twos_and_threes, weights.four, weights.open_four, 0])
    worth = by_shape[shapes].sum(axis=1) + np.select(
        [double_four, four_three, double_three],
        [weights.double_four, weights.four_three, weights.double_three],
    )

    knowledge = Knowledge.zeros()
    knowledge["own"], knowledge["opposing"] = weights.own, weights.opposing
    knowledge["threat"], knowledge["worth"] = threat, worth
    knowledge["attack"] = worth * weights.own + np.take(_ATTACK_URGENCY, threat) * _URGENCY_UNIT
    knowledge["defence"] = (
        worth * weights.opposing + np.take(_DEFENCE_URGENCY, threat) * _URGENCY_UNIT
    )
    for overlines_win in (False, True):
        patterns.fill_shape_table(knowledge["shapes"][0, int(overlines_win)], overlines_win)
    return knowledge


@inline_kernel
def move_gain(knowledge: Knowledge, patterns: Array, seat: int, cell: int) -> int:
    """What `seat` gains by playing on an empty point: what it makes plus what it denies."""
    return int(knowledge.attack[patterns[seat, cell]] + knowledge.defence[patterns[seat ^ 1, cell]])


@inline_kernel
def evaluate(evaluation: Evaluation, knowledge: Knowledge, mover: int) -> int:
    own, opposing = evaluation.totals[mover], evaluation.totals[1 - mover]
    score = (own * knowledge.own - opposing * knowledge.opposing) // _PERCENT
    return int(max(1 - DECIDED, min(DECIDED - 1, score)))


@inline_kernel
def _count(evaluation: Evaluation, knowledge: Knowledge, seat: int, cell: int, sign: int) -> None:
    pattern = evaluation.patterns[seat, cell]
    evaluation.totals[seat] += sign * knowledge.worth[pattern]
    evaluation.threats[seat, knowledge.threat[pattern]] += sign


@inline_kernel
def find_patterns(evaluation: Evaluation, knowledge: Knowledge, position: Position) -> None:
    """Enough to rank the moves, though not to evaluate."""
    evaluation.point_count = scan(
        position, knowledge.shapes, evaluation.patterns, evaluation.points
    )


@kernel
def start_evaluation(evaluation: Evaluation, knowledge: Knowledge, position: Position) -> None:
    find_patterns(evaluation, knowledge, position)
    for seat in range(2):
        evaluation.totals[seat] = 0
        evaluation.threats[seat, :] = 0
        evaluation.threats[seat, QUIET] = count_empty(position) - evaluation.point_count
        for cell in evaluation.points[: evaluation.point_count]:
            _count(evaluation, knowledge, seat, cell, 1)


@kernel
def _refresh(evaluation: Evaluation, knowledge: Knowledge, position: Position, cell: int) -> None:
    """Read again the shapes of the empty points that have `cell` in a window."""
    for seat in range(2):
        shapes = knowledge.shapes[table_for(position, seat)]
        for direction in range(4):
            own, empty = (
                line(position, seat, cell, direction),
                line(position, EMPTY, cell, direction),
            )
            centre, shift = bit_in_line(cell, direction), SHAPE_BITS * direction
            points = window_at(empty, centre) & ~CENTRE
            while points:
                offset = trailing_zeros(points) - REACH
                points &= points - 1
                point = cell + offset * step_along(direction)
                old = np.int64(evaluation.patterns[seat, point])
                shape = shape_at(shapes, own, empty, centre + offset)
                new = (old & ~(SHAPE_MASK << shift)) | (shape << shift)
                if new != old:
                    _count(evaluation, knowledge, seat, point, -1)
                    evaluation.patterns[seat, point] = new
                    _count(evaluation, knowledge, seat, point, 1)


@kernel
def make_move(
    evaluation: Evaluation, knowledge: Knowledge, position: Position, seat: int, cell: int
) -> None:
    for side in range(2):
        _count(evaluation, knowledge, side, cell, -1)
    place(position, seat, cell)
    _refresh(evaluation, knowledge, position, cell)


@kernel
def unmake_move(
    evaluation: Evaluation, knowledge: Knowledge, position: Position, seat: int, cell: int
) -> None:
    """Undo the latest move. The point's own patterns were left alone, and hold again."""
    lift(position, seat, cell)
    _refresh(evaluation, knowledge, position, cell)
    for side in range(2):
        _count(evaluation, knowledge, side, cell, 1)
