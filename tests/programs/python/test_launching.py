"""Arguments, rebuilding, and the rest of Claret."""

import gc
import math
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from tests.programs.python.comparing import agree

pytestmark = pytest.mark.usefixtures("quick_device")
GAIN = 2.0


def amplify(value):
    return value * GAIN


@cl.kernel
def axpy(out, x, a):
    for i, j in cl.grid(*out.shape):
        out[i, j] += a * amplify(x[i, j])
    return out


def builds(profile):
    return sum(record.kind == "build" for record in profile.records)


@pytest.mark.parametrize(
    "view", [np.s_[1:5, 2:6], np.s_[::2, ::2], np.s_[4:0:-1, 7:3:-1], np.s_[3:4, ::3], np.s_[:0]]
)
@pytest.mark.parametrize("make", [xp.asarray, np.array])
def test_any_view(view, make):
    start = np.arange(64.0).reshape(8, 8)
    whole, expected = make(start), start.copy()
    axpy(whole[view], make(start).T[view], 0.5)
    expected[view] += start.T[view]
    np.testing.assert_array_equal(np.asarray(whole), expected)


def test_buffers_broadcasts_and_other_byte_orders():
    out = cl.Buffer(np.zeros((2, 3), "f4"))
    axpy(out, xp.broadcast_to(xp.arange(3, dtype="f4"), (2, 3)), 1)
    axpy(a=1, x=np.ones((2, 3), ">f4"), out=out)
    assert out.read().tolist() == [[2, 4, 6]] * 2
    with pytest.raises(ValueError, match="broadcast"):
        axpy(xp.broadcast_to(xp.zeros(3), (2, 3)), out, 1)
    host = np.zeros((3, 3))
    with pytest.raises(ValueError, match="overlap"):
        axpy(host[1:], host[:2], 1)
    with pytest.raises(ValueError, match="to_device"):
        axpy(out, cl.Buffer(host, context=cl.Context()), 1)


def test_pending_work_stays_in_order():
    x = xp.ones((2, 2))
    before = x + 1
    axpy(x, before * 2, 1.0)
    assert (np.asarray(before)[0, 0], np.asarray(x + 1)[0, 0]) == (2, 10)


def test_an_array_with_a_large_pending_reader_is_still_one_array():
    @cl.kernel
    def twice(out, x):
        for i in cl.grid(len(x)):
            out[i] = 5
            out[i] = x[i] + 1

    x = xp.asarray(np.zeros(9))
    reader = xp.broadcast_to(x, (10**7, 9)) + 1
    twice(x, x)
    assert (x.tolist(), float(reader[-1, -1])) == ([6] * 9, 1)


def test_a_write_to_a_copy_is_refused():
    @cl.kernel
    def count(total):
        for _ in cl.grid(3):
            total[...] += 1

    counts = xp.zeros(2, dtype="i4")
    count(counts[1, ...])
    assert counts.tolist() == [0, 3]
    with pytest.raises(ValueError, match=r"writes to total.*x\[1, \.\.\.\]"):
        count(counts[1])
    with pytest.raises(ValueError, match="align=True"):
        axpy(xp.asarray(np.zeros((2, 2), "u1,f4"))["f1"], xp.ones((2, 2)), 1)


def test_pyopencls_arrays(fast_device):
    arrays = pytest.importorskip("pyopencl.array")
    out = arrays.to_device(cl.interop.to_pyopencl(fast_device.queue), np.ones((2, 3), "f4"))
    axpy(out, out, 2)
    axpy.python(out, np.ones((2, 3)), 1)
    assert out.get().tolist() == [[7] * 3] * 2


def test_sizes_and_numbers_need_no_new_build(monkeypatch):
    with cl.Context(), cl.profile() as profile:
        for size, gain in (3, 2.0), (50, -1.5), (1, 0.25), (3, 7.0):
            monkeypatch.setitem(globals(), "GAIN", gain)
            agree(axpy, np.ones((size, size), "f4"), np.ones((size, size), "f4"), size / 4)
    assert builds(profile) == 1
    assert [record.name for record in profile.records if record.kind == "kernel"] == ["axpy"] * 4


