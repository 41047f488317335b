"""Jiu's observation planes."""

from jiumoku.envs.board import NO_CELL, action_of, write_bitboard, write_filled
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.jiu.position import BLACK, PLACE, REMOVE, Position, centre_cells

PLANES = (
    "own",
    "opponent",
    "jumped",
    "selected",
    "centre",
    "board",
    "plays_black",
    "to_play",
    "layout",
    "jumping",
    "removing",
    "own_flies",
    "opponent_flies",
    "removals_owed",
    "quiet",
)
_OWN, _OPPONENT, _JUMPED, _SELECTED, _CENTRE, _FIRST_FLAG = range(6)
_REMOVALS_OWED, _QUIET = PLANES.index("removals_owed"), PLANES.index("quiet")


@kernel
def write_observation(position: Position, seat: int, out: Array) -> None:
    """Write the planes, in order, into a flat array."""
    area = position.rows * position.columns
    write_bitboard(position, position.points[seat], out, _OWN * area)
    write_bitboard(position, position.points[1 - seat], out, _OPPONENT * area)
    write_bitboard(position, position.jumped, out, _JUMPED * area)

    write_filled(out, _SELECTED * area, 2 * area, 0)
    if position.selected != NO_CELL:
        out[_SELECTED * area + action_of(position, position.selected)] = 1
    if position.phase == PLACE:
        for cell in centre_cells(position):
            out[_CENTRE * area + action_of(position, cell)] = 1

    flags = (
        True,
        seat == BLACK,
        seat == position.to_play,
        position.phase == PLACE,
        position.jumps > 0,
        position.phase == REMOVE,
        position.flies[seat] != 0,
        position.flies[1 - seat] != 0,
    )
    for index, is_set in enumerate(flags):
        write_filled(out, (_FIRST_FLAG + index) * area, area, area if is_set else 0)

    write_filled(out, _REMOVALS_OWED * area, area, position.owed)
    write_filled(out, _QUIET * area, area, position.quiet * area // position.quiet_limit)
