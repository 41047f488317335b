"""A Numba heuristic's nodes a CPU-second: in `from_heuristic`, and in a plain Python negamax."""

import argparse
import math
import time

import numba
import numpy as np

from jiumoku import agents
from jiumoku.envs import Game, Gomoku, Jiu


@numba.njit
def centre(board):
    return float(board[5:10, 5:10].sum())


@numba.njit
def pairs(board):
    """The mover's stones that stand side by side, less the opponent's."""
    total = 0
    for row in range(1, board.shape[0]):
        for column in range(1, board.shape[1]):
            stone = board[row, column]
            total += stone * ((stone == board[row - 1, column]) + (stone == board[row, column - 1]))
    return total


class Negamax:
    """Alpha-beta on `push` and `pop`, over every legal action."""

    def __init__(self, score):
        self.score, self.nodes = score, 0

    def value(self, game, depth, alpha=-math.inf, beta=math.inf):
        mover, turn = game.to_play, game.turn_count
        if outcome := game.outcome():
            return {mover: math.inf, None: 0}.get(outcome.winner, -math.inf)
        if depth == 0:
            planes = game.observation()
            return self.score(planes[0] - planes[1])
        for action in game.legal_actions():
            self.nodes += 1
            game.push(action)
            left = depth - (game.turn_count - turn)
            if game.to_play == mover:
                alpha = max(alpha, self.value(game, left, alpha, beta))
            else:
                alpha = max(alpha, -self.value(game, left, -beta, -alpha))
            game.pop()
            if alpha >= beta:
                break
        return alpha


def after(game: Game, turns: int) -> Game:
    agent = agents.make("alphabeta:nodes=300,weights=fitted", seed=0)
    while game.turn_count < turns:
        game.push(agent.act(game))
    return game


def speeds(game: Game, score, depth: int, rounds: int) -> list[float]:
    """Of the compiled search, and of the negamax with the function compiled and as Python."""
    agent = agents.from_heuristic(score, depth=depth, method="plain", candidates="all")
    agent.prepare(game)
    score(np.zeros(game.size, np.int8))
    nodes, seconds = np.zeros(3), np.zeros(3)
    for seed in range(rounds):
        agent.reset(seed)
        start = time.process_time()
        agent.act(game)
        seconds[0] += time.process_time() - start
        nodes[0] += agent.last_search.nodes
        # The rate hardly depends on the depth, and Python is too slow for the whole of it.
        for index, function in enumerate((score, score.py_func), start=1):
            negamax, start = Negamax(function), time.process_time()
            negamax.value(game, depth - 1)
            seconds[index] += time.process_time() - start
            nodes[index] += negamax.nodes
    return (nodes / seconds).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--depth", type=int, default=3, help="2 or more")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    print("| Position | Function | Nodes a second | Times Python's | Times with Numba's function |")
    print("|---|---|--:|--:|--:|")
    for name, game in (("Gomoku", after(Gomoku(), 8)), ("Jiu, battle", after(Jiu(), 216))):
        for score in (centre, pairs):
            ours, mixed, plain = speeds(game, score, arguments.depth, arguments.rounds)
            figures = f"{ours:,.0f} | {ours / plain:.0f} | {ours / mixed:.0f}"
            print(f"| {name} | `{score.__name__}` | {figures} |")


if __name__ == "__main__":
    main()
