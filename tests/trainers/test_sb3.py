import csv
import dataclasses

import gymnasium
import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.envs import Gomoku, Jiu, Outcome
from tests.support import ROOT, both_games, env_id, padded, run_python

sb3_contrib = pytest.importorskip("sb3_contrib", reason="needs the sb3 extra")

import torch  # noqa: E402
from sb3_contrib.common.maskable.evaluation import evaluate_policy  # noqa: E402
from stable_baselines3.common.env_util import make_vec_env  # noqa: E402
from stable_baselines3.common.logger import configure  # noqa: E402
from stable_baselines3.common.vec_env import SubprocVecEnv  # noqa: E402

from jiumoku.arena.sb3 import RatingCallback  # noqa: E402
from jiumoku.envs.sb3 import BatchVecEnv, ConvPolicy, LinePolicy  # noqa: E402

# Any action outside the mask fails the test.
STRICT = {"size": 6, "on_illegal": "raise"}


def train(envs):
    """A few real updates. Returns the model, having checked that they moved its weights."""
    model = sb3_contrib.MaskablePPO(
        ConvPolicy, envs, n_steps=32, batch_size=32, n_epochs=1, policy_kwargs={"layers": 2}, seed=0
    )
    before = model.policy.parameters_to_vector()
    model.learn(3 * 32 * envs.num_envs)
    after = model.policy.parameters_to_vector()
    assert np.isfinite(after).all()
    assert (after != before).mean() > 0.5
    return model


@both_games
def test_maskable_ppo_trains_is_evaluated_and_reloads(kind, tmp_path):
    envs = BatchVecEnv(env_id(kind), 4, **STRICT)
    model = train(envs)
    rewards, _ = evaluate_policy(model, envs, 4, return_episode_rewards=True)
    assert len(rewards) == 4
    assert set(rewards) <= {-1, 0, 1}
    model.save(tmp_path / "model.zip")
    loaded = sb3_contrib.MaskablePPO.load(tmp_path / "model.zip")
    assert (loaded.policy.parameters_to_vector() == model.policy.parameters_to_vector()).all()


def test_a_saved_model_plays_in_the_arena_on_its_own_board_only(tmp_path):
    train(BatchVecEnv(env_id(Jiu), 2, **STRICT)).save(tmp_path / "model.zip")
    spec = f"sb3:path={tmp_path / 'model.zip'}"
    score = arena.match("jiu:size=6", spec, "random", games=2).score()
    assert (score.games, score.forfeits) == (2, 0)
    with pytest.raises(
        ValueError, match=r"cannot start.*shaped \(15, 6, 6\), not \(15, 8, 8\).*set_param"
    ):
        arena.match("jiu:size=8", spec, "random")


def test_a_line_policy_plays_any_gomoku_board_as_if_it_had_been_moved_there(tmp_path):
    def model(size):
        envs, sizes = BatchVecEnv(env_id(Gomoku), size=size), {"channels": 8, "layers": 3}
        return sb3_contrib.MaskablePPO(LinePolicy, envs, policy_kwargs=sizes)

    model(9).save(file := tmp_path / "model.zip")
    agent = agents.make(f"sb3:path={file}")
    for size in (15, (7, 11), 9):
        moved, game = model(size), Gomoku(size)
        moved.set_parameters(file)
        for _ in range(8):
            best, _ = moved.predict(
                game.observation(), action_masks=game.action_mask(), deterministic=True
            )
            assert agent.act(game) == best
            game.push(int(best))
    with pytest.raises(ValueError, match=r"not \(15, 6, 6\)$"):
        agent.act(Jiu(6))


def test_a_models_network_plays_alike_as_learned(tmp_path):
    model, game = train(BatchVecEnv(env_id(Jiu), 2, **STRICT)), Jiu(size=6)
    model.save(tmp_path / "model.zip")
    agents.save_network(tmp_path / "n.npz", game, model.policy.network.state_dict())
    saved = agents.make(f"sb3:path={tmp_path / 'model.zip'}")
    learned = agents.make(f"learned:path={tmp_path / 'n.npz'}")
    for _ in range(30):
        action = learned.act(game)
        assert action == saved.act(game)
        game.push(action)


def test_a_saved_model_follows_its_own_seed_and_leaves_the_trainers_alone(tmp_path):
    train(BatchVecEnv(env_id(Gomoku), 2, **STRICT)).save(tmp_path / "model.zip")
    before = np.random.get_state()[1].copy(), torch.get_rng_state().numpy()
    spec = f"sb3:path={tmp_path / 'model.zip'},sample=true"
    envs = gymnasium.make_vec(env_id(Gomoku), 8, opponent=spec, seat=1, **STRICT)
    first, other, again = (envs.reset(seed=seed)[0] for seed in (0, 100, 0))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    np.testing.assert_equal((np.random.get_state()[1], torch.get_rng_state().numpy()), before)


def test_what_would_silently_train_the_wrong_thing_is_refused():
    with pytest.raises(ValueError, match="frozen copy"):
        BatchVecEnv(env_id(Gomoku), opponent=None)
    envs = BatchVecEnv(env_id(Gomoku))
    with pytest.raises(AttributeError, match="set_opponent"):
        envs.set_attr("opponent", "greedy")
    with pytest.raises(ValueError, match="net_arch"):
        sb3_contrib.MaskablePPO(ConvPolicy, envs, policy_kwargs={"net_arch": [64]})


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_single_environments_in_subprocesses(start_method):
    envs = make_vec_env(
        f"jiumoku.envs:{env_id(Jiu)}",
        n_envs=2,
        env_kwargs={**STRICT, "opponent": "alphabeta:nodes=50"},
        vec_env_cls=SubprocVecEnv,
        vec_env_kwargs={"start_method": start_method},
    )
    try:
        assert train(envs).num_timesteps == 192
    finally:
        envs.close()


