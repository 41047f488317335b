"""Results that the rules did not give."""

import pickle

import pytest

from jiumoku.envs import Gomoku, Jiu, Outcome
from jiumoku.envs.records import GameRecord, RecordError, read_openings, read_records, write_records
from tests.envs.records.samples import GOMOKU_TURNS, JIU, JIU_TURNS, SGF, played

RENJU = "# jiumoku-record 1 gomoku rule=renju\n"
FORBIDDEN_BLOCK = "f8 g7 g8 f6 h10 e5 h9 o1 d4 i9"
FOUL = "f8 a15 g8 a13 h10 a11 h9 a9 h8"
PSQ = "Piskvorky 15x15, 11:11, 0\n8,8,0\n9,9,0\n7,8,0\n"


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("B+R", (0, "resignation")),
        ("W+Resign", (1, "resignation")),
        ("w + time", (1, "timeout")),
        ("B+F", (0, "forfeit")),
        ("W+", (1, "as_recorded")),
        ("B+1", (0, "as_recorded")),
        ("0-1", (1, "as_recorded")),
        ("黑中盘胜", (0, "as_recorded")),
        ("0", (None, "as_recorded")),
        ("Draw", (None, "as_recorded")),
        ("Void", None),
        ("?", None),
    ],
)
def test_sgf_results(read, text, result):
    (record,) = read("a.sgf", f"(;GM[4]RE[{text}];B[hh];W[aa])")
    assert (record.outcome, record.result) == (None, result)


def test_results_that_cannot_be_believed(read):
    with pytest.warns(UserWarning, match="the result 'Bob won' is ignored"):
        assert read("a.sgf", "(;RE[Bob won];B[hh])")[0].result is None
    with pytest.warns(UserWarning, match="says 'White wins', but the moves say 'Black wins: five'"):
        assert read("a.sgf", SGF.replace("RU[0]", "RE[W+R]"))[0].result == (0, "five")


@pytest.mark.parametrize(
    ("ending", "result"),
    [
        ("A\nB\n-1", None),
        ("A\nB\n15", (0, "timeout")),
        ("A\nB\n-1\n0,Renju", (None, "as_recorded")),
        # Whichever digit the judge wrote, the side to move has lost.
        ("A\nB\n-1\n1,Renju", (0, "as_recorded")),
        ("A\nB\n-1\n2,Renju", (0, "as_recorded")),
        ("8,8,0\nA\nB\n-1\n2,Renju", (0, "illegal_action")),
        ("16,1,0\nA\nB\n-1\n2,Renju", (0, "illegal_action")),
    ],
    ids=range(7),
)
def test_psq_results(read, ending, result):
    (record,) = read("a.psq", PSQ + ending)
    assert (len(record.actions), record.result) == (3, result)


def test_piskvork_names_the_players_by_side_not_by_colour(read):
    assert read("a.psq", PSQ.replace("11:11, 0", "11:11, 1") + "A\nB\n0")[0].players == ("B", "A")


def test_results_of_move_lists_and_jiu_files(read):
    records = read("a.txt", "h8 i9 0-1\nh8 a1\nh8 1/2-1/2\nh8 a1")
    assert [it.result and it.result.winner for it in records] == [1, None, None, None]
    assert [bool(it.result) for it in records] == [True, False, True, False]
    assert read("a.jiu", JIU)[0].result == (0, "as_recorded")
    assert read("a.jiu", JIU.replace("先手", "后手"))[0].result == (1, "as_recorded")


def test_only_a_last_move_loses(read, saved):
    assert read("a.txt", RENJU + FOUL)[0].result == (1, "foul")
    with pytest.raises(RecordError, match=r"turn 9: .*h8 is forbidden"):
        read("a.txt", f"{RENJU}{FOUL} o1")
    with pytest.raises(RecordError, match=r"turn 9: .*h8 is forbidden"):
        read_openings(saved("a.txt", FOUL), Gomoku(rule="renju"))


def test_an_occupied_last_point_in_sgf_needs_a_result_that_agrees(read):
    assert read("a.sgf", "(;RE[B+];B[hh];W[hh])")[0].result == (0, "illegal_action")
    with pytest.raises(RecordError, match="h8 is occupied"):
        read("a.sgf", "(;RE[W+];B[hh];W[hh])")


def test_a_forbidden_block(read):
    game = played(Gomoku(rule="renju"), FORBIDDEN_BLOCK.split())
    assert GameRecord.from_game(game).result == (1, "forbidden_block")
    assert GameRecord.from_game(game, result=Outcome(0, "timeout")).result == (0, "timeout")
    assert read("a.txt", FORBIDDEN_BLOCK)[0].result is None  # freestyle
    # Black has a five of its own to play.
    moves = "a1 o15 a2 o13 a3 o11 a4 o9 " + FORBIDDEN_BLOCK
    assert read("a.txt", RENJU + moves)[0].result is None


def test_a_pickle_of_the_release_gains_its_result():
    record = GameRecord.from_game(played(Gomoku(rule="renju"), FORBIDDEN_BLOCK.split()))
    loaded = object.__new__(GameRecord)
    loaded.__setstate__(record.__getstate__()[:6])
    assert loaded == record == pickle.loads(pickle.dumps(record))


@pytest.mark.parametrize("name", ["a.psq", "a.sgf", "a.txt", "jiu.jiu", "jiu.txt"])
@pytest.mark.parametrize(
    "result", [(0, "resignation"), (1, "timeout"), (1, "crash"), (None, "agreed")], ids=str
)
def test_results_are_written_back(tmp_path, name, result):
    game = played(Jiu(6), JIU_TURNS) if "jiu" in name else played(Gomoku(), ["h8"])
    decided, unfinished = GameRecord.from_game(game, result=result), GameRecord.from_game(game)
    records = [decided] if name == "a.psq" else [decided, decided, unfinished]
    write_records(tmp_path / name, records)
    assert read_records(tmp_path / name) == records
    assert decided.result == result


def test_other_programs_see_the_result_and_may_change_it(tmp_path, read):
    write_records(tmp_path / "a.sgf", GameRecord.from_game(Gomoku(), result=(1, "foul")))
    text = (tmp_path / "a.sgf").read_text()
    assert read("b.sgf", text.replace("RE[W+F]", "RE[B+R]"))[0].result == (0, "resignation")


def test_a_tags_result_is_for_one_game(read):
    records = read("a.txt", "# jiumoku-record 1 gomoku size=9x9 result=white:timeout\na1\na2")
    assert [(it.options["size"], it.result) for it in records] == [
        ((9, 9), (1, "timeout")),
        ((9, 9), None),
    ]


def test_results_that_are_refused():
    for result in [(2, "timeout"), (0, "a]b"), "B+R"]:
        with pytest.raises(ValueError, match="a result is the winning seat"):
            GameRecord.from_game(Gomoku(), result=result)
    with pytest.raises(ValueError, match=r"not the game's \(Black wins: five\)"):
        GameRecord.from_game(played(Gomoku(), GOMOKU_TURNS), result=(1, "timeout"))
