"""Train RLlib's PPO with action masks, in this process, on local workers or on a Ray cluster.

Needs the "rllib" extra, on every machine of a cluster.
"""

import argparse

import ray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec

from jiumoku.envs.rllib import ConvModule, RLlibEnv

GAMES = {
    "gomoku": {"id": "jiumoku/Gomoku-v0", "size": 9},
    "jiu": {"id": "jiumoku/Jiu-v0", "size": 6, "quiet_limit": 30, "quiet_result": "count"},
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", choices=GAMES, nargs="?", default="gomoku")
parser.add_argument("--opponent", default="random")
parser.add_argument("--iterations", type=int, default=20)
parser.add_argument("--steps", type=int, default=2048, help="in each iteration")
parser.add_argument("--workers", type=int, default=0, help="processes that play games")
parser.add_argument("--address", help='a Ray cluster, such as "auto"; by default a local one')
arguments = parser.parse_args()

if arguments.address:
    ray.init(arguments.address)
else:
    ray.init("local", include_dashboard=False)

config = (
    PPOConfig()
    .environment(
        RLlibEnv,
        env_config=GAMES[arguments.game] | {"opponent": arguments.opponent},
        disable_env_checking=True,  # the check ignores masks, and would forfeit a game
    )
    .env_runners(num_env_runners=arguments.workers, num_envs_per_env_runner=32)
    .rl_module(rl_module_spec=RLModuleSpec(ConvModule))
    .training(
        train_batch_size_per_learner=arguments.steps,
        minibatch_size=256,
        num_epochs=2,
        lr=2e-3,
        lambda_=0.9,
        grad_clip=0.5,
        vf_loss_coeff=0.5,
        use_kl_loss=False,
    )
    .debugging(seed=0)
)
algorithm = config.build_algo()
for iteration in range(1, arguments.iterations + 1):
    games = algorithm.train()["env_runners"]
    reward, length = (games.get(f"episode_{key}_mean", float("nan")) for key in ("return", "len"))
    print(f"iteration {iteration}: mean reward {reward:+.2f}, mean length {length:.1f}", flush=True)
algorithm.stop()
ray.shutdown()
