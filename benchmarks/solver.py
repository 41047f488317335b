"""The solver: the forced wins that it proves, its reach in Jiu, and its worth to `alphabeta`."""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

from jiumoku import agents, arena
from jiumoku.envs import Game, Gomoku, Jiu

ANALYSIS_NODES = 200_000  # as `jiumoku analyse` has
TURNS_BEFORE_THE_END = range(1, 7)


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_head(*names: str) -> None:
    print_row(*names)
    print(f"|---|{'--:|' * (len(names) - 1)}")


def read_wins(file: Path) -> list[tuple[Game, int]]:
    """Each position, and its winner."""
    wins: list[tuple[Game, int]] = []
    for case in map(json.loads, file.read_text().splitlines()):
        game = Gomoku(rule=case["rule"])
        for move in case["moves"].split():
            game.push_turn(move)
        wins.append((game, game.to_play if case["plies"] > 0 else 1 - game.to_play))
    return wins


def seen_by_analysis(game: Game) -> int | None:
    agent = agents.make(f"alphabeta:nodes={ANALYSIS_NODES},generation=1", seed=0)
    ends_in = agent.analyse(game).ends_in
    return None if ends_in is None else game.to_play if ends_in > 0 else 1 - game.to_play


def forced_wins(options: argparse.Namespace) -> None:
    wins = read_wins(options.file)
    budgets = [max(1, options.nodes // part) for part in (100, 10, 1)]
    print_head("Rule", "Positions", *(f"{it:,} nodes" for it in budgets), "`analyse`", "Wrong")
    for rule in sorted({game.options["rule"] for game, _ in wins}):
        cases = [(game, winner) for game, winner in wins if game.options["rule"] == rule]
        found, wrong = Counter[int](), 0
        for game, winner in cases:
            proof, answers = None, []
            for nodes in budgets:  # a larger budget would begin with the same search
                proof = proof or agents.solve(game, nodes)
                answers.append(proof and proof.winner)
            answers.append(seen_by_analysis(game))
            found.update(column for column, answer in enumerate(answers) if answer == winner)
            wrong += 1 - winner in answers
        shares = (f"{found[column] / len(cases):.1%}" for column in range(len(budgets) + 1))
        print_row(rule, len(cases), *shares, wrong)


def jiu_endings(options: argparse.Namespace) -> None:
    """Positions so many turns before the end of games that the engine won against itself."""
    print_head("Jiu", "Games", *(f"{it} before" for it in TURNS_BEFORE_THE_END), "CPU-s a call")
    for size in options.sizes:
        proved, games, seconds = Counter[int](), 0, 0.0
        for seed in range(options.endings):
            game, player = Jiu(size), agents.make("alphabeta:nodes=500,weights=fitted", seed=seed)
            while not (outcome := game.outcome()):
                game.push(player.act(game))
            if outcome.winner is None:
                continue
            games, end, start = games + 1, game.turn_count, time.process_time()
            for turns in TURNS_BEFORE_THE_END:
                while game.turn_count > end - turns or game.is_mid_turn():
                    game.pop()
                proved[turns] += agents.solve(game, options.nodes) is not None
            seconds += time.process_time() - start
        each = seconds / max(1, games * len(TURNS_BEFORE_THE_END))
        print_row(f"{size} x {size}", games, *map(proved.get, TURNS_BEFORE_THE_END), f"{each:.2f}")


def worth(options: argparse.Namespace) -> None:
    print_head("Game", "Limit", "Games", "Score (95% interval)", "Time a turn", "Forfeits")
    player, rival = (f"alphabeta:{options.limit},solver={it}" for it in ("true", "false"))
    for spec in options.specs:
        score = arena.match(spec, player, rival, games=options.games, jobs=options.jobs).score()
        interval = f"{score.score:.1%} ({score.score_low:.1%} to {score.score_high:.1%})"
        ratio = (score.seconds_per_turn or 0) / (score.opponent_seconds_per_turn or 1)
        forfeits = score.forfeits + score.opponent_forfeits
        print_row(spec, options.limit, score.games, interval, f"{ratio:.2f}", forfeits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tables = parser.add_subparsers(required=True)
    wins = tables.add_parser("wins", help="Gomoku positions whose winner is known")
    wins.add_argument("file", type=Path, help="JSON lines: rule, moves, plies (negative if lost)")
    wins.set_defaults(table=forced_wins)
    jiu = tables.add_parser("jiu", help="the ends of Jiu games")
    jiu.add_argument("--sizes", type=int, nargs="+", default=[8, 14])
    jiu.add_argument("--endings", type=int, default=10)
    jiu.set_defaults(table=jiu_endings)
    for table in (wins, jiu):
        table.add_argument("--nodes", type=int, default=1_000_000)
    match = tables.add_parser("match", help="alphabeta with the solver, against itself without")
    match.add_argument("specs", nargs="*", metavar="GAME", default=["gomoku", "gomoku:rule=renju"])
    match.add_argument("--limit", default="nodes=20000", help="or seconds=S")
    match.add_argument("--games", type=int, default=200, help="in colour-swapped pairs")
    match.add_argument("--jobs", type=int, default=1)
    match.set_defaults(table=worth)
    options = parser.parse_args()
    options.table(options)


if __name__ == "__main__":
    main()
