"""The order of moves: what each makes and denies, where it lies, and how it fared elsewhere."""

from jiumoku.agents.gomoku.evaluation.features import learned_rank, tastes
from jiumoku.agents.gomoku.evaluation.frames import Frame, pattern_at
from jiumoku.agents.gomoku.evaluation.knowledge import SAME_CELL, Knowledge
from jiumoku.agents.gomoku.search.settings import TURN
from jiumoku.agents.gomoku.search.state import FAR, GomokuSearch
from jiumoku.envs.compiled.blocks import NUMBERS_AT_ONCE, largest_below
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.lanes import load
from jiumoku.envs.compiled.structs import Array

# A listed move is its rank above its cell, so that integers order moves.
CELL_BITS = 10
CELL_MASK = (1 << CELL_BITS) - 1
BEFORE_ALL, AFTER_ALL = 2**31 - 1, -(2**31)


@inline_kernel
def gain(knowledge: Knowledge, frame: Frame, seat: int, cell: int) -> int:
    """What a stone on the cell makes for `seat`, plus what it denies the other side."""
    mover, other = seat & 1, ~seat & 1
    attack = knowledge.attack[knowledge.row[mover], pattern_at(frame, mover, cell)]
    return int(attack + knowledge.defence[knowledge.row[other], pattern_at(frame, other, cell)])


@inline_kernel
def rank_moves(search: GomokuSearch, knowledge: Knowledge, ply: int, seat: int, count: int) -> None:
    """Turn a ply's list of cells into listed moves."""
    frame, moves, settings = search.evaluator.frames[ply], search.moves[ply], search.settings
    after_own = knowledge.following[0, SAME_CELL - search.path[ply] :]
    after_opposing = knowledge.following[1, SAME_CELL - search.path[ply + 1] :]
    own, opposing = search.history[seat & 1], search.history[~seat & 1]
    killer, counter = search.killers[ply], search.counters[seat, search.path[ply + 1]]
    shared = settings.shared_history
    own[killer] += settings.killer_bonus
    own[counter] += settings.counter_bonus
    features, learned = search.features, knowledge.learned
    taste = (
        tastes(features, learned, ply, seat) if knowledge.has_learned else load(features.sums[0])
    )
    for index in range(count):
        cell = moves[index] & CELL_MASK
        rank = gain(knowledge, frame, seat, cell) + after_own[cell] + after_opposing[cell]
        if knowledge.has_learned:
            rank = learned_rank(features, learned, ply, taste, cell, rank)
        rank += own[cell] + (opposing[cell] * shared >> 7)
        moves[index] = (rank << CELL_BITS) | cell
    for index in range(NUMBERS_AT_ONCE):
        moves[(count & CELL_MASK) + index] = AFTER_ALL
    own[killer] -= settings.killer_bonus
    own[counter] -= settings.counter_bonus


@inline_kernel
def next_move(moves: Array, count: int, previous: int) -> int:
    """The best listed move after `previous`, or AFTER_ALL. Most nodes need only the first few."""
    best = AFTER_ALL
    for start in range(0, count, NUMBERS_AT_ONCE):
        best = max(best, largest_below(moves, start, previous))
    return best


@inline_kernel
def note_result(
    search: GomokuSearch, ply: int, seat: int, cell: int, depth: int, cuts: bool
) -> None:
    """What refutes one line often refutes others."""
    settings, history = search.settings, search.history[seat & 1]
    bonus = settings.history_bonus + settings.history_slope * depth // TURN
    bonus = min(bonus, settings.history_limit // 2)
    if cuts:
        search.killers[ply] = search.counters[seat, search.path[ply + 1]] = cell
    else:
        bonus = -bonus * settings.history_malus // 100
    history[cell] += bonus - history[cell] * abs(bonus) // settings.history_limit


@kernel
def forget_results(search: GomokuSearch) -> None:
    search.history[:] = 0
    search.path[:2] = search.killers[:] = search.counters[:] = FAR
