"""Stage 1: learn the search's choice and score, in games that the learner helps to play."""

import numpy as np
import torch
from learner import Learner, tensor
from openings import random_opening

from jiumoku import agents
from jiumoku.envs import Game, Gomoku, Jiu, sample_actions, symmetries

GAMES_AT_ONCE = 48
BATCH_SIZE = 96  # so each example is used about twice
MEMORY = 50_000
WEIGHT_DECAY = 0.05
# The learner takes this share of the actions, so that it is taught how to get out of its own
# mistakes (DAgger).
LEARNER_SHARE = 0.25
# Each seat draws one of these chances of a random action, so that weak opponents are met too.
BLUNDER_RATES = (0, 0, 0, 0, 0.02, 0.02, 0.1, 0.8)
# The search's score for a lead that is worth a value of tanh(1).
CLEAR_LEAD = {Gomoku: 400, Jiu: 2000}


class Lesson:
    """One game, and the search that says what it would do at every action."""

    def __init__(self, empty: Game, nodes: int, rng: np.random.Generator) -> None:
        self._empty, self._rng = empty, rng
        spec = f"alphabeta:nodes={nodes},weights=fitted,keep_table=true"
        self._teacher = agents.make(spec, seed=int(rng.integers(2**31)))
        self._begin()

    def _begin(self) -> None:
        self.game = random_opening(self._empty, self._rng)
        self._blunder_rates = self._rng.choice(BLUNDER_RATES, 2)

    def example(self) -> tuple[np.ndarray, np.ndarray, int, float]:
        """The observation, mask, action and value. A forced block is not searched, so has NaN."""
        action, search = self._teacher.act(self.game), self._teacher.last_search
        score = search.score if search.depth or search.score else np.nan
        value = np.tanh(score / CLEAR_LEAD[type(self.game)])
        return self.game.observation(), self.game.action_mask(), action, value

    def play(self, action: int) -> None:
        """Take the action or a blunder, and go on to the next position that offers a choice."""
        if self._rng.random() < self._blunder_rates[self.game.to_play]:
            action = sample_actions(self.game.action_mask(), self._rng)
        self.game.push(action)
        while len(legal := self.game.legal_actions()) == 1:
            self.game.push(legal[0])
        if self.game.outcome():
            self._begin()


class Imitation:
    def __init__(self, empty: Game, learner: Learner, nodes: int, rng: np.random.Generator) -> None:
        self._learner, self._rng = learner, rng
        self._lessons = [Lesson(empty, nodes, rng) for _ in range(GAMES_AT_ONCE)]
        self._symmetries = symmetries(empty)
        fields = [
            ("observation", np.int8, empty.observation().shape),
            ("mask", np.int8, empty.action_mask().shape),
            ("action", np.int64),
            ("value", np.float32),
        ]
        self._memory = np.zeros(MEMORY, np.dtype(fields, align=True))
        self._seen = 0
        self._play()  # so that a first use compiles the search off the clock

    def step(self, progress: float) -> int:
        """Take an action in every game, and learn from one batch. Returns the new positions."""
        self._play()
        batch = self._memory[self._rng.integers(min(self._seen, MEMORY), size=BATCH_SIZE)]
        turn = self._symmetries[self._rng.integers(len(self._symmetries))]
        log_probabilities, values = self._learner.policy(
            turn.observation(batch["observation"]), turn.mask(batch["mask"])
        )
        actions, targets = tensor(turn.action(batch["action"])), tensor(batch["value"].copy())
        value_loss = ((values - targets.nan_to_num()).square() * targets.isfinite()).mean()
        loss = torch.nn.functional.nll_loss(log_probabilities, actions) + value_loss
        self._learner.descend(loss, rate=1 - progress, decay=WEIGHT_DECAY)
        return GAMES_AT_ONCE

    def _play(self) -> None:
        new = np.array([lesson.example() for lesson in self._lessons], self._memory.dtype)
        self._memory[(self._seen + np.arange(len(new))) % MEMORY] = new
        self._seen += len(new)
        own = self._rng.choice(len(new), round(LEARNER_SHARE * len(new)), replace=False)
        actions = new["action"].copy()
        actions[own] = self._learner.policy.sample(new["observation"][own], new["mask"][own])
        for lesson, action in zip(self._lessons, actions, strict=True):
            lesson.play(action)
