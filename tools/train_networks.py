"""Make the `distilled` networks again, by `jiumoku dataset` and `jiumoku train`.

Run it again to resume. The small board comes first, as its positions cost less, and each stage
starts from the network of the one before it. A board's last is left in `shipped/` in the folder,
under the name that it has in agents/data.
"""

import argparse
import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from jiumoku.arena.cli.main import main


class Stage(NamedTuple):
    size: int
    positions: int
    nodes: int
    blocks: int
    minutes: float
    """Of one core."""
    seed: int = 0
    """Of the data."""


RECIPES = {
    "gomoku": [
        Stage(size=9, positions=150_000, nodes=1000, blocks=6, minutes=6),
        Stage(size=15, positions=400_000, nodes=2000, blocks=7, minutes=62, seed=1),
    ],
    "jiu": [
        Stage(size=8, positions=150_000, nodes=500, blocks=5, minutes=6),
        Stage(size=14, positions=400_000, nodes=1000, blocks=6, minutes=58, seed=1),
    ],
}


def run(*words):
    command = [str(word) for word in words]
    print("jiumoku", shlex.join(command), flush=True)
    if status := main(command):
        sys.exit(status)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", choices=RECIPES)
parser.add_argument("--out", type=Path, required=True, help="a folder for the data and the runs")
parser.add_argument("--effort", type=float, default=1, help="multiplies the positions and minutes")
arguments = parser.parse_args()

earlier = []
for number, stage in enumerate(RECIPES[arguments.game], start=1):
    game = f"{arguments.game}:size={stage.size}"
    name = f"{arguments.game}-{stage.size}x{stage.size}"
    data, out = (arguments.out / f"{number}-{name}{end}" for end in ("-data", ""))
    positions = round(arguments.effort * stage.positions)
    minutes = max(0.001, arguments.effort * stage.minutes)
    labels = "--positions", positions, "--nodes", stage.nodes, "--seed", stage.seed
    run("dataset", game, "--out", data, *labels)
    options = "--data-share", 1, "--blocks", stage.blocks, "--jobs", 1, "--rating-games", 0
    run("train", game, "--out", out, "--minutes", minutes, "--data", data, *earlier, *options)
    earlier = ["--network", out / "network.npz"]
    (arguments.out / "shipped").mkdir(exist_ok=True)
    shutil.copy(out / "network.npz", arguments.out / "shipped" / f"{name}-distilled.npz")
