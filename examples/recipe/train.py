"""Train a network for either game: first on the search's choices, then by PPO.

Needs PyTorch. The same command resumes a run that was stopped. The folder gets network.npz, which
plays as learned:path=FOLDER/network.npz, and log.csv, its rating on the ladder as it learned.
"""

import argparse
import copy
import os
import shlex
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import AcquireReturnProxy, FileLock, SoftFileLock, Timeout
from imitation import Imitation
from learner import DEVICE, Learner, Policy
from ppo import STONE_REWARD, Ppo
from progress import Progress

from jiumoku import agents, arena

CHECKPOINT_SECONDS = 20
PAST_VERSIONS = 2
# Imitation spreads its bets, and its samples play far worse than its likeliest actions. PPO
# improves what it samples, so it starts from a bolder policy.
SHARPENING = 2.5


def between(low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= (value := type(low)(text)) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low:g} to {high:g}, not {text}")
        return value

    return number


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)

    def option(name: str, default: float, low: float, high: float, meaning: str) -> None:
        meaning = f"{meaning} (default: {default})"
        parser.add_argument(name, type=between(low, high), default=default, help=meaning)

    parser.add_argument("game", help="a spec, such as gomoku, gomoku:size=9,rule=renju or jiu")
    parser.add_argument("--out", required=True, help="the run's folder")
    option("--minutes", 2.0, 0.001, 1e6, "of training; the ratings take extra")
    option("--ppo-share", 0.3, 0.0, 0.99, "of those minutes")
    option("--channels", 32, 1, 256, "the network's width")
    option("--blocks", 3, 0, 40, "its depth, in residual blocks")
    option("--nodes", 200, 1, 10**9, "of the search that teaches")
    option("--ratings", 2, 1, 1000, "in each stage")
    option("--rating-games", 40, 10, 10**5, "for each rating; even")
    option("--seed", 0, 0, 2**31, "of the first weights and the games")
    arguments = parser.parse_args()
    if arguments.rating_games % 2:
        parser.error("--rating-games must be even, as games are played in pairs")
    if not arguments.out:
        print(f"warning: --out is empty, so {Path.cwd()} is used", file=sys.stderr)
    arguments.out = Path(os.path.expanduser(arguments.out))  # noqa: PTH111 (pathlib fails on "~x")
    return arguments


def spec_of(file: Path) -> str:
    quote = "" if "," not in str(file) else "'" if '"' in str(file) else '"'
    return f"learned:path={quote}{file}{quote}"


class Run:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments, self.game = arguments, arena.make_game(arguments.game)
        torch.manual_seed(arguments.seed)
        self.learner = Learner(Policy(self.game, arguments.channels, arguments.blocks))
        settings = vars(arguments) | {"game": repr(self.game), "out": None}
        self.progress = Progress(arguments.out, settings, self.learner)
        self.rng = np.random.default_rng([arguments.seed, self.progress.spent["positions"]])

    def imitate(self, seconds: float) -> None:
        stage = Imitation(self.game, self.learner, self.arguments.nodes, self.rng)
        for until in self.ratings_due("imitation", 0, seconds):
            self.train(stage, 0, until, seconds)
            if until == seconds:
                self.learner.policy.sharpen(SHARPENING)
            self.rate("imitation", "imitation.npz", "network.npz")

    def reinforce(self, start: float, end: float) -> None:
        stage = Ppo(self.game, self.learner, self.opponents(), self.rng)
        for until in self.ratings_due("ppo", start, end):
            self.train(stage, start, until, end)
            self.rate("ppo", "network.npz")
            stage.envs.set_opponent(self.opponents())

    def ratings_due(self, name: str, start: float, end: float) -> list[float]:
        """The seconds of training at which a stage has still to be rated."""
        done = sum(row["stage"] == name for row in self.progress.ratings)
        return np.linspace(start, end, self.arguments.ratings + 1)[1 + done :].tolist()

    def train(self, stage: Imitation | Ppo, start: float, until: float, end: float) -> None:
        """Part of a stage that runs from `start` to `end`: at least one step."""
        spent = self.progress.spent
        while True:
            clock, cpu_clock = time.monotonic(), time.process_time()
            spent["positions"] += stage.step(min((spent["seconds"] - start) / (end - start), 1))
            spent["seconds"] += time.monotonic() - clock
            spent["cpu_seconds"] += time.process_time() - cpu_clock
            if spent["seconds"] >= until:
                return
            if time.monotonic() - self.progress.saved_at > CHECKPOINT_SECONDS:
                self.progress.save()

    def rate(self, stage: str, *names: str) -> None:
        """Write the network under those names, place it on the ladder, and keep it as a rival."""
        progress, policy = self.progress, self.learner.policy
        stone_value = STONE_REWARD[type(self.game)] if stage == "ppo" else 0
        for name in names:
            file = self.arguments.out / name
            agents.save_network(file, self.game, policy.network, stone_value=stone_value)
        spec = spec_of(self.arguments.out / names[0])
        seed = int(self.rng.integers(2**31))
        rating = arena.rate(self.game, spec, games=self.arguments.rating_games, seed=seed)
        row = progress.spent | {key: getattr(rating, key) for key in ("elo", "elo_low", "elo_high")}
        row = {key: None if value is None else round(value) for key, value in row.items()}
        progress.ratings.append({"stage": stage, **row, "level": rating.level})
        progress.past_versions.append(copy.deepcopy(policy.state_dict()))
        del progress.past_versions[:-PAST_VERSIONS]
        progress.save()
        if rating.caveat and len(progress.ratings) == 1:
            print(rating.caveat)
        limits = ("?" if row[key] is None else row[key] for key in ("elo_low", "elo_high"))
        elo = "{} Elo (95%: {} to {})".format(row["elo"], *limits)
        print(f"{stage}, {row['seconds']} s: {elo}, near {rating.level}", flush=True)

    def opponents(self) -> list[Any]:
        """The level that the learner is nearest to, the one above, and its own past versions."""
        levels = [level.name for level in agents.ladder(self.game)]
        nearest = levels.index(self.progress.ratings[-1]["level"])
        pool: list[Any] = levels[nearest : nearest + 2]
        for parameters in self.progress.past_versions:
            rival = copy.deepcopy(self.learner.policy)
            rival.load_state_dict(parameters)
            pool.append(agents.from_policy(rival.sample, batched=True))
        return pool


def locked(folder: Path) -> AcquireReturnProxy:
    """Where the file system has no locks, a file marks the folder. Delete it after a kill."""
    try:
        return FileLock(folder / ".lock", timeout=0).acquire()
    except Timeout:
        raise
    except (OSError, NotImplementedError):
        return SoftFileLock(folder / ".in-use", timeout=0).acquire()


def main() -> None:
    arguments = parse_arguments()
    arena.make_game(arguments.game)  # before a folder is made for a misspelt one
    arguments.out.mkdir(parents=True, exist_ok=True)
    with locked(arguments.out):
        run, total = Run(arguments), 60 * arguments.minutes
        done = run.progress.spent["seconds"]
        print(f"Training on {DEVICE}: {done:.0f} of {total:.0f} s done", flush=True)
        switch = total * (1 - arguments.ppo_share)
        run.imitate(switch)
        if switch < total:
            run.reinforce(switch, total)
    print(f"Play it as {shlex.quote(spec_of(arguments.out / 'network.npz'))}")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("\nStopped. The same command resumes from the last checkpoint.")
    except Timeout as busy:
        sys.exit(f"error: another run is writing to that folder, and holds {busy.lock_file}")
    except (ValueError, OSError) as error:
        sys.exit(f"error: {error}")
