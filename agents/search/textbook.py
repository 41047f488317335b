"""The textbook searches, kept plain to read and to compare with: minimax, and alpha-beta.

They serve the classical Gomoku evaluator and users' own. Each gives the verbs below for its search
struct, which also has a `method`, and a row of `moves` for each ply.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from jiumoku.agents.search.limits import spend_node
from jiumoku.agents.search.scores import NO_MOVE
from jiumoku.agents.search.state import Search, probe, store
from jiumoku.envs.compiled.kernels import generic_kernel, implement, inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array, Struct

MINIMAX, PLAIN, TABLE = range(1, 4)
METHODS = {"minimax": MINIMAX, "plain": PLAIN, "table": TABLE}
UNBOUNDED = 2**63 - 1


@generic_kernel
def leaf_score(search: Search, knowledge: Struct, ply: int, depth: int) -> tuple[bool, int]:
    """Whether the game or the depth ends at this ply, and if so the mover's score."""
    raise TypeError("callable only from a kernel")


@generic_kernel
def table_key(search: Search, ply: int) -> int:
    """Equal only for one position after one number of turns, so that the table is exact."""
    raise TypeError("callable only from a kernel")


@generic_kernel
def list_moves(search: Search, knowledge: Struct, ply: int) -> int:
    """Write the candidates' cells in `search.moves[ply]`, and count them."""
    raise TypeError("callable only from a kernel")


@generic_kernel
def is_allowed(search: Search, knowledge: Struct, ply: int, cell: int) -> bool:
    raise TypeError("callable only from a kernel")


@generic_kernel
def make(search: Search, knowledge: Struct, ply: int, cell: int) -> tuple[int, bool]:
    """Reach the next ply. Returns the turns that this ends, and whether the same seat is next."""
    raise TypeError("callable only from a kernel")


@generic_kernel
def unmake(search: Search, ply: int, cell: int) -> None:
    raise TypeError("callable only from a kernel")


class TextbookVerbs(NamedTuple):
    """One evaluator's own kernels for those above."""

    leaf_score: Callable[..., tuple[bool, int]]
    table_key: Callable[..., int]
    list_moves: Callable[..., int]
    is_allowed: Callable[..., bool]
    make: Callable[..., tuple[int, bool]]
    unmake: Callable[..., None]

    def serve(self, struct: type[Search]) -> None:
        generics: tuple[Any, ...] = leaf_score, table_key, list_moves, is_allowed, make, unmake
        for generic, own in zip(generics, self, strict=True):
            implement(generic, struct, own)


@inline_kernel
def try_first(cells: Array, count: int, first: int) -> None:
    for index in range(count):
        if cells[index] == first:
            cells[0], cells[index] = first, cells[0]


@kernel
def textbook_search(
    search: Any, knowledge: Struct, ply: int, depth: int, alpha: int, beta: int
) -> tuple[int, int]:
    """The value for the seat that is to act, so many turns deep, and its best move.

    MINIMAX tries every candidate. Alpha-beta stops once a move reaches `beta`, which the opponent
    can avoid. With the TABLE it also skips known positions, and tries their best move first.
    """
    is_leaf, score = leaf_score(search, knowledge, ply, depth)
    if is_leaf:
        return score, NO_MOVE
    key, first = table_key(search, ply), NO_MOVE
    if search.method == TABLE:  # keys tell turns apart, so a win's distance needs no shifting
        settled, score, first = probe(search, key, 0, depth, alpha, beta)
        if settled:
            return score, first
    cells, count = search.moves[ply], list_moves(search, knowledge, ply)
    if first != NO_MOVE:
        try_first(cells, count, first)

    best, best_cell = -UNBOUNDED, NO_MOVE
    for cell in cells[:count]:
        if not is_allowed(search, knowledge, ply, cell):
            continue
        if not spend_node(search):
            break
        turns, acts_again = make(search, knowledge, ply, cell)
        bound = max(alpha, best)
        low, high = (bound, beta) if acts_again else (-beta, -bound)
        score = textbook_search(search, knowledge, ply + 1, depth - turns, low, high)[0]
        score = score if acts_again else -score
        unmake(search, ply, cell)
        if score > best:
            best, best_cell = score, cell
        if best >= beta and search.method != MINIMAX:
            break

    if best_cell == NO_MOVE:  # no legal point, or none that is worth anything
        return 0, NO_MOVE
    if search.method == TABLE:
        store(search, key, 0, depth, alpha, beta, best, best_cell)
    return best, best_cell
