"""Small random networks, made without PyTorch."""

import numpy as np

from jiumoku import agents
from tests.support import random_play


def random_parameters(game, channels=4, seed=0, planes=None):
    square, outputs = (channels, channels), 1 + len(game.action_mask()) - np.prod(game.size)
    shapes = {
        "convolutions.0": (channels, planes or len(game.planes), 3, 3),
        "blocks.0.first": (*square, 3, 3),
        "blocks.0.context": square,
        "blocks.0.second": (*square, 3, 3),
        "point_logits": (1, channels, 1, 1),
        "summary.0": (channels, 2 * channels),
        "summary.2": (outputs, channels),
    }
    rng = np.random.default_rng(seed)
    return {
        f"{name}.{part}": rng.normal(0.05, 0.3, size).astype(np.float32)
        for name, shape in shapes.items()
        for part, size in (("weight", shape), ("bias", shape[:1]))
    }


def saved_agent(folder, game, options="", seed=None):
    agents.save_network(folder / "network.npz", game, random_parameters(game))
    return agents.make(f"learned:path={folder / 'network.npz'}{options}", seed=seed)


def positions(empty, seed=0):
    """Those of one random game, with their observations and masks."""
    games = [game.copy() for game in random_play(empty.copy(), seed)]
    observations = np.array([game.observation() for game in games])
    return games, observations, np.array([game.action_mask() for game in games])
