"""A Jiu position: bitboards of the stones, and how far the turn has come."""

import numpy as np

from jiumoku.envs.board import EMPTY, ROW_STEP, STONE_KEYS, Board, cell_at, flip_cell, has_cell
from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.compiled.structs import Array, field

WHITE, BLACK = 0, 1
MAX_JIU_SIDE = 18
# Two blank rows follow the board. Rows -1 and -2 wrap round to them, and columns -1 and -2 are the
# blank top bits of the row before, so a look two points past any edge finds nothing there.
PADDED_ROWS = MAX_JIU_SIDE + 2
STEPS = (-ROW_STEP, -1, 1, ROW_STEP)

# The most actions in a turn: the selection, a jump along each of the 144 edges of the 9 x 9
# lattice that one stone can reach, and the removals.
MAX_TURN_ACTIONS = 160

# What the next action does. A turn starts with PLACE or SELECT.
PLACE, SELECT, MOVE, CHAIN, REMOVE = range(5)
PHASES = ("place", "select", "move", "chain", "remove")

BAN_STRONGER, BAN_BOTH, BAN_NONE = range(3)
SINGLE_JUMP_BANS = ("stronger", "both", "none")
QUIET_DRAW, QUIET_COUNT = range(2)
QUIET_RESULTS = ("draw", "count")


class Position(Board):
    single_jump_ban: int = field(np.int8)
    quiet_result: int = field(np.int8)
    phase: int = field(np.int8)
    owed: int = field(np.int8)  # removals
    quiet_limit: int = field(np.int32)
    quiet: int = field(np.int32)  # battle turns since the last capture
    selected: int = field(np.int16)  # where the moving stone stands now
    jumps: int = field(np.int16)  # in this turn
    counts: Array = field(np.int16, 2)
    flies: Array = field(np.int8, 2)  # as judged at the start of this turn
    points: Array = field(np.int32, 3, PADDED_ROWS)  # bitboards of WHITE, BLACK and EMPTY
    jumped: Array = field(np.int32, MAX_JIU_SIDE)  # bitboard of the stones jumped in this turn


@inline_kernel
def holds(position: Position, content: int, cell: int) -> bool:
    """Whether a cell, up to two points off the board, has `content`: a seat or EMPTY."""
    return has_cell(position.points[content], cell)


@inline_kernel
def _toggle(position: Position, seat: int, cell: int) -> None:
    flip_cell(position.points[seat], cell)
    flip_cell(position.points[EMPTY], cell)
    position.key ^= STONE_KEYS[seat, cell]


@inline_kernel
def place(position: Position, seat: int, cell: int) -> None:
    _toggle(position, seat, cell)
    position.counts[seat] += 1


@inline_kernel
def lift(position: Position, seat: int, cell: int) -> None:
    _toggle(position, seat, cell)
    position.counts[seat] -= 1


@inline_kernel
def centre_cells(position: Position) -> tuple[int, int]:
    """The ends of the central cell's diagonal."""
    lower_right = cell_at(position.rows // 2, position.columns // 2)
    return lower_right - ROW_STEP - 1, lower_right


@inline_kernel
def stop_cell(position: Position) -> int:
    """The cell that stands for the action that stops a chain."""
    return cell_at(position.rows, 0)
