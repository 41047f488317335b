"""An agent plays alike through `act`, as in the arena, and as an environment's opponent."""

import gymnasium
import pytest

from jiumoku import agents
from tests.support import both_games, env_id


@pytest.mark.sweep
@both_games
@pytest.mark.parametrize(
    "spec",
    ["alphabeta:nodes=1500", "alphabeta:depth=3", "greedy", "mcts:simulations=5", "level-14"],
)
def test_the_same_random_stream_gives_the_same_moves(kind, spec):
    env = gymnasium.make(env_id(kind), size=8, opponent=spec, seat=0)
    agent, learner = agents.make(spec), agents.make("greedy:epsilon=0.2", seed=0)
    for seed in range(3):
        env.reset(seed=seed)
        agent.reset()
        agent._stream, game = env._streams.copy(), kind(8)
        while not game.outcome() and len(game.history) < 120:
            game.push(action := learner.act(game))
            env.step(action)
            while not game.outcome() and game.to_play == 1:
                game.push(agent.act(game))
            assert game.history == env.game.history
