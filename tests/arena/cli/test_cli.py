import io
import json
import subprocess
import sysconfig
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from jiumoku.arena.cli.main import main
from jiumoku.arena.report.terminal import describe
from jiumoku.arena.training.tuning.experiment import Check
from jiumoku.arena.training.tuning.run import Tuning
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.drawing.picture import draw
from jiumoku.envs.records import read_records, write_records
from tests.arena.report.samples import round_robin, with_winners
from tests.support import outside_file, random_play


@pytest.mark.process
def test_the_installed_command_prints_only_json_whatever_a_player_prints(tmp_path):
    (tmp_path / "mine.py").write_text(
        "print('loading')\ndef policy(o, mask):\n    print('thinking')\n    return mask.argmax()\n"
    )
    line = "match gomoku:size=9 greedy python:target=mine:policy --games 4 --json"
    program = Path(sysconfig.get_path("scripts"), "jiumoku")
    result = subprocess.run([program, *line.split()], cwd=tmp_path, capture_output=True, check=True)
    figures = json.loads(result.stdout)
    keys = "wins draws losses score elo elo_high distinct_games forfeits opponent_forfeits"
    assert [figures[key] for key in keys.split()] == [4, 0, 0, 1, None, None, 4, 0, 0]
    assert b"thinking" in result.stderr


def test_a_match_in_words(command):
    text = command("match gomoku greedy random --games 20 --names Ada Bo --sprt 0 5 --out run")
    assert "Ada against Bo" in text
    assert "as Black   10      0     0" in text
    assert "at least +183 (a clean sweep)" in text
    assert "undecided" in text
    assert command("report run --report again.html") == text
    assert Path("again.html").exists()


def test_a_tournament(command):
    line = "tournament jiu:size=6 random tactical greedy --games 10"
    ratings = json.loads(command(f"{line} --json"))["ratings"]
    assert [rating["name"] for rating in ratings] == ["greedy", "tactical", "random"]
    assert "The ratings assume that each player" in command(line)


def test_one_loss_in_thousands_does_not_read_as_a_clean_sweep():
    results = round_robin(Gomoku(5), ("a", "b"))
    games = [replace(results.games[n % 2], number=n) for n in range(2000)]
    text = describe(with_winners(replace(results, games=tuple(games)), [1] + [0] * 1999))
    assert "Score           99.9% (" in text
    assert text.isascii()


def test_nor_does_it_in_a_tuning():
    check = Check(2000, 1999, 0, 1, 0.9995, 0.99, 0.9999, 1320, 800, 1600)
    tuning = Tuning("gomoku", "cma", 1, 0, 1, 2, {}, None, None, check, check)
    assert "99.9% against" in repr(tuning)


def test_report_says_that_a_tuning_has_no_page(command):
    Path("tuning.json").write_text("{}")
    assert "holds a tuning, which has no report" in command("report .", status=2)


def test_jius_optional_rules_reach_the_run_folder_and_its_records(command):
    spec = "jiu:size=6,victory=formation,formations=banner+lhasa,line_captures=true"
    text = command(f"match {spec} tactical tactical --games 4 --out run")
    assert "victory=formation,formations=banner+lhasa,line_captures=true" in text
    assert command("report run") == text
    games = json.loads(command(f"replay run/games.txt --game {spec} --json"))
    assert "no_formation_possible" in {game["reason"] for game in games}
    assert text.startswith(games[0]["game"])


def test_replay(command):
    won, unfinished = json.loads(command("replay games.txt --game gomoku:rule=renju --json"))
    assert (won["winner"], won["reason"], unfinished["winner"]) == ("black", "five", None)
    assert won["diagram"].split()[7] == ".......XXXXX..."
    assert "Black wins: five" in command("replay games.txt")
    command("replay games.txt --number 1 --turns 3 --save short.psq")
    assert read_records("short.psq")[0].game().turns() == ["h8", "a1", "i8"]


def test_replay_keeps_a_stated_result(command):
    Path("a.sgf").write_text("(;RE[W+R];B[hh];W[aa])")
    assert "White wins: resignation" in command("replay a.sgf --turns 2 --save a.txt")
    (game,) = json.loads(command("replay a.txt --json"))
    assert (game["winner"], game["reason"]) == ("white", "resignation")
    assert json.loads(command("replay a.txt --turns 1 --json"))[0]["winner"] is None


