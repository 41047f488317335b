"""Whole-board operations as LLVM vectors, which suit any processor. Callable only in kernels."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from jiumoku.envs.compiled.structs import Array

WORD_BITS = 64
BITBOARD_ROWS = 24
UPPER_ROWS = 16
_BYTES = ir.VectorType(ir.IntType(8), WORD_BITS)
_LANES = ir.VectorType(ir.IntType(1), WORD_BITS)
_UNALIGNED = ir.IntType(32)(1)


def _vector_at(builder: Any, data: Any, start: Any, end: Any) -> Any:
    """A pointer to the vector at `data[start]`; whether all are before `end`, and which."""
    address = builder.bitcast(builder.gep(data, [start]), _BYTES.as_pointer())
    room = builder.sub(end, start)
    inside = builder.not_(builder.shl(room.type(-1), room))  # only used for less than a word
    fits = builder.icmp_signed(">=", room, room.type(WORD_BITS))
    return address, fits, builder.bitcast(inside, _LANES)


def _call_masked(builder: Any, operation: str, result: Any, *args: Any) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    name = f"llvm.masked.{operation}.v{WORD_BITS}i8.p0"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _declare_spread_bits(typing_context: Any, bits: Any, out: Any, start: Any, end: Any) -> Any:
    """Write a word's bits as 0/1 bytes into `out[start:end]`, as far as they go, in one store."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = builder.zext(builder.bitcast(args[0], _LANES), _BYTES)
        data = context.make_array(out)(context, builder, args[1]).data
        address, fits, inside = _vector_at(builder, data, args[2], args[3])
        with builder.if_else(fits, likely=True) as (whole, part):
            with whole:
                builder.store(vector, address, align=1)
            with part:
                _call_masked(builder, "store", ir.VoidType(), vector, address, _UNALIGNED, inside)

    return types.none(types.int64, out, types.int64, types.int64), generate


def _declare_gather_bits(typing_context: Any, values: Any, start: Any) -> Any:
    """A word with a bit set for each byte from `values[start]` that is there and is not zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(values)(context, builder, args[0])
        address, fits, inside = _vector_at(builder, array.data, args[1], array.nitems)
        zeros, loaded = ir.Constant(_BYTES, None), cgutils.alloca_once(builder, _BYTES)
        with builder.if_else(fits, likely=True) as (whole, part):
            with whole:
                builder.store(builder.load(address, align=1), loaded)
            with part:
                tail = _call_masked(builder, "load", _BYTES, address, _UNALIGNED, inside, zeros)
                builder.store(tail, loaded)
        lanes = builder.icmp_unsigned("!=", builder.load(loaded), zeros)
        return builder.bitcast(lanes, ir.IntType(WORD_BITS))

    return types.int64(values, types.int64), generate


def repeat(builder: Any, number: Any, count: int) -> Any:
    index = ir.IntType(32)
    vector = builder.insert_element(ir.VectorType(number.type, count)(None), number, index(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(index, count)(None))


def _declare_pack_rows(typing_context: Any, bitboard: Any, columns: Any) -> Any:
    """The first 16 rows, of at most 16 columns, end to end in four words of four rows each."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(bitboard)(context, builder, args[0]).data
        address = builder.bitcast(data, ir.VectorType(ir.IntType(32), 16).as_pointer())
        rows, words = builder.load(address, align=4), ir.VectorType(ir.IntType(64), 4)
        packed = words(None)
        for row in range(4):
            lanes = ir.VectorType(ir.IntType(32), 4)(list(range(row, 16, 4)))
            shift = repeat(builder, builder.mul(args[1], args[1].type(row)), 4)
            part = builder.zext(builder.shuffle_vector(rows, rows, lanes), words)
            packed = builder.or_(packed, builder.shl(part, shift))
        values = [builder.extract_element(packed, args[1].type(lane)) for lane in range(4)]
        return context.make_tuple(builder, signature.return_type, values)

    return types.UniTuple(types.int64, 4)(bitboard, types.int64), generate


