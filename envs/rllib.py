"""RLlib's form of the environments, and a masked network for its PPO. Needs the `rllib` extra."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from jiumoku.envs.adapters.opponents import refuse_self_play
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.support.checks import flag, needs_extra

with needs_extra("rllib"):
    import torch
    from ray.rllib.core.columns import Columns
    from ray.rllib.core.rl_module.apis import ValueFunctionAPI
    from ray.rllib.core.rl_module.torch import TorchRLModule

    from jiumoku.envs.adapters.hints import AddHints
    from jiumoku.envs.network import ConvNetwork

__all__ = ["ConvModule", "RLlibEnv"]

# Far below any real logit, yet finite, so that entropies and divergences stay numbers.
_MASKED_LOGIT = -1e9


class RLlibEnv(gymnasium.ObservationWrapper[Any, Any, Any]):
    """Observations are float32 `{"observations", "action_mask"}`.

    Their shapes are (planes, rows, columns) and (actions,), from the learner's side.

    Args:
        config: RLlib's `env_config`: an environment's `id`, and any keywords of `gymnasium.make`.
    """

    def __init__(self, config: Mapping[str, Any]) -> None:
        options = dict(config)
        if "id" not in options:
            raise ValueError('env_config needs an "id", such as "jiumoku/Gomoku-v0"')
        env = gymnasium.make(options.pop("id"), **options | {"mask_in_observation": True})
        refuse_self_play(env.get_wrapper_attr("get_opponent")(), "RLlib")
        super().__init__(env)
        parts: Any = env.observation_space
        self.observation_space = spaces.Dict(
            observations=spaces.Box(0, 1, parts["observation"].shape, np.float32),
            action_mask=spaces.Box(0, 1, parts["action_mask"].shape, np.float32),
        )

    def observation(self, observation: dict[str, Array]) -> dict[str, Array]:
        return {
            "observations": observation["observation"].astype(np.float32),
            "action_mask": observation["action_mask"].astype(np.float32),
        }


class ConvModule(TorchRLModule, ValueFunctionAPI):
    """A fully convolutional, masked `RLModule`.

    It reads the observations of `RLlibEnv`, and those of RLlib's own `PettingZooEnv`.
    `model_config` may set `channels`, `layers` and `hints`, which are as `ConvPolicy`'s.

    Attributes:
        network: the `ConvNetwork` inside. It does not add the hints.
    """

    def setup(self) -> None:
        parts: Any = self.observation_space
        sizes: Any = self.model_config or {}
        shape, (actions,) = _planes_of(parts.spaces).shape, parts["action_mask"].shape
        has_hints = flag("hints", sizes.get("hints", False))
        self._add_hints = AddHints(shape) if has_hints else None
        self.network = ConvNetwork(
            self._add_hints.shape if self._add_hints else shape,
            actions,
            channels=sizes.get("channels", 32),
            layers=sizes.get("layers", 4),
        )

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        planes = _planes_of(batch[Columns.OBS])
        logits, values = self.network(self._add_hints(planes) if self._add_hints else planes)
        masked = logits.masked_fill(batch[Columns.OBS]["action_mask"] == 0, _MASKED_LOGIT)
        return {Columns.ACTION_DIST_INPUTS: masked, Columns.EMBEDDINGS: values}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        """The embeddings are the values themselves, from the pass that gave the logits."""
        if embeddings is None:
            embeddings = self._forward(batch)[Columns.EMBEDDINGS]
        values: torch.Tensor = embeddings.squeeze(-1)
        return values


def _planes_of(parts: Mapping[str, Any]) -> Any:
    """PettingZoo's name for them is the singular."""
    return parts["observations" if "observations" in parts else "observation"]
