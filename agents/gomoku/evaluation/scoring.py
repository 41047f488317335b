"""From a frame's totals to a score: the leader's own worth, less the other's opposing worth."""

from jiumoku.agents.gomoku.evaluation.frames import Frame
from jiumoku.agents.gomoku.evaluation.knowledge import OPPOSING_SHIFT, OWN_SHIFT, Knowledge
from jiumoku.agents.gomoku.evaluation.patterns import FIVE, UNSTOPPABLE
from jiumoku.agents.search.scores import DECIDED
from jiumoku.envs.compiled.kernels import inline_kernel

_OWN_BITS = OPPOSING_SHIFT - OWN_SHIFT


@inline_kernel
def _own_worth(total: int) -> int:
    return (total << (64 - OPPOSING_SHIFT)) >> (64 - _OWN_BITS)  # keeps the field's sign


@inline_kernel
def _opposing_worth(total: int) -> int:
    return (total + (1 << (OPPOSING_SHIFT - 1))) >> OPPOSING_SHIFT  # undoes a borrow from below


@inline_kernel
def has_initiative(frame: Frame, seat: int) -> bool:
    """The mover has it, unless it must first answer a four or an open three."""
    own, opposing = frame.present[seat & 1], frame.present[~seat & 1]
    # Flags rise with the threat, so this asks whether the mover's best is at least as quick.
    return bool(own >= (FIVE if opposing & FIVE else opposing & UNSTOPPABLE))


@inline_kernel
def evaluate(frame: Frame, knowledge: Knowledge, seat: int) -> int:
    """The score for `seat`, which is to move."""
    leads = has_initiative(frame, seat)
    leader = (seat if leads else ~seat) & 1
    own, opposing = frame.present[leader] & 255, frame.present[leader ^ 1] & 255
    lead = _own_worth(frame.totals[leader]) + knowledge.standing[0, own]
    lead -= _opposing_worth(frame.totals[leader ^ 1]) + knowledge.standing[1, opposing]
    bonus = knowledge.winning if own >= UNSTOPPABLE else knowledge.tempo
    score = lead + bonus if leads else knowledge.threatened - lead
    return int(max(1 - DECIDED, min(DECIDED - 1, score)))
