"""Alpha-beta for Jiu.

Depth counts turns, but a node is one move within a turn, so that chains and removals are never
listed as whole turns: there can be too many. A side that moves again keeps its sign.
"""

import numpy as np

from jiumoku.agents.jiu.evaluator import Weights, as_struct, evaluate
from jiumoku.agents.jiu.moves import (
    CAPTURE_RANK,
    MAX_MOVES,
    list_moves,
    make_logged_move,
    make_move,
    rank_move,
)
from jiumoku.agents.searching import (
    DECIDED,
    FIRST_RANK,
    INFINITY,
    MAX_DEPTH,
    NO_MOVE,
    WIN,
    Limits,
    Search,
    begin,
    probe,
    ranked,
    spend_node,
    store,
    take_best,
    workspace,
)
from jiumoku.envs.board import NOBODY, PLAYING
from jiumoku.envs.compiled.intrinsics import copy_struct
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.streams import Stream, draw_below, draw_chance, hash_word
from jiumoku.envs.compiled.structs import Array, field
from jiumoku.envs.jiu.position import CHAIN, MAX_TURN_ACTIONS, PLACE, SELECT, Position
from jiumoku.envs.verbs import TurnLog, finish_turn_randomly

MAX_PLY = 3 * MAX_TURN_ACTIONS
# How many turns of captures the quiescence search follows: a dalian would never run out of them.
QUIESCENCE_DEPTH = 2

# Where a turn lies in the tree. ONLY is greedy's, with nothing searched after it.
ONLY, ROOT, INNER, QUIESCENT = range(4)
# The moves tried, best first, by [where, phase].
_WIDTHS = np.array(
    [
        # place     select     move       chain  remove
        [MAX_MOVES, MAX_MOVES, MAX_MOVES, 5, 12],
        [12, 24, 24, 5, 6],
        [6, 10, 10, 5, 2],
        [0, 3, 3, 2, 1],
    ]
)
# A board can hold more chains than could ever be searched. After this many forks in one turn, each
# remaining chain is followed in one direction only.
_MAX_FORKS = (2000, 200, 30, 4)
_TIE_BITS = 8


class JiuSearch(Search):
    stack: Array = field(Position.dtype, MAX_PLY + 1)
    moves: Array = field(np.int64, MAX_MOVES * (MAX_DEPTH + QUIESCENCE_DEPTH + 2))
    forks: Array = field(np.int64, MAX_DEPTH + QUIESCENCE_DEPTH + 1)  # by turn
    stream: Stream = field(Stream.dtype)  # breaks ties within the root's turn
    is_greedy: bool = field(np.bool_)
    # The moves of the root's turn: on the way to this node, and the best so far.
    line: Array = field(np.int64, MAX_TURN_ACTIONS)
    best_line: Array = field(np.int64, MAX_TURN_ACTIONS)
    best_length: int = field(np.int64)
    best_score: int = field(np.int64)


@inline_kernel
def _key(position: Position) -> int:
    """A hash of everything that the rest of the game depends on."""
    state = position.quiet
    state = (state << 10) | (position.selected + 1)
    state = (state << 3) | position.phase
    state = (state << 4) | position.owed
    state = (state << 2) | min(position.jumps, 2)
    state = (state << 3) | (position.flies[0] << 2) | (position.flies[1] << 1) | position.to_play
    return position.key ^ hash_word(state + 1)


@kernel
def _rank_moves(search: JiuSearch, position: Position, where: int, first: int, moves: Array) -> int:
    """List the moves worth trying, with their ranks, and return their number."""
    count = 0
    for index in range(list_moves(position, moves)):
        move = moves[index]
        rank = rank_move(position, move)
        if where == QUIESCENT and rank < CAPTURE_RANK:
            continue
        rank <<= _TIE_BITS
        if where <= ROOT:
            rank += draw_below(search.stream, 1 << _TIE_BITS)
        moves[count] = ranked(move, FIRST_RANK if move == first else rank)
        count += 1
    return count


@kernel
def _width(search: JiuSearch, position: Position, where: int) -> int:
    turn = position.turns - search.stack[0].turns
    if position.phase <= SELECT:
        search.forks[turn] = 0
    elif position.phase == CHAIN:
        search.forks[turn] += 1
        if search.forks[turn] > _MAX_FORKS[where]:
            return 1
    return int(_WIDTHS[where, position.phase])


@kernel
def _keep_line(search: JiuSearch, length: int, score: int) -> None:
    if score > search.best_score:
        search.best_score, search.best_length = score, length
        for ply in range(length):
            search.best_line[ply] = search.line[ply]


