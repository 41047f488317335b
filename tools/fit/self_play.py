"""The search's games against itself: positions, each with the best turn and what it was worth."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from jiumoku.agents.search.limits import MAX_DEPTH, Limits, SearchReport
from jiumoku.agents.search.proofs import Task
from jiumoku.agents.search.scores import DECIDED, WIN
from jiumoku.agents.solving import play_first_turn, solver_for
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.compiled.structs import Array, copy_structs
from jiumoku.envs.core.outcomes import NOBODY, PLAYING
from jiumoku.envs.core.verbs import TurnLog

ACTIONS_KEPT, NO_ACTION = 8, -1
ONLY_GAME = np.zeros(1, np.int64)


class Turns(NamedTuple):
    """A row for each position."""

    states: Array  # a position's bytes, since NumPy would copy structs field by field
    actions: Array  # the best turn's first ACTIONS_KEPT, then NO_ACTION
    recent: Array  # the first action of each of the two turns before
    targets: Array  # for the mover

    def positions(self, dtype: np.dtype) -> Array:
        return self.states.view(dtype)[:, 0]

    def pick(self, chosen: Array) -> "Turns":
        return Turns(*(column[chosen] for column in self))


def join(parts: Iterable[Turns]) -> Turns:
    return Turns(*map(np.concatenate, zip(*parts, strict=True)))


class Step(NamedTuple):
    state: bytes
    score: float  # for the mover, or NaN if the turn was forced and so not searched
    best: tuple[int, ...] = ()
    recent: tuple[int, int] = (NO_ACTION, NO_ACTION)
    strayed: bool = False  # whether another turn than the best was played


class Returns(NamedTuple):
    """By position, the terms of TD(lambda). Values are for the mover, and change sign with it."""

    values: Array  # the search's own
    lambdas: Array | float  # how much of the target is the next position's, and not that value
    leads: Array | float = 0.0  # the present value
    discounts: Array | float = 1.0  # how much of a change from it still counts, a turn earlier


def td_targets(returns: Returns, seats: Array, is_cut: Array) -> Array:
    """Nothing after a cut counts for the positions up to it. NaN where nothing is known."""
    signs = 1 - 2 * seats.astype(int)
    values, lambdas, leads, discounts = returns
    rows = np.broadcast_arrays(signs * values, lambdas, signs * leads, discounts, is_cut)
    later, targets = np.nan, []
    for value, weight, lead, discount, cut in np.column_stack(rows)[::-1].tolist():
        if cut or np.isnan(later):
            later = value
        elif not np.isnan(value):
            later = value + weight * (later - value)
        later = lead + discount * (later - lead)
        targets.append(later)
    return signs * np.array(targets[::-1])


class SelfPlay(ABC):
    """Each game's module says where games start, who plays, and what the scores stand for.

    Args:
        teacher: the weights or patterns to play by, or None for the engine that comes before them.
        nodes: for the search of each turn.
        proof_nodes: for the solver before it.
        **options: the game's.
    """

    def __init__(
        self,
        teacher: Path | None,
        nodes: int,
        proof_nodes: int,
        rng: np.random.Generator,
        **options: Any,
    ) -> None:
        self.limits, self.proof_nodes = Limits(nodes, MAX_DEPTH, np.inf), proof_nodes
        self.rng, self.streams = rng, new_streams(int(rng.integers(1 << 62)))
        self.logs = TurnLog.zeros()
        self.choose_boards(**options)
        self.load(teacher)

    def choose_boards(self, **options: Any) -> None:
        if options:
            raise ValueError(f"this game's fit takes no options, so not {', '.join(options)}")

    @abstractmethod
    def load(self, teacher: Path | None) -> None: ...

    @abstractmethod
    def games(self) -> Iterator[Turns]:
        """Without end, each from `play`."""

    @abstractmethod
    def search(self, position: Array) -> SearchReport:
        """Play the best turn, and log it."""

    @abstractmethod
    def stray(self, position: Array, score: float) -> bool:
        """Perhaps play and log a worse turn. A search mostly evaluates what good play avoids."""

    @abstractmethod
    def returns(self, positions: Array, scores: Array) -> Returns: ...

    def collect(self, count: int) -> Turns:
        """Whole games, until they have so many positions."""
        parts, games = [], self.games()
        while count > 0:
            parts.append(next(games))
            count -= len(parts[-1].targets)
        return join(parts)

    def play(
        self,
        position: Array,
        turns: int,
        rout: float = np.inf,
        before: Iterable[Step] = (),
        recent: tuple[int, int] = (NO_ACTION, NO_ACTION),
    ) -> Turns:
        """Play so many turns, or until the mover has a proved win or a score is beyond `rout`.

        The steps that came `before` the position take their targets from the game too.
        """
        steps = list(before)
        for _ in range(turns):
            if position["reason"][0] != PLAYING:
                break
            after = copy_structs(position)
            best, score = self._label(after)
            state, first = position.tobytes(), best[0]
            if strayed := abs(score) < DECIDED and self.stray(position, score):
                first = int(self.logs["actions"][0, 0])
            else:
                position = after
            # When every turn loses, the search's choice says nothing.
            steps.append(Step(state, score, () if score <= -DECIDED else best, recent, strayed))
            recent = recent[1], first
            if score >= DECIDED or rout < abs(score) < DECIDED:
                break
        return self._with_targets(steps, position.dtype)

    def _label(self, position: Array) -> tuple[tuple[int, ...], float]:
        """Play the best turn, and return it with its score."""
        mover, solver = position["to_play"][0], solver_for(position)
        if self.proof_nodes and solver.is_worth_a_try(position):
            proof, _ = solver.attempt(position, Task(self.proof_nodes, seeks_loss=False))
            if proof:
                return tuple(play_first_turn(position, proof.line)), WIN - proof.turns
        _, depth, score = self.search(position)
        best = tuple(self.logs["actions"][0, : self.logs["length"][0]].tolist())
        if position["reason"][0] != PLAYING:
            winner = position["winner"][0]
            return best, 0 if winner == NOBODY else WIN if winner == mover else -WIN
        return best, score if depth or score else np.nan

    def _with_targets(self, steps: list[Step], dtype: np.dtype) -> Turns:
        states = np.frombuffer(bytearray().join(step.state for step in steps), np.uint8)
        positions, scores = states.view(dtype), np.array([step.score for step in steps], float)
        actions = np.full((len(steps), ACTIONS_KEPT), NO_ACTION, np.int16)
        for row, step in zip(actions, steps, strict=True):
            row[: len(step.best)] = step.best[:ACTIONS_KEPT]
        is_cut = np.array([step.strayed for step in steps], bool) | (abs(scores) >= DECIDED)
        targets = td_targets(self.returns(positions, scores), positions["to_play"], is_cut)
        recent = np.array([step.recent for step in steps], np.int16).reshape(-1, 2)
        turns = Turns(states.reshape(-1, dtype.itemsize), actions, recent, np.float32(targets))
        return turns.pick(~np.isnan(targets))
