"""The staged evaluation: each side's counts, times the weights for its situation."""

from jiumoku.agents.jiu.evaluation.battle import BattleShapes, battle_shapes
from jiumoku.agents.jiu.evaluation.knowledge import BATTLE_VALUES, LAYOUT_VALUES, Knowledge
from jiumoku.agents.jiu.evaluation.layout import layout_shapes
from jiumoku.agents.jiu.evaluation.learned import Sight, learned_lead
from jiumoku.agents.jiu.evaluation.plans import Plans, progress
from jiumoku.agents.jiu.evaluation.points import weigh
from jiumoku.agents.jiu.evaluation.stages import WHOLE, facts_about, stage_shares
from jiumoku.agents.search.scores import DECIDED
from jiumoku.envs.compiled.kernels import inline_kernel, separate_kernel
from jiumoku.envs.jiu.position import BY_CAPTURE, BY_FORMATION, PLACE, QUIET_COUNT, Position

# Beyond this a lead counts for a quarter, so that a rout stays below a win and still has a slope.
_ROUT = 15_000
# What the quiet limit is worth to the side with more stones, when it is won on the count.
_WIN_ON_COUNT = 2_000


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
def _worth(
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
    lead = _worth(position, knowledge, mover, own, is_closing)
    lead -= _worth(position, knowledge, other, theirs, is_closing)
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
def has_learned(position: Position, knowledge: Knowledge, layout: int, battle: int) -> bool:
    """Whether to use the part with these bits. It was learned with no other way to win or take."""
    is_plain = position.victory == BY_CAPTURE and not position.line_captures
    return is_plain and knowledge.learned & (layout if position.phase == PLACE else battle) != 0


@inline_kernel
def appraise(position: Position, knowledge: Knowledge, plans: Plans, sight: Sight) -> int:
    """As `evaluate`, but by the learned patterns where the knowledge has them."""
    if has_learned(position, knowledge, LAYOUT_VALUES, BATTLE_VALUES):
        return _scaled(position, learned_lead(sight, knowledge.judge, position))
    return evaluate(position, knowledge, plans)
