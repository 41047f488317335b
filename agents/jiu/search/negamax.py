"""Alpha-beta for Jiu.

Depth counts turns, but a node is one move within a turn, so that chains and removals are never
listed as whole turns: there can be too many. A side that moves again keeps its sign.
"""

from jiumoku.agents.jiu.evaluation.evaluator import (
    appraise,
    plays_for_tradition,
    uses_network,
    uses_sequences,
)
from jiumoku.agents.jiu.evaluation.knowledge import Knowledge
from jiumoku.agents.jiu.evaluation.nnue import update_accumulator
from jiumoku.agents.jiu.search.moves import make_move
from jiumoku.agents.jiu.search.ordering import (
    ALL,
    CAPTURES,
    LIKELY,
    list_ranked_moves,
    update_history,
)
from jiumoku.agents.jiu.search.pruning import (
    DELTA_MARGIN,
    GREEDY_REMOVALS,
    INNER_FORKS,
    PRUNED,
    QUIESCENCE_DEPTH,
    ROOT_FORKS,
    TRADITIONAL_REMOVALS,
    Pruning,
    late_move_reduction,
)
from jiumoku.agents.jiu.search.sequences import rerank
from jiumoku.agents.jiu.search.state import (
    EVALUATIONS_KEPT,
    GREEDY,
    MAX_PLY,
    SELECTIVE,
    UNPRUNED,
    JiuSearch,
)
from jiumoku.agents.search.limits import spend_node
from jiumoku.agents.search.scores import (
    DECIDED,
    INFINITY,
    MOVE_BITS,
    MOVE_MASK,
    NO_MOVE,
    WIN,
    ranked,
    take_best,
)
from jiumoku.agents.search.state import probe, store
from jiumoku.envs.compiled.intrinsics import copy_struct, prefetch
from jiumoku.envs.compiled.kernels import inline_kernel, kernel, separate_kernel
from jiumoku.envs.compiled.streams import hash_below, hash_word
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import MAX_TURN_ACTIONS
from jiumoku.envs.core.outcomes import NOBODY, PLAYING
from jiumoku.envs.jiu.position import BY_CAPTURE, CHAIN, PLACE, REMOVE, SELECT, Position
from jiumoku.envs.jiu.rules import FEWEST_STONES

# Added at random to the root's moves, so that seeds give different games.
_JITTER = 8
_GREEDY_KEPT = 512  # evaluations, few enough to stay in the nearest cache
_ODD_MULTIPLIER = 0x2545F4914F6CDD1D  # spreads a small number over a key's bits


@inline_kernel
def pruning_for(position: Position, knowledge: Knowledge) -> Pruning:
    pruning: Pruning = knowledge.pruning[int(uses_network(position, knowledge)), position.phase]
    return pruning


@inline_kernel
def position_key(position: Position) -> int:
    """A hash of everything that the rest of the game depends on."""
    state = position.quiet
    state = (state << 10) | (position.selected + 1)
    state = (state << 3) | position.phase
    state = (state << 4) | position.owed
    state = (state << 2) | min(position.jumps, 2)
    state = (state << 3) | (position.flies[0] << 2) | (position.flies[1] << 1) | position.to_play
    return position.key ^ hash_word(state + 1)


@inline_kernel
def _table_key(search: JiuSearch, position: Position, depth: int) -> int:
    """Scores depend on the plans too. Unpruned, a deeper score must not stand in for this one."""
    context = (search.plans.placements[0] << 20) ^ search.plans.placements[1]
    context = (context << 8) + (depth if search.mode == UNPRUNED else 0)
    return int(position_key(position) + context * _ODD_MULTIPLIER)


@inline_kernel
def _final_score(position: Position, turn: int) -> int:
    if position.winner == NOBODY:
        return 0
    return WIN - turn if position.winner == position.to_play else turn - WIN


@inline_kernel
def root_bonus(search: JiuSearch, knowledge: Knowledge, move: int) -> int:
    if search.mode == UNPRUNED:
        return 0
    from_library = knowledge.opening * (move == search.library_move)
    return from_library + hash_below(search.seed + move, _JITTER)


