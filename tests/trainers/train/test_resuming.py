"""`train` loses nothing to a stop, a damaged checkpoint or a full disk."""

import itertools
import os
import shutil
import signal
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from jiumoku import arena
from jiumoku.agents.external.processes import PlayerError
from jiumoku.agents.learned.evaluator import read_network
from jiumoku.arena.cli.main import main
from jiumoku.arena.training.self_play import store
from jiumoku.arena.training.self_play.budget import Budget
from jiumoku.envs import Jiu
from jiumoku.envs.support import files
from tests.agents.learned.samples import positions
from tests.trainers.train.tiny import GAME, TINY, saved_progress, unrounded

pytest.importorskip("torch", reason="needs the train extra")
pytest.importorskip("tensorboard", reason="needs the train extra")

from jiumoku.arena.training.self_play import devices, models, trainer


@pytest.mark.usefixtures("_counted")
def test_a_killed_run_resumes_from_its_last_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "SECONDS_A_CHECKPOINT", 2)
    write, saved = store.write_checkpoint, []

    def die_at_the_third(folder, progress, state):  # when its positions are written already
        if len(saved) == 2:
            raise MemoryError  # after which nothing is saved
        saved.append((progress.positions, state))
        write(folder, progress, state)

    with monkeypatch.context() as patch:
        patch.setattr(store, "write_checkpoint", die_at_the_third)
        with pytest.raises(MemoryError):
            arena.train("jiu:size=6", tmp_path, 0.1, **TINY)
    options = {"earlier": None, "teacher": None, "device": "cpu", "has_bar": False}
    resumed = trainer.Trainer(tmp_path, store.read_plan(tmp_path), Budget.of(0.1, None), **options)
    resumed.display.close()
    assert resumed._replay.added == resumed.progress.positions == saved[1][0] > 0
    np.testing.assert_equal(resumed.learner.state(), saved[1][1])
    made = arena.train("jiu:size=6", tmp_path, 0.1, **TINY)
    assert made["positions"] > saved[1][0]
    # What a GPU would compute for self-play is what the kernel does.
    network, (_, observations, masks) = read_network(made["network"]), positions(Jiu(size=6))
    monkeypatch.setattr(devices, "_HAS_FAST_BFLOAT16", False)
    evaluate = models.ModelEvaluator(store.read_plan(tmp_path), "cpu")
    store.read_checkpoint(tmp_path, resumed.learner.restore)
    evaluate.load(resumed.learner.averages())
    found = evaluate.on_board(network.game, observations, masks)
    for ours, theirs in zip(unrounded(network).evaluate(observations), found, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def edit(file, old, new):
    assert old in file.read_text("utf-8")
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")


def flip_a_bit(file):
    data = bytearray(file.read_bytes())
    data[data.index(b"\x93NUMPY", len(data) // 2) + 128] ^= 1  # of an array, after its header
    file.write_bytes(data)


DAMAGES = {
    "deleted": Path.unlink,
    "emptied": lambda file: file.write_bytes(b""),
    "cut": lambda file: file.write_bytes(file.read_bytes()[:-100]),
    "flipped": flip_a_bit,
    "a network": lambda file: shutil.copy(file.with_name("network.npz"), file),
}


def both(damage):
    return lambda run: [damage(run / name) for name in ("checkpoint.npz", "previous.npz")]


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_checkpoint_gives_way_to_the_one_before(run, damage):
    earlier, whole = saved_progress(run), (run / "checkpoint.npz").read_bytes()
    later = replace(earlier, seconds=earlier.seconds + 9, steps=earlier.steps + 9)
    store.read_checkpoint(run, lambda state: store.write_checkpoint(run, later, state))
    DAMAGES[damage](run / "checkpoint.npz")
    with pytest.warns(UserWarning, match=r"checkpoint\.npz.*goes on from previous.npz, at 0.9 min"):
        made = arena.train(GAME, run, 0.9, jobs=1)
    assert (made["steps"], made["positions"]) == (earlier.steps, earlier.positions)
    assert (run / "checkpoint.npz").read_bytes() == (run / "previous.npz").read_bytes() == whole


@pytest.mark.parametrize(
    ("spoil", "options", "cause"),
    [
        (lambda run: None, {"game": "gomoku:size=9"}, "a different run, with game"),
        (lambda run: None, {"blocks": 2}, "a different run, with blocks 1 in place of 2"),
        (lambda run: edit(run / "train.json", '"version": 2', '"version": 3'), {}, "newer version"),
        (lambda run: edit(run / "train.json", '"blocks": 1', '"blocks": 2'), {}, "must be float32"),
        (lambda run: (run / "train.json").unlink(), {}, "but no train.json"),
        (lambda run: None, {"data": "lessons"}, "a different run, with no data set"),
        (lambda run: None, {"network": "first.npz"}, "a different run, with no network"),
        (both(DAMAGES["deleted"]), {}, "has lost its checkpoint.npz"),
        (both(DAMAGES["cut"]), {}, "checkpoint.npz: this is not a checkpoint, or is dam.*no whole"),
        (both(DAMAGES["a network"]), {}, "not a checkp"),
    ],
)
def test_another_or_a_damaged_run_is_refused_and_keeps_its_network(run, spoil, options, cause):
    before = (run / "network.npz").read_bytes()
    spoil(run)
    with pytest.raises(ValueError, match=cause):
        arena.train(**{"game": GAME, "out": run, "minutes": 1, "jobs": 1} | options)
    assert (run / "network.npz").read_bytes() == before


def lose_a_worker():
    raise PlayerError("it exited")


@pytest.mark.usefixtures("_counted")
@pytest.mark.parametrize(
    ("stop", "status"),
    [
        (lambda: signal.raise_signal(signal.SIGINT), 130),
        (lambda: signal.raise_signal(signal.SIGTERM), 143),
        (lose_a_worker, 2),
    ],
)
def test_a_stopped_run_is_saved_whatever_signal_follows(
    tmp_path, monkeypatch, capsys, stop, status
):
    take, write, reached = trainer.Trainer.take, store.write_checkpoint, []

    def take_and_stop(self, *arguments, **options):
        take(self, *arguments, **options)
        if self.progress.steps > 5:
            reached.append(replace(self.progress))
            stop()

    def write_amid_signals(*arguments):
        for number in (signal.SIGINT, signal.SIGTERM) * len(reached):
            signal.raise_signal(number)
        write(*arguments)

    monkeypatch.setattr(trainer.Trainer, "take", take_and_stop)
    monkeypatch.setattr(store, "write_checkpoint", write_amid_signals)
    handlers = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}
    before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:  # a background job ignores Ctrl-C
        assert main(tiny_command(tmp_path, 1)) == status
    finally:
        after = {number: signal.signal(number, handler) for number, handler in before.items()}
    assert after == handlers
    assert "same command resumes" in capsys.readouterr().err
    assert [saved_progress(tmp_path)] == reached
    assert next((tmp_path / "replay").iterdir()).stem.endswith(f"-{reached[0].positions:012}")


def tiny_command(out, minutes):
    flags = (f"--{name.replace('_', '-')}={value}" for name, value in TINY.items())
    return ["train", GAME, f"--out={out}", f"--minutes={minutes}", *flags]


def test_it_runs_on_any_thread(run):
    before = saved_progress(run).steps
    thread = threading.Thread(target=main, args=[tiny_command(run, 0.95)])
    thread.start()
    thread.join()
    assert saved_progress(run).steps > before


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize("writes", range(12))
def test_a_disk_that_fills_at_any_write_is_one_message_and_loses_nothing(
    run, monkeypatch, capsys, writes
):
    monkeypatch.setattr(trainer, "SECONDS_A_CHECKPOINT", 1)
    before, count, real = saved_progress(run), itertools.count(), Path.open

    def open_until_full(path, mode="r", *rest, **options):
        if mode[0] != "r" and path.is_relative_to(run) and next(count) >= writes:
            raise OSError(28, "No space left on device")
        return real(path, mode, *rest, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", open_until_full)
        assert main(tiny_command(run, 1)) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"jiumoku: error: {run}")
    assert "No space left on device. The same command resumes" in line
    assert arena.train(GAME, run, 0.9, **TINY)["steps"] >= before.steps


@pytest.mark.parametrize("name", ["network.npz", "report.html", "checkpoint.npz", "previous.npz"])
def test_a_file_that_is_open_on_windows_does_not_end_the_run(run, monkeypatch, name):
    monkeypatch.setattr(trainer, "SECONDS_A_CHECKPOINT", 1)
    monkeypatch.setattr(files, "_SECONDS_BETWEEN_TRIES", 0)
    move, refusals = os.replace, [2 * files._TRIES_TO_MOVE + 1]

    def move_unless_open(*paths):
        if run / name in map(Path, paths) and refusals[0]:
            refusals[0] -= 1
            raise PermissionError(13, "Access is denied")
        move(*paths)

    monkeypatch.setattr(os, "replace", move_unless_open)
    with pytest.warns(UserWarning, match="is out of date: it is open in another program"):
        made = arena.train(GAME, run, 0.95, **TINY)
    assert (refusals, saved_progress(run).steps) == ([0], made["steps"])
    refusals[0] = -1  # for ever
    with pytest.warns(UserWarning, match="out of date"), pytest.raises(files.FileInUseError):
        arena.train(GAME, run, 0.97, **TINY)
