"""`train` knows its data set and first network by their contents, wherever they move."""

import itertools
import json
from pathlib import Path

import pytest

from jiumoku import arena
from jiumoku.agents.learned.evaluator import write_network
from jiumoku.agents.learned.network import Conventions, Network
from jiumoku.arena.training.self_play import store
from jiumoku.envs import Gomoku
from tests.agents.learned.samples import random_parameters
from tests.trainers.train.tiny import GAME, saved_progress

pytest.importorskip("torch", reason="needs the train extra")
pytest.importorskip("tensorboard", reason="needs the train extra")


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
