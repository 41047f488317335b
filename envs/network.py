"""A fully convolutional policy and value network, shared by the trainers' adapters."""

import torch
from torch import nn


class ConvNetwork(nn.Module):
    """One logit a point, so that what is learned in one place holds in every other.

    An action that is not a point (Jiu's "stop") and the value are read from the whole board.
    """

    def __init__(self, shape: tuple[int, ...], actions: int, channels: int, layers: int) -> None:
        super().__init__()
        planes, rows, columns = shape
        self._other_actions = actions - rows * columns
        self.convolutions = nn.ModuleList(
            nn.Conv2d(channels if layer else planes, channels, 3, padding=1)
            for layer in range(layers)
        )
        self.point_logits = nn.Conv2d(channels, 1, 1)
        self.summary = nn.Sequential(
            nn.Linear(2 * channels, channels),
            nn.ReLU(),
            nn.Linear(channels, 1 + self._other_actions),
        )
        for convolution in self.convolutions.children():
            nn.init.kaiming_normal_(convolution.get_parameter("weight"), nonlinearity="relu")
        nn.init.normal_(self.point_logits.weight, std=0.01)  # a nearly uniform policy at first

    def forward(self, planes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """From (batch, planes, rows, columns) to logits (batch, actions) and values (batch, 1)."""
        features = planes.float().contiguous(memory_format=torch.channels_last)  # faster on a CPU
        for convolution in self.convolutions:
            features = convolution(features).relu_()
        pooled = torch.cat([features.mean((2, 3)), features.amax((2, 3))], 1)
        value, other_logits = self.summary(pooled).split([1, self._other_actions], 1)
        return torch.cat([self.point_logits(features).flatten(1), other_logits], 1), value
