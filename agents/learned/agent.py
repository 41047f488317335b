"""The agent that plays a network's choice, or searches with it."""

from dataclasses import replace

import numpy as np

from jiumoku.agents.learned.evaluator import NetworkEvaluator, choose_network
from jiumoku.agents.policies import NetworkAgent
from jiumoku.agents.tree.agent import DEFAULT_METHOD, TreeAgent, playing_options
from jiumoku.agents.tree.options import MAX_SIMULATIONS
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.positions import Positions
from jiumoku.envs.support.checks import whole_number

_GAMES_AT_ONCE = 128  # so that a huge batch takes little memory


class LearnedAgent(NetworkAgent):
    """Without `path` it has the shipped network of whichever game it is shown."""

    spec = ""
    """The spec that made it, if one did."""
    _searcher: TreeAgent | None = None
    _is_onnx = False

    def __init__(
        self,
        *,
        path: str | None = None,
        sample: bool = False,
        simulations: int = 0,
        method: str | None = None,
        network: str | None = None,
        solver_nodes: int | None = None,
    ) -> None:
        super().__init__(sample)
        self._own, self._name, self._shipped = choose_network(path, network, self._is_onnx)
        if whole_number("simulations", simulations, 0, MAX_SIMULATIONS):
            method = method or DEFAULT_METHOD
            options = playing_options(self._evaluator, simulations, method, sample)
            if solver_nodes is not None:
                options = replace(options, solver_nodes=solver_nodes)
            self._searcher = TreeAgent(self._evaluator, options)
        elif method is not None or solver_nodes is not None:
            option = "method" if solver_nodes is None else "solver_nodes"
            raise ValueError(f"{option} needs simulations, as in learned:simulations=200")

    @property
    def _evaluator(self) -> NetworkEvaluator:
        return NetworkEvaluator(self._own, self._name, self._shipped)

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        if self._searcher:
            self._searcher.reset(seed)

    def prepare(self, game: Game) -> None:
        """Refuse the wrong game now, rather than at the first move."""
        self._evaluator.for_game(game)
        if self._searcher:
            self._searcher.prepare(game)

    def act(self, game: Game) -> int:
        return self._searcher.act(game) if self._searcher else super().act(game)

    def act_on_positions(self, positions: Positions) -> Array:
        if self._searcher:
            return self._searcher.act_on_positions(positions)
        return super().act_on_positions(positions)

    def act_on_arrays(self, observations: Array, masks: Array, game: Game | None = None) -> Array:
        if self._searcher:
            raise TypeError("a search needs boards: observations do not hold the whole position")
        evaluate = self._evaluator if game is None else self._evaluator.for_game(game)
        actions = masks.argmax(axis=1)  # right already where there is no choice
        choices = np.flatnonzero(masks.sum(axis=1) > 1)
        for games in np.split(choices, range(_GAMES_AT_ONCE, len(choices), _GAMES_AT_ONCE)):
            logits, _ = evaluate(observations[games], masks[games])
            actions[games] = self._choose(np.where(masks[games], logits, -np.inf))
        return np.asarray(actions)


class OnnxAgent(LearnedAgent):
    """The same, for a file of any name that ONNX Runtime plays."""

    _is_onnx = True

    def __init__(
        self,
        *,
        path: str,
        sample: bool = False,
        simulations: int = 0,
        method: str | None = None,
        solver_nodes: int | None = None,
    ) -> None:
        super().__init__(
            path=path,
            sample=sample,
            simulations=simulations,
            method=method,
            solver_nodes=solver_nodes,
        )
