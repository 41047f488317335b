"""Spans, the runs of five points in which a five could be made, for code that needs no speed."""

import functools

import numpy as np

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game

FIVE = 5
DIRECTIONS = np.array([(0, 1), (1, 0), (1, 1), (1, -1)])


@functools.cache
def spans_of(size: tuple[int, int]) -> Array:
    """(spans, 5) points, in the order of their first, from the top left."""
    firsts = np.indices(size).reshape(2, -1).T
    places = firsts[:, None, None] + DIRECTIONS[:, None] * np.arange(FIVE)[:, None]
    places = places.reshape(-1, FIVE, 2)
    on_board = places[((places >= 0) & (places < size)).all(axis=(1, 2))]
    spans: Array = on_board @ (size[1], 1)
    return spans


def fillings(game: Game, seat: int) -> Array:
    """A seat's stones in each span, or -1 where the other seat has one."""
    own, other = game.observation(seat)[:2].reshape(2, -1)
    sums = (own - (FIVE + 1) * other)[spans_of(game.size).T].sum(axis=0)
    return np.asarray(np.maximum(sums, -1))


def gaps(game: Game, seat: int, stones: int) -> list[int]:
    """The empty points of the spans in which a seat alone has so many stones."""
    points = np.unique(spans_of(game.size)[fillings(game, seat) == stones])
    found: list[int] = points[game.observation(seat)[0].ravel()[points] == 0].tolist()
    return found
