"""The evaluator: what every empty point offers each side, brought up to date move by move."""

import numpy as np

from jiumoku.agents.gomoku.knowledge import OPPOSING_SHIFT, OWN_SHIFT, Knowledge
from jiumoku.agents.gomoku.patterns import FIVE, UNSTOPPABLE
from jiumoku.agents.gomoku.shapes import PATTERN_BITS, PATTERNS, SHAPE_BITS, SHAPE_MASK
from jiumoku.agents.searching import DECIDED
from jiumoku.envs.board import (
    COLUMN_MASK,
    ROW_SHIFT,
    ROW_STEP,
    cell_at,
    holds,
    lift,
    place,
)
from jiumoku.envs.compiled.blocks import BLOCK, copy_block, merge_block, merge_two_blocks
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.gomoku.position import REACH, Position, bit_in_line, step_along

MAX_PLY = 126

# A frame's arrays are indexed by cell plus MARGIN, so that points off the board can be refreshed
# like any other, with no branch. They, and points with stones, hold 0.
MARGIN = 6 * ROW_STEP
_SPAN = MARGIN + 3 * BLOCK + 4 * ROW_STEP
_ROWS_IN_TWO_BLOCKS = 2 * BLOCK // ROW_STEP
# Masks tell the compiler that an index is not negative.
_CELL_MASK, _SPOT_MASK = 1023, 2047

_BOTH_SEATS = 1 + (1 << PATTERN_BITS)
_OWN_BITS = OPPOSING_SHIFT - OWN_SHIFT


class Frame(Struct):
    """One position's evaluation. A move copies it to the next ply, so undoing costs nothing."""

    patterns: Array = field(np.uint32, _SPAN)  # seat 0's in the low half
    threats: Array = field(np.uint8, 2, _SPAN)
    totals: Array = field(np.int64, 2)  # of each seat's values
    present: Array = field(np.int64, 2)  # the threats that each seat has anywhere


class Evaluator(Struct):
    frames: Array = field(Frame.dtype, MAX_PLY + 2)
    position: Position = field(Position.dtype)
    # Each line by direction, two bits a point as in a joint window, above two reaches of nothing.
    lines: Array = field(np.uint64, 4, 2 * ROW_STEP)
    rows_in_frames: int = field(np.int64)


@inline_kernel
def spot(cell: int) -> int:
    """A cell's index in a frame."""
    return (cell + MARGIN) & _SPOT_MASK


@inline_kernel
def pattern_at(frame: Frame, seat: int, cell: int) -> int:
    return int(np.int64(frame.patterns[spot(cell)]) >> (PATTERN_BITS * seat)) & (PATTERNS - 1)


@inline_kernel
def shape_at(frame: Frame, seat: int, cell: int, direction: int) -> int:
    """DEAD for NOT_IN_LINE."""
    return (pattern_at(frame, seat, cell) >> (SHAPE_BITS * direction)) & SHAPE_MASK


@inline_kernel
def threats_at(frame: Frame, seat: int, cell: int) -> int:
    return int(np.int64(frame.threats[seat & 1, spot(cell)]))


@inline_kernel
def _own_worth(total: int) -> int:
    return (total << (64 - OPPOSING_SHIFT)) >> (64 - _OWN_BITS)  # keeps the field's sign


@inline_kernel
def _opposing_worth(total: int) -> int:
    return (total + (1 << (OPPOSING_SHIFT - 1))) >> OPPOSING_SHIFT  # undoes a borrow from below


@inline_kernel
def has_initiative(frame: Frame, seat: int) -> bool:
    """The mover has it, unless it must first answer a four or an open three."""
    own, opposing = frame.present[seat & 1], frame.present[~seat & 1]
    return bool(own >= (FIVE if opposing & FIVE else opposing & UNSTOPPABLE))


