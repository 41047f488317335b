"""The full search: principal-variation search over ranked moves, with fours at the leaves."""

from jiumoku.agents.gomoku.evaluation.evaluator import MAX_PLY, make_move, unmake_move
from jiumoku.agents.gomoku.evaluation.frames import threats_at
from jiumoku.agents.gomoku.evaluation.knowledge import Knowledge
from jiumoku.agents.gomoku.evaluation.patterns import FIVE, FOUR, UNSTOPPABLE
from jiumoku.agents.gomoku.search.fours import win_by_fours
from jiumoku.agents.gomoku.search.ordering import note_result
from jiumoku.agents.gomoku.search.picking import before_picking, pick_move
from jiumoku.agents.gomoku.search.pruning import (
    depth_without_hint,
    is_far_above,
    is_far_below,
    move_cost,
    reduced_depth,
    reduction,
)
from jiumoku.agents.gomoku.search.standing import catch_up, standing_score
from jiumoku.agents.gomoku.search.state import FAR, GomokuSearch
from jiumoku.agents.gomoku.search.threats import find_point, has_move, is_foul, turns_to_win
from jiumoku.agents.search.limits import spend_node
from jiumoku.agents.search.ordering import NO_MOVE
from jiumoku.agents.search.scores import DECIDED, INFINITY, WIN
from jiumoku.agents.search.state import Entry
from jiumoku.agents.search.table import probe, store
from jiumoku.envs.compiled.intrinsics import prefetch
from jiumoku.envs.compiled.kernels import inline_kernel, separate_kernel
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
    search.path[ply + 2], search.features.ply = cell, ply


@inline_kernel
def _leaf_score(
    search: GomokuSearch, knowledge: Knowledge, ply: int, seat: int, standing: int, beta: int
) -> int:
    if standing >= beta or not search.evaluator.frames[ply].present[seat] & FOUR:
        return standing
    turns = win_by_fours(search, knowledge, ply, seat, search.settings.leaf_fours, FAR)
    return WIN - ply - turns if turns else standing


@inline_kernel
def _look_up(
    search: GomokuSearch, ply: int, seat: int, depth: int, alpha: int, beta: int
) -> tuple[bool, int, int]:
    """Whether the table settles a node, with what score, and the move to try first."""
    is_settled, score, first = probe(search, _key(search, seat), ply, depth, alpha, beta)
    if ply == 0:
        is_settled, first = False, search.best_move
    if first != NO_MOVE and not holds(search.evaluator.position, EMPTY, first):
        first = NO_MOVE
    return is_settled and (beta - alpha <= 1 or abs(score) >= DECIDED), score, first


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

    # What is plain without trying a choice of moves.
    turns = turns_to_win(evaluator, knowledge, frame, seat)
    if turns:
        return WIN - ply - turns
    if count_empty(evaluator.position) == 0 or ply >= MAX_PLY:
        return 0
    if frame.present[other] & FIVE:
        block, left = find_point(evaluator, frame, other, FIVE), depth - settings.block_cost
        if is_foul(evaluator, knowledge, frame, seat, block) or not spend_node(search):
            return ply + 2 - WIN if has_move(evaluator, knowledge, frame, seat) else 0
        catch_up(search, knowledge, ply, seat)
        _descend(search, knowledge, ply, seat, block, left)
        score = -negamax(search, knowledge, ply + 1, other, left, -beta, -alpha)
        unmake_move(evaluator, seat, block)
        return score

    # What the table or the evaluation settles.
    stored_depth, first = min(depth, _DEEPEST_STORED), NO_MOVE
    if depth > 0:
        if alpha >= WIN - ply - 5:  # a win that short would have been plain
            return alpha
        is_settled, score, first = _look_up(search, ply, seat, stored_depth, alpha, beta)
        if is_settled:
            return score
    standing = standing_score(search, knowledge, ply, seat)
    if depth <= 0:
        return _leaf_score(search, knowledge, ply, seat, standing, beta)
    is_principal, is_threatened = beta - alpha > 1, (frame.present[other] & UNSTOPPABLE) != 0
    if not is_principal and abs(beta) < DECIDED:
        if is_far_above(settings, standing - beta, depth, is_threatened):
            return standing
        if is_far_below(settings, alpha - standing, depth):
            return _leaf_score(search, knowledge, ply, seat, standing, beta)
    if first == NO_MOVE:
        depth = depth_without_hint(settings, depth)

    # The moves, best first.
    best, best_cell, tried, pick = -INFINITY, first, 0, before_picking()
    while best < beta:
        pick = pick_move(search, knowledge, ply, seat, pick, first, depth, tried, best)
        if pick.cell == NO_MOVE:
            break
        if not spend_node(search):
            return 0
        threats, floor = threats_at(frame, seat, pick.cell), max(alpha, best)
        left = depth - move_cost(settings, is_threatened, threats)
        _descend(search, knowledge, ply, seat, pick.cell, left)
        if tried:  # a later move must first show, cheaply, that it beats the best
            less = reduction(settings, depth, tried, pick.gap, floor - standing, threats)
            reduced = reduced_depth(settings, left, less, is_principal)
            score = -negamax(search, knowledge, ply + 1, other, reduced, -floor - 1, -floor)
            if score > floor and reduced < left:
                score = -negamax(search, knowledge, ply + 1, other, left, -floor - 1, -floor)
        if not tried or floor < score < beta:
            score = -negamax(search, knowledge, ply + 1, other, left, -beta, -floor)
        unmake_move(evaluator, seat, pick.cell)
        if search.stopped:
            return 0
        note_result(search, ply, seat, pick.cell, depth, score >= beta)
        if score > floor:
            best_cell = pick.cell
            search.best_move = best_cell if ply == 0 else search.best_move
        best, tried = max(best, score), tried + 1

    if tried == 0:  # every defence is a foul, or no point is worth anything
        best = ply + 6 - WIN if pick.defends else 0
    store(search, _key(search, seat), ply, stored_depth, alpha, beta, best, best_cell)
    return best
