"""Writes `stored-0.3.zip`: the formats that release 0.3.0 added or raised, and what was in them.

Run it from the repository's root with that release, and with the `train` and `onnx` extras.
"""

import json
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from jiumoku import agents, arena
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.records import GameRecord, write_records
from tests.released.write_stored import HERE, cut_short, games_of, network_moves, record_facts
from tests.released.write_stored_0_2 import TRAINING, rate
from tests.support import play_out

SMALL = {"channels": 2, "blocks": 1, "simulations": 2, "rating_games": 10}


def match():
    players = "alphabeta:nodes=50", "level-13"
    return games_of(arena.match("gomoku:size=9", *players, games=6, out="match"))


def benchmark():
    return arena.Benchmark("gomoku-9", "mine", 0, out="results", budget=32)


def scores_of(run):
    return [[record.steps, record.score, record.elo] for record in run.records]


def main():
    expected = {"match": match(), "rating": rate()}
    cut_short(Path("match/games.jsonl"), 3)
    cut_short(Path("rating/games.jsonl"), 4)

    trained = arena.train(positions=200, **TRAINING | SMALL)
    expected["training"] = {key: trained[key] for key in ("positions", "curve")}
    expected["network"] = network_moves("training/network.npz")
    shutil.rmtree("training/logs")  # whose names have the machine's
    for made_again in (*Path().glob("training/*.html"), *Path().glob("training/*.csv")):
        made_again.unlink()
    module = agents.load_module(Gomoku(5), "training/network.npz")
    agents.export_onnx("network.onnx", Gomoku(5), module)
    expected["onnx"] = network_moves("network.onnx")

    run = benchmark()
    run.count(steps=16)
    run.record("level-3")
    expected["benchmark"] = scores_of(run)

    rules = Jiu(6, victory="traditional", line_captures=True)
    record = GameRecord.from_game(play_out(rules, [agents.make("tactical", seed=0)] * 2))
    write_records("traditional.txt", [record])
    expected["record"] = record_facts(record)

    Path("expected.json").write_text(json.dumps(expected))
    shutil.make_archive(str(HERE / "stored-0.3"), "zip")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main()
