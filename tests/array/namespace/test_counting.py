"""The kernels behind histograms, `ufunc.at` and quantiles, in both shapes and on every driver."""

import numpy as np
import pytest

import claret.array as xp
from claret.array._algorithms.counting import _select, _tally
from claret.array._codegen import _shapes
from tests.array.comparing import agree, random, same, sampled, supported


@pytest.fixture(params=[False, True], ids=["cpu-shape", "gpu-shape"])
def small(request, monkeypatch):
    """So that small arrays take the paths of large ones."""
    monkeypatch.setattr(_shapes, "forced", request.param)
    monkeypatch.setattr(_tally, "FEWEST_KEYS", 64)
    monkeypatch.setattr(_tally, "LOCAL_BYTES", 512)
    monkeypatch.setattr(_select, "SHORTEST_ROW", 256)


def add_at(np, totals, keys, weights):
    np.add.at(totals[1:], keys, weights)
    return totals


def test_sums_by_key(device, small):
    cases = [(dtype, bins) for dtype in supported(map(np.dtype, "fidqQ")) for bins in (5, 700)]
    for dtype, bins in sampled(device, cases):
        keys = np.random.default_rng(0).integers(0, bins, 1500)
        # Large enough for the halves of 64-bit integers to carry.
        weights = random((1500,), dtype) * (2**31 + 5 if dtype.char in "qQ" else 1)
        agree(add_at, random((bins + 1,), dtype), keys - bins * (keys % 2), weights)
        agree(lambda np, keys: np.bincount(keys), keys)


def test_selection(device, small):
    for dtype in sampled(device, supported(map(np.dtype, "fidQ"))):
        bits = np.random.default_rng(1).integers(0, 256, (2, 601 * dtype.itemsize), np.uint8)
        host = np.nan_to_num(bits.view(dtype))
        host[1] = random((601,), dtype)
        agree(lambda np, x: np.quantile(x, [1, 0.5, 0, 0.502], 1, method="lower"), host)


def test_medians_of_long_lines(quick_device, small):
    host = random((3, 300))
    host[1, 7], host[2, :200] = np.nan, -np.inf
    agree(lambda np, x: np.median(x, 1), host)


def test_values_on_the_edges_of_bins(quick_device):
    for dtype in (np.float32, np.float64):
        edges = np.linspace(-0.3, 0.7, 38, dtype=dtype)
        host = np.concatenate(
            [edges, np.nextafter(edges, 1), np.nextafter(edges, -1), [np.nan, np.inf]], dtype=dtype
        )
        agree(lambda np, x: np.histogram(x, 37, (-0.3, 0.7)), host)


def test_large_inputs(fast_device):
    host = np.random.default_rng(2).normal(size=1 << 20).astype(np.float32)
    x = xp.asarray(host)
    same(xp.median(x), np.median(host))
    same(xp.histogram(x, 1000)[0], np.histogram(host, 1000)[0])
