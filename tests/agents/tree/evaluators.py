"""Evaluators for the tests."""

import numpy as np


def constant(observations, masks):
    return np.zeros(masks.shape, np.float32), np.zeros(len(masks), np.float32)


def arbitrary(observations, masks):
    """A fixed function of the two sides' stones, with no sense in it."""
    stones = observations[:, :2].reshape(len(masks), -1).astype(np.float64)
    points, actions = np.arange(1, stones.shape[1] + 1), np.arange(1, masks.shape[1] + 1)
    code = stones @ (points * points % 101)
    return 1.5 * np.sin(code[:, None] * 0.7 + actions * actions * 1.3), 0.8 * np.sin(code * 1.1)


class Watched:
    def __init__(self, evaluate):
        self.evaluate, self.calls = evaluate, []

    def __call__(self, observations, masks):
        self.calls.append((observations, masks))
        return self.evaluate(observations, masks)

    @property
    def rows(self):
        return sum(len(masks) for _, masks in self.calls)