@inline_kernel
def evaluate(frame: Frame, knowledge: Knowledge, seat: int) -> int:
    """The score for `seat`, which is to move."""
    leads = has_initiative(frame, seat)
    leader = (seat if leads else ~seat) & 1
    own, opposing = frame.present[leader] & 255, frame.present[leader ^ 1] & 255
    lead = _own_worth(frame.totals[leader]) + knowledge.standing[0, own]
    lead -= _opposing_worth(frame.totals[leader ^ 1]) + knowledge.standing[1, opposing]
    bonus = knowledge.winning if own >= UNSTOPPABLE else knowledge.tempo
    score = lead + bonus if leads else knowledge.threatened - lead
    return int(max(1 - DECIDED, min(DECIDED - 1, score)))


@inline_kernel
def _line_number(cell: int, direction: int) -> int:
    row, column = cell >> ROW_SHIFT, cell & COLUMN_MASK
    return (column - (direction - 2) * row if direction else row) & (2 * ROW_STEP - 1)


@inline_kernel
def _toggle_openness(evaluator: Evaluator, seats: int, cell: int) -> None:
    for direction in range(4):
        bits = np.uint64(seats << (2 * (bit_in_line(cell, direction) + 2 * REACH)))
        evaluator.lines[direction, _line_number(cell, direction)] ^= bits


@inline_kernel
def _surroundings(evaluator: Evaluator, knowledge: Knowledge, cell: int, direction: int) -> int:
    """A line, shifted so that the window of the point REACH before `cell` is lowest."""
    shift = 2 * (bit_in_line(cell, direction) + REACH - knowledge.reach)
    return int(
        np.int64(evaluator.lines[direction, _line_number(cell, direction)] >> np.uint64(shift & 63))
    )


@inline_kernel
def _window_mask(knowledge: Knowledge) -> int:
    return ((4 << (4 * knowledge.reach)) - 1) & 0xFFFFFF


@inline_kernel
def _read_shapes(knowledge: Knowledge, surroundings: int, mask: int, offset: int) -> int:
    """Both seats' shapes at a point so far along, each in the low bits of its half."""
    joint = np.int64(knowledge.joint_shapes[(surroundings >> (2 * (REACH + offset))) & mask])
    return int((joint | (joint << (PATTERN_BITS - SHAPE_BITS))) & (SHAPE_MASK * _BOTH_SEATS))


@inline_kernel
def _rewrite(
    frame: Frame, black: Array, white: Array, index: int, old: int, new: int
) -> tuple[int, int]:
    """Store a point's new patterns and threats, and return the change in each seat's total."""
    black_value, white_value = black[new & (PATTERNS - 1)], white[(new >> PATTERN_BITS) & 0xFFFF]
    frame.patterns[index] = new
    frame.threats[0, index], frame.threats[1, index] = black_value, white_value
    return black_value - black[old & (PATTERNS - 1)], white_value - white[old >> PATTERN_BITS]


@inline_kernel
def _refresh_line(
    evaluator: Evaluator,
    knowledge: Knowledge,
    frame: Frame,
    cell: int,
    direction: int,
    first: int,
    last: int,
) -> tuple[int, int]:
    """Read again the shapes of the points from `first` to `last` away on each side of a cell."""
    black, white = knowledge.values[knowledge.row[0]], knowledge.values[0]
    surroundings, mask = (
        _surroundings(evaluator, knowledge, cell, direction),
        _window_mask(knowledge),
    )
    shift, step = SHAPE_BITS * direction, step_along(direction)
    others = ~((SHAPE_MASK * _BOTH_SEATS) << shift)
    black_change = white_change = 0
    for turn in range(2 * first, 2 * last + 2):
        offset = (turn >> 1) * (1 - 2 * (turn & 1))
        index = (cell & _CELL_MASK) + MARGIN + offset * step
        old = np.int64(frame.patterns[index])
        new = (old & others) | (_read_shapes(knowledge, surroundings, mask, offset) << shift)
        changes = _rewrite(frame, black, white, index, old, new)
        black_change += changes[0]
        white_change += changes[1]
    return black_change, white_change


