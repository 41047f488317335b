import csv
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from jiumoku import agents, arena
from jiumoku.arena.checkpoints.curve import LearningCurve, RatedCheckpoint
from jiumoku.arena.checkpoints.folder import find_checkpoints, series_of
from jiumoku.arena.checkpoints.page import write_table
from jiumoku.arena.rating.field import Field
from jiumoku.envs import Gomoku
from tests.agents.learned.samples import random_parameters

GAME = "gomoku:size=7"


def save(path, seed=0, size=7):
    Path(path).parent.mkdir(exist_ok=True)
    agents.save_network(path, Gomoku(size), random_parameters(Gomoku(size), seed=seed))


def save_model(path, steps, size=7):
    """As much of a model as is read before it is loaded."""
    space = {"_shape": Gomoku(size).observation_shape}
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data", json.dumps({"observation_space": space, "num_timesteps": steps}))
        archive.writestr("policy.pth", "weights")


def test_steps_come_from_the_name_or_the_model_and_set_the_order(tmp_path):
    expected = {
        "net-2.npz": 2,
        "net10.npz": 10,
        "run3_step_40_seed1.npz": 40,
        "rl_model_900_steps.zip": 900,
        "best_model.zip": 950,
        "epoch_3.zip": 950,
        "rl_model_1000_steps.zip": 1000,
        "net_1.5M.npz": 1_500_000,
        "a9-final.npz": None,
        "a10-final.npz": None,
        "gomoku-17x17.npz": None,
    }
    for name in expected:
        save(tmp_path / name) if name.endswith(".npz") else save_model(tmp_path / name, 950)
    for name in ("evaluations.npz", "._net-2.npz", "log.csv"):
        (tmp_path / name).write_text("not a checkpoint")
    found, left_out = find_checkpoints(tmp_path, Gomoku(7))
    assert ([(it.file.name, it.steps) for it in found], left_out) == (list(expected.items()), [])
    assert (
        series_of("s1_5_steps.zip") == series_of("s1_10_steps.zip") != series_of("s2_5_steps.zip")
    )


def test_bad_files_are_left_out_with_their_causes(tmp_path):
    save(tmp_path / "good.npz")
    save(tmp_path / "large.npz", size=9)
    save_model(tmp_path / "large.zip", 1, size=9)
    (tmp_path / "torn.zip").write_bytes((tmp_path / "large.zip").read_bytes()[:99])
    (tmp_path / "empty.npz").touch()
    (tmp_path / "unpacked.zip").mkdir()
    zipfile.ZipFile(tmp_path / "code.zip", "w").close()
    with pytest.warns(UserWarning, match="left out") as warnings:
        curve = arena.rate_checkpoints(GAME, tmp_path, games=10)
    causes = ["no policy", "not a network", "trained for size", "shaped", "damaged", "is a folder"]
    assert [it.file for it in curve.checkpoints] == ["good.npz"]
    assert len(warnings) >= len(causes)
    assert all(cause in it for cause, it in zip(causes, curve.left_out, strict=True))


def test_the_command_rates_each_as_rate_does_and_resumes(command):
    save("a,b/net-20.npz", 1)
    save("a,b/=best.npz", 2)
    line = f"rate {GAME} a,b --games 10 --seed 3 --out out"
    first, best = json.loads(command(f"{line} --json"))["checkpoints"]
    alone = arena.rate(GAME, 'learned:path="a,b/net-20.npz"', games=10, seed=3)
    assert (first["steps"], first["elo"], first["elo_low"]) == (20, alone.elo, alone.elo_low)
    journal = Path("out", first["run"], "games.jsonl")
    kept = journal.read_bytes()

    save("a,b/=best.npz", 3)
    assert "net-20.npz" in command(line)
    assert journal.read_bytes() == kept  # which has each game's time
    rows = list(csv.DictReader(Path("out/checkpoints.csv").read_text("utf-8-sig").splitlines()))
    assert [(it["file"], it["steps"]) for it in rows] == [("net-20.npz", "20"), ("'=best.npz", "")]
    assert float(rows[0]["elo"]) == alone.elo
    assert best["run"] not in rows[1]["run"]
    assert f'href="./{first["run"]}/report.html"' in Path("out/report.html").read_text()


def test_an_agents_name_is_not_taken_for_a_folder(command):
    Path("random").mkdir()
    assert json.loads(command(f"rate {GAME} random --games 10 --json"))["name"] == "random"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (f"{GAME} none/", "no such folder"),
        (f"{GAME} mine", "holds no checkpoint"),
        (f"{GAME} nets/net.npz", "learned:path=nets/net.npz"),
        ("gomoku nets", "no checkpoint in nets can be rated. nets/net.npz: it was trained for"),
        (f"{GAME} nets --games 3", "games must be"),
        (f"{GAME} nets --out mine", "already has a report.html"),
        (f"{GAME} nets --out run", "the games of another run"),
        (f"{GAME} nets --out games.txt", "not a folder"),
        (f"{GAME} nets --report nets/net.npz", "would replace the input"),
        (f"{GAME} nets --out new --report new/checkpoints.csv", "it is the table"),
    ],
)
def test_bad_input(command, arguments, message):
    save("nets/net.npz")
    Path("mine").mkdir()
    Path("mine/report.html").write_text("mine")
    Path("run").mkdir()
    Path("run/run.json").touch()
    assert message in command(f"rate {arguments}", status=2)


@pytest.mark.slow
def test_what_the_callback_saves_is_played_with_its_statistics(tmp_path):
    pytest.importorskip("sb3_contrib")
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.callbacks import CheckpointCallback
    from stable_baselines3.common.vec_env import VecNormalize

    from jiumoku.envs.sb3 import BatchVecEnv

    envs = VecNormalize(BatchVecEnv("jiumoku/Gomoku-v0", 2, size=7, opponent="random"))
    model = MaskablePPO("MlpPolicy", envs, n_steps=4, batch_size=8, n_epochs=1, seed=0)
    model.learn(8, CheckpointCallback(3, str(tmp_path), save_vecnormalize=True))
    (rated,) = arena.rate_checkpoints(GAME, tmp_path, games=10).checkpoints
    assert (rated.steps, rated.rating.forfeits) == (6, 0)
    assert rated.rating.name.endswith(f"normalize={tmp_path}/rl_model_vecnormalize_6_steps.pkl")
    model.save(tmp_path / "best_model.zip")
    assert [it.steps for it in find_checkpoints(tmp_path, Gomoku(7))[0]] == [6, 8]


def test_flagged_checkpoints_are_marked_and_a_drawn_top_is_mentioned(tmp_path):
    draws = Field.for_game(Gomoku(9)).draws_remark
    sound = arena.LadderRating("a", 900, 800, 1000, "level-7", 100, 0, None, 2, None, True)
    odd = replace(sound, elo_high=2400, consistent=False, remarks=("It is odd.", draws))
    rated = (RatedCheckpoint("a.npz", 1, sound, None), RatedCheckpoint("b.npz", 2, odd, None))
    curve = LearningCurve(Gomoku(9), "models", 0, rated, ())
    assert "+1000 *" not in str(curve)
    assert all(it in str(curve) for it in ("+2400 *", "fits 1 checkpoint", draws))
    assert draws not in str(replace(curve, checkpoints=rated[:1]))
    assert json.loads(json.dumps(curve.summary())) == curve.summary()
    write_table(tmp_path / "table.csv", curve)
    assert f'"false","It is odd. {draws}"' in (tmp_path / "table.csv").read_text("utf-8-sig")
