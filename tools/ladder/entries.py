"""The boards that have a ladder, and who stands on it beside the levels.

Each spec must play the same moves in every release, so none leaves its engine or its network to a
default, and none has the solver or a network's tree search.
"""

from jiumoku.envs import Game
from jiumoku.envs.core.kinds import name_of

BOARDS = {
    "gomoku": "gomoku",
    "gomoku-9x9": "gomoku:size=9",
    "gomoku-renju": "gomoku:rule=renju",
    "jiu": "jiu",
    "jiu-8x8": "jiu:size=8",
    "jiu-6x6": "jiu:size=6",
}
_NETWORK = "learned:network=imitation,sample=true"
_PATTERNS = "alphabeta:generation=1,solver=false"
# Spaced so that a player of any strength has one of each kind within about 400 Elo.
_GOMOKU_EPSILONS = (0.92, 0.8, 0.65, 0.5, 0.35, 0.2, 0.05)
_ATTACK_EPSILONS = (0.9, 0.84, 0.73, 0.6, 0.47, 0.2)
_DEFENCE_EPSILONS = (0.96, 0.87, 0.8, 0.68, 0.56, 0.4, 0.27)
_SPECS = {
    "gomoku": {
        "attackers": [f"scripted:trick={trick}" for trick in ("racer", "gap_racer", "wary_racer")],
        "blockers": ["scripted:trick=blocker", "tactical"],
        "tree searches": [f"mcts:simulations={count}" for count in (20, 200, 1500)],
        "networks": [_NETWORK],
        "evaluators": [
            *(f"greedy:weights=designed,epsilon={share}" for share in _GOMOKU_EPSILONS),
            *(f"alphabeta:weights=designed,nodes={count}" for count in (150, 1500, 15_000)),
        ],
        "learned patterns": [
            f"{_PATTERNS},nodes={count}" for count in (8, 30, 100, 300, 1000, 3000, 10_000, 30_000)
        ],
    },
    "jiu": {
        "walls": ["scripted:trick=wall"],
        "attackers": [
            "scripted:trick=squares",
            *(
                f"greedy:weights=designed,style=attack,epsilon={share}"
                for share in _ATTACK_EPSILONS
            ),
            "alphabeta:weights=fitted,style=attack,nodes=200",
        ],
        "blockers": [
            *(
                f"greedy:weights=designed,style=defence,epsilon={share}"
                for share in _DEFENCE_EPSILONS
            ),
            "alphabeta:weights=fitted,style=defence,nodes=40",
        ],
        "tree searches": [f"mcts:simulations={count}" for count in (2, 6)],
        "networks": [_NETWORK],
        "learned patterns": [f"{_PATTERNS},nodes={count}" for count in (10, 40, 100, 600, 2000)],
    },
}


def others(game: Game) -> dict[str, str]:
    """The kind of each opponent that is no level, by its spec."""
    is_default = game.options == type(game)().options
    return {
        spec: kind
        for kind, specs in _SPECS[name_of(type(game))].items()
        for spec in specs
        if is_default or kind != "networks"  # the shipped ones play no other board
    }


def searches(game: Game) -> list[str]:
    """These are sound, and cheaper than levels as strong, so they measure the others too."""
    return [spec for spec in others(game) if spec.startswith("alphabeta:")]


def is_met_from_empty(game: Game, spec: str) -> bool:
    """Gomoku's searches and its network keep to a few lines, by which Black beats its betters."""
    return name_of(type(game)) != "gomoku" or spec not in (*searches(game), _NETWORK)
