"""What release 939f1b0 stored opens whole, and its unfinished runs end as they would have."""

import csv
import dataclasses
import json
import runpy
import sys
import zipfile
from pathlib import Path

import pytest

from jiumoku import agents, arena
from jiumoku.agents.levels import ratings
from jiumoku.envs.records import read_records
from tests.released import write_stored as stored
from tests.support import ROOT, untimed

ARCHIVE = stored.HERE / "stored.zip"
EXPECTED = json.loads(zipfile.Path(ARCHIVE, "expected.json").read_bytes())

pytestmark = pytest.mark.usefixtures("unpacked")


def whole_lines(journal):
    return journal.read_bytes().rpartition(b"\n")[0]


@pytest.mark.parametrize("name", ["gomoku.json", "jiu.json"])
def test_weights(name):
    assert dict(agents.Weights.load(name)) == EXPECTED[name]


@pytest.mark.parametrize("name", stored.RECORDS)
def test_a_records_tag(name):
    (record,) = read_records(name)
    assert stored.record_facts(record) == EXPECTED[name]


def test_a_ladder():
    levels = ratings.read_levels(Path("ladder-gomoku.json"))
    assert list(map(dataclasses.asdict, levels)) == EXPECTED["ladder"]


def test_a_network():
    assert stored.network_moves("recipe/network.npz") == EXPECTED["recipe"]


def test_an_unfinished_rating_shows_its_figures_and_is_not_extended():
    before = Path("rating", "games.jsonl").read_bytes()
    results = arena.load("rating")
    assert stored.games_of(results) == EXPECTED["rating"][:2]
    rating = results.ladder_rating()
    assert (rating.elo, rating.elo_high) == pytest.approx((1818.412, 2314.884))
    assert (rating.elo_low, rating.level) == (None, "level-9")
    with pytest.raises(ValueError, match="holds a rating on version 1 of the ladder"):
        stored.RUNS["rating"]("rating")
    assert Path("rating", "games.jsonl").read_bytes() == before


@pytest.mark.parametrize("name", [name for name in stored.RUNS if name != "rating"])
def test_an_unfinished_run_opens_and_resumes(name):
    kept = whole_lines(journal := Path(name, "games.jsonl"))
    assert stored.games_of(arena.load(name)) == EXPECTED[name][:2]
    stored.RUNS[name](name)
    assert journal.read_bytes().startswith(kept)
    assert stored.games_of(arena.load(name)) == EXPECTED[name]


@pytest.mark.parametrize(("method", "library"), [("evolution", "cma"), ("network", "sklearn")])
def test_an_unfinished_tuning_resumes(method, library):
    pytest.importorskip(library, reason="needs the tune extra")
    kept = whole_lines(journal := Path(method, "trials.jsonl"))
    tuning = arena.tune("gomoku:size=9", method=method, out=method, **stored.TUNING)
    assert journal.read_bytes().startswith(kept)
    assert len(journal.read_bytes().splitlines()) == 21
    # Other versions of the libraries may round, and so answer, a little differently.
    assert tuning.factors == pytest.approx(EXPECTED[method], rel=0.05)


@pytest.mark.slow
def test_an_unfinished_recipe_resumes(monkeypatch, capsys):
    pytest.importorskip("torch", reason="needs PyTorch")
    script, log = ROOT / "examples" / "recipe" / "train.py", Path("recipe/log.csv")
    before = log.read_text()
    log.unlink()  # so that its row must come from the checkpoint
    monkeypatch.syspath_prepend(script.parent)
    monkeypatch.setattr(sys, "argv", [str(script), *stored.RECIPE.split()])
    runpy.run_path(str(script), run_name="__main__")
    assert "1 of 1 s done" in capsys.readouterr().out
    assert log.read_text().startswith(before)
    rows = csv.DictReader(log.read_text().splitlines())
    assert [row["stage"] for row in rows] == ["imitation", "ppo"]


@pytest.mark.parametrize(
    ("spec", "then"),
    [
        ("alphabeta:depth=2", "alphabeta:depth=2,keep_table=true,weights=fitted"),
        (
            "alphabeta:nodes=300,weights=designed",
            "alphabeta:nodes=300,weights=designed,keep_table=true",
        ),
        ("mcts:simulations=5", None),
    ],
)
def test_a_spec_whose_meaning_has_changed_resumes_only_as_what_it_meant(spec, then):
    arena.match("gomoku", then or spec, "greedy", games=2, out="run")
    header = Path("run", "run.json")
    fields = json.loads(header.read_text()) | {"package_version": "0.1.0", "version": 1}
    del fields["resolved"]
    header.write_text(json.dumps(fields | {"names": [spec, "greedy"], "specs": [spec, "greedy"]}))
    with pytest.raises(ValueError, match=f"'{spec}' (is another player: it was|played its games)"):
        arena.match("gomoku", spec, "greedy", games=4, out="run")
    if then:
        resumed = arena.match("gomoku", then, "greedy", games=4, out="run")
        assert untimed(resumed) == untimed(arena.match("gomoku", then, "greedy", games=4))


@pytest.mark.parametrize(("release", "network"), [("0.1.0", "imitation"), ("0.2.0", "distilled")])
def test_a_run_goes_on_with_the_network_that_was_the_default(release, network):
    then = f"learned:network={network}"
    arena.match("gomoku", then, "greedy", games=2, out="run")
    header, specs = Path("run", "run.json"), ["learned", "greedy"]
    fields = json.loads(header.read_text()) | {"package_version": release, "version": 1}
    del fields["resolved"]
    header.write_text(json.dumps(fields | {"names": specs, "specs": specs}))
    for games in (4, 6):
        resumed = arena.match("gomoku", "learned", "greedy", games=games, out="run")
        assert untimed(resumed) == untimed(arena.match("gomoku", then, "greedy", games=games))
    assert (resumed.names[0], resumed.specs[0]) == ("learned", then)
    with pytest.raises(ValueError, match="'learned' is another player"):
        arena.match("gomoku", "learned:network=zero", "greedy", games=8, out="run")
