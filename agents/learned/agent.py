"""The agent that plays a network's choice, with no search."""

import functools
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from jiumoku.agents.kits import KITS
from jiumoku.agents.learned.files import load_network
from jiumoku.agents.learned.network import Network
from jiumoku.agents.policies import NetworkAgent
from jiumoku.envs import Game
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.support.checks import existing_file

_SHIPPED = Path(__file__).parents[1] / "data"
# A batch goes through in pieces with about this many features, which stay in the processor's cache.
_FEATURES_AT_ONCE = 1 << 15


class LearnedAgent(NetworkAgent):
    """Without `path` it has the shipped network of whichever game it is shown."""

    spec = ""
    """The spec that made it, if one did."""

    def __init__(self, *, path: str | None = None, sample: bool = False) -> None:
        super().__init__(sample)
        self._own = None if path is None else load_network(existing_file("path", path))
        self._name = "the shipped network" if path is None else f"the network in {path}"

    def prepare(self, game: Game) -> None:
        """Refuse the wrong game now, rather than at the first move."""
        self._network_for(game)

    def act_on_arrays(self, observations: Array, masks: Array, game: Game | None = None) -> Array:
        network = self._network_for(game or self._game_shaped(observations.shape[1:]))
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

    def _game_shaped(self, shape: tuple[int, ...]) -> Game:
        """For a caller who gives no board: the one that a network of that shape plays."""
        networks = [self._own] if self._own else [_load_shipped(game) for game in KITS]
        boards = {network.game.observation_shape: network.game for network in networks}
        if shape not in boards:
            ours = " or ".join(map(str, boards))
            raise ValueError(
                f"{self._name} was trained for observations shaped {ours}, not {shape}"
            )
        return boards[shape]

    def _network_for(self, game: Game) -> Network:
        network = self._own or _load_shipped(name_of(type(game)))
        if difference := network.difference_from(game):
            raise ValueError(
                f"{self._name} was trained for {difference[0]}, not {difference[1]}: train one for "
                "this game with examples/recipe/train.py, and play it as learned:path=FILE"
            )
        return network


@functools.cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@functools.cache
def _load_shipped(game: str) -> Network:
    file = _SHIPPED / f"{game}-network.npz"
    if not file.is_file():
        raise ValueError(f"no network is shipped for {game}: give one as learned:path=FILE")
    return load_network(file)
