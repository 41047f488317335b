"""Plays a run of any kind, from its players to its results, and resumes one from its folder."""

import itertools
import sys
import warnings
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from jiumoku.agents.levels.ratings import ladder
from jiumoku.agents.levels.rungs import LADDER_VERSION
from jiumoku.agents.specs import USER_SOURCE
from jiumoku.arena.rating.field import Field
from jiumoku.arena.rating.games import PlayedGame
from jiumoku.arena.rating.precision import FEWEST_GAMES, Precision
from jiumoku.arena.rating.results import Clock, Results
from jiumoku.arena.rating.statistics import Sprt, paired_games
from jiumoku.arena.report.page import write_report
from jiumoku.arena.report.tables import CSV_FILES, write_csv
from jiumoku.arena.report.verdict import cost_of, shortfall
from jiumoku.arena.runs import store
from jiumoku.arena.runs.contained import DEFAULT_TIMEOUT, check_timeout
from jiumoku.arena.runs.folders import MATCH
from jiumoku.arena.runs.identities import OBJECT
from jiumoku.arena.runs.openings import OpeningSource, generate_openings
from jiumoku.arena.runs.players import as_begun, count_players, enter, files_of
from jiumoku.arena.runs.referee import Referee
from jiumoku.arena.runs.schedules import Gauntlet, RoundRobin, Schedule
from jiumoku.arena.runs.workers import Placement, play_all, start_workers
from jiumoku.arena.support.games import game_spec, make_game
from jiumoku.envs import Game
from jiumoku.envs.records import GameRecord, RecordError, write_records
from jiumoku.envs.support.checks import whole_number
from jiumoku.envs.support.paths import FilePath, as_folder, check_not_input

MAX_GAMES = 1_000_000
REPORT_FILE = "report.html"


class Settings(NamedTuple):
    """The keywords that every kind of run takes."""

    games: int
    seed: int
    timeout: float | None
    placement: Placement
    out: FilePath | None
    progress: bool


def load(folder: FilePath) -> Results:
    """The results in a run's folder, whether it has finished or not.

    Args:
        folder: the `out` of `match`, `tournament` or `rate`.
    """
    folder = as_folder(folder)
    run = store.read_run(folder)
    return _results(run, store.read_journal(folder, run).results)


