"""What a search asks of an evaluator, and the checks on its answers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.kinds import KINDS, name_of
from jiumoku.envs.core.symmetry import symmetries

Evaluator: TypeAlias = Callable[[Array, Array], tuple[Any, Any]]

_ROUNDING = 1e-4


class TrainedEvaluator(ABC):
    """One that knows which games it is for."""

    @abstractmethod
    def search_options(self) -> dict[str, Any]:
        """Those with which it plays by default, where they are not `tree_search`'s."""

    @abstractmethod
    def prepare(self, game: Game) -> None:
        """Refuse any other."""

    @abstractmethod
    def value_scale(self, game: Game) -> float:
        """How far its values differ between actions, where 1 is as expected results do."""


def check_game(evaluate: Evaluator, game: Game) -> None:
    if isinstance(evaluate, TrainedEvaluator):
        evaluate.prepare(game)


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
    answer = evaluate(observations, masks)
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise ValueError(f"the evaluator must return (logits, values), not {type(answer).__name__}")
    logits, values = _numbers("logits", answer[0]), _numbers("values", answer[1])
    if logits.shape != (rows, actions):
        raise ValueError(
            f"the evaluator's logits must have the shape {(rows, actions)}, not {logits.shape}"
        )
    if values.shape not in ((rows,), (rows, 1)):
        raise ValueError(
            f"the evaluator's values must have the shape {(rows,)}, not {values.shape}"
        )
    if not (largest := logits.max()) < np.inf:
        raise ValueError(f"the evaluator returned a logit that is {_named(largest)}")
    if not np.abs(values).max() <= 1 + _ROUNDING:
        worst = _named(values.flat[np.abs(values).argmax()])
        raise ValueError(f"the evaluator's values must be in the range -1 to 1, but one is {worst}")
    return logits, values.reshape(rows)


def turning(evaluate: Evaluator, game: Game, rng: np.random.Generator) -> Evaluator:
    """The same, but for being shown each call's positions under a random symmetry."""
    # A new game's symmetries hold in all its phases, which one call may mix.
    new = KINDS[name_of(type(game))](**game.options)
    pairs = [(it, it.inverse()) for it in symmetries(new)]

    def turned(observations: Array, masks: Array) -> tuple[Array, Array]:
        there, back = pairs[rng.integers(len(pairs))]
        logits, values = ask(evaluate, there.observation(observations), there.mask(masks))
        return back.mask(logits), values

    return turned


def _numbers(name: str, given: Any) -> Array:
    try:
        numbers = np.asarray(given).astype(np.float32, "C", "same_kind", copy=False)
        return np.require(numbers, requirements=["WRITEABLE", "ALIGNED"])
    except (TypeError, ValueError, RuntimeError) as error:
        raise ValueError(
            f"the evaluator's {name} must be a NumPy array of numbers: {error}"
        ) from None


def _named(number: float) -> str:
    return "NaN" if np.isnan(number) else f"{number:g}"
