"""The move picker, which ranks by what a move makes and denies, its place and its history."""

from typing import NamedTuple

from jiumoku.agents.gomoku.evaluation.frames import Frame, pattern_at
from jiumoku.agents.gomoku.evaluation.knowledge import SAME_CELL, Knowledge
from jiumoku.agents.gomoku.evaluation.nnue import policy_head, policy_rank, zero_accumulator
from jiumoku.agents.gomoku.evaluation.patterns import (
    BROKEN_FOUR,
    CLOSED_THREE,
    FOUR_THREE,
    UNSTOPPABLE,
)
from jiumoku.agents.gomoku.search.moves import list_candidates, list_defences
from jiumoku.agents.gomoku.search.pruning import TURN, prunes_late_move
from jiumoku.agents.gomoku.search.state import FAR, GomokuSearch
from jiumoku.agents.gomoku.search.threats import find_point, is_foul, may_run_out, sure_four_three
from jiumoku.agents.search.scores import DECIDED, NO_MOVE
from jiumoku.envs.compiled.blocks import NUMBERS_AT_ONCE, largest_below
from jiumoku.envs.compiled.kernels import inline_kernel, kernel, separate_kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import NO_CELL

# A listed move is its rank above its cell, so that integers order moves.
CELL_BITS = 10
CELL_MASK = (1 << CELL_BITS) - 1
BEFORE_ALL, AFTER_ALL = 2**31 - 1, -(2**31)

_UNLISTED = -1


@inline_kernel
def gain(knowledge: Knowledge, frame: Frame, seat: int, cell: int) -> int:
    """What a stone on the cell makes for `seat`, plus what it denies the other side."""
    mover, other = seat & 1, ~seat & 1
    attack = knowledge.attack[knowledge.row[mover], pattern_at(frame, mover, cell)]
    return int(attack + knowledge.defence[knowledge.row[other], pattern_at(frame, other, cell)])


@inline_kernel
def _rank_moves(
    search: GomokuSearch, knowledge: Knowledge, ply: int, seat: int, count: int
) -> None:
    """Turn a ply's list of cells into listed moves."""
    frame, moves, settings = search.evaluator.frames[ply], search.moves[ply], search.settings
    after_own = knowledge.following[0, SAME_CELL - search.path[ply] :]
    after_opposing = knowledge.following[1, SAME_CELL - search.path[ply + 1] :]
    own, opposing = search.history[seat & 1], search.history[~seat & 1]
    killer, counter = search.killers[ply], search.counters[seat, search.path[ply + 1]]
    shared = settings.shared_history
    own[killer] += settings.killer_bonus
    own[counter] += settings.counter_bonus
    stack, network = search.accumulators, knowledge.network
    policy = zero_accumulator(stack)  # a kernel must give it some value
    if knowledge.has_network:
        policy = policy_head(stack, network, ply, seat)
    for index in range(count):
        cell = moves[index] & CELL_MASK
        rank = gain(knowledge, frame, seat, cell) + after_own[cell] + after_opposing[cell]
        if knowledge.has_network:
            rank = policy_rank(stack, network, ply, policy, cell, rank)
        rank += own[cell] + (opposing[cell] * shared >> 7)
        moves[index] = (rank << CELL_BITS) | cell
    for index in range(NUMBERS_AT_ONCE):
        moves[(count & CELL_MASK) + index] = AFTER_ALL
    own[killer] -= settings.killer_bonus
    own[counter] -= settings.counter_bonus


@inline_kernel
def _next_move(moves: Array, count: int, previous: int) -> int:
    """The best listed move after `previous`, or AFTER_ALL. Most nodes need only the first few."""
    best = AFTER_ALL
    for start in range(0, count, NUMBERS_AT_ONCE):
        best = max(best, largest_below(moves, start, previous))
    return best


