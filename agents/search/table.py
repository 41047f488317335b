"""The transposition table."""

from jiumoku.agents.search.ordering import NO_MOVE
from jiumoku.agents.search.scores import DECIDED
from jiumoku.agents.search.state import Search
from jiumoku.envs.compiled.kernels import inline_kernel

LOWER_BOUND, UPPER_BOUND, EXACT = range(3)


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
