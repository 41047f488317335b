"""Workers on Ray, which by itself waits for ever for a CPU, or for an actor that has frozen."""

import itertools
import logging
import os
import socket
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from jiumoku.agents.external.loading import search_path
from jiumoku.agents.external.processes import Countdown, PlayerError
from jiumoku.envs.support.checks import needs_extra

os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
with needs_extra("ray"):
    import ray

# For the cluster to answer, a first worker to get a CPU, or a worker to show that it is alive.
PATIENCE_SECONDS = 120.0
# For one more worker, once there is one to go on with.
STRAGGLER_SECONDS = 20.0
_CONNECT_SECONDS = 5.0
_PULSE_SECONDS = 1.0
_TICK_SECONDS = 0.05


@contextmanager
def ray_workers(
    jobs: int | None, address: str | None, make_host: Callable[[], Any]
) -> Iterator[list[Callable[..., Future[Any]]]]:
    """One actor a job, and at most one for each of the cluster's free CPUs."""
    with ExitStack() as stack:
        if not ray.is_initialized():
            local: dict[str, Any] = (
                {} if address else {"include_dashboard": False, "num_cpus": jobs}
            )
            if address:
                _wait_for_head(address)
            # The driver's copy of the workers' output would go to standard output.
            ray.init(address or "local", log_to_driver=False, logging_level=logging.ERROR, **local)
            stack.callback(ray.shutdown)
        cpus = int(ray.cluster_resources().get("CPU", 0))
        options: dict[str, Any] = {"num_cpus": 1, "concurrency_groups": {"pulse": 1}}
        actor_class: Any = ray.remote(**options)(_RayHost)

        def start() -> "_Actor":
            actor = _Actor(actor_class.remote(search_path(), make_host))
            stack.callback(actor.kill)
            return actor

        try:
            actors = _placed([start() for _ in range(max(1, min(jobs or cpus, cpus)))])
            stack.enter_context(_watched(actors))
            yield [actor.call for actor in actors]
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except ray.exceptions.RayError as error:
            raise PlayerError(str(error)) from error


def _wait_for_head(address: str) -> None:
    """Ray would try a wrong address for many minutes."""
    parts = urlsplit(address if "://" in address else f"//{address}")
    if not (parts.hostname and parts.port and parts.scheme in ("", "ray")):  # such as "auto"
        return
    hosts = [parts.hostname]
    if parts.hostname in ("localhost", "127.0.0.1", "::1"):  # which Ray takes to mean this
        utilities: Any = ray.util  # which has no types
        hosts.append(utilities.get_node_ip_address())
    deadline = time.monotonic() + PATIENCE_SECONDS
    for attempt in itertools.count():
        for host in hosts:
            with suppress(OSError), socket.create_connection((host, parts.port), _CONNECT_SECONDS):
                return
        if time.monotonic() > deadline:
            raise ConnectionError(f"no Ray cluster answered at {address} in {PATIENCE_SECONDS:g} s")
        if attempt == 0:  # a job's script may be starting it just now
            warnings.warn(
                f"waiting up to {PATIENCE_SECONDS:g} s for Ray at {address}", stacklevel=2
            )
        time.sleep(_PULSE_SECONDS)


class _RayHost:
    def __init__(self, driver_path: list[str], make_host: Callable[[], Any]) -> None:
        sys.path += [path for path in driver_path if path not in sys.path]
        self._make_host = make_host
        self._host: Any = None

    def call(self, method: str, *args: Any) -> Any:
        # Made here, because Ray reports an error in a constructor only as the actor's death.
        self._host = self._host or self._make_host()
        return getattr(self._host, method)(*args)

    def pulse(self) -> None:
        """Answered by a thread of its own, however long a game takes."""


class _Actor:
    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self._task: Future[Any] = Future()
        self._ask()

    def call(self, method: str, *args: Any) -> Future[Any]:
        task = self._task = Future()
        self._handle.call.remote(method, *args).future().add_done_callback(partial(_pass_on, task))
        return task

    def check(self) -> None:
        """Called every tick. Fails the task in hand if the actor has stopped answering."""
        is_patient = self._silence.tick()
        if self.pulse.done():
            if not self._rest.tick():
                self._ask()
        elif not is_patient:
            cause = f"Ray has had no sign of life from it for {PATIENCE_SECONDS:g} s"
            with suppress(InvalidStateError):  # it has no task just now
                self._task.set_exception(PlayerError(cause))

    def kill(self) -> None:
        ray.kill(self._handle)

    def _ask(self) -> None:
        asked = self._handle.pulse.options(concurrency_group="pulse").remote()
        self.pulse: Future[None] = asked.future()
        self._silence, self._rest = Countdown(PATIENCE_SECONDS), Countdown(_PULSE_SECONDS)


def _pass_on(task: Future[Any], answer: Future[Any]) -> None:
    """An actor's death is a `PlayerError`, as a local worker's is."""
    with suppress(InvalidStateError):  # it was given up for its silence
        if (error := answer.exception()) is None:
            task.set_result(answer.result())
        else:
            is_dead = isinstance(error, ray.exceptions.RayActorError)
            task.set_exception(PlayerError(str(error)) if is_dead else error)


def _placed(actors: list[_Actor]) -> list[_Actor]:
    """Those that get a CPU. The others are given up."""
    waiting = {actor.pulse: actor for actor in actors}
    _wait_for_any(waiting, STRAGGLER_SECONDS)
    if len(waiting) == len(actors):
        warnings.warn(f"waiting up to {PATIENCE_SECONDS:g} s for Ray: {_load()}", stacklevel=2)
        if not _wait_for_any(waiting, PATIENCE_SECONDS):
            raise TimeoutError(
                f"Ray started no worker in {PATIENCE_SECONDS:g} s: {_load()}. "
                "Free or add a CPU, or use the local backend"
            )
    while waiting and _wait_for_any(waiting, STRAGGLER_SECONDS):
        pass
    if waiting:
        warnings.warn(
            f"going on with {len(actors) - len(waiting)} of {len(actors)} workers, "
            f"as Ray has started no more: {_load()}",
            stacklevel=2,
        )
    for actor in waiting.values():
        actor.kill()
    return [actor for actor in actors if actor.pulse not in waiting]


def _wait_for_any(waiting: dict[Future[None], _Actor], seconds: float) -> bool:
    """Take out those that answer first, unless none does in time."""
    countdown = Countdown(seconds)
    while countdown.tick():
        if answered := wait(waiting, _TICK_SECONDS, FIRST_COMPLETED).done:
            for pulse in answered:
                pulse.result()
                del waiting[pulse]
            return True
    return False


def _load() -> str:
    free, total = ray.available_resources().get("CPU", 0), ray.cluster_resources().get("CPU", 0)
    return f"{free:g} of its {total:g} CPUs are free, and each worker needs one"


@contextmanager
def _watched(actors: list[_Actor]) -> Iterator[None]:
    is_over = threading.Event()

    def watch() -> None:
        while not is_over.wait(_TICK_SECONDS):
            for actor in actors:
                actor.check()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        is_over.set()
        watcher.join(STRAGGLER_SECONDS)
