import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from jiumoku.agents.search.analysis import Analysis, Term
from jiumoku.arena.cli.main import main
from jiumoku.arena.inspect.analyse.findings import ChosenPosition, Findings, describe
from jiumoku.arena.inspect.analyse.picture import draw_findings
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.core.turns import Match
from jiumoku.envs.drawing.marks import centre
from jiumoku.envs.drawing.picture import draw
from jiumoku.envs.records import write_records
from tests.support import outside_file

CHAIN = "XO.O.X/....XX/X....O/OOO.../OOOXXX/.XX..."
FILES = {
    "won.txt": "h8 a1 i8 a3 j8 a5 k8 a7 l8",
    "two.txt": "h8i9\nh8i9g7",
    "board.txt": "# a puzzle\r\n. . . . . .\r\n. x x . . .\r\n. . o . . .\r\n" + "......\r\n" * 2,
    "chain.txt": CHAIN,
    "five.txt": "XXXXX/OOOO./...../...../.....",
    "ragged.txt": "XXXXX/OOO",
}


@pytest.fixture
def analyse(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_bytes(text.encode())

    def run(line, status=0):
        assert main(["analyse", *line.split()]) == status
        captured = capsys.readouterr()
        return json.loads(captured.out) if "--json" in line else captured[bool(status)]

    return run


def test_a_finished_game_is_shown_before_its_last_turn(analyse):
    text = analyse("won.txt")
    assert text.startswith("The game is over (Black wins: five).")
    assert "Played     l8\nScore      Black wins by force with this turn" in text


@pytest.mark.parametrize(("turns", "to_play", "ends_in"), [(6, "black", 3), (7, "white", -2)])
def test_a_forced_end_and_its_length(analyse, turns, to_play, ends_in):
    found = analyse(f"won.txt --turns {turns} --nodes 2000 --json")
    assert (found["to_play"], found["ends_in"], found["ending"]) == (to_play, ends_in, None)
    assert [*found["turns"], found["played"]] == FILES["won.txt"].split()[: turns + 1]
    game = Gomoku.from_diagram(found["diagram"], turns % 2)
    for turn in found["line"]:
        game.push_turn(turn)
    assert game.outcome() == (0, "five")


@pytest.mark.parametrize(
    ("turns", "words"), [(6, "Black seems to win"), (7, "White seems to lose")]
)
def test_an_end_that_only_the_search_sees_is_an_estimate(analyse, turns, words):
    line = f"won.txt --turns {turns} --agent alphabeta:nodes=2000,solver=false"
    text, found = analyse(line), analyse(f"{line} --json")
    assert words in text
    assert not any(word in text for word in ("force", "proved"))
    assert (found["proved"], found["ends_in"], abs(found["score"])) == (False, None, 24_999)


def test_the_rules_prove_a_win_in_one_turn(analyse):
    found = analyse("won.txt --agent alphabeta:nodes=2000,solver=false --json")
    assert (found["proved"], found["ends_in"], found["score"]) == (True, 1, 29_999)


@pytest.mark.parametrize(
    "line",
    ["two.txt --number 2", "board.txt --game gomoku", "chain.txt --game jiu --to-play black"],
)
def test_the_terms_add_up_and_the_line_and_the_heat_are_legal(analyse, line):
    found = analyse(f"{line} --nodes 2000 --json --image out.png")
    assert found["terms"]
    assert sum(term["score"] for term in found["terms"]) == found["evaluation"]
    assert 0 < found["nodes"] <= 2000
    assert max(found["heat"].values()) == 1
    kind = Jiu if "jiu" in line else Gomoku
    game = kind.from_diagram(found["diagram"], kind.colours.index(found["to_play"]))
    assert len(found["heat"]) <= len(game.legal_actions())
    for turn in found["line"]:
        game.push_turn(turn)
    assert game.turns()[0] == found["best"]
    with Image.open("out.png") as picture:
        assert picture.width > 2 * draw(game.scene()).width


def test_a_gomoku_diagram_tells_whose_turn_it_is_unless_overruled(analyse):
    line = "board.txt --game gomoku:rule=renju --depth 1 --json"
    found = analyse(line)
    assert (found["game"], found["to_play"]) == ("gomoku:size=5x6,rule=renju", "white")
    assert analyse(f"{line} --to-play Black")["to_play"] == "black"


def test_limits_come_from_the_flags_or_the_spec(analyse):
    assert analyse("two.txt --number 2 --depth 2 --nodes 100000 --json")["depth"] == 2
    assert 100 < analyse("two.txt --number 2 --agent alphabeta:nodes=300 --json")["nodes"] <= 300


def test_turns_are_whole_jiu_turns(analyse):
    game = Jiu.from_diagram(CHAIN, 1)
    turns = ["A1,A3,A5 TC-A2,A4 FC-D1", "C6,C5"]
    for turn in turns:
        game.push_turn(turn)
    write_records("battle.txt", game)
    played = [analyse(f"battle.txt --turns {n} --nodes 100 --json")["played"] for n in range(3)]
    assert played == [*turns, None]


def test_a_real_game_has_the_dalian_that_its_rulebook_names(analyse):
    diagram = outside_file("jiu/aba-2019-resignation.txt")
    found = analyse(f"{diagram} --game jiu --to-play white --nodes 100 --json")
    assert [s["colour"] for s in found["shapes"] if "dalian" in s["name"]] == ["black"] * 2


@pytest.fixture
def findings():
    game = Jiu.from_diagram(CHAIN, 1)
    after = game.copy()
    after.push_turn("A1,A3,A5 TC-A2,A4 FC-D1")
    terms = [Term("stones", 9, 9, 0), Term("big_gate", 2, 1, 30), Term("absent", 0, 0, 0)]
    shapes = [Match("triangle", 0, (18, 19, 24), ()), Match("square", 0, (19, 20, 25, 26), ())]
    heat = {0: 1.0, 5: 0.7, 10: 0.46}
    return Findings(
        ChosenPosition(game), Analysis([after.history], 45, None, 3, 1234, terms, heat, shapes)
    )


def test_the_text(findings):
    heat, summary, terms, shapes = (part.split("\n") for part in describe(findings).split("\n\n"))
    assert heat[1:3] == [" A  X9 O  .  O  .  X4", " B  .  .  .  .  X  X"]
    assert summary[:2] == [
        "Best turn  A1,A3,A5 TC-A2,A4 FC-D1",
        "Score      +45 for Black (an estimate)",
    ]
    assert summary[2] == "Scale      above 0 Black is ahead, and 100 is about one stone"
    assert [row.split() for row in terms] == [
        ["Term", "Black", "White", "Score"],
        ["stones", "9", "9", "+0"],
        ["big", "gate", "2", "1", "+30"],
        ["total", "+30"],
    ]
    assert shapes[4] == " D  Ob Oa Oa .  .  ."
    assert shapes[-2:] == ["  a  square: White 1", "  b  triangle: White 1"]


def test_the_picture_marks_the_right_points(findings):
    picture, plain = np.array(draw_findings(findings)), draw(findings.game.scene())
    half = (picture.shape[1] + 12) // 2

    def colours(left):
        """Of the stones that look different from the plain board's."""
        left += (half - 12 - plain.width) // 2
        pixels = {
            point: centre(point, 6) for point in range(36) if CHAIN.replace("/", "")[point] != "."
        }
        found = {point: tuple(picture[y, left + x]) for point, (x, y) in pixels.items()}
        return {point: rgb for point, rgb in found.items() if rgb != plain.getpixel(pixels[point])}

    assert set(colours(0)) == {0, 5, 1, 3}  # the heat, and the stones that the path crosses
    shapes = colours(half)
    assert set(shapes) == {18, 19, 24, 20, 25, 26}
    assert shapes[18] == shapes[24] != shapes[19] == shapes[26]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("missing.txt", "missing.txt: No such file"),
        ("two.txt", "has 2 games: choose one with --number"),
        ("two.txt --number 3", "--number must be a whole number from 1 to 2"),
        ("won.txt --turns 10", "--turns must be a whole number from 0 to 9"),
        ("won.txt --game jiu", "holds Gomoku, not Jiu"),
        ("won.txt --to-play white", "--to-play does not apply"),
        ("won.txt --agent greedy", "only alphabeta and heuristic can analyse"),
        ("won.txt --agent alphabeta:depth=2 --nodes 5", "leave out --nodes"),
        ("won.txt --nodes 0", "nodes must be a whole number"),
        ("won.txt --image out.gif", "--image must end in .png"),
        ("board.txt", "name its game with --game"),
        ("board.txt --game gomoku --turns 1", "--turns do not apply"),
        ("chain.txt --game jiu", "give --to-play"),
        ("five.txt --game gomoku", "the game is over (Black wins: five)"),
        ("ragged.txt --game gomoku", "ragged.txt: row 2 of the diagram has 3 points"),
    ],
)
def test_bad_input_is_one_message(analyse, line, cause):
    (message,) = (said for said in analyse(line, 2).splitlines() if "compiling" not in said)
    assert cause in message
