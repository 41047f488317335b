"""What `greedy` and `alphabeta` ask of each game's engine, and a search that remembers."""

from typing import Any, ClassVar, Protocol

import numpy as np

from jiumoku.agents.search.analysis import Analysis
from jiumoku.agents.search.limits import Limits
from jiumoku.agents.search.state import Search
from jiumoku.envs.compiled.structs import Array

# About 1 MB. A fuller table, of up to 25 MB, stays behind when its agent is pickled.
MAX_PICKLED_ENTRIES = 40_000


class Engine(Protocol):
    """One game's evaluator and search. It holds only its settings, so threads can share it.

    `positions`, `streams`, `games` and `logs` are as in `CompiledPlayer._play_turns`. `searches` is
    one struct of scratch space, of which only the table may matter to a later turn.
    """

    search_struct: ClassVar[type[Search]]
    wants_solver: bool
    """Whether by default the solver gets a share of long turns."""

    def play_greedy(
        self, positions: Array, streams: Array, games: Array, logs: Array, epsilon: float
    ) -> None: ...

    def play_search(
        self,
        positions: Array,
        streams: Array,
        games: Array,
        logs: Array,
        limits: Limits,
        searches: Array,
        keep_table: bool,
    ) -> None: ...

    def score_actions(self, games: Array, positions: Array, nodes: int, out: Array) -> None:
        """In each listed live game's row of `out`, write its legal actions' values, -1 to 1.

        A result that it sees but has not proved is one of the `CLAIMED_VALUES`.
        """
        ...

    def analyse(
        self, positions: Array, streams: Array, limits: Limits, searches: Array
    ) -> Analysis:
        """Search `positions[0]`, which is live and is left as it is, with an empty table."""
        ...


class Memory:
    """A search struct of an agent's own, whose table lasts from turn to turn."""

    def __init__(self, struct: type[Search], rules: object) -> None:
        self.struct, self.rules = struct, rules
        self.searches = struct.zeros()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Memory":
        twin = Memory(self.struct, self.rules)
        table = self.searches["table"][0]
        slots = np.flatnonzero(table["check"])  # pages that stay untouched take no memory
        twin.searches["table"][0, slots] = table[slots]
        return twin

    def __getstate__(self) -> tuple[Any, ...]:
        table = self.searches["table"][0]
        slots = np.flatnonzero(table["check"])
        if len(slots) > MAX_PICKLED_ENTRIES:
            slots = slots[:0]
        return self.struct, self.rules, slots, table[slots]

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.struct, self.rules, slots, entries = state
        self.searches = self.struct.zeros()
        self.searches["table"][0, slots] = entries
