"""The hints, for the trainers' policies, which are told a game's spaces but not the game."""

import torch

from jiumoku.envs.adapters.opponents import agents_package
from jiumoku.envs.core.kinds import game_shaped


class AddHints:
    """`agents.with_hints` on tensors.

    A policy that calls it takes plain observations, so whatever can play one policy plays this one.
    """

    def __init__(self, shape: tuple[int, ...]) -> None:
        try:
            self._game = game_shaped(shape)  # no rule changes the hints
        except ValueError:
            raise ValueError(
                f"hints need a game's own observations, and cannot tell the game of {shape}: "
                "leave out any wrapper that reshapes them"
            ) from None
        self.shape = tuple(self(torch.zeros(1, *shape)).shape[1:])

    def __call__(self, observations: torch.Tensor) -> torch.Tensor:
        planes = observations.detach().cpu().numpy()
        if ((planes != 0) & (planes != 1)).any():
            raise ValueError("hints are read from planes of 0 and 1: do not normalise observations")
        return torch.from_numpy(agents_package().with_hints(self._game, planes)).to(
            observations.device
        )
