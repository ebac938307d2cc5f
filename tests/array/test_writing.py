"""Random programs of views, aliasing writes, kernels and deferred expressions, run beside NumPy."""

import numpy as np
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

import claret as cl
import claret.array as xp
from claret.array._engine import _writing
from tests.array.comparing import random, same

_PROGRAM = cl.Program("""
kernel void accumulate(global int *target, global const int *source) {
    size_t i = get_global_id(0);
    target[i] += source[i];
}""")
_SIDE = 6
_RECENT = st.integers(1, 7)
_PARTS = st.sampled_from([np.s_[:, :], np.s_[:3], np.s_[3:], np.s_[1:4], np.s_[::2], np.s_[::-2]])


class Programs(RuleBasedStateMachine):
    """Every array is a square of int32, whose arithmetic is exact, beside its twin in NumPy."""

    @initialize()
    def start(self):
        hosts = [random((_SIDE, _SIDE), np.int32, seed) for seed in range(2)]
        self.pairs = [(host, xp.asarray(host)) for host in hosts]
        self.buffers = []

    def pick(self, *ages):
        """The chosen arrays of NumPy, and then those of the device."""
        return zip(*(self.pairs[-age % len(self.pairs)] for age in ages), strict=True)

    @rule(
        age=_RECENT, how=st.sampled_from([lambda x: x.T, lambda x: x[::-1], lambda x: x.reshape(_SIDE, -1)])
    )
    def view(self, age, how):
        self.pairs.append(tuple(how(x) for [x] in self.pick(age)))

    @rule(ages=st.tuples(_RECENT, _RECENT), kind=st.integers(0, 4))
    def compute(self, ages, kind):
        formulas = [
            lambda x, y: x * 3 + y,
            lambda x, y: x - y[0],
            lambda x, y: x + y.sum(0, dtype=np.int32),
            lambda x, y: x[y[0] % _SIDE],
            lambda x, y: x.copy(),
        ]
        # NumPy lays a result out like its operands, which would decide what a later reshape shares.
        host, array = (formulas[kind](x, y) for x, y in self.pick(*ages))
        self.pairs.append((np.ascontiguousarray(host), array))

    @rule(ages=st.tuples(_RECENT, _RECENT), parts=st.tuples(_PARTS, _PARTS), kind=st.integers(0, 4))
    def write(self, ages, parts, kind):
        for x, y in self.pick(*ages):
            target, source = x[parts[0]], y[parts[1]]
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
            else:
                x[y[0] % _SIDE] = y.copy()

    @rule(ages=st.tuples(_RECENT, _RECENT))
    def launch(self, ages):
        (a, b), (x, y) = self.pick(*ages)
        a += b
        _PROGRAM.accumulate.over(x.size)(x, y)

    @rule(age=_RECENT)
    def share(self, age):
        [host], [array] = self.pick(age)
        if host.flags.c_contiguous:
            self.buffers.append((host, array.buffer))

    @rule(value=st.integers(0, 9))
    def write_unseen(self, value):
        for host, buffer in self.buffers[-1:]:
            host[...] = value
            buffer.fill(value)

    @rule(age=_RECENT)
    def drop(self, age):
        if len(self.pairs) > 2:
            del self.pairs[-age % len(self.pairs)]

    @rule(age=_RECENT)
    def look(self, age):
        [host], [array] = self.pick(age)
        same(array, host)

    def teardown(self):
        for host, array in getattr(self, "pairs", ()):
            same(array, host)


def run_programs(count):
    options = settings(max_examples=count, stateful_step_count=30, phases=[Phase.generate])
    run_state_machine_as_test(Programs, settings=settings(options, report_multiple_bugs=False))


def test_random_programs_agree_with_numpy(quick_device):
    run_programs(40)


@pytest.mark.full
def test_more_random_programs_on_every_device(device):
    run_programs(40)


def test_they_do_not_without_the_write_barrier(quick_device, monkeypatch):
    monkeypatch.setattr(_writing, "_evaluate_readers", lambda storage, spare: storage.readers.clear())
    with pytest.raises(AssertionError, match="Arrays are not equal"):
        run_programs(40)
