"""Who does what, and when: the rounds of self-play, and the ratings.

Rounds are given out and learned in a fixed order, each with the weights of a fixed number of rounds
before. So no process's speed has any bearing on the network.
"""

import tempfile
import time
import warnings
from collections import deque
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from jiumoku.agents.external.processes import PlayerError
from jiumoku.agents.specs import network_spec
from jiumoku.arena.runs.runs import rate
from jiumoku.arena.runs.workers import Remote, Worker
from jiumoku.arena.training.self_play.plan import Plan
from jiumoku.arena.training.self_play.playing import CpuClock, Crew, Played, Round
from jiumoku.arena.training.self_play.store import Point, network_file
from jiumoku.arena.training.self_play.trainer import Trainer

STEPS_A_ROUND = 8
# Weights are sent again once this share of the steps is new. Their average has barely moved before.
_SHARE_OF_NEW_STEPS, _MOST_STEPS_UNSENT = 0.01, 100

_MOST_RATINGS, _SHARE_FOR_RATINGS = 10, 0.1
_BETWEEN_RATINGS = {"minutes": 0.5, "positions": 20_000}


class _Rated(NamedTuple):
    point: Point
    seconds: float
    cpu_seconds: float


class _Rater:
    def __init__(self, plan: Plan, games: int) -> None:
        self._plan, self._games, self._clock = plan, games, CpuClock()

    def rate(self, network: bytes, seconds: float, positions: int, steps: int) -> _Rated:
        """Without search, and from the same openings each time."""
        plan, start = self._plan, time.monotonic()
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, network_file(plan))).write_bytes(network)
            found = rate(plan.game, network_spec(file), games=self._games, seed=plan.seed, jobs=1)
        figures = found.elo, found.elo_low, found.elo_high, found.level, found.games, found.caveat
        point = Point(seconds, positions, steps, *figures, bool(found.consistent))
        return _Rated(point, time.monotonic() - start, self._clock.lap())


class Ratings(ExitStack):
    """With several workers, those along the way have a process of their own, and hold up none."""

    def __init__(self, trainer: Trainer, games: int, jobs: int) -> None:
        super().__init__()
        self._trainer, self._games, self._jobs = trainer, games, jobs
        self._pending: Future[_Rated] | None = None
        self._remote: Remote | None = None
        self._thread = self.enter_context(ThreadPoolExecutor(1))
        self._seconds = 0.0  # that the last one took
        self._last = trainer.spent // self._gap() * self._gap()

    def rate_now(self) -> None:
        self._finish()
        if self._games and not self._trainer.progress.is_rated:
            self._trainer.save_unless_in_use()  # a rating may take minutes
            self._take(_Rater(self._trainer.plan, self._games).rate(*self._task()))
        self._trainer.restart_clock()

    def rate_if_due(self) -> None:
        if self._pending and self._pending.done():
            self._finish()
        spent, gap = self._trainer.spent, self._gap()
        if not (self._games and self._last + gap <= spent <= 1 - gap / 2):
            return
        self._last = spent
        if self._jobs == 1:
            self.rate_now()
            return
        self._finish()
        self._trainer.restart_clock()
        if not self._remote:
            self._remote = Remote(_Rater, self._trainer.plan, self._games, threads=1)
            self.callback(self._remote.close)
        self._pending = self._thread.submit(self._remote.call, "rate", *self._task())

    def unrated(self, played: Played) -> Played:
        """Without any positions that are kept for the ratings."""
        return played

    def _gap(self) -> float:
        """As a share of the budget. Only one in minutes heeds how long a rating takes."""
        unit, amount = self._trainer.budget
        affordable = self._seconds / 60 / self._jobs / _SHARE_FOR_RATINGS * (unit == "minutes")
        return max(1 / _MOST_RATINGS, max(_BETWEEN_RATINGS[unit], affordable) / amount)

    def _task(self) -> tuple[bytes, float, int, int]:
        progress = self._trainer.progress
        return self._trainer.exported(), progress.seconds, progress.positions, progress.steps

    def _finish(self) -> None:
        if self._pending:
            rated, self._pending = self._pending.result(), None
            self._trainer.charge(rated.cpu_seconds)
            self._take(rated)

    def _take(self, rated: _Rated) -> None:
        self._seconds = rated.seconds
        self._trainer.add_point(rated.point)


@dataclass
class _Order:
    worker: Worker
    task: Round
    future: Future[Played] | None = None


