"""Alpha-beta for Gomoku, with continuous fours as its quiescence search."""

import numpy as np

from jiumoku.agents.gomoku.evaluator import (
    FIVE,
    FOUR,
    UNSTOPPABLE,
    Evaluation,
    Knowledge,
    Weights,
    evaluate,
    knowledge_for,
    make_move,
    move_gain,
    start_evaluation,
    unmake_move,
)
from jiumoku.agents.gomoku.simple import best_point
from jiumoku.agents.searching import (
    DECIDED,
    FIRST_RANK,
    INFINITY,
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
)
from jiumoku.envs.board import EMPTY, MAX_SIDE, cell_at, count_empty
from jiumoku.envs.compiled.intrinsics import copy_struct, trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.streams import Stream
from jiumoku.envs.compiled.structs import Array, field
from jiumoku.envs.gomoku.position import Position
from jiumoku.envs.gomoku.renju import is_forbidden
from jiumoku.envs.gomoku.rules import has_fouls
from jiumoku.envs.verbs import play_logged

MAX_PLY = 128
# The moves tried in a position with no threat to answer, best first.
ROOT_WIDTH = 20
WIDTH = 10
# How many fours in a row the quiescence search follows.
QUIESCENCE_DEPTH = 8


class GomokuSearch(Search):
    position: Position = field(Position.dtype)
    evaluation: Evaluation = field(Evaluation.dtype)
    best_move: int = field(np.int64)
    moves: Array = field(np.int64, MAX_PLY, MAX_SIDE * MAX_SIDE)


@inline_kernel
def _is_allowed(position: Position, seat: int, cell: int) -> bool:
    return not (has_fouls(position.rule, seat) and is_forbidden(position, cell))


@kernel
def _list_moves(
    search: GomokuSearch,
    knowledge: Knowledge,
    seat: int,
    making: int,
    blocking: int,
    first: int,
    moves: Array,
) -> int:
    """List the useful points that make at least one threat, or block at least another."""
    position, patterns = search.position, search.evaluation.patterns
    count = 0
    for row in range(position.rows):
        points = int(position.points[EMPTY, row])
        while points:
            cell = cell_at(row, trailing_zeros(points))
            points &= points - 1
            own, opposing = patterns[seat, cell], patterns[1 - seat, cell]
            if (own | opposing) == 0:
                continue
            if knowledge.threat[own] >= making or knowledge.threat[opposing] >= blocking:
                gain = move_gain(knowledge, patterns, seat, cell)
                moves[count] = ranked(cell, FIRST_RANK if cell == first else gain)
                count += 1
    return count


@kernel
def _can_play_unstoppable(search: GomokuSearch, knowledge: Knowledge, seat: int, ply: int) -> bool:
    """Whether `seat` has an open or double four to make that is no foul."""
    if search.evaluation.threats[seat, UNSTOPPABLE] == 0:
        return False
    if not has_fouls(search.position.rule, seat):
        return True
    moves = search.moves[ply]
    count = _list_moves(search, knowledge, seat, UNSTOPPABLE, FIVE + 1, NO_MOVE, moves)
    for index in range(count):
        if not is_forbidden(search.position, take_best(moves, index, count)):
            return True
    return False


@kernel
def _choose_moves(
    search: GomokuSearch, knowledge: Knowledge, seat: int, ply: int, depth: int, first: int
) -> tuple[int, int]:
    """List a node's moves. Returns how many there are, and how many of them to try."""
    threats, never = search.evaluation.threats, FIVE + 1
    width = ROOT_WIDTH if ply == 0 else WIDTH
    making = blocking = 0
    if threats[1 - seat, FIVE]:
        making, blocking = never, FIVE
    elif depth <= 0:
        making, blocking = FOUR, never
        if threats[seat, FOUR:].sum() == 0:
            return 0, 0
    elif _can_play_unstoppable(search, knowledge, 1 - seat, ply):
        # Only a four, or a stone where the opponent would make one, can help: try them all.
        making, blocking, width = FOUR, FOUR, MAX_SIDE * MAX_SIDE
    return _list_moves(search, knowledge, seat, making, blocking, first, search.moves[ply]), width


@kernel
def _negamax(
    search: GomokuSearch, knowledge: Knowledge, ply: int, depth: int, alpha: int, beta: int
) -> int:
    position, evaluation = search.position, search.evaluation
    seat = (position.to_play + ply) & 1
    if evaluation.threats[seat, FIVE]:
        return WIN - ply - 1
    must_block = evaluation.threats[1 - seat, FIVE] > 0
    if evaluation.threats[1 - seat, FIVE] > 1:
        return ply + 2 - WIN
    if count_empty(position) == 0:
        return 0

    best = -INFINITY
    if ply >= MAX_PLY or (depth <= 0 and not must_block):
        best = evaluate(evaluation, knowledge, seat)
        if best >= beta or depth <= -QUIESCENCE_DEPTH or ply >= MAX_PLY:
            return best

    settled, score, first = probe(search, position.key, ply, depth, alpha, beta)
    if ply == 0:
        first = search.best_move
    elif settled:
        return score

    count, width = _choose_moves(search, knowledge, seat, ply, depth, first)
    best_move, tried = NO_MOVE, 0
    for index in range(count):
        cell = take_best(search.moves[ply], index, count)
        if not _is_allowed(position, seat, cell):
            continue
        if not spend_node(search):
            return 0
        make_move(evaluation, knowledge, position, seat, cell)
        next_depth = depth if must_block else depth - 1
        score = -_negamax(search, knowledge, ply + 1, next_depth, -beta, -max(alpha, best))
        unmake_move(evaluation, knowledge, position, seat, cell)
        if search.stopped:
            return 0
        if score > best:
            best, best_move = score, cell
            if ply == 0:
                search.best_move = cell
        tried += 1
        if best >= beta or tried == width:
            break

    if best == -INFINITY:  # every listed move was a foul, or nothing is left to play for
        best = ply + 2 - WIN if must_block else evaluate(evaluation, knowledge, seat)
    store(search, position.key, ply, depth, alpha, beta, best, best_move)
    return best


@kernel
def _deepen(search: GomokuSearch, knowledge: Knowledge, stream: Stream, max_depth: int) -> None:
    position, evaluation = search.position, search.evaluation
    start_evaluation(evaluation, knowledge, position)
    search.best_move = best_point(position, knowledge, evaluation, stream)
    if evaluation.threats[0, FIVE] or evaluation.threats[1, FIVE]:
        return  # the best point makes the five or blocks it, if that can be done
    for depth in range(1, min(max_depth, count_empty(position)) + 1):
        score = _negamax(search, knowledge, 0, depth, -INFINITY, INFINITY)
        if search.stopped:
            return
        search.depth, search.score = depth, score
        if abs(score) >= DECIDED:
            return


@kernel
def _play_search(
    positions: Array,
    streams: Array,
    games: Array,
    logs: Array,
    limits: Limits,
    knowledge: Array,
    searches: Array,
    keep_table: bool,
) -> None:
    search = searches[0]
    max_nodes, max_depth, seconds = limits
    for game in games:
        begin(search, max_nodes, seconds, keep_table)
        copy_struct(search.position, positions[game])
        _deepen(search, knowledge[0], streams[game], max_depth)
        logs[0].length = 0
        play_logged(positions[game], search.best_move, logs[0])


def play_search(
    positions: Array,
    streams: Array,
    games: Array,
    logs: Array,
    limits: Limits,
    searches: Array,
    keep_table: bool,
) -> None:
    _play_search(
        positions, streams, games, logs, limits, knowledge_for(Weights()), searches, keep_table
    )
