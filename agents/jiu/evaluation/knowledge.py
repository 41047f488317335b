"""Named weights, arranged as the kernels read them."""

from collections.abc import Mapping, Sequence

import numpy as np

from jiumoku.agents.jiu.evaluation.battle import BattleShapes
from jiumoku.agents.jiu.evaluation.layout import LayoutShapes
from jiumoku.agents.jiu.evaluation.learned import Judge
from jiumoku.agents.jiu.evaluation.motifs import Landing, Leaving, Placing, Removing, Stepping
from jiumoku.agents.jiu.evaluation.plans import Progress
from jiumoku.agents.jiu.evaluation.stages import (
    BATTLE_SITUATIONS,
    FACTS,
    STAGES,
    STYLES,
    Situation,
    layout_situations,
)
from jiumoku.agents.jiu.search.sequences import ENTRIES
from jiumoku.envs.compiled.structs import Array, Struct, field

MOTIFS = {
    "place": Placing._fields,
    "step": Stepping._fields,
    "remove": Removing._fields,
    "leave": Leaving._fields,
    "land": Landing._fields,
}
# Ranks are summed in 16 bits, which this keeps from overflowing.
MAX_HINT = 1000
# The bits of `Knowledge.learned`.
LAYOUT_VALUES, BATTLE_VALUES, LAYOUT_ORDER, BATTLE_ORDER = 1, 2, 4, 8
ALL_LEARNED = 15


class Knowledge(Struct):
    # By stage and by a side's facts, then in the order of the counts.
    layout: Array = field(np.int64, FACTS, len(LayoutShapes._fields))
    battle: Array = field(np.int64, STAGES, FACTS, len(BattleShapes._fields))
    formation: Array = field(np.int64, len(Progress._fields))
    opening: int = field(np.int64)
    style: int = field(np.int64)
    # The hints that order moves.
    place: Array = field(np.int16, len(Placing._fields))
    step: Array = field(np.int16, len(Stepping._fields))
    remove: Array = field(np.int16, len(Removing._fields))
    leave: Array = field(np.int16, len(Leaving._fields))
    land: Array = field(np.int16, len(Landing._fields))
    capture: int = field(np.int64)
    # What was learned from patterns, and where it is used. The classical engine has none of it.
    learned: int = field(np.int64)
    judge: Judge = field(Judge.dtype)
    sequences: Array = field(np.int16, ENTRIES)


def _by_facts(
    weights: Mapping[str, int], situations: Mapping[str, Situation], counts: Sequence[str]
) -> Array:
    applies = [situation.holds(np.arange(FACTS)) for situation in situations.values()]
    values = [[weights.get(prefix + name, 0) for name in counts] for prefix in situations]
    table: Array = np.array(applies, np.int64).T @ np.array(values)
    return table


def arrange(weights: Mapping[str, int], style: str) -> Array:
    """One `Knowledge`. A situation and a count with no weight between them add nothing."""
    knowledge = Knowledge.zeros()
    knowledge["layout"] = _by_facts(weights, layout_situations(style), LayoutShapes._fields)
    for stage in range(STAGES):
        situations = {prefix: it for prefix, it in BATTLE_SITUATIONS.items() if stage in it.stages}
        knowledge["battle"][0, stage] = _by_facts(weights, situations, BattleShapes._fields)
    knowledge["formation"] = [weights[f"formation.{name}"] for name in Progress._fields]
    knowledge["opening"], knowledge["style"] = weights["opening_line"], STYLES.index(style)
    for kind, motifs in MOTIFS.items():
        hints = [weights[f"order_{kind}.{motif}"] for motif in motifs]
        knowledge[kind] = np.clip(hints, -MAX_HINT, MAX_HINT)
    knowledge["capture"] = weights["order.capture"]
    return knowledge
