"""`train` on a tiny budget. Its clock counts calls, so these runs are the same on any machine."""

import itertools
import json
import os
import pickle
import shutil
import signal
import threading
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from jiumoku import arena
from jiumoku.agents.external.processes import PlayerError
from jiumoku.agents.learned.evaluator import read_network, write_network
from jiumoku.agents.learned.network import Conventions, Network, inputs_from
from jiumoku.arena.cli.main import main
from jiumoku.arena.training.self_play import playing, store
from jiumoku.arena.training.self_play.budget import Budget
from jiumoku.arena.training.self_play.examples import Teacher
from jiumoku.arena.training.self_play.plan import new_plan
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.support import files
from tests.agents.learned.samples import positions, random_parameters
from tests.support import ROOT, run_without_network

torch = pytest.importorskip("torch", reason="needs the train extra")
events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")

from jiumoku.arena.training.self_play import devices, learner, models, schedule, trainer  # noqa: E402

GAME = "gomoku:size=7"
TINY = {
    "channels": 16,
    "blocks": 1,
    "simulations": 8,
    "rating_games": 0,
    "jobs": 1,
    "device": "cpu",
}


def count_calls_as_time(patch):
    """A tenth of a second for each step of self-play or of learning."""
    clock = SimpleNamespace(monotonic=itertools.count(step=0.1).__next__, time=time.time)
    clock.process_time = time.process_time
    patch.setattr(schedule, "time", clock)
    patch.setattr(trainer, "time", clock)
    patch.setattr(playing, "time", clock)


@pytest.fixture
def _counted(monkeypatch):
    count_calls_as_time(monkeypatch)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    with pytest.MonkeyPatch.context() as patch:
        count_calls_as_time(patch)
        return folder, arena.train(GAME, folder, 0.9, **TINY | {"rating_games": 10})


@pytest.fixture
def run(finished, tmp_path, _counted):
    return shutil.copytree(finished[0], tmp_path / "run")


def unrounded(network):
    return Network(network.game, network.parameters(), network.conventions)


def score(folder, opponent):
    return arena.match(GAME, f"learned:path={folder}/network.npz", opponent, games=60).score().score


def test_it_learns_from_nothing(finished, tmp_path):
    arena.train(GAME, tmp_path, 0.001, **TINY)
    assert score(finished[0], "tactical") > score(tmp_path, "tactical") + 0.2


def test_it_rates_along_the_way_and_logs_and_reports_that(finished):
    folder, made = finished
    start, first, last = made["curve"]
    assert (
        0
        == start["steps"]
        == start["seconds"]
        < first["positions"]
        < last["positions"]
        == made["positions"]
    )
    assert made["elo"] == last["elo"]
    logs = events.EventAccumulator(str(folder / "logs")).Reload()
    rated = [(it.step, it.value) for it in logs.Scalars("rating/elo")]
    assert rated == [(it["steps"], pytest.approx(it["elo"])) for it in made["curve"]]
    for name in ("policy", "value", "reply", "future"):
        losses = [it.value for it in logs.Scalars(f"self_play/{name}_loss")]
        assert min(losses[-3:]) < losses[0]
    page = (folder / "report.html").read_text("utf-8")
    assert page.count("<circle") == 3
    assert "Before training it rates" in page
    assert f"{made['positions']:,} positions" in page
    assert made._repr_html_().count("&lt;circle") == 3
    assert type(pickle.loads(pickle.dumps(made))) is dict


def test_a_finished_run_is_left_alone_until_it_is_given_more_minutes(run, finished, capsys):
    before, made = (run / "network.npz").read_bytes(), finished[1]
    command = ["train", GAME, "--out", str(run), "--jobs", "1", "--minutes"]
    assert main([*command, "0.9"]) == 0
    assert f"{made['elo']:+.0f} Elo" in capsys.readouterr().out
    assert (run / "network.npz").read_bytes() == before
    assert main([*command, "1", "--rating-games", "0", "--json"]) == 0
    more = json.loads(capsys.readouterr().out)
    assert 1 <= more["minutes"] < 1.05
    assert made["positions"] < more["positions"] < 1.2 * made["positions"]
    assert (more["elo"], more["curve"]) == (None, made["curve"])
    assert (run / "network.npz").read_bytes() != before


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


def saved_progress(folder):
    return store.read_checkpoint(Path(folder), lambda state: None)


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


@pytest.mark.usefixtures("_counted")
def test_a_smaller_boards_network_is_the_start_of_a_deeper_one(finished, tmp_path):
    earlier, larger = finished[0] / "network.npz", Gomoku(size=9)
    made = arena.train(
        larger, tmp_path, 0.001, network=earlier, simulations=2, rating_games=0, jobs=1
    )
    network, observations = read_network(made["network"]), positions(larger)[1]
    assert (network.channels, network.depth) == (16, (1, 3))
    same = type(network)(larger, read_network(earlier).parameters(), network.conventions)
    logits = [it.evaluate(observations)[0].ravel() for it in (network, same)]
    assert np.corrcoef(logits)[0, 1] > 0.95