def test_commands_skip_bad_games_and_keep_the_files_numbers(command, capsys, monkeypatch):
    Path("bad.txt").write_text("h8\nh8 h8\nh8 i9 g7\n")
    assert "game 2, turn 2" in command("replay bad.txt", 2)
    with warnings.catch_warnings():
        warnings.simplefilter("always")
        assert main(["replay", "bad.txt", "--skip-bad", "--json"]) == 0
        printed = capsys.readouterr()
        assert [game["number"] for game in json.loads(printed.out)] == [1, 3]
        assert "warning: skipped bad.txt, line 2, game 2, turn 2: " in printed.err
        assert "game 2 of bad.txt cannot be" in command("replay bad.txt --skip-bad --number 2", 2)
        found = command("analyse bad.txt --skip-bad --number 3 --depth 1 --json")
        assert json.loads(found)["turns"] == ["h8", "i9", "g7"]
        monkeypatch.setattr("sys.stdin", io.StringIO())
        line = "play gomoku --terminal --opponent random --load bad.txt --skip-bad"
        assert "last move g7" in command(line)
        assert "lose any games" in command(f"{line} --save bad.txt", 2)
        line = "match gomoku random random --games 4 --openings bad.txt --skip-bad --json"
        assert json.loads(command(line))["games"] == 4


@pytest.mark.parametrize(
    "line",
    [
        "replay a.txt",
        "analyse a.txt --depth 1",
        "review a.txt --nodes 100",
        "play gomoku --terminal --opponent random --load a.txt",
        "match gomoku random random --games 2 --openings a.txt",
        "tournament gomoku random greedy --games 2 --starts a.txt",
    ],
    ids=lambda line: line.split()[0],
)
def test_commands_take_an_encoding(command, monkeypatch, line):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    Path("a.txt").write_text("h8、i9、g7", "shift_jis")
    assert "the encoding was detected as" in command(line, 2)
    command(f"{line} --encoding shift_jis")


def test_pictures(command):
    game = Jiu(6)
    list(random_play(game, seed=0))
    write_records("game.jiu", game)
    expected = np.array(draw(game.scene()), int)
    assert "* a stone just captured" in command("replay game.jiu --image end.png")
    command("replay game.jiu --image all.gif")
    with Image.open("end.png") as still, Image.open("all.gif") as film:
        assert (np.array(still) == expected).all()
        assert film.n_frames == len(game.turns()) + 1
        film.seek(film.n_frames - 1)
        assert np.abs(np.array(film.convert("RGB")) - expected).mean() < 3


@pytest.mark.filterwarnings("default::UserWarning")
def test_replaying_real_games(command, capsys):
    assert main(["replay", str(outside_file("jiu/amdo-2020.jiu")), "--json"]) == 0
    captured = capsys.readouterr()
    diagram = json.loads(captured.out)[0]["diagram"]
    assert (diagram.count("X"), diagram.count("O")) == (91, 78)
    assert "jiumoku: warning:" in captured.err
    assert "turn 16" in command(f"replay {outside_file('jiu/aba-2019-misprinted.txt')}", 2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "required: COMMAND"),
        ("match gomoku random", "required: B"),
        ("match chess random random", "unknown game 'chess'"),
        ("match gomoku:size=3 random random", "size must be"),
        ("match gomoku:size=9x random random", "size must be"),
        ("match jiu:rule=renju random random", "jiu has no option 'rule'"),
        ("match jiu:victory=formation,formations=flag random random", "not 'flag'"),
        ("match jiu:line_captures=yes random random", "must be True or False"),
        ("match gomoku random minimax", "unknown agent 'minimax'"),
        ("match gomoku random random --games ten", "invalid int value: 'ten'"),
        ("match gomoku random random --openings none.txt", "none.txt: No such file"),
        ("match gomoku:size=5 random random --openings games.txt", "line 1"),
        ("match gomoku random random --out games.txt", "not a folder"),
        ("match gomoku random random --report no/r.html", "there is no folder no"),
        ("tournament gomoku random", "2 to 100 players"),
        ("play jiu --terminal --opponent pbrain:path=games.txt", "cannot start"),
        ("report .", "holds no run"),
        ("replay .", "Is a directory"),
        ("replay games.txt --game jiu", "holds Gomoku, not Jiu"),
        ("replay games.txt --image a.png", "choose one with --number"),
        ("replay games.txt --image a.jpg", ".png or .gif"),
        ("replay games.txt --number 3", "--number must be a whole number from 1 to 2"),
    ],
)
def test_bad_input_is_one_message_and_status_2(command, line, cause):
    (message,) = command(line, status=2).splitlines()
    assert message.startswith("jiumoku: error: ")
    assert cause in message
