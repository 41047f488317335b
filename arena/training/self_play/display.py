"""A run as it goes: the progress bar, and the logs for TensorBoard."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from tqdm import tqdm

from jiumoku.arena.training.self_play.store import LOGS, Point, Progress
from jiumoku.envs.support.extras import needs_extra

with needs_extra("train"):
    from torch.utils.tensorboard import SummaryWriter

_STEPS_A_LOG = 20
_BAR = "{percentage:3.0f}%|{bar}| {desc}"


class Display:
    def __init__(self, folder: Path, progress: Progress, seconds: float, has_bar: bool) -> None:
        self._progress, self._seconds = progress, seconds
        writer: Any = SummaryWriter  # which has no types
        # What a killed run logged after its last checkpoint is hidden.
        self._logs = writer(folder / LOGS, purge_step=progress.steps + 1, flush_secs=10)
        self._bar = tqdm(total=seconds, bar_format=_BAR, miniters=0, disable=not has_bar)
        self._losses = defaultdict[str, list[float]](list)

    def note_losses(self, source: str, losses: dict[str, float]) -> None:
        progress = self._progress
        for name, loss in losses.items():
            self._losses[f"{source}/{name}_loss"].append(loss)
        if progress.steps % _STEPS_A_LOG == 0:
            self._log()
        self.refresh()

    def note_rating(self, point: Point) -> None:
        self._logs.add_scalar("rating/elo", point.elo, point.steps)
        self._logs.add_scalar("rating/consistent", point.consistent, point.steps)
        self.refresh()

    def refresh(self) -> None:
        progress, bar = self._progress, self._bar
        left = tqdm.format_interval(max(0, self._seconds - progress.seconds))
        facts = [f"{left} left", f"{progress.positions:,} positions", f"{progress.steps:,} steps"]
        facts += [f"Elo {it.elo:.0f}{'?' * (not it.consistent)}" for it in progress.curve[-1:]]
        bar.set_description_str(", ".join(facts), refresh=False)
        bar.update(min(progress.seconds, self._seconds) - bar.n)

    def close(self) -> None:
        if self._losses:
            self._log()
        self._logs.close()
        self._bar.close()

    def _log(self) -> None:
        progress = self._progress
        figures = {name: fmean(losses) for name, losses in self._losses.items()}
        figures |= {"self_play/positions": progress.positions, "self_play/games": progress.games}
        for name, figure in figures.items():
            self._logs.add_scalar(name, figure, progress.steps)
        self._losses.clear()
