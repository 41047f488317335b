"""The runs in a folder beside the references: each method's figures, and what marks them."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from jiumoku.arena.benchmark import statistics
from jiumoku.arena.benchmark.statistics import Estimate
from jiumoku.arena.benchmark.store import BenchmarkRecord, Run, read_references
from jiumoku.arena.benchmark.tasks import SEEDS, TASKS
from jiumoku.arena.report.figures import counted
from jiumoku.envs.compiled.structs import Array

MAX_METHODS = 50  # as every two are compared
_OVERRUN = 1.02  # of the budget, since a last rollout seldom ends on it


class Remark(NamedTuple):
    sign: str
    name: str
    text: str


@dataclass(frozen=True)
class Entry:
    """One method's runs on one task, all of one version and budget, in the order of their seeds."""

    runs: list[Run]

    @cached_property
    def finished(self) -> list[Run]:
        return [run for run in self.runs if run.final]

    @cached_property
    def finals(self) -> list[BenchmarkRecord]:
        return [final for run in self.runs if (final := run.final)]

    @property
    def scores(self) -> list[float]:
        return [final.score for final in self.finals]

    @property
    def score(self) -> Estimate:
        """One seed has the interval of its rating."""
        if len(self.finals) > 1:
            return statistics.mean(self.scores)
        (final,), unit = self.finals, self.finished[0].level_elo
        low, high = (None if elo is None else elo / unit for elo in (final.elo_low, final.elo_high))
        return Estimate(final.score, low, high)

    @property
    def curves(self) -> Array:
        """(runs, points of the schedule), of the finished runs if there are any. NaN is a gap."""
        answers = (run.answers() for run in self.finished or self.runs)
        return np.array([[each.score if each else np.nan for each in run] for run in answers])

    @property
    def skills(self) -> dict[str, tuple[int, int]]:
        """The puzzles solved and tried, by all the seeds."""
        totals: dict[str, tuple[int, int]] = {}
        for name, (solved, tried) in (pair for each in self.finals for pair in each.skills.items()):
            before = totals.get(name, (0, 0))
            totals[name] = before[0] + solved, before[1] + tried
        return totals

    @property
    def simulations(self) -> int:
        """Of a run's training, on average."""
        return round(sum(final.simulations for final in self.finals) / len(self.finals))

    @property
    def environments(self) -> list[str]:
        return list(dict.fromkeys(name for run in self.runs for name in run.environments))

    @cached_property
    def remarks(self) -> list[Remark]:
        stops = [f"seed {run.seed} at {run.steps:,} steps" for run in self.runs if not run.final]
        unfinished = [Remark("u", "unfinished", f"unfinished: {', '.join(stops)}")] * bool(stops)
        return [*(self._remarks() if self.finals else ()), *unfinished]

    @property
    def is_standard(self) -> bool:
        return bool(self.finals) and not {remark.sign for remark in self.remarks} & set("abc")

    def _remarks(self) -> Iterator[Remark]:
        run, finals = self.runs[0], self.finals
        task, most = TASKS[run.task], max(final.steps for final in finals)
        if len(finals) < SEEDS:
            yield Remark("a", "fewer_seeds", f"{counted(len(finals), 'seed')}, not {SEEDS}")
        if run.budget != task.budget or most > _OVERRUN * run.budget:
            steps = most if most > _OVERRUN * run.budget else run.budget
            yield Remark("b", "other_budget", f"{counted(steps, 'step')}, not {task.budget:,}")
        if run.task_version != task.version:
            yield Remark("c", "other_version", f"version {run.task_version}, not {task.version}")
        searches = [f"{self.simulations:,} simulations in training"] * bool(self.simulations)
        if any(final.player_searches for final in finals):
            each = max(final.player_simulations or 0 for final in finals)
            searches.append(f"{each:,} simulations an action in play" if each else "search in play")
        if searches:
            yield Remark("s", "searches", " and ".join(searches))
        if forfeits := sum(final.forfeits for final in finals):
            yield Remark("f", "forfeits", f"{counted(forfeits, 'game')} lost by an illegal action")

    def summary(self) -> dict[str, Any]:
        run, (score, low, high) = self.runs[0], self.score
        return {
            "seeds": len(self.finals),
            "score": score,
            "score_low": low,
            "score_high": high,
            "scores": self.scores,
            "elo": float(np.mean([final.elo for final in self.finals])),
            "budget": run.budget,
            "version": run.task_version,
            "standard": self.is_standard,
            "marks": [remark.name for remark in self.remarks],
            "simulations": self.simulations,
            "environments": self.environments,
            "skills": {name: solved / n for name, (solved, n) in self.skills.items() if n},
        }


