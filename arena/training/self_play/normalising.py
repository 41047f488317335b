"""Batch normalisation for training, which is folded into the weights of the network that plays.

Without it, the first few hundred steps leave most blocks with no unit that ever fires.
"""

from collections.abc import Mapping

import torch
from torch import nn
from torch.nn import functional

from jiumoku.envs.network import _Block

_EPSILON = 1e-5
_FEEDERS = {"first_norm": ("first", "context"), "second_norm": ("second",)}


class _Norm(nn.Module):
    """It starts as the identity, so that an earlier network's weights keep their meaning."""

    mean: torch.Tensor
    variance: torch.Tensor
    is_fitted: torch.Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(channels))
        self.bias = nn.Parameter(torch.zeros(channels))
        self.register_buffer("mean", torch.zeros(channels))
        self.register_buffer("variance", torch.full((channels,), 1 - _EPSILON))
        self.register_buffer("is_fitted", torch.zeros(()))

    def forward(self, sums: torch.Tensor) -> torch.Tensor:
        if self.training and not self.is_fitted:
            self._fit(sums.detach().float())
        statistics = self.mean, self.variance, self.weight, self.bias
        return functional.batch_norm(sums, *statistics, self.training, eps=_EPSILON)

    @torch.no_grad()
    def _fit(self, sums: torch.Tensor) -> None:
        variance, mean = torch.var_mean(sums, (0, 2, 3))
        self.variance.copy_(variance)
        self.weight.copy_((variance + _EPSILON).sqrt())
        self.mean.copy_(mean)
        self.bias.copy_(mean)
        self.is_fitted.fill_(1)


class NormalisedBlock(_Block):
    def __init__(self, channels: int) -> None:
        super().__init__(channels)
        self.first_norm, self.second_norm = _Norm(channels), _Norm(channels)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        hidden = self.first_norm(self.first_sums(features)).relu_()
        result: torch.Tensor = self.second_norm(self.second(hidden)).add_(features).relu_()
        return result


def folded(state: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """The weights with which plain blocks compute what the normalised ones do."""
    plain = {name: it for name, it in state.items() if "_norm." not in name}
    for norm in [name.removesuffix(".variance") for name in state if name.endswith(".variance")]:
        block, _, kind = norm.rpartition(".")
        scale = state[f"{norm}.weight"] / (state[f"{norm}.variance"] + _EPSILON).sqrt()
        layers = [f"{block}.{it}" for it in _FEEDERS[kind]]
        for name in [f"{layer}.{part}" for layer in layers for part in ("weight", "bias")]:
            plain[name] = scale.view(-1, *[1] * (state[name].ndim - 1)) * state[name]
        plain[f"{layers[0]}.bias"] += state[f"{norm}.bias"] - scale * state[f"{norm}.mean"]
    return plain
