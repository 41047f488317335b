"""The policy and value of a trained `ConvNetwork`, computed by NumPy alone."""

import functools
from collections.abc import Mapping
from itertools import count

import numpy as np
from numpy.lib.stride_tricks import as_strided
from threadpoolctl import ThreadpoolController

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.support.checks import real_number

# These say only when a stalled game is stopped and how it is scored, so a network serves for any.
_FREE_OPTIONS = ("quiet_limit", "quiet_result")
_KERNEL = (3, 3)
# A batch goes through in pieces with about this many features, which stay in the processor's cache.
_FEATURES_AT_ONCE = 1 << 15


class Network:
    """The parameters of a `ConvNetwork` under PyTorch's names, and the game that they are for."""

    stone_value = 0.0
    # Where values count stones, a search weighs a lead of this many as it would weigh a win.
    _stones_a_result = 4

    def __init__(self, game: Game, parameters: Mapping[str, Array], stone_value: float = 0) -> None:
        self.game, self.stone_value = game, real_number("stone_value", stone_value, 0, 1)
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

    @property
    def depth(self) -> tuple[int, int]:
        """Its plain layers and its blocks."""
        return len(self._convolutions), len(self._blocks)

    @property
    def _input_planes(self) -> int:
        return len(self.game.planes)

    def parameters(self) -> dict[str, Array]:
        """As they were given."""
        found = {}
        for name, (outputs, inputs, *window) in self._shapes().items():
            matrix, found[f"{name}.bias"] = self._layers[name]
            weight = np.moveaxis(matrix.T.reshape(outputs, *window, inputs), -1, 1)
            found[f"{name}.weight"] = np.ascontiguousarray(weight)
        return found

    def _shapes(self) -> dict[str, tuple[int, ...]]:
        """Each layer's weights, as (outputs, inputs, ...)."""
        channels, square = self.channels, (self.channels, self.channels)
        shapes: dict[str, tuple[int, ...]] = dict.fromkeys(self._convolutions, square + _KERNEL)
        shapes["convolutions.0"] = (channels, self._input_planes, *_KERNEL)
        for block in self._blocks:
            shapes[f"{block}.first"] = shapes[f"{block}.second"] = square + _KERNEL
            shapes[f"{block}.context"] = square
        return shapes | {
            "point_logits": (1, channels, 1, 1),
            "summary.0": (channels, 2 * channels),
            "summary.2": (1 + self.game.traits.extra_actions, channels),
        }

    def difference_from(self, game: Game) -> tuple[str, str] | None:
        """The first thing that makes `game` another game: as it is here, and as it is there."""
        if not isinstance(game, type(self.game)):
            return type(self.game).__name__, type(game).__name__
        theirs = game.options
        for name, ours in self.game.options.items():
            if name not in _FREE_OPTIONS and theirs[name] != ours:
                return f"{name}={ours!r}", f"{name}={theirs[name]!r}"
        return None

    @property
    def value_scale(self) -> float:
        return min(1.0, self._stones_a_result * self.stone_value) or 1.0

    def compile(self) -> None:
        """Do now whatever would hold up the first evaluation."""

    def evaluate(self, observations: Array) -> tuple[Array, Array]:
        """For a batch of any size: finite logits, and values from -1 to 1."""
        games, actions = len(observations), self.game.action_count
        logits, values = np.empty((games, actions), np.float32), np.empty(games, np.float32)
        at_once = max(1, _FEATURES_AT_ONCE // (actions * self.channels))
        # Products this small gain little from threads, which wait long for a core that is busy.
        # A network that overflows must still move legally.
        with _thread_pools().limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
            for start in range(0, games, at_once):
                piece = slice(start, start + at_once)
                logits[piece], values[piece] = self.logits_and_values(observations[piece])
        return np.nan_to_num(logits, copy=False), np.nan_to_num(values).clip(-1, 1)

    def logits(self, observations: Array) -> Array:
        return self.logits_and_values(observations)[0]

    def logits_and_values(self, observations: Array) -> tuple[Array, Array]:
        """From (games, planes, rows, columns) to (games, actions) and (games,).

        Each game has its own matrix products, so the rest of the batch cannot change its rounding.
        """
        features = np.moveaxis(observations, 1, -1)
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
        values = summary[:, 0, 0, 0]
        if self.stone_value:  # it predicts the gains to come, and a search compares whole lines
            own, opposing = observations[:, :2].sum(axis=(2, 3)).T
            values = np.tanh(values + self.stone_value * (own - opposing))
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
