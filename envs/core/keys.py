"""Keys of positions. Users store them, so no release may change one."""

import functools
import hashlib
from typing import Any

from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.streams import hash_word
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import Board
from jiumoku.envs.core.outcomes import NOBODY, PLAYING
from jiumoku.envs.core.verbs import turn_key


@functools.lru_cache(maxsize=256)
def rules_key(name: str, options: tuple[tuple[str, Any], ...]) -> int:
    """A signed word for a game's size and rules. Leave out the optional rules that are off."""
    text = repr((name, sorted(options))).encode()
    return int.from_bytes(hashlib.sha256(text).digest()[:8], signed=True)


@inline_kernel
def key_of(position: Board, rules: int) -> int:
    result = 0 if position.reason == PLAYING else 1 + position.winner - NOBODY
    return position.key ^ hash_word(rules + 2 * result + position.to_play) ^ turn_key(position)


@kernel
def first_key(positions: Array, rules: int) -> int:
    return key_of(positions[0], rules)


@kernel
def write_keys(positions: Array, rules: int, keys: Array) -> None:
    for index in range(len(positions)):
        keys[index] = key_of(positions[index], rules)
