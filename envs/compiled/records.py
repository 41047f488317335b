"""Kernel state as NumPy structured records, declared as classes so that mypy checks the fields.

Python always hands kernels an array of records, of length one for a single game: Numba takes six
times as long to unbox a bare record.
"""

from typing import Any, ClassVar, TypeAlias

import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]


def field(dtype: npt.DTypeLike, *shape: int) -> Any:
    """Declare a scalar field of a `Record`, or an array field if a shape is given."""
    return np.dtype((dtype, shape) if shape else dtype)


class Record:
    """A record's layout: its parent's fields, then its own. Never instantiated."""

    dtype: ClassVar[np.dtype[np.void]] = np.dtype([])

    def __init_subclass__(cls) -> None:
        inherited = [(name, cls.dtype[name]) for name in cls.dtype.names or ()]
        own = [(name, value) for name, value in vars(cls).items() if isinstance(value, np.dtype)]
        cls.dtype = np.dtype(inherited + own, align=True)

    @classmethod
    def zeros(cls, count: int = 1) -> Array:
        """An array of `count` blank records."""
        return np.zeros(count, cls.dtype)


def copy_records(records: Array) -> Array:
    """As `records.copy()`, which goes field by field, is slow and leaves the padding undefined."""
    return np.frombuffer(bytearray(records.tobytes()), records.dtype)
