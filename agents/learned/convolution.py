"""Winograd's minimal filtering F(3 x 3, 3 x 3), in the notation of Lavin and Gray (2016).

An output tile Y of 3 x 3 points comes from a filter g and an input tile d of 5 x 5:

    Y = AT (U * V) A,  where U = G g GT and V = BT d B

That takes 25 products in place of 81. Summed over the input channels, each of the 25 *terms* of
M = U * V is a product of matrices: (tiles, inputs) by (inputs, outputs).

Features are flat, point by point with their channels side by side, inside a border of zeros.

U, V and M are in words of 32 bits, whose type chooses the arithmetic. With float32 a word is a
channel. With int32, a word of U or V is two channels of int16, which one instruction multiplies and
adds. The features are then quantised as they are read, in block floating point: a position's layer
shares one step, a power of two. From there to Y nothing is rounded, and sums may wrap on the way.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple, cast

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from jiumoku.envs.compiled.kernels import kernel, separate_kernel
from jiumoku.envs.compiled.numba_internals import processor
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.compiled.vectors import repeat

OUTPUT_TILE, INPUT_TILE, TERMS = 3, 5, 25
# The sums for this many tiles and channels fit in AVX2's registers.
TILES_AT_ONCE, CHANNELS_AT_ONCE = 5, 16
# AVX-512's hold those of two such groups of channels, and it idles with fewer. No sum changes.
_TAKES_PAIRS = "+avx512f" in processor()[1]

# They come from interpolating a polynomial at 0, 1, -1, 2 and infinity.
_BT = (
    (2, -1, -2, 1, 0),
    (0, -2, -1, 1, 0),
    (0, 2, -3, 1, 0),
    (0, -1, 0, 1, 0),
    (0, 2, -1, -2, 1),
)
_AT = (1, 1, 1, 1, 0), (0, 1, -1, 2, 0), (0, 1, 1, 4, 1)
_WHOLE_G, _DENOMINATOR = np.array([(3, 0, 0), (-3, -3, -3), (-1, 1, -1), (1, 2, 4), (0, 0, 6)]), 6
_G = _WHOLE_G / _DENOMINATOR

# The largest quantised numbers with which nothing overflows. V is at most 18 times a feature, as
# none is negative, U is 81 times a weight, and Y is bounded by the sum of the weights of one sign.
_MOST_FEATURE, _MOST_WEIGHT = (2**15 - 1) // 18, (2**15 - 1) // 81
_MOST_SUM = (2**31 - 1) // (_MOST_FEATURE * _DENOMINATOR**2)

_EXPONENT = 0x7F800000  # of a float32
_FLOAT, _SHORT, _WORD = ir.FloatType(), ir.IntType(16), ir.IntType(32)


class Grid(NamedTuple):
    """A board that is filled out to whole tiles, with a border. Points are numbered with it."""

    corners: Array
    """The first point of each input tile."""
    on_board: Array
    """1 or 0 for each point."""
    columns: int

    @classmethod
    def around(cls, rows: int, columns: int) -> "Grid":
        margins = (1, 1 + -rows % OUTPUT_TILE), (1, 1 + -columns % OUTPUT_TILE)
        on_board = np.pad(np.ones((rows, columns), np.float32), margins)
        points = np.arange(on_board.size).reshape(on_board.shape)
        return cls(
            points[:rows:OUTPUT_TILE, :columns:OUTPUT_TILE].flatten(),
            on_board.ravel(),
            len(on_board.T),
        )


def transform_filters(filters: Array, g: Array = _G) -> Array:
    """U, from (..., 3, 3, inputs, outputs) to (..., TERMS, groups of outputs, inputs, a group)."""
    *layers, _, _, inputs, outputs = filters.shape
    terms = np.kron(g, g) @ filters.reshape(*layers, 9, inputs * outputs)
    grouped = terms.reshape(*layers, TERMS, inputs, outputs // CHANNELS_AT_ONCE, CHANNELS_AT_ONCE)
    return grouped.swapaxes(-2, -3)


def quantise_filters(filters: Array) -> tuple[Array, Array]:
    """U with two inputs in each int32, and by output channel the scale that turns Y into floats."""
    *layers, _, _, inputs, outputs = filters.shape
    weights = filters.reshape(*layers, 9 * inputs, outputs)
    largest = np.abs(weights).max(-2, keepdims=True, initial=np.finfo(np.float32).tiny)
    weights = weights / largest
    one_sign = (np.abs(weights).sum(-2, keepdims=True) + np.abs(weights.sum(-2, keepdims=True))) / 2
    room = _MOST_SUM - 9 * inputs / 2  # rounding may add a half to each
    steps = np.maximum(1 / _MOST_WEIGHT, one_sign / room)
    whole = np.rint(weights / steps).reshape(*layers, 3, 3, inputs // 2, 2, outputs)
    # The transform is linear and exact, so it can take both halves of a word at once.
    words = transform_filters(whole[..., 0, :] + 2.0**16 * whole[..., 1, :].astype(float), _WHOLE_G)
    words = words.astype(np.int32)
    words += (words & 2**15) << 1  # what a negative half borrowed
    return words, (largest * steps / _DENOMINATOR**2)[..., 0, :]


def _like(item: Any, vector: Any) -> Any:
    return ir.VectorType(item, vector.type.count)


class _Emitter:
    """Writes an intrinsic's instructions. Its arguments are a tuple of arrays, and one of sizes."""

    def __init__(self, context: Any, builder: Any, signature: Any, args: Any) -> None:
        self.builder = builder
        arrays = zip(signature.args[0], cgutils.unpack_tuple(builder, args[0]), strict=True)
        self.arrays = [
            context.make_array(kind)(context, builder, array).data for kind, array in arrays
        ]
        self.sizes = cgutils.unpack_tuple(builder, args[1])
        self.is_quantised = any(array.dtype == types.int32 for array in signature.args[0])
        self.lanes = 8 if self.is_quantised and not _TAKES_PAIRS else CHANNELS_AT_ONCE

    def at(self, data: Any, *steps: tuple[Any, Any]) -> Any:
        """The address after some steps, each a count and a stride."""
        for step in steps:
            count, stride = (ir.IntType(64)(n) if isinstance(n, int) else n for n in step)
            data = self.builder.gep(data, [self.builder.mul(count, stride)])
        return data

    def load(self, address: Any, lanes: int = 0) -> Any:
        kind = ir.VectorType(address.type.pointee, lanes or self.lanes)
        return self.builder.load(self.builder.bitcast(address, kind.as_pointer()), align=4)

    def load_repeated(self, address: Any, lanes: int = 0) -> Any:
        return repeat(self.builder, self.builder.load(address), lanes or self.lanes)

    def store(self, address: Any, vector: Any) -> None:
        self.builder.store(vector, self.builder.bitcast(address, vector.type.as_pointer()), align=4)

    def larger(self, left: Any, right: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(">", left, right), left, right)

    def add_product(self, total: Any, left: Any, right: Any) -> Any:
        builder, fused = self.builder, ("contract",)
        if self.is_quantised:
            return builder.add(total, builder.mul(left, right))
        return builder.fadd(total, builder.fmul(left, right, flags=fused), flags=fused)

    def add_pairs(self, total: Any, left: Any, right: Any) -> Any:
        """Adds the products of both halves of each word: x86's pmaddwd, or VNNI's vpdpwssd."""
        builder, count = self.builder, 2 * self.lanes
        halves = [builder.bitcast(words, ir.VectorType(_SHORT, count)) for words in (left, right)]
        products = builder.mul(*(builder.sext(half, _like(_WORD, half)) for half in halves))
        even, odd = (
            builder.shuffle_vector(products, products, total.type(list(range(first, count, 2))))
            for first in (0, 1)
        )
        return builder.add(total, builder.add(even, odd))

    def load_quantised(self, address: Any, rounder: Any) -> Any:
        """Twice as many features as `load` gives, as int16."""
        sums = self.builder.fadd(self.load(address, rounder.type.count), rounder)
        return self.builder.trunc(
            self.builder.bitcast(sums, _like(_WORD, sums)), _like(_SHORT, sums)
        )

    def transform(self, matrix: Sequence[Sequence[int]], square: list[list[Any]]) -> list[Any]:
        """`matrix @ square @ matrix.T`, row by row."""
        for _ in range(2):
            square = [[self._mix(factors, row) for row in square] for factors in matrix]
        return [vector for row in square for vector in row]

    def _mix(self, factors: Sequence[int], vectors: list[Any]) -> Any:
        kind = vectors[0].type
        total = kind([0 if self.is_quantised else -0.0] * kind.count)  # LLVM knows it adds nothing
        for factor, vector in zip(factors, vectors, strict=True):
            if factor:
                total = self.add_product(total, vector, kind([factor] * kind.count))
        return total


