"""`BatchVecEnv` under Stable-Baselines3's own wrappers, beside a `DummyVecEnv` of single games."""

import copy
from functools import partial

import gymnasium
import numpy as np
import pytest

from jiumoku import agents
from jiumoku.agents.specs import parse_spec
from jiumoku.envs import Gomoku, Jiu
from tests.support import env_id, random_play

sb3_contrib = pytest.importorskip("sb3_contrib", reason="needs the sb3 extra")

from stable_baselines3.common import vec_env  # noqa: E402
from stable_baselines3.common.monitor import Monitor  # noqa: E402

from jiumoku.arena.runs.runs import climb  # noqa: E402
from jiumoku.arena.sb3 import RatingCallback  # noqa: E402
from jiumoku.envs.sb3 import BatchVecEnv, ConvPolicy  # noqa: E402

STRICT = {"size": 6, "on_illegal": "raise"}
WRAPPERS = {
    "none": lambda envs: envs,
    "normalize": vec_env.VecNormalize,
    "stack": partial(vec_env.VecFrameStack, n_stack=2, channels_order="first"),
    "nan": partial(vec_env.VecCheckNan, raise_exception=True),
    "monitor": partial(vec_env.VecMonitor, info_keywords=("opponent_name", "seat")),
    "extract": partial(vec_env.VecExtractDictObs, key="observation"),
}
small_ppo = partial(sb3_contrib.MaskablePPO, n_steps=16, batch_size=32, n_epochs=1, seed=0)


@pytest.mark.filterwarnings("ignore:The environment is already wrapped with a `Monitor`")
@pytest.mark.parametrize("name", WRAPPERS)
@pytest.mark.parametrize(("kind", "limit"), [(Gomoku, 8), (Jiu, 70)])
def test_the_batch_behaves_as_stable_baselines_own_loop(kind, limit, name):
    options = {**STRICT, "max_episode_steps": limit, "mask_in_observation": name == "extract"}
    batch = BatchVecEnv(env_id(kind), 3, **options)
    singles = vec_env.DummyVecEnv([lambda: Monitor(gymnasium.make(env_id(kind), **options))] * 3)
    ours, theirs = map(WRAPPERS[name], (batch, singles))
    for envs in (ours, theirs):
        envs.seed(5)
    assert np.array_equal(ours.reset(), theirs.reset())
    truncations = set()
    for _ in range(150):
        np.testing.assert_equal(batch.reset_infos, singles.reset_infos)
        masks = np.stack(ours.env_method("action_masks"))
        assert np.array_equal(masks, theirs.env_method("action_masks"))
        results, expected = ours.step(masks.argmax(axis=1)), theirs.step(masks.argmax(axis=1))
        for info in results[3] + expected[3]:
            if info.get("episode", {}).pop("t", None) is not None:
                truncations.add(info["TimeLimit.truncated"])
        np.testing.assert_equal(results, expected)
    assert truncations == {False, True}


@pytest.mark.parametrize("with_mask", [False, True])
def test_the_trainer_learns_from_the_normalised_observations_that_it_acted_on(with_mask, tmp_path):
    def make():
        batch = BatchVecEnv(env_id(Gomoku), 2, mask_in_observation=with_mask, **STRICT)
        return vec_env.VecCheckNan(batch)

    envs = vec_env.VecNormalize(make(), norm_obs_keys=["observation"] if with_mask else None)
    model = small_ppo("MultiInputPolicy" if with_mask else ConvPolicy, envs).learn(32)
    model.save(tmp_path / "model.zip")
    envs.save(tmp_path / "statistics.pkl")
    envs = vec_env.VecNormalize.load(tmp_path / "statistics.pkl", make())
    resumed = sb3_contrib.MaskablePPO.load(tmp_path / "model.zip", envs).learn(32)
    for trained in (model, resumed):
        stored = trained.rollout_buffer.observations
        planes = stored["observation"] if with_mask else stored
        assert (planes != planes.round()).mean() > 0.1
    with pytest.raises(ValueError, match="normalised observations"):
        agents.make(f"sb3:path={tmp_path / 'model.zip'}")


def test_planes_stay_small_unless_they_are_normalised():
    batch = BatchVecEnv(env_id(Gomoku), 2)
    vec_env.VecNormalize(batch)
    rewards_only = vec_env.VecNormalize(batch, norm_obs=False)
    assert batch.observation_space.dtype == rewards_only.observation_space.dtype == np.int8


def test_a_saved_model_plays_on_observations_like_those_that_it_trained_on(tmp_path):
    envs = vec_env.VecNormalize(BatchVecEnv(env_id(Gomoku), 2, **STRICT))
    model = small_ppo(ConvPolicy, envs).learn(32)
    model.save(tmp_path / "model.zip")
    envs.save(tmp_path / "statistics.pkl")
    spec = f"sb3:path={tmp_path / 'model.zip'},normalize={tmp_path}/"
    agent = copy.deepcopy(agents.make(spec + "statistics.pkl"))
    for game in random_play(Gomoku(6), seed=0):
        seen, mask = envs.normalize_obs(game.observation()), game.action_mask()
        assert agent.act(game) == model.predict(seen, action_masks=mask, deterministic=True)[0]
    with pytest.raises(ValueError, match="not this model's saved VecNormalize"):
        agents.make(spec + "model.zip")


def test_a_model_is_refused_with_statistics_that_it_did_not_train_on(tmp_path):
    batch = BatchVecEnv(env_id(Gomoku), 2, **STRICT)
    vec_env.VecNormalize(batch).save(tmp_path / "planes.pkl")
    rewards_only = vec_env.VecNormalize(batch, norm_obs=False)
    small_ppo(ConvPolicy, rewards_only).learn(32).save(tmp_path / "model.zip")
    rewards_only.save(tmp_path / "rewards.pkl")
    spec, game = f"sb3:path={tmp_path / 'model.zip'}", Gomoku(6)
    kept = agents.make(f"{spec},normalize={tmp_path}/rewards.pkl")
    assert kept.act(game) == agents.make(spec).act(game)
    with pytest.raises(ValueError, match="only one of the two normalises"):
        agents.make(f"{spec},normalize={tmp_path}/planes.pkl")


def test_a_normalised_model_is_known_although_its_space_is_plain(tmp_path):
    single = vec_env.DummyVecEnv([lambda: gymnasium.make(env_id(Gomoku), **STRICT)])
    model = small_ppo(ConvPolicy, vec_env.VecNormalize(single)).learn(32)
    model.save(tmp_path / "model.zip")
    assert model.observation_space.low.min() == 0
    with pytest.raises(ValueError, match="normalised observations"):
        agents.make(f"sb3:path={tmp_path / 'model.zip'}")


def test_the_callback_rates_the_model_with_its_statistics(monkeypatch):
    def rate(game, entrant, **options):
        stored = vec_env.VecNormalize.load(parse_spec(entrant.spec)[1]["normalize"], envs.venv)
        assert np.array_equal(stored.obs_rms.mean, envs.obs_rms.mean)
        return climb(game, "random", **options)

    monkeypatch.setattr("jiumoku.arena.sb3.climb", rate)
    envs = vec_env.VecNormalize(BatchVecEnv(env_id(Gomoku), 2, **STRICT))
    callback = RatingCallback("gomoku:size=6", games=10)
    small_ppo(ConvPolicy, envs).learn(32, callback)
    assert list(callback.ratings) == [32]
