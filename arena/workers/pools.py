"""Where games are played: in this process, in child processes or on a Ray cluster."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Protocol

from jiumoku.agents.external.processes import PlayerError
from jiumoku.arena.workers.remote import Remote
from jiumoku.envs.compiled.linking import cores
from jiumoku.envs.support.checks import one_of, whole_number
from jiumoku.envs.support.extras import needs_extra

BACKENDS = ("local", "ray")
MAX_JOBS = 4096
_CLOSE_SECONDS = 2

# Calls one host's method, by name and with its arguments.
Worker = Callable[..., Future[Any]]


class Host(Protocol):
    """What lives on each worker, such as a referee."""

    def start(self) -> None:
        """Get ready, or raise what would spoil every task."""

    def play(self, task: Any) -> Any: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Placement:
    """How many workers, and where. By default there is one, or on Ray one for each CPU."""

    jobs: int | None = None
    backend: str = "local"
    address: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None:
            whole_number("jobs", self.jobs, 1, MAX_JOBS)
        if one_of("backend", self.backend, BACKENDS) != "ray" and self.address is not None:
            raise ValueError('an address is for a Ray cluster, and needs the backend "ray"')


@contextmanager
def start_workers(
    placement: Placement, most: int, make_host: Callable[[], Host]
) -> Iterator[list[Worker]]:
    """Up to `most` workers, each with a host that has been seen to start."""
    jobs = None if placement.jobs is None else min(int(placement.jobs), most)
    if placement.backend == "ray":
        place = _ray_workers(jobs, placement.address, make_host)
    else:
        place = _local_workers(jobs or 1, make_host)
    try:
        with place as workers:
            for check in [worker("start") for worker in workers]:
                check.result()
            yield workers
    except PlayerError as error:
        raise ChildProcessError(f"a worker failed: {error}") from None


@contextmanager
def _local_workers(jobs: int, make_host: Callable[[], Host]) -> Iterator[list[Worker]]:
    with ExitStack() as stack:
        if jobs == 1:
            host = make_host()
            stack.callback(host.close)
            yield [lambda method, *args: _finished(getattr(host, method)(*args))]
            return
        # Processes of our own rather than a library's pool, whose workers outlive a killed parent.
        threads = stack.enter_context(ThreadPoolExecutor(jobs))

        def start() -> Worker:
            # PyTorch and NumPy would each take every core, in every job, and be many times slower.
            remote = Remote(make_host, threads=max(1, cores() // jobs))
            stack.callback(_close, remote)
            return lambda method, *args: threads.submit(remote.call, method, *args)

        yield [start() for _ in range(jobs)]


def _finished(result: object) -> Future[Any]:
    future: Future[Any] = Future()
    future.set_result(result)
    return future


def _close(remote: Remote) -> None:
    with suppress(PlayerError, TimeoutError, ValueError):
        if remote.is_ready:
            remote.call("close", timeout=_CLOSE_SECONDS)
    remote.close()


@contextmanager
def _ray_workers(
    jobs: int | None, address: str | None, make_host: Callable[[], Host]
) -> Iterator[list[Worker]]:
    """One actor a job, and at most one for each of the cluster's CPUs."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    with needs_extra("ray"):
        import ray
    with ExitStack() as stack:
        if not ray.is_initialized():
            local: dict[str, Any] = (
                {} if address else {"include_dashboard": False, "num_cpus": jobs}
            )
            # The driver's copy of the workers' output would go to standard output.
            ray.init(address or "local", log_to_driver=False, logging_level=logging.ERROR, **local)
            stack.callback(ray.shutdown)
        cpus = int(ray.cluster_resources().get("CPU", 0))
        actor_class: Any = ray.remote(num_cpus=1)(_RayHost)

        def start() -> Worker:
            actor = actor_class.remote(sys.path, make_host)
            stack.callback(ray.kill, actor)
            return lambda method, *args: actor.call.remote(method, *args).future()

        try:
            yield [start() for _ in range(max(1, min(jobs or cpus, cpus)))]
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except ray.exceptions.RayError as error:
            raise PlayerError(str(error)) from error


class _RayHost:
    def __init__(self, driver_path: list[str], make_host: Callable[[], Host]) -> None:
        sys.path += [path for path in driver_path if path not in sys.path]
        self._make_host = make_host
        self._host: Host | None = None

    def call(self, method: str, *args: Any) -> Any:
        # Made here, because Ray reports an error in a constructor only as the actor's death.
        self._host = self._host or self._make_host()
        return getattr(self._host, method)(*args)


def play_all(workers: list[Worker], tasks: Iterator[Any]) -> Iterator[Any]:
    """Yield the results as they come. A task is drawn only when a worker is free for it."""
    idle, busy = list(workers), dict[Future[Any], Worker]()
    while True:
        while idle and (task := next(tasks, None)) is not None:
            worker = idle.pop()
            busy[worker("play", task)] = worker
        if not busy:
            return
        for future in wait(busy, return_when=FIRST_COMPLETED).done:
            idle.append(busy.pop(future))
            yield future.result()
