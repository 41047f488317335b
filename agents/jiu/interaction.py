"""Jiu's engine: from the caller's settings to the kernels, and back."""

from typing import ClassVar

from jiumoku.agents.analysis import Analysis
from jiumoku.agents.jiu import search
from jiumoku.agents.searching import Limits, Search, report, turns_to_end
from jiumoku.agents.weights import Weights
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.verbs import plan_turn


class JiuEngine:
    search_struct: ClassVar[type[Search]] = search.JiuSearch

    def __init__(self, weights: Weights | None, *, style: str = "neutral") -> None:
        self._weights = weights

    def play_greedy(
        self, positions: Array, streams: Array, games: Array, logs: Array, epsilon: float
    ) -> None:
        search.play_greedy(positions, streams, games, logs, epsilon)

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
        search.play_search(positions, streams, games, logs, limits, searches, keep_table)

    def analyse(
        self, positions: Array, streams: Array, limits: Limits, searches: Array
    ) -> Analysis:
        def play(*arguments: Array) -> None:
            search.play_search(*arguments, limits, searches, False)  # type: ignore[call-arg]

        turn = plan_turn(play, positions, streams)
        nodes, depth, score = report(searches)
        return Analysis([turn], score, turns_to_end(score), depth, nodes, [], {}, [])
