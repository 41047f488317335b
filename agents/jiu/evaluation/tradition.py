"""Building for the traditional victory. `geometry` defines the words.

A side's *spare captures* are the stones that it can take and leave its opponent above the
threshold. One that is well ahead, has few of them left and has a formation in reach is the
*builder*. Matches chose the numbers.
"""

from typing import NamedTuple

import numpy as np

from jiumoku.agents.jiu.evaluation.geometry import (
    anywhere,
    around,
    boxes,
    corners_of,
    first_jumps,
    first_of,
    next_to,
    placed,
    see,
)
from jiumoku.agents.jiu.evaluation.points import (
    Points,
    count,
    from_bitboard,
    right_of,
    used_words,
)
from jiumoku.envs.compiled.kernels import kernel, separate_kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import EMPTY
from jiumoku.envs.jiu.matching import NO_PLACEMENT, placement_at
from jiumoku.envs.jiu.movement import flying_count
from jiumoku.envs.jiu.position import Position
from jiumoku.envs.jiu.shapes import FORM_COLUMNS, FORM_ROWS, FORM_SHAPE

LONGEST_PLAN = 40  # in moves

_MOST_SPARE = 14
# An opponent that may not be captured can feed on the builder, so few spare captures allow only a
# short plan.
_MOVES_WITH_NONE_SPARE, _MOVES_A_CAPTURE = 8, 4
# The builder gives up its plan so many turns before the quiet limit, to find a capture.
_TURNS_TO_CAPTURE = 24
# In moves: to take an enemy stone out of the way, and to lack the capture that a square takes.
_CLEARING, _LACKING = 3, 6
_FAR = 64


class Prospects(NamedTuple):
    """A name in the singular is 1 or 0."""

    # The builder's.
    plan: int  # which ends when the opponent is cut to the threshold
    moves: int  # that its formation still needs
    spare_captures: int  # beyond those that the formation's own squares will take
    # Its opponent's, from here on.
    gate: int  # that a step or a jump closes
    second_gate: int
    triangles: int
    squares: int


WORTH = np.array(
    Prospects(
        plan=1200,
        moves=-120,
        spare_captures=260,
        gate=-200,
        second_gate=-200,
        triangles=-60,
        squares=-100,
    ),
    np.int64,
)
"""To the builder."""


@kernel
def _pair_off(starts: Points, ends: Points, ways: Points, limit: int) -> tuple[int, Points]:
    """Give each start the nearest end that is left. Returns all the steps, and the other ends."""
    steps = 0
    while used_words(starts):
        reach = first_of(starts)
        starts ^= reach
        while steps < limit and not used_words(reach & ends):
            reach |= next_to(reach) & ways
            steps += 1
        ends ^= first_of(reach & ends)
    return steps, ends


@separate_kernel
def moves_to_build(position: Position, seat: int, stones: Points, gaps: Points, limit: int) -> int:
    """An estimate, or at least `limit`. Stones in a row pass a step on, so they block nothing."""
    own, empty = from_bitboard(position.points[seat]), from_bitboard(position.points[EMPTY])
    box = stones | gaps
    moves = _CLEARING * count(box & ~(own | empty))
    if moves + count(stones & ~own) >= limit:
        return limit
    filling, left = _pair_off(stones & ~own, own & ~stones, own | empty | box, limit - moves)
    return moves + filling + _pair_off(left & gaps, empty & ~box, own | empty | box, limit)[0]


@kernel
def _captures_left(position: Position, seat: int, stones: Points) -> int:
    """The spare captures that will remain when the squares of a placement are closed."""
    unbuilt = boxes(stones).four & ~boxes(from_bitboard(position.points[seat])).four
    return int(position.counts[1 - seat] - flying_count(position) - 1 - count(unbuilt))


@kernel
def moves_affordable(position: Position, seat: int) -> int:
    """A plan must cost less than this, which is 0 for a side that had better fight on."""
    own, theirs = int(position.counts[seat]), int(position.counts[1 - seat])
    spare, turns_left = theirs - flying_count(position) - 1, position.quiet_limit - position.quiet
    is_hurried = turns_left <= min(_TURNS_TO_CAPTURE, position.quiet_limit // 2)
    if position.flies[1 - seat] or spare > _MOST_SPARE or 5 * own < 6 * theirs or is_hurried:
        return 0
    return int(
        min(
            LONGEST_PLAN, 3 * (own - theirs) // 2, _MOVES_WITH_NONE_SPARE + _MOVES_A_CAPTURE * spare
        )
    )


@separate_kernel
def cheapest_placement(position: Position, seat: int, limit: int) -> int:
    """Of an agreed formation, or NO_PLACEMENT if each costs `limit` or more.

    The cost is its moves, and more for the captures that it lacks and for enemy stones nearby.
    """
    harried, cheapest = around(from_bitboard(position.points[1 - seat])), NO_PLACEMENT
    for form in range(len(FORM_SHAPE)):
        if limit <= 0 or not (position.formations >> FORM_SHAPE[form]) & 1:
            continue
        for top in range(position.rows - FORM_ROWS[form] + 1):
            stones, gaps = placed(position, placement_at(form, top, 0))
            for left in range(position.columns - FORM_COLUMNS[form] + 1):
                # The winning turn may itself cross the threshold, so one square is free.
                cost = _LACKING * max(0, -1 - _captures_left(position, seat, stones))
                cost += count(harried & (stones | gaps)) // 2
                cost += moves_to_build(position, seat, stones, gaps, limit - cost)
                if cost < limit:
                    limit, cheapest = cost, placement_at(form, top, left)
                stones, gaps = right_of(stones), right_of(gaps)
    return cheapest


@separate_kernel
def prospects(position: Position, placements: Array) -> Prospects:
    """At the start of a turn. Of the two seats' `placements`, only the builder's is one."""
    builder = int(placements[0] == NO_PLACEMENT)
    stones, gaps = placed(position, placements[builder])
    side = see(position, 1 - builder)
    landings = anywhere(first_jumps(side.own, side.enemy, side.empty))
    gates = count((side.fed & side.empty) | (landings & corners_of(side.triangles)))
    return Prospects(
        plan=1 - position.flies[1 - builder],
        moves=min(moves_to_build(position, builder, stones, gaps, _FAR), _FAR),
        spare_captures=_captures_left(position, builder, stones),
        gate=min(gates, 1),
        second_gate=min(gates >> 1, 1),
        triangles=count(side.triangles),
        squares=count(side.squares),
    )
