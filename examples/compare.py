"""Play heuristic and learned players against each other in both games, and write the reports.

Each report has the ratings, a plot of strength against thinking time, and every game. Run it
again to resume, or with more --games to go on.
"""

import argparse
from pathlib import Path

from jiumoku import arena

PLAYERS = {
    "gomoku": ["random", "mcts:simulations=1000", "greedy", "alphabeta:nodes=2000", "learned"],
    # A random playout of Jiu is ten times as long, and so is the game.
    "jiu": ["random", "mcts:simulations=20", "greedy", "alphabeta:nodes=2000", "learned"],
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--games", type=int, default=20, help="for each pairing")
parser.add_argument("--jobs", type=int, default=1, help="games at a time")
parser.add_argument("--out", type=Path, default=Path("comparison"), help="a folder for the reports")
arguments = parser.parse_args()

for game, players in PLAYERS.items():
    folder = arguments.out / game
    results = arena.tournament(
        game, players, games=arguments.games, jobs=arguments.jobs, out=folder, progress=True
    )
    print(f"{game:24}{'Elo':>7}{'score':>8}{'ms a turn':>11}")
    for rating in results.ratings():
        time = 1000 * rating.seconds_per_turn
        print(f"{rating.name:24}{rating.elo:+7.0f}{rating.score:8.1%}{time:11.3f}")
    print(f"Prior: {results.prior}.\nThe intervals and the plot are in {folder / 'report.html'}\n")
