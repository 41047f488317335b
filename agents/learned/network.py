"""What a trained network is: a `ConvNetwork`'s parameters, its game and its conventions.

Its forward pass here is the plain one, in NumPy.
"""

import functools
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

import msgspec
import numpy as np
from numpy.lib.stride_tricks import as_strided
from threadpoolctl import ThreadpoolController

from jiumoku.agents.kits import KITS, Hints
from jiumoku.agents.tree.options import Options
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game, as_game
from jiumoku.envs.core.kinds import KINDS, name_of
from jiumoku.envs.support.checks import flag, one_of, real_number

# These say only when a stalled game is stopped and how it is scored, so a network serves for any.
_FREE_OPTIONS = ("quiet_limit", "quiet_result")
_KERNEL = (3, 3)
_SAMPLES = 7
# A batch goes through in pieces with about this many features, which stay in the processor's cache.
_FEATURES_AT_ONCE = 1 << 15
# Where values count stones, a search weighs a lead of this many as it would weigh a win.
_STONES_A_WIN_IF_PLAIN, _STONES_A_WIN_IF_TRAINED = 4, 12


@dataclass(frozen=True)
class Conventions:
    """What the parameters do not say. A file's header has these fields."""

    hints: bool
    """Whether the inputs are an observation and its hints, or an observation alone."""
    value: str
    """The "tanh" or the "clip" of the value head plus the mover's lead at `stone_value`."""
    stone_value: float
    # The rest are a search's defaults.
    value_scale: float
    """How far its values differ between actions, where 1 is as expected results do."""
    solver_nodes: int | None
    symmetries: bool

    def __post_init__(self) -> None:
        flag("hints", self.hints)
        one_of("value", self.value, ("tanh", "clip"))
        real_number("stone_value", self.stone_value, 0, 1)
        real_number("value_scale", self.value_scale, 0, 1)
        Options(1, "puct", solver_nodes=self.solver_nodes, symmetries=self.symmetries)

    @classmethod
    def plain(cls, stone_value: float = 0) -> Self:
        """Those of `save_network` and of version 1, whose networks may not know the board's images.

        With a `stone_value` the head predicts the gains to come, and a search compares whole lines.
        """
        price = real_number("stone_value", stone_value, 0, 1)
        scale = min(1.0, _STONES_A_WIN_IF_PLAIN * price) or 1.0
        return cls(False, "tanh" if price else "clip", price, scale, 0, symmetries=False)

    @classmethod
    def trained(cls, stone_value: float = 0) -> Self:
        """Those of `jiumoku train` and of version 2."""
        price = real_number("stone_value", stone_value, 0, 1)
        scale = min(1.0, _STONES_A_WIN_IF_TRAINED * price) or 1.0
        return cls(True, "tanh", price, scale, None, symmetries=True)


@dataclass(frozen=True)
class Origin:
    """What a module remembers of its file, so that it is saved back with the same meaning."""

    conventions: Conventions
    arithmetic: str
    checksum: str = ""
    """Of the parameters as they were loaded, if they were."""

    @classmethod
    def of(cls, network: "Network") -> Self:
        return cls(network.conventions, network.arithmetic, network.checksum())

    def encoded(self) -> bytes:
        return msgspec.json.encode(self)

    @classmethod
    def decoded(cls, numbers: Any) -> Self:
        """From a tensor or an array of the bytes, of any type."""
        try:
            return msgspec.json.decode(bytes(map(round, numbers.tolist())), type=cls)
        except (ArithmeticError, AttributeError, TypeError, ValueError) as error:
            raise ValueError(f"_extra_state must stay as load_module made it: {error}") from None


def _hints(game: Game) -> Hints | None:
    kit = KITS.get(name_of(type(game)))
    return kit.hints if kit else None


def input_shape(game: Game, with_hints: bool = True) -> tuple[int, ...]:
    hints = _hints(game) if with_hints else None
    return len(game.planes) + (hints.planes if hints else 0), *game.size


def inputs_from(game: Game, observations: Array, with_hints: bool = True) -> Array:
    """Float32, for a batch of the game's observations."""
    if observations.shape[1:] != game.observation_shape:
        shape = ", ".join(map(str, game.observation_shape))
        raise ValueError(f"observations must be shaped (n, {shape}), not {observations.shape}")
    inputs = np.zeros((len(observations), *input_shape(game, with_hints)), np.float32)
    inputs[:, : len(game.planes)] = observations
    if with_hints and (hints := _hints(game)):
        hints.write(np.array(observations, np.int8, order="C"), inputs)
    return inputs


