"""The network file: what is written, and how anything else is refused."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from numpy.lib import format as npy

from jiumoku import agents
from jiumoku.agents.learned.evaluator import read_network
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.support import archives
from tests.agents.learned.samples import random_parameters

GAME = Gomoku(size=6)
HEADER = {"format": "jiumoku-network", "version": 1, "game": "gomoku", "options": {"size": 6}}
STATED = {"version": 3, "arithmetic": "winograd", "hints": False, "value": "clip"}
STATED |= {"stone_value": 0, "value_scale": 1, "solver_nodes": 0, "symmetries": False}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "network.npz"


def write(file, header=HEADER, save=np.savez, **changes):
    arrays = {"header": json.dumps(header)} | random_parameters(GAME) | changes
    save(file, **{name: values for name, values in arrays.items() if values is not None})


def refusal(file):
    with pytest.raises(ValueError, match=r"network\.npz: ") as caught:
        read_network(file)
    return str(caught.value)


def test_a_file_of_version_1_plays_as_it_did():
    network = read_network(Path(__file__).with_name("version-1.npz"))
    game = Jiu.from_diagram("XO.O.X/....XX/X....O/OOO.../OOOXXX/.XX...", line_captures=True)
    assert network.game.options == game.options
    logits = network.evaluate(game.observation()[None])[0][0]
    from_pytorch = [1.061, 2.025, 6.841, 0.666]
    assert logits[[0, 7, 35, 36]] == pytest.approx(from_pytorch, abs=1e-3)


def test_numpy_reads_what_is_saved(file):
    parameters = random_parameters(GAME)
    agents.save_network(file, GAME, parameters)
    with np.load(file) as stored:
        options = {"size": [6, 6], "rule": "freestyle"}
        assert json.loads(str(stored["header"])) == HEADER | STATED | {"options": options}
        assert all((stored[name] == values).all() for name, values in parameters.items())


def test_a_search_has_the_defaults_that_the_header_states(file):
    write(file, HEADER | STATED | {"value_scale": 0.5, "solver_nodes": 7, "symmetries": True})
    evaluate = agents.load_network(GAME, file)
    options = agents.from_network(evaluate)._options
    assert (evaluate.value_scale(GAME), options.solver_nodes, options.symmetries) == (0.5, 7, True)


def test_compression_and_other_floats_are_read(file):
    write(file)
    expected = read_network(file).evaluate(GAME.observation()[None])[0]
    other = {name: np.asfortranarray(v, ">f8") for name, v in random_parameters(GAME).items()}
    write(file, save=np.savez_compressed, **other)
    assert (read_network(file).evaluate(GAME.observation()[None])[0] == expected).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "other"}, 'lacks "format": "jiumoku-network"'),
        ({"version": 4}, "only versions 1 to 3 of the format can be read, not 4"),
        ({"version": 3}, "arithmetic must be one of"),
        ({"version": 3, "arithmetic": "numpy"}, "missing required field `hints`"),
        (STATED | {"hints": True}, "convolutions.0.weight must be floats shaped (4, 24, 3, 3)"),
        (STATED | {"hints": "no"}, "hints"),
        (STATED | {"value": "sigmoid"}, "value must be one of"),
        (STATED | {"stone_value": 2}, "stone_value must be"),
        (STATED | {"value_scale": -1}, "value_scale must be"),
        (STATED | {"solver_nodes": 10**9}, "solver_nodes must be"),
        (STATED | {"symmetries": None}, "symmetries"),
        ({"game": "go"}, "game must be one of"),
        ({"game": "jiu"}, "convolutions.0.weight must be floats shaped (4, 15, 3, 3)"),
        ({"options": None}, '"options" must hold'),
        ({"options": {"size": 10**9}}, "size must be a whole number from 5 to 22"),
        ({"options": {"komi": 7}}, "komi"),
    ],
)
def test_a_bad_header_is_named(file, change, cause):
    write(file, HEADER | change)
    assert cause in refusal(file)


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("convolutions.0.weight", None, "not a ConvNetwork's parameters"),
        ("blocks.0.second.bias", None, "blocks.0.second.bias is missing"),
        ("blocks.2.first.weight", np.zeros(1), "has no parameter 'blocks.2.first.weight'"),
        ("point_logits.bias", np.zeros(2), "shaped (1,), not float64 shaped (2,)"),
        ("point_logits.bias", np.array(["1"]), "must be floats"),
        ("point_logits.bias", np.array([np.nan]), "not finite"),
        ("point_logits.bias", np.array([1e300]), "not finite"),
        ("point_logits.bias", np.array([{}]), "not a plain array"),
    ],
)
def test_a_bad_parameter_is_named(file, name, values, cause):
    write(file, **{name: values})
    assert cause in refusal(file)


def test_other_files_are_refused(file):
    for data in (b"", b"version https://git-lfs.github.com/spec/v1"):
        file.write_bytes(data)
        assert "not a network file" in refusal(file)
    np.savez(file, weights=np.zeros(3))  # a zip archive, as PyTorch's and SB3's files are
    assert "has no header" in refusal(file)
    np.savez(file, header=np.zeros(3))
    assert "not a network file" in refusal(file)
    np.savez(file, header=json.dumps(HEADER)[:-1])
    assert "its header is not JSON" in refusal(file)


def test_a_stray_member_is_named(file):
    write(file)
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("notes.txt", "my best run")
    assert "'notes.txt' is not a NumPy array" in refusal(file)


def test_an_array_may_have_numpys_longer_header(file):
    write(file)
    with np.load(file) as stored:
        arrays = dict(stored)
    with zipfile.ZipFile(file, "w") as archive:
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                npy.write_array(member, values, version=(2, 0))
    assert read_network(file).game.size == GAME.size


@pytest.mark.sweep("compressed")
@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_damage_is_refused_or_changes_nothing(file, save):
    write(file, save=save)
    whole, observations = file.read_bytes(), GAME.observation()[None]
    expected, rng = read_network(file).evaluate(observations)[0], np.random.default_rng(0)
    for place in rng.integers(len(whole), size=200):
        file.write_bytes(whole[:place])
        refusal(file)
        file.write_bytes(whole[:place] + rng.bytes(1) + whole[place + 1 :])
        try:
            assert (read_network(file).evaluate(observations)[0] == expected).all()
        except ValueError:
            refusal(file)


def test_sizes_are_checked_before_memory_is_taken(file, monkeypatch):
    write(file)
    claim = io.BytesIO()
    npy.write_array_header_1_0(claim, {"descr": "<f4", "fortran_order": False, "shape": (10**14,)})
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("huge.npy", claim.getvalue())
    assert "'huge.npy' is damaged" in refusal(file)

    write(file)
    with zipfile.ZipFile(file, "a", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("other.npy", b"")
    assert "must be stored or deflated" in refusal(file)

    monkeypatch.setattr(archives, "MAX_BYTES", 100_000)
    write(file, save=np.savez_compressed, bomb=np.zeros(100_000))
    assert file.stat().st_size < 10_000
    assert "at most 100,000 bytes" in refusal(file)


def test_a_refused_save_leaves_the_old_file(file):
    file.write_text("old")
    with pytest.raises(ValueError, match="must be floats shaped"):
        agents.save_network(file, Jiu(size=6), random_parameters(GAME))
    with pytest.raises(TypeError, match="expected a Gomoku or Jiu game"):
        agents.save_network(file, "gomoku", random_parameters(GAME))
    with pytest.raises(TypeError, match="state_dict"):
        agents.save_network(file, GAME, object())
    assert [path.read_text() for path in file.parent.iterdir()] == ["old"]


def test_a_stone_value_adds_the_lead_to_a_value_that_predicts_gains(file):
    game = Gomoku.from_diagram("XXX.../O...../....../....../....../......")
    values = []
    for stone_value in (0, 0.1):
        agents.save_network(file, game, random_parameters(game), stone_value=stone_value)
        values += read_network(file)._forward(game.observation()[None])[1].tolist()
    assert values[1] == pytest.approx(np.tanh(values[0] + 0.2))
    write(file, HEADER | {"stone_value": "much"})
    assert "stone_value must be a number" in refusal(file)
