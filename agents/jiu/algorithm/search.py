"""Alpha-beta for Jiu.

Depth counts turns, but a node is one move within a turn, so that chains and removals are never
listed as whole turns: there can be too many. A side that moves again keeps its sign.
"""

import numpy as np

from jiumoku.agents.jiu.algorithm.evaluator import evaluate
from jiumoku.agents.jiu.algorithm.moves import MAX_MOVES, make_move
from jiumoku.agents.jiu.algorithm.ordering import (
    ALL,
    CAPTURES,
    LIKELY,
    Ordering,
    list_ranked_moves,
    reward,
)
from jiumoku.agents.jiu.knowledge.plans import Plans
from jiumoku.agents.jiu.knowledge.tables import Knowledge
from jiumoku.agents.searching import (
    DECIDED,
    INFINITY,
    MAX_DEPTH,
    MOVE_BITS,
    MOVE_MASK,
    NO_MOVE,
    WIN,
    Search,
    probe,
    spend_node,
    store,
    take_best,
)
from jiumoku.envs.board import NOBODY, PLAYING
from jiumoku.envs.compiled.intrinsics import copy_struct
from jiumoku.envs.compiled.kernels import inline_kernel, kernel, spliced_kernel
from jiumoku.envs.compiled.streams import hash_below, hash_word
from jiumoku.envs.compiled.structs import Array, field
from jiumoku.envs.jiu.position import CHAIN, MAX_TURN_ACTIONS, PLACE, REMOVE, SELECT, Position

MAX_PLY = 2 * MAX_TURN_ACTIONS + MAX_DEPTH
# How many turns of captures the quiescence search follows: a dalian would never run out of them.
QUIESCENCE_DEPTH = 2
_MAX_TURNS = MAX_DEPTH + 8

# GREEDY scores the turns of the root and nothing after them. UNPRUNED tries every move.
SELECTIVE, GREEDY, UNPRUNED = range(3)
_GREEDY_REMOVALS = 12
# A board can hold more chains than could ever be searched. After this many forks in one turn, each
# remaining chain is followed in one direction only.
_ROOT_FORKS, _INNER_FORKS = 200, 20
_PRUNED = 1 << 20
# Added at random to the root's moves, so that seeds give different games.
_JITTER = 8


class JiuSearch(Search):
    mode: int = field(np.int64)
    seed: int = field(np.int64)
    library_move: int = field(np.int64)
    plans: Plans = field(Plans.dtype)
    ordering: Ordering = field(Ordering.dtype)
    forks: Array = field(np.int64, _MAX_TURNS)  # by turn
    # The best moves found from each ply onwards. The root's outlast an unfinished iteration.
    line_lengths: Array = field(np.int64, MAX_PLY + 1)
    lines: Array = field(np.int32, MAX_PLY + 1, MAX_PLY)
    stack: Array = field(Position.dtype, MAX_PLY + 1)
    moves: Array = field(np.int64, MAX_MOVES * _MAX_TURNS)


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
    outlook = (search.plans.placements[0] << 20) ^ search.plans.placements[1]
    outlook = (outlook << 8) + (depth if search.mode == UNPRUNED else 0)
    return position_key(position) + outlook * 0x2545F4914F6CDD1D


@inline_kernel
def _final_score(position: Position, turn: int) -> int:
    if position.winner == NOBODY:
        return 0
    return WIN - turn if position.winner == position.to_play else turn - WIN


@inline_kernel
def _root_bonus(search: JiuSearch, knowledge: Knowledge, move: int) -> int:
    if search.mode == UNPRUNED:
        return 0
    return hash_below(search.seed + move, _JITTER) + knowledge.opening * (move == search.library_move)


