"""The learned evaluation: how many stones the side to play can expect to lead by, later on.

A table gives each window's pattern some *traits* for each side. Their sums over the board are kept
up to date as stones come and go. A small network, one for each stage, weighs those sums together
with the classical evaluator's counts.
"""

from typing import NamedTuple

import numpy as np

from jiumoku.agents.jiu.evaluation.battle import BattleShapes, battle_shapes
from jiumoku.agents.jiu.evaluation.layout import LayoutShapes, layout_shapes
from jiumoku.agents.jiu.evaluation.points import spill
from jiumoku.agents.jiu.evaluation.windows import (
    BATTLE_CLASSES,
    CLASSES,
    PATTERNS,
    patterns_at,
    strip,
)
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
TRAITS = LANES // 2
MAX_TRAIT = 100  # so that the largest board's sum fits 16 bits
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
SIDE_INPUTS = TRAITS + max(len(LAYOUT_COUNTS), len(BATTLE_COUNTS))


class Network(Struct):
    first: Array = field(np.float32, 2, SIDE_INPUTS, LANES)  # the mover's, then the opponent's
    second: Array = field(np.float32, LANES, LANES)
    first_bias: Array = field(np.float32, LANES)
    second_bias: Array = field(np.float32, LANES)
    last: Array = field(np.float32, LANES)
    last_bias: float = field(np.float32)


class Judge(Struct):
    classes: Array = field(np.uint16, PATTERNS)
    # By class, the battle's and then the layout's: White's traits, then Black's.
    traits: Array = field(np.int16, BATTLE_CLASSES + CLASSES, LANES)
    networks: Array = field(Network.dtype, len(STAGE_NAMES))


class Sight(Struct):
    """The windows of the position that was looked at last."""

    is_current: bool = field(np.bool_)  # False for a new judge or board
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
def _start_afresh(sight: Sight, position: Position) -> None:
    """Every window gets pattern 0, which has no traits, and every point seems to have changed."""
    sight.is_current, sight.in_layout = True, position.phase == PLACE
    clear(sight.sums)
    for row in range(BITBOARD_ROWS):
        sight.live[row] = (1 << position.columns) - 1 if row < position.rows else 0
        sight.stones[WHITE, row] = sight.stones[BLACK, row] = sight.live[row]
    for cell in range(cell_at(position.rows, 0)):
        sight.patterns[cell, WHITE] = 0
    if sight.in_layout:
        for hole in centre_cells(position):
            flip_cell(sight.live, hole)


@separate_kernel
def look(sight: Sight, judge: Judge, position: Position) -> None:
    """Bring the sight up to date, by reading again only the windows whose stones have changed."""
    if not sight.is_current or sight.in_layout != (position.phase == PLACE):
        _start_afresh(sight, position)
    for row in range(BITBOARD_ROWS):
        white = position.points[WHITE, row] & sight.live[row]
        black = position.points[BLACK, row] & sight.live[row]
        sight.changed[row] = (white ^ sight.stones[WHITE, row]) | (black ^ sight.stones[BLACK, row])
        sight.stones[WHITE, row], sight.stones[BLACK, row] = white, black

    sums, traits = load(sight.sums), judge.traits[BATTLE_CLASSES * sight.in_layout :]
    for row in range(position.rows):
        near = sight.changed[row - 1] | sight.changed[row] | sight.changed[row + 1]
        if not near:
            continue
        columns = int(near | near << 1 | near >> 1) & ((1 << position.columns) - 1)
        live = strip(sight.live, row)
        white, black = strip(sight.stones[WHITE], row), strip(sight.stones[BLACK], row)
        while columns:
            column = trailing_zeros(columns)
            columns &= columns - 1
            seen = sight.patterns[cell_at(row, column)]
            sums = subtract(sums, load(traits[judge.classes[seen[WHITE]]]))
            seen[WHITE], seen[BLACK] = patterns_at(live, white, black, column)
            sums = add(sums, load(traits[judge.classes[seen[WHITE]]]))
    store(sight.sums, sums)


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
def perceive(sight: Sight, judge: Judge, position: Position) -> None:
    """Fill `sight.inputs`: for each side its traits, then its counts."""
    look(sight, judge, position)
    for side in range(2):
        seat, inputs = position.to_play ^ side, sight.inputs[side]
        for trait in range(TRAITS):
            inputs[trait] = sight.sums[seat * TRAITS + trait]
        if position.phase == PLACE:
            spill(_layout_clock(position), layout_shapes(position, seat), inputs[TRAITS:])
        else:
            spill(_battle_clock(position, seat), battle_shapes(position, seat), inputs[TRAITS:])


@inline_kernel
def _weighed(sums: Lanes, weights: Array, inputs: Array, index: int) -> Lanes:
    return add(sums, multiply(load(weights[index]), inputs[index]))


@separate_kernel
def learned_lead(sight: Sight, judge: Judge, position: Position) -> int:
    """For the side to play, at the start of a turn."""
    perceive(sight, judge, position)
    network = judge.networks[stage_of(position)]
    own = load(network.first_bias)
    theirs = subtract(own, own)  # two sums, so that neither waits for the other
    for index in range(SIDE_INPUTS):
        own = _weighed(own, network.first[0], sight.inputs[0], index)
        theirs = _weighed(theirs, network.first[1], sight.inputs[1], index)
    store(sight.hidden, rectify(add(own, theirs)))
    sums = load(network.second_bias)
    for index in range(LANES):
        sums = _weighed(sums, network.second, sight.hidden, index)
    outlook = total(multiply(rectify(sums), load(network.last))) + network.last_bias
    return STONE * stone_lead(position, position.to_play) + int(outlook)
