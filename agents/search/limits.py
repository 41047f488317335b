"""What the two searches share: limits, scores, the transposition table and move lists."""

import threading
from typing import NamedTuple

import numpy as np

from jiumoku.envs.compiled.intrinsics import read_clock
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.streams import hash_word
from jiumoku.envs.compiled.structs import Array, Struct, field

MAX_DEPTH = 64

# A win `n` plies from the root scores WIN - n. Evaluations stay inside ±DECIDED.
WIN = 30_000
DECIDED = 25_000
INFINITY = WIN + 1

TABLE_ENTRIES = 1 << 20
LOWER_BOUND, UPPER_BOUND, EXACT = range(3)

# A listed move is one integer, its rank above the move itself, so that integers order moves.
MOVE_BITS = 20
MOVE_MASK = (1 << MOVE_BITS) - 1
NO_MOVE = MOVE_MASK

_NODES_BETWEEN_TIME_CHECKS = 256
_NODES_BETWEEN_SIGNAL_CHECKS = 65_536


class Limits(NamedTuple):
    nodes: int
    depth: int
    seconds: float


class SearchReport(NamedTuple):
    """Positions made, turns searched in full, and the score at that depth for the mover."""

    nodes: int
    depth: int
    score: int


class Entry(Struct):
    check: int = field(np.int64)
    move: int = field(np.int32)
    score: int = field(np.int16)
    depth: int = field(np.int8)
    bound: int = field(np.int8)


class Search(Struct):
    """The start of each game's search struct."""

    max_nodes: int = field(np.int64)
    deadline: float = field(np.float64)
    nodes: int = field(np.int64)
    nodes_until_check: int = field(np.int64)
    stopped: bool = field(np.bool_)
    depth: int = field(np.int64)
    score: int = field(np.int64)
    # Mixed into every entry's check, so that changing it empties the table.
    salt: int = field(np.int64)
    slot_mask: int = field(np.int64)
    table: Array = field(Entry.dtype, TABLE_ENTRIES)


class _Workspaces(threading.local):
    def __init__(self) -> None:
        self.structs: dict[type[Struct], Array] = {}


_workspaces = _Workspaces()


def workspace(struct: type[Struct]) -> Array:
    """This thread's scratch struct of a kind, which all agents and games share."""
    if struct not in _workspaces.structs:
        _workspaces.structs[struct] = struct.zeros()
    return _workspaces.structs[struct]


def report(searches: Array) -> SearchReport:
    return SearchReport(*(int(searches[name][0]) for name in SearchReport._fields))


def turns_to_end(score: int) -> int | None:
    """How far off a score puts a forced win, or negatively a forced loss."""
    if abs(score) < DECIDED:
        return None
    return WIN - score if score > 0 else -WIN - score


@kernel
def begin(search: Search, max_nodes: int, seconds: float, keep_table: bool) -> None:
    """Start a search, with the last one's table or an empty one."""
    search.max_nodes = max_nodes
    search.nodes = search.depth = search.score = 0
    search.stopped = False
    search.deadline = seconds
    if seconds < np.inf:
        search.deadline += read_clock()
        search.nodes_until_check = _NODES_BETWEEN_TIME_CHECKS
    if not keep_table:
        search.salt = hash_word(search.salt + 1)
    # A small search keeps to a corner of the table, which stays in the processor's cache.
    slots = 1024
    while slots < min((8 if keep_table else 2) * max_nodes, TABLE_ENTRIES):
        slots *= 2
    search.slot_mask = slots - 1


@kernel
def _check_clock(search: Search) -> None:
    search.stopped |= read_clock() >= search.deadline
    is_timed = search.deadline < np.inf
    interval = _NODES_BETWEEN_TIME_CHECKS if is_timed else _NODES_BETWEEN_SIGNAL_CHECKS
    search.nodes_until_check = interval


@inline_kernel
def spend_node(search: Search) -> bool:
    """Count one more position, unless the search must stop."""
    search.nodes_until_check -= 1
    if search.nodes_until_check <= 0:
        _check_clock(search)
    search.stopped |= search.nodes >= search.max_nodes
    search.nodes += not search.stopped
    return not search.stopped


@inline_kernel
def _shift_wins(score: int, plies: int) -> int:
    """The table counts a win from its own position, the search from the root."""
    if abs(score) < DECIDED:
        return score
    return score + plies if score > 0 else score - plies


@inline_kernel
def probe(
    search: Search, key: int, ply: int, depth: int, alpha: int, beta: int
) -> tuple[bool, int, int]:
    """Whether the table settles this node, with what score, and the move to try first."""
    entry = search.table[key & search.slot_mask]
    if entry.check != key ^ search.salt:
        return False, 0, NO_MOVE
    score = _shift_wins(entry.score, -ply)
    settled = entry.depth >= depth and (
        entry.bound == EXACT
        or (entry.bound == LOWER_BOUND and score >= beta)
        or (entry.bound == UPPER_BOUND and score <= alpha)
    )
    return settled, score, entry.move


@inline_kernel
def store(
    search: Search, key: int, ply: int, depth: int, alpha: int, beta: int, score: int, move: int
) -> None:
    """Keep the result of a node that was entered with the window (alpha, beta)."""
    entry = search.table[key & search.slot_mask]
    entry.check = key ^ search.salt
    entry.move = move
    entry.score = _shift_wins(score, ply)
    entry.depth = depth
    entry.bound = LOWER_BOUND if score >= beta else UPPER_BOUND if score <= alpha else EXACT


@inline_kernel
def ranked(move: int, rank: int) -> int:
    return (rank << MOVE_BITS) | move


@inline_kernel
def take_best(moves: Array, start: int, end: int) -> int:
    """Swap the best of `moves[start:end]` to the front and return it. Most nodes need only one."""
    rest = moves[start:end]
    best = rest[0]
    for index in range(len(rest)):  # two plain passes beat one that branches
        best = max(best, rest[index])
    index = 0
    while rest[index] != best:
        index += 1
    rest[0], rest[index] = best, rest[0]
    return int(best & MOVE_MASK)