def with_hints(game: Game, observations: Array) -> Array:
    """What a network with hints reads: each observation's planes, and then the hints.

    Hints are small counts for each point, worked out from the stones alone, first for the seat
    whose observation it is and then for the other. Gomoku's 20 are of the open rows of 1 to 4
    stones that an empty point would extend. Jiu's 16 mark squares, their gates, and jumps.

    Args:
        game: any board of the kind and size that was observed.
        observations: a batch, (n, planes, rows, columns).

    Returns:
        Float32, shaped (n, planes + hints, rows, columns).
    """
    return inputs_from(as_game(game), np.asarray(observations))


def sample_observations(game: Game) -> Array:
    """A few, always the same, from the start of a random game onwards, to try a network on."""
    board, rng = KINDS[name_of(type(game))](**game.options), np.random.default_rng(0)
    seen: list[Array] = []
    while not board.outcome() and len(seen) < 2 * game.action_count:
        seen.append(board.observation())
        board.push(rng.choice(board.legal_actions()))
    return np.array(seen)[np.linspace(0, len(seen) - 1, _SAMPLES, dtype=int)]


def stated_game(header: Mapping[str, Any]) -> Game:
    if not isinstance(header.get("options"), dict):
        raise ValueError('"options" must hold the size and rules of the game')
    return KINDS[one_of("game", header.get("game"), KINDS)](**header["options"])


def layer_shapes(
    game: Game, with_hints: bool, channels: int, layers: int, blocks: int
) -> dict[str, tuple[int, ...]]:
    """Of the weights of each layer of a `ConvNetwork`, as (outputs, inputs, ...)."""
    square = channels, channels
    shapes: dict[str, tuple[int, ...]] = {}
    for layer in range(layers):
        inputs = channels if layer else input_shape(game, with_hints)[0]
        shapes[f"convolutions.{layer}"] = (channels, inputs, *_KERNEL)
    for block in range(blocks):
        shapes[f"blocks.{block}.first"] = shapes[f"blocks.{block}.second"] = square + _KERNEL
        shapes[f"blocks.{block}.context"] = square
    return shapes | {
        "point_logits": (1, channels, 1, 1),
        "summary.0": (channels, 2 * channels),
        "summary.2": (1 + game.traits.extra_actions, channels),
    }


class AnyNetwork(ABC):
    """What an evaluator needs of a network, whatever its architecture and its file."""

    game: Game | None
    """The one that it was trained for, if its file says."""
    conventions: Conventions

    def difference_from(self, game: Game) -> tuple[str, str] | None:
        """The first thing that makes `game` another game: as it is here, and as it is there."""
        if self.game is None:
            return None
        if not isinstance(game, type(self.game)):
            return type(self.game).__name__, type(game).__name__
        theirs = game.options
        for name, ours in self.game.options.items():
            if name not in _FREE_OPTIONS and theirs[name] != ours:
                return f"{name}={ours!r}", f"{name}={theirs[name]!r}"
        return None

    @abstractmethod
    def prepare(self, game: Game) -> None:
        """Refuse now what would fail at the first evaluation, and do what would hold it up."""

    @abstractmethod
    def evaluate(self, observations: Array) -> tuple[Array, Array]:
        """For a batch of any size: finite logits, and values from -1 to 1."""


