"""Kernels that work on a position of any game, chosen by its struct type when compiling."""

import functools
import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from jiumoku.envs.compiled.kernels import generic_kernel, implement, inline_kernel, kernel
from jiumoku.envs.compiled.streams import Stream, hash_word
from jiumoku.envs.compiled.structs import Array, Struct, copy_structs, field
from jiumoku.envs.core.board import (
    MAX_TURN_ACTIONS,
    Board,
    action_of,
    cell_of,
    is_legal,
    random_legal_cell,
)
from jiumoku.envs.core.outcomes import NOBODY, PLAYING

_ONLY_GAME = np.zeros(1, np.int64)


@generic_kernel
def play(position: Board, cell: int) -> None:
    """Take a legal action. It keeps `legal`, `to_play` and `turns` true, and calls `finish`."""
    raise TypeError("callable only from a kernel")


@generic_kernel
def write_view(position: Board, seat: int, out: Array, mask: Array) -> None:
    """Write a seat's planes, own stones and the opponent's first, and the mover's mask."""
    raise TypeError("callable only from a kernel")


@generic_kernel
def stone_lead(position: Board, seat: int) -> int:
    """The potential that shaped rewards are paid for."""
    raise TypeError("callable only from a kernel")


@generic_kernel
def turn_key(position: Board) -> int:
    """A hash of all that matters besides the stones, the mover, the result and the options."""
    raise TypeError("callable only from a kernel")


@generic_kernel
def may_win_at_once(position: Board) -> bool:
    """A quick guess at whether a search should try every action for one that wins."""
    raise TypeError("callable only from a kernel")


@inline_kernel
def _no_lead(position: Board, seat: int) -> int:
    return 0


@inline_kernel
def _no_key(position: Board) -> int:
    return 0


@inline_kernel
def _never(position: Board) -> bool:
    return False


class Verbs(NamedTuple):
    """One game's own kernels for those above."""

    play: Callable[..., None]
    write_view: Callable[..., None]
    stone_lead: Callable[..., int] = _no_lead
    turn_key: Callable[..., int] = _no_key
    may_win_at_once: Callable[..., bool] = _never

    def serve(self, struct: type[Board]) -> None:
        implement(play, struct, self.play)
        implement(write_view, struct, self.write_view)
        implement(stone_lead, struct, self.stone_lead)
        implement(turn_key, struct, self.turn_key)
        implement(may_win_at_once, struct, self.may_win_at_once)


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


@functools.lru_cache(maxsize=256)
def rules_key(name: str, options: tuple[tuple[str, Any], ...]) -> int:
    """A signed word for a game's size and rules. Leave out the optional rules that are off."""
    text = repr((name, sorted(options))).encode()
    return int.from_bytes(hashlib.sha256(text).digest()[:8], signed=True)


@inline_kernel
def key_of(position: Board, rules: int) -> int:
    """Users store keys, so no release may change one."""
    result = 0 if position.reason == PLAYING else 1 + position.winner - NOBODY
    return position.key ^ hash_word(rules + 2 * result + position.to_play) ^ turn_key(position)


@kernel
def first_key(positions: Array, rules: int) -> int:
    return key_of(positions[0], rules)


@kernel
def write_keys(positions: Array, rules: int, keys: Array) -> None:
    for index in range(len(positions)):
        keys[index] = key_of(positions[index], rules)
