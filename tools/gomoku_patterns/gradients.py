"""The two steps of the evaluation that touch every point, compiled, as PyTorch functions.

`table` is indexed by whether the rule is renju, and by stretch.
"""

import numpy as np
import torch

from examples import MOST_CANDIDATES
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.lanes import add, load, multiply, rectify, store, total, where_positive


@inline_kernel
def _sums(table, example, point):
    rows, numbers = table[example.is_renju], example.stretches[point]
    first = add(load(rows[numbers[0]]), load(rows[numbers[1]]))
    return add(first, add(load(rows[numbers[2]]), load(rows[numbers[3]])))


@inline_kernel
def _pass_back(slopes, example, point, slope):
    for direction in range(4):
        row = slopes[example.is_renju, example.stretches[point, direction]]
        store(row, add(load(row), slope))


@kernel
def _pool(table, examples, totals):
    for index in range(len(examples)):
        example, pooled = examples[index], load(totals[index])
        for point in range(example.points):
            pooled = add(pooled, rectify(_sums(table, example, point)))
        store(totals[index], pooled)


@kernel
def _pool_back(table, examples, given, slopes):
    for index in range(len(examples)):
        example = examples[index]
        for point in range(example.points):
            slope = where_positive(_sums(table, example, point), load(given[index]))
            _pass_back(slopes, example, point, slope)


@kernel
def _rank(table, examples, tastes, ranks):
    for index in range(len(examples)):
        example = examples[index]
        for point in range(example.candidates):
            features = rectify(_sums(table, example, point))
            ranks[index, point] = total(multiply(features, load(tastes[index])))


@kernel
def _rank_back(table, examples, tastes, given, slopes, taste_slopes):
    for index in range(len(examples)):
        example, for_taste = examples[index], load(taste_slopes[index])
        for point in range(example.candidates):
            sums, slope = _sums(table, example, point), given[index, point]
            for_taste = add(for_taste, multiply(rectify(sums), slope))
            for_point = where_positive(sums, multiply(load(tastes[index]), slope))
            _pass_back(slopes, example, point, for_point)
        store(taste_slopes[index], for_taste)


def _plain(tensor: torch.Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()


class Pool(torch.autograd.Function):
    """Each example's features, summed over its points."""

    @staticmethod
    def forward(context, table, examples):
        context.inputs = _plain(table), examples
        totals = torch.zeros(len(examples), table.shape[-1])
        _pool(*context.inputs, totals.numpy())
        return totals

    @staticmethod
    def backward(context, given):
        slopes = torch.zeros(context.inputs[0].shape)
        _pool_back(*context.inputs, _plain(given), slopes.numpy())
        return slopes, None


class Rank(torch.autograd.Function):
    """Each candidate's features, weighted by its example's tastes."""

    @staticmethod
    def forward(context, table, examples, tastes):
        context.inputs = _plain(table), examples, _plain(tastes)
        ranks = torch.full((len(examples), MOST_CANDIDATES), -1e4)
        _rank(*context.inputs, ranks.numpy())
        return ranks

    @staticmethod
    def backward(context, given):
        slopes, taste_slopes = (torch.zeros(it.shape) for it in context.inputs[::2])
        _rank_back(*context.inputs, _plain(given), slopes.numpy(), taste_slopes.numpy())
        return slopes, None, taste_slopes


class Combine(torch.autograd.Function):
    """A sparse matrix of SciPy's times a tensor: far quicker than PyTorch's own."""

    @staticmethod
    def forward(context, matrix, parts):
        context.matrix = matrix
        return torch.from_numpy(matrix @ _plain(parts))

    @staticmethod
    def backward(context, given):
        return None, torch.from_numpy(context.matrix.T @ _plain(given))
