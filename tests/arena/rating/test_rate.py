import dataclasses
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.agents.kits import KITS
from jiumoku.agents.levels import rungs
from jiumoku.arena.rating import beliefs
from jiumoku.arena.rating.field import STARTS, Field
from jiumoku.arena.rating.games import PlayedGame, tally_field
from jiumoku.arena.rating.statistics import rate_by_levels, score_of
from jiumoku.arena.runs.schedules import Gauntlet
from jiumoku.envs import Gomoku
from tests.support import untimed

pytestmark = pytest.mark.usefixtures("no_child_is_left_behind")

ELOS = np.arange(20) * 220.0
EXACT = np.zeros(20)

VERSION_1_RUN = """{"format": "jiumoku-run", "version": 1, "package_version": "0.1.0",
"game": "gomoku:size=5,rule=freestyle", "names": ["Ada", "level-0", "level-1"],
"specs": ["greedy", "level-0", "level-1"], "checksums": [null, null, null], "seed": 4,
"timeout": 60.0, "openings": null, "sprt": null, "ladder_version": 1, "ladder": [[0, 0], [345, 20]]}
"""
VERSION_1_GAME = """{"number":%d,"players":%s,"start":null,"opening_length":3,\
"actions":[0,5,1,6,2,7,3,8,4],"winner":0,"reason":"five","detail":"","turns":[3,3],"seconds":[1,1]}
"""


def against(level, games, points):
    return games * np.eye(20)[level], points * np.eye(20)[level]


def test_a_score_against_one_level_gives_the_textbook_figures():
    elo, low, high = rate_by_levels(ELOS, EXACT, *against(5, 100, 75))
    assert elo == pytest.approx(1100 + 190.85, abs=0.01)
    # The likelihood-ratio interval for 75 of 100.
    assert [score_of(limit - 1100) for limit in (low, high)] == pytest.approx(
        [0.6597, 0.8277], abs=1e-3
    )


def test_a_clean_sweep_has_one_exact_limit():
    elo, low, high = rate_by_levels(ELOS, EXACT, *against(19, 20, 20))
    assert (score_of(low - ELOS[-1]) ** 20, high) == (pytest.approx(0.05), None)
    assert low < elo < np.inf
    elo, low, high = rate_by_levels(ELOS, EXACT, *against(0, 20, 0))
    assert (low, (1 - score_of(high)) ** 20) == (None, pytest.approx(0.05))


def test_the_error_of_a_step_counts_only_when_the_evidence_is_beyond_it():
    margins = np.where(np.arange(20) > 5, 80.0, 0.0)
    assert rate_by_levels(ELOS, margins, *against(6, 100, 50)) == rate_by_levels(
        ELOS, EXACT, *against(6, 100, 50)
    )
    elo, low, _ = rate_by_levels(ELOS, EXACT, *against(5, 100, 75))
    _, wider, _ = rate_by_levels(ELOS, margins, *against(5, 100, 75))
    assert elo - wider == pytest.approx(np.hypot(elo - low, 80))


def simulated_games(field, elo, seed, rng):
    """The hundred that `rate` would choose, each decided by the field's curves.

    Like any sound player, this one is a little stronger against some kinds than others, so its
    rating is its mean strength in the games, which comes second.
    """
    played, offsets = {}, rng.choice([30, 70]) * rng.standard_t(4, field.kinds.max() + 1)
    for tasks in Gauntlet(field, "empty", seed).rounds(iter(["opening"] * 50), played):
        for number, players, opening in tasks:
            opponent, seat = max(players) - 1, players.index(0)
            scores = field.scores_at(elo + offsets[field.kinds[opponent]])
            score = scores[opponent, STARTS.index(opening)]
            # As many draws as give the opponent's games their weight.
            draws = 4 * score * (1 - score) * (1 - 1 / field.opponents[opponent].weight)
            luck, draws = rng.random(), min(draws, 2 * score, 2 - 2 * score)
            winner = None if luck < draws else seat if luck < score + draws / 2 else 1 - seat
            given = int(opening == "opening")
            played[number] = PlayedGame(
                number, players, None, given, (number,), winner, "five", "", (1, 1), (1, 1)
            )
    met = [max(game.players) - 1 for game in played.values()]
    scores = field.scores_at(elo)[met, 0]
    offset = np.average(offsets[field.kinds[met]], weights=scores * (1 - scores))
    return list(played.values()), elo + offset


