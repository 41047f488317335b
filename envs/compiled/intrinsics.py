"""The few machine operations that Numba has no Python spelling for. Callable only in kernels."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from jiumoku.envs.compiled.interrupts import poll
from jiumoku.envs.compiled.structs import Array, Struct


def _integer_operation(emit: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    def declare(typing_context: Any, bits: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return emit(builder, args[0])

        return types.int64(types.int64), generate

    return cast(Callable[[int], int], intrinsic(declare))


count_bits = _integer_operation(lambda builder, bits: builder.ctpop(bits))
trailing_zeros = _integer_operation(lambda builder, bits: builder.cttz(bits, cgutils.false_bit))


def _declare_copy_struct(typing_context: Any, target: Any, source: Any) -> Any:
    """Overwrite a struct. Numba's own assignment moves it byte by byte."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        size = context.get_constant(types.intp, source.size)
        cgutils.raw_memcpy(builder, args[0], args[1], size, 1)

    return types.none(source, source), generate


def _declare_prefetch(typing_context: Any, array: Any, offset: Any) -> Any:
    """Start to load the cache line so many bytes into an array. Harmless beyond its end."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address, word = cgutils.pointer_add(builder, data, args[1]), ir.IntType(32)
        declared = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        prefetch = cgutils.get_or_insert_function(builder.module, declared, "llvm.prefetch.p0")
        builder.call(prefetch, [address, word(0), word(3), word(1)])  # to read, keep near, data

    return types.none(array, types.int64), generate


def _declare_read_clock(typing_context: Any) -> Any:
    """`interrupts.poll()`: the time, or an exception that ends the kernel and all its callers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        python = context.get_python_api(builder)
        gil = python.gil_ensure()

        def checked(result: Any) -> Any:
            with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
                python.gil_release(gil)
                context.call_conv.return_exc(builder)
            return result

        name = context.insert_const_string(builder.module, poll.__module__)
        module = checked(python.import_module(name))
        reading = python.call_method(module, poll.__name__)
        python.decref(module)
        seconds = python.float_as_double(checked(reading))
        python.decref(reading)
        python.gil_release(gil)
        return seconds

    return types.float64(), generate


copy_struct = cast(Callable[[Struct, Struct], None], intrinsic(_declare_copy_struct))
prefetch = cast(Callable[[Array, int], None], intrinsic(_declare_prefetch))
read_clock = cast(Callable[[], float], intrinsic(_declare_read_clock))
