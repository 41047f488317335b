"""Each way to train on the benchmark: the callback, `train`, the example and the tool."""

import runpy
import sys
from importlib.metadata import version

import pytest

from jiumoku import agents, arena
from jiumoku.arena.benchmark.store import read_runs
from jiumoku.arena.benchmark.tasks import TASKS
from jiumoku.arena.cli.main import main
from tests.support import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("short_evaluations", "references")]


def run_script(monkeypatch, path, *arguments):
    monkeypatch.setattr(sys, "argv", [path, *map(str, arguments)])
    runpy.run_path(str(ROOT / path), run_name="__main__")


def ppo(envs, policy="ConvPolicy", **network):
    from sb3_contrib import MaskablePPO

    from jiumoku.envs import sb3

    settings = {"n_steps": 4, "batch_size": 32, "n_epochs": 1, "seed": 0}
    return MaskablePPO(getattr(sb3, policy), envs, policy_kwargs=network, **settings)


def test_the_callback_records_resumes_and_stops_at_the_budget(tmp_path):
    pytest.importorskip("sb3_contrib", reason="needs the sb3 extra")
    from jiumoku.arena.sb3 import BenchmarkCallback
    from jiumoku.envs.sb3 import BatchVecEnv

    run = arena.Benchmark("gomoku-9", "ppo", out=tmp_path, budget=96)
    with pytest.raises(ValueError, match="must train in this run's batch"):
        ppo(BatchVecEnv("jiumoku/Gomoku-v0", 8, size=9)).learn(1, BenchmarkCallback(run))
    model = ppo(BatchVecEnv(run, 8), "LinePolicy").learn(32, BenchmarkCallback(run))
    model.save(tmp_path / "model.zip")
    model.learn(32, BenchmarkCallback(run))  # which counts from 0 again
    assert [record.steps for record in run.records] == [32, 64]

    run = arena.Benchmark("gomoku-9", "ppo", out=tmp_path, budget=96)
    model = type(model).load(tmp_path / "model.zip", BatchVecEnv(run, 8))
    model.learn(10**6, BenchmarkCallback(run), reset_num_timesteps=False)
    assert ([record.steps for record in run.records], run.steps) == ([32, 64, 96], 104)


@pytest.mark.parametrize(
    ("task", "network"), [("jiu-6", {"hints": True}), ("gomoku-9", {"policy": "LinePolicy"})]
)
def test_the_callbacks_player_is_the_model(tmp_path, task, network):
    pytest.importorskip("sb3_contrib", reason="needs the sb3 extra")
    from jiumoku.arena.sb3 import BenchmarkCallback
    from jiumoku.envs.sb3 import BatchVecEnv

    run = arena.Benchmark(task, "ppo", out=tmp_path)
    callback, model = BenchmarkCallback(run), ppo(BatchVecEnv(run, 8), **network)
    model.learn(32, callback)
    player, game, rival = callback._player(), run.game.copy(), agents.make("random", seed=0)
    while len(game.history) < 60 and not game.outcome():
        masks = game.action_mask()
        action, _ = model.predict(game.observation(), action_masks=masks, deterministic=True)
        assert player.act(game) == action
        game.push(rival.act(game))


def test_train_counts_its_search_and_learns_from_no_held_out_start(tmp_path, monkeypatch):
    pytest.importorskip("tensorboard", reason="needs the train extra")
    from jiumoku.arena.training.self_play import games, store
    from jiumoku.arena.training.self_play.examples import row_type, unpack

    start = TASKS["gomoku-9"].starts[0].game()
    monkeypatch.setattr(games, "scatter", lambda empty, rng: start.copy())
    options = "--positions", 200, "--simulations", 4, "--blocks", 0, "--jobs", 1
    command = "train", "gomoku:size=9", "--out", tmp_path / "run", "--benchmark", tmp_path, *options
    for _ in range(2):
        assert main(list(map(str, command))) == 0
    (run,), files = read_runs(tmp_path), (tmp_path / "run" / "replay").iterdir()
    seen = [unpack(start, store.read_rows(file, row_type(start))).observations for file in files]
    assert sum(map(len, seen)) == run.final.steps == 200
    assert not any(TASKS["gomoku-9"].is_held_out(each).any() for each in seen)
    assert (run.method, run.final.simulations >= 400) == ("train", True)
    arena.train(
        run_game := "gomoku:size=9", tmp_path / "run", positions=201, rating_games=0, jobs=1
    )
    assert main(list(map(str, command))) == 2  # since it has now trained outside the benchmark
    fresh = arena.Benchmark("gomoku-9", "other", out=tmp_path)
    for game, more, cause in (("gomoku", {}, "the task"), (run_game, {"data": "d"}, "drop data")):
        with pytest.raises(ValueError, match=cause):
            arena.train(game, tmp_path / "new", benchmark=fresh, **more)


def test_the_example_reaches_the_table(tmp_path, monkeypatch, capsys):
    pytest.importorskip("torch", reason="needs the train extra")
    budget = "--seeds", 1, "--budget", 1024, "--out", tmp_path
    run_script(monkeypatch, "examples/benchmark_ppo.py", "jiu-6", *budget)
    assert "\nmasked-ppo  " in capsys.readouterr().out
    assert read_runs(tmp_path)[0].final.forfeits == 0


def test_the_references_tool_resumes(tmp_path, monkeypatch, capsys):
    pytest.importorskip("sb3_contrib", reason="needs the sb3 extra")
    pytest.importorskip("tensorboard", reason="needs the train extra")
    budget = "--tasks", "gomoku-9", "--seeds", 0, "--budget", 32, "--jobs", 1, "--out", tmp_path
    for more, left in (
        (["--methods", "reference-train"], "1 of 1"),
        ([], "1 of 2"),
        ([], "0 of 2"),
    ):
        run_script(monkeypatch, "tools/benchmark_references.py", *budget, *more)
        assert capsys.readouterr().out.startswith(left)
    assert [bool(run.final.simulations) for run in read_runs(tmp_path)] == [False, True]
    for run in read_runs(tmp_path):
        assert run.setup["numba"] == version("numba")
        assert run.setup.keys() >= {"processor", "python", "torch"}


def test_a_failed_reference_spares_the_others_and_no_two_share_a_seed(tmp_path, monkeypatch):
    sb3_contrib = pytest.importorskip("sb3_contrib", reason="needs the sb3 extra")
    seeds = []

    def learn(model, steps, callback):
        seeds.extend(model.env._seeds)
        if callback._run.seed == 0:
            raise RuntimeError("diverged")
        callback._run.count(steps)
        callback._run.record("random")

    monkeypatch.setattr(sb3_contrib.MaskablePPO, "learn", learn)
    options = "--tasks", "gomoku-9", "--methods", "reference-ppo", "--seeds", 0, 1, "--jobs", 1
    with pytest.raises(SystemExit, match="1 of 2 runs failed"):
        run_script(monkeypatch, "tools/benchmark_references.py", *options, "--out", tmp_path)
    assert [run.seed for run in read_runs(tmp_path)] == [1]
    assert len(set(seeds)) == len(seeds) == 128
