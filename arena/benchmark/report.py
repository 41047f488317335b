"""`jiumoku benchmark DIR`: the page, the picture of the curves, and the files for a paper."""

import io
import zipfile
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np

from jiumoku.arena.benchmark.conclusion import conclude
from jiumoku.arena.benchmark.standings import Entry, Standings
from jiumoku.arena.benchmark.store import Run, read_runs
from jiumoku.arena.benchmark.tables import Tables, two_places
from jiumoku.arena.benchmark.tasks import TASKS, Task
from jiumoku.arena.report.figures import counted
from jiumoku.arena.report.page import Page
from jiumoku.arena.report.plot import Across, Mark, Plot
from jiumoku.arena.report.tables import encode_records
from jiumoku.arena.runs.folders import BENCHMARK
from jiumoku.arena.support.text import TO_ASCII
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.support.files import write_atomically
from jiumoku.envs.support.paths import FilePath, as_folder, kind_of, writable_file

OUTPUTS = tuple(
    f"benchmark{end}" for end in (".html", ".svg", ".csv", ".tex", "-scores.npz", "-curves.npz")
)


class BenchmarkResults:
    """What `compare_methods` found. Printing it gives the command's tables.

    Attributes:
        tasks: those that the folder has runs of, which the interquartile mean is across.
    """

    def __init__(self, standings: Standings) -> None:
        self._standings, self.tasks = standings, standings.tasks

    def summary(self) -> dict[str, Any]:
        """The figures as plain data, which is what `--json` prints."""
        return self._standings.summary()

    def arrays(self, curves: bool = False) -> dict[str, Array]:
        """What rliable takes: for each method that has finished all the `tasks`, (runs, tasks).

        A method with more seeds on one task than on another gives its first ones, here and in the
        interquartile mean.

        Args:
            curves: add a third axis, for the points of the schedule. A point with no record is NaN.
        """
        return self._standings.arrays(curves)

    def __repr__(self) -> str:
        scores = Tables(self._standings).scores.items()
        figures = ", ".join(f"{method} has IQM {row[-1].figure}" for method, row in scores)
        text = f"<BenchmarkResults on {', '.join(self.tasks)}: {figures or 'no run has finished'}>"
        return text.translate(TO_ASCII)

    def _repr_html_(self) -> str:
        return _page(self._standings, Tables(self._standings)).embed(str(self))

    def __str__(self) -> str:
        return "\n".join([*conclude(self._standings).lines(), "", Tables(self._standings).text()])


def compare_methods(folder: FilePath, *, out: FilePath | None = None) -> BenchmarkResults:
    """Set the methods in a folder beside the references, as `jiumoku benchmark` does.

    It writes `benchmark.html`, the curves as `benchmark.svg`, every record in `benchmark.csv`, the
    table as `benchmark.tex`, and the `arrays` as `benchmark-scores.npz` and `benchmark-curves.npz`.

    Args:
        folder: the `out` of some runs of `Benchmark`, which may lie at any depth.
        out: another folder for those files, which is made if need be.
    """
    if (kind := kind_of(folder := as_folder(folder))) != "folder":
        cause = f"it is a {kind}" if kind else "there is no such folder"
        raise ValueError(f"{folder} must be a folder of the benchmark's runs, but {cause}")
    if not (runs := [run for run in read_runs(folder) if run.records]):
        raise ValueError(
            f"{folder} holds no run of the benchmark: no {BENCHMARK.header_file} in it has a record"
        )
    standings, out = Standings(runs), folder if out is None else as_folder(out)
    out.mkdir(parents=True, exist_ok=True)
    html, svg, csv, tex, scores, curves = [writable_file(out / name) for name in OUTPUTS]
    tables = Tables(standings)
    page = _page(standings, tables)
    page.write(html)
    page.write(svg, "benchmark.svg")
    write_atomically(csv, encode_records(tables.records()))
    write_atomically(tex, tables.latex().encode())
    write_atomically(scores, _npz(standings.arrays()))
    write_atomically(curves, _npz(standings.arrays(curves=True)))
    return BenchmarkResults(standings)


def draw_run(run: Run, brief: str) -> str:
    """For a notebook: one run beside the references."""
    tables = Tables(standings := Standings([run]))
    facts = [f"seed {run.seed}", f"{run.steps:,} of {counted(run.budget, 'step')} recorded"]
    facts.append(f"latest score {two_places(run.records[-1].score)}")
    # It has no conclusion, which would overlook the method's other seeds.
    page = Page(
        f"{run.method} on {run.task}", None, facts, ["benchmark"], _shown(standings, tables)
    )
    return page.embed(f"{brief}\n\n{tables.text()}")


class _Spread(NamedTuple):
    """The seeds' mean, lowest and highest."""

    elo: float
    elo_low: float
    elo_high: float


def _page(standings: Standings, tables: Tables) -> Page:
    runs = sum(run.task in standings.tasks for _, run in standings.runs())
    facts = [
        counted(len(tables.key), "method"),
        counted(runs, "run"),
        f"version {version('jiumoku')}",
    ]
    values = _shown(standings, tables) | {"conclusion": conclude(standings)}
    return Page("The jiumoku benchmark", None, facts, ["conclusion", "benchmark"], values)


def _shown(standings: Standings, tables: Tables) -> dict[str, object]:
    methods = {method: standings.entries[method] for method in tables.key}
    return {"tables": tables, "plots": [_plot(TASKS[task], methods) for task in standings.tasks]}


def _plot(task: Task, methods: Mapping[str, Mapping[str, Entry]]) -> Plot:
    marks, unit = [], task.level_elo
    for line, (method, entries) in enumerate(methods.items()):
        if entry := entries.get(task.name):
            for steps, scores in zip(entry.runs[0].schedule, entry.curves.T, strict=True):
                if (known := scores[~np.isnan(scores)]).size:
                    name = f"{method} at {counted(steps, 'step')}: {two_places(known.mean())}"
                    spread = _Spread(*(unit * f(known) for f in (np.mean, np.min, np.max)))
                    marks.append(Mark(name, steps, spread, line))
    end = 1.02 * max((mark.x for mark in marks), default=task.budget)
    across = Across.linear("steps", end, "{:,}".format)
    return Plot(task.name, marks, across, from_random=True, unit=(f"level-{task.level}", unit))


def _npz(arrays: Mapping[str, Array]) -> bytes:
    """Not by `np.savez`, whose own keywords a method might be named after."""
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.save(member, array, allow_pickle=False)
    return data.getvalue()
