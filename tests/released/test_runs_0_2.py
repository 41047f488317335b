"""Release 0.2.0's runs all open, and go on only with players whose moves are the same."""

import json
import zipfile
from pathlib import Path

import pytest

from jiumoku import arena
from tests.released.write_runs_0_2 import CHANGED, STEADY, match, rate
from tests.released.write_stored import HERE, games_of

ARCHIVE = HERE / "runs-0.2.zip"
EXPECTED = json.loads(zipfile.Path(ARCHIVE, "expected.json").read_bytes())

pytestmark = pytest.mark.usefixtures("unpacked")


@pytest.mark.process
@pytest.mark.parametrize("name", STEADY)
def test_a_steady_player_ends_its_run_as_the_release_did(name):
    assert match(name, 4) == games_of(arena.load(name)) == EXPECTED[name]
    assert arena.load(name).package_version == "0.2.0"


@pytest.mark.parametrize("name", CHANGED)
def test_a_changed_player_shows_its_results_but_adds_none(name):
    header = Path(name, "run.json").read_bytes()
    cause = rf"'{CHANGED[name][1]}' played its games in {name} under jiumoku 0\.2\.0"
    with pytest.raises(ValueError, match=cause):
        match(name, 4)
    with pytest.warns(UserWarning, match=cause):
        assert match(name, 2) == games_of(arena.load(name)) == EXPECTED[name][:2]
    assert Path(name, "run.json").read_bytes() == header


def test_a_rating_is_shown_but_not_extended():
    assert "alphabeta:nodes=10" in arena.load("rating").specs
    assert games_of(arena.load("rating")) == EXPECTED["rating"][:2]
    with pytest.raises(ValueError, match="holds a rating on version 2 of the ladder"):
        rate(12)


def test_a_run_opens_without_its_files_and_knows_when_they_have_changed():
    Path("mine.py").unlink()
    assert games_of(arena.load("python")) == EXPECTED["python"][:2]
    Path("mine.json").write_text(Path("mine.json").read_text().replace(": 60", ": 61"))
    with pytest.raises(ValueError, match="its file 'weights' has changed"):
        match("weights", 4)
