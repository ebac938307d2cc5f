"""Test data, and comparison with NumPy."""

import contextlib
import os
import zlib

import numpy as np
from hypothesis import strategies as st

import claret as cl
import claret.array as xp

INTEGERS = [np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)]
FLOATS = [np.dtype(code) for code in ("f4", "f8", "c8", "c16")]
DTYPES = [np.dtype(bool), *INTEGERS, *FLOATS]

# One case in so many runs, by what a build costs. `make test-full` runs them all.
_SAMPLING = {"oclgrind": 1, "rusticl": 12, "intel-cpu": 8, "pocl": 48}


def sampled(device, cases, salt=""):
    every = 1 if os.environ.get("CLARET_TEST_FULL") else _SAMPLING.get(device.platform._driver, 8)
    first = zlib.crc32(salt.encode()) % min(every, len(cases))
    return cases[first::every]


def supported(dtypes):
    return [dtype for dtype in dtypes if dtype in xp.__array_namespace_info__().dtypes().values()]


def random(shape, dtype=np.float32, seed=0):
    """Small values with repeats, so that sums are exact and sorts have ties."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    values = rng.integers(0 if dtype.kind in "bu" else -9, 2 if dtype.kind == "b" else 10, (2, *shape))
    return np.asarray(values[0] + 1j * values[1] if dtype.kind == "c" else values[0]).astype(dtype)


def narrowed(expected, ours):
    """NumPy's result as the device of `ours` gives it: without fp64, in single precision."""
    expected = np.asarray(expected)
    if ours.device.has_fp64 or expected.dtype.char not in "dD":
        return expected
    with np.errstate(over="ignore"):
        return expected.astype(expected.dtype.char.replace("d", "f").replace("D", "F"))


def same(actual, expected, tolerance=0.0):
    """Equal in shape, dtype and values. `tolerance` is in units of the dtype's precision."""
    assert isinstance(actual, xp.Array)
    given, expected = np.asarray(expected), narrowed(expected, actual)
    tolerance = tolerance if expected.dtype == given.dtype else max(tolerance, 4)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if tolerance and expected.dtype.kind in "fc":
        limits = np.finfo(expected.dtype)
        np.testing.assert_allclose(np.asarray(actual), expected, tolerance * limits.eps, 4 * limits.tiny)
    else:
        np.testing.assert_array_equal(np.asarray(actual), expected)


def agree(function, *hosts, tolerance=0.0):
    """`function(namespace, *arrays)` gives the same with NumPy and with Claret."""
    expected = function(np, *(host.copy() for host in hosts))
    actual = function(xp, *map(xp.asarray, hosts))
    pairs = zip(actual, expected, strict=True) if isinstance(expected, tuple) else [(actual, expected)]
    for ours, theirs in pairs:
        same(ours, theirs, tolerance)


@contextlib.contextmanager
def launches():
    """The names of the kernels that run inside."""
    names = []
    with cl.profile() as profile:
        yield names
    names += [record.name for record in profile.records if record.kind == "kernel"]


def shapes(min_dims=0, max_dims=4, min_side=0, max_side=5):
    return st.lists(st.integers(min_side, max_side), min_size=min_dims, max_size=max_dims).map(tuple)


@st.composite
def strided(draw, shape, dtype):
    """The same view in NumPy and on the device: transposed, with steps and offsets, sometimes reversed."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, 1, 2, -1, -3])) for _ in shape]
    starts = [draw(st.integers(0, 1)) for _ in shape]
    whole = [start + shape[axis] * abs(step) for axis, step, start in zip(order, steps, starts, strict=True)]
    host = random(tuple(whole), dtype, draw(st.integers(0, 99)))

    def view(base):
        base = base[(*(slice(start, None) for start in starts), ...)]
        return base[(*(slice(None, None, step) for step in steps), ...)].transpose(np.argsort(order).tolist())

    return view(host), view(xp.asarray(host))
