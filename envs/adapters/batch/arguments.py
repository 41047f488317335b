"""Checks on the arguments that only a batch takes."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.compiled.structs import Array, copy_structs
from jiumoku.envs.core.outcomes import IllegalActionError
from jiumoku.envs.support.checks import one_of


def as_autoreset_mode(mode: Any) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    return AutoresetMode(one_of("autoreset_mode", mode, [known.value for known in AutoresetMode]))


def as_actions(actions: Any, count: int) -> Array:
    given = np.asarray(actions)
    if given.shape != (count,) or given.dtype.kind not in "iu":
        raise IllegalActionError(
            f"actions must be {count} integers, "
            f"not an array of {given.dtype} with shape {given.shape}"
        )
    return np.ascontiguousarray(given, np.int64)


def seeded_streams(seed: Any, streams: Array) -> Array:
    """What `streams` become under one seed, none, or a list with either for each game."""
    if seed is None:
        return streams
    if np.ndim(seed) == 0:
        return new_streams(seed, len(streams))
    if len(seed) != len(streams):
        raise ValueError(f"a list of seeds must have {len(streams)} entries, not {len(seed)}")
    streams = copy_structs(streams)
    for game, own_seed in enumerate(seed):
        if own_seed is not None:
            streams[game] = new_streams(own_seed)[0]
    return streams
