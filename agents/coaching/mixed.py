"""A curriculum of several lessons at a time, so that no one trick can climb it."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Self

from jiumoku.agents.coaching.progress import Progress
from jiumoku.agents.kits import kit_for
from jiumoku.agents.levels.curriculum import MAX_WINDOW, first_level
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.core.players import Agent, Coach, Lesson
from jiumoku.envs.support.checks import real_number, whole_number
from jiumoku.envs.support.files import FilePath

# A lesson's weight is the odds against the learner there, which these keep from 0 and infinity.
# A failed puzzle may take one step and a game twenty, so anything milder leaves it unlearned.
_LEAST_LOSS, _LEAST_SCORE = 0.1, 0.005
_MAX_WINDOW = MAX_WINDOW // 100  # every result in every window is saved


class MixedCurriculum(Coach):
    """For an environment's `opponent`. Each level has lessons against opponents of different
    kinds and from puzzles, and those that the learner loses come up most. It goes up a level when
    the learner scores `promote_at` over the last `window` games of every lesson.
    """

    _progress: Progress
    _lessons: tuple[Lesson, ...]
    """Empty until they are next asked for."""
    _width: int
    """The window, as a batch has widened it."""
    _unweighed: int
    """Results since the weights were set."""

    def __init__(self, start: int | str = 0, *, promote_at: float = 0.6, window: int = 50) -> None:
        self._promote_at = real_number("promote_at", promote_at, 0, 1)
        self._window = whole_number("window", window, 1, _MAX_WINDOW)
        self._go_on_from(Progress(None, first_level(start), {}))
        self.has_played = False
        """Whether any result has reached this object, so that a checkpoint is older news."""

    def __repr__(self) -> str:
        return f"<MixedCurriculum at level-{self.level}>"

    @property
    def level(self) -> int:
        """The number of the level that new episodes meet."""
        return self._progress.level

    @property
    def scores(self) -> dict[str, float]:
        """The learner's mean points in each lesson that it has lately played at this level."""
        return {name: sum(it) / len(it) for name, it in self._progress.points.items() if it}

    def state_dict(self) -> dict[str, Any]:
        """Its progress, as plain data for a checkpoint."""
        return self._progress.as_json()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go on from a `state_dict`, with this curriculum's own `promote_at` and `window`."""
        progress = Progress.from_json(state)
        if self._progress.game:
            progress = progress.for_game(self._progress.game)
        self._go_on_from(progress)

    def save(self, path: FilePath) -> None:
        """Write the `state_dict` as JSON, in one step."""
        self._progress.save(path)

    @classmethod
    def load(cls, path: FilePath, **options: Any) -> Self:
        """A curriculum with these options, which goes on from a file that `save` wrote."""
        curriculum = cls(**options)
        curriculum._go_on_from(Progress.load(path))
        return curriculum

    def lessons(self, game: Game) -> tuple[Lesson, ...]:
        self._progress = self._progress.for_game(name := name_of(type(game)))
        if not self._lessons:
            if (syllabus := kit_for(name).syllabus) is None:
                raise ValueError(f"{name} has no lessons for a mixed curriculum")
            self._weigh(syllabus(self.level))
        return self._lessons

    def record(self, opponent: Agent, points: Iterable[float], games_at_once: int) -> None:
        lesson = next((it for it in self._lessons if it.opponent is opponent), None)
        if lesson is None:
            return
        self.has_played = True
        # Short games end first, so a window narrower than a lesson's part of a batch would see
        # only those.
        in_play = math.ceil(games_at_once / len(self._lessons)) if games_at_once > 1 else 0
        self._width = min(max(self._window, 2 * in_play), _MAX_WINDOW)
        kept, new = self._progress.points.setdefault(lesson.name, []), list(map(float, points))
        kept[:] = [*kept, *new][-self._width :]
        self._unweighed += len(new)
        if not self._progress.is_at_top and all(map(self._is_passed, self._lessons)):
            self._go_on_from(Progress(self._progress.game, self.level + 1, {}))
        elif self._unweighed >= self._width:  # not oftener, as each change makes a new pool
            self._weigh(self._lessons)

    def _go_on_from(self, progress: Progress) -> None:
        self._progress, self._width, self._unweighed = progress, self._window, 0
        self._lessons = ()

    def _latest_points(self, lesson: Lesson) -> list[float]:
        return self._progress.points.get(lesson.name, [])[-self._width :]

    def _is_passed(self, lesson: Lesson) -> bool:
        points = self._latest_points(lesson)
        return len(points) == self._width and sum(points) / self._width >= self._promote_at

    def _weigh(self, lessons: Iterable[Lesson]) -> None:
        self._unweighed = 0
        self._lessons = tuple(it._replace(weight=self._weight(it)) for it in lessons)

    def _weight(self, lesson: Lesson) -> float:
        """Games that a window still lacks count as lost, so that it soon fills."""
        score = sum(self._latest_points(lesson)) / self._width
        return (1 - score + _LEAST_LOSS) / (score + _LEAST_SCORE)
