"""Kernels index arrays as NumPy does: each is compared with the same function in plain Python."""

import itertools

import numpy as np
import pytest

from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.structs import Struct, field


class Inner(Struct):
    flag = field(np.bool_)
    numbers = field(np.int16, 5)


class Outer(Struct):
    mark = field(np.int8)
    block = field(np.int32, 2, 3, 4)
    inners = field(Inner.dtype, 3)


@kernel
def shuffle(block, first, second, third):
    row = block[first, second]
    block[first][0, third] = row[third] + len(row) + block[first].size
    block[0, second, -1] = block[first][second][1:][0] + block[-1, -2, np.uint8(3)]
    block[first][::-1][np.int8(second), 2] += block[first].shape[0]
    block[1, second] = third
    block[:1][-1, second, third] += 1
    return row.strides[0] + block[first].strides[0] + row.itemsize


@kernel
def shuffle_fields(outers, first, second, third):
    outer = outers[-1]
    outer.inners[second].numbers[third] = outer.block[first, second, third]
    outer.inners[first].flag = outer.inners[second].numbers[third] > 9
    return shuffle(outer.block, first, second, third)


INDICES = list(itertools.product(range(-2, 2), range(-3, 3), range(-4, 4)))


@pytest.mark.parametrize("step", [1, 2])
def test_an_array_is_indexed_from_either_end_with_or_without_gaps(step):
    for indices in INDICES:
        ours, numpys = (np.arange(24.0 * step).reshape(2, 3, -1) for _ in range(2))
        result = shuffle(ours[..., ::step], *indices)
        assert result == shuffle.py_func(numpys[..., ::step], *indices)
        assert ours.tolist() == numpys.tolist()


def test_the_arrays_in_a_struct_are_indexed_alike():
    for first, second, third in INDICES:
        ours, numpys = Outer.zeros(2), Outer.zeros(2)
        ours["block"] = numpys["block"] = np.arange(48).reshape(2, 2, 3, 4) % 20
        block, inners = numpys["block"][-1], numpys["inners"][-1]
        inners["numbers"][second, third] = block[first, second, third]
        inners["flag"][first] = block[first, second, third] > 9
        result = shuffle_fields(ours, first, second, third)
        assert result == shuffle.py_func(block, first, second, third)
        assert ours.tobytes() == numpys.tobytes()
