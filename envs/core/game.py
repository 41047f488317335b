"""The verbs that all games share, over a compiled position."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple, Self, SupportsIndex, TypeVar, Unpack

import numpy as np

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import EMPTY, Board, read_diagram, write_diagram
from jiumoku.envs.core.keywords import RuleKeywords
from jiumoku.envs.core.outcomes import (
    PLAYING,
    IllegalActionError,
    Outcome,
    outcome_of,
)
from jiumoku.envs.core.turns import Turn
from jiumoku.envs.core.verbs import Verbs, first_key, observe, rules_key, try_action
from jiumoku.envs.drawing.scene import Scene
from jiumoku.envs.support.checks import Size, as_integer, whole_number

MAX_TURN_LENGTH = 10_000
PICKLE_VERSION = 1

# The first two bytes of a position, which Python reads faster than it reads a struct's fields.
_TO_PLAY, _REASON = range(2)
_INT8 = np.dtype(np.int8)  # NumPy would look it up at every step
_AnyGame = TypeVar("_AnyGame", bound="Game")


class Traits(NamedTuple):
    """What the shared code must know of a game, beyond its rules."""

    has_layout: bool = False
    """The board is filled before any stone moves."""
    has_captures: bool = False
    """A turn may move a stone and take others, so the stones do not show whose turn it is."""
    extra_actions: int = 0
    """After the points: 0 or 1."""
    count_planes: tuple[str, ...] = ()
    """Those that are read by how much of them is filled, which a symmetry must leave alone."""
    rules_off: tuple[tuple[str, Any], ...] = ()
    """Each optional rule, with the value that turns it off. Specs and records then omit it."""
    opening_stones: int = 3
    """In the arena's openings."""
    record_suffix: str | None = None
    """Of the files that its games are saved in, if it has a format."""
    late_rules: tuple[str, ...] = ()
    """Options that matter only late in a game, so that one set of starts serves every value."""


