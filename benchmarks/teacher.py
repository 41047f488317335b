"""`score_actions`: its cost beside one search, its strength, and how well it foretells results."""

import argparse
import tempfile
import time

import numpy as np

from jiumoku import agents, arena
from jiumoku.agents.evaluating import AlphaBetaAgent
from jiumoku.envs import Game, Positions
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.core.verbs import TurnLog

BANDS = (-1.001, -0.98, -0.6, -0.2, 0.2, 0.6, 0.98, 1.001)
POSITIONS_A_GAME = 25
PART = 100  # positions that each side is timed on in turn, so that both meet the same load


class BestAction:
    """Plays the highest score, action by action."""

    def __init__(self, nodes: int) -> None:
        self.nodes = nodes

    def reset(self, seed: int | None = None) -> None:
        pass

    def act(self, game: Game) -> int:
        return int(np.nanargmax(agents.score_actions(game, self.nodes)))


def costs(positions: Positions, nodes: int) -> tuple[float, float]:
    """CPU-seconds for the scores, and for the search with no Python between its turns."""
    search, scoring, searching = AlphaBetaAgent(nodes=nodes, generation=1), 0.0, 0.0
    search.compile_for(positions._blank)
    agents.score_actions(positions[:1], nodes)
    for first in range(0, len(positions), PART):
        part = positions[first : first + PART]
        streams, games = new_streams(0, len(part)), np.arange(len(part))
        start = time.process_time()
        agents.score_actions(part, nodes, threads=1)
        middle = time.process_time()
        search._play_turns(part._structs, streams, games, TurnLog.zeros())
        scoring, searching = scoring + middle - start, searching + time.process_time() - middle
    return scoring, searching


def foretold(match: arena.Results, nodes: int) -> list[str]:
    """For each band of best scores in a match's positions, their mean and the mean result."""
    rng, boards, results = np.random.default_rng(0), [], []
    for played in match.games:
        game = played.board(match.game)
        for _ in range(len(played.actions) - played.opening_length):
            game.pop()
            if rng.random() < POSITIONS_A_GAME / len(played.actions):
                boards.append(game.copy())
                results.append(2 * played.points(played.players[game.to_play]) - 1)
    best, results = np.nanmax(agents.score_actions(boards, nodes), axis=1), np.array(results)
    bands = np.digitize(best, BANDS)
    chosen = (bands == band for band in range(1, len(BANDS)))
    return [
        f"{best[it].mean():.2f}, {results[it].mean():.2f}" if it.any() else "-" for it in chosen
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="*", metavar="GAME", default=["gomoku", "jiu"])
    parser.add_argument("--positions", type=int, default=10_000, help="from `jiumoku dataset`")
    parser.add_argument("--games", type=int, default=200, help="in colour-swapped pairs")
    parser.add_argument("--nodes", type=int, default=2000, help="the opponent has a quarter")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    rival, calibration = f"alphabeta:nodes={options.nodes // 4},generation=1", []

    print("| Game | Positions a CPU-second | Cost, in searches | Score | W-D-L | Forfeits |")
    print("|---|--:|--:|--:|--:|--:|")
    for spec in options.specs:
        with tempfile.TemporaryDirectory() as folder:
            arena.dataset(spec, options.positions, folder, nodes=options.nodes, jobs=options.jobs)
            data = arena.Dataset(folder)
        scoring, searching = costs(data.positions(slice(None)), options.nodes)
        teacher = BestAction(options.nodes)
        match = arena.match(spec, teacher, rival, games=options.games, jobs=options.jobs)
        score = match.score()
        speed = f"{len(data) / scoring:,.0f} | {scoring / searching:.2f}"
        strength = f"{score.score:.1%} | {score.wins}-{score.draws}-{score.losses}"
        print(f"| {spec} | {speed} | {strength} | {score.forfeits} |", flush=True)
        calibration.append([spec, *foretold(match, options.nodes)])

    print(f"\n| Mean best score, mean result | {' | '.join(f'to {it:.2f}' for it in BANDS[1:])} |")
    print(f"|---|{'--:|' * (len(BANDS) - 1)}")
    for row in calibration:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
