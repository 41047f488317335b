import csv
import re

import pytest

from jiumoku.envs import Gomoku
from jiumoku.envs.records import RecordError, read_openings, read_records, write_records
from tests.support import outside_file

ILLEGAL_LAST_MOVES = {"renju/11_3_8_2.psq": "k12", "renju/5_8_4_2.psq": "l9"}


def test_gomocup_games():
    rows = list(csv.DictReader(outside_file("gomoku/games.csv").read_text().splitlines()))
    undecided = 0
    for row in rows:
        path = outside_file(f"gomoku/{row['file']}")
        if row["ending"] == "illegal_last_move":
            cause = f"turn {row['moves']}: .*{ILLEGAL_LAST_MOVES[row['file']]} is occupied"
            with pytest.raises(RecordError, match=cause):
                read_records(path)
            continue
        (record,) = read_records(path)
        assert (record.options["rule"], len(record.actions)) == (row["rule"], int(row["moves"]))
        assert all(record.players)
        if row["ending"] in ("five", "overline_win"):
            assert Gomoku.colours[record.outcome.winner] == row["winner"]
        elif row["moves"] == "225":
            assert (record.outcome, row["winner"]) == ((None, "board_full"), "draw")
        else:
            assert record.outcome is None
            undecided += 1
    assert (len(rows), undecided) == (138, 33)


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