class Game(ABC):
    """A mutable board, and the base of `Gomoku` and `Jiu`. Seat 0 places first.

    An action is a point, `row * columns + column` from the top left, or one of those after them.
    """

    planes: ClassVar[tuple[str, ...]]
    """The names of the observation's planes."""
    colours: ClassVar[tuple[str, str]]
    """The colour of each seat, "black" or "white"."""

    struct: ClassVar[type[Board]]
    """A new game gives the layout of its position in memory."""
    verbs: ClassVar[Verbs]
    """A new game gives the kernels that play its rules."""
    traits: ClassVar[Traits] = Traits()
    """A new game gives what the shared code must know of it, beyond its rules."""

    def _create(self, size: tuple[int, int], options: dict[str, Any]) -> None:
        self._size = size
        self._options = options
        self._observation_shape = (len(self.planes), *size)
        self._action_count = size[0] * size[1] + self.traits.extra_actions
        # Where the game started, if not on an empty board: a diagram and the side to play, or the
        # bytes of a position taken from a batch.
        self._origin: tuple[str, int] | bytes | None = None
        # Each action, with the position before it.
        self._history: list[tuple[int, bytes]] = []
        self._attach(bytearray(self.struct.dtype.itemsize))

    def _attach(self, state: bytearray) -> None:
        self._state = state
        # For kernels, which trust it.
        self._structs: Array = np.frombuffer(state, self.struct.dtype)

    @classmethod
    def from_diagram(
        cls,
        text: str,
        to_play: int = 0,
        *,
        size: Size | None = None,
        **options: Unpack[RuleKeywords],
    ) -> Self:
        """The position in a diagram, at the start of a turn. Any stone counts are accepted.

        The keywords after `size` are the game's rules, as its constructor takes them.

        Args:
            text: rows from the top, split by line breaks or "/", with X for Black, O for White
                and . for an empty point.
            to_play: the seat that acts next.
            size: if given, it must be the diagram's.
        """
        contents = read_diagram(text, cls._symbols())
        to_play = whole_number("to_play", to_play, 0, 1)
        keywords: dict[str, Any] = {**options, "size": contents.shape if size is None else size}
        game = cls(**keywords)
        if game.size != contents.shape:
            raise ValueError(f"the diagram's size is {contents.shape}, not {size!r}")
        game._origin = (write_diagram(contents, cls._symbols()), to_play)
        game._state[:] = bytes(len(game._state))
        game._state[_TO_PLAY] = to_play
        game._set_up(contents)
        return game

    @property
    def size(self) -> tuple[int, int]:
        """(rows, columns)."""
        return self._size

    @property
    def observation_shape(self) -> tuple[int, int, int]:
        """(planes, rows, columns)."""
        return self._observation_shape

    @property
    def action_count(self) -> int:
        """The points, row by row from the top left, and in Jiu one more that stops a chain."""
        return self._action_count

    @property
    def options(self) -> dict[str, Any]:
        """The keywords that make a new game of this size and these rules."""
        return {"size": self._size, **self._options}

    @property
    def to_play(self) -> int:
        """The seat that acts next. At the end it passes on as usual."""
        return self._state[_TO_PLAY]

    @property
    def phase(self) -> str:
        """What the next action does. Where stones never move, that is always "place"."""
        return "place"

    @property
    def turn_count(self) -> int:
        """The turns completed since the game's start."""
        return self._field("turns")

    @property
    def history(self) -> list[int]:
        """The actions played so far."""
        return [action for action, _ in self._history]

    def legal_actions(self) -> list[int]:
        """Those of the side to play, ascending; empty exactly when the game is over."""
        actions: list[int] = self.action_mask().nonzero()[0].tolist()
        return actions

    def action_mask(self) -> Array:
        """A fresh int8 array, (actions,), with a 1 for each legal action of the side to play."""
        return self._view(self._state[_TO_PLAY])[1]

    def observation(self, seat: int | None = None) -> Array:
        """Fresh int8 0/1 planes, (planes, rows, columns), from the side of `seat` or the mover."""
        return self._view(self.to_play if seat is None else whole_number("seat", seat, 0, 1))[0]

    def outcome(self) -> Outcome | None:
        """The winning seat and the reason, or None while the game goes on."""
        if self._state[_REASON] == PLAYING:
            return None
        return outcome_of(self._field("winner"), self._state[_REASON])

    def key(self) -> int:
        """64 bits that stand for the position and its rules, in every process and release.

        They hash the stones, the side to play and the result, and in Jiu also the turn in progress
        and the count of quiet turns.
        """
        return first_key(self._structs, self._rules_key()) % 2**64

    def _foregone_outcome(self) -> Outcome | None:
        """The result of a live game that referees stop at this position, if they do."""
        return None

    def push(self, action: SupportsIndex) -> None:
        """Take one action, or raise `IllegalActionError` and change nothing."""
        number = action if type(action) is int else as_integer(action)
        if number is None:
            raise IllegalActionError(f"an action must be an integer, not {action!r}")
        before = bytes(self._state)
        if not (0 <= number < self._action_count and try_action(self._structs, number)):
            raise IllegalActionError(self._refusal(number))
        self._history.append((number, before))

    def pop(self) -> int:
        """Undo the last action, and return it."""
        if not self._history:
            raise IndexError("there is no action to undo")
        action, self._state[:] = self._history.pop()
        return action

    def push_turn(self, text: str) -> None:
        """Play a whole turn in notation, or raise `IllegalActionError` and change nothing."""
        if not isinstance(text, str) or len(text) > MAX_TURN_LENGTH:
            raise IllegalActionError(
                f"a turn must be a string of at most {MAX_TURN_LENGTH:,} characters"
            )
        try:
            with self._all_or_nothing():
                if self.outcome():
                    raise IllegalActionError("the game is over")
                self._push_notation(text)
        except ValueError as error:
            raise IllegalActionError(f"cannot play {text!r}: {error}") from None

    def turns(self) -> list[str]:
        """The completed turns, in the notation that `push_turn` reads."""
        turns = list(self._turns_backwards())[::-1]
        if turns and self.is_mid_turn():  # a game from a batch may have begun in mid-turn
            turns.pop()
        return [self._write_turn(turn) for turn in turns]

    def copy(self) -> Self:
        """An independent game with the same position and history."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin._history = self._history.copy()
        twin._attach(self._state.copy())
        return twin

    def diagram(self) -> str:
        """One line a row, top row first: X Black, O White, . empty."""
        return write_diagram(self._contents(), self._symbols())

    def __str__(self) -> str:
        return self.scene().as_text()

    def __repr__(self) -> str:
        return f"<{as_call(type(self), self.options)}: {self.status()}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_png_(self) -> bytes:
        from jiumoku.envs.drawing.picture import as_png  # Pillow is slow to import

        return as_png(self.scene())

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        # The moves rather than the bytes, so that a pickle outlives a change of struct layout.
        return {
            "version": PICKLE_VERSION,
            "options": self.options,
            "origin": self._origin,
            "actions": self.history,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > PICKLE_VERSION:
            raise ValueError("this game was pickled by a newer version of jiumoku")
        kind, origin, options = type(self), state["origin"], state["options"]
        if isinstance(origin, bytes):
            game = game_at(kind(**options), origin)
        else:
            game = kind.from_diagram(*origin, **options) if origin else kind(**options)
        self.__dict__.update(replay(game, state["actions"]).__dict__)

    def _view(self, seat: int) -> tuple[Array, Array]:
        """A seat's planes and the mover's mask, for the price of one compiled call."""
        if seat not in (0, 1):
            raise ValueError(f"seat must be 0 or 1, not {seat!r}")
        planes = np.empty(self._observation_shape, _INT8)
        mask = np.empty(self._action_count, _INT8)
        observe(self._structs, seat, planes.ravel(), mask)
        return planes, mask

    def _rules_key(self) -> int:
        """The part of `key` that stands for the game, its size and its rules."""
        used = (option for option in self.options.items() if option not in self.traits.rules_off)
        name = next(kind.__name__ for kind in type(self).__mro__ if Game in kind.__bases__)
        return rules_key(name, tuple(used))

    def _past_structs(self) -> Array:
        """The position's struct after 0, 1, 2... of the actions in `history`."""
        states = [*(state for _, state in self._history), bytes(self._state)]
        return np.frombuffer(b"".join(states), self.struct.dtype)

    def _turns_backwards(self) -> Iterator[Turn]:
        """The turns played, latest first, the unfinished one included."""
        return (Turn([action]) for action, _ in reversed(self._history))

    def _write_turn(self, turn: Turn) -> str:
        return self.point_name(turn.path[0])

    def is_mid_turn(self) -> bool:
        """Whether the mover has begun a turn of several actions, and has yet to finish it."""
        return False

    def _compile_own_kernels(self) -> None:  # noqa: B027
        """Call those that only a rare position or error would reach, for compiling ahead."""

    def _is_tied_to_diagonal(self) -> bool:
        """Whether the rules, from here on, tell the main diagonal from the other."""
        return False

    def _max_actions(self) -> int:
        """No game of this size and these rules has more, from any start."""
        return self._size[0] * self._size[1]

    def _undo_unfinished_turn(self) -> None:
        while self.is_mid_turn():
            self.pop()

    def _field(self, name: str) -> int:
        return int(self._structs[name][0])

    def _contents(self) -> Array:
        """A (rows, columns) array of seats and EMPTY."""
        first, second = self.observation(0)[:2]
        return np.where(first, 0, np.where(second, 1, EMPTY))

    @classmethod
    def _symbols(cls) -> str:
        """The diagram's letters for seat 0, seat 1 and EMPTY."""
        return "XO." if cls.colours[0] == "black" else "OX."

    def colour_name(self, seat: int) -> str:
        """The colour of `seat`, to begin a sentence with: "Black" or "White"."""
        return self.colours[whole_number("seat", seat, 0, 1)].capitalize()

    def status(self, forfeit: Outcome | None = None) -> str:
        """Who is to do what, or how the game ended, such as "Black to move".

        Args:
            forfeit: an ending that the rules did not give, to describe instead.
        """
        outcome = forfeit or self.outcome()
        if outcome is None:
            return f"{self.colour_name(self.to_play)} to {self._task()}"
        result = "Draw" if outcome.winner is None else f"{self.colour_name(outcome.winner)} wins"
        return f"{result}: {outcome.reason.replace('_', ' ')}"

    def _refusal(self, action: int) -> str:
        """Why an illegal action is so."""
        if self.outcome():
            return f"action {action} is illegal: the game is over"
        if not 0 <= action < self.action_count:
            return f"action {action} is out of range: actions are 0 to {self.action_count - 1}"
        return f"action {action} is illegal: {self._why_illegal(action)}"

    def _push_point(self, action: int) -> None:
        """As `push`, for a point that a player named: the error leaves out the action's number."""
        if 0 <= action < self._action_count and not self.action_mask()[action]:
            raise IllegalActionError(self._why_illegal(action))
        self.push(action)

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """If the block raises, its actions are taken back."""
        length = len(self._history)
        try:
            yield
        except BaseException:
            while len(self._history) > length:
                self.pop()
            raise

    @abstractmethod
    def _set_up(self, contents: Array) -> None:
        """Fill the position, blank but for its side to play, from a diagram's contents."""

    @abstractmethod
    def point_name(self, point: int) -> str:
        """A point in players' notation, or the word for an action that is not a point."""

    @abstractmethod
    def _push_notation(self, text: str) -> None: ...

    @abstractmethod
    def _why_illegal(self, action: int) -> str:
        """Why a live game refuses an action that is in range."""

    @abstractmethod
    def _task(self) -> str:
        """What the mover must do, to follow "Black to"."""

    @abstractmethod
    def scene(self) -> Scene:
        """What a picture of the board shows."""


