"""From the steps of self-play to what the network should have said at each.

A position does not wait for its game to end, which in Jiu can take longer than a whole run.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from jiumoku.arena.training.self_play.examples import Examples
from jiumoku.envs import Game
from jiumoku.envs.compiled.structs import Array


class Step(NamedTuple):
    """An action on each of the boards. Values are for seat 0: in Jiu a seat often acts again."""

    observations: Array
    masks: Array
    seats: Array
    policies: Array
    policy_weights: Array
    values: Array
    proved: Array
    actions: Array
    stones: Array
    """(boards, seats, actions), after the action."""
    ends: Array
    """Whether it ended the game. The board's next step is then of another."""
    results: Array


class Pace(NamedTuple):
    """How far ahead the targets look, in actions."""

    trace: float
    """The lambda of TD(lambda): the share of a value that comes from the actions after it."""
    discount: float
    """So that a side that is winning gets on with it."""
    future: int
    wait: int

    @classmethod
    def of(cls, game: Game) -> Self:
        return cls(0.94, 0.998, 24, 48) if game.traits.has_captures else cls(0.8, 0.995, 6, 20)


def examples_from(steps: Sequence[Step], count: int, pace: Pace) -> Examples:
    """Those of the first `count` steps. The later ones tell what came of them."""
    seen = Step._make(map(np.stack, zip(*steps, strict=True)))
    length, boards = seen.values.shape
    values, last = np.empty((length, boards), np.float32), np.empty((length, boards), int)
    following, end = seen.values[-1], np.full(boards, length - 1)
    for time in reversed(range(length)):
        step = steps[time]
        following = pace.discount * np.where(step.ends, step.results, following)
        mixed = (1 - pace.trace) * step.values + pace.trace * following
        is_decided = step.proved & (step.values != 0)  # a draw's result also counts the stones
        values[time] = following = np.where(is_decided, step.values, mixed)
        last[time] = end = np.where(step.ends, time, end)
    times, board = np.ogrid[:length, :boards]
    replies = np.where(times < last, np.roll(seen.actions, -1, axis=0), -1)
    stones = seen.stones[np.minimum(times + pace.future, last), board]
    futures = np.where(seen.seats[..., None, None], stones[:, :, ::-1], stones)
    values *= 1 - 2 * seen.seats
    columns = seen.observations, seen.masks, seen.policies, seen.policy_weights, values, replies
    return Examples._make(it[:count].reshape(-1, *it.shape[2:]) for it in (*columns, futures))
