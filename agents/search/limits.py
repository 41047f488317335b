"""A search's limits, and the counting of nodes and time against them."""

from typing import NamedTuple

import numpy as np

from jiumoku.agents.search.state import TABLE_ENTRIES, Search
from jiumoku.envs.compiled.intrinsics import read_clock
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.streams import hash_word
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.support.checks import real_number, whole_number

MAX_DEPTH = 64
MAX_NODES = 10**12
MAX_SECONDS = 86_400

_NODES_BETWEEN_TIME_CHECKS = 256
_NODES_BETWEEN_SIGNAL_CHECKS = 65_536


class Limits(NamedTuple):
    nodes: int
    depth: int
    seconds: float


def checked_limits(nodes: int | None, depth: int | None, seconds: float | None) -> Limits:
    """From a user's, in which None is no limit."""
    return Limits(
        MAX_NODES if nodes is None else whole_number("nodes", nodes, 1, MAX_NODES),
        MAX_DEPTH if depth is None else whole_number("depth", depth, 1, MAX_DEPTH),
        np.inf if seconds is None else real_number("seconds", seconds, 0.001, MAX_SECONDS),
    )


class SearchReport(NamedTuple):
    """Positions made, turns searched in full, and the score at that depth for the mover."""

    nodes: int
    depth: int
    score: int


def report(searches: Array) -> SearchReport:
    return SearchReport(*(int(searches[name][0]) for name in SearchReport._fields))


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
    search.slot_mask = table_size((8 if keep_table else 2) * max_nodes, TABLE_ENTRIES) - 1


@inline_kernel
def table_size(wanted: int, most: int) -> int:
    """A small search keeps to a corner of its table, which stays in the processor's cache."""
    slots = 1024
    while slots < min(wanted, most):
        slots *= 2
    return slots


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
