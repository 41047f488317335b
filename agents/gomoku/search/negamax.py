"""The full search: principal-variation search over ranked moves, with fours at the leaves."""

from jiumoku.agents.gomoku.evaluation.evaluator import evaluate, make_move, unmake_move
from jiumoku.agents.gomoku.evaluation.frames import MAX_PLY, threats_at
from jiumoku.agents.gomoku.evaluation.knowledge import Knowledge
from jiumoku.agents.gomoku.evaluation.nnue import update_accumulators, value_head
from jiumoku.agents.gomoku.evaluation.patterns import FIVE, FOUR, UNSTOPPABLE
from jiumoku.agents.gomoku.search.fours import win_by_fours
from jiumoku.agents.gomoku.search.ordering import before_picking, pick_move, update_history
from jiumoku.agents.gomoku.search.pruning import (
    TURN,
    correction_step,
    extends_leaf,
    internal_iterative_reduction,
    late_move_reduction,
    move_cost,
    razors,
    reduced_depth,
    reverse_futility_prunes,
    softened,
)
from jiumoku.agents.gomoku.search.state import FAR, GomokuSearch
from jiumoku.agents.gomoku.search.threats import find_point, has_move, is_foul, turns_to_win
from jiumoku.agents.search.limits import spend_node
from jiumoku.agents.search.scores import DECIDED, INFINITY, NO_MOVE, WIN
from jiumoku.agents.search.state import Entry, better_guess, probe, store
from jiumoku.envs.compiled.intrinsics import prefetch
from jiumoku.envs.compiled.kernels import inline_kernel, separate_kernel
from jiumoku.envs.compiled.streams import hash_below
from jiumoku.envs.core.board import EMPTY, STONE_KEYS, count_empty, holds

_SEAT_KEY = 0x1F83_D9AB_FB41_BD6B
_ENTRY_BYTES = Entry.dtype.itemsize
_DEEPEST_STORED = 127
# The score of a node that gave up. Once the window is this low, every move is tried.
_LIKELY_LOSS = -1500
_PLAIN_SCORES = 1400  # those beyond may be results, or come from giving up
# In 256ths. An evaluation is at most half of DECIDED, and corrected it must not pass for a result.
_MOST_CORRECTION = 12_000 << 8


@inline_kernel
def _update_lazily(search: GomokuSearch, knowledge: Knowledge, ply: int, seat: int) -> None:
    """Bring the accumulators to a node. Those that are decided at a glance never need them."""
    stack = search.accumulators
    if knowledge.has_network and stack.ply < ply:
        last = search.path[ply + 1]
        update_accumulators(stack, search.evaluator, knowledge.network, ply, 1 - seat, last)
        stack.ply = ply


@inline_kernel
def static_evaluation(search: GomokuSearch, knowledge: Knowledge, ply: int, seat: int) -> int:
    """For `seat`, which is to move, with any noise. A node's moves are ranked only after this."""
    evaluator = search.evaluator
    score = evaluate(evaluator.frames[ply], knowledge, seat)
    if knowledge.has_network:
        _update_lazily(search, knowledge, ply, seat)
        score = value_head(search.accumulators, evaluator, knowledge.network, ply, seat, score)
    if search.noise:
        score += hash_below(evaluator.position.key ^ search.seed, search.noise)
    return score


@inline_kernel
def _key(search: GomokuSearch, seat: int) -> int:
    return search.evaluator.position.key ^ (_SEAT_KEY * seat)


@inline_kernel
def _descend(
    search: GomokuSearch, knowledge: Knowledge, ply: int, seat: int, cell: int, depth: int
) -> None:
    """Make a move, while the table's entry for the new position is on its way from memory."""
    if depth > 0 or search.settings.keeps_results:
        slot = (_key(search, 1 - seat) ^ STONE_KEYS[seat, cell]) & search.slot_mask
        prefetch(search.table, slot * _ENTRY_BYTES)
    make_move(search.evaluator, knowledge, ply, seat, cell)
    search.path[ply + 2], search.accumulators.ply = cell, ply


@inline_kernel
def _quiescence(
    search: GomokuSearch, knowledge: Knowledge, ply: int, seat: int, static: int, beta: int
) -> int:
    """Stand pat, unless the mover wins by fours."""
    if static >= beta or not search.evaluator.frames[ply].present[seat] & FOUR:
        return static
    turns = win_by_fours(search, knowledge, ply, seat, search.settings.leaf_fours, FAR)
    return WIN - ply - turns if turns else static


@inline_kernel
def _probe_table(
    search: GomokuSearch, ply: int, seat: int, depth: int, alpha: int, beta: int
) -> tuple[bool, int, int]:
    """Whether the table settles a node, with what score, and the move to try first."""
    is_settled, score, first = probe(search, _key(search, seat), ply, depth, alpha, beta)
    if ply == 0:
        is_settled, first = False, search.best_move
    if first != NO_MOVE and not holds(search.evaluator.position, EMPTY, first):
        first = NO_MOVE
    return is_settled and (beta - alpha <= 1 or abs(score) >= DECIDED), score, first


