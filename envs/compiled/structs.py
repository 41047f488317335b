"""Kernel state as structs (NumPy structured scalars), declared as classes for mypy to check.

Python always hands kernels an array of structs, of length one for a single game: Numba takes six
times as long to unbox a bare struct.
"""

from typing import Any, ClassVar, TypeAlias, cast

import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]

# Large fields and structs start on a cache line, as vectors that straddle two are slow.
CACHE_LINE = 64
_LARGE = 4096


def field(dtype: npt.DTypeLike, *shape: int) -> Any:
    """Declare a scalar field of a `Struct`, or an array field if a shape is given."""
    return np.dtype((dtype, shape) if shape else dtype)


class Struct:
    """A struct's layout: its parent's fields, then its own. Never instantiated."""

    dtype: ClassVar[np.dtype[np.void]] = np.dtype([])

    def __init_subclass__(cls) -> None:
        inherited = [(name, cls.dtype[name]) for name in cls.dtype.names or ()]
        own = [(name, value) for name, value in vars(cls).items() if isinstance(value, np.dtype)]
        fields, offsets, end = dict(inherited + own), [], 0
        for dtype in fields.values():
            offsets.append(_round_up(end, _alignment(dtype)))
            end = offsets[-1] + dtype.itemsize
        size = _round_up(end, max(map(_alignment, fields.values())))
        layout = {"names": [*fields], "formats": [*fields.values()], "offsets": offsets}
        cls.dtype = np.dtype(cast(Any, {**layout, "itemsize": size}), align=True)

    @classmethod
    def zeros(cls, count: int = 1) -> Array:
        """An array of `count` blank structs."""
        if cls.dtype.itemsize < _LARGE:
            return np.zeros(count, cls.dtype)
        memory = np.zeros(count * cls.dtype.itemsize + CACHE_LINE, np.uint8)
        return np.frombuffer(memory, cls.dtype, count, -memory.ctypes.data % CACHE_LINE)


def _alignment(dtype: np.dtype[Any]) -> int:
    return CACHE_LINE if dtype.itemsize >= _LARGE else dtype.alignment


def _round_up(offset: int, alignment: int) -> int:
    return offset + -offset % alignment


def copy_structs(structs: Array) -> Array:
    """As `structs.copy()`, which goes field by field, is slow and leaves the padding undefined."""
    return np.frombuffer(bytearray(structs.tobytes()), structs.dtype)
