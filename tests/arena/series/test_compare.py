"""`compare`, on tiny budgets."""

import csv
import itertools
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

import pytest

from jiumoku import agents, arena
from jiumoku.arena.cli.main import main
from jiumoku.arena.runs.players import enter_one
from jiumoku.arena.runs.referee import Referee, Task
from jiumoku.arena.runs.runs import climb
from jiumoku.arena.series.contenders import KINDS
from jiumoku.envs import Gomoku
from jiumoku.envs.records import GameRecord
from tests.agents.learned.samples import random_parameters
from tests.support import untimed

GAME = "gomoku:size=9"
COMMAND = ["compare", GAME, "--nodes", "20", "1", "--simulations", "2", "--games", "10"]


@pytest.fixture
def network(tmp_path):
    file = tmp_path / "<b>mine,1.npz"
    agents.save_network(file, Gomoku(size=9), random_parameters(Gomoku(size=9)))
    return str(file)


def test_each_kind_is_rated_as_rate_would_and_drawn(network, tmp_path, capsys):
    out = tmp_path / "out"
    command = [*COMMAND, "--network", network, "--out", str(out)]
    assert main([*command, "--json"]) == 0
    players = json.loads(capsys.readouterr().out)["players"]
    assert [(it["kind"], it["budget"], it["name"]) for it in players] == [
        ("designed", 1, "alphabeta:nodes=1,weights=designed"),
        ("designed", 20, "alphabeta:nodes=20,weights=designed"),
        ("patterns", 1, "alphabeta:nodes=1"),
        ("patterns", 20, "alphabeta:nodes=20"),
        ("network", 0, f'learned:path="{network}"'),
        ("search", 2, f'learned:path="{network}",simulations=2'),
    ]
    assert players[3]["elo"] == arena.rate(GAME, "alphabeta:nodes=20", games=10).elo
    assert players[3]["elo"] > players[4]["elo"]
    with (out / "comparison.csv").open(encoding="utf-8-sig") as table:
        assert [float(row["elo"]) for row in csv.DictReader(table)] == pytest.approx(
            [it["elo"] for it in players], abs=0.1
        )
    page = (out / "report.html").read_text("utf-8")
    assert (page.count("<circle"), page.count('class="trend"'), "<b>" in page) == (6, 2, False)
    assert (out / "search-2" / "report.html").is_file()
    assert 'href="./search-2/report.html"' in page
    points = ElementTree.parse(out / "comparison.svg").findall(".//{*}svg//{*}circle")
    across = [float(it.get("cx").rstrip("%")) for it in points]
    times = [it["seconds_per_turn"] for it in players]
    assert sorted(range(6), key=across.__getitem__) == sorted(range(6), key=times.__getitem__)

    assert main([*command, "--json"]) == 0  # which plays nothing, so even the times are the same
    assert json.loads(capsys.readouterr().out)["players"] == players
    assert main(command) == 0
    assert "network with tree search (2 simulations)" in capsys.readouterr().out


@pytest.mark.slow
def test_a_network_that_is_replaced_meanwhile_is_rated_as_it_was(network, tmp_path, monkeypatch):
    def rate(*args, **options):
        agents.save_network(network, Gomoku(9), random_parameters(Gomoku(9), seed=next(seeds)))
        return climb(*args, **options)

    options = {"network": network, "nodes": [1], "simulations": [2], "games": 10}
    seeds, out = itertools.count(1), tmp_path / "out"
    arena.compare(GAME, out=tmp_path / "still", **options)
    monkeypatch.setattr("jiumoku.arena.series.comparing.climb", rate)
    arena.compare(GAME, out=out, **options)
    for run in ("network", "search-2"):
        assert untimed(arena.load(out / run)) == untimed(arena.load(tmp_path / "still" / run))
    with pytest.raises(ValueError, match="its file 'path' has changed"):
        arena.compare(GAME, out=out, **options)


