"""Design a Gomoku evaluator, compare the textbook searches over it by nodes, and rate it."""

import argparse

import numba
import numpy as np

from jiumoku import agents, arena
from jiumoku.envs import Gomoku

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--depth", type=int, default=3, help="in turns")
parser.add_argument("--games", type=int, default=100, help="for the rating")
parser.add_argument("--jobs", type=int, default=1, help="games at a time")
arguments = parser.parse_args()

# Five points in a line can still become a five if only one side has stones there. Each is worth
# this much, by its stones. The mover's count for more, as it adds the next one.
OWN = np.array([0, 1, 12, 150, 100_000, 0])
OPPOSING = np.array([0, 1, 10, 100, 1_000, 0])


@numba.njit
def score(board):
    """The board has 1 for the mover's stones, -1 for the opponent's and 0 for empty points."""
    rows, columns = board.shape
    total = 0
    for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
        for row in range(rows - 4 * down):
            for column in range(max(0, -4 * across), columns - max(0, 4 * across)):
                own = opposing = 0
                for step in range(5):
                    stone = board[row + step * down, column + step * across]
                    own += stone == 1
                    opposing += stone == -1
                if not opposing:
                    total += OWN[own]
                elif not own:
                    total -= OPPOSING[opposing]
    return total


# Pruning and the table save nodes and change nothing else. Fewer candidates may change the value.
game = Gomoku(size=11)
for move in ("f6", "g7", "h6", "g6", "g5", "e7"):
    game.push_turn(move)
print(f"{game}\n\n{'candidates':12}{'method':9}{'nodes':>12}{'value':>8}  move")
for candidates in ("all", "rectangle", "neighbours", "spiral"):
    for method in ("minimax", "plain", "table"):
        agent = agents.from_heuristic(
            score, depth=arguments.depth, method=method, candidates=candidates
        )
        agent.reset(seed=0)
        move = game.point_name(agent.act(game))
        nodes, _, value = agent.last_search
        print(f"{candidates:12}{method:9}{nodes:12,}{value:8g}  {move}")

agent = agents.from_heuristic(score, depth=arguments.depth)
rating = arena.rate("gomoku", agent, games=arguments.games, jobs=arguments.jobs, progress=True)
print(f"\nIt rates {rating.elo:.0f} Elo, near {rating.level}, with {rating.forfeits} forfeits.")
