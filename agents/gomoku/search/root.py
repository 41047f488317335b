"""One turn's thinking: the moves that need no search, then deeper and deeper searches."""

from jiumoku.agents.gomoku.evaluation.knowledge import Knowledge
from jiumoku.agents.gomoku.search.fours import EXHAUSTIVE, THOROUGH, win_by_fours
from jiumoku.agents.gomoku.search.negamax import negamax
from jiumoku.agents.gomoku.search.settings import TURN
from jiumoku.agents.gomoku.search.start import prepare
from jiumoku.agents.gomoku.search.state import FAR, GomokuSearch
from jiumoku.agents.gomoku.search.threats import turns_to_win, winning_point
from jiumoku.agents.search.limits import Limits, begin
from jiumoku.agents.search.scores import DECIDED, INFINITY, WIN
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.verbs import play_logged

_MOST_ROOT_FOUR_NODES = 30_000
_NODES_A_SECOND = 2_000_000  # roughly, to share out a time limit
_WIDEST_WINDOW = 1000


@kernel
def _search_to(search: GomokuSearch, knowledge: Knowledge, seat: int, turns: int) -> int:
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
        score = _search_to(search, knowledge, seat, depth)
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
