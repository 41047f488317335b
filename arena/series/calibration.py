"""`calibrate`: rates the ladder's levels, each by a match against the one below."""

import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from jiumoku.agents.kits import kit_for
from jiumoku.agents.levels.ratings import Level, caveat, ladder
from jiumoku.agents.levels.rungs import LADDER_VERSION, Search, count_classical
from jiumoku.arena.rating.results import Score
from jiumoku.arena.rating.statistics import elo_of
from jiumoku.arena.report.conclusion import (
    MORE_GAMES,
    MOST_ADVISED,
    SCALE,
    Conclusion,
    command,
    forfeits_warning,
)
from jiumoku.arena.report.figures import counted, percent, signed
from jiumoku.arena.report.page import Page
from jiumoku.arena.report.terminal import first_line
from jiumoku.arena.report.verdict import terms_in
from jiumoku.arena.runs.folders import MATCH
from jiumoku.arena.runs.running import MAX_GAMES, load
from jiumoku.arena.runs.runs import match
from jiumoku.arena.runs.store import read_run
from jiumoku.arena.support.games import game_spec, make_game
from jiumoku.arena.support.text import lined_up, listed
from jiumoku.envs import Game
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.core.players import CompiledPlayer
from jiumoku.envs.support.checks import whole_number
from jiumoku.envs.support.paths import FilePath, as_folder

MOST_DRIFT = 50  # Elo: how far a later engine may move a level
DEFAULT_GAMES = 200
_COSTLIEST = 3  # of the classical levels. The learned ones above them are as costly
_CHEAP_NODES = 200
_MORE_FOR_CHEAP_LEVELS = 5
_STEP_BITS = 16  # a step's seed is the calibration's, followed by the step's number


@dataclass(frozen=True)
class Calibration:
    game: Game
    seed: int
    levels: list[Level]
    """From level-0, as far up as the games go."""
    ladder_version: int = LADDER_VERSION
    forfeits: int = 0

    @property
    def games(self) -> int:
        return sum(level.games for level in self.levels)

    @property
    def drifts(self) -> dict[str, float]:
        """Each level's Elo less its shipped one. Only the rated boards have those."""
        levels = zip(self.levels, [] if caveat(self.game) else ladder(self.game), strict=False)
        return {level.name: level.elo - shipped.elo for level, shipped in levels}

    def remarks(self) -> list[str]:
        sentences = []
        if len(self.levels) < len(shipped := ladder(self.game)):
            reached, top = self.levels[-1].name, shipped[-1].name
            sentences.append(f"The games stop at {reached}, and the ladder goes on to {top}.")
        if moved := [name for name, drift in self.drifts.items() if abs(drift) > MOST_DRIFT]:
            sentences += [
                f"Over {MOST_DRIFT} Elo from the shipped rating: {', '.join(moved)}.",
                "Both figures have errors, so compare the drift with the interval.",
            ]
        return sentences

    def summary(self) -> dict[str, Any]:
        """The figures as plain data, which is what `--json` prints."""
        return {
            "game": game_spec(self.game),
            "ladder_version": self.ladder_version,
            "seed": self.seed,
            "levels": list(map(asdict, self.levels)),
            "drifts": self.drifts,
        }


def calibrate(
    game: Game,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    timeout: float | None = None,
    jobs: int | None = None,
    backend: str = "local",
    address: str | None = None,
    out: FilePath | None = None,
    progress: bool = False,
) -> list[Level]:
    """The cheap levels play five times `games`, and the costliest half as many."""
    games, seed = check_games(games), whole_number("seed", seed, 0, 2**32 - 1)
    rungs, folder = kit_for(name_of(type(game))).rungs, None if out is None else as_folder(out)
    play = partial(
        match, timeout=timeout, jobs=jobs, backend=backend, address=address, progress=progress
    )
    scores = []
    for number in range(1, len(rungs)):
        name, below = f"level-{number}", f"level-{number - 1}"
        if progress:
            print(f"{name} against {below}, of {len(rungs) - 1}", file=sys.stderr)
        count, step_seed = _games_of_step(rungs, number, games), seed << _STEP_BITS | number
        step = play(game, name, below, games=count, seed=step_seed, out=folder and folder / name)
        scores.append(step.score())
    return _summed(rungs, scores)


def load_calibration(folder: FilePath) -> Calibration | None:
    """The steps in a calibration's folder, finished or not. None for any other folder."""
    folder = as_folder(folder)
    if MATCH.is_in(folder) or not MATCH.is_in(Path(folder, "level-1")):
        return None
    first = read_run(Path(folder, "level-1"))
    game, seed, scores = make_game(first.game), first.seed >> _STEP_BITS, []
    rungs = kit_for(name_of(type(game))).rungs
    for number in range(1, len(rungs)):
        if not MATCH.is_in(step := Path(folder, f"level-{number}")):
            break
        run, players = read_run(step), [f"level-{number}", f"level-{number - 1}"]
        if (run.game, run.seed, run.specs) != (first.game, seed << _STEP_BITS | number, players):
            raise ValueError(f"{step} holds a run that is no step of a calibration in {folder}")
        if not (results := load(step)).games:
            break
        scores.append(results.score())
    forfeits = sum(score.forfeits + score.opponent_forfeits for score in scores)
    return Calibration(game, seed, _summed(rungs, scores), first.ladder_version, forfeits)


