"""Train OpenSpiel's A2C by self-play. It needs the `openspiel` and `train` extras."""

import argparse

import numpy as np
import pyspiel
import torch
from open_spiel.python import rl_environment
from open_spiel.python.bots.policy import PolicyBot
from open_spiel.python.pytorch.policy_gradient import PolicyGradient
from open_spiel.python.rl_agent_policy import JointRLAgentPolicy

import jiumoku.envs.openspiel  # noqa: F401  registers the games
from jiumoku import agents, arena

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--episodes", type=int, default=3000, help="of training")
parser.add_argument("--games", type=int, default=200, help="against random, before and after")
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()

np.random.seed(arguments.seed)  # which the learners draw from
torch.manual_seed(arguments.seed)
game = pyspiel.load_game("jiumoku_gomoku", {"size": 6})
learners = {
    seat: PolicyGradient(
        seat,
        game.observation_tensor_size(),
        game.num_distinct_actions(),
        batch_size=64,
        critic_learning_rate=0.001,
        pi_learning_rate=0.001,
        num_critic_before_pi=1,
        optimizer_str="adam",
    )
    for seat in (0, 1)
}


def a2c(game, player, seed):
    policy = JointRLAgentPolicy(game, learners, use_observation=True)
    return PolicyBot(player, np.random.RandomState(seed), policy)


def show_score(when):
    player = agents.from_openspiel(a2c)
    results = arena.match("gomoku:size=6", player, "random", games=arguments.games, jobs=1)
    forfeits = sum(rating.forfeits for rating in results.ratings())
    print(f"{when} it scores {results.score().score:.1%} against random, with {forfeits} forfeits.")


show_score("Untrained,")
env = rl_environment.Environment(game)
for _ in range(arguments.episodes):
    step = env.reset()
    while not step.last():
        # Always ask whose action it is: a seat of Jiu acts several times running.
        step = env.step([learners[step.current_player()].step(step).action])
    for learner in learners.values():
        learner.step(step)  # tells it the result
show_score("Trained,")
