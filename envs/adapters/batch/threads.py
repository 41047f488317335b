"""Shares a list of games among threads. Kernels release the GIL, so ordinary threads will do."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

from jiumoku.envs.compiled.interrupts import run_until
from jiumoku.envs.compiled.structs import Array

T = TypeVar("T")


class Threads:
    """The calling thread and `count - 1` others, started when first needed."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._executor: ThreadPoolExecutor | None = None
        self._owner = os.getpid()

    @property
    def count(self) -> int:
        return self._count

    def run(self, work: Callable[..., T], games: Array, *args: Any, least: int) -> list[T]:
        """Call `work(part, *args)` on parts of `games`, each of at least `least` games."""
        count = min(self._count, len(games) // least)
        if count <= 1:
            return [work(games, *args)]
        if self._executor is None or self._owner != os.getpid():  # a fork inherits no threads
            self._executor = ThreadPoolExecutor(self._count - 1, "jiumoku")
            self._owner = os.getpid()
        first, *rest = (
            games[len(games) * part // count : len(games) * (part + 1) // count]
            for part in range(count)
        )
        cancelled = threading.Event()
        futures = [self._executor.submit(run_until, cancelled, work, part, *args) for part in rest]
        try:
            return [work(first, *args), *(future.result() for future in futures)]
        except BaseException:
            cancelled.set()
            wait(futures)  # nothing may still be writing when the caller tidies up
            raise

    def close(self) -> None:
        if self._executor is not None and self._owner == os.getpid():
            self._executor.shutdown()
        self._executor = None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_executor": None}