@inline_kernel
def _bounds(score: int, other: int, alpha: int, beta: int) -> bool:
    """Whether a search's score shows that the true one lies on the same side of `other`."""
    return score > alpha if score > other else score < beta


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
        _update_lazily(search, knowledge, ply, seat)
        _descend(search, knowledge, ply, seat, block, left)
        score = -negamax(search, knowledge, ply + 1, other, left, -beta, -alpha)
        unmake_move(evaluator, seat, block)
        return score

    # What the transposition table or the static evaluation settles.
    stored_depth, first = min(depth, _DEEPEST_STORED), NO_MOVE
    if depth > 0 or settings.keeps_results:
        if alpha >= WIN - ply - 5:  # mate distance pruning: so short a win would have been plain
            return alpha
        is_settled, score, first = _probe_table(search, ply, seat, stored_depth, alpha, beta)
        if is_settled:
            return score
    corrections, last = search.corrections[seat], search.path[ply + 1]
    static = static_evaluation(search, knowledge, ply, seat) + int(corrections[last] >> 8)
    guess = static
    if settings.trusts_table:
        guess = better_guess(search, _key(search, seat), static, _PLAIN_SCORES)
    is_principal, is_threatened = beta - alpha > 1, (frame.present[other] & UNSTOPPABLE) != 0
    if depth <= 0:
        if not extends_leaf(settings, depth, static - beta, is_threatened, frame.present[seat]):
            return _quiescence(search, knowledge, ply, seat, guess, beta)
        depth = 1
    softens = bool(settings.softens_cuts) and not is_principal
    if not is_principal and abs(beta) < DECIDED:
        if reverse_futility_prunes(settings, guess - beta, depth, is_threatened):
            return softened(guess, beta, TURN) if softens else guess
        if razors(settings, alpha - guess, depth):
            return _quiescence(search, knowledge, ply, seat, min(guess, static), beta)
    if first == NO_MOVE:
        depth = internal_iterative_reduction(settings, depth)

    # The moves, best first.
    best, best_cell, tried, pick = -INFINITY, first, 0, before_picking()
    if settings.keeps_results and first == NO_MOVE:
        turns = win_by_fours(search, knowledge, ply, seat, settings.leaf_fours, FAR)
        if turns:
            best = WIN - ply - turns
            store(search, _key(search, seat), ply, _DEEPEST_STORED, -INFINITY, 0, best, NO_MOVE)
            return best
    may_give_up = not is_principal and alpha > _LIKELY_LOSS
    while best < beta:
        is_hopeless = best <= -DECIDED and tried >= settings.loss_width + depth // 2
        if may_give_up and is_hopeless and not pick.defends:
            best = _LIKELY_LOSS
            break
        floor = max(alpha, best)
        pick = pick_move(
            search, knowledge, ply, seat, pick, first, depth, tried, best, floor - static
        )
        if pick.cell == NO_MOVE:
            break
        if not spend_node(search):
            return 0
        threats = threats_at(frame, seat, pick.cell)
        left = depth - move_cost(settings, is_threatened, threats)
        _descend(search, knowledge, ply, seat, pick.cell, left)
        if tried:  # a later move must first beat the best in a null window, reduced
            less = late_move_reduction(settings, depth, tried, pick.gap, floor - static, threats)
            reduced = reduced_depth(settings, left, less, is_principal)
            score = -negamax(search, knowledge, ply + 1, other, reduced, -floor - 1, -floor)
            if score > floor and reduced < left:
                score = -negamax(search, knowledge, ply + 1, other, left, -floor - 1, -floor)
        if not tried or floor < score < beta:
            score = -negamax(search, knowledge, ply + 1, other, left, -beta, -floor)
        unmake_move(evaluator, seat, pick.cell)
        if search.stopped:
            return 0
        update_history(search, ply, seat, pick.cell, depth, score >= beta)
        if score > floor:
            best_cell = pick.cell
            search.best_move = best_cell if ply == 0 else search.best_move
        best, tried = max(best, score), tried + 1

    if softens and -_PLAIN_SCORES < beta <= best < _PLAIN_SCORES:
        best = softened(best, beta, depth)
    if tried == 0:  # every defence is a foul, or no point is worth anything
        best = ply + 6 - WIN if pick.defends else 0
    if _bounds(best, static, alpha, beta):
        corrected = corrections[last] + correction_step(settings, depth, best - static)
        corrections[last] = max(-_MOST_CORRECTION, min(corrected, _MOST_CORRECTION))
    if settings.keeps_results and abs(best) >= DECIDED and _bounds(best, 0, alpha, beta):
        stored_depth = _DEEPEST_STORED
    store(search, _key(search, seat), ply, stored_depth, alpha, beta, best, best_cell)
    return best
