"""What a search asks of an evaluator, and the checks on its answers."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.kinds import KINDS, name_of
from jiumoku.envs.core.symmetry import Symmetry, symmetries

Evaluator: TypeAlias = Callable[[Array, Array], tuple[Any, Any]]
_Pairs: TypeAlias = list[tuple[Symmetry, Symmetry]]

_ROUNDING = 1e-4


class TrainedEvaluator(ABC):
    """One that knows which games it is for."""

    @abstractmethod
    def search_options(self) -> dict[str, Any]:
        """Those with which it plays by default, where they are not `tree_search`'s."""

    @abstractmethod
    def for_game(self, game: Game) -> "TrainedEvaluator":
        """What plays this game, ready to be called. It refuses one that it is not for."""

    @abstractmethod
    def value_scale(self, game: Game) -> float:
        """How far its values differ between actions, where 1 is as expected results do."""

    @abstractmethod
    def __call__(self, observations: Array, masks: Array) -> tuple[Array, Array]:
        """Logits and values."""


class Cache:
    """An evaluator that remembers the answers of this search and the last.

    So transpositions, and the subtree of the action that was played, are evaluated only once. It
    holds no visits, which would upset sequential halving. Observations must be zeros and ones.
    """

    def __init__(self, evaluate: Evaluator) -> None:
        self._evaluate = evaluate
        self._latest, self._earlier = dict[bytes, Array](), dict[bytes, Array]()

    def age(self) -> None:
        """Between searches."""
        self._latest, self._earlier = {}, self._latest

    def __call__(self, observations: Array, masks: Array) -> tuple[Array, Array]:
        bits = np.packbits(observations.reshape(len(observations), -1), axis=1)
        keys, unknown = bits.view(f"V{bits.shape[1]}")[:, 0].tolist(), {}
        for row, key in enumerate(keys):
            if key in self._earlier:
                self._latest[key] = self._earlier[key]
            elif key not in self._latest:
                unknown[key] = row
        if rows := list(unknown.values()):
            answers = np.column_stack(ask(self._evaluate, observations[rows], masks[rows]))
            self._latest.update(zip(unknown, answers, strict=True))
        answers = np.array([self._latest[key] for key in keys])
        return answers[:, :-1], answers[:, -1]


def for_game(evaluate: Evaluator, game: Game) -> Evaluator:
    return evaluate.for_game(game) if isinstance(evaluate, TrainedEvaluator) else evaluate


def value_scale(evaluate: Evaluator, game: Game) -> float:
    return evaluate.value_scale(game) if isinstance(evaluate, TrainedEvaluator) else 1.0


def check_evaluator(evaluate: object) -> None:
    if not callable(evaluate):
        raise TypeError(
            "an evaluator must be a function from (observations, masks) to (logits, values), "
            f"not {evaluate!r:.100}"
        )


def ask(evaluate: Evaluator, observations: Array, masks: Array) -> tuple[Array, Array]:
    """Its logits and values, as float32 arrays that a kernel can take."""
    rows, actions = masks.shape
    return checked_answer(evaluate(observations, masks), rows, actions, "the evaluator")


def checked_answer(answer: Any, rows: int, actions: int, who: str) -> tuple[Array, Array]:
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise ValueError(f"{who} must return (logits, values), not {type(answer).__name__}")
    logits, values = _numbers(f"{who}'s logits", answer[0]), _numbers(f"{who}'s values", answer[1])
    if logits.shape != (rows, actions):
        raise ValueError(
            f"{who}'s logits must have the shape {(rows, actions)}, not {logits.shape}"
        )
    if values.shape not in ((rows,), (rows, 1)):
        raise ValueError(f"{who}'s values must have the shape {(rows,)}, not {values.shape}")
    if not (largest := logits.max()) < np.inf:
        raise ValueError(f"{who} returned a logit that is {_named(largest)}")
    if not np.abs(values).max() <= 1 + _ROUNDING:
        worst = _named(values.flat[np.abs(values).argmax()])
        raise ValueError(f"{who}'s values must be in the range -1 to 1, but one is {worst}")
    return logits, values.reshape(rows)


def ask_turned(
    evaluate: Evaluator, pairs: _Pairs, rng: np.random.Generator, observations: Array, masks: Array
) -> tuple[Array, Array]:
    """The same, but the evaluator sees the positions under a random one of `symmetry_pairs`."""
    there, back = pairs[rng.integers(len(pairs))]
    logits, values = ask(evaluate, there.observation(observations), there.mask(masks))
    return back.mask(logits), values


def symmetry_pairs(game: Game) -> _Pairs:
    """Those of a new game, which hold in all the phases that one call may mix, with inverses."""
    return _symmetry_pairs(KINDS[name_of(type(game))], **game.options)


@functools.lru_cache
def _symmetry_pairs(kind: type[Game], **options: Any) -> _Pairs:
    return [(symmetry, symmetry.inverse()) for symmetry in symmetries(kind(**options))]


def _numbers(name: str, given: Any) -> Array:
    try:
        numbers = np.asarray(given).astype(np.float32, "C", "same_kind", copy=False)
        return np.require(numbers, requirements=["WRITEABLE", "ALIGNED"])
    except (TypeError, ValueError, RuntimeError) as error:
        raise ValueError(f"{name} must be a NumPy array of numbers: {error}") from None


def _named(number: float) -> str:
    return "NaN" if np.isnan(number) else f"{number:g}"
