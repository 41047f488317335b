"""`tree_search`: Gumbel search or PUCT over a batch of positions."""

from collections.abc import Iterable

import numpy as np

from jiumoku.agents.tree.evaluators import Evaluator, check_evaluator
from jiumoku.agents.tree.forest import Forest
from jiumoku.agents.tree.options import Options
from jiumoku.agents.tree.results import SearchResult
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.positions import Positions, as_positions
from jiumoku.envs.support.checks import whole_number


def tree_search(
    positions: Positions | Game | Iterable[Game],
    evaluate: Evaluator,
    simulations: int = 200,
    *,
    method: str = "gumbel",
    seed: int | np.random.Generator | None = None,
    noise: float | None = None,
    temperature: float = 0.0,
    considered: int = 16,
    exploration: float | None = None,
    leaves: int | None = None,
    threads: int | None = None,
    solver_nodes: int | None = 0,
    symmetries: bool = False,
) -> SearchResult:
    """Search every position, which is left as it is.

    Args:
        evaluate: from observations (n, planes, rows, columns) and masks (n, actions) to logits
            (n, actions) and values (n,). A value is for the seat that acts, from -1 to 1.
        method: "gumbel" or "puct".
        noise: the scale of the Gumbel noise (1), or the share of Dirichlet noise in the root's
            prior (0.25). With 0 the search plays its best.
        temperature: PUCT draws its action by `visits ** (1 / temperature)`; 0 takes the most.
        considered: the actions that Gumbel search samples at the root.
        exploration: PUCT's constant: 1.5, or less for a loaded network that counts stones.
        leaves: the most that one tree adds to an evaluator call. By default it is 16 for a single
            position, and falls to 1 as the batch grows to 128.
        threads: by default, one a core. The result does not depend on it.
        solver_nodes: that the solver may spend on each leaf, in search of a win for its mover.
            None is what suits the game.
        symmetries: show the evaluator each call's positions turned or reflected at random.
    """
    check_evaluator(evaluate)
    choices = noise, temperature, considered, exploration, leaves, threads, solver_nodes, symmetries
    options = Options(simulations, method, *choices)
    return Forest(as_positions(positions), options).search(evaluate, generator(seed))


def generator(seed: int | np.random.Generator | None) -> np.random.Generator:
    if seed is None or isinstance(seed, np.random.Generator):
        return np.random.default_rng(seed)
    return np.random.default_rng(whole_number("seed", seed, 0))
