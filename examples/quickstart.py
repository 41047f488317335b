"""Play whole games of Gomoku and Jiu against the alpha-beta search, through both APIs."""

import gymnasium
import numpy as np
import pettingzoo

import jiumoku.envs  # noqa: F401  (registers the environment ids)
from jiumoku import agents

OPPONENT = "alphabeta:nodes=2000"
rng = np.random.default_rng(0)


def my_policy(observation: np.ndarray, action_mask: np.ndarray) -> int:
    """Your agent goes here. This one picks any legal action."""
    return int(rng.choice(np.flatnonzero(action_mask)))


def play_with_gymnasium(env_id: str) -> None:
    """The opponent is part of the environment."""
    env = gymnasium.make(env_id, opponent=OPPONENT, seat=0, render_mode="ansi")
    observation, info = env.reset(seed=0)
    terminated = False
    while not terminated:
        action = my_policy(observation, info["action_mask"])
        observation, reward, terminated, _, info = env.step(action)
    print(env.render())
    print(f"{info['outcome']}; my reward is {reward:+.0f}\n")


def play_with_pettingzoo(env_id: str) -> None:
    """The loop acts for both seats."""
    env = pettingzoo.make("aec", env_id, render_mode="ansi")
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
    print(env.render())
    print(f"{info['outcome']}; my reward is {rewards['player_1']:+.0f}\n")


for env_id in ("jiumoku/Gomoku-v0", "jiumoku/Jiu-v0"):
    print(f"{env_id} with Gymnasium: random (seat 0) against {OPPONENT}", flush=True)
    play_with_gymnasium(env_id)
    print(f"{env_id} with PettingZoo: {OPPONENT} against random (seat 1)", flush=True)
    play_with_pettingzoo(env_id)
