"""A patch: 16 x 16 points of a bitboard as one value, which fits a vector register.

Kernels combine patches with `&`, `|`, `^` and `~`, and so ask a question of every point at once.
One patch covers a board of up to 16 a side. A larger board takes four, which overlap so that each
sees five points around the quarter that it answers for. Callable only in kernels.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.compiled.vectors import BITBOARD_ROWS, WORD_BITS, repeat
from jiumoku.envs.core.board import COLUMN_MASK, MAX_SIDE, ROW_SHIFT, ROW_STEP, Board

Patch: TypeAlias = int
"""To mypy, which needs to know only its operators."""

_SIDE = 16
_OVERHANG, _HALF = MAX_SIDE - _SIDE, MAX_SIDE // 2
_ROW, _WIDE_ROW, _WORD = ir.IntType(_SIDE), ir.IntType(ROW_STEP), ir.IntType(WORD_BITS)
_ROWS, _WIDE_ROWS = ir.VectorType(_ROW, _SIDE), ir.VectorType(_WIDE_ROW, _SIDE)
_POINTS = ir.IntType(_SIDE * _SIDE)


def _block(rows: range, columns: range) -> list[int]:
    return [(row in rows) * sum(1 << column for column in columns) for row in range(BITBOARD_ROWS)]


# The whole of a small board, then the quarters of a large one.
_HALVES = (range(_HALF), range(_HALF, MAX_SIDE))
_QUARTERS = [_block(rows, columns) for rows in _HALVES for columns in _HALVES]
_SHARES = np.array([_block(range(_SIDE), range(_SIDE)), *_QUARTERS], np.int32)
_CORNERS = np.array([0, 0, _OVERHANG, _OVERHANG * ROW_STEP, _OVERHANG * (ROW_STEP + 1)])


def bit_vector_type(name: str, vector: ir.VectorType) -> Any:
    """A Numba type whose values are such vectors, with the operators `&`, `|`, `^` and `~`."""
    kind = type(f"{name}Type", (types.Type,), {})(name)
    register_model(type(kind))(lambda manager, own: models.PrimitiveModel(manager, own, vector))

    def type_of(*operands: Any) -> Any:
        return kind if all(operand == kind for operand in operands) else None

    def add_operator(function: Callable[..., Any], instruction: str, operands: int) -> None:
        typer = (lambda a: type_of(a)) if operands == 1 else (lambda a, b: type_of(a, b))
        type_callable(function)(lambda context: typer)
        lower_builtin(function, *[type(kind)] * operands)(
            lambda context, builder, signature, args: getattr(builder, instruction)(*args)
        )

    add_operator(operator.invert, "not_", 1)
    for symbol, instruction in (("and", "and_"), ("or", "or_"), ("xor", "xor")):
        add_operator(getattr(operator, f"__{symbol}__"), instruction, 2)
        add_operator(getattr(operator, f"__i{symbol}__"), instruction, 2)
    return kind


_PATCH = bit_vector_type("Patch", _ROWS)


def _rows_at(context: Any, builder: Any, kind: Any, bitboard: Any, corner: Any) -> tuple[Any, Any]:
    """A pointer to the rows from the corner's, and its column for each of them."""
    data = context.make_array(kind)(context, builder, bitboard).data
    first = builder.gep(data, [builder.lshr(corner, _WORD(ROW_SHIFT))])
    column = builder.trunc(builder.and_(corner, _WORD(COLUMN_MASK)), _WIDE_ROW)
    return builder.bitcast(first, _WIDE_ROWS.as_pointer()), repeat(builder, column, _SIDE)


def _declare_patch_at(typing_context: Any, bitboard: Any, corner: Any) -> Any:
    """The patch whose top left cell is `corner`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address, column = _rows_at(context, builder, bitboard, *args)
        return builder.trunc(builder.lshr(builder.load(address, align=4), column), _ROWS)

    return _PATCH(bitboard, types.int64), generate


def _declare_flip_patch(typing_context: Any, bitboard: Any, corner: Any, patch: Any) -> Any:
    """Flip a patch's points in a bitboard."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address, column = _rows_at(context, builder, bitboard, *args[:2])
        points = builder.shl(builder.zext(args[2], _WIDE_ROWS), column)
        builder.store(builder.xor(builder.load(address, align=4), points), address, align=4)

    return types.none(bitboard, types.int64, patch), generate


def _declare_ahead(typing_context: Any, points: Any, step: Any) -> Any:
    """The points that have one of `points` a step away, for a constant step to a neighbour.

    It also takes a line's points as an integer, whose steps are 1 and -1.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def by_sign(number: Any, positive: Any, zero: Any, negative: Any) -> Any:
            rest = builder.select(builder.icmp_signed("<", number, _WORD(0)), negative, zero)
            return builder.select(builder.icmp_signed(">", number, _WORD(0)), positive, rest)

        def rows_on(down: int) -> Any:
            lanes = [(row + down) % (2 * _SIDE) for row in range(_SIDE)]  # the last 16 are blank
            return builder.shuffle_vector(bits, _ROWS(None), _WIDE_ROWS(lanes))

        (bits, across), one = args, _WORD(1)
        if points == _PATCH:
            down = builder.ashr(builder.add(across, one), _WORD(ROW_SHIFT))
            across = builder.sub(across, builder.shl(down, _WORD(ROW_SHIFT)))
            bits, one = by_sign(down, rows_on(1), bits, rows_on(-1)), _ROWS([1] * _SIDE)
        return by_sign(across, builder.lshr(bits, one), bits, builder.shl(bits, one))

    return points(points, types.int64), generate


def _declare_has_points(typing_context: Any, patch: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.icmp_unsigned("!=", builder.bitcast(args[0], _POINTS), _POINTS(0))

    return types.boolean(patch), generate


def _declare_take_first(typing_context: Any, patch: Any) -> Any:
    """The cell of a patch's first point, counted from its corner, and the rest of the patch."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        in_use = builder.bitcast(builder.icmp_unsigned("!=", args[0], _ROWS(None)), _ROW)
        row = builder.cttz(in_use, cgutils.true_bit)
        column = builder.cttz(builder.extract_element(args[0], row), cgutils.true_bit)
        cell = builder.zext(builder.add(builder.shl(row, _ROW(ROW_SHIFT)), column), _WORD)
        # Taking one from that row clears its lowest bit.
        is_first = builder.icmp_unsigned("==", _ROWS([*range(_SIDE)]), repeat(builder, row, _SIDE))
        rest = builder.and_(args[0], builder.add(args[0], builder.sext(is_first, _ROWS)))
        return context.make_tuple(builder, signature.return_type, [cell, rest])

    return types.Tuple([types.int64, patch])(patch), generate


patch_at = cast(Callable[[Array, int], Patch], intrinsic(_declare_patch_at))
flip_patch = cast(Callable[[Array, int, Patch], None], intrinsic(_declare_flip_patch))
ahead = cast(Callable[[Patch, int], Patch], intrinsic(_declare_ahead))
has_points = cast(Callable[[Patch], bool], intrinsic(_declare_has_points))
take_first = cast(Callable[[Patch], tuple[int, Patch]], intrinsic(_declare_take_first))


@inline_kernel
def parts_of(board: Board) -> tuple[int, int]:
    """The range of the numbers that stand for a board's patches."""
    return (0, 1) if max(board.rows, board.columns) <= _SIDE else (1, len(_CORNERS))


@inline_kernel
def locate(part: int) -> tuple[int, Patch]:
    """A patch's corner, and its share of the board."""
    return _CORNERS[part], patch_at(_SHARES[part], _CORNERS[part])