class Network(AnyNetwork):
    """It takes the parameters under PyTorch's names. A subclass changes only the arithmetic."""

    arithmetic = "numpy"
    """A file names it, since each rounds in its own way and a stored network keeps its moves."""
    game: Game

    def __init__(
        self, game: Game, parameters: Mapping[str, Array], conventions: Conventions
    ) -> None:
        self.game, self.conventions = game, conventions
        first = parameters.get("convolutions.0.weight")
        if first is None or first.ndim != 4 or not len(first):
            raise ValueError("these are not a ConvNetwork's parameters: see convolutions.0.weight")
        self.channels = len(first)
        self._convolutions = _numbered("convolutions", "weight", parameters)
        self._blocks = _numbered("blocks", "first.weight", parameters)
        self._layers: dict[str, tuple[Array, Array]] = {}
        for name, shape in self._shapes().items():
            weight = _checked(parameters, f"{name}.weight", shape)
            bias = _checked(parameters, f"{name}.bias", shape[:1])
            # Channels go last, here and in the features, so that a layer is one matrix product.
            matrix = np.moveaxis(weight, 1, -1).reshape(len(weight), -1).T
            self._layers[name] = np.ascontiguousarray(matrix), bias
        known = {f"{name}.{part}" for name in self._layers for part in ("weight", "bias")}
        if unknown := sorted(parameters.keys() - known):
            raise ValueError(f"a ConvNetwork has no parameter {unknown[0]!r:.100}")

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "conventions" not in state:  # in release 0.2.0 the class stood for them
            usual = Conventions.plain if self.arithmetic == "numpy" else Conventions.trained
            state["conventions"] = usual(state.pop("stone_value"))
        vars(self).update(state)

    @property
    def depth(self) -> tuple[int, int]:
        """Its plain layers and its blocks."""
        return len(self._convolutions), len(self._blocks)

    def parameters(self) -> dict[str, Array]:
        """As they were given."""
        found = {}
        for name, (outputs, inputs, *window) in self._shapes().items():
            matrix, found[f"{name}.bias"] = self._layers[name]
            weight = np.moveaxis(matrix.T.reshape(outputs, *window, inputs), -1, 1)
            found[f"{name}.weight"] = np.ascontiguousarray(weight)
        return found

    def checksum(self) -> str:
        return hashlib.sha256(
            b"".join(map(np.ndarray.tobytes, self.parameters().values()))
        ).hexdigest()

    def _shapes(self) -> dict[str, tuple[int, ...]]:
        return layer_shapes(self.game, self.conventions.hints, self.channels, *self.depth)

    def prepare(self, game: Game) -> None:
        self.compile()

    def compile(self) -> None:
        """Do now whatever would hold up the first evaluation."""

    def evaluate(self, observations: Array) -> tuple[Array, Array]:
        games, actions = len(observations), self.game.action_count
        logits, values = np.empty((games, actions), np.float32), np.empty(games, np.float32)
        at_once = max(1, _FEATURES_AT_ONCE // (actions * self.channels))
        # Products this small gain little from threads, which wait long for a core that is busy.
        # A network that overflows must still move legally.
        with _thread_pools().limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
            for start in range(0, games, at_once):
                piece = slice(start, start + at_once)
                logits[piece], values[piece] = self._forward(observations[piece])
        return np.nan_to_num(logits, copy=False), np.nan_to_num(values).clip(-1, 1)

    def _forward(self, observations: Array) -> tuple[Array, Array]:
        """From (games, planes, rows, columns) to (games, actions) and (games,).

        Each game has its own matrix products, so the rest of the batch cannot change its rounding.
        """
        features = np.moveaxis(inputs_from(self.game, observations, self.conventions.hints), 1, -1)
        for name in self._convolutions:
            features = _relu(self._convolve(name, features))
        for block in self._blocks:
            hidden = self._convolve(f"{block}.first", features)
            hidden += self._apply(f"{block}.context", features.max((1, 2), keepdims=True))
            hidden = self._convolve(f"{block}.second", _relu(hidden))
            hidden += features
            features = _relu(hidden)
        logits = self._apply("point_logits", features).reshape(len(features), -1)
        pools = features.mean((1, 2), keepdims=True), features.max((1, 2), keepdims=True)
        summary = self._apply("summary.2", _relu(self._apply("summary.0", np.concat(pools, -1))))
        own, opposing = observations[:, :2].sum(axis=(2, 3)).T
        values = summary[:, 0, 0, 0] + self.conventions.stone_value * (own - opposing)
        if self.conventions.value == "tanh":
            values = np.tanh(values)
        return np.concat([logits, summary[:, 0, 0, 1:]], axis=1), values

    def _convolve(self, name: str, features: Array) -> Array:
        games, rows, columns, channels = features.shape
        padded = np.zeros((games, rows + 2, columns + 2, channels), np.float32)
        padded[:, 1:-1, 1:-1] = features
        # Three points of a row lie side by side in memory, so a window is three such runs.
        by_game, by_row, by_column, by_channel = padded.strides
        strides = by_game, by_row, by_column, by_row, by_channel
        return self._apply(
            name, as_strided(padded, (games, rows, columns, 3, 3 * channels), strides)
        )

    def _apply(self, name: str, inputs: Array) -> Array:
        """A layer, at each point of (games, rows, columns, ...)."""
        matrix, bias = self._layers[name]
        outputs: Array = inputs.reshape(len(inputs), -1, len(matrix)) @ matrix
        outputs += bias
        return outputs.reshape(*inputs.shape[:3], -1)


@functools.cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _relu(values: Array) -> Array:
    np.maximum(values, 0, out=values)
    return values


def _numbered(group: str, member: str, parameters: Mapping[str, Array]) -> list[str]:
    length = next(n for n in count() if f"{group}.{n}.{member}" not in parameters)
    return [f"{group}.{n}" for n in range(length)]


def _checked(parameters: Mapping[str, Array], name: str, shape: tuple[int, ...]) -> Array:
    if name not in parameters:
        raise ValueError(f"the parameter {name} is missing")
    values = parameters[name]
    if values.shape != shape or values.dtype.kind != "f":
        raise ValueError(
            f"{name} must be floats shaped {shape}, not {values.dtype} shaped {values.shape}"
        )
    with np.errstate(over="ignore"):
        values = values.astype(np.float32)
    if not np.isfinite(values).all():
        raise ValueError(f"{name} holds a number that is not finite")
    return values
