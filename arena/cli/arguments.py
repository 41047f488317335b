"""What several commands share: their flags, the check of their outputs, and their printing."""

import json
import sys
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from jiumoku.arena.runs.folders import MATCH, check_not_of_run
from jiumoku.arena.runs.players import files_of
from jiumoku.arena.runs.running import REPORT_FILE
from jiumoku.arena.runs.workers import BACKENDS
from jiumoku.envs.support.paths import (
    FilePath,
    as_path,
    check_not_input,
    is_same,
    real_path,
    writable_file,
)

GAME_HELP = "gomoku or jiu, with any options: gomoku:size=9,rule=renju"
PLAYER_HELP = "a spec, such as level-5 or python:target=MODULE:NAME; jiumoku agents lists them"


def add_number(
    parser: ArgumentParser, flag: str, default: int, text: str, metavar: str = "N"
) -> None:
    text = f"{text} (default: {default})"
    parser.add_argument(flag, type=int, default=default, metavar=metavar, help=text)


def add_timeout(parser: ArgumentParser) -> None:
    text = "for a Python player's action (default: 60, or for a language model no limit)"
    parser.add_argument("--timeout", type=float, metavar="S", help=text)


def add_reading_flags(parser: ArgumentParser, games: str) -> None:
    text = f"leave out those of {games} that cannot be read, and list them"
    parser.add_argument("--skip-bad", action="store_true", help=text)
    text = f"of {games}, such as gbk or cp1252 (default: as declared, or detected)"
    parser.add_argument("--encoding", metavar="NAME", help=text)


def add_record_flags(parser: ArgumentParser, number_help: str) -> None:
    text = "what the file does not say, such as jiu or gomoku:rule=renju"
    parser.add_argument("--game", metavar="GAME", help=text)
    parser.add_argument("--number", type=int, metavar="N", help=number_help)
    add_reading_flags(parser, "the file's games")


def add_worker_flags(parser: ArgumentParser, default_jobs: str = "1; on Ray, one a CPU") -> None:
    add = parser.add_argument
    add("--jobs", type=int, metavar="J", help=f"games at a time (default: {default_jobs})")
    add("--backend", choices=BACKENDS, default="local", help="where the games run (default: local)")
    add("--address", help="of a Ray cluster (default: start a local one)")


def add_report_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--report", metavar="FILE", help="write the HTML report here")


def add_json(parser: ArgumentParser, printed: str = "the figures") -> None:
    parser.add_argument("--json", action="store_true", help=f"print {printed} as JSON")


def keywords(arguments: Namespace, *left_out: str) -> dict[str, Any]:
    """For the function behind a command, whose parameters have the names of its arguments."""
    given = {
        name: value
        for name, value in vars(arguments).items()
        if value is not None and name not in ("run", "json", *left_out)
    }
    return given | {"progress": sys.stderr.isatty()}


def show(arguments: Namespace, found: Any, describe: Callable[[Any], str] = str) -> None:
    """Print a result in words, or for --json its `summary`, unless it is plain data already."""
    if arguments.json:
        print(json.dumps(found if isinstance(found, dict) else found.summary(), indent=2))
    else:
        print(describe(found))


def announce_page(arguments: Namespace, noun: str = "report") -> None:
    out = getattr(arguments, "out", None)
    if page := arguments.report or (out and out / REPORT_FILE):
        print(f"The {noun} is in {page}", file=sys.stderr)


def input_files(*files: FilePath | None, players: Iterable[str] = ()) -> list[Path]:
    return [*(as_path(file) for file in files if file), *files_of(players)]


def output_file(
    flag: str, value: FilePath | None, inputs: Iterable[Path] = (), out: Path | None = None
) -> Path | None:
    """The path that a flag gave, if any. `out` is the run's folder, which may not exist yet."""
    if not value:
        if value is not None:
            warnings.warn(f"{flag} is empty, so it writes nothing", stacklevel=2)
        return None
    path = as_path(value)
    check_not_input(path, inputs)
    is_own_report = flag == "--report" and out is not None and is_same(path, out / REPORT_FILE)
    if not is_own_report:
        check_not_of_run(path)
        if out is not None:
            MATCH.check_spared(out, path)
    if out is not None and not out.exists():
        if real_path(out).is_relative_to(real_path(path)):
            raise ValueError(f"cannot write {path}: --out makes a folder there")
        if is_same(path.parent, out):
            return path
    return writable_file(path)
