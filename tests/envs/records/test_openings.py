import pytest

from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.records import RecordError, read_openings
from tests.envs.records.samples import JIU, JIU_TURNS, MOVE_LIST, SGF, TCFC, played


def test_gomoku_openings(saved):
    game = Gomoku((9, 20), "renju")
    openings = read_openings(saved("a.txt", "# two ways\nk5l6i4\n\n0,0, 1,-1, -2,1\n"), game)
    assert [opening.game().turns() for opening in openings] == [["k5", "l6", "i4"]] * 2
    assert openings[0].options == game.options


def test_jiu_openings(saved):
    game = Jiu(6, quiet_limit=9)
    openings = read_openings(saved("a.txt", "C3 D4 A1\nd4,c3\n"), game)
    assert [opening.game().turns() for opening in openings] == [["C3", "D4", "A1"], ["D4", "C3"]]
    for text in (TCFC, JIU):
        (opening,) = read_openings(saved("a.txt", text), game)
        assert (opening.game().turns(), opening.options) == (JIU_TURNS, game.options)


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        (Gomoku, "h8\n\nh8h8", "line 3.*h8 is occupied"),
        (Gomoku, f"h8\n{MOVE_LIST}", "line 2.*the opening ends the game"),
        (Gomoku, "0,0, 8,0", "line 1.*turn 2: 8,0 is off the board"),
        (Gomoku, "0,0, 1", "line 1.*'1' is not a pair"),
        (Gomoku, TCFC, "a Jiu record"),
        (Gomoku, "", "no games"),
        (Jiu, "G7 H8\nG7 A1", "line 2.*the first two stones go on G7 and H8"),
        (Jiu, JIU, "the file says size"),
        (Jiu, SGF, "a Gomoku record"),
    ],
    ids=range(9),
)
def test_bad_openings(saved, kind, text, message):
    with pytest.raises(RecordError, match=message):
        read_openings(saved("a.txt", text), kind())


def test_the_game_must_be_empty(saved):
    with pytest.raises(ValueError, match="this game has begun"):
        read_openings(saved("a.txt", "h8"), played(Gomoku(), ["a1"]))
