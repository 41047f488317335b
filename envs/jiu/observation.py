"""Jiu's observation planes and action mask."""

from jiumoku.envs.compiled.kernels import inline_kernel, separate_kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import NO_CELL, action_of
from jiumoku.envs.core.planes import Planes, write_bitboard, write_count, write_flag
from jiumoku.envs.jiu.position import BLACK, FULL_SIZE, PLACE, REMOVE, Position, centre_cells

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
COUNT_PLANES = ("removals_owed", "quiet")
_OWN, _OPPONENT, _JUMPED, _SELECTED, _CENTRE, _BOARD, _PLAYS_BLACK, _TO_PLAY = range(8)
_LAYOUT, _JUMPING, _REMOVING, _OWN_FLIES, _OPPONENT_FLIES, _REMOVALS_OWED, _QUIET = range(8, 15)
_COUNT = len(PLANES)


@inline_kernel
def _write(position: Position, seat: int, planes: Planes, mask: Array) -> None:
    area = planes.rows * planes.columns
    write_bitboard(planes, _OWN, position.points[seat])
    write_bitboard(planes, _OPPONENT, position.points[1 - seat])
    write_bitboard(planes, _JUMPED, position.jumped)
    write_flag(planes, _SELECTED, False)
    write_flag(planes, _CENTRE, False)
    write_flag(planes, _BOARD, True)
    write_flag(planes, _PLAYS_BLACK, seat == BLACK)
    write_flag(planes, _TO_PLAY, seat == position.to_play)
    write_flag(planes, _LAYOUT, position.phase == PLACE)
    write_flag(planes, _JUMPING, position.jumps > 0)
    write_flag(planes, _REMOVING, position.phase == REMOVE)
    write_flag(planes, _OWN_FLIES, position.flies[seat] != 0)
    write_flag(planes, _OPPONENT_FLIES, position.flies[1 - seat] != 0)
    write_count(planes, _REMOVALS_OWED, position.owed)
    write_count(planes, _QUIET, position.quiet * area // position.quiet_limit)

    has_selected = position.selected != NO_CELL  # written either way, to spare a branch
    planes.out[_SELECTED * area + action_of(position, position.selected * has_selected)] = (
        has_selected
    )
    if position.phase == PLACE:
        for cell in centre_cells(position):
            planes.out[_CENTRE * area + action_of(position, cell)] = 1

    write_bitboard(Planes(mask, 1, planes.rows, planes.columns), 0, position.legal)
    mask[area] = position.legal[planes.rows]


@separate_kernel
def write_view(position: Position, seat: int, out: Array, mask: Array) -> None:
    """Write a seat's planes into a flat array, and the mover's mask."""
    if position.rows == FULL_SIZE and position.columns == FULL_SIZE:
        _write(position, seat & 1, Planes(out, _COUNT, FULL_SIZE, FULL_SIZE), mask)
    else:
        _write(position, seat, Planes(out, _COUNT, position.rows, position.columns), mask)
