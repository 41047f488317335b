"""Jiu's solver: every move of both sides, by the rules' own kernels, for more and more turns.

No rule looks at earlier positions but the quiet count, which is part of a position's key. So a
result holds however the position was reached, and a repeated one is a little nearer to the draw.
"""

import numpy as np

from jiumoku.agents.jiu.search.moves import (
    MAX_MOVES,
    first_cell,
    list_moves,
    make_move,
    source_of,
    target_of,
)
from jiumoku.agents.search.limits import MAX_DEPTH, MAX_NODES, begin, spend_node
from jiumoku.agents.search.proofs import Attempt, Proof, Solver, Task
from jiumoku.agents.search.scores import NO_MOVE, ranked, take_best
from jiumoku.agents.search.state import Search, workspace
from jiumoku.envs.compiled.intrinsics import copy_struct, count_bits
from jiumoku.envs.compiled.kernels import inline_kernel, kernel, separate_kernel
from jiumoku.envs.compiled.streams import hash_word
from jiumoku.envs.compiled.structs import Array, field
from jiumoku.envs.core.board import EMPTY, MAX_TURN_ACTIONS, NO_CELL, action_of, count_empty, holds
from jiumoku.envs.core.outcomes import PLAYING
from jiumoku.envs.jiu.matching import NO_PLACEMENT, standing_formation
from jiumoku.envs.jiu.movement import flying_count, removals_earned
from jiumoku.envs.jiu.position import (
    BY_CAPTURE,
    BY_DOUBLE_DALIAN,
    BY_TRADITION,
    CHAIN,
    PLACE,
    REMOVE,
    SELECT,
    STEPS,
    Position,
    stop_cell,
    turn_key,
)
from jiumoku.envs.jiu.rules import FEWEST_STONES
from jiumoku.envs.jiu.victories import two_dalian

_MOST_MOVES = 256  # in a line; a longer one counts as no win
_LAST_PLACEMENTS = 6  # before these, the battle is out of reach
_FEW_STONES = 8
_MOST_NODES_IN_A_TURN = 200_000  # a board can hold more chains than could ever be tried
_SORTED_MOVES = 8  # the rest are tried as they come
_KILLER_RANK, _CAPTURE_RANK, _TABLE_RANK = 3, 2, 100


class Prover(Search):
    """An entry's `score` is the turns to a proved win, or 0 if there is none within its `depth`."""

    attacker: int = field(np.int64)
    best_move: int = field(np.int64)  # the root's win, or its longest defence
    stack: Array = field(Position.dtype, _MOST_MOVES + 1)
    killers: Array = field(np.int32, _MOST_MOVES)
    moves: Array = field(np.int32, _MOST_MOVES, MAX_MOVES)


@inline_kernel
def _hashes(prover: Prover, position: Position) -> tuple[int, int]:
    """Two independent ones: to place a position in the table, and to tell it from others."""
    check = turn = hash_word(turn_key(position) + 2 * prover.attacker + position.to_play)
    for row in range(position.rows):
        check = hash_word(check ^ position.points[0, row] ^ position.points[1, row] << 32)
    return position.key ^ turn, check ^ prover.salt


@inline_kernel
def _captures(position: Position, move: int) -> int:
    """At least so many stones are taken by a move of a stone."""
    target = target_of(move)
    if position.phase == PLACE or position.phase > CHAIN or target == stop_cell(position):
        return 0
    if not holds(position, EMPTY, target):
        return 1
    return removals_earned(position, target, source_of(position, move))


@kernel
def _may_be_blocked(position: Position, taken: int, stopped: int) -> bool:
    """Whether the opponent could be left no move, with so many stones taken and so many stopped."""
    enemy, empty, steppers = 1 - position.to_play, position.points[EMPTY], 0
    if position.counts[enemy] - taken <= flying_count(position):
        return False
    for row in range(position.rows):
        beside = empty[row - 1] | empty[row + 1] | empty[row] << 1 | empty[row] >> 1
        steppers += count_bits(position.points[enemy, row] & beside)
    return steppers <= taken + stopped


@inline_kernel
def _must_capture_to_win(position: Position) -> bool:
    """Whether a move that takes nothing cannot end the game."""
    is_plain = position.phase == SELECT and position.victory == BY_CAPTURE
    is_far_from_limit = position.quiet + 1 < position.quiet_limit
    return is_plain and is_far_from_limit and not _may_be_blocked(position, 0, len(STEPS))


@kernel
def _removals_may_win(position: Position, spare: Position) -> bool:
    """Those that are owed can be chosen in thousands of ways, which seldom need trying."""
    enemy = 1 - position.to_play
    if position.counts[enemy] - position.owed < FEWEST_STONES:
        return True
    is_at_stake = position.victory == BY_TRADITION and not position.flies[enemy]
    if is_at_stake or position.victory == BY_DOUBLE_DALIAN:
        copy_struct(spare, position)
        for row in range(position.rows):  # a removal may clear a shape's gap
            spare.points[EMPTY, row] |= position.points[enemy, row]
        seat = position.to_play
        shape = (
            standing_formation(spare, seat, NO_CELL) if is_at_stake else two_dalian(spare, seat)[0]
        )
        if shape != NO_PLACEMENT:
            return True
    return _may_be_blocked(position, position.owed, 0)


