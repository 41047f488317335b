"""Writes `stored.zip`: a file or folder of each format that we keep, and what was in it.

Run it with the release that it is to stand for, with PyTorch and the `tune` extra, and give it
that release's `examples/recipe/train.py`. Folders are cut short, as by a kill, and `expected.json`
has what the release made of them when it was left to finish.
"""

import dataclasses
import json
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import chdir
from pathlib import Path

from jiumoku import agents, arena
from jiumoku.agents.levels.ratings import save_ladder
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.records import GameRecord, write_records

HERE = Path(__file__).resolve().parent
RUNS = {
    "match": lambda out: arena.match(
        "gomoku:size=9,rule=renju", "level-3", "tactical", games=6, names=["Zoë", "李"], out=out
    ),
    "sprt": lambda out: arena.match(
        "gomoku:size=9", "level-3", "random", games=8, sprt=(0, 50), seed=1, out=out
    ),
    "openings": lambda out: arena.match(
        "gomoku:size=9", "level-2", "greedy", games=4, openings="openings.txt", out=out
    ),
    "tournament": lambda out: arena.tournament(
        "jiu:size=6,quiet_limit=10", ["random", "tactical", "level-2"], games=2, out=out
    ),
    "rating": lambda out: arena.rate("gomoku", "level-2", games=10, out=out),
}
TUNING = {"nodes": 10, "candidates": 20, "games": 4, "check_games": 4, "scale": ["own.*", "*.five"]}
METHODS = ("evolution", "network")
RECIPE = "gomoku:size=5 --channels 2 --blocks 0 --nodes 5 --minutes 0.02 --ratings 1"
RECIPE += " --ppo-share 0.5 --rating-games 10 --out recipe"
RECORDS = {"gomoku.psq": Gomoku, "gomoku.sgf": Gomoku, "gomoku.txt": Gomoku}
RECORDS |= {"jiu.jiu": Jiu, "jiu.txt": Jiu}
OPTIONS = {
    Gomoku: {"size": (7, 8), "rule": "renju"},
    Jiu: {"size": (6, 8), "quiet_limit": 7, "victory": "formation", "formations": "lhasa"},
}


def plain(value):
    return json.loads(json.dumps(value))


def games_of(results):
    games = [dataclasses.asdict(game) | {"seconds": None} for game in results.games]
    for game in games:
        assert not game.pop("transcript", ())  # which came later
    return plain(games)


def record_facts(record):
    game = record.game()
    return plain([game.options, record.players, game.history, game.outcome()])


def network_moves(path):
    agent, game = agents.make(f"learned:path={path}"), Gomoku(5)
    while not game.outcome():
        game.push(agent.act(game))
    return game.history


def cut_short(journal, lines):
    """Leave so many whole lines and a torn one, and none of the files that come at the end."""
    kept = journal.read_bytes().splitlines(keepends=True)
    journal.write_bytes(b"".join(kept[:lines]) + kept[lines][:20])
    for file in journal.parent.iterdir():
        if file != journal and file.name not in ("run.json", "tuning.json"):
            file.unlink()


def write(recipe):
    expected = {}
    Path("openings.txt").write_text("e5d4\ne5e6f7\n")
    for name, play in RUNS.items():
        play(name)
        expected[name] = games_of(arena.load(name))
        cut_short(Path(name, "games.jsonl"), 3)
    for method in METHODS:
        tuning = arena.tune("gomoku:size=9", method=method, out=method, **TUNING)
        expected[method] = tuning.factors
        cut_short(Path(method, "trials.jsonl"), 13)
    for game in ("gomoku", "jiu"):
        weights = agents.Weights(game, {it: n - 9 for n, it in enumerate(agents.Weights(game))})
        weights.save(f"{game}.json")
        expected[f"{game}.json"] = dict(weights)
    for name, kind in RECORDS.items():
        game, agent = kind(**OPTIONS[kind]), agents.make("tactical", seed=0)
        while not game.outcome():
            game.push(agent.act(game))
        write_records(name, record := GameRecord.from_game(game, ("Zoë L", "李")))
        expected[name] = record_facts(record)
    levels = agents.ladder("gomoku")[:3]
    save_ladder("ladder-gomoku.json", "gomoku:size=15,rule=freestyle", 0, levels)  # as --save does
    expected["ladder"] = list(map(dataclasses.asdict, levels))
    with subprocess.Popen([sys.executable, recipe, *RECIPE.split()]) as run:
        while not Path("recipe/log.csv").exists() and run.poll() is None:
            time.sleep(0.01)
        run.kill()
    expected["recipe"] = network_moves("recipe/network.npz")
    Path("expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    script = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write(script)
        with zipfile.ZipFile(HERE / "stored.zip", "w", zipfile.ZIP_LZMA) as archive:
            for file in sorted(Path().rglob("*.*")):
                archive.write(file)
