"""Keeps Stable-Baselines3 from rounding what its `VecNormalize` makes of our planes.

That wrapper returns floats, but passes on the space that it wraps, and the trainers' buffers take
their type from the space: with our int8 planes, 0.9 would be stored as 0. A float32 space of our
own would quadruple every buffer, and saved models would refuse it. So the wrapper's is corrected.
It has no hook for that, but as it is being made it asks the environment for its `render_mode`.
"""

import inspect
from collections.abc import Collection
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecNormalize


def correct_calling_normaliser() -> None:
    """If the call comes from a `VecNormalize` that is being made, give it a space of floats."""
    frame = inspect.currentframe()
    while frame and frame.f_code is not VecNormalize.__init__.__code__:
        frame = frame.f_back
    if frame and (given := frame.f_locals)["norm_obs"]:
        wrapper = given["self"]
        space, keys = wrapper.observation_space, given["norm_obs_keys"]
        wrapper.observation_space = _of_floats(space, keys, given["clip_obs"])


def _of_floats(space: Any, keys: Collection[str] | None, limit: float) -> spaces.Space[Any]:
    if not isinstance(space, spaces.Dict):
        return spaces.Box(-limit, limit, space.shape, np.float32)
    return spaces.Dict(
        {
            key: _of_floats(part, None, limit) if keys is None or key in keys else part
            for key, part in space.items()
        }
    )
