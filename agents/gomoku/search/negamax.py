"""The full search: principal-variation search over ranked moves, with fours at the leaves."""

from jiumoku.agents.gomoku.evaluation.evaluator import MAX_PLY, make_move, unmake_move
from jiumoku.agents.gomoku.evaluation.frames import threats_at
from jiumoku.agents.gomoku.evaluation.knowledge import Knowledge
from jiumoku.agents.gomoku.evaluation.patterns import FIVE, FOUR, UNSTOPPABLE
from jiumoku.agents.gomoku.evaluation.scoring import evaluate
from jiumoku.agents.gomoku.search.fours import win_by_fours
from jiumoku.agents.gomoku.search.moves import list_moves
from jiumoku.agents.gomoku.search.ordering import (
    AFTER_ALL,
    BEFORE_ALL,
    CELL_BITS,
    CELL_MASK,
    next_move,
    note_result,
)
from jiumoku.agents.gomoku.search.pruning import is_far_above, is_far_below, is_too_late, reduction
from jiumoku.agents.gomoku.search.settings import TURN
from jiumoku.agents.gomoku.search.state import FAR, GomokuSearch
from jiumoku.agents.gomoku.search.threats import find_point, has_move, is_foul, turns_to_win
from jiumoku.agents.search.limits import (
    DECIDED,
    INFINITY,
    NO_MOVE,
    WIN,
    Entry,
    probe,
    spend_node,
    store,
)
from jiumoku.envs.compiled.intrinsics import prefetch
from jiumoku.envs.compiled.kernels import inline_kernel, separate_kernel
from jiumoku.envs.compiled.streams import hash_below
from jiumoku.envs.core.board import EMPTY, STONE_KEYS, count_empty, holds

_SEAT_KEY = 0x1F83_D9AB_FB41_BD6B
_ENTRY_BYTES = Entry.dtype.itemsize
_DEEPEST_STORED = 127


@inline_kernel
def _key(search: GomokuSearch, seat: int) -> int:
    return search.evaluator.position.key ^ (_SEAT_KEY * seat)


@inline_kernel
def _descend(
    search: GomokuSearch, knowledge: Knowledge, ply: int, seat: int, cell: int, depth: int
) -> None:
    """Make a move, while the table's entry for the new position is on its way from memory."""
    if depth > 0:
        slot = (_key(search, 1 - seat) ^ STONE_KEYS[seat, cell]) & search.slot_mask
        prefetch(search.table, slot * _ENTRY_BYTES)
    make_move(search.evaluator, knowledge, ply, seat, cell)
    search.path[ply + 2] = cell


@inline_kernel
def _leaf_score(
    search: GomokuSearch, knowledge: Knowledge, ply: int, seat: int, standing: int, beta: int
) -> int:
    if standing >= beta or not search.evaluator.frames[ply].present[seat] & FOUR:
        return standing
    turns = win_by_fours(search, knowledge, ply, seat, search.settings.leaf_fours, FAR)
    return WIN - ply - turns if turns else standing


@separate_kernel
def negamax(
    search: GomokuSearch,
    knowledge: Knowledge,
    ply: int,
    seat: int,
    depth: int,
    alpha: int,
    beta: int,
) -> int:
    """The score for `seat`, which is to move. At the root it sets the best move."""
    evaluator, settings = search.evaluator, search.settings
    frame, other = evaluator.frames[ply], 1 - seat
    turns = turns_to_win(evaluator, knowledge, frame, seat)
    if turns:
        return WIN - ply - turns
    if count_empty(evaluator.position) == 0 or ply >= MAX_PLY:
        return 0
    if frame.present[other] & FIVE:
        cell = find_point(evaluator, frame, other, FIVE)
        if is_foul(evaluator, knowledge, frame, seat, cell) or not spend_node(search):
            return ply + 2 - WIN if has_move(evaluator, knowledge, frame, seat) else 0
        left = depth - settings.block_cost
        _descend(search, knowledge, ply, seat, cell, left)
        score = -negamax(search, knowledge, ply + 1, other, left, -beta, -alpha)
        unmake_move(evaluator, seat, cell)
        return score

    standing = evaluate(frame, knowledge, seat)
    if search.noise:
        standing += hash_below(evaluator.position.key ^ search.seed, search.noise)
    is_threatened, is_principal = (frame.present[other] & UNSTOPPABLE) != 0, beta - alpha > 1
    if depth <= 0:
        return _leaf_score(search, knowledge, ply, seat, standing, beta)
    if alpha >= WIN - ply - 5:  # a win that short would have been plain
        return alpha
    key, stored_depth = _key(search, seat), min(depth, _DEEPEST_STORED)
    settled, score, first = probe(search, key, ply, stored_depth, alpha, beta)
    if ply == 0:
        first = search.best_move
    elif settled and (not is_principal or abs(score) >= DECIDED):
        return score
    if not is_principal and abs(beta) < DECIDED:
        if is_far_above(settings, standing - beta, depth, is_threatened):
            return standing
        if is_far_below(settings, alpha - standing, depth):
            return _leaf_score(search, knowledge, ply, seat, standing, beta)
    if first == NO_MOVE or not holds(evaluator.position, EMPTY, first):
        first, depth = NO_MOVE, depth - settings.unknown_reduction * (depth >= 3 * TURN)

    # The table's move comes first, and often spares the listing of the others.
    best, best_cell, tried, cell, gap = -INFINITY, first, 0, first, 0
    count, move, top_rank, defends = -1, BEFORE_ALL, 0, False
    while best < beta:
        if cell == NO_MOVE:
            if count < 0:
                count, defends = list_moves(search, knowledge, ply, seat)
            previous, move = move, next_move(search.moves[ply], count, move)
            top_rank = move >> CELL_BITS if previous == BEFORE_ALL else top_rank
            cell, gap = move & CELL_MASK, top_rank - (move >> CELL_BITS)
            reach = depth + settings.root_width * (ply == 0)
            may_drop = best > -DECIDED  # a loss is proved only by trying every move
            if move == AFTER_ALL or (may_drop and is_too_late(settings, reach, tried, gap)):
                break
        if (cell == first and count >= 0) or is_foul(evaluator, knowledge, frame, seat, cell):
            cell = NO_MOVE
            continue
        if not spend_node(search):
            return 0

        threats, bound = threats_at(frame, seat, cell), max(alpha, best)
        left = depth - (settings.defence_cost if is_threatened and not threats & FOUR else TURN)
        _descend(search, knowledge, ply, seat, cell, left)
        if tried:  # a later move must first show, cheaply, that it beats the best
            less = reduction(settings, depth, tried, gap, bound - standing, threats)
            less = max(less - settings.principal_relief * is_principal, 0)
            reduced = max(left - less, min(left, 1))
            score = -negamax(search, knowledge, ply + 1, other, reduced, -bound - 1, -bound)
            if score > bound and reduced < left:
                score = -negamax(search, knowledge, ply + 1, other, left, -bound - 1, -bound)
        if not tried or bound < score < beta:
            score = -negamax(search, knowledge, ply + 1, other, left, -beta, -bound)
        unmake_move(evaluator, seat, cell)
        if search.stopped:
            return 0

        note_result(search, ply, seat, cell, depth, score >= beta)
        if score > bound:
            best_cell, search.best_move = cell, cell if ply == 0 else search.best_move
        best, tried, cell = max(best, score), tried + 1, NO_MOVE

    if tried == 0:  # every defence is a foul, or no point is worth anything
        best = ply + 6 - WIN if defends else 0
    store(search, key, ply, stored_depth, alpha, beta, best, best_cell)
    return best
