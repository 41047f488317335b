"""Jiu's engine: from the caller's settings to the kernels, and back."""

import functools
from itertools import chain
from typing import Any, ClassVar

import numpy as np

from jiumoku.agents.jiu import explanation
from jiumoku.agents.jiu.evaluation.evaluator import uses_network
from jiumoku.agents.jiu.evaluation.knowledge import (
    ALL_LEARNED,
    FIRST_PATTERNS,
    LAYOUT_ORDER,
    LAYOUT_VALUES,
    SECOND_PATTERNS,
    STYLES,
    TRADITION,
    TRADITIONAL_PATTERNS,
    arrange,
    load_patterns,
    teach,
)
from jiumoku.agents.jiu.remarks import remarks
from jiumoku.agents.jiu.search.root import LEARNED_SCORE_SCALE, SCORE_SCALE, play_turns
from jiumoku.agents.jiu.search.state import GREEDY, SELECTIVE, JiuSearch
from jiumoku.agents.search.analysis import Analysis
from jiumoku.agents.search.limits import Limits, report
from jiumoku.agents.search.scores import turns_to_end
from jiumoku.agents.search.scoring import Sheet, score_positions, values_by_score
from jiumoku.agents.search.state import Search, workspace
from jiumoku.agents.weights import Weights
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.verbs import plan_turn
from jiumoku.envs.jiu.position import BY_TRADITION
from jiumoku.envs.support.checks import one_of

DEFAULT_WEIGHTS = "fitted"
GENERATIONS: tuple[dict[str, Any], ...] = (
    {"patterns": FIRST_PATTERNS, "traditional": TRADITIONAL_PATTERNS, "pruning": 1},
    {"patterns": SECOND_PATTERNS, "traditional": TRADITIONAL_PATTERNS, "pruning": 2},
)

_GREEDY_LIMITS = Limits(nodes=200_000, depth=1, seconds=np.inf)
# Engines hold only their settings, so that they stay small when pickled.
_arranged = functools.lru_cache(maxsize=64)(arrange)


@functools.lru_cache(maxsize=8)
def _taught(weights: Weights, style: str, patterns: str, tradition: int, pruning: int) -> Array:
    # The other styles are weights of the classical layout, which they therefore keep.
    parts = ALL_LEARNED if style == "neutral" else ALL_LEARNED & ~(LAYOUT_VALUES | LAYOUT_ORDER)
    return teach(arrange(weights, style), load_patterns(patterns), parts | tradition, pruning)


class JiuEngine:
    """Searches by the learned patterns, or given weights, and lays out in one of the `STYLES`.

    It plays for the traditional victory by the patterns named `traditional`. With None, or with
    weights, it meets that ending only where its classical search reaches it.
    """

    search_struct: ClassVar[type[Search]] = JiuSearch
    wants_solver = True

    def __init__(
        self,
        weights: Weights | None,
        *,
        style: str = "neutral",
        patterns: str = FIRST_PATTERNS,
        traditional: str | None = TRADITIONAL_PATTERNS,
        pruning: int = 1,
    ) -> None:
        self._patterns = patterns if weights is None else None
        self._traditional, self._pruning = traditional, pruning
        self._weights = Weights.shipped("jiu", DEFAULT_WEIGHTS) if weights is None else weights
        self._style = one_of("style", style, STYLES)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_traditional": TRADITIONAL_PATTERNS, "_pruning": 1} | state)  # 0.2.0's

    def _knowledge(self, positions: Array) -> Array:
        if self._patterns is None:
            return _arranged(self._weights, self._style)
        if self._traditional and len(positions) and positions["victory"][0] == BY_TRADITION:
            return _taught(self._weights, self._style, self._traditional, TRADITION, self._pruning)
        return _taught(self._weights, self._style, self._patterns, 0, self._pruning)

    def play_greedy(
        self, positions: Array, streams: Array, games: Array, logs: Array, epsilon: float
    ) -> None:
        settings = _arranged(self._weights, self._style), _GREEDY_LIMITS, GREEDY, epsilon, False
        play_turns(positions, streams, games, logs, workspace(JiuSearch), *settings)

    def play_search(
        self,
        positions: Array,
        streams: Array,
        games: Array,
        logs: Array,
        limits: Limits,
        searches: Array,
        keep_table: bool,
    ) -> None:
        settings = self._knowledge(positions), limits, SELECTIVE, 0.0, keep_table
        play_turns(positions, streams, games, logs, searches, *settings)

    def score_actions(self, games: Array, positions: Array, nodes: int, out: Array) -> None:
        knowledge, scratch = self._knowledge(positions), (workspace(JiuSearch), workspace(Sheet))
        is_learned = uses_network(positions[0], knowledge[0])
        values = values_by_score(LEARNED_SCORE_SCALE if is_learned else SCORE_SCALE)
        score_positions(games, positions, nodes, knowledge, *scratch, values, False, out)

    def analyse(
        self, positions: Array, streams: Array, limits: Limits, searches: Array
    ) -> Analysis:
        play = functools.partial(
            self.play_search, limits=limits, searches=searches, keep_table=False
        )
        best_turn = plan_turn(play, positions, streams)
        knowledge, (nodes, depth, score) = self._knowledge(positions), report(searches)
        said = dict(remarks(positions, best_turn, explanation.had_builder(searches)))
        return Analysis(
            line=[best_turn, *explanation.expected_turns(searches)[1:]],
            score=score,
            ends_in=turns_to_end(score),
            depth=depth,
            nodes=nodes,
            terms=explanation.terms(searches, knowledge, self._weights, self._style),
            heat=explanation.heat(searches, knowledge),
            shapes=[*explanation.shapes(positions), *chain(*said.values())],
            remarks=tuple(said),
        )
