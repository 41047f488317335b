"""An opponent that climbs the ladder as the learner passes each level's lessons."""

import json
import math
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from jiumoku.agents.coaching.progress import Progress
from jiumoku.agents.levels.agent import LevelAgent, top_level
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.core.players import Agent, Coach, Lesson
from jiumoku.envs.support.checks import real_number, whole_number
from jiumoku.envs.support.files import FilePath, read_json, write_atomically

MAX_FILE_BYTES = 16 << 20  # for the widest window
# A lesson's weight is the odds against the learner there, which these keep from 0 and infinity.
# A failed puzzle may take one step and a game twenty, so anything milder leaves it unlearned.
_LEAST_LOSS, _LEAST_SCORE = 0.1, 0.005

_GAMES_BY_TOP_IN_0_2_0 = {20: "gomoku", 28: "jiu"}  # all that its pickles say of their game


class Curriculum(Coach):
    """An environment's `opponent` that goes up the ladder as the learner wins, and never down.

    Each level has one lesson: a game against that level.

    Args:
        start: the first level, by its number or as "level-N".
        promote_at: the learner's mean points, from 0 to 1, at which it goes up a level.
        window: the latest games that count. A large batch widens it.

    Attributes:
        has_played: whether any result has reached this object, so that a checkpoint is older news.
    """

    _MAX_WINDOW, _MAX_WIDTH = 1_000_000, sys.maxsize

    _progress: Progress
    _lessons: tuple[Lesson, ...]
    """Empty until they are next asked for."""
    _width: int
    """The window, as a batch has widened it."""
    _unweighed: int
    """Results since the weights were set."""

    def __init__(self, start: int | str = 0, *, promote_at: float = 0.7, window: int = 200) -> None:
        if isinstance(start, str) and re.fullmatch(r"level-[0-9]{1,9}", start):
            start = int(start.removeprefix("level-"))
        self._promote_at = real_number("promote_at", promote_at, 0, 1)
        self._window = whole_number("window", window, 1, self._MAX_WINDOW)
        self._go_on_from(Progress(None, whole_number("start", start, 0, top_level()), {}))
        self.has_played = False

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at level-{self.level}>"

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_agent" in state:  # release 0.2.0's had a mechanism of its own
            lesson, points = Lesson(f"level-{state['_level']}", state["_agent"]), state["_points"]
            game = _GAMES_BY_TOP_IN_0_2_0[state["_top"]]
            self._promote_at, self._window = state["_promote_at"], state["_window"]
            self._go_on_from(Progress(game, state["_level"], {lesson.name: [*map(float, points)]}))
            self._lessons, self.has_played = (lesson,), bool(points)
        else:
            vars(self).update(state)

    @property
    def level(self) -> int:
        """The number of the level that new episodes meet."""
        return self._progress.level

    @property
    def scores(self) -> dict[str, float]:
        """The learner's mean points in each lesson that it has lately played at this level."""
        played = self._progress.points.items()
        return {name: sum(points) / len(points) for name, points in played if points}

    def state_dict(self) -> dict[str, Any]:
        """Its progress, as plain data for a checkpoint."""
        return self._progress.as_json()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go on from a `state_dict`, with this curriculum's own `promote_at` and `window`."""
        progress, game = Progress.from_json(state), self._progress.game
        self._go_on_from(self._carry(progress, game) if game else progress)

    def save(self, path: FilePath) -> None:
        """Write the `state_dict` as JSON, in one step."""
        write_atomically(path, f"{json.dumps(self.state_dict())}\n".encode())

    @classmethod
    def load(
        cls, path: FilePath, *, promote_at: float | None = None, window: int | None = None
    ) -> Self:
        """A curriculum that goes on from a file that `save` wrote.

        The file holds neither `promote_at` nor `window`, and None is the class's default.
        """
        options: dict[str, Any] = {"promote_at": promote_at, "window": window}
        curriculum = cls(**{name: given for name, given in options.items() if given is not None})
        progress = read_json(path, MAX_FILE_BYTES, "a curriculum's file", Progress.from_json)
        curriculum._go_on_from(progress)
        return curriculum

    def lessons(self, game: Game) -> tuple[Lesson, ...]:
        """For the environment, which asks at every step: the lessons of new episodes."""
        if (name := name_of(type(game))) != self._progress.game:
            self._progress = self._carry(self._progress, name)
        if not self._lessons:
            self._weigh(self._syllabus(name))
        return self._lessons

    def record(self, opponent: Agent, points: Iterable[float], games_at_once: int) -> None:
        """For the environment: the learner's points (1, 0.5 or 0) in games that have just ended."""
        lesson = next((lesson for lesson in self._lessons if lesson.opponent is opponent), None)
        if lesson is None:
            return
        self.has_played = True
        # Short games end first, so a window narrower than a lesson's part of a batch would see
        # only those.
        in_play = math.ceil(games_at_once / len(self._lessons)) if games_at_once > 1 else 0
        self._width = min(max(self._window, 2 * in_play), self._MAX_WIDTH)
        kept, new = self._progress.points.setdefault(lesson.name, []), list(map(float, points))
        kept += new
        del kept[: -self._width]
        self._unweighed += len(new)
        if not self._progress.is_at_top and all(map(self._is_passed, self._lessons)):
            self._go_on_from(Progress(self._progress.game, self.level + 1, {}))
        elif self._unweighed >= self._width:  # not oftener, as each change makes a new pool
            self._weigh(self._lessons)

    def _syllabus(self, game: str) -> Sequence[Lesson]:
        agent = LevelAgent(self.level)
        return [Lesson(agent.name, agent)]

    def _carry(self, progress: Progress, game: str) -> Progress:
        """Into this game. A level means one lesson in any, so it ends with the shortest ladder."""
        if progress.game and top_level(progress.game) < top_level(game):
            return progress
        return progress._replace(game=None).for_game(game)

    def _go_on_from(self, progress: Progress) -> None:
        self._progress, self._width, self._unweighed = progress, self._window, 0
        self._lessons = ()

    def _latest_points(self, lesson: Lesson) -> list[float]:
        return self._progress.points.get(lesson.name, [])[-self._width :]

    def _is_passed(self, lesson: Lesson) -> bool:
        points = self._latest_points(lesson)
        return len(points) == self._width and sum(points) / self._width >= self._promote_at

    def _weigh(self, lessons: Sequence[Lesson]) -> None:
        if len(lessons) > 1:
            lessons = [lesson._replace(weight=self._weight(lesson)) for lesson in lessons]
        self._lessons, self._unweighed = tuple(lessons), 0

    def _weight(self, lesson: Lesson) -> float:
        """Games that a window still lacks count as lost, so that it soon fills."""
        score = sum(self._latest_points(lesson)) / self._width
        return (1 - score + _LEAST_LOSS) / (score + _LEAST_SCORE)
