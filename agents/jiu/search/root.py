"""One whole turn: deepen the search until a limit is reached, then play its best line."""

from jiumoku.agents.jiu.evaluation.knowledge import Knowledge
from jiumoku.agents.jiu.evaluation.plans import make_plans
from jiumoku.agents.jiu.search.moves import make_logged_move
from jiumoku.agents.jiu.search.negamax import list_likely_moves, negamax, root_bonus
from jiumoku.agents.jiu.search.openings import library_move
from jiumoku.agents.jiu.search.ordering import LIKELY
from jiumoku.agents.jiu.search.state import JiuSearch
from jiumoku.agents.search.limits import Limits, begin
from jiumoku.agents.search.ordering import take_best
from jiumoku.agents.search.scores import DECIDED, INFINITY
from jiumoku.envs.compiled.intrinsics import copy_struct
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.streams import Stream, draw_below, draw_chance
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import NO_CELL, clear
from jiumoku.envs.core.verbs import TurnLog, finish_turn_randomly
from jiumoku.envs.jiu.position import PLACE, Position


@kernel
def prepare(search: JiuSearch, knowledge: Knowledge, position: Position, stream: Stream) -> None:
    copy_struct(search.stack[0], position)
    make_plans(search.plans, position)
    search.seed = draw_below(stream, 1 << 30)
    search.line_lengths[0] = 0
    search.sight.is_current = False
    search.library_move = NO_CELL
    if position.phase == PLACE and knowledge.opening:
        search.library_move = library_move(position, knowledge.style)
    for seat in range(2):
        for history in search.ordering.history[seat]:
            clear(history)


@inline_kernel
def deepen(search: JiuSearch, knowledge: Knowledge, max_depth: int) -> None:
    for depth in range(1, max_depth + 1):
        search.forks[0] = 0
        score = negamax(search, knowledge, 0, 0, depth, -INFINITY, INFINITY)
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
    """As `CompiledPlayer.play_turns`. With probability `epsilon` a turn is random."""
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
