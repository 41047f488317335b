"""The few machine operations that Numba has no Python spelling for. Callable only in kernels."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from jiumoku.envs.compiled.structs import Array, Struct


def _integer_operation(emit: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    def declare(typing_context: Any, bits: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return emit(builder, args[0])

        return types.int64(types.int64), generate

    return cast(Callable[[int], int], intrinsic(declare))


count_bits = _integer_operation(lambda builder, bits: builder.ctpop(bits))
trailing_zeros = _integer_operation(lambda builder, bits: builder.cttz(bits, cgutils.false_bit))
leading_zeros = _integer_operation(lambda builder, bits: builder.ctlz(bits, cgutils.false_bit))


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
    """`time.perf_counter()`. It also runs Python's signal handlers, so Ctrl-C stops the kernel."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        python = context.get_python_api(builder)
        gil = python.gil_ensure()
        check_signals = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(ir.IntType(32), []), "PyErr_CheckSignals"
        )
        with cgutils.if_unlikely(
            builder, cgutils.is_not_null(builder, builder.call(check_signals, []))
        ):
            python.gil_release(gil)
            context.call_conv.return_exc(builder)
        time = python.import_module(context.insert_const_string(builder.module, "time"))
        reading = python.call_method(time, "perf_counter")
        seconds = python.float_as_double(reading)
        python.decref(reading)
        python.decref(time)
        python.gil_release(gil)
        return seconds

    return types.float64(), generate


copy_struct = cast(Callable[[Struct, Struct], None], intrinsic(_declare_copy_struct))
prefetch = cast(Callable[[Array, int], None], intrinsic(_declare_prefetch))
read_clock = cast(Callable[[], float], intrinsic(_declare_read_clock))
