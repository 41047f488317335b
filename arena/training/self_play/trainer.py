"""A run as it goes: the learner on its budget, its checkpoints, and the bar and logs."""

import os
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from tqdm import tqdm

from jiumoku.agents.learned.network import Network
from jiumoku.arena.training.self_play import store
from jiumoku.arena.training.self_play.budget import Budget
from jiumoku.arena.training.self_play.curve import curve_page
from jiumoku.arena.training.self_play.examples import (
    Examples,
    ReplayBuffer,
    Teacher,
    row_type,
    window,
)
from jiumoku.arena.training.self_play.learner import Learner
from jiumoku.arena.training.self_play.plan import Maker, Plan
from jiumoku.arena.training.self_play.playing import CpuClock, Played
from jiumoku.arena.training.self_play.store import LOGS, Point, Progress
from jiumoku.envs import Game
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.support.checks import needs_extra
from jiumoku.envs.support.files import FileInUseError, replace_file

with needs_extra("train"):
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

_STEPS_A_LOG = 20
_BAR = "{percentage:3.0f}%|{bar}| {remaining} left, {desc}"

SECONDS_A_CHECKPOINT, _MOST_SECONDS_UNSAVED = 20, 600
_SECONDS_AN_EXPORT = 300  # since one to ONNX takes seconds
_USES_OF_A_LABEL = 10
_STEPS_A_TEACHERS = 4  # during self-play, so that what the teacher taught is not lost at once
# A new board's first positions are all of a few games' openings, so the last board's fade out.
_POSITIONS_TO_SETTLE, _SHARE_TO_SETTLE = 10_000, 0.2
# The learning rate falls over the last part of the budget, so an extended run takes it up again.
_SHARE_OF_DECLINE, _LAST_RATE = 0.5, 0.1


def batch_on(device: str) -> tuple[int, int]:
    """Its size, and how often a position is used. A GPU takes little longer over a larger one."""
    return (64, 2) if device == "cpu" else (256, 4)


class Display:
    """The progress bar, and the logs for TensorBoard."""

    def __init__(self, folder: Path, progress: Progress, spent: float, has_bar: bool) -> None:
        self._progress = progress
        (folder / LOGS).mkdir(exist_ok=True)
        self._file = folder / LOGS / f"events.out.tfevents.{time.time():.6f}"
        self._write(file_version="brain.Event:2")
        # What a killed run logged after its last checkpoint is hidden.
        self._write(step=progress.steps + 1, session_log={"status": "START"})
        self._bar = tqdm(
            total=1, initial=spent, bar_format=_BAR, miniters=0, smoothing=0, disable=not has_bar
        )

    def note_losses(self, losses: dict[str, list[float]]) -> None:
        progress = self._progress
        figures = {name: fmean(values) for name, values in losses.items()}
        figures |= {"self_play/positions": progress.positions, "self_play/games": progress.games}
        if losses:
            self._add(progress.steps, figures)

    def note_rating(self, point: Point) -> None:
        self._add(point.steps, {"rating/elo": point.elo, "rating/consistent": point.consistent})

    def refresh(self, spent: float) -> None:
        progress, bar = self._progress, self._bar
        facts = [f"{progress.positions:,} positions", f"{progress.steps:,} steps"]
        facts += [
            f"Elo {last.elo:.0f}{'?' * (not last.consistent)}" for last in progress.curve[-1:]
        ]
        bar.set_description_str(", ".join(facts), refresh=False)
        bar.update(spent - bar.n)

    def close(self) -> None:
        self._bar.close()

    def _add(self, step: int, figures: dict[str, float]) -> None:
        values = [{"tag": name, "simple_value": float(value)} for name, value in figures.items()]
        self._write(step=step, summary={"value": values})

    def _write(self, **fields: Any) -> None:
        """Not by `SummaryWriter`, whose thread meets a full disk with a traceback."""
        try:
            with self._file.open("ab") as file:
                RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(self._file)) from None


