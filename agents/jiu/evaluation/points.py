"""`Points`, a set of points that fills one LLVM vector. Its operations work only in kernels.

Row `r` lies in word `r % 8` of eight, from bit `21 * (r // 8)`. A step sideways is then a shift of
every word, and a step up or down a rotation of the words. Three spare bits follow each row, so a
point moved off the board never reaches another row. A *spot* is a point's bit in the vector.
"""

from collections.abc import Callable
from typing import Any, Protocol, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.compiled.vectors import BITBOARD_ROWS, WORD_BITS, repeat
from jiumoku.envs.core.patches import bit_vector_type

WORDS = 8
ROW_BITS = 21
SPOTS = WORDS * WORD_BITS

_WORD = ir.IntType(WORD_BITS)
_VECTOR = ir.VectorType(_WORD, WORDS)
_RANKS = ir.VectorType(ir.IntType(16), WORD_BITS)


class Points(Protocol):
    def __and__(self, other: "Points") -> "Points": ...
    def __or__(self, other: "Points") -> "Points": ...
    def __xor__(self, other: "Points") -> "Points": ...
    def __invert__(self) -> "Points": ...


_POINTS = bit_vector_type("Points", _VECTOR)


def _of_points(result: Any, emit: Callable[[Any, Any], Any]) -> Any:
    def declare(typing_context: Any, points: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return emit(builder, args[0])

        return result(_POINTS), generate

    return intrinsic(declare)


def _rotate_words(builder: Any, vector: Any, by: int) -> Any:
    order = ir.VectorType(ir.IntType(32), WORDS)([(word + by) % WORDS for word in range(WORDS)])
    return builder.shuffle_vector(vector, vector, order)


def _emit_above(builder: Any, vector: Any) -> Any:
    """The word that wraps round holds the rows of the next eight."""
    return builder.lshr(_rotate_words(builder, vector, 1), _VECTOR([0] * (WORDS - 1) + [ROW_BITS]))


def _emit_below(builder: Any, vector: Any) -> Any:
    return builder.shl(_rotate_words(builder, vector, -1), _VECTOR([ROW_BITS] + [0] * (WORDS - 1)))


def _call_llvm(builder: Any, name: str, result: Any, vector: Any) -> Any:
    declared = ir.FunctionType(result, [vector.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, declared, name), [vector])


def _emit_count(builder: Any, vector: Any) -> Any:
    """Each word's count fits a byte, and processors add up bytes in one instruction."""
    counts = _call_llvm(builder, "llvm.ctpop.v8i64", _VECTOR, vector)
    narrow = builder.trunc(counts, ir.VectorType(ir.IntType(8), WORDS))
    wide = builder.zext(narrow, ir.VectorType(ir.IntType(32), WORDS))
    total = _call_llvm(builder, "llvm.vector.reduce.add.v8i32", ir.IntType(32), wide)
    return builder.zext(total, _WORD)


def _emit_used_words(builder: Any, vector: Any) -> Any:
    used = builder.icmp_unsigned("!=", vector, _VECTOR(None))
    return builder.zext(builder.bitcast(used, ir.IntType(WORDS)), _WORD)


def _declare_from_bitboard(typing_context: Any, bitboard: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(bitboard)(context, builder, args[0]).data
        eights = builder.bitcast(data, ir.VectorType(ir.IntType(32), WORDS).as_pointer())
        vector = _VECTOR(None)
        for eight in range(BITBOARD_ROWS // WORDS):
            rows = builder.zext(builder.load(builder.gep(eights, [_WORD(eight)]), align=4), _VECTOR)
            vector = builder.or_(vector, builder.shl(rows, _VECTOR([eight * ROW_BITS] * WORDS)))
        return vector

    return _POINTS(bitboard), generate


def _declare_from_word(typing_context: Any, index: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.insert_element(_VECTOR(None), args[1], args[0])

    return _POINTS(types.int64, types.int64), generate


def _declare_word_of(typing_context: Any, points: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(*args)

    return types.int64(_POINTS, types.int64), generate


def _elements(context: Any, builder: Any, kind: Any, array: Any, count: int) -> list[Any]:
    data = context.make_array(kind)(context, builder, array).data
    return [builder.load(builder.gep(data, [_WORD(index)])) for index in range(count)]


def _declare_weigh(typing_context: Any, counts: Any, weights: Any) -> Any:
    """The dot product of a tuple of integers and an int64 array, with no loop."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        total = _WORD(0)
        for index, weight in enumerate(_elements(context, builder, weights, args[1], len(counts))):
            total = builder.add(total, builder.mul(builder.extract_value(args[0], index), weight))
        return total

    return types.int64(counts, weights), generate


def _declare_spill(typing_context: Any, first: Any, second: Any, floats: Any) -> Any:
    """Write two tuples of small integers, one after the other, in a float32 array."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(floats)(context, builder, args[2]).data
        counts = [*cgutils.unpack_tuple(builder, args[0]), *cgutils.unpack_tuple(builder, args[1])]
        for index, number in enumerate(counts):
            builder.store(builder.sitofp(number, ir.FloatType()), builder.gep(data, [_WORD(index)]))

    return types.none(first, second, floats), generate


def _declare_rank_word(typing_context: Any, ranks: Any, word: Any, motifs: Any, hints: Any) -> Any:
    """Give each spot of one word, in `ranks`, the sum of the `hints` for the `motifs` that hold it.

    Both arrays are int16. A motif's word is the mask of one addition to all 64 spots.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        words = builder.bitcast(cgutils.alloca_once_value(builder, args[2]), _WORD.as_pointer())
        total = _RANKS(None)
        for index, hint in enumerate(_elements(context, builder, hints, args[3], len(motifs))):
            bits = builder.load(builder.gep(words, [builder.add(args[1], _WORD(index * WORDS))]))
            held = builder.bitcast(bits, ir.VectorType(ir.IntType(1), WORD_BITS))
            more = builder.add(total, repeat(builder, hint, WORD_BITS))
            total = builder.select(held, more, total)
        out = context.make_array(ranks)(context, builder, args[0]).data
        target = builder.gep(builder.bitcast(out, _RANKS.as_pointer()), [args[1]])
        builder.store(total, target, align=2)

    return types.none(ranks, types.int64, motifs, hints), generate


_Shift = Callable[[Points], Points]
_ONE = _VECTOR([1] * WORDS)
above: _Shift = _of_points(_POINTS, _emit_above)
below: _Shift = _of_points(_POINTS, _emit_below)
left_of: _Shift = _of_points(_POINTS, lambda builder, vector: builder.lshr(vector, _ONE))
right_of: _Shift = _of_points(_POINTS, lambda builder, vector: builder.shl(vector, _ONE))
count: Callable[[Points], int] = _of_points(types.int64, _emit_count)
# A bit for each word that holds a point, so 0 for the empty set.
used_words: Callable[[Points], int] = _of_points(types.int64, _emit_used_words)
from_bitboard = cast(Callable[[Array], Points], intrinsic(_declare_from_bitboard))
from_word = cast(Callable[[int, int], Points], intrinsic(_declare_from_word))
word_of = cast(Callable[[Points, int], int], intrinsic(_declare_word_of))
weigh = cast(Callable[[tuple[int, ...], Array], int], intrinsic(_declare_weigh))
spill = cast(Callable[[tuple[int, ...], tuple[int, ...], Array], None], intrinsic(_declare_spill))
rank_word = cast(
    Callable[[Array, int, tuple[Points, ...], Array], None], intrinsic(_declare_rank_word)
)
