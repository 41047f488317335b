"""What a trained network is told beside the stones: the rows that each empty point would extend."""

import numpy as np

from jiumoku.agents.gomoku.spans import DIRECTIONS, FIVE, spans_of
from jiumoku.agents.kits import Hints
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.structs import Array

# By a side's stones in a span, its first plane. A point shares up to 5 - n spans with n stones in a
# line, and the more it shares, the more open the row is.
_FIRST_PLANES = np.array([-1, 0, 4, 7, 9])
_PLANES_A_SIDE = 10


def _write(observations: Array, out: Array) -> None:
    """For each side, n from 1 to 4 and m from 1 to 5 - n: the directions in which an empty point
    has at least m spans that hold n of that side's stones and none of the other's.
    """
    games, planes, rows, columns = observations.shape
    area = rows * columns
    tallies = np.empty((2, FIVE, len(DIRECTIONS), area), np.int8)
    flat = observations.reshape(games, planes, area), out.reshape(*out.shape[:2], area)
    _count(*flat, planes, spans_of((rows, columns)), columns, tallies, tallies.ravel())


@kernel
def _count(
    stones: Array, out: Array, first: int, spans: Array, columns: int, tallies: Array, flat: Array
) -> None:
    for game in range(len(stones)):
        for index in range(len(flat)):
            flat[index] = 0
        for span in spans:
            own = other = 0
            for place in range(FIVE):
                own += stones[game, 0, span[place]] != 0
                other += stones[game, 1, span[place]] != 0
            side, held, step = int(other > 0), own + other, span[1] - span[0]
            if (own > 0) == (other > 0) or held >= FIVE:
                continue
            direction = 0 if step == 1 else step - columns + 2
            before = first + side * _PLANES_A_SIDE + _FIRST_PLANES[held]
            for point in span:
                shared = tallies[side, held, direction, point]
                if not stones[game, side, point] and shared < FIVE - held:
                    tallies[side, held, direction, point] += 1
                    out[game, before + shared, point] += 1


HINTS = Hints(2 * _PLANES_A_SIDE, _write)
