"""The Jiu player that captures the most it can this turn, and is otherwise random."""

import numpy as np

from jiumoku.agents.jiu.search.moves import (
    MAX_MOVES,
    list_moves,
    make_logged_move,
    make_move,
    source_of,
    target_of,
)
from jiumoku.agents.search.state import workspace
from jiumoku.envs.compiled.intrinsics import copy_struct
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.streams import Stream, draw_below
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.core.board import EMPTY, MAX_TURN_ACTIONS, holds
from jiumoku.envs.core.verbs import finish_turn_randomly
from jiumoku.envs.jiu.movement import removals_earned
from jiumoku.envs.jiu.position import CHAIN, PLACE, REMOVE, Position

# A board can hold more chains than could ever be listed. After this many jumps in one turn, each
# remaining chain is followed in one direction only.
MAX_JUMPS_TRIED = 100_000
_CHAIN_MOVES = 5


class Hunt(Struct):
    """A walk over all the ways to move in a turn."""

    stack: Array = field(Position.dtype, MAX_TURN_ACTIONS)
    moves: Array = field(np.int64, MAX_MOVES + _CHAIN_MOVES * MAX_TURN_ACTIONS)
    line: Array = field(np.int64, MAX_TURN_ACTIONS)
    best_line: Array = field(np.int64, MAX_TURN_ACTIONS)
    best_length: int = field(np.int64)
    most_captures: int = field(np.int64)
    ties: int = field(np.int64)
    jumps_tried: int = field(np.int64)


@kernel
def _consider(hunt: Hunt, stream: Stream, length: int, captures: int) -> None:
    """Keep the current line if it is the best so far; each of several equals is as likely."""
    if captures < hunt.most_captures:
        return
    hunt.ties = hunt.ties + 1 if captures == hunt.most_captures else 1
    hunt.most_captures = captures
    if draw_below(stream, hunt.ties) == 0:
        hunt.best_length = length
        for ply in range(length):
            hunt.best_line[ply] = hunt.line[ply]


@kernel
def _walk(hunt: Hunt, stream: Stream, ply: int, first_free: int) -> None:
    """Try every way to go on from `stack[ply]`."""
    position, child = hunt.stack[ply], hunt.stack[ply + 1]
    enemy = 1 - position.to_play
    moves = hunt.moves[first_free:]
    count = list_moves(position, moves)
    for move in moves[:count]:
        hunt.line[ply] = move
        source, target = source_of(position, move), target_of(move)
        if holds(position, EMPTY, target):
            _consider(hunt, stream, ply + 1, removals_earned(position, target, source))
            continue
        copy_struct(child, position)
        make_move(child, move)
        hunt.jumps_tried += 1
        if child.phase == CHAIN:
            _walk(hunt, stream, ply + 1, first_free + count)
        else:
            jumped = hunt.stack[0].counts[enemy] - child.counts[enemy]
            _consider(hunt, stream, ply + 1, jumped + child.owed)
        if ply > 0 and hunt.jumps_tried > MAX_JUMPS_TRIED:
            return


@kernel
def _play_tactical(
    positions: Array, streams: Array, games: Array, logs: Array, hunts: Array
) -> None:
    hunt, log = hunts[0], logs[0]
    for game in games:
        position, stream = positions[game], streams[game]
        turn = position.turns
        log.length = 0
        if position.phase != PLACE and position.phase != REMOVE:
            copy_struct(hunt.stack[0], position)
            hunt.most_captures, hunt.jumps_tried = -1, 0
            _walk(hunt, stream, 0, 0)
            for move in hunt.best_line[: hunt.best_length]:
                make_logged_move(position, move, log)
        if position.turns == turn:
            finish_turn_randomly(position, stream, log)


def play_tactical(positions: Array, streams: Array, games: Array, logs: Array) -> None:
    _play_tactical(positions, streams, games, logs, workspace(Hunt))