@inline_kernel
def _evaluation(search: JiuSearch, knowledge: Knowledge, position: Position) -> int:
    """Positions come again: in GREEDY by removals in another order, and at each new depth.

    Only a learned evaluation is dear enough to be worth keeping for the second reason.
    """
    is_dear = uses_network(position, knowledge)
    check = _table_key(search, position, 0) ^ search.salt if is_dear or search.mode == GREEDY else 0
    kept = search.evaluated[check & ((EVALUATIONS_KEPT if is_dear else _GREEDY_KEPT) - 1)]
    if check == 0 or kept[0] != check:
        kept[0], kept[1] = check, appraise(position, knowledge, search.plans, search.accumulator)
    return int(kept[1])


@inline_kernel
def _static_cutoff(
    search: JiuSearch, knowledge: Knowledge, ply: int, depth: int, alpha: int, beta: int
) -> tuple[bool, int]:
    """At a turn's start: whether it stands pat or is futile, and a score that it is sure of."""
    position = search.stack[ply]
    pruning = pruning_for(position, knowledge)
    is_last = depth <= 0 or ply >= MAX_PLY - MAX_TURN_ACTIONS
    may_cut = search.mode == SELECTIVE and beta - alpha == 1 and abs(beta) < DECIDED
    if not (is_last or (may_cut and depth <= pruning.futile_depth)):
        return False, -INFINITY
    score = _evaluation(search, knowledge, position)
    if not is_last:
        score -= depth * pruning.futility_a_turn
        return score >= beta, score if score >= beta else -INFINITY
    if search.mode != SELECTIVE or position.phase == PLACE:
        return True, score
    return not (-QUIESCENCE_DEPTH < depth <= 0 and alpha - DELTA_MARGIN < score < beta), score


@inline_kernel
def _reduction(
    search: JiuSearch, knowledge: Knowledge, ply: int, depth: int, place: int, behind: int
) -> int:
    """The turns to take off a move that is not the first, or PRUNED."""
    position = search.stack[ply]
    turn = position.turns - search.stack[0].turns
    if search.mode == UNPRUNED:
        return 0
    if position.phase == CHAIN:
        search.forks[turn] += 1
        if search.forks[turn] > (INNER_FORKS if turn else ROOT_FORKS):
            return PRUNED
    # No rank marks the moves that win by a shape, so the first pass tries them all.
    seeks_shape = position.victory != BY_CAPTURE and position.phase != PLACE
    if search.mode == GREEDY or (seeks_shape and turn == 0 and depth == 1):
        most = TRADITIONAL_REMOVALS if plays_for_tradition(position, knowledge) else GREEDY_REMOVALS
        return PRUNED if position.phase == REMOVE and place >= most else 0
    return late_move_reduction(pruning_for(position, knowledge), turn, depth, place, behind)


@inline_kernel
def list_likely_moves(
    search: JiuSearch, knowledge: Knowledge, position: Position, which: int, moves: Array
) -> int:
    """As `list_ranked_moves`, with what the sequence library adds to the ranks."""
    count = list_ranked_moves(search.ordering, position, knowledge, search.plans, which, moves)
    has_choice = count > 1 and position.phase != CHAIN
    if has_choice and uses_sequences(position, knowledge):
        update_accumulator(search.accumulator, knowledge.network, position)
        rerank(search.accumulator, knowledge.sequences, position, moves[:count])
    return count


@inline_kernel
def _list_moves(
    search: JiuSearch, knowledge: Knowledge, ply: int, depth: int, first: int, moves: Array
) -> tuple[int, int]:
    """List the moves to try. Return their number and the best rank, and lift `first` above it."""
    position = search.stack[ply]
    # One capture from defeat, an unlikely flight may be the only defence.
    needs_all = search.mode == UNPRUNED or position.counts[position.to_play] <= FEWEST_STONES
    which = CAPTURES if depth <= 0 else ALL if needs_all else LIKELY
    count = list_likely_moves(search, knowledge, position, which, moves)
    best = moves[0]
    for index in range(count):
        best = max(best, moves[index])
    top, second = best >> MOVE_BITS, search.library_move if ply == 0 else NO_MOVE
    for index in range(count):
        move = moves[index] & MOVE_MASK
        if move in (first, second):
            moves[index] = ranked(move, top + 1 + (move == first))
    return count, top


