"""The staged evaluation: each side's counts, times the weights for its situation."""

import numpy as np

from jiumoku.agents.jiu.evaluation.counts import (
    BattleShapes,
    Progress,
    battle_shapes,
    layout_shapes,
)
from jiumoku.agents.jiu.evaluation.geometry import next_to, nowhere, placed
from jiumoku.agents.jiu.evaluation.knowledge import (
    BATTLE_ORDER,
    BATTLE_VALUES,
    LAYOUT_ORDER,
    LAYOUT_VALUES,
    TRADITION,
    WHOLE,
    Knowledge,
    facts_about,
    stage_shares,
)
from jiumoku.agents.jiu.evaluation.nnue import STONE, Accumulator, network_lead
from jiumoku.agents.jiu.evaluation.points import Points, count, from_bitboard, weigh
from jiumoku.agents.jiu.evaluation.tradition import (
    WORTH,
    cheapest_placement,
    moves_affordable,
    prospects,
)
from jiumoku.agents.search.scores import DECIDED
from jiumoku.envs.compiled.kernels import inline_kernel, kernel, separate_kernel
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.jiu.matching import NO_PLACEMENT, distance_of, nearest_placement
from jiumoku.envs.jiu.position import (
    BY_CAPTURE,
    BY_FORMATION,
    BY_TRADITION,
    PLACE,
    QUIET_COUNT,
    Position,
)
from jiumoku.envs.jiu.rules import stone_lead
from jiumoku.envs.jiu.victories import is_big_enough

# A placement that takes this many moves has no closeness yet.
_HORIZON = 24
_APPROACH_STEPS = 6

# Beyond this a lead counts for a quarter, so that a rout stays below a win and still has a slope.
_ROUT = 15_000
# What the quiet limit is worth to the side with more stones, when it is won on the count.
_WIN_ON_COUNT = 2_000
# Of the captures that the network expects, while a side builds for the traditional victory.
_SHARE_TO_COME = 1 / 3


class Plans(Struct):
    """Where each side means to build a formation, when that wins the game.

    To find the nearest of all placements takes far longer than a node, so it is done once, at the
    root, and the search measures progress towards that one.
    """

    placements: Array = field(np.int64, 2)  # by seat, or NO_PLACEMENT


@inline_kernel
def plays_for_tradition(position: Position, knowledge: Knowledge) -> bool:
    return position.victory == BY_TRADITION and knowledge.learned & TRADITION != 0


@kernel
def make_plans(plans: Plans, position: Position, knowledge: Knowledge) -> None:
    for seat in range(2):
        plans.placements[seat] = NO_PLACEMENT
        if position.phase == PLACE:
            continue
        if position.victory == BY_FORMATION:
            placement = nearest_placement(position, seat, position.formations)[1]
            plans.placements[seat] = placement if is_big_enough(position, seat) else NO_PLACEMENT
        elif plays_for_tradition(position, knowledge):
            limit = moves_affordable(position, seat)
            plans.placements[seat] = cheapest_placement(position, seat, limit)


@inline_kernel
def planned(plans: Plans, position: Position, seat: int) -> tuple[Points, Points]:
    """The points where a seat wants stones, and those that it wants empty."""
    if plans.placements[seat] == NO_PLACEMENT:
        return nowhere(), nowhere()
    return placed(position, plans.placements[seat])


@kernel
def progress(plans: Plans, position: Position, seat: int) -> Progress:
    placement = plans.placements[seat]
    if placement == NO_PLACEMENT:
        return Progress(0, 0)
    wanted, own = placed(position, placement)[0], from_bitboard(position.points[seat])
    reach, spare = wanted & ~own, own & ~wanted
    needed, moves = count(reach), distance_of(position, seat, placement)
    moves = moves if moves else 2  # one that stands, and has not won, takes a step out and back
    # Each stone that must come from further than so many steps adds one more move.
    for _ in range(_APPROACH_STEPS):
        reach |= next_to(reach)
        moves += max(0, needed - count(spare & reach))
    return Progress(moves, max(0, _HORIZON - moves) ** 2)


@inline_kernel
def can_close(position: Position, mover: BattleShapes) -> bool:
    by_flight = mover.gate & position.flies[position.to_play]
    return bool(mover.ready_gate | mover.jump_gate | by_flight)


