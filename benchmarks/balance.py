"""Black's score between equal engines, from the balanced openings or the generated ones.

python benchmarks/balance.py gomoku gomoku:rule=renju jiu --nodes 10000 --games 200
"""

import argparse

import numpy as np

from jiumoku import arena

GAMES = ["gomoku", "gomoku:rule=standard", "gomoku:rule=renju", "jiu"]
# The search is nearly deterministic, so with the very same limit a pair would be one game twice.
RIVALS_NODES = 1.2


def measure(game: str, arguments: argparse.Namespace) -> str:
    limits = arguments.nodes, round(RIVALS_NODES * arguments.nodes)
    weights = f",weights={arguments.weights}" if arguments.weights else ""
    results = arena.match(
        game,
        *(f"alphabeta:nodes={nodes}{weights}" for nodes in limits),
        starts=None if arguments.generated else arguments.starts,
        games=arguments.games,
        seed=arguments.seed,
        jobs=arguments.jobs,
    )
    black = results.game.colours.index("black")
    points = [0.5 if it.winner is None else it.winner == black for it in results.games]
    pairs = np.reshape(points, (-1, 2))
    margin = 1.96 * pairs.mean(axis=1).std() / np.sqrt(len(pairs))
    decided = pairs[(pairs != 0.5).all(axis=1)]
    one_sided = f"{(decided[:, 0] == decided[:, 1]).mean():.0%}" if len(decided) else "-"
    score = results.score()
    return (
        f"| {game} | {pairs.mean():.1%} ± {100 * margin:.1f} | {score.draws} | {one_sided} "
        f"| {score.distinct_games} | {score.forfeits + score.opponent_forfeits} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("boards", metavar="GAME", nargs="*", default=GAMES)
    add("--starts", default="balanced", help="a shipped set or a file")
    add("--generated", action="store_true", help="use the arena's default openings instead")
    add("--nodes", type=int, default=10_000)
    add("--weights", help="such as fitted, for the classical engine")
    add("--games", type=int, default=200)
    add("--seed", type=int, default=0)
    add("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    print("| Game | Black's score | Draws | One colour wins both | Distinct games | Forfeits |")
    print("|---|--:|--:|--:|--:|--:|")
    for game in arguments.boards:
        print(measure(game, arguments), flush=True)


if __name__ == "__main__":
    main()
