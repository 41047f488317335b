"""What the learner learns from: positions with their targets, of self-play or of a teacher.

They are packed into rows for keeping, and turned at random for learning. A position does not wait
for its game to end, which in Jiu can take longer than a whole run.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from jiumoku.agents.kits import kit_for
from jiumoku.agents.search.scoring import UNDECIDED_LIMIT, odds_of
from jiumoku.agents.tree.results import softmax
from jiumoku.arena.training.dataset.shards import Dataset
from jiumoku.arena.training.self_play.plan import stone_value
from jiumoku.envs import Game, symmetries
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.core.symmetry import Symmetry

_SMALLEST_WINDOW, _LARGEST_WINDOW, _SHARE_IN_WINDOW = 10_000, 500_000, 1 / 3
_SHARPNESS, _LOGITS_A_STONE = 20, 1.5  # from a teacher's scores to logits
_SHARE_OF_BEST = 0.3
# A position that is within a few turns of a forced result is soon learned, so it is drawn less.
_NEARLY_OVER, _SHARE_OF_EASY = 0.9997, 0.15
# So is one whose best few actions are all about as good. Its stakes are counted against the mean.
_RIVALS, _LEAST_STAKES, _MOST_STAKES = 8, 0.1, 2
_ROWS_AT_ONCE = 10_000
_WEIGHT_WHEN_LOST = 0.3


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
        return joined(list(map(Examples._image, parts, symmetries)))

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
    shapes = _shapes_of_bits(game).items()
    bits = [(name, "u1", (-(-math.prod(shape) // 8),)) for name, shape in shapes]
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
    leads: Array
    """The value of the lead in stones after the action, or NaN where none can be captured."""
    ends: Array
    """Whether the game stopped here. The board's next step is then of another."""
    results: Array


class Horizon(NamedTuple):
    """How far ahead the targets look, in actions."""

    td_lambda: float
    """The share of a value that comes from the actions after it."""
    discount: float
    """So that a side that is winning gets on with it."""
    share_of_lead: float
    """The share of a value that comes from the lead in stones, as far captures are mostly noise."""
    future: int
    wait: int

    @classmethod
    def of(cls, game: Game) -> Self:
        if game.traits.has_captures:
            return cls(0.94, 0.998, 0.03, 24, 48)
        return cls(0.8, 0.995, 0, 6, 20)


def examples_from(steps: Sequence[Step], count: int, horizon: Horizon) -> Examples:
    """Those of the first `count` steps. The later ones tell what came of them."""
    seen = Step._make(map(np.stack, zip(*steps, strict=True)))
    length, boards = seen.values.shape
    values, last = np.empty((length, boards), np.float32), np.empty((length, boards), int)
    following, end = seen.values[-1], np.full(boards, length - 1)
    for time in reversed(range(length)):
        step = steps[time]
        following = following + horizon.share_of_lead * np.nan_to_num(step.leads - following)
        following = horizon.discount * np.where(step.ends, step.results, following)
        mixed = (1 - horizon.td_lambda) * step.values + horizon.td_lambda * following
        is_decided = step.proved & (step.values != 0)  # a draw's result also counts the stones
        values[time] = following = np.where(is_decided, step.values, mixed)
        last[time] = end = np.where(step.ends, time, end)
    times, board = np.ogrid[:length, :boards]
    replies = np.where(times < last, np.roll(seen.actions, -1, axis=0), -1)
    stones = seen.stones[np.minimum(times + horizon.future, last), board]
    futures = np.where(seen.seats[..., None, None], stones[:, :, ::-1], stones)
    values *= 1 - 2 * seen.seats
    columns = seen.observations, seen.masks, seen.policies, seen.policy_weights, values, replies
    return Examples._make(part[:count].reshape(-1, *part.shape[2:]) for part in (*columns, futures))


def window(positions: int) -> int:
    """How many of the latest positions are learned from. Early ones are soon out of date."""
    return min(max(_SMALLEST_WINDOW, int(positions * _SHARE_IN_WINDOW)), _LARGEST_WINDOW)


class ReplayBuffer:
    def __init__(self, game: Game) -> None:
        self.game, self._symmetries = game, symmetries(game)
        self._rows = np.empty(_LARGEST_WINDOW, row_type(game))  # memory is taken as it is written
        self.added = 0

    def add(self, rows: Array) -> None:
        self._rows[np.arange(self.added, self.added + len(rows)) % len(self._rows)] = rows
        self.added += len(rows)

    def draw(self, count: int, latest: int, rng: np.random.Generator) -> Examples:
        ages = rng.integers(min(latest, self.added), size=count)
        rows = self._rows[(self.added - 1 - ages) % len(self._rows)]
        return unpack(self.game, rows).turned(self._symmetries)


class Teacher:
    def __init__(self, data: Dataset) -> None:
        self.data, self._symmetries = data, symmetries(data.game)
        self._stones = kit_for(name_of(type(data.game))).stones_to_half_a_win
        self._running_chances = np.cumsum(chances_of(data))

    def draw(self, count: int, rng: np.random.Generator) -> Examples:
        rows = self.data[self._choose(count, rng)]
        scores = np.nan_to_num(rows["scores"], nan=-1)
        best = scores.max(axis=1)
        is_best = (scores == best[:, None]) * rows["masks"]
        logits, values = _SHARPNESS * scores, best
        if self._stones:  # so that a stone is worth what the network's own count adds for it
            leads = self._stones * odds_of(scores)
            logits = _LOGITS_A_STONE * leads
            values = np.tanh(stone_value(self.data.game) * leads.max(axis=1))
        policies = (1 - _SHARE_OF_BEST) * softmax(np.where(rows["masks"], logits, -np.inf))
        policies += _SHARE_OF_BEST * is_best / is_best.sum(axis=1, keepdims=True)
        return Examples(
            observations=rows["observations"],
            masks=rows["masks"],
            policies=policies,
            policy_weights=np.where(best < -UNDECIDED_LIMIT, _WEIGHT_WHEN_LOST, 1),
            values=values,
            replies=np.full(count, -1),
            futures=np.zeros((count, 2, scores.shape[1]), np.int8),
        ).turned(self._symmetries)

    def _choose(self, count: int, rng: np.random.Generator) -> Array:
        marks = rng.uniform(0, self._running_chances[-1], count)
        return np.searchsorted(self._running_chances, marks)


def chances_of(data: Dataset) -> Array:
    """How often each position is drawn, in proportion: the more, the more its choice matters."""
    parts = (data[at : at + _ROWS_AT_ONCE] for at in range(0, len(data), _ROWS_AT_ONCE))
    leaders = np.concatenate([-np.sort(-part["scores"])[:, : 1 + _RIVALS] for part in parts])
    best = leaders[:, 0].astype(np.float64)
    stakes = best - np.nanmean(leaders, axis=1)
    weights = np.clip(stakes / (stakes.mean() or 1), _LEAST_STAKES, _MOST_STAKES)
    return np.asarray(np.where(abs(best) > _NEARLY_OVER, _SHARE_OF_EASY, 1) * weights)
