import dataclasses
import json
import re

import gymnasium
import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.envs import Jiu
from tests.support import ROOT, env_id, run_without_network

pytest.importorskip("ray.rllib", reason="needs the rllib extra")

import torch

from jiumoku.envs.rllib import ConvModule, RLlibEnv


def test_the_observation_form_and_the_masked_network():
    env = RLlibEnv({"id": env_id(Jiu), "size": 6, "seat": 0})
    observation, _ = env.reset(seed=0)
    assert set(observation) == {"observations", "action_mask"}
    assert observation in env.observation_space
    module = ConvModule(observation_space=env.observation_space, action_space=env.action_space)
    batch = {"obs": {key: torch.tensor(value[None]) for key, value in observation.items()}}
    chances = module.forward_inference(batch)["action_dist_inputs"].softmax(-1)[0].numpy()
    assert np.flatnonzero(chances).tolist() == [14, 21]
    assert module.compute_values(batch).shape == (1,)


def test_a_module_with_hints_gives_them_to_its_network():
    env = RLlibEnv({"id": env_id(Jiu), "size": 6, "skip_layout": True})
    spaces = {"observation_space": env.observation_space, "action_space": env.action_space}
    module = ConvModule(**spaces, model_config={"hints": True})
    seen = {key: torch.tensor(value[None]) for key, value in env.reset(seed=0)[0].items()}
    planes = torch.from_numpy(agents.with_hints(Jiu(6), seen["observations"].numpy()))
    assert module.compute_values({"obs": seen}) == module.network(planes)[1]


def test_starts_and_a_weighted_pool_come_from_the_config():
    options = {"starts": "balanced", "opponent": {"random": 0, "tactical": 1}}
    observation, info = RLlibEnv({"id": env_id(Jiu), **options}).reset(seed=0)
    assert (observation["observations"][:2].sum() >= 16, info["opponent_name"]) == (
        True,
        "tactical",
    )


def test_self_play_is_refused_however_it_is_asked_for():
    spec = dataclasses.replace(gymnasium.spec(env_id(Jiu)), kwargs={"opponent": None})
    for config in ({"id": env_id(Jiu), "opponent": None}, {"id": spec}):
        with pytest.raises(ValueError, match=r"RLlib would pay both seats.*frozen copy"):
            RLlibEnv(config)
    with pytest.raises(ValueError, match="cannot switch self-play"):
        RLlibEnv({"id": env_id(Jiu)}).unwrapped.set_opponent(None)


def test_fixed_infos():
    env = RLlibEnv({"id": "jiumoku/GomokuCurriculum-v0", "fixed_info": True})
    first = info = env.reset(seed=0)[1]
    while not info["is_over"]:
        _, reward, _, _, info = env.step(info["action_mask"].argmax())
        assert info.keys() == first.keys()
    assert (info["winner"] == info["seat"]) == (reward == 1)


@pytest.mark.parametrize(("game", "workers", "steps"), [("gomoku", 1, 1024), ("jiu", 0, 4096)])
def test_the_example_makes_real_updates_and_never_forfeits(game, workers, steps, tmp_path):
    budget = [
        "--iterations",
        2,
        "--steps",
        steps,
        "--workers",
        workers,
        "--save",
        tmp_path / "n.npz",
    ]
    result = run_without_network(ROOT / "examples" / "train_rllib.py", game, *budget)
    assert "iteration 2: mean reward" in result.stdout
    assert "nan" not in result.stdout.splitlines()[-1]
    assert "forfeits" not in result.stdout + result.stderr
    assert re.search(r"level \d+$", result.stdout.strip())
    board = arena.make_game({"gomoku": "gomoku:size=9", "jiu": "jiu:size=6"}[game])
    assert callable(agents.load_network(board, tmp_path / "n.npz"))


def test_environments_with_one_config_share_its_curriculum():
    curriculum = agents.MixedCurriculum()
    config = {"id": "jiumoku/JiuCurriculum-v0", "opponent": curriculum}
    for env in (RLlibEnv(config), RLlibEnv(config)):
        assert env.unwrapped.get_opponent() is curriculum
        assert env.reset(seed=0)[0] in env.observation_space
        assert env.unwrapped.game.phase == "select"


def test_a_share_of_episodes_begins_from_puzzles():
    config = {"id": env_id(Jiu), "size": 6, "starts": "puzzles", "start_share": 0.25}
    env = RLlibEnv(config)
    layout = Jiu.planes.index("layout")
    is_usual = [env.reset(seed=seed)[0]["observations"][layout].all() for seed in range(200)]
    assert np.mean(is_usual) == pytest.approx(0.75, abs=0.1)


def test_each_seat_is_credited_from_its_own_next_observation():
    """Also when a batch ends in mid-chain, while the other seat awaits its reward."""
    output = run_without_network("-m", "tests.trainers.two_seats", cwd=ROOT).stdout
    won, won_in_two, cut, cut_in_two = json.loads(output.splitlines()[-1])
    chain = [0.5, 0.51, 0.51]  # half of Black's own value, and 0.01 for each capture
    for targets in (won, won_in_two):  # the end takes back the shaping of a lead of 4, or 6
        assert targets["player_0"] == pytest.approx([0.3, -1 + 0.04])
        assert targets["player_1"] == pytest.approx([*chain, 1 - 0.06])
    for targets in (cut, cut_in_two):
        assert targets["player_0"] == pytest.approx([0.4, -0.03 + 0.25])
        assert targets["player_1"] == pytest.approx([*chain, 0.51])


def test_the_self_play_example_trains_saves_and_rates_both_seats(tmp_path):
    budget = ["--steps", 1, "--games", 10, "--out", tmp_path]
    output = run_without_network(ROOT / "examples" / "self_play_rllib.py", "jiu", *budget).stdout
    assert re.search(r"entropies are \d\.\d+ and \d\.\d+\n", output)
    assert re.search(r"in 10 distinct games\n.*\nElo -?\d+.*\nForfeits: 0\n", output)
    first, second = (agents.load_module(Jiu(6), file) for file in sorted(tmp_path.iterdir()))
    assert not torch.equal(next(first.parameters()), next(second.parameters()))
