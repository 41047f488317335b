"""Bitboards, flags and counts written out as 0/1 bytes, for observations and masks.

Each store is 64 bytes wide and spills into the plane that follows, so write planes in order.
The loops have fixed bounds, so that LLVM unrolls them in full: a loop of unknown length takes
longer to set up than these take to run.
"""

from typing import NamedTuple

from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.compiled.vectors import (
    WORD_BITS,
    fill_bytes,
    pack_rows,
    spread_bits,
    square_spreader,
)
from jiumoku.envs.core.board import MAX_SIDE

_MAX_WORDS = -(-MAX_SIDE * MAX_SIDE // WORD_BITS)
# On the smallest board. A plane with so many after it needs no check for the array's end.
_PLANES_UNDER_A_SPILL = 3
# The usual sizes have writers of their own.
_spread_14, _spread_15 = square_spreader(14), square_spreader(15)


class Planes(NamedTuple):
    """A flat array of `depth` planes. Given as constants, the numbers halve the work."""

    out: Array
    depth: int
    rows: int
    columns: int


@inline_kernel
def _store(planes: Planes, plane: int, offset: int, bits: int) -> None:
    area = planes.rows * planes.columns
    start, has_room = plane * area + offset, plane + _PLANES_UNDER_A_SPILL < planes.depth
    spread_bits(bits, planes.out, start, start + WORD_BITS if has_room else planes.depth * area)


@inline_kernel
def write_bitboard(planes: Planes, plane: int, bitboard: Array) -> None:
    rows, columns = planes.rows, planes.columns
    if rows == columns == 14:
        _spread_14(bitboard, planes.out, plane * rows * columns)
    elif rows == columns == 15:
        _spread_15(bitboard, planes.out, plane * rows * columns)
    elif max(rows, columns) > 16:
        for row in range(0, rows, 2):
            _store(planes, plane, row * columns, bitboard[row] | (bitboard[row + 1] << columns))
    else:
        for index, word in enumerate(pack_rows(bitboard, columns)):
            if 4 * index < rows:
                _store(planes, plane, 4 * index * columns, word)


@inline_kernel
def write_flag(planes: Planes, plane: int, is_set: bool) -> None:
    """All ones or all zeros."""
    area = planes.rows * planes.columns
    if area < WORD_BITS:
        _store(planes, plane, 0, -1 if is_set else 0)
        return
    # The last store ends with the plane: one that is cut short is slow without AVX-512.
    for word in range(_MAX_WORDS):
        fill_bytes(planes.out, plane * area + min(word * WORD_BITS, area - WORD_BITS), is_set)
        if (word + 1) * WORD_BITS >= area:
            break


@inline_kernel
def write_count(planes: Planes, plane: int, ones: int) -> None:
    """Set the first `ones` points."""
    for word in range(_MAX_WORDS):
        left = max(0, ones - word * WORD_BITS)
        _store(planes, plane, word * WORD_BITS, -1 if left >= WORD_BITS else ~(-1 << left))
        if (word + 1) * WORD_BITS >= planes.rows * planes.columns:
            break
