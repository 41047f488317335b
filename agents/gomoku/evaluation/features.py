"""The learned patterns' features, kept up move by move, and the score and ranks that they give."""

import numpy as np

from jiumoku.agents.gomoku.evaluation.evaluator import MAX_PLY, Evaluator, line_from
from jiumoku.agents.gomoku.evaluation.frames import SPAN, copy_spots, spot
from jiumoku.agents.gomoku.evaluation.learned import RANK_SHIFT, Learned
from jiumoku.agents.gomoku.evaluation.stretches import ARM, STRETCH_MASK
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
from jiumoku.envs.gomoku.position import step_along

_ROWS_A_PLY = 4 * 2 * ARM
_PLY_MASK, _ROW_MASK, _THREAT_MASK = 127, 8191, 255  # so that no index can be negative
_NOT_EMPTY = 0  # the row, all zeros, of a point with a stone
_SUREST = DECIDED // 2


class Layer(Struct):
    """What a frame is to the classical evaluation."""

    rows: Array = field(np.uint16, SPAN)  # where each point's sums are
    totals: Array = field(np.float32, LANES)  # whole numbers, so exact
    outlook: Array = field(np.float32, LANES)


class Features(Struct):
    ply: int = field(np.int64)  # the deepest whose layer is of the line being searched
    layers: Array = field(Layer.dtype, MAX_PLY + 2)
    # The root's points, then those that each ply has changed, so that undoing costs nothing.
    sums: Array = field(np.int16, SPAN + _ROWS_A_PLY * (MAX_PLY + 2), LANES)


@inline_kernel
def _stretch_features(learned: Learned, line: int) -> Lanes:
    return load(learned.features[learned.numbers[line & STRETCH_MASK]])


@separate_kernel
def start_features(features: Features, evaluator: Evaluator, learned: Learned) -> None:
    """Fill the layer of ply 0, once the evaluator has been started."""
    layer, position = features.layers[0], evaluator.position
    layer.totals[:] = features.ply = 0
    for row in range(position.rows):
        for cell in range(cell_at(row, 0), cell_at(row, position.columns)):
            sums = load(features.sums[_NOT_EMPTY])
            for direction in range(4):
                line = line_from(evaluator, cell, direction, ARM)
                sums = add(sums, _stretch_features(learned, line))
            layer.rows[spot(cell)] = spot(cell)
            store(features.sums[spot(cell)], sums)
            store(layer.totals, add(load(layer.totals), to_floats(rectify(sums))))


@separate_kernel
def update_features(
    features: Features, evaluator: Evaluator, learned: Learned, ply: int, seat: int, cell: int
) -> None:
    """Fill the layer of `ply`, which the evaluator has reached by a stone of `seat`."""
    before, layer = features.layers[(ply - 1) & _PLY_MASK], features.layers[ply & _PLY_MASK]
    copy_spots(layer.rows, before.rows, evaluator.position.rows)
    lost = rectify(load(features.sums[before.rows[spot(cell)]]))
    layer.rows[spot(cell)] = _NOT_EMPTY
    totals, row = subtract(load(before.totals), to_floats(lost)), SPAN + _ROWS_A_PLY * ply
    for direction in range(4):
        new = line_from(evaluator, cell, direction, 2 * ARM)
        old = new ^ (2 >> seat << 4 * ARM)
        change = load(features.sums[_NOT_EMPTY])
        # A point that is not empty has stretch 0 before and after, and so needs no branch.
        for turn in range(2 * ARM):
            along = turn + (turn >= ARM)
            index = spot(cell + (along - ARM) * step_along(direction))
            was = load(features.sums[before.rows[index]])
            sums = add(was, _stretch_features(learned, new >> 2 * along))
            sums = subtract(sums, _stretch_features(learned, old >> 2 * along))
            change = add(change, subtract(rectify(sums), rectify(was)))
            store(features.sums[row & _ROW_MASK], sums)
            layer.rows[index] = row
            row += 1
        totals = add(totals, to_floats(change))
    store(layer.totals, totals)


@inline_kernel
def _mix(start: Lanes, amounts: Array, rows: Array) -> Lanes:
    """`start + amounts @ rows`, as two sums that do not wait for each other."""
    even, odd = add(start, multiply(load(rows[0]), amounts[0])), multiply(load(rows[1]), amounts[1])
    for index in range(2, LANES, 2):
        even = add(even, multiply(load(rows[index]), amounts[index]))
        odd = add(odd, multiply(load(rows[index + 1]), amounts[index + 1]))
    return add(even, odd)


@separate_kernel
def learned_score(
    features: Features, evaluator: Evaluator, learned: Learned, ply: int, seat: int, classical: int
) -> int:
    """The score for `seat`, which is to move. It also sets the layer's outlook."""
    layer, present = features.layers[ply & _PLY_MASK], evaluator.frames[ply & _PLY_MASK].present
    mover, score = seat & 1, np.float32(classical)
    outlook = load(learned.from_own_threats[mover, present[mover] & _THREAT_MASK])
    outlook = add(outlook, load(learned.from_opposing_threats[present[mover ^ 1] & _THREAT_MASK]))
    outlook = add(outlook, multiply(load(learned.from_score), score))
    outlook = rectify(_mix(outlook, layer.totals, learned.from_totals[mover]))
    store(layer.outlook, outlook)
    score = learned.score_trust * score + learned.score_bias
    return max(-_SUREST, min(_SUREST, int(score + total(multiply(outlook, load(learned.worth))))))


@inline_kernel
def tastes(features: Features, learned: Learned, ply: int, seat: int) -> Lanes:
    """What each feature adds to a move's rank, in a position that has been scored."""
    outlook = features.layers[ply & _PLY_MASK].outlook
    return to_shorts(_mix(load(learned.tastes[seat & 1]), outlook, learned.to_tastes[seat & 1]))


@inline_kernel
def learned_rank(
    features: Features, learned: Learned, ply: int, taste: Lanes, cell: int, classical: int
) -> int:
    point = rectify(load(features.sums[features.layers[ply & _PLY_MASK].rows[spot(cell)]]))
    appeal = int(total(multiply(widen(point), widen(taste))))
    return (learned.rank_trust * classical + appeal) >> RANK_SHIFT