@pytest.mark.usefixtures("_counted")
def test_it_learns_from_a_smaller_boards_data_set_and_then_by_itself(tmp_path):
    arena.dataset(GAME, 600, tmp_path / "data", nodes=100, jobs=1)
    options = TINY | {"data": tmp_path / "data", "data_share": 0.9}
    made = arena.train("gomoku:size=8", tmp_path / "run", 0.17, **options)
    assert made["teacher_steps"] > 0.8 * made["steps"]
    assert made["positions"] > 0
    rows, network = arena.Dataset(tmp_path / "data")[:], read_network(made["network"])
    same = type(network)(Gomoku(size=7), network.parameters(), network.conventions)
    logits = same.evaluate(rows["observations"])[0]
    agreed = np.where(rows["masks"], logits, -np.inf).argmax(axis=1) == rows["actions"]
    assert agreed.mean() > 2 * (1 / rows["masks"].sum(axis=1)).mean()
    with pytest.raises(ValueError, match="the data set is for Gomoku, not Jiu"):
        arena.train("jiu", tmp_path / "other", 1, data=tmp_path / "data")


@pytest.mark.usefixtures("_counted")
def test_it_is_rated_while_it_learns_from_a_teacher_and_says_when_no_rating_fits(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setitem(schedule._BETWEEN_RATINGS, "minutes", 1 / 60)
    monkeypatch.setattr(schedule, "_SHARE_FOR_RATINGS", 1)
    rate = schedule.rate
    monkeypatch.setattr(
        schedule, "rate", lambda *given, **more: replace(rate(*given, **more), consistent=False)
    )
    arena.dataset(GAME, 50, tmp_path / "data", nodes=10, jobs=1)
    options = TINY | {"data": tmp_path / "data", "data_share": 1, "rating_games": 10}
    made = arena.train(GAME, tmp_path / "run", 0.035, **options)
    assert (made["positions"], made["consistent"], len(made["curve"])) == (0, False, 3)
    assert 'class="odd"' in (tmp_path / "run" / "report.html").read_text("utf-8")
    assert main(["train", GAME, "--out", str(tmp_path / "run"), "--minutes", "0.035"]) == 0
    assert "No single rating fits" in capsys.readouterr().out


def test_a_network_of_version_1_starts_a_run_with_no_weight_on_the_hints():
    game = Gomoku(size=6)
    earlier = Network(game, random_parameters(game), Conventions.plain())
    pupil = learner.Learner(new_plan(game, earlier, {"blocks": 1}), "cpu")
    pupil.start_from(earlier)
    observations = positions(game)[1]
    found = unrounded(pupil.network()).evaluate(observations)[0]
    np.testing.assert_allclose(found, earlier.evaluate(observations)[0], atol=1e-3)


def test_an_earlier_network_keeps_its_answers_and_most_of_what_it_knows(tmp_path):
    game, file = Gomoku(size=9), ROOT / "agents" / "data" / "gomoku-9x9-zero.npz"
    earlier, observations = read_network(file), positions(game)[1]
    pupil = learner.Learner(new_plan(game, earlier, {}), "cpu")
    pupil.start_from(earlier)
    logits = unrounded(earlier).evaluate(observations)[0]
    found = unrounded(pupil.network()).evaluate(observations)[0]
    np.testing.assert_allclose(found, logits, atol=1e-3)
    run = arena.train(game, tmp_path, positions=4000, network=file, rating_games=0, jobs=1)
    before, after = earlier.parameters(), read_network(run["network"]).parameters()
    for name in (name for name in before if name.endswith(".first.weight")):
        # From weights as small as folding leaves them, these steps bring this to about 0.6.
        assert np.corrcoef(before[name].ravel(), after[name].ravel())[0, 1] > 0.9


def test_every_block_stays_alive_and_plays_as_it_was_trained(tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "_HAS_FAST_BFLOAT16", False)
    monkeypatch.setattr(learner, "_RATE", 0.02)  # at which plain blocks die within these steps
    arena.dataset("gomoku:size=6", 300, tmp_path, nodes=20, jobs=1)
    teacher, rng = Teacher(arena.Dataset(tmp_path)), np.random.default_rng(0)
    game = teacher.data.game
    pupil = learner.Learner(new_plan(game, None, {"channels": 16, "blocks": 3}), "cpu")
    for _ in range(100):
        pupil.step("teacher", teacher.draw(64, rng), game, 1, store.Progress())
    observations, fired, model = teacher.data[:]["observations"], [], pupil._model.eval()
    for block in model.network.blocks:
        block.second.register_forward_pre_hook(lambda _, given: fired.append(given[0] > 0))
    with torch.no_grad():
        logits = model(torch.from_numpy(inputs_from(game, observations)), 0)[0]
    assert min(it.float().mean((0, 2, 3)).median() for it in fired) > 0.2
    np.testing.assert_allclose(
        unrounded(pupil.network()).evaluate(observations)[0], logits, atol=1e-3
    )


def test_a_teacher_leaves_the_norms_alone_when_self_play_is_resumed(tmp_path):
    arena.dataset(GAME, 50, tmp_path, nodes=10, jobs=1)
    teacher = Teacher(arena.Dataset(tmp_path))
    game, batch = teacher.data.game, teacher.draw(64, np.random.default_rng(0))
    for own, are_kept in ((1000, True), (0, False)):
        pupil = learner.Learner(new_plan(game, None, {"channels": 4, "blocks": 1}), "cpu")
        before = pupil.state()
        pupil.step("teacher", batch, game, 0, store.Progress(positions=own))
        assert all(np.array_equal(before[k], v) for k, v in pupil.state().items()) == are_kept


@pytest.fixture
def project(tmp_path, monkeypatch, _counted):
    """Begins a run from a network and a data set. Returns what gives it a little more time."""
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    game, minutes = Gomoku(size=7), itertools.count(0.005, 0.005)
    write_network("first.npz", Network(game, random_parameters(game), Conventions.plain()))
    arena.dataset(GAME, 40, "lessons", nodes=10, jobs=1)

    def go_on(out="run", **options):
        return arena.train(GAME, out, next(minutes), rating_games=0, jobs=1, **options)["steps"]

    go_on(**SOURCES, data_share=1)
    return go_on


SOURCES = {"network": "first.npz", "data": "lessons"}


@pytest.mark.parametrize(
    ("moves", "options"),
    [
        ({"../project": "../renamed"}, SOURCES),
        ({"../project": "../renamed"}, {}),
        ({"run": "../run"}, SOURCES | {"out": "../run"}),
        ({"run": "../run"}, {"out": "../run"}),
        ({"lessons": "data", "first.npz": "a.npz"}, {"data": "data", "network": "a.npz"}),
        ({"lessons": "a", "first.npz": "b", "run": "../c"}, {"data": "a", "out": "../c"}),
    ],
)
def test_a_run_resumes_after_a_move_and_remembers_the_new_places(project, moves, options):
    out, before = options.get("out", "run"), saved_progress("run").steps
    for source, target in moves.items():
        Path(source).rename(target)
    assert before < project(**options) < project(out)


def test_other_data_or_another_network_is_refused_and_more_of_the_same_data_is_not(project):
    before = {file: file.read_bytes() for file in Path("run").glob("*.*")}
    Path("lessons").rename("moved")
    with pytest.raises(ValueError, match=r"has left .*lessons: say where it is with --data"):
        project()
    for name, changes in {
        "lessons": {"seed": 1},
        "a": {"nodes": 200},
        "b": {"positions": 39},
    }.items():
        arena.dataset(GAME, out=name, **{"positions": 40, "nodes": 10, "jobs": 1} | changes)
        with pytest.raises(ValueError, match=f"with another data set than .*{name}:"):
            project(data=None if name == "lessons" else name)
    with pytest.raises(ValueError, match="with another network than"):
        project(data="moved", network="run/network.npz")
    assert before == {file: file.read_bytes() for file in Path("run").glob("*.*")}
    arena.dataset(GAME, 60, "moved", nodes=10, jobs=1)
    project(data="moved")
    assert store.read_plan(Path("run")).data_positions == 60


def test_a_run_of_version_1_has_no_checksums_and_gains_them(project):
    header, plan = Path("run/train.json"), store.read_plan(Path("run"))
    fields = dict(list(json.loads(header.read_text()).items())[:-5]) | {"version": 1}
    header.write_text(json.dumps(fields))
    arena.dataset(GAME, 40, "other", nodes=10, seed=1, jobs=1)
    with pytest.raises(ValueError, match="with another data set"):
        project(data="other")
    Path.cwd().rename("../renamed")
    with pytest.warns(UserWarning, match="has no checksum of its (data set|network), and takes"):
        project(**SOURCES)
    gained = store.read_plan(Path("run"))
    assert gained.data_checksum == plan.data_checksum
    assert gained.network_checksum == plan.network_checksum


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


def test_cuda_is_refused_where_there_is_none(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ValueError, match="finds no CUDA device"):
        arena.train(GAME, tmp_path, 1, device="cuda")


def test_two_processes_play_different_games(tmp_path):
    arena.train(GAME, tmp_path, positions=400, **TINY | {"jobs": 2})
    (file,) = (tmp_path / "replay").iterdir()
    with np.load(file) as arrays:
        boards = arrays["rows"]["observations"]
    assert len(boards) >= 64
    assert len(np.unique(boards, axis=0)) > 0.6 * len(boards)


@pytest.mark.slow
def test_self_play_and_the_rating_run_on_ray(tmp_path):
    pytest.importorskip("ray", reason="needs the ray extra")
    options = TINY | {"backend": "ray", "rating_games": 10}
    call = f"arena.train({GAME!r}, {str(tmp_path)!r}, 0.01, **{options})"
    script = f"import json; from jiumoku import arena; print(json.dumps({call}))"
    made = json.loads(run_without_network("-c", script).stdout.splitlines()[-1])
    assert made["positions"] > 0
    assert made["elo"] == made["curve"][-1]["elo"]
