"""Reading and writing files of records: which format, and where an error happened."""

import os
import re
import warnings
from collections.abc import Callable, Collection, Iterator, Sized
from pathlib import Path
from typing import Any, TypeAlias

from jiumoku.envs.core.game import Game
from jiumoku.envs.gomoku.game import Gomoku
from jiumoku.envs.jiu.game import Jiu
from jiumoku.envs.records import c5, jiu_files, move_lists, playok, psq, rif, sgf, tcfc
from jiumoku.envs.records.reading import (
    MAX_FILE_BYTES,
    MAX_GAMES,
    BadGameError,
    Reading,
    RecordError,
    check_starts,
    encoding_note,
)
from jiumoku.envs.records.record import GameRecord, Games, as_records
from jiumoku.envs.records.text import plain
from jiumoku.envs.support.checks import Size
from jiumoku.envs.support.files import FilePath, Text, read_text, write_atomically

Reader: TypeAlias = Callable[[str, Reading], Iterator[GameRecord]]
Writer: TypeAlias = Callable[[list[GameRecord]], str]

_READERS: dict[str, Reader] = {
    ".psq": psq.read,
    ".sgf": sgf.read,
    ".rif": rif.read,
    ".jiu": jiu_files.read,
}
_WRITERS: dict[type[Game], dict[str, Writer]] = {
    Gomoku: {".psq": psq.write, ".sgf": sgf.write, ".txt": move_lists.write},
    Jiu: {".jiu": jiu_files.write, ".txt": tcfc.write},
}
# Lines that surely begin a game, though not every game has one.
_STARTS: dict[Reader, str] = {
    move_lists.read: r"^(?:[A-Za-z(]|1\.\s|[0-9]+,[-0-9])",
    tcfc.read_layouts: r"^[A-Za-z(]",
    playok.read: r"^\[Event ",
    c5.read: r"^\{\[C5",
    tcfc.read: r"^layout:",
    jiu_files.read: r"^\[JIU",
    sgf.read: r"^\(;(?:FF|GM)\[",
}
_WE_READ = "jiumoku reads .psq, SGF, RenjuNet's .rif, PlayOK, C5, move lists, TC/FC and .jiu"
_FOREIGN_EXTENSIONS = {
    ".rec": "a Gomotur record (.rec), which Piskvork can save as .psq",
    ".lib": "a RenLib library (.lib)",
    ".sav": "a Yixin position (.sav)",
}
_FOREIGN_MARKS = {
    b"\xffRenLib\xff": _FOREIGN_EXTENSIONS[".lib"],
    b"\x1f\x8b": "compressed with gzip, so unpack it first",
    b"PK\x03\x04": "a zip archive, so unpack it first",
}
_COMMENTS = re.compile(r"(?:[\s\ufeff]*+#.*+)*+[\s\ufeff]*+")
_SKIP_HINT = " (--skip-bad, or skip_bad=True, reads the other games)"
_SAMPLE_LENGTH = 10_000


def read_records(
    path: FilePath,
    *,
    skip_bad: bool = False,
    encoding: str | None = None,
    size: Size | None = None,
    rule: str | None = None,
    single_jump_ban: str | None = None,
    quiet_limit: int | None = None,
    quiet_result: str | None = None,
    victory: str | None = None,
    formations: str | Collection[str] | None = None,
    line_captures: bool | None = None,
) -> list[GameRecord]:
    """The games in a .psq, SGF, .rif, PlayOK, C5, move-list, TC/FC or .jiu file, each replayed.

    The keywords from `size` on are the games' own options, and supply what the file does not say.

    A result may be in SGF's letters, a score such as `0-1`, or English or Chinese words in any
    order, such as `White resigned` or `黑方超时`. An unknown or contradictory one gives a warning
    and no result, and a five, a foul or an illegal move overrules it.

    Beside the rules' own reasons there are `resignation`, `timeout`, `forfeit`, and `as_recorded`
    where none is given. With `foul` or `illegal_action`, the record stops before the move that
    lost. `forbidden_block` means that renju forbids Black's only block.

    A file may have 256 MiB and 1,000,000 games, a line 1,000,000 characters, and a `.psq` file
    10,000 lines. An SGF game may have 4,000,000 characters and variations 2,000 deep, XML 100
    levels, and a `.jiu` header 100 fields. A result may have 200 characters, a turn or a name
    10,000, and a diagram 100,000.

    Args:
        path: its extension decides the format, or else its content does.
        skip_bad: a game that cannot be read is left out, with a warning that says which and why.
        encoding: such as "gbk". It overrules the one that the file declares or seems to have.

    Raises:
        RecordError: the file is damaged, has an illegal move or contradicts a keyword.
        OSError: the file cannot be opened.
    """
    given = {
        "size": size,
        "rule": rule,
        "single_jump_ban": single_jump_ban,
        "quiet_limit": quiet_limit,
        "quiet_result": quiet_result,
        "victory": victory,
        "formations": formations,
        "line_captures": line_captures,
    }
    options = {name: value for name, value in given.items() if value is not None}
    text = read_source(path, encoding)
    return list(parse_records(path, text, options, skip_bad=skip_bad).values())


