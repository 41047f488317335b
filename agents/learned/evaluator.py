"""Networks in files, ours and users', and the evaluator that one makes.

A file is a NumPy .npz archive of the parameters, with a header in JSON.
"""

import functools
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import numpy as np

from jiumoku.agents.learned.compiled import CompiledNetwork, QuantisedNetwork
from jiumoku.agents.learned.network import AnyNetwork, Conventions, Network, stated_game
from jiumoku.agents.solving import solver_for
from jiumoku.agents.tree.evaluators import TrainedEvaluator
from jiumoku.agents.tree.options import Options
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game, as_game
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.support.archives import pack_archive, read_archive
from jiumoku.envs.support.checks import one_of
from jiumoku.envs.support.files import FilePath, write_atomically
from jiumoku.envs.support.paths import existing_file

FORMAT = "jiumoku-network"
VERSION = 3
ARITHMETICS = {kind.arithmetic: kind for kind in (Network, CompiledNetwork, QuantisedNetwork)}
# What the version stood for, before the header stated it.
_EARLIER_VERSIONS = {1: ("numpy", Conventions.plain), 2: ("winograd", Conventions.trained)}

_SHIPPED = Path(__file__).parents[1] / "data"
# Each keeps its weights for ever, as the ladder and stored runs name it.
SHIPPED_NETWORKS = {
    "zero": "*-zero.npz",
    "distilled": "*-distilled.npz",
    "imitation": "*-network.npz",
}
DEFAULT_NETWORKS = {"gomoku": "zero", "jiu": "distilled"}  # each game's strongest

Shipped: TypeAlias = str | tuple[tuple[str, str], ...]
"""A name, or one for each game."""


def write_network(path: FilePath, network: Network) -> None:
    write_atomically(path, encode_network(network))


def encode_network(network: Network) -> bytes:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "game": name_of(type(network.game)),
        "options": network.game.options,
        "arithmetic": network.arithmetic,
        **asdict(network.conventions),
    }
    return pack_archive(header, network.parameters())


def read_network(path: FilePath) -> Network:
    """A ValueError starts with the path and names the fault."""
    with read_archive(path, "network file", FORMAT, VERSION) as (header, arrays):
        if header["version"] in _EARLIER_VERSIONS:
            arithmetic, usual = _EARLIER_VERSIONS[header["version"]]
            header |= {"arithmetic": arithmetic, **asdict(usual(header.get("stone_value", 0)))}
        game = stated_game(header)
        kind = ARITHMETICS[one_of("arithmetic", header.get("arithmetic"), ARITHMETICS)]
        return kind(game, arrays, msgspec.convert(header, Conventions))


