"""A learning curve as an HTML page, and as a CSV file."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Self

from jiumoku.arena.checkpoints.curve import LearningCurve, RatedCheckpoint
from jiumoku.arena.checkpoints.folder import series_of
from jiumoku.arena.report.figures import Axis, counted
from jiumoku.arena.report.page import write_page
from jiumoku.arena.report.tables import Cell, encode_csv
from jiumoku.arena.support.games import game_spec
from jiumoku.envs.support.files import FilePath, write_atomically

_UNITS = ((10**9, "G"), (10**6, "M"), (10**3, "k"))
_FEWEST_STEPS = 5  # on the axis, whose ticks are whole numbers


@dataclass(frozen=True)
class _Plot:
    """Elo upwards, and steps across. If no checkpoint's steps are known, their order."""

    points: list[tuple[int, RatedCheckpoint]]
    has_steps: bool
    steps: Axis
    elos: Axis

    @classmethod
    def of(cls, checkpoints: Sequence[RatedCheckpoint]) -> Self:
        known = [(it.steps, it) for it in checkpoints if it.steps is not None]
        points = known or list(enumerate(checkpoints, start=1))
        steps = Axis(0, 1.04 * max(points[-1][0], _FEWEST_STEPS))
        ratings = [it.rating for _, it in points]
        return cls(points, bool(known), steps, Axis.around(ratings, holding=ratings[0].elo))

    def segments(self) -> list[tuple[tuple[int, float], tuple[int, float]]]:
        """Between neighbours of one series, since a folder may hold several runs."""
        series = defaultdict(list)
        for steps, it in self.points:
            series[series_of(it.file)].append((steps, it.rating.elo))
        return [pair for points in series.values() for pair in itertools.pairwise(points)]

    @staticmethod
    def label(steps: int) -> str:
        return next(
            (f"{steps / size:g}{unit}" for size, unit in _UNITS if steps >= size), f"{steps}"
        )


def write_curve(path: FilePath, curve: LearningCurve, *, links_runs: bool) -> None:
    """`links_runs` suits a page that lies beside the runs' folders."""
    forfeits = sum(it.rating.forfeits for it in curve.checkpoints)
    write_page(
        path,
        "checkpoints.html",
        styles=("page.css", "narrow.css", "checkpoints.css"),
        scripts=(),
        title=f"{curve.folder} on the ladder",
        warning=forfeits and counted(forfeits, "forfeit"),
        spec=game_spec(curve.game),
        facts=[
            counted(len(curve.checkpoints), "checkpoint"),
            f"seed {curve.seed}",
            f"version {version('jiumoku')}",
            f"ladder version {curve.best.rating.ladder_version}",
        ],
        curve=curve,
        plot=_Plot.of(curve.checkpoints),
        links_runs=links_runs,
    )


def write_table(path: FilePath, curve: LearningCurve) -> None:
    rows = [it.as_json() for it in curve.checkpoints]
    cells = [list(map(_cell, row.values())) for row in rows]
    write_atomically(path, encode_csv([list(rows[0]), *cells]))


def _cell(value: Cell | list[str]) -> Cell:
    if isinstance(value, bool):
        return str(value).lower()
    return " ".join(value) if isinstance(value, list) else value
