import math

import numpy as np
import pytest
from scipy import optimize, stats

from jiumoku.arena.rating import statistics
from jiumoku.arena.rating.statistics import PAIR_SCORES, Sprt


def pair_chances(elo, draws, bias):
    """The five results of a pair, if the opening is worth `bias` Elo to the first seat."""
    halves = []
    for lead in (elo + bias, elo - bias):
        score = statistics.score_of(lead)
        drawn = draws * 4 * score * (1 - score)
        halves.append([1 - score - drawn / 2, drawn, score - drawn / 2])
    return np.convolve(*halves)


@pytest.mark.parametrize(
    ("score", "elo"), [(0.5, 0), (0.75, 190.85), (10 / 11, 400), (0.36, -99.95)]
)
def test_known_elo_values(score, elo):
    assert statistics.elo_of(score) == pytest.approx(elo, abs=0.01)
    assert statistics.score_of(elo) == pytest.approx(score, abs=1e-4)


def test_a_long_match_has_the_normal_interval_over_pairs():
    pairs = [500, 2400, 4000, 2500, 600]
    margin = 1.96 * np.std(np.repeat(PAIR_SCORES, pairs)) / 100
    assert statistics.score_interval(pairs) == pytest.approx(
        (0.5075 - margin, 0.5075 + margin), abs=1e-5
    )


def test_two_kinds_of_pair_give_the_binomial_likelihood_interval():
    for limit in statistics.score_interval([20, 0, 0, 0, 30]):
        lost = stats.binom.logpmf(30, 50, 0.6) - stats.binom.logpmf(30, 50, limit)
        assert 2 * lost == pytest.approx(stats.t.ppf(0.975, 49) ** 2)


@pytest.mark.parametrize("count", [1, 5, 50])
def test_a_clean_sweep_gives_the_exact_one_sided_bound(count):
    exact = stats.binomtest(count, count, alternative="greater").proportion_ci().low
    assert statistics.score_interval([0, 0, 0, 0, count]) == pytest.approx((exact, 1))
    assert statistics.score_interval([count, 0, 0, 0, 0]) == pytest.approx((0, 1 - exact))
    assert statistics.elo_of(0) is statistics.elo_of(1) is None


def test_identical_pairs_do_not_collapse_the_interval():
    low, high = statistics.score_interval([0, 0, 50, 0, 0])
    assert low == pytest.approx(1 - high)
    assert low < 0.475


@pytest.mark.parametrize("pairs", [[0, 0, 1, 0, 0], [0, 0, 1, 0, 1]])
def test_too_few_pairs_give_no_limit_rather_than_a_huge_one(pairs):
    assert statistics.score_interval(pairs) == (0, 1)


def test_a_near_sweep_claims_no_more_than_a_sweep():
    assert statistics.score_interval([0, 0, 0, 1, 49])[0] < 0.05 ** (1 / 50)


@pytest.mark.parametrize(
    ("count", "elo", "draws", "bias"),
    [(10, 0, 0, 0), (20, 100, 0.1, 100), (50, 0, 0.4, 0), (50, 250, 0, 300), (200, -50, 0.2, 400)],
)
@pytest.mark.slow
def test_the_interval_covers_the_true_difference(count, elo, draws, bias):
    chances = pair_chances(elo, draws, bias)
    true_elo = statistics.elo_of(chances @ PAIR_SCORES)
    matches = np.random.default_rng(0).multinomial(count, chances, 1500)
    covered = 0
    for pairs, times in zip(*np.unique(matches, axis=0, return_counts=True), strict=True):
        low, high = map(statistics.elo_of, statistics.score_interval(pairs.tolist()))
        covered += times * ((low is None or low <= true_elo) and (high is None or true_elo <= high))
    assert 0.93 <= covered / len(matches) <= 0.98


def test_the_sequential_ratio_is_that_of_the_two_constrained_maxima():
    pairs = np.array([12, 40, 75, 52, 21])

    def best_log_likelihood(elo):
        means = optimize.LinearConstraint(
            [np.ones(5), PAIR_SCORES], *[[1, statistics.score_of(elo)]] * 2
        )
        return -optimize.minimize(
            lambda p: -pairs @ np.log(p),
            [0.2] * 5,
            bounds=[(1e-6, 1)] * 5,
            constraints=means,
            tol=1e-12,
        ).fun

    expected = best_log_likelihood(20) - best_log_likelihood(0)
    assert Sprt(0, 20).log_likelihood_ratio(pairs) == pytest.approx(expected, abs=1e-4)
    assert math.isclose(Sprt.BOUND, 2.944, abs_tol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(("elo", "wrong"), [(0, "H1"), (100, "H0")])
def test_the_sequential_test_errs_about_one_time_in_twenty(elo, wrong):
    rng, test, errors = np.random.default_rng(0), Sprt(0, 100), 0
    for _ in range(200):
        pairs = rng.multinomial(1, pair_chances(elo, 0.1, 0))
        while not (verdict := test.verdict(pairs)):
            pairs += rng.multinomial(1, pair_chances(elo, 0.1, 0))
        errors += verdict == wrong
    assert errors <= 16


def table(results):
    count = 1 + max(b for _, b in results)
    pairs = np.zeros((count, count, 5), int)
    for (a, b), counts in results.items():
        pairs[a, b], pairs[b, a] = counts, counts[::-1]
    return pairs


def test_ratings_of_two_are_the_score_with_one_draw_added():
    elos, _ = statistics.joint_ratings(table({(0, 1): [0, 0, 0, 0, 10]}))
    assert elos == pytest.approx(np.array([1, -1]) * 200 * math.log10(20.5 / 0.5), abs=0.1)


@pytest.mark.parametrize("count", [1, 2, 3, 4, 6, 10, 50, 1000])
def test_ratings_claim_no_more_after_a_sweep_than_the_exact_bound(count):
    sweep = [0, 0, 0, 0, count]
    elos, margins = statistics.joint_ratings(table({(0, 1): sweep}))
    assert 2 * (elos[0] - margins[0]) <= statistics.elo_of(statistics.score_interval(sweep)[0])


def test_a_gap_that_only_the_prior_sets_is_noticed():
    even, sweep = [1, 0, 3, 0, 1], [0, 0, 0, 0, 5]
    assert statistics.rests_on_prior(table({(0, 1): even, (0, 2): sweep, (1, 2): sweep}))
    assert not statistics.rests_on_prior(table({(0, 1): even, (0, 2): sweep, (1, 2): even}))


@pytest.mark.sweep("12-150")
@pytest.mark.parametrize(
    ("players", "gap", "count", "draws"),
    [(4, 130, 25, 0), (4, 130, 25, 0.4), (12, 150, 10, 0.1), (8, 300, 50, 0)],
)
def test_joint_intervals_cover_the_true_ratings(players, gap, count, draws):
    rng, covered = np.random.default_rng(0), []
    truth = gap * (np.arange(players) - (players - 1) / 2)
    for _ in range(1200 // players):
        results = {
            (a, b): rng.multinomial(count, pair_chances(truth[a] - truth[b], draws, 0))
            for a in range(players)
            for b in range(a + 1, players)
        }
        elos, margins = statistics.joint_ratings(table(results))
        covered += list(abs(elos - truth) <= margins)
    assert 0.93 <= np.mean(covered) <= 0.98
