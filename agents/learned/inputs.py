"""The input planes of the networks that `jiumoku train` makes: an observation, and its hints."""

import numpy as np

from jiumoku.agents.kits import KITS, Hints
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.kinds import name_of


def _hints(game: Game) -> Hints | None:
    kit = KITS.get(name_of(type(game)))
    return kit.hints if kit else None


def input_shape(game: Game) -> tuple[int, ...]:
    hints = _hints(game)
    return len(game.planes) + (hints.planes if hints else 0), *game.size


def inputs_from(game: Game, observations: Array) -> Array:
    """Float32, for a batch of the game's observations."""
    if observations.shape[1:] != game.observation_shape:
        raise ValueError(f"observations must be shaped {game.observation_shape}")
    inputs = np.zeros((len(observations), *input_shape(game)), np.float32)
    inputs[:, : len(game.planes)] = observations
    if hints := _hints(game):
        hints.write(np.array(observations, np.int8, order="C"), inputs)
    return inputs
