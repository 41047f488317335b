"""A run's report, with its learning curve."""

from pathlib import Path

from jiumoku.arena.report.figures import Axis, counted
from jiumoku.arena.report.page import write_page
from jiumoku.arena.training.self_play.plan import Plan
from jiumoku.arena.training.self_play.store import REPORT_FILE, Progress

_TIME_STEPS = 4


def write_curve(folder: Path, plan: Plan, progress: Progress) -> None:
    axis, seconds = Axis.around(progress.curve), max(progress.seconds, 1e-3)
    write_page(
        folder / REPORT_FILE,
        "training.html",
        styles=("page.css", "narrow.css"),
        scripts=(),
        title="Training by self-play",
        warning=None,
        spec=plan.game,
        facts=[
            f"{progress.seconds / 60:,.1f} minutes",
            counted(progress.positions, "position"),
            counted(progress.games, "game"),
            f"{counted(plan.blocks, 'block')} of {counted(plan.channels, 'channel')}",
            f"seed {plan.seed}",
            f"version {plan.package_version}",
        ],
        plan=plan,
        curve=progress.curve,
        axis=axis,
        times=[seconds * step / _TIME_STEPS for step in range(_TIME_STEPS + 1)],
        across=lambda time: f"{time / seconds:.2%}",
        down=lambda elo: f"{(axis.high - elo) / (axis.high - axis.low):.2%}",
    )
