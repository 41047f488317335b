"""The registered games, and their options as specs and records spell them."""

from typing import Any

import numpy as np

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game

KINDS: dict[str, type[Game]] = {}
_BY_STRUCT: dict[np.dtype[Any], str] = {}


def add_kind(kind: type[Game]) -> None:
    name = kind.__name__.lower()
    if name in KINDS or kind.struct.dtype in _BY_STRUCT:
        raise ValueError(f"{kind.__name__} needs a name and a struct that no other game has")
    KINDS[name], _BY_STRUCT[kind.struct.dtype] = kind, name
    kind.verbs.serve(kind.struct)


def name_of(kind: type[Game]) -> str:
    return next(name for name, known in KINDS.items() if issubclass(kind, known))


def game_of(positions: Array) -> str:
    """The name of the game whose structs these are."""
    return _BY_STRUCT[positions.dtype]


def without_unused(kind: type[Game], options: dict[str, Any]) -> dict[str, Any]:
    """A game's options, with an optional rule only if it is played."""
    return dict(option for option in options.items() if option not in kind.traits.rules_off)


def spelt(value: Any) -> str:
    """An option's value, other than the size."""
    return "+".join(value) if isinstance(value, tuple) else str(value).lower()
