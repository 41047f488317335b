"""The textbook searches over a user's score, for any game. A node is one action.

A score is held as the bits of its float64, which order it exactly and leave room above for wins.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from jiumoku.agents.search.callbacks import bits_of, call_compiled, call_interpreted
from jiumoku.agents.search.limits import MAX_DEPTH, Limits, begin, spend_node
from jiumoku.agents.search.state import TABLE_ENTRIES, Entry, Search, probe, store
from jiumoku.agents.search.textbook import (
    TABLE,
    UNBOUNDED,
    TextbookVerbs,
    textbook_search,
    try_first,
)
from jiumoku.envs.compiled.intrinsics import copy_struct, read_clock, trailing_zeros
from jiumoku.envs.compiled.kernels import generic_kernel, implement, inline_kernel, kernel
from jiumoku.envs.compiled.streams import Stream, draw_below, hash_word
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.core.board import CELLS, MAX_TURN_ACTIONS, Board, cell_at, has_cell
from jiumoku.envs.core.outcomes import NOBODY, PLAYING
from jiumoku.envs.core.planes import Planes, write_bitboard
from jiumoku.envs.core.verbs import finish_turn_randomly, key_of, play, play_logged

_INFINITE = 0x7FF << 52
_WIN = _INFINITE + MAX_DEPTH + 1  # less the turns that it takes
# At most three of a turn's actions take no stone.
_MAX_PLY = 3 * MAX_DEPTH + CELLS
# Room for the largest board, and for what `write_bitboard` spills.
_POINTS, _ROOMY_DEPTH = 512, 8
_SECONDS_BETWEEN_CHECKS, _CHECKS_IN_A_LIMIT = 0.05, 20


class _WideEntry(Entry):
    score: int = field(np.int64)


class HeuristicSearch(Search):
    table: Array = field(_WideEntry.dtype, TABLE_ENTRIES)
    method: int = field(np.int64)
    candidates: int = field(np.int64)
    # The addresses of a C function of type COMPILED_SCORE, or 0, and of a Python function that
    # scores `board` if there is none, and says what is wrong if that one gives NaN.
    compiled: int = field(np.int64)
    interpreted: int = field(np.int64)
    # The clock is read after as many scores as last took `pace` seconds.
    pace: float = field(np.float64)
    checked_at: float = field(np.float64)
    scores_a_check: int = field(np.int64)
    scores_until_check: int = field(np.int64)
    # The best turn of this iteration: its score, its place among equals, and its cells.
    best: int = field(np.int64)
    luck: int = field(np.int64)
    seed: int = field(np.int64)
    length: int = field(np.int64)
    line: Array = field(np.int64, MAX_TURN_ACTIONS)
    path: Array = field(np.int64, MAX_TURN_ACTIONS)
    chosen: Array = field(np.int64, MAX_TURN_ACTIONS)
    planes: Array = field(np.int8, 2, _POINTS * _ROOMY_DEPTH)
    board: Array = field(np.int8, _POINTS * _ROOMY_DEPTH)
    moves: Array = field(np.int32, _MAX_PLY, _POINTS)
    # `search_struct` adds these: the position at each ply, and the candidates' scratch space.
    stack: Array
    scratch: Any


@kernel
def _list_none(search: HeuristicSearch, knowledge: Struct, position: Board, cells: Array) -> int:
    return 0


@dataclass(frozen=True)
class Candidates:
    """A game's ways of choosing the actions to try. Where none is legal, all are tried."""

    names: tuple[str, ...] = ()
    list_cells: Callable[..., int] = _list_none
    """As `_list_candidates`, by the name that `search.candidates` indexes."""
    scratch: type[Struct] = Stream
    knowledge: Callable[[Array], Array] = lambda positions: Stream.zeros()
    """The one struct that `list_cells` needs for these positions."""


@generic_kernel
def _list_candidates(search: Search, knowledge: Struct, position: Board, cells: Array) -> int:
    """Write the cells, legal or not, and count them."""
    raise TypeError("callable only from a kernel")


def as_float(score: int) -> float:
    """On the user's scale, where a win is infinite."""
    return math.copysign(np.int64(min(abs(score), _INFINITE)).view(np.float64), score)


@inline_kernel
def _write_board(search: HeuristicSearch, position: Board) -> None:
    """Afresh for each call, so that nothing comes of a function's writing to it."""
    for side in range(2):
        planes = Planes(search.planes[side], _ROOMY_DEPTH, position.rows, position.columns)
        write_bitboard(planes, 0, position.points[(position.to_play ^ side) & 1])
    for point in range(_POINTS):
        search.board[point] = search.planes[0, point] - search.planes[1, point]


@kernel
def _check_clock(search: HeuristicSearch) -> None:
    """`spend_node` would read it too seldom for a slow function."""
    now = read_clock()
    growth = min(search.pace / (now - search.checked_at), 8.0)
    search.scores_until_check = search.scores_a_check = max(int(search.scores_a_check * growth), 1)
    search.checked_at = now
    search.stopped |= now >= search.deadline


@kernel
def _evaluate(search: HeuristicSearch, position: Board) -> int:
    score = np.nan
    for attempt in range(0 if search.compiled else 1, 2):  # compiled, then interpreted
        _write_board(search, position)
        if attempt:
            score = call_interpreted(search.interpreted)
        else:
            size = np.intp(position.rows), np.intp(position.columns)
            score = call_compiled(search.compiled, search.board, size)
        if not math.isnan(score):
            break
    search.scores_until_check -= 1
    if search.scores_until_check <= 0:
        _check_clock(search)
    return bits_of(abs(score)) * (-1 if score < 0 else 1)


