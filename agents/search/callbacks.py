"""How a kernel calls a user's function, by its address, and reads the answer."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

COMPILED_SCORE = types.float64(types.CPointer(types.int8), types.intp, types.intp)


def _declare_call_compiled(typing_context: Any, address: Any, board: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(board)(context, builder, args[1]).data
        arguments = [data, *cgutils.unpack_tuple(builder, args[2])]
        kind = ir.FunctionType(ir.DoubleType(), [argument.type for argument in arguments])
        return builder.call(builder.inttoptr(args[0], kind.as_pointer()), arguments)

    return types.float64(types.int64, board, types.UniTuple(types.intp, 2)), generate


def _declare_call_interpreted(typing_context: Any, address: Any) -> Any:
    """An exception ends the kernel and all its callers. Through ctypes, it would be lost."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        python = context.get_python_api(builder)
        gil = python.gil_ensure()
        result = python.call_function_objargs(builder.inttoptr(args[0], python.pyobj), [])
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
            python.gil_release(gil)
            context.call_conv.return_exc(builder)
        score = python.float_as_double(result)
        python.decref(result)
        python.gil_release(gil)
        return score

    return types.float64(types.int64), generate


def _declare_bits_of(typing_context: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], ir.IntType(64))

    return types.int64(types.float64), generate


call_compiled = cast(Callable[..., float], intrinsic(_declare_call_compiled))
call_interpreted = cast(Callable[[int], float], intrinsic(_declare_call_interpreted))
bits_of = cast(Callable[[float], int], intrinsic(_declare_bits_of))
