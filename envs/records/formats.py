"""Reading and writing files of records: which format, and where an error happened."""

import os
import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from jiumoku.envs.core.game import Game
from jiumoku.envs.gomoku.game import Gomoku
from jiumoku.envs.jiu.game import Jiu
from jiumoku.envs.records import jiu_files, move_lists, psq, sgf, sgf_syntax, tcfc
from jiumoku.envs.records.reading import MAX_FILE_BYTES, MAX_GAMES, Reading, RecordError
from jiumoku.envs.records.record import GameRecord, Games, as_records
from jiumoku.envs.records.text import plain
from jiumoku.envs.support.files import FilePath, read_text, write_atomically

Reader: TypeAlias = Callable[[str, Reading], Iterator[GameRecord]]
Writer: TypeAlias = Callable[[list[GameRecord]], str]

_READERS: dict[str, Reader] = {".psq": psq.read, ".sgf": sgf.read, ".jiu": jiu_files.read}
_WRITERS: dict[type[Game], dict[str, Writer]] = {
    Gomoku: {".psq": psq.write, ".sgf": sgf.write, ".txt": move_lists.write},
    Jiu: {".jiu": jiu_files.write, ".txt": tcfc.write},
}
_COMMENTS = re.compile(r"(?:[\s\ufeff]*+#.*+)*+[\s\ufeff]*+")
_SAMPLE_LENGTH = 10_000


def read_records(path: FilePath, **options: Any) -> list[GameRecord]:
    """The games in a .psq, SGF, move-list, TC/FC or .jiu file, each checked by replaying it.

    `options` are a game's (`rule="renju"`, `size=20`), and supply what the file does not say.

    Raises:
        RecordError: the file is damaged, has an illegal move or contradicts `options`.
        OSError: the file cannot be opened.
    """
    return parse_records(path, read_source(path), options)


def read_openings(path: FilePath, game: Game) -> list[GameRecord]:
    """The openings in a file, for the size and rules of `game`, which must be an empty board.

    Gomoku: one a line, as a move list or as `dx,dy` pairs from the centre. Jiu: one a line, as
    the points of a layout. Any record format of the game will do too.

    Raises:
        RecordError: as `read_records`, or an opening ends the game.
    """
    template = GameRecord.from_game(game)
    if template.actions or template.start:
        raise ValueError("openings start from an empty board, but this game has begun")
    return parse_records(path, read_source(path), game.options, game)


def write_records(path: FilePath, games: Games) -> None:
    """Save a game, a record, or several, in the format that the extension names.

    Gomoku: .psq, .sgf or .txt (move lists). Jiu: .jiu or .txt (TC/FC). The file is replaced in
    one step.

    Raises:
        RecordError: the format cannot hold the games. Nothing is written.
    """
    records = as_records(games)
    try:
        if not 0 < len(records) <= MAX_GAMES:
            raise ValueError(f"a file holds 1 to {MAX_GAMES:,} games, not {len(records):,}")
        data = _writer_for(Path(path).suffix.lower(), records)(records).encode()
        if len(data) > MAX_FILE_BYTES:
            raise ValueError(f"the file would be over the limit of {MAX_FILE_BYTES:,} bytes")
    except ValueError as error:
        raise RecordError(f"{path}: {error}") from None
    write_atomically(path, data)


def read_source(path: FilePath) -> str:
    try:
        return read_text(path, MAX_FILE_BYTES, sgf_syntax.declared_encoding)
    except ValueError as error:
        raise RecordError(str(error)) from None


def diagram_in(text: str) -> str | None:
    """The text without its comments, if it starts as a diagram does."""
    if not re.match(r"(?:[xo.]\s*){5}", _sample(text)):
        return None
    return re.sub("#.*", "", plain(text))


def parse_records(
    path: FilePath, text: str, options: dict[str, Any], opening_of: Game | None = None
) -> list[GameRecord]:
    reading, records = Reading(os.fspath(path), options), []
    try:
        reader = _READERS.get(Path(path).suffix.lower()) or _reader_for(text, opening_of)
        for record in reader(text, reading):
            if opening_of is not None and record.outcome:
                raise ValueError("the opening ends the game")
            records.append(record)
    except ValueError as error:
        raise RecordError(reading.message(error)) from None
    if not records:
        raise RecordError(f"{path}: the file holds no games")
    for message in reading.warnings:
        warnings.warn(message, stacklevel=3)
    return records


def _sample(text: str) -> str:
    comments = _COMMENTS.match(text)
    start = comments.end() if comments else 0
    return re.sub("#.*", "", plain(text[start : start + _SAMPLE_LENGTH])).lower()


def _reader_for(text: str, opening_of: Game | None) -> Reader:
    sample = _sample(text)
    if sample.startswith("piskvorky"):
        return psq.read
    if sgf_syntax.looks_like_sgf(sample):
        return sgf.read
    if re.match(r"\[|0\s*,\s*[a-z;]", sample):
        return jiu_files.read
    if tcfc.LABEL.search(sample):
        return tcfc.read
    if diagram_in(text):
        raise ValueError("this is a diagram, not a record: load it with from_diagram")
    return tcfc.read_layouts if isinstance(opening_of, Jiu) else move_lists.read


def _writer_for(extension: str, records: list[GameRecord]) -> Writer:
    for kind, writers in _WRITERS.items():
        if all(issubclass(record.kind, kind) for record in records):
            if extension not in writers:
                choices = " or ".join(writers)
                raise ValueError(f"{kind.__name__} is saved as {choices}, not {extension!r}")
            return writers[extension]
    if not issubclass(records[0].kind, tuple(_WRITERS)):
        raise ValueError(f"{records[0].kind.__name__} has no format for its records")
    raise ValueError("a file holds games of Gomoku or of Jiu, not both")
