"""An opponent that climbs the ladder as the learner wins."""

import re
from collections import deque
from collections.abc import Iterable

from jiumoku.agents.kits import kit_for
from jiumoku.agents.levels.agent import LevelAgent, top_level
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.core.players import Agent, Coach
from jiumoku.envs.support.checks import real_number, whole_number

MAX_WINDOW = 1_000_000


def first_level(start: int | str) -> int:
    """From a level's number or name."""
    if isinstance(start, str) and re.fullmatch(r"level-[0-9]{1,9}", start):
        start = int(start.removeprefix("level-"))
    return whole_number("start", start, 0, top_level())


class Curriculum(Coach):
    """For an environment's `opponent`. It begins at the level `start`, and goes up one when the
    learner's score over its last `window` games against that level reaches `promote_at`.
    """

    def __init__(self, start: int | str = 0, *, promote_at: float = 0.7, window: int = 200) -> None:
        self._level = first_level(start)
        self._promote_at = real_number("promote_at", promote_at, 0, 1)
        self._window = whole_number("window", window, 1, MAX_WINDOW)
        self._top = top_level()
        self._agent = LevelAgent(self._level)
        self._points: deque[float] = deque()
        self._total = 0.0

    def __repr__(self) -> str:
        return f"<Curriculum at level-{self._level}>"

    @property
    def level(self) -> int:
        """The number of the level that new episodes meet."""
        return self._level

    def opponent(self, game: Game) -> Agent:
        self._top = min(self._top, len(kit_for(name_of(type(game))).rungs) - 1)
        return self._agent

    def record(self, opponent: Agent, points: Iterable[float], games_at_once: int) -> None:
        if opponent is not self._agent or self._level >= self._top:
            return
        # Short games end first, so a window narrower than the batch would see only those.
        window = max(self._window, 2 * games_at_once if games_at_once > 1 else 0)
        for result in points:
            self._points.append(result)
            self._total += result
        while len(self._points) > window:
            self._total -= self._points.popleft()
        if len(self._points) == window and self._total / window >= self._promote_at:
            self._level += 1
            self._agent, self._points, self._total = LevelAgent(self._level), deque(), 0.0
