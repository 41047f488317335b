"""Play whole games of Gomoku and Jiu against the alpha-beta search, through both APIs."""

import gymnasium
import numpy as np
import pettingzoo

from jiumoku import agents
from jiumoku.envs import Game, Outcome  # importing jiumoku.envs registers the environment ids

OPPONENT = "alphabeta:nodes=2000"
rng = np.random.default_rng(0)


def my_policy(observation: np.ndarray, action_mask: np.ndarray) -> int:
    """Your agent goes here. This one picks any legal action."""
    return int(rng.choice(np.flatnonzero(action_mask)))


def show(game: Game, outcome: Outcome, reward: float) -> None:
    captures = [turn for turn in game.turns() if "TC" in turn or "FC" in turn]
    if captures:  # TC lists the stones that were jumped, and FC those taken for closing a square
        print(f"{len(captures)} turns captured stones. The largest: {max(captures, key=len)}")
    print(f"{game}\n{outcome}; my reward is {reward:+.0f}\n")


def play_with_gymnasium(env_id: str, **options: bool) -> None:
    """The opponent is part of the environment."""
    env = gymnasium.make(env_id, opponent=OPPONENT, seat=0, **options)
    observation, info = env.reset(seed=0)
    terminated = False
    while not terminated:
        action = my_policy(observation, info["action_mask"])
        observation, reward, terminated, _, info = env.step(action)
    show(env.unwrapped.game, info["outcome"], reward)


def play_with_pettingzoo(env_id: str, **options: bool) -> None:
    """The loop acts for both seats."""
    env = pettingzoo.make("aec", env_id, **options)
    opponent = agents.make(OPPONENT, seed=0)
    env.reset(seed=0)
    rewards = {}
    for player in env.agent_iter():
        seen, rewards[player], terminated, _, info = env.last()
        if terminated:
            env.step(None)
        elif player == "player_1":
            env.step(my_policy(seen["observation"], seen["action_mask"]))
        else:
            env.step(opponent.act(env.unwrapped.game))
    show(env.unwrapped.game, info["outcome"], rewards["player_1"])


# Jiu starts from a random layout: left to place its own stones, the search would wall a random
# player in before the battle.
for env_id, options in {"jiumoku/Gomoku-v0": {}, "jiumoku/Jiu-v0": {"skip_layout": True}}.items():
    print(f"{env_id} with Gymnasium: random (seat 0) against {OPPONENT}", flush=True)
    play_with_gymnasium(env_id, **options)
    print(f"{env_id} with PettingZoo: {OPPONENT} against random (seat 1)", flush=True)
    play_with_pettingzoo(env_id, **options)
