"""Atomics, reductions and work-groups. On Oclgrind, any race or access out of bounds fails the test."""

import math

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from tests.programs.python.comparing import agree, refusal

pytestmark = pytest.mark.usefixtures("quick_device")


@cl.kernel
def scatter(out, indices, values):
    for i in cl.grid(len(indices)):
        out[indices[i]] += values[i]


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "i4", "u4", "i8", "f2", "f4", "f8", "c8", "c16"])
def test_shared_sums_of_every_dtype(dtype):
    rng = np.random.default_rng(0)
    arguments = np.zeros(7, dtype), rng.integers(-7, 7, 600), rng.integers(-3, 9, 600).astype(dtype)
    expected = agree(scatter, *arguments)[0]
    scatter(*arguments)
    np.testing.assert_array_equal(arguments[0], expected)


def test_atomics_under_contention(device):
    @cl.kernel
    def contend(small, wide, real, tickets, counter):
        for i in cl.grid(len(tickets)):
            small[i % 3] ^= i % 251
            wide[0] += (i - 9) << 28
            real[0] += 1
            real[1] *= 2 if i % 256 == 0 else 1
            cl.atomic.max(real, 2, i)
            cl.atomic.min(counter, (1,), -i)
            tickets[cl.atomic.add(counter, 0, 1)] += 1
            counter[2] += cl.atomic.exchange(counter, 3, 5)

    count = 500 if device._kind.is_simulator else 20_000
    agree(
        contend,
        np.zeros(3, "u1"),
        np.zeros(1, "i8"),
        np.ones(3, "f4"),
        np.zeros(count, "i4"),
        np.zeros(4, "i4"),
    )


@pytest.mark.fp64
def test_long_sums_without_long_atomics(fast_device, monkeypatch):
    extensions = {name for name in fast_device.extensions if "int64" not in name}
    monkeypatch.setattr(type(fast_device), "extensions", property(lambda _: extensions))
    with cl.Context(fast_device):
        agree(scatter, np.zeros(2, "i8"), np.arange(999) % 2, (np.arange(999) - 300) << 29)
        assert (
            "cannot update float64 atomically"
            in refusal(scatter, np.zeros(1), np.int8([0, 0]), np.ones(2))[0]
        )


@pytest.mark.parametrize("shape", [(0, 3), (1, 1), (37, 41), (1, 70_001)])
def test_reductions(device, shape):
    @cl.kernel
    def summary(x):
        total, product, low, high, count = 0.5, 1, math.inf, -5, 0
        for i, j in cl.grid(*x.shape):
            if x[i, j] == 3:
                continue
            total += x[i, j] * np.float32(0.5)
            product *= -1
            low = min(low, np.float32(x[i, j]))
            high = max(x[i, j], high)
            count += 1
        return total, product, low, high, count

    if device._kind.is_simulator:
        shape = np.minimum(shape, 9000)
    results = agree(summary, np.random.default_rng(0).integers(-9, 9, shape, "i2"))[-1]
    assert [(each.shape, each.dtype.str[1:]) for each in results] == [
        ((), t) for t in ("f4", "i8", "f4", "i2", "i8")
    ]


def test_a_reductions_result_feeds_later_loops():
    @cl.kernel
    def normalise(x, seen):
        total = 0
        for _ in range(2):
            for i in cl.grid(len(x)):
                total += x[i]
                seen += 1
        for i in cl.grid(len(x)):
            x[i] /= total
        mean = total
        mean /= len(x)
        return total, mean

    assert agree(normalise, np.arange(5.0), np.array(1))[1] == 11
    for run in normalise, normalise.python:
        seen = xp.ones(2).sum()
        run(xp.ones(5), seen)
        assert seen == 2


def test_block_sums_on_every_driver(device):
    @cl.kernel
    def block_sums(out, x):
        for g in cl.groups(len(out)):
            tile = cl.scratch(64, np.float32)
            for t in cl.grid(64):
                tile[t] = x[g * 64 + t]
            step = 32
            while step:
                for t in cl.grid(step):
                    tile[t] += tile[t + step]
                step //= 2
            out[g] = tile[0]

    arguments = np.zeros(3, "f4"), np.arange(192, dtype="f4")
    agree(block_sums, *arguments)
    assert not any(word in block_sums.source(*arguments) for word in ("claret_report", "atomic"))


