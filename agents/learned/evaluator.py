"""A network file, or the shipped networks, as an evaluator."""

import functools
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from jiumoku.agents.kits import KITS
from jiumoku.agents.learned import files
from jiumoku.agents.learned.network import Network
from jiumoku.agents.tree.evaluators import TrainedEvaluator
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.support.checks import existing_file, one_of
from jiumoku.envs.support.files import FilePath

_SHIPPED = Path(__file__).parents[1] / "data"
# Each keeps its weights for ever, as the ladder and stored runs name it. The first is the default.
_FILES = {"imitation": "{game}-network.npz"}
# A batch goes through in pieces with about this many features, which stay in the processor's cache.
_FEATURES_AT_ONCE = 1 << 15
# Where values count stones, a search weighs a lead of this many as it would weigh a win.
_STONES_A_RESULT = 4


class NetworkEvaluator(TrainedEvaluator):
    """With no network of its own, it has the shipped one of whichever game it is shown."""

    def __init__(self, own: Network | None, name: str, shipped: str) -> None:
        self._own, self._name, self._shipped = own, name, shipped

    def prepare(self, game: Game) -> None:
        """Refuse a game that the network was not trained for."""
        network = self._own or _load_shipped(name_of(type(game)), self._shipped)
        if difference := network.difference_from(game):
            raise ValueError(
                f"{self._name} was trained for {difference[0]}, not {difference[1]}: train one for "
                "this game with examples/recipe/train.py, and play it as learned:path=FILE"
            )

    def value_scale(self, game: Game) -> float:
        stone_value = self._network_shaped(game.observation_shape).stone_value
        return min(1.0, _STONES_A_RESULT * stone_value) or 1.0

    def __call__(self, observations: Array, masks: Array) -> tuple[Array, Array]:
        """Every action's logit, legal or not, and values clipped to the range from -1 to 1."""
        observations = np.asarray(observations)
        network, count = self._network_shaped(observations.shape[1:]), len(observations)
        actions = network.game.action_count
        logits, values = np.empty((count, actions), np.float32), np.empty(count, np.float32)
        at_once = max(1, _FEATURES_AT_ONCE // (actions * network.channels))
        # Products this small gain little from threads, which wait long for a core that is busy.
        # A network that overflows must still move legally.
        with _thread_pools().limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
            for start in range(0, count, at_once):
                piece = slice(start, start + at_once)
                logits[piece], values[piece] = network.logits_and_values(observations[piece])
        return np.nan_to_num(logits, copy=False), np.nan_to_num(values).clip(-1, 1)

    def _network_shaped(self, shape: tuple[int, ...]) -> Network:
        shapes = []
        shipped = (_load_shipped(game, self._shipped) for game in KITS)
        for network in [self._own] if self._own else shipped:
            if network.game.observation_shape == shape:
                return network
            shapes.append(str(network.game.observation_shape))
        raise ValueError(
            f"{self._name} was trained for observations shaped {' or '.join(shapes)}, not {shape}"
        )


def read_network(path: FilePath | None, network: str | None) -> tuple[Network | None, str, str]:
    """The arguments of a `NetworkEvaluator`."""
    shipped = next(iter(_FILES)) if network is None else one_of("network", network, _FILES)
    if path is None:
        return None, "the shipped network", shipped
    if network is not None:
        raise ValueError("give either a path or a shipped network's name, not both")
    return files.load_network(existing_file("path", path)), f"the network in {path}", shipped


def load_network(
    game: Game, path: FilePath | None = None, *, network: str | None = None
) -> NetworkEvaluator:
    """A shipped network for a board's size and rules, or the one in a file, as an evaluator."""
    if not isinstance(game, Game):
        raise TypeError(f"expected a board, such as Gomoku(), not {type(game).__name__}")
    evaluator = NetworkEvaluator(*read_network(path, network))
    evaluator.prepare(game)
    return evaluator


@functools.cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@functools.cache
def _load_shipped(game: str, name: str) -> Network:
    file = _SHIPPED / _FILES[name].format(game=game)
    if not file.is_file():
        raise ValueError(f"no network is shipped for {game}: give one as learned:path=FILE")
    return files.load_network(file)
