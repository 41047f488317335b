"""Play heuristic and learned players against each other in both games, and write the reports.

Each report has the ratings, a plot of strength against thinking time, and every game. Run it
again to resume, or with more --games to go on.
"""

import argparse
import math
from pathlib import Path

from jiumoku import arena

# A random playout of Jiu is ten times as long as one of Gomoku, and so is the game.
SIMULATIONS = {"gomoku": 1000, "jiu": 20}
NODES = 2000

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--games", type=int, default=20, help="for each pairing")
parser.add_argument("--effort", type=float, default=1, help="multiplies both searches' budgets")
parser.add_argument("--jobs", type=int, default=1, help="games at a time")
parser.add_argument("--out", type=Path, default=Path("comparison"), help="a folder for the reports")
arguments = parser.parse_args()
if not 0 < arguments.effort <= 1000:
    parser.error(f"--effort must be above 0 and at most 1000, not {arguments.effort:g}")

for game, simulations in SIMULATIONS.items():
    mcts = f"mcts:simulations={math.ceil(arguments.effort * simulations)}"
    alphabeta = f"alphabeta:nodes={math.ceil(arguments.effort * NODES)}"
    players = ["random", mcts, "greedy", alphabeta, "learned"]
    folder = arguments.out / game
    try:
        results = arena.tournament(
            game, players, games=arguments.games, jobs=arguments.jobs, out=folder, progress=True
        )
    except (ValueError, OSError) as error:
        parser.error(str(error))
    print(f"{game:24}{'Elo':>7}{'W-D-L':>14}{'ms a turn':>11}")
    for rating in results.ratings():
        time = 1000 * rating.seconds_per_turn
        tally = f"{rating.wins}-{rating.draws}-{rating.losses}"
        print(f"{rating.name:24}{rating.elo:+7.0f}{tally:>14}{time:11.3f}")
    print(f"Prior: {results.prior}.\nThe intervals and the plot are in {folder / 'report.html'}\n")
