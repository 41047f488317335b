"""What every reader shares: the place it has reached, the caller's options, and the limits.

A reader raises a plain ValueError with the cause, and the place is added in one spot.
"""

import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar, cast

from jiumoku.envs.core.game import Game
from jiumoku.envs.records.record import begin
from jiumoku.envs.records.tags import Facts

MAX_FILE_BYTES = 256 * 2**20
MAX_GAMES = 1_000_000
MAX_LINE_LENGTH = 1_000_000

_LINE = re.compile(r"[^\s\ufeff].*")

G = TypeVar("G", bound=Game)


class RecordError(ValueError):
    """A record that cannot be read or written. The message says where and why."""


@dataclass
class Reading:
    """One pass over a file. Games, lines and turns count from 1."""

    path: str
    options: dict[str, Any]
    game: int = 0
    line: int = 0
    turn: str = ""
    warnings: list[str] = field(default_factory=list)

    def message(self, cause: object) -> str:
        game, line = self.game and f"game {self.game}", self.line and f"line {self.line}"
        place = ", ".join(part for part in (self.path, line, game, self.turn) if part)
        return f"{place}: {cause}"

    def next_game(self) -> None:
        self.game += 1
        self.turn = ""
        if self.game > MAX_GAMES:
            raise ValueError(f"a file may hold at most {MAX_GAMES:,} games")

    def lines(self, text: str) -> Iterator[str]:
        """The lines that are not blank, stripped."""
        number, position = 1, 0
        for match in _LINE.finditer(text):
            number += text.count("\n", position, match.start())
            self.line, position = number, match.end()
            if position - match.start() > MAX_LINE_LENGTH:
                raise ValueError(f"the line is over {MAX_LINE_LENGTH:,} characters")
            yield match[0].rstrip()

    def new_game(self, kind: type[G], facts: Facts, **hints: Any) -> G:
        """The first position. The caller may overrule `hints`, but must agree with `facts`."""
        known = _option_names(kind)
        for name in (*self.options, *facts.options):
            if name not in known:
                raise ValueError(
                    f"this is a {kind.__name__} record, which has no option {name!r}: "
                    f"its options are {', '.join(known)}"
                )
        game = begin(kind, hints | self.options | facts.options, facts.start)
        if any(facts.options.get(name, value) != value for name, value in self.options.items()):
            # 15 and (15, 15) agree, so compare the options as games give them back.
            # The file's formations are left out, as they would not go with another victory.
            rest = {name: value for name, value in facts.options.items() if name != "formations"}
            wanted = kind(**hints | rest | self.options).options
            for name, stated in game.options.items():
                if name in self.options and wanted[name] != stated:
                    raise ValueError(f"the file says {name}={stated!r}, not {self.options[name]!r}")
        return cast(G, game)


@cache
def _option_names(kind: type[Game]) -> tuple[str, ...]:
    return tuple(inspect.signature(kind).parameters)
