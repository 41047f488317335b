"""`train` on a tiny budget. Its clock counts calls, so these runs are the same on any machine."""

import itertools
import time
from pathlib import Path
from types import SimpleNamespace

from jiumoku.agents.learned.network import Network
from jiumoku.arena.training.self_play import store

GAME = "gomoku:size=7"
TINY = {
    "channels": 16,
    "blocks": 1,
    "simulations": 8,
    "rating_games": 0,
    "jobs": 1,
    "device": "cpu",
}


def count_calls_as_time(patch):
    """A tenth of a second for each step of self-play or of learning."""
    clock = SimpleNamespace(monotonic=itertools.count(step=0.1).__next__, time=time.time)
    clock.process_time = time.process_time
    for module in ("schedule", "trainer", "playing"):  # by name, as they need the train extra
        patch.setattr(f"jiumoku.arena.training.self_play.{module}.time", clock)


def unrounded(network):
    return Network(network.game, network.parameters(), network.conventions)


def saved_progress(folder):
    return store.read_checkpoint(Path(folder), lambda state: None)
