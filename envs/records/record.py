"""A game kept as its moves, with its players and its result."""

import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from importlib import import_module
from types import ModuleType
from typing import Any, Self, TypeAlias

from jiumoku.envs.core.game import Game, as_call, as_game, replay
from jiumoku.envs.core.outcomes import Outcome

Players: TypeAlias = tuple[str, str]
SetUp: TypeAlias = tuple[str, int]

NO_PLAYERS = ("", "")

# The reasons of results that the rules did not give.
AS_RECORDED = "as_recorded"  # the file does not say why
FOUL, ILLEGAL_ACTION, TIMEOUT = "foul", "illegal_action", "timeout"
RESIGNATION, FORFEIT = "resignation", "forfeit"

_REASON = re.compile("[a-z_]{1,40}")


@dataclass(frozen=True, repr=False)
class GameRecord:
    """A legal game, immutable and two bytes an action. Make one with `from_game`."""

    kind: type[Game]
    """`Gomoku` or `Jiu`."""
    start: SetUp | None
    """The diagram and the seat to play that the game began from; None for an empty board."""
    players: Players
    """The names by seat, "" if unknown."""
    outcome: Outcome | None
    """The ending by the rules; None if the record stops before one."""
    _options: tuple[tuple[str, Any], ...]
    _actions: bytes
    _verdict: Outcome | None = None

    @classmethod
    def from_game(
        cls, game: Game, players: Sequence[str] = NO_PLAYERS, result: Outcome | None = None
    ) -> Self:
        """The record of a game so far.

        Args:
            game: a board with its history.
            players: the names, by seat.
            result: for a game that stopped before the rules ended it, such as
                `Outcome(0, "resignation")`.
        """
        game = as_game(game)
        if not (
            isinstance(players, tuple | list)
            and len(players) == 2
            and all(isinstance(name, str) for name in players)
        ):
            raise ValueError(f"players must be two names, by seat, not {players!r}")
        start = game._origin
        if isinstance(start, bytes):
            raise ValueError("a game copied from a batch has no history to record")
        if not game.traits.has_layout and start and start[1] == 0 and not start[0].strip(".\n"):
            start = None  # the usual start, which every format can hold
        return cls(
            game.__class__,
            start,
            (players[0], players[1]),
            game.outcome(),
            tuple(game.options.items()),
            array("H", game.history).tobytes(),
            _verdict_on(game, None if result is None else check_result(result)),
        )

    @property
    def result(self) -> Outcome | None:
        """Who won and why, by the rules or otherwise; None if the game is unfinished."""
        return self.outcome or self._verdict

    @property
    def options(self) -> dict[str, Any]:
        """The size and rules, as `Game.options` gives them."""
        return dict(self._options)

    @property
    def actions(self) -> tuple[int, ...]:
        """In the order of play, from `first_position`."""
        return tuple(array("H", self._actions))

    def first_position(self) -> Game:
        """A fresh game, before the record's first action."""
        return begin(self.kind, self.options, self.start)

    def game(self) -> Game:
        """A fresh game with the record replayed."""
        return replay(self.first_position(), self.actions)

    def __repr__(self) -> str:
        return (
            f"<GameRecord of {as_call(self.kind, self.options)}: {len(self.actions)} actions, "
            f"players={self.players!r}, outcome={self.outcome!r}"
            + (f", result={self._verdict!r}>" if self._verdict else ">")
        )

    def _repr_html_(self) -> str:
        return str(notebook_pages().draw_record(self))

    def __getstate__(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self)]

    def __setstate__(self, state: list[Any]) -> None:
        self.__dict__.update(zip((field.name for field in fields(self)), state, strict=False))
        if "_verdict" not in self.__dict__ and not self.outcome:  # pickled by the first release
            self.__dict__["_verdict"] = self.game()._foregone_outcome()


def notebook_pages() -> ModuleType:
    return import_module("jiumoku.arena.report.notebook")  # it points back, so only on use


def _verdict_on(game: Game, stated: Outcome | None) -> Outcome | None:
    """The result of a game that has no outcome."""
    if outcome := game.outcome():
        if stated and stated.winner != outcome.winner:
            raise ValueError(f"the result {stated!r} is not the game's ({game.status()})")
        return None
    foregone = game._foregone_outcome()
    return foregone if foregone and stated in (None, (foregone.winner, AS_RECORDED)) else stated


Games: TypeAlias = Game | GameRecord | Iterable[Game | GameRecord]


def begin(kind: type[Game], options: dict[str, Any], start: SetUp | None) -> Game:
    return kind.from_diagram(*start, **options) if start else kind(**options)


def as_records(games: Games) -> list[GameRecord]:
    if isinstance(games, Game | GameRecord | str) or not isinstance(games, Iterable):
        games = [games]
    return [game if isinstance(game, GameRecord) else GameRecord.from_game(game) for game in games]


def check_result(result: object) -> Outcome:
    match result:
        case (0 | 1 | None as winner, str(reason)) if _REASON.fullmatch(reason):
            return Outcome(None if winner is None else int(winner), reason)
    raise ValueError(
        "a result is the winning seat or None, and a reason in lower-case letters and _, "
        f"such as Outcome(0, 'resignation'), not {result!r:.100}"
    )
