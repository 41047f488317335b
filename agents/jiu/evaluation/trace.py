"""The evaluation taken apart, weight by weight, from the counts that the evaluator itself uses."""

from collections.abc import Container, Iterator
from typing import NamedTuple

import numpy as np

from jiumoku.agents.jiu.evaluation.battle import BattleShapes, battle_shapes
from jiumoku.agents.jiu.evaluation.evaluator import can_close
from jiumoku.agents.jiu.evaluation.layout import LayoutShapes, layout_shapes
from jiumoku.agents.jiu.evaluation.learned import (
    BATTLE_COUNTS,
    FIRST_LAYOUT_STAGE,
    LAYOUT_COUNTS,
    STAGE_NAMES,
    STONE,
    TRAITS,
    LayoutClock,
)
from jiumoku.agents.jiu.evaluation.stages import (
    BATTLE_SITUATIONS,
    STAGES,
    WHOLE,
    facts_about,
    layout_situations,
    stage_shares,
)
from jiumoku.agents.search.analysis import Term
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.jiu.position import PLACE

_COMMON_COUNTS = ("side", *LayoutClock._fields)  # both sides have the same


class Measure(NamedTuple):
    """What one weight applies to, in each of some positions."""

    name: str
    counts: Array  # [mover or opponent, position]; 0 for a side that is not in the situation
    net: Array  # what one unit of the weight adds for the mover


@kernel
def _perceive(positions: Array, counts: Array, facts: Array, shares: Array) -> None:
    """Fill arrays whose last two indices are [mover or opponent, position]."""
    for index, position in enumerate(positions):
        for side in range(2):
            seat = position.to_play ^ side
            if position.phase == PLACE:
                in_layout = layout_shapes(position, seat)
                is_closing = in_layout.centre_gates > 0
                for term, count in enumerate(in_layout):
                    counts[term, side, index] = count
            else:
                is_closing = can_close(position, battle_shapes(position, position.to_play))
                for term, count in enumerate(battle_shapes(position, seat)):
                    counts[term, side, index] = count
            facts[side, index] = facts_about(position, seat, is_closing)
            for stage, share in enumerate(stage_shares(position, seat)):
                shares[stage, side, index] = share


def measures(positions: Array, names: Container[str], style: str) -> Iterator[Measure]:
    """For those of the named weights that suit the positions: all in the layout, or none."""
    in_layout = positions["phase"][0] == PLACE
    fields = LayoutShapes._fields if in_layout else BattleShapes._fields
    counts = np.zeros((len(fields), 2, len(positions)), np.int16)
    facts, shares = np.zeros_like(counts[0]), np.zeros_like(counts[:STAGES])
    _perceive(positions, counts, facts, shares)
    for prefix, situation in (layout_situations(style) if in_layout else BATTLE_SITUATIONS).items():
        share = 1 if in_layout else shares[list(situation.stages)].sum(axis=0) / WHOLE
        applies = np.asarray(situation.holds(facts) * share, np.float32)
        for field, count in zip(fields, counts, strict=True):
            if prefix + field in names:
                net = applies[0] * count[0] - applies[1] * count[1]
                yield Measure(prefix + field, count * (applies > 0), net)


def learned_terms(network: Array, inputs: Array, stage: int) -> list[Term]:
    """Near these inputs the network is linear, so each has a weight and their products add up."""
    first = np.tensordot(inputs, network["first"], 2) + network["first_bias"]
    second = np.maximum(first, 0) @ network["second"] + network["second_bias"]
    by_second = network["last"] * (second > 0)
    by_first = network["second"] @ by_second * (first > 0)
    scores = (network["first"] @ by_first * inputs).sum(axis=0)
    base = network["first_bias"] @ by_first + network["second_bias"] @ by_second
    base += network["last_bias"]

    found = [Term("patterns", 0, 0, round(scores[:TRAITS].sum()))]
    names = LAYOUT_COUNTS if stage >= FIRST_LAYOUT_STAGE else BATTLE_COUNTS
    for index, name in enumerate(names, TRAITS):
        own, opposing = map(int, inputs[:, index])
        if name in _COMMON_COUNTS:
            base += scores[index]
        else:
            score = round(scores[index]) + STONE * (own - opposing) * (name == "stones")
            found.append(Term(f"{STAGE_NAMES[stage]}.{name}", own, opposing, score))
    return [*found, Term("base", 0, 0, round(base))]
