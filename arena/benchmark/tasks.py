"""The tasks, and the starts that each keeps for its evaluations."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from jiumoku.agents.levels.ratings import ladder
from jiumoku.agents.levels.rungs import LADDER_VERSION
from jiumoku.arena.runs.openings import generate_openings
from jiumoku.arena.support.games import game_spec, make_game
from jiumoku.envs import Game, symmetries
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.records import GameRecord

SEEDS = 5
_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)  # of the budget, as most of the rise comes early
_SEED_OF_STARTS = 2027


@dataclass(frozen=True)
class Task:
    """Any change to what a task plays or measures needs a new `revision`."""

    name: str
    game: str
    budget: int
    """A multiple of 16,384, so that the usual sizes of rollout end on it."""
    level: int
    """The one that scores 1."""
    early_games: int
    final_games: int
    puzzles: int
    """Of each skill."""
    revision: int = 1

    @property
    def version(self) -> str:
        return f"{self.revision}.{LADDER_VERSION}"

    @property
    def level_elo(self) -> float:
        return ladder(self.empty())[self.level].elo

    def empty(self) -> Game:
        return make_game(self.game)

    def schedule(self, budget: int) -> list[int]:
        return sorted({math.ceil(share * budget) for share in _SHARES})

    @cached_property
    def starts(self) -> list[GameRecord]:
        """One for each pair of the last evaluation's games."""
        return list(islice(generate_openings(self.empty(), _SEED_OF_STARTS), self.final_games // 2))

    def is_held_out(self, observations: Array) -> Array:
        """Whether each is one of the `starts`, in any rotation or reflection."""
        stones = np.ascontiguousarray(observations[:, :2], np.int8)
        found = np.einsum("nprc->n", stones, dtype=np.int16) <= self._most_stones
        found[found] = [each.tobytes() in self._held_out for each in stones[found]]
        return np.asarray(found)

    @cached_property
    def _most_stones(self) -> int:
        return max(len(start.actions) for start in self.starts)

    @cached_property
    def _held_out(self) -> set[bytes]:
        """The first two planes, which are the mover's stones and the other side's."""
        planes = np.array([start.game().observation() for start in self.starts], np.int8)
        images = (symmetry.observation(planes) for symmetry in symmetries(self.empty()))
        return {each[:2].tobytes() for image in images for each in image}


TASKS = {
    task.name: task
    for task in (
        Task("gomoku-9", "gomoku:size=9", 114_688, 16, 24, 100, 40),
        Task("gomoku-15", "gomoku:size=15", 131_072, 16, 24, 100, 40),
        Task("jiu-6", "jiu:size=6", 131_072, 24, 24, 100, 20),
        Task("jiu-14", "jiu:size=14", 98_304, 24, 24, 100, 20),
    )
}


def task_for(game: str) -> str:
    """By its own name, or its game's spec."""
    spec = None if game in TASKS else game_spec(make_game(game))
    for task in TASKS.values():
        if game == task.name or spec == game_spec(task.empty()):
            return task.name
    games = ", ".join(task.game for task in TASKS.values())
    raise ValueError(f"the benchmark has no task for {spec}, only for {games}")
