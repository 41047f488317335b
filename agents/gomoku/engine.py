"""Gomoku's engine: from the caller's settings to the kernels, and back."""

from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from jiumoku.agents.gomoku.evaluation.knowledge import knowledge_for
from jiumoku.agents.gomoku.evaluation.nnue import FIRST_PATTERNS, SECOND_PATTERNS
from jiumoku.agents.gomoku.evaluation.scan import Scan
from jiumoku.agents.gomoku.explanation import Explanation
from jiumoku.agents.gomoku.search.moves import CANDIDATES
from jiumoku.agents.gomoku.search.pruning import SECOND_GENERATION, Settings
from jiumoku.agents.gomoku.search.reference import play_plain
from jiumoku.agents.gomoku.search.root import SCORE_SCALE, play_full
from jiumoku.agents.gomoku.search.state import FULL, METHODS, GomokuSearch
from jiumoku.agents.gomoku.simple import play_greedy
from jiumoku.agents.search.analysis import Analysis
from jiumoku.agents.search.limits import MAX_DEPTH, Limits, report
from jiumoku.agents.search.scores import turns_to_end
from jiumoku.agents.search.scoring import Sheet, score_positions, values_by_score
from jiumoku.agents.search.state import Search, workspace
from jiumoku.agents.weights import Weights
from jiumoku.envs.compiled.structs import Array, copy_structs
from jiumoku.envs.core.outcomes import PLAYING
from jiumoku.envs.core.verbs import plan_turn, try_action
from jiumoku.envs.support.checks import one_of

_FEWEST_NODES = 10_000
_LONGEST_UNDECIDED_LINE = 12
# The patterns learned from games with many slips, so a lead wins more often than they expect.
_SCALE_WITH_PATTERNS = 115

GENERATIONS: tuple[dict[str, Any], ...] = (
    {"patterns": FIRST_PATTERNS},
    # Its search finds nearly every win that the solver would in a tenth of the time.
    {"patterns": SECOND_PATTERNS, "settings": SECOND_GENERATION, "wants_solver": False},
)


class GomokuEngine:
    search_struct: ClassVar[type[Search]] = GomokuSearch

    def __init__(
        self,
        weights: Weights | None,
        *,
        method: str = "full",
        candidates: str = "lines",
        noise: int = 0,
        patterns: Path = FIRST_PATTERNS,
        settings: Settings | None = None,
        wants_solver: bool = True,
    ) -> None:
        self._greedy_weights = weights or Weights.shipped("gomoku", "designed")
        self._weights = weights or Weights.shipped("gomoku", "fitted")
        self._method = METHODS[one_of("method", method, METHODS)]
        self._candidates = CANDIDATES.index(one_of("candidates", candidates, CANDIDATES))
        self._noise = noise
        self.patterns = patterns if weights is None and self._method == FULL else None
        """The file of learned patterns. An engine that was given weights is classical."""
        self.settings, self.wants_solver = (settings or Settings()).as_struct(), wants_solver

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Those that 0.2.0's lacked take the first generation's values."""
        kept = {name: int(state["settings"][name]) for name in state["settings"].dtype.names}
        vars(self).update({"wants_solver": True} | state, settings=Settings(**kept).as_struct())

    def play_greedy(
        self, positions: Array, streams: Array, games: Array, logs: Array, epsilon: float
    ) -> None:
        knowledge = knowledge_for(self._greedy_weights, int(positions["rule"][0]))
        play_greedy(positions, streams, games, logs, epsilon, knowledge, workspace(Scan))

    def play_search(
        self,
        positions: Array,
        streams: Array,
        games: Array,
        logs: Array,
        limits: Limits,
        searches: Array,
        keep_table: bool,
        scores_forced_moves: bool = False,
    ) -> None:
        knowledge = self._set_up(searches, positions)
        searches["scores_forced_moves"] = scores_forced_moves
        if self._method == FULL:
            play_full(positions, streams, games, logs, limits, knowledge, searches, keep_table)
        else:
            play_plain(positions, streams, games, logs, limits, knowledge, searches)

    def score_actions(self, games: Array, positions: Array, nodes: int, out: Array) -> None:
        searches = workspace(GomokuSearch)
        values = values_by_score(_SCALE_WITH_PATTERNS if self.patterns else SCORE_SCALE)
        knowledge = self._set_up(searches, positions)
        scratch = searches, workspace(Sheet)
        score_positions(games, positions, nodes, knowledge, *scratch, values, True, out)

    def _set_up(self, searches: Array, positions: Array) -> Array:
        """Give the search this engine's settings, and return the knowledge for the rule."""
        searches["settings"], searches["noise"] = self.settings, self._noise
        searches["method"], searches["candidates"] = self._method, self._candidates
        return knowledge_for(self._weights, int(positions["rule"][0]), self.patterns)

    def analyse(
        self, positions: Array, streams: Array, limits: Limits, searches: Array
    ) -> Analysis:
        board = copy_structs(positions)

        def best_turn(limits: Limits, keep_table: bool) -> list[int]:
            play = partial(
                self.play_search,
                limits=limits,
                searches=searches,
                keep_table=keep_table,
                scores_forced_moves=True,
            )
            return plan_turn(play, board, streams)

        line = [best_turn(limits, False)]
        nodes, depth, score = report(searches)
        ends_in, later = turns_to_end(score), Limits(max(nodes // 32, _FEWEST_NODES), 1, np.inf)
        # The rest of the line comes from shorter searches, for as long as they bear out the first.
        for left in range(abs(ends_in or min(depth, _LONGEST_UNDECIDED_LINE)) - 1, 0, -1):
            try_action(board, line[-1][0])
            if board["reason"][0] != PLAYING:
                break
            depth_left = MAX_DEPTH if ends_in else depth - len(line)
            turn = best_turn(later._replace(depth=depth_left), True)
            if ends_in and not 0 < abs(turns_to_end(report(searches).score) or 0) <= left:
                break
            line.append(turn)
        seen = Explanation(positions, self._weights, self.patterns)
        return Analysis(line, score, ends_in, depth, nodes, seen.terms(), seen.heat(), [])
