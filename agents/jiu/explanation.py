"""The parts of an `Analysis`, with the evaluation taken apart weight by weight.

`searches` is the struct of a search that has just ended.
"""

import math
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from jiumoku.agents.jiu.evaluation.counts import (
    BattleShapes,
    LayoutShapes,
    Progress,
    battle_shapes,
    layout_shapes,
)
from jiumoku.agents.jiu.evaluation.evaluator import (
    appraise,
    can_close,
    has_builder,
    progress,
    uses_network,
)
from jiumoku.agents.jiu.evaluation.knowledge import (
    BATTLE_SITUATIONS,
    STAGES,
    WHOLE,
    facts_about,
    layout_situations,
    stage_shares,
)
from jiumoku.agents.jiu.evaluation.nnue import (
    BATTLE_COUNTS,
    CHANNELS,
    FIRST_LAYOUT_STAGE,
    LAYOUT_COUNTS,
    STAGE_NAMES,
    STONE,
    LayoutClock,
    stage_of,
)
from jiumoku.agents.jiu.evaluation.tradition import WORTH, Prospects, prospects
from jiumoku.agents.jiu.search.moves import source_of, target_of
from jiumoku.agents.jiu.search.negamax import list_likely_moves
from jiumoku.agents.jiu.search.ordering import ALL
from jiumoku.agents.search.analysis import Term
from jiumoku.agents.search.scores import MOVE_BITS
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.structs import Array, copy_structs
from jiumoku.envs.core.board import action_of
from jiumoku.envs.core.turns import Match
from jiumoku.envs.core.verbs import try_action
from jiumoku.envs.jiu.matching import NO_PLACEMENT, list_shapes
from jiumoku.envs.jiu.position import PLACE, SELECT
from jiumoku.envs.jiu.shapes import SHAPES

_COMMON_COUNTS = ("side", *LayoutClock._fields)  # both sides have the same

# A move this far behind the best in rank has 1 / e of its heat.
_COOLING = 250


class Measure(NamedTuple):
    """What one weight applies to, in each of some positions."""

    name: str
    counts: Array  # [mover or opponent, position]; 0 for a side that is not in the situation
    net: Array  # what one unit of the weight adds for the mover


@kernel
def _count_shapes(positions: Array, counts: Array, facts: Array, shares: Array) -> None:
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
    _count_shapes(positions, counts, facts, shares)
    for prefix, situation in (layout_situations(style) if in_layout else BATTLE_SITUATIONS).items():
        share = 1 if in_layout else shares[list(situation.stages)].sum(axis=0) / WHOLE
        applies = np.asarray(situation.holds(facts) * share, np.float32)
        for field, count in zip(fields, counts, strict=True):
            if prefix + field in names:
                net = applies[0] * count[0] - applies[1] * count[1]
                yield Measure(prefix + field, count * (applies > 0), net)


def learned_terms(layers: Array, inputs: Array, stage: int) -> list[Term]:
    """Near these inputs the network is linear, so each has a weight and their products add up."""
    first = np.tensordot(inputs, layers["first"], 2) + layers["first_bias"]
    second = np.maximum(first, 0) @ layers["second"] + layers["second_bias"]
    by_second = layers["last"] * (second > 0)
    by_first = layers["second"] @ by_second * (first > 0)
    scores = (layers["first"] @ by_first * inputs).sum(axis=0)
    base = layers["first_bias"] @ by_first + layers["second_bias"] @ by_second
    base += layers["last_bias"]

    found = [Term("patterns", 0, 0, round(scores[:CHANNELS].sum()))]
    names = LAYOUT_COUNTS if stage >= FIRST_LAYOUT_STAGE else BATTLE_COUNTS
    for index, name in enumerate(names, CHANNELS):
        own, opposing = map(int, inputs[:, index])
        if name in _COMMON_COUNTS:
            base += scores[index]
        else:
            score = round(scores[index]) + STONE * (own - opposing) * (name == "stones")
            found.append(Term(f"{STAGE_NAMES[stage]}.{name}", own, opposing, score))
    return [*found, Term("base", 0, 0, round(base))]


def _root(searches: Array) -> Array:
    return copy_structs(searches["stack"][0, :1])


@kernel
def _actions(positions: Array, move: int) -> tuple[int, int]:
    """A move's first action and its last, which are the same unless it selects a stone."""
    position = positions[0]
    last = action_of(position, target_of(move))
    first = action_of(position, source_of(position, move)) if position.phase == SELECT else last
    return first, last


