import pickle

import gymnasium
import numpy as np
import pytest

from jiumoku import agents
from jiumoku.agents import Curriculum
from jiumoku.envs import Gomoku, sample_actions
from tests.agents.levels.test_curriculum import play_episodes
from tests.support import env_id

GOMOKU = env_id(Gomoku)


def shares(info):
    return np.bincount(info["opponent"], minlength=4) / len(info["opponent"])


def test_opponents_are_drawn_by_weight_after_automatic_resets_and_set_opponent_too():
    pool = {"level-0": 0, "random": 3, "greedy": 1, "tactical": 0}
    batch = gymnasium.make_vec(GOMOKU, 3000, size=5, opponent=pool, max_episode_steps=1)
    info = batch.reset(seed=0)[1]
    assert shares(info) == pytest.approx([0, 0.75, 0.25, 0], rel=0.1)
    assert (np.array(list(pool))[info["opponent"]] == info["opponent_name"]).all()
    batch.set_opponent({"tactical": 0.1, "random": 0.4})
    last = batch.step(info["action_mask"].argmax(axis=1))[4]
    assert (last["opponent_name"] == info["opponent_name"]).all()
    assert shares(batch.step(np.zeros(3000, int))[4]) == pytest.approx([0.2, 0.8, 0, 0], rel=0.1)


def test_a_list_keeps_its_released_draws():
    batch = gymnasium.make_vec(GOMOKU, 12, size=5, opponent=["random", "tactical", "greedy"])
    assert batch.reset(seed=0)[1]["opponent"].tolist() == [1, 1, 2, 1, 2, 1, 1, 0, 2, 1, 0, 1]


def test_a_curriculum_in_a_pool_counts_only_its_own_games():
    curriculum, learner = Curriculum(window=3), agents.make("alphabeta:nodes=200")
    env = gymnasium.make(GOMOKU, size=9, opponent={curriculum: 0, "random": 1})
    assert play_episodes(env, learner, 6) == [1] * 6
    assert curriculum.level == 0
    env.set_opponent({"random": 1, curriculum: 1})
    random = env.unwrapped._pool[0]
    play_episodes(env, learner, 16)
    assert curriculum.level > 0
    names = {env.reset(seed=seed)[1]["opponent_name"] for seed in range(20)}
    assert names == {"random", f"level-{curriculum.level}"}
    assert env.unwrapped._pool[0] is random  # an engine is not started again at each promotion


def test_curricula_climb_apart_in_one_batch_and_in_its_pickle():
    quick, slow = Curriculum(window=1, promote_at=0), Curriculum(window=10_000, promote_at=0)
    batch = gymnasium.make_vec(GOMOKU, 8, size=5, opponent={"greedy": 1, slow: 1, quick: 2})
    batch.reset(seed=0)
    twin, rng, met = pickle.loads(pickle.dumps(batch)), np.random.default_rng(0), set()
    for _ in range(100):
        actions = sample_actions(batch.action_masks(), rng)
        info = batch.step(actions)[4]
        assert (info["opponent_name"] == twin.step(actions)[4]["opponent_name"]).all()
        met |= set(zip(info["opponent"].tolist(), info["opponent_name"], strict=True))
    assert (slow.level, quick.level > 1) == (0, True)
    assert {name for place, name in met if place < 2} == {"greedy", "level-0"}
    assert {(2, "level-0"), (2, "level-1"), (2, "level-2")} <= met


@pytest.mark.parametrize(
    ("pool", "error", "message"),
    [
        ({}, ValueError, "is empty"),
        ({"greedy": 0}, ValueError, "every opponent's weight is 0"),
        ({"greedy": -1}, ValueError, "the weight of 'greedy' must be a number"),
        ({"greedy": float("nan")}, ValueError, "the weight of 'greedy' must be a number"),
        ({"greedy": "3"}, ValueError, "the weight of 'greedy' must be a number"),
        ({"greedy": 1, "nobody": 0}, ValueError, "nobody"),
        ({"greedy": 1, None: 1}, TypeError, "None"),
    ],
)
def test_a_bad_pool_is_refused(pool, error, message):
    with pytest.raises(error, match=message):
        gymnasium.make(GOMOKU, opponent=pool)
