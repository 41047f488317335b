"""The entry point of `pbrain-jiumoku`, with its input and output."""

import argparse
import os
import queue
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress

from jiumoku.arena.gomocup.protocol import REQUESTS_TO_MOVE, Engine
from jiumoku.arena.gomocup.searcher import Searcher

_INTERRUPTED = 130

_MAX_LINE = 4096
_MAX_UNREAD_LINES = 1024
# An END that follows sooner than this is the last line of a script, which wants all its replies.
_PAUSE_SECONDS = 0.1


def make_parser() -> argparse.ArgumentParser:
    """The manual's reference for the command is generated from this."""
    parser = argparse.ArgumentParser(
        prog="pbrain-jiumoku",
        description="The Gomoku search as a Gomocup engine, on standard input and output.",
        epilog="The search stops 18 ms and 1% short of the turn's limit, and spends at most about "
        "an eighteenth of the match time that is left. A limit that changes during a search "
        "applies from the next move. END stops a search, unless it came together with the commands "
        "before it. START waits up to 2.5 s for the child process that searches. If the child "
        "stalls, the engine plays the move of a first search of 500 nodes, and if it is not ready "
        "halfway through a turn, the stand-in moves. A child that is compiling may outlive the "
        "engine by three minutes.",
        allow_abbrev=False,
    )
    parser.add_argument("--compile", action="store_true", help="compile the search now, and exit")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    try:
        if make_parser().parse_args(argv).compile:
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
        inbox = Inbox(sys.stdin.fileno(), on_abort=searcher.abandon)
        for reply in Engine(searcher, inbox.awaits_move).converse(inbox):
            if inbox.is_aborted:
                return
            os.write(sys.stdout.fileno(), f"{reply}\n".encode("ascii", "backslashreplace"))


class Inbox:
    """The manager's lines. A thread reads them, so the engine can look ahead while it is busy.

    `on_abort` is called if a manager sends END without waiting for replies that are due.
    """

    def __init__(self, descriptor: int, on_abort: Callable[[], None]) -> None:
        self.is_aborted = False
        self._last_command = ""
        self._unread = queue.Queue[str | None](_MAX_UNREAD_LINES)
        threading.Thread(target=self._read, args=(descriptor, on_abort), daemon=True).start()

    def __iter__(self) -> Iterator[str]:
        return iter(self._unread.get, None)

    def awaits_move(self) -> bool:
        """Whether the manager's last word so far asks for a move, and so has started its clock."""
        return self._last_command in REQUESTS_TO_MOVE

    def _read(self, descriptor: int, on_abort: Callable[[], None]) -> None:
        with suppress(OSError):  # an input that cannot be read has ended
            for line, pause in _read_lines(descriptor):
                self._last_command = line.split()[0].upper()
                if self._last_command == "END":
                    self.is_aborted = pause > _PAUSE_SECONDS
                    break
                self._unread.put(line)
        self._last_command = "END"
        if self.is_aborted:
            on_abort()
        self._unread.put(None)


def _read_lines(descriptor: int) -> Iterator[tuple[str, float]]:
    """Each line that is not blank, cut short if it is too long, and the seconds of pause before it.

    A line ends at CR or LF. A text file would hold back one that ends in CR until more came.
    """
    unfinished, is_open = b"", True
    while is_open:
        began = time.perf_counter()
        chunk = os.read(descriptor, _MAX_LINE)
        pause, is_open = time.perf_counter() - began, bool(chunk)
        *lines, unfinished = re.split(rb"[\r\n]", unfinished + (chunk or b"\n"))
        unfinished = unfinished[:_MAX_LINE]
        for line in lines:
            if text := line[:_MAX_LINE].decode("utf-8-sig", "replace").strip():
                yield text, pause
                pause = 0


if __name__ == "__main__":
    sys.exit(main())