class Improvement(NamedTuple):
    method: str
    over: str
    tasks: list[str]
    probability: Estimate


class Standings:
    """`entries` is by method and task. The `tasks` are those that the user has run."""

    def __init__(self, runs: list[Run]) -> None:
        shipped = read_references()
        self.tasks = [name for name in TASKS if any(run.task == name for run in runs)]
        self.references = _by_method(shipped, taken=())
        copies = [(run, run.records) for run in shipped]
        own = _by_method((run for run in runs if (run, run.records) not in copies), self.references)
        if len(own) > MAX_METHODS:
            raise ValueError(f"at most {MAX_METHODS} methods can be compared, not {len(own):,}")
        self.entries = own | self.references

    def summary(self) -> dict[str, Any]:
        return {
            "tasks": self.tasks,
            "references": list(self.references),
            "methods": {
                method: {task: entry.summary() for task, entry in entries.items()}
                for method, entries in self.scored.items()
            },
            "iqm": {method: _fields("score", found) for method, found in self.overall.items()},
            "improvements": [
                {"method": method, "over": over, "tasks": tasks} | _fields("probability", found)
                for method, over, tasks, found in self.improvements
            ],
            "unfinished": [
                {"method": method, "task": run.task, "seed": run.seed, "steps": run.steps}
                for method, run in self.runs()
                if not run.final
            ],
        }

    def arrays(self, curves: bool = False) -> dict[str, Array]:
        arrays = {}
        for method, entries in self.scored.items():
            if entries.keys() >= set(self.tasks):
                tables = [entries[task].curves for task in self.tasks]
                runs, points = np.min([table.shape for table in tables], axis=0)
                stacked = np.stack([table[:runs, -points:] for table in tables], axis=1)
                arrays[method] = stacked if curves else stacked[..., -1]
        return arrays

    def runs(self) -> Iterator[tuple[str, Run]]:
        for method, entries in self.entries.items():
            yield from ((method, run) for entry in entries.values() for run in entry.runs)

    @cached_property
    def scored(self) -> dict[str, dict[str, Entry]]:
        """Without the entries that have no finished run."""
        return {
            method: scored
            for method, entries in self.entries.items()
            if (scored := {task: entry for task, entry in entries.items() if entry.finals})
        }

    @cached_property
    def overall(self) -> dict[str, Estimate]:
        return {name: statistics.interquartile_mean(each) for name, each in self.arrays().items()}

    @cached_property
    def improvements(self) -> list[Improvement]:
        """For every two methods, over the tasks that both have finished."""
        found = []
        for (method, ours), (over, theirs) in itertools.combinations(self.scored.items(), 2):
            if tasks := [task for task in self.tasks if task in ours and task in theirs]:
                scores = ([entries[task].scores for task in tasks] for entries in (ours, theirs))
                chance = statistics.probability_of_improvement(*scores)
                found.append(Improvement(method, over, tasks, chance))
        return found


def list_tasks() -> dict[str, Any]:
    """What `--list --json` prints."""
    references = _by_method(read_references(), taken=())
    return {
        "tasks": {
            name: {
                "game": task.game,
                "budget": task.budget,
                "version": task.version,
                "level": f"level-{task.level}",
                "level_elo": task.level_elo,
                "schedule": task.schedule(task.budget),
                "references": {
                    method: entries[name].scores
                    for method, entries in references.items()
                    if name in entries
                },
            }
            for name, task in TASKS.items()
        }
    }


def _by_method(runs: Iterable[Run], taken: Iterable[str]) -> dict[str, dict[str, Entry]]:
    """Two budgets or versions are never pooled: the nearer to the task's keeps the name."""
    groups: dict[tuple[str, str, str, int], list[Run]] = defaultdict(list)
    for run in sorted(runs, key=_nearest_first):
        groups[run.method, run.task, run.task_version, run.budget].append(run)
    methods: dict[str, dict[str, Entry]] = defaultdict(dict)
    for (name, task, version, budget), group in groups.items():
        while name in taken:
            name += " (yours)"
        while task in methods.get(name, ()):
            name += f" (version {version}, {counted(budget, 'step')})"
        methods[name][task] = Entry(group)
    return dict(methods)


def _nearest_first(run: Run) -> tuple[object, ...]:
    task = TASKS[run.task]
    is_other = run.task_version != task.version, run.budget != task.budget
    return run.method, list(TASKS).index(run.task), is_other, -run.budget, run.seed


def _fields(name: str, estimate: Estimate) -> dict[str, float | None]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))
