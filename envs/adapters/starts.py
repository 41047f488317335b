"""An environment's `starts`: from boards, a file or a shipped set's name to one draw an episode."""

import functools
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from jiumoku.envs.adapters.opponents import agents_package
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.streams import draw_below, draw_chance
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import write_diagram
from jiumoku.envs.core.game import Game, replay
from jiumoku.envs.core.kinds import name_of, spelt, without_unused
from jiumoku.envs.core.positions import Positions
from jiumoku.envs.core.symmetry import Symmetry, symmetries
from jiumoku.envs.records.formats import parse_records, read_source
from jiumoku.envs.records.record import GameRecord
from jiumoku.envs.support.checks import real_number
from jiumoku.envs.support.paths import FilePath, as_path

Start: TypeAlias = Game | GameRecord
Source: TypeAlias = FilePath | Positions | Start | Sequence[Start]

PUZZLES = "puzzles"
# Each has a folder in `envs/data`, with a file for each board, and a tool that makes such files.
SHIPPED = {"balanced": "tools/balance_openings.py", PUZZLES: "tools/make_puzzles.py"}
FILE_VERSION = 1
FILE_FORMAT = "jiumoku-starts"
FILE_HEADER = f"# {FILE_FORMAT} {FILE_VERSION}"
_DATA = Path(__file__).parents[1] / "data"


class Starts:
    """Live positions of one size and rule set, with their histories where they have them."""

    def __init__(self, source: Source, empty: Game, *, owner: str = "the environment") -> None:
        self._empty = empty
        self._starts: Positions | Sequence[Start]
        if is_shipped(source):
            self._starts = _named_set(str(source), empty)
        elif isinstance(source, str | os.PathLike):
            self._starts = read_starts(source, empty)
        elif isinstance(source, Positions):
            self._starts = _checked_positions(source, empty, owner)
        else:
            self._starts = _checked_boards(source, empty, owner)

    def __len__(self) -> int:
        return len(self._starts)

    def game(self, index: int) -> Game:
        """For reading only."""
        if isinstance(self._starts, Positions):
            return self._starts.game(index)
        start = self._starts[index]
        return start if isinstance(start, Game) else start.game()

    def structs(self) -> Array:
        """The empty board and then the starts, as `draw_start` numbers them."""
        memory = bytearray(self._empty._structs.data)
        if isinstance(self._starts, Positions):
            memory += self._starts._structs.tobytes()
        else:
            for index in range(len(self)):
                memory += self.game(index)._structs.tobytes()
        return np.frombuffer(memory, self._empty.struct.dtype)


@kernel
def draw_start(streams: Array, game: int, count: int, share: float) -> int:
    """For a new episode: one of `count` starts, from 1, or else 0 for the usual beginning."""
    stream = streams[game]
    return 1 + draw_below(stream, count) if share and draw_chance(stream, share) else 0


def share_of(starts: object, start_share: float | None) -> float:
    """The checked `start_share`: by default all, or none if there are no starts."""
    if start_share is None:
        return float(starts is not None)
    if starts is None:
        raise ValueError("start_share is the share of games that use starts: give those too")
    return real_number("start_share", start_share, 0, 1)


def is_shipped(source: object) -> bool:
    return isinstance(source, str) and source in SHIPPED


def turned(opening: GameRecord, symmetry: Symmetry) -> GameRecord:
    """The image of an opening."""
    game = opening.first_position()
    if opening.start:
        contents = symmetry.mask(np.resize(game._contents(), game.action_count))
        diagram = write_diagram(np.resize(contents, game.size), game._symbols())
        game = game.from_diagram(diagram, game.to_play, **game.options)
    actions = symmetry.action(np.array(opening.actions, np.int64)).tolist()
    return GameRecord.from_game(replay(game, actions))


def check_start(name: str, start: object, empty: Game, owner: str = "the environment") -> None:
    """Refuse anything but a live game of the size and rules of `empty`."""
    if not isinstance(start, type(empty)):
        raise ValueError(f"{name} must be a {type(empty).__name__}, not {start!r}")
    for option, value in empty.options.items():
        if start.options[option] != value:
            raise ValueError(
                f"{name} has {option}={start.options[option]!r}, "
                f"but {owner} was made with {option}={value!r}"
            )
    if start.outcome():
        raise ValueError(f"{name} is already over: {start.status()}")


def _checked_positions(positions: Positions, empty: Game, owner: str) -> Positions:
    if not len(positions):
        raise ValueError("starts is empty")
    index = int(positions.is_over.argmax())
    check_start(f"starts[{index}]", positions.game(index), empty, owner)
    return positions[:]


def _checked_boards(source: object, empty: Game, owner: str) -> list[Start]:
    boards = [source] if isinstance(source, Start) else source
    if not isinstance(boards, Iterable) or isinstance(boards, bytes | dict):
        raise TypeError(
            f"starts must be boards, Positions, a file or {_names()}, not {source!r:.100}"
        )
    starts: list[Start] = []
    for index, start in enumerate(boards):
        board = start.game() if isinstance(start, GameRecord) else start
        check_start(f"starts[{index}]", board, empty, owner)
        starts.append(start if isinstance(start, GameRecord) else start.copy())
    if not starts:
        raise ValueError("starts is empty")
    return starts


def read_starts(
    path: FilePath, empty: Game, skip_bad: bool = False, encoding: str | None = None
) -> list[GameRecord]:
    if not os.fspath(path) or not os.path.lexists(as_path(path)):
        raise ValueError(f"starts must be {_names()} or a file, and there is none at {str(path)!r}")
    text = read_source(path, encoding)
    header = re.match(rf"# {FILE_FORMAT} (\S+)", text)
    if header and header[1] != str(FILE_VERSION):
        raise ValueError(
            f"{path}: only version {FILE_VERSION} of the format can be read, not {header[1]:.99}"
        )
    return list(parse_records(path, text, empty.options, empty, skip_bad).values())


def _named_set(name: str, empty: Game) -> Positions | Sequence[Start]:
    try:
        file = shipped_file(name, empty)
    except ValueError:
        if name != PUZZLES:
            raise
        return _checked_positions(agents_package().puzzles.all_puzzles(empty), empty, "the game")
    return _turned_every_way(file, GameRecord.from_game(empty))


@functools.lru_cache(maxsize=16)  # trainers make environments by the dozen
def _turned_every_way(path: Path, rules: GameRecord) -> tuple[GameRecord, ...]:
    empty = rules.game()
    images = symmetries(empty)
    return tuple(turned(opening, image) for opening in read_starts(path, empty) for image in images)


def shipped_file(name: str, empty: Game) -> Path:
    options = without_unused(type(empty), empty.options)
    game, (rows, columns) = name_of(type(empty)), options.pop("size")
    rules = [
        spelt(value) if key == "rule" else f"{key}={spelt(value)}"
        for key, value in options.items()
        if key not in empty.traits.late_rules
    ]
    board = "-".join([game, f"{rows}x{columns}", *rules])
    boards = sorted(path.stem for path in (_DATA / name).glob("*.txt"))
    if board not in boards:
        raise ValueError(
            f"starts={name!r} has no set for {board}, only for {', '.join(boards)}. In the "
            f"repository, `python {SHIPPED[name]} GAME FILE` makes a file to give instead"
        )
    return _DATA / name / f"{board}.txt"


def _names() -> str:
    return " or ".join(map(repr, SHIPPED))
