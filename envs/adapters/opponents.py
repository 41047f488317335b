"""The learner's seat and opponent: from an environment's keywords to one draw an episode."""

import copy
import importlib
from collections.abc import Callable, Mapping
from functools import partial
from itertools import compress
from typing import Any, cast

import numpy as np

from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.streams import draw_below
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.players import (
    Agent,
    Coach,
    CompiledPlayer,
    Lesson,
    check_can_play,
    name_of_agent,
)
from jiumoku.envs.core.positions import Positions
from jiumoku.envs.support.checks import as_integer, real_number

DEFAULT_OPPONENT = "level-2"
NEW_CURRICULUM = "curriculum"
RANDOM_SEAT = -1
MAX_WEIGHT = 1e15
_SEEDS = 2**31


def refuse_self_play(opponent: object, trainer: str) -> None:
    """For a trainer that takes every step of an episode for one player's."""
    if opponent is None:
        raise ValueError(
            f"with opponent=None, {trainer} would pay both seats for either one's win: for "
            "self-play, give a frozen copy of the policy as the opponent"
        )


def seat_code(seat: object) -> int:
    """0, 1 or RANDOM_SEAT."""
    if isinstance(seat, str) and seat == "random":
        return RANDOM_SEAT
    number = as_integer(seat)
    if number not in (0, 1):
        raise ValueError(f"seat must be 0, 1 or 'random', not {seat!r}")
    return number


class Pool(list[Agent]):
    """The agents that an environment's `opponent` names; none for self-play.

    A coach's first lesson has the coach's place, and its others come after all the members.
    """

    shares: Array | None
    """Of the episodes, for each agent of a weighted pool."""
    member_shares: Array | None = None
    """As they were given, before any coach's was divided among its lessons."""
    lessons_with_starts: dict[int, Lesson]
    """By their places."""

    def __init__(self, opponent: Any, game: Game) -> None:
        self._game = game
        is_many = isinstance(opponent, list | tuple | Mapping)
        members = list(map(_with_coach, opponent if is_many else [opponent]))
        if not members:
            raise ValueError("the list of opponents is empty; for self-play pass opponent=None")
        # An `opponent` that would make this pool, with these very coaches.
        self.given: Any = members if is_many else members[0]
        self.coaches = {
            place: member for place, member in enumerate(members) if isinstance(member, Coach)
        }
        if isinstance(opponent, Mapping):
            self.member_shares = _shares(opponent)
            self.given = dict(zip(members, opponent.values(), strict=True))
        elif is_many and self.coaches:
            raise ValueError(
                "a curriculum or league must be the only opponent or have a weight, as in "
                "{curriculum: 3, 'greedy': 1}: it cannot be one of a list"
            )
        members = [
            member.lessons(game)[0].opponent if isinstance(member, Coach) else member
            for member in members
        ]
        super().__init__(() if opponent is None else map(_make_agent, members))
        self._is_ours = [isinstance(member, str) for member in members]
        self.names = [] if opponent is None else list(map(_name, members, self))
        self._take_lessons()
        for agent in self:
            check_can_play(agent, game)

    @property
    def is_outdated(self) -> bool:
        """Whether a coach has chosen other lessons since."""
        return self._chosen_lessons() != self._lessons

    def updated(self) -> "Pool":
        """With the coaches' latest choices, and the same agents otherwise."""
        pool = copy.copy(self)
        pool._take_lessons()
        return pool

    def _chosen_lessons(self) -> list[tuple[Lesson, ...]]:
        return [coach.lessons(self._game) for coach in self.coaches.values()]

    def _take_lessons(self) -> None:
        members = len(self._is_ours)
        self._lessons = self._chosen_lessons()
        self.names, self.lessons_with_starts = self.names[:members], {}
        del self[members:]
        shares = [1.0] if self.member_shares is None else self.member_shares.tolist()
        for place, lessons in zip(self.coaches, self._lessons, strict=True):
            scale = shares[place] / sum(lesson.weight for lesson in lessons)
            for number, lesson in enumerate(lessons):
                check_can_play(lesson.opponent, self._game)
                at = len(self) if number else place
                spot = slice(at, at + 1)
                self[spot], self.names[spot] = [lesson.opponent], [lesson.name]
                shares[spot] = [scale * lesson.weight]
                if lesson.starts and len(lesson.starts(self._game)):
                    self.lessons_with_starts[at] = lesson
        is_weighted = self.member_shares is not None or len(shares) > 1 or self.lessons_with_starts
        self.shares = np.array(shares) if is_weighted else None
        self._seed_limits = np.cumsum(shares[:-1]) * _SEEDS

    def starts(self, place: int, seeds: Array) -> Positions:
        """Of a lesson's episodes. The high bits of their opponents' seeds chose the lesson."""
        starts = self.lessons_with_starts[place].starts
        assert starts is not None
        positions = starts(self._game)
        return positions[seeds % len(positions)]

    def draw(self, streams: Array, seat: int) -> tuple[int, int, int]:
        """As `draw_sides`, for a single game, and by weight if there are weights."""
        seat, place, seed = draw_sides(streams, 0, seat, len(self))
        return seat, place if self.shares is None else int(self.places_by_weight(seed)), seed

    def places_by_weight(self, seeds: Array | int) -> Any:
        """Each agent owns its share of the opponents' seeds, so weights need no extra draw."""
        return np.searchsorted(self._seed_limits, seeds, side="right")

    def warm_ups(self) -> list[Callable[[], None]]:
        """For `compile_side_by_side`."""
        compiled = (agent for agent in self if isinstance(agent, CompiledPlayer))
        return [partial(agent.compile_for, self._game) for agent in compiled]

    def replaced(self, opponent: Any) -> "Pool":
        if (opponent is None) != (not self):
            raise ValueError(
                "set_opponent cannot switch self-play on or off: make a new environment"
            )
        return Pool(opponent, self._game)

    def close(self) -> None:
        """End any engine that was started from a spec. Users close their own objects."""
        for agent in compress(self, self._is_ours):
            if hasattr(agent, "close"):
                agent.close()


def _shares(weights: Mapping[Any, Any]) -> Array:
    numbers = np.array(
        [real_number(f"the weight of {key!r}", weights[key], 0, MAX_WEIGHT) for key in weights]
    )
    if not numbers.any():
        raise ValueError("every opponent's weight is 0: at least one must be more")
    shares: Array = numbers / numbers.sum()
    return shares


def _name(member: object, agent: Agent) -> str:
    return member if isinstance(member, str) else name_of_agent(agent)


def _with_coach(member: object) -> Any:
    is_named = isinstance(member, str) and member == NEW_CURRICULUM
    return agents_package().MixedCurriculum() if is_named else member


def _make_agent(opponent: object) -> Agent:
    return cast(Agent, agents_package().specs.resolve(opponent))


def agents_package() -> Any:
    return importlib.import_module("jiumoku.agents")  # the one look-up that points back


@kernel
def draw_sides(streams: Array, game: int, seat: int, pool_size: int) -> tuple[int, int, int]:
    """For a new episode: the learner's seat, the opponent's place in the pool, and its seed."""
    stream = streams[game]
    drawn_seat = draw_below(stream, 2)
    opponent = draw_below(stream, pool_size)
    return drawn_seat if seat == RANDOM_SEAT else seat, opponent, draw_below(stream, _SEEDS)
