import copy
import pickle

import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import api_test, parallel_api_test, render_test, seed_test

from jiumoku.envs import Gomoku, IllegalActionError, Jiu, Outcome
from tests.support import both_games, choose, env_id, every_game, padded


def make(kind, **options):
    return pettingzoo.make("aec", env_id(kind), **options)


def play_on(env, seed):
    rng, seen = np.random.default_rng(seed), []
    for agent in env.agent_iter():
        seen.append((agent, *env.last()))
        _, observation, _, over, _, _ = seen[-1]
        env.step(None if over else choose(observation["action_mask"], rng))
    return seen


@pytest.mark.sweep("standard", "renju", "both", "formation")
@every_game
@pytest.mark.parametrize("full_size", [False, True])
def test_pettingzoo_conformance(kind, options, full_size):
    options = {key: value for key, value in options.items() if key != "size" or not full_size}
    api_test(make(kind, **options), num_cycles=2000)
    seed_test(lambda: make(kind, opening_turns=3, **options))
    render_test(lambda render_mode: make(kind, render_mode=render_mode, **options))


@every_game
def test_the_parallel_form(kind, options):
    env = pettingzoo.make("parallel", env_id(kind), **options)
    parallel_api_test(env, num_cycles=2000)
    observations, first_infos = env.reset()
    while env.agents:
        actions = {agent: seen["action_mask"].argmax() for agent, seen in observations.items()}
        observations, rewards, _, _, infos = env.step(actions)
    assert infos["player_0"]["outcome"] == env.unwrapped.game.outcome()
    assert sum(rewards.values()) == 0
    assert [info["active_agent"] for info in first_infos.values()] == ["player_0"] * 2
    assert [info["action_mask"].any() for info in first_infos.values()] == [True, False]
    with pytest.raises(ResetNeeded, match="after the game has ended"):
        env.step(actions)


@every_game
def test_each_seat_sees_its_own_side_and_the_rewards_come_at_the_end(kind, options):
    env = make(kind, **options)
    env.reset()
    seen = play_on(env, seed=0)
    assert all(reward == 0 and "outcome" not in info for _, _, reward, _, _, info in seen[:-2])
    outcome = env.unwrapped.game.outcome()
    assert {agent for agent, *_ in seen[-2:]} == {"player_0", "player_1"}
    for agent, observation, reward, over, truncated, info in seen[-2:]:
        seat = int(agent[-1])
        assert reward == (0 if outcome.winner is None else 1 if outcome.winner == seat else -1)
        assert (over, truncated, info["outcome"]) == (True, False, outcome)
        assert (observation["observation"] == env.unwrapped.game.observation(seat)).all()


@both_games
def test_the_waiting_seat_has_no_actions(kind):
    env = make(kind)
    env.reset()
    assert env.observe("player_0")["action_mask"].any()
    assert not env.observe("player_1")["action_mask"].any()


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_taken_in_mid_turn_plays_on_identically(clone):
    env = make(Jiu, size=8, skip_layout=True)
    env.reset(seed=0)
    rng = np.random.default_rng(0)
    while env.unwrapped.game.phase != "chain":
        env.step(choose(env.last()[0]["action_mask"], rng))
    twin = clone(env)
    for _ in range(2):
        assert data_equivalence(play_on(env, 1), play_on(twin, 1), exact=True)
        env.reset()
        twin.reset()


@pytest.mark.parametrize("action", [112, -1, 225])
def test_an_illegal_action_forfeits_and_warns_once(action):
    env = make(Gomoku)
    env.reset()
    env.step(112)
    with pytest.warns(UserWarning, match="seat 1 forfeits"):
        env.step(action)
    assert env.rewards == {"player_0": 1, "player_1": -1}
    assert (set(env.terminations.values()), set(env.truncations.values())) == ({True}, {False})
    info = env.last()[4]
    assert not info.pop("action_mask").any()
    assert info == {"outcome": Outcome(0, "illegal_action"), "illegal_action": True}
    assert env.unwrapped.game.history == [112]
    env.reset()
    env.step(-1)
    assert env.rewards == {"player_0": -1, "player_1": 1}


@pytest.mark.parametrize(("on_illegal", "action"), [("raise", 0), ("forfeit", None)])
def test_a_raised_error_changes_nothing(on_illegal, action):
    env = make(Jiu, on_illegal=on_illegal)
    env.reset()
    before = env.last()
    with pytest.raises(IllegalActionError):
        env.step(action)
    assert data_equivalence(env.last(), before)


def test_call_order():
    env = make(Gomoku, size=5)
    for call in (lambda: env.step(0), env.last, env.agent_iter):
        with pytest.raises(ResetNeeded, match="before"):
            call()
    env.reset()
    play_on(env, seed=0)
    with pytest.raises(ResetNeeded, match="after the game has ended"):
        env.step(0)


def test_starting_from_a_position_copies_it():
    game = Gomoku.from_diagram(padded("OOOO", 15), to_play=1)
    env = make(Gomoku, opening_turns=4)
    env.reset(options={"game": game})
    assert env.agent_selection == "player_1"
    env.step(4)
    assert (env.rewards["player_1"], game.outcome()) == (1, None)


@both_games
@pytest.mark.parametrize("api", ["aec", "parallel"])
def test_plain_planes_conform_too(kind, api):
    env = pettingzoo.make(api, env_id(kind), size=6, mask_in_observation=False, on_illegal="raise")
    assert env.observation_space("player_0").shape == kind(6).observation_shape
    if api == "aec":
        api_test(env, num_cycles=200)
    else:
        observations, infos = env.reset()
        assert (observations["player_1"] == kind(6).observation(1)).all()
        assert (infos["player_0"]["action_mask"] == kind(6).action_mask()).all()


@both_games
def test_infos_hold_each_seats_mask(kind):
    env, rng = make(kind, size=6), np.random.default_rng(0)
    env.reset()
    for agent in env.agent_iter(100):
        for seat, info in env.infos.items():
            assert (info["action_mask"] == env.observe(seat)["action_mask"]).all()
        observation, _, over, _, info = env.last()
        assert data_equivalence(info, env.infos[agent], exact=True)
        assert (info["action_mask"] == observation["action_mask"]).all()
        env.step(None if over else choose(info["action_mask"], rng))


def test_max_cycles_truncates_after_that_many_turns_each():
    env, rng = make(Jiu, size=8, skip_layout=True, max_cycles=3), np.random.default_rng(0)
    for seed in range(2):
        env.reset(seed=seed)
        endings = []
        for _ in env.agent_iter():
            _, reward, over, truncated, info = env.last()
            endings += [(reward, over)] * truncated
            env.step(None if truncated else choose(info["action_mask"], rng))
        assert (env.game.turn_count, endings) == (64 + 6, [(0, False)] * 2)
    parallel_api_test(pettingzoo.make("parallel", env_id(Gomoku), max_cycles=3))