def _intrinsic(write: Callable[[_Emitter], None]) -> Callable[..., None]:
    def declare(typing_context: Any, arrays: Any, sizes: Any) -> Any:
        return types.none(arrays, sizes), lambda *arguments: write(_Emitter(*arguments))

    declare.__name__ = write.__name__
    return cast(Callable[..., None], intrinsic(declare))


@_intrinsic
def _transform_input(code: _Emitter) -> None:
    """V = BT d B, for one tile."""
    (tile, terms), (words, by_row, by_point, by_term, step) = code.arrays, code.sizes
    builder, load, channels_a_word = code.builder, code.load, 1
    if code.is_quantised:
        # A float of this size counts steps in its last bits, so adding it rounds to them.
        rounder = repeat(builder, builder.fmul(step, _FLOAT(1.5 * 2**23)), 2 * code.lanes)
        load, channels_a_word = partial(code.load_quantised, rounder=rounder), 2
    with cgutils.for_range_slice(builder, words.type(0), words, words.type(code.lanes)) as (
        word,
        _,
    ):
        first = code.at(tile, (word, channels_a_word))
        square = [
            [
                load(code.at(first, (row, by_row), (column, by_point)))
                for column in range(INPUT_TILE)
            ]
            for row in range(INPUT_TILE)
        ]
        for term, vector in enumerate(code.transform(_BT, square)):
            code.store(code.at(terms, (term, by_term), (word, 1)), vector)