def replay(game: _AnyGame, actions: Iterable[int]) -> _AnyGame:
    """Take the actions on this very board, and return it."""
    for action in actions:
        game.push(action)
    return game


def after(game: Game, actions: Iterable[int]) -> Game:
    return replay(game.copy(), actions)


def game_at(like: _AnyGame, state: bytes) -> _AnyGame:
    """A game with no history, at the bytes of a position that has `like`'s size and rules.

    Kernels trust those bytes, so this is no method of a class that users hold.
    """
    if len(state) != len(like._state):
        raise ValueError("this position was stored by another version of jiumoku")
    game = like.copy()
    game._state[:], game._origin, game._history = state, state, []
    return game


def as_call(kind: type[Game], options: dict[str, Any]) -> str:
    """Such as `Gomoku(size=(9, 9), rule='renju')`."""
    keywords = ", ".join(f"{name}={value!r}" for name, value in options.items())
    return f"{kind.__name__}({keywords})"


def as_game(given: object, hint: str = "") -> Game:
    if not isinstance(given, Game):
        raise TypeError(f"expected a Gomoku or Jiu game{hint}, not {type(given).__name__}")
    return given


def check_live(game: object) -> None:
    """Refuse anything but a game that has an action to take."""
    if as_game(game, ", such as env.unwrapped.game").outcome():
        raise ValueError("the game is over")
