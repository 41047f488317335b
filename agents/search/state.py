"""What every search keeps: its counters, its transposition table and its scratch space."""

import threading

import numpy as np

from jiumoku.agents.search.scores import DECIDED, NO_MOVE
from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.compiled.structs import Array, Struct, field

TABLE_ENTRIES = 1 << 20

LOWER_BOUND, UPPER_BOUND, EXACT = range(3)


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
def better_guess(search: Search, key: int, static: int, largest: int) -> int:
    """The table's score of any depth, if it shows which way `static` errs and is not too large."""
    entry = search.table[key & search.slot_mask]
    if entry.check != key ^ search.salt or abs(entry.score) >= largest:
        return static
    is_telling = entry.bound != (UPPER_BOUND if entry.score > static else LOWER_BOUND)
    return int(entry.score) if is_telling else static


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
