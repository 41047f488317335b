"""Large output arrays without the cost of fresh memory."""

import math
import weakref
from collections import deque
from typing import Any

import numpy as np

from jiumoku.envs.compiled.structs import Array

# Above this the system hands out fresh pages for each array, which take longer to map than to fill.
_BYTES_WORTH_RECYCLING = 4 << 20
_SPARE_BUFFERS = 3


class Recycler:
    """Makes int8 arrays of one shape, reusing the memory of those that nobody holds any more."""

    def __init__(self, rows: int, columns: int) -> None:
        self._shape = (rows, columns)
        self._is_large = rows * columns >= _BYTES_WORTH_RECYCLING
        self._lent: deque[tuple[memoryview, weakref.ref[Array]]] = deque(maxlen=_SPARE_BUFFERS)

    def take(self) -> Array:
        if not self._is_large:
            return np.empty(self._shape, np.int8)
        free = [index for index, (_, user) in enumerate(self._lent) if user() is None]
        if free:
            memory = self._lent[free[0]][0]
            del self._lent[free[0]]
        else:
            memory = np.empty(math.prod(self._shape), np.int8).data
        # Every view of this array keeps it alive, as its own base is not an array.
        owner = np.frombuffer(memory, np.int8)
        self._lent.append((memory, weakref.ref(owner)))
        return owner.reshape(self._shape)

    def __reduce__(self) -> tuple[Any, ...]:
        return Recycler, self._shape
