"""What `train` learns, from nothing, an earlier network or a teacher, and where it runs."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

from jiumoku import arena
from jiumoku.agents.learned.evaluator import read_network
from jiumoku.agents.learned.network import Conventions, Network, inputs_from
from jiumoku.arena.cli.main import main
from jiumoku.arena.training.self_play import store
from jiumoku.arena.training.self_play.examples import Teacher
from jiumoku.arena.training.self_play.plan import new_plan
from jiumoku.envs import Gomoku
from tests.agents.learned.samples import positions, random_parameters
from tests.support import ROOT, run_without_network
from tests.trainers.train.tiny import GAME, TINY, unrounded

torch = pytest.importorskip("torch", reason="needs the train extra")
events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")

from jiumoku.arena.training.self_play import devices, learner, schedule  # noqa: E402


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
