"""Gomoku's ladder. Its levels keep their exact moves for ever."""

from dataclasses import dataclass

from jiumoku.agents.gomoku.engine import GENERATIONS
from jiumoku.agents.gomoku.evaluation.knowledge import knowledge_for
from jiumoku.agents.gomoku.evaluation.scan import Scan
from jiumoku.agents.gomoku.simple import play_glimpse
from jiumoku.agents.levels.rungs import Random, Search
from jiumoku.agents.search.state import workspace
from jiumoku.agents.weights import Weights
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.players import CompiledPlayer

_SIGHTS = (0.009, 0.016, 0.026, 0.042, 0.07, 0.115, 0.19, 0.3, 0.46, 0.68, 0.92)
_NODES = (1, 25, 150, 600, 2500, 12_000, 60_000, 400_000)
_NOISE = 80
_LESS_NOISE_FROM = 1000  # nodes


@dataclass(frozen=True)
class Glimpse(CompiledPlayer):
    """Gomoku's `greedy`, but it notices only a share of the points, and misjudges those."""

    sight: float

    games_worth_a_thread = 32

    def __str__(self) -> str:
        return f"greedy, seeing {100 * self.sight:g}% of the points"

    def _play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        knowledge = knowledge_for(Weights.shipped("gomoku", "designed"), int(positions["rule"][0]))
        play_glimpse(positions, streams, games, logs, self.sight, knowledge, workspace(Scan))


def _search(nodes: int) -> Search:
    noise = _NOISE if nodes < _LESS_NOISE_FROM else _NOISE // 4
    return Search("gomoku", nodes, (("noise", noise),))


def _learned(nodes: int, generation: int) -> Search:
    options = {"noise": _NOISE // 4, **GENERATIONS[generation - 1]}
    return Search("gomoku", nodes, tuple(options.items()), is_learned=True)


RUNGS = (
    Random(),
    *map(Glimpse, _SIGHTS),
    *map(_search, _NODES),
    _learned(_NODES[-1], generation=1),
)
