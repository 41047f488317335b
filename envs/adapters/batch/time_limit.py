"""`max_episode_steps` for a batch, as Gymnasium's `TimeLimit` has it for one environment."""

import numpy as np

from jiumoku.envs.adapters.batch.stepping import ENDED
from jiumoku.envs.compiled.structs import Array


class TimeLimit:
    """It stays outside the kernels, so that a batch without a limit pays nothing for it."""

    def __init__(self, limit: int, episodes: Array) -> None:
        self._limit, self._episodes = limit, episodes
        self.steps = np.zeros(len(episodes), np.int64)

    def count_step(self) -> None:
        """Call it before the step. One that only restarts a game is no part of an episode."""
        self.steps += 1
        self.steps[self._episodes["stage"] == ENDED] = 0

    def truncate(self) -> Array:
        """End the episodes that have had all their steps, and return which they are."""
        truncated = self.steps >= self._limit
        self._episodes["stage"][truncated] = ENDED
        return truncated
