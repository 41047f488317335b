"""The root of a search: moves that need none, iterative deepening, and each action's score."""

from jiumoku.agents.gomoku.evaluation.evaluator import make_move, start_evaluation, unmake_move
from jiumoku.agents.gomoku.evaluation.frames import threats_at
from jiumoku.agents.gomoku.evaluation.knowledge import Knowledge
from jiumoku.agents.gomoku.evaluation.nnue import refresh_accumulators
from jiumoku.agents.gomoku.evaluation.patterns import FIVE, FOUR
from jiumoku.agents.gomoku.search.fours import EXHAUSTIVE, THOROUGH, win_by_fours
from jiumoku.agents.gomoku.search.negamax import negamax, static_evaluation
from jiumoku.agents.gomoku.search.ordering import AFTER_ALL, CELL_MASK, clear_history, list_moves
from jiumoku.agents.gomoku.search.pruning import TURN
from jiumoku.agents.gomoku.search.state import FAR, GomokuSearch
from jiumoku.agents.gomoku.search.threats import list_points, turns_to_win, winning_point
from jiumoku.agents.gomoku.simple import central_point
from jiumoku.agents.search import scoring
from jiumoku.agents.search.limits import Limits, begin, spend_node
from jiumoku.agents.search.scores import DECIDED, INFINITY, WIN
from jiumoku.envs.compiled.intrinsics import copy_struct
from jiumoku.envs.compiled.kernels import implement, kernel
from jiumoku.envs.compiled.streams import Stream, draw_below
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import NO_CELL, cell_at, has_cell
from jiumoku.envs.core.verbs import play_logged
from jiumoku.envs.gomoku.position import Position

# A small search plays by rank, and ranks spread wider than scores.
_RANK_NOISE = 4

_MOST_ROOT_FOUR_NODES = 30_000
_NODES_A_SECOND = 2_000_000  # roughly, to share out a time limit
_WIDEST_WINDOW = 1000

SCORE_SCALE = 160
"""For `values_by_score`, fitted to the results of the search's own games."""


@kernel
def _draw_best(search: GomokuSearch, count: int, stream: Stream) -> int:
    """Any legal one of the best-ranked of the root's listed moves, or NO_CELL."""
    chosen, best, ties = NO_CELL, AFTER_ALL, 0
    for move in search.moves[0, :count]:
        rank, cell = move & ~CELL_MASK, move & CELL_MASK
        if rank >= best and has_cell(search.evaluator.position.legal, cell):
            best, ties = rank, ties + 1 if rank == best else 1
            chosen = cell if draw_below(stream, ties) == 0 else chosen
    return chosen


@kernel
def prepare(search: GomokuSearch, knowledge: Knowledge, position: Position, stream: Stream) -> bool:
    """Evaluate the root and set a best move. Returns whether no search could change it."""
    evaluator, seat, cells = search.evaluator, position.to_play, search.moves[0]
    frame = evaluator.frames[0]
    copy_struct(evaluator.position, position)
    start_evaluation(evaluator, knowledge)
    if knowledge.has_network:
        refresh_accumulators(search.accumulators, evaluator, knowledge.network)
        static_evaluation(search, knowledge, 0, seat)
    clear_history(search)
    if search.noise:
        search.seed = draw_below(stream, 1 << 30)
        for cell in range(cell_at(position.rows, 0)):
            search.history[seat, cell] = draw_below(stream, _RANK_NOISE * search.noise)
    is_forced = bool((frame.present[0] | frame.present[1]) & FIVE)
    if frame.present[seat] & FIVE:
        count, search.score = list_points(evaluator, frame, seat, FIVE, cells), WIN - 1
    elif is_forced:
        count = list_points(evaluator, frame, 1 - seat, FIVE, cells)
    else:
        count, _ = list_moves(search, knowledge, 0, seat)
    search.best_move = _draw_best(search, count, stream)
    if search.best_move == NO_CELL:
        search.best_move = central_point(position, cells, stream)
        return True
    return is_forced


