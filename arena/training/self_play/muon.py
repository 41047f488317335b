"""Muon: momentum, with each layer's step made orthogonal. It needs far fewer steps than Adam.

PyTorch's own takes no convolutions, and computes in bfloat16, which most CPUs do slowly.
"""

from collections.abc import Sequence

import torch

_MOMENTUM = 0.95
# A polynomial that pushes every singular value towards 1, and how often it is applied.
_A, _B, _C, _ROUNDS = 3.4445, -4.775, 2.0315, 5
_SIZE_OF_ADAMS_STEP = 0.2  # so that one learning rate suits both


class Muon:
    """For weights of one shape, which are stacked so that a step is a few large products."""

    def __init__(self, weights: Sequence[torch.Tensor], decay: float) -> None:
        self._weights, self._decay = weights, decay
        self._momentum: torch.Tensor | float = 0.0

    @torch.no_grad()
    def step(self, rate: float) -> None:
        if not (found := [it.grad for it in self._weights if it.grad is not None]):
            return
        gradients = torch.stack(found).flatten(2)
        self._momentum = _MOMENTUM * self._momentum + gradients
        steps = gradients + _MOMENTUM * self._momentum
        steps /= torch.linalg.matrix_norm(steps, keepdim=True) + 1e-12
        for _ in range(_ROUNDS):
            square = steps @ steps.mT
            steps = _A * steps + (_B * square + _C * square @ square) @ steps
        size = rate * _SIZE_OF_ADAMS_STEP * steps.shape[2] ** 0.5
        for weight, step in zip(self._weights, steps, strict=True):
            weight.mul_(1 - rate * self._decay).sub_(step.view(weight.shape), alpha=size)
