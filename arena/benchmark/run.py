"""One seed of one method on one task."""

import platform
import sys
import time
from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from jiumoku.arena.benchmark import evaluation
from jiumoku.arena.benchmark.batch import TaskBatch
from jiumoku.arena.benchmark.report import draw_run
from jiumoku.arena.benchmark.store import MAX_SEED, MAX_STEPS, BenchmarkRecord, Run, read_run
from jiumoku.arena.benchmark.tasks import TASKS
from jiumoku.arena.runs.folders import BENCHMARK
from jiumoku.envs.compiled.numba_internals import processor
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.players import name_of_agent
from jiumoku.envs.support.checks import one_of, whole_number
from jiumoku.envs.support.paths import FilePath, as_folder

_MOST_ENVIRONMENTS, _MOST_TEXT = 20, 300
_LIBRARIES = "numpy", "numba", "gymnasium", "torch", "jax", "stable_baselines3", "sb3_contrib"


class Benchmark:
    """One run of the benchmark: it counts a method's steps, and rates its player when due.

    Each record is on disk before `record` returns. The same arguments open the run again at its
    last record, so save your model at each one, or else call `resume_at(0)`.

    Args:
        task: "gomoku-9", "gomoku-15", "jiu-6" or "jiu-14".
        method: your name for it, of up to 100 characters.
        seed: of the batches and the evaluations. A result has five, such as 0 to 4.
        out: the folder for all your runs, which `jiumoku benchmark` reads.
        budget: steps in place of the task's. Such a run is marked as not standard.

    Attributes:
        task: its name. `method`, `seed` and `budget` are also as given.
        game: an empty board of the task's size and rules.
        folder: this run's own, inside `out`.
        schedule: the steps at which a record falls due. The last is the budget.
    """

    def __init__(
        self, task: str, method: str, seed: int = 0, *, out: FilePath, budget: int | None = None
    ) -> None:
        self._task = TASKS[one_of("task", task, TASKS)]
        self.task, self.method, self.game = task, method, self._task.empty()
        self.seed = whole_number("seed", seed, 0, MAX_SEED)
        budget = self._task.budget if budget is None else budget
        self.budget = whole_number("budget", budget, 1, MAX_STEPS)
        self.schedule = tuple(self._task.schedule(self.budget))
        run = Run(
            package_version=version("jiumoku"),
            task=self._task.name,
            task_version=self._task.version,
            method=method,
            seed=self.seed,
            budget=self.budget,
            schedule=list(self.schedule),
            level_elo=self._task.level_elo,
        )
        self.folder = as_folder(out).absolute() / run.folder_name()
        with BENCHMARK.claim(self.folder, run, read_run) as stored:
            self._run = stored or run
        self._on_disk, self._batches = self._run.records, 0
        self.resume_at(self._run.steps)

    @property
    def steps(self) -> int:
        """So far. A call of a batch's `step` adds its number of games."""
        return self._steps

    @property
    def simulations(self) -> int:
        """Those of training that have been given to `count`."""
        return self._simulations

    @property
    def records(self) -> tuple[BenchmarkRecord, ...]:
        """So far, in order of their steps."""
        return tuple(self._run.records)

    @property
    def is_due(self) -> bool:
        """Whether training has passed a point of the schedule since the last record."""
        return any(self._run.steps < point <= self._steps for point in self.schedule)

    @property
    def is_done(self) -> bool:
        """Whether the budget is spent. The run has a score once that is recorded."""
        return self._steps >= self.budget

    def make_vec(self, num_envs: int = 1, **options: Any) -> VectorEnv[Any, Array, Array]:
        """The task's batch, which counts its steps. Its first `reset` needs no seed.

        It never shows one of the evaluations' starts. A step that would lead to one is taken back,
        and truncates its episode.

        Args:
            num_envs: the number of games.
            options: those of `gymnasium.make_vec`, other than the size and rules. The `opponent`
                is a new mixed curriculum unless you give another, or None for self-play. The
                results name any that changes what is learned.
        """
        seed = np.random.default_rng([self.seed, self._steps, self._batches]).integers(2**62)
        batch = TaskBatch(self._task, self.count, self._note, int(seed), num_envs, **options)
        self._batches += 1
        return batch

    def count(self, steps: int = 0, simulations: int = 0) -> None:
        """Add what no batch of this run can see.

        Args:
            steps: actions that you played on boards of your own. Learn from none of the positions
                for which `is_held_out` is true.
            simulations: of any search in training. They mark the method as one that searches.
        """
        simulations = whole_number("simulations", simulations, 0, MAX_STEPS)
        self._steps += whole_number("steps", steps, 0, MAX_STEPS)
        self._simulations += simulations

    def is_held_out(self, observations: Array) -> Array:
        """Which positions are starts of the evaluations, in any rotation or reflection.

        Args:
            observations: (n, planes, rows, columns), each from the side of the seat to play.

        Returns:
            Booleans, (n,).
        """
        if (shape := np.shape(observations))[1:] != self.game.observation_shape:
            raise ValueError(
                f"observations must each be shaped {self.game.observation_shape}, not {shape[1:]}"
            )
        return self._task.is_held_out(np.asarray(observations))

    def record(self, player: object, *, simulations: int | None = None) -> BenchmarkRecord:
        """Rate a player at the present `steps`, and at the end of the budget try its skills.

        It plays in this process. An illegal action loses a game, and any other error is raised. A
        second record at the same steps replaces the first.

        Args:
            player: a spec, an agent, or a policy function of an observation and an action mask.
            simulations: for each action, if it has a search of your own. Ours are recognised.
        """
        task, start = self._task, time.process_time()
        if simulations is not None:
            simulations = whole_number("simulations", simulations, 0, MAX_STEPS)
        earlier = [record for record in self._run.records if record.steps < self._steps]
        with evaluation.entered(player) as candidate:
            games = task.final_games if self.is_done else task.early_games
            rating = evaluation.rate(task, candidate, games, [self.seed, self._steps])
            skills = evaluation.try_skills(task, candidate, self.seed) if self.is_done else {}
        self._evaluation_seconds += time.process_time() - start
        searches, simulations = (True, simulations) if simulations else candidate.search()
        record = BenchmarkRecord(
            steps=self._steps,
            simulations=self._simulations,
            score=rating.elo / self._run.level_elo,
            elo=rating.elo,
            elo_low=rating.elo_low,
            elo_high=rating.elo_high,
            consistent=bool(rating.consistent),
            games=rating.games,
            forfeits=rating.forfeits,
            player=candidate.name,
            player_searches=searches,
            player_simulations=simulations,
            skills=skills,
            cpu_seconds=round(time.process_time() - self._cpu_at_zero, 2),
            evaluation_seconds=round(self._evaluation_seconds, 2),
        )
        self._write(replace(self._run, records=[*earlier, record], setup=_setup()))
        return record

    def resume_at(self, steps: int) -> None:
        """Go on from a checkpoint that is not of the last record, or with 0 begin again.

        Later records stay on disk until the next one is made. A finished run cannot go back.

        Args:
            steps: that the checkpoint had taken.
        """
        steps = whole_number("steps", steps, 0, MAX_STEPS)
        if (final := self._run.final) and steps < final.steps:
            raise ValueError(
                f"seed {self.seed} of {self.method!r} has finished {self.task}: choose another "
                f"seed or name, or delete {self.folder}"
            )
        kept = [record for record in self._run.records if record.steps <= steps]
        self._run, self._steps = replace(self._run, records=kept), steps
        self._simulations = kept[-1].simulations if kept else 0
        self._evaluation_seconds = kept[-1].evaluation_seconds if kept else 0.0
        self._cpu_at_zero = time.process_time() - (kept[-1].cpu_seconds if kept else 0)
        self._resumed_at = steps

    def __repr__(self) -> str:
        score = "".join(f", latest score {last.score:z.2f}" for last in self._run.records[-1:])
        return (
            f"<Benchmark of {self.method!r} on {self.task}, seed {self.seed}: "
            f"{self._steps:,} of {self.budget:,} steps{score}>"
        )

    def _repr_html_(self) -> str | None:
        return draw_run(self._run, repr(self)) if self._run.records else None

    def _note(self, **options: object) -> None:
        environment = ", ".join(f"{name}={_told(value)}" for name, value in options.items())
        named = dict.fromkeys([*self._run.environments, environment[:_MOST_TEXT]])
        self._run = replace(self._run, environments=list(named)[:_MOST_ENVIRONMENTS])

    def _write(self, run: Run) -> None:
        with BENCHMARK.claim(self.folder, run, read_run) as stored:
            if stored and stored.records != self._on_disk:
                raise ValueError(
                    f"another run has written to {self.folder}: give each its own seed"
                )
            BENCHMARK.write_header(self.folder, run)
        self._run, self._on_disk = run, run.records


def _setup() -> dict[str, str]:
    """What a repeat depends on, of the libraries in use. Nothing in it names a host or a user."""
    found = {name: getattr(sys.modules.get(name), "__version__", None) for name in _LIBRARIES}
    return {
        "processor": f"{platform.machine()} {processor()[0]}",
        "system": platform.system(),
        "python": platform.python_version(),
    } | {name: str(release) for name, release in found.items() if release}


def _told(value: object) -> str:
    """An option in words that are the same for every seed."""
    if isinstance(value, list | tuple | Mapping):
        return "+".join(dict.fromkeys(map(_told, value)))
    return str(value) if isinstance(value, str | int | float | None) else name_of_agent(value)
