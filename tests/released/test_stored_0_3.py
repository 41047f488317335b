"""The same for the formats that release 0.3.0 added or raised."""

import json
import zipfile

import pytest

from jiumoku import arena
from jiumoku.envs.records import read_records
from tests.released.write_stored import HERE, games_of, network_moves, record_facts
from tests.released.write_stored_0_2 import TRAINING
from tests.released.write_stored_0_3 import benchmark, match, scores_of

ARCHIVE = HERE / "stored-0.3.zip"
EXPECTED = json.loads(zipfile.Path(ARCHIVE, "expected.json").read_bytes())

pytestmark = pytest.mark.usefixtures("unpacked")


def test_an_unfinished_match_goes_on_with_the_same_moves():
    assert games_of(arena.load("match")) == EXPECTED["match"][:2]
    assert match() == EXPECTED["match"]


def test_an_unfinished_rating_opens_with_its_field():
    results = arena.load("rating")
    assert games_of(results) == EXPECTED["rating"][:4]
    assert results.ladder_rating().games == 4


def test_a_network():
    assert network_moves("training/network.npz") == EXPECTED["network"]


def test_an_exported_network():
    pytest.importorskip("onnxruntime", reason="needs the onnx extra")
    assert network_moves("network.onnx") == EXPECTED["onnx"]


@pytest.mark.slow
@pytest.mark.filterwarnings("error:.*goes on without it")
def test_a_training_run_opens_whole_and_goes_on():
    pytest.importorskip("torch", reason="needs the train extra")
    before = EXPECTED["training"]
    more = arena.train(positions=before["positions"] + 100, rating_games=0, **TRAINING)
    assert more["positions"] > before["positions"]
    assert more["curve"] == before["curve"]


def test_a_run_of_the_benchmark_opens_at_its_last_record():
    run = benchmark()
    assert (run.steps, scores_of(run)) == (16, EXPECTED["benchmark"])


def test_a_record_of_the_traditional_victory():
    assert list(map(record_facts, read_records("traditional.txt"))) == [EXPECTED["record"]]
