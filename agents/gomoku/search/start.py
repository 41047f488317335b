"""The start of any search: the root's evaluation, and a move to fall back on."""

from jiumoku.agents.gomoku.evaluation.evaluator import start_evaluation
from jiumoku.agents.gomoku.evaluation.features import start_features
from jiumoku.agents.gomoku.evaluation.knowledge import Knowledge
from jiumoku.agents.gomoku.evaluation.patterns import FIVE
from jiumoku.agents.gomoku.search.moves import list_moves
from jiumoku.agents.gomoku.search.ordering import AFTER_ALL, CELL_MASK, forget_results
from jiumoku.agents.gomoku.search.standing import standing_score
from jiumoku.agents.gomoku.search.state import GomokuSearch
from jiumoku.agents.gomoku.search.threats import list_points
from jiumoku.agents.gomoku.simple import central_point
from jiumoku.agents.search.scores import WIN
from jiumoku.envs.compiled.intrinsics import copy_struct
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.streams import Stream, draw_below
from jiumoku.envs.core.board import NO_CELL, cell_at, has_cell
from jiumoku.envs.gomoku.position import Position

# A small search plays by rank, and ranks spread wider than scores.
_RANK_NOISE = 4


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
    if knowledge.has_learned:
        start_features(search.features, evaluator, knowledge.learned)
        standing_score(search, knowledge, 0, seat)
    forget_results(search)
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
