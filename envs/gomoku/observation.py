"""Gomoku's observation planes."""

from jiumoku.envs.board import write_bitboard, write_filled
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.gomoku.position import BLACK, Position

PLANES = ("own", "opponent", "board", "plays_black")


@kernel
def write_observation(position: Position, seat: int, out: Array) -> None:
    """Write the planes, in order, into a flat array."""
    area = position.rows * position.columns
    write_bitboard(position, position.lines[:, seat], out, 0)
    write_bitboard(position, position.lines[:, 1 - seat], out, area)
    write_filled(out, 2 * area, area, area)
    write_filled(out, 3 * area, area, area if seat == BLACK else 0)
