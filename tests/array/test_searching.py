"""Sorting, searching and sets. The sort's kernels have tests of their own."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import claret as cl
import claret.array as xp
from claret.array._algorithms.counting import _compact
from claret.array._algorithms.sorts import _by_numpy
from claret.array._codegen import _shapes
from tests.array.comparing import DTYPES, agree, random, same, shapes, strided


@settings(max_examples=25)
@given(st.data())
def test_sorts_are_stable_along_any_axis(quick_device, data):
    host, x = data.draw(
        strided(data.draw(shapes(min_dims=1, max_dims=3)), data.draw(st.sampled_from(DTYPES)))
    )
    axis = data.draw(st.integers(-x.ndim, x.ndim - 1))
    same(xp.argsort(x, axis=axis), np.argsort(host, axis=axis, stable=True))
    same(xp.sort(x, axis=axis, descending=True), np.flip(np.sort(host, axis=axis), axis))
    x.sort(axis)
    same(x, np.sort(host, axis=axis))


@pytest.mark.parametrize("shape", [(300,), (300_001,), (700, 400)])
def test_long_sorts_keep_zeros_and_nan_in_order(fast_device, shape):
    host = random(shape) * random(shape, seed=1)
    host.flat[::97] = np.nan
    for descending in False, True:
        ours = np.asarray(xp.sort(xp.asarray(host), descending=descending))
        keys = np.where(np.isnan(host), np.inf, host) * (-1 if descending else 1)
        assert ours.tobytes() == np.take_along_axis(host, np.argsort(keys, stable=True), -1).tobytes()


@pytest.mark.parametrize(("rows", "threads"), [(1, 2), (1, 7), (3, 4)])
@pytest.mark.parametrize("dtype", [np.float32, np.int32, np.uint64])
def test_few_long_rows_are_shared_between_threads(fast_device, monkeypatch, rows, threads, dtype):
    monkeypatch.setattr(_by_numpy, "threads_for", lambda device, size: threads)
    varied = np.random.default_rng(0).integers(-(2**31), 2**31, (rows, 140_003)).astype(dtype)
    hosts = [varied, np.sort(varied), np.ones_like(varied), (varied % 10 == 0).astype(dtype)]
    if dtype is np.float32:
        hosts.append(np.where(varied < -1e9, varied, np.nan))
    recorded = cl.record(lambda x: xp.sort(x))
    for host in hosts:
        same(xp.sort(xp.asarray(host)), np.sort(host))
        same(recorded(xp.asarray(host)), np.sort(host))


@pytest.mark.parametrize("dtype", [bool, np.uint64, np.float32, np.complex64])
def test_searchsorted(quick_device, dtype):
    host = random((30,), dtype)
    if host.dtype.kind in "fc":
        host[:2] = np.nan

    def run(m, x):
        ordered, values = m.sort(x[1:20]), x.reshape(5, 6).T
        by_sorter = m.searchsorted(x, values, sorter=m.argsort(x))
        return m.searchsorted(ordered, values), m.searchsorted(ordered, 1, side="right"), by_sorter

    agree(run, host)


@pytest.mark.parametrize("shape", [(), (0,), (5, 7)])
def test_unique(quick_device, shape):
    host = random(shape)
    host.reshape(-1)[3:5] = np.nan
    x = xp.asarray(host)
    expected = np.unique(host, True, True, True, equal_nan=False)
    for ours, theirs in zip(xp.unique_all(x), expected, strict=True):
        same(ours, theirs)
    same(xp.unique_values(x), expected[0])
    same(xp.unique_inverse(x).inverse_indices, expected[2])
    same(xp.unique_counts(x).counts, expected[3])


def test_isin(quick_device):
    def run(m, x, y):
        return m.isin(x, y), m.isin(x, y[:0], invert=True), m.isin(x, 3), m.isin(y, x, invert=True)

    agree(run, random((4, 5)), np.float32([3, np.nan, -0.0, 9]))
    agree(run, np.int64([-1, 3, 2**62 + 1]), np.uint64([2**64 - 1, 3, 2**62]))


def test_nonzero_and_where(quick_device):
    agree(
        lambda m, x: (*m.nonzero(x.T), *x[:0].nonzero(), m.where(x, 1.5, x), m.where(x > 0, 1, 0)),
        random((3, 4, 2)),
    )


def test_the_extremes_that_later_versions_of_numpy_have(quick_device):
    x = xp.asarray(np.float32([[1, np.nan, 7, 3], [4, 2, 9, 9]]))
    assert [each.tolist() for each in xp.top_k(x, 2)] == [[[7, 3], [9, 9]], [[2, 3], [2, 3]]]
    assert xp.top_k(x, 2, axis=None, mode="smallest")[1].tolist() == [0, 5]
    assert xp.top_k(xp.arange(4, dtype=xp.uint8), 1)[0].tolist() == [3]
    assert xp.partition(x[1], 2, descending=True)[2] == 4
    assert [float(each) for each in xp.minmax(x[1], initial=(0, 3))] == [0, 9]
    with pytest.raises(ValueError, match="k=5"):
        xp.top_k(x, 5)


@pytest.mark.parametrize("axis", [0, 1, None])
def test_long_lines_are_partitioned(fast_device, axis):
    host = np.random.default_rng(2).integers(0, 500, (300, 700)).astype(np.float32)
    host[::7, ::5] = np.nan
    x, ranks, along = xp.asarray(host.T.copy()).T, [3, -90], axis or 0
    lines, wanted = (host.ravel() if axis is None else host), np.sort(host, axis)
    picked = np.take_along_axis(lines, np.asarray(xp.argpartition(x, ranks, axis)), along)
    for found in (np.asarray(xp.partition(x, ranks, axis)), picked):
        np.testing.assert_array_equal(found.take(ranks, along), wanted.take(ranks, along))
        pieces = [np.sort(piece, along) for piece in np.split(found, ranks, along)]
        np.testing.assert_array_equal(np.concatenate(pieces, along), wanted)


@pytest.mark.parametrize("dtype", ["f8", "i8", "u8"])
def test_the_first_extreme_of_a_long_line(fast_device, dtype):
    host = np.random.default_rng(3).integers(0, 9, (300, 400)).astype(dtype)
    if dtype == "f8":
        host[::2, 5::7] *= -1
        host[4::9, 100::50] = np.nan
    agree(lambda m, x: (x.argmax(), x.argmin(0), x.argmax(1, keepdims=True), x[1::18].argmin(1)), host)


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 1])
@pytest.mark.parametrize("length", [1, 15, 16, 4096, 4097, 300_001])
def test_the_positions_of_a_mask_on_a_gpu(fast_device, monkeypatch, length, share):
    monkeypatch.setattr(_shapes, "forced", True)
    rng = np.random.default_rng(length)
    # Any byte but zero is true.
    host = (rng.random(length) < share) * rng.integers(1, 256, length).astype(np.uint8)
    same(xp.flatnonzero(xp.asarray(host).view(bool)), np.flatnonzero(host))


def test_the_positions_of_a_mask_without_a_race(quick_device, monkeypatch):
    monkeypatch.setattr(_shapes, "forced", True)
    monkeypatch.setattr(_compact, "_GROUPS_PER_UNIT", 2)
    host = random((5 * 4096 + 7,)) > 0
    same(xp.flatnonzero(xp.asarray(host)[3:]), np.flatnonzero(host[3:]))
