"""A run's folder, whose one file is replaced whole at each record, and the shipped references."""

import re
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from jiumoku.arena.benchmark.tasks import TASKS
from jiumoku.arena.runs.folders import BENCHMARK, from_fields
from jiumoku.envs.support.checks import one_of, whole_number

REFERENCES = Path(__file__).parent / "references"
MAX_NAME_LENGTH, MAX_RECORDS, MAX_STEPS, MAX_SEED = 100, 2000, 10**15, 2**63 - 1

Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Real = Annotated[float, Meta(ge=-1e15, le=1e15)]
Elo = Annotated[float, Meta(ge=-1e6, le=1e6)]


@dataclass(frozen=True)
class BenchmarkRecord:
    """One evaluation in a run of the benchmark.

    Attributes:
        steps: that training had taken, and its `simulations` of search.
        score: the `elo` over that of the task's level. Random play scores 0.
        elo: on the ladder, with the 95% limits `elo_low` and `elo_high`. A sweep leaves one None.
        consistent: whether one Elo explains the results.
        games: how many it played, of which it lost `forfeits` by an illegal action.
        player: its name.
        player_searches: whether it searched as it played, with so many `player_simulations` for
            an action, or None if its search is of another kind.
        skills: at the end of the budget, how many puzzles of each skill it solved, and tried.
        cpu_seconds: of this process for the run so far, of which `evaluation_seconds` went to
            the records.
    """

    steps: Count
    simulations: Count
    score: Annotated[float, Meta(ge=-100, le=100)]
    elo: Elo
    elo_low: Elo | None
    elo_high: Elo | None
    consistent: bool
    games: Count
    forfeits: Count
    player: str
    player_searches: bool
    player_simulations: Count | None
    skills: dict[str, tuple[Count, Count]]
    cpu_seconds: Real
    evaluation_seconds: Real


@dataclass(frozen=True)
class Run:
    package_version: str
    task: str
    task_version: str
    method: str
    seed: Count
    budget: int
    schedule: Annotated[list[Count], Meta(min_length=1, max_length=100)]
    level_elo: Annotated[float, Meta(ge=100, le=1e6)]
    """What scores 1."""
    environments: list[str] = field(default_factory=list, compare=False)
    """What it trained in, in words."""
    records: list[BenchmarkRecord] = field(default_factory=list, compare=False)
    setup: dict[str, str] = field(default_factory=dict, compare=False)
    """The processor and the libraries' versions, at the last record."""

    def __post_init__(self) -> None:
        one_of("task", self.task, TASKS)
        name = self.method
        is_text = isinstance(name, str) and name.isprintable() and name.strip()
        if not is_text or len(name) > MAX_NAME_LENGTH:
            raise ValueError(
                f"method must be a name of 1 to {MAX_NAME_LENGTH} printable characters, "
                f"not {name!r:.200}"
            )
        if not re.fullmatch(r"[0-9.]{1,20}", self.task_version):
            raise ValueError(f"task_version must be such as '1.3', not {self.task_version!r:.99}")
        if whole_number("budget", self.budget, 1, MAX_STEPS) != self.schedule[-1]:
            raise ValueError("the schedule must end at the budget")
        if len(self.records) > MAX_RECORDS:
            raise ValueError(f"a run may have at most {MAX_RECORDS:,} records")
        for steps in (self.schedule, [record.steps for record in self.records]):
            if steps != sorted(set(steps)):
                raise ValueError("the schedule and the records must be in order of their steps")

    @property
    def steps(self) -> int:
        return self.records[-1].steps if self.records else 0

    @property
    def final(self) -> BenchmarkRecord | None:
        """The record that counts: the first at the end of the budget."""
        return self.answers()[-1]

    def answers(self) -> list[BenchmarkRecord | None]:
        """For each point of the schedule, the first record from there to the next."""
        ends = [*self.schedule[1:], float("inf")]
        return [
            next((record for record in self.records if start <= record.steps < end), None)
            for start, end in zip(self.schedule, ends, strict=True)
        ]

    def folder_name(self) -> str:
        """Unlike any other run's, also where capitals make no difference."""
        name = re.sub(r"[^a-z0-9_-]", "_", self.method.lower())
        if name != self.method:
            name += f"-{sha256(self.method.encode()).hexdigest()[:6]}"
        budget = f"-budget{self.budget}" * (self.budget != TASKS[self.task].budget)
        return f"{name}-{self.task}-v{self.task_version}{budget}-seed{self.seed}"


def read_run(folder: Path) -> Run:
    return BENCHMARK.read_header(folder, lambda fields: from_fields(Run, fields))


def read_runs(folder: Path) -> list[Run]:
    """Those at any depth. A copy counts once."""
    found: dict[str, tuple[Path, Run]] = {}
    for file in sorted(folder.rglob(BENCHMARK.header_file)):
        run = read_run(file.parent)
        other, twin = found.setdefault(run.folder_name(), (file, run))
        if twin.records != run.records:
            raise ValueError(
                f"{other} and {file} are both seed {run.seed} of {run.method!r} on {run.task}: "
                "move one away"
            )
    return [run for _, run in found.values()]


def read_references() -> list[Run]:
    return read_runs(REFERENCES)
