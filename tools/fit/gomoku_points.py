"""The sparse steps of Gomoku's network, with their gradients, for PyTorch.

PyTorch's own operations would write out every accumulator several times, and take most of a fit's
time. These kernels sum the four features again wherever they need one.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from jiumoku.agents.gomoku.evaluation.nnue import CHANNELS
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.lanes import add, load, multiply, rectify, store, total, where_positive
from jiumoku.envs.compiled.structs import Array


class Points(NamedTuple):
    owners: Array  # the position that each is in
    rows: Array  # [point, direction]: of its features in the table


@inline_kernel
def _accumulator(table, rows):
    near = add(load(table[rows[0]]), load(table[rows[1]]))
    return add(near, add(load(table[rows[2]]), load(table[rows[3]])))


@kernel
def _pool(table, points, scales, out):
    for index, owner in enumerate(points.owners):
        lanes = rectify(_accumulator(table, points.rows[index]))
        store(out[owner], add(load(out[owner]), multiply(lanes, scales[index])))


@kernel
def _weigh(table, points, weights, out):
    for index, owner in enumerate(points.owners):
        lanes = rectify(_accumulator(table, points.rows[index]))
        out[index] = total(multiply(lanes, load(weights[owner])))


@kernel
def _scatter(table, points, scales, weights, out):
    for index, owner in enumerate(points.owners):
        rows = points.rows[index]
        slopes = multiply(load(weights[owner]), scales[index])
        slopes = where_positive(_accumulator(table, rows), slopes)
        for direction in range(4):
            store(out[rows[direction]], add(load(out[rows[direction]]), slopes))


def _run(function: Any, shape: tuple[int, ...], table: Tensor, points: Points, *more: Tensor):
    out = np.zeros(shape, np.float32)
    table, *more = (tensor.detach().contiguous().numpy() for tensor in (table, *more))
    function(table, points, *more, out)
    return torch.from_numpy(out)


class Pool(torch.autograd.Function):
    """By position, the sum of its points' rectified accumulators."""

    @staticmethod
    def forward(context: Any, table: Tensor, points: Points, count: int) -> Tensor:
        context.inputs = table, points, torch.ones(len(points.owners))
        return _run(_pool, (count, table.shape[1]), *context.inputs)

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, None, None]:
        return _run(_scatter, context.inputs[0].shape, *context.inputs, slopes), None, None


class Weigh(torch.autograd.Function):
    """By point, its rectified accumulator times its position's row of `weights`."""

    @staticmethod
    def forward(context: Any, table: Tensor, points: Points, weights: Tensor) -> Tensor:
        context.inputs = table, points, weights
        return _run(_weigh, points.owners.shape, *context.inputs)

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, None, Tensor]:
        table, points, weights = context.inputs
        for_table = _run(_scatter, table.shape, table, points, slopes, weights)
        return for_table, None, _run(_pool, weights.shape, table, points, slopes)


class Gather(torch.autograd.Function):
    """As `table[rows].sum(1)`."""

    @staticmethod
    def forward(context: Any, table: Tensor, rows: Array) -> Tensor:
        context.inputs = table, rows
        return torch.nn.functional.embedding_bag(torch.from_numpy(rows), table, mode="sum")

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, None]:
        table, rows = context.inputs
        out = np.zeros(table.shape, np.float32)
        _spread(rows, slopes.contiguous().numpy(), out)
        return torch.from_numpy(out), None


@kernel
def _spread(rows, slopes, out):
    for index in range(len(rows)):
        for row in rows[index]:
            for channel in range(CHANNELS):
                out[row, channel] += slopes[index, channel]
