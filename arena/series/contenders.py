"""Who plays in a comparison: the built-in kinds at each budget, and the user's own players."""

import re
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, cast

from jiumoku.agents.evaluating import AlphaBetaAgent
from jiumoku.agents.learned.evaluator import load_network
from jiumoku.agents.search.limits import MAX_NODES
from jiumoku.agents.solving import solver_for
from jiumoku.agents.specs import USER_CODE, network_spec, parse_spec
from jiumoku.agents.tree.options import MAX_SIMULATIONS
from jiumoku.arena.runs.folders import MATCH
from jiumoku.arena.runs.identities import OBJECT
from jiumoku.arena.runs.players import MAX_NAME_LENGTH, MAX_PLAYERS, Entrant, as_begun, enter_one
from jiumoku.arena.runs.referee import Referee
from jiumoku.arena.runs.store import read_run
from jiumoku.envs import Game
from jiumoku.envs.support.checks import flag, whole_number

MAX_BUDGETS = 20
KINDS = {
    "designed": "alpha-beta with the designed evaluator",
    "patterns": "alpha-beta with learned patterns",
    "network": "the network alone",
    "search": "the network with tree search",
}
_BUDGETS = ("nodes", "simulations", "depth")


class Contender(NamedTuple):
    kind: str
    budget: int
    name: str
    entrant: Entrant
    run: str
    """The name of its folder."""
    has_solver: bool | None


def budgets(name: str, given: Iterable[int]) -> list[int]:
    listed = list(given) if isinstance(given, Iterable) else []
    if not 1 <= len(listed) <= MAX_BUDGETS:
        raise ValueError(f"{name} must be a list of 1 to {MAX_BUDGETS} numbers")
    most = MAX_NODES if name == "nodes" else MAX_SIMULATIONS
    return sorted({whole_number(name, budget, 1, most) for budget in listed})


class Lineup:
    """Every player is entered before the first game, with the same bytes of any one file."""

    def __init__(self, empty: Game) -> None:
        self._empty, self._snapshots = empty, dict[Path, bytes]()
        self.contenders: list[Contender] = []

    def add_alphabeta(self, nodes: list[int], solver: bool | None) -> None:
        option = "" if solver is None else f",solver={flag('alphabeta_solver', solver)}".lower()
        for count in nodes:
            self._add_built_in("designed", count, f"alphabeta:nodes={count},weights=designed")
        for count in nodes:
            self._add_built_in("patterns", count, f"alphabeta:nodes={count}{option}", solver)

    def keep_generation(self, out: Path) -> None:
        """The patterns' line is of one player, so all its budgets play as the stored ones did."""
        line = {place: it for place, it in enumerate(self.contenders) if it.kind == "patterns"}
        if not (stored := [out / it.run for it in line.values() if MATCH.is_in(out / it.run)]):
            return
        kept = read_run(stored[0]).resolved[0]
        for place, each in line.items():
            begun = as_begun(each.entrant, kept, self._empty)
            if begun.identity != each.entrant.identity:
                solves = self._solves(begun)
                self.contenders[place] = each._replace(entrant=begun, has_solver=solves)

    def add_network(self, file: str | None, simulations: list[int], solver: bool | None) -> None:
        alone, option = network_spec(file) if file else "learned", ""
        if solver is not None:
            ours = solver_for(self._empty._structs)
            nodes = ours.nodes_a_leaf if flag("network_solver", solver) and ours else 0
            if solver and not nodes:
                raise ValueError("this game has no solver for the leaves of the network's search")
            option = f",solver_nodes={nodes}"
        self._add_built_in("network", 0, alone)
        for count in simulations:
            spec = f"{alone}{',' if file else ':'}simulations={count}{option}"
            self._add_built_in("search", count, spec, solver)

    def add_own(
        self, players: Sequence[object], names: Sequence[str] | None, timeout: float | None
    ) -> None:
        if isinstance(players, str) or not isinstance(players, Sequence):
            raise ValueError(f"players must be a list, not {players!r}")
        whole_number("the number of players", len(players), 0, MAX_PLAYERS)
        if names is not None and (isinstance(names, str) or len(names) != len(players)):
            raise ValueError(f"there must be a name for each of the {len(players)} players")
        for place, player in enumerate(players):
            entrant = self._started(enter_one(player, self._empty, self._snapshots), timeout)
            name = entrant.name if names is None else names[place]
            if not isinstance(name, str) or not 0 < len(name) <= MAX_NAME_LENGTH:
                raise ValueError(f"a name must be 1 to {MAX_NAME_LENGTH:,} characters: {name!r}")
            while name in KINDS or any(name == other.name for other in self._own()):
                name = f"{name} ({place + 1})"
            is_joined = names is None and name == entrant.spec and entrant.kind != OBJECT
            kind, budget = _kind_and_budget(name) if is_joined else (name, 0)
            run = f"{entrant.kind}-{entrant.identity.digest}"
            self._add(kind, budget, name, entrant, run)

    def _own(self) -> list[Contender]:
        return [each for each in self.contenders if each.kind not in KINDS]

    def _started(self, entrant: Entrant, timeout: float | None) -> Entrant:
        """So that one that cannot play is refused now, and not after the others' games."""
        if entrant.kind in (OBJECT, *USER_CODE):
            return entrant.tried(self._empty, timeout)
        with closing(Referee(self._empty, [entrant], 0, timeout)) as referee:
            referee.start()
        return entrant

    def _add_built_in(self, kind: str, budget: int, spec: str, solver: bool | None = None) -> None:
        run = f"{kind}-{budget}" if budget else kind
        run += {None: "", True: "-solver", False: "-no-solver"}[solver]
        self._add(kind, budget, spec, enter_one(spec, self._empty, self._snapshots), run)

    def _add(self, kind: str, budget: int, name: str, entrant: Entrant, run: str) -> None:
        self.contenders.append(Contender(kind, budget, name, entrant, run, self._solves(entrant)))

    def _solves(self, entrant: Entrant) -> bool | None:
        """None if it is not ours to know."""
        if entrant.kind in (OBJECT, "python", "pbrain"):
            return None
        if entrant.kind == "alphabeta":
            return cast(AlphaBetaAgent, entrant.build()).seeks_wins(self._empty)
        options: dict[str, Any] = parse_spec(entrant.spec)[1]
        if entrant.kind not in ("learned", "onnx") or not options.get("simulations"):
            return False
        if "solver_nodes" in options:
            return bool(options["solver_nodes"])
        which = {key: options[key] for key in ("path", "network") if key in options}
        return load_network(self._empty, **which).uses_solver(self._empty)


def _kind_and_budget(spec: str) -> tuple[str, int]:
    """Specs that differ only in their budgets are one kind, and so are the levels."""
    name, options = parse_spec(spec)
    if level := re.fullmatch(r"level-(\d+)", name):
        return "levels", int(level[1])
    unit = next((key for key in _BUDGETS if key in options), "")
    if not isinstance(budget := options.get(unit), int):
        return spec, 0
    spelt = (f"{key}={'N' if key == unit else value}" for key, value in options.items())
    return f"{name}:{','.join(spelt)}", budget