def _write_products(code: _Emitter, groups: int) -> None:
    """One term of M = U * V, for TILES_AT_ONCE tiles and so many groups of output channels."""
    (terms, filters, products), (words, by_tile), builder = code.arrays, code.sizes, code.builder
    places = list(product(range(TILES_AT_ONCE), range(0, groups * CHANNELS_AT_ONCE, code.lanes)))
    zero = ir.VectorType(products.type.pointee, code.lanes)(None)
    sums = [cgutils.alloca_once_value(builder, zero) for _ in places]
    add = code.add_pairs if code.is_quantised else code.add_product
    with cgutils.for_range(builder, words) as loop:
        for (tile, channel), total in zip(places, sums, strict=True):
            term = code.load_repeated(code.at(terms, (tile, by_tile), (loop.index, 1)))
            lane = channel % CHANNELS_AT_ONCE
            steps = (loop.index, CHANNELS_AT_ONCE), (words, channel - lane), (lane, 1)
            builder.store(
                add(builder.load(total), term, code.load(code.at(filters, *steps))), total
            )
    for (tile, channel), total in zip(places, sums, strict=True):
        code.store(code.at(products, (tile, by_tile), (channel, 1)), builder.load(total))


@_intrinsic
def _multiply(code: _Emitter) -> None:
    _write_products(code, 1)


@_intrinsic
def _multiply_pair(code: _Emitter) -> None:
    _write_products(code, 2)


