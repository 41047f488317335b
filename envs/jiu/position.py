"""A Jiu position: bitboards of the stones, how far the turn has come, and its observation."""

import numpy as np

from jiumoku.envs.compiled.kernels import inline_kernel, separate_kernel
from jiumoku.envs.compiled.streams import hash_word
from jiumoku.envs.compiled.structs import Array, field
from jiumoku.envs.compiled.vectors import BITBOARD_ROWS
from jiumoku.envs.core.board import NO_CELL, ROW_STEP, Board, action_of, cell_at
from jiumoku.envs.core.planes import Planes, write_bitboard, write_count, write_flag

WHITE, BLACK = 0, 1
FULL_SIZE = 14
MAX_JIU_SIDE = 18
STEPS = (-ROW_STEP, -1, 1, ROW_STEP)

# What the next action does. A turn starts with PLACE or SELECT.
PLACE, SELECT, MOVE, CHAIN, REMOVE = range(5)
PHASES = ("place", "select", "move", "chain", "remove")

BAN_STRONGER, BAN_BOTH, BAN_NONE = range(3)
SINGLE_JUMP_BANS = ("stronger", "both", "none")
QUIET_DRAW, QUIET_COUNT = range(2)
QUIET_RESULTS = ("draw", "count")
BY_CAPTURE, BY_DOUBLE_DALIAN, BY_FORMATION, BY_TRADITION = range(4)
VICTORIES = ("capture", "double_dalian", "formation", "traditional")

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


class Position(Board):
    single_jump_ban: int = field(np.int8)
    quiet_result: int = field(np.int8)
    phase: int = field(np.int8)
    owed: int = field(np.int8)  # removals
    quiet_limit: int = field(np.int32)
    quiet: int = field(np.int32)  # battle turns since the last capture
    selected: int = field(np.int16)  # where the moving stone stands now
    jumps: int = field(np.int16)  # in this turn
    flies: Array = field(np.int8, 2)  # as judged at the start of this turn
    victory: int = field(np.int8)
    line_captures: int = field(np.int8)
    formations: int = field(np.int32)  # the set of shapes that win
    jumped: Array = field(np.int32, BITBOARD_ROWS)  # bitboard of the stones jumped in this turn


@inline_kernel
def centre_cells(position: Position) -> tuple[int, int]:
    """The ends of the central cell's diagonal."""
    lower_right = cell_at(position.rows // 2, position.columns // 2)
    return lower_right - ROW_STEP - 1, lower_right


@inline_kernel
def turn_key(position: Position) -> int:
    """The quiet count, and how far the turn has come."""
    turn = position.phase | position.flies[0] << 3 | position.flies[1] << 4 | position.owed << 5
    key = hash_word(turn | (position.selected + 1) << 12 | position.quiet << 24)
    if position.jumps:
        for row in range(position.rows):
            key = hash_word(key ^ position.jumped[row])
    return key


@inline_kernel
def stop_cell(position: Position) -> int:
    """The cell that stands for the action that stops a chain."""
    return cell_at(position.rows, 0)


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
