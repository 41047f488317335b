"""Environments and agents are pickled without what they can make again."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest

from jiumoku import agents
from jiumoku.agents.search import engines
from jiumoku.envs import Gomoku
from tests.support import both_games, env_id


@both_games
@pytest.mark.parametrize("with_mask", [False, True])
def test_a_batch_takes_under_a_kilobyte_a_game(kind, with_mask):
    envs = gymnasium.make_vec(env_id(kind), 256, opponent=None, mask_in_observation=with_mask)
    actions = envs.reset(seed=0)[1]["action_mask"].argmax(axis=1)
    stored = pickle.dumps(envs)
    twin = pickle.loads(stored)
    assert len(stored) < 256 * 1000
    assert twin.observation_space == envs.observation_space
    seen = twin.step(actions)[0]
    assert twin.observation_space.contains(seen)
    np.testing.assert_equal(seen, envs.step(actions)[0])


def test_a_pickled_batchs_space_keeps_its_seed():
    envs = gymnasium.make_vec(env_id(Gomoku), 2, opponent=None, size=5)
    envs.observation_space.seed(0)
    twin = pickle.loads(pickle.dumps(envs))
    assert (twin.observation_space.sample() == envs.observation_space.sample()).all()


def test_a_full_table_stays_behind_in_a_pickle_but_not_in_a_copy():
    agent, game = agents.make("alphabeta", seed=0), Gomoku()
    agent.set_limits(nodes=100_000, seconds=1000)
    while np.count_nonzero(table_of(agent)) <= engines.MAX_PICKLED_ENTRIES:
        game.push(agent.act(game))
    stored = pickle.dumps(agent)
    assert len(stored) < 100_000
    assert pickle.loads(stored).act(game) in game.legal_actions()
    assert (table_of(copy.deepcopy(agent)) == table_of(agent)).all()


def table_of(agent):
    return agent._memory.searches["table"]["check"] if agent._memory else 0


@pytest.mark.slow
def test_a_saved_model_leaves_its_training_buffer_behind(tmp_path):
    sb3_contrib = pytest.importorskip("sb3_contrib", reason="needs the sb3 extra")
    env = gymnasium.make(env_id(Gomoku), opponent="random")
    sb3_contrib.MaskablePPO("MlpPolicy", env, policy_kwargs={"net_arch": [4]}).save(tmp_path / "m")
    agent = agents.make(f"sb3:path={tmp_path / 'm.zip'}")
    stored = pickle.dumps(agent)
    assert len(stored) < 500_000
    assert pickle.loads(stored).act(Gomoku()) == agent.act(Gomoku())
