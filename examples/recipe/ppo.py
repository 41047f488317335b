"""Stage 2: masked PPO on the native batch, against a pool of opponents."""

from typing import Any

import gymnasium
import numpy as np
import torch
from learner import Learner, draw, tensor
from openings import random_opening

from jiumoku.envs import Game, Gomoku, Jiu, sample_actions

GAMES_AT_ONCE = 128
STEPS = 32
BATCH_SIZE = 256
BATCHES = 4
RATE = 0.08  # of stage 1's
CLIP = 0.2
TRACE_DECAY = 0.8  # GAE's lambda
# A game of Jiu has hundreds of actions, so each stone won or lost is paid for as well as the
# result. The environment's own shaping would take all of that back at the end of the game.
STONE_REWARD = {Gomoku: 0.0, Jiu: 0.02}
GAMMA = {Gomoku: 1.0, Jiu: 0.99}


class Ppo:
    def __init__(
        self, empty: Game, learner: Learner, opponents: list[Any], rng: np.random.Generator
    ) -> None:
        self._empty, self._learner, self._rng = empty, learner, rng
        self.envs = gymnasium.make_vec(
            f"jiumoku/{type(empty).__name__}-v0",
            GAMES_AT_ONCE,
            opponent=opponents,
            autoreset_mode="Disabled",  # so that each game can be given an opening
            **empty.options,
        )
        self._observations, info = self.envs.reset(seed=int(rng.integers(2**31)))
        self._advance(sample_actions(info["action_mask"], rng))  # compiles, off the clock

    def step(self, progress: float) -> int:
        """Play some steps of every game, and learn from them. Returns the new positions."""
        observations, masks, *columns = self._play()
        batches, weights = draw_batches(columns[2].cpu().numpy(), self._rng)
        for batch, weight in zip(batches, tensor(weights), strict=True):
            actions, old, advantages, returns = (column[batch] for column in columns)
            log_probabilities, values = self._learner.policy(observations[batch], masks[batch])
            ratios = (_of_actions(log_probabilities, actions) - old).exp()
            gain = torch.min(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages)
            loss = weight * ((values - returns).square() - gain)
            self._learner.descend(loss.mean(), rate=RATE * (1 - progress))
        return len(masks)

    @torch.no_grad()
    def _play(self) -> tuple[Any, ...]:
        """Observations, masks, actions, their log-probabilities, advantages and returns."""
        seen, steps = [], []
        for _ in range(STEPS):
            seen.append((self._observations, self._masks))
            log_probabilities, values = self._learner.policy(*seen[-1])
            actions = draw(log_probabilities)
            rewards, ended = map(tensor, self._advance(actions.cpu().numpy()))
            steps.append((actions, _of_actions(log_probabilities, actions), values, rewards, ended))
        actions, chosen, values, rewards, ended = map(torch.stack, zip(*steps, strict=True))

        last = self._learner.policy(self._observations, self._masks)[1]
        advantages = estimate_advantages(rewards, ended, values, last, GAMMA[type(self._empty)])
        scaled = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        columns = actions, chosen, scaled, values + advantages
        return *map(np.concat, zip(*seen, strict=True)), *map(torch.flatten, columns)

    def _advance(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        before = _lead(self._observations)
        self._observations, rewards, ended, _, info = self.envs.step(actions)
        rewards = rewards + STONE_REWARD[type(self._empty)] * (_lead(self._observations) - before)
        if ended.any():
            start = {"reset_mask": ended, "game": random_opening(self._empty, self._rng)}
            self._observations, info = self.envs.reset(options=start)
        self._masks = info["action_mask"]
        return rewards.astype(np.float32), ended


def estimate_advantages(
    rewards: torch.Tensor,
    ended: torch.Tensor,
    values: torch.Tensor,
    last: torch.Tensor,
    gamma: float,
) -> torch.Tensor:
    """GAE, over (steps, games). `last` has the values of the positions after the last step."""
    advantages, ahead = torch.empty_like(values), last
    for step in reversed(range(len(values))):
        advantages[step] = rewards[step] + gamma * ~ended[step] * ahead - values[step]
        ahead = values[step] + TRACE_DECAY * advantages[step]
    return advantages


def draw_batches(advantages: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Positions to learn from, and their weights.

    Playing a position costs far less than learning from it, and most teach little. So each is
    drawn in proportion to its advantage, good or bad, and weighted to undo the bias.
    """
    odds = np.abs(advantages).astype(float) + 0.05
    batches = rng.choice(len(odds), (BATCHES, BATCH_SIZE), p=odds / odds.sum())
    return batches, (odds.mean() / odds[batches]).astype(np.float32)


def _lead(observations: np.ndarray) -> np.ndarray:
    return observations[:, 0].sum((1, 2)) - observations[:, 1].sum((1, 2))


def _of_actions(log_probabilities: torch.Tensor, actions: torch.Tensor) -> torch.Tensor:
    return log_probabilities.gather(1, actions[:, None])[:, 0]