@inline_kernel
def _leaf_score(
    search: HeuristicSearch, knowledge: Struct, ply: int, depth: int
) -> tuple[bool, int]:
    position = search.stack[ply]
    if position.reason == PLAYING:
        return depth == 0, _evaluate(search, position) if depth == 0 else 0
    sign = 0 if position.winner == NOBODY else 1 if position.winner == position.to_play else -1
    return True, sign * (_WIN - (position.turns - search.stack[0].turns))


@inline_kernel
def _table_key(search: HeuristicSearch, ply: int) -> int:
    position = search.stack[ply]
    return key_of(position, 2 * position.turns)


@kernel
def _list_moves(search: HeuristicSearch, knowledge: Struct, ply: int) -> int:
    position, cells, count = search.stack[ply], search.moves[ply], 0
    for cell in cells[: _list_candidates(search, knowledge, position, cells)]:
        cells[count] = cell
        count += has_cell(position.legal, cell)
    for row in range(0 if count else position.rows + 1):
        columns = int(position.legal[row])
        while columns:
            cells[count] = cell_at(row, trailing_zeros(columns))
            columns &= columns - 1
            count += 1
    return count


@inline_kernel
def _is_allowed(search: HeuristicSearch, knowledge: Struct, ply: int, cell: int) -> bool:
    return True


@inline_kernel
def _make(search: HeuristicSearch, knowledge: Struct, ply: int, cell: int) -> tuple[int, bool]:
    before, after = search.stack[ply], search.stack[ply + 1]
    copy_struct(after, before)
    play(after, cell)
    return after.turns - before.turns, after.to_play == before.to_play


@inline_kernel
def _unmake(search: HeuristicSearch, ply: int, cell: int) -> None:
    """Each ply has a position of its own."""


@functools.cache
def search_struct(position: np.dtype[np.void], candidates: Candidates) -> type[HeuristicSearch]:
    """For one game."""

    class GameSearch(HeuristicSearch):
        stack: Array = field(position, _MAX_PLY)
        scratch: Any = field(candidates.scratch.dtype)

    verbs = TextbookVerbs(_leaf_score, _table_key, _list_moves, _is_allowed, _make, _unmake)
    verbs.serve(GameSearch)
    implement(_list_candidates, GameSearch, candidates.list_cells)
    return GameSearch


@kernel
def _search_turn(search: HeuristicSearch, knowledge: Struct, ply: int, depth: int) -> None:
    """Try each way to finish the root's turn, and keep the best.

    Ties go by a hash of the position reached, not by order, so that every method plays alike.
    """
    cells, count = search.moves[ply], _list_moves(search, knowledge, ply)
    if search.method == TABLE:
        key = _table_key(search, ply)
        if probe(search, key, 0, depth, 0, 0)[0]:  # the same actions, in another order
            return
        store(search, key, 0, depth, 0, 0, 0, 0)
        try_first(cells, count if search.depth else 0, search.chosen[ply])
    for cell in cells[:count]:
        if not spend_node(search):
            return
        search.path[ply] = cell
        turns, acts_again = _make(search, knowledge, ply, cell)
        if not turns:
            _search_turn(search, knowledge, ply + 1, depth)
            continue
        luck = hash_word(_table_key(search, ply + 1) ^ search.seed)
        bound = search.best - (luck > search.luck)
        low, high = (bound, UNBOUNDED) if acts_again else (-UNBOUNDED, -bound)
        score = textbook_search(search, knowledge, ply + 1, depth - 1, low, high)[0]
        score = score if acts_again else -score
        if score > bound and (depth == 1 or not search.stopped):
            search.best, search.luck, search.length = score, luck, ply + 1
            for index in range(ply + 1):
                search.line[index] = search.path[index]


@kernel
def play_turns(
    positions: Array,
    streams: Array,
    games: Array,
    logs: Array,
    limits: Limits,
    knowledge: Array,
    searches: Array,
) -> None:
    """As `CompiledPlayer._play_turns`, deepening a turn at a time until a limit or a result."""
    search = searches[0]
    for game in games:
        position, stream, length = positions[game], streams[game], 0
        begin(search, limits.nodes, limits.seconds, False)
        search.pace = min(limits.seconds / _CHECKS_IN_A_LIMIT, _SECONDS_BETWEEN_CHECKS)
        search.checked_at, search.scores_a_check, search.scores_until_check = read_clock(), 1, 1
        search.seed = draw_below(stream, 2**31)
        copy_struct(search.stack[0], position)
        for depth in range(1, limits.depth + 1):
            search.best, search.length = 1 - UNBOUNDED, 0
            _search_turn(search, knowledge[0], 0, depth)
            if depth == 1 or not search.stopped:
                search.score, length = search.best, search.length
                for index in range(MAX_TURN_ACTIONS):
                    search.chosen[index] = search.line[index] if index < length else -1
            search.depth += not search.stopped
            if search.stopped or abs(search.score) > _INFINITE:
                break
        logs[0].length = 0
        for cell in search.chosen[:length]:
            play_logged(position, cell, logs[0])
        if not length:  # the limit came before the end of any turn
            search.score = _evaluate(search, position)
            finish_turn_randomly(position, stream, logs[0])
