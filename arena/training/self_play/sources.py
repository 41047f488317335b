"""Where the learner draws its batches: the latest games, and a teacher's data set."""

import numpy as np

from jiumoku.agents.tree.results import softmax
from jiumoku.arena.training.reading import Dataset
from jiumoku.arena.training.self_play.examples import Examples, row_type, unpack
from jiumoku.envs import Game, symmetries
from jiumoku.envs.compiled.structs import Array

BATCH_SIZE = 64
_SMALLEST_WINDOW, _LARGEST_WINDOW, _SHARE_IN_WINDOW = 10_000, 500_000, 1 / 3
_SHARPNESS = 20  # from a teacher's scores to logits
_SHARE_OF_BEST, _SHARE_OF_RESULT = 0.5, 0.2


def window(positions: int) -> int:
    """How many of the latest positions are learned from. Early ones are soon out of date."""
    return min(max(_SMALLEST_WINDOW, int(positions * _SHARE_IN_WINDOW)), _LARGEST_WINDOW)


class Replay:
    def __init__(self, game: Game) -> None:
        self._game, self._symmetries = game, symmetries(game)
        self._rows = np.empty(_LARGEST_WINDOW, row_type(game))  # memory is taken as it is written
        self.added = 0

    def add(self, rows: Array) -> None:
        self._rows[np.arange(self.added, self.added + len(rows)) % len(self._rows)] = rows
        self.added += len(rows)

    def draw(self, latest: int, rng: np.random.Generator) -> Examples:
        ages = rng.integers(min(latest, self.added), size=BATCH_SIZE)
        rows = self._rows[(self.added - 1 - ages) % len(self._rows)]
        return unpack(self._game, rows).turned(self._symmetries)


class Teacher:
    def __init__(self, data: Dataset) -> None:
        self.data, self._symmetries = data, symmetries(data.game)

    def draw(self, rng: np.random.Generator) -> Examples:
        rows = self.data[rng.integers(len(self.data), size=BATCH_SIZE)]
        scores = np.nan_to_num(rows["scores"], nan=-np.inf)
        best = scores.max(axis=1)
        is_best = scores == best[:, None]
        policies = (1 - _SHARE_OF_BEST) * softmax(_SHARPNESS * scores)
        policies += _SHARE_OF_BEST * is_best / is_best.sum(axis=1, keepdims=True)
        return Examples(
            observations=rows["observations"],
            masks=rows["masks"],
            policies=policies,
            policy_weights=np.ones(BATCH_SIZE),
            values=(1 - _SHARE_OF_RESULT) * best + _SHARE_OF_RESULT * rows["results"],
            replies=np.full(BATCH_SIZE, -1),
            futures=np.zeros((BATCH_SIZE, 2, scores.shape[1]), np.int8),
        ).turned(self._symmetries)
