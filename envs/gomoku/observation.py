"""Gomoku's observation planes and action mask."""

from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.planes import Planes, write_bitboard, write_flag
from jiumoku.envs.gomoku.position import BLACK, FULL_SIZE, Position

PLANES = ("own", "opponent", "board", "plays_black")
_OWN, _OPPONENT, _BOARD, _PLAYS_BLACK, _COUNT = range(len(PLANES) + 1)


@inline_kernel
def _write(position: Position, seat: int, planes: Planes, mask: Array) -> None:
    write_bitboard(planes, _OWN, position.points[seat])
    write_bitboard(planes, _OPPONENT, position.points[1 - seat])
    write_flag(planes, _BOARD, True)
    write_flag(planes, _PLAYS_BLACK, seat == BLACK)
    write_bitboard(Planes(mask, 1, planes.rows, planes.columns), 0, position.legal)


@kernel
def _write_any_size(position: Position, seat: int, out: Array, mask: Array) -> None:
    _write(position, seat, Planes(out, _COUNT, position.rows, position.columns), mask)


@inline_kernel
def write_view(position: Position, seat: int, out: Array, mask: Array) -> None:
    """Write a seat's planes into a flat array, and the mover's mask."""
    if position.rows == FULL_SIZE and position.columns == FULL_SIZE:
        _write(position, seat & 1, Planes(out, _COUNT, FULL_SIZE, FULL_SIZE), mask)
    else:
        _write_any_size(position, seat, out, mask)
