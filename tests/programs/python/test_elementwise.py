"""Python functions in `xp.elementwise` and `xp.vectorize`."""

import math
import pickle

import numpy as np
import pytest

import claret as cl
import claret.array as xp

pytestmark = pytest.mark.usefixtures("quick_device")
LIMIT = 100


@xp.vectorize
def collatz(n, limit=None):
    steps = 0
    while n != 1 and steps < (LIMIT if limit is None else limit):
        n = 3 * n + 1 if n % 2 else n // 2
        steps += 1
    return steps


def test_it_broadcasts_and_fuses(device):
    soft = xp.elementwise(lambda x, limit: math.copysign(max(abs(x) - limit, 0), x))
    x, limits = np.float32([-3, 0.5, 2]), np.float32([[1], [2]])
    operands = xp.asarray(x), xp.asarray(limits)
    with cl.profile() as profile:
        result = np.asarray(soft(operands[0] * 2, operands[1]) + soft(operands[0], limit=0.25))
    assert sum(record.kind == "kernel" for record in profile.records) == 1
    expected = np.copysign(np.maximum(abs(2 * x) - limits, 0), x) + np.float32([-2.75, 0.25, 1.75])
    np.testing.assert_array_equal(result, expected, strict=True)


def test_globals_are_read_at_each_call(monkeypatch):
    first = collatz(xp.asarray([1, 6, 27]))
    monkeypatch.setitem(globals(), "LIMIT", 5)
    assert (collatz([1, 6, 27]).tolist(), first.tolist()) == ([0, 5, 5], [0, 8, 100])
    assert collatz(27, np.array([3, 200])).tolist() == [3, 111]
    assert pickle.loads(pickle.dumps(collatz))(6) == 5


def test_several_results_and_library_functions():
    quotient, rest = xp.vectorize(lambda a, b: divmod(a, b), otypes=["i2", float])(xp.asarray([-7, 7]), 2)
    assert (quotient.dtype, quotient.tolist(), rest.dtype, rest.tolist()) == ("i2", [-4, 3], "f8", [1, 1])
    np.testing.assert_allclose(xp.vectorize(math.erf)([0.5, 1.0]), [math.erf(0.5), math.erf(1)], rtol=1e-14)
    horner = xp.vectorize(lambda p, x: (p[0] * x + p[1]) * x + p[2], excluded=["p"])
    assert horner([1, 2, 3], [0, 1]).tolist() == [3, 6]


@pytest.mark.fp64
def test_mistakes_are_raised_by_the_call():
    table = np.ones(3)
    with pytest.raises(cl.BuildError, match=r"(?s)array table: write a @cl\.kernel.*line"):
        xp.elementwise(lambda k: table[k])(xp.arange(3))
    with pytest.raises(cl.BuildError, match="a list"):
        xp.elementwise(lambda x: [x])(xp.arange(3))
    with pytest.raises(TypeError, match="missing"):
        collatz()


def test_an_index_stays_within_its_scratch_array():
    @xp.elementwise
    def pick(k):
        table = cl.scratch(4, np.int32)
        for n in range(4):
            table[n] = n + 1
        return table[k]

    assert pick(xp.asarray([1, -1, 1 << 40, -(1 << 40)])).tolist() == [2, 4, 4, 1]
