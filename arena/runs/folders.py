"""A folder that resumes: its header says what is being made, and one run at a time writes to it."""

import dataclasses
import errno
import inspect
import json
import os
import reprlib
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from filelock import FileLock, SoftFileLock, Timeout

from jiumoku.envs.support.checks import check_format
from jiumoku.envs.support.files import parse_json, read_text, replace_file
from jiumoku.envs.support.paths import FilePath, is_same, kind_of, real_path

T = TypeVar("T")

LOCK_FILE, MARK_FILE = ".lock", ".in-use"
MAX_HEADER_BYTES = 4 << 20
_RELEASE = "package_version"
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)
_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 1000


@dataclasses.dataclass(frozen=True)
class Format:
    """One kind of folder. Its header is a dataclass, stored as a JSON object."""

    name: str
    version: int
    header_file: str
    state_file: str
    """What has been done so far, such as a journal or a checkpoint."""
    other_files: tuple[str, ...]
    """Names or patterns of all else that the run writes."""

    def is_in(self, folder: FilePath) -> bool:
        return Path(folder, self.header_file).exists()

    def read_header(self, folder: FilePath, build: Callable[[dict[str, Any]], T]) -> T:
        """What `build` makes of its own fields. A fault in them is blamed on the file."""
        path = Path(folder, self.header_file)
        if (kind := kind_of(Path(folder))) != "folder":
            cause = f"it is a {kind}, not a run's folder" if kind else "there is no such folder"
            raise ValueError(f"{folder} holds no run: {cause}")
        if not has_file(path):
            raise ValueError(f"{folder} holds no run: there is no {self.header_file}")
        text = read_text(path, MAX_HEADER_BYTES)
        with damage_reported(path):
            fields = parse_json(text, "it")
            check_format(fields, self.name, self.version, "it is another program's, as it")
            del fields["format"], fields["version"]
            return build(fields)

    def write_header(self, folder: Path, run: Any) -> None:
        header = {"format": self.name, "version": self.version, **dataclasses.asdict(run)}
        replace_file(folder / self.header_file, f"{json.dumps(header, indent=2)}\n".encode())

    @contextmanager
    def claim(self, folder: Path, run: T, read_run: Callable[[Path], T]) -> Iterator[T | None]:
        """Lock the folder, unless this run would mix with, or overwrite, anything else in it.

        Yields the run that it holds, if any. Fields with `compare=False` are the caller's to check.
        """
        if folder.exists() and not folder.is_dir():
            raise ValueError(f"{folder} is not a folder")
        self._check_suits(folder, run, read_run)  # before a lock file is left there
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            stored = self._check_suits(folder, run, read_run)  # another may have just ended
            old, new = (_compared(each).get(_RELEASE) for each in (stored or run, run))
            if old != new:
                warnings.warn(
                    f"the run in {folder} was begun by jiumoku {old}, and goes on with {new}",
                    stacklevel=2,
                )
            yield stored

    def check_spared(self, folder: Path, output: Path) -> None:
        """Refuse an output that is, or would be, one of the files of such a run in the folder."""
        names = (self.header_file, self.state_file, LOCK_FILE, *self.other_files)
        for file in _files(folder, names):
            if is_same(output, file):
                raise ValueError(
                    f"cannot write {output}: it is the {file.name} of the run in {folder}"
                )

    def _check_suits(self, folder: Path, run: T, read_run: Callable[[Path], T]) -> T | None:
        if not has_file(folder / self.header_file):
            for file in filter(
                os.path.lexists, _files(folder, (self.state_file, *self.other_files))
            ):
                raise ValueError(
                    f"{folder} already has a {file.name}, but no {self.header_file}: choose another"
                )
            return None
        stored = read_run(folder)
        for key, value in _compared(run).items():
            if key != _RELEASE and (kept := getattr(stored, key)) != value:
                raise ValueError(
                    f"{folder} holds a different run, with {_difference(key, kept, value)}: "
                    "choose another folder"
                )
        return stored


