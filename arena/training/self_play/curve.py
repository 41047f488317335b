"""A run's learning curve, and the verdict on it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from jiumoku.agents.specs import network_spec
from jiumoku.arena.report.conclusion import Advice, Conclusion, command
from jiumoku.arena.report.figures import counted
from jiumoku.arena.report.page import Page
from jiumoku.arena.report.plot import Across, Mark, Plot
from jiumoku.arena.report.series import (
    Row,
    Series,
    in_words,
    judge_training,
    rating_cells,
    scale_of,
)
from jiumoku.arena.support.games import make_game
from jiumoku.arena.training.self_play.plan import Plan
from jiumoku.arena.training.self_play.store import (
    NETWORK_FILE,
    Point,
    Progress,
    network_file,
)

_TICK_SECONDS = 0.6  # a hundredth of a minute, as an axis has whole ticks


class Trained(dict[str, Any]):
    """What `train` returns, which draws its curve in a notebook, and is pickled as a plain dict."""

    _page: Page | None = None

    def _repr_html_(self) -> str | None:
        if self._page is None:
            return None
        return self._page.embed("\n".join(self._page.values["conclusion"].lines()))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def conclude(game: str, network: Path, progress: Progress) -> Conclusion:
    curve, advice = progress.curve, list(_advice(game, network, progress))
    if not curve:
        return Conclusion("The network has not been rated", [], advice)
    first, last = curve[0], curve[-1]
    if len(curve) > 1:
        headline, *sentences = judge_training([(_when(point, progress), point) for point in curve])
    else:
        headline = "One rating cannot show whether training helps"
        sentences = [f"It rates {in_words(last)}, {_when(last, progress)}."]
    sentences.append("The ratings are of the network alone, with no search.")
    if first.steps:
        sentences.append("It was not rated before training began.")
    if not progress.is_rated:
        sentences.append("It has trained more since its last rating.")
    if not last.consistent:
        sentences.append("No single rating fits its last results, so that Elo predicts little.")
    sentences += [f"{last.caveat}."] * bool(last.caveat)
    return Conclusion(headline, sentences, advice, scale_of(make_game(game)))


def _advice(game: str, network: Path, progress: Progress) -> Iterator[Advice]:
    with suppress(ValueError):  # a path that no spec can name must not end the training
        player = network_spec(network)
        yield command("Play against it", "play", game, "--opponent", player)
        yield command("Find its weaknesses", "examine", game, player)
        if not progress.is_rated:
            yield command("Rate it as it is now", "rate", game, player)
    # No command can be given for a user's model, which the folder does not name.
    if progress.is_rated and progress.steps and network.name == NETWORK_FILE:
        twice = f"--minutes={max(round(2 * progress.seconds / 60, 1), 0.1):g}"
        if progress.unit == "positions":
            twice = f"--positions={2 * (progress.positions or progress.teacher_positions)}"
        out = f"--out={network.parent}"
        yield command("Train it for as long again", "train", game, out, twice)


def _goes_by_positions(progress: Progress) -> bool:
    """Learning from a data set plays none."""
    return progress.unit == "positions" and not progress.teacher_steps


def _when(point: Point, progress: Progress) -> str:
    if not point.steps:
        return "before training"
    if _goes_by_positions(progress):
        return f"after {counted(point.positions, 'position')}"
    return f"after {point.seconds / 60:,.1f} minutes"


def costs(progress: Progress) -> list[str]:
    found = [f"{progress.seconds / 60:,.1f} minutes"]
    if progress.device:
        found[0] += f" on {progress.device}"
    if progress.cpu_seconds is not None:
        found.append(f"{progress.cpu_seconds / 60:,.1f} CPU-minutes")
    found.append(counted(progress.positions, "position"))
    if progress.simulations is not None:
        found.append(counted(progress.simulations, "simulation"))
    return found


def smaller_boards(plan: Plan, progress: Progress) -> dict[str, int]:
    """The positions of each that has been played on, by its size."""
    ends = [0, *progress.grew_at, progress.positions]
    spans = zip(plan.smaller_sides, pairwise(ends), strict=False)
    return {f"{side}x{side}": end - start for side, (start, end) in spans if end > start}


def curve_page(folder: Path, plan: Plan, progress: Progress) -> Page:
    boards = smaller_boards(plan, progress).items()
    facts = [
        *costs(progress),
        *(f"{counted(count, 'position')} on {size}" for size, count in boards),
        counted(progress.games, "game"),
        plan.model or f"{counted(plan.blocks, 'block')} of {counted(plan.channels, 'channel')}",
        f"seed {plan.seed}",
        f"version {plan.package_version}",
    ]
    if _goes_by_positions(progress):
        places = [float(point.positions) for point in progress.curve]
        across = Across.linear("positions of self-play", 1.02 * progress.positions, "{:,}".format)
    else:
        places = [point.seconds / _TICK_SECONDS for point in progress.curve]
        end = 1.02 * progress.seconds / _TICK_SECONDS
        across = Across.linear("minutes of training", end, lambda x: f"{x * _TICK_SECONDS / 60:g}")
    marks = [
        Mark(counted(point.steps, "step"), place, point)
        for point, place in zip(progress.curve, places, strict=True)
    ]
    page = Series(
        "Training by self-play",
        make_game(plan.game),
        facts,
        conclude(plan.game, folder / network_file(plan), progress),
        Plot("The learning curve", marks, across, from_random=True),
        "Ratings",
        list(map(_row, progress.curve)),
    ).page()
    page.sections.insert(1, "training")
    page.values.update(network=plan.network, dataset=plan.data)
    return page


def _row(point: Point) -> Row:
    when = {"Minutes": f"{point.seconds / 60:.1f}", "Positions": f"{point.positions:,}"}
    return Row(when | rating_cells(point) | {"Games rated": str(point.games)})
