"""The same for the formats that release 0.2.0 added or raised."""

import json
import zipfile

import pytest

from jiumoku import arena
from tests.released.write_stored import HERE, games_of, network_moves
from tests.released.write_stored_0_2 import TRAINING, rate

ARCHIVE = HERE / "stored-0.2.zip"
EXPECTED = json.loads(zipfile.Path(ARCHIVE, "expected.json").read_bytes())

pytestmark = [
    pytest.mark.usefixtures("unpacked"),
    pytest.mark.filterwarnings("ignore:.*begun by jiumoku 0.2.0"),
]


def test_an_unfinished_rating_opens_and_is_not_extended():
    assert games_of(arena.load("rating")) == EXPECTED["rating"][:4]
    with pytest.raises(ValueError, match="holds a rating on version 2 of the ladder"):
        rate()


def test_a_network():
    assert network_moves("training/network.npz") == EXPECTED["network"]


@pytest.mark.filterwarnings("error:.*goes on without it")
def test_a_training_run_opens_whole_and_goes_on():
    pytest.importorskip("torch", reason="needs the train extra")
    before = EXPECTED["training"]
    assert before.items() <= arena.train(minutes=before["minutes"] / 2, **TRAINING).items()
    more = arena.train(minutes=before["minutes"] + 0.001, rating_games=0, **TRAINING)
    assert more["positions"] > before["positions"]
    assert more["curve"] == before["curve"]
