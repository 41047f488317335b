"""Budgets in positions, the order of the rounds, and what a step asks of its device."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest

from jiumoku import arena
from jiumoku.agents.external.processes import PlayerError
from jiumoku.agents.learned.evaluator import read_network
from jiumoku.arena.cli.main import main
from jiumoku.arena.training.self_play import run
from jiumoku.arena.training.self_play.examples import ReplayBuffer, row_type
from jiumoku.arena.training.self_play.plan import new_plan
from jiumoku.arena.training.self_play.store import Progress
from jiumoku.envs import Gomoku
from tests.support import run_without_network

torch = pytest.importorskip("torch", reason="needs the train extra")
pytest.importorskip("tensorboard", reason="needs the train extra")

from jiumoku.arena.training.self_play import devices, learner, schedule, trainer  # noqa: E402

pytestmark = pytest.mark.slow

GAME = "gomoku:size=6"
TINY = {"channels": 8, "blocks": 1, "simulations": 4, "rating_games": 0, "device": "cpu"}


def weights(made):
    return read_network(made["network"]).parameters()


def with_threads_as_workers(monkeypatch, before_a_round):
    """`before_a_round` is given the worker's number and its task."""

    @contextmanager
    def start_workers(placement, most, make_host):
        def worker(number):
            host, thread = make_host(), stack.enter_context(ThreadPoolExecutor(1))
            host.start()

            def call(method, *arguments):
                if method == "play":
                    before_a_round(number, *arguments)
                return getattr(host, method)(*arguments)

            return lambda *arguments: thread.submit(call, *arguments)

        with ExitStack() as stack:
            yield [worker(number) for number in range(placement.jobs)]

    monkeypatch.setattr(run, "start_workers", start_workers)


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.process)])
def test_ratings_checkpoints_and_threads_leave_the_network_as_it_is(tmp_path, monkeypatch, jobs):
    options = TINY | {"positions": 1500, "jobs": jobs}
    plain = arena.train(GAME, tmp_path / "plain", **options)
    monkeypatch.setattr(trainer, "SECONDS_A_CHECKPOINT", 0.1)
    monkeypatch.setitem(schedule._BETWEEN_RATINGS, "positions", 700)
    monkeypatch.setattr(run, "cores", lambda: 16)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    with devices.threads_limited(3):
        busy = arena.train(GAME, tmp_path / "busy", **options | {"rating_games": 10})
    np.testing.assert_equal(weights(busy), weights(plain))
    start, middle, end = (point["positions"] for point in busy["curve"])
    assert 0 == start < 700 <= middle < end == 1500 == plain["positions"]


def test_the_workers_speeds_do_not_matter_and_the_seed_does(tmp_path, monkeypatch):
    def trained(slow, seed):
        with_threads_as_workers(monkeypatch, lambda n, task: time.sleep(0.1 * (n == slow)))
        folder = tmp_path / f"{slow}-{seed}"
        made = arena.train(GAME, folder, positions=2000, jobs=3, seed=seed, **TINY)
        return Path(made["network"]).read_bytes()

    assert trained(0, 1) == trained(2, 1) != trained(2, 2)


def test_it_grows_repeatably_and_keeps_each_smaller_boards_network(tmp_path, monkeypatch):
    def trained(slow):
        with_threads_as_workers(monkeypatch, lambda n, task: time.sleep(0.05 * (n == slow)))
        return arena.train("jiu:size=10", tmp_path / str(slow), positions=4000, jobs=2, **TINY)

    made = trained(0)
    np.testing.assert_equal(weights(made), weights(trained(1)))
    assert list(made["smaller_boards"]) == ["6x6", "8x8"]
    assert 0.65 * 4000 <= sum(made["smaller_boards"].values()) < made["positions"] == 4000
    files = [*sorted((tmp_path / "0/smaller").iterdir()), made["network"]]
    assert [read_network(file).game.size for file in files] == [(6, 6), (8, 8), (10, 10)]
    assert "positions on 8x8" in Path(made["report"]).read_text("utf-8")


def test_a_run_resumes_on_the_board_that_it_had_reached(tmp_path, monkeypatch):
    def note(number, task):
        sizes.append(task.weights.game.size[0] if task.weights else sizes[-1])
        if len(sizes) == stop_at:
            raise PlayerError("it exited")

    options, sizes, stop_at = TINY | {"jobs": 1, "positions": 1500}, [], 3
    with_threads_as_workers(monkeypatch, note)
    with pytest.raises(PlayerError):
        arena.train("gomoku:size=11", tmp_path, **options)
    made = arena.train("gomoku:size=11", tmp_path, **options)
    more = arena.train("gomoku:size=11", tmp_path, **options | {"positions": 3000})
    assert sizes == sorted(sizes)
    assert (sizes[stop_at], sizes[-1]) == (9, 11)
    assert more["smaller_boards"] == made["smaller_boards"]
    with pytest.raises(ValueError, match="a different run"):
        arena.train("gomoku:size=11", tmp_path, **options, grow=False)


def test_only_a_run_from_nothing_grows(tmp_path):
    options = TINY | {"jobs": 1, "positions": 200}
    made = arena.train("gomoku", tmp_path / "plain", grow=False, **options)
    again = arena.train("gomoku", tmp_path / "again", network=made["network"], **options)
    assert made["smaller_boards"] == again["smaller_boards"] == {}


