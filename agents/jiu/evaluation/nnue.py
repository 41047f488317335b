"""The learned patterns: an efficiently updatable neural network (NNUE) for the lead to come.

Its input features are the windows' patterns, to which the feature transformer gives 16 channels for
each side. The accumulator is their sum over the board, kept up to date as stones come and go. Each
stage has two hidden layers, which read it and the classical evaluator's counts, and a value head.
"""

from typing import NamedTuple

import numpy as np

from jiumoku.agents.jiu.evaluation.counts import (
    BattleShapes,
    LayoutShapes,
    battle_shapes,
    layout_shapes,
)
from jiumoku.agents.jiu.evaluation.patterns import (
    BATTLE_CLASSES,
    CLASSES,
    PATTERNS,
    patterns_at,
    strip,
)
from jiumoku.agents.jiu.evaluation.points import spill
from jiumoku.envs.compiled.intrinsics import trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel, separate_kernel
from jiumoku.envs.compiled.lanes import (
    LANES,
    Lanes,
    add,
    load,
    multiply,
    rectify,
    store,
    subtract,
    total,
)
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.compiled.vectors import BITBOARD_ROWS
from jiumoku.envs.core.board import CELLS, cell_at, clear, count_empty, flip_cell
from jiumoku.envs.jiu.movement import flying_count
from jiumoku.envs.jiu.position import BLACK, PLACE, WHITE, Position, centre_cells
from jiumoku.envs.jiu.rules import FEWEST_STONES, stone_lead

STONE = 100
CHANNELS = LANES // 2
MAX_FEATURE_WEIGHT = 100  # so that the largest board's sum fits 16 bits
# The battle's are by whether the mover flies and its opponent does, and the layout's by the mover.
STAGE_NAMES = ("battle", "flying", "hunting", "both_flying", "layout", "layout")
FIRST_LAYOUT_STAGE = 4
_EARLY_TURNS, _LATE_TURNS, _FEW_STONES = 40, 20, 4


class LayoutClock(NamedTuple):
    size: int
    turns_left: int
    early_turns: int
    late_turns: int


class BattleClock(NamedTuple):
    """Each of the last four is 0 until the side is down to so few stones, and then grows."""

    size: int
    nearing_flight: int
    close_to_flight: int
    nearing_defeat: int
    last_stones: int


LAYOUT_COUNTS = LayoutClock._fields + LayoutShapes._fields
BATTLE_COUNTS = BattleClock._fields + BattleShapes._fields
SIDE_INPUTS = CHANNELS + max(len(LAYOUT_COUNTS), len(BATTLE_COUNTS))


class Layers(Struct):
    """One stage's two hidden layers and, last, its value head. The names are the file's keys."""

    first: Array = field(np.float32, 2, SIDE_INPUTS, LANES)  # the mover's, then the opponent's
    second: Array = field(np.float32, LANES, LANES)
    first_bias: Array = field(np.float32, LANES)
    second_bias: Array = field(np.float32, LANES)
    last: Array = field(np.float32, LANES)
    last_bias: float = field(np.float32)


class Nnue(Struct):
    classes: Array = field(np.uint16, PATTERNS)
    # By class, the battle's and then the layout's: White's channels, then Black's.
    feature_weights: Array = field(np.int16, BATTLE_CLASSES + CLASSES, LANES)
    stages: Array = field(Layers.dtype, len(STAGE_NAMES))


class Accumulator(Struct):
    """With the windows of the position that it was last updated to."""

    is_current: bool = field(np.bool_)  # False for a new network or board
    in_layout: bool = field(np.bool_)
    live: Array = field(np.int32, BITBOARD_ROWS)
    stones: Array = field(np.int32, 2, BITBOARD_ROWS)
    changed: Array = field(np.int32, BITBOARD_ROWS)
    sums: Array = field(np.int16, LANES)
    inputs: Array = field(np.float32, 2, SIDE_INPUTS)
    hidden: Array = field(np.float32, LANES)
    patterns: Array = field(np.int32, CELLS, 2)  # as each seat sees them


@inline_kernel
def stage_of(position: Position) -> int:
    if position.phase == PLACE:
        return FIRST_LAYOUT_STAGE + position.to_play
    return int(position.flies[position.to_play] + 2 * position.flies[1 - position.to_play])


