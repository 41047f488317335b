"""Holding a player still: its files as they were first read."""

import io
import os
import sys
import sysconfig
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from tempfile import TemporaryDirectory
from types import CodeType
from typing import Any, NamedTuple

import platformdirs

from jiumoku.agents.external.pbrain import GomocupEngine
from jiumoku.agents.external.processes import FAULTS, UnfitPlayerError
from jiumoku.agents.specs import files_in, parse_spec
from jiumoku.agents.weights import SHIPPED
from jiumoku.arena.runs.identities import WRITTEN, checksum, checksum_of
from jiumoku.envs import Game
from jiumoku.envs.compiled.cache import folders
from jiumoku.envs.support.paths import as_path

MAX_FILE_BYTES = 1 << 30

_SYSTEM = ("/bin", "/dev", "/etc", "/proc", "/sys", "/usr/bin", "/usr/lib", "/usr/share")
_INSTALLED = ("site-packages", "dist-packages", "__pycache__", ".egg-info", ".dist-info")


class Snapshot(NamedTuple):
    """A file's bytes at one moment."""

    path: Path
    data: bytes

    def write_in(self, folder: Path) -> Path:
        folder.mkdir(exist_ok=True)
        (copy := folder / self.path.name).write_bytes(self.data)
        return copy

    def is_current(self) -> bool:
        with suppress(OSError):
            return self.path.read_bytes() == self.data
        return False


@dataclass(frozen=True)
class StandIn(os.PathLike[str]):
    """An option that opens a copy, while messages name the file that the user gave."""

    given: str
    copy: Path

    def __fspath__(self) -> str:
        return str(self.copy)

    def __str__(self) -> str:
        return self.given


class KeptEngine(GomocupEngine):
    """Once its file changes, the snapshot runs in its place, among links to its neighbours."""

    def __init__(self, spec: str, snapshot: Snapshot) -> None:
        options: dict[str, Any] = parse_spec(spec)[1]
        self._snapshot = snapshot
        self._copy: TemporaryDirectory[str] | None = None
        super().__init__(**options)

    def prepare(self, game: Game) -> None:
        if self._engine is not None:
            return
        if self._copy is None:
            # It is looked at after the start, so that no change can come between the two.
            try:
                super().prepare(game)
                if self._snapshot.is_current():
                    return
            except FAULTS:
                if self._snapshot.is_current():
                    raise
            self.close()
        try:
            self._copy = self._copy or self._copied()
            super().prepare(game)
        except FAULTS as error:
            raise UnfitPlayerError(
                f"{self._snapshot.path} has changed during the run, and a copy of what it was "
                f"cannot start: {error}"
            ) from None

    def _copied(self) -> "TemporaryDirectory[str]":
        folder, original = TemporaryDirectory(), self._snapshot.path
        for neighbour in set(original.parent.iterdir()) - {original}:
            Path(folder.name, neighbour.name).symlink_to(neighbour)
        self._path = self._snapshot.write_in(Path(folder.name))
        self._path.chmod(0o700)
        return folder


@dataclass
class Reads:
    """What a user's Python code has read so far, by path."""

    sources: dict[str, bytes] = field(default_factory=dict)
    checksums: dict[str, str] = field(default_factory=dict)
    """Of its other files, which it opens itself."""

    def update(self, news: "Reads") -> None:
        self.sources |= news.sources
        self.checksums |= news.checksums

    def by_name(self, first: dict[str, str]) -> dict[str, str]:
        """Their checksums after the `first`, and without their folders, which may move."""
        named = dict(first)
        sources = {path: checksum(source) for path, source in self.sources.items()}
        for path, digest in (sources | self.checksums).items():
            name = Path(path).name
            named[f"{name} ({len(named) + 1})" if name in named else name] = digest
        return named


