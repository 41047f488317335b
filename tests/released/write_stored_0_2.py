"""Writes `stored-0.2.zip`: the formats that release 0.2.0 added or raised, and what was in them.

Run it from the repository's root with that release, and with the `train` extra.
"""

import json
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from jiumoku import arena
from tests.released.write_stored import HERE, games_of, network_moves

TRAINING = {"game": "gomoku:size=5", "out": "training", "jobs": 1, "device": "cpu"}


def rate():
    arena.rate("gomoku:size=9", "level-2", games=10, out="rating")
    return games_of(arena.load("rating"))


def main():
    small = {"channels": 2, "blocks": 1, "simulations": 2, "rating_games": 10}
    expected = {"rating": rate(), "training": arena.train(minutes=0.002, **TRAINING | small)}
    expected["network"] = network_moves("training/network.npz")
    Path("expected.json").write_text(json.dumps(expected))
    journal = Path("rating/games.jsonl")
    journal.write_bytes(b"".join(journal.read_bytes().splitlines(keepends=True)[:4]))
    shutil.rmtree("training/logs")  # whose names have the machine's
    for made_again in (*Path().glob("*/*.html"), *Path().glob("*/*.csv"), Path("rating/games.sgf")):
        made_again.unlink()
    shutil.make_archive(str(HERE / "stored-0.2"), "zip")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main()