@kernel
def _reset(accumulator: Accumulator, position: Position) -> None:
    """Every window gets pattern 0, which has no weights, and every point seems to have changed."""
    accumulator.is_current, accumulator.in_layout = True, position.phase == PLACE
    clear(accumulator.sums)
    for row in range(BITBOARD_ROWS):
        accumulator.live[row] = (1 << position.columns) - 1 if row < position.rows else 0
        accumulator.stones[WHITE, row] = accumulator.stones[BLACK, row] = accumulator.live[row]
    for cell in range(cell_at(position.rows, 0)):
        accumulator.patterns[cell, WHITE] = 0
    if accumulator.in_layout:
        for hole in centre_cells(position):
            flip_cell(accumulator.live, hole)


@separate_kernel
def update_accumulator(accumulator: Accumulator, network: Nnue, position: Position) -> None:
    """Read again only the windows whose stones have changed."""
    if not accumulator.is_current or accumulator.in_layout != (position.phase == PLACE):
        _reset(accumulator, position)
    stones, changed = accumulator.stones, accumulator.changed
    for row in range(BITBOARD_ROWS):
        white = position.points[WHITE, row] & accumulator.live[row]
        black = position.points[BLACK, row] & accumulator.live[row]
        changed[row] = (white ^ stones[WHITE, row]) | (black ^ stones[BLACK, row])
        stones[WHITE, row], stones[BLACK, row] = white, black

    sums = load(accumulator.sums)
    weights = network.feature_weights[BATTLE_CLASSES * accumulator.in_layout :]
    for row in range(position.rows):
        near = changed[row - 1] | changed[row] | changed[row + 1]
        if not near:
            continue
        columns = int(near | near << 1 | near >> 1) & ((1 << position.columns) - 1)
        live = strip(accumulator.live, row)
        white, black = strip(stones[WHITE], row), strip(stones[BLACK], row)
        while columns:
            column = trailing_zeros(columns)
            columns &= columns - 1
            seen = accumulator.patterns[cell_at(row, column)]
            sums = subtract(sums, load(weights[network.classes[seen[WHITE]]]))
            seen[WHITE], seen[BLACK] = patterns_at(live, white, black, column)
            sums = add(sums, load(weights[network.classes[seen[WHITE]]]))
    store(accumulator.sums, sums)


@inline_kernel
def _layout_clock(position: Position) -> LayoutClock:
    left = count_empty(position)
    early, late = max(0, _EARLY_TURNS - position.turns), max(0, _LATE_TURNS - left)
    return LayoutClock(int(flying_count(position)), left, early, late)


@inline_kernel
def _battle_clock(position: Position, seat: int) -> BattleClock:
    size, stones = int(flying_count(position)), int(position.counts[seat])
    return BattleClock(
        size=size,
        nearing_flight=max(0, 2 * size - stones),
        close_to_flight=max(0, size + _FEW_STONES - stones),
        nearing_defeat=max(0, FEWEST_STONES + _FEW_STONES - stones),
        last_stones=max(0, FEWEST_STONES + 1 - stones),
    )


@separate_kernel
def fill_inputs(accumulator: Accumulator, network: Nnue, position: Position) -> None:
    """Fill `accumulator.inputs`: for each side its channels, then its counts."""
    update_accumulator(accumulator, network, position)
    for side in range(2):
        seat, inputs = position.to_play ^ side, accumulator.inputs[side]
        for channel in range(CHANNELS):
            inputs[channel] = accumulator.sums[seat * CHANNELS + channel]
        if position.phase == PLACE:
            spill(_layout_clock(position), layout_shapes(position, seat), inputs[CHANNELS:])
        else:
            spill(_battle_clock(position, seat), battle_shapes(position, seat), inputs[CHANNELS:])


@inline_kernel
def _weighed(sums: Lanes, weights: Array, inputs: Array, index: int) -> Lanes:
    return add(sums, multiply(load(weights[index]), inputs[index]))


@separate_kernel
def network_lead(accumulator: Accumulator, network: Nnue, position: Position) -> int:
    """For the side to play, at the start of a turn."""
    fill_inputs(accumulator, network, position)
    layers = network.stages[stage_of(position)]
    own = load(layers.first_bias)
    theirs = subtract(own, own)  # two sums, so that neither waits for the other
    for index in range(SIDE_INPUTS):
        own = _weighed(own, layers.first[0], accumulator.inputs[0], index)
        theirs = _weighed(theirs, layers.first[1], accumulator.inputs[1], index)
    store(accumulator.hidden, rectify(add(own, theirs)))
    sums = load(layers.second_bias)
    for index in range(LANES):
        sums = _weighed(sums, layers.second, accumulator.hidden, index)
    value = total(multiply(rectify(sums), load(layers.last))) + layers.last_bias
    return STONE * stone_lead(position, position.to_play) + int(value)
