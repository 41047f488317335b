"""Positions with their targets: packed into rows for keeping, and turned at random for learning."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from jiumoku.envs import Game
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.symmetry import Symmetry


class Examples(NamedTuple):
    """One row a position. All is from the side of the seat that acts."""

    observations: Array
    masks: Array
    policies: Array
    policy_weights: Array
    values: Array
    replies: Array
    """The action after this one, or -1 if that is not known."""
    futures: Array
    """(positions, 2, actions): each side's stones some actions later. Known where the reply is."""

    def take(self, chosen: Any) -> "Examples":
        return Examples._make(column[chosen] for column in self)

    def turned(self, symmetries: Sequence[Symmetry]) -> "Examples":
        """In as many equal parts as there are symmetries, each part by its own."""
        parts = (self.take(slice(n, None, len(symmetries))) for n in range(len(symmetries)))
        return joined([part._image(it) for part, it in zip(parts, symmetries, strict=True)])

    def _image(self, symmetry: Symmetry) -> "Examples":
        return self._replace(
            observations=symmetry.observation(self.observations),
            masks=symmetry.mask(self.masks),
            policies=symmetry.mask(self.policies),
            replies=np.where(self.replies < 0, -1, symmetry.action(self.replies.clip(0))),
            futures=symmetry.mask(self.futures),
        )


def joined(parts: Sequence[Examples]) -> Examples:
    return Examples._make(map(np.concatenate, zip(*parts, strict=True)))


def _shapes_of_bits(game: Game) -> dict[str, tuple[int, ...]]:
    actions = game.action_count
    return {"observations": game.observation_shape, "masks": (actions,), "futures": (2, actions)}


def row_type(game: Game) -> np.dtype[Any]:
    bits = [(name, "u1", (-(-math.prod(it) // 8),)) for name, it in _shapes_of_bits(game).items()]
    numbers = [("policy_weights", "<f4"), ("values", "<f4"), ("replies", "<i2")]
    return np.dtype([*bits, ("policies", "<f2", (game.action_count,)), *numbers])


def pack(game: Game, examples: Examples) -> Array:
    rows, shapes = np.empty(len(examples.values), row_type(game)), _shapes_of_bits(game)
    for name, column in examples._asdict().items():
        if name in shapes:
            column = np.packbits(column.reshape(len(rows), math.prod(shapes[name])), axis=1)
        rows[name] = column
    return rows


def unpack(game: Game, rows: Array) -> Examples:
    columns = {name: rows[name] for name in Examples._fields}
    for name, shape in _shapes_of_bits(game).items():
        bits = np.unpackbits(columns[name], axis=1, count=math.prod(shape))
        columns[name] = bits.reshape(len(rows), *shape)
    return Examples(**columns)
