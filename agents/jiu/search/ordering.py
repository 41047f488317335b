"""The moves worth trying in a position, each with a guess at its worth: its *rank*.

A rank is the sum of the hints for a move's motifs, and of how well the move has done so far in this
search. A difference of 100 stands for odds of e to 1 of being the best.
"""

import numpy as np

from jiumoku.agents.jiu.evaluation.counts import centre_holes, see_layout
from jiumoku.agents.jiu.evaluation.evaluator import Plans, planned
from jiumoku.agents.jiu.evaluation.geometry import (
    CELL_OF_SPOT,
    beyond,
    corners_of,
    facing,
    has_spot,
    line_gaps,
    list_spots,
    moved,
    nowhere,
    only,
    opposite,
    rank_spots,
    see,
)
from jiumoku.agents.jiu.evaluation.knowledge import Knowledge
from jiumoku.agents.jiu.evaluation.motifs import landing, leaving, placing, removing, stepping
from jiumoku.agents.jiu.evaluation.points import SPOTS, Points, from_bitboard, used_words
from jiumoku.agents.jiu.search.moves import list_moves, move_from, source_of, target_of
from jiumoku.agents.search.scores import MOVE_BITS, MOVE_MASK, ranked, take_best
from jiumoku.envs.compiled.kernels import inline_kernel, kernel, separate_kernel
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.core.board import CELLS, NO_CELL, holds, lift, place
from jiumoku.envs.jiu.movement import can_jump, may_jump, removals_earned, single_jump_banned
from jiumoku.envs.jiu.position import (
    CHAIN,
    MAX_JIU_SIDE,
    PLACE,
    REMOVE,
    SELECT,
    STEPS,
    Position,
    stop_cell,
)

# Which moves to list. LIKELY leaves out only the least promising flights.
CAPTURES, LIKELY, ALL = range(3)
_LANDINGS_TRIED = 12
_STONES_A_LANDING = 3
# A board can hold more chains than could ever be followed, so a look down them ends after this.
_CHAIN_LOOK_JUMPS = 48
_MAX_HISTORY = 1024
_HISTORY_A_TURN = 56
_NO_STEP = len(STEPS)


class Ordering(Struct):
    # How often a move was the best, by seat, direction or _NO_STEP, and target.
    history: Array = field(np.int16, 2, _NO_STEP + 1, CELLS)
    history_shift: int = field(np.int64)
    ranks: Array = field(np.int16, SPOTS)
    spots: Array = field(np.int16, SPOTS)
    fliers: Array = field(np.int64, MAX_JIU_SIDE)
    landings: Array = field(np.int64, MAX_JIU_SIDE**2)
    jumps_left: int = field(np.int64)


