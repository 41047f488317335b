"""Scores, Elo and their intervals, with the colour-swapped pair of games as the sample.

A match is summed up by `pairs`: how many pairs gave the player 0, ½, 1, 1½ and 2 points.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special
from scipy.sparse.csgraph import connected_components

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.support.checks import real_number, whole_number

PAIR_SCORES = np.linspace(0, 1, 5)
RISK = 0.05  # of every interval and bound, and of each error of the sequential test
ELO_PER_LOGIT = 400 / math.log(10)
_EDGE = 1e-12
PRIOR = "each player has one extra drawn game, shared among its opponents; the mean rating is 0"
# Between independent games (1) and pairs whose two games always agree (2). It keeps the interval
# after a clean sweep at least as wide as the exact bound.
_CAUTION = 1.5
_SEARCHED = 10_000  # Elo either way, further than any number of games could show


def paired_games(name: str, games: object, low: int, high: int) -> int:
    """A user's number of games, checked."""
    if (count := whole_number(name, games, low, high)) % 2:
        raise ValueError(f"{name} must be even, as they are played in pairs, not {games}")
    return count


def elo_of(score: float) -> float | None:
    """The Elo difference that expects this score; None for a score of 0 or 1."""
    return 400 * math.log10(score / (1 - score)) if 0 < score < 1 else None