class Watcher:
    """Takes over a player's own process: serves its source from `known`, and sees what it opens."""

    def __init__(self, known: Reads) -> None:
        self._known, self._news, self._opened = known, Reads(), dict[str, bool]()
        _libraries()  # before the hook, since it opens files itself
        get_code, open_code = SourceFileLoader.get_code, io.open_code

        def kept_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            source = self._source(loader.path)
            return (
                get_code(loader, name)
                if source is None
                else loader.source_to_code(source, loader.path)
            )

        def kept_file(path: str) -> Any:
            return open_code(path) if (source := self._source(path)) is None else io.BytesIO(source)

        SourceFileLoader.get_code, io.open_code = kept_code, kept_file  # type: ignore[assignment,method-assign]
        sys.addaudithook(self._note)

    def check(self) -> None:
        """Refuse a file that was opened since the last call, and is not what it first was."""
        for path, is_written in list(self._opened.items()):
            if _is_watched(path):
                kept = self._known.checksums.get(path)
                found = WRITTEN if is_written or kept == WRITTEN else _checksum_of(path)
                if kept and found not in (kept, WRITTEN):
                    raise UnfitPlayerError(
                        f"{path}, which a player reads, has changed during the run: "
                        "give the player a copy that nothing writes to"
                    )
                if found and found != kept and Path(path).is_file():
                    self._known.checksums[path] = self._news.checksums[path] = found
        self._opened.clear()

    def take_news(self) -> Reads:
        news, self._news = self._news, Reads()
        return news

    def _source(self, path: str) -> bytes | None:
        path = os.path.realpath(path)
        if path not in self._known.sources and path.endswith(".py") and is_users(path):
            self._known.sources[path] = self._news.sources[path] = Path(path).read_bytes()
        return self._known.sources.get(path)

    def _note(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(args[0], int):
            path, is_written = os.fsdecode(args[0]), bool(args[2] & (os.O_WRONLY | os.O_RDWR))
            if not path.endswith((".py", ".pyc")):  # which a traceback reads too
                self._opened[path] = is_written or self._opened.get(path, False)
        elif event == "os.rename":  # as a file is written in one step
            self._opened[os.fsdecode(args[1])] = True
        elif event == "subprocess.Popen" and isinstance(args[1], list):
            program = args[1][-1 if args[1][:-1] == [sys.executable] else 0]
            if program != sys.executable:
                self._opened.setdefault(os.fsdecode(program), False)


def _checksum_of(path: str) -> str | None:
    with suppress(OSError):
        if Path(path).is_file():
            return checksum_of(Path(path))
    return None


@cache
def _libraries() -> tuple[str, ...]:
    ours = [*(SHIPPED.parents[1] / name for name in ("envs", "agents", "arena")), *folders()[0]]
    others = [*map(sysconfig.get_path, ("stdlib", "purelib", "platlib")), *_SYSTEM]
    return tuple(
        os.path.realpath(str(folder)) + os.sep
        for folder in (*ours, *others, platformdirs.user_cache_dir())
    )


def is_users(path: str) -> bool:
    """Rather than a file of ours, of an installed library, of a cache or of the system."""
    path = os.path.realpath(path)
    is_installed = any(part.endswith(_INSTALLED) for part in Path(path).parts)
    return not (is_installed or path.startswith(_libraries()))


def _is_watched(path: str) -> bool:
    return is_users(path) or Path(path).parent == SHIPPED


def paths_in(spec: str) -> dict[str, str]:
    """A `python:` target's is there if it can be found without running any of it."""
    if (module := (files := files_in(spec)).pop("target", None)) is None:
        return files
    stem = module.replace(".", "/")
    names = [module] if module.endswith(".py") else [f"{stem}/__init__.py", f"{stem}.py"]
    is_here_first = module.endswith(".py") or str(Path.cwd()) not in sys.path
    folders = ["."] * is_here_first + sys.path
    found = (Path(folder, as_path(name)) for folder in folders for name in names)
    return next(({"target": str(file)} for file in found if file.is_file()), {}) | files
