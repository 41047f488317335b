"""Matches and tournaments, from the players to the results."""

import hashlib
import itertools
import warnings
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TypedDict, Unpack

from tqdm import tqdm

from jiumoku.arena import store
from jiumoku.arena.games import game_spec, make_game
from jiumoku.arena.openings import generate_openings
from jiumoku.arena.players import enter
from jiumoku.arena.referee import Referee, Task
from jiumoku.arena.report import CSV_FILES, write_csv, write_report
from jiumoku.arena.results import PairCount, PlayedGame, Results
from jiumoku.arena.statistics import Sprt
from jiumoku.arena.workers import Placement, play_all, start_workers
from jiumoku.envs import Game, Gomoku
from jiumoku.envs.checks import real_number, whole_number
from jiumoku.envs.files import FilePath
from jiumoku.envs.records import GameRecord, read_openings, write_records

MAX_GAMES = 1_000_000
REPORT_FILE = "report.html"


class RunOptions(TypedDict, total=False):
    """The keywords of `match` and `tournament`; `_run` has the defaults."""

    games: int
    """For each pairing. Even, as each opening is played from both sides."""
    seed: int
    openings: FilePath | None
    """A file of them, used in order and again from the top; by default they are generated."""
    names: Sequence[str] | None
    timeout: float
    """The seconds that a Python player may take over one action."""
    jobs: int | None
    """Games at a time: by default one, or on Ray one for each CPU."""
    backend: str
    address: str | None
    """Of a Ray cluster; by default a local one is started."""
    out: FilePath | None
    """A folder that keeps each game as it ends. The same call resumes from it."""
    progress: bool


def match(
    game: str | Game,
    player: object,
    opponent: object,
    *,
    sprt: tuple[float, float] | None = None,
    **options: Unpack[RunOptions],
) -> Results:
    """Play two players, each a spec, an agent or a policy function, in colour-swapped pairs.

    With `sprt=(elo0, elo1)` it stops as soon as the games tell those two Elo leads apart.
    """
    if sprt is not None and (not isinstance(sprt, tuple | list) or len(sprt) != 2):
        raise ValueError(f"sprt must be two Elo differences, such as (0, 10), not {sprt!r}")
    return _run(game, [player, opponent], Sprt(*sprt) if sprt else None, **options)


def tournament(
    game: str | Game, players: Sequence[object], **options: Unpack[RunOptions]
) -> Results:
    """A round robin, in which every pairing plays the same openings."""
    return _run(game, players, None, **options)


def load(folder: FilePath) -> Results:
    """The results in a run's folder, whether it has finished or not."""
    run = store.read_run(folder)
    return _results(run, store.read_games(folder, run))


