"""A child process that talks in lines, cannot make us wait for ever, and cannot outlive us."""

import io
import os
import queue
import signal
import subprocess
import threading
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import psutil

# Waits on a pipe that only our death closes, and then kills the child and all that it started.
_GUARDIAN = 'read _; kill -KILL -"$0" 2>/dev/null'
_UNREAD_LINES = 64


class PlayerError(RuntimeError):
    """A player crashed, or said something that is no move."""


# What contained players and engines raise. Anything else is our own fault, and stops a run.
FAULTS = (PlayerError, ValueError, OSError)


class UnfitPlayerError(ValueError):
    """A player cannot start, or is not the one that began the run. It stops the run."""


class Countdown:
    """A time limit that does not run while we are stopped, as by Ctrl-Z or a closed lid."""

    TICK_SECONDS = 0.05

    def __init__(self, seconds: float) -> None:
        self.seconds = self._left = seconds
        self._last_tick = time.monotonic()

    def tick(self) -> bool:
        """Whether time is left. A gap of far more than a tick was a stop, and is not charged."""
        now = time.monotonic()
        self._left -= min(now - self._last_tick, 2 * self.TICK_SECONDS)
        self._last_tick = now
        return self._left > 0

    def expiry(self) -> TimeoutError:
        return TimeoutError(f"it gave no answer in {self.seconds:g} s")


class ChildProcess:
    def __init__(self, command: Sequence[str], max_line: int, **options: Any) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, start_new_session=True, **options
        )
        guardian = None
        if os.name == "posix":
            watch = ["/bin/sh", "-c", _GUARDIAN, str(self._process.pid)]
            guardian = subprocess.Popen(
                watch, stdin=pipe, stdout=subprocess.DEVNULL, start_new_session=True
            )
        self._lines: queue.Queue[bytes] = queue.Queue(_UNREAD_LINES)
        is_closed = threading.Event()
        reading = (self._process.stdout, max_line, self._lines, is_closed)
        threading.Thread(target=_read_lines, args=reading, daemon=True).start()
        self._kill = weakref.finalize(self, _kill, os.getpid(), self._process, guardian, is_closed)

    def send(self, line: bytes) -> None:
        """A child that has died is reported by the next `receive`."""
        stdin: Any = self._process.stdin
        with suppress(OSError, ValueError):
            stdin.write(line)
            stdin.flush()

    def receive(self, countdown: Countdown) -> bytes:
        """The next line, which must come before the countdown ends. CR LF gives a blank one too."""
        while countdown.tick():
            with suppress(queue.Empty):
                if line := self._lines.get(timeout=countdown.TICK_SECONDS):
                    return line
                self.close(patience=1)
                raise PlayerError(f"it exited with status {self._process.returncode}")
        raise countdown.expiry()

    def cpu_seconds(self) -> float | None:
        """So far, with its threads and all that it has started."""
        with suppress(psutil.Error):
            process = psutil.Process(self._process.pid)
            return _cpu_seconds([process, *process.children(recursive=True)])
        return None

    def close(self, patience: float = 0) -> None:
        """End the child and all that it started, after so many seconds to leave by itself."""
        if patience:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(patience)
        self._kill()


def cpu_seconds_below() -> float:
    """Of all the processes that this one has started, whether they have ended or not."""
    ended, running = os.times(), psutil.Process().children(recursive=True)
    return ended.children_user + ended.children_system + _cpu_seconds(running)


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    seconds = 0.0
    for process in processes:
        with suppress(psutil.Error):  # it has just ended
            times = process.cpu_times()
            seconds += times.user + times.system + times.children_user + times.children_system
    return seconds


class _AnyLineEnd(io.RawIOBase):
    """Reads CR as LF. A text file would hold back a line that ends in CR until more came."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read1(len(buffer)).replace(b"\r", b"\n")
        buffer[: len(data)] = data
        return len(data)


def _read_lines(
    stream: io.BufferedReader,
    max_line: int,
    lines: "queue.Queue[bytes]",
    is_closed: threading.Event,
) -> None:
    """Pass on each line, and an empty one at the end."""
    with stream, io.BufferedReader(_AnyLineEnd(stream)) as reader:
        while True:
            line = reader.readline(max_line)
            while not is_closed.is_set():
                with suppress(queue.Full):
                    lines.put(line, timeout=0.1)
                    break
            if is_closed.is_set() or not line:
                with suppress(queue.Full):
                    lines.put_nowait(b"")
                return


def _kill(
    owner: int,
    process: "subprocess.Popen[bytes]",
    guardian: "subprocess.Popen[bytes] | None",
    is_closed: threading.Event,
) -> None:
    if os.getpid() != owner:  # a forked copy of us
        return
    is_closed.set()
    if guardian is not None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    for child in filter(None, (process, guardian)):
        child.kill()
        child.wait()
        with suppress(OSError):
            child.stdin and child.stdin.close()
