"""Scores across seeds and tasks, as Agarwal and others (2021) and their rliable define them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from jiumoku.envs.compiled.structs import Array

_RESAMPLES = 10_000


class Estimate(NamedTuple):
    value: float
    low: float | None
    high: float | None
    """The 95% limits, which one seed does not give."""


def mean(scores: Sequence[float]) -> Estimate:
    """With Student's interval: a bootstrap of one task's few seeds is far too narrow."""
    middle = float(np.mean(scores))
    if len(scores) < 2:
        return Estimate(middle, None, None)
    margin = float(stats.t.ppf(0.975, len(scores) - 1) * stats.sem(scores))
    return Estimate(middle, middle - margin, middle + margin)


def interquartile_mean(scores: Array) -> Estimate:
    """Of a matrix of runs by tasks."""

    def of(*tasks: Array, axis: int) -> Array:
        return np.asarray(stats.trim_mean(np.concatenate(tasks, axis), 0.25, axis))

    return _stratified(of, list(scores.T))


def probability_of_improvement(
    ours: Sequence[Sequence[float]], theirs: Sequence[Sequence[float]]
) -> Estimate:
    """That one of our runs beats one of theirs on a task drawn at random. Each is by task."""

    def of(*samples: Array, axis: int) -> Array:
        pairs = zip(samples[: len(ours)], samples[len(ours) :], strict=True)
        chances = [
            stats.mannwhitneyu(x, y, axis=axis, method="asymptotic").statistic
            / (x.shape[axis] * y.shape[axis])
            for x, y in pairs
        ]
        return np.asarray(np.mean(chances, axis=0))

    return _stratified(of, [np.array(scores) for scores in (*ours, *theirs)])


def _stratified(statistic: Callable[..., Array], samples: list[Array]) -> Estimate:
    """Each sample is drawn anew by itself, and in the same way every time."""
    value = float(statistic(*samples, axis=-1))
    if min(map(len, samples)) < 2:
        return Estimate(value, None, None)
    low, high = stats.bootstrap(
        samples,
        statistic,
        n_resamples=_RESAMPLES,
        vectorized=True,
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    return Estimate(value, float(low), float(high))