@pytest.mark.slow
def test_simulated_players_are_found_and_covered():
    field, rng = Field.for_game(Gomoku()), np.random.default_rng(0)
    covered, centred, widths, errors = [], [], [], []
    for seed, elo in enumerate(rng.uniform(0, field.levels[-1].elo, 120)):
        games, truth = simulated_games(field, elo, seed, rng)
        placed = beliefs.place(field, *tally_field(field, games))
        covered.append(placed.low <= truth <= placed.high)
        centred.append(placed.low <= elo <= placed.high)
        widths.append(placed.high - placed.low)
        errors.append(placed.elo - truth)
    assert np.mean(covered) >= 0.95
    assert np.mean(centred) >= 0.9  # its strength against kinds that no field has
    assert np.median(widths) < 330
    assert abs(np.mean(errors)) < 20
    assert np.std(errors) < 80


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(
    ("game", "number", "widest"), [("gomoku", 4, 270), ("gomoku", 12, 270), ("jiu", 9, 370)]
)
def test_a_level_is_placed_at_its_own_rating(game, number, widest, seed):
    level = agents.ladder(game)[number]
    rating = arena.rate(game, level.name, seed=seed)
    assert rating.elo_low < level.elo < rating.elo_high < rating.elo_low + widest
    assert (rating.level, rating.games, rating.caveat) == (level.name, 100, None)
    assert (rating.consistent, rating.remarks) == (True, ())
    assert rating.ladder_version == rungs.LADDER_VERSION


@pytest.mark.slow
def test_jobs_and_resuming_change_nothing(tmp_path):
    run = ("gomoku:size=11", "tactical")
    whole = arena.rate(*run, games=40, out=tmp_path / "whole")
    arena.rate(*run, games=22, out=tmp_path / "parts")
    resumed = arena.rate(*run, games=40, jobs=2, out=tmp_path / "parts")
    assert untimed(arena.load(tmp_path / "whole")) == untimed(arena.load(tmp_path / "parts"))
    assert (whole.elo, whole.elo_low) == (resumed.elo, resumed.elo_low)
    assert arena.load(tmp_path / "whole").ladder_rating() == whole
    players = arena.load(tmp_path / "whole").specs
    with pytest.raises(ValueError, match="holds a different run, with ladder"):
        arena.tournament(run[0], players, games=2, out=tmp_path / "whole")


@pytest.mark.process
def test_a_policy_that_only_forfeits_is_below_the_ladder():
    rating = arena.rate("gomoku", lambda observation, mask: 999, games=12)
    assert (rating.forfeits, rating.elo_low, rating.level) == (12, None, "level-0")


def test_a_stored_run_keeps_the_ratings_that_it_was_played_under(tmp_path):
    (tmp_path / "run.json").write_text(VERSION_1_RUN)
    (tmp_path / "games.jsonl").write_text(
        VERSION_1_GAME % (0, [0, 2]) + VERSION_1_GAME % (1, [2, 0])
    )
    rating = arena.load(tmp_path).ladder_rating()
    assert (rating.elo, rating.level, rating.ladder_version) == (pytest.approx(345), "level-1", 1)
    assert rating.consistent is None
    assert "rated on 15 x 15 Gomoku under the default rules" in rating.caveat
    with pytest.raises(ValueError, match="holds a rating on version 1 of the ladder"):
        arena.rate("gomoku:size=5", "greedy", seed=4, out=tmp_path)
    assert arena.load(tmp_path).ladder_rating() == rating
    for damaged in ("[[0, 0]]", "[[0, 30], [345, 20]]", '[[0, 0], ["x", 20]]', "7"):
        (tmp_path / "run.json").write_text(VERSION_1_RUN.replace("[[0, 0], [345, 20]]", damaged))
        with pytest.raises(ValueError, match=r"run\.json cannot be read"):
            arena.load(tmp_path)


