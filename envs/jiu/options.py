"""Jiu's optional rules as users name them."""

from collections.abc import Collection
from typing import Any

from jiumoku.envs.jiu.shapes import AUSPICIOUS, FORMATIONS, stones_in
from jiumoku.envs.support.checks import one_of

_GROUPS = {name: (name,) for name in FORMATIONS} | {"auspicious": AUSPICIOUS}


def chosen_formations(value: Any, size: tuple[int, int]) -> tuple[str, ...]:
    """Names, or one text of them joined by "+", each once and in a fixed order."""
    if value is None:
        return AUSPICIOUS
    given = [name.strip() for name in value.split("+")] if isinstance(value, str) else value
    if not isinstance(given, Collection) or len(given) == 0:
        raise ValueError(f"formations must be one or more names, as in banner+knot, not {value!r}")
    named = {name for word in given for name in _GROUPS[one_of("a formation", word, _GROUPS)]}
    chosen = tuple(name for name in FORMATIONS if name in named)
    # Every formation fits in 6 x 6, the smallest board, but its stones may be too many.
    smallest, stones = min(chosen, key=stones_in), size[0] * size[1] // 2 - 1
    if stones < stones_in(smallest):
        raise ValueError(
            f"no chosen formation can be built on {size[0]} x {size[1]}: a side has {stones} "
            f"stones, and the {smallest} takes {stones_in(smallest)}"
        )
    return chosen
