"""One player's Elo, from its games against levels whose ratings are known.

Every array has an entry for each level: its Elo, and the player's games and points against it.
"""

import math

import numpy as np
from scipy import optimize, special

from jiumoku.arena.rating.statistics import ELO_PER_LOGIT, RISK
from jiumoku.envs.compiled.structs import Array

_BEYOND_THE_ENDS = 400  # Elo
_SEARCHED = 10_000  # Elo either way, further than any number of games could show
# With steps of 75%, a level's equal gets three fifths of the games and each neighbour one fifth,
# so that a rating does not rest on one opponent's style.
_SHARPNESS = 4


def informative_shares(elos: Array, games: Array, points: Array) -> Array:
    """How to share the next games among the levels: most to those it should hold to a draw."""
    grid = np.arange(elos[0] - _BEYOND_THE_ENDS, elos[-1] + _BEYOND_THE_ENDS, 5)
    belief = special.softmax(_log_likelihood(grid[:, None], elos, games, points))
    median = grid[np.searchsorted(belief.cumsum(), 0.5)]
    shares = _information(median, elos) ** _SHARPNESS
    return np.asarray(shares / shares.sum())


def place(
    elos: Array, margins: Array, games: Array, points: Array
) -> tuple[float, float | None, float | None, int]:
    """The Elo, its 95% limits (None on the side of a clean sweep), and the nearest level.

    `margins` are the half-widths of the levels' own intervals.
    """
    lost_all, won_all = points.sum() == 0, math.isclose(points.sum(), games.sum())
    # One more game, drawn, gives a clean sweep a finite figure.
    extra = np.zeros(len(elos))
    extra[np.flatnonzero(games)[-1 if won_all else 0]] = lost_all or won_all

    def surplus(elo: float) -> float:
        expected = (games + extra) @ special.expit((elo - elos) / ELO_PER_LOGIT)
        return float(np.sum(points + extra / 2) - expected)

    elo = float(optimize.brentq(surplus, elos[0] - _SEARCHED, elos[-1] + _SEARCHED))
    nearest = int(abs(elos - elo).argmin())
    best = 0.0 if lost_all or won_all else _log_likelihood(elo, elos, games, points)
    # As for a match: a likelihood-ratio interval, or after a sweep an exact one-sided bound.
    drop = -math.log(RISK) if lost_all or won_all else special.ndtri(RISK / 2) ** 2 / 2
    steps_margin = _margin_of_steps(margins, games * _information(elo, elos), nearest)

    def limit(side: int) -> float:
        def excess(trial: float) -> float:
            return float(best - _log_likelihood(trial, elos, games, points) - drop)

        bound = optimize.brentq(excess, elo, elo + side * _SEARCHED)
        return elo + side * math.hypot(bound - elo, steps_margin)

    return elo, None if lost_all else limit(-1), None if won_all else limit(1), nearest


def _margin_of_steps(margins: Array, information: Array, nearest: int) -> float:
    """The error from the steps' own: each counts by the share of evidence from beyond it."""
    below = information.cumsum()[:-1] / information.sum()
    beyond = np.where(np.arange(len(below)) < nearest, below, 1 - below)
    return math.sqrt(beyond**2 @ np.diff(margins**2))


def _information(elo: float, elos: Array) -> Array:
    lead = (elo - elos) / ELO_PER_LOGIT
    return np.asarray(special.expit(lead) * special.expit(-lead))


def _log_likelihood(elo: float | Array, elos: Array, games: Array, points: Array) -> Array:
    lead = (elo - elos) / ELO_PER_LOGIT
    return np.asarray(
        special.log_expit(lead) @ points + special.log_expit(-lead) @ (games - points)
    )
