"""A stretch: an empty point and the four on each side of it along a line. Each has a number."""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from jiumoku.envs.compiled.structs import Array

ARM = 4
# What a point holds, as the evaluator's lines write it: a bit for each seat that it is open to.
BEYOND_EDGE, BLACK_STONE, WHITE_STONE, NOTHING = range(4)
STRETCH_MASK = 4 ** (2 * ARM + 1) - 1

_ARMS = [
    (*held, *[BEYOND_EDGE] * (ARM - length))
    for length in range(ARM + 1)
    for held in itertools.product((BLACK_STONE, WHITE_STONE, NOTHING), repeat=length)
]
STRETCHES = 1 + len(_ARMS) * (len(_ARMS) + 1) // 2
"""A stretch and its mirror image share a number. 0 stands for a point that is not empty."""


class Stretches(NamedTuple):
    points: Array
    """By number, what each of the nine points holds."""
    numbers: Array
    """By the nine points' bits."""
    recoloured: Array
    """By number, the number with the stones' colours exchanged."""


@functools.cache
def stretches() -> Stretches:
    arms, (one, other) = np.array(_ARMS), np.triu_indices(len(_ARMS))
    points = np.full((STRETCHES, 2 * ARM + 1), BEYOND_EDGE)
    points[1:] = np.column_stack([arms[one, ::-1], np.full(len(one), NOTHING), arms[other]])
    places, numbers = 4 ** np.arange(2 * ARM + 1), np.zeros(STRETCH_MASK + 1, np.uint16)
    numbers[points @ places] = numbers[points[:, ::-1] @ places] = np.arange(STRETCHES)
    exchanged = np.array([BEYOND_EDGE, WHITE_STONE, BLACK_STONE, NOTHING])[points]
    return Stretches(points, numbers, numbers[exchanged @ places])
