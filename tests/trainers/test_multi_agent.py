"""Tianshou's self-play example, and what the guide says of SuperSuit."""

import re
import runpy

import numpy as np
import pettingzoo
import pytest

from jiumoku import agents
from jiumoku.envs import IllegalActionError, Jiu
from tests.support import ROOT, choose, env_id
from tests.trainers.two_seats import ACTIONS, CUT_SHORT, GAMMA, WON, options_for

EXAMPLE = str(ROOT / "examples" / "self_play_tianshou.py")


@pytest.fixture
def example():
    pytest.importorskip("tianshou", reason="needs the tianshou extra")
    return runpy.run_path(EXAMPLE)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("diagram", "expected"),
    [
        (WON, [0.3, -0.5, 0.5, 0.51, 0.51, 1 - 0.06]),  # the end takes back the shaping
        (CUT_SHORT, [0.4, -0.5, 0.5, 0.51, 0.51, 0.01 - 0.25]),
    ],
)
def test_the_next_value_is_negated_only_when_the_turn_passes(example, diagram, expected):
    import torch
    from tianshou.data import Batch, ReplayBuffer

    class CountsStones(example["QNetwork"]):
        """Every action is worth a tenth of the observer's stones."""

        def forward(self, planes, state=None, info=None):
            return torch.tensor(planes[:, 0].sum((1, 2)) / 10)[:, None].repeat(1, 37), None

    aec = pettingzoo.make("aec", env_id(Jiu), size=6, fixed_info=True, **options_for(diagram))
    env, buffer = example["MoversReward"](aec), ReplayBuffer(10)
    observation = env.reset()[0]
    for action in ACTIONS:
        names = ("obs_next", "rew", "terminated", "truncated", "info")
        step = dict(zip(names, env.step(action), strict=True))
        buffer.add(Batch(obs=observation, act=action, **step))
        observation = step["obs_next"]
    assert (step["terminated"], step["truncated"]) == (diagram == WON, diagram == CUT_SHORT)
    model = CountsStones(Jiu(6))
    policy = example["DiscreteQLearningPolicy"](model=model, action_space=env.action_space)
    dqn = example["NegamaxDQN"](policy=policy, optim=example["AdamOptimizerFactory"](), gamma=GAMMA)
    batch, indices = buffer.sample(0)
    assert dqn._preprocess_batch(batch, buffer, indices).returns.tolist() == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["gomoku", "jiu"])
def test_the_tianshou_example_trains_saves_and_rates(example, game, tmp_path, monkeypatch, capsys):
    import torch

    budget = ["--steps", "512", "--games", "10", "--out", str(tmp_path)]
    monkeypatch.setattr("sys.argv", [EXAMPLE, game, *budget])
    board = runpy.run_path(EXAMPLE, run_name="__main__")["board"]
    ending = r"in 10 distinct games\n.*\nElo -?\d+.*\nForfeits: 0\n"
    assert re.search(ending, capsys.readouterr().out)
    torch.manual_seed(0)
    untrained = next(example["QNetwork"](board).parameters())
    trained = next(agents.load_module(board, tmp_path / f"{game}.npz").parameters())
    assert 0 < (trained - untrained).abs().max() < 0.05


@pytest.fixture
def supersuit():
    return pytest.importorskip("supersuit", reason="needs SuperSuit")


def plain(api):
    short = {"size": 6, "quiet_limit": 4, "quiet_result": "count", "on_illegal": "raise"}
    return pettingzoo.make(api, env_id(Jiu), mask_in_observation=False, **short)


def play(env):
    """Each seat's return, and the shape of an observation."""
    rng, returns = np.random.default_rng(0), dict.fromkeys(env.possible_agents, 0)
    env.reset(seed=0)
    for agent in env.agent_iter():
        observation, reward, over, _, info = env.last()
        assert observation in env.observation_space(agent)
        returns[agent] += reward
        env.step(None if over else choose(info["action_mask"], rng))
    return list(returns.values()), observation.shape


def test_supersuits_wrappers_of_observations_and_rewards(supersuit):
    returns, _ = play(plain("aec"))
    assert sorted(returns) == [-1, 1]
    env = supersuit.normalize_obs_v0(supersuit.dtype_v0(plain("aec"), np.float32), -1, 1)
    env = supersuit.reshape_v0(supersuit.flatten_v0(env), (15, 36))
    env = supersuit.clip_reward_v0(supersuit.reward_lambda_v0(env, lambda paid: 3 * paid), -2, 2)
    assert play(env) == ([2 * each for each in returns], (15, 36))
    assert play(supersuit.frame_stack_v1(plain("aec"), 2, stack_dim=0)) == (returns, (30, 6, 6))
    assert play(supersuit.agent_indicator_v0(plain("aec"))) == (returns, (15, 6, 8))
    with pytest.raises(IllegalActionError):
        play(supersuit.sticky_actions_v0(plain("aec"), 0.5))


def test_supersuits_vector_has_a_row_for_each_seat_of_each_game(supersuit):
    envs = supersuit.concat_vec_envs_v1(
        supersuit.pettingzoo_env_to_vec_env_v1(plain("parallel")), 2
    )
    infos, ended = envs.reset(seed=0)[1], np.zeros(4)
    while not ended.any():
        masks = np.array([info["action_mask"] for info in infos])
        assert masks.any(1).reshape(2, 2).sum(1).tolist() == [1, 1]
        _, rewards, ended, _, infos = envs.step(masks.argmax(1))
    assert sorted(rewards) == [-1, -1, 1, 1]
