"""The training loop, and the losses and linear model that the games share."""

from abc import ABC, abstractmethod
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from jiumoku.envs.compiled.structs import Array
from tools.fit.self_play import Turns

BATCH, WARM_UP = 1024, 0.05


class Model(nn.Module, ABC):
    """An evaluator in floating point.

    It finds each batch's features afresh, since they are far larger than the positions.
    """

    policy_weight = 1.0

    @abstractmethod
    def losses(self, turns: Turns) -> tuple[Tensor, Tensor]:
        """The means for the value and for the policy."""

    @abstractmethod
    def parameter_groups(self) -> list[dict[str, Any]]:
        """For AdamW, each with its highest `lr`."""

    @abstractmethod
    def save(self, path: Path) -> None:
        """Round it, and write the file that the engine reads."""

    def standardise(self, turns: Turns) -> None:
        """Take any scales for the inputs from the first positions, before any training."""
        return

    def penalty(self) -> Tensor:
        """The prior's share of the loss, were that summed over all the positions."""
        return torch.zeros(())


def train(
    model: Model, turns: Turns, samples: int, rng: np.random.Generator, share: float = 1
) -> None:
    """Learn from so many positions drawn at random, at a rate that rises and then falls to 0.

    Its highest is a `share` of the model's own.
    """
    steps, count = -(-samples // BATCH), len(turns.targets)
    optimiser = torch.optim.AdamW(model.parameter_groups(), weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: share * min((step + 1) / (WARM_UP * steps), 1 - step / steps)
    )
    for _ in trange(steps, unit="step", disable=None, leave=False):
        value, policy = model.losses(turns.pick(rng.integers(count, size=BATCH)))
        optimiser.zero_grad()
        (value + model.policy_weight * policy + model.penalty() / count).backward()
        optimiser.step()
        schedule.step()


@torch.no_grad()
def mean_losses(model: Model, turns: Turns) -> Array:
    order = np.random.default_rng(0).permutation(len(turns.targets))  # so that batches are alike
    batches = np.array_split(order, -(-len(order) // BATCH))
    return torch.tensor([model.losses(turns.pick(batch)) for batch in batches]).mean(0).numpy()


def floats(array: Array) -> Tensor:
    return torch.from_numpy(np.array(array, np.float32))


def longs(array: Array) -> Tensor:
    return torch.from_numpy(np.array(array, np.int64))


def look_up(table: Tensor, rows: Array) -> Tensor:
    """As `table[rows]`, whose gradient is several times slower."""
    return table.index_select(0, longs(rows).ravel()).view(*rows.shape, *table.shape[1:])


def sum_by(groups: Tensor, rows: Tensor, count: int) -> Tensor:
    return rows.new_zeros(count, *rows.shape[1:]).index_add(0, groups, rows)


def value_loss(logits: Tensor, targets: Array) -> Tensor:
    """The Kullback-Leibler divergence from targets that run from -1, a loss, to 1, a win."""
    chances = (1 + floats(targets)) / 2
    entropy = torch.special.entr(chances) + torch.special.entr(1 - chances)
    return functional.binary_cross_entropy_with_logits(logits, chances) - entropy.mean()


def policy_loss(logits: Tensor, choices: Array, is_best: Array) -> Tensor:
    """The cross-entropy of the best moves. `choices` numbers the list that each move is in."""
    count, lists = int(choices.max(initial=0)) + 1, longs(choices)
    tops = torch.full((count,), -torch.inf).scatter_reduce(0, lists, logits.detach(), "amax")
    logits, best = logits - tops[lists], longs(np.flatnonzero(is_best))
    totals = sum_by(lists, logits.exp(), count)[lists[best]]
    return (totals.log() - logits[best]).sum() / max(1, len(best))


class Linear(nn.Module):
    """Classical weights. They are drawn to the designed ones, which decide what the games cannot.

    Args:
        designed: by name, in the order of the inputs.
        pull: in log-likelihood for each squared unit of weight.
        fixed: the names of those that stay as designed.
    """

    UNIT = 100  # of weight, for 1 in the parameters

    def __init__(
        self, designed: Mapping[str, int], pull: float, fixed: Container[str] = ()
    ) -> None:
        super().__init__()
        self.names, self.designed, self.pull = list(designed), floats([*designed.values()]), pull
        self.changes = nn.Parameter(torch.zeros(len(designed)))
        self.is_free = floats([name not in fixed for name in designed])

    def weights(self) -> Tensor:
        return self.designed + self.UNIT * self.changes * self.is_free

    def penalty(self) -> Tensor:
        return self.pull * (self.UNIT * self.changes).square().sum() / 2

    def rounded(self, scale: float = 1) -> dict[str, int]:
        return dict(zip(self.names, (scale * self.weights()).round().long().tolist(), strict=True))
