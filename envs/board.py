"""What the positions of both games share, and the kernels that need nothing more.

Kernels name a point by its *cell*, `row * 32 + column`, so that neighbours are a fixed step apart
on every board size. A *bitboard* is an array with one word a row, where bit `c` is column `c`.
Users name a point by its *action*, `row * columns + column`.
"""

import numpy as np

from jiumoku.envs.compiled.intrinsics import (
    SPREAD_BYTES,
    count_bits,
    spread_bits,
    trailing_zeros,
)
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.streams import Stream, draw_below, random_keys
from jiumoku.envs.compiled.structs import Array, Struct, field

MAX_SIDE = 22
ROW_SHIFT = 5
ROW_STEP = 1 << ROW_SHIFT
COLUMN_MASK = ROW_STEP - 1
CELLS = MAX_SIDE * ROW_STEP
NO_CELL = -1

# A point holds seat 0's stone, seat 1's or nothing.
EMPTY = 2
NOBODY = -1

# Why a game ended; the index into REASONS.
PLAYING, FIVE, BOARD_FULL, NO_LEGAL_MOVE, TOO_FEW_STONES, QUIET_LIMIT, ILLEGAL_ACTION = range(7)
REASONS = (
    "",
    "five",
    "board_full",
    "no_legal_move",
    "too_few_stones",
    "quiet_limit",
    "illegal_action",
)

STONE_KEYS = random_keys(2, CELLS, seed=1)


class Board(Struct):
    """The start of every position struct."""

    to_play: int = field(np.int8)
    reason: int = field(np.int8)
    winner: int = field(np.int8)
    rows: int = field(np.int8)
    columns: int = field(np.int8)
    turns: int = field(np.int32)  # completed ones
    key: int = field(np.int64)  # Zobrist hash of the stones
    # The legal actions as a bitboard. Jiu's "stop" is the first point of the row below the board.
    legal: Array = field(np.int32, MAX_SIDE + 1)


@inline_kernel
def cell_at(row: int, column: int) -> int:
    return (row << ROW_SHIFT) + column


@inline_kernel
def cell_of(board: Board, action: int) -> int:
    return cell_at(action // board.columns, action % board.columns)


@inline_kernel
def action_of(board: Board, cell: int) -> int:
    return (cell >> ROW_SHIFT) * board.columns + (cell & COLUMN_MASK)


@inline_kernel
def has_cell(bitboard: Array, cell: int) -> bool:
    return bool((bitboard[cell >> ROW_SHIFT] >> (cell & COLUMN_MASK)) & 1)


@inline_kernel
def flip_cell(bitboard: Array, cell: int) -> None:
    bitboard[cell >> ROW_SHIFT] ^= 1 << (cell & COLUMN_MASK)


@inline_kernel
def clear(words: Array) -> None:
    for index in range(len(words)):
        words[index] = 0


@kernel
def finish(board: Board, winner: int, reason: int) -> None:
    board.winner = winner
    board.reason = reason
    clear(board.legal)


@inline_kernel
def is_legal(board: Board, action: int) -> bool:
    """Safe for any integer."""
    in_range = 0 <= action <= board.rows * board.columns
    return in_range and has_cell(board.legal, cell_of(board, action))


@inline_kernel
def count_legal(board: Board) -> int:
    count = 0
    for row in range(board.rows + 1):
        count += count_bits(board.legal[row])
    return count


@kernel
def random_legal_cell(board: Board, stream: Stream) -> int:
    """Uniform over the legal actions of a live game."""
    skip = draw_below(stream, count_legal(board))
    row = 0
    while skip >= count_bits(board.legal[row]):
        skip -= count_bits(board.legal[row])
        row += 1
    bits = np.int64(board.legal[row])
    for _ in range(skip):
        bits &= bits - 1  # drops the lowest bit
    return cell_at(row, trailing_zeros(int(bits)))


@inline_kernel
def write_bitboard(board: Board, bitboard: Array, out: Array, start: int) -> None:
    """Write the board's points as 0/1 bytes from `out[start]`.

    The wide stores spill into the bytes that follow, so fill `out` from front to back.
    """
    columns = board.columns
    room = SPREAD_BYTES if columns <= SPREAD_BYTES else 2 * SPREAD_BYTES
    for row in range(board.rows):
        bits = bitboard[row]
        if start + room <= len(out):
            spread_bits(bits, out, start)
            if columns > SPREAD_BYTES:
                spread_bits(bits >> SPREAD_BYTES, out, start + SPREAD_BYTES)
        else:
            for column in range(columns):
                out[start + column] = (bits >> column) & 1
        start += columns


@inline_kernel
def write_filled(out: Array, start: int, area: int, ones: int) -> None:
    """Write a plane whose first `ones` points are set."""
    filled, rest = out[start : start + ones], out[start + ones : start + area]
    for index in range(len(filled)):
        filled[index] = 1
    clear(rest)


@inline_kernel
def write_mask(board: Board, out: Array) -> None:
    write_bitboard(board, board.legal, out, 0)
    area = board.rows * board.columns
    if len(out) > area:
        out[area] = board.legal[board.rows]
