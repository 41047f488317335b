"""Explains the pause for compiling: by a running count on a terminal, and otherwise by one line."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

COMPILING = "compiling for first use; later runs start at once"
WAITING = "waiting for another process, which is compiling for first use"
UNKEPT = "the compiled code cannot be kept, so each run will compile it: set NUMBA_CACHE_DIR"


class _Display:
    """Threads that compile side by side share one."""

    def __init__(self) -> None:
        self.listener: Callable[[str], None] | None = None
        self.lock = threading.Lock()
        self.said: set[str] = set()
        self.compilers = self.kernels = 0
        self.counter: Any = None


_display = _Display()


@contextmanager
def redirected(listener: Callable[[str], None]) -> Iterator[None]:
    """Show nothing, and hand each notice to a function. WAITING is repeated while it holds."""
    previous, _display.listener = _display.listener, listener
    try:
        yield
    finally:
        _display.listener = previous


def say(notice: str) -> None:
    if _display.listener:
        _display.listener(notice)
        return
    with _display.lock, suppress(OSError, ValueError):  # a closed stream
        if sys.stderr and notice not in _display.said:
            _display.said |= {notice, COMPILING, WAITING}  # either explains every later pause
            print(f"jiumoku: {notice}", file=sys.stderr, flush=True)


@contextmanager
def compiling() -> Iterator[None]:
    say(COMPILING)
    with _display.lock:
        _display.compilers += 1
        if _display.compilers == 1 and not _display.listener and _is_terminal():
            from tqdm import tqdm

            layout = "jiumoku: kernel {n}{postfix}"
            _display.counter = tqdm(initial=_display.kernels, bar_format=layout, leave=False)
    try:
        yield
    finally:
        with _display.lock:
            _display.compilers -= 1
            if _display.compilers == 0 and _display.counter is not None:
                _display.counter.close()
                _display.counter = None


def count_kernel(name: str) -> None:
    with _display.lock:
        _display.kernels += 1
        if _display.counter is not None:
            _display.counter.set_postfix_str(name.removeprefix("jiumoku."), refresh=False)
            _display.counter.update()


def _is_terminal() -> bool:
    with suppress(AttributeError, ValueError):  # no stream, or a closed one
        return sys.stderr.isatty()
    return False