def _summed(rungs: Sequence[CompiledPlayer], scores: Iterable[Score]) -> list[Level]:
    levels = [Level("level-0", str(rungs[0]), 0, 0, 0, None, 0)]
    elo = variance = 0.0
    for rung, score in zip(rungs[1:], scores, strict=False):
        step, low, high = (
            _finite_elo(share, score.games)
            for share in (score.score, score.score_low, score.score_high)
        )
        # Each match has openings of its own, so the steps' errors are independent.
        elo, variance = elo + step, variance + ((high - low) / 2) ** 2
        rating, margin = round(elo), round(math.sqrt(variance))
        limits = rating - margin, rating + margin
        levels.append(Level(score.player, str(rung), rating, *limits, score.score, score.games))
    return levels


def check_games(games: int) -> int:
    most = MAX_GAMES // _MORE_FOR_CHEAP_LEVELS
    games = whole_number("games", games, 4, most)
    if games % 4:
        raise ValueError(f"games must be a multiple of 4, as the top levels play half, not {games}")
    return games


def _games_of_step(rungs: Sequence[CompiledPlayer], number: int, games: int) -> int:
    if number >= count_classical(rungs) - _COSTLIEST:
        return games // 2
    is_costly = isinstance(rung := rungs[number], Search) and rung.nodes > _CHEAP_NODES
    return games * (1 if is_costly else _MORE_FOR_CHEAP_LEVELS)


def _finite_elo(score: float, games: int) -> float:
    """A clean sweep counts as if one game had been drawn."""
    return elo_of(score if 0 < score < 1 else abs(score - 0.5 / games)) or 0.0


def conclude_calibration(calibration: Calibration) -> Conclusion:
    bottom, top = calibration.levels[0], calibration.levels[-1]
    if top is bottom:
        return Conclusion("No level has been measured yet", calibration.remarks(), [])
    flat = [level.name for level in calibration.levels[1:] if (level.score or 0) <= 0.5]
    headline = f"{listed(flat)} did not outscore" if flat else "Every level outscored"
    scale = [*SCALE, *terms_in(level.plays for level in calibration.levels)]
    span = f"The ladder runs from {bottom.name}, at 0, to {top.name}, at {signed(top.elo)} Elo."
    below, above = min(pairwise(calibration.levels), key=lambda step: step[1].score or 0)
    games = min(MORE_GAMES * above.games, MOST_ADVISED)
    rematch = ("match", game_spec(calibration.game), above.name, below.name, "--games", games)
    advice = [command("Check the smallest step with more games", *rematch)]
    return Conclusion(f"{headline} the level below", [span, *calibration.remarks()], advice, scale)


def write_calibration_report(path: FilePath, calibration: Calibration) -> None:
    facts = [
        counted(calibration.games, "game"),
        f"seed {calibration.seed}",
        f"ladder version {calibration.ladder_version}",
    ]
    title = f"Calibration of the {type(calibration.game).__name__} ladder"
    values = {"calibration": calibration, "conclusion": conclude_calibration(calibration)}
    warning = forfeits_warning(calibration.forfeits, calibration.games)
    Page(title, calibration.game, facts, ["conclusion", "calibration"], values, warning).write(path)


def describe_calibration(calibration: Calibration) -> str:
    counts = calibration.games, calibration.forfeits
    paragraphs = [
        [first_line(calibration.game, calibration.seed, calibration.ladder_version, *counts)],
        level_table(calibration.levels, calibration.drifts),
        conclude_calibration(calibration).lines(),
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def level_table(levels: Sequence[Level], drifts: dict[str, float] | None = None) -> list[str]:
    header = ["", "Elo", "95% interval", "against the one below", *["drift"] * bool(drifts)]
    rows = [
        [
            level.name,
            f"{level.elo:.0f}",
            "" if level.score is None else f"{level.elo_low:.0f} to {level.elo_high:.0f}",
            "" if level.score is None else f"{percent(level.score)} of {level.games:,}",
            *([signed(drifts[level.name]) if level.name in drifts else "new"] if drifts else []),
        ]
        for level in levels
    ]
    plays = ["", *(level.plays for level in levels)]
    table = zip(lined_up(header, rows), plays, strict=True)
    return [*(f"{row}  {text}".rstrip() for row, text in table), *terms_in(plays)]
