"""The tables that a set of weights gives under a rule."""

import functools
import itertools
from pathlib import Path

import numpy as np

from jiumoku.agents.gomoku.evaluation.nnue import Nnue, fill_network
from jiumoku.agents.gomoku.evaluation.patterns import (
    CLOSED_TWO,
    DEAD,
    DOUBLE_THREE,
    FIVE,
    FOUR,
    FOUR_THREE,
    JOINT_WINDOWS,
    LINKED_FOUR,
    PATTERNS,
    SHAPE_BITS,
    THREE,
    WIDE_TWO,
    WINDOWS,
    fill_joint_shapes,
    pattern_kinds,
    shape_table,
)
from jiumoku.agents.gomoku.weights import BOARD_TERMS, FOLLOW_TERMS, POINT_TERMS
from jiumoku.agents.weights import Weights
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.core.board import ROW_STEP
from jiumoku.envs.gomoku.position import BLACK, REACH, WHITE
from jiumoku.envs.gomoku.rules import has_fouls, overline_wins

# A pattern's value is one word, so that one sum keeps all the totals: from the low end, its
# threats, its own worth and its opposing worth. No field can overflow on the largest board.
OWN_SHIFT, OPPOSING_SHIFT = 18, 41
MAX_WORTH = 8000
# Whatever the weights, making five outranks blocking five, which outranks all else.
MAX_RANK, _BLOCKING_RANK, _WINNING_RANK = 4000, 16_000, 32_000
# `greedy` weighs every point with so many twos, and those with fewer only if they could be best.
MANY_TWOS = 4

BOARD_THREATS = (THREE, DOUBLE_THREE, FOUR, LINKED_FOUR, FOUR_THREE)
"""The flag of each of the BOARD_TERMS."""

# Tables by where one cell lies from another are indexed by their difference plus SAME_CELL.
SAME_CELL = 1024
_DOWN, _ACROSS = np.divmod(np.arange(-SAME_CELL, SAME_CELL) + ROW_STEP // 2, ROW_STEP)
_ACROSS = _ACROSS - ROW_STEP // 2
_DISTANCE = np.maximum(abs(_DOWN), abs(_ACROSS))
NOT_IN_LINE = 4
_ON_LINE = [_DOWN == 0, _DOWN + _ACROSS == 0, _ACROSS == 0, _DOWN == _ACROSS]
DIRECTION_BETWEEN = np.select(_ON_LINE, range(4), NOT_IN_LINE).astype(np.uint8)
DIRECTION_BETWEEN[(_DISTANCE == 0) | (_DISTANCE > 4)] = NOT_IN_LINE
"""The direction of the line on which two points could share a five."""
FOLLOW_TERM_COUNTS = np.column_stack(
    [(DIRECTION_BETWEEN != NOT_IN_LINE) & (distance == _DISTANCE) for distance in range(1, 5)]
    + [abs(_DOWN * _ACROSS) == 2]
)


class Knowledge(Struct):
    """Tables by pattern have a second row for Black in renju; `row` says which a seat reads."""

    reach: int = field(np.int64)  # how far a stone changes shapes
    tempo: int = field(np.int64)
    threatened: int = field(np.int64)
    winning: int = field(np.int64)
    row: Array = field(np.uint64, 2)
    values: Array = field(np.int64, 2, PATTERNS)
    attack: Array = field(np.int16, 2, PATTERNS)
    defence: Array = field(np.int16, 2, PATTERNS)
    # By all the threats that a side has anywhere: own, then opposing.
    standing: Array = field(np.int32, 2, 2 * FIVE)
    # By where a move lies from the mover's last stone, and from the other side's.
    following: Array = field(np.int16, 2, len(_DISTANCE))
    # By seat and window, with nothing less than a two.
    strong_shapes: Array = field(np.uint8, 2, WINDOWS)
    # By seat and number of twos: the most that a point with nothing better can make and deny.
    ceilings: Array = field(np.int64, 2, MANY_TWOS)
    joint_shapes: Array = field(np.uint8, JOINT_WINDOWS)
    has_network: bool = field(np.bool_)
    network: Nnue = field(Nnue.dtype)


def weights_of(weights: Weights, group: str, terms: tuple[str, ...]) -> Array:
    return np.array([weights.get(f"{group}.{term}", 0) for term in terms])


@functools.lru_cache(maxsize=16)
def knowledge_for(weights: Weights, rule: int, patterns: Path | None = None) -> Array:
    """A one-struct array of `Knowledge`, with the learned patterns of a file if one is given."""
    knowledge = Knowledge.zeros()
    tables = knowledge[0]
    tables["row"] = [has_fouls(rule, seat) for seat in (BLACK, WHITE)]
    for row in set(tables["row"].tolist()):
        _fill_pattern_tables(tables, row, weights)

    present = (np.arange(2 * FIVE)[:, None] & BOARD_THREATS) != 0
    for side, group in enumerate(("own", "opposing")):
        tables["standing"][side] = present @ weights_of(weights, group, BOARD_TERMS)
        following = weights_of(weights, f"after_{group}", FOLLOW_TERMS)
        tables["following"][side] = FOLLOW_TERM_COUNTS @ following
    for name in ("tempo", "threatened", "winning"):
        tables[name] = weights[name]

    overlines = [overline_wins(rule, seat) for seat in (BLACK, WHITE)]
    black, white = map(shape_table, overlines)
    tables["reach"] = REACH - 1 if all(overlines) else REACH
    tables["strong_shapes"] = [shapes * (shapes >= CLOSED_TWO) for shapes in (black, white)]
    tables["ceilings"] = [_ceilings(tables, *rows) for rows in (tables["row"], tables["row"][::-1])]
    fill_joint_shapes(tables["joint_shapes"], black, white, int(tables["reach"]))
    if patterns:
        tables["has_network"] = True
        fill_network(tables["network"], patterns, has_fouls(rule, BLACK))
    return knowledge


def _ceilings(tables: Array, mover_row: int, other_row: int) -> list[int]:
    shapes = np.array(list(itertools.product((DEAD, *range(CLOSED_TWO, WIDE_TWO + 1)), repeat=4)))
    patterns, twos = shapes @ (1 << SHAPE_BITS * np.arange(4)), (shapes != DEAD).sum(axis=1)
    made, denied = (
        np.array([ranks[patterns[twos == count]].max() for count in range(5)])
        for ranks in (tables["attack"][mover_row], tables["defence"][other_row])
    )
    gains, both = np.add.outer(made, denied), np.add.outer(range(5), range(5))
    return [gains[both == count].max() for count in range(MANY_TWOS)]


def _fill_pattern_tables(tables: Array, row: int, weights: Weights) -> None:
    kinds = pattern_kinds(bool(row))

    def total(group: str, limit: int) -> Array:
        totals: Array = kinds.terms @ weights_of(weights, group, POINT_TERMS)
        return totals.clip(-limit, limit)

    own, opposing = total("own", MAX_WORTH), total("opposing", MAX_WORTH)
    values = kinds.threats + (own << OWN_SHIFT) + (opposing << OPPOSING_SHIFT)
    tables["values"][row] = values[kinds.of_pattern]
    for group, for_five in (("attack", _WINNING_RANK), ("defence", _BLOCKING_RANK)):
        ranks = np.where(kinds.threats & FIVE, for_five, total(group, MAX_RANK))
        tables[group][row] = ranks[kinds.of_pattern]
