"""A folder that survives a kill: a header says what is played, and a file gains a line a result."""

import dataclasses
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from jiumoku.envs.support.checks import whole_number
from jiumoku.envs.support.files import FilePath, read_text, write_atomically

LOCK_FILE = ".lock"
MAX_HEADER_BYTES = 4 << 20
MAX_LINES_BYTES = 4 << 30


@dataclasses.dataclass(frozen=True)
class Format:
    """One kind of folder. Its header and its lines are dataclasses, stored as JSON objects."""

    name: str
    version: int
    header_file: str
    lines_file: str

    @contextmanager
    def read_header(self, folder: FilePath) -> Iterator[dict[str, Any]]:
        """The header's own fields. A fault that the block finds in them is blamed on the file."""
        path = Path(folder, self.header_file)
        if not path.is_file():
            raise ValueError(f"{folder} holds no run: there is no {self.header_file}")
        text = read_text(path, MAX_HEADER_BYTES)
        with _damage_reported(path):
            fields = json.loads(text)
            if fields.pop("format") != self.name:
                raise ValueError("it belongs to another program")
            if whole_number("version", fields.pop("version"), 1) > self.version:
                raise ValueError("it was written by a newer version of jiumoku")
            yield fields

    def read_lines(self, folder: FilePath, take: Callable[[dict[str, Any]], None]) -> None:
        """Hand each line's fields to `take`. A last line that a kill cut short is left out."""
        path = Path(folder, self.lines_file)
        lines = read_text(path, MAX_LINES_BYTES).split("\n") if path.exists() else []
        for number, line in enumerate(lines, start=1):
            if line.strip() and not (number == len(lines) and _is_torn(line)):
                with _damage_reported(f"{path}, line {number}"):
                    take(json.loads(line))

    @contextmanager
    def claim(
        self, folder: Path, run: Any, read_run: Callable[[Path], Any], other_files: Iterable[str]
    ) -> Iterator[None]:
        """Lock the folder, unless this run would mix with, or overwrite, anything else in it."""
        if folder.exists() and not folder.is_dir():
            raise ValueError(f"{folder} is not a folder")
        if (folder / self.header_file).exists():
            _check_same(folder, read_run(folder), run)
        else:
            for name in (self.lines_file, *other_files):
                if (folder / name).exists():
                    raise ValueError(f"{folder} already has a {name}, from no run: choose another")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / LOCK_FILE, timeout=0).acquire()
        except Timeout:
            raise ValueError(f"another run is writing to {folder}") from None
        with lock:
            yield


class Journal:
    """Adds to the `earlier` lines of a claimed folder, which is the run's from its first line."""

    def __init__(self, form: Format, folder: Path, run: Any, earlier: Iterable[Any]) -> None:
        self._form, self._folder, self._run = form, folder, run
        self._earlier = list(earlier)
        self._file: IO[bytes] | None = None

    def add(self, result: Any) -> None:
        if self._file is None:
            form = self._form
            header = {"format": form.name, "version": form.version, **_fields(self._run)}
            text = f"{json.dumps(header, indent=2)}\n"
            write_atomically(self._folder / form.header_file, text.encode())
            # Written anew, so that nothing is added to a torn line or an editor's other encoding.
            path = self._folder / form.lines_file
            write_atomically(path, b"".join(map(_line, self._earlier)))
            self._file = path.open("ab")
        self._file.write(_line(result))
        self._file.flush()

    def close(self) -> None:
        if self._file is not None:
            os.fsync(self._file.fileno())
            self._file.close()


def _check_same(folder: Path, stored: Any, run: Any) -> None:
    for key, value in _fields(run).items():
        if (kept := getattr(stored, key)) != value:
            difference = (
                f"other weights as its {key}"  # hundreds of numbers would hide the message
                if isinstance(value, dict)
                else f"{key} {kept!r} in place of {value!r}"
            )
            raise ValueError(
                f"{folder} holds a different run, with {difference}: choose another folder"
            )


def _is_torn(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return True
    return False


@contextmanager
def _damage_reported(place: object) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{place} cannot be read: it has no {error}") from None
    except (ValueError, TypeError, AttributeError, IndexError, RecursionError) as error:
        raise ValueError(f"{place} cannot be read: {error}") from None


def _fields(stored: Any) -> dict[str, Any]:
    return {field.name: getattr(stored, field.name) for field in dataclasses.fields(stored)}


def _line(result: Any) -> bytes:
    return f"{json.dumps(_fields(result), separators=(',', ':'))}\n".encode()