@inline_kernel
def _refresh(
    evaluator: Evaluator, knowledge: Knowledge, frame: Frame, cell: int, first: int, last: int
) -> None:
    # Written out, so that every shift and step is a constant.
    a = _refresh_line(evaluator, knowledge, frame, cell, 0, first, last)
    b = _refresh_line(evaluator, knowledge, frame, cell, 1, first, last)
    c = _refresh_line(evaluator, knowledge, frame, cell, 2, first, last)
    d = _refresh_line(evaluator, knowledge, frame, cell, 3, first, last)
    frame.totals[0] += a[0] + b[0] + c[0] + d[0]
    frame.totals[1] += a[1] + b[1] + c[1] + d[1]


@inline_kernel
def _note_threats(frame: Frame, rows: int) -> None:
    for seat in range(2):
        frame.present[seat] = merge_two_blocks(frame.threats[seat], MARGIN)
        if rows > _ROWS_IN_TWO_BLOCKS:
            frame.present[seat] |= merge_block(frame.threats[seat], MARGIN + 2 * BLOCK)


@inline_kernel
def _copy_frame(target: Frame, source: Frame, rows: int) -> None:
    for block in range(3 if rows > _ROWS_IN_TWO_BLOCKS else 2):
        copy_block(target.patterns, source.patterns, MARGIN + block * BLOCK)
        for seat in range(2):
            copy_block(target.threats[seat], source.threats[seat], MARGIN + block * BLOCK)


@kernel
def make_move(evaluator: Evaluator, knowledge: Knowledge, ply: int, seat: int, cell: int) -> None:
    """Place a stone, and fill the frame of `ply + 1`."""
    before, frame = evaluator.frames[ply & 127], evaluator.frames[(ply + 1) & 127]
    position = evaluator.position
    _copy_frame(frame, before, position.rows)
    place(position, seat & 1, cell & _CELL_MASK)
    _toggle_openness(evaluator, 2 >> seat, cell)
    black, white = knowledge.values[knowledge.row[0]], knowledge.values[0]
    taken = _rewrite(frame, black, white, spot(cell), np.int64(before.patterns[spot(cell)]), 0)
    frame.totals[0], frame.totals[1] = before.totals[0] + taken[0], before.totals[1] + taken[1]
    _refresh(evaluator, knowledge, frame, cell, 1, REACH - 1)
    if knowledge.reach == REACH:
        _refresh(evaluator, knowledge, frame, cell, REACH, REACH)
    _note_threats(frame, position.rows)


@inline_kernel
def unmake_move(evaluator: Evaluator, seat: int, cell: int) -> None:
    lift(evaluator.position, seat & 1, cell & _CELL_MASK)
    _toggle_openness(evaluator, 2 >> seat, cell)


@kernel
def _wipe(frame: Frame) -> None:
    frame.patterns[:] = 0
    frame.threats[0, :] = frame.threats[1, :] = 0
    frame.totals[:] = 0


@kernel
def start_evaluation(evaluator: Evaluator, knowledge: Knowledge) -> None:
    """Fill the frame of ply 0 from `evaluator.position` alone."""
    position, frame = evaluator.position, evaluator.frames[0]
    # A taller board leaves patterns in rows that a move would not copy over.
    for ply in range(len(evaluator.frames) if evaluator.rows_in_frames > position.rows else 1):
        _wipe(evaluator.frames[ply])
    evaluator.rows_in_frames = position.rows
    evaluator.lines[:] = 0
    for row in range(position.rows):
        for cell in range(cell_at(row, 0), cell_at(row, position.columns)):
            _toggle_openness(
                evaluator, 3 - holds(position, 1, cell) - 2 * holds(position, 0, cell), cell
            )
    black, white = knowledge.values[knowledge.row[0]], knowledge.values[0]
    for row in range(position.rows):
        for cell in range(cell_at(row, 0), cell_at(row, position.columns)):
            patterns = 0
            for direction in range(4):
                surroundings = _surroundings(evaluator, knowledge, cell, direction)
                shapes = _read_shapes(knowledge, surroundings, _window_mask(knowledge), 0)
                patterns |= shapes << (SHAPE_BITS * direction)
            values = _rewrite(frame, black, white, spot(cell), 0, patterns)
            frame.totals[0] += values[0]
            frame.totals[1] += values[1]
    _note_threats(frame, position.rows)
