"""Stable-Baselines3 over the native batch. It needs the `sb3` extra."""

import inspect
import time
from abc import abstractmethod
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, Protocol, Unpack, cast

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode

from jiumoku.envs.adapters.batch.env import BoardVectorEnv
from jiumoku.envs.adapters.episodes import EpisodeRules
from jiumoku.envs.adapters.opponents import refuse_self_play
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.keywords import BatchKeywords
from jiumoku.envs.core.kinds import keywords_of, with_keywords
from jiumoku.envs.gomoku.game import Gomoku
from jiumoku.envs.support.checks import flag, needs_extra

with needs_extra("sb3"):
    import torch
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.type_aliases import Schedule
    from stable_baselines3.common.vec_env import VecNormalize
    from stable_baselines3.common.vec_env.base_vec_env import (
        VecEnv,
        VecEnvIndices,
        VecEnvObs,
        VecEnvStepReturn,
    )

    from jiumoku.envs.adapters.hints import AddHints
    from jiumoku.envs.adapters.lines import LineNetwork
    from jiumoku.envs.network import ConvNetwork

__all__ = ["BatchVecEnv", "ConvPolicy", "LinePolicy"]

_BATCH_KEYWORDS = [
    *(keyword for keyword in keywords_of(BoardVectorEnv) if keyword.name != "autoreset_mode"),
    *keywords_of(EpisodeRules),
    inspect.Parameter("game_options", inspect.Parameter.VAR_KEYWORD),
]


class _BatchMaker(Protocol):
    def make_vec(self, num_envs: int, **options: Any) -> Any: ...


