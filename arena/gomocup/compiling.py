"""One compiler at a time, however many engines a manager starts on a cold cache."""

import hashlib
import os
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from numba.core import event

_POLL_SECONDS = 0.2


class _AnotherIsCompiling(BaseException):
    """Not an Exception, which Numba would take for an error in the kernel."""


class _Gate(event.Listener):
    """Numba calls this only for what is not in the cache, so engines that just load never queue."""

    def __init__(self, lock: FileLock, on_compile: Callable[[], None]) -> None:
        self._lock, self._on_compile, self._is_open = lock, on_compile, False

    def on_start(self, event: event.Event) -> None:
        if not self._is_open:
            self._on_compile()
            if not _try_to_take(self._lock):
                raise _AnotherIsCompiling
            self._is_open = True

    def on_end(self, event: event.Event) -> None:
        pass


def compile_once(
    work: Callable[[], None], on_compile: Callable[[], None], give_up: threading.Event
) -> bool:
    """Do `work`, whose kernels another process may be compiling: if so, wait and load them.

    Returns False if `give_up` was set while waiting.
    """
    lock = FileLock(_lock_path())
    try:
        while True:
            gate = _Gate(lock, on_compile)
            with suppress(_AnotherIsCompiling), event.install_listener("numba:compile", gate):
                work()
                return True
            while not _try_to_take(lock):
                if give_up.wait(_POLL_SECONDS):
                    return False
    finally:
        lock.release(force=True)


def _try_to_take(lock: FileLock) -> bool:
    try:
        lock.acquire(timeout=0)
    except Timeout:
        return False
    except OSError:
        pass  # compiling twice is better than never
    return True


def _lock_path() -> Path:
    cache = (
        f"{Path(__file__).resolve()} {os.environ.get('NUMBA_CACHE_DIR')} {os.environ.get('HOME')}"
    )
    name = hashlib.sha256(os.fsencode(cache)).hexdigest()[:16]
    return Path(tempfile.gettempdir(), f"jiumoku-{name}.lock")
