"""Scores, Elo and their intervals, with the colour-swapped pair of games as the sample.

A match is summed up by `pairs`: how many pairs gave the player 0, ½, 1, 1½ and 2 points.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from jiumoku.envs.support.checks import real_number, whole_number

PAIR_SCORES = np.linspace(0, 1, 5)
RISK = 0.05  # of every interval and bound, and of each error of the sequential test
ELO_PER_LOGIT = 400 / math.log(10)
_EDGE = 1e-12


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
