"""Make the benchmark's reference runs: five seeds of MaskablePPO and of `train`, on each task.

Run it again to resume. Each run has one thread from its first step to its last, so on one kind of
CPU it gives the same records however it is scheduled. It needs the sb3 and train extras.
"""

import argparse
import math
import sys
import tempfile
import traceback
from pathlib import Path
from typing import NamedTuple

from jiumoku import arena
from jiumoku.arena.benchmark.store import REFERENCES, Run, read_run, read_runs
from jiumoku.arena.benchmark.tasks import SEEDS, TASKS
from jiumoku.arena.runs.folders import BENCHMARK
from jiumoku.arena.runs.workers import BACKENDS, Host, Placement, play_all, start_workers
from jiumoku.envs.compiled.linking import cores

GAMES_AT_ONCE = 64


def maskable_ppo(run: arena.Benchmark) -> None:
    """The settings of examples/train_sb3.py, with more epochs, as steps are what is short."""
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.utils import LinearSchedule

    from jiumoku.arena.sb3 import BenchmarkCallback
    from jiumoku.envs.sb3 import BatchVecEnv, ConvPolicy, LinePolicy

    if run.game.traits.has_captures:
        # Discounted or larger, the price of a long lead would drown that of a capture.
        envs = BatchVecEnv(run, GAMES_AT_ONCE, shaping=round(2 / math.prod(run.game.size), 3))
        policy, network, rate = ConvPolicy, {"layers": 3, "hints": True}, 3e-3
        settings = {"gamma": 0.9, "ent_coef": 0.02, "batch_size": 128}
    else:
        envs, policy, network, rate = BatchVecEnv(run, GAMES_AT_ONCE), LinePolicy, {}, 5e-3
        settings = {"gamma": 0.85, "ent_coef": 0.01, "batch_size": 256}
    settings |= {"n_steps": 16, "n_epochs": 4, "gae_lambda": 0.8}
    rates = LinearSchedule(rate, 0, end_fraction=1)
    seed = GAMES_AT_ONCE * run.seed  # game n gets this plus n, and no two runs may share one
    model = MaskablePPO(
        policy, envs, rates, policy_kwargs=network, seed=seed, device="cpu", **settings
    )
    model.learn(run.budget, BenchmarkCallback(run))


def train(run: arena.Benchmark) -> None:
    with tempfile.TemporaryDirectory() as folder:
        arena.train(run.game, folder, benchmark=run, device="cpu", jobs=1)


METHODS = {"reference-ppo": maskable_ppo, "reference-train": train}


class Job(NamedTuple):
    task: str
    method: str
    seed: int
    budget: int


class Runner(Host):
    """It sends each run back whole, so a cluster needs no shared folder."""

    def play(self, job: Job) -> Run | str:
        """Or why it failed, since an error would end the other workers' runs too."""
        import torch

        torch.set_num_threads(1)
        with tempfile.TemporaryDirectory() as out:
            run = arena.Benchmark(job.task, job.method, job.seed, out=out, budget=job.budget)
            try:
                METHODS[job.method](run)
            except Exception:
                return f"{run.folder.name} failed. {traceback.format_exc()}"
            return read_run(run.folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, default=REFERENCES, help="(default: where the package ships them)")
    add("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    add("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    add("--seeds", nargs="+", type=int, default=range(SEEDS))
    add("--budget", type=int, help="in place of each task's, for a trial")
    add("--jobs", type=int, help="runs at a time (default: one a CPU)")
    add("--backend", choices=BACKENDS, default="local")
    add("--address", help="of a Ray cluster (default: start a local one)")
    given = parser.parse_args()
    if given.out == REFERENCES and (given.budget or not set(given.seeds) <= set(range(SEEDS))):
        parser.error("another budget or seed is not for shipping: give --out")

    done = [
        Job(run.task, run.method, run.seed, run.budget)
        for run in read_runs(given.out)
        if run.final and run.task_version == TASKS[run.task].version
    ]
    # Seed by seed, so that a part of the work already has every task and method.
    wanted = dict.fromkeys(
        Job(task, method, seed, given.budget or TASKS[task].budget)
        for seed in given.seeds
        for task in given.tasks
        for method in given.methods
    )
    jobs = [job for job in wanted if job not in done]
    print(f"{len(jobs)} of {len(wanted)} runs are left to make", flush=True)
    if not jobs:
        return
    count = given.jobs or (cores() if given.backend == "local" else None)
    failures = 0
    with start_workers(
        Placement(count, given.backend, given.address), len(jobs), Runner
    ) as workers:
        for run in play_all(workers, iter(jobs)):
            if isinstance(run, str):
                print(run, file=sys.stderr, flush=True)
                failures += 1
                continue
            (folder := given.out / run.folder_name()).mkdir(parents=True, exist_ok=True)
            BENCHMARK.write_header(folder, run)
            print(
                f"{folder.name}: {run.final.score:.3f} in {run.final.cpu_seconds:.0f} CPU-seconds, "
                f"of which {run.final.evaluation_seconds:.0f} to evaluate",
                flush=True,
            )
    if failures:
        sys.exit(f"{failures} of {len(jobs)} runs failed")


if __name__ == "__main__":
    main()
