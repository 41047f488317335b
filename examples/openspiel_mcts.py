"""OpenSpiel's C++ MCTS as a player for any command. It needs the `openspiel` extra.

jiumoku rate gomoku:size=9 python:target=examples/openspiel_mcts.py:agent
"""

import pyspiel

from jiumoku import agents


def mcts(game, player, seed):
    return pyspiel.MCTSBot(
        game,
        pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=seed),
        uct_c=1.4,
        max_simulations=500,
        max_memory_mb=1000,
        solve=True,
        seed=seed,
        verbose=False,
    )


agent = agents.from_openspiel(mcts)