@kernel
def update_history(
    ordering: Ordering, position: Position, tried: Array, best: int, depth: int
) -> None:
    """Raise the history of the best move, and lower that of the others that were tried."""
    if position.phase == CHAIN:
        return
    amount = min(_HISTORY_A_TURN * depth, _MAX_HISTORY // 2)
    for listed in tried:
        target, direction = target_of(listed), _NO_STEP
        if position.phase == SELECT:
            for index, step in enumerate(STEPS):
                direction = index if source_of(position, listed) + step == target else direction
        history = ordering.history[position.to_play, direction]
        # The nearer a history is to its bound, the less it moves towards it.
        history[target] -= history[target] * amount // _MAX_HISTORY
        history[target] += amount if listed & MOVE_MASK == best else -amount


@inline_kernel
def _history(ordering: Ordering, position: Position, direction: int, target: int) -> int:
    return int(ordering.history[position.to_play, direction, target] >> ordering.history_shift)


@kernel
def _haul(ordering: Ordering, position: Position, stone: int, step: int) -> int:
    """The most that a chain captures if it starts with this jump. The position is put back."""
    mover, end = position.to_play, stone + 2 * step
    ordering.jumps_left -= 1
    lift(position, mover, stone)
    lift(position, 1 - mover, stone + step)
    most = removals_earned(position, end, NO_CELL)
    place(position, mover, end)
    for onward in STEPS:
        if ordering.jumps_left > 0 and can_jump(position, end, onward):
            most = max(most, _haul(ordering, position, end, onward))
    lift(position, mover, end)
    place(position, 1 - mover, stone + step)
    place(position, mover, stone)
    return 1 + most


@inline_kernel
def _best_haul(ordering: Ordering, position: Position, stone: int, step: int) -> int:
    ordering.jumps_left = _CHAIN_LOOK_JUMPS
    return _haul(ordering, position, stone, step)


@inline_kernel
def _list_ranked(ordering: Ordering, position: Position, points: Points, moves: Array) -> int:
    """List points by `ordering.ranks`."""
    count = list_spots(points, ordering.spots)
    for index in range(count):
        spot = ordering.spots[index]
        cell = CELL_OF_SPOT[spot]
        rank = ordering.ranks[spot] + _history(ordering, position, _NO_STEP, cell)
        moves[index] = ranked(cell, rank)
    return count


@kernel
def _rank_placements(ordering: Ordering, position: Position, knowledge: Knowledge) -> None:
    motifs = placing(see_layout(position, position.to_play), centre_holes(position))
    rank_spots(ordering.ranks, from_bitboard(position.legal), motifs, knowledge.place)


@kernel
def _rank_removals(
    ordering: Ordering, position: Position, knowledge: Knowledge, plans: Plans
) -> None:
    mover = position.to_play
    stones, gaps = planned(plans, position, mover)
    in_plan = stones | gaps | planned(plans, position, 1 - mover)[0]
    their_flight = ~nowhere() if position.flies[1 - mover] else nowhere()
    motifs = removing(see(position, mover), their_flight, in_plan)
    rank_spots(ordering.ranks, from_bitboard(position.legal), motifs, knowledge.remove)


@kernel
def _list_chain(ordering: Ordering, position: Position, knowledge: Knowledge, moves: Array) -> int:
    stone, count = position.selected, list_moves(position, moves)
    for index in range(count):
        target = target_of(moves[index])
        if target == stop_cell(position):
            captures = removals_earned(position, stone, NO_CELL)
        else:
            captures = _best_haul(ordering, position, stone, target - stone)
        moves[index] = ranked(moves[index], knowledge.capture * captures)
    return count


@inline_kernel
def _movers(position: Position) -> Points:
    return from_bitboard(position.legal) if position.phase == SELECT else only(position.selected)


@inline_kernel
def _line_prizes(position: Position) -> Points:
    return line_gaps(position, position.to_play) if position.line_captures else nowhere()


@separate_kernel
def _list_steps_and_jumps(
    ordering: Ordering,
    position: Position,
    knowledge: Knowledge,
    plans: Plans,
    which: int,
    moves: Array,
) -> int:
    mover, count = position.to_play, 0
    side, movers, lines = see(position, mover), _movers(position), _line_prizes(position)
    other, wanted = opposite(side), planned(plans, position, mover)[0]
    # Any other jump takes one stone and must stop.
    rich_landings = corners_of(side.triangles) | lines | beyond(side.empty, side.enemy)
    if single_jump_banned(position):
        rich_landings = side.empty
    for direction, step in enumerate(STEPS):
        prizes = (facing(side.triangles, step) | lines) & side.empty
        targets = side.enemy & moved(side.empty, -step)
        if not position.flies[mover]:  # whose steps are among its flights
            targets |= prizes if which == CAPTURES else side.empty
        targets &= moved(movers, step)
        if not used_words(targets):
            continue
        prizes |= side.enemy & moved(rich_landings, -step)
        rank_spots(ordering.ranks, targets, stepping(side, other, wanted, step), knowledge.step)
        for index in range(list_spots(targets, ordering.spots)):
            spot = ordering.spots[index]
            target = CELL_OF_SPOT[spot]
            stone, captures = target - step, int(holds(position, 1 - mover, target))
            if has_spot(prizes, spot):
                if not captures:
                    captures = removals_earned(position, target, stone)
                elif may_jump(position, stone, step):
                    captures = _best_haul(ordering, position, stone, step)
                else:
                    continue
            rank = ordering.ranks[spot] + knowledge.capture * captures
            rank += _history(ordering, position, direction, target)
            moves[count] = ranked(move_from(stone, target), rank)
            count += 1
    return count


@kernel
def _list_flights(
    ordering: Ordering,
    position: Position,
    knowledge: Knowledge,
    plans: Plans,
    which: int,
    moves: Array,
) -> int:
    """Stones and landings are ranked apart, and only the best of each are paired."""
    side, wanted = see(position, position.to_play), planned(plans, position, position.to_play)[0]
    gates = (corners_of(side.triangles) | _line_prizes(position)) & side.empty
    fliers, landings = ordering.fliers[0:], ordering.landings[0:]
    targets = gates if which == CAPTURES else side.empty
    if not used_words(targets):
        return 0
    rank_spots(ordering.ranks, targets, landing(side, gates, wanted), knowledge.land)
    points = _list_ranked(ordering, position, targets, landings)
    rank_spots(ordering.ranks, side.own, leaving(side, wanted), knowledge.leave)
    stones = _list_ranked(ordering, position, _movers(position), fliers)
    for index in range(stones):
        take_best(fliers, index, stones)

    count = 0
    for index in range(points if which == ALL else min(points, _LANDINGS_TRIED)):
        target, most, tried = take_best(landings, index, points), 0, 0
        is_gate = used_words(gates & only(target)) != 0
        for flier in fliers[:stones]:
            stone = target_of(flier)
            captures = removals_earned(position, target, stone) if is_gate else 0
            if which == CAPTURES and captures == 0:
                continue
            if which == ALL or tried < _STONES_A_LANDING or captures > most:
                rank = (flier >> MOVE_BITS) + (landings[index] >> MOVE_BITS)
                rank += knowledge.capture * captures
                moves[count] = ranked(move_from(stone, target), rank)
                count, most, tried = count + 1, max(most, captures), tried + 1
    return count


@separate_kernel
def list_ranked_moves(
    ordering: Ordering,
    position: Position,
    knowledge: Knowledge,
    plans: Plans,
    which: int,
    moves: Array,
) -> int:
    """Write the moves with their ranks, in no order, and return their number."""
    if position.phase == CHAIN:
        return _list_chain(ordering, position, knowledge, moves)
    if position.phase == PLACE:
        _rank_placements(ordering, position, knowledge)
    elif position.phase == REMOVE:
        _rank_removals(ordering, position, knowledge, plans)
    else:
        count = _list_steps_and_jumps(ordering, position, knowledge, plans, which, moves)
        if position.flies[position.to_play]:
            count += _list_flights(ordering, position, knowledge, plans, which, moves[count:])
        return count
    return _list_ranked(ordering, position, from_bitboard(position.legal), moves)