class BatchVecEnv(VecEnv):
    """A `VecEnv` with action masks, over one batch.

    Its infos are those of a `DummyVecEnv` of single environments, each in a `Monitor`. Planes are
    int8, (num_envs, planes, rows, columns), and they and the rewards are the learner's. The
    keywords are those of `gymnasium.make_vec`, and a curriculum's id has defaults of its own.

    Args:
        env_id: such as "jiumoku/Gomoku-v0", or an `arena.Benchmark` for its task's batch.
        num_envs: the number of games.
        game_options: those that depend on the game, such as `size` and `shaping`.
    """

    def __init__(
        self, env_id: str | _BatchMaker, num_envs: int = 1, **options: Unpack[BatchKeywords]
    ) -> None:
        make = getattr(env_id, "make_vec", partial(gymnasium.make_vec, cast(str, env_id)))
        batch = make(num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        if not isinstance(batch, BoardVectorEnv):
            raise ValueError(f"{env_id!r} is not one of jiumoku's environments")
        refuse_self_play(batch.get_opponent(), "Stable-Baselines3")
        self._batch = batch
        self._actions = np.zeros(num_envs, np.int64)
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, np.int64)
        self._start_time = time.time()
        super().__init__(num_envs, batch.single_observation_space, batch.single_action_space)

    __init__ = with_keywords(__init__, _BATCH_KEYWORDS)

    def reset(self) -> VecEnvObs:
        observations, info = self._batch.reset(seed=self._seeds)
        for game, options in enumerate(self._options):
            if options:
                only_this = {**options, "reset_mask": np.arange(self.num_envs) == game}
                observations, info = self._batch.reset(seed=self._seeds, options=only_this)
        self.reset_infos = _by_game(info)
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        return cast(VecEnvObs, observations)

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self._batch.step(self._actions)
        ended = terminated | truncated
        self._returns += rewards
        self._lengths += 1
        infos = _by_game(info)
        if ended.any():
            self._show_endings(ended.nonzero()[0].tolist(), info, infos, observations)
        for its_info, cut_off in zip(infos, (truncated & ~terminated).tolist(), strict=True):
            its_info["TimeLimit.truncated"] = cut_off
        return observations, rewards.astype(np.float32), ended, infos

    def _show_endings(
        self, games: list[int], info: dict[str, Any], infos: list[dict[str, Any]], observations: Any
    ) -> None:
        """The infos of these games are their new episodes', and give way to their last ones."""
        final, seconds = info["final_info"], time.time() - self._start_time
        keys = (key for key in final if key[0] != "_" and key != "action_mask")
        columns = [(key, final[key], final[f"_{key}"]) for key in keys]
        for game in games:
            self.reset_infos[game] = infos[game]
            last, mask = info["final_obs"][game], final["action_mask"][game]
            if isinstance(observations, dict) and not isinstance(last, dict):
                last = {"observation": last, "action_mask": mask.copy()}
            total, length = self._returns.item(game), self._lengths.item(game)
            infos[game] = {key: values.item(game) for key, values, has in columns if has[game]} | {
                "action_mask": mask,
                "terminal_observation": last,
                "episode": {"r": total, "l": length, "t": seconds},
            }
            self._returns[game] = self._lengths[game] = 0

    def action_masks(self) -> Array:
        """The legal actions of every game, (num_envs, actions)."""
        return self._batch.action_masks()

    def get_opponent(self) -> Any:
        """The opponent or pool, as `set_opponent` takes it."""
        return self._batch.get_opponent()

    def set_opponent(self, opponent: Any) -> None:
        """Replace the opponent or pool. Each game keeps its opponent until its episode ends."""
        self._batch.set_opponent(opponent)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Calls the batch's method once; masks and frames are handed out game by game."""
        games = list(self._get_indices(indices))
        if method_name == "action_masks" or (
            method_name == "render" and self.render_mode != "human"
        ):
            results = getattr(self._batch, method_name)()
            return [results[game] for game in games]
        if len(games) != self.num_envs:
            raise ValueError(f"{method_name} belongs to the whole batch, so it takes no indices")
        return [getattr(self._batch, method_name)(*args, **kwargs)] * len(games)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name == "render_mode":
            _correct_calling_normaliser()
        return [getattr(self._batch, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"{attr_name} cannot be set: only set_opponent changes a batch")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """It does a `Monitor`'s work, and says so to `evaluate_policy`."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[Array | None]:
        return list(self._batch.render())

    def close(self) -> None:
        self._batch.close()


def _by_game(info: dict[str, Any]) -> list[dict[str, Any]]:
    """The keys that every game's info has."""
    is_fixed = "is_over" in info
    last = ("is_over", "winner", "illegal_action") if is_fixed else ("opponent_name",)
    keys = ("to_play", "seat", "opponent", *last)
    rows = zip(info["action_mask"], *(info[key].tolist() for key in keys), strict=True)
    if is_fixed:
        return [dict(zip(("action_mask", *keys), row, strict=True)) for row in rows]
    return [  # written out, which is quicker
        {"action_mask": mask, "to_play": mover, "seat": seat, "opponent": n, "opponent_name": name}
        for mask, mover, seat, n, name in rows
    ]


def _correct_calling_normaliser() -> None:
    """If the call comes from a `VecNormalize` that is being made, give it a space of floats.

    That wrapper returns floats, but passes on the space that it wraps, and the trainers' buffers
    take their type from the space: with our int8 planes, 0.9 would be stored as 0. A float32 space
    of our own would quadruple every buffer, and saved models would refuse it. The wrapper has no
    hook for this, but as it is being made it asks the environment for its `render_mode`.
    """
    frame = inspect.currentframe()
    while frame and frame.f_code is not VecNormalize.__init__.__code__:
        frame = frame.f_back
    if frame and (given := frame.f_locals)["norm_obs"]:
        wrapper = given["self"]
        space, keys = wrapper.observation_space, given["norm_obs_keys"]
        wrapper.observation_space = _of_floats(space, keys, given["clip_obs"])


def _of_floats(space: Any, keys: Collection[str] | None, limit: float) -> spaces.Space[Any]:
    if not isinstance(space, spaces.Dict):
        return spaces.Box(-limit, limit, space.shape, np.float32)
    return spaces.Dict(
        {
            key: _of_floats(part, None, limit) if keys is None or key in keys else part
            for key, part in space.items()
        }
    )


class _Heads(torch.nn.Module):
    """The network in the place of Stable-Baselines3's `MlpExtractor`, after its flattening."""

    _add_hints: AddHints | None = None  # a pickled policy may not have it

    def __init__(
        self, shape: tuple[int, ...], network: torch.nn.Module, add_hints: AddHints | None = None
    ) -> None:
        super().__init__()
        self._shape, self._add_hints = shape, add_hints
        self.network = network

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        planes = features.view(-1, *self._shape)
        logits, values = self.network(self._add_hints(planes) if self._add_hints else planes)
        return logits, values

    def forward_actor(self, features: torch.Tensor) -> torch.Tensor:
        return self.forward(features)[0]

    def forward_critic(self, features: torch.Tensor) -> torch.Tensor:
        return self.forward(features)[1]


class _PointPolicy(MaskableActorCriticPolicy):
    """One logit a point, from a network that also gives the value."""

    def __init__(self, *args: Any, channels: int, layers: int, **kwargs: Any) -> None:
        self._sizes = {"channels": channels, "layers": layers}
        if kwargs.get("net_arch") or "activation_fn" in kwargs:
            raise ValueError(
                f"{type(self).__name__} takes channels and layers, not net_arch or activation_fn"
            )
        super().__init__(*args, **kwargs)

    @abstractmethod
    def _make_heads(self, shape: tuple[int, ...], actions: int) -> _Heads: ...

    def _build(self, lr_schedule: Schedule) -> None:
        shape, actions = self.observation_space.shape, self.action_space
        if shape is None or len(shape) != 3 or not isinstance(actions, spaces.Discrete):
            raise ValueError(
                f"{type(self).__name__} needs plain planes: leave mask_in_observation off"
            )
        self.mlp_extractor = self._make_heads(shape, int(actions.n))  # type: ignore[assignment]
        self.action_net = self.value_net = torch.nn.Identity()  # type: ignore[assignment]
        options = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        inherited = super()._get_constructor_parameters()
        del inherited["net_arch"], inherited["activation_fn"]
        return inherited | self._sizes


class ConvPolicy(_PointPolicy):
    """A fully convolutional policy for MaskablePPO.

    Args:
        channels: the width of each layer. Give it and the others in `policy_kwargs`.
        layers: each sees one point further.
        hints: the network reads `agents.with_hints` of each observation. The policy works them
            out itself, so it takes the same observations and plays wherever any other does.
    """

    _hints = False  # a pickled policy may not have it

    def __init__(
        self, *args: Any, channels: int = 32, layers: int = 4, hints: bool = False, **kwargs: Any
    ) -> None:
        self._hints = flag("hints", hints)
        super().__init__(*args, channels=channels, layers=layers, **kwargs)

    @property
    def network(self) -> ConvNetwork:
        """The network inside, as `agents.save_network` takes it. It does not add the hints."""
        return cast(ConvNetwork, cast(_Heads, self.mlp_extractor).network)

    def _make_heads(self, shape: tuple[int, ...], actions: int) -> _Heads:
        add_hints = AddHints(shape) if self._hints else None
        network = ConvNetwork(add_hints.shape if add_hints else shape, actions, **self._sizes)
        return _Heads(shape, network, add_hints)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"hints": self._hints}


