"""The hints, against plain definitions, point by point."""

import itertools

import numpy as np
import pytest

from jiumoku.agents import with_hints
from jiumoku.envs import Gomoku, Jiu
from tests.agents.learned.samples import positions

STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def samples(game):
    """For each side of a few positions: its stones, the other's, the empty points and its hints."""
    observations = positions(game)[1]
    observations = observations[:: len(observations) // 12]
    for seen, inputs in zip(observations, with_hints(game, observations), strict=True):
        np.testing.assert_equal(inputs[: len(seen)], seen)
        own, other, empty = (
            {*zip(*np.nonzero(it), strict=True)} for it in (*seen[:2], seen[:2].sum(0) == 0)
        )
        ours, theirs = np.split(inputs[len(seen) :], 2)
        yield from ((own, other, empty, ours), (other, own, empty, theirs))


def away(point, step, times=1):
    return point[0] + times * step[0], point[1] + times * step[1]


@pytest.mark.parametrize("size", [9, (5, 12)])
def test_gomokus_count_the_directions_in_which_a_point_joins_so_many_spans(size):
    for own, _, empty, hints in samples(Gomoku(size=size)):
        expected, free = np.zeros_like(hints), own | empty
        planes = [(stones, spans) for stones in range(1, 5) for spans in range(1, 6 - stones)]
        for point, step in itertools.product(empty, [(0, 1), (1, 0), (1, 1), (1, -1)]):
            spans = [{away(point, step, first + n) for n in range(5)} for first in range(-4, 1)]
            held = [len(span & own) for span in spans if span <= free]
            expected[:, *point] += [held.count(stones) >= least for stones, least in planes]
        np.testing.assert_equal(hints, expected)


def boxes_round(point):
    """The three other points of each."""
    for down, across in itertools.product((-1, 1), repeat=2):
        yield {away(point, step) for step in ((down, 0), (0, across), (down, across))}


def chains(starts, enemy, empty, jumps):
    """Where chains of so many jumps end, with only their last landing not checked."""
    ends = {(point, None) for point in starts}
    for jump in range(jumps):
        ends = {
            (away(point, step, 2), step)
            for point, last in ends
            for step in STEPS
            if away(point, step) in enemy and last != (-step[0], -step[1])
            if jump == jumps - 1 or away(point, step, 2) in empty
        }
    return {point for point, _ in ends}


@pytest.mark.parametrize("size", [6, (10, 8)])
def test_jius_mark_the_squares_the_gates_and_the_jumps(size):
    seen = 0
    for own, enemy, empty, hints in samples(Jiu(size=size)):
        expected = np.zeros_like(hints)
        closed = {it: [box for box in boxes_round(it) if box <= own] for it in own | enemy | empty}
        squared = {it for it in own if closed[it]}
        reached = [[chains(it, enemy, empty, n) for n in (1, 2, 3)] for it in (own, empty)]
        for point, boxes in closed.items():
            near, is_own = {away(point, step) for step in STEPS}, point in own
            feeders = {it for it in near & own for box in boxes if it not in box and not is_own}
            expected[:, *point] = [
                point in squared,
                0 if is_own else min(len(boxes), 2),
                bool(feeders),
                bool(feeders & squared),
                is_own and any(point not in box for it in near & empty for box in closed[it]),
                point in enemy
                and any(away(point, it) in own and away(point, it, -1) in empty for it in STEPS),
                *(sum(point in ends for ends in lengths) for lengths in reached),
            ]
        np.testing.assert_equal(hints, expected)
        seen += expected.sum(axis=(1, 2))
    assert all(seen)
