import gymnasium
import numpy as np
import pettingzoo
import pytest

from jiumoku.envs import Jiu
from tests.support import choose

POSITION = "XO.O.X/....XX/X....O/OOO.../OOOXXX/.XX..."


@pytest.mark.parametrize("gamma", [1, 0.9])
def test_shaping_leaves_the_discounted_return_as_it_was(gamma):
    env = gymnasium.make("jiumoku/Jiu-v0", size=6, shaping=0.1, shaping_gamma=gamma)
    rng = np.random.default_rng(0)
    for seed in range(5):
        _, info = env.reset(seed=seed)
        rewards = []
        while "outcome" not in info:
            _, reward, _, _, info = env.step(choose(info["action_mask"], rng))
            rewards.append(reward)
        result = {None: 0, info["seat"]: 1}.get(info["outcome"].winner, -1)
        discounts = gamma ** np.arange(len(rewards))
        assert discounts @ rewards == pytest.approx(discounts[-1] * result)
        assert np.count_nonzero(rewards) > 3


def test_shaping_leaves_each_pettingzoo_agents_return_as_it_was():
    env = pettingzoo.make("aec", "jiumoku/Jiu-v0", size=6, shaping=0.1, shaping_gamma=0.9)
    env.reset()
    rng, seen = np.random.default_rng(0), {"player_0": [], "player_1": []}
    for agent in env.agent_iter():
        observation, reward, over, _, info = env.last()
        seen[agent].append(reward)
        env.step(None if over else choose(observation["action_mask"], rng))
    for seat, (_, *rewards) in enumerate(seen.values()):
        result = {None: 0, seat: 1}.get(info["outcome"].winner, -1)
        discounts = 0.9 ** np.arange(len(rewards))
        assert discounts @ rewards == pytest.approx(discounts[-1] * result, abs=1e-12)


def test_each_capture_pays_at_once_and_the_other_seat_pays_for_it():
    env = pettingzoo.make("aec", "jiumoku/Jiu-v0", size=6, shaping=0.1)
    env.reset(options={"game": Jiu.from_diagram(POSITION, 1)})
    paid = []
    for action in (0, 1, 3, 18):
        env.step(action)
        paid.append(env.rewards["player_1"])
    assert paid == pytest.approx([0, 0.1, 0.1, 0.1])
    assert (env.agent_selection, env.last()[1]) == ("player_0", pytest.approx(-0.3))