class LinePolicy(_PointPolicy):
    """A policy for Gomoku that reads the four lines through each point, and so learns far sooner.

    Args:
        channels: the width of each layer. Give it and `layers` in `policy_kwargs`.
        layers: those after the first see a point at a time.
    """

    def __init__(self, *args: Any, channels: int = 32, layers: int = 2, **kwargs: Any) -> None:
        super().__init__(*args, channels=channels, layers=layers, **kwargs)

    def _make_heads(self, shape: tuple[int, ...], actions: int) -> _Heads:
        space: Any = self.observation_space
        if shape[0] != len(Gomoku.planes) or space.low.min() < 0:
            raise ValueError("LinePolicy needs Gomoku's own planes, not normalised: try ConvPolicy")
        return _Heads(shape, LineNetwork(shape, **self._sizes))

    def for_board(self, shape: tuple[int, ...]) -> "LinePolicy":
        """A copy for observations of another size, whose lines it reads just as it learned to.

        Args:
            shape: (planes, rows, columns), as a board's `observation_shape`.
        """
        resized: dict[str, Any] = {
            "observation_space": spaces.Box(0, 1, shape, np.int8),
            "action_space": spaces.Discrete(shape[1] * shape[2]),
        }
        with torch.random.fork_rng(devices=[]):  # a trainer's draws stay as they would be
            policy = type(self)(**self._get_constructor_parameters() | resized)
        policy.load_state_dict(self.state_dict())
        return policy