def test_the_players_meet_and_the_page_says_what_their_games_establish(tmp_path):
    options = {"nodes": [1], "players": ["random", "level-6"], "games": 20, "out": tmp_path}
    found = arena.compare("gomoku:size=12", **options)
    met = {frozenset(each.players): each for each in found.meetings}
    assert set(met) == set(map(frozenset, itertools.combinations(range(4), 2)))
    assert [met[frozenset((3, other))].stronger for other in (0, 1, 2)] == [0, 1, 3]
    for meeting in found.meetings:
        first, second = (found.players[place] for place in meeting.players)
        assert first.rating.elo >= second.rating.elo
        assert arena.load(tmp_path / meeting.run).score(first.spec, second.spec) == meeting.score
    page = (tmp_path / "report.html").read_text("utf-8")
    shown = sum(not each.score.score_low <= 0.5 <= each.score.score_high for each in met.values())
    assert f"a difference in {shown} of 6 meetings" in page
    assert f'href="./{quote(found.meetings[0].run)}/report.html"' in page
    assert arena.compare("gomoku:size=12", **options).summary() == found.summary()


def test_a_meeting_outweighs_the_ratings_and_draws_are_blamed():
    found = arena.compare("gomoku:size=12", nodes=[1], players=["random"], games=10)
    meeting = found.meetings[0]

    def said(**score):
        changed = meeting._replace(score=replace(meeting.score, **score))
        return str(replace(found, meetings=(changed,)))

    upset = said(score=0.1, score_low=0, score_high=0.3)
    assert f"The strongest here is {KINDS[found.players[meeting.players[1]].kind]}" in upset
    assert "1 of them against the ratings' order" in upset
    drawn = said(score=0.5, score_low=0.4, score_high=0.6, draws=9)
    assert "No clear winner" in drawn
    assert "this board cannot separate those players" in drawn


@pytest.mark.slow
def test_where_draws_flatten_the_board_strong_players_meet_from_openings_that_decide_more():
    found = arena.compare(GAME, nodes=[300], simulations=[1], players=["level-3"], games=40)
    pair = next(each for each in found.meetings if set(each.players) == {0, 1})
    usual = arena.match(GAME, *(each.spec for each in found.players[:2]), games=pair.score.games)
    assert pair.is_leaning
    assert pair.score.draws < usual.score().draws
    assert not any(each.is_leaning for each in found.meetings if 4 in each.players)


def test_a_search_of_another_version_is_not_joined_to_todays(tmp_path):
    options = {"nodes": [1], "games": 10, "out": tmp_path}
    arena.compare(GAME, simulations=[1], **options)
    header = tmp_path / "search-1" / "run.json"
    header.write_text(header.read_text().replace(version("jiumoku"), "0.0.1"))
    with pytest.raises(ValueError, match=r"the searches of jiumoku 0\.0\.1 and"):
        arena.compare(GAME, simulations=[1, 2], **options)


@pytest.mark.sweep("--no-alphabeta-solver")
@pytest.mark.parametrize(
    ("flags", "solvers", "words"),
    [
        ("", [False, False], "patterns has no solver. The network with tree search has no solver"),
        ("--alphabeta-solver --no-network-solver", [True, False], "patterns has the solver"),
        ("--no-alphabeta-solver --network-solver", [False, True], "search has the solver"),
    ],
)
def test_each_side_has_the_solver_as_its_flag_says(flags, solvers, words, network, command):
    line = f"compare {GAME} --network {network} --nodes 1 --simulations 1 --games 10 --out out"
    _, patterns, _, search = json.loads(command(f"{line} {flags} --json"))["players"]
    assert [patterns["has_solver"], search["has_solver"]] == solvers
    assert ["solver=true" in patterns["spec"], "solver_nodes=300" in search["spec"]] == solvers
    assert words in Path("out/report.html").read_text("utf-8")


