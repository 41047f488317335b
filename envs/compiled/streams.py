"""Random streams that fit in 64 bits (SplitMix64), so that every game can have its own."""

import secrets
from typing import Any

import numpy as np

from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.support.checks import whole_number

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


class Stream(Struct):
    state: np.uint64 = field(np.uint64)


def new_streams(seed: int | None, count: int = 1) -> Array:
    """Streams for `seed`, `seed + 1` and so on; unpredictable ones without a seed."""
    seed = secrets.randbits(64) if seed is None else whole_number("seed", seed, 0)
    seeds = np.uint64(seed % 2**64) + np.arange(count, dtype=np.uint64)
    return np.asarray(_scramble(seeds)).view(Stream.dtype)


def _scramble(bits: Any) -> Any:
    """Hash unsigned 64-bit words: arrays of them in NumPy, single ones when compiled."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


_scramble_word = inline_kernel(_scramble)


def random_keys(*shape: int, seed: int) -> Array:
    """Zobrist keys that are the same on every machine and NumPy version."""
    counters = np.arange(1, np.prod(shape) + 1, dtype=np.uint64) + np.uint64(seed << 32)
    return np.asarray(_scramble(counters * _GOLDEN_GAMMA)).view(np.int64).reshape(shape)


@inline_kernel
def hash_word(word: int) -> int:
    return int(np.int64(_scramble_word(np.uint64(word) * _GOLDEN_GAMMA)))


@inline_kernel
def _scale(bits: int, limit: int) -> int:
    return (((bits >> 32) & 0xFFFFFFFF) * limit) >> 32


@inline_kernel
def hash_below(counter: int, limit: int) -> int:
    """As `draw_below`, from a counter that is used once."""
    return _scale(hash_word(counter), limit)


@inline_kernel
def draw_below(stream: Stream, limit: int) -> int:
    """A uniform number in `range(limit)`, for a limit up to 2**31."""
    stream.state += _GOLDEN_GAMMA
    return _scale(int(np.int64(_scramble_word(stream.state))), limit)


@inline_kernel
def draw_chance(stream: Stream, probability: float) -> bool:
    return draw_below(stream, 2**30) < probability * 2**30
