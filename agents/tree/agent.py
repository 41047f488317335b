"""An evaluator with tree search, as a player."""

from dataclasses import fields, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from jiumoku.agents.tree.evaluators import (
    Evaluator,
    TrainedEvaluator,
    ask,
    check_evaluator,
    for_game,
)
from jiumoku.agents.tree.forest import Forest, generator, most_positions
from jiumoku.agents.tree.options import METHODS, Options
from jiumoku.agents.tree.results import SearchResult
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game, check_live
from jiumoku.envs.core.players import Agent, ArrayPlayer, BatchPlayer
from jiumoku.envs.core.positions import Positions
from jiumoku.envs.support.checks import flag, one_of, whole_number

Auto: TypeAlias = Literal["auto"]

DEFAULT_METHOD = "puct"
_LEAVES_ON_A_CPU = 4  # our own inference gains nothing from more, and the search loses by them


class TreeAgent(BatchPlayer):
    """Through `act` it keeps the subtree of the position that it is shown next."""

    def __init__(self, evaluate: Evaluator, options: Options) -> None:
        self.evaluate, self._options = evaluate, options
        self.name = f"{_name_of(evaluate)}:simulations={options.simulations}"
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        self._rng = generator(seed)
        self._forest: Forest | None = None
        self.last_search: SearchResult | None = None

    def prepare(self, game: Game) -> None:
        """Compile the search off the clock, and let an evaluator that can refuse a game do so."""
        for_game(self.evaluate, game)
        Forest(Positions([game])[:0], self._options).compile()

    def act(self, game: Game) -> int:
        check_live(game)
        if len(legal := game.legal_actions()) == 1:
            return legal[0]
        kept, self._forest = self._forest, None  # a search that is interrupted leaves half a tree
        forest = Forest(Positions([game]), self._options, kept)
        self.last_search = forest.search(self.evaluate, self._rng)
        self._forest = forest
        return int(self.last_search.actions[0])

    def act_on_positions(self, positions: Positions) -> Array:
        masks = positions.action_masks()
        actions, choices = masks.argmax(axis=1), np.flatnonzero(masks.sum(axis=1) > 1)
        at_once = max(1, most_positions(positions._blank, self._options))
        for start in range(0, len(choices), at_once):
            games = choices[start : start + at_once]
            forest = Forest(positions[games], self._options)
            actions[games] = forest.search(self.evaluate, self._rng).actions
        return np.asarray(actions)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_forest": None}


class LikeliestAgent(ArrayPlayer):
    """An evaluator with no search."""

    def __init__(self, evaluate: Evaluator) -> None:
        self.evaluate, self.name = evaluate, _name_of(evaluate)

    def reset(self, seed: int | None = None) -> None:
        """It keeps nothing."""

    def prepare(self, game: Game) -> None:
        for_game(self.evaluate, game)

    def act_on_arrays(self, observations: Array, masks: Array, game: Game | None = None) -> Array:
        evaluate = self.evaluate if game is None else for_game(self.evaluate, game)
        is_legal = masks != 0
        logits = np.nan_to_num(ask(evaluate, observations, masks)[0])
        return np.asarray(np.where(is_legal, logits, -np.inf).argmax(axis=1))


def _name_of(evaluate: Evaluator) -> str:
    return getattr(evaluate, "__name__", type(evaluate).__name__)


def playing_options(evaluate: Evaluator, simulations: int, method: str, sample: bool) -> Options:
    """A player does its best, with no noise, unless it is asked to sample."""
    options = Options(simulations, method, noise=0)
    if flag("sample", sample):
        varied: dict[str, Any] = {"noise": None} if options.is_gumbel else {"temperature": 1}
        options = replace(options, **varied)
    if isinstance(evaluate, TrainedEvaluator):
        leaves = min(_LEAVES_ON_A_CPU, options.leaves_a_tree(1))
        options = replace(options, leaves=leaves, **evaluate.search_options())
    return options


def from_network(
    evaluate: Evaluator,
    simulations: int = 200,
    *,
    method: str = DEFAULT_METHOD,
    sample: bool = False,
    noise: float | Auto | None = "auto",
    temperature: float | Auto = "auto",
    considered: int | Auto = "auto",
    exploration: float | Auto | None = "auto",
    leaves: int | Auto | None = "auto",
    threads: int | Auto | None = "auto",
    solver_nodes: int | Auto | None = "auto",
    symmetries: bool | Auto = "auto",
) -> Agent:
    """An agent that searches with an evaluator for each action.

    In one game it reuses the next position's subtree, unless that holds more than eight searches'
    nodes. As a batch's opponent it searches all the waiting games together, and keeps nothing.

    The options from `noise` on are those of `tree_search`, and "auto" is their default there, with
    these exceptions. A player has no noise or temperature unless it samples. An evaluator from
    `load_network` has at most 4 `leaves`, and the `solver_nodes` and `symmetries` of its file.

    Args:
        evaluate: from observations (n, planes, rows, columns) and masks (n, actions) to logits
            (n, actions) and values (n,). A value is for the seat that acts, from -1 to 1.
        simulations: for each action. With 0 it plays the likeliest, and takes no other options.
        method: "puct" or "gumbel".
        sample: vary the actions: by PUCT's temperature of 1, or by Gumbel search's noise.
    """
    check_evaluator(evaluate)
    one_of("method", method, METHODS)
    choices = noise, temperature, considered, exploration, leaves, threads, solver_nodes, symmetries
    named = zip(fields(Options)[2:], choices, strict=True)
    given: dict[str, Any] = {field.name: choice for field, choice in named if choice != "auto"}
    if whole_number("simulations", simulations, 0) == 0:
        if sample or given:
            raise ValueError("with no simulations there is no search to give options to")
        return LikeliestAgent(evaluate)
    options = playing_options(evaluate, simulations, method, sample)
    return TreeAgent(evaluate, replace(options, **given))