@kernel
def _extend_line(search: JiuSearch, ply: int, move: int, fails_high: bool) -> None:
    """A move that fails high has only the start of a line, so the rest stays if it fits."""
    length, fits = search.line_lengths[ply + 1], fails_high and search.lines[ply, 0] == move
    search.lines[ply, 0] = move
    for index in range(length):
        fits &= search.lines[ply, index + 1] == search.lines[ply + 1, index]
        search.lines[ply, index + 1] = search.lines[ply + 1, index]
    search.line_lengths[ply] = max(length + 1, search.line_lengths[ply] * fits)


@separate_kernel
def negamax(
    search: JiuSearch,
    knowledge: Knowledge,
    ply: int,
    first_free: int,
    depth: int,
    alpha: int,
    beta: int,
) -> int:
    """The score of `stack[ply]` for its mover, or a bound on it outside (alpha, beta)."""
    position, child = search.stack[ply], search.stack[ply + 1]
    turn, best = position.turns - search.stack[0].turns, -INFINITY
    if ply:
        search.line_lengths[ply] = 0
    if position.reason != PLAYING:
        return _final_score(position, turn)
    key, pruning = _table_key(search, position, depth), pruning_for(position, knowledge)
    prefetch(search.table, (key & search.slot_mask) * search.table.itemsize)
    if position.phase <= SELECT:
        search.forks[turn] = 0
        is_settled, best = _static_cutoff(search, knowledge, ply, depth, alpha, beta)
        if is_settled:
            return best

    is_settled, score, best_move = probe(search, key, turn, depth, alpha, beta)
    if is_settled and turn and beta - alpha == 1:
        return score
    if ply == 0 and search.line_lengths[0]:
        best_move = search.lines[0, 0]
    if depth >= pruning.iir_depth and best_move == NO_MOVE and turn and position.phase == SELECT:
        depth -= 1

    moves, tried = search.moves[first_free:], 0
    count, top = _list_moves(search, knowledge, ply, depth, best_move, moves)
    while tried < count and best < beta:
        move = take_best(moves, tried, count)
        behind = max(0, top - (moves[tried] >> MOVE_BITS))
        reduction = _reduction(search, knowledge, ply, depth, tried, behind) if tried else 0
        # While every move so far loses, the unlikely ones get their chance.
        if reduction == PRUNED and (best > -DECIDED or depth <= 0 or position.phase == CHAIN):
            break
        if not spend_node(search):
            return 0
        copy_struct(child, position)
        make_move(child, move)
        remaining = depth - (child.turns != position.turns)
        reduction = min(reduction, max(depth - 1, 0))
        if position.phase == SELECT and child.quiet == 0:
            reduction = max(0, reduction - pruning.capture_relief)
        sign = 1 if child.to_play == position.to_play else -1
        bonus = root_bonus(search, knowledge, move) if ply == 0 else 0

        # In a null window, a later move must beat the best reduced and then at full depth.
        floor = max(alpha, best)
        ceiling = floor + 1 if tried and (remaining > 0 or sign == 1) else beta
        while True:
            # A decided score gets no bonus, so a window at one must not move either.
            low = floor - bonus * (abs(floor) < DECIDED)
            high = ceiling - bonus * (abs(ceiling) < DECIDED)
            low, high = (low, high) if sign == 1 else (-high, -low)
            score = sign * negamax(
                search, knowledge, ply + 1, first_free + count, remaining - reduction, low, high
            )
            if abs(score) < DECIDED:
                score = max(1 - DECIDED, min(score + bonus, DECIDED - 1))
            if search.stopped:
                return 0
            if score > floor and reduction:
                reduction = 0
            elif floor < score < beta and ceiling < beta:
                ceiling = beta
            else:
                break

        tried, best = tried + 1, max(best, score)
        if score > floor:
            best_move = move
            _extend_line(search, ply, move, score >= beta)
    if best > alpha and depth > 0:
        update_history(search.ordering, position, moves[:tried], best_move, depth)
    store(search, key, turn, depth, alpha, beta, best, best_move)
    return best