def play_run(
    game: str | Game,
    players: Sequence[object],
    settings: Settings,
    source: OpeningSource,
    names: Sequence[str] | None = None,
    sprt: Sprt | None = None,
    field: Field | None = None,
    clock: Clock = "wall",
    precision: Precision | None = None,
) -> Results:
    games, seed, timeout, placement, out, progress = settings
    # The numbers first, as making a board or a player may have to compile.
    seed = whole_number("seed", seed, 0, 2**64 - 1)
    blank = GameRecord.from_game(make_game(game)) if field and source.starts is None else None
    schedule: Schedule = (
        Gauntlet(field, blank, seed, precision)
        if field
        else RoundRobin(count_players(players), sprt)
    )
    total = paired_games("games", games, 2, MAX_GAMES // schedule.pairings) * schedule.pairings
    timeout = check_timeout(timeout)
    empty, release, stored = make_game(game), version("jiumoku"), None
    entrants = enter(players, names, empty)
    outputs = (REPORT_FILE, *_records_files(empty), *CSV_FILES)
    if out is not None:
        out = as_folder(out)
        inputs = files_of(players) + source.files()
        for name in outputs:
            check_not_input(out / name, inputs)
        stored = store.read_run(out) if MATCH.is_in(out) else None
    older = (
        stored
        if field and stored and stored.ladder and stored.ladder_version < LADDER_VERSION
        else None
    )
    if older:
        entrants = [as_begun(entrants[0], older.resolved[0], empty)]
    elif stored and len(stored.resolved) == len(entrants):
        entrants = [as_begun(*pair, empty) for pair in zip(entrants, stored.resolved, strict=True)]
    if out and older and (precision or len(load(out).games) < total):
        raise ValueError(
            f"{out} holds a rating on version {older.ladder_version} of the ladder, and this is "
            f"version {LADDER_VERSION}. Choose another folder; `jiumoku report` shows that rating"
        )
    given = source.read(empty, seed)
    if given and given.distinct < (pairs := given.used_by(games // 2)):
        warnings.warn(
            f"{pairs} pairs of games will repeat the {given.distinct} openings of {given.name}: "
            "the figures will hold for those openings, and perhaps not for the game",
            stacklevel=3,
        )
    # Only a start shows what code reads, and whether we accept a model that another version did.
    doubted = [OBJECT, *USER_SOURCE] * (out is not None or not placement.is_this_process)
    doubted += ["sb3"] * bool(stored and stored.package_version != release)
    entrants = [each.tried(empty, timeout) if each.kind in doubted else each for each in entrants]
    entrants = [each if placement.is_this_process else each.for_workers() for each in entrants]
    run = store.Run(
        package_version=release,
        game=game_spec(empty),
        names=[entrant.name for entrant in entrants],
        specs=[entrant.spec for entrant in entrants],
        resolved=[entrant.identity for entrant in entrants],
        checksums=[next(iter(entrant.identity.files.values()), None) for entrant in entrants],
        seed=seed,
        timeout=timeout or DEFAULT_TIMEOUT,
        openings=given.checksum if given else None,
        sprt=[sprt.elo0, sprt.elo1] if sprt else None,
        # A level's moves never change, so a run goes on under the version that it began with.
        ladder_version=min(stored.ladder_version, LADDER_VERSION) if stored else LADDER_VERSION,
        ladder=[[level.elo, level.elo_high - level.elo] for level in ladder(empty)]
        if field
        else None,
        field=field.as_stored() if field else None,
        clock=clock,
    )
    run = store.against_stored_field(run, older) if older else run

    def play(played: dict[int, PlayedGame]) -> Generator[PlayedGame, None, None]:
        """Add the missing games to `played`, and yield each as it ends."""
        done = sum(number < total for number in played)
        series = given.series(empty, seed) if given else generate_openings(empty, seed)
        referee = partial(Referee, empty, entrants, seed, timeout, 1 if field else None, run.clock)
        with (
            start_workers(placement, total, referee) as workers,
            tqdm(total=total, initial=done, unit="game", disable=not progress) as bar,
        ):
            is_told = False
            for tasks in schedule.rounds(itertools.islice(series, games // 2), played):
                for game in play_all(
                    workers, (task for task in tasks if task.number not in played)
                ):
                    played[game.number] = game
                    yield game
                    bar.update()
                if field and precision and not schedule.is_decided(played):
                    so_far = [played[number] for number in range(schedule.games_tested)]
                    if len(so_far) >= FEWEST_GAMES and len(played) < total:
                        forecast = precision.forecast(field, so_far)
                        bar.total = min(total, forecast.games) if forecast else total
                        if not is_told:
                            bar.write(cost_of(run.names[0], precision, forecast, total), sys.stderr)
                        is_told = True

    def asked_for(played: dict[int, PlayedGame]) -> Results:
        """A folder may hold more."""
        end = min(total, schedule.games_tested) if schedule.is_decided(played) else total
        results = _results(run, {number: game for number, game in played.items() if number < end})
        if precision and (sentence := shortfall(results, precision)):
            print(sentence, file=sys.stderr)
        return results

    if out is None:
        return asked_for({game.number: game for game in play({})})
    with (
        replace(MATCH, other_files=outputs).claim(out, run, store.read_run) as stored,
        closing(store.read_journal(out, run)) as journal,
    ):
        played = dict(journal.results)
        done = sum(number < total for number in played)
        adds_games = done < total and not schedule.is_decided(played)
        if stored:
            run = store.resume(out, stored, run, played.values(), adds_games)
        if adds_games:
            with closing(play(played)) as new_games:
                for finished in new_games:
                    journal.add(finished)
        _write_outputs(out, _results(run, played))
    return asked_for(played)


def _results(run: store.Run, played: dict[int, PlayedGame]) -> Results:
    sprt = Sprt(*run.sprt) if run.sprt else None
    test = RoundRobin(2, sprt)
    test.is_decided(played)
    numbers = range(test.games_tested) if sprt else sorted(n for n in played if n ^ 1 in played)
    return Results(
        game=make_game(run.game),
        names=tuple(run.names),
        specs=tuple(run.specs),
        seed=run.seed,
        package_version=run.package_version,
        games=tuple(played[number] for number in numbers),
        sprt=sprt,
        ladder_version=run.ladder_version,
        clock=run.clock,
        _ladder=run.ladder,
        _field=Field.from_stored(run.field) if run.field else None,
    )


def _records_files(game: Game) -> list[str]:
    """One, unless the game has no format."""
    return [f"games{suffix}"] if (suffix := game.traits.record_suffix) else []


def _write_outputs(folder: Path, results: Results) -> None:
    write_report(folder / REPORT_FILE, results)
    write_csv(folder, results)
    for name in _records_files(results.game):
        try:
            write_records(folder / name, map(results.record, results.games))
        except RecordError as error:  # a long run outgrows the format, and must still report
            warnings.warn(f"{error}, so it is not written. games.csv has every game", stacklevel=4)