def test_reset_options_and_a_new_opponent():
    envs = BatchVecEnv(env_id(Gomoku), 2, seat=0, opponent="random", render_mode="rgb_array")
    envs.env_method("set_opponent", "greedy")
    envs.set_options([{}, {"game": Gomoku.from_diagram(padded("XXXX", 15))}])
    envs.reset()
    _, rewards, _, infos = envs.step(np.array([4, 4]))
    assert (rewards.tolist(), infos[1]["outcome"]) == ([0, 1], Outcome(0, "five"))
    assert (infos[1]["episode"]["r"], infos[1]["episode"]["l"]) == (1, 1)
    assert envs.render().ndim == 3


def test_the_callback_logs_ratings_while_a_curriculum_climbs(tmp_path):
    curriculum = agents.Curriculum(window=1, promote_at=0)
    envs = BatchVecEnv(env_id(Gomoku), 4, opponent=curriculum, **STRICT)
    model = sb3_contrib.MaskablePPO(ConvPolicy, envs, n_steps=32, n_epochs=1, seed=0)
    model.set_logger(configure(str(tmp_path), ["csv"]))
    with pytest.raises(ValueError, match="give RatingCallback the game that it trains on"):
        model.learn(1, RatingCallback("gomoku"))
    callback = RatingCallback("gomoku:size=6", every=200, games=10)
    model.learn(3 * 128, callback)
    with (tmp_path / "progress.csv").open() as file:
        everything = list(csv.DictReader(file))
    assert [row["train/n_updates"] for row in everything if row["time/fps"]] == ["", "1", "2"]
    rows = [row for row in everything if row["ladder/elo"]]
    logged = {int(row["time/total_timesteps"]): float(row["ladder/elo"]) for row in rows}
    assert logged == {steps: callback.ratings[steps].elo for steps in (256, 384)}
    assert (callback.ratings[384].forfeits, curriculum.level > 0) == (0, True)
    assert {each.steps: each.rating for each in callback.curve.checkpoints} == callback.ratings


@pytest.mark.process
def test_the_callback_keeps_one_curve_across_a_resumed_training(tmp_path):
    envs = BatchVecEnv(env_id(Gomoku), 4, **STRICT)
    model = sb3_contrib.MaskablePPO(ConvPolicy, envs, n_steps=16, n_epochs=1, seed=0)
    for _ in range(2):
        callback = RatingCallback("gomoku:size=6", games=10, out=tmp_path)
        model.learn(64, callback, reset_num_timesteps=False)
    rows = list(csv.DictReader((tmp_path / "checkpoints.csv").read_text("utf-8-sig").splitlines()))
    assert [row["steps"] for row in rows] == ["64", "128"]
    assert float(rows[1]["elo"]) == callback.ratings[128].elo
    assert (tmp_path / "report.html").read_text("utf-8").count("<circle") == 2


@pytest.mark.parametrize(
    "line", ["gomoku --seconds 1e-9", "jiu --steps 1 --curriculum --size 8 --against level-2"]
)
def test_the_example(line, tmp_path):
    budget = ["--reports", 1, "--test-games", 5, "--save", tmp_path / "m.zip"]
    rows = run_python(ROOT / "examples" / "train_sb3.py", *line.split(), *budget).stdout.split()
    assert [row.split(",")[1] for row in rows] == ["steps", "0", "2048"]
    assert (tmp_path / "m.zip").exists()


def test_starts_and_a_weighted_pool_serve_every_episode():
    options = {"starts": "balanced", "opponent": {"random": 0, "tactical": 1}}
    envs = BatchVecEnv(env_id(Gomoku), 4, max_episode_steps=1, **options)
    envs.reset()
    observations, _, ended, infos = envs.step(envs.action_masks().argmax(axis=1))
    assert ended.all()
    assert (observations[:, :2].sum(axis=(1, 2, 3)) >= 4).all()
    assert {info["opponent_name"] for info in infos} == {"tactical"}


@pytest.mark.parametrize("with_mask", [False, True])
def test_fixed_infos_differ_only_by_the_keys_that_mark_an_end(with_mask):
    options = {"size": 6, "mask_in_observation": with_mask}
    envs = [BatchVecEnv(env_id(Gomoku), 3, fixed_info=on, **options) for on in (True, False)]
    for env in envs:
        env.seed(0)
        env.reset()
    types, ends = {key: type(value) for key, value in envs[0].reset_infos[0].items()}, 0
    for _ in range(30):
        actions = envs[0].action_masks().argmax(axis=1)
        for fixed, default in zip(*(env.step(actions)[3] for env in envs), strict=True):
            assert fixed.pop("TimeLimit.truncated") is False
            if fixed["is_over"]:
                ends += 1
                np.testing.assert_equal(
                    fixed.pop("terminal_observation"), default["terminal_observation"]
                )
                assert (fixed.pop("episode")["r"] == 1) == (fixed["winner"] == fixed["seat"])
            assert {key: type(value) for key, value in fixed.items()} == types
    assert ends > 3


def test_self_play_is_refused_when_it_is_an_ids_default():
    spec = dataclasses.replace(gymnasium.spec(env_id(Gomoku)), kwargs={"opponent": None})
    with pytest.raises(ValueError, match="Stable-Baselines3 would pay both seats"):
        BatchVecEnv(spec)