class Trainer:
    """A claimed folder's network as it learns, on a clock that counts only the time spent so."""

    def __init__(
        self,
        folder: Path,
        plan: Plan,
        budget: Budget,
        *,
        earlier: Network | None,
        teacher: Teacher | None,
        device: str,
        has_bar: bool,
        make: Maker | None = None,
    ) -> None:
        self._folder, self.plan, self.budget, self._teacher = folder, plan, budget, teacher
        self._device, self._cpu_clock = device, CpuClock()
        self._cpu_clock.lap()
        self._batch_size, self._uses = batch_on(device)
        self._exported = -1, b""
        self.learner, self._unsaved, self._owed = Learner(plan, device, make), list[Array](), 0.0
        if store.has_checkpoint(folder):
            self.progress = store.read_checkpoint(folder, self.learner.restore)
            if not self.learner.answers_as_restored():
                raise ValueError(
                    f"{folder} holds a different run, with another model, whose weights have the "
                    "same shapes but give other answers: choose another folder"
                )
        else:
            self.progress = Progress(simulations=0, cpu_seconds=0.0)
            if earlier:
                self.learner.start_from(earlier)
        self.exported()  # so that no folder is bound to a model that cannot be exported
        store.FORMAT.write_header(folder, plan)
        self._replay = ReplayBuffer(plan.board(self.progress.stage))
        self._last_replay: ReplayBuffer | None = None  # of the board before
        for path in self._keep_rows():
            self._replay.add(store.read_rows(path, row_type(self.board)))
        self._rng = np.random.default_rng([plan.seed, self.progress.steps])
        self._saved = self._written = self.progress.seconds
        self.save_unless_in_use()
        self.display = Display(folder, self.progress, self.spent, has_bar)
        self.restart_clock()

    @property
    def spent(self) -> float:
        """The share of the budget, from 0 to 1."""
        return self.budget.spent(self.progress, has_self_play=self.plan.data_share < 1)

    @property
    def board(self) -> Game:
        """That of self-play."""
        return self._replay.game

    @property
    def is_outgrown(self) -> bool:
        progress = self.progress
        return self.plan.is_outgrown(progress.stage, self.spent, progress.positions_of_stage)

    def grow(self) -> None:
        """Keep the network for this board, and go on to the next."""
        progress, (rows, columns) = self.progress, self.board.size
        if progress.positions_of_stage:
            (folder := self._folder / store.SMALLER).mkdir(exist_ok=True)
            replace_file(folder / f"{rows}x{columns}.npz", self.learner.exported(self.board))
        self._unsaved.clear()
        progress.grew_at.append(progress.positions)
        if self._replay.added:
            self._last_replay = self._replay
        self._replay = ReplayBuffer(self.plan.board(progress.stage))

    def restart_clock(self) -> None:
        """The time since the last tick was not spent on training."""
        self._ticked = time.monotonic()

    @property
    def is_imitating(self) -> bool:
        """Whether it is to learn from the teacher alone, as self-play has yet to begin."""
        has_room = self.spent < self.plan.data_share
        return not self.progress.positions and has_room and self._has_lessons()

    def take_lesson(self) -> None:
        assert self._teacher
        batch = self._teacher.draw(self._batch_size, self._rng)
        self.progress.teacher_steps += 1
        self.progress.teacher_positions += self._batch_size
        self._step("teacher", batch, self._teacher.data.game)

    def take(self, played: Played, between_steps: Callable[[], object]) -> None:
        """Learn from as many new positions as the budget has room for."""
        progress = self.progress
        rows = played.rows[: self.budget.positions_left(progress)]
        self._replay.add(rows)
        progress.positions += len(rows)
        self._unsaved.append(rows)
        progress.games += played.games
        if progress.simulations is not None:
            progress.simulations += played.simulations
        self._owed += len(rows) * self._uses / self._batch_size
        self._tick()
        while self._owed >= 1 and not self._is_gathering():
            if progress.steps % _STEPS_A_TEACHERS == 0 and self._has_lessons():
                self.take_lesson()
            else:
                self._owed -= 1
                self._step("self_play", *self._draw())
            between_steps()

    def charge(self, cpu_seconds: float) -> None:
        if self.progress.cpu_seconds is not None:
            self.progress.cpu_seconds += cpu_seconds

    def add_point(self, point: Point) -> None:
        self.progress.curve.append(point)
        self.charge(self._cpu_clock.lap())
        self.save_unless_in_use()
        self.display.note_rating(point)
        self.display.refresh(self.spent)

    def exported(self) -> bytes:
        """The file of the network as it is."""
        if self._exported[0] != self.progress.steps:
            self._exported = self.progress.steps, self.learner.exported()
        return self._exported[1]

    def close(self) -> None:
        self.display.close()
        with suppress(OSError, ValueError):  # which would hide why the run ended
            self.display.note_losses(self.learner.take_losses())

    def save_unless_in_use(self) -> None:
        """Along the way, a file that a notebook holds open on Windows can wait for next time."""
        self._tried = self.progress.seconds
        try:
            self.save(is_last=False)
        except FileInUseError as error:
            if self._tried - self._saved > _MOST_SECONDS_UNSAVED:
                raise
            warnings.warn(f"{error.filename} is out of date: {error.strerror}", stacklevel=2)

    def save(self, is_last: bool = True) -> None:
        """The checkpoint follows its positions, and a network that has diverged stops it all."""
        folder, progress, state = self._folder, self.progress, self.learner.state()
        if self._unsaved:
            store.write_rows(folder, np.concatenate(self._unsaved), progress.positions)
            self._unsaved.clear()
        store.write_checkpoint(folder, progress, state)
        self._saved = progress.seconds
        self._keep_rows()
        is_cheap = not self.plan.model or self._exported[0] == progress.steps
        if is_cheap or is_last or progress.seconds - self._written >= _SECONDS_AN_EXPORT:
            replace_file(folder / store.network_file(self.plan), self.exported())
            self._written = progress.seconds
        curve_page(folder, self.plan, progress).write(folder / store.REPORT_FILE)

    def _draw(self) -> tuple[Examples, Game]:
        replay, latest = self._replay, window(self.progress.positions_of_stage)
        if replay.added >= _POSITIONS_TO_SETTLE:
            self._last_replay = None
        if self._last_replay and self._rng.uniform(0, _POSITIONS_TO_SETTLE) > replay.added:
            replay, latest = self._last_replay, _POSITIONS_TO_SETTLE
        return replay.draw(self._batch_size, latest, self._rng), replay.game

    def _is_gathering(self) -> bool:
        """An earlier network would forget the rest of the game if it learned openings alone."""
        is_early = self.progress.positions < _POSITIONS_TO_SETTLE and self.spent < _SHARE_TO_SETTLE
        return is_early and self.plan.network is not None and not self.progress.steps

    def _has_lessons(self) -> bool:
        if self.plan.data_share == 1:
            return self._teacher is not None
        labels = len(self._teacher.data) if self._teacher else 0
        return self.progress.teacher_positions < _USES_OF_A_LABEL * labels

    def _step(self, source: str, batch: Examples, game: Game) -> None:
        progress = self.progress
        rate = min(max((1 - self.spent) / _SHARE_OF_DECLINE, _LAST_RATE), 1)
        self.learner.step(source, batch, game, rate, progress)
        progress.steps += 1
        progress.device, progress.unit = self._device, self.budget.unit
        if progress.steps % _STEPS_A_LOG == 0:
            self.display.note_losses(self.learner.take_losses())
        self._tick()

    def _tick(self) -> None:
        now = time.monotonic()
        self.progress.seconds += now - self._ticked
        self._ticked = now
        self.charge(self._cpu_clock.lap())
        self.display.refresh(self.spent)
        if self.progress.seconds - self._tried >= SECONDS_A_CHECKPOINT:
            self.save_unless_in_use()

    def _keep_rows(self) -> list[Path]:
        end, own = self.progress.positions, self.progress.positions_of_stage
        return store.keep_rows(self._folder, end - min(own, window(own)), end)
