"""Kernels that work on a position of either game, chosen by its struct type when compiling."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from jiumoku.envs.compiled.kernels import generic_kernel, implement, inline_kernel, kernel
from jiumoku.envs.compiled.streams import Stream
from jiumoku.envs.compiled.structs import Array, Struct, copy_structs, field
from jiumoku.envs.core.board import Board, action_of, cell_of, is_legal, random_legal_cell
from jiumoku.envs.gomoku import observation as gomoku_observation
from jiumoku.envs.gomoku import rules as gomoku_rules
from jiumoku.envs.gomoku.position import Position as GomokuPosition
from jiumoku.envs.jiu import observation as jiu_observation
from jiumoku.envs.jiu import rules as jiu_rules
from jiumoku.envs.jiu.position import MAX_TURN_ACTIONS
from jiumoku.envs.jiu.position import Position as JiuPosition

T = TypeVar("T")

_ONLY_GAME = np.zeros(1, np.int64)


def _by_game(gomoku, jiu):
    def verb(position, *args):
        raise TypeError("callable only from a kernel")

    generic_kernel(verb)
    implement(verb, GomokuPosition, gomoku)
    implement(verb, JiuPosition, jiu)
    return verb


@kernel
def _no_lead(position: Board, seat: int) -> int:
    return 0


stone_lead = _by_game(_no_lead, jiu_rules.stone_lead)
play = _by_game(gomoku_rules.play, jiu_rules.play)
write_view = _by_game(gomoku_observation.write_view, jiu_observation.write_view)


class TurnLog(Struct):
    """The actions of the turn that a kernel played last."""

    length: int = field(np.int16)
    actions: Array = field(np.int16, MAX_TURN_ACTIONS)


@inline_kernel
def play_logged(position: Board, cell: int, log: TurnLog) -> None:
    log.actions[log.length] = action_of(position, cell)
    log.length += 1
    play(position, cell)


@kernel
def finish_turn_randomly(position: Board, stream: Stream, log: TurnLog) -> None:
    turn = position.turns
    while position.turns == turn:
        play_logged(position, random_legal_cell(position, stream), log)


@kernel
def play_random_turns(positions: Array, streams: Array, games: Array, logs: Array) -> None:
    """Play the rest of the turn in each of the listed live games."""
    for game in games:
        logs[0].length = 0
        finish_turn_randomly(positions[game], streams[game], logs[0])


@kernel
def try_action(positions: Array, action: int) -> bool:
    """Play an action in `positions[0]` if it is legal."""
    if not is_legal(positions[0], action):
        return False
    play(positions[0], cell_of(positions[0], action))
    return True


@kernel
def observe(positions: Array, seat: int, planes: Array, mask: Array) -> None:
    """Write the flat planes of `positions[0]` from a seat's side, and the mask of the mover."""
    write_view(positions[0], seat, planes, mask)


def plan_turn(play_turns: Callable[..., None], positions: Array, streams: Array) -> list[int]:
    """The actions that `play_turns` would take in a single position, which is left as it is."""
    logs = TurnLog.zeros()
    play_turns(copy_structs(positions), streams, _ONLY_GAME, logs)
    actions: list[int] = logs["actions"][0, : logs["length"][0]].tolist()
    return actions
