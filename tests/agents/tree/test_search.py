"""`tree_search` as a function: its results' form, its batches, its noise and its errors."""

from functools import partial

import numpy as np
import pytest

from jiumoku import agents
from jiumoku.envs import Gomoku, Jiu, Positions, symmetries
from tests.agents.tree.evaluators import Watched, arbitrary, constant
from tests.support import ctrl_c_after, every_game, random_play

both_methods = pytest.mark.parametrize("method", ["gumbel", "puct"])


def whole_game(game):
    return Positions([*(it.copy() for it in random_play(game, seed=0)), game])


def same(first, second):
    return all((a == b).all() for a, b in zip(first, second, strict=True))


@pytest.mark.sweep
@every_game
@both_methods
def test_every_position_gets_a_legal_action_and_a_policy(kind, options, method):
    batch = whole_game(kind(**options))
    keys, masks, live = batch.keys(), batch.action_masks(), ~batch.is_over
    for simulations, leaves in ((1, None), (3, 4), (40, 5)):
        found = agents.tree_search(
            batch, arbitrary, simulations, method=method, leaves=leaves, seed=0
        )
        assert masks[live, found.actions[live]].all()
        assert (found.policies[masks == 0] == 0).all()
        assert found.policies.sum(axis=1) == pytest.approx(live.astype(float), abs=1e-5)
        assert (np.abs(found.values) <= 1).all()
    result = {-1: 0, batch.to_play[-1]: 1}.get(batch.winners[-1], -1)
    assert (found.actions[-1], found.values[-1], found.proved[-1]) == (-1, result, True)
    assert (batch.keys() == keys).all()
    assert agents.tree_search(batch[:0], arbitrary, method=method).actions.shape == (0,)


@both_methods
@pytest.mark.parametrize("kind", [Gomoku, Jiu])
def test_the_result_depends_on_the_seed_and_not_on_the_threads(kind, method):
    batch = whole_game(kind(6))
    batch = batch[np.arange(400) % len(batch)]
    found = [
        agents.tree_search(batch, arbitrary, 20, method=method, seed=seed, threads=threads)
        for seed, threads in ((0, 1), (0, 3), (1, 3))
    ]
    assert same(found[0], found[1])
    assert not same(found[1], found[2])


@both_methods
def test_without_noise_a_position_does_not_depend_on_its_batch(method):
    batch, options = whole_game(Jiu(6)), {"method": method, "noise": 0, "leaves": 3}
    whole = agents.tree_search(batch, arbitrary, 30, **options)
    assert same([it[::9] for it in whole], agents.tree_search(batch[::9], arbitrary, 30, **options))


@both_methods
@pytest.mark.parametrize("evaluate", [constant, arbitrary])
def test_one_call_serves_many_leaves(method, evaluate):
    alone, together = Watched(evaluate), Watched(evaluate)
    agents.tree_search(Gomoku(), alone, 400, method=method, seed=0)
    agents.tree_search([Gomoku()] * 128, together, 10, method=method, seed=0)
    assert (alone.rows, together.rows, len(together.calls)) == (401, 128 * 11, 11)
    assert len(alone.calls) <= 40


def test_with_nothing_to_tell_actions_apart_gumbel_search_samples_the_prior():
    prior = np.array([0.6, 0.3, 0.1] + [0] * 22)

    def evaluate(observations, masks):
        logits = np.log(prior, where=prior > 0, out=np.full(25, -np.inf))
        return np.broadcast_to(logits, masks.shape), np.zeros(len(masks))

    found = agents.tree_search([Gomoku(5)] * 3000, evaluate, 2, seed=0)
    assert np.bincount(found.actions) / 3000 == pytest.approx(prior[:3], abs=0.03)
    assert found.policies[0] == pytest.approx(prior, abs=1e-4)


@pytest.mark.parametrize("temperature", [0.5, 1])
def test_puct_draws_by_its_visits_and_the_temperature(temperature):
    options = {"method": "puct", "noise": 0, "temperature": temperature, "seed": 0}
    found = agents.tree_search([Gomoku(5)] * 3000, arbitrary, 20, **options)
    odds = found.policies[0] ** (1 / temperature)
    shares = np.bincount(found.actions, minlength=25) / 3000
    assert shares == pytest.approx(odds / odds.sum(), abs=0.03)