@pytest.mark.slow
def test_a_rating_stops_at_its_precision_however_it_was_resumed(tmp_path, capsys):
    run = ("gomoku", "level-4")
    whole = arena.rate(*run, precision=110)
    assert max(whole.elo - whole.elo_low, whole.elo_high - whole.elo) <= 110
    foreseen = re.search(r"will take about (\d+) games, and another", capsys.readouterr().err)
    assert int(foreseen[1]) == pytest.approx(whole.games, rel=0.5)

    assert arena.rate(*run, precision=110, games=50, out=tmp_path).games == 50
    assert "After 50 games, level-4 is not rated within 110" in capsys.readouterr().err
    arena.rate(*run, games=whole.games + 6, out=tmp_path)
    again = arena.rate(*run, precision=110, out=tmp_path)
    assert (again.games, again.elo) == (whole.games, whole.elo)


@pytest.mark.slow
def test_a_precision_is_given_up_for_an_odd_player_unless_the_games_are_named(capsys):
    run = ("gomoku", "scripted:trick=racer")
    assert arena.rate(*run, precision=60).games < 250
    assert "No single rating fits it" in capsys.readouterr().err
    assert arena.rate(*run, precision=60, games=260).games == 260


@pytest.mark.slow
def test_blacks_advantage_is_not_blamed_on_a_strong_player(tmp_path):
    rating = arena.rate("gomoku", "alphabeta:generation=1,nodes=2000", out=tmp_path)
    assert rating.consistent
    assert rating.elo_high - rating.elo_low < 250
    results = arena.load(tmp_path)
    met = {results.specs[max(game.players)] for game in results.games if not game.opening_length}
    assert met
    assert not any(spec.startswith(("alphabeta", "learned")) for spec in met)


def test_rate_takes_no_openings():
    with pytest.raises(TypeError, match="openings"):
        arena.rate("gomoku", "random", openings="mine.txt")


def test_the_rate_command(command):
    figures = json.loads(command("rate gomoku tactical --games 30 --json --out run"))
    assert figures["elo_low"] < figures["elo"] < figures["elo_high"]
    assert isinstance(figures["consistent"], bool)
    assert sum(pairing["games"] for pairing in figures["pairings"]) == 30
    text = command("report run")
    assert f"Nearest level   {figures['level']}" in text
    assert "only a guide" not in text
    assert "tactical on the ladder" in Path("run/report.html").read_text()


@pytest.mark.process
def test_a_clean_sweep_is_shown_as_a_bound(command):
    Path("mine.py").write_text("def forfeits(observation, mask):\n    return 999\n")
    text = command("rate gomoku python:target=mine.py:forfeits --games 10 --out run")
    assert "Elo             at most " in text
    assert "(the games set no lower limit)" in text
    assert '"figure">at most ' in Path("run/report.html").read_text()


def test_every_result_names_the_ladders_version(command):
    line = "match gomoku level-1 random --games 2"
    assert json.loads(command(f"{line} --json --out run"))["ladder_version"] == rungs.LADDER_VERSION
    for text in (command(line), Path("run/report.html").read_text()):
        assert f"ladder version {rungs.LADDER_VERSION}" in text
    for name in ("pairings.csv", "ratings.csv"):
        assert '"ladder_version"' in Path("run", name).read_text()


@pytest.mark.sweep("gomoku")
@pytest.mark.parametrize("game", ["gomoku:size=11", "gomoku:size=13,rule=renju", "jiu:size=10"])
def test_other_games_are_told_that_the_ratings_are_a_guide(command, game):
    assert "only a guide" in command(f"rate {game} random --games 10 --report page.html")
    assert "only a guide" in Path("page.html").read_text()
    assert "only a guide" in command(f"agents {game}")
    assert "only a guide" in json.loads(command(f"agents {game} --json"))["caveat"]


