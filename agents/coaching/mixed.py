"""A curriculum of several lessons at a time, so that no one trick can climb it."""

from collections.abc import Sequence

from jiumoku.agents.coaching.progress import Progress
from jiumoku.agents.kits import kit_for
from jiumoku.agents.levels.curriculum import Curriculum
from jiumoku.envs.core.players import Lesson


class MixedCurriculum(Curriculum):
    """A `Curriculum` whose levels have lessons against opponents of different kinds, and puzzles.

    Those that the learner loses come up most. Its progress in one game is refused in another.

    Jiu's games begin near their end and move back. At levels 0 to 3, one to four quarters of the
    battle remain. Level 4 starts halfway through the layout, and later levels as usual. These
    starts come from games between `tactical` players, with the eventual winner to play.

    Args:
        start: the first level, by its number or as "level-N".
        promote_at: the mean points, from 0 to 1, that the learner needs in every lesson.
        window: the latest games of each lesson that count. A large batch widens it.
    """

    _MAX_WINDOW = _MAX_WIDTH = 10_000  # every result in every window is saved

    def __init__(self, start: int | str = 0, *, promote_at: float = 0.6, window: int = 50) -> None:
        super().__init__(start, promote_at=promote_at, window=window)

    def _syllabus(self, game: str) -> Sequence[Lesson]:
        if (syllabus := kit_for(game).syllabus) is None:
            raise ValueError(f"{game} has no lessons for a mixed curriculum")
        return syllabus(self.level)

    def _carry(self, progress: Progress, game: str) -> Progress:
        return progress.for_game(game)
