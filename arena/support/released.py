"""Where the modules of earlier releases have gone. Programs and pickles still name them."""

from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec

HOMES = {
    "calibration": "matches.calibration",
    "columns": "support.columns",
    "games": "support.games",
    "gomocup.compiling": "support.retired",
    "journal": "support.journal",
    "openings": "matches.openings",
    "placing": "rating.placing",
    "play.moves": "support.retired",
    "players": "matches.players",
    "ratings": "rating.ratings",
    "referee": "matches.referee",
    "remote": "workers.remote",
    "results": "rating.results",
    "runs": "matches.runs",
    "schedules": "matches.schedules",
    "statistics": "rating.statistics",
    "store": "matches.store",
}


class LazyAliases(MetaPathFinder):
    """Imports `jiumoku.envs`, and so Numba, only once an old path is asked for."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if not name.startswith("jiumoku.arena."):
            return None
        from jiumoku.envs.support.aliases import Aliases

        return Aliases("jiumoku.arena", HOMES).find_spec(name, path)
