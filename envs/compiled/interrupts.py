"""How a long kernel is stopped. It calls `poll` now and then, and passes on what that raises."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any, TypeVar

T = TypeVar("T")

_this_thread = threading.local()


def poll() -> float:
    """The time. On the main thread, merely running Python lets Ctrl-C through."""
    cancelled = getattr(_this_thread, "cancelled", None)
    if cancelled is not None and cancelled.is_set():
        raise CancelledError
    return time.perf_counter()


def run_until(cancelled: threading.Event, work: Callable[..., T], *args: Any) -> T:
    """For a worker thread, which never sees Ctrl-C: its kernels stop once the event is set."""
    _this_thread.cancelled = cancelled
    return work(*args)
