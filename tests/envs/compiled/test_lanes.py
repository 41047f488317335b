"""Each operation gives NumPy's result, bit for bit."""

import numpy as np

from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.lanes import (
    LANES,
    add,
    load,
    multiply,
    rectify,
    store,
    subtract,
    to_floats,
    to_shorts,
    total,
    where_positive,
    widen,
)


@kernel
def calculate(a, b, out):
    store(out[0], add(multiply(load(a), load(b)), load(a)))
    store(out[1], subtract(load(a), 3))
    store(out[2], rectify(load(a)))
    store(out[3], where_positive(load(a), load(b)))
    return total(load(a))


@kernel
def convert(shorts, floats, halves):
    store(floats, multiply(to_floats(multiply(widen(load(shorts)), 4)), 0.125))
    store(halves, to_shorts(load(floats)))
    return total(widen(load(shorts)))


def checked_total(a, b):
    out = np.zeros((5, LANES), a.dtype)
    found = calculate(a, b, out)
    expected = [a * b + a, a - 3, np.maximum(a, 0), np.where(a > 0, b, 0), np.zeros(LANES)]
    assert np.array_equal(out, expected)
    return found


def test_integers():
    a, b = np.random.default_rng(0).integers(-150, 150, (2, LANES), np.int16)
    a[0] = 0
    assert checked_total(a, b) == a.sum()


def test_floats_are_neither_fused_nor_reordered():
    a, b = np.random.default_rng(0).standard_normal((2, LANES), np.float32)
    sums = a
    while len(sums) > 1:
        sums = np.add(*np.split(sums, 2))
    assert checked_total(a, b) == sums[0]


def test_conversions_keep_the_sign_and_round_towards_zero():
    shorts = np.linspace(-20_001, 32_767, LANES).astype(np.int16)
    floats, halves = np.zeros(LANES, np.float32), np.zeros(LANES, np.int16)
    assert convert(shorts, floats, halves) == shorts.sum() > 2**15
    assert np.array_equal(floats, shorts / 2)
    assert np.array_equal(halves, np.trunc(shorts / 2))
