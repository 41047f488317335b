"""The networks that `jiumoku train` makes, computed by a kernel, which rounds unlike NumPy."""

import functools
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from jiumoku.agents.learned.convolution import (
    CHANNELS_AT_ONCE,
    TERMS,
    TILES_AT_ONCE,
    Grid,
    Layer,
    convolve,
    spread_weights,
)
from jiumoku.agents.learned.inputs import input_shape, inputs_from
from jiumoku.agents.learned.network import Network
from jiumoku.envs.compiled.kernels import kernel, separate_kernel
from jiumoku.envs.compiled.structs import CACHE_LINE, Array
from jiumoku.envs.core.game import Game


class _Weights(NamedTuple):
    """With zeros for the channels that fill out the last group."""

    first: Array
    others: Array
    """The plain convolutions, then two for each block."""
    biases: Array
    # The rest are dense layers, each with its bias as a last row.
    contexts: Array
    point_logits: Array
    hidden: Array
    summary: Array
    stone_value: float


class CompiledNetwork(Network):
    """Its value, the expected result, is the `tanh` of its head plus the mover's lead in stones."""

    _stones_a_result = 12

    def __init__(self, game: Game, parameters: Mapping[str, Array], stone_value: float = 0) -> None:
        super().__init__(game, parameters, stone_value)
        self._grid = Grid.around(*game.size)

    @property
    def _input_planes(self) -> int:
        return input_shape(self.game)[0]

    def compile(self) -> None:
        compile_inference(self.game)

    def evaluate(self, observations: Array) -> tuple[Array, Array]:
        return self.logits_and_values(observations)  # which is in range, and one game at a time

    def logits_and_values(self, observations: Array) -> tuple[Array, Array]:
        planes = inputs_from(self.game, observations)
        logits = np.empty((len(planes), self.game.action_count), np.float32)
        values, width = np.empty(len(planes), np.float32), self._weights.biases.shape[1]
        boards = _aligned_zeros(4, len(self._grid.on_board) * width)
        scratch = _aligned_zeros(2, TERMS, TILES_AT_ONCE, width)
        _forward(planes, self._weights, self._grid, logits, values, boards, scratch)
        return logits, values

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_weights"}

    @functools.cached_property
    def _weights(self) -> _Weights:
        channels, planes = self.channels, self._input_planes
        width = -(-max(channels, planes) // CHANNELS_AT_ONCE) * CHANNELS_AT_ONCE
        halves = [f"{block}.{half}" for block in self._blocks for half in ("first", "second")]
        names = self._convolutions + halves
        first = np.zeros((3, 3, planes, width))
        others = np.zeros((len(names) - 1, 3, 3, width, width))
        biases = _aligned_zeros(len(names), width)
        for name, padded, bias in zip(names, [first, *others], biases, strict=True):
            matrix, bias[:channels] = self._layers[name]
            padded[:, :, : len(matrix) // 9, :channels] = matrix.reshape(3, 3, -1, channels)
        contexts = [np.vstack(self._layers[f"{block}.context"]) for block in self._blocks]
        parts = [
            spread_weights(first),
            spread_weights(others),
            biases,
            np.reshape(contexts, (-1, channels + 1, channels)),
            *(np.vstack(self._layers[it]) for it in ("point_logits", "summary.0", "summary.2")),
        ]
        return _Weights._make([*map(_aligned, parts), self.stone_value])


def _aligned_zeros(*shape: int) -> Array:
    """So that no vector lies across two cache lines."""
    memory = np.zeros(math.prod(shape) * 4 + CACHE_LINE, np.uint8)
    return np.ndarray(shape, np.float32, memory, -memory.ctypes.data % CACHE_LINE)


def _aligned(values: Array) -> Array:
    copy = _aligned_zeros(*values.shape)
    with np.errstate(over="ignore"):
        copy[...] = values
    return copy


def compile_inference(game: Game) -> None:
    inputs_from(game, np.zeros((0, *game.observation_shape)))
    _compile_forward()


@functools.cache
def _compile_forward() -> None:
    of = {axes: np.zeros((0,) * axes, np.float32) for axes in range(1, 6)}
    weights = _Weights(of[4], of[5], of[2], of[3], of[2], of[2], of[2], 0.0)
    _forward(of[4], weights, Grid.around(1, 1), of[2], of[1], of[2], of[4])


@kernel
def _dense(matrix: Array, inputs: Array, outputs: Array) -> None:
    for output, bias in enumerate(matrix[-1]):
        outputs[output] = bias
    for row in range(len(matrix) - 1):
        strength, factors = inputs[row], matrix[row]
        for output in range(len(factors)):
            outputs[output] += strength * factors[output]


@kernel
def _pool(features: Array, width: int, sums: Array, peaks: Array) -> None:
    """Over the whole grid, as features are zero off the board and never below that."""
    for channel in range(len(sums)):
        sums[channel] = peaks[channel] = 0
    for start in range(0, len(features), width):
        here = features[start:]
        for channel in range(len(sums)):
            sums[channel] += here[channel]
            peaks[channel] = max(peaks[channel], here[channel])


@separate_kernel
def _trunk(weights: _Weights, grid: Grid, boards: Array, scratch: Array) -> int:
    """From the planes in `boards[1]`. Returns which of the boards has the last features."""
    zeros, room, biases, width = boards[0], boards[3], weights.biases, scratch.shape[3]
    channels, plain = weights.hidden.shape[1], len(weights.others) - 2 * len(weights.contexts)
    convolve(Layer(weights.first, biases[0], zeros), boards[1], boards[2], grid, scratch)
    last = 2
    for number in range(plain):
        layer = Layer(weights.others[number], biases[1 + number], zeros)
        convolve(layer, boards[last], boards[3 - last], grid, scratch)
        last = 3 - last
    features, hidden = boards[last], boards[3 - last]
    bias, sums, peaks = room[:width], room[width : width + channels], room[2 * width :]
    for block in range(len(weights.contexts)):
        number = plain + 2 * block
        _pool(features, width, sums, peaks)
        _dense(weights.contexts[block], peaks, bias)
        for channel in range(channels):
            bias[channel] += biases[1 + number, channel]
        convolve(Layer(weights.others[number], bias, zeros), features, hidden, grid, scratch)
        second = Layer(weights.others[number + 1], biases[2 + number], features)
        convolve(second, hidden, features, grid, scratch)
    return last


@kernel
def _finite(number: float) -> float:
    """A network that overflows must still move legally."""
    return number if math.isfinite(number) else 0.0


@kernel
def _summarise(weights: _Weights, features: Array, width: int, area: int, room: Array) -> None:
    """Leaves the value head and any other logits at the start of `room`."""
    channels = weights.hidden.shape[1]
    pools, hidden = room[width:], room[3 * width :]
    _pool(features, width, pools[:channels], pools[channels:])
    for channel in range(channels):
        pools[channel] /= area
    _dense(weights.hidden, pools, hidden)
    for channel in range(channels):
        hidden[channel] = max(hidden[channel], 0)
    _dense(weights.summary, hidden, room)


@kernel
def _forward(
    planes: Array,
    weights: _Weights,
    grid: Grid,
    logits: Array,
    values: Array,
    boards: Array,
    scratch: Array,
) -> None:
    """Game by game, so that the features stay in the processor's cache.

    `boards` has zeros, two sets of features, and room for a few vectors.
    """
    games, depth, rows, columns = planes.shape
    width, area, channels = scratch.shape[3], rows * columns, weights.hidden.shape[1]
    for game in range(games):
        lead = 0.0
        for row in range(rows):
            for column in range(columns):
                inputs = boards[1, ((row + 1) * grid.columns + column + 1) * width :]
                for plane in range(depth):
                    inputs[plane] = planes[game, plane, row, column]
                lead += inputs[0] - inputs[1]
        features, room = boards[_trunk(weights, grid, boards, scratch)], boards[3]
        for row in range(rows):
            for column in range(columns):
                here = features[((row + 1) * grid.columns + column + 1) * width :]
                logit = weights.point_logits[channels, 0]
                for channel in range(channels):
                    logit += here[channel] * weights.point_logits[channel, 0]
                logits[game, row * columns + column] = _finite(logit)
        _summarise(weights, features, width, area, room)
        values[game] = math.tanh(_finite(room[0]) + weights.stone_value * lead)
        for action in range(area, logits.shape[1]):
            logits[game, action] = _finite(room[1 + action - area])
