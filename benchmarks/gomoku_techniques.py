"""What each technique of the classical Gomoku search is worth, and the tuning of its settings."""

import argparse
import dataclasses
import itertools
from collections.abc import Iterator

import numpy as np
from tqdm import tqdm

from jiumoku import agents
from jiumoku.agents.gomoku.search.pruning import TURN, Settings
from jiumoku.agents.search.scores import DECIDED
from jiumoku.arena.rating.statistics import elo_of, mean_score, score_interval
from jiumoku.arena.runs.openings import generate_openings
from jiumoku.envs import Gomoku
from jiumoku.envs.records import GameRecord

NEVER = 10**6
REDUCTIONS = [name for name in vars(Settings()) if name.endswith("_reduction")]
WITHOUT = {
    "fours at the leaves and the root": {"leaf_fours": 0, "root_fours": 0},
    "forced defences": {"forced_defences": 0},
    "threat extensions": {"block_cost": TURN, "defence_cost": TURN},
    "history, killers and counter-moves": dict.fromkeys(
        ("history_bonus", "history_slope", "killer_bonus", "counter_bonus"), 0
    ),
    "late-move reductions": dict.fromkeys(REDUCTIONS, 0),
    "late-move pruning": {"width": NEVER, "gap": NEVER},
    "futility pruning": {"futility_margin": NEVER, "threat_margin": NEVER},
    "razoring": {"razor_margin": NEVER},
    "aspiration windows": {"aspiration": NEVER},
}
# A setting that is 0 or beyond reach stands for a technique that the classical search lacks.
UNTUNED = ["leaf_fours", "root_fours", "forced_defences", "loss_width", "four_cost"]
UNTUNED += [name for name, value in vars(Settings()).items() if value == 0]
LONGEST_GAME = 110


def player(nodes: int, settings: Settings, weights: str = "fitted") -> agents.Agent:
    agent = agents.make(f"alphabeta:nodes={nodes},keep_table=true,weights={weights}")
    agent._engine_for(Gomoku()._structs).settings = settings.as_struct()
    return agent


def play(players: list[agents.Agent], opening: GameRecord, seed: int) -> float:
    """Black's points. To save time, a game ends when its mover has found a forced win."""
    game = opening.game()
    for agent in players:
        agent.reset(seed=seed)
    while not game.outcome() and len(game.history) < LONGEST_GAME:
        mover = game.to_play
        game.push(players[mover].act(game))
        if players[mover].last_search.score >= DECIDED:
            return 1 - mover
    return 0.5


def pair_points(one: agents.Agent, other: agents.Agent, opening: GameRecord, seed: int) -> float:
    return play([one, other], opening, seed) + 1 - play([other, one], opening, seed)


def compare(openings: list[GameRecord], nodes: int) -> None:
    rivals = {name: player(nodes, Settings(**changes)) for name, changes in WITHOUT.items()}
    rivals["the fitted weights"] = player(nodes, Settings(), "designed")
    print("| Without | Elo lost | 95% interval |\n|---|--:|--:|")
    for name, rival in rivals.items():
        full = player(nodes, Settings())
        points = [pair_points(full, rival, opening, seed) for seed, opening in enumerate(openings)]
        pairs = np.bincount((2 * np.array(points)).astype(int), minlength=5).tolist()
        elos = [elo_of(score) for score in (mean_score(pairs), *score_interval(pairs))]
        elo, low, high = ("unbounded" if elo is None else round(elo) for elo in elos)
        print(f"| {name} | {elo} | {low} to {high} |", flush=True)


def tune(openings: Iterator[GameRecord], pairs: int, nodes: int) -> None:
    """SPSA: nudge every setting at once, both ways, and move towards whichever way wins."""
    start = {name: value for name, value in vars(Settings()).items() if name not in UNTUNED}
    values, rng = np.array([*start.values()], float), np.random.default_rng(0)
    steps = np.maximum(0.4 * values, 1.2)

    def settings(values: np.ndarray) -> Settings:
        rounded = np.maximum(values + rng.random(len(values)), 1).astype(int).tolist()
        return Settings(**dict(zip(start, rounded, strict=True)))

    for seed in tqdm(range(pairs), unit="pair", disable=None):
        nudge = steps * rng.choice([-1, 1], len(values))
        more, less = (player(nodes, settings(values + way * nudge)) for way in (1, -1))
        rate = 0.04 * (1 - 0.8 * seed / pairs)
        values += rate * nudge * (pair_points(more, less, next(openings), seed) - 1)
    print(dataclasses.asdict(settings(values)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=150, help="of games, for each comparison")
    parser.add_argument("--nodes", type=int, default=10_000, help="for each move")
    parser.add_argument("--tune", action="store_true", help="look for better settings instead")
    arguments = parser.parse_args()
    openings = list(itertools.islice(generate_openings(Gomoku(), 0), arguments.pairs))
    if arguments.tune:
        tune(iter(openings), arguments.pairs, arguments.nodes)
    else:
        compare(openings, arguments.nodes)


if __name__ == "__main__":
    main()