@pytest.mark.sweep("size=9", "size=6")
@pytest.mark.parametrize("game", ["gomoku:size=9", "gomoku:rule=renju", "jiu:size=6", "jiu:size=8"])
def test_the_other_rated_boards_have_ratings_of_their_own(command, game):
    listed = json.loads(command(f"agents {game} --json"))
    default = json.loads(command(f"agents {game.partition(':')[0]} --json"))
    assert listed["caveat"] is arena.rate(game, "random", games=10).caveat is None
    assert listed["levels"][5]["elo"] != default["levels"][5]["elo"]


def test_where_draws_flatten_the_ladder_strong_players_are_told(command):
    assert "are drawn on this board" in command("agents gomoku:size=9")
    assert "are drawn on this board" not in command("agents gomoku")
    strong, weak = (arena.rate("gomoku:size=9", it, games=20) for it in ("level-14", "level-2"))
    assert "are drawn on this board" in strong.remarks[-1]
    assert "drawn" not in "".join(weak.remarks)


def test_the_agents_command(command):
    listed = json.loads(command("agents jiu:size=14 --json"))
    elos = [level["elo"] for level in listed["levels"]]
    assert (elos, listed["levels"][0]["name"], listed["caveat"]) == (sorted(elos), "level-0", None)
    assert "mcts:[simulations=]" in listed["specs"]
    assert "level-2 " in command("agents gomoku")


def use_rungs(monkeypatch, rungs):
    monkeypatch.setitem(KITS, "gomoku", dataclasses.replace(KITS["gomoku"], rungs=rungs))


def test_calibrating_reports_drift_and_saves(command, monkeypatch):
    random, *others = KITS["gomoku"].rungs
    use_rungs(monkeypatch, [random, others[0], others[6], *others[7:9]])
    line = "calibrate gomoku --games 8 --out run"
    assert "from the shipped rating: " in command(f"{line} --save ladder.json")
    figures = json.loads(command(f"{line} --json"))
    assert [level["games"] for level in figures["levels"]] == [0, 40, 4, 4, 4]
    assert (
        figures["drifts"]["level-1"] == figures["levels"][1]["elo"] - agents.ladder("gomoku")[1].elo
    )
    assert json.loads(Path("ladder.json").read_text())["levels"] == figures["levels"]


def test_report_reads_a_calibration_finished_or_not(command, monkeypatch):
    use_rungs(monkeypatch, KITS["gomoku"].rungs[:4])
    line = "calibrate gomoku --games 8 --seed 3 --out run"
    assert command(line) == command("report run --report page.html")
    assert command(f"{line} --json") == command("report run --json")
    assert "level-3" in Path("page.html").read_text()
    assert "level-1 against level-0" in command("report run/level-1")
    Path("run/level-3/games.jsonl").write_text("")
    assert "The games stop at level-2, and the ladder goes on to level-20." in command("report run")
    shutil.rmtree("run/level-2")
    command("match gomoku greedy random --games 2 --out run/level-2")
    assert "level-2 holds a run that is no step of a calibration" in command("report run", 2)


def test_a_step_of_two_games_has_a_wide_interval(command, monkeypatch):
    use_rungs(monkeypatch, KITS["gomoku"].rungs[:2])
    level = json.loads(command("calibrate gomoku --games 4 --json"))["levels"][1]
    assert level["games"] == 2
    assert level["elo_high"] - level["elo"] > 300


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("rate gomoku level-25", "ends at level-"),
        ("rate gomoku random --games 17", "must be even"),
        ("rate gomoku random --games 8", "from 10 to"),
        ("rate gomoku random --precision 0", "precision must be"),
        ("rate gomoku random --precision nan", "precision must be"),
        ("rate chess random", "unknown game"),
        ("agents go", "unknown game"),
        ("calibrate jiu --games 6", "multiple of 4"),
        ("calibrate jiu --save nowhere/ladder.json", "no folder"),
    ],
)
def test_bad_input(command, line, cause):
    assert cause in command(line, status=2)
