"""A network's forward pass as a kernel, with Winograd's convolutions in float32 or int16."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from jiumoku.agents.learned.convolution import (
    GROUP,
    TERMS,
    TILES_AT_ONCE,
    Grid,
    Layer,
    convolve,
    paired_channels,
    quantise_filters,
    transform_filters,
)
from jiumoku.agents.learned.network import (
    Conventions,
    Network,
    input_shape,
    inputs_from,
    layer_shapes,
)
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.lanes import LANES, add, load, multiply, store, total
from jiumoku.envs.compiled.structs import CACHE_LINE, Array
from jiumoku.envs.core.game import Game

# Observations are int8 and hints are small counts, so quantising loses nothing of them.
_MOST_INPUT = 127


class _Weights(NamedTuple):
    """Convolutions have zeros for the channels that fill out the last group."""

    input_channels: Array
    """Where each plane goes in the features."""
    input_filters: Array
    filters: Array
    """Of the other plain convolutions, then two for each block."""
    scales: Array
    biases: Array
    """Of every convolution."""
    policy_head: Array
    policy_bias: float
    # Dense layers, each with its bias as a last row.
    contexts: Array
    value_hidden: Array
    value_head: Array
    """It also gives the logits of the actions that are not points."""
    stone_value: float
    has_tanh: bool
    is_quantised: bool


class _Workspace(NamedTuple):
    # Over the grid.
    features: Array
    hidden: Array
    # Over the channels.
    zeros: Array
    pooled: Array
    """Their means, then their maxima."""
    maxima: Array
    """Of the latest features."""
    context: Array
    value_hidden: Array
    value_head: Array
    scratch: Array
    """For `convolve`."""


class CompiledNetwork(Network):
    arithmetic = "winograd"

    def compile(self) -> None:
        if "_weights" not in vars(self):  # or it has evaluated in this process
            self.evaluate(np.zeros((0, *self.game.observation_shape), np.int8))

    def evaluate(self, observations: Array) -> tuple[Array, Array]:
        planes = inputs_from(self.game, observations, self.conventions.hints)
        logits = np.empty((len(planes), self.game.action_count), np.float32)
        values, width = np.empty(len(planes), np.float32), self._weights.biases.shape[1]
        # With a point to spare, as a vector of quantised features may be read past the last.
        boards = _aligned_zeros(2, (len(self._grid.on_board) + 1) * width)
        vectors = np.zeros((6, 2 * width), np.float32)
        scratch = _aligned_zeros(2, width // GROUP, TERMS, TILES_AT_ONCE, GROUP)
        scratch = scratch.view(self._weights.filters.dtype)
        _forward(planes, self._weights, self._grid, logits, values, boards, vectors, scratch)
        return logits, values

    def __getstate__(self) -> dict[str, Any]:
        """Without the kernel's arrays. Ray would make them read-only, which is another type."""
        made = "_weights", "_grid"
        return {name: value for name, value in vars(self).items() if name not in made}

    def _order(self, width: int) -> Array:
        """That in which a convolution takes the features' channels."""
        return np.arange(width)

    def _transform(self, filters: Array) -> tuple[Array, Array]:
        """U and its scales."""
        return transform_filters(filters), np.ones_like(filters[..., 0, 0, 0, :])

    @functools.cached_property
    def _grid(self) -> Grid:
        return Grid.around(*self.game.size)

    @functools.cached_property
    def _weights(self) -> _Weights:
        channels, planes = self.channels, input_shape(self.game, self.conventions.hints)[0]
        width = -(-max(channels, planes) // GROUP) * GROUP
        halves = [f"{block}.{half}" for block in self._blocks for half in ("first", "second")]
        names = self._convolutions + halves
        input_filters = np.zeros((3, 3, planes, width), np.float32)
        filters = np.zeros((len(names) - 1, 3, 3, width, width), np.float32)
        biases = _aligned_zeros(len(names), width)
        for name, padded, bias in zip(names, [input_filters, *filters], biases, strict=True):
            matrix, bias[:channels] = self._layers[name]
            padded[:, :, : len(matrix) // 9, :channels] = matrix.reshape(3, 3, -1, channels)
        contexts = [np.vstack(self._layers[f"{block}.context"]) for block in self._blocks]
        order, (policy_head, policy_bias) = self._order(width), self._layers["point_logits"]
        first, first_scales = self._transform(input_filters)
        others, scales = self._transform(filters.take(order, -2))
        return _Weights(
            input_channels=order,
            input_filters=_aligned(first),
            filters=_aligned(others),
            scales=_aligned(np.vstack([first_scales, scales])),
            biases=biases,
            contexts=_in_lanes(np.reshape(contexts, (-1, channels + 1, channels))),
            policy_head=_in_lanes(policy_head[:, 0]),
            policy_bias=policy_bias[0],
            value_hidden=_in_lanes(np.vstack(self._layers["summary.0"])),
            value_head=_in_lanes(np.vstack(self._layers["summary.2"])),
            stone_value=float(self.conventions.stone_value),
            has_tanh=self.conventions.value == "tanh",
            is_quantised=first.dtype == np.int32,
        )


class QuantisedNetwork(CompiledNetwork):
    """Its convolutions multiply 16-bit integers. The rest, and the parameters, stay float32."""

    arithmetic = "int16"

    def _order(self, width: int) -> Array:
        return paired_channels(width)

    def _transform(self, filters: Array) -> tuple[Array, Array]:
        return quantise_filters(filters)


def _aligned_zeros(*shape: int) -> Array:
    """So that no vector lies across two cache lines."""
    memory = np.zeros(math.prod(shape) * 4 + CACHE_LINE, np.uint8)
    return np.ndarray(shape, np.float32, memory, -memory.ctypes.data % CACHE_LINE)


def _aligned(values: Array) -> Array:
    """As float32, or as int32 if they are integers."""
    copy = _aligned_zeros(*values.shape).view(f"{values.dtype.kind}4")
    with np.errstate(over="ignore"):
        copy[...] = values
    return copy


def _in_lanes(matrix: Array) -> Array:
    """With rows that zeros fill out to whole vectors."""
    padded = _aligned_zeros(*matrix.shape[:-1], -(-matrix.shape[-1] // LANES) * LANES)
    padded[..., : matrix.shape[-1]] = matrix
    return padded


def compile_inference(game: Game) -> None:
    """By the smallest network, since all share the kernel."""
    parameters: dict[str, Array] = {}
    for name, shape in layer_shapes(game, with_hints=True, channels=1, layers=1, blocks=0).items():
        parameters |= {f"{name}.weight": np.zeros(shape), f"{name}.bias": np.zeros(shape[0])}
    for kind in (CompiledNetwork, QuantisedNetwork):
        kind(game, parameters, Conventions.trained()).compile()


@kernel
def _dense(matrix: Array, inputs: Array, outputs: Array) -> None:
    for start in range(0, matrix.shape[1], LANES):
        sums = load(matrix[-1, start:])
        for row in range(len(matrix) - 1):
            sums = add(sums, multiply(load(matrix[row, start:]), inputs[row]))
        store(outputs[start:], sums)


@kernel
def _pool(work: _Workspace, channels: int, area: int) -> None:
    """Over the whole grid, as features are zero off the board."""
    width = len(work.maxima)
    for start in range(0, channels, LANES):
        sums = load(work.zeros)
        for here in range(start, len(work.features) - width, width):
            sums = add(sums, load(work.features[here:]))
        store(work.pooled[start:], sums)
    for channel in range(channels):
        work.pooled[channel] /= area
        work.pooled[channels + channel] = work.maxima[channel]


@kernel
def _point(grid: Grid, row: int, column: int) -> int:
    return (row + 1) * grid.columns + column + 1


@kernel
def _trunk(planes: Array, weights: _Weights, grid: Grid, work: _Workspace) -> None:
    """From one game's planes to `work.features`."""
    filters, scales, biases = weights.filters, weights.scales, weights.biases
    channels, plain = len(weights.value_head) - 1, len(filters) - 2 * len(weights.contexts)
    maxima, scratch = work.maxima, work.scratch
    # The plain layers go to and fro, and the last must write the features.
    source, target = (work.features, work.hidden) if plain % 2 else (work.hidden, work.features)
    _read_planes(planes, weights.input_channels, source, maxima, grid)
    layer = Layer(weights.input_filters, scales[0], biases[0], work.zeros)
    convolve(layer, source, target, maxima, grid, scratch)
    for index in range(plain):
        source, target = target, source
        layer = Layer(filters[index], scales[1 + index], biases[1 + index], work.zeros)
        convolve(layer, source, target, maxima, grid, scratch)
    for block in range(len(weights.contexts)):
        index = plain + 2 * block
        _dense(weights.contexts[block], maxima, work.context)
        for channel in range(channels):
            work.context[channel] += biases[1 + index, channel]
        layer = Layer(filters[index], scales[1 + index], work.context, work.zeros)
        convolve(layer, work.features, work.hidden, maxima, grid, scratch)
        layer = Layer(filters[index + 1], scales[2 + index], biases[2 + index], work.features)
        convolve(layer, work.hidden, work.features, maxima, grid, scratch)


@kernel
def _read_planes(
    planes: Array, channels: Array, features: Array, maxima: Array, grid: Grid
) -> None:
    width = len(maxima)
    for channel in range(width):
        maxima[channel] = _MOST_INPUT
    for plane in range(len(planes)):
        for row in range(planes.shape[1]):
            # Unsigned, or each would be tested for counting from the end.
            here = np.uint64(_point(grid, row, 0) * width + channels[plane])
            for value in planes[plane, row]:
                features[here] = value
                here += np.uint64(width)


@kernel
def _finite(number: float) -> float:
    """A network that overflows must still move legally."""
    return number if math.isfinite(number) else 0.0


@inline_kernel
def _logit(weights: _Weights, features: Array) -> float:
    logit, factors = weights.policy_bias, weights.policy_head
    if weights.is_quantised:
        for start in range(0, len(factors), LANES):
            logit += total(multiply(load(features[start:]), load(factors[start:])))
    else:  # slower, but stored networks round in this order
        for channel in range(len(weights.value_head) - 1):
            logit += features[channel] * factors[channel]
    return logit


@kernel
def _heads(planes: Array, weights: _Weights, grid: Grid, work: _Workspace, logits: Array) -> float:
    """From `work.features` to one game's logits. Returns its value."""
    _, rows, columns = planes.shape
    area, channels, lead = rows * columns, len(weights.value_head) - 1, 0.0
    for row in range(rows):
        for column in range(columns):
            here = work.features[_point(grid, row, column) * len(work.maxima) :]
            logits[row * columns + column] = _finite(_logit(weights, here))
            lead += planes[0, row, column] - planes[1, row, column]
    _pool(work, channels, area)
    _dense(weights.value_hidden, work.pooled, work.value_hidden)
    for channel in range(channels):
        work.value_hidden[channel] = max(work.value_hidden[channel], 0)
    _dense(weights.value_head, work.value_hidden, work.value_head)
    for action in range(area, len(logits)):
        logits[action] = _finite(work.value_head[1 + action - area])
    value = _finite(work.value_head[0]) + weights.stone_value * lead
    return math.tanh(value) if weights.has_tanh else max(-1.0, min(value, 1.0))


@kernel
def _forward(
    planes: Array,
    weights: _Weights,
    grid: Grid,
    logits: Array,
    values: Array,
    boards: Array,
    vectors: Array,
    scratch: Array,
) -> None:
    """Game by game, so that the features stay in the processor's cache."""
    work = _Workspace(
        zeros=vectors[5],
        features=boards[0],
        hidden=boards[1],
        pooled=vectors[0],
        maxima=vectors[4, : weights.biases.shape[1]],
        context=vectors[1],
        value_hidden=vectors[2],
        value_head=vectors[3],
        scratch=scratch,
    )
    for game in range(len(planes)):
        _trunk(planes[game], weights, grid, work)
        values[game] = _heads(planes[game], weights, grid, work, logits[game])