@separate_kernel
def _list_ranked_moves(prover: Prover, ply: int, turns: int, first: int) -> int:
    position, moves, count = prover.stack[ply], prover.moves[ply], 0
    is_last = turns == 1 and position.to_play == prover.attacker
    if (
        is_last
        and position.phase == REMOVE
        and not _removals_may_win(position, prover.stack[ply + 1])
    ):
        return 0
    needs_capture = is_last and _must_capture_to_win(position)
    for index in range(list_moves(position, moves)):
        move = moves[index]
        captures = _captures(position, move)
        rank = _CAPTURE_RANK * captures + _KILLER_RANK * (move == prover.killers[ply])
        moves[count] = ranked(move, rank + _TABLE_RANK * (move == first))
        count += captures > 0 or not needs_capture
    return count


@separate_kernel
def _turns_to_win(prover: Prover, ply: int, turns: int) -> int:
    """The attacker wins within the number returned, which is at most `turns`. 0 is no proof."""
    position, after, moves = prover.stack[ply], prover.stack[ply + 1], prover.moves[ply]
    key, check = _hashes(prover, position)
    entry, first = prover.table[key & prover.slot_mask], NO_MOVE
    if entry.check == check:
        first = entry.move
        if ply and (0 < entry.score <= turns or (entry.score == 0 and entry.depth >= turns)):
            return int(entry.score)
    is_attack, longest, best = position.to_play == prover.attacker, 0, NO_MOVE
    count = _list_ranked_moves(prover, ply, turns, first)
    for index in range(count):
        move = take_best(moves, index, count if index < _SORTED_MOVES else index + 1)
        if not spend_node(prover):
            return 0
        copy_struct(after, position)
        make_move(after, move)
        ended, needed = int(after.turns - position.turns), 0
        if after.reason != PLAYING:
            needed = int(after.winner == prover.attacker)
        elif turns > ended and ply + 1 < _MOST_MOVES:
            needed = _turns_to_win(prover, ply + 1, turns - ended)
            needed += ended * (needed > 0)
        if prover.stopped:
            return 0
        if (needed > 0) == is_attack:  # a win, or a defence that holds
            longest, best, prover.killers[ply] = needed, move, move
            break
        if needed > longest:
            longest, best = needed, move
    entry.check, entry.move, entry.score, entry.depth = check, best, longest, turns
    prover.best_move = best
    return longest


@kernel
def _write_line(prover: Prover, turns: int, line: Array) -> int:
    """Play out a proved win, mostly from the table. Returns the number of its actions."""
    position, length = prover.stack[0], 0
    prover.max_nodes, prover.deadline = 2 * MAX_NODES, np.inf
    while position.reason == PLAYING:
        turns, move = _turns_to_win(prover, 0, turns), prover.best_move
        if turns == 0:  # a line of over _MOST_MOVES, which only the table had joined up
            return 0
        if position.phase == SELECT:
            line[length] = action_of(position, source_of(position, move))
            length += 1
        line[length] = action_of(position, target_of(move))
        length += 1
        turns += position.turns
        make_move(position, move)
        turns -= position.turns
    return length


@inline_kernel
def _begin(prover: Prover, position: Position, nodes: int, seconds: float) -> None:
    begin(prover, nodes, seconds, False)
    copy_struct(prover.stack[0], position)
    prover.killers[:] = NO_MOVE


@kernel
def _search(
    provers: Array, positions: Array, nodes: int, seconds: float, seeks_loss: bool, line: Array
) -> tuple[int, int, int, int]:
    """Returns the winner, its line's length or 0, the turns to the win, and the nodes spent."""
    prover, position = provers[0], positions[0]
    if position.phase == PLACE and count_empty(position) > _LAST_PLACEMENTS:
        return 0, 0, 0, 0
    _begin(prover, position, nodes, seconds)
    # A side nearly always wins with a turn of its own. Other wins are found two turns later.
    for turns in range(1, MAX_DEPTH + 1):
        prover.attacker = position.to_play ^ (turns + 1) & 1
        is_sought = seeks_loss or prover.attacker == position.to_play
        needed = _turns_to_win(prover, 0, turns) if is_sought and not prover.stopped else 0
        if needed:
            spent = prover.nodes
            return prover.attacker, _write_line(prover, needed, line), needed, spent
    return 0, 0, 0, prover.nodes


@kernel
def _find_wins(provers: Array, positions: Array, games: Array, actions: Array) -> None:
    prover = provers[0]
    for index, game in enumerate(games):
        position, actions[index] = positions[game], -1
        if position.phase == PLACE and count_empty(position) > 1:
            continue
        _begin(prover, position, _MOST_NODES_IN_A_TURN, np.inf)
        prover.attacker = position.to_play
        if _turns_to_win(prover, 0, 1):
            actions[index] = action_of(position, first_cell(position, prover.best_move))


def winning_actions(positions: Array, games: Array) -> Array:
    actions = np.empty(len(games), np.int64)
    _find_wins(workspace(Prover), positions, games, actions)
    return actions


def attempt(positions: Array, task: Task) -> Attempt:
    line = np.empty(MAX_DEPTH * MAX_TURN_ACTIONS, np.int64)
    winner, length, turns, nodes = _search(
        workspace(Prover), positions, task.nodes, task.seconds, task.seeks_loss, line
    )
    return Attempt(Proof(winner, line[:length].tolist(), turns) if length else None, nodes)


def _is_worth_a_try(positions: Array) -> bool:
    position = positions[0]
    stones_to_take = position["counts"][1 - position["to_play"]]
    return bool(position["phase"] != PLACE and stones_to_take <= _FEW_STONES)


SOLVER = Solver(attempt, _is_worth_a_try, analysis_ratio=0.5, winning_actions=winning_actions)