@kernel
def _negamax(
    search: JiuSearch,
    weights: Weights,
    ply: int,
    first_free: int,
    depth: int,
    alpha: int,
    beta: int,
) -> int:
    position, child = search.stack[ply], search.stack[ply + 1]
    turn = position.turns - search.stack[0].turns
    if position.reason != PLAYING:
        if position.winner == NOBODY:
            return 0
        return int(WIN - turn if position.winner == position.to_play else turn - WIN)

    best = -INFINITY
    out_of_room = ply >= MAX_PLY - MAX_TURN_ACTIONS
    if position.phase <= SELECT and (depth <= 0 or out_of_room):
        best = evaluate(position, weights)
        is_leaf = search.is_greedy or position.phase == PLACE or depth <= -QUIESCENCE_DEPTH
        if best >= beta or is_leaf or out_of_room:
            return best

    key = _key(position)
    settled, score, first = probe(search, key, turn, depth, alpha, beta)
    if turn == 0:
        where = ONLY if search.is_greedy else ROOT
        first = search.best_line[ply] if ply < search.best_length else NO_MOVE
    elif settled:
        return score
    else:
        where = INNER if depth > 0 else QUIESCENT

    moves = search.moves[first_free:]
    count = _rank_moves(search, position, where, first, moves)
    best_move = NO_MOVE
    for index in range(min(count, _width(search, position, where))):
        move = take_best(moves, index, count)
        if not spend_node(search):
            return 0
        copy_struct(child, position)
        make_move(child, move)
        if turn == 0:
            search.line[ply] = move
        turn_ended = child.turns != position.turns
        sign = 1 if child.to_play == position.to_play else -1
        floor = max(alpha, best)
        low, high = (floor, beta) if sign == 1 else (-beta, -floor)
        score = sign * _negamax(
            search, weights, ply + 1, first_free + count, depth - turn_ended, low, high
        )
        if search.stopped:
            return 0
        if turn == 0 and turn_ended:
            _keep_line(search, ply + 1, score)
        if score > best:
            best, best_move = score, move
            if best >= beta:
                break
    store(search, key, turn, depth, alpha, beta, best, best_move)
    return best


@kernel
def _deepen(search: JiuSearch, weights: Weights, max_depth: int) -> None:
    search.best_length = 0
    for depth in range(1, max_depth + 1):
        search.best_score, search.forks[0] = -INFINITY, 0
        score = _negamax(search, weights, 0, 0, depth, -INFINITY, INFINITY)
        if search.stopped:
            return
        search.depth, search.score = depth, score
        if abs(score) >= DECIDED:
            return


@kernel
def _play_best_line(search: JiuSearch, position: Position, log: TurnLog) -> None:
    turn = position.turns
    for move in search.best_line[: search.best_length]:
        make_logged_move(position, move, log)
    while position.turns == turn:  # the limit came before any whole turn was scored
        count = _rank_moves(search, position, ROOT, NO_MOVE, search.moves)
        make_logged_move(position, take_best(search.moves, 0, count), log)


@kernel
def _play(
    positions: Array,
    streams: Array,
    games: Array,
    logs: Array,
    limits: Limits,
    epsilon: float,
    weights: Array,
    searches: Array,
    keep_table: bool,
) -> None:
    search, log = searches[0], logs[0]
    for game in games:
        position, stream = positions[game], streams[game]
        log.length = 0
        if draw_chance(stream, epsilon):
            finish_turn_randomly(position, stream, log)
            continue
        begin(search, limits.nodes, limits.seconds, keep_table)
        copy_struct(search.stack[0], position)
        copy_struct(search.stream, stream)
        _deepen(search, weights[0], limits.depth)
        _play_best_line(search, position, log)
        copy_struct(stream, search.stream)


def play_search(
    positions: Array,
    streams: Array,
    games: Array,
    logs: Array,
    limits: Limits,
    searches: Array,
    keep_table: bool,
) -> None:
    searches["is_greedy"] = False
    _play(positions, streams, games, logs, limits, 0.0, as_struct(Weights()), searches, keep_table)


def play_greedy(
    positions: Array, streams: Array, games: Array, logs: Array, epsilon: float
) -> None:
    searches = workspace(JiuSearch)
    searches["is_greedy"] = True
    limits = Limits(nodes=200_000, depth=1, seconds=np.inf)
    _play(positions, streams, games, logs, limits, epsilon, as_struct(Weights()), searches, False)