@inline_kernel
def _layout_lead(position: Position, knowledge: Knowledge) -> int:
    lead = 0
    for seat in range(2):
        shapes = layout_shapes(position, seat)
        facts = facts_about(position, seat, shapes.centre_gates > 0)
        worth = weigh(shapes, knowledge.layout[facts])
        lead += worth if seat == position.to_play else -worth
    return lead


@inline_kernel
def _side_score(
    position: Position, knowledge: Knowledge, seat: int, shapes: BattleShapes, is_closing: bool
) -> int:
    facts, worth = facts_about(position, seat, is_closing), 0
    for stage, share in enumerate(stage_shares(position, seat)):
        if share:
            worth += share * weigh(shapes, knowledge.battle[stage, facts])
    return worth // WHOLE


@inline_kernel
def _battle_lead(position: Position, knowledge: Knowledge, plans: Plans) -> int:
    mover, other = position.to_play, 1 - position.to_play
    own, theirs = battle_shapes(position, mover), battle_shapes(position, other)
    is_closing = can_close(position, own)
    lead = _side_score(position, knowledge, mover, own, is_closing)
    lead -= _side_score(position, knowledge, other, theirs, is_closing)
    if position.victory == BY_FORMATION:
        lead += weigh(progress(plans, position, mover), knowledge.formation)
        lead -= weigh(progress(plans, position, other), knowledge.formation)
    return lead


@inline_kernel
def _mind_quiet_limit(position: Position, lead: int) -> int:
    """Move a lead half way to the limit's result as that nears, so no capture is put off."""
    if position.quiet == 0:
        return lead
    result = 0
    if position.quiet_result == QUIET_COUNT:
        more = position.counts[position.to_play] - position.counts[1 - position.to_play]
        result = _WIN_ON_COUNT * max(-1, min(more, 1))
    return lead + int((result - lead) * position.quiet / (2 * position.quiet_limit))


@inline_kernel
def _scaled(position: Position, lead: int) -> int:
    size = min(abs(lead), (3 * _ROUT + abs(lead)) // 4, DECIDED - 1)
    return _mind_quiet_limit(position, size if lead > 0 else -size)


@separate_kernel
def evaluate(position: Position, knowledge: Knowledge, plans: Plans) -> int:
    """The worth of a position at the start of a turn, to the side to play."""
    if position.phase == PLACE:
        lead = _layout_lead(position, knowledge)
    else:
        lead = _battle_lead(position, knowledge, plans)
    return _scaled(position, lead)


@inline_kernel
def has_builder(plans: Plans) -> bool:
    return bool(max(plans.placements[0], plans.placements[1]) != NO_PLACEMENT)


@inline_kernel
def _has_learned(position: Position, knowledge: Knowledge, layout: int, battle: int) -> bool:
    """Whether to use the part with these bits, which knows no other way to win or take."""
    is_plain = position.victory == BY_CAPTURE and not position.line_captures
    is_suited = is_plain or plays_for_tradition(position, knowledge)
    return is_suited and knowledge.learned & (layout if position.phase == PLACE else battle) != 0


@inline_kernel
def uses_network(position: Position, knowledge: Knowledge) -> bool:
    return _has_learned(position, knowledge, LAYOUT_VALUES, BATTLE_VALUES)


@inline_kernel
def uses_sequences(position: Position, knowledge: Knowledge) -> bool:
    return _has_learned(position, knowledge, LAYOUT_ORDER, BATTLE_ORDER)


@inline_kernel
def appraise(
    position: Position, knowledge: Knowledge, plans: Plans, accumulator: Accumulator
) -> int:
    """As `evaluate`, but by the learned patterns where the knowledge has them."""
    if not uses_network(position, knowledge):
        return evaluate(position, knowledge, plans)
    lead = network_lead(accumulator, knowledge.network, position)
    if not has_builder(plans):
        return _scaled(position, lead)
    # It does not fade, since a builder gives up its plan as the quiet limit nears.
    present = STONE * stone_lead(position, position.to_play)
    worth = weigh(prospects(position, plans.placements), WORTH)
    lead = present + int((lead - present) * _SHARE_TO_COME)
    lead += -worth if plans.placements[position.to_play] == NO_PLACEMENT else worth
    return max(1 - DECIDED, min(lead, DECIDED - 1))
