"""Where the referees run: in this process, in child processes or on a Ray cluster."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from jiumoku.agents.processes import PlayerError
from jiumoku.arena.referee import Referee, Task
from jiumoku.arena.remote import Remote
from jiumoku.arena.results import PlayedGame
from jiumoku.envs import Game
from jiumoku.envs.extras import needs_extra

BACKENDS = ("local", "ray")
MAX_JOBS = 4096
_CLOSE_SECONDS = 2

# Calls one referee's method, by name and with one argument.
Worker = Callable[[str, Any], Future[Any]]


@contextmanager
def start_workers(
    backend: str, jobs: int | None, address: str | None, game: Game, *referee_args: Any
) -> Iterator[list[Worker]]:
    """Workers on which every player has been seen to start."""
    if backend == "ray":
        place = _ray_workers(jobs, address, *referee_args)
    else:
        place = _local_workers(jobs or 1, *referee_args)
    try:
        with place as workers:
            for check in [worker("check_players", game) for worker in workers]:
                check.result()
            yield workers
    except PlayerError as error:
        raise ChildProcessError(f"a worker failed: {error}") from None


@contextmanager
def _local_workers(jobs: int, *referee_args: Any) -> Iterator[list[Worker]]:
    with ExitStack() as stack:
        if jobs == 1:
            referee = Referee(*referee_args)
            stack.callback(referee.close)
            yield [lambda method, argument: _finished(getattr(referee, method)(argument))]
            return
        # Processes of our own rather than a library's pool, whose workers outlive a killed parent.
        threads = stack.enter_context(ThreadPoolExecutor(jobs))

        def start() -> Worker:
            remote = Remote(Referee, *referee_args)
            stack.callback(_close, remote)
            return lambda method, argument: threads.submit(remote.call, method, argument)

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
    jobs: int | None, address: str | None, *referee_args: Any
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
        actor_class: Any = ray.remote(num_cpus=1)(_RayReferee)

        def start() -> Worker:
            actor = actor_class.remote(sys.path, referee_args)
            stack.callback(ray.kill, actor)
            return lambda method, argument: actor.call.remote(method, argument).future()

        try:
            yield [start() for _ in range(max(1, min(jobs or cpus, cpus)))]
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except ray.exceptions.RayError as error:
            raise PlayerError(str(error)) from error


class _RayReferee:
    def __init__(self, driver_path: list[str], referee_args: tuple[Any, ...]) -> None:
        sys.path += [path for path in driver_path if path not in sys.path]
        self._referee_args = referee_args
        self._referee: Referee | None = None

    def call(self, method: str, argument: Any) -> Any:
        # Made here, because Ray reports an error in a constructor only as the actor's death.
        self._referee = self._referee or Referee(*self._referee_args)
        return getattr(self._referee, method)(argument)


def play_all(workers: list[Worker], tasks: Iterator[Task]) -> Iterator[PlayedGame]:
    """Yield the games as they end. A task is drawn only when a worker is free for it."""
    idle, busy = list(workers), dict[Future[Any], Worker]()
    while True:
        while idle and (task := next(tasks, None)):
            worker = idle.pop()
            busy[worker("play", task)] = worker
        if not busy:
            return
        for future in wait(busy, return_when=FIRST_COMPLETED).done:
            idle.append(busy.pop(future))
            yield future.result()
