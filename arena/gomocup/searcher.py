"""The engine's hold on its worker, which never keeps it waiting beyond a deadline."""

import json
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from jiumoku.arena.gomocup.messages import COMPILING, FAILURE, OFFER, REFUSAL, Reply, Request

# -P: managers run an engine in its own folder, whose files must not pass for modules.
WORKER = (sys.executable, "-P", "-m", "jiumoku.arena.gomocup.worker")

_LATE = Reply(REFUSAL, "the search is late")


class Searcher:
    """Deadlines are by `time.perf_counter`. A worker that has died is replaced at the next use."""

    _latest: Reply
    _is_busy: bool
    _requests: IO[bytes]

    def __init__(self, command: Sequence[str] = WORKER) -> None:
        self._command = command
        self._launch()

    def wait_until_loaded(self, deadline: float) -> None:
        """Wait for kernels that are in the cache, but not for a compiler."""
        self._revive()
        while self._is_busy and self._latest.kind != COMPILING and self._receive(deadline):
            pass

    def think(self, request: Request, first_deadline: float, last_deadline: float) -> Reply:
        """The best move that came in time, or a reply with no action that says why none did."""
        self._revive()
        # A compiler may finish within a long turn. But it crowds the machine, so leave more time.
        halfway = (time.perf_counter() + first_deadline) / 2
        while self._is_busy:
            if not self._receive(halfway if self._latest.kind == COMPILING else first_deadline):
                break
        if self._is_busy or self._latest.kind == FAILURE:
            return Reply(REFUSAL, self._latest.text if self._latest.action is None else _LATE.text)
        self._latest, self._is_busy = _LATE, True
        with suppress(OSError):  # its death is noticed by reading
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()
        best, deadline = None, first_deadline
        while self._is_busy and self._receive(deadline):
            if self._latest.action is not None:
                best, deadline = self._latest, last_deadline
        return best or self._latest

    def close(self) -> None:
        """The worker leaves when its input ends, as it does if we are killed."""
        with suppress(OSError):
            self._requests.close()

    def _revive(self) -> None:
        while self._receive(deadline=0):
            pass
        if self._latest.kind == FAILURE:
            self.close()
            self._launch()

    def _launch(self) -> None:
        self._latest, self._is_busy = Reply(REFUSAL, "the search is still loading"), True
        self._replies = queue.SimpleQueue[Reply]()
        # With its own session and none of our streams, it can finish compiling after we have gone
        # and keep no manager waiting.
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        process = subprocess.Popen(
            self._command, stdin=pipe, stdout=pipe, stderr=nowhere, start_new_session=True
        )
        assert process.stdin is not None
        self._requests = process.stdin
        threading.Thread(target=_listen, args=(process, self._replies), daemon=True).start()

    def _receive(self, deadline: float) -> bool:
        try:
            self._latest = self._replies.get(timeout=max(0, deadline - time.perf_counter()))
        except queue.Empty:
            return False
        self._is_busy = self._latest.kind in (COMPILING, OFFER)
        return True


def _listen(process: "subprocess.Popen[bytes]", replies: "queue.SimpleQueue[Reply]") -> None:
    assert process.stdout is not None
    with process.stdout:
        for line in process.stdout:
            with suppress(ValueError, TypeError):  # not ours: a library may print as it loads
                replies.put(Reply(*json.loads(line)))
    replies.put(Reply(FAILURE, f"the search exited with status {process.wait()}"))
