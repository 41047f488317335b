"""`tune`, from the caller's settings to a checked weights file."""

import itertools
import math
import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from jiumoku.agents import Weights
from jiumoku.agents.search.limits import MAX_NODES
from jiumoku.agents.weights import shipped_names
from jiumoku.arena.rating.statistics import (
    paired_games,
)
from jiumoku.arena.report.figures import percent
from jiumoku.arena.runs.openings import generate_openings
from jiumoku.arena.runs.workers import Placement, start_workers
from jiumoku.arena.support.games import game_spec, make_game
from jiumoku.arena.training.tuning.experiment import (
    UNPROVEN_FILE,
    WEIGHTS_FILE,
    Check,
    Experiment,
    TuningPlan,
    open_journal,
    openings_needed,
)
from jiumoku.arena.training.tuning.scaling import Scaling, choose_patterns
from jiumoku.arena.training.tuning.trials import Fit, Method, Trial, TrialHost
from jiumoku.envs import Game
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.support.checks import one_of, whole_number
from jiumoku.envs.support.paths import FilePath, as_folder, as_path, check_not_input, existing_file

METHODS = ("network", "evolution")
MIN_CANDIDATES, MAX_CANDIDATES = 10, 100_000
MAX_GAMES, MAX_CHECK_GAMES = 10_000, 100_000


@dataclass(frozen=True, repr=False)
class Tuning:
    """What `tune` returns."""

    game: str
    """The game's spec, in full."""
    method: str
    """Either "network" or "evolution"."""
    nodes: int
    """The search's budget for a turn."""
    seed: int
    """Of the openings, the candidates and the games."""
    candidates: int
    """How many were tried."""
    games: int
    """For each candidate."""
    factors: dict[str, float]
    """By pattern, what the starting weights were multiplied by."""
    weights: Weights
    """The answer, whether or not it `is_better`."""
    fit: Fit | None
    """The network's `held_out_error`, beside the `error_of_mean`, from guessing the mean, and the
    `noise_floor` of so few games. None for the other method."""
    against_start: Check
    """The answer's result against the starting weights, from its own point of view."""
    against_opponent: Check
    """Likewise against the candidates' opponent."""
    path: Path | None = None
    """The file that the weights were written to."""

    @property
    def is_better(self) -> bool:
        """Whether the whole interval of the score against the starting weights is above a half."""
        return self.against_start.score_low > 0.5

    def summary(self) -> dict[str, Any]:
        """The same as plain data, which is what `--json` prints."""
        return asdict(self) | {
            "weights": dict(self.weights),
            "path": self.path and str(self.path),
            "is_better": self.is_better,
        }

    def __repr__(self) -> str:
        return f"<Tuning of {self.game}: {percent(self.against_start.score)} against its start>"