def test_weights_are_sent_only_when_they_are_new(tmp_path, monkeypatch):
    sent = [], []
    with_threads_as_workers(monkeypatch, lambda n, task: sent[n].append(task.weights))
    arena.train(GAME, tmp_path, positions=2000, jobs=2, **TINY)
    for rounds in sent:
        assert rounds[1] is None  # as nothing was learned yet
        biases = [each.parameters()["summary.2.bias"].item() for each in rounds if each]
        assert len(set(biases)) == len(biases) > 2


def test_the_run_goes_on_while_a_worker_is_left(tmp_path, monkeypatch):
    def fail(number, task):
        if number in lost:
            raise PlayerError("it exited")

    lost = {0}
    with_threads_as_workers(monkeypatch, fail)
    with pytest.warns(UserWarning, match="goes on with 1: it exited"):
        assert arena.train(GAME, tmp_path, positions=600, jobs=2, **TINY)["positions"] == 600
    lost = {0, 1}
    with pytest.warns(UserWarning, match="is lost"), pytest.raises(PlayerError):
        arena.train(GAME, tmp_path, positions=1200, jobs=2, **TINY)


def test_the_costs_are_named_and_add_up_over_the_calls(tmp_path, capsys):
    before = time.process_time()
    first = arena.train(GAME, tmp_path, positions=300, jobs=1, **TINY | {"rating_games": 10})
    assert 0 < first["cpu_seconds"] <= time.process_time() - before
    command = ["train", GAME, f"--out={tmp_path}", "--jobs=1", "--positions=333"]
    assert main([*command, "--rating-games=10", "--json"]) == 0
    made = json.loads(capsys.readouterr().out)
    assert (made["positions"], made["device"]) == (333, "cpu")
    assert made["cpu_seconds"] > first["cpu_seconds"]
    assert made["simulations"] > first["simulations"] > first["positions"]
    assert main(command) == 0
    for text in (capsys.readouterr().out, Path(made["report"]).read_text("utf-8")):
        assert f"{made['simulations']:,} simulations" in text
        for fact in ("on cpu", "CPU-minutes", "333 positions", "--positions=666"):
            assert fact in text


@pytest.mark.parametrize(("share", "played", "drawn"), [(1, 0, 640), (0.5, 640, 1024)])
def test_a_data_sets_share_follows_the_positions(tmp_path, share, played, drawn):
    arena.dataset(GAME, 200, tmp_path / "data", nodes=10, jobs=1)
    options = TINY | {"data": tmp_path / "data", "data_share": share, "jobs": 1}
    made = arena.train(GAME, tmp_path / "run", positions=640, **options)
    assert (made["positions"], made["teacher_positions"]) == (played, drawn)


def test_a_step_reads_nothing_from_its_device(monkeypatch):
    """A meta tensor has no values, so any read, or any shape that depends on one, raises."""
    game, rng = Gomoku(size=6), np.random.default_rng(0)
    replay = ReplayBuffer(game)
    replay.add(np.zeros(10, row_type(game)))
    adam = torch.optim.AdamW  # whose fused kernel wants a real device
    monkeypatch.setattr(torch.optim, "AdamW", lambda *a, fused, **k: adam(*a, foreach=True, **k))
    pupil = learner.Learner(new_plan(game, None, {"channels": 4, "blocks": 1}), "meta")
    step = "self_play", replay.draw(16, 10, rng), game, 1, Progress()
    for _ in range(2):  # each norm asks once whether it was fitted
        with pytest.raises(RuntimeError, match="meta tensor"):
            pupil.step(*step)
    pupil.step(*step)
    with pytest.raises(RuntimeError, match="meta tensor"):
        pupil.take_losses()


def test_a_card_that_the_build_cannot_run_is_not_chosen(monkeypatch):
    def ones(size, device):
        if device == "cuda:0":
            raise RuntimeError("CUDA error: no kernel image is available\nand so on")
        return torch.zeros(size)

    with pytest.raises(ValueError, match="cannot compute on 'meta'"):
        devices.choose_device("meta")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch, "ones", ones)
    with pytest.warns(UserWarning, match="'cuda:0': CUDA error: no kernel image is available$"):
        assert devices.choose_device(None) == "cuda:1"
    with pytest.raises(ValueError, match="no kernel image"):
        devices.choose_device("cuda:0")


ON_RAY = f"""
import json, os, sys, ray
from jiumoku import arena
from jiumoku.arena.runs import cluster
from jiumoku.arena.training.self_play.trainer import Trainer

ray.init("local", num_cpus=2, include_dashboard=False, log_to_driver=False)
options = {TINY | {"backend": "ray", "jobs": 2}}
arena.train({GAME!r}, sys.argv[1], positions=1000, **options)
actors, placed, take = [], cluster._placed, Trainer.take
cluster._placed = lambda started: actors.extend(placed(started)) or actors

def take_and_kill(self, *arguments, **keywords):
    take(self, *arguments, **keywords)
    if self.progress.positions > 500:
        actors[0].kill()

Trainer.take = take_and_kill
print(json.dumps(arena.train({GAME!r}, sys.argv[2], positions=3000, **options)))
"""


@pytest.mark.process
def test_ray_gives_the_same_network_and_does_without_a_killed_worker(tmp_path):
    pytest.importorskip("ray", reason="needs the ray extra")
    ended = run_without_network("-c", ON_RAY, str(tmp_path / "whole"), str(tmp_path / "short"))
    assert "a worker is lost, and the run goes on with 1" in ended.stderr
    assert json.loads(ended.stdout.splitlines()[-1])["positions"] == 3000
    local = arena.train(GAME, tmp_path / "local", positions=1000, jobs=2, **TINY)
    np.testing.assert_equal(weights(local), weights({"network": tmp_path / "whole/network.npz"}))
