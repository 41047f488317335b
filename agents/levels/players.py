"""The kinds of player that the levels are made of. None keeps anything from turn to turn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jiumoku.agents.gomoku.engine import GomokuEngine
from jiumoku.agents.gomoku.evaluation.knowledge import knowledge_for
from jiumoku.agents.gomoku.simple import Scan, play_glimpse
from jiumoku.agents.jiu.engine import JiuEngine
from jiumoku.agents.search.limits import MAX_DEPTH, Limits, workspace
from jiumoku.agents.simple import RandomAgent, TacticalAgent
from jiumoku.agents.weights import Weights
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.streams import draw_chance
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.players import CompiledPlayer

_GOMOKU_NOISE = 80
_LESS_NOISE_FROM = 1000  # nodes


class Random(RandomAgent):
    def __str__(self) -> str:
        return "random"


class Tactical(TacticalAgent):
    def __str__(self) -> str:
        return "tactical"


@dataclass(frozen=True)
class Glimpse(CompiledPlayer):
    """Gomoku's `greedy`, but it notices only a share of the points, and misjudges those."""

    sight: float

    games_worth_a_thread = 32

    def __str__(self) -> str:
        return f"greedy, seeing {100 * self.sight:g}% of the points"

    def play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        knowledge = knowledge_for(Weights.shipped("gomoku", "designed"), int(positions["rule"][0]))
        play_glimpse(positions, streams, games, logs, self.sight, knowledge, workspace(Scan))


@dataclass(frozen=True)
class Search(CompiledPlayer):
    """`alphabeta` with the fitted weights, a little noise, and an empty table each turn."""

    game: str
    nodes: int

    def __str__(self) -> str:
        return f"a search of {self.nodes:,} node{'s' * (self.nodes > 1)}"

    @cached_property
    def _engine(self) -> GomokuEngine | JiuEngine:
        weights = Weights.shipped(self.game, "fitted")
        if self.game == "gomoku":
            noise = _GOMOKU_NOISE if self.nodes < _LESS_NOISE_FROM else _GOMOKU_NOISE // 4
            return GomokuEngine(weights, noise=noise)
        return JiuEngine(weights)  # which always has some noise

    def play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        limits, searches = (
            Limits(self.nodes, MAX_DEPTH, np.inf),
            workspace(self._engine.search_struct),
        )
        self._engine.play_search(positions, streams, games, logs, limits, searches, False)


@dataclass(frozen=True)
class Blend(CompiledPlayer):
    """Plays a share of its turns as the keen player, and the rest as the dull one."""

    share: float
    keen: CompiledPlayer
    dull: CompiledPlayer

    games_worth_a_thread = 256

    def __str__(self) -> str:
        return f"{self.keen} in {100 * self.share:g}% of turns, else {self.dull}"

    def play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        parted = np.empty_like(games)
        keen = _part(streams, games, self.share, parted)
        for player, its_games in ((self.keen, parted[:keen]), (self.dull, parted[keen:])):
            if len(its_games) or not len(games):  # a call with no games is for compiling
                player.play_turns(positions, streams, its_games, logs)


@kernel
def _part(streams: Array, games: Array, share: float, parted: Array) -> int:
    """Put the games that draw the share first in `parted`, and return their number."""
    front, back = 0, len(games)
    for game in games:
        if draw_chance(streams[game], share):
            parted[front] = game
            front += 1
        else:
            back -= 1
            parted[back] = game
    return front
