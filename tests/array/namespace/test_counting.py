"""The kernels behind histograms, `ufunc.at` and quantiles, in both shapes and on every driver."""

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from claret.array._algorithms.counting import _atomics, _buckets, _select, _tally
from claret.array._codegen import _shapes
from tests.array.comparing import agree, launches, random, same, sampled, supported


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


@pytest.fixture
def buckets(monkeypatch, fast_device):
    """So that a few tiles of keys go through buckets, in two turns, on any device."""
    if fast_device.local_mem_size < 48 << 10:
        pytest.skip("the sums of a bucket need more local memory")
    if fast_device.platform._driver == "pocl":
        pytest.skip("these kernels give wrong sums on PoCL 3.1, which is never given them")
    monkeypatch.setattr(_shapes, "forced", True)
    monkeypatch.setattr(_buckets, "pays", lambda *_: True)
    monkeypatch.setattr(_buckets, "KEYS_AT_ONCE", 1 << 15)


def test_buckets_take_no_more_places_than_they_can_number(monkeypatch):
    monkeypatch.setattr(_buckets, "is_server_gpu", lambda device: True)
    for dtype in map(np.dtype, "fd"):
        assert _buckets.pays(None, dtype, 1 << 26, 1 << 24)
        assert not _buckets.pays(None, dtype, 1 << 26, (1 << 24) + 1)


def add_by_buckets(totals, keys, weights):
    with cl.profile() as profile:
        xp.add.at(totals, keys, weights)
    return "fill_buckets" in {record.name for record in profile.records}


def keys_of_every_kind(size, count):
    """Stretches that are scattered, sorted, ascending, mostly one key, and all in one bucket."""
    rng = np.random.default_rng(3)
    scattered = rng.integers(-size, size, count)
    frequent = np.where(rng.random(count) < 0.4, size - 1, scattered)
    stretches = (
        scattered,
        np.sort(scattered // 16),
        np.arange(count) % size,
        frequent,
        scattered % 8 * 2040 % size,
    )
    return np.concatenate(stretches)


@pytest.mark.parametrize(
    ("dtype", "key", "size"),
    [
        ("f4", "i8", 9001),
        ("i4", "i4", 13000),
        ("u4", "i2", 8200),
        ("f8", "i8", 4500),
        ("i8", "i4", 9001),
        ("f8", "i4", 3_000_017),
        ("f4", "i8", 1 << 24),
    ],
)
def test_additions_by_buckets(fast_device, buckets, dtype, key, size):
    if np.dtype(dtype).itemsize == 8 and not (
        fast_device.has_fp64 and _atomics.has_wide_atomics(fast_device)
    ):
        pytest.skip("the device has no atomics of 64 bits")
    keys = keys_of_every_kind(size, 11003).astype(key)
    # Whole numbers, whose sum is the same in any order. Those of the integers wrap around.
    weights = (
        np.random.default_rng(4)
        .integers(0, 100 if dtype[0] == "f" else np.iinfo(dtype).max, len(keys))
        .astype(dtype)
    )
    expected = (np.arange(size) % 1000).astype(dtype)
    totals = xp.asarray(expected)
    before = totals * 1
    for operand in (weights, weights[0]):
        np.add.at(expected, keys, operand)
        assert add_by_buckets(totals, xp.asarray(keys), xp.asarray(operand))
        np.testing.assert_array_equal(totals.get(), expected)
    np.testing.assert_array_equal(before.get(), np.arange(size) % 1000)


def test_buckets_keep_special_floats(fast_device, buckets):
    keys = np.random.default_rng(5).integers(0, 9000, 40000)
    weights = np.random.default_rng(6).choice(
        np.float32([-0.0, 0.0, np.inf, np.nan]), 40000, p=[0.8, 0.1, 0.05, 0.05]
    )
    expected = np.full(9000, -0.0, np.float32)
    totals = xp.asarray(expected)
    np.add.at(expected, keys, weights)
    assert add_by_buckets(totals, xp.asarray(keys), xp.asarray(weights))
    np.testing.assert_array_equal(totals.get(), expected)
    np.testing.assert_array_equal(
        np.signbit(totals.get()[expected == 0]), np.signbit(expected[expected == 0])
    )


def test_views_and_pending_work_at_the_sizes_of_buckets(fast_device, buckets):
    def program(np, memory, keys):
        np.add.at(memory[1:9001], keys, 1)
        np.add.at(memory[:9000], keys[1:], 2)
        np.add.at(memory[:9000], keys, keys.astype("i4") * 3)
        np.add.at(memory[:9000], keys, memory.copy()[::-1])
        np.add.at(memory[:9000].reshape(90, 100), (keys // 100, keys % 100), 4)
        np.add.at(memory[:9000], keys, 5)
        np.add.at(memory[:9000], keys.reshape(400, 100), (keys % 7).astype("i4").reshape(400, 100))
        np.add.at(memory[:9000], (keys * 3 % 9000).reshape(400, 100).T, 6)
        np.add.at(memory[:9000], (keys ^ 1).reshape(400, 100)[::2], 7)
        np.subtract.at(memory[:9000], keys, 8)
        np.add.at(memory[:9000], keys, memory[0])
        return memory

    agree(program, np.arange(40000, dtype="i4"), np.random.default_rng(7).integers(0, 9000, 40000))


def test_new_keys_are_checked_and_stored_for_the_buckets_in_one_pass(fast_device, buckets):
    host = np.random.default_rng(8).integers(-9000, 9000, (400, 100))
    totals, weights = xp.zeros(9000, "f4"), xp.asarray(host % 5, "f4")
    keys = xp.asarray(host) ^ 1
    xp.evaluate(totals)
    with launches() as names:
        xp.add.at(totals, keys, weights)
    assert {name.removeprefix("xp_").split("_")[0] for name in names} == {"check", "fill", "add"}
    assert "fill_buckets" in names
    same(totals, np.bincount((host.ravel() ^ 1) % 9000, host.ravel() % 5, 9000).astype("f4"))
    same(keys, host ^ 1)


@pytest.mark.parametrize("is_pending", [False, True])
@pytest.mark.parametrize("bad", [9000, -9001, 2**32 + 1])
def test_a_bad_key_stops_additions_by_buckets_before_any(fast_device, buckets, bad, is_pending):
    keys, totals = np.arange(40000) * 7 % 9000, xp.zeros(9000, "f4")
    keys[-1] = bad
    with pytest.raises(IndexError, match=f"index {bad} is out of bounds"):
        xp.add.at(totals, xp.asarray(keys ^ 1) ^ 1 if is_pending else xp.asarray(keys), 1)
    assert not totals.any()


@pytest.mark.parametrize("moved", [lambda keys: keys, lambda keys: keys ^ 1], ids=["given", "computed"])
def test_additions_by_buckets_are_replayed(fast_device, buckets, moved):
    deposit = cl.record(lambda totals, keys, weight: xp.add.at(totals, moved(keys), weight))
    totals, expected = xp.zeros(9000, "f4"), np.zeros(9000, "f4")
    for seed in range(4):
        keys = np.random.default_rng(seed).integers(0, 9000, 40000)
        deposit(totals, xp.asarray(keys), seed + 0.5)
        np.add.at(expected, moved(keys), seed + 0.5)
    with pytest.raises(IndexError, match="out of bounds"):
        deposit(totals, xp.asarray(keys + 2**32), 1.0)
    np.testing.assert_array_equal(totals.get(), expected)
