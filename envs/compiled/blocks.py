"""Arrays of flags and numbers, read a vector at a time. Callable only in kernels."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.compiled.vectors import WORD_BITS, repeat

BLOCK = 4 * WORD_BITS
NUMBERS_AT_ONCE = 32
_BYTE = ir.IntType(8)


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [start])


def _load(builder: Any, address: Any, count: int) -> Any:
    pointer = builder.bitcast(address, ir.VectorType(_BYTE, count).as_pointer())
    return builder.load(pointer, align=1)


def _reduce(builder: Any, operation: str, vector: Any) -> Any:
    item = vector.type.element
    name = f"llvm.vector.reduce.{operation}.v{vector.type.count}i{item.width}"
    declared = ir.FunctionType(item, [vector.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, declared, name), [vector])


def _declare_flagged(typing_context: Any, flags: Any, start: Any, wanted: Any) -> Any:
    """A word with a bit set for each of the 64 bytes from `start` that has a wanted flag."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = _load(builder, _address(context, builder, flags, args[0], args[1]), WORD_BITS)
        found = builder.and_(vector, repeat(builder, builder.trunc(args[2], _BYTE), WORD_BITS))
        lanes = builder.icmp_unsigned("!=", found, vector.type(None))
        return builder.bitcast(lanes, ir.IntType(WORD_BITS))

    return types.int64(flags, types.int64, types.int64), generate


def _flag_merger(count: int) -> Callable[[Array, int], int]:
    """An operation that gives every flag that any of `count` bytes has, from a start."""

    def declare(typing_context: Any, flags: Any, start: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            vector = _load(builder, _address(context, builder, flags, args[0], args[1]), count)
            return builder.zext(_reduce(builder, "or", vector), ir.IntType(WORD_BITS))

        return types.int64(flags, types.int64), generate

    return cast(Callable[[Array, int], int], intrinsic(declare))


def _declare_copy_block(typing_context: Any, target: Any, source: Any, start: Any) -> Any:
    """Copy BLOCK items from `start`, as vectors: a call to memcpy would cost as much again."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        size = BLOCK * source.dtype.bitwidth // 8
        to, from_ = (_address(context, builder, source, it, args[2]) for it in args[:2])
        for offset in range(0, size, WORD_BITS):
            part = _load(builder, cgutils.pointer_add(builder, from_, offset), WORD_BITS)
            there = cgutils.pointer_add(builder, to, offset, part.type.as_pointer())
            builder.store(part, there, align=1)

    return types.none(target, source, types.int64), generate


def _declare_largest_below(typing_context: Any, numbers: Any, start: Any, limit: Any) -> Any:
    """Of NUMBERS_AT_ONCE int32 from `start`, the largest below `limit`, or the lowest int32."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word, address = ir.IntType(32), _address(context, builder, numbers, args[0], args[1])
        kind = ir.VectorType(word, NUMBERS_AT_ONCE)
        vector = builder.load(builder.bitcast(address, kind.as_pointer()), align=4)
        limits = repeat(builder, builder.trunc(args[2], word), NUMBERS_AT_ONCE)
        lowest = kind([-(2**31)] * NUMBERS_AT_ONCE)
        kept = builder.select(builder.icmp_signed("<", vector, limits), vector, lowest)
        return builder.sext(_reduce(builder, "smax", kept), ir.IntType(WORD_BITS))

    return types.int64(numbers, types.int64, types.int64), generate


largest_below = cast(Callable[[Array, int, int], int], intrinsic(_declare_largest_below))
flagged = cast(Callable[[Array, int, int], int], intrinsic(_declare_flagged))
merge_block = _flag_merger(BLOCK)
merge_two_blocks = _flag_merger(2 * BLOCK)
copy_block = cast(Callable[[Array, Array, int], None], intrinsic(_declare_copy_block))
