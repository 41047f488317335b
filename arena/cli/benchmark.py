"""The command that lists the benchmark's tasks, and compares the methods in a folder."""

import sys
from argparse import ArgumentParser, Namespace
from statistics import fmean
from typing import Any

from jiumoku import arena
from jiumoku.arena.cli.arguments import add_json, show
from jiumoku.arena.support.text import lined_up
from jiumoku.envs.support.paths import as_path


def add_benchmark(parser: ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group(required=True).add_argument
    choice("folder", nargs="?", metavar="DIR", help="of runs, from Benchmark or train --benchmark")
    choice("--list", action="store_true", help="show the tasks and the references' scores")
    files = "for the page, SVG, CSV, LaTeX table and rliable's arrays (default: DIR)"
    parser.add_argument("--out", metavar="DIR", help=files)
    add_json(parser)


def benchmark(arguments: Namespace) -> None:
    # These load scipy.stats, which every other command can start sooner without.
    from jiumoku.arena.benchmark.report import OUTPUTS
    from jiumoku.arena.benchmark.standings import list_tasks

    if arguments.list:
        if arguments.out is not None:
            raise ValueError("--list writes no files: leave out --out")
        show(arguments, list_tasks(), lambda found: _describe(found["tasks"]))
        return
    show(arguments, arena.compare_methods(arguments.folder, out=arguments.out))
    page = (
        as_path((arguments.folder if arguments.out is None else arguments.out) or ".") / OUTPUTS[0]
    )
    print(f"The page is in {page}, beside {', '.join(OUTPUTS[1:])}", file=sys.stderr)


def _describe(tasks: dict[str, Any]) -> str:
    methods = list(dict.fromkeys(name for task in tasks.values() for name in task["references"]))
    rows = [
        [name, task["game"], task["version"], f"{task['budget']:,}", task["level"]]
        + [_spread(task["references"].get(method)) for method in methods]
        for name, task in tasks.items()
    ]
    table = lined_up(["Task", "Game", "Version", "Steps", "Scores 1", *methods], rows)
    note = "A reference has the mean of its seeds' scores, then the lowest and the highest."
    return "\n".join([*table, "", note])


def _spread(scores: list[float] | None) -> str:
    return f"{fmean(scores):.2f} ({min(scores):.2f} to {max(scores):.2f})" if scores else "-"
