"""The engine's hold on its worker, which never keeps it waiting beyond a deadline."""

import math
import queue
import sys
import time
from collections.abc import Sequence

from jiumoku.arena.gomocup import memory
from jiumoku.arena.gomocup.child import Child
from jiumoku.arena.gomocup.messages import COMPILING, FAILURE, OFFER, REFUSAL, Reply, Request

# -P: managers run an engine in its own folder, whose files must not pass for modules.
WORKER = (sys.executable, "-P", "-m", "jiumoku.arena.gomocup.worker")

_LOADING = Reply(REFUSAL, "the search is still loading")
_LATE = Reply(REFUSAL, "the search is late")


class Searcher:
    """Deadlines are by `time.perf_counter`. A worker that has died is replaced at the next use."""

    _child: Child
    _latest: Reply
    _is_busy: bool

    def __init__(self, command: Sequence[str] = WORKER) -> None:
        self._command = command
        self._memory_limit = math.inf
        self._is_abandoned = False
        self._launch()

    def limit_memory(self, limit: float) -> None:
        """There is no worker while it would take the engine over so many bytes."""
        self._memory_limit = limit
        self._child.limit_memory(limit)

    def wait_until_loaded(self, deadline: float) -> bool:
        """Wait for kernels that are in the cache, but not for a compiler. True if time ran out."""
        self._revive()
        while self._is_busy and self._latest.kind != COMPILING:
            if not self._receive(deadline):
                return not self._is_abandoned
        return False

    def think(self, request: Request, first_deadline: float, last_deadline: float) -> Reply:
        """The best move that came in time, or a reply with no action that says why none did."""
        self._revive()
        # Loading or compiling may end within a long turn. But it crowds the machine, so leave the
        # stand-in more time.
        halfway = (time.perf_counter() + first_deadline) / 2
        while self._is_busy and self._receive(first_deadline if self._child.is_loaded else halfway):
            pass
        if not self._has_room():
            need = self._child.successor_needs()
            return Reply(REFUSAL, memory.shortage(need, self._memory_limit))
        if self._is_busy or self._latest.kind == FAILURE:
            return Reply(REFUSAL, self._latest.text if self._latest.action is None else _LATE.text)
        self._latest, self._is_busy = _LATE, True
        self._child.send(request)
        best, deadline = None, first_deadline
        while self._is_busy and self._receive(deadline):
            if self._latest.action is not None:
                best, deadline = self._latest, last_deadline
        return best or self._latest

    def abandon(self) -> None:
        """For another thread: end the present wait, and all later ones."""
        self._is_abandoned = True
        self._child.replies.put(_LATE)

    def close(self) -> None:
        self._child.close()

    def _has_room(self) -> bool:
        return self._child.successor_needs() <= self._memory_limit

    def _revive(self) -> None:
        while self._receive(deadline=0):
            pass
        if self._latest.kind == FAILURE and self._has_room():
            self.close()
            self._launch()

    def _launch(self) -> None:
        self._latest, self._is_busy = _LOADING, True
        self._child = Child(self._command, self._memory_limit)

    def _receive(self, deadline: float) -> bool:
        if self._is_abandoned:
            return False
        try:
            self._latest = self._child.replies.get(timeout=max(0, deadline - time.perf_counter()))
        except queue.Empty:
            return False
        self._is_busy = self._latest.kind in (COMPILING, OFFER)
        return True
