"""Rows of 32 numbers as values, held in vector registers. Callable only in kernels.

Floating-point operations are never fused or reordered, so they give the same bits on any processor.
"""

from collections.abc import Callable
from typing import Any, NewType, SupportsFloat, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, register_model

from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.compiled.vectors import repeat

LANES = 32
Lanes = NewType("Lanes", object)


class _Lanes(types.Type):
    def __init__(self, item: Any) -> None:
        self.item, self.is_float = item, isinstance(item, types.Float)
        super().__init__(f"lanes of {item}")


def _model(manager: Any, kind: _Lanes) -> Any:
    vector = ir.VectorType(manager.lookup(kind.item).get_value_type(), LANES)
    return models.PrimitiveModel(manager, kind, vector)


register_model(_Lanes)(_model)


def _pointer(context: Any, builder: Any, kind: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, row).data
    return builder.bitcast(data, context.get_value_type(_Lanes(kind.dtype)).as_pointer())


def _declare_load(typing_context: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, row, args[0]), align=1)

    return _Lanes(row.dtype)(row), generate


def _declare_store(typing_context: Any, row: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[1], _pointer(context, builder, row, args[0]), align=1)

    return types.none(row, _Lanes(row.dtype)), generate


def _arithmetic(operation: str) -> Callable[[Lanes, Lanes | SupportsFloat], Lanes]:
    """An operation lane by lane. A single number on the right stands for 32 of it."""

    def declare(typing_context: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            other = args[1] if right == left else repeat(builder, args[1], LANES)
            return getattr(builder, "f" * left.is_float + operation)(args[0], other)

        return left(left, left if isinstance(right, _Lanes) else left.item), generate

    return cast(Callable[[Lanes, Lanes | SupportsFloat], Lanes], intrinsic(declare))


def _declare_where_positive(typing_context: Any, test: Any, lanes: Any) -> Any:
    """`lanes`, with zero wherever `test` is not above zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zeros = args[0].type(None)
        compare = builder.fcmp_ordered if lanes.is_float else builder.icmp_signed
        return builder.select(compare(">", args[0], zeros), args[1], zeros)

    return lanes(lanes, lanes), generate


def _converter(operation: str, item: Any) -> Callable[[Lanes], Lanes]:
    def declare(typing_context: Any, lanes: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, operation)(args[0], context.get_value_type(_Lanes(item)))

        return _Lanes(item)(lanes), generate

    return cast(Callable[[Lanes], Lanes], intrinsic(declare))


def _declare_total(typing_context: Any, lanes: Any) -> Any:
    """The sum. For floats, one half is added to the other until one number is left."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, word = args[0], ir.IntType(32)
        if not lanes.is_float:  # any order will do, and LLVM's own can fuse with a product
            kind, name = (
                vector.type.element,
                f"llvm.vector.reduce.add.v{LANES}{vector.type.element}",
            )
            signature = ir.FunctionType(kind, [vector.type])
            return builder.call(
                cgutils.get_or_insert_function(builder.module, signature, name), args
            )
        while (half := vector.type.count // 2) > 0:
            picks = (list(range(start, start + half)) for start in (0, half))
            parts = [
                builder.shuffle_vector(vector, vector, ir.VectorType(word, half)(it))
                for it in picks
            ]
            vector = builder.fadd(*parts)
        return builder.extract_element(vector, word(0))

    return lanes.item(lanes), generate


load = cast(Callable[[Array], Lanes], intrinsic(_declare_load))
store = cast(Callable[[Array, Lanes], None], intrinsic(_declare_store))
where_positive = cast(Callable[[Lanes, Lanes], Lanes], intrinsic(_declare_where_positive))
total = cast(Callable[[Lanes], float], intrinsic(_declare_total))
add, subtract, multiply = map(_arithmetic, ("add", "sub", "mul"))
widen = _converter("sext", types.int32)
to_floats = _converter("sitofp", types.float32)
to_shorts = _converter("fptosi", types.int16)


@inline_kernel
def rectify(lanes: Lanes) -> Lanes:
    """Zero in place of each negative number."""
    return where_positive(lanes, lanes)
