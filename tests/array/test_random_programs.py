"""Random programs of movements, reductions, overlapping writes and results read late, run beside NumPy."""

import math
import os
from random import Random

import numpy as np
import pytest

import claret.array as xp
from tests.array.comparing import random, same, sampled

_SIDES = (1, 2, 3, 3, 5, 12, 18, 37, 70)
_LARGEST = 2500
_SEEDS = range(400 if os.environ.get("CLARET_TEST_FULL") else 16)


class RandomProgram:
    """Each array stands beside its twin in NumPy. They hold int32, whose arithmetic is exact in any order."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.choose = self.random.choice
        self.pairs = []
        self.new()

    def run(self):
        moves = [
            self.slice,
            self.slice,
            self.permute,
            self.reshape,
            self.roll,
            self.pad,
            self.join,
            self.gather,
        ]
        work = [self.compute, self.compute, self.through_floats, self.reduce, self.reduce, self.normalise]
        for _ in range(40):
            self.choose(
                [*moves, *work, self.write, self.write, self.update, self.look, self.together, self.new]
            )()
            if len(self.pairs) > 1 and self.random.random() < 0.6:
                del self.pairs[self.random.randrange(len(self.pairs) - 1)]
        for host, array in self.pairs:
            same(array, host)

    def pick(self):
        return self.choose(self.pairs[-3:])

    def apply(self, function, *pairs, copies=True):
        host = function(np, *(host for host, _ in pairs))
        if np.size(host) <= _LARGEST:
            array = function(xp, *(array for _, array in pairs))
            # NumPy lays a result out like its operands, and we do not.
            self.pairs.append((np.array(host, order="C") if copies else host, xp.asarray(array)))

    def like(self, shape):
        """A pair that broadcasts to the shape: a view of an earlier one, if one is large enough."""
        shape = tuple(self.choose([length, length, length, 1]) for length in shape[self.choose([0, 0, 1]) :])
        for host, array in self.random.sample(self.pairs, len(self.pairs)):
            if host.ndim == len(shape) and all(a >= b for a, b in zip(host.shape, shape, strict=True)):
                starts = [self.random.randint(0, a - b) for a, b in zip(host.shape, shape, strict=True)]
                key = (*(slice(start, start + b) for start, b in zip(starts, shape, strict=True)), ...)
                return host[key], array[key]
        host = random(shape, np.int32, self.random.randrange(99))
        return host, xp.asarray(host)

    def key(self, shape):
        parts = [
            np.s_[:],
            np.s_[:],
            np.s_[1:],
            np.s_[:-1],
            np.s_[1:-1],
            np.s_[::-1],
            np.s_[::2],
            np.s_[2::-3],
            0,
            -1,
        ]
        return (*(self.choose(parts if length > 2 else parts[:1]) for length in shape), ...)

    def axes(self, ndim):
        return tuple(axis for axis in range(ndim) if self.random.random() < 0.5)

    def new(self):
        shape = tuple(self.choose(_SIDES) for _ in range(self.random.randint(1, 3)))
        host = random(
            shape if math.prod(shape) <= _LARGEST else shape[:1], np.int32, self.random.randrange(99)
        )
        self.pairs.append((host, xp.asarray(host)))

    def slice(self):
        pair = self.pick()
        key = self.key(pair[0].shape)
        self.apply(lambda m, x: x[key], pair, copies=False)

    def permute(self):
        pair = self.pick()
        order = self.random.sample(range(pair[0].ndim), pair[0].ndim)
        self.apply(lambda m, x: m.permute_dims(x, order), pair, copies=False)

    def reshape(self):
        pair = self.pick()
        divisor = self.choose([n for n in range(1, 40) if pair[0].size % n == 0])
        shape = self.choose([(-1,), (divisor, -1), (-1, divisor), (divisor, 1, -1)])
        self.apply(lambda m, x: x.copy().reshape(shape), pair)

    def roll(self):
        pair = self.pick()
        if axes := self.axes(pair[0].ndim):
            shifts = [self.choose([1, -1, 1, -1, 2, 17]) for _ in axes]
            self.apply(lambda m, x: m.roll(x, shifts, axis=axes) - x, pair)

    def pad(self):
        pair, mode = self.pick(), self.choose(["constant", "edge", "wrap", "reflect", "symmetric"])
        if widths := [self.choose([(1, 1), (1, 1), (0, 0), (2, 0), (4, 4)]) for _ in pair[0].shape]:
            self.apply(lambda m, x: m.pad(x, widths, mode), pair)

    def join(self):
        pair = self.pick()
        axis = self.random.randint(0, pair[0].ndim)
        if axis < pair[0].ndim and self.random.random() < 0.6:
            first, last = ((*[slice(None)] * axis, part) for part in (np.s_[:1], np.s_[-2:]))
            self.apply(lambda m, x: m.concat([x[last] * 2, x, x[first]], axis=axis), pair)
        else:
            self.apply(lambda m, x: m.stack([x + 1, x * x], axis=axis), pair)

    def gather(self):
        pair = self.pick()
        if pair[0].ndim:
            axis = self.random.randrange(pair[0].ndim)
            indices = [self.random.randrange(pair[0].shape[axis]) for _ in range(self.choose(_SIDES))]
            self.apply(lambda m, x: m.take(x, np.array(indices), axis=axis), pair)

    def compute(self):
        pair = self.pick()
        self.apply(lambda m, x, y: x * 3 + y, pair, self.like(pair[0].shape))

    def through_floats(self):
        self.apply(
            lambda m, x: m.rint(m.exp(m.log((x & 63).astype(m.float32) + 1))).astype(m.int32), self.pick()
        )

    def reduce(self):
        pair, keepdims = self.pick(), self.random.random() < 0.5
        axes = self.axes(pair[0].ndim)
        self.apply(
            lambda m, x: x.sum(axes, m.int32, keepdims=keepdims) - x.max(axes, keepdims=keepdims), pair
        )

    def normalise(self):
        pair = self.pick()
        axes = self.axes(pair[0].ndim)

        def normalise(m, x):
            shifted = x - x.min(axes, keepdims=True)
            return shifted * (shifted * shifted).sum(axes, m.int32, keepdims=True)

        self.apply(normalise, pair)

    def write(self, update=False):
        pair = self.pick()
        key, is_direct = self.key(pair[0].shape), self.random.random() < 0.3
        for x, y in zip(pair, self.like(pair[0][key].shape), strict=True):
            if update:
                x[key] += y if is_direct else y * 2 - x[key]
            else:
                x[key] = y if is_direct else y * 2 + 1

    def update(self):
        self.write(update=True)

    def look(self):
        host, array = self.pick()
        same(array, host)

    def together(self):
        xp.evaluate(*(array for _, array in self.pairs[-3:]))


@pytest.mark.filterwarnings("ignore:overflow encountered")
@pytest.mark.parametrize("seed", _SEEDS)
def test_either_shape_without_a_race(quick_device, small_tiles, seed):
    RandomProgram(seed).run()


@pytest.mark.filterwarnings("ignore:overflow encountered")
def test_each_driver_in_its_own_shape(device):
    for seed in sampled(device, range(1000, 1000 + len(_SEEDS) // 2))[: len(_SEEDS) // 8]:
        RandomProgram(seed).run()
