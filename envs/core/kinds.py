"""The registered games: their names, their options as keywords and in specs, and their hands."""

import functools
import inspect
from collections.abc import Callable, Iterable
from inspect import Parameter
from typing import Any, NamedTuple

import numpy as np

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.drawing.scene import Guides

KINDS: dict[str, type[Game]] = {}
_HANDS: dict[str, type["Hand"]] = {}
_BY_STRUCT: dict[np.dtype[Any], str] = {}


def add_kind(kind: type[Game], hand: type["Hand"]) -> None:
    name = kind.__name__.lower()
    if name in KINDS or kind.struct.dtype in _BY_STRUCT:
        raise ValueError(f"{kind.__name__} needs a name and a struct that no other game has")
    KINDS[name], _HANDS[name], _BY_STRUCT[kind.struct.dtype] = kind, hand, name
    kind.verbs.serve(kind.struct)
    from_diagram = inspect.getattr_static(kind, "from_diagram").__func__
    kind.from_diagram = classmethod(with_keywords(from_diagram, keywords_of(kind)))  # type: ignore[assignment, method-assign]


def name_of(kind: type[Game]) -> str:
    return next(name for name, known in KINDS.items() if issubclass(kind, known))


def game_of(positions: Array) -> str:
    """The name of the game whose structs these are."""
    return _BY_STRUCT[positions.dtype]


def game_shaped(shape: tuple[int, ...]) -> Game:
    """One with such observations, under its default rules."""
    kinds: list[Any] = [kind for kind in KINDS.values() if shape[:-2] == (len(kind.planes),)]
    if not kinds:
        raise ValueError(f"no game has observations shaped {shape}")
    game: Game = kinds[0](size=shape[1:])
    return game


def keywords_of(function: Callable[..., object]) -> list[Parameter]:
    """Its parameters that have defaults."""
    parameters = inspect.signature(function).parameters.values()
    optional = (parameter for parameter in parameters if parameter.default is not Parameter.empty)
    return [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in optional]


def with_keywords(function: Callable[..., Any], keywords: Iterable[Parameter]) -> Any:
    """`function`, with a signature that names what its `**options` passes on.

    Shared code cannot name a game's keywords, yet `help` and completion should.
    """

    @functools.wraps(function)
    def named(*args: Any, **options: Any) -> Any:
        return function(*args, **options)

    signature = inspect.signature(function)
    own = [one for one in signature.parameters.values() if one.kind is not Parameter.VAR_KEYWORD]
    added = [keyword for keyword in keywords if keyword.name not in signature.parameters]
    vars(named)["__signature__"] = signature.replace(parameters=own + added)
    return named


def without_unused(kind: type[Game], options: dict[str, Any]) -> dict[str, Any]:
    """A game's options, with an optional rule only if it is played."""
    return dict(option for option in options.items() if option not in kind.traits.rules_off)


def spelt(value: Any) -> str:
    """An option's value, other than the size."""
    return "+".join(value) if isinstance(value, tuple) else str(value).lower()


class Advice(NamedTuple):
    prompt: str
    """For a terminal."""
    heading: str
    detail: str
    is_urgent: bool = False


class Hand:
    """How a person plays: what a click or a typed line means, and what to suggest.

    This one is for a game in which each turn places one stone. It acts on the board it is given.
    """

    help = "Type a point by its name on the board's edges."
    stop_action: int | None = None

    def __init__(self, game: Game) -> None:
        self.game = game

    def choose_point(self, point: int) -> None:
        """Act on one point, as a click does."""
        self.game._push_point(point)

    def stop(self) -> None:
        if self.stop_action is None:
            raise ValueError("there is no chain to stop")
        self.game._push_point(self.stop_action)

    def play_text(self, text: str) -> None:
        """Play a typed turn, or the next part of one. After an error it may be part way there."""
        self.game.push_turn(text)

    def legal_moves(self) -> list[str]:
        """As lines of text."""
        return [" ".join(map(self.game.point_name, self.game.legal_actions()))]

    def guides(self) -> Guides:
        return Guides()  # any empty point will do, but for those that the scene crosses out

    def advice(self) -> Advice:
        return Advice("Your move", "Your move", "Click a point to place a stone.")


def hand_on(game: Game) -> Hand:
    return _HANDS[name_of(type(game))](game)
