"""What each level is. Any change to a level's moves needs a new version: see docs/ladder.md."""

from jiumoku.agents.levels.players import Blend, Glimpse, Random, Search, Tactical
from jiumoku.envs.core.players import CompiledPlayer

LADDER_VERSION = 1

_GOMOKU_SIGHTS = (0.009, 0.016, 0.026, 0.042, 0.07, 0.115, 0.19, 0.3, 0.46, 0.68, 0.92)
_GOMOKU_NODES = (1, 25, 150, 600, 2500, 12_000, 60_000, 400_000)

_JIU_TACTICAL_SHARES = (0.05, 0.08, 0.115, 0.16, 0.21, 0.28, 0.36, 0.46, 0.58, 0.76)
_JIU_SEARCH_SHARES = (0.09, 0.2, 0.32, 0.46, 0.61, 0.76, 0.9)
_JIU_NODES = (3, 12, 33, 100, 240, 650, 1900, 6000, 20_000)

RUNGS: dict[str, list[CompiledPlayer]] = {
    "gomoku": [
        Random(),
        *(Glimpse(sight) for sight in _GOMOKU_SIGHTS),
        *(Search("gomoku", nodes) for nodes in _GOMOKU_NODES),
    ],
    "jiu": [
        Random(),
        *(Blend(share, Tactical(), Random()) for share in _JIU_TACTICAL_SHARES),
        Tactical(),
        *(Blend(share, Search("jiu", 1), Tactical()) for share in _JIU_SEARCH_SHARES),
        *(Search("jiu", nodes) for nodes in _JIU_NODES),
    ],
}
