"""`review`: takes games from a run, a file or Python, and reviews each."""

import os
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from tqdm import tqdm

from jiumoku.arena.inspect.review.findings import Review, ReviewedGame
from jiumoku.arena.inspect.review.inquest import Subject, review_game
from jiumoku.arena.inspect.review.judging import MOST_NODES
from jiumoku.arena.inspect.review.page import page_of
from jiumoku.arena.rating.games import PlayedGame
from jiumoku.arena.rating.results import Results
from jiumoku.arena.runs.running import load
from jiumoku.arena.runs.workers import Host, Placement, play_all, start_workers
from jiumoku.arena.support.games import game_spec, games_in
from jiumoku.envs.records import GameRecord
from jiumoku.envs.records.formats import read_source
from jiumoku.envs.records.record import Games, as_records
from jiumoku.envs.support.checks import whole_number
from jiumoku.envs.support.paths import FilePath, as_path, check_not_input, writable_file

Source: TypeAlias = FilePath | Results | Games

DEFAULT_NODES = 4000
_FEWEST_NODES = 100


class Subjects(NamedTuple):
    games: list[Subject]
    names: tuple[str, ...]
    run: Results | None = None
    """If these are all the games of one."""


def review(
    source: Source,
    *,
    game: str | None = None,
    number: int | None = None,
    skip_bad: bool = False,
    encoding: str | None = None,
    nodes: int = DEFAULT_NODES,
    jobs: int | None = None,
    report: FilePath | None = None,
    progress: bool = False,
) -> Review:
    """Find the mistakes in some games, and the turn at which each game was thrown away.

    A lost game was thrown away by the turn after which the loser stays 0.5 or more behind, and a
    draw by the last turn that gave up a proved win. There is no such turn if the loser was behind
    from the start, slipped by less than 0.1 or forfeited a sound position, or if an unfinished game
    has no proved result. The graph uses hindsight, so a side's value falls only on its own turns.

    A suspect turn gets four times the search and 25 times the solver's nodes. Only each player's
    six worst opinions in a game are studied. More `nodes` find more proofs, and may move a
    turning point earlier.

    Args:
        source: a run's folder, a record file, `Results`, or boards or records.
        game: a spec of what a record file does not say, such as "gomoku:rule=renju".
        number: only this game, counted from 1.
        skip_bad: leave out those of a file's games that cannot be read.
        encoding: the file's, if it is not to be detected.
        nodes: for the engine and for the solver in each position. A suspect turn gets more.
        jobs: how many games to review at a time. It changes no finding.
        report: an HTML file to write, in which each game can be replayed with its mistakes.
        progress: show a progress bar.

    Returns:
        The findings, in which games and turns count from 1.
    """
    nodes = whole_number("nodes", nodes, _FEWEST_NODES, MOST_NODES)
    placement, page = Placement(jobs), None if report is None else _checked_page(report, source)
    subjects = _gather(source, game, number, skip_bad, encoding)
    if page:
        _check_one_board(subjects)
    count = len(subjects.games)
    with start_workers(placement, count, partial(_Reviewer, nodes)) as workers:
        reviewed = play_all(workers, iter(subjects.games))
        shown = tqdm(reviewed, "Reviewing", count, unit="game", disable=not progress)
        games = tuple(sorted(shown, key=lambda game: game.number))
    played = tuple((subject.empty, subject.played) for subject in subjects.games)
    found = Review(games, nodes, subjects.names, _command(source, game, skip_bad, encoding), played)
    if page:
        page_of(found, subjects.run).write(page)
    return found


def _gather(
    source: Source, spec: str | None, number: int | None, skip_bad: bool, encoding: str | None
) -> Subjects:
    if isinstance(source, str | os.PathLike):
        if not as_path(source).is_dir():
            text = read_source(source, encoding)
            return _of_records(games_in(source, text, spec, number, skip_bad))
        source = load(source)
    if spec or skip_bad or encoding:
        flag = "--game" if spec else "--skip-bad" if skip_bad else "--encoding"
        raise ValueError(f"{flag} is only for a record file")
    if isinstance(source, Results):
        return _of_run(source, number)
    if not (records := dict(enumerate(as_records(source), start=1))):
        raise ValueError("there are no games to review")
    if number is not None:
        records = {number: records[whole_number("--number", number, 1, len(records))]}
    return _of_records(records)


def _of_run(run: Results, number: int | None) -> Subjects:
    if not run.games:
        raise ValueError("the run has finished no pair of games, so there is nothing to review")
    games = [
        Subject(place, run.game, game, (run.names[game.players[0]], run.names[game.players[1]]))
        for place, game in enumerate(run.games, start=1)
    ]
    if number is None:
        return Subjects(games, run.names, run)
    return Subjects([games[whole_number("--number", number, 1, len(games)) - 1]], run.names)


def _of_records(records: dict[int, GameRecord]) -> Subjects:
    places: dict[str, int] = {}
    games = []
    for number, record in records.items():
        empty = record.kind(**record.options)
        first, second = (record.players[seat] or empty.colour_name(seat) for seat in (0, 1))
        players = places.setdefault(first, len(places)), places.setdefault(second, len(places))
        played = PlayedGame._from_record(record, number - 1, players)
        games.append(Subject(number, empty, played, (first, second)))
    return Subjects(games, tuple(places))


def _command(
    source: Source, game: str | None, skip_bad: bool, encoding: str | None
) -> tuple[str, ...]:
    if not isinstance(source, str | os.PathLike):
        return ()
    path, options = as_path(source), {"game": game, "encoding": encoding}
    if not (path.is_file() or path.is_dir()):  # a pipe cannot be read again
        return ()
    flags = [f"--{name}={value}" for name, value in options.items() if value]
    name = str(path.absolute() if str(path).startswith("-") else path)
    return ("review", name, *flags, *["--skip-bad"] * skip_bad)


def _checked_page(report: FilePath, source: Source) -> Path:
    page = writable_file(report)
    if isinstance(source, str | os.PathLike):
        check_not_input(page, [as_path(source)])
    return page


class _Reviewer(Host):
    def __init__(self, nodes: int) -> None:
        self.nodes = nodes

    def play(self, task: Subject) -> ReviewedGame:
        return review_game(task, self.nodes)


def _check_one_board(subjects: Subjects) -> None:
    first = subjects.games[0]
    for other in subjects.games:
        if game_spec(other.empty) != game_spec(first.empty):
            raise ValueError(
                f"a report shows one size and rule, but game {first.number} is "
                f"{game_spec(first.empty)} and game {other.number} is {game_spec(other.empty)}: "
                "choose a game with --number, or leave out --report"
            )
