"""Gomoku and Jiu, as board objects and as environments. Importing this registers the ids."""

import gymnasium
import pettingzoo

from jiumoku.envs.core.game import Game, IllegalActionError, Outcome
from jiumoku.envs.core.sampling import sample_actions
from jiumoku.envs.core.symmetry import Symmetry, symmetries
from jiumoku.envs.gomoku.game import Gomoku
from jiumoku.envs.jiu.game import Jiu

__all__ = [
    "Game",
    "Gomoku",
    "IllegalActionError",
    "Jiu",
    "Outcome",
    "Symmetry",
    "sample_actions",
    "symmetries",
]

for _name in ("Gomoku", "Jiu"):
    _id = f"jiumoku/{_name}-v0"
    pettingzoo.register("aec", _id, entry_point=f"jiumoku.envs.adapters.aec:{_name}AECEnv")
    pettingzoo.register(
        "parallel", _id, entry_point=f"jiumoku.envs.adapters.parallel:make_{_name.lower()}"
    )
    # The stock wrappers would hide `action_masks`; the environment checks the call order itself.
    gymnasium.register(
        _id,
        entry_point=f"jiumoku.envs.adapters.single:{_name}Env",
        vector_entry_point=f"jiumoku.envs.adapters.batch.env:{_name}VectorEnv",
        order_enforce=False,
        disable_env_checker=True,
    )
