"""The games and their options, as specs and records spell them."""

from typing import Any

from jiumoku.envs.core.game import Game
from jiumoku.envs.gomoku.game import Gomoku
from jiumoku.envs.jiu.game import Jiu

KINDS: dict[str, type[Game]] = {"gomoku": Gomoku, "jiu": Jiu}


def name_of(kind: type[Game]) -> str:
    return next(name for name, known in KINDS.items() if issubclass(kind, known))


def spelt(value: Any) -> str:
    """An option's value, other than the size."""
    return "+".join(value) if isinstance(value, tuple) else str(value).lower()
