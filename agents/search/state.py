"""What every search keeps in memory, and each thread's scratch space."""

import threading

import numpy as np

from jiumoku.envs.compiled.structs import Array, Struct, field

TABLE_ENTRIES = 1 << 20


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