def tune(
    game: str | Game,
    *,
    method: str = "network",
    start: Weights | FilePath = "designed",
    opponent: Weights | FilePath | None = None,
    scale: str | Sequence[str] | None = None,
    nodes: int = 300,
    candidates: int = 1000,
    games: int = 50,
    check_games: int = 2000,
    seed: int = 0,
    jobs: int | None = None,
    backend: str = "local",
    address: str | None = None,
    out: FilePath | None = None,
    progress: bool = False,
) -> Tuning:
    """Look for better weights than `start`, and check them on openings that the search never saw.

    Args:
        game: a spec such as "gomoku:size=9", or an empty board.
        method: "network" or "evolution".
        start: weights, a shipped set's name or a file.
        opponent: likewise, the weights that the candidates play. By default they are `start`.
        scale: glob patterns of weights' names. One factor is tuned for each.
        nodes: the search's budget for a turn, on both sides.
        candidates: the most sets of factors to try, from 10 to 100,000.
        games: that each candidate plays, an even number from 4 to 10,000.
        check_games: up to 100,000, of the answer against `start`, and against any other `opponent`.
        seed: fixes the openings, the candidates and the games.
        jobs: trials at a time: by default one, or on Ray one for each CPU. They change no result.
        backend: "local" or "ray".
        address: of a Ray cluster. By default a local one is started.
        out: a folder that keeps each trial as it ends, and from which the same call resumes. The
            answer goes in its weights.json if it is shown to be better, else in unproven.json.
        progress: whether to show progress bars.
    """
    # The numbers first, as making a board may have to compile.
    method, nodes = one_of("method", method, METHODS), whole_number("nodes", nodes, 1, MAX_NODES)
    candidates = whole_number("candidates", candidates, MIN_CANDIDATES, MAX_CANDIDATES)
    games = paired_games("games", games, 4, MAX_GAMES)  # two pairs show how noisy a score is
    check_games = paired_games("check_games", check_games, 2, MAX_CHECK_GAMES)
    seed, placement = whole_number("seed", seed, 0, 2**64 - 1), Placement(jobs, backend, address)
    if out is not None:
        out = as_folder(out)
        files = [given for given in (start, opponent) if isinstance(given, str | os.PathLike)]
        for name in (WEIGHTS_FILE, UNPROVEN_FILE):
            check_not_input(out / name, map(as_path, filter(None, files)))
    empty = make_game(game)
    start = _choose_weights("start", start, empty)
    opponent = start if opponent is None else _choose_weights("opponent", opponent, empty)
    plan = TuningPlan(
        package_version=version("jiumoku"),
        game=game_spec(empty),
        method=method,
        nodes=nodes,
        scale=choose_patterns(start, scale),
        candidates=candidates,
        games=games,
        check_games=check_games,
        seed=seed,
        start=dict(start),
        opponent=dict(opponent),
    )
    searcher: Method = import_module(f"{__package__}.{method}")  # only now is the extra needed
    plan = replace(plan, candidates=searcher.candidates_tried(plan.candidates))

    with ExitStack() as stack:
        journal = stack.enter_context(open_journal(out, plan)) if out else None
        played = dict(journal.results) if journal else {}
        bar = partial(tqdm, disable=not progress)
        count = openings_needed(plan)
        series = itertools.islice(generate_openings(empty, plan.seed), count)
        openings = list(bar(series, total=count, unit="opening", leave=False))
        make_host = partial(TrialHost, openings, plan.nodes)
        workers = stack.enter_context(start_workers(placement, plan.candidates, make_host))
        done = sum(len(trial.results) for trial in played.values())
        games_bar = stack.enter_context(bar(total=plan.total_games, initial=done, unit="game"))

        def keep(trial: Trial) -> None:
            if journal:
                journal.add(trial)
            games_bar.update(len(trial.results))

        experiment = Experiment(plan, start, opponent, workers, played, keep)
        tuning = _search_and_check(plan, searcher, experiment, Scaling(start, plan.scale))
        if out is None:
            return tuning
        path = Path(out, WEIGHTS_FILE if tuning.is_better else UNPROVEN_FILE)
        tuning.weights.save(path)
        return replace(tuning, path=path)


def _search_and_check(
    plan: TuningPlan, searcher: Method, experiment: Experiment, scaling: Scaling
) -> Tuning:
    # The openings have the bare seed, and the trials its children.
    rng = np.random.default_rng(np.random.SeedSequence(plan.seed, spawn_key=(0, 0)))
    answer = searcher.search(experiment.try_candidates, len(plan.scale), plan.candidates, rng)
    log_factors, against_start, against_opponent = experiment.check(answer.log_factors)
    return Tuning(
        game=plan.game,
        method=plan.method,
        nodes=plan.nodes,
        seed=plan.seed,
        candidates=plan.candidates,
        games=plan.games,
        factors=dict(zip(plan.scale, map(math.exp, log_factors), strict=True)),
        weights=scaling.weights(log_factors),
        fit=answer.fit,
        against_start=against_start,
        against_opponent=against_opponent,
    )


def _choose_weights(role: str, given: Weights | FilePath, game: Game) -> Weights:
    kind = name_of(type(game))
    if not isinstance(given, Weights):
        names = shipped_names(kind)
        if isinstance(given, str) and given in names:
            return Weights.shipped(kind, given)
        given = Weights.load(existing_file(f"{role}, unless {' or '.join(names)},", given))
    if given.game != kind:
        raise ValueError(f"the {role} weights are for {given.game}, not {kind}")
    return given
