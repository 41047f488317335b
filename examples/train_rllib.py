"""Train RLlib's PPO on the mixed curriculum: in this process, on local workers or on a Ray cluster.

Needs the "rllib" extra, on every machine of a cluster.
"""

import argparse

import ray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec

from jiumoku import agents
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.rllib import ConvModule, RLlibEnv

# The board, the discount, and any other options of the environment.
GAMES = {
    "gomoku": (Gomoku(size=9), 0.8, {}),
    "jiu": (Jiu(size=6), 0.99, {"shaping": 0.1, "shaping_gamma": 0.99}),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", choices=GAMES, nargs="?", default="gomoku")
parser.add_argument("--opponent", help="a spec, instead of the curriculum")
parser.add_argument("--iterations", type=int, default=100)
parser.add_argument("--steps", type=int, default=2048, help="in each iteration")
parser.add_argument("--workers", type=int, default=0, help="processes that play games")
parser.add_argument("--address", help='a Ray cluster, such as "auto"; by default a local one')
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--save", help="a .npz file, which learned:path=FILE plays")
arguments = parser.parse_args()
board, gamma, options = GAMES[arguments.game]

if arguments.address:
    ray.init(arguments.address)
else:
    ray.init("local", include_dashboard=False)

# The environments of a process share this object. By default each would climb alone.
opponent = arguments.opponent or agents.MixedCurriculum()
config = (
    PPOConfig()
    .environment(
        RLlibEnv,
        env_config={"id": f"jiumoku/{type(board).__name__}Curriculum-v0", "opponent": opponent}
        | options,
        disable_env_checking=True,  # the check ignores masks, and would forfeit a game
    )
    .env_runners(num_env_runners=arguments.workers, num_envs_per_env_runner=32)
    .rl_module(rl_module_spec=RLModuleSpec(ConvModule))
    .training(
        train_batch_size_per_learner=arguments.steps,
        minibatch_size=128,
        num_epochs=2,
        lr=2e-3,
        gamma=gamma,
        lambda_=0.8,
        entropy_coeff=0.01,
        grad_clip=0.5,
        vf_loss_coeff=0.5,
        use_kl_loss=False,
    )
    .debugging(seed=arguments.seed)
)
algorithm = config.build_algo()


def level_of(runner) -> int:
    return runner.env.unwrapped.envs[0].unwrapped.get_opponent().level


for iteration in range(1, arguments.iterations + 1):
    games = algorithm.train()["env_runners"]
    reward, length = (games.get(f"episode_{key}_mean", float("nan")) for key in ("return", "len"))
    line = f"iteration {iteration}: mean reward {reward:+.2f}, mean length {length:.1f}"
    if not arguments.opponent:  # the reward stays level as the opponents get stronger
        runners = algorithm.env_runner_group
        levels = runners.foreach_env_runner(level_of, local_env_runner=not arguments.workers)
        line += f", level {max(levels)}"
    print(line, flush=True)
if arguments.save:
    agents.save_network(arguments.save, board, algorithm.get_module().network)
algorithm.stop()
ray.shutdown()
