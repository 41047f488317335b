"""Jiu's staged evaluation: one evaluator each for the layout, the battle and flying."""

import dataclasses
import functools
from dataclasses import dataclass

import numpy as np

from jiumoku.agents.jiu.perception import INNER_REACH, battle_shapes, layout_shapes
from jiumoku.agents.searching import DECIDED
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.jiu.movement import flying_count
from jiumoku.envs.jiu.position import MAX_JIU_SIDE, PLACE, Position


@dataclass(frozen=True)
class Weights:
    """In hundredths of a stone. The shapes are defined in `perception`."""

    layout_square: int = 60
    layout_triangle: int = 24
    layout_pair: int = 8
    # Added for shapes near the centre, where the battle opens.
    inner_square: int = 30
    inner_triangle: int = 20
    inner_pair: int = 6

    stone: int = 100
    square: int = 18
    loose_stone: int = 8
    gate: int = 14
    ready_gate: int = 30
    dalian: int = 120
    pair: int = 3
    jump: int = 14
    # Added for the side to play, which can take at once.
    mover_capture: int = 50

    # A flying side reaches every gate, and can open any square.
    flying_square: int = 70
    flying_gate: int = 70
    flying_pair: int = 10
    # Added for each stone taken from a flying side, as a step towards the end.
    hunted_stone: int = 60


_DTYPE = np.dtype([(weight.name, np.int64) for weight in dataclasses.fields(Weights)])


@functools.lru_cache(maxsize=8)
def as_struct(weights: Weights) -> Array:
    """The weights as a one-struct array, whose fields kernels read by the same names."""
    return np.array([dataclasses.astuple(weights)], _DTYPE)


@kernel
def _layout_worth(position: Position, weights: Weights, seat: int) -> int:
    whole = layout_shapes(position, seat, MAX_JIU_SIDE)
    inner = layout_shapes(position, seat, INNER_REACH)
    return (
        weights.layout_square * whole.squares
        + weights.layout_triangle * whole.triangles
        + weights.layout_pair * whole.pairs
        + weights.inner_square * inner.squares
        + weights.inner_triangle * inner.triangles
        + weights.inner_pair * inner.pairs
    )


@kernel
def _battle_worth(position: Position, weights: Weights, seat: int) -> int:
    shapes = battle_shapes(position, seat)
    can_capture = seat == position.to_play and shapes.ready_gates + shapes.jumps > 0
    return int(
        weights.stone * position.counts[seat]
        + weights.square * shapes.squares
        + weights.loose_stone * shapes.loose_stones
        + weights.gate * shapes.gates
        + weights.ready_gate * shapes.ready_gates
        + weights.dalian * shapes.dalian
        + weights.pair * shapes.pairs
        + weights.jump * shapes.jumps
        + weights.mover_capture * can_capture
    )


@kernel
def _flying_worth(position: Position, weights: Weights, seat: int) -> int:
    shapes = battle_shapes(position, seat)
    can_capture = seat == position.to_play and shapes.gates > 0
    # Counted from the flying threshold, so that crossing it is no gain or loss in itself.
    lost = flying_count(position) - position.counts[seat]
    return int(
        weights.stone * position.counts[seat]
        - weights.hunted_stone * lost
        + weights.flying_square * shapes.squares
        + weights.flying_gate * shapes.gates
        + weights.flying_pair * shapes.pairs
        + weights.mover_capture * can_capture
    )


@kernel
def _worth(position: Position, weights: Weights, seat: int) -> int:
    if position.phase == PLACE:
        return _layout_worth(position, weights, seat)
    if position.flies[seat]:
        return _flying_worth(position, weights, seat)
    return _battle_worth(position, weights, seat)


@kernel
def evaluate(position: Position, weights: Weights) -> int:
    """The worth of a position at the start of a turn, to the side to play."""
    mover = position.to_play
    lead = _worth(position, weights, mover) - _worth(position, weights, 1 - mover)
    # A lead fades to half as the quiet limit nears, so the leader does not put off its captures.
    fading = 1 - position.quiet / (2 * position.quiet_limit)
    return max(1 - DECIDED, min(DECIDED - 1, int(lead * fading)))
