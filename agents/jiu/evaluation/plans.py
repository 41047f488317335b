"""Where each side means to build a formation, when that wins the game.

To find the nearest of all placements takes far longer than a node, so it is done once, at the root,
and the search measures progress towards that one.
"""

from typing import NamedTuple

import numpy as np

from jiumoku.agents.jiu.evaluation.geometry import in_row, next_to, nowhere
from jiumoku.agents.jiu.evaluation.points import Points, count, from_bitboard
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.jiu.matching import (
    NO_PLACEMENT,
    distance_of,
    gaps_in_row,
    nearest_placement,
    stones_in_row,
)
from jiumoku.envs.jiu.position import BY_FORMATION, PLACE, Position
from jiumoku.envs.jiu.victories import is_big_enough

# A placement that takes this many moves has no closeness yet.
_HORIZON = 24
_APPROACH_STEPS = 6


class Plans(Struct):
    placements: Array = field(np.int64, 2)  # by seat, or NO_PLACEMENT


class Progress(NamedTuple):
    moves: int  # a guess at how many it still takes
    closeness: int  # grows ever faster as they dwindle, until a step is worth more than a capture


@kernel
def make_plans(plans: Plans, position: Position) -> None:
    for seat in range(2):
        plans.placements[seat] = NO_PLACEMENT
        if position.victory == BY_FORMATION and position.phase != PLACE:
            placement = nearest_placement(position, seat, position.formations)[1]
            plans.placements[seat] = placement if is_big_enough(position, seat) else NO_PLACEMENT


@kernel
def _placed(position: Position, placement: int) -> tuple[Points, Points]:
    stones = gaps = nowhere()
    for row in range(position.rows):
        stones |= in_row(row, stones_in_row(placement, row))
        gaps |= in_row(row, gaps_in_row(placement, row))
    return stones, gaps


@inline_kernel
def planned(plans: Plans, position: Position, seat: int) -> tuple[Points, Points]:
    """The points where a seat wants stones, and those that it wants empty."""
    if plans.placements[seat] == NO_PLACEMENT:
        return nowhere(), nowhere()
    return _placed(position, plans.placements[seat])


@kernel
def progress(plans: Plans, position: Position, seat: int) -> Progress:
    placement = plans.placements[seat]
    if placement == NO_PLACEMENT:
        return Progress(0, 0)
    wanted, own = _placed(position, placement)[0], from_bitboard(position.points[seat])
    reach, spare = wanted & ~own, own & ~wanted
    needed, moves = count(reach), distance_of(position, seat, placement)
    moves = moves if moves else 2  # one that stands, and has not won, takes a step out and back
    # Each stone that must come from further than so many steps adds one more move.
    for _ in range(_APPROACH_STEPS):
        reach |= next_to(reach)
        moves += max(0, needed - count(spare & reach))
    return Progress(moves, max(0, _HORIZON - moves) ** 2)
