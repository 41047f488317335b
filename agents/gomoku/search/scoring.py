"""Gomoku's part in scoring every action."""

from jiumoku.agents.gomoku.evaluation.evaluator import make_move, unmake_move
from jiumoku.agents.gomoku.evaluation.frames import threats_at
from jiumoku.agents.gomoku.evaluation.knowledge import Knowledge
from jiumoku.agents.gomoku.evaluation.patterns import FIVE, FOUR
from jiumoku.agents.gomoku.search.negamax import negamax
from jiumoku.agents.gomoku.search.root import deepen
from jiumoku.agents.gomoku.search.settings import TURN
from jiumoku.agents.gomoku.search.start import prepare
from jiumoku.agents.gomoku.search.state import GomokuSearch
from jiumoku.agents.search import scoring
from jiumoku.agents.search.limits import Limits, spend_node
from jiumoku.agents.search.scores import DECIDED, INFINITY, WIN
from jiumoku.envs.compiled.kernels import implement, kernel
from jiumoku.envs.compiled.streams import Stream
from jiumoku.envs.gomoku.position import Position

SCORE_SCALE = 160
"""For `values_by_score`, fitted to the results of the search's own games."""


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
    # window below every score, the evaluation stands.
    is_quiet = depth == 1 and is_calm and not threats & FOUR
    beta = 1 - INFINITY if is_quiet else INFINITY
    make_move(evaluator, knowledge, 0, seat, cell)
    search.path[2], search.features.ply = cell, 0
    score = -negamax(search, knowledge, 1, 1 - seat, (depth - 1) * TURN, -INFINITY, beta)
    unmake_move(evaluator, seat, cell)
    return score


implement(scoring.search_root, GomokuSearch, _search_root)
implement(scoring.is_calm, GomokuSearch, _is_calm)
implement(scoring.score_action, GomokuSearch, _score_action)