def test_root_noise_makes_puct_try_what_its_prior_would_not():
    def sure(observations, masks):
        return -20.0 * np.tile(np.arange(25), (len(masks), 1)), np.zeros(len(masks))

    quiet, noisy = (
        agents.tree_search([Gomoku(5)] * 50, sure, 200, method="puct", noise=noise, seed=0)
        for noise in (0, None)
    )
    assert (quiet.policies[:, 0] == 1).all()
    assert 0.7 < noisy.policies[:, 0].mean() < 0.99


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda logits, values: logits, r"must return \(logits, values\)"),
        (lambda logits, values: (logits[:, 1:], values), r"logits must have the shape \(2, 25\)"),
        (lambda logits, values: (logits, values[1:]), r"values must have the shape \(2,\)"),
        (lambda logits, values: (logits + np.nan, values), "a logit that is NaN"),
        (lambda logits, values: (logits + np.inf, values), "a logit that is inf"),
        (lambda logits, values: (logits, values + np.nan), "-1 to 1, but one is NaN"),
        (lambda logits, values: (logits, values - 1.5), "-1 to 1, but one is -1.5"),
        (lambda logits, values: (logits, None), "values must be a NumPy array of numbers"),
    ],
)
def test_a_faulty_evaluator_is_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        agents.tree_search([Gomoku(5)] * 2, lambda *seen: change(*constant(*seen)))


@pytest.mark.parametrize("logit", [-np.inf, 3e38, -3e38])
def test_extreme_logits_and_a_column_of_values_will_do(logit):
    def evaluate(observations, masks):
        observations[:] = masks[:] = 7  # they are its own
        return np.full(masks.shape, logit), np.ones((len(masks), 1))

    found = agents.tree_search(Gomoku(5), evaluate, 25, considered=25, noise=0)
    assert found.policies[0] == pytest.approx(np.full(25, 1 / 25))
    for method in ("gumbel", "puct"):
        deep = agents.tree_search(Gomoku(5), evaluate, 500, method=method, seed=0)
        assert deep.policies.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"simulations": 0}, "simulations must be"),
        ({"method": "uct"}, "method must be one of"),
        ({"temperature": 1}, "temperature is for method='puct'"),
        ({"method": "puct", "noise": 2}, "noise must be a number from 0 to 1"),
        ({"seed": -1}, "seed must be"),
        ({"simulations": 10**6}, "GiB of memory, and the limit is 8"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        agents.tree_search([Gomoku()] * 100, constant, **options)


def test_ctrl_c_stops_it():
    agents.tree_search(Gomoku(), constant, 1)
    with pytest.raises(KeyboardInterrupt), ctrl_c_after(0.05):
        agents.tree_search([Gomoku()] * 8, constant, 10**6, threads=2)


def beside_stones(observations, masks):
    """It turns with the board."""
    own = np.pad(observations[:, 0], ((0, 0), (1, 1), (1, 1))).astype(np.float32)
    beside = own[:, :-2, 1:-1] + own[:, 2:, 1:-1] + own[:, 1:-1, :-2] + own[:, 1:-1, 2:]
    logits = np.zeros(masks.shape, np.float32)
    logits[:, : beside[0].size] = beside.reshape(len(masks), -1)
    return logits, np.sin((logits * masks).sum(axis=1))


@every_game
def test_symmetries_change_what_an_evaluator_sees_but_not_what_its_answers_mean(kind, options):
    positions = whole_game(kind(**options))[::-7]  # so that the first is not in Jiu's layout
    plain, turned = Watched(beside_stones), Watched(beside_stones)
    search = partial(agents.tree_search, positions, simulations=12, method="puct", noise=0, seed=0)
    assert same(search(plain), search(turned, symmetries=True))
    assert any((a[0] != b[0]).any() for a, b in zip(plain.calls, turned.calls, strict=True))
    images = symmetries(kind(**options))
    for (first, _), (second, _) in zip(plain.calls, turned.calls, strict=True):
        assert any((it.observation(first) == second).all() for it in images)
