"""Users' own players, named by a spec: a Python object or a saved MaskablePPO model."""

import importlib
import pickle
import runpy
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

import numpy as np

from jiumoku.agents.external import user_file
from jiumoku.agents.policies import NetworkAgent
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.support.checks import needs_extra
from jiumoku.envs.support.paths import existing_file


class _Neighbours(MetaPathFinder):
    """Finds, after all other modules, those beside a loaded player, which it may import late."""

    def __init__(self) -> None:
        self.folders: list[str] = []

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return None if path else PathFinder.find_spec(name, self.folders)

    @contextmanager
    def put_first(self, folder: str) -> Iterator[None]:
        """As `python` itself would have it, but only while the player loads."""
        if folder in sys.path:
            yield
            return
        if self not in sys.meta_path:
            sys.meta_path.append(self)
        self.folders = list(dict.fromkeys([folder, *self.folders]))
        sys.path.insert(0, folder)
        try:
            yield
        finally:
            with suppress(ValueError):  # the player's code may have set another path
                sys.path.remove(folder)


_NEIGHBOURS = _Neighbours()


def search_path() -> list[str]:
    """The `sys.path` with which another process imports all that this one can."""
    return [*sys.path, *_NEIGHBOURS.folders]


@contextmanager
def blamed_on(doing: str) -> Iterator[None]:
    """Whatever the user's code raises becomes a ValueError."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise ValueError(f"{doing} raised {type(error).__name__}: {error}") from error


@contextmanager
def importing(target: str) -> Iterator[Any]:
    """What MODULE:NAME or FILE.py:NAME names. In the block, the modules beside it come first."""
    source, _, name = str(target).rpartition(":")
    if not source or not name.isidentifier():
        raise ValueError(f"target must be MODULE:NAME or FILE.py:NAME, not {target!r}")
    file = existing_file("target", source) if source.endswith(".py") else None
    with _NEIGHBOURS.put_first(str(file.parent if file else Path.cwd())):
        with blamed_on(f"loading {source}"):
            if file:
                names = runpy.run_path(str(file), run_name=user_file.__name__)
            else:
                names = vars(importlib.import_module(source))
        if (found := names.get(name)) is None:
            raise ValueError(f"{source} has no {name!r}")
        yield found


class SavedModel(NetworkAgent):
    """A MaskablePPO model, from its file. `normalize` is the one that its `VecNormalize` saved."""

    _normalise: Callable[[Any], Any] | None = None

    def __init__(self, *, path: str, sample: bool = False, normalize: str | None = None) -> None:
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
        planes = space["observation"] if space.shape is None else space
        self._shape = planes.shape
        was_normalised = _was_normalised(self._model)
        if normalize is not None:
            self._normalise = _load_normaliser(normalize, space, was_normalised)
        elif was_normalised or (was_normalised is None and planes.low.min() < 0):
            raise ValueError(
                f"{path} was trained on normalised observations, and would play badly on plain "
                "ones: add normalize=FILE, the file that its VecNormalize saved"
            )

    def prepare(self, game: Game) -> None:
        self._fit_board(game.observation_shape)

    def _fit_board(self, shape: tuple[int, ...]) -> None:
        if shape == self._shape:
            return
        from jiumoku.envs.sb3 import ConvPolicy, LinePolicy

        policy = self._model.policy
        can_move = shape[0] == self._shape[0] and self._normalise is None
        if can_move and isinstance(policy, LinePolicy):
            self._model.policy, self._shape = policy.for_board(shape), shape
            return
        fault = f"the model takes observations shaped {self._shape}, not {shape}"
        if can_move and isinstance(policy, ConvPolicy):
            fault += ": make a model for this board, call set_parameters(FILE) on it, and save it"
        raise ValueError(fault)

    def act_on_arrays(self, observations: Array, masks: Array, game: Game | None = None) -> Array:
        self._fit_board(observations.shape[1:])
        return self._choose(sb3_logits(self._model.policy, self._normalise, observations, masks))


def sb3_logits(
    policy: Any, normalise: Callable[[Any], Any] | None, observations: Array, masks: Array
) -> Array:
    """Of a MaskablePPO model's policy, far below the rest for illegal actions."""
    import torch

    seen: Any = observations
    if policy.observation_space.shape is None:
        seen = {"observation": observations, "action_mask": masks}
    if normalise is not None:
        seen = normalise(seen)
    policy.set_training_mode(False)
    with torch.no_grad():
        choice = policy.get_distribution(policy.obs_to_tensor(seen)[0], masks)
    return np.asarray(choice.distribution.logits.numpy())


def _was_normalised(model: Any) -> bool | None:
    """Going by the last planes that it saw, if any: a wrapper need not declare another space."""
    seen = model._last_obs
    if seen is None:
        return None
    return not np.isin(seen["observation"] if isinstance(seen, dict) else seen, (0, 1)).all()


def _load_normaliser(path: str, space: Any, was_normalised: bool | None) -> Callable[[Any], Any]:
    """It keeps the bytes, as a `VecNormalize` without an environment cannot be pickled again."""
    from stable_baselines3.common.utils import check_shape_equal

    stored = existing_file("normalize", path).read_bytes()
    try:
        wrapper = _unpickled(stored)
        check_shape_equal(wrapper.observation_space, space)
        keys = wrapper.norm_obs_keys or ["observation"]
        if was_normalised not in (None, wrapper.norm_obs and "observation" in keys):
            raise ValueError("only one of the two normalises the planes")
    except Exception as error:
        raise ValueError(f"{path} is not this model's saved VecNormalize: {error}") from error
    return normaliser(stored)


def normaliser(stored: bytes) -> Callable[[Any], Any]:
    """From a pickled `VecNormalize`."""
    return partial(_normalise, stored)


_unpickled = lru_cache(maxsize=32)(pickle.loads)


def _normalise(stored: bytes, seen: Any) -> Any:
    return _unpickled(stored).normalize_obs(seen)