@pytest.mark.parametrize("width", [1, 5, 1500])
def test_the_group_acts_once_between_its_loops(device, width):
    def largest(row):
        best = -1
        for t in cl.grid(len(row)):
            best = max(best, row[t])
        return best

    @cl.kernel
    def rows(out, x, tickets):
        total = 0
        for g, h in cl.groups(len(x), 2):
            bins = cl.scratch(5, np.int32)
            for t in cl.grid(x.shape[1]):
                bins[x[g, t] % 5] += 1
                total += 1
            first = bins[0]
            bins[0] = bins[1] + largest(x[g])
            total += first
            out[g, h, 5] += 1
            ticket = cl.atomic.add(tickets, 0, 1)
            if out[g, h, 5] + g > 1:
                for t in cl.grid(range(4, -1, -1)):
                    out[g, h, t] = bins[t] + first
            for y, z in cl.grid(2, 3):
                tickets[1 + ticket] += y + z
        return total

    x = np.random.default_rng(0).integers(0, 99, (3, width), "i4")
    agree(rows, np.zeros((3, 2, 6), "i4"), x, np.zeros(7, "i4"))


def test_scratch_that_one_work_item_uses_is_private():
    @cl.kernel
    def carry(out, size):
        for g in cl.groups(2):
            own, shared = cl.scratch((size, 2), out.dtype), cl.scratch(size, out.dtype)
            for t in cl.grid(size):
                own[t, 1] += t
                shared[t] = t * t
            for t in cl.grid(size):
                out[g, t] = own[t, 1] + own[t, 0] + shared[t - 1]

    assert "local int own" not in carry.source(np.zeros((2, 8), "i4"), 8)
    for size in 8, 3, 1100:
        agree(carry, np.zeros((2, size), "i4"), size)
    assert "local memory" in refusal(carry, np.zeros((2, 10**7), "i1"), 10**7)[0]


def test_an_error_in_a_group_ends_its_loops(device):
    @cl.kernel
    def drain(left, indices):
        for g in cl.groups(2):
            while left[g] > 0:
                for t in cl.grid(4):
                    left[indices[t] + g] -= 1

    left = xp.asarray(np.int32([9, 9]))
    drain(left, np.zeros(4, "i4"))
    assert np.asarray(left).tolist() == [-3, -3]
    with pytest.raises(IndexError, match="of left"):
        drain(np.int32([9, 9]), np.full(4, 7, "i4"))


def test_what_work_items_set_stays_theirs():
    @cl.kernel
    def leak(out):
        for g in cl.groups(1):
            for t in cl.grid(4):
                own = t
            out[g] = own

    assert refusal(leak, np.zeros(1))[1] == "own"


def test_the_race_detector_is_on(device, capfd):
    @cl.kernel
    def racing(out):
        for g in cl.groups(1):
            tile = cl.scratch(4, np.int32)
            for t in cl.grid(4):
                tile[t] = t
                out[g, t] = tile[t - 1]

    racing(np.zeros((1, 4), "i4"))
    assert ("data race" in capfd.readouterr().err) == device._kind.is_simulator


def test_a_group_swaps_its_tiles(device):
    @cl.kernel
    def running_sums(x):
        n = x.shape[1]
        for g in cl.groups(len(x)):
            old, new = cl.scratch(n, x.dtype), cl.scratch(n, x.dtype)
            for t in cl.grid(n):
                old[t] = x[g, t]
            distance = 1
            while distance < n:
                for t in cl.grid(n):
                    new[t] = old[t] + (old[t - distance] if t >= distance else 0)
                old, new, distance = new, old, 2 * distance
            old[0] = old[-1]
            for t in cl.grid(n):
                x[g, t] = old[t]

    agree(running_sums, np.arange(14, dtype="i4").reshape(2, 7))