@inline_kernel
def update_history(
    search: GomokuSearch, ply: int, seat: int, cell: int, depth: int, cuts: bool
) -> None:
    """The history, killer and counter-move heuristics: what refutes one line may refute others."""
    settings, history = search.settings, search.history[seat & 1]
    bonus = settings.history_bonus + settings.history_slope * depth // TURN
    bonus = min(bonus, settings.history_limit // 2)
    if cuts:
        search.killers[ply] = search.counters[seat, search.path[ply + 1]] = cell
    else:
        bonus = -bonus * settings.history_malus // 100
    history[cell] += bonus - history[cell] * abs(bonus) // settings.history_limit


@kernel
def clear_history(search: GomokuSearch) -> None:
    search.history[:] = search.corrections[:] = 0
    search.path[:2] = search.killers[:] = search.counters[:] = FAR


@separate_kernel
def list_moves(search: GomokuSearch, knowledge: Knowledge, ply: int, seat: int) -> tuple[int, bool]:
    """List and rank the moves of a side that need not block five. A move may come twice.

    Returns their count, and whether they are defences, which means that all others lose.
    """
    evaluator = search.evaluator
    frame = evaluator.frames[ply]
    must_defend = search.settings.forced_defences and not may_run_out(evaluator, knowledge)
    opposing = frame.present[1 - seat] if must_defend else 0
    threat, shape = NO_CELL, BROKEN_FOUR
    if opposing & UNSTOPPABLE:
        threat = find_point(evaluator, frame, 1 - seat, UNSTOPPABLE)
    elif opposing & FOUR_THREE and not knowledge.row[1 - seat]:
        threat, shape = sure_four_three(evaluator, frame, 1 - seat), CLOSED_THREE
    if threat == NO_CELL:
        count = list_candidates(evaluator, frame, search.candidates, search.moves[ply])
    else:
        count = list_defences(search, ply, seat, threat, shape)
    _rank_moves(search, knowledge, ply, seat, count)
    return count, threat != NO_CELL


class Pick(NamedTuple):
    """A move to try, and how far through its list the node has come."""

    cell: int  # NO_MOVE once none is left that is worth trying
    gap: int  # how far its rank is below the best
    listed: int  # the move as it is listed
    length: int  # of the list
    top_rank: int
    defends: bool  # whether every move that is not listed loses


@inline_kernel
def before_picking() -> Pick:
    return Pick(NO_MOVE, 0, BEFORE_ALL, _UNLISTED, 0, False)


@inline_kernel
def pick_move(
    search: GomokuSearch,
    knowledge: Knowledge,
    ply: int,
    seat: int,
    last: Pick,
    first: int,
    depth: int,
    tried: int,
    best: int,
    deficit: int,
) -> Pick:
    """The legal move after `last`. `first`, the table's or NO_MOVE, often spares listing any."""
    evaluator, settings = search.evaluator, search.settings
    frame = evaluator.frames[ply]
    if not tried and first != NO_MOVE and not is_foul(evaluator, knowledge, frame, seat, first):
        return Pick(first, 0, BEFORE_ALL, _UNLISTED, 0, False)
    _, _, listed, count, top_rank, defends = last
    if count == _UNLISTED:
        count, defends = list_moves(search, knowledge, ply, seat)
    reach = depth + settings.root_width * (ply == 0)
    may_drop = best > -DECIDED  # a loss is believed only after every move
    while True:
        previous, listed = listed, _next_move(search.moves[ply], count, listed)
        top_rank = listed >> CELL_BITS if previous == BEFORE_ALL else top_rank
        cell, gap = listed & CELL_MASK, top_rank - (listed >> CELL_BITS)
        is_late = may_drop and prunes_late_move(settings, reach, tried, gap, deficit)
        if listed == AFTER_ALL or is_late:
            return Pick(NO_MOVE, gap, listed, count, top_rank, defends)
        if cell != first and not is_foul(evaluator, knowledge, frame, seat, cell):
            return Pick(cell, gap, listed, count, top_rank, defends)
