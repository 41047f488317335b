"""A run's folder: `run.json` says what is played, and `games.jsonl` gains a line for each game."""

import dataclasses
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from jiumoku.arena.games import make_game
from jiumoku.arena.results import FORFEITS, PlayedGame
from jiumoku.arena.statistics import Sprt
from jiumoku.envs.board import REASONS
from jiumoku.envs.checks import one_of, real_number, whole_number
from jiumoku.envs.files import FilePath, read_text, write_atomically

FORMAT, VERSION = "jiumoku-run", 1
RUN_FILE, GAMES_FILE, LOCK_FILE = "run.json", "games.jsonl", ".lock"
MAX_RUN_BYTES = 4 << 20
MAX_GAMES_BYTES = 4 << 30
_MOST_ELO = 50_000


@dataclasses.dataclass(frozen=True)
class Run:
    """Everything that decides a run's games, apart from how many are played."""

    package_version: str
    game: str
    names: list[str]
    specs: list[str]
    checksums: list[str | None]
    seed: int
    timeout: float
    openings: str | None
    """A checksum of the user's openings."""
    sprt: list[float] | None
    ladder_version: int = 1
    ladder: list[list[float]] | None = None
    """If the run rates its first player: the Elo and 95% margin of each player after it."""


def read_run(folder: FilePath) -> Run:
    path = Path(folder, RUN_FILE)
    if not path.is_file():
        raise ValueError(f"{folder} holds no run: there is no {RUN_FILE}")
    text = read_text(path, MAX_RUN_BYTES)
    with _damage_reported(path):
        fields = json.loads(text)
        if fields.pop("format") != FORMAT:
            raise ValueError("it belongs to another program")
        if whole_number("version", fields.pop("version"), 1) > VERSION:
            raise ValueError("it was written by a newer version of jiumoku")
        run = Run(**fields)
        make_game(run.game)
        whole_number("seed", run.seed, 0)
        if run.sprt is not None:
            Sprt(*run.sprt)
        whole_number("ladder_version", run.ladder_version, 1)
        if run.ladder is not None:
            _check_ladder(run.ladder, len(run.names) - 1)
        texts = [run.package_version, *run.names, *run.specs]
        if len(run.names) != len(run.specs) or not all(isinstance(text, str) for text in texts):
            raise ValueError("each player needs a name and a spec, as text")
        return run


def _check_ladder(ladder: list[list[float]], levels: int) -> None:
    if len(ladder) != levels or not levels:
        raise ValueError(f"the ladder must have a rating for each of the {levels} levels")
    least_margin = 0.0
    for elo, margin in ladder:
        real_number("a level's Elo", elo, -_MOST_ELO, _MOST_ELO)
        least_margin = real_number("a level's margin", margin, least_margin, _MOST_ELO)


def read_games(folder: FilePath, run: Run) -> dict[int, PlayedGame]:
    """The games by number. A last line that a kill cut short is left out."""
    path = Path(folder, GAMES_FILE)
    lines = read_text(path, MAX_GAMES_BYTES).split("\n") if path.exists() else []
    games: dict[int, PlayedGame] = {}
    empty = make_game(run.game)
    for number, line in enumerate(lines, start=1):
        if line.strip() and not (number == len(lines) and _is_torn(line)):
            with _damage_reported(f"{path}, line {number}"):
                game = _parse_game(json.loads(line), len(run.names))
                game.board(empty)
                if games.setdefault(game.number, game) != game:
                    raise ValueError(f"there is a different game {game.number} above")
                partner = games.get(game.number ^ 1)
                if partner and partner.players != game.players[::-1]:
                    raise ValueError(
                        f"games {game.number & ~1} and {game.number | 1} are not a pair"
                    )
    return games


def _is_torn(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return True
    return False


def _parse_game(fields: dict[str, Any], player_count: int) -> PlayedGame:
    first, second = (whole_number("a player", it, 0, player_count - 1) for it in fields["players"])
    diagram, to_play = fields["start"] or ("", 0)
    turns = [whole_number("turns", count, 0) for count in fields["turns"]]
    seconds = [real_number("seconds", time, 0, 1e12) for time in fields["seconds"]]
    if first == second or not all(type(action) is int for action in fields["actions"]):
        raise ValueError("a game needs two players, and integers as actions")
    return PlayedGame(
        number=whole_number("number", fields["number"], 0),
        players=(first, second),
        start=(str(diagram), whole_number("to_play", to_play, 0, 1)) if diagram else None,
        opening_length=whole_number("opening_length", fields["opening_length"], 0),
        actions=tuple(fields["actions"]),
        winner=None if fields["winner"] is None else whole_number("winner", fields["winner"], 0, 1),
        reason=one_of("reason", fields["reason"], dict.fromkeys(REASONS[1:] + FORFEITS)),
        detail=str(fields["detail"]),
        turns=(turns[0], turns[1]),
        seconds=(seconds[0], seconds[1]),
    )


@contextmanager
def _damage_reported(place: object) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{place} cannot be read: it has no {error}") from None
    except (ValueError, TypeError, AttributeError, IndexError, RecursionError) as error:
        raise ValueError(f"{place} cannot be read: {error}") from None


def _check_folder(folder: Path, run: Run, other_files: tuple[str, ...]) -> None:
    """Refuse a folder in which this run would mix with, or overwrite, anything else."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is not a folder")
    if not (folder / RUN_FILE).exists():
        for name in (GAMES_FILE, *other_files):
            if (folder / name).exists():
                raise ValueError(f"{folder} already has a {name}, from no run: choose another")
        return
    stored = dataclasses.asdict(read_run(folder))
    for key, value in dataclasses.asdict(run).items():
        if stored[key] != value:
            raise ValueError(
                f"{folder} holds a different run, with {key} {stored[key]!r} in place of "
                f"{value!r}: choose another folder"
            )


class Journal:
    """An open run folder. `games` has what was played before."""

    def __init__(self, folder: Path, run: Run) -> None:
        self._folder, self._run = folder, run
        self.games = read_games(folder, run)
        self._file: IO[bytes] | None = None

    def add(self, game: PlayedGame) -> None:
        if self._file is None:
            header = {"format": FORMAT, "version": VERSION, **dataclasses.asdict(self._run)}
            write_atomically(self._folder / RUN_FILE, f"{json.dumps(header, indent=2)}\n".encode())
            # Written anew, so that nothing is added to a torn line or an editor's other encoding.
            path = self._folder / GAMES_FILE
            write_atomically(path, b"".join(map(_line, self.games.values())))
            self._file = path.open("ab")
        self._file.write(_line(game))
        self._file.flush()

    def close(self) -> None:
        if self._file is not None:
            os.fsync(self._file.fileno())
            self._file.close()


def _line(game: PlayedGame) -> bytes:
    fields = {field.name: getattr(game, field.name) for field in dataclasses.fields(game)}
    return f"{json.dumps(fields, separators=(',', ':'))}\n".encode()


@contextmanager
def open_journal(folder: Path, run: Run, other_files: tuple[str, ...]) -> Iterator[Journal]:
    """The folder belongs to the run from its first game on, and to one process at a time."""
    _check_folder(folder, run, other_files)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK_FILE, timeout=0).acquire()
    except Timeout:
        raise ValueError(f"another run is writing to {folder}") from None
    with lock:
        journal = Journal(folder, run)
        try:
            yield journal
        finally:
            journal.close()