MATCH = Format(
    "jiumoku-run",
    3,
    "run.json",
    "games.jsonl",
    ("report.html", "games.sgf", "games.txt", "games.csv", "pairings.csv", "ratings.csv"),
)
TUNING = Format(
    "jiumoku-tuning", 1, "tuning.json", "trials.jsonl", ("weights.json", "unproven.json")
)
DATASET = Format("jiumoku-dataset", 1, "dataset.json", "shard-00000.npz", ("shard-*.npz",))
TRAINING = Format(
    "jiumoku-training",
    2,
    "train.json",
    "checkpoint.npz",
    ("previous.npz", "network.npz", "network.onnx", "report.html", "logs", "replay", "smaller"),
)
BENCHMARK = Format("jiumoku-benchmark", 1, "benchmark.json", "benchmark.json", ())
# Of examples/recipe, whose checkpoint is its header too.
_RECIPE = Format("recipe", 1, "checkpoint.pt", "imitation.npz", ("network.npz", "log.csv"))


def check_not_of_run(output: Path) -> None:
    """Refuse a path that leads to any file of any kind of run, even one of its results."""
    folders = output.parent, real_path(output).parent  # the link may be the output, or the run's
    for folder, form in product(folders, (MATCH, TUNING, DATASET, TRAINING, BENCHMARK, _RECIPE)):
        if kind_of(folder / form.header_file) and kind_of(folder / form.state_file):
            form.check_spared(folder, output)


def from_fields(kind: type[T], fields: dict[str, Any]) -> T:
    """A header's dataclass, checked against its annotations. A key that it lacks is refused."""
    built = msgspec.convert(fields, kind)
    if unknown := sorted(fields.keys() - inspect.signature(kind).parameters):
        raise ValueError(f"it has the unknown key {unknown[0]!r:.100}")
    return built


@contextmanager
def damage_reported(place: object) -> Iterator[None]:
    """A fault that the block finds is blamed on a file, or on a line of one."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{place} cannot be read: it has no {error}") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise ValueError(f"{place} cannot be read: {error}") from None


def locked(folder: Path) -> AbstractContextManager[Any]:
    """Where the file system has no locks, as NFS without its daemon, a file marks the folder."""
    busy = f"another run is writing to {folder}"
    try:
        return FileLock(folder / LOCK_FILE, timeout=0).acquire()
    except Timeout:
        raise ValueError(busy) from None
    except NotImplementedError:  # older filelocks' word for ENOSYS
        pass
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
    try:
        return SoftFileLock(folder / MARK_FILE, timeout=0).acquire()
    except Timeout:
        raise ValueError(f"{busy}. If that run was killed, delete {folder / MARK_FILE}") from None


def has_file(path: Path) -> bool:
    if (kind := kind_of(path)) is None and path.is_symlink():
        kind = "broken link"
    if kind not in ("file", None):
        raise ValueError(f"{path} must be a file, not a {kind}")
    return kind is not None


def _files(folder: Path, names: Iterable[str]) -> list[Path]:
    """A name stands for itself, whether or not it exists, and for all that it matches."""
    return [file for name in names for file in (folder / name, *sorted(folder.glob(name)))]


def _compared(run: Any) -> dict[str, Any]:
    return {each.name: getattr(run, each.name) for each in dataclasses.fields(run) if each.compare}


def _difference(key: str, kept: Any, value: Any) -> str:
    """In brief, since hundreds of numbers, or dozens of opponents, would hide the message."""
    if isinstance(value, dict):
        return f"other weights as its {key}"
    if isinstance(kept, list) and isinstance(value, list):
        for old, new in zip(kept, value, strict=False):
            if old != new and max(len(kept), len(value)) > _BRIEF.maxlist:
                return f"{old!r} in place of {new!r} among its {key}"
    return f"{key} {_BRIEF.repr(kept)} in place of {_BRIEF.repr(value)}"