@_intrinsic
def _transform_output(code: _Emitter) -> None:
    """relu(AT M A + bias + residual) for one tile, and 0 off the board. It raises the maxima."""
    (width, columns, by_term, step), builder, (on_board, *arrays) = (
        code.sizes,
        code.builder,
        code.arrays,
    )
    by_row = builder.mul(columns, width)
    with cgutils.for_range_slice(builder, width.type(0), width, width.type(code.lanes)) as (
        first,
        _,
    ):
        products, scales, bias, residual, target, maxima = (code.at(a, (first, 1)) for a in arrays)
        terms = [code.load(code.at(products, (term, by_term))) for term in range(TERMS)]
        square = [terms[start : start + INPUT_TILE] for start in range(0, TERMS, INPUT_TILE)]
        outputs, largest = code.transform(_AT, square), code.load(maxima)
        if code.is_quantised:
            scale = builder.fmul(code.load(scales), repeat(builder, step, code.lanes))
            outputs = [builder.fmul(builder.sitofp(y, scale.type), scale) for y in outputs]
        for point, vector in enumerate(outputs):
            row, column = 1 + point // OUTPUT_TILE, 1 + point % OUTPUT_TILE
            steps = (row, by_row), (column, width)
            total = builder.fadd(vector, code.load(bias))
            total = builder.fadd(total, code.load(code.at(residual, *steps)))
            is_kept = code.load_repeated(code.at(on_board, (row, columns), (column, 1)))
            total = builder.fmul(code.larger(total, total.type(None)), is_kept)
            code.store(code.at(target, *steps), total)
            largest = code.larger(total, largest)
        code.store(maxima, largest)


class Layer(NamedTuple):
    filters: Array
    """U, from `transform_filters` or `quantise_filters`."""
    scales: Array
    """From the latter."""
    bias: Array
    residual: Array
    """Features to add, which may be the target."""


@kernel
def _take_step(maxima: Array) -> float:
    """The least power of two that quantises features with these maxima, which it clears."""
    largest = np.float32(0)
    for channel in range(len(maxima)):
        largest, maxima[channel] = max(largest, maxima[channel]), 0
    bits = np.float32(largest * (2 / _MOST_FEATURE)).view(np.int32)
    return np.int32(bits & _EXPONENT).view(np.float32)


@separate_kernel
def convolve(
    layer: Layer, source: Array, target: Array, maxima: Array, grid: Grid, scratch: Array
) -> None:
    """`target = relu(filters * source + bias + residual)`.

    `maxima` has each channel's: the source's before, and the target's after. `scratch` is
    (2, TERMS, TILES_AT_ONCE, width), of the filters' type, and all features have `width` channels.
    """
    u, v, m, width = layer.filters, scratch[0], scratch[1], scratch.shape[3]
    (groups, words), step = u.shape[1:3], _take_step(maxima)
    paired = groups - groups % 2 if _TAKES_PAIRS else 0
    by_row, by_term = grid.columns * width, TILES_AT_ONCE * width
    for first in range(0, len(grid.corners), TILES_AT_ONCE):
        corners = grid.corners[first : first + TILES_AT_ONCE]
        for tile, corner in enumerate(corners):
            d = source[corner * width :]
            _transform_input((d, v[0, tile]), (words, by_row, width, by_term, step))
        for term in range(TERMS):
            for group in range(0, paired, 2):
                products = m[term, 0, group * CHANNELS_AT_ONCE :]
                _multiply_pair((v[term], u[term, group], products), (words, width))
            for group in range(paired, groups):
                products = m[term, 0, group * CHANNELS_AT_ONCE :]
                _multiply((v[term], u[term, group], products), (words, width))
        for tile, corner in enumerate(corners):
            start = corner * width
            inputs = grid.on_board[corner:], m[0, tile], layer.scales, layer.bias
            arrays = *inputs, layer.residual[start:], target[start:], maxima
            _transform_output(arrays, (width, grid.columns, by_term, step))