class Schedule:
    def __init__(
        self, trainer: Trainer, ratings: Ratings, crew: Crew, workers: list[Worker], is_here: bool
    ) -> None:
        """`is_here` if the one worker is this process."""
        self._trainer, self._ratings, self._crew, self._is_here = trainer, ratings, crew, is_here
        self._orders = deque[_Order]()
        # Each of several has its next round in hand, so that it need not wait for a slower one.
        self._free = deque(workers * min(2, len(workers)))
        self._has_weights = dict.fromkeys(workers, False)
        self._weights: Any = None
        self._weights_step = self._rounds_with_weights = 0

    def imitate(self) -> None:
        trainer = self._trainer
        if not trainer.progress.steps:
            self._ratings.rate_now()  # the start, to which any rise is compared
        trainer.restart_clock()
        while trainer.is_imitating:
            trainer.take_lesson()
            self._ratings.rate_if_due()

    def play(self) -> None:
        while self._trainer.spent < 1:
            while self._trainer.is_outgrown:
                self._trainer.grow()
            self._play_stage()
        self._ratings.rate_now()

    def _play_stage(self) -> None:
        trainer, progress = self._trainer, self._trainer.progress
        seed, workers = [trainer.plan.seed, progress.positions], enumerate(self._has_weights)
        for dealt in [worker("deal", progress.stage, [*seed, n]) for n, worker in workers]:
            dealt.result()
        self._weights = None  # which are for one size of board
        trainer.restart_clock()
        while trainer.spent < 1 and (self._orders or not trainer.is_outgrown):
            if not trainer.is_outgrown:
                self._order_rounds()
            if played := self._oldest_round():
                trainer.charge(0 if self._is_here else played.cpu_seconds)
                trainer.take(self._ratings.unrated(played), between_steps=self._start_rounds)
                self._ratings.rate_if_due()

    def _order_rounds(self) -> None:
        """No more than the budget has room for."""
        budget, progress, boards = self._trainer.budget, self._trainer.progress, self._crew.boards
        room = -(-budget.positions_left(progress) // boards)
        room -= sum(order.task.steps for order in self._orders)
        while self._free and room > 0:
            worker, steps = self._free.popleft(), min(STEPS_A_ROUND, room)
            task = Round(self._weights_for(worker), steps, budget.seconds_left(progress))
            self._orders.append(_Order(worker, task))
            room -= steps

    def _weights_for(self, worker: Worker) -> Any:
        """None if it has the latest. They are made anew at most once in a turn of the workers."""
        learner, steps = self._trainer.learner, self._trainer.progress.steps
        is_stale = steps - self._weights_step > min(steps * _SHARE_OF_NEW_STEPS, _MOST_STEPS_UNSENT)
        if not self._weights or (is_stale and self._rounds_with_weights >= len(self._has_weights)):
            board = self._trainer.board
            self._weights = learner.averages() if self._crew.uses_torch else learner.network(board)
            self._weights_step, self._rounds_with_weights = steps, 0
            self._has_weights = dict.fromkeys(self._has_weights, False)
        self._rounds_with_weights += 1
        had_them, self._has_weights[worker] = self._has_weights[worker], True
        return None if had_them else self._weights

    def _start_rounds(self) -> list[Future[Played]]:
        """Of the workers that have finished their last. Returns those that are under way."""
        blocked, running = set[Worker](), []
        for order in self._orders:
            if order.worker not in blocked:
                future = order.future = order.future or order.worker("play", order.task)
                if not future.done():
                    running.append(future)
                elif not future.exception():
                    continue
                blocked.add(order.worker)
        return running

    def _oldest_round(self) -> Played | None:
        """None if its worker is lost."""
        order, running = self._orders[0], self._start_rounds()
        assert order.future
        while order.future in running:
            wait(running, return_when=FIRST_COMPLETED)
            running = self._start_rounds()
        try:
            played = order.future.result()
        except PlayerError as error:
            self._do_without(order.worker, error)
            return None
        self._free.append(self._orders.popleft().worker)
        return played

    def _do_without(self, lost: Worker, error: PlayerError) -> None:
        del self._has_weights[lost]
        if not (left := len(self._has_weights)):
            raise error
        self._orders = deque(order for order in self._orders if order.worker is not lost)
        self._free = deque(worker for worker in self._free if worker is not lost)
        warnings.warn(f"a worker is lost, and the run goes on with {left}: {error}", stacklevel=2)
