import pytest
from hypothesis import given
from hypothesis import strategies as st

from jiumoku.envs import IllegalActionError, Jiu
from tests.support import snapshot

POSITION = "XO.O.X/....XX/X....O/OOO.../OOOXXX/.XX..."
TURN = "A1,A3,A5 TC-A2,A4 FC-D1"


@pytest.mark.parametrize(
    "text",
    [
        TURN,
        "a1, a3, a5  tc-a4,a2  fc-d1",
        "A1→A3→A5 TC-A2\uff0cA4 FC\uff1aD1",
        "A1->A3->A5 FC-D1",
        "\uff21\uff11-A3-A5\u3000TC-A2、A4FC-D1;\r\n",
    ],
)
def test_the_ways_people_write_a_turn(text):
    game = Jiu.from_diagram(POSITION, to_play=1)
    game.push_turn(text)
    assert game.history == [0, 1, 3, 18]
    assert game.turns() == [TURN]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "starts with a point"),
        ("A1", "needs the stone's point and where it goes"),
        ("A1 to B1", "'TO' is not a point"),
        ("A1,A7", "A7 is off the board, A1 to F6"),
        ("A2,A3", "A2 is not one of Black's stones"),
        ("A1,A2", "A2 is occupied"),
        ("A1,A3", "not one step from A1, and a jump must name"),
        ("A1,B2", "not one step"),
        ("A1,B1 FC-D1", "earns 0 removals, but FC lists 1"),
        ("A1,A3,A5 TC-A2,A4", "earns 1 removal, but FC lists 0"),
        ("A1,A3,A5 TC-A2 FC-D1", "TC must list A2,A4"),
        ("A1,A3,A5 FC-B5", "B5 is not one of White's stones"),
        ("A1,A3,C3", "A3 to C3 needs an enemy stone"),
        ("A1,A3,A5,C5", "A5 to C5 needs an enemy stone"),
        ("A1,A5 TC-A2,A4", "A1 to A5 is not a jump"),
        ("C1,E1 TC-D1", "no empty point behind D1"),
        ("B6,B4 TC-B5", "B5 holds Black's own stone"),
    ],
)
def test_a_bad_turn_names_its_cause_and_changes_nothing(text, cause):
    game = Jiu.from_diagram(POSITION, to_play=1)
    before = snapshot(game)
    with pytest.raises(IllegalActionError, match=cause):
        game.push_turn(text)
    assert snapshot(game) == before


def test_layout_turns():
    game = Jiu()
    with pytest.raises(IllegalActionError, match="first two stones go on G7 and H8"):
        game.push_turn("A1")
    with pytest.raises(IllegalActionError, match="single point"):
        game.push_turn("G7,H8")
    game.push_turn("H8")
    assert game.history == [105]


def test_a_turn_under_way_is_neither_listed_nor_overwritten():
    game = Jiu.from_diagram(POSITION, to_play=1)
    game.push(0)
    assert game.turns() == []
    with pytest.raises(IllegalActionError, match="under way"):
        game.push_turn("A1,B1")


@given(st.lists(st.sampled_from(["A1", "A3", "A5", "A2", "B1", "D1", "F9", "TC", "FC"])))
def test_any_text_is_one_whole_turn_or_nothing(words):
    game = Jiu.from_diagram(POSITION, to_play=1)
    try:
        game.push_turn(",".join(words))
    except IllegalActionError:
        assert game.history == []
    else:
        assert (game.to_play, len(game.turns())) == (0, 1)