def test_any_specs_join_the_picture_even_where_no_network_is_shipped(command):
    specs = ["level-3", "mcts:simulations=8", "level-1", "mcts:simulations=2", "greedy"]
    line = f"compare gomoku:size=7 --nodes 1 --games 10 --out out --players {' '.join(specs)}"
    players = json.loads(command(f"{line} --json"))["players"]
    assert [each["name"] for each in players[2:]] == specs
    assert players[-1]["elo"] == arena.rate("gomoku:size=7", "greedy", games=10).elo
    page = Path("out/report.html").read_text("utf-8")
    assert (page.count("<circle"), page.count('class="trend"')) == (7, 2)
    assert "none is shipped" in page
    assert main([*line.split(), "--network-solver"]) == 2

    names = ["<b>&\x07", "network", "a", "a", "=1" + "W棋" * 400]
    renamed = json.loads(command(f"{line} --json --names {' '.join(names)}"))["players"]
    assert [each["name"] for each in renamed[3:6]] == ["network (2)", "a", "a (4)"]
    assert [each["run"] for each in renamed] == [each["run"] for each in players]
    assert "<b>" not in Path("out/report.html").read_text("utf-8")
    texts = [*ElementTree.parse("out/comparison.svg").getroot().itertext()]
    assert "A: <b>&\\x07" in texts
    assert 30 < len(next(text for text in texts if "棋" in text)) < 50  # each is an em wide


WORK = "import time\nend = time.thread_time() + 0.005\nwhile time.thread_time() < end: pass"

ENGINE = """
import sys
free = [f"{x},{y}" for x in range(6) for y in range(6)]
for line in sys.stdin:
    word = line.split()[0]
    free = [point for point in free if point != line.split()[-1][:3]]
    if word == "END":
        break
    if word == "START":
        print("OK", flush=True)
    elif word in ("BEGIN", "TURN", "DONE"):
        exec(WORK)
        print(free.pop(), flush=True)
"""


@pytest.mark.process
def test_cpu_time_counts_threads_and_processes_but_no_waiting(tmp_path):
    def playing(work):
        def policy(observation, mask):
            work()
            return mask.argmax()

        return policy

    def in_a_thread():
        with ThreadPoolExecutor() as pool:
            pool.submit(exec, WORK, {}).result()

    def in_a_process():
        subprocess.run([sys.executable, "-S", "-c", WORK], check=True)

    engine = tmp_path / "engine.py"
    engine.write_text(ENGINE.replace("WORK", repr(WORK)))
    players = [*map(playing, (lambda: time.sleep(0.005), in_a_thread, in_a_process))]
    players.append(f"pbrain:path={engine}")
    found = arena.compare("gomoku:size=6", nodes=[1], players=players, games=10)
    assert [(each.clock, each.rating.forfeits) for each in found.players] == [("cpu", 0)] * 6
    waiting, *working = (each.rating.seconds_per_turn for each in found.players[2:])
    assert waiting < 0.0025 < min(working)


@pytest.mark.process
def test_a_player_whose_process_dies_is_charged_for_the_turns_before(tmp_path):
    def policy(observation, mask):
        exec(WORK, {})
        return mask.argmax() if observation[0].sum() < 2 else os._exit(1)

    game, engine = Gomoku(6), tmp_path / "engine.py"
    engine.write_text(ENGINE.replace("exec(WORK)", f"exec({WORK!r}); assert len(free) > 32"))
    for player in (policy, f"pbrain:path={engine}"):
        entrants = [enter_one(each, game) for each in (player, "tactical")]
        with closing(Referee(game, entrants, 0, 60, clock="cpu")) as referee:
            played = referee.play(Task(0, (0, 1), GameRecord.from_game(game)))
        assert (played.reason, played.turns[0]) == ("crash", 2)
        assert played.seconds[0] >= 0.01


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"game": "gomoku:size=7"}, "train one for this game"),
        ({"network": "none.npz"}, "there is none at"),
        ({"nodes": []}, "nodes must be a list of 1 to 20"),
        ({"nodes": 100}, "nodes must be a list of 1 to 20"),
        ({"simulations": [0]}, "simulations must be"),
        ({"games": 3}, "games must be"),
        ({"precision": 0}, "precision must be"),
        ({"players": "greedy"}, "players must be a list"),
        ({"players": ["greedy", "nobody"]}, "unknown agent"),
        ({"players": ["alphabeta:style=defensive"]}, "style"),
        ({"players": ["greedy"], "names": ["a", "b"]}, "a name for each"),
        ({"alphabeta_solver": "yes"}, "alphabeta_solver must be"),
        ({"game": "jiu", "network_solver": True}, "no solver for the leaves"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(options, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        arena.compare(**{"game": "gomoku", "out": tmp_path / "out"} | options)
    assert not (tmp_path / "out").exists()
