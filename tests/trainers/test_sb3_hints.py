"""A policy with hints takes plain observations, and so plays wherever any other does."""

import pickle

import gymnasium
import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.envs import Jiu
from tests.support import both_games, env_id

sb3_contrib = pytest.importorskip("sb3_contrib", reason="needs the sb3 extra")

import torch  # noqa: E402
from stable_baselines3.common.env_util import make_vec_env  # noqa: E402
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize  # noqa: E402

from jiumoku.arena.sb3 import LeagueCallback, RatingCallback  # noqa: E402
from jiumoku.envs.sb3 import BatchVecEnv, ConvPolicy  # noqa: E402

STRICT = {"size": (6, 8), "on_illegal": "raise"}


def model_for(envs, hints=True):
    sizes = {"channels": 8, "layers": 1, "hints": hints}
    return sb3_contrib.MaskablePPO(
        ConvPolicy, envs, n_steps=16, batch_size=32, n_epochs=1, policy_kwargs=sizes, seed=0
    )


@both_games
def test_every_copy_of_a_model_plays_as_its_network_does_on_the_hints(kind, tmp_path):
    model = model_for(BatchVecEnv(env_id(kind), 2, opening_turns=6, **STRICT))
    game, network = kind(STRICT["size"]), model.policy.network
    hints_weights = network.convolutions[0].weight.detach()[:, len(game.planes) :]
    before = hints_weights.clone()
    model.learn(32)
    assert (hints_weights != before).any()
    model.save(tmp_path / "model.zip")
    model.policy.save(tmp_path / "policy.pt")
    saved = agents.make(f"sb3:path={tmp_path / 'model.zip'}")
    copies, policy = (
        [saved, pickle.loads(pickle.dumps(saved))],
        ConvPolicy.load(tmp_path / "policy.pt"),
    )
    while not game.outcome() and len(game.history) < 70:
        seen, mask = game.observation(), game.action_mask()
        logits = network(torch.from_numpy(agents.with_hints(game, seen[None])))[0][0]
        best = np.where(mask, logits.detach(), -np.inf).argmax()
        assert [agent.act(game) for agent in copies] == [best, best]
        assert policy.predict(seen, action_masks=mask, deterministic=True)[0] == best
        game.push(best)


@pytest.mark.slow
def test_a_model_joins_a_league_is_rated_and_is_an_opponent(tmp_path):
    options = {"size": 6, "on_illegal": "raise", "quiet_limit": 5}
    envs, rating = BatchVecEnv(env_id(Jiu), 2, **options), RatingCallback("jiu:size=6", games=10)
    model = model_for(envs).learn(320, [LeagueCallback(every=32, share=0.99), rating])
    assert any(info["opponent_name"].startswith("copy-") for info in envs.reset_infos)
    assert rating.ratings[320].forfeits == 0
    model.save(tmp_path / "model.zip")
    spec = f"sb3:path={tmp_path / 'model.zip'}"
    curve = arena.rate_checkpoints("jiu:size=6", tmp_path, games=10)
    assert (curve.best.steps, curve.best.rating.elo) == (320, rating.ratings[320].elo)
    others = gymnasium.make_vec(env_id(Jiu), 2, opponent=spec, seat=1, **options)
    assert others.reset(seed=0)[0][:, 1].sum() == 2
    agents.save_network(tmp_path / "n.npz", game := Jiu(6), model.policy.network)
    saved, learned = agents.make(spec), agents.make(f"learned:path={tmp_path / 'n.npz'}")
    for _ in range(45):
        action = learned.act(game)
        assert action == saved.act(game)
        game.push(action)


def test_observations_that_would_give_wrong_hints_are_refused():
    envs = BatchVecEnv(env_id(Jiu), 2, **STRICT)
    with pytest.raises(ValueError, match="reshapes"):
        model_for(VecFrameStack(envs, 2, channels_order="first"))
    for plain in (envs, make_vec_env(env_id(Jiu), 2, env_kwargs=STRICT)):
        with pytest.raises(ValueError, match="do not normalise"):
            model_for(VecNormalize(plain)).learn(32)
    with pytest.raises((TypeError, ValueError), match="hints"):
        model_for(envs, hints="no")
    assert model_for(VecNormalize(envs, norm_obs=False)).learn(32).num_timesteps == 32
