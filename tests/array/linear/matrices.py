"""Seeded matrices, and comparison with NumPy by the size of the whole error."""

import numpy as np

import claret.array as xp
from tests.array.algorithms.checks import random_values, skip_unless_supported
from tests.array.comparing import narrowed


def normal(shape, dtype=np.float32, seed=0):
    skip_unless_supported(np.dtype(dtype))
    return random_values(np.random.default_rng([seed, *shape]), shape, dtype)


def well_conditioned(shape, dtype=np.float32):
    """With singular values from 1 to 2, and in need of pivoting."""
    return (np.linalg.qr(normal(shape, dtype)).Q * np.linspace(1, 2, shape[-1])).astype(dtype)


def positive(shape, dtype=np.float32):
    a = well_conditioned(shape, dtype)
    return a @ a.conj().mT


def close(actual, expected, epsilons=50):
    """Equal in shape and dtype, and in values to within so many roundings of the largest."""
    if isinstance(expected, tuple):
        assert getattr(actual, "_fields", None) == getattr(expected, "_fields", None)
        for ours, theirs in zip(actual, expected, strict=True):
            close(ours, theirs, epsilons)
        return
    assert isinstance(actual, xp.Array)
    expected = narrowed(expected, actual)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    tolerance = 0
    if expected.dtype.kind in "fc":
        tolerance = (
            epsilons * np.finfo(expected.dtype).eps * abs(expected[np.isfinite(expected)]).max(initial=0)
        )
    np.testing.assert_allclose(np.asarray(actual), expected, rtol=0, atol=tolerance)


def like_numpy(function, *hosts, epsilons=50, **options):
    """NumPy's function gives the same on device arrays, and leaves them as they were."""
    arrays = [xp.asarray(host) for host in hosts]
    close(function(*arrays, **options), function(*hosts, **options), epsilons)
    for array, host in zip(arrays, hosts, strict=True):
        np.testing.assert_array_equal(np.asarray(array), host)
