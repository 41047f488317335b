"""Train MaskablePPO on the mixed curriculum with a league, and test it in the ordinary game.

Needs the "sb3" extra. It prints a learning curve as it goes.
"""

import argparse
import os
import time

import torch
from sb3_contrib import MaskablePPO

# The plain evaluate_policy drops the masks, and so forfeits every game.
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.utils import ConstantSchedule

from jiumoku import agents
from jiumoku.arena.sb3 import CurriculumCallback, LeagueCallback
from jiumoku.envs.sb3 import BatchVecEnv, ConvPolicy, LinePolicy

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", choices=["gomoku", "jiu"], nargs="?", default="gomoku")
parser.add_argument("--opponent", nargs="+", help="a fixed pool instead, with no league")
parser.add_argument("--curriculum", action="store_true", help="climb the ladder alone instead")
parser.add_argument("--conv", action="store_true", help="ConvPolicy, which Jiu always has")
parser.add_argument("--against", nargs="+", default=["level-8", "level-11"], help="for the tests")
parser.add_argument("--size", type=int, help="of the board (default: 9 for Gomoku, 6 for Jiu)")
parser.add_argument("--steps", type=int, default=700_000, help="of training")
parser.add_argument("--seconds", type=float, help="CPU time for training, in place of --steps")
parser.add_argument("--reports", type=int, default=3, help="points on the learning curve")
parser.add_argument("--test-games", type=int, default=200)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--save", type=os.path.expanduser, help="a .zip file for the trained model")
arguments = parser.parse_args()

if arguments.game == "gomoku":
    # A threat is answered at once or never, so a short horizon loses little and cuts the noise.
    name, size, gamma, entropy, shaping = "Gomoku", 9, 0.85, 0.01, {}
    policy, network, rate = (ConvPolicy, {}, 3e-3) if arguments.conv else (LinePolicy, {}, 5e-3)
else:
    # A side that is ahead wins sooner or later, so only a short horizon pays it to close a square.
    name, size, gamma, entropy = "Jiu", 6, 0.9, 0.02
    shaping = {"shaping": 0.05, "shaping_gamma": gamma}
    policy, network, rate = ConvPolicy, {"layers": 3, "hints": True}, 3e-3
size = arguments.size or size

if arguments.curriculum:
    opponent, callbacks = agents.Curriculum(), []
elif arguments.opponent:
    opponent, callbacks = arguments.opponent, []
else:
    opponent, callbacks = agents.MixedCurriculum(), [CurriculumCallback(), LeagueCallback()]

torch.set_num_threads(1)  # so small a network gains nothing from more
envs = BatchVecEnv(f"jiumoku/{name}Curriculum-v0", 128, opponent=opponent, size=size, **shaping)
model = MaskablePPO(
    policy,
    envs,
    n_steps=16,
    batch_size=256,
    n_epochs=1,
    learning_rate=rate,
    gamma=gamma,
    gae_lambda=0.8,
    ent_coef=entropy,
    policy_kwargs=network,
    seed=arguments.seed,
)


def win_rate(rival: str) -> float:
    """Actions are sampled, so that the untrained network scores as random play does."""
    test_envs = BatchVecEnv(f"jiumoku/{name}-v0", num_envs=50, opponent=rival, size=size)
    test_envs.seed(1_000_000 + 1000 * arguments.seed)
    rewards, _ = evaluate_policy(
        model, test_envs, arguments.test_games, deterministic=False, return_episode_rewards=True
    )
    return sum(reward > 0 for reward in rewards) / len(rewards)


has_level = hasattr(opponent, "level")
columns = [f"wins_against_{rival}" for rival in arguments.against]
print("cpu_seconds", "steps", *columns, *["level"] * has_level, sep=",")
budget, spent, done = arguments.seconds or arguments.steps, 0.0, 0.0
for report in range(arguments.reports + 1):
    while report and done < report / arguments.reports:
        start = time.process_time()
        model.lr_schedule = ConstantSchedule(rate * (1 - done))
        model.learn(model.n_steps * envs.num_envs, callbacks, reset_num_timesteps=False)
        spent += time.process_time() - start
        done = (spent if arguments.seconds else model.num_timesteps) / budget
    rates = [f"{win_rate(rival):g}" for rival in arguments.against]
    level = [opponent.level] if has_level else []
    print(f"{spent:.0f}", model.num_timesteps, *rates, *level, sep=",", flush=True)

if arguments.save:
    model.save(arguments.save)
