"""The batch's speed as a multiple of another checkout's, such as a release's.

Each version has a process of its own, and they take turns at the same seeded games.
It fails if those games do not end alike.
"""

import argparse
import functools
import multiprocessing
import sys
import time
import types
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np


class Case(NamedTuple):
    game: str
    options: dict[str, Any]
    steps: int  # enough for whole games
    games: int = 1024


class Timing(NamedTuple):
    rate: float  # steps a second
    checksum: int = 0


SELF_PLAY, GREEDY = {"opponent": None}, {"opponent": "greedy"}
CASES = {
    "Gomoku self-play": Case("Gomoku", SELF_PLAY, 1500),
    "Renju self-play": Case("Gomoku", {**SELF_PLAY, "rule": "renju"}, 500),
    "Gomoku against the default opponent": Case("Gomoku", {}, 150),
    "Gomoku against `greedy`": Case("Gomoku", GREEDY, 150),
    "Gomoku against `tactical`": Case("Gomoku", {"opponent": "tactical"}, 300),
    "Jiu self-play": Case("Jiu", SELF_PLAY, 1000),
    "Jiu against the default opponent": Case("Jiu", {}, 600),
    "Jiu against `greedy`": Case("Jiu", GREEDY, 200, games=32),
}
THREADED = {
    "Gomoku self-play": Case("Gomoku", SELF_PLAY, 100, games=8192),
    "Gomoku against `greedy`": Case("Gomoku", GREEDY, 30, games=8192),
    "Jiu against the default opponent": Case("Jiu", {"skip_layout": True}, 30, games=8192),
}


def use_checkout(folder: Path) -> None:
    package = sys.modules["jiumoku"] = types.ModuleType("jiumoku")
    package.__path__ = [str(folder)]


def make_batch(case: Case, **options: Any) -> gymnasium.vector.VectorEnv:
    import jiumoku.envs  # noqa: F401  (only once the checkout is chosen)

    return gymnasium.make_vec(f"jiumoku/{case.game}-v0", case.games, **case.options, **options)


def play(case: Case, clock: Any = time.process_time, num_threads: int = 1) -> Timing:
    from jiumoku.envs import sample_actions

    envs, rng = make_batch(case, num_threads=num_threads), np.random.default_rng(0)
    observations, info = envs.reset(seed=0)
    start = clock()
    for _ in range(case.steps):
        observations, _, _, _, info = envs.step(sample_actions(info["action_mask"], rng))
    seconds = clock() - start
    envs.close()
    return Timing(case.games * case.steps / seconds, zlib.crc32(observations))


def copy_only(case: Case) -> Timing:
    observations, info = make_batch(case).reset()
    start = time.process_time()
    for _ in range(case.steps):
        observations.copy(), info["action_mask"].copy()
    return Timing(case.games * case.steps / (time.process_time() - start))


def median_rates(versions: list[ProcessPoolExecutor], jobs: list[Any], rounds: int) -> np.ndarray:
    """By job and version. The first round compiles, and is dropped."""
    rates = np.zeros((1 + rounds, len(jobs), len(versions)))
    for turn, job in np.ndindex(rates.shape[:2]):
        timings = [version.submit(jobs[job]).result() for version in versions]
        if len({timing.checksum for timing in timings}) > 1:
            raise SystemExit(f"the two versions play different games in {jobs[job].args[0]}")
        rates[turn, job] = [timing.rate for timing in timings]
    return np.median(rates[1:], axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="the folder that holds its envs/ and agents/")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", default="", help="rows whose name holds this")
    arguments = parser.parse_args()
    if not (arguments.checkout / "envs" / "__init__.py").is_file():
        parser.error(f"{arguments.checkout} is not a checkout of jiumoku")
    spawn, folders = (
        multiprocessing.get_context("spawn"),
        (Path(__file__).parents[1], arguments.checkout),
    )
    versions = [ProcessPoolExecutor(1, spawn, use_checkout, (it.absolute(),)) for it in folders]
    measure = functools.partial(median_rates, versions, rounds=arguments.rounds)

    print("| Measure | This | The other | Ratio |\n|---|--:|--:|--:|")

    def show(name: str, form: str, figures: np.ndarray) -> None:
        this, other = figures
        print(f"| {name} | {this:{form}} | {other:{form}} | {this / other:.2f} |", flush=True)

    for name, case in CASES.items():
        if arguments.only in (name := f"{name}, steps a CPU-second"):
            show(name, ",.0f", *measure([functools.partial(play, case)]))
    if arguments.only in (name := "Gomoku self-play, as a share of copying only"):
        case = CASES["Gomoku self-play"]
        playing, copying = measure([functools.partial(job, case) for job in (play, copy_only)])
        show(name, ".0%", playing / copying.max())  # one limit, as processes allocate unalike
    for name, case in THREADED.items():
        if arguments.only in (name := f"{name}, two threads over one"):
            jobs = [functools.partial(play, case, time.perf_counter, count) for count in (1, 2)]
            one, two = measure(jobs)
            show(name, ".2f", two / one)
    for version in versions:
        version.shutdown()


if __name__ == "__main__":
    main()
