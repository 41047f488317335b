import csv
import json
import os
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from jiumoku import agents, arena
from jiumoku.arena.rating.field import Field
from jiumoku.arena.report.tables import encode_records
from jiumoku.arena.runs.runs import climb
from jiumoku.arena.series.checkpoint_files import find_checkpoints
from jiumoku.arena.series.checkpoint_names import steps_in, training_run_of
from jiumoku.arena.series.checkpoints import LearningCurve, RatedCheckpoint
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
        training_run_of("s1_5_steps.zip")
        == training_run_of("s1_10_steps.zip")
        != training_run_of("s2_5_steps.zip")
    )


@pytest.mark.parametrize(
    ("stem", "steps"),
    [
        *((f"net_{n:_}_steps", n) for n in (250_000, 10**6, 1_234_567, 1500)),
        *((f"net-{n:,}", n) for n in (1_500_000, 12_345)),
        ("step1_250_000", 1_250_000),
        ("net1_000_000", 10**6),
        ("steps=1.000.000", 10**6),
        ("net 1 000 000 steps", 10**6),
        ("net-1-000-000", 10**6),
        ("net_2e6", 2 * 10**6),
        ("net_1e+06_steps", 10**6),
        ("net_2.5E5_timesteps_seed3", 250_000),
        ("net_1000000.0", 10**6),
        ("net_1_500k", 1_500_000),
        ("net_1.5B_steps", 1_500_000_000),
        ("step_40best", 40),
        ("net_00000500", 500),
        ("run3_250_000", 250_000),
        ("seed_1_500_steps", 500),
        ("9x9_250_000", 250_000),
        ("net_1_2500", 2500),
        ("net_9e99", None),
        *((f"net_500K{tail}", 500_000) for tail in ("_v2", "_final", "_seed3", "-v2_run1")),
        *((f"net_1{point}5M", 1_500_000) for point in "_p,"),
        ("net_1_25M_steps", 1_250_000),
        ("net_2_10M", 10**7),
        *((f"{label}_5M", 5 * 10**6) for label in ("seed_1", "run3", "9x9", "v2")),
        ("net_500_v2", 500),
        ("net500_seed2", 500),
        ("net_v2", 2),
        ("epoch=3-step=500-v1", 500),
        ("epoch=3-val_loss=0.32", 3),
    ],
)
def test_steps_are_read_as_people_write_numbers(stem, steps):
    assert steps_in(f"{stem}.npz") == steps_in(f"{stem}.pth.tar") == steps


@pytest.mark.parametrize(
    "names",
    [
        ("epoch=3-step=500.ckpt", "epoch=7-step=1000.ckpt"),
        ("step_5_loss_0.31.pt", "step_10_loss_0.2.pt"),
        ("net_500K_v2.pt", "net_1_5M_v2.pt"),
    ],
)
def test_what_changes_during_a_run_does_not_split_its_curve(names):
    assert len(set(map(training_run_of, names))) == 1


def test_a_model_settles_whether_a_number_is_its_prefix_and_groups_join_one_series(tmp_path):
    save_model(tmp_path / "ppo_1_500_steps.zip", 500)
    save_model(tmp_path / "ppo_2_500_steps.zip", 2500)
    assert [each.steps for each in find_checkpoints(tmp_path, Gomoku(7))[0]] == [500, 2500]
    assert training_run_of("net_250_000_steps.npz") == training_run_of("net_1_000_000_steps.npz")


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are any bytes")
def test_names_that_are_not_utf_8_reach_every_output(command):
    folder, name = os.fsdecode(b"\xc4\xa3\xd0\xcd"), os.fsdecode(b"caf\xe9-200.npz")
    save(f"{folder}/{name}")
    line = f"rate {GAME} {folder} --games 10 --out out"
    (rated,) = json.loads(command(f"{line} --json"))["checkpoints"]
    assert (rated["file"], rated["steps"]) == (name, 200)
    assert f'href="./{rated["run"]}/report.html"' in Path("out/report.html").read_text()
    assert {"report.html", "games.sgf"} <= set(os.listdir(f"out/{rated['run']}"))  # noqa: PTH208
    assert r"caf\udce9-200.npz" in command(line)


def test_a_folder_resumes_under_any_spelling_and_after_a_move(command):
    save("nets/net-20.npz")
    command(f"rate {GAME} nets --games 10 --out out")
    (journal,) = Path("out").glob("*/games.jsonl")
    kept = journal.read_bytes()
    command(f"rate {GAME} {Path('nets').absolute()} --games 10 --out out")
    Path("nets").rename("moved")
    command(f"rate {GAME} ./moved/ --games 12 --out out")
    assert journal.read_bytes().startswith(kept)
    assert len(arena.load(journal.parent).games) == 12


def test_a_checkpoint_that_goes_before_its_turn_is_left_out(tmp_path, monkeypatch):
    def rate(*args, **options):
        (tmp_path / "net-2.npz").unlink()
        return climb(*args, **options)

    for name in ("net-1.npz", "net-2.npz"):
        save(tmp_path / name)
    monkeypatch.setattr("jiumoku.arena.series.checkpoints.climb", rate)
    with pytest.warns(UserWarning, match="left out .*net-2.npz"):
        curve = arena.rate_checkpoints(GAME, tmp_path, games=10)
    assert [each.file for each in curve.checkpoints] == ["net-1.npz"]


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
    with pytest.warns(UserWarning, match="left out .*best_model.zip"):
        curve = arena.rate_checkpoints(GAME, tmp_path, games=10, jobs=2, out=tmp_path / "out")
    assert [each.steps for each in curve.checkpoints] == [6]
    page = (tmp_path / "out/report.html").read_text("utf-8")
    for said in (str(curve), json.dumps(curve.summary()), page):
        assert f"{tmp_path}/best_model.zip was trained on normalised observations" in said

    (rated,) = curve.checkpoints
    envs.save(tmp_path / "rl_model_vecnormalize_6_steps.pkl")
    with pytest.raises(ValueError, match="its file 'normalize' has changed"):
        arena.rate(GAME, rated.rating.name, games=12, out=tmp_path / "out" / rated.run)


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
    table = encode_records(curve.summary()["checkpoints"])
    assert f'"false","It is odd. {draws}"' in table.decode("utf-8-sig")
