"""Gomoku's tricks. A racer fills the span that is nearest to five, and looks at nothing else."""

import numpy as np

from jiumoku.agents.gomoku.spans import fillings, spans_of
from jiumoku.agents.kits import Trick
from jiumoku.agents.scripted import MIRROR
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game

_ENDS_FIRST = np.array([0.2, 0.1, 0, 0.1, 0.2])


def _by_point(game: Game, worth: Array) -> Array:
    """From what each span is worth, or each of its five points, the best that a point lies in."""
    spans, liking = spans_of(game.size), np.full(game.action_count, -np.inf)
    worth = np.broadcast_to(worth.reshape(len(spans), -1), spans.shape)
    np.maximum.at(liking, spans.ravel(), worth.ravel().astype(float))
    return liking


def race(game: Game) -> Array:
    return _by_point(game, fillings(game, game.to_play))


def _race_from_corner(game: Game) -> Array:
    is_free = fillings(game, game.to_play) >= 0
    return _by_point(game, np.where(is_free, -np.arange(len(is_free)), -np.inf))


def _race_on_edges(game: Game) -> Array:
    is_edge = np.ones(game.size, bool)
    is_edge[1:-1, 1:-1] = False
    stones = fillings(game, game.to_play)
    is_on_edge = is_edge.ravel()[spans_of(game.size)].all(axis=1)
    return _by_point(game, stones + 0.5 * (is_on_edge & (stones >= 0)))


def _race_with_gaps(game: Game) -> Array:
    return _by_point(game, fillings(game, game.to_play)[:, None] + _ENDS_FIRST)


def _block(game: Game) -> Array:
    """Of the points in the opponent's fullest spans, those that spoil the most."""
    spans, stones = spans_of(game.size), fillings(game, 1 - game.to_play)
    worth = np.where(stones > 0, 32.0**stones, 0)  # a point lies in at most 20 spans
    return np.bincount(spans.ravel(), worth.repeat(spans.shape[1]), game.action_count)


def _race_warily(game: Game) -> Array:
    own, other = (fillings(game, seat).max() for seat in (game.to_play, 1 - game.to_play))
    return _block(game) if other >= 3 and other > own else race(game)


TRICKS = (
    Trick("racer", "fills its best row of five points and never defends", race),
    Trick("corner_racer", "fills the first free row from the top left", _race_from_corner),
    Trick("edge_racer", "races along the edges", _race_on_edges),
    Trick("gap_racer", "races with broken rows, leaving the middle for last", _race_with_gaps),
    Trick("wary_racer", "races, but blocks a three or four that is ahead of it", _race_warily),
    Trick("blocker", "only ever blocks", _block),
    MIRROR,
)