@kernel
def _aspiration_search(search: GomokuSearch, knowledge: Knowledge, seat: int, turns: int) -> int:
    """Search in a window round the last score, and widen it until the score falls inside."""
    spread = search.settings.aspiration if turns > 4 else INFINITY
    alpha, beta = search.score - spread, search.score + spread
    while True:
        if spread > _WIDEST_WINDOW:
            alpha, beta = -INFINITY, INFINITY
        score = negamax(search, knowledge, 0, seat, turns * TURN, alpha, beta)
        if search.stopped or alpha < score < beta:
            return score
        spread = INFINITY if abs(score) >= DECIDED else 2 * spread
        alpha, beta = (score - spread, beta) if score <= alpha else (alpha, score + spread)


@kernel
def deepen(search: GomokuSearch, knowledge: Knowledge, seat: int, limits: Limits) -> None:
    nodes = int(min(limits.nodes, limits.seconds * _NODES_A_SECOND))
    share = nodes * search.settings.root_fours // 100
    search.four_nodes_end = min(share, _MOST_ROOT_FOUR_NODES)
    evaluator, frame = search.evaluator, search.evaluator.frames[0]
    turns = turns_to_win(evaluator, knowledge, frame, seat)
    if turns:
        search.best_move = winning_point(evaluator, frame, seat, turns)
    for fours in (THOROUGH, EXHAUSTIVE):
        turns = turns or win_by_fours(search, knowledge, 0, seat, fours, FAR)
    if turns:
        search.score = WIN - turns
        return
    for depth in range(1, limits.depth + 1):
        score = _aspiration_search(search, knowledge, seat, depth)
        if search.stopped:
            return
        search.depth, search.score = depth, score
        if abs(score) >= DECIDED:
            return


@kernel
def play_full(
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
    for game in games:
        position = positions[game]
        begin(search, limits.nodes, limits.seconds, keep_table)
        is_forced = prepare(search, knowledge[0], position, streams[game])
        if not is_forced or search.scores_forced_moves:
            deepen(search, knowledge[0], position.to_play, limits)
        logs[0].length = 0
        play_logged(position, search.best_move, logs[0])


@kernel
def _search_root(
    search: GomokuSearch, knowledge: Knowledge, position: Position, stream: Stream, limits: Limits
) -> int:
    prepare(search, knowledge, position, stream)
    deepen(search, knowledge, position.to_play, limits)
    return search.best_move


@kernel
def _is_calm(search: GomokuSearch, knowledge: Knowledge) -> bool:
    """Whether the opponent would have no win by fours even if the mover passed."""
    other = 1 - search.evaluator.position.to_play
    return negamax(search, knowledge, 0, other, 0, -INFINITY, INFINITY) < DECIDED


@kernel
def _score_action(
    search: GomokuSearch, knowledge: Knowledge, cell: int, depth: int, is_calm: bool
) -> int:
    evaluator, seat = search.evaluator, search.evaluator.position.to_play
    threats = threats_at(evaluator.frames[0], seat, cell)
    if threats & FIVE:
        return WIN - 1
    if not spend_node(search):
        return 0
    # Fours that would not win after a pass are not tried again after each quiet move: with a
    # window below every score, the evaluation stands. A search that keeps results would take that
    # window's edge for one.
    is_quiet = depth == 1 and is_calm and not (threats & FOUR or search.settings.keeps_results)
    beta = 1 - INFINITY if is_quiet else INFINITY
    make_move(evaluator, knowledge, 0, seat, cell)
    search.path[2], search.accumulators.ply = cell, 0
    score = -negamax(search, knowledge, 1, 1 - seat, (depth - 1) * TURN, -INFINITY, beta)
    unmake_move(evaluator, seat, cell)
    return score


implement(scoring.search_root, GomokuSearch, _search_root)
implement(scoring.is_calm, GomokuSearch, _is_calm)
implement(scoring.score_action, GomokuSearch, _score_action)
