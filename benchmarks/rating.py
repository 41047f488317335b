"""Whether `rate` tells the truth about odd players, or with --sound about strong, sound ones.

Each is rated with several seeds, whose intervals should agree. An odd player's rating should be
flagged, or else predict its scores against the nearest opponents that are on no ladder.
"""

import argparse
import functools
import math
import statistics
import tempfile
from contextlib import ExitStack

import odd_players

from jiumoku import arena
from jiumoku.arena.benchmark.evaluation import entered
from jiumoku.arena.rating.statistics import score_of

FRESH = {
    "gomoku": [
        *(f"greedy:epsilon={share}" for share in (0.95, 0.9, 0.85, 0.7, 0.6, 0.4, 0.3, 0.1, 0)),
        *(f"mcts:simulations={count}" for count in (5, 60, 600)),
        "alphabeta:weights=designed,nodes=60",
    ],
    "jiu": [
        *(
            f"greedy:epsilon={share}"
            for share in (0.99, 0.97, 0.93, 0.88, 0.83, 0.75, 0.65, 0.5, 0.3, 0)
        ),
        "scripted:trick=mirror",
        "alphabeta:weights=designed,nodes=20",
    ],
}
SOUND = {
    "gomoku": [
        *(f"alphabeta:nodes={count}" for count in (60, 500, 2000)),
        "alphabeta:weights=designed,nodes=800",
        "alphabeta:weights=tuned,nodes=400",
        "alphabeta:weights=fitted,depth=4",
        "learned",
        "learned:network=distilled,simulations=8",
    ],
    "jiu": [
        *(f"alphabeta:nodes={count}" for count in (25, 200)),
        "alphabeta:weights=designed,nodes=60",
        "alphabeta:weights=tuned,nodes=150",
        "learned:network=distilled",
    ],
}
NEAREST, TOLERANCE, MATCH_GAMES, FRESH_GAMES = 3, 0.15, 200, 300
PLAYERS = {}  # the odd ones, by name


@functools.cache
def fresh_elos(game: str) -> dict[str, float]:
    return {spec: arena.rate(game, spec, games=FRESH_GAMES, seed=99).elo for spec in FRESH[game]}


@functools.cache
def score_against(game: str, name: str, spec: str) -> float:
    score = arena.match(game, PLAYERS[name], spec, games=MATCH_GAMES, seed=98).score()
    assert score.forfeits == score.opponent_forfeits == 0
    return score.score


def worst_miss(game: str, name: str, elo: float) -> float:
    elos = fresh_elos(game)
    nearest = sorted(elos, key=lambda spec: abs(elos[spec] - elo))[:NEAREST]
    return max(
        abs(score_against(game, name, spec) - score_of(elo - elos[spec])) for spec in nearest
    )


def ratings_of(game: str, player: object, seeds: range) -> list[tuple[float, float, float, bool]]:
    """The Elo, its limits, and whether it is flagged."""
    found = [arena.rate(game, player, seed=seed) for seed in seeds]
    assert not any(each.forfeits for each in found)
    return [
        (each.elo, each.elo_low or -math.inf, each.elo_high or math.inf, not each.consistent)
        for each in found
    ]


def odd_table(game: str, seeds: range) -> None:
    print("| Player | Elo | Shared by the intervals | Worst miss, by seed |\n|---|--:|--:|--:|")
    sharing = flagged = predicted = 0
    for name, player in PLAYERS.items():
        elos, lows, highs, flags = zip(*ratings_of(game, player, seeds), strict=True)
        misses = [
            None if flag else worst_miss(game, name, elo)
            for elo, flag in zip(elos, flags, strict=True)
        ]
        low, high = max(lows), min(highs)
        sharing, flagged = sharing + (low <= high), flagged + sum(flags)
        predicted += sum(miss is not None and miss <= TOLERANCE for miss in misses)
        cells = [
            name,
            f"{min(elos):.0f} to {max(elos):.0f}",
            f"{low:.0f} to {high:.0f}" if low <= high else "nothing",
            ", ".join("flagged" if miss is None else f"{100 * miss:.0f}" for miss in misses),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
    print(f"\nOf {len(PLAYERS)} players, {sharing} have intervals that share a point.")
    print(f"Of {len(PLAYERS) * len(seeds)} ratings, {flagged} are flagged, {predicted} predict.")


def sound_table(game: str, specs: list[str], seeds: range) -> None:
    margins, flagged, holding = [], 0, 0
    for spec in specs:
        found = ratings_of(game, spec, seeds)
        mean = statistics.mean(elo for elo, *_ in found)
        margins += [(high - low) / 2 for _, low, high, _ in found]
        flagged += sum(flag for *_, flag in found)
        holding += sum(low <= mean <= high for _, low, high, _ in found)
        shown = (f"{elo:.0f} ±{(high - low) / 2:.0f}{'*' * flag}" for elo, low, high, flag in found)
        print(f"{spec}: {', '.join(shown)}", flush=True)
    print(f"\nOf {len(margins)} ratings, {flagged} are flagged and {holding} hold their mean.")
    print(f"The median margin is {statistics.median(margins):.0f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=FRESH)
    parser.add_argument("specs", nargs="*", help="more players, such as sb3:path=model.zip")
    parser.add_argument("--sound", action="store_true", help="rate sound players instead")
    parser.add_argument("--seed", type=int, default=21, help="the first")
    parser.add_argument("--seeds", type=int, default=4, help="for each player")
    arguments = parser.parse_args()
    game, seeds = arguments.game, range(arguments.seed, arguments.seed + arguments.seeds)
    if arguments.sound:
        sound_table(game, SOUND[game] + arguments.specs, seeds)
        return
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        players = getattr(odd_players, game)(folder) | {spec: spec for spec in arguments.specs}
        # In this process, where a Python player is quicker.
        PLAYERS.update({name: stack.enter_context(entered(each)) for name, each in players.items()})
        odd_table(game, seeds)


if __name__ == "__main__":
    main()
