"""RLlib's PPO learns a policy for each seat, by self-play in the turn-based environment.

Needs the "rllib" extra. The networks read the hint planes, and in Jiu captures are rewarded.
"""

import argparse
from pathlib import Path

import pettingzoo
import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env

from jiumoku import agents, arena
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.rllib import ConvModule

# The board, the discount for each of a seat's own actions, and any other options. With no
# shaping_gamma, the shaping is a plain reward of 0.05 a stone, which the game's end takes back.
GAMES = {
    "gomoku": (Gomoku(size=9), 0.8, {}),
    "jiu": (Jiu(size=6), 0.8, {"shaping": 0.05}),
}
SEATS = ["player_0", "player_1"]
STEPS_AN_ITERATION = 2048


def make_env(config: dict) -> PettingZooEnv:
    """RLlib keeps an episode for each seat, and this wrapper shows a seat only its own turns.

    So an action leads to the same seat's next observation, whether that comes at once, as in a Jiu
    chain, or after the other seat's turn, and it earns all that the seat was paid in between. Both
    seats see the end. In the parallel form, the waiting seat would train on ignored actions.
    """
    return PettingZooEnv(pettingzoo.make("aec", **config))


def configure(board: Gomoku | Jiu, gamma: float, options: dict, seed: int) -> PPOConfig:
    register_env("board", make_env)
    game = {"id": f"jiumoku/{type(board).__name__}-v0", "size": board.size, "on_illegal": "raise"}
    network = RLModuleSpec(ConvModule, model_config={"layers": 3, "hints": True})
    return (
        PPOConfig()
        # The check ignores masks, and would play an illegal action.
        .environment("board", env_config=game | options, disable_env_checking=True)
        .env_runners(num_env_runners=0, num_envs_per_env_runner=32)
        .multi_agent(policies=set(SEATS), policy_mapping_fn=lambda seat, *_, **__: seat)
        .rl_module(rl_module_spec=network)
        .training(
            train_batch_size_per_learner=STEPS_AN_ITERATION,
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
        .debugging(seed=seed)
    )


class BySeat:
    """One player for the arena, made of a saved network for each seat."""

    def __init__(self, files: list[Path]) -> None:
        self.players = [agents.make(f"learned:path='{file}'") for file in files]

    def reset(self, seed: int | None = None) -> None:
        for player in self.players:
            player.reset(seed)

    def act(self, game: Gomoku | Jiu) -> int:
        return self.players[game.to_play].act(game)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=GAMES, nargs="?", default="gomoku")
    parser.add_argument("--steps", type=int, default=80_000, help="of training, for both seats")
    parser.add_argument("--games", type=int, default=200, help="against random, and in the rating")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="rllib", help="a folder, for GAME-SEAT.npz")
    given = parser.parse_args()
    board, gamma, options = GAMES[given.game]
    files = [Path(given.out).expanduser() / f"{given.game}-{seat}.npz" for seat in SEATS]
    files[0].parent.mkdir(parents=True, exist_ok=True)

    torch.set_num_threads(1)  # so small a network gains nothing from more
    ray.init("local", num_cpus=1, include_dashboard=False)
    algorithm = configure(board, gamma, options, given.seed).build_algo()
    for step in range(0, given.steps, STEPS_AN_ITERATION):
        learners = algorithm.train()["learners"]
        entropies = " and ".join(f"{learners[seat]['entropy']:.2f}" for seat in SEATS)
        print(
            f"step {step + STEPS_AN_ITERATION:,}: the seats' entropies are {entropies}", flush=True
        )
    for seat, file in zip(SEATS, files, strict=True):
        agents.save_network(file, board, algorithm.get_module(seat).network)
    algorithm.stop()
    ray.shutdown()

    player = BySeat(files)
    score = arena.match(board, player, "random", games=given.games, seed=given.seed).score()
    print(f"Against random: {score.score:.1%} in {score.distinct_games} distinct games")
    print(f"Wins, draws and losses in each seat: {score.by_seat}")
    rating = arena.rate(board, player, games=given.games, seed=given.seed)
    low, high = (elo and round(elo) for elo in (rating.elo_low, rating.elo_high))
    print(f"Elo {rating.elo:.0f} ({low} to {high}), near {rating.level}.", *rating.remarks)
    print("Forfeits:", score.forfeits + score.opponent_forfeits + rating.forfeits)
