"""A batch's spaces, in memory that does not grow with the batch's observations."""

import copy
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from gymnasium import spaces

from jiumoku.envs.compiled.structs import Array

_BOUNDS = ("low", "high", "bounded_below", "bounded_above")


def batch_space(space: spaces.Space[Any], count: int) -> spaces.Space[Any]:
    """As Gymnasium's, whose boxes would hold four arrays the size of a batch's observations."""
    if isinstance(space, spaces.Dict):
        return spaces.Dict({key: batch_space(part, count) for key, part in space.items()})
    if isinstance(space, spaces.Discrete):
        return spaces.MultiDiscrete(np.full(count, space.n))
    box = copy.deepcopy(space)
    spaces.Space.__init__(box, (count, *(space.shape or ())), space.dtype)
    return unfolded(box)


def folded(space: spaces.Space[Any]) -> spaces.Space[Any]:
    """A copy to pickle. NumPy would write out the shared bounds once for every game."""
    return _with_bounds(space, lambda bound, _: bound if bound.strides[0] else bound[:1].copy())


def unfolded(space: spaces.Space[Any]) -> spaces.Space[Any]:
    return _with_bounds(space, np.broadcast_to)


def _with_bounds(space: Any, change: Callable[[Array, Any], Array]) -> spaces.Space[Any]:
    twin = copy.copy(space)
    if isinstance(space, spaces.Dict):
        twin.spaces = {key: _with_bounds(part, change) for key, part in space.items()}
    elif isinstance(space, spaces.Box):
        for name in _BOUNDS:
            setattr(twin, name, change(getattr(space, name), space.shape))
    return cast(spaces.Space[Any], twin)
