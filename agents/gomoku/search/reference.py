"""Gomoku's side of the textbook searches: the classical evaluator, and users' candidates."""

from jiumoku.agents.gomoku.evaluation.evaluator import (
    evaluate,
    make_move,
    start_evaluation,
    unmake_move,
)
from jiumoku.agents.gomoku.evaluation.frames import Evaluator, threats_at
from jiumoku.agents.gomoku.evaluation.knowledge import Knowledge, knowledge_for
from jiumoku.agents.gomoku.evaluation.patterns import FIVE
from jiumoku.agents.gomoku.search.moves import CANDIDATES, LINES, list_candidates
from jiumoku.agents.gomoku.search.root import prepare
from jiumoku.agents.gomoku.search.state import GomokuSearch
from jiumoku.agents.gomoku.search.threats import is_foul
from jiumoku.agents.search.heuristic import Candidates, HeuristicSearch
from jiumoku.agents.search.limits import Limits, begin
from jiumoku.agents.search.scores import DECIDED, INFINITY, NO_MOVE, WIN
from jiumoku.agents.search.textbook import TextbookVerbs, textbook_search
from jiumoku.agents.weights import Weights
from jiumoku.envs.compiled.intrinsics import copy_struct
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import cell_at, count_empty
from jiumoku.envs.core.verbs import play_logged
from jiumoku.envs.gomoku.position import Position


@inline_kernel
def _seat(search: GomokuSearch, ply: int) -> int:
    return (search.evaluator.position.to_play + ply) & 1


@inline_kernel
def _leaf_score(
    search: GomokuSearch, knowledge: Knowledge, ply: int, depth: int
) -> tuple[bool, int]:
    frames, seat = search.evaluator.frames, _seat(search, ply)
    if ply and threats_at(frames[ply - 1], 1 - seat, search.path[ply + 1]) & FIVE:
        return True, ply - WIN
    if count_empty(search.evaluator.position) == 0:
        return True, 0
    return depth == 0, evaluate(frames[ply], knowledge, seat) if depth == 0 else 0


@inline_kernel
def _table_key(search: GomokuSearch, ply: int) -> int:
    return search.evaluator.position.key


@inline_kernel
def _list_moves(search: GomokuSearch, knowledge: Knowledge, ply: int) -> int:
    evaluator = search.evaluator
    return list_candidates(evaluator, evaluator.frames[ply], search.candidates, search.moves[ply])


@inline_kernel
def _is_allowed(search: GomokuSearch, knowledge: Knowledge, ply: int, cell: int) -> bool:
    evaluator = search.evaluator
    return not is_foul(evaluator, knowledge, evaluator.frames[ply], _seat(search, ply), cell)


@inline_kernel
def _make(search: GomokuSearch, knowledge: Knowledge, ply: int, cell: int) -> tuple[int, bool]:
    make_move(search.evaluator, knowledge, ply, _seat(search, ply), cell)
    search.path[ply + 2] = cell
    return 1, False


@inline_kernel
def _unmake(search: GomokuSearch, ply: int, cell: int) -> None:
    unmake_move(search.evaluator, _seat(search, ply), cell)


TextbookVerbs(_leaf_score, _table_key, _list_moves, _is_allowed, _make, _unmake).serve(GomokuSearch)


@kernel
def play_plain(
    positions: Array,
    streams: Array,
    games: Array,
    logs: Array,
    limits: Limits,
    knowledge: Array,
    searches: Array,
) -> None:
    search = searches[0]
    for game in games:
        position = positions[game]
        # An older table could hold deeper values than minimax would find.
        begin(search, limits.nodes, limits.seconds, False)
        is_forced = prepare(search, knowledge[0], position, streams[game])
        deepest = 0 if is_forced and not search.scores_forced_moves else limits.depth
        for depth in range(1, deepest + 1):
            score, cell = textbook_search(search, knowledge[0], 0, depth, -INFINITY, INFINITY)
            if search.stopped or cell == NO_MOVE:
                break
            search.depth, search.score = depth, score
            search.best_move = search.best_move if is_forced else cell
            if abs(score) >= DECIDED:
                break
        logs[0].length = 0
        play_logged(position, search.best_move, logs[0])


@kernel
def _list_for_heuristic(
    search: HeuristicSearch, knowledge: Knowledge, position: Position, cells: Array
) -> int:
    evaluator = search.scratch
    copy_struct(evaluator.position, position)
    if search.candidates == LINES:
        start_evaluation(evaluator, knowledge)
    count = list_candidates(evaluator, evaluator.frames[0], search.candidates, cells)
    if count or position.counts[0] or position.counts[1]:
        return count
    cells[0] = cell_at(position.rows // 2, position.columns // 2)
    return 1


def _shapes_for(positions: Array) -> Array:
    return knowledge_for(Weights.shipped("gomoku", "designed"), int(positions["rule"][0]))


FOR_HEURISTICS = Candidates(CANDIDATES, _list_for_heuristic, Evaluator, _shapes_for)