def score_of(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def games_within(margin: float) -> int:
    """That an even match without draws needs, for an interval of so many Elo either way."""
    return 2 * math.ceil(2 * (special.ndtri(RISK / 2) * ELO_PER_LOGIT / margin) ** 2)


def mean_score(pairs: Sequence[float]) -> float:
    return float(np.dot(pairs, PAIR_SCORES) / sum(pairs))


def score_interval(pairs: Sequence[float]) -> tuple[float, float]:
    """A 95% likelihood-ratio interval. After a clean sweep it is a one-sided 95% bound."""
    return _lower_limit(pairs), 1 - _lower_limit(pairs[::-1])


def _lower_limit(pairs: Sequence[float]) -> float:
    count, mean = sum(pairs), mean_score(pairs)
    # However alike the pairs were, a share of lost ones this large could have gone unseen.
    unseen_losses = mean * math.pow(RISK, 1 / count)
    if mean == 1 or unseen_losses == 0:
        return unseen_losses
    # Student's quantile in place of the normal one keeps the coverage in short matches.
    threshold = special.stdtrit(max(1, count - 1), 1 - RISK / 2) ** 2 / 2
    if _surprise(pairs, _EDGE) <= threshold:
        return 0.0
    limit = optimize.brentq(lambda score: _surprise(pairs, score) - threshold, _EDGE, mean)
    return min(float(limit), unseen_losses)


def _surprise(pairs: Sequence[float], score: float) -> float:
    """The log-likelihood lost by supposing this true score, with the five chances otherwise free.

    This is the dual form of that constrained maximum, which has one unknown.
    """
    counts = np.asarray(pairs)
    counts, gaps = counts[counts > 0], PAIR_SCORES[counts > 0] - score
    low, high = -(1 - _EDGE) / (1 - score), (1 - _EDGE) / score

    def slope(tilt: float) -> float:
        return float(np.sum(counts * gaps / (1 + tilt * gaps)))

    tilt = (
        low
        if slope(low) <= 0
        else high
        if slope(high) >= 0
        else optimize.brentq(slope, low, high, maxiter=500)
    )
    return float(np.sum(counts * np.log1p(tilt * gaps)))


@dataclass(frozen=True)
class Sprt:
    """A sequential test of "the player is `elo1` stronger" against "only `elo0` stronger"."""

    elo0: float
    elo1: float

    BOUND = math.log((1 - RISK) / RISK)

    def __post_init__(self) -> None:
        if real_number("elo0", self.elo0, -1000, 1000) >= real_number(
            "elo1", self.elo1, -1000, 1000
        ):
            raise ValueError(f"sprt needs elo0 below elo1, not {self.elo0} and {self.elo1}")

    def log_likelihood_ratio(self, pairs: Sequence[float]) -> float:
        return _surprise(pairs, score_of(self.elo0)) - _surprise(pairs, score_of(self.elo1))

    def verdict(self, pairs: Sequence[float]) -> str | None:
        """ "H1" or "H0" for the hypothesis that is accepted; None while the test must go on."""
        ratio = self.log_likelihood_ratio(pairs)
        return "H1" if ratio >= self.BOUND else "H0" if ratio <= -self.BOUND else None


def joint_ratings(pairs: Array) -> tuple[Array, Array]:
    """Each player's Elo in the Bradley-Terry model, and the half-width of its 95% interval.

    `pairs[a, b]` counts the pairs of games that gave `a` 0, ½, 1, 1½ and 2 points against `b`.
    Both are measured from the mean.
    """
    count, points = pairs.sum(axis=2), pairs @ (2 * PAIR_SCORES)
    # A whole extra game for every pairing would squeeze a large field together.
    extra = (count > 0) / (len(pairs) - 1)
    games, prior_points = 2 * count + extra, points + 0.5 * extra

    def chances(strengths: Array) -> Array:
        return np.asarray(special.expit(strengths[:, None] - strengths))

    def information(strengths: Array) -> Array:
        return np.asarray(games * chances(strengths) * chances(-strengths))

    # The likelihood ignores a common shift, so the added sum pins the mean at zero.
    def loss(x: Array) -> float:
        return float(x.sum() ** 2 / 2 - np.sum(prior_points * special.log_expit(x[:, None] - x)))

    def gradient(x: Array) -> Array:
        return np.asarray(x.sum() - (prior_points - games * chances(x)).sum(axis=1))

    def curvature(x: Array) -> Array:
        return np.asarray(1 + _laplacian(information(x)))

    start = np.zeros(len(pairs))
    strengths = optimize.minimize(loss, start, jac=gradient, hess=curvature, method="trust-exact").x

    # Draws and shared openings make a pair vary less than two independent games. Each pairing's
    # information is scaled by the ratio seen, which on little data tends to _CAUTION.
    share = prior_points / np.maximum(games, 1)
    seen = pairs @ (2 * PAIR_SCORES) ** 2 - points**2 / np.maximum(count, 1)
    dispersion = (seen + _CAUTION) / (2 * np.maximum(count - 1, 0) * share * (1 - share) + 1)
    inverse = np.linalg.pinv(_laplacian(information(strengths)), 1e-12, hermitian=True)
    covariance = inverse @ _laplacian(dispersion * information(strengths)) @ inverse
    margins = special.stdtrit(count.sum(axis=1), 1 - RISK / 2) * np.sqrt(
        np.abs(covariance.diagonal())
    )
    return ELO_PER_LOGIT * strengths, ELO_PER_LOGIT * margins


def rests_on_prior(pairs: Array) -> bool:
    """Whether some players took every point from all the rest, so the prior alone sets the gap."""
    groups, _ = connected_components(np.asarray(pairs[:, :, 1:].sum(axis=2)), connection="strong")
    return bool(groups > 1)


def _laplacian(weights: Array) -> Array:
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)


def rate_by_levels(
    elos: Array, margins: Array, games: Array, points: Array
) -> tuple[float, float | None, float | None]:
    """The Elo and its 95% limits (None on the side of a clean sweep) on version 1 of the ladder.

    It serves only to show stored runs. Every array has an entry for each level: its Elo, the
    half-width of its interval, and the player's games and points against it.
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

    return elo, None if lost_all else limit(-1), None if won_all else limit(1)


def _margin_of_steps(margins: Array, information: Array, nearest: int) -> float:
    """The error from the steps' own: each counts by the share of evidence from beyond it."""
    below = information.cumsum()[:-1] / information.sum()
    beyond = np.where(np.arange(len(below)) < nearest, below, 1 - below)
    return math.sqrt(beyond**2 @ np.diff(margins**2))


def _information(elo: float, elos: Array) -> Array:
    lead = (elo - elos) / ELO_PER_LOGIT
    return np.asarray(special.expit(lead) * special.expit(-lead))


def _log_likelihood(elo: float, elos: Array, games: Array, points: Array) -> float:
    lead = (elo - elos) / ELO_PER_LOGIT
    return float(special.log_expit(lead) @ points + special.log_expit(-lead) @ (games - points))
