"""A MaskablePPO model as it was at one moment of its training."""

import pickle
from functools import cached_property
from typing import Any, NamedTuple

from jiumoku.agents.external.loading import normaliser, sb3_logits
from jiumoku.agents.policies import NetworkAgent
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.support.checks import check_format

FORMAT = "jiumoku-league"
VERSION = 1


class Snapshot(NamedTuple):
    steps: int
    parameters: dict[str, Array]
    statistics: bytes | None
    """The model's `VecNormalize`, as that saves itself."""

    @staticmethod
    def of(model: Any) -> "Snapshot":
        state, wrapper = model.policy.state_dict(), model.get_vec_normalize_env()
        parameters = {name: values.cpu().numpy().copy() for name, values in state.items()}
        statistics = None if wrapper is None else pickle.dumps(wrapper)
        return Snapshot(model.num_timesteps, parameters, statistics)


class History(NamedTuple):
    """A model's earlier selves. It holds them as plain data, which names no class of ours."""

    steps_since: int
    """Of training, since the last was taken."""
    snapshots: list[dict[str, Any]]
    """The fields of each, the oldest first."""

    def stored(self) -> dict[str, Any]:
        return {"format": FORMAT, "version": VERSION, **self._asdict()}

    @staticmethod
    def read(stored: Any) -> "History":
        check_format(stored, FORMAT, VERSION, "the model's league")
        return History(stored["steps_since"], stored["snapshots"])


class FrozenModel(NetworkAgent):
    """As an opponent it samples, or the learner would memorise one line that beats it."""

    def __init__(self, model: Any, snapshot: Snapshot, sample: bool = True) -> None:
        super().__init__(sample)
        self.name = f"copy-{snapshot.steps}"
        self._snapshot, self._kind = snapshot, model.policy_class
        self._spaces = model.observation_space, model.action_space
        self._options = model.policy_kwargs

    def __getstate__(self) -> dict[str, Any]:
        """Without tensors, which would travel to a worker process through shared memory."""
        return {name: value for name, value in vars(self).items() if name != "_policy"}

    @cached_property
    def _policy(self) -> Any:
        import torch

        with torch.random.fork_rng(devices=[]):  # the trainer's draws stay as they would be
            policy = self._kind(*self._spaces, lambda _: 0.0, **self._options)
        arrays = self._snapshot.parameters
        policy.load_state_dict({name: torch.tensor(values) for name, values in arrays.items()})
        return policy

    def act_on_arrays(self, observations: Array, masks: Array, game: Game | None = None) -> Array:
        statistics = self._snapshot.statistics
        normalise = normaliser(statistics) if statistics else None
        return self._choose(sb3_logits(self._policy, normalise, observations, masks))