@inline_kernel
def _reduction(
    search: JiuSearch, knowledge: Knowledge, ply: int, depth: int, index: int, behind: int
) -> int:
    """The turns to take off the move at `index`, whose rank is so far `behind` the best's."""
    position, t = search.stack[ply], knowledge.tuning
    turn = position.turns - search.stack[0].turns
    if index == 0 or search.mode == UNPRUNED:
        return 0
    if position.phase == CHAIN:
        search.forks[turn] += 1
        if search.forks[turn] > (_INNER_FORKS if turn else _ROOT_FORKS):
            return _PRUNED
    if search.mode == GREEDY:
        return _PRUNED if position.phase == REMOVE and index >= _GREEDY_REMOVALS else 0
    if depth <= 0:
        return _PRUNED if index >= (t[0] if position.phase == SELECT else t[1]) else 0
    kind = 2 if position.phase == PLACE else 4 if position.phase == REMOVE else 6
    doubt = behind * t[kind] // 100 + index * t[kind + 1]
    if turn == 0:
        doubt = doubt * t[8] // 100
    if doubt >= t[9] + t[10] * depth:
        return _PRUNED
    return min((doubt + t[11]) // 100, depth - 1)


@spliced_kernel
def _list_moves(
    search: JiuSearch, knowledge: Knowledge, ply: int, depth: int, first: int, moves: Array
) -> tuple[int, int]:
    """List the moves to try. Return their number and the best rank, and lift `first` above it."""
    which = CAPTURES if depth <= 0 else ALL if search.mode == UNPRUNED else LIKELY
    position = search.stack[ply]
    count = list_ranked_moves(search.ordering, position, knowledge, search.plans, which, moves)
    top = -_PRUNED << MOVE_BITS
    for index in range(count):
        top = max(top, moves[index])
    favourite = search.library_move if ply == 0 else NO_MOVE
    for index in range(count):
        move = moves[index] & MOVE_MASK
        if move in (first, favourite):
            moves[index] = ((top >> MOVE_BITS) + 1 + (move == first)) << MOVE_BITS | move
    return count, top >> MOVE_BITS


@kernel
def _extend_line(search: JiuSearch, ply: int, move: int) -> None:
    length = search.line_lengths[ply + 1]
    search.lines[ply, 0] = move
    for index in range(length):
        search.lines[ply, index + 1] = search.lines[ply + 1, index]
    search.line_lengths[ply] = length + 1


@kernel
def _learn(
    search: JiuSearch, knowledge: Knowledge, ply: int, depth: int, tried: Array, best: int
) -> None:
    amount = min(knowledge.tuning[12] * depth, 512)
    for listed in tried:
        move = listed & MOVE_MASK
        change = amount if move == best else -amount * knowledge.tuning[13] // 100
        reward(search.ordering, search.stack[ply], move, change)


@kernel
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
    position, child, t = search.stack[ply], search.stack[ply + 1], knowledge.tuning
    turn = position.turns - search.stack[0].turns
    if ply:
        search.line_lengths[ply] = 0
    if position.reason != PLAYING:
        return _final_score(position, turn)

    best, is_scout = -INFINITY, beta - alpha == 1
    if position.phase <= SELECT:
        search.forks[turn] = 0
        out_of_room = ply >= MAX_PLY - MAX_TURN_ACTIONS
        if depth <= 0 or out_of_room:
            best = evaluate(position, knowledge, search.plans)
            is_leaf = search.mode == GREEDY or position.phase == PLACE or depth <= -t[14]
            if best >= beta or is_leaf or out_of_room:
                return best
            if best + t[15] <= alpha and search.mode == SELECTIVE:
                return best
        elif is_scout and search.mode == SELECTIVE and depth <= t[16] and abs(beta) < DECIDED:
            static = evaluate(position, knowledge, search.plans)
            margin = (t[17] if position.phase == PLACE else t[18]) * depth
            if static - margin >= beta:
                return static - margin
            if static + margin * t[19] // 100 <= alpha:
                depth -= 1
                if depth == 0:
                    best = static
                    if position.phase == PLACE:
                        return best

    key = _table_key(search, position, depth)
    settled, score, first = probe(search, key, turn, depth, alpha, beta)
    if settled and is_scout and turn:
        return score
    if ply == 0 and search.line_lengths[0]:
        first = search.lines[0, 0]

    moves = search.moves[first_free:]
    count, top = _list_moves(search, knowledge, ply, depth, first, moves)
    best_move, tried = first, 0
    while tried < count:
        move = take_best(moves, tried, count)
        behind = max(0, top - (moves[tried] >> MOVE_BITS))
        reduction = _reduction(search, knowledge, ply, depth, tried, behind)
        if reduction == _PRUNED and (best > -DECIDED or depth <= 0 or position.phase == CHAIN):
            break
        if not spend_node(search):
            return 0
        copy_struct(child, position)
        make_move(child, move)
        remaining = depth - (child.turns != position.turns)
        reduction = min(reduction, max(depth - 1, 0))
        sign = 1 if child.to_play == position.to_play else -1
        bonus = _root_bonus(search, knowledge, move) if ply == 0 else 0
        floor = max(alpha, best)
        # Later moves must first beat the best in a narrow window, and then again at full depth.
        ceiling = floor + 1 if tried and (remaining > 0 or sign == 1) else beta
        while True:
            low, high = floor - bonus, ceiling - bonus
            low, high = (low, high) if sign == 1 else (-high, -low)
            score = sign * negamax(
                search, knowledge, ply + 1, first_free + count, remaining - reduction, low, high
            )
            score += bonus if abs(score) < DECIDED else 0
            if search.stopped:
                return 0
            if score > floor and reduction:
                reduction = 0
            elif floor < score < beta and ceiling < beta:
                ceiling = beta
            else:
                break
        tried += 1
        best = max(best, score)
        if score > floor:
            best_move = move
            if score >= beta:
                break
            _extend_line(search, ply, move)
    if best > alpha and depth > 0:
        _learn(search, knowledge, ply, depth, moves[:tried], best_move)
    store(search, key, turn, depth, alpha, beta, best, best_move)
    return best
