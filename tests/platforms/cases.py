"""One small program for each kind of kernel that Claret generates, to be tried on unusual devices.

A case is the kinds of dtype that it takes, and an expression. `xp` is NumPy or Claret, and `a(*shape)` is an
array of the dtype.
"""

import itertools

import numpy as np

import claret.array as xp
from tests.array.comparing import random

CASES = [
    # Element-wise work and movements.
    ("fic", "a(5000) * 3 + a(5000) * a(5000)"),
    ("fc", "xp.exp(a(99) / 9) + xp.sin(a(99)) * xp.sqrt(abs(a(99))) - xp.tanh(a(99)) / (a(99) + 20) ** 2"),
    ("iu", "a(99) // 3 + a(99) % 4 + (a(99) << 1) + xp.gcd(a(99), 6)"),
    ("fu", "a(70, 90).T + a(90, 70)"),
    ("f", "xp.roll(a(9, 40), 3, 1) + xp.concatenate([a(4, 40), a(5, 40)])"),
    ("fc", "a(50, 3)[xp.arange(50)[::-2]]"),
    ("f", "a(700)[a(700) > 2]"),
    # Reductions.
    ("fic", "xp.sum(a(9000))"),
    ("fu", "xp.sum(a(70, 300), axis=0)"),
    ("fi", "xp.max(a(40, 300), axis=1)"),
    ("f", "xp.argmin(a(300, 5), axis=1)"),
    ("f", "xp.std(a(20, 300), axis=1)"),
    # Scans, sorts and searches.
    ("fic", "xp.cumsum(a(9000))"),
    ("f", "xp.cumsum(a(30, 70), axis=0)"),
    ("f", "xp.cumprod(1 + a(300) / 64)"),
    ("fiu", "xp.sort(a(20, 50))"),
    ("fi", "xp.argsort(a(7000), stable=True)"),
    ("i", "xp.searchsorted(xp.unique(a(90)), a(50))"),
    # Products.
    ("fic", "a(40, 24) @ a(24, 36)"),
    ("f", "a(33, 19).T @ a(33, 21)"),
    ("fc", "a(20, 600) @ a(600)"),
    ("f", "a(50, 3, 3) @ a(50, 3, 2)"),
    # Random numbers are not NumPy's, so only what they have in common is compared.
    ("f", "xp.round(xp.std(xp.random.default_rng(1).normal(0, 3, 999)))"),
    ("i", "xp.ptp(xp.random.default_rng(1).integers(0, 9, 999))"),
]

NARROW = {"f": "float32", "i": "int64", "u": "uint8", "c": "complex64"}
DOUBLE = {"f": "float64", "c": "complex128"}


def with_dtypes(dtypes, most=None):
    """Each expression with each of `dtypes` that it takes, or the first `most` of those."""
    return [
        (expression, dtype)
        for kinds, expression in CASES
        for dtype in [dtypes[kind] for kind in kinds if kind in dtypes][:most]
    ]


def evaluate(expression, dtype, namespace=xp):
    seeds = itertools.count()
    names = {"xp": namespace, "a": lambda *shape: namespace.asarray(random(shape, dtype, next(seeds)))}
    return np.asarray(eval(expression, names))


def check(expression, dtype):
    """The current device agrees with NumPy."""
    actual, expected = evaluate(expression, dtype), evaluate(expression, dtype, np)
    assert (actual.shape, actual.dtype.kind) == (expected.shape, expected.dtype.kind)
    if expected.dtype.kind in "fc":
        tolerance = 200 * np.finfo(actual.dtype).eps * np.abs(expected).max()
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)
    else:
        np.testing.assert_array_equal(actual, expected)
