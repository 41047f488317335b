"""Gymnasium's and PettingZoo's stock wrappers. An action outside the mask would raise."""

from functools import partial

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium import wrappers
from gymnasium.vector import AutoresetMode
from pettingzoo.utils import wrappers as zoo

from jiumoku.envs import Gomoku, sample_actions
from tests.support import env_id

GOMOKU, STRICT = env_id(Gomoku), {"size": 5, "on_illegal": "raise"}
IN_BOTH_FORMS = {
    "ClipReward": (-0.5, 0.5),
    "DtypeObservation": (np.float32,),
    "FlattenObservation": (),
    "NormalizeObservation": (),
    "NormalizeReward": (),
    "RecordEpisodeStatistics": (),
    "RescaleObservation": (-1, 1),
    "ReshapeObservation": ((20, 5),),
}
SINGLE = {
    "AddRenderObservation": (),
    "Autoreset": (),
    "DelayObservation": (1,),
    "FrameStackObservation": (2,),
    "OrderEnforcing": (),
    "PassiveEnvChecker": (),
    "RenderCollection": (),
    "TimeAwareObservation": (),
}
ZOO = {
    "AgentIndicatorV1": (),
    "AssertOutOfBoundsWrapper": (),
    "ClipRewardV1": (),
    "DelayObservationV1": (1,),
    "DtypeObservationV1": (np.float32,),
    "FlattenObservationV1": (),
    "FrameStackV3": (2,),
    "MultiEpisodeEnv": (2,),
    "NanRandomV1": (),
    "OrderEnforcingWrapper": (),
    "ReshapeObservationV1": ((20, 5),),
}


@pytest.mark.parametrize(("name", "arguments"), (IN_BOTH_FORMS | SINGLE).items())
def test_a_wrapped_environment_plays_to_its_end(name, arguments):
    mode = "rgb_array" if "Render" in name else None
    inner = gymnasium.make(GOMOKU, max_episode_steps=20, render_mode=mode, **STRICT)
    env, rng = getattr(wrappers, name)(inner, *arguments), np.random.default_rng(0)
    observation, info = env.reset(seed=0)
    while "outcome" not in info:
        assert (env.get_wrapper_attr("action_masks")() == info["action_mask"]).all()
        observation, *_, info = env.step(sample_actions(info["action_mask"], rng))
        assert observation in env.observation_space
    assert info["outcome"] == env.unwrapped.game.outcome()


@pytest.mark.parametrize(("name", "arguments"), IN_BOTH_FORMS.items())
def test_a_wrapper_makes_the_same_of_a_batch_as_of_gymnasiums_own_loop(name, arguments):
    make = partial(gymnasium.make_vec, GOMOKU, 3, max_episode_steps=10, **STRICT)
    ours, theirs = (
        wrappers.vector.DictInfoToList(getattr(wrappers.vector, name)(envs, *arguments))
        for envs in (make(), make(vectorization_mode="sync"))
    )
    np.testing.assert_equal(ours.reset(seed=0), theirs.reset(seed=0))
    rng = np.random.default_rng(0)
    for _ in range(40):
        actions = sample_actions(ours.unwrapped.action_masks(), rng)
        results = ours.step(actions), theirs.step(actions)
        for info in results[0][4] + results[1][4]:
            info.get("episode", {}).pop("t", None)
        np.testing.assert_equal(*results)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_batch_is_made_again_from_its_spec(mode):
    first = gymnasium.make_vec(GOMOKU, 2, max_episode_steps=1, autoreset_mode=mode, seat=0)
    envs = gymnasium.make_vec(first.spec)
    envs.reset()
    assert (envs.step([0, 0])[3].tolist(), envs.autoreset_mode) == ([True, True], mode)


@pytest.mark.parametrize(("name", "arguments"), ZOO.items())
def test_pettingzoos_wrappers_find_the_mask_in_the_infos(name, arguments):
    inner = pettingzoo.make("aec", GOMOKU, mask_in_observation=False, **STRICT)
    env = zoo.TerminateIllegalWrapper(getattr(zoo, name)(inner, *arguments), illegal_reward=-1)
    env.reset(seed=0)
    rng = np.random.default_rng(0)
    for agent in env.agent_iter():
        observation, _, over, _, info = env.last()
        assert observation in env.observation_space(agent)
        env.step(None if over else sample_actions(info["action_mask"], rng))
    assert inner.game.outcome()


def test_an_illegal_action_is_caught_outside_a_wrapper_that_flattens_the_mask_away():
    flat = zoo.FlattenObservationV1(pettingzoo.make("aec", GOMOKU, **STRICT))
    env = zoo.TerminateIllegalWrapper(flat, illegal_reward=-5)
    env.reset()
    env.step(0)
    env.step(0)
    assert env.rewards == {"player_0": 0, "player_1": -5}
