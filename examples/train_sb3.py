"""Train MaskablePPO against a baseline on the native batch, and evaluate it with masks.

Needs the "sb3" extra. It prints a learning curve as it goes.
"""

import argparse
import os
import time

import torch
from sb3_contrib import MaskablePPO

# The plain evaluate_policy drops the masks, and so forfeits every game.
from sb3_contrib.common.maskable.evaluation import evaluate_policy

from jiumoku import agents
from jiumoku.envs.sb3 import BatchVecEnv, ConvPolicy

GAMMA = 0.99
GAMES = {
    "gomoku": ("jiumoku/Gomoku-v0", {"size": 9}),
    # Weak players seldom finish a game of Jiu, so the quiet limit is decided by counting stones.
    "jiu": ("jiumoku/Jiu-v0", {"size": 6, "quiet_limit": 30, "quiet_result": "count"}),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", choices=GAMES, nargs="?", default="gomoku")
parser.add_argument("--opponent", nargs="+", default=["random", "tactical"], help="a pool")
parser.add_argument("--curriculum", action="store_true", help="climb the ladder instead")
parser.add_argument("--against", nargs="+", default=["random", "tactical"], help="for the tests")
parser.add_argument("--size", type=int, help="of the board (default: 9 for Gomoku, 6 for Jiu)")
parser.add_argument("--seconds", type=float, default=120, help="CPU time for training")
parser.add_argument("--reports", type=int, default=6, help="points on the learning curve")
parser.add_argument("--test-games", type=int, default=500)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--save", type=os.path.expanduser, help="a .zip file for the trained model")
arguments = parser.parse_args()
env_id, rules = GAMES[arguments.game]
rules["size"] = arguments.size or rules["size"]
opponent = agents.Curriculum() if arguments.curriculum else arguments.opponent

torch.set_num_threads(1)  # so small a network gains nothing from more
shaping = {"shaping": 0.1, "shaping_gamma": GAMMA} if arguments.game == "jiu" else {}
envs = BatchVecEnv(env_id, num_envs=64, opponent=opponent, **rules, **shaping)
model = MaskablePPO(
    ConvPolicy,
    envs,
    n_steps=32,
    batch_size=256,
    n_epochs=2,
    learning_rate=2e-3,
    gamma=GAMMA,
    gae_lambda=0.9,
    ent_coef=0.003,
    seed=arguments.seed,
)


def win_rate(rival: str) -> float:
    """Actions are sampled, so that the untrained network scores as random play does."""
    test_envs = BatchVecEnv(env_id, num_envs=50, opponent=rival, **rules)
    test_envs.seed(1_000_000 + 1000 * arguments.seed)
    rewards, _ = evaluate_policy(
        model, test_envs, arguments.test_games, deterministic=False, return_episode_rewards=True
    )
    return sum(reward > 0 for reward in rewards) / len(rewards)


columns = [f"wins_against_{rival}" for rival in arguments.against]
print("cpu_seconds", "steps", *columns, *["level"] * arguments.curriculum, sep=",")
spent = 0.0
for report in range(arguments.reports + 1):
    while spent < arguments.seconds * report / arguments.reports:
        start = time.process_time()
        model.learn(model.n_steps * envs.num_envs, reset_num_timesteps=False)
        spent += time.process_time() - start
    rates = [f"{win_rate(rival):g}" for rival in arguments.against]
    level = [opponent.level] if arguments.curriculum else []
    print(f"{spent:.0f}", model.num_timesteps, *rates, *level, sep=",", flush=True)

if arguments.save:
    model.save(arguments.save)
