"""`rate_checkpoints`: the ratings of a folder of checkpoints, against their training steps."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any, NamedTuple

from jiumoku.agents.external.loading import importing
from jiumoku.agents.external.processes import FAULTS, UnfitPlayerError
from jiumoku.agents.specs import Loader, quoted
from jiumoku.arena.rating.results import LadderRating, as_json
from jiumoku.arena.report.conclusion import Conclusion, command, is_spec
from jiumoku.arena.report.figures import UNKNOWN, counted
from jiumoku.arena.report.plot import Across, Mark, Plot
from jiumoku.arena.report.series import (
    Row,
    Series,
    cautions,
    in_words,
    is_above,
    judge_training,
    scale_of,
)
from jiumoku.arena.runs.contained import START_SECONDS
from jiumoku.arena.runs.players import files_of
from jiumoku.arena.runs.runs import climb
from jiumoku.arena.runs.workers import Remote
from jiumoku.arena.series.checkpoint_files import Checkpoint, by_steps, find_checkpoints
from jiumoku.arena.series.checkpoint_names import training_run_of
from jiumoku.arena.series.rater import Rater
from jiumoku.arena.support.games import game_spec, make_game
from jiumoku.arena.support.text import TO_ASCII, printable
from jiumoku.envs import Game
from jiumoku.envs.support.paths import FilePath, as_folder

TABLE_FILE = "checkpoints.csv"
_UNITS = ((10**9, "G"), (10**6, "M"), (10**3, "k"))
_FEWEST_STEPS = 5  # that the plot spans
_REPR = r"""(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")"""
_SPEC_IN_FAULT = re.compile(rf"(?:the player {_REPR} cannot start|bad spec {_REPR}): ")


class RatedCheckpoint(NamedTuple):
    """One file of a `LearningCurve`."""

    file: str
    """Its name in the folder."""
    steps: int | None
    rating: LadderRating
    run: str | None
    """The name of the folder, inside `out`, that has its games."""


@dataclass(frozen=True, repr=False)
class LearningCurve:
    """What `rate_checkpoints` found. Printing it gives the command's table and sentences.

    Attributes:
        game: an empty board of the size and rules played.
        folder: that of the checkpoints.
        seed: of each rating's games.
        checkpoints: each with its `file`, `steps`, `rating` and `run`. They are in the order of
            their steps, and then come, by name, those whose steps are unknown.
        left_out: each file that could not be rated, with the cause.
    """

    game: Game
    folder: str
    seed: int
    checkpoints: tuple[RatedCheckpoint, ...]
    left_out: tuple[str, ...]

    @property
    def best(self) -> RatedCheckpoint:
        """The highest rated."""
        return max(self.checkpoints, key=lambda checkpoint: checkpoint.rating.elo)

    def summary(self) -> dict[str, Any]:
        """The figures as plain data, which is what `--json` prints."""
        return {
            "game": game_spec(self.game),
            "folder": self.folder,
            "seed": self.seed,
            "checkpoints": [
                {"file": file, "steps": steps, **as_json(rating, run=run)}
                for file, steps, rating, run in self.checkpoints
            ],
            "verdict": _conclude(self).headline,
            "best": self.best.file,
            "left_out": list(self.left_out),
        }

    def __repr__(self) -> str:
        figure = (
            f"the highest rated is {printable(self.best.file)}, at {in_words(self.best.rating)}"
        )
        count = counted(len(self.checkpoints), "checkpoint")
        return f"<LearningCurve of {count}: {figure}>".translate(TO_ASCII)

    def _repr_html_(self) -> str:
        return series_of(self).page().embed(str(self))

    def __str__(self) -> str:
        series = series_of(self)
        title = f"{self.folder} on the ladder of {game_spec(self.game)}, seed {self.seed}"
        lines = [title, "", *series.table("Checkpoint", "Steps"), "", *series.conclusion.lines()]
        lines += [f"Left out {fault}" for fault in self.left_out]
        return "\n".join(map(printable, lines))


def rate_checkpoints(
    game: str | Game,
    folder: FilePath,
    *,
    load: str | Loader | None = None,
    games: int | None = None,
    precision: float | None = None,
    seed: int = 0,
    timeout: float | None = None,
    jobs: int | None = None,
    backend: str = "local",
    address: str | None = None,
    out: FilePath | None = None,
    report: FilePath | None = None,
    progress: bool = False,
) -> LearningCurve:
    """Rate each checkpoint in a folder, as `rate` would.

    Networks (.onnx or .npz) and MaskablePPO models (.zip) need no loader. A file that is damaged,
    is for another board, makes the loader fail or lacks its normaliser, as a `best_model.zip` may,
    is left out with a warning. The arguments that are not listed here are those of `rate`.

    The steps are the number beside `step` or `steps` in the name, or else a model's `num_timesteps`
    or the name's last number, before any tail such as `_v2`. They may be written as `1_000_000`,
    `1,000,000`, `1e6`, `500k` or `1_5M`, and digits after a letter, `seed` or `run` are a label.
    Files with no steps come last, and are plotted only if none has any. Names that differ only in
    their steps form one curve, and the verdict is about the highest curve.

    Args:
        folder: of up to 1,000 checkpoints. Folders inside it are not searched.
        load: a function, or its MODULE:NAME, that takes a checkpoint's `Path` and returns an agent,
            a policy function or a spec. It runs in the player's own process. It gets the files
            that end in .pt, .pth, .ckpt, .safetensors, .h5, .keras, .msgpack or .eqx, and those of
            any other kind of which one has steps, "best", "last", "latest" or "final" in its name.
            Failing those, it gets the files that need no loader, or else the text files, or else
            the inner folders, that are so named. Logs, pictures, code and hidden files are ignored.
        games: for each checkpoint.
        out: a folder that gets the page, a CSV file and a run's folder for each checkpoint. The
            same call resumes from it, even if `folder` has moved, and rates a checkpoint again if
            its file or its loader has changed.
        report: another place to write the page.
    """
    empty, folder = make_game(game), as_folder(folder)
    where: dict[str, Any] = {"jobs": jobs, "backend": backend, "address": address}
    climb_one = partial(
        climb, games=games, precision=precision, seed=seed, timeout=timeout, **where
    )
    rater = Rater(climb_one, TABLE_FILE, out, report, progress)
    if not (load is None or isinstance(load, str) or callable(load)):
        raise TypeError(f"load must be a function of a path, or its MODULE:NAME, not {load!r}")
    checkpoints, left_out = find_checkpoints(folder, empty, load is not None)
    specs = [each.spec for each in checkpoints]
    if isinstance(load, str):
        _check_loader(load)
        specs.append(f"python:target={quoted(load)}")
    rater.protect([*(each.file for each in checkpoints), *files_of(specs)])
    for fault in left_out:
        warnings.warn(printable(f"left out {fault}"), stacklevel=2)
    rated, faults = [], []
    for checkpoint in rater.each([(each.file.name, each) for each in checkpoints]):
        try:
            rated.append(rate_checkpoint(rater, empty, checkpoint, load, timeout))
        except UnfitPlayerError as error:
            cause = _SPEC_IN_FAULT.sub("", str(error))
            cause = cause.removeprefix(f"{checkpoint.file.absolute()}: ")
            is_named = cause.startswith(str(checkpoint.file))
            faults.append(cause if is_named else f"{checkpoint.file}: {cause}")
            warnings.warn(printable(f"left out {faults[-1]}"), stacklevel=2)
    if not rated:
        raise ValueError(f"no checkpoint in {folder} can be rated. {faults[0]}")
    return write_curve(rater, empty, folder, seed, rated, left_out + faults)


def rate_checkpoint(
    rater: Rater,
    empty: Game,
    checkpoint: Checkpoint,
    load: str | Loader | None = None,
    timeout: float | None = None,
) -> RatedCheckpoint:
    entrant, steps = checkpoint.enter(empty, load)
    if rater.out and entrant.checkpoint:  # its run is named after all that the loader reads
        entrant = entrant.tried(empty, timeout)
    rating, _ = rater.rate(empty, entrant, run := checkpoint.run_name(entrant))
    return RatedCheckpoint(checkpoint.file.name, steps, rating, run if rater.out else None)


def write_curve(
    rater: Rater,
    empty: Game,
    folder: FilePath,
    seed: int,
    rated: Iterable[RatedCheckpoint],
    left_out: Iterable[str] = (),
) -> LearningCurve:
    in_order = sorted(rated, key=lambda checkpoint: by_steps(checkpoint.steps))
    curve = LearningCurve(empty, str(folder), seed, tuple(in_order), tuple(left_out))
    rater.write(series_of(curve), curve.summary()["checkpoints"])
    return curve


def _check_loader(target: str) -> None:
    """Once, where a crash is contained, rather than for each of a thousand files."""
    with closing(Remote(_is_function, target)) as remote:
        try:
            if not remote.call("__bool__", timeout=START_SECONDS):
                raise ValueError("it is not a function")
        except FAULTS as error:
            raise ValueError(f"the loader {target} cannot be used: {error}") from None


def _is_function(target: str) -> bool:
    with importing(target) as found:
        return callable(found)


def series_of(curve: LearningCurve) -> Series:
    """Steps run across the plot. If no checkpoint's steps are known, their order does."""
    marks = [
        Mark(file, place if steps is None else steps, rating, line=training_run_of(file))
        for place, (file, steps, rating, _) in enumerate(_plotted(curve), start=1)
    ]
    caption = "place in the table" if curve.checkpoints[0].steps is None else "training steps"
    across = Across.linear(caption, 1.04 * max(*(m.x for m in marks), _FEWEST_STEPS), _in_units)
    rows = [
        Row.of({"File": file, "Steps": UNKNOWN if steps is None else f"{steps:,}"}, rating, run)
        for file, steps, rating, run in curve.checkpoints
    ]
    facts = [
        counted(len(rows), "checkpoint"),
        f"seed {curve.seed}",
        f"version {version('jiumoku')}",
        f"ladder version {curve.best.rating.ladder_version}",
    ]
    note = "Checkpoints whose steps are unknown are only in the table."
    return Series(
        f"The checkpoints in {curve.folder}",
        curve.game,
        facts,
        _conclude(curve),
        Plot("Rating against training", marks, across, from_random=True),
        "Checkpoints",
        rows,
        [note] * (len(marks) < len(rows)),
        curve.left_out,
    )


def _plotted(curve: LearningCurve) -> list[RatedCheckpoint]:
    """Those whose steps are known, or else all."""
    return [each for each in curve.checkpoints if each.steps is not None] or [*curve.checkpoints]


def _in_units(steps: int) -> str:
    return next((f"{steps / size:g}{unit}" for size, unit in _UNITS if steps >= size), f"{steps}")


def _conclude(curve: LearningCurve) -> Conclusion:
    best, ratings = curve.best, [checkpoint.rating for checkpoint in curve.checkpoints]
    game, player = game_spec(curve.game), best.rating.name
    rivals = sum(not is_above(best.rating, rating) for rating in ratings) - 1
    sentences = [f"The highest rated is {best.file}, with {in_words(best.rating)}."]
    advice = [command(f"Find the weaknesses of {best.file}", "examine", game, player)]
    if rivals:
        others = counted(rivals, "other")
        sentences.append(f"Its interval overlaps with {others}, so its lead may be luck.")
    if len(ratings) > 1:
        words = "The highest of several ratings is partly luck. Rate it afresh, and quote that"
        advice.append(command(words, "rate", game, player, "--seed", curve.seed ^ 1))
    by_run = defaultdict(list)  # a folder may hold several training runs
    for checkpoint in _plotted(curve):
        by_run[training_run_of(checkpoint.file)].append(checkpoint)
    if runs := [run for run in by_run.values() if run[0].steps != run[-1].steps]:
        run = max(runs, key=lambda run: max(checkpoint.rating.elo for checkpoint in run))
        headline, *rise = judge_training([(f"in {each.file}", each.rating) for each in run])
        which = f"That is the best of {len(runs)} training runs, going by the files' names."
        sentences = [*rise, *[which] * (len(runs) > 1), *sentences]
    elif len(ratings) == 1:
        headline = f"The one checkpoint is nearest to {best.rating.level}"
    else:
        headline = f"{'No checkpoint is shown to be' if rivals else f'{best.file} is'} the best"
    advice *= is_spec(player)
    unaided = sum(rating.name.startswith(("onnx:", "learned:", "sb3:")) for rating in ratings)
    if 0 < unaided < len(ratings):
        sentences.append(f"{counted(unaided, 'file')} needed no loader, and played without it.")
    if curve.left_out:
        sentences.append(f"{counted(len(curve.left_out), 'file')} could not be rated.")
    sentences += cautions(curve.game, ratings, "checkpoint")
    return Conclusion(headline, sentences, advice, scale_of(curve.game))
