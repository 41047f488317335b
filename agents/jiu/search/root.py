"""The root of a search: iterative deepening, playing the best line, and each action's score."""

from jiumoku.agents.jiu.evaluation.evaluator import make_plans, plays_for_tradition
from jiumoku.agents.jiu.evaluation.knowledge import Knowledge
from jiumoku.agents.jiu.search.moves import first_cell, make_logged_move, make_move
from jiumoku.agents.jiu.search.negamax import list_likely_moves, negamax, pruning_for, root_bonus
from jiumoku.agents.jiu.search.openings import library_move
from jiumoku.agents.jiu.search.ordering import LIKELY
from jiumoku.agents.jiu.search.state import SELECTIVE, JiuSearch
from jiumoku.agents.search import scoring
from jiumoku.agents.search.limits import Limits, begin, spend_node
from jiumoku.agents.search.scores import DECIDED, INFINITY, take_best
from jiumoku.envs.compiled.intrinsics import copy_struct
from jiumoku.envs.compiled.kernels import implement, inline_kernel, kernel, separate_kernel
from jiumoku.envs.compiled.streams import Stream, draw_below, draw_chance
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import NO_CELL, clear
from jiumoku.envs.core.outcomes import SURVIVED
from jiumoku.envs.core.verbs import TurnLog, finish_turn_randomly
from jiumoku.envs.jiu.position import PLACE, Position
from jiumoku.envs.jiu.rules import play

SCORE_SCALE, LEARNED_SCORE_SCALE = 750, 1400
"""For `values_by_score`, fitted to the results of the search's own games."""


@separate_kernel
def _follow_ranks(search: JiuSearch, knowledge: Knowledge, ply: int) -> int:
    """End the turn of `stack[ply]` in the next ply, by the best ranks, and write that line.

    If it loses by its captures, the next best first move is tried. Returns the line's length.
    """
    position, end, moves = search.stack[ply], search.stack[ply + 1], search.moves[0:]
    count, length = list_likely_moves(search, knowledge, position, LIKELY, moves), 0
    for index in range(count):
        copy_struct(end, position)
        move, length, later = take_best(moves, index, count), 0, moves[count:]
        while True:
            make_move(end, move)
            search.lines[ply, length] = move
            length += 1
            if end.turns != position.turns:
                break
            move = take_best(later, 0, list_likely_moves(search, knowledge, end, LIKELY, later))
        if end.reason != SURVIVED:
            break
    return length


@kernel
def prepare(search: JiuSearch, knowledge: Knowledge, position: Position, stream: Stream) -> None:
    copy_struct(search.stack[0], position)
    make_plans(search.plans, position, knowledge)
    search.seed = draw_below(stream, 1 << 30)
    search.line_lengths[0] = 0
    search.accumulator.is_current = False
    search.library_move = NO_CELL
    if position.phase == PLACE and knowledge.opening:
        search.library_move = library_move(position, knowledge.style)
    search.ordering.history_shift = pruning_for(position, knowledge).history_shift
    for seat in range(2):
        for history in search.ordering.history[seat]:
            clear(history)
    # Should the limit come in the first pass, it must not leave a capture that loses.
    if plays_for_tradition(position, knowledge) and position.phase != PLACE:
        search.line_lengths[0] = _follow_ranks(search, knowledge, 0)


@inline_kernel
def _aspire(search: JiuSearch, knowledge: Knowledge, depth: int) -> int:
    """The root's score, from a window round the last depth's that widens until it holds one."""
    alpha, beta, width = -INFINITY, INFINITY, pruning_for(search.stack[0], knowledge).aspiration
    if width and depth > 2:
        alpha, beta = search.score - width, search.score + width
    while True:
        search.forks[0] = 0
        score = negamax(search, knowledge, 0, 0, depth, alpha, beta)
        if search.stopped or alpha < score < beta:
            return score
        width *= 3
        if score <= alpha:
            alpha = max(-INFINITY, score - width)
        else:
            beta = min(INFINITY, score + width)


@inline_kernel
def deepen(search: JiuSearch, knowledge: Knowledge, max_depth: int) -> None:
    for depth in range(1, max_depth + 1):
        score = _aspire(search, knowledge, depth)
        if search.stopped:
            return
        search.depth, search.score = depth, score
        if abs(score) >= DECIDED:
            return
        search.score -= root_bonus(search, knowledge, search.lines[0, 0])


@inline_kernel
def _play_best_line(
    search: JiuSearch, knowledge: Knowledge, position: Position, log: TurnLog
) -> None:
    turn, index = position.turns, 0
    while position.turns == turn:
        if index < search.line_lengths[0]:
            move = search.lines[0, index]
        else:  # the limit came before any whole turn was scored
            moves = search.moves[0:]
            count = list_likely_moves(search, knowledge, position, LIKELY, moves)
            move = take_best(moves, 0, count)
        make_logged_move(position, move, log)
        index += 1


@kernel
def play_turns(
    positions: Array,
    streams: Array,
    games: Array,
    logs: Array,
    searches: Array,
    knowledge: Array,
    limits: Limits,
    mode: int,
    epsilon: float,
    keep_table: bool,
) -> None:
    """As `CompiledPlayer._play_turns`. With probability `epsilon` a turn is random."""
    search, log = searches[0], logs[0]
    search.mode = mode
    for game in games:
        position, stream = positions[game], streams[game]
        log.length = 0
        if draw_chance(stream, epsilon):
            finish_turn_randomly(position, stream, log)
            continue
        begin(search, limits.nodes, limits.seconds, keep_table)
        prepare(search, knowledge[0], position, stream)
        deepen(search, knowledge[0], limits.depth)
        _play_best_line(search, knowledge[0], position, log)


@kernel
def _search_root(
    search: JiuSearch, knowledge: Knowledge, position: Position, stream: Stream, limits: Limits
) -> int:
    search.mode = SELECTIVE
    prepare(search, knowledge, position, stream)
    deepen(search, knowledge, limits.depth)
    return first_cell(position, search.lines[0, 0])


@inline_kernel
def _is_calm(search: JiuSearch, knowledge: Knowledge) -> bool:
    return False  # any move may open a jump


@kernel
def _score_child(search: JiuSearch, knowledge: Knowledge, depth: int) -> int:
    root, child = search.stack[0], search.stack[1]
    search.forks[0] = 0
    score = negamax(
        search, knowledge, 1, 0, depth - (child.turns - root.turns), -INFINITY, INFINITY
    )
    return score if child.to_play == root.to_play else -score


@kernel
def _score_action(
    search: JiuSearch, knowledge: Knowledge, cell: int, depth: int, is_calm: bool
) -> int:
    """An action that does not end the turn is worth its best sequel."""
    if not spend_node(search):
        return 0
    root, child = search.stack[0], search.stack[1]
    copy_struct(child, root)
    play(child, cell)
    if depth == 1 and child.turns == root.turns:
        # A turn can end in thousands of ways. A glance tries only one, so it sees no loss.
        _follow_ranks(search, knowledge, 1)
        copy_struct(child, search.stack[2])
        score = _score_child(search, knowledge, depth)
        return max(score, 1 - DECIDED)
    return _score_child(search, knowledge, depth)


implement(scoring.search_root, JiuSearch, _search_root)
implement(scoring.is_calm, JiuSearch, _is_calm)
implement(scoring.score_action, JiuSearch, _score_action)