def test_a_new_helper_or_type_is_seen(monkeypatch):
    ones = np.ones((1, 2))
    assert agree(axpy, ones, ones, 1)[0][0, 0] == 3
    monkeypatch.setitem(globals(), "GAIN", 3)
    assert agree(axpy, ones, ones, 1)[0][0, 0] == 4
    monkeypatch.setattr(amplify, "__code__", (lambda value: value + 10).__code__)
    assert agree(axpy, ones, ones, 1)[0][0, 0] == 12
    for offset in 1, 2:
        monkeypatch.setitem(globals(), "amplify", (lambda k: lambda value: value - k)(offset))
        assert agree(axpy, ones, ones, 1)[0][0, 0] == 2 - offset


def test_closures_share_a_build():
    def make(factor):
        @cl.kernel
        def fill(out):
            for i in cl.grid(len(out)):
                out[i] = factor

        return fill

    with cl.profile() as profile:
        assert [agree(make(factor), np.zeros(1))[0] for factor in (1.5, 2.5)] == [1.5, 2.5]
    assert builds(profile) == 1


def test_python_and_source_take_the_same_arguments():
    out, x = xp.zeros((2, 2)), cl.Buffer(np.ones((2, 2)))
    assert "out[i * out_stride0 + j]" in axpy.source(out, x, 1)
    assert not np.asarray(out).any()
    axpy.python(out, x, 1)
    assert np.asarray(out).tolist() == [[2, 2]] * 2


def test_a_kernel_keeps_no_array_or_context_alive():
    with cl.Context() as context:
        out = xp.zeros((1, 1), dtype="i2")
        axpy(out, out, 1)
    references = weakref.ref(out), weakref.ref(context)
    del out, context
    gc.collect()
    assert [reference() for reference in references] == [None, None]


def test_a_caught_error_keeps_no_array_alive(context):
    @cl.kernel
    def clear(out, indices):
        for i in cl.grid(len(indices)):
            out[indices[i]] = 0

    def fail():
        out = xp.ones(4, np.float32)
        clear(out, xp.asarray([4]))
        out.tolist()

    gc.disable()
    try:
        with pytest.raises(IndexError):
            fail()
        assert xp.pool_stats().in_use == 0
    finally:
        gc.enable()


def test_threads_and_dask(fast_device):
    def task(value):
        with fast_device:
            return np.asarray(axpy(xp.zeros((9, 9), dtype=value.dtype), xp.full((9, 9), value), 1)).sum()

    values = [np.dtype(code).type(n) for n in range(20) for code in "fd"]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(task, values)) == [162 * value for value in values]
    assert pickle.loads(pickle.dumps(axpy)) is axpy
    blocks = (
        pytest.importorskip("dask.array")
        .ones((4, 4), chunks=2)
        .map_blocks(lambda x: axpy(np.zeros_like(x), x, 1), meta=np.ones((0, 0)))
    )
    with fast_device:
        assert blocks.sum().compute(scheduler="synchronous") == 32


def test_an_optional_array(fast_device):
    @cl.kernel
    def fill(out, weights):
        for i in cl.grid(len(out)):
            out[i] = weights[i] if weights is not None and i < weights.size else -1

    with fast_device:
        assert agree(fill, np.zeros(3), None)[0].tolist() == [-1, -1, -1]
        assert agree(fill, np.zeros(3), np.ones(2))[0].tolist() == [1, 1, -1]


def test_views_overlap_in_python_as_on_the_device(fast_device):
    @cl.kernel
    def bump(a, b):
        for i in cl.grid(len(a)):
            a[i] += 1
            b[i] += 10

    for run in (bump, bump.python):
        x = xp.zeros(4, np.int32, device=fast_device)
        run(x[:3], x[:0:-1])
        assert x.tolist() == [1, 11, 11, 10]


@pytest.mark.parametrize("function", [math.isqrt, math.factorial, lambda n: math.comb(3, n)])
def test_counting_functions_refuse_negative_numbers(fast_device, function):
    @cl.kernel
    def apply(x):
        for i in cl.grid(len(x)):
            x[i] = function(x[i])

    with fast_device, pytest.raises(ValueError, match="no negative number"):
        apply(np.array([2, -1]))
