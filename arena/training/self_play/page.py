"""A run's report, with its learning curve."""

from pathlib import Path

from jiumoku.arena.report.curves import Curves, Mark
from jiumoku.arena.report.figures import Axis, counted
from jiumoku.arena.report.page import write_page
from jiumoku.arena.training.self_play.plan import Plan
from jiumoku.arena.training.self_play.store import REPORT_FILE, Progress

_TICK_SECONDS = 0.6  # a hundredth of a minute, as an axis has whole ticks
_SHORTEST_AXIS = 5


def write_curve(folder: Path, plan: Plan, progress: Progress) -> None:
    write_page(
        folder / REPORT_FILE,
        "training.html",
        styles=("page.css", "narrow.css", "curves.css"),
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
        curves=_curves(progress),
    )


def _curves(progress: Progress) -> Curves:
    axis = Axis(0, max(1.02 * progress.seconds / _TICK_SECONDS, _SHORTEST_AXIS))
    marks = [
        Mark(axis.at(it.seconds / _TICK_SECONDS), it, counted(it.steps, "step"))
        for it in progress.curve
    ]
    ticks = [(axis.at(tick), f"{tick * _TICK_SECONDS / 60:g}") for tick in axis.ticks()]
    return Curves([marks], ticks, "minutes of training")