def read_openings(
    path: FilePath, game: Game, *, skip_bad: bool = False, encoding: str | None = None
) -> list[GameRecord]:
    """The openings in a file, for the size and rules of `game`, which must be an empty board.

    Gomoku: one a line, as a move list or as `dx,dy` pairs from the centre. Jiu: one a line, as
    the points of a layout. Any record format of the game will do too. `skip_bad` and `encoding`
    are as in `read_records`.

    Raises:
        RecordError: as `read_records`, or an opening ends the game.
    """
    template = GameRecord.from_game(game)
    if template.actions or template.start:
        raise ValueError("openings start from an empty board, but this game has begun")
    text = read_source(path, encoding)
    return list(parse_records(path, text, game.options, game, skip_bad).values())


def write_records(path: FilePath, games: Games) -> None:
    """Save a game, a record, or several, in the format that the extension names.

    Gomoku: .psq, .sgf or .txt (move lists). Jiu: .jiu or .txt (TC/FC). The file is replaced in
    one step.

    Raises:
        RecordError: the format cannot hold the games. Nothing is written.
    """
    # Counted first, as making the records of a million boards takes long.
    count = len(games) if isinstance(games, Sized) else 0
    records = as_records(games) if count <= MAX_GAMES else []
    try:
        if not 0 < len(records) <= MAX_GAMES:
            count = max(count, len(records))
            raise ValueError(f"a file holds 1 to {MAX_GAMES:,} games, not {count:,}")
        data = _writer_for(Path(path).suffix.lower(), records)(records).encode()
        if len(data) > MAX_FILE_BYTES:
            raise ValueError(f"the file would be over the limit of {MAX_FILE_BYTES:,} bytes")
    except ValueError as error:
        raise RecordError(f"{path}: {error}") from None
    write_atomically(path, data)


def read_source(path: FilePath, encoding: str | None = None) -> Text:
    try:
        return read_text(path, MAX_FILE_BYTES, _declared_encoding, encoding)
    except ValueError as error:
        raise RecordError(str(error)) from None


def _declared_encoding(data: bytes) -> str | None:
    """Called with a file's bytes before they are decoded, so it also names binary formats."""
    for mark, name in _FOREIGN_MARKS.items():
        if data.startswith(mark):
            raise ValueError(f"the file is {name}. {_WE_READ}")
    return rif.declared_encoding(data) or sgf.declared_encoding(data)


def diagram_in(text: str) -> str | None:
    """The text without its comments, if it starts as a diagram does."""
    if not re.match(r"(?:[xo.]\s*){5}", _sample(text)):
        return None
    return re.sub("#.*", "", plain(text))


def parse_records(
    path: FilePath,
    text: str,
    options: dict[str, Any],
    opening_of: Game | None = None,
    skip_bad: bool = False,
) -> dict[int, GameRecord]:
    """The games by their number in the file, from 1."""
    reading, records = Reading(os.fspath(path), options, encoding_note(text), skip_bad=skip_bad), {}
    reading.is_of_openings, extension = opening_of is not None, Path(path).suffix.lower()
    if not text or text.isspace():
        raise RecordError(f"{path}: the file is empty, so it holds no games")
    try:
        reader = _READERS.get(extension) or _reader_for(text, opening_of)
        if reader in _STARTS:
            check_starts(text, _STARTS[reader])
        for record in reader(text, reading):
            with reading.one_game():
                if reading.is_of_openings and record.outcome:
                    raise ValueError("the opening ends the game")
                records[reading.game] = record
    except ValueError as error:
        if not records:
            _refuse_foreign(path)
        hint = _SKIP_HINT if records and isinstance(error, BadGameError) else ""
        raise RecordError(reading.message(error) + hint) from None
    records = {number: records[number] for number in records if number not in reading.skipped}
    if not records:
        _refuse_foreign(path)
        empty = f"{path}: the file holds no games{reading.encoding_note}"
        raise RecordError(next(iter(reading.skipped.values()), empty))
    for message in (*reading.warnings, *(f"skipped {why}" for why in reading.skipped.values())):
        warnings.warn(message, stacklevel=3)
    return records


def _refuse_foreign(path: FilePath) -> None:
    """For a file that could not be read. One of our formats may have any extension."""
    if name := _FOREIGN_EXTENSIONS.get(Path(path).suffix.lower()):
        raise RecordError(f"{path}: the file seems to be {name}. {_WE_READ}") from None


def _sample(text: str) -> str:
    comments = _COMMENTS.match(text)
    start = comments.end() if comments else 0
    return re.sub("#.*", "", plain(text[start : start + _SAMPLE_LENGTH])).lower()


def _reader_for(text: str, opening_of: Game | None) -> Reader:
    sample = _sample(text)
    if sample.lstrip('"').startswith("piskvorky"):
        return psq.read
    if sample.startswith(("<?xml", "<database")):
        return rif.read
    if playok.MARK.match(sample):
        return playok.read
    if c5.MARK.match(sample):
        return c5.read
    if sgf.looks_like_sgf(sample):
        return sgf.read
    if re.match(r"\[|0\s*,\s*[a-z;]", sample):
        return jiu_files.read
    if tcfc.MARK.search(sample):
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
