"""Who plays whom, and in what order: a round robin, or a climb of the ladder."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from jiumoku.arena.matches.referee import Task
from jiumoku.arena.rating import placing
from jiumoku.arena.rating.results import PairCount, PlayedGame
from jiumoku.arena.rating.statistics import Sprt
from jiumoku.envs.records import GameRecord


class Schedule(Protocol):
    """A longer run starts with the games of a shorter one, and the jobs change nothing."""

    pairings: int
    """How many times `games` the run has in all."""

    def is_decided(self, played: dict[int, PlayedGame]) -> bool: ...

    def rounds(
        self, openings: Iterator[GameRecord], played: dict[int, PlayedGame]
    ) -> Iterator[Iterable[Task]]:
        """A round may depend on all before it, so it is asked for once they are in `played`."""


def _pair(number: int, first: int, second: int, opening: GameRecord) -> list[Task]:
    return [
        Task(2 * number, (first, second), opening),
        Task(2 * number + 1, (second, first), opening),
    ]


class RoundRobin:
    """Every pairing plays each opening. A sequential test may stop a match early."""

    def __init__(self, players: int, sprt: Sprt | None) -> None:
        self._pairings = list(itertools.combinations(range(players), 2))
        self.pairings = len(self._pairings)
        self._sprt, self._count, self._is_decided = sprt, PairCount(), False
        self.games_tested = 0

    def is_decided(self, played: dict[int, PlayedGame]) -> bool:
        """Feeds the test the pairs in order, so that where it stops does not depend on the jobs."""
        while self._sprt and not self._is_decided:
            first, second = (played.get(self.games_tested + n) for n in (0, 1))
            if not (first and second):
                break
            self._count.add(first, second, 0)
            self.games_tested += 2
            self._is_decided = self._sprt.verdict(self._count.sample) is not None
        return self._is_decided

    def rounds(
        self, openings: Iterator[GameRecord], played: dict[int, PlayedGame]
    ) -> Iterator[Iterable[Task]]:
        meetings = ((*pairing, opening) for opening in openings for pairing in self._pairings)
        tasks = (
            task for number, meeting in enumerate(meetings) for task in _pair(number, *meeting)
        )
        yield itertools.takewhile(lambda _: not self.is_decided(played), tasks)


class Climb:
    """Player 0 meets the levels, who are the players after it, nearest its rating so far."""

    pairings = 1

    def __init__(self, elos: list[float], seed: int) -> None:
        self._elos, self._seed = np.array(elos), seed

    def is_decided(self, played: dict[int, PlayedGame]) -> bool:
        return False

    def rounds(
        self, openings: Iterator[GameRecord], played: dict[int, PlayedGame]
    ) -> Iterator[Iterable[Task]]:
        rng, pairs = np.random.default_rng([self._seed, len(self._elos)]), 0
        games, points = np.zeros((2, len(self._elos)))
        # Single pairs bisect the ladder. Later rounds grow, to keep more workers busy.
        while batch := list(itertools.islice(openings, 1 + pairs // 4)):
            shares = placing.informative_shares(self._elos, games, points)
            levels = rng.choice(len(shares), len(batch), p=shares).tolist()
            yield [
                task
                for number, (level, opening) in enumerate(zip(levels, batch, strict=True), pairs)
                for task in _pair(number, 0, level + 1, opening)
            ]
            for number, level in enumerate(levels, pairs):
                games[level] += 2
                points[level] += sum(played[2 * number + n].points(0) for n in (0, 1))
            pairs += len(batch)