def square_spreader(side: int) -> Callable[[Array, Array, int], None]:
    """An operation that writes a bitboard of 8 to 16 a side as 0/1 bytes, from `out[start]`.

    With the size fixed, one shuffle brings each of 64 points the byte that holds its bit.
    """
    area = side * side

    def declare(typing_context: Any, bitboard: Any, out: Any, start: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            rows = context.make_array(bitboard)(context, builder, args[0]).data
            source = builder.load(builder.bitcast(rows, _BYTES.as_pointer()), align=4)
            plane = builder.gep(context.make_array(out)(context, builder, args[1]).data, [args[2]])
            for first in (*range(0, area - WORD_BITS, WORD_BITS), area - WORD_BITS):
                points = [divmod(first + offset, side) for offset in range(WORD_BITS)]
                picks = [4 * row + column // 8 for row, column in points]
                order = ir.VectorType(ir.IntType(32), WORD_BITS)(picks)
                bits = _BYTES([1 << column % 8 for _, column in points])
                found = builder.and_(builder.shuffle_vector(source, source, order), bits)
                ones = builder.zext(builder.icmp_unsigned("!=", found, _BYTES(None)), _BYTES)
                address = cgutils.pointer_add(builder, plane, first, _BYTES.as_pointer())
                builder.store(ones, address, align=1)

        return types.none(bitboard, out, types.int64), generate

    return cast(Callable[[Array, Array, int], None], intrinsic(declare))


def _declare_fill_bytes(typing_context: Any, out: Any, start: Any, value: Any) -> Any:
    """Set 64 bytes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        first = builder.gep(context.make_array(out)(context, builder, args[0]).data, [args[1]])
        vector = repeat(builder, builder.trunc(args[2], _BYTES.element), WORD_BITS)
        builder.store(vector, builder.bitcast(first, _BYTES.as_pointer()), align=1)

    return types.none(out, types.int64, types.int64), generate


def _rows_at(builder: Any, words: Any, rows: range) -> Any:
    vector = ir.VectorType(ir.IntType(32), len(rows))
    return builder.bitcast(builder.gep(words, [ir.IntType(32)(rows.start)]), vector.as_pointer())


def _line_mask(builder: Any, rows: range, column: Any, slope: Any) -> Any:
    """Bit `column + slope * r` of each row `r`, if the row has such a bit."""
    word = ir.IntType(32)
    vector = ir.VectorType(word, len(rows))
    first, step = (repeat(builder, builder.trunc(it, word), len(rows)) for it in (column, slope))
    columns = builder.add(first, builder.mul(step, vector(list(rows))))
    in_word = builder.icmp_unsigned("<", columns, vector([word.width] * len(rows)))
    return builder.select(in_word, builder.shl(vector([1] * len(rows)), columns), vector(None))


def _rows_in_use(builder: Any, rows: range, words: Any) -> Any:
    lanes = builder.icmp_unsigned("!=", words, words.type(None))
    bits = builder.zext(builder.bitcast(lanes, ir.IntType(len(rows))), ir.IntType(WORD_BITS))
    return builder.shl(bits, bits.type(rows.start))


def _line_gatherer(rows: range) -> Callable[[Array, int, int], int]:
    """An operation whose bit `r` is bit `column + slope * r` of row `r`, for all the `rows`."""

    def declare(typing_context: Any, bitboard: Any, column: Any, slope: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            data = context.make_array(bitboard)(context, builder, args[0]).data
            words = builder.load(_rows_at(builder, data, rows), align=4)
            on_line = builder.and_(words, _line_mask(builder, rows, *args[1:]))
            return _rows_in_use(builder, rows, on_line)

        return types.int64(bitboard, types.int64, types.int64), generate

    return cast(Callable[[Array, int, int], int], intrinsic(declare))


def _line_taker(rows: range) -> Callable[[Array, Array, int, int], int]:
    """One that gathers the points that two bitboards share, and clears them in the first."""

    def declare(typing_context: Any, stock: Any, wanted: Any, column: Any, slope: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            kinds = zip((stock, wanted), args, strict=False)
            arrays = (context.make_array(kind)(context, builder, it) for kind, it in kinds)
            addresses = [_rows_at(builder, array.data, rows) for array in arrays]
            held, asked = (builder.load(address, align=4) for address in addresses)
            asked = builder.and_(asked, _line_mask(builder, rows, *args[2:]))
            builder.store(builder.and_(held, builder.not_(asked)), addresses[0], align=4)
            return _rows_in_use(builder, rows, builder.and_(held, asked))

        return types.int64(stock, wanted, types.int64, types.int64), generate

    return cast(Callable[[Array, Array, int, int], int], intrinsic(declare))


def _declare_copy_bitboard(typing_context: Any, target: Any, source: Any) -> Any:
    """As a loop over the rows would, less its checks for overlap."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        arrays = zip(signature.args, args, strict=True)
        to, from_ = (context.make_array(kind)(context, builder, it).data for kind, it in arrays)
        cgutils.raw_memcpy(builder, to, from_, context.get_constant(types.intp, BITBOARD_ROWS), 4)

    return types.none(target, source), generate


spread_bits = cast(Callable[[int, Array, int, int], None], intrinsic(_declare_spread_bits))
fill_bytes = cast(Callable[[Array, int, int], None], intrinsic(_declare_fill_bytes))
gather_bits = cast(Callable[[Array, int], int], intrinsic(_declare_gather_bits))
# Two vectors of sizes that processors have: LLVM takes one of 24 apart, lane by lane.
gather_upper_line = _line_gatherer(range(UPPER_ROWS))
gather_lower_line = _line_gatherer(range(UPPER_ROWS, BITBOARD_ROWS))
take_upper_line = _line_taker(range(UPPER_ROWS))
take_lower_line = _line_taker(range(UPPER_ROWS, BITBOARD_ROWS))
copy_bitboard = cast(Callable[[Array, Array], None], intrinsic(_declare_copy_bitboard))
pack_rows = cast(Callable[[Array, int], tuple[int, ...]], intrinsic(_declare_pack_rows))