def expected_turns(searches: Array) -> list[list[int]]:
    """The whole turns of the best line."""
    positions = _root(searches)
    turns: list[list[int]] = [[]]
    for move in searches["lines"][0, 0, : searches["line_lengths"][0, 0]].tolist():
        turn = positions["turns"][0]
        for action in dict.fromkeys(_actions(positions, move)):
            try_action(positions, action)
            turns[-1].append(action)
        if positions["turns"][0] != turn:
            turns.append([])
    return turns[:-1]


@kernel
def _evaluate_root(searches: Array, knowledge: Array) -> tuple[int, bool, int, Prospects]:
    """The evaluation, whether it is a learned one, the stage, and any builder's counts."""
    search, root = searches[0], searches[0].stack[0]
    score = appraise(root, knowledge[0], search.plans, search.accumulator)
    counts = Prospects(0, 0, 0, 0, 0, 0, 0)
    if has_builder(search.plans):
        counts = prospects(root, search.plans.placements)
    return score, uses_network(root, knowledge[0]), stage_of(root), counts


@kernel
def had_builder(searches: Array) -> bool:
    return has_builder(searches[0].plans)


@kernel
def _progress_at_root(searches: Array, side: int) -> Progress:
    root = searches[0].stack[0]
    return progress(searches[0].plans, root, root.to_play ^ side)


def _builders_terms(searches: Array, counts: Prospects) -> Iterator[Term]:
    builds = searches["plans"]["placements"][0, _root(searches)["to_play"][0]] != NO_PLACEMENT
    for index, (field, count) in enumerate(counts._asdict().items()):
        is_own = builds == (index < Prospects._fields.index("gate"))
        score = int(WORTH[index]) * count * (1 if builds else -1)
        yield Term(f"traditional.{field}", count * int(is_own), count * (not is_own), score)


def _classical_terms(searches: Array, weights: Mapping[str, int], style: str) -> list[Term]:
    root, found = _root(searches), []
    for name, counts, net in measures(root, weights, style):
        own, opposing = counts[:, 0].tolist()
        found.append(Term(name, own, opposing, round(weights[name] * float(net[0]))))
    sides = (_progress_at_root(searches, side) for side in range(2))  # zeros, without a plan
    for field, own, opposing in zip(Progress._fields, *sides, strict=True):
        name = f"formation.{field}"
        found.append(Term(name, own, opposing, weights[name] * (own - opposing)))
    return found


def terms(searches: Array, knowledge: Array, weights: Mapping[str, int], style: str) -> list[Term]:
    """The terms that add, then what the quiet limit, a rout, a plan and rounding change."""
    score, is_learned, stage, counts = _evaluate_root(searches, knowledge)
    if is_learned:
        layers = knowledge["network"]["stages"][0, stage]
        found = learned_terms(layers, searches["accumulator"]["inputs"][0], stage)
        found += _builders_terms(searches, counts)
    else:
        found = _classical_terms(searches, weights, style)
    found = sorted((term for term in found if term.score), key=lambda term: -abs(term.score))
    return [*found, Term("scaling", 0, 0, score - sum(term.score for term in found))]


@kernel
def _rank_root(searches: Array, knowledge: Array) -> int:
    search = searches[0]
    return list_likely_moves(search, knowledge[0], search.stack[0], ALL, search.moves[0:])


def heat(searches: Array, knowledge: Array) -> dict[int, float]:
    """By the best rank among the moves that start with an action, as the search left them."""
    root, count = _root(searches), _rank_root(searches, knowledge)
    moves = sorted(searches["moves"][0, :count].tolist())
    ranks = {_actions(root, move)[0]: move >> MOVE_BITS for move in moves}
    top = max(ranks.values())
    ranks.pop(int(root["rows"][0]) * int(root["columns"][0]), None)  # "stop" is no point
    return {action: math.exp((rank - top) / _COOLING) for action, rank in sorted(ranks.items())}


def shapes(positions: Array) -> list[Match]:
    """The shapes that matter in each side's stage."""
    kinds = {shape.name: shape.kind for shape in SHAPES}

    def matters(name: str, seat: int) -> bool:
        kind = kinds[name]
        if positions["phase"][0] == PLACE:
            return kind == "layout"
        if positions["flies"][0, seat]:
            return kind != "layout" or name in ("square", "triangle")
        return kind in ("battle", "formation") or name == "square"

    return [shape for shape in list_shapes(positions) if matters(shape.name, shape.seat)]
