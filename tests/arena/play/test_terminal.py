import io
import sys
from pathlib import Path

import pytest

from jiumoku import agents
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.records import read_records, write_records
from tests.arena.play.helpers import Scripted, battle, run


@pytest.fixture
def play(monkeypatch, capsys):
    """Run the command on lines split by "|", and return what it printed."""

    def play(command, lines="", opponent=None):
        monkeypatch.setattr(sys, "stdin", io.StringIO(lines.replace("|", "\n")))
        if opponent:
            make = agents.make
            monkeypatch.setattr(
                agents, "make", lambda spec, seed: opponent if spec == "mine" else make(spec)
            )
            command += " --opponent mine"
        run(*command.split())
        return capsys.readouterr().out

    return play


def saved(name):
    (record,) = read_records(name)
    return record.game()


def files():
    return sorted(path.name for path in Path().iterdir())


def test_a_whole_game_is_played_and_saved_at_the_end_of_input(play):
    output = play("gomoku:size=9 --save game.psq", "a1|b1|c1|d1|e1|f1", Scripted())
    assert "mine plays a9" in output
    assert "You win" in output
    assert "Sorry, the game is over." in output
    (record,) = read_records("game.psq")
    assert (record.players, record.outcome.winner) == (("Person", "mine"), 0)


def test_a_person_wins_by_a_formation(play):
    banner = "XX.X../XXXX../.XX.../XX.XX./....X./OO.XOO"
    write_records("game.txt", Jiu.from_diagram(banner, 1, victory="formation"))
    output = play("jiu --load game.txt --save game.txt", "F4|E4", Scripted())
    assert "You win" in output
    assert "formation, the banner" in output
    assert saved("game.txt").outcome() == (1, "formation")


def test_commands_and_mistakes(play):
    lines = (
        "undo|c3|c3|z9|dance||moves|help|b2|undo|hint|retry|stop|save no/g.sgf|save g.txt|quit|a1"
    )
    output = play("gomoku:size=5", lines, Scripted())
    for words in (
        "no move of yours to undo",
        "c3 is occupied",
        "z9 is off the board",
        "'dance' is neither a move nor a command",
        "b5 c5 d5 e5 a4",
        "save [FILE]",
        "Hint: ",
        "nothing to retry",
        "no chain to stop",
        "No such file or directory",
    ):
        assert words in output
    assert (files(), saved("g.txt").turns()) == (["g.txt"], ["c3", "a5"])


def test_jiu_asks_for_removals_and_undoes_by_action_or_turn(play):
    write_records("in.txt", battle())
    lines = "moves|A1|A3|moves|undo|A3|stop|undo|D5,D4|F6|A1|hint"
    output = play("jiu --load in.txt --save out.jiu --opponent random --seed 0", lines)
    assert "Sorry" not in output
    assert "A1 to A3 (over A2), B1" in output
    assert "A5 (over A4), stop" in output
    assert "Black to make 1 removal" in output
    assert saved("out.jiu").turns()[0] == "D5,D4 FC-F6"


def test_a_skipped_layout_is_seeded_and_cannot_be_undone(play):
    for seed, name in ((1, "a.txt"), (1, "b.txt"), (2, "c.txt")):
        output = play(f"jiu:size=8 --skip-layout --seed {seed} --save {name}", "undo")
        assert "You are Black" in output
        assert "no move of yours to undo" in output
    assert saved("a.txt").phase == "select"
    assert saved("a.txt").history == saved("b.txt").history != saved("c.txt").history


@pytest.mark.parametrize(
    ("options", "colour", "turns"),
    [
        ("gomoku --seat white", "White", 1),
        ("jiu --seat White", "White", 0),
        ("jiu --seat 1", "Black", 1),
    ],
)
def test_seats(play, options, colour, turns):
    output = play(options, opponent=Scripted())
    assert f"You are {colour}" in output
    assert output.count("mine plays") == turns


def test_a_random_seat_follows_the_seed(play):
    seats = ["You are Black" in play(f"gomoku --seat random --seed {n % 6}") for n in range(12)]
    assert seats[:6] == seats[6:]
    assert set(seats) == {True, False}


@pytest.mark.parametrize(
    "answer", [RuntimeError("boom"), SystemExit(1), 12, None, lambda game: game.push(0)]
)
def test_a_failed_opponent_leaves_a_game_to_resume(play, answer):
    Path("gomoku-1.sgf").write_text("another game")
    opponent = Scripted(answer)
    output = play("gomoku:size=5", "c3|a1", opponent)
    assert "mine failed" in output
    assert "Saved in gomoku-2.sgf" in output
    assert (saved("gomoku-2.sgf").turns(), opponent.closes) == (["c3"], 1)
    assert Path("gomoku-1.sgf").read_text() == "another game"
    assert "You are Black" in play("gomoku --load gomoku-2.sgf")


def test_a_failed_opponent_can_be_asked_again(play):
    opponent = Scripted(RuntimeError("boom"))
    assert "mine plays a5" in play("gomoku:size=5", "c3|retry", opponent)
    assert (opponent.resets, files()) == (1, [])


def test_ctrl_c_saves(play):
    opponent = Scripted(KeyboardInterrupt())
    assert "Saved in jiu-1.txt" in play("jiu", "G7", opponent)
    assert (saved("jiu-1.txt").turns(), opponent.closes) == (["G7"], 1)


def test_a_game_whose_folder_has_gone_is_saved_elsewhere(play, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    Path("games").mkdir()
    opponent = Scripted(lambda game: Path("games").rename("moved") and 0)
    with pytest.raises(OSError, match="The game is saved in"):
        play("gomoku:size=5 --save games/g.sgf", "c3", opponent)
    assert saved(next(tmp_path.glob("jiumoku-*/*"))).turns() == ["c3", "a5"]


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("gomoku --save g.jiu", "cannot save to g.jiu: Gomoku is saved as"),
        ("jiu --save g.sgf", "Jiu is saved as"),
        ("jiu --save no/g.txt", "there is no folder no"),
        ("jiu --save .", "it is a folder"),
        ("gomoku --skip-layout", "is for Jiu"),
        ("gomoku --load jiu.txt", "holds Jiu, not Gomoku"),
        ("gomoku --load two.sgf --save two.sgf", "holds 2 games"),
        ("gomoku --opponent nobody --save two.sgf", "unknown agent"),
    ],
)
def test_bad_arguments_are_refused_before_play(play, command, reason):
    write_records("jiu.txt", Jiu())
    write_records("two.sgf", [Gomoku(), Gomoku()])
    with pytest.raises(ValueError, match=reason):
        play(command)
    assert (files(), len(read_records("two.sgf"))) == (["jiu.txt", "two.sgf"], 2)


def test_a_core_install_plays_in_the_terminal(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "pygame", None)
    monkeypatch.delitem(sys.modules, "jiumoku.arena.play.window", raising=False)
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    sys.stdin.isatty = lambda: True
    run("gomoku")
    assert "Your move>" in capsys.readouterr().out
    with pytest.raises(ImportError, match='"window" extra'):
        run("gomoku", "--window")
