"""Kernel state as structs (NumPy structured scalars), declared as classes for mypy to check.

Python always hands kernels an array of structs, of length one for a single game: Numba takes six
times as long to unbox a bare struct.
"""

from typing import Any, ClassVar, TypeAlias

import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]


def field(dtype: npt.DTypeLike, *shape: int) -> Any:
    """Declare a scalar field of a `Struct`, or an array field if a shape is given."""
    return np.dtype((dtype, shape) if shape else dtype)


class Struct:
    """A struct's layout: its parent's fields, then its own. Never instantiated."""

    dtype: ClassVar[np.dtype[np.void]] = np.dtype([])

    def __init_subclass__(cls) -> None:
        inherited = [(name, cls.dtype[name]) for name in cls.dtype.names or ()]
        own = [(name, value) for name, value in vars(cls).items() if isinstance(value, np.dtype)]
        cls.dtype = np.dtype(inherited + own, align=True)

    @classmethod
    def zeros(cls, count: int = 1) -> Array:
        """An array of `count` blank structs."""
        return np.zeros(count, cls.dtype)


def copy_structs(structs: Array) -> Array:
    """As `structs.copy()`, which goes field by field, is slow and leaves the padding undefined."""
    return np.frombuffer(bytearray(structs.tobytes()), structs.dtype)
