import json
import pickle

import pytest

from jiumoku import agents, arena
from jiumoku.agents import Weights
from jiumoku.agents.weights import shipped_names
from jiumoku.envs import Gomoku, Jiu
from tests.support import play_out

VERSION_1 = """{
  "format": "jiumoku-weights",
  "version": 1,
  "game": "gomoku",
  "weights": {"tempo": 7, "own.open_three": -30, "attack.four+two": 1200}
}
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "weights.json"
    path.write_text(VERSION_1)
    return path


def test_a_version_1_file_opens_and_what_it_leaves_out_is_designed(file):
    changes = {"tempo": 7, "own.open_three": -30, "attack.four+two": 1200}
    assert dict(Weights.load(file)) == {**Weights.shipped("gomoku", "designed"), **changes}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_another_editor_reads_the_same(file, encoding):
    expected = Weights.load(file)
    file.write_bytes(VERSION_1.replace("\n", "\r\n").replace("7", "7.0").encode(encoding))
    assert Weights.load(file) == expected


@pytest.mark.parametrize("game", ["gomoku", "jiu"])
def test_every_shipped_set_survives_saving_and_pickling(game, file):
    for name in shipped_names(game):
        weights = Weights.shipped(game, name)
        weights.save(file)
        assert Weights.load(file) == weights == pickle.loads(pickle.dumps(weights))
        assert json.loads(file.read_text())["weights"].keys() == Weights(game).keys()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{", "", "must be JSON"),
        ("7", "[" * 100_000, "must be JSON"),
        ("{", "// mine\n{", "line 1 has a comment"),
        ("}", ",}", "the comma after the last item"),
        ('"version": 1', '"version": "1"', "write numbers without quotes"),
        ('"game"', '"name"', 'it lacks "game"'),
        ("jiumoku-weights", "other", "not a weights file"),
        ('"version": 1', '"version": 2', "only version 1"),
        ("gomoku", "go", "game must be one of"),
        ("own.open_three", "own.open_tree", "did you mean 'own.open_three'"),
        ("own.open_three", "tempo", "'tempo' is given twice"),
        ("7", "7.5", "tempo must be a whole number from -10000 to 10,000"),
        ("7", "NaN", "tempo must be"),
        ("7", "true", "tempo must be"),
        ("7", "1e9", "tempo must be"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_is_named_with_its_fault(file, old, new, cause):
    file.write_text(VERSION_1.replace(old, new))
    with pytest.raises(ValueError, match=f"weights.json: .*{cause}"):
        agents.make(f"alphabeta:weights={file}")


@pytest.mark.parametrize("name", ["greedy:", "alphabeta:nodes=300,"])
def test_an_agent_plays_by_its_weights(file, name):
    def history(weights):
        return play_out(Gomoku(9), [agents.make(f"{name}weights={weights}", seed=0)] * 2).history

    assert history(file) != history("designed")
    Weights("gomoku").save(file)
    assert history(file) == history("designed")


def test_weights_and_options_for_the_other_game_are_refused(file):
    with pytest.raises(ValueError, match="the weights are for gomoku, not jiu"):
        arena.match("jiu", f"greedy:weights={file}", "random", games=2)
    with pytest.raises(ValueError, match="candidates is not an option for jiu"):
        agents.make("alphabeta:candidates=spiral").act(Jiu())
    with pytest.raises(ValueError, match="style is not an option for gomoku, and the weights"):
        agents.make(f"alphabeta:style=attack,weights={file}")


def test_a_mistaken_name_is_explained():
    with pytest.raises(ValueError, match="unless designed or fitted"):
        agents.make("alphabeta:weights=fited")
    with pytest.raises(TypeError, match=r"see Weights\.shipped"):
        Weights("gomoku", "fitted")


def test_a_run_does_not_resume_with_other_weights(file, tmp_path):
    players = ("gomoku:size=9", f"greedy:weights={file}", "random")
    arena.match(*players, games=2, out=tmp_path / "run")
    Weights("gomoku").save(file)
    with pytest.raises(ValueError, match="another"):
        arena.match(*players, games=4, out=tmp_path / "run")
