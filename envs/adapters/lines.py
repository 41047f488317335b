"""A network for Gomoku that reads the four lines through each point."""

import torch
from torch import nn

from jiumoku.envs.support.checks import whole_number

_REACH = 4  # the farthest stone that can share a five with a point
_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
_STEPS = [step for step in range(-_REACH, _REACH + 1) if step]
_STATES = 4  # of a point: off the board, empty, own or opposing


class LineNetwork(nn.Module):
    """The same layers read every line, so a four that is blocked once is blocked everywhere.

    Its parameters suit a board of any size.
    """

    places: torch.Tensor
    digits: torch.Tensor

    def __init__(self, shape: tuple[int, ...], *, channels: int, layers: int) -> None:
        super().__init__()
        channels, layers = whole_number("channels", channels, 1), whole_number("layers", layers, 1)
        self.register_buffer("places", _places(*shape[1:]), persistent=False)
        self.register_buffer("digits", _STATES ** torch.arange(len(_STEPS)), persistent=False)
        self.lines = nn.Sequential(
            nn.Linear(len(_STEPS) * _STATES, channels), nn.ReLU(), nn.Linear(channels, channels)
        )
        self.black = nn.Parameter(torch.zeros(channels))
        self.points = nn.ModuleList(nn.Linear(channels, channels) for _ in range(layers - 1))
        self.logits = nn.Linear(channels, 1)
        self.value = nn.Sequential(
            nn.Linear(2 * channels, channels), nn.ReLU(), nn.Linear(channels, 1)
        )
        for layer in (self.lines[0], *self.points):
            nn.init.kaiming_normal_(layer.get_parameter("weight"), nonlinearity="relu")
        nn.init.normal_(self.logits.weight, std=0.01)  # a nearly uniform policy at first

    def forward(self, planes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """From (batch, planes, rows, columns) to logits (batch, points) and values (batch, 1)."""
        own, opposing, board, plays_black = planes.float().unbind(1)
        # A batch holds few distinct lines, and each of those goes through the layers once.
        codes, uses = torch.unique(self._codes(board + own + 2 * opposing), return_inverse=True)
        states = nn.functional.one_hot(codes[:, None] // self.digits % _STATES, _STATES)
        lines = self.lines(states.flatten(1).float())
        features = nn.functional.embedding_bag(uses.flatten(0, 1), lines, mode="sum")
        features = features.view(*uses.shape[:2], -1) + plays_black[:, :1, :1] * self.black
        features = features.relu_()
        for layer in self.points:
            features = layer(features).relu_()
        pooled = torch.cat([features.mean(1), features.max(1).values], 1)
        return self.logits(features).flatten(1), self.value(pooled)

    def _codes(self, states: torch.Tensor) -> torch.Tensor:
        """For (batch, points, directions), a number for the line, the same from either end.

        It is 0 where the point is taken.
        """
        padded = nn.functional.pad(states, [_REACH] * 4).flatten(1)
        lines = padded.index_select(1, self.places.flatten()).view(-1, *self.places.shape)
        digits = self.digits.float()
        codes = torch.minimum(lines @ digits, lines @ digits.flip(0))
        return (codes * (states == 1).flatten(1)[..., None]).int()


def _places(rows: int, columns: int) -> torch.Tensor:
    """On the padded board, for (points, directions, steps)."""
    height, width = rows + 2 * _REACH, columns + 2 * _REACH
    points = torch.arange(height * width).view(height, width)[_REACH:-_REACH, _REACH:-_REACH]
    strides = torch.tensor([down * width + across for down, across in _DIRECTIONS])
    return points.reshape(-1, 1, 1) + strides[:, None] * torch.tensor(_STEPS)
