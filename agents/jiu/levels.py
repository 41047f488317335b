"""Jiu's ladder. Its levels keep their exact moves for ever."""

from jiumoku.agents.jiu.engine import GENERATIONS
from jiumoku.agents.jiu.evaluation.knowledge import FIRST_PATTERNS
from jiumoku.agents.levels.rungs import Blend, Random, Search, Tactical

_TACTICAL_SHARES = (0.05, 0.08, 0.115, 0.16, 0.21, 0.28, 0.36, 0.46, 0.58, 0.76)
_SEARCH_SHARES = (0.09, 0.2, 0.32, 0.46, 0.61, 0.76, 0.9)
_NODES = (3, 12, 33, 100, 240, 650, 1900, 6000, 20_000)
_SECOND = tuple(GENERATIONS[1].items())

RUNGS = (
    Random(),
    *(Blend(share, Tactical(), Random()) for share in _TACTICAL_SHARES),
    Tactical(),
    *(Blend(share, Search("jiu", 1), Tactical()) for share in _SEARCH_SHARES),
    *(Search("jiu", nodes) for nodes in _NODES),  # its engine always has some noise
    Search("jiu", 8000, (("patterns", FIRST_PATTERNS), ("traditional", None)), is_learned=True),
    Search("jiu", 4000, _SECOND, is_learned=True, generation=2),
)