class NetworkEvaluator(TrainedEvaluator):
    """With no network of its own, it has the shipped one of whichever game it is shown."""

    def __init__(self, own: AnyNetwork | None, name: str, shipped: Shipped) -> None:
        self._own, self._name, self._shipped = own, name, shipped

    def for_game(self, game: Game) -> "NetworkEvaluator":
        network = self.network_for(game)
        if difference := network.difference_from(game):
            raise ValueError(
                f"{self._name} was trained for {difference[0]}, not {difference[1]}: train one for "
                "this game with jiumoku train, and play it as learned:path=FILE"
            )
        network.prepare(game)
        return NetworkEvaluator(network, self._name, self._shipped)

    def network_for(self, game: Game) -> AnyNetwork:
        return self._own or self._shipped_for(game)

    def search_options(self) -> dict[str, Any]:
        # The shipped networks that one player can have share these.
        stated = (self._own or next(self._networks())).conventions
        return {"solver_nodes": stated.solver_nodes, "symmetries": stated.symmetries}

    def uses_solver(self, game: Game) -> bool:
        """Whether its search does by default."""
        options = Options(1, "puct", **self.search_options())
        return options.solver_nodes_for(solver_for(game._structs)) > 0

    def value_scale(self, game: Game) -> float:
        return self.network_for(game).conventions.value_scale

    def __call__(self, observations: Array, masks: Array) -> tuple[Array, Array]:
        """Every action's logit, legal or not, and values clipped to the range from -1 to 1."""
        observations = np.asarray(observations)
        return self._network_shaped(observations.shape[1:]).evaluate(observations)

    def _networks(self, size: tuple[int, ...] = ()) -> Iterator[Network]:
        """Each shipped file is read when it is reached, and those named for this size are first."""
        if isinstance(self._own, Network):
            return iter([self._own])
        return map(_read_shipped, _shipped_files(self._shipped, size))

    def _network_shaped(self, shape: tuple[int, ...]) -> AnyNetwork:
        if self._own and not isinstance(self._own, Network):
            return self._own
        for network in self._networks(shape[1:]):
            if network.game.observation_shape == shape:
                return network
        shapes = " or ".join(str(network.game.observation_shape) for network in self._networks())
        raise ValueError(f"{self._name} was trained for observations shaped {shapes}, not {shape}")

    def _shipped_for(self, game: Game) -> Network:
        """The one for the game, or else the nearest, which will say how the game differs."""
        kin = []
        for network in self._networks(game.size):
            if not network.difference_from(game):
                return network
            if isinstance(game, type(network.game)):
                kin.append(network)
        if not kin:
            raise ValueError(
                f"no network is shipped for {name_of(type(game))}: give one as learned:path=FILE"
            )
        return max(kin, key=lambda each: (each.game.size == game.size, each.game.size))


def choose_network(
    path: FilePath | None, network: str | None, is_onnx: bool = False
) -> tuple[AnyNetwork | None, str, Shipped]:
    """The arguments of a `NetworkEvaluator`. A file named .onnx is taken for one in any case."""
    defaults = tuple(DEFAULT_NETWORKS.items())
    shipped = defaults if network is None else one_of("network", network, SHIPPED_NETWORKS)
    if path is None:
        return None, "the shipped network", shipped
    if network is not None:
        raise ValueError("give either a path or a shipped network's name, not both")
    file, name = existing_file("path", path), f"the network in {path}"
    if is_onnx or is_named_onnx(file):
        from jiumoku.agents.learned.onnx_files import OnnxNetwork, read_model

        return OnnxNetwork(read_model(file), name), name, shipped
    return read_network(file), name, shipped


def is_named_onnx(file: FilePath) -> bool:
    return Path(file).suffix.lower() == ".onnx"


def load_network(
    game: Game, path: FilePath | None = None, *, network: str | None = None
) -> NetworkEvaluator:
    """A shipped network, or the one in a file, as an evaluator. It needs no PyTorch.

    Args:
        game: any board with the size and rules to play.
        path: a file from `save_network` or `jiumoku train`, or any .onnx file that `onnx:` plays.
        network: in place of a path, a shipped one's name: "zero" (Gomoku's default), "distilled"
            (Jiu's) or "imitation".

    Returns:
        A function from observations (n, planes, rows, columns) and masks (n, actions) to every
        action's logit (n, actions) and values (n,), from -1 to 1 for the seat that acts.

    Raises:
        ValueError: if the network was trained for another size or rule, or the file is damaged.
    """
    as_game(game)
    return NetworkEvaluator(*choose_network(path, network)).for_game(game)


@functools.lru_cache
def _shipped_files(shipped: Shipped, size: tuple[int, ...]) -> list[Path]:
    """A board's default rules, which a file's name leaves out, come before its others."""
    names = [("", shipped)] if isinstance(shipped, str) else shipped
    files = [file for game, name in names for file in _SHIPPED.glob(game + SHIPPED_NETWORKS[name])]
    board = "x".join(map(str, size))
    return sorted(files, key=lambda file: (f"-{board}-" not in file.name, len(file.name), file))


_read_shipped = functools.cache(read_network)
