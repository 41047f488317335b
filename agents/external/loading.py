"""Users' own players, named by a spec: a Python object or a saved MaskablePPO model."""

import importlib
import runpy
import sys
from pathlib import Path
from typing import Any

from jiumoku.agents.policies import NetworkAgent, as_agent
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.players import Agent
from jiumoku.envs.support.checks import existing_file
from jiumoku.envs.support.extras import needs_extra


def load_python(*, target: str) -> Agent:
    """`target` is MODULE:NAME or FILE.py:NAME, of a policy function, an agent or its class."""
    source, _, name = str(target).rpartition(":")
    if not source or not name.isidentifier():
        raise ValueError(f"target must be MODULE:NAME or FILE.py:NAME, not {target!r}")
    file = existing_file("target", source) if source.endswith(".py") else None
    folder = str(file.parent if file else Path.cwd())
    if folder not in sys.path:  # as `python` itself would have it
        sys.path.insert(0, folder)
    try:
        names = runpy.run_path(str(file)) if file else vars(importlib.import_module(source))
        found = names.get(name)
        player = found() if isinstance(found, type) else found
    except (Exception, SystemExit) as error:
        raise ValueError(f"loading {source} raised {type(error).__name__}: {error}") from error
    if player is None:
        raise ValueError(f"{source} has no {name!r}")
    return as_agent(player)


class SavedModel(NetworkAgent):
    """A MaskablePPO model, from its file."""

    def __init__(self, *, path: str, sample: bool = False) -> None:
        file = existing_file("path", path)
        super().__init__(sample)
        with needs_extra("sb3"):
            import torch
            from sb3_contrib import MaskablePPO
        try:
            # Left to itself, loading would reseed the generators of a trainer in this process.
            with torch.random.fork_rng(devices=[]):
                self._model = MaskablePPO.load(file, device="cpu", custom_objects={"seed": None})
        except Exception as error:
            raise ValueError(f"{path} is not a saved MaskablePPO model: {error}") from error
        del self._model.rollout_buffer  # for training only, and hundreds of MB in a pickle
        space: Any = self._model.observation_space
        self._takes_dict = space.shape is None
        self._shape = space["observation"].shape if self._takes_dict else space.shape

    def prepare(self, game: Game) -> None:
        self._check_shape(game.observation_shape)

    def _check_shape(self, shape: tuple[int, ...]) -> None:
        if shape != self._shape:
            raise ValueError(f"the model takes observations shaped {self._shape}, not {shape}")

    def act_on_arrays(self, observations: Array, masks: Array, game: Game | None = None) -> Array:
        import torch

        self._check_shape(observations.shape[1:])
        seen = {"observation": observations, "action_mask": masks}
        policy = self._model.policy
        policy.set_training_mode(False)
        with torch.no_grad():
            inputs = policy.obs_to_tensor(seen if self._takes_dict else observations)[0]
            choice: Any = policy.get_distribution(inputs, masks)
        return self._choose(choice.distribution.logits.numpy())
