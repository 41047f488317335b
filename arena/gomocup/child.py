"""The worker's process, seen from the engine."""

import json
import queue
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, cast

from jiumoku.arena.gomocup.memory import COMPILER_NEEDS, SEARCH_NEEDS
from jiumoku.arena.gomocup.messages import COMPILING, FAILURE, READY, Reply, Request


class Child:
    """It is killed as soon as it is known to need more memory than its limit."""

    def __init__(self, command: Sequence[str], memory_limit: float) -> None:
        self.replies = queue.SimpleQueue[Reply]()
        self.is_loaded = False
        self._has_compiled = False  # which leaves it larger for good
        self._memory_limit = memory_limit
        # With its own session and none of our streams, it can finish compiling after we have gone
        # and keep no manager waiting.
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=nowhere, start_new_session=True
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def send(self, request: Request) -> None:
        with suppress(OSError):  # its death is noticed by reading
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()

    def limit_memory(self, limit: float) -> None:
        self._memory_limit = limit
        if self._is_too_large():
            self._process.kill()
            self._listener.join()

    def successor_needs(self) -> int:
        """The memory that another would need in its place."""
        return COMPILER_NEEDS if self._has_compiled and not self.is_loaded else SEARCH_NEEDS

    def close(self) -> None:
        """It leaves when its input ends, as it does if we are killed."""
        with suppress(OSError):
            self._requests.close()

    def _is_too_large(self) -> bool:
        return self._memory_limit < (COMPILER_NEEDS if self._has_compiled else SEARCH_NEEDS)

    def _listen(self) -> None:
        with cast(IO[bytes], self._process.stdout) as lines:
            for line in lines:
                with suppress(ValueError, TypeError):  # not ours: a library may print as it loads
                    self._hear(Reply(*json.loads(line)))
        self.replies.put(Reply(FAILURE, f"the search exited with status {self._process.wait()}"))

    def _hear(self, reply: Reply) -> None:
        self._has_compiled |= reply.kind == COMPILING
        self.is_loaded |= reply.kind == READY
        if self._is_too_large():
            self._process.kill()
        self.replies.put(reply)
