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
# Playing a position costs a quarter as much as learning from it, and most teach little. So only
# those with the largest advantages, good or bad, are learned from: this many batches, once each.
BATCHES = 4
RATE = 0.08  # of stage 1's
CLIP = 0.2
TRACE_DECAY = 0.8  # GAE's lambda
# A game of Jiu has hundreds of actions, so captures are paid as they happen. The shaping is not
# discounted as the learner is, which makes an early lead worth more than a late one.
GAMMA = {Gomoku: 1.0, Jiu: 0.99}
SHAPING = {Gomoku: {}, Jiu: {"shaping": 0.02}}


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
            **SHAPING[type(empty)],
        )
        self._observations, info = self.envs.reset(seed=int(rng.integers(2**31)))
        self._advance(sample_actions(info["action_mask"], rng))  # compiles, off the clock

    def step(self, progress: float) -> int:
        """Play some steps of every game, and learn from them. Returns the new positions."""
        observations, masks, *columns = self._play()
        surprises = columns[2].abs().cpu().numpy()
        kept = surprises.argsort()[-BATCHES * BATCH_SIZE :]
        for batch in self._rng.permutation(kept).reshape(BATCHES, BATCH_SIZE):
            actions, old, advantages, returns = (column[batch] for column in columns)
            log_probabilities, values = self._learner.policy(observations[batch], masks[batch])
            ratios = (_of_actions(log_probabilities, actions) - old).exp()
            gain = torch.min(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages)
            loss = (values - returns).square() - gain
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

        advantages, later, gamma = torch.empty_like(values), 0.0, GAMMA[type(self._empty)]
        next_values = self._learner.policy(self._observations, self._masks)[1]
        for step in reversed(range(STEPS)):
            target = rewards[step] + gamma * ~ended[step] * (next_values + later)
            advantages[step] = target - values[step]
            next_values, later = values[step], TRACE_DECAY * advantages[step]
        scaled = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        columns = actions, chosen, scaled, values + advantages
        return *map(np.concat, zip(*seen, strict=True)), *map(torch.flatten, columns)

    def _advance(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self._observations, rewards, ended, _, info = self.envs.step(actions)
        if ended.any():
            start = {"reset_mask": ended, "game": random_opening(self._empty, self._rng)}
            self._observations, info = self.envs.reset(options=start)
        self._masks = info["action_mask"]
        return rewards.astype(np.float32), ended


def _of_actions(log_probabilities: torch.Tensor, actions: torch.Tensor) -> torch.Tensor:
    return log_probabilities.gather(1, actions[:, None])[:, 0]
