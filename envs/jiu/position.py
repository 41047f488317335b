"""A Jiu position: bitboards of the stones, and how far the turn has come."""

import numpy as np

from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.compiled.streams import hash_word
from jiumoku.envs.compiled.structs import Array, field
from jiumoku.envs.compiled.vectors import BITBOARD_ROWS
from jiumoku.envs.core.board import ROW_STEP, Board, cell_at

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
BY_CAPTURE, BY_DOUBLE_DALIAN, BY_FORMATION = range(3)
VICTORIES = ("capture", "double_dalian", "formation")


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
