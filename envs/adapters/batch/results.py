"""What a batch returns: its kernels' output in Gymnasium's forms, and the spaces of those."""

import copy
import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from gymnasium import spaces

from jiumoku.envs.adapters.batch.recycling import Recycler
from jiumoku.envs.adapters.batch.stepping import ENDINGS_PER_REASON, Output, State
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.outcomes import ILLEGAL_ACTION, NOBODY, REASONS, outcome_of
from jiumoku.envs.core.positions import positions_over

_OUTCOMES = np.fromiter(
    (
        outcome_of(winner, reason) if reason else None
        for reason in range(len(REASONS))
        for winner in range(NOBODY, NOBODY + ENDINGS_PER_REASON)
    ),
    object,
)
_IS_FORFEIT = np.arange(len(_OUTCOMES)) // ENDINGS_PER_REASON == ILLEGAL_ACTION

_BOUNDS = ("low", "high", "bounded_below", "bounded_above")


class Results:
    def __init__(self, game: Game, state: State, with_mask: bool) -> None:
        self._game, self._episodes = game, state.episodes
        self._count = len(state.episodes)
        self._planes = Recycler(self._count, math.prod(game.observation_shape))
        self._masks = Recycler(self._count, game.action_count)
        self._everyone = np.ones(self._count, bool)
        self._with_mask = with_mask

    def blank(self) -> Output:
        """Arrays for a step to fill, which nobody else holds."""
        rewards, endings = np.empty(self._count), np.empty(self._count, np.int8)
        to_play = np.empty(self._count, np.int64)
        return Output(self._planes.take(), self._masks.take(), rewards, endings, to_play)

    def observation(self, out: Output) -> Any:
        planes = out.planes.reshape(self._count, *self._game.observation_shape)
        return (
            {"observation": planes, "action_mask": out.masks.copy()} if self._with_mask else planes
        )

    def info(self, out: Output, names: Array | None) -> dict[str, Any]:
        """`names` are the opponents', or None in self-play."""
        return self._info(out, names, self._everyone)

    def final(self, out: Output, ended: Array, names: Array | None) -> dict[str, Any]:
        """The keys that keep the games that have just ended, before `out` shows their new ones."""
        planes = out.planes[ended].reshape(-1, *self._game.observation_shape)
        masks = _only(ended, out.masks)  # only a truncated game still has legal actions
        views: Any = planes
        if self._with_mask:
            pairs = zip(planes, masks[ended], strict=True)
            views = ({"observation": seen, "action_mask": mask} for seen, mask in pairs)
        observations = np.empty(self._count, object)
        observations[ended] = np.fromiter(views, object, len(planes))
        info = self._info(out._replace(masks=masks, to_play=out.to_play.copy()), names, ended)
        return _with_presence({"final_obs": observations, "final_info": info}, ended)

    def _info(self, out: Output, names: Array | None, present: Array) -> dict[str, Any]:
        info = {"action_mask": out.masks, "_action_mask": present.copy()}
        info["to_play"], info["_to_play"] = out.to_play, present.copy()
        if names is not None:
            info |= _with_presence(self._sides(), present)
            info["opponent_name"], info["_opponent_name"] = names, present.copy()
        endings = out.endings
        ended = endings.astype(bool)
        (games,) = ended.nonzero()
        if len(games):
            codes = endings.take(games)
            info["outcome"], info["_outcome"] = np.empty(self._count, object), ended
            info["outcome"][games] = _OUTCOMES.take(codes)
            if np.count_nonzero(_IS_FORFEIT.take(codes)):  # several times as quick as any()
                forfeited = _IS_FORFEIT.take(endings)
                info |= _with_presence({"illegal_action": forfeited}, forfeited)
        return info

    def _sides(self) -> dict[str, Array]:
        episodes = self._episodes
        return {
            "seat": episodes["seat"].astype(np.int64),
            "opponent": episodes["opponent"].astype(np.int64),
        }


class FixedResults(Results):
    """For `fixed_info`: every key is always there, and no array holds objects."""

    def __init__(self, game: Game, state: State, with_mask: bool, has_finals: bool) -> None:
        super().__init__(game, state, with_mask)
        self._positions, self._has_finals = state.positions, has_finals

    def info(self, out: Output, names: Array | None) -> dict[str, Any]:
        info = super().info(out, names)
        if self._has_finals:  # a step that ends a game replaces these
            info |= self.final(out, ~self._everyone, names)
        return info

    def final(self, out: Output, ended: Array, names: Array | None) -> dict[str, Any]:
        """`final_obs` is only the planes, as TorchRL cannot read a dict there."""
        planes, masks = _only(ended, out.planes), _only(ended, out.masks)
        info = self._info(out._replace(masks=masks, to_play=out.to_play.copy()), names, ended)
        planes = planes.reshape(self._count, *self._game.observation_shape)
        return _with_presence({"final_obs": planes, "final_info": info}, ended)

    def _info(self, out: Output, names: Array | None, present: Array) -> dict[str, Any]:
        info = {"action_mask": out.masks, "to_play": out.to_play}
        if names is not None:
            info |= self._sides()
        games = positions_over(self._game, self._positions)
        info["is_over"], info["winner"] = games.is_over, games.winners
        info["illegal_action"] = self._positions["reason"] == ILLEGAL_ACTION
        return _with_presence(info, present)


def _only(chosen: Array, rows: Array) -> Array:
    """A copy, with zeros in the other rows."""
    kept = np.zeros(rows.shape, rows.dtype)
    kept[chosen] = rows[chosen]
    return kept


def _with_presence(values: dict[str, Any], present: Array) -> dict[str, Any]:
    return values | {f"_{key}": present.copy() for key in values}


def batch_space(space: spaces.Space[Any], count: int) -> spaces.Space[Any]:
    """As Gymnasium's, whose boxes would hold four arrays the size of a batch's observations."""
    if isinstance(space, spaces.Dict):
        return spaces.Dict({key: batch_space(part, count) for key, part in space.items()})
    if isinstance(space, spaces.Discrete):
        return spaces.MultiDiscrete(np.full(count, space.n))
    box = copy.deepcopy(space)
    spaces.Space.__init__(box, (count, *(space.shape or ())), space.dtype)
    return unfolded(box)


def folded(space: spaces.Space[Any]) -> spaces.Space[Any]:
    """A copy to pickle. NumPy would write out the shared bounds once for every game."""
    return _with_bounds(space, lambda bound, _: bound if bound.strides[0] else bound[:1].copy())


def unfolded(space: spaces.Space[Any]) -> spaces.Space[Any]:
    return _with_bounds(space, np.broadcast_to)


def _with_bounds(space: Any, change: Callable[[Array, Any], Array]) -> spaces.Space[Any]:
    twin = copy.copy(space)
    if isinstance(space, spaces.Dict):
        twin.spaces = {key: _with_bounds(part, change) for key, part in space.items()}
    elif isinstance(space, spaces.Box):
        for name in _BOUNDS:
            setattr(twin, name, change(getattr(space, name), space.shape))
    return cast(spaces.Space[Any], twin)
