"""The entry point of `pbrain-jiumoku`."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import IO

from jiumoku.arena.gomocup.protocol import Engine
from jiumoku.arena.gomocup.searcher import Searcher

_MAX_LINE = 4096
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="pbrain-jiumoku",
        description="The Gomoku search as a Gomocup engine, on standard input and output.",
        allow_abbrev=False,
    )
    parser.add_argument("--compile", action="store_true", help="compile the search now, and exit")
    try:
        if parser.parse_args(argv).compile:
            _compile()
        else:
            _converse()
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0


def _compile() -> None:
    from jiumoku.arena.gomocup.worker import warm_up

    warm_up()
    print("The search is compiled.")


def _converse() -> None:
    with closing(Searcher()) as searcher, suppress(BrokenPipeError):
        for reply in Engine(searcher).converse(_lines(sys.stdin.buffer)):
            os.write(sys.stdout.fileno(), f"{reply}\n".encode("ascii", "backslashreplace"))


def _lines(stream: IO[bytes]) -> Iterator[str]:
    """A line that is too long for any command is cut short."""
    while line := stream.readline(_MAX_LINE):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(_MAX_LINE)
        yield line.decode("utf-8-sig", "replace")


if __name__ == "__main__":
    sys.exit(main())
