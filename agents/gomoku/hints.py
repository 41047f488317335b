"""What a trained network is told beside the stones: the rows that each empty point would extend."""

import functools

import numpy as np

from jiumoku.agents.gomoku.spans import DIRECTIONS, FIVE, spans_of
from jiumoku.agents.kits import Hints
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array

_PLANES_A_SIDE = 10
# A span's code counts its stones: 1 for each of the first side's, and this for each of the other's.
_SECOND = 8
_FIELD = 3  # bits of a tally: one field for each side and number of stones


@functools.cache
def _starts(size: tuple[int, int]) -> tuple[Array, Array]:
    """By direction: the step between points, and 1 for each point from which a span starts."""
    steps, (firsts, seconds) = DIRECTIONS @ (size[1], 1), spans_of(size)[:, :2].T
    starts = np.zeros((len(steps), size[0] * size[1]), np.int32)
    starts[(seconds - firsts == steps[:, None]).argmax(0), firsts] = 1
    return steps, starts


def _write(observations: Array, out: Array) -> None:
    """For each side, n from 1 to 4 and m from 1 to 5 - n: the directions in which an empty point
    has at least m spans that hold n of that side's stones and none of the other's.

    A point shares up to 5 - n such spans in a line, and the more it shares, the more open the row.
    """
    games, planes, rows, columns = observations.shape
    area = rows * columns
    flat = observations.reshape(games, planes, area), out.reshape(*out.shape[:2], area)
    # With margins for the spans that would start or end off the board.
    lines = np.zeros((2, area + FIVE * (columns + 1)), np.int32)
    _count(*flat, *_starts((rows, columns)), lines, np.empty((len(DIRECTIONS), area), np.int32))


@kernel
def _count(
    stones: Array, out: Array, steps: Array, starts: Array, lines: Array, tallies: Array
) -> None:
    """Each inner loop runs over the whole board with no branch, so that it becomes vectors."""
    (games, plane_count, area), codes, spans = stones.shape, lines[0], lines[1]
    margin = len(spans) - area
    for game in range(games):
        own, other, plane = stones[game, 0], stones[game, 1], plane_count
        for point in range(area):
            codes[point] = (own[point] != 0) + _SECOND * (other[point] != 0)
        for direction, step in enumerate(steps):
            tally, fields = tallies[direction], spans[margin:]
            _add_five(codes, step, tally)
            for point in range(area):
                fields[point] = _field_of(tally[point]) * starts[direction, point]
            _add_five(spans[margin - (FIVE - 1) * step :], step, tally)
        for field in range(2 * (FIVE - 1)):
            for shared in range(FIVE - 1 - field % (FIVE - 1)):
                _write_plane(tallies, codes, field, shared, out[game, plane])
                plane += 1


@kernel
def _add_five(values: Array, step: int, sums: Array) -> None:
    second, third, fourth, fifth = (
        values[step:],
        values[2 * step :],
        values[3 * step :],
        values[4 * step :],
    )
    for point in range(len(sums)):
        sums[point] = values[point] + second[point] + third[point] + fourth[point] + fifth[point]


@inline_kernel
def _field_of(code: int) -> int:
    """A span's 1 in a tally, or 0 unless it has 1 to 4 stones, all of one side."""
    own, other = code % _SECOND, code // _SECOND
    counts = ((own == 0) != (other == 0)) & (own + other < FIVE)
    return counts << _FIELD * ((own if own else other + FIVE - 1) - 1)


@kernel
def _write_plane(tallies: Array, codes: Array, field: int, shared: int, out: Array) -> None:
    mask, least = np.int32((2**_FIELD - 1) << _FIELD * field), np.int32(shared << _FIELD * field)
    for point in range(len(out)):
        count = 0
        for direction in range(len(DIRECTIONS)):
            count += tallies[direction, point] & mask > least
        out[point] = np.int32(count * (codes[point] == 0))


HINTS = Hints(2 * _PLANES_A_SIDE, _write)
