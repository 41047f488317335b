"""The hints, for the trainers' policies, which are told a game's spaces but not the game."""

from typing import Any

import torch

from jiumoku.envs.adapters.opponents import agents_package
from jiumoku.envs.core.kinds import KINDS


class AddHints:
    """`agents.with_hints` on tensors.

    A policy that calls it takes plain observations, so whatever can play one policy plays this one.
    """

    def __init__(self, shape: tuple[int, ...], actions: int) -> None:
        planes, rows, columns = shape
        layout = planes, actions - rows * columns
        kinds = [k for k in KINDS.values() if (len(k.planes), k.traits.extra_actions) == layout]
        if len(kinds) != 1:
            raise ValueError(
                f"hints need a game's own observations, and cannot tell the game of {shape}: "
                "leave out any wrapper that reshapes them"
            )
        options: dict[str, Any] = {"size": (rows, columns)}  # no rule changes the hints
        self._game = kinds[0](**options)
        self.shape = tuple(self(torch.zeros(1, *shape)).shape[1:])

    def __call__(self, observations: torch.Tensor) -> torch.Tensor:
        planes = observations.detach().cpu().numpy()
        if ((planes != 0) & (planes != 1)).any():
            raise ValueError("hints are read from planes of 0 and 1: do not normalise observations")
        return torch.from_numpy(agents_package().with_hints(self._game, planes)).to(
            observations.device
        )
