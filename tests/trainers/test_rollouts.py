"""The manual's own lines for Tianshou and TorchRL, in both games."""

import numpy as np
import pettingzoo
import pytest

from tests.support import both_games, env_id
from tests.trainers.manual import run_section

STRICT = {"size": 6, "on_illegal": "raise"}
pytestmark = pytest.mark.filterwarnings(
    "ignore:PettingZoo in TorchRL is tested", "ignore:The given NumPy array is not writable"
)


@pytest.mark.slow
@both_games
def test_tianshou_trains_against_an_opponent(kind):
    """A forfeit would warn, and so fail."""
    pytest.importorskip("tianshou", reason="needs Tianshou")
    names = run_section("Tianshou", kind)
    steps = names["buffer"][:]
    assert (len(steps), steps.terminated.any()) == (1000, True)
    assert np.array_equal(steps.info.is_over, steps.terminated)
    signs = np.where(steps.info.winner < 0, 0, 1 - 2 * steps.info.winner)  # for seat 0
    assert np.array_equal(steps.rew, signs * (1 - 2 * steps.info.seat))
    assert names["dqn"].optim.state_dict()["state"][0]["step"] > 0


@pytest.mark.slow
@both_games
@pytest.mark.filterwarnings("ignore:seat . forfeits. in game")  # TorchRL's trial of a batch
def test_torchrl_collects_from_every_form(kind):
    pytest.importorskip("torchrl", reason="needs TorchRL")
    frames = run_section("TorchRL", kind)["frames"]
    assert list(frames) == ["aec", "parallel", "single", "disabled", "same step"]
    for name, batch in frames.items():
        assert batch.numel() == 500
        assert batch["next", "terminated"].squeeze(-1)[..., :-1].any(), name
        if "action_mask" in batch:
            assert batch["action_mask"].gather(-1, batch["action"][..., None]).all(), name

    batch = frames["same step"].reshape(-1)
    after, ended = batch["next"], batch["next", "terminated"].squeeze(-1)
    assert (after["is_over"] == ended).all()
    assert ((after["winner"] == after["seat"]) == (after["reward"].squeeze(-1) == 1)).all()
    assert (after["observation"][ended, :2].flatten(1).sum(1) > 2).all()  # not the next game's
    assert not after["action_mask"][ended].any()

    after = frames["parallel"]["next", "player"]
    won = after["info", "winner"] == after["reward"].new_tensor([0, 1])
    assert (won == (after["reward"].squeeze(-1) == 1)).all()


@both_games
def test_tianshou_collects_with_the_default_infos(kind):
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
def test_torchrl_collects_with_the_default_infos(kind):
    pytest.importorskip("torchrl", reason="needs TorchRL")
    from torchrl.envs import PettingZooWrapper

    aec = pettingzoo.make("aec", env_id(kind), **STRICT)
    rollout = PettingZooWrapper(aec, use_mask=True, categorical_actions=True).rollout(5000)
    assert rollout["next", "terminated"][-1].all()
    assert len(rollout) == len(aec.unwrapped.game.history)
    assert aec.unwrapped.game.outcome()
