"""Winograd's minimal filtering F(3 x 3, 3 x 3), in the notation of Lavin and Gray (2016).

An output tile Y of 3 x 3 points comes from a filter g and an input tile d of 5 x 5:

    Y = AT (U * V) A,  where U = G g GT and V = BT d B

That takes 25 products in place of 81. Summed over the input channels, each of the 25 *terms* of
M = U * V is a product of matrices: (tiles, inputs) by (inputs, outputs).

Features are flat, point by point with their channels side by side, inside a border of zeros.

U, V and M are in words of 32 bits, whose type chooses the arithmetic. With float32, a word is a
channel. With int32, a word of U or V is two channels of int16, which one instruction multiplies and
adds. The features are then quantised as they are read, in block floating point: all of a position's
layer shares one step, a power of two. From there to Y nothing is rounded, though sums may wrap on
the way, so the result is the same on every processor.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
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
# The sums for this many tiles and a group of channels fit in AVX2's registers.
TILES_AT_ONCE, GROUP = 5, 16
# AVX-512's hold those of two groups, and it idles with fewer. No sum changes.
_HAS_AVX512 = "+avx512f" in processor()[1]
_BY_TERM, _BY_GROUP = TILES_AT_ONCE * GROUP, TERMS * TILES_AT_ONCE * GROUP  # in V and M

# They come from interpolating a polynomial at 0, 1, -1, 2 and infinity.
_BT_FACTORS = (
    ((2, 1, 0, 0, 0), (0, 1, -1, 0, 0), (0, 1, 0, 3, 0), (0, 1, 0, 0, 0), (0, -2, 0, 0, 1)),
    ((1, 0, -1, 0, 0), (0, -1, 0, 1, 0), (0, 1, 1, 0, 0), (0, 1, -1, 0, 0), (0, 0, -1, 0, 1)),
)
_BT = np.matmul(*_BT_FACTORS).tolist()  # its factors take fewer sums, but round floats differently
_AT = (1, 1, 1, 1, 0), (0, 1, -1, 2, 0), (0, 1, 1, 4, 1)
_WHOLE_G = np.array([(3, 0, 0), (-3, -3, -3), (-1, 1, -1), (1, 2, 4), (0, 0, 6)], np.float32)
_DENOMINATOR = 6
_G = _WHOLE_G.astype(float) / _DENOMINATOR

# The largest quantised numbers with which nothing overflows. V is at most 18 times a feature, as
# none is negative, and Y is bounded by the sum of a filter's weights of one sign.
_MOST_FEATURE = (2**15 - 1) // 18
_MOST_SUM = (2**31 - 1) // (_MOST_FEATURE * _DENOMINATOR**2)
_MOST_GROWTH = 81  # from a weight to a term of U

_EXPONENT = 0x7F800000  # of a float32
_SHORT, _WORD = ir.IntType(16), ir.IntType(32)
_PMADDWD = {  # by a vector's words
    8: ("+avx2", "llvm.x86.avx2.pmadd.wd"),
    16: ("+avx512bw", "llvm.x86.avx512.pmaddw.d.512"),
}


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
    return terms.reshape(*layers, TERMS, inputs, outputs // GROUP, GROUP).swapaxes(-2, -3)


def paired_channels(width: int) -> Array:
    """Their order in words: one from each half of a group, which AVX2 packs with no shuffle."""
    return np.arange(width).reshape(-1, 2, GROUP // 2).swapaxes(1, 2).ravel()


def quantise_filters(filters: Array) -> tuple[Array, Array]:
    """U with two inputs in each word, and by output channel the scale that turns Y into floats.

    Each output's weights are rounded to the finest step with which neither U nor Y can overflow.
    """
    *layers, _, _, inputs, outputs = filters.shape
    weights = filters.reshape(*layers, 9 * inputs, outputs)
    largest = np.abs(weights).max(-2, keepdims=True, initial=np.finfo(np.float32).tiny)
    weights = weights / largest
    # U is measured on whole numbers, whose sums no library rounds in a way of its own.
    trial = transform_filters(np.rint(2**12 * weights).reshape(filters.shape), _WHOLE_G)
    peak = (np.abs(trial).max(-4).max(-2).reshape(largest.shape) + _MOST_GROWTH) / 2**12
    one_sign = (np.abs(weights).sum(-2, keepdims=True) + np.abs(weights.sum(-2, keepdims=True))) / 2
    # With room for rounding, which may add a half to each weight.
    steps = np.maximum(peak / (2**15 - _MOST_GROWTH), one_sign / (_MOST_SUM - 9 * inputs / 2))
    whole = np.zeros(
        (*layers, 3, 3, inputs + -inputs % 4, outputs), np.float32
    )  # two words or more
    whole[..., :inputs, :] = np.rint(weights / steps).reshape(filters.shape)
    low, high = (transform_filters(whole[..., half::2, :], _WHOLE_G) for half in (0, 1))
    words = (low.astype(np.int32) & 0xFFFF) | (high.astype(np.int32) << 16)
    return words, (largest * steps / _DENOMINATOR**2)[..., 0, :]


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
        self.lanes = GROUP // 2 if self.is_quantised and not _HAS_AVX512 else GROUP

    @contextmanager
    def loop(self, stop: Any, step: int = 1, start: Any = None) -> Iterator[Any]:
        """As over a `range`, which must not be empty."""
        builder, start = self.builder, start or stop.type(0)
        builder.assume(builder.icmp_signed("<", start, stop))
        with cgutils.for_range_slice(builder, start, stop, stop.type(step)) as (index, _):
            yield index

    def at(self, data: Any, *steps: tuple[Any, Any]) -> Any:
        """The address after some steps, each a count and a stride."""
        for step in steps:
            count, stride = (ir.IntType(64)(n) if isinstance(n, int) else n for n in step)
            data = self.builder.gep(data, [self.builder.mul(count, stride)])
        return data

    def at_word(self, terms: Any, word: Any) -> Any:
        """In V or M."""
        group = word.type(GROUP)
        steps = (self.builder.udiv(word, group), _BY_GROUP), (self.builder.urem(word, group), 1)
        return self.at(terms, *steps)

    def tile(self, data: Any, by_point: Any, corner: Any, columns: Any, side: range) -> list[Any]:
        """The addresses of its points, row by row."""
        first, by_row = self.at(data, (corner, by_point)), self.builder.mul(columns, by_point)
        return [
            self.at(first, (row, by_row), (column, by_point)) for row in side for column in side
        ]

    def load(self, address: Any, vectors: int = 1) -> Any:
        kind = ir.VectorType(address.type.pointee, vectors * self.lanes)
        return self.builder.load(self.builder.bitcast(address, kind.as_pointer()), align=4)

    def load_repeated(self, address: Any) -> Any:
        return repeat(self.builder, self.builder.load(address), self.lanes)

    def load_quantised(self, address: Any, step: Any) -> Any:
        """Two vectors of features as one of int16, in the order of `paired_channels`."""
        builder, count, words = self.builder, 2 * self.lanes, ir.VectorType(_WORD, self.lanes)
        # A float of this size counts steps in its last bits, so adding it rounds to them.
        rounder = repeat(builder, builder.fmul(step, step.type(1.5 * 2**23)), count)
        sums = builder.fadd(self.load(address, vectors=2), rounder)
        low, high = self._unzip(
            builder.bitcast(sums, ir.VectorType(_WORD, count)), paired_channels(count)
        )
        low, high = builder.and_(low, words(0xFFFF)), builder.shl(high, words(16))
        return builder.bitcast(builder.or_(low, high), ir.VectorType(_SHORT, count))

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
        """Adds the products of both halves of each word. With VNNI, that is one instruction."""
        builder, count = self.builder, 2 * self.lanes
        halves = [builder.bitcast(words, ir.VectorType(_SHORT, count)) for words in (left, right)]
        feature, name = _PMADDWD[self.lanes]
        if feature in processor()[1]:  # older LLVMs do not find it in the portable form
            signature = ir.FunctionType(total.type, [half.type for half in halves])
            pmaddwd = cgutils.get_or_insert_function(builder.module, signature, name)
            return builder.add(total, builder.call(pmaddwd, halves))
        wide = ir.VectorType(_WORD, count)
        products = builder.mul(*(builder.sext(half, wide) for half in halves))
        return builder.add(total, builder.add(*self._unzip(products, np.arange(count))))

    def transform(self, square: list[Any], *factors: Sequence[Sequence[int]]) -> list[Any]:
        """`matrix @ square @ matrix.T`, for the product of the factors. Squares are flat."""
        for _ in range(2):
            rows = [square[at : at + INPUT_TILE] for at in range(0, len(square), INPUT_TILE)]
            mixed = [self._apply(factors, row) for row in rows]
            square = [vector for column in zip(*mixed, strict=True) for vector in column]
        return square

    def _apply(self, factors: Sequence[Sequence[Sequence[int]]], vectors: list[Any]) -> list[Any]:
        for matrix in reversed(factors):
            vectors = [self._mix(row, vectors) for row in matrix]
        return vectors

    def _mix(self, amounts: Sequence[int], vectors: list[Any]) -> Any:
        kind = vectors[0].type
        total = kind(0 if self.is_quantised else -0.0)  # which LLVM knows to add nothing
        for amount, vector in zip(amounts, vectors, strict=True):
            if amount:
                total = self.add_product(total, vector, kind(amount))
        return total

    def _unzip(self, vector: Any, order: Array) -> list[Any]:
        """The lanes that are first in each pair of that order, and those that are second."""
        picks = (ir.VectorType(_WORD, self.lanes)(order[half::2].tolist()) for half in (0, 1))
        return [self.builder.shuffle_vector(vector, vector, lanes) for lanes in picks]


def _intrinsic(write: Callable[[_Emitter], None]) -> Callable[..., None]:
    def declare(typing_context: Any, arrays: Any, sizes: Any) -> Any:
        return types.none(arrays, sizes), lambda *arguments: write(_Emitter(*arguments))

    declare.__name__ = write.__name__
    return cast(Callable[..., None], intrinsic(declare))


@_intrinsic
def _transform_input(code: _Emitter) -> None:
    """V = BT d B, for some tiles."""
    (corners, features, terms), (tiles, words, columns, width, step) = code.arrays, code.sizes
    load = partial(code.load_quantised, step=step) if code.is_quantised else code.load
    channels_a_word, factors = (2, _BT_FACTORS) if code.is_quantised else (1, (_BT,))
    with code.loop(words, code.lanes) as word, code.loop(tiles) as tile:
        source = code.at(features, (word, channels_a_word))
        corner = code.builder.load(code.at(corners, (tile, 1)))
        d = [load(point) for point in code.tile(source, width, corner, columns, range(INPUT_TILE))]
        v = code.at(code.at_word(terms, word), (tile, GROUP))
        for term, vector in enumerate(code.transform(d, *factors)):
            code.store(code.at(v, (term, _BY_TERM)), vector)


def _write_products(code: _Emitter, groups: int) -> None:
    """One term of M = U * V, for TILES_AT_ONCE tiles and so many groups of output channels."""
    (filters, terms, products), (term, first, words) = code.arrays, code.sizes
    builder, add = code.builder, code.add_pairs if code.is_quantised else code.add_product
    places = product(range(TILES_AT_ONCE), range(groups), range(0, GROUP, code.lanes))
    zero = ir.VectorType(products.type.pointee, code.lanes)(None)
    sums = {place: cgutils.alloca_once_value(builder, zero) for place in places}

    def add_word(start: Any, word: Any) -> None:
        u = code.at(filters, (start, GROUP), (word, GROUP))
        v = code.at(code.at_word(terms, start), (term, _BY_TERM), (word, 1))
        for (tile, group, lane), total in sums.items():
            left = code.load_repeated(code.at(v, (tile, GROUP)))
            right = code.load(code.at(u, (words, group * GROUP), (lane, 1)))
            builder.store(add(builder.load(total), left, right), total)

    add_word(words.type(0), 0)  # outside the loop, where LLVM sees that it adds to zero
    with code.loop(words, GROUP) as start:
        rest, most = builder.sub(words, start), words.type(GROUP)
        stop = builder.select(builder.icmp_signed("<", rest, most), rest, most)
        done = builder.zext(cgutils.is_null(builder, start), start.type)
        with code.loop(stop, start=done) as word:
            add_word(start, word)
    m = code.at(products, (first, _BY_GROUP), (term, _BY_TERM))
    for (tile, group, lane), total in sums.items():
        code.store(code.at(m, (group, _BY_GROUP), (tile, GROUP), (lane, 1)), builder.load(total))


@_intrinsic
def _multiply(code: _Emitter) -> None:
    _write_products(code, 1)


@_intrinsic
def _multiply_pair(code: _Emitter) -> None:
    _write_products(code, 2)


@_intrinsic
def _transform_output(code: _Emitter) -> None:
    """relu(AT M A + bias + residual) for some tiles, and 0 off the board. It raises the maxima."""
    corners, products, on_board, *by_channel = code.arrays
    (tiles, columns, width, by_residual, step), builder = code.sizes, code.builder
    with code.loop(width, code.lanes) as channel, code.loop(tiles) as tile:
        scales, biases, maxima, residual, target = (
            code.at(data, (channel, 1)) for data in by_channel
        )
        m = code.at(code.at_word(products, channel), (tile, GROUP))
        y = code.transform([code.load(code.at(m, (term, _BY_TERM))) for term in range(TERMS)], _AT)
        if code.is_quantised:
            scale = builder.fmul(code.load(scales), repeat(builder, step, code.lanes))
            y = [builder.fmul(builder.sitofp(sums, scale.type), scale) for sums in y]
        corner, inner = builder.load(code.at(corners, (tile, 1))), range(1, 1 + OUTPUT_TILE)
        boards = (residual, by_residual), (on_board, width.type(1)), (target, width)
        points = (code.tile(*board, corner, columns, inner) for board in boards)
        bias, largest = code.load(biases), code.load(maxima)
        for sums, addend, is_kept, place in zip(y, *points, strict=True):
            total = builder.fadd(builder.fadd(sums, bias), code.load(addend))
            total = builder.fmul(code.larger(total, total.type(None)), code.load_repeated(is_kept))
            code.store(place, total)
            largest = code.larger(total, largest)
        code.store(maxima, largest)


class Layer(NamedTuple):
    filters: Array
    """U, from `transform_filters` or `quantise_filters`."""
    scales: Array
    """From the latter."""
    bias: Array
    residual: Array
    """Features to add, which may be the target, or else one point's for all."""


@kernel
def _take_step(maxima: Array) -> np.float32:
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

    `maxima` has each channel's: the source's before, and the target's after. `scratch` is V and M,
    of the filters' type: (2, groups, TERMS, TILES_AT_ONCE, GROUP). A group may be read past the end
    of `source`.
    """
    u, v, m, width, columns = layer.filters, scratch[0], scratch[1], len(maxima), grid.columns
    (groups, words), step = u.shape[1:3], _take_step(maxima)
    paired = groups - groups % 2 if _HAS_AVX512 else 0
    by_residual = width if len(layer.residual) == len(target) else 0
    arrays = m, grid.on_board, layer.scales, layer.bias, maxima, layer.residual, target
    for first in range(0, len(grid.corners), TILES_AT_ONCE):
        corners = grid.corners[first : first + TILES_AT_ONCE]
        _transform_input((corners, source, v), (len(corners), words, columns, width, step))
        for term in range(TERMS):
            for group in range(0, paired, 2):
                _multiply_pair((u[term, group], v, m), (term, group, words))
            for group in range(paired, groups):
                _multiply((u[term, group], v, m), (term, group, words))
        _transform_output((corners, *arrays), (len(corners), columns, width, by_residual, step))
