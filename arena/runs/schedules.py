"""Who plays whom, and in what order: a round robin, or one player against the ladder."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from jiumoku.agents.kits import kit_for
from jiumoku.agents.specs import parse_spec
from jiumoku.arena.rating import beliefs
from jiumoku.arena.rating.field import STARTS, Field
from jiumoku.arena.rating.games import PairCount, PlayedGame, meeting_of, tally_field
from jiumoku.arena.rating.precision import Precision
from jiumoku.arena.rating.statistics import Sprt
from jiumoku.arena.runs.referee import Task
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.records import GameRecord

_CHEAP_SECONDS = 0.15  # for a game
_PAIRS_TO_HALVE = 3  # an opponent's appeal, so that no rating rests on one opponent's style
_WORTH_OF_DOUBTS = 2  # since a trick that is missed costs more than a wider interval
_WORTH_OF_PRECISION = (6, 5)  # by start: the empty board is there chiefly to expose tricks
_GAMES_TO_PROBE = 100  # after which the rest go ever more to even opponents
_WHIM = 0.1  # so that seeds differ in whom they meet, of opponents that would tell about as much


class Schedule(Protocol):
    """A longer run starts with the games of a shorter one, and the jobs change nothing."""

    pairings: int
    """How many times `games` the run has in all."""
    games_tested: int
    """Once it is decided, those that count."""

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


def _pairs_after(pairs: int) -> int:
    """In the next round. Single pairs bisect the ladder, and then more keep more workers busy."""
    return 1 + pairs // 4


class Gauntlet:
    """Player 0 meets those of the field, who are the players after it, that would tell most."""

    pairings = 1

    def __init__(
        self, field: Field, empty: GameRecord | None, seed: int, precision: Precision | None = None
    ) -> None:
        """Without `empty`, every pair begins from the run's openings."""
        self._field, self._empty, self._seed = field, empty, seed
        self._precision, self._is_decided = precision, False
        self.games_tested = 0

    def is_decided(self, played: dict[int, PlayedGame]) -> bool:
        """Looks only between rounds, so that where it stops does not depend on the jobs."""
        while self._precision and not self._is_decided:
            numbers = range(self.games_tested + 2 * _pairs_after(self.games_tested // 2))
            if any(number not in played for number in numbers):
                break
            self.games_tested = len(numbers)
            self._is_decided = self._precision.is_enough(self._field, [played[n] for n in numbers])
        return self._is_decided

    def rounds(
        self, openings: Iterator[GameRecord], played: dict[int, PlayedGame]
    ) -> Iterator[Iterable[Task]]:
        pairs = 0
        while not self.is_decided(played) and (
            batch := list(itertools.islice(openings, _pairs_after(pairs)))
        ):
            meetings = self._meetings([played[number] for number in range(2 * pairs)])
            tasks = []
            for opening, meeting in zip(batch, meetings, strict=False):
                # Another machine may round differently, and must still finish a begun pair.
                begun = played.get(2 * pairs) or played.get(2 * pairs + 1)
                opponent, start = meeting_of(begun) if begun else meeting
                first = self._empty if self._empty and STARTS[start] == "empty" else opening
                tasks += _pair(pairs, 0, opponent + 1, first)
                pairs += 1
            yield tasks

    def _meetings(self, games: list[PlayedGame]) -> Iterator[tuple[int, int]]:
        """An opponent and a start for each pair of the next round."""
        field, rng = self._field, np.random.default_rng([self._seed, len(games)])
        elo, precision, gains, doubts = beliefs.outlook(field, *tally_field(field, games))
        met = tally_field(field, games, repeats=True)[0].sum(axis=1, keepdims=True) / 2
        groups, is_weaker = beliefs.groups_of(field, "both"), field.scores_at(elo) > 0.5
        thrift = self._thrift(elo)
        precision = precision * _WORTH_OF_PRECISION * max(1, len(games) / _GAMES_TO_PROBE) ** 3
        if self._empty:  # given openings leave no trick to look for
            precision *= kit_for(parse_spec(field.rated_on)[0]).share_of_precision
        while True:
            appeal = (
                thrift
                * (precision + gains + _WORTH_OF_DOUBTS * doubts)
                / (1 + met / _PAIRS_TO_HALVE)
            )
            appeal *= np.exp(_WHIM * rng.gumbel(size=appeal.shape))
            if not self._empty:
                appeal[:, np.array(STARTS) != "opening"] = -np.inf
            meeting = divmod(int(appeal.argmax()), len(STARTS))
            yield meeting
            # Its result is not known yet, but it will leave less for the like of it to tell.
            met[meeting[0]] += 1
            gains = gains / (1 + 4 * gains[meeting] * (groups == groups[meeting]))
            if _WORTH_OF_DOUBTS * doubts[meeting] > gains[meeting]:
                doubts = np.where(is_weaker == is_weaker[meeting], doubts / 2, doubts)

    def _thrift(self, elo: float) -> Array:
        """Opponents that think for longer than the levels near the player are met less."""
        levels = self._field.levels
        next_up = next((level.elo for level in levels if level.elo > elo), levels[-1].elo)
        needed = min(level.seconds for level in levels if level.elo >= next_up)  # some are tied
        seconds = np.array([[opponent.seconds] for opponent in self._field.opponents])
        return np.asarray(1 / np.maximum(1, seconds / max(_CHEAP_SECONDS, needed)))
