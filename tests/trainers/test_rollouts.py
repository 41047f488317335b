"""Masked rollouts through other trainers' own adapters. An illegal action would raise."""

import pettingzoo
import pytest

from tests.support import both_games, env_id

STRICT = {"size": 6, "on_illegal": "raise"}
pytestmark = pytest.mark.filterwarnings("default::UserWarning")  # the trainers have their own


@both_games
def test_tianshou(kind):
    pytest.importorskip("tianshou", reason="needs Tianshou")
    from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
    from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm
    from tianshou.data import Collector
    from tianshou.env import DummyVectorEnv, PettingZooEnv

    def make():
        return PettingZooEnv(pettingzoo.make("aec", env_id(kind), **STRICT))

    env = make()
    players = [MARLRandomDiscreteMaskedOffPolicyAlgorithm(env.action_space) for _ in env.agents]
    algorithm = MultiAgentOffPolicyAlgorithm(algorithms=players, env=env)
    result = Collector(algorithm, DummyVectorEnv([make] * 2)).collect(
        n_episode=4, reset_before_collect=True
    )
    assert result.n_collected_episodes == 4
    assert result.lens.min() >= 9
    assert (result.returns.sum(axis=1) == 0).all()


@both_games
def test_torchrl(kind):
    pytest.importorskip("torchrl", reason="needs TorchRL")
    from torchrl.envs import PettingZooWrapper

    aec = pettingzoo.make("aec", env_id(kind), **STRICT)
    rollout = PettingZooWrapper(aec, use_mask=True, categorical_actions=True).rollout(5000)
    assert rollout["next", "terminated"][-1].all()
    assert len(rollout) == len(aec.unwrapped.game.history)
    assert aec.unwrapped.game.outcome()
