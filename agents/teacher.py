"""`score_actions`: what the alpha-beta search makes of every action in a batch of positions."""

import functools
from collections.abc import Iterable
from contextlib import closing

import numpy as np

from jiumoku.agents.evaluating import AlphaBetaAgent
from jiumoku.agents.search.limits import MAX_NODES
from jiumoku.agents.weights import Weights
from jiumoku.envs.adapters.batch.threads import Threads
from jiumoku.envs.compiled.linking import cores
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.positions import Positions, as_positions
from jiumoku.envs.support.checks import whole_number
from jiumoku.envs.support.files import FilePath

DEFAULT_NODES = 2000
_MAX_THREADS = 1024
_NODES_WORTH_A_THREAD = 50_000

_default_agent = functools.cache(AlphaBetaAgent)


def score_actions(
    positions: Positions | Game | Iterable[Game],
    nodes: int = DEFAULT_NODES,
    *,
    weights: Weights | FilePath | None = None,
    threads: int | None = None,
) -> Array:
    """Float32 (positions, actions), from -1 to 1 for the seat that acts; NaN where illegal.

    Scores beyond ±0.98 are forced results, the quickest furthest out, and a win in this turn is 1.
    A position's scores depend on nothing but the position, `nodes` and `weights`.

    Args:
        nodes: for each position, shared by its actions, after a glance at each of them.
        weights: as for `alphabeta`.
        threads: by default, one a core.
    """
    batch, nodes = as_positions(positions), whole_number("nodes", nodes, 1, MAX_NODES)
    count = cores() if threads is None else whole_number("threads", threads, 1, _MAX_THREADS)
    agent = _default_agent() if weights is None else AlphaBetaAgent(weights=weights)
    engine = agent.engine_for(batch.structs)
    scores = np.full((len(batch), batch.blank.action_count), np.nan, np.float32)
    live = np.flatnonzero(~batch.is_over)
    if not len(live):
        return scores
    # Dealt out in turn, as neighbours in a batch often cost alike.
    games = live[np.argsort(np.arange(len(live)) % count, kind="stable")]
    with closing(Threads(count)) as pool:
        least = -(-_NODES_WORTH_A_THREAD // nodes)
        pool.run(engine.score_actions, games, batch.structs, nodes, scores, least=least)
    return scores