def _run(
    game: str | Game,
    players: Sequence[object],
    sprt: Sprt | None,
    *,
    games: int = 100,
    seed: int = 0,
    openings: FilePath | None = None,
    names: Sequence[str] | None = None,
    timeout: float = 60,
    jobs: int | None = None,
    backend: str = "local",
    address: str | None = None,
    out: FilePath | None = None,
    progress: bool = False,
) -> Results:
    empty, entrants = make_game(game), enter(players, names)
    pairings = list(itertools.combinations(range(len(entrants)), 2))
    if whole_number("games", games, 2, MAX_GAMES // len(pairings)) % 2:
        raise ValueError(f"games must be even, as they are played in pairs, not {games}")
    total, seed = int(games) * len(pairings), whole_number("seed", seed, 0, 2**64 - 1)
    timeout = real_number("timeout", timeout, 0.001, 86_400)
    placement = Placement(jobs, backend, address)
    given = None if openings is None else read_openings(openings, empty)
    if given and len(given) < games // 2:
        warnings.warn(
            f"{games // 2} pairs of games will repeat the {len(given)} openings of {openings}: "
            "the figures will hold for those openings, and perhaps not for the game",
            stacklevel=3,
        )
    run = store.Run(
        package_version=version("jiumoku"),
        game=game_spec(empty),
        names=[entrant.name for entrant in entrants],
        specs=[entrant.spec for entrant in entrants],
        checksums=[entrant.checksum for entrant in entrants],
        seed=seed,
        timeout=timeout,
        openings=_checksum(given) if given else None,
        sprt=[sprt.elo0, sprt.elo1] if sprt else None,
    )

    def play(played: dict[int, PlayedGame]) -> Generator[PlayedGame, None, None]:
        """Add the missing games to `played`, and yield each as it ends."""
        stop, done = _SequentialStop(sprt, played), sum(number < total for number in played)
        if done == total or stop.reached():
            return
        series = itertools.cycle(given) if given else generate_openings(empty, seed)
        tasks = itertools.takewhile(lambda _: not stop.reached(), _tasks(series, pairings, games))
        missing = (task for task in tasks if task.number not in played)
        with (
            start_workers(
                placement, total, partial(Referee, empty, entrants, seed, timeout)
            ) as workers,
            tqdm(total=total, initial=done, unit="game", disable=not progress) as bar,
        ):
            for game in play_all(workers, missing):
                played[game.number] = game
                yield game
                bar.update()

    if out is None:
        return _results(run, {game.number: game for game in play({})})
    outputs = (REPORT_FILE, _records_file(empty), *CSV_FILES)
    with store.open_journal(Path(out), run, outputs) as journal:
        played = dict(journal.games)
        if played and any(entrant.pickled for entrant in entrants):
            warnings.warn(
                f"{len(played)} games are taken from {out}. A Python object is known only by its "
                "name, so if it has changed since, use a new folder",
                stacklevel=3,
            )
        with closing(play(played)) as new_games:
            for finished in new_games:
                journal.add(finished)
        _write_outputs(Path(out), _results(run, played))
    return _results(run, {number: game for number, game in played.items() if number < total})


def _tasks(
    openings: Iterable[GameRecord], pairings: list[tuple[int, int]], games: int
) -> Iterator[Task]:
    """Round by round, so that a longer run starts with the games of a shorter one."""
    numbers = itertools.count()
    for opening in itertools.islice(openings, games // 2):
        for first, second in pairings:
            yield Task(next(numbers), (first, second), opening)
            yield Task(next(numbers), (second, first), opening)


class _SequentialStop:
    """Feeds a test the pairs in order, so that where it stops does not depend on the jobs."""

    def __init__(self, sprt: Sprt | None, played: dict[int, PlayedGame]) -> None:
        self._sprt, self._played = sprt, played
        self._count = PairCount()
        self._is_reached = False
        self.games_used = 0

    def reached(self) -> bool:
        while self._sprt and not self._is_reached:
            first, second = (self._played.get(self.games_used + n) for n in (0, 1))
            if not (first and second):
                break
            self._count.add(first, second, 0)
            self.games_used += 2
            self._is_reached = self._sprt.verdict(self._count.sample) is not None
        return self._is_reached


def _results(run: store.Run, played: dict[int, PlayedGame]) -> Results:
    sprt = Sprt(*run.sprt) if run.sprt else None
    stop = _SequentialStop(sprt, played)
    stop.reached()
    numbers = range(stop.games_used) if sprt else sorted(n for n in played if n ^ 1 in played)
    return Results(
        game=make_game(run.game),
        names=tuple(run.names),
        specs=tuple(run.specs),
        seed=run.seed,
        package_version=run.package_version,
        games=tuple(played[number] for number in numbers),
        sprt=sprt,
    )


def _checksum(openings: list[GameRecord]) -> str:
    moves = [(opening.start, opening.actions) for opening in openings]
    return hashlib.sha256(repr(moves).encode()).hexdigest()


def _records_file(game: Game) -> str:
    return "games.sgf" if isinstance(game, Gomoku) else "games.txt"


def _write_outputs(folder: Path, results: Results) -> None:
    write_report(folder / REPORT_FILE, results)
    write_csv(folder, results)
    write_records(folder / _records_file(results.game), map(results.record, results.games))
