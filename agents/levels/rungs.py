"""The kinds of player that levels are made of. None keeps anything from turn to turn.

Any change to a level's moves needs a new version: see docs/development/shipped.md.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jiumoku.agents.kits import kit_for
from jiumoku.agents.search.engines import Engine
from jiumoku.agents.search.limits import MAX_DEPTH, Limits
from jiumoku.agents.search.state import workspace
from jiumoku.agents.simple import RandomAgent, TacticalAgent
from jiumoku.agents.weights import Weights
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.streams import draw_chance
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.players import CompiledPlayer

LADDER_VERSION = 3


class Random(RandomAgent):
    def __str__(self) -> str:
        return "random"


class Tactical(TacticalAgent):
    def __str__(self) -> str:
        return "tactical"


@dataclass(frozen=True)
class Search(CompiledPlayer):
    """`alphabeta` with a little noise, no solver, and an empty table each turn."""

    game: str
    nodes: int
    options: tuple[tuple[str, object], ...] = ()
    """For the engine."""
    is_learned: bool = False
    """Otherwise it has the fitted weights. The options must name patterns that never change."""
    generation: int = 1
    """That of those options, for its description."""

    def __str__(self) -> str:
        search = f"a search of {self.nodes:,} node{'s' * (self.nodes > 1)}"
        later = f" of generation {self.generation}" * (self.generation > 1)
        return f"{search} with learned patterns{later}" if self.is_learned else search

    @cached_property
    def _engine(self) -> Engine:
        weights = None if self.is_learned else Weights.shipped(self.game, "fitted")
        return kit_for(self.game).engine(weights, **dict(self.options))

    def _play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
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

    def _play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        parted = np.empty_like(games)
        keen = _part(streams, games, self.share, parted)
        for player, its_games in ((self.keen, parted[:keen]), (self.dull, parted[keen:])):
            if len(its_games) or not len(games):  # a call with no games is for compiling
                player._play_turns(positions, streams, its_games, logs)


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


def count_classical(rungs: Iterable[object]) -> int:
    """The levels below the learned ones, which is where a ladder grows."""
    return sum(not (isinstance(rung, Search) and rung.is_learned) for rung in rungs)
