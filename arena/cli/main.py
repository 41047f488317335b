"""The entry point: sub-commands, and bad input as one message with exit status 2."""

import argparse
import io
import os
import sys
import time
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, NoReturn

from jiumoku import arena
from jiumoku.arena.cli import benchmark, inspecting, play, replay, runs, training
from jiumoku.arena.training.self_play.run import Terminated

BAD_INPUT, INTERRUPTED, BROKEN_PIPE, TERMINATED = 2, 130, 141, 143


def _add_compile(parser: argparse.ArgumentParser) -> None:
    games = "gomoku or jiu, for all its sizes and rules (default: both)"
    parser.add_argument("games", nargs="*", metavar="GAME", help=games)


def _compile(arguments: argparse.Namespace) -> None:
    start = time.monotonic()
    folder = arena.compile_kernels(*arguments.games, progress=sys.stderr.isatty())
    print(f"Ready after {time.monotonic() - start:.0f} s. The compiled code is in {folder}")


_COMMANDS = {
    "match": ("play two agents in colour-swapped pairs", runs.add_match, runs.match),
    "tournament": ("rate agents in a round robin", runs.add_tournament, runs.tournament),
    "rate": ("place an agent on the ladder", runs.add_rate, runs.rate),
    "examine": ("find what an agent cannot do", inspecting.add_examine, inspecting.examine),
    "agents": ("list the specs and the ladder", runs.add_agents, runs.agents),
    "calibrate": ("rate the ladder anew", runs.add_calibrate, runs.calibrate),
    "report": ("show the results in a run's folder", runs.add_report, runs.report),
    "replay": ("check, show and draw game records", replay.add_replay, replay.replay),
    "analyse": (
        "show the best turn in a position, and why",
        inspecting.add_analyse,
        inspecting.analyse,
    ),
    "review": ("find where each game was thrown away", inspecting.add_review, inspecting.review),
    "play": ("play against an agent yourself", play.add_play, play.play),
    "tune": ("find better weights for the evaluator", training.add_tune, training.tune),
    "dataset": ("label varied positions by search", training.add_dataset, training.dataset),
    "train": ("train a network by self-play", training.add_train, training.train),
    "compare": ("plot heuristic against learned players", runs.add_compare, runs.compare),
    "benchmark": (
        "set your methods beside the references",
        benchmark.add_benchmark,
        benchmark.benchmark,
    ),
    "compile": ("compile the games ahead of use", _add_compile, _compile),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"jiumoku: error: {message} (see {self.prog} --help)\n")


def make_parser() -> argparse.ArgumentParser:
    """The manual's reference for the commands is generated from this."""
    parser = _Parser(
        prog="jiumoku", description="Gomoku and Tibetan Jiu chess for learning agents."
    )
    parser.add_argument("--version", action="version", version=f"jiumoku {version('jiumoku')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (summary, add_arguments, run) in _COMMANDS.items():
        # Without abbreviations, a later flag cannot change what an earlier command line means.
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        add_arguments(command)
        command.set_defaults(run=run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = make_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not suit the terminal
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            arguments.run(arguments)
        sys.stdout.flush()
    except (KeyboardInterrupt, Terminated) as stop:
        print(f"\njiumoku: interrupted{_notes(stop)}", file=sys.stderr)
        return TERMINATED if isinstance(stop, Terminated) else INTERRUPTED
    except BrokenPipeError:  # as under `| head`
        _end_output()
        return BROKEN_PIPE
    except (ValueError, OSError, ImportError) as error:
        print(f"jiumoku: error: {_explain(error)}{_notes(error)}", file=sys.stderr)
        _end_output()
        return BAD_INPUT
    except MemoryError:
        print("jiumoku: error: there is not enough memory for this", file=sys.stderr)
        return BAD_INPUT
    return 0


def _end_output() -> None:
    """What a closed pipe or a full disk did not take would fail again as Python exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _notes(error: BaseException) -> str:
    return "".join(f". {note}" for note in getattr(error, "__notes__", ()))


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def _show_warning(message: Warning | str, *details: Any, **more: Any) -> None:
    print(f"jiumoku: warning: {message}", file=sys.stderr)
