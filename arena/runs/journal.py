"""A run's results, one JSON line each, which survive a kill, a power cut or a full disk."""

import dataclasses
import io
import itertools
import json
import os
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import msgspec

from jiumoku.arena.runs.folders import Format, damage_reported, has_file
from jiumoku.envs.support.files import read_bytes, replace_file

MAX_BYTES = 4 << 30
_HOLE = re.compile("\0+")


class Numbered(Protocol):
    """A dataclass, such as a game or a trial."""

    @property
    def number(self) -> int: ...


Result = TypeVar("Result", bound=Numbered)


class Journal(Generic[Result]):
    """Reads a folder's results. Only a run that has claimed the folder may add to them."""

    def __init__(
        self,
        form: Format,
        folder: Path,
        run: object,
        kind: type[Result],
        check: Callable[[Result, dict[int, Result]], None],
    ) -> None:
        """`check` is given each result, and those above it."""
        self._form, self._run, self._path = form, run, folder / form.state_file
        self._file: io.FileIO | None = None
        self.results: dict[int, Result] = {}
        """By number, those that the file held when it was read."""
        lines = _Lines(read_bytes(self._path, MAX_BYTES) if has_file(self._path) else b"")
        for number, line in lines:
            with damage_reported(f"{self._path}, line {number}"):
                result = msgspec.convert(_parse(line), kind)
                check(result, self.results)
                if self.results.setdefault(result.number, result) != result:
                    raise ValueError(f'a different line above has the "number" {result.number}')
        self._kept, self._is_damaged = len(self.results), bool(lines.damaged)
        if lines.damaged:
            first, *others = lines.damaged
            warnings.warn(
                f"{self._path} is damaged at line {first}{' and below' * bool(others)}. Every "
                "whole line is kept, and resuming plays again what is missing",
                stacklevel=2,
            )

    def add(self, result: Result) -> None:
        """The folder becomes the run's, and gets its header, with the first one."""
        with self._failure_reported():
            file = self._file = self._file or self._open()
            line, end = _line(result), file.seek(0, os.SEEK_END)
            try:
                while line:  # a disk that is filling takes a part
                    line = line[file.write(line) :]
            except OSError:
                with suppress(OSError):
                    file.truncate(end)
                raise
        self._kept += 1

    def close(self) -> None:
        if self._file is not None:
            with self._failure_reported(), self._file as file:
                os.fsync(file.fileno())

    def _open(self) -> io.FileIO:
        form, path = self._form, self._path
        if not form.is_in(path.parent):
            form.write_header(path.parent, self._run)
        if self._is_damaged:
            copies = (path.with_name(f"{path.name}.damaged-{n}") for n in itertools.count(1))
            replace_file(next(itertools.filterfalse(os.path.lexists, copies)), path.read_bytes())
        # Written anew, so that nothing is added to a torn line or an editor's other encoding.
        replace_file(path, b"".join(map(_line, self.results.values())))
        return io.FileIO(path, "a")

    @contextmanager
    def _failure_reported(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = (
                f"{error.strerror}. The run has stopped with {self._kept:,} results kept, and the "
                "same command resumes it"
            )
            raise OSError(error.errno, cause, error.filename or str(self._path)) from None


class _Lines:
    """Yields each line that was written in full, with its number.

    A kill cuts the last line short. A power cut leaves NUL bytes for what had not reached the
    disk, mostly at the end. Neither loses a result that was kept, so neither counts as damage.
    """

    def __init__(self, data: bytes) -> None:
        # We write ASCII, but an editor may not. NUL bytes that we left must not look like UTF-16.
        is_ours = data.startswith((b'{"', b"\0" * 4)) or len(data.rstrip(b"\0")) < 2
        encoding = "utf-8" if is_ours else json.detect_encoding(data)
        self._text = io.TextIOWrapper(io.BytesIO(data), encoding, "replace")
        self.damaged: list[int] = []
        """The lines so far of which anything else was left out, or was not Unicode."""

    def __iter__(self) -> Iterator[tuple[int, str]]:
        for number, line in enumerate(self._text, start=1):
            may_be_cut = "\0" in line or not line.endswith("\n")
            line = line.rstrip("\0\x1a \t\n")  # old Windows programs end a file with Ctrl-Z
            pieces = [bare for piece in _HOLE.split(line) if (bare := piece.strip(" \t\ufeff"))]
            has_hole = "\0" in line
            # Any other line that is not JSON was edited, and is for the caller to refuse.
            whole = list(filter(_is_json, pieces)) if may_be_cut else pieces
            if has_hole:
                whole = [piece for piece in whole if piece.startswith("{")]
            is_torn = line.startswith("{") and not line.endswith("}")
            if has_hole or "\ufffd" in line or (whole != pieces and not is_torn):
                self.damaged.append(number)
            yield from ((number, piece) for piece in whole)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _parse(line: str) -> Any:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        near = line[max(0, error.pos - 15) : error.pos + 15]
        raise ValueError(f"it must be one JSON object, and is not, near {near!r}") from None


def _line(result: Any) -> bytes:
    return f"{json.dumps(result, separators=(',', ':'), default=_fields)}\n".encode()


def _fields(value: Any) -> dict[str, Any]:
    """Of a dataclass, without those that are optional and empty."""
    pairs = ((field, getattr(value, field.name)) for field in dataclasses.fields(value))
    return {field.name: each for field, each in pairs if each or field.default != ()}
