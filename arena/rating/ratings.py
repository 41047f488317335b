"""Joint Elo ratings from all the pairings of a tournament (the Bradley-Terry model)."""

import numpy as np
from scipy import optimize, special
from scipy.sparse.csgraph import connected_components

from jiumoku.arena.rating.statistics import ELO_PER_LOGIT, PAIR_SCORES, RISK
from jiumoku.envs.compiled.structs import Array

PRIOR = "each player has one extra drawn game, shared among its opponents; the mean rating is 0"
# Between independent games (1) and pairs whose two games always agree (2). It keeps the interval
# after a clean sweep at least as wide as the exact bound.
_CAUTION = 1.5


def joint_ratings(pairs: Array, anchor: int | None = None) -> tuple[Array, Array]:
    """Each player's Elo, and the half-width of its 95% interval.

    `pairs[a, b]` counts the pairs of games that gave `a` 0, ½, 1, 1½ and 2 points against `b`.
    Both are measured from the `anchor`'s Elo, or else from the mean.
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
    if anchor is not None:
        leads = np.eye(len(pairs)) - np.eye(len(pairs))[anchor]
        strengths, covariance = leads @ strengths, leads @ covariance @ leads.T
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
