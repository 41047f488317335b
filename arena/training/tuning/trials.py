"""Trials of candidates' weights: how a method asks for them, and how their games are played."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from jiumoku.agents import Weights
from jiumoku.agents.evaluating import AlphaBetaAgent
from jiumoku.arena.runs.workers import Host
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.outcomes import PLAYING
from jiumoku.envs.core.verbs import TurnLog
from jiumoku.envs.records import GameRecord

RESULTS = "LDW"
"""A game's letter, by the half points that it gave the candidate."""


@dataclass(frozen=True)
class Trial:
    """A candidate, and how it fared."""

    number: int
    log_factors: tuple[float, ...]
    results: str
    """A letter of `RESULTS` a game. Each opening is played as seat 0, and then as seat 1."""

    @property
    def pair_scores(self) -> Array:
        half_points = np.array([RESULTS.index(letter) for letter in self.results])
        return np.asarray(half_points.reshape(-1, 2).sum(axis=1) / 4)


class TrialTask(NamedTuple):
    number: int
    log_factors: tuple[float, ...]
    weights: Weights
    opponent: Weights
    openings: Sequence[int]
    """Places in the host's list."""
    seed: int


class TrialHost(Host):
    """Plays a trial's games side by side in the compiled search. They depend only on its task."""

    def __init__(self, openings: Sequence[GameRecord], nodes: int) -> None:
        self._game, self._nodes = openings[0].first_position(), nodes
        self._openings = [opening.game()._structs.tobytes() for opening in openings]

    def start(self) -> None:
        AlphaBetaAgent(nodes=self._nodes).compile_for(self._game)

    def play(self, task: TrialTask) -> Trial:
        starts = bytearray().join(2 * self._openings[place] for place in task.openings)
        positions = np.frombuffer(starts, self._game._structs.dtype)
        streams, logs = new_streams(task.seed, len(positions)), TurnLog.zeros()
        own_seats = np.arange(len(positions)) % 2
        sides = [
            (AlphaBetaAgent(nodes=self._nodes, weights=task.weights), own_seats),
            (AlphaBetaAgent(nodes=self._nodes, weights=task.opponent), 1 - own_seats),
        ]
        reasons, to_play, winners = (positions[name] for name in ("reason", "to_play", "winner"))
        while (reasons == PLAYING).any():
            for agent, seats in sides:
                waiting = np.flatnonzero((reasons == PLAYING) & (to_play == seats))
                agent._play_turns(positions, streams, waiting, logs)
        half_points = 1 + (winners == own_seats) - (winners == 1 - own_seats)
        return Trial(
            task.number, task.log_factors, "".join(RESULTS[points] for points in half_points)
        )


Play: TypeAlias = Callable[[Array], list[Trial]]
"""Tries some candidates, a row of log-factors each.

A resumed run answers from its folder. Go by the trials' own log-factors, because another version of
a library may have proposed other candidates.
"""


@dataclass(frozen=True)
class Fit:
    """How well the network predicts a candidate's score. Errors are root-mean-square."""

    held_out_error: float
    error_of_mean: float
    """That of guessing the mean score for every candidate."""
    noise_floor: float
    """That of a perfect model, as the scores come from so few games."""


class Answer(NamedTuple):
    log_factors: Array
    fit: Fit | None = None


class Method(Protocol):
    """A module that searches for the best log-factors, starting from zeros."""

    def candidates_tried(self, most: int) -> int: ...

    def search(
        self, play: Play, factors: int, candidates: int, rng: np.random.Generator
    ) -> Answer: ...
