import csv
import re

import pytest

from jiumoku.envs import Gomoku
from jiumoku.envs.records import RecordError, read_openings, read_records, to_arrays, write_records
from tests.support import outside_file

REASONS = {
    "five": "five",
    "overline_win": "five",
    "draw_at_225": "board_full",
    "draw_at_200": "as_recorded",
    "unfinished": "as_recorded",
    "illegal_last_move": "illegal_action",
    "black_must_block_on_forbidden_point": "forbidden_block",
}


def test_gomocup_games():
    rows = list(csv.DictReader(outside_file("gomoku/games.csv").read_text().splitlines()))
    assert len(rows) == 138
    for row in rows:
        (record,) = read_records(outside_file(f"gomoku/{row['file']}"))
        moves = int(row["moves"]) - (row["ending"] == "illegal_last_move")
        assert (record.options["rule"], len(record.actions)) == (row["rule"], moves)
        assert all(record.players)
        winner = {"black": 0, "white": 1, "draw": None}[row["winner"]]
        assert record.result == (winner, REASONS[row["ending"]])
        assert to_arrays(record).results[0] == {0: 1, 1: -1, None: 0}[winner]


def test_refereed_games():
    path = outside_file("gomoku/standard.sgf")
    winners = [{"B": 0, "W": 1, "0": None}[r] for r in re.findall(r"RE\[(.)", path.read_text())]
    assert len(winners) == 24
    assert [record.outcome.winner for record in read_records(path)] == winners


@pytest.mark.parametrize("rule", ["freestyle", "renju"])
def test_tournament_openings(rule):
    path = outside_file(f"gomoku/openings-{rule}.txt")
    openings = read_openings(path, Gomoku(rule=rule))
    assert ["".join(opening.game().turns()) for opening in openings] == path.read_text().split()


def test_the_aba_game(tmp_path):
    path = outside_file("jiu/aba-2019.txt")
    (record,) = read_records(path)
    assert record.game().stone_counts() == (63, 77)
    write_records(tmp_path / "aba.txt", record)
    assert (tmp_path / "aba.txt").read_text() == path.read_text()
    with pytest.raises(RecordError, match=r"game 1, turn 16: .*D440"):
        read_records(outside_file("jiu/aba-2019-misprinted.txt"))


def test_the_amdo_game(tmp_path):
    with pytest.warns(UserWarning, match="99 White, 97 Black"):
        (record,) = read_records(outside_file("jiu/amdo-2020.jiu"))
    assert record.game().stone_counts() == (78, 91)
    for name in ("amdo.jiu", "amdo.txt"):
        write_records(tmp_path / name, record)
        assert read_records(tmp_path / name) == [record]
