"""A run's folder: its plan, a checkpoint, and the positions that it still learns from."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from jiumoku.arena.runs.folders import TRAINING, damage_reported, from_fields
from jiumoku.arena.training.self_play.plan import Plan
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.support.archives import pack_archive, read_archive
from jiumoku.envs.support.files import move_file, replace_file
from jiumoku.envs.support.paths import existing_file

FORMAT = TRAINING
PREVIOUS_FILE, NETWORK_FILE, ONNX_FILE, REPORT_FILE, LOGS, REPLAY, SMALLER = FORMAT.other_files
_NEXT_FILE = ".next.npz"

_HEADER = {"format": FORMAT.name, "version": FORMAT.version}
_SHARD_NAME = re.compile(r"(\d+)-(\d+)\.npz")
_SHARD_ROWS = 50_000
_RELEASED_BATCH = 64

Count = Annotated[int, msgspec.Meta(ge=0, le=10**15)]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=1e15)]
Elo = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]
Unit = Literal["minutes", "positions"]


@dataclass(frozen=True)
class Point:
    """Of the learning curve."""

    seconds: Seconds
    positions: Count
    steps: Count
    elo: Elo
    elo_low: Elo | None
    elo_high: Elo | None
    level: str
    games: Count
    caveat: str | None
    consistent: bool


@dataclass
class Progress:
    seconds: Seconds = 0.0
    positions: Count = 0
    """Of self-play."""
    games: Count = 0
    steps: Count = 0
    teacher_steps: Count = 0
    curve: list[Point] = field(default_factory=list)
    teacher_positions: Count = 0
    """Drawn from the data set."""
    # These two are None in a run that release 0.2.0 began, as it did not count them.
    simulations: Count | None = None
    cpu_seconds: Seconds | None = None
    grew_at: list[Count] = field(default_factory=list)
    """The positions that it had when it left each smaller board."""
    # Of the latest step.
    device: str | None = None
    unit: Unit = "minutes"

    def __post_init__(self) -> None:
        self.teacher_positions = self.teacher_positions or _RELEASED_BATCH * self.teacher_steps

    @property
    def stage(self) -> int:
        return len(self.grew_at)

    @property
    def positions_of_stage(self) -> int:
        return self.positions - max(self.grew_at, default=0)

    @property
    def is_rated(self) -> bool:
        """Whether the last rating is of the network as it is now."""
        return bool(self.curve) and self.curve[-1].steps == self.steps


def network_file(plan: Plan) -> str:
    return ONNX_FILE if plan.model else NETWORK_FILE


def read_plan(folder: Path) -> Plan:
    return FORMAT.read_header(folder, lambda fields: from_fields(Plan, fields))


@contextmanager
def claim(folder: Path, plan: Plan) -> Iterator[None]:
    with FORMAT.claim(folder, plan, read_plan):
        if (folder / network_file(plan)).exists() and not has_checkpoint(folder):
            advice = "use" if plan.model else f"start from its {NETWORK_FILE} in"
            raise ValueError(f"{folder} has lost its {FORMAT.state_file}: {advice} another folder")
        try:
            yield
        except OSError as error:
            error.add_note("The same command resumes the run from its last checkpoint")
            raise


def has_checkpoint(folder: Path) -> bool:
    return (folder / FORMAT.state_file).exists() or (folder / PREVIOUS_FILE).exists()


def write_checkpoint(folder: Path, progress: Progress, state: Mapping[str, Array]) -> None:
    """The one before it is kept. A failure at any point leaves a whole one."""
    latest, header = folder / FORMAT.state_file, _HEADER | {"progress": asdict(progress)}
    try:
        replace_file(folder / _NEXT_FILE, pack_archive(header, state))
        with suppress(FileNotFoundError):
            move_file(latest, folder / PREVIOUS_FILE)
        move_file(folder / _NEXT_FILE, latest)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, str(latest)) from None


def read_checkpoint(folder: Path, restore: Callable[[dict[str, Array]], None]) -> Progress:
    """Hand over the state in the latest whole one."""
    latest = folder / FORMAT.state_file
    try:
        return _read_checkpoint(latest, restore)
    except ValueError as error:
        try:
            progress = _read_checkpoint(folder / PREVIOUS_FILE, restore)
        except ValueError:
            network = folder / NETWORK_FILE
            hint = f". Another run can start from {network}" * network.exists()
            raise ValueError(f"{error}. There is no whole earlier one{hint}") from None
        minutes = f"{progress.seconds / 60:,.1f} minutes"
        warnings.warn(f"{error}. The run goes on from {PREVIOUS_FILE}, at {minutes}", stacklevel=2)
    with suppress(FileNotFoundError):  # or it would take the whole one's place
        move_file(latest, folder / f"{FORMAT.state_file}.damaged")
    return progress


def _read_checkpoint(path: Path, restore: Callable[[dict[str, Array]], None]) -> Progress:
    with _opened(path, "checkpoint") as (header, state):
        with damage_reported("its header"):
            progress = msgspec.convert(header["progress"], Progress)
        restore(state)
    return progress


def write_rows(folder: Path, rows: Array, end: int) -> None:
    """The positions numbered up to `end`. A file's name gives its range."""
    (folder / REPLAY).mkdir(exist_ok=True)
    for start in range(0, len(rows), _SHARD_ROWS):
        shard, first = rows[start : start + _SHARD_ROWS], end - len(rows) + start
        name = f"{first:012}-{first + len(shard):012}.npz"
        replace_file(folder / REPLAY / name, pack_archive(_HEADER, {"rows": shard}))


def keep_rows(folder: Path, start: int, end: int) -> list[Path]:
    """Delete the files that are out of date, or that a kill left ahead of the checkpoint."""
    kept = []
    for path in sorted((folder / REPLAY).glob("*.npz")):
        if named := _SHARD_NAME.fullmatch(path.name):
            if start < int(named[2]) <= end:
                kept.append(path)
            else:
                with suppress(PermissionError):  # it is open on Windows, and can go another time
                    path.unlink()
    return kept


def read_rows(path: Path, row_type: np.dtype[Any]) -> Array:
    """None are taken from a damaged file: the run can do without them."""
    try:
        with _opened(path, "file of positions") as (_, arrays):
            if (rows := arrays.get("rows")) is None or (rows.dtype, rows.ndim) != (row_type, 1):
                raise ValueError("its rows are not this game's")
            return rows
    except ValueError as error:
        warnings.warn(f"{error}. The run goes on without it", stacklevel=2)
        return np.empty(0, row_type)


def _opened(path: Path, noun: str) -> AbstractContextManager[tuple[Any, dict[str, Array]]]:
    return read_archive(existing_file(f"a {noun}", path), noun, FORMAT.name, FORMAT.version)
