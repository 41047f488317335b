"""Random starts, so that the learner meets more than its favourite lines."""

import numpy as np

from jiumoku.envs import Game, sample_actions

MAX_STONES = 6
REACH = 3  # from the centre


def random_opening(empty: Game, rng: np.random.Generator) -> Game:
    """A few stones near the centre: too few to end a game."""
    game, (rows, columns) = empty.copy(), empty.size
    down, across = np.divmod(np.arange(len(game.action_mask())), columns)
    is_near = np.maximum(abs(down - (rows - 1) / 2), abs(across - (columns - 1) / 2)) <= REACH
    for _ in range(rng.integers(MAX_STONES + 1)):
        game.push(sample_actions(game.action_mask() & is_near, rng))
    return game
