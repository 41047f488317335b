"""The CSV files."""

import codecs
import csv
from dataclasses import replace

import pytest

from jiumoku.arena.report.tables import CSV_FILES, write_csv
from jiumoku.envs import Gomoku, Jiu
from tests.arena.report.samples import (
    forfeited,
    mid_turn_length,
    played,
    results_of,
    round_robin,
    with_winners,
)
from tests.support import ROOT


def written(folder, results):
    """The rows of each file. Cells without quotes are read as numbers."""
    write_csv(folder, results)
    tables = []
    for name in CSV_FILES:
        with (folder / name).open(encoding="utf-8-sig", newline="") as file:
            tables.append(list(csv.DictReader(file, quoting=csv.QUOTE_NONNUMERIC)))
    return tables


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@A1", "\tx", "\rx", " =1", "\N{FULLWIDTH EQUALS SIGN}1"]
)
def test_text_is_never_a_formula_and_numbers_stay_numbers(tmp_path, text):
    results = with_winners(round_robin(Gomoku(7), (text, "b"), pairs=2), [1, 1, 0, 1])
    games = (forfeited(results.games[0], 2, detail=text), *results.games[1:])
    results = replace(results, games=games, specs=(text, "b"))
    games, (pairing,), (_, rating) = written(tmp_path, results)
    cells = [games[0]["black"], games[0]["detail"], games[1]["white"], games[2]["winner_name"]]
    assert {*cells, pairing["player"], rating["name"], rating["spec"]} == {f"'{text}"}
    assert pairing["elo"] == results.score().elo < 0
    assert rating["elo"] == results.ratings()[1].elo < 0


def test_other_text_is_kept_and_marked_as_unicode(tmp_path):
    names = ("久棋 é", 'a,"b"\nc=1')
    _, (pairing,), _ = written(tmp_path, round_robin(Gomoku(7), names))
    assert (pairing["player"], pairing["opponent"]) == names
    assert all((tmp_path / name).read_bytes().startswith(codecs.BOM_UTF8) for name in CSV_FILES)


@pytest.mark.parametrize(("empty", "separator"), [(Gomoku(7), " "), (Jiu(6), " / ")])
def test_the_moves_replay_to_the_result(tmp_path, empty, separator):
    results = round_robin(empty, ("a", "b", "c"))
    for row, record in zip(written(tmp_path, results)[0], results.games, strict=True):
        game = empty.copy()
        for turn in row["moves"].split(separator):
            game.push_turn(turn)
        assert tuple(game.history) == record.actions
        assert row["winner"] == ("draw" if record.winner is None else game.colours[record.winner])
        first = game.colours[0]
        assert row[first] == results.names[record.players[0]]
        assert (row[f"{first}_turns"], row[f"{first}_seconds"]) == (10, 0.5)


def test_set_up_positions_openings_and_unfinished_turns(tmp_path):
    start = ("XXO...\nXO.O..\n..XO..\n.OX.X.\nO..XO.\nXO.OXX", 1)
    opening = Jiu.from_diagram(*start)
    opening.push_turn("F6,E6")
    whole = played(Jiu(6))
    cut = forfeited(whole, mid_turn_length(Jiu(6), whole), detail="bad byte \udcff")
    results = results_of(Jiu(6), [cut, played(opening, 1, (1, 0), start=start)])
    first, second = written(tmp_path, results)[0]
    assert first["moves"].split(" / ") == results.record(cut).game().turns()
    assert first["detail"] == "bad byte ?"
    assert second["start"] == start[0].replace("\n", "/")
    assert (second["start_to_play"], second["opening_turns"]) == ("black", 1)


def test_a_sweep_leaves_the_unbounded_cells_empty_and_seats_go_by_colour(tmp_path):
    results = round_robin(Jiu(6), ("a", "b"))
    _, (sweep,), _ = written(tmp_path, with_winners(results, [0, 0]))
    assert (sweep["elo"], sweep["elo_high"], sweep["pairs_2"]) == ("", "", 1)
    _, (split,), _ = written(tmp_path, with_winners(results, [0, 1]))
    assert (split["wins_as_white"], split["wins_as_black"], split["losses_as_black"]) == (1, 0, 1)


def test_no_games_give_the_headers_that_the_manual_lists(tmp_path):
    folder = tmp_path / "new"
    assert written(folder, results_of(Gomoku(), [])) == [[], [], []]
    assert sorted(path.name for path in folder.iterdir()) == sorted(CSV_FILES)
    manual = (ROOT / "docs" / "formats.md").read_text("utf-8")
    for name in CSV_FILES:
        (header,) = csv.reader((folder / name).read_text("utf-8-sig").splitlines())
        assert [column for column in header if f"`{column}`" not in manual] == []
