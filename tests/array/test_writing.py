"""Random programs of views, aliasing writes, kernels and deferred expressions, run beside NumPy."""

from random import Random

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from claret.array._codegen import _shapes
from claret.array._planning import _grouping, _planner
from tests.array.comparing import agree, random, same, sampled

_PROGRAM = cl.Program("""
kernel void accumulate(global int *target, global const int *source) {
    size_t i = get_global_id(0);
    target[i] += source[i];
}""")
_SIDE = 6
_PARTS = [np.s_[:, :], np.s_[:, :], np.s_[:3], np.s_[3:], np.s_[1:4], np.s_[::2], np.s_[::-2]]
_VIEWS = [lambda x: x.T, lambda x: x[::-1], lambda x: x[...]]
_FORMULAS = [
    lambda x, y: x * 3 + y,
    lambda x, y: x - y[0],
    lambda x, y: x + y.sum(0, dtype=np.int32),
    lambda x, y: x[y[0] % _SIDE],
    lambda x, y: x.copy(),
]


class RandomProgram:
    """Every array is a square of int32, whose arithmetic is exact, beside its twin in NumPy."""

    def __init__(self, seed):
        self.choose = Random(seed).choice
        hosts = [random((_SIDE, _SIDE), np.int32, seed + number) for number in range(2)]
        self.pairs = [(host, xp.asarray(host)) for host in hosts]
        self.buffers = []

    def run(self):
        common = [self.view, self.compute, self.compute, self.write, self.write, self.launch, self.drop]
        for _ in range(40):
            self.choose([*common * 3, self.look, self.look, self.share, self.write_unseen])()
        for host, array in self.pairs:
            same(array, host)

    def pick(self, count):
        """Some recent arrays of NumPy, and then their twins on the device."""
        return zip(*(self.choose(self.pairs[-5:]) for _ in range(count)), strict=True)

    def view(self):
        how = self.choose(_VIEWS)
        self.pairs.append(tuple(how(x) for [x] in self.pick(1)))

    def compute(self):
        formula = self.choose(_FORMULAS)
        host, array = (formula(x, y) for x, y in self.pick(2))
        # NumPy lays a result out like its operands, and we do not.
        self.pairs.append((np.ascontiguousarray(host), array))

    def write(self):
        kind, target_part, source_part = self.choose(range(6)), self.choose(_PARTS), self.choose(_PARTS)
        for x, y in self.pick(2):
            target, source = x[target_part], y[source_part]
            if target.shape != source.shape:
                source = source[1]
            if kind == 0:
                target[...] = source
            elif kind == 1:
                target += source
            elif kind == 2:
                target -= source * 2 + target
            elif kind == 3:
                x[y % 3 == 0] = 7
            elif kind == 4:
                x[y[0] % _SIDE] = y.copy()
            else:
                x[1, 2], y[2, 1] = y[2, 1], x[1, 2]

    def launch(self):
        (a, b), (x, y) = self.pick(2)
        a += b
        _PROGRAM.accumulate.over(x.size)(x, y)

    def share(self):
        [host], [array] = self.pick(1)
        if host.flags.c_contiguous:
            self.buffers.append((host, array.buffer))

    def write_unseen(self):
        for host, buffer in self.buffers[-1:]:
            host[...] = value = self.choose(range(99))
            buffer.fill(value)

    def drop(self):
        if len(self.pairs) > 2:
            del self.pairs[self.choose(range(len(self.pairs)))]

    def look(self):
        [host], [array] = self.pick(1)
        same(array, host)


def test_random_programs_agree_with_numpy(device):
    for seed in sampled(device, range(24)):
        RandomProgram(seed).run()


def test_some_of_them_do_not_if_the_planner_overlooks_races(fast_device, context, monkeypatch):
    monkeypatch.setattr(_shapes, "forced", False)
    for module in (_grouping, _planner):
        monkeypatch.setattr(module, "races", lambda *_: False)
    caught = 0
    for seed in range(6):
        try:
            RandomProgram(seed).run()
        except AssertionError:
            caught += 1
    assert caught


def test_an_augmented_scalar_may_change_its_kind_and_shape(quick_device):
    def estimate(m, x):
        hits, root, grown = (x > 0).sum(), (x * x).sum(), x[0]
        hits /= x.size
        root **= 0.5
        grown += x
        x[1] *= 1.5
        return hits, root, grown, x

    agree(estimate, np.array([3, 5, -2, 0]), tolerance=4)
    element = xp.arange(1)[0, ...]
    with pytest.raises(TypeError, match="cannot be written"):
        element /= 2
