"""Indexing by integers, and a struct's array fields, in a few of LLVM's instructions each.

Numba's own spell each access in dozens, which LLVM must then remove, and kernels do little else.
Numba keeps slices, arrays with gaps, and all indexing while NUMBA_BOUNDSCHECK is set.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

_TUPLES = types.Tuple, types.UniTuple


def shortcut(context: Any, function: Any, signature: Any) -> Callable[..., Any] | None:
    """What writes out this call, if it reads or sets an array by integers."""
    if function not in (operator.getitem, operator.setitem) or context.enable_boundscheck:
        return None
    array, index, *_ = signature.args
    indices = tuple(index) if isinstance(index, _TUPLES) else (index,)
    is_plain = isinstance(array, types.Array) and array.layout == "C" and array.aligned
    if not (is_plain and indices and all(isinstance(each, types.Integer) for each in indices)):
        return None
    if function is operator.getitem:
        return partial(_get_item, context, signature)
    return partial(_set_item, context, signature) if len(indices) == array.ndim else None


def array_field(context: Any, builder: Any, struct: Any, value: Any, name: str) -> Any:
    array = struct.typeof(name)
    item = context.get_data_type(array.dtype)
    data = cgutils.get_record_member(builder, value, struct.offset(name), item)
    return _view(context, builder, array, data, list(array.shape))


def _get_item(context: Any, signature: Any, builder: Any, args: Any, where: Any = None) -> Any:
    address, shape = _locate(context, signature, builder, args)
    if shape:
        return _view(context, builder, signature.return_type, address, shape)
    return context.unpack_value(builder, signature.args[0].dtype, address)


def _set_item(context: Any, signature: Any, builder: Any, args: Any, where: Any = None) -> None:
    address, _ = _locate(context, signature, builder, args)
    item = signature.args[0].dtype
    value = context.cast(builder, args[2], signature.args[2], item)
    context.pack_value(builder, item, value, address)


def _locate(context: Any, signature: Any, builder: Any, args: Any) -> tuple[Any, list[Any]]:
    """The first item's address, and the lengths of the axes that were not indexed."""
    (array, index_type, *_), (value, index, *_) = signature.args, args
    place = context.data_model_manager[array].get_field_position
    if isinstance(array, types.NestedArray):
        shape = list(array.shape)
    else:
        shape = [builder.extract_value(value, [place("shape"), axis]) for axis in range(array.ndim)]
    indices = [(index_type, index)]
    if isinstance(index_type, _TUPLES):
        indices = list(zip(index_type, cgutils.unpack_tuple(builder, index), strict=True))
    offset = None
    for axis, (kind, index) in enumerate(indices):
        index = context.cast(builder, index, kind, types.intp)
        if kind.signed:  # a negative one counts from the end
            is_negative = builder.icmp_signed("<", index, _word(0))
            index = builder.select(is_negative, builder.add(index, _word(shape[axis])), index)
        step = _word(_product(builder, index, *shape[axis + 1 :]))
        offset = step if offset is None else builder.add(offset, step)
    return builder.gep(builder.extract_value(value, place("data")), [offset]), shape[len(indices) :]


def _view(context: Any, builder: Any, array: Any, data: Any, shape: list[Any]) -> Any:
    """A contiguous array that owns nothing. What is known already is written as one constant."""
    model, size = context.data_model_manager[array], context.get_abi_sizeof(data.type.pointee)
    place = model.get_field_position
    parts: dict[tuple[int, ...], Any] = {
        (place("data"),): data,
        (place("itemsize"),): size,
        (place("nitems"),): _product(builder, *shape),
    }
    for axis, length in enumerate(shape):
        parts[place("shape"), axis] = length
        parts[place("strides"), axis] = _product(builder, size, *shape[axis + 1 :])

    def known(kind: Any, path: tuple[int, ...]) -> Any:
        if isinstance(kind, ir.LiteralStructType | ir.ArrayType):
            return kind([known(each, (*path, at)) for at, each in enumerate(kind.elements)])
        return kind(parts.pop(path) if isinstance(parts.get(path), int) else None)

    view = known(model.get_value_type(), ())
    for path, part in parts.items():
        view = builder.insert_value(view, part, path)
    return view


def _product(builder: Any, *factors: Any) -> Any:
    """Of Python's integers and LLVM's, and one of Python's if they all are."""
    product: Any = math.prod(factor for factor in factors if isinstance(factor, int))
    for factor in factors:
        if not isinstance(factor, int):
            is_one = isinstance(product, int) and product == 1
            product = factor if is_one else builder.mul(factor, _word(product))
    return product


def _word(number: Any) -> Any:
    return cgutils.intp_t(number) if isinstance(number, int) else number
