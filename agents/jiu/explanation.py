"""The parts of an `Analysis`. `searches` is the struct of a search that has just ended."""

import math
from collections.abc import Mapping

from jiumoku.agents.jiu.evaluation.evaluator import appraise, has_learned
from jiumoku.agents.jiu.evaluation.knowledge import BATTLE_VALUES, LAYOUT_VALUES
from jiumoku.agents.jiu.evaluation.learned import stage_of
from jiumoku.agents.jiu.evaluation.plans import Progress, progress
from jiumoku.agents.jiu.evaluation.trace import learned_terms, measures
from jiumoku.agents.jiu.search.moves import source_of, target_of
from jiumoku.agents.jiu.search.negamax import list_likely_moves
from jiumoku.agents.jiu.search.ordering import ALL
from jiumoku.agents.search.analysis import Term
from jiumoku.agents.search.ordering import MOVE_BITS
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.structs import Array, copy_structs
from jiumoku.envs.core.board import action_of
from jiumoku.envs.core.turns import Match
from jiumoku.envs.core.verbs import try_action
from jiumoku.envs.jiu.matching import list_shapes
from jiumoku.envs.jiu.position import PLACE, SELECT
from jiumoku.envs.jiu.shapes import SHAPES

# A move this far behind the best in rank has 1 / e of its heat.
_COOLING = 250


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
def _evaluate_root(searches: Array, knowledge: Array) -> tuple[int, bool, int]:
    """The evaluation, whether it is a learned one, and the stage."""
    search, root = searches[0], searches[0].stack[0]
    score = appraise(root, knowledge[0], search.plans, search.sight)
    return score, has_learned(root, knowledge[0], LAYOUT_VALUES, BATTLE_VALUES), stage_of(root)


@kernel
def _progress_at_root(searches: Array, side: int) -> Progress:
    root = searches[0].stack[0]
    return progress(searches[0].plans, root, root.to_play ^ side)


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
    """The terms that add something, then what the quiet limit, a rout and rounding change."""
    score, is_learned, stage = _evaluate_root(searches, knowledge)
    if is_learned:
        network = knowledge["judge"]["networks"][0, stage]
        found = learned_terms(network, searches["sight"]["inputs"][0], stage)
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

    def matters(kind: str, name: str, seat: int) -> bool:
        if positions["phase"][0] == PLACE:
            return kind == "layout"
        if positions["flies"][0, seat]:
            return kind != "layout" or name in ("square", "triangle")
        return kind in ("battle", "formation") or name == "square"

    kinds = {shape.name: shape.kind for shape in SHAPES}
    return [it for it in list_shapes(positions) if matters(kinds[it.name], it.name, it.seat)]
