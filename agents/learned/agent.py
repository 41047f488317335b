"""The agent that plays a network's choice, with no search."""

import functools
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from jiumoku.agents.learned.files import load_network
from jiumoku.agents.learned.network import Network
from jiumoku.agents.policies import NetworkAgent
from jiumoku.envs import Game, Jiu
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import check_live
from jiumoku.envs.support.checks import existing_file

_SHIPPED = Path(__file__).parents[1] / "data"
# A batch goes through in pieces with about this many features, which stay in the processor's cache.
_FEATURES_AT_ONCE = 1 << 15


class LearnedAgent(NetworkAgent):
    """Without `path` it has the shipped network of whichever game it is shown."""

    spec = ""
    """The spec that made it, if one did."""

    def __init__(self, *, path: str | None = None, sample: bool = False) -> None:
        super().__init__(self._predict, sample)
        self._own = None if path is None else load_network(existing_file("path", path))
        self._name = "the shipped network" if path is None else f"the network in {path}"

    def prepare(self, game: Game) -> None:
        """Refuse the wrong game now, rather than at the first move."""
        if difference := self._network(len(game.planes)).difference_from(game):
            raise self._refusal(*difference)

    def act(self, game: Game) -> int:
        check_live(game)
        self.prepare(game)
        return super().act(game)

    def _predict(self, observations: Array, masks: Array) -> Array:
        network = self._network(observations.shape[1])
        if observations.shape[1:] != network.game.observation_shape:
            shapes = network.game.observation_shape, observations.shape[1:]
            raise self._refusal(f"observations shaped {shapes[0]}", str(shapes[1]))
        actions = masks.argmax(axis=1)  # right already where there is no choice
        choices = np.flatnonzero(masks.sum(axis=1) > 1)
        at_once = max(1, _FEATURES_AT_ONCE // (masks.shape[1] * network.channels))
        # Products this small gain little from threads, which wait long for a core that is busy.
        with _thread_pools().limit(limits=1, user_api="blas"):
            for start in range(0, len(choices), at_once):
                games = choices[start : start + at_once]
                with np.errstate(all="ignore"):  # a network that overflows must still move legally
                    logits = np.nan_to_num(network.logits(observations[games]))
                actions[games] = self._choose(np.where(masks[games], logits, -np.inf))
        return np.asarray(actions)

    def _network(self, planes: int) -> Network:
        return self._own or _load_shipped("jiu" if planes == len(Jiu.planes) else "gomoku")

    def _refusal(self, ours: str, theirs: str) -> ValueError:
        return ValueError(
            f"{self._name} was trained for {ours}, not {theirs}: train one for this game with "
            "examples/recipe/train.py, and play it as learned:path=FILE"
        )


@functools.cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@functools.cache
def _load_shipped(game: str) -> Network:
    return load_network(_SHIPPED / f"{game}-network.npz")
