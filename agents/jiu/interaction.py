"""Jiu's engine: from the caller's settings to the kernels, and back."""

import functools
from typing import ClassVar

import numpy as np

from jiumoku.agents.jiu.algorithm.search import GREEDY, SELECTIVE, JiuSearch
from jiumoku.agents.jiu.algorithm.turns import play_turns
from jiumoku.agents.jiu.knowledge.stages import STYLES
from jiumoku.agents.jiu.knowledge.tables import arrange
from jiumoku.agents.searching import Limits, Search, workspace
from jiumoku.agents.weights import Weights
from jiumoku.envs.checks import one_of
from jiumoku.envs.compiled.structs import Array

_GREEDY_LIMITS = Limits(nodes=200_000, depth=1, seconds=np.inf)
_knowledge = functools.lru_cache(maxsize=32)(arrange)


class JiuEngine:
    search_struct: ClassVar[type[Search]] = JiuSearch

    def __init__(self, weights: Weights | None, *, style: str = "neutral") -> None:
        self._weights = Weights.shipped("jiu", "designed") if weights is None else weights
        self._style = one_of("style", style, STYLES)

    def play_greedy(
        self, positions: Array, streams: Array, games: Array, logs: Array, epsilon: float
    ) -> None:
        scratch = workspace(JiuSearch), _knowledge(self._weights, self._style)
        play_turns(
            positions, streams, games, logs, *scratch, _GREEDY_LIMITS, GREEDY, epsilon, False
        )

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
        scratch = searches, _knowledge(self._weights, self._style)
        play_turns(positions, streams, games, logs, *scratch, limits, SELECTIVE, 0.0, keep_table)
