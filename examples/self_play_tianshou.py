"""Tianshou's DQN learns both seats with one network, by self-play in the turn-based environment.

Needs the "tianshou" extra. The network reads the hint planes, and in Jiu captures are rewarded.
"""

import argparse
from pathlib import Path

import numpy as np
import pettingzoo
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.utils.torch_utils import policy_within_training_step

from jiumoku import agents, arena
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.network import ConvNetwork

# The board, the discount for each action, and any other options of the environment. With no
# shaping_gamma, the shaping is a plain reward of 0.05 a stone, which the game's end takes back.
GAMES = {
    "gomoku": (Gomoku(size=9), 0.8, {}),
    "jiu": (Jiu(size=6), 0.9, {"shaping": 0.05, "max_cycles": 80}),
}
ENVS, STEPS_A_ROUND, UPDATES_A_ROUND, BATCH = 64, 256, 8, 64


class QNetwork(torch.nn.Module):
    """Each action's value for the seat to act: the position's value plus the action's advantage."""

    def __init__(self, board: Gomoku | Jiu) -> None:
        super().__init__()
        self.board = board
        shape = agents.with_hints(board, board.observation()[None]).shape[1:]
        self.network = ConvNetwork(shape, board.action_count, channels=32, layers=3)

    def forward(self, planes: np.ndarray, state=None, info=None) -> tuple[torch.Tensor, None]:
        advantages, value = self.network(torch.from_numpy(agents.with_hints(self.board, planes)))
        return value + advantages, None


class MoversReward(PettingZooEnv):
    """Tianshou's wrapper, with the reward of the seat that acted in the place of both seats'."""

    def step(self, action):
        mover = self.env.agent_selection
        observation, _, terminated, truncated, info = super().step(action)
        return observation, self.env.rewards[mover], terminated, truncated, info


class NegamaxDQN(DQN):
    """DQN for two seats, of which one wins what the other loses.

    Tianshou's `MultiAgentOffPolicyAlgorithm` takes the next position's value for the mover's own,
    whoever is to act there, and never shows a loser its loss. Here that value is negated if the
    turn has passed, which in Jiu it often has not. So the winning move's +1 is the loser's -1.
    """

    def _preprocess_batch(self, batch, buffer, indices):
        sign = np.where(batch.obs_next.agent_id == batch.obs.agent_id, 1, -1)
        with torch.no_grad():
            next_value = self._target_q(buffer, indices).numpy()
        # A truncated game could have gone on, so its last position keeps its value.
        batch.returns = batch.rew + self.gamma * sign * next_value * ~batch.terminated
        return batch


def train(board: Gomoku | Jiu, gamma: float, options: dict, steps: int, seed: int) -> ConvNetwork:
    def make_env() -> MoversReward:
        name = f"jiumoku/{type(board).__name__}-v0"
        common = {"size": board.size, "fixed_info": True, "on_illegal": "raise"}
        return MoversReward(pettingzoo.make("aec", name, **common, **options))

    np.random.seed(seed)
    torch.manual_seed(seed)
    envs, model = DummyVectorEnv([make_env] * ENVS), QNetwork(board)
    policy = DiscreteQLearningPolicy(model=model, action_space=envs.action_space[0])
    optimizer = AdamOptimizerFactory(lr=1e-3)
    dqn = NegamaxDQN(
        policy=policy, optim=optimizer, gamma=gamma, target_update_freq=50, is_double=False
    )
    buffer = VectorReplayBuffer(50_000, ENVS, random_seed=seed)
    collector = Collector(dqn, envs, buffer, exploration_noise=True)
    collector.reset()

    # Tianshou's own trainer would search the whole buffer for NaN after each round.
    with policy_within_training_step(policy):
        for step in range(0, steps, STEPS_A_ROUND):
            policy.set_eps_training(max(0.15, 1 - 5 * step / steps))
            collector.collect(n_step=STEPS_A_ROUND)
            losses = [dqn.update(buffer, BATCH).loss for _ in range(UPDATES_A_ROUND)]
            if step % (50 * STEPS_A_ROUND) == 0:
                games = collector.collect_episode
                print(f"step {step:,}: {games:,} games, loss {np.mean(losses):.4f}", flush=True)
    return model.network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=GAMES, nargs="?", default="gomoku")
    parser.add_argument("--steps", type=int, default=80_000, help="of training")
    parser.add_argument("--games", type=int, default=200, help="against random, and in the rating")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="tianshou", help="a folder, for GAME.npz")
    given = parser.parse_args()
    board, gamma, options = GAMES[given.game]
    file = Path(given.out).expanduser() / f"{given.game}.npz"
    file.parent.mkdir(parents=True, exist_ok=True)

    torch.set_num_threads(1)  # so small a network gains nothing from more
    agents.save_network(file, board, train(board, gamma, options, given.steps, given.seed))

    player = f"learned:path='{file}'"  # it plays the greatest advantage, as the DQN does
    score = arena.match(board, player, "random", games=given.games, seed=given.seed).score()
    print(f"Against random: {score.score:.1%} in {score.distinct_games} distinct games")
    print(f"Wins, draws and losses in each seat: {score.by_seat}")
    rating = arena.rate(board, player, games=given.games, seed=given.seed)
    low, high = (elo and round(elo) for elo in (rating.elo_low, rating.elo_high))
    print(f"Elo {rating.elo:.0f} ({low} to {high}), near {rating.level}.", *rating.remarks)
    print("Forfeits:", score.forfeits + score.opponent_forfeits + rating.forfeits)
