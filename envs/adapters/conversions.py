"""Teaches Gymnasium's `ArrayConversion` wrappers, such as `NumpyToTorch`, what our infos hold.

Left to themselves they turn a string into "<generator object ...>", and raise at a board or at an
array of objects. Gymnasium's own vector environments make such arrays of our infos too, so the
conversions are for those plain types.
"""

from types import NoneType
from typing import Any

import numpy as np
from gymnasium.error import DependencyNotInstalled

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.outcomes import Outcome

_LEFT_ALONE = (str, Outcome, Game, NoneType)


def register_conversions() -> None:
    try:
        from gymnasium.wrappers.array_conversion import array_conversion
    except (DependencyNotInstalled, ImportError):  # so nobody can use those wrappers
        return
    convert_numbers = array_conversion.dispatch(np.ndarray)

    def convert_array(array: Array, *args: Any, **kwargs: Any) -> Any:
        if array.dtype != object:
            return convert_numbers(array, *args, **kwargs)
        if set(map(type, array.flat)) <= set(_LEFT_ALONE):  # far quicker than one by one
            return array
        items = (array_conversion(item, *args, **kwargs) for item in array.flat)
        return np.fromiter(items, object, array.size).reshape(array.shape)

    array_conversion.register(np.ndarray, convert_array)
    for kind in _LEFT_ALONE:
        array_conversion.register(kind, lambda value, *args, **kwargs: value)
