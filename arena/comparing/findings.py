"""The compared players' ratings, as figures and as text."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from jiumoku.arena.rating.results import LadderRating
from jiumoku.arena.report.figures import duration
from jiumoku.arena.report.series import HEADER, cautions, cells
from jiumoku.arena.support.columns import TO_ASCII, lined_up, printable
from jiumoku.arena.support.games import game_spec
from jiumoku.envs import Game

KINDS = {
    "designed": "alpha-beta, designed evaluator",
    "patterns": "alpha-beta, learned patterns",
    "network": "network alone",
    "search": "network with tree search",
}


class ComparedPlayer(NamedTuple):
    kind: str
    budget: int
    """Its nodes or simulations, or 0 for the network alone."""
    rating: LadderRating
    """Whose name is the player's spec."""

    @property
    def title(self) -> str:
        return f"{KINDS[self.kind]}, {self.budget:,}" if self.budget else KINDS[self.kind]

    def as_json(self) -> dict[str, Any]:
        rating = asdict(self.rating) | {"remarks": list(self.rating.remarks)}
        return {"kind": self.kind, "budget": self.budget, **rating}


def run_name(kind: str, budget: int) -> str:
    return f"{kind}-{budget}" if budget else kind


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` found. Printing it gives the command's table."""

    game: Game
    network: str | None
    """Its file, unless it is the shipped one."""
    seed: int
    players: tuple[ComparedPlayer, ...]
    has_solver: bool
    """Whether the tree search asks the solver about each leaf."""

    def sentences(self) -> list[str]:
        times = "Times depend on the machine, and on what else it was running."
        ratings = [it.rating for it in self.players]
        solver = ["The tree search also has the solver, which finds forced wins."] * self.has_solver
        return [*cautions(self.game, ratings, "player"), *solver, times]

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "game": game_spec(self.game),
            "network": self.network,
            "seed": self.seed,
            "has_solver": self.has_solver,
            "players": [it.as_json() for it in self.players],
        }

    def __repr__(self) -> str:
        return f"<Comparison of {len(self.players)} players>"

    def __str__(self) -> str:
        rows = [
            [it.title, duration(it.rating.seconds_per_turn), *cells(it.rating)]
            for it in self.players
        ]
        table = lined_up(["Player, and its nodes or simulations", "A turn", *HEADER], rows)
        title = f"{game_spec(self.game)}, with {self.network or 'the shipped network'}"
        lines = [title, "", *table, "", *self.sentences()]
        return "\n".join(printable(line.translate(TO_ASCII)) for line in lines)
