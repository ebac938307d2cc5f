"""One small program for each kind of kernel that Claret generates, to be tried on unusual devices.

A case is the kinds of dtype that it takes, and an expression. `xp` is NumPy or Claret, `a(*shape)` is an array of
the dtype, `positive(n)` is a matrix that is positive definite, and the kernels in Python go by their names.
"""

import itertools
from unittest import mock

import numpy as np

import claret.array as xp
from claret.array._functions.linear import _products
from tests.array.comparing import random
from tests.platforms import python_kernels

CASES = [
    # Element-wise work and movements.
    ("fich", "a(5000) * 3 + a(5000) * a(5000)"),
    ("fc", "xp.exp(a(99) / 9) + xp.sin(a(99)) * xp.sqrt(abs(a(99))) - xp.tanh(a(99)) / (a(99) + 20) ** 2"),
    ("iu", "a(99) // 3 + a(99) % 4 + (a(99) << 1) + xp.gcd(a(99), 6)"),
    ("i", "a(99) * 2**40 < a(99).astype('float32') * 2**40"),
    ("fuh", "a(70, 90).T + a(90, 70)"),
    ("f", "xp.roll(a(9, 40), 3, 1) + xp.concatenate([a(4, 40), a(5, 40)])"),
    ("f", "xp.diff(xp.pad(a(70, 90), 1, 'reflect'), 2, axis=0)"),
    ("f", "xp.roll(x := a(700, 900), 1, 0) + xp.roll(x, 1, 1)"),
    ("fc", "a(50, 3)[xp.arange(50)[::-2]]"),
    ("f", "a(700)[a(700) > 2]"),
    ("f", "xp.convolve(a(300), a(17))"),
    ("fi", "xp.convolve(a(1 << 15), a(10))"),
    # Reductions.
    ("fic", "xp.sum(a(20_000))"),
    ("fuh", "xp.sum(a(70, 300), axis=0)"),
    ("fi", "xp.max(a(40, 300), axis=1)"),
    ("f", "xp.argmin(a(300, 5), axis=1)"),
    ("f", "xp.std(a(20, 300), axis=1)"),
    ("f", "(e := xp.exp((x := a(20, 300)) - x.max(1, keepdims=True))) / e.sum(1, keepdims=True)"),
    ("f", "xp.sum(((x := a(60, 3))[:, None] - x) ** 2, axis=(1, 2))"),
    # Scans, sorts, searches and counts.
    ("fic", "xp.cumsum(a(9000))"),
    ("f", "xp.cumsum(a(30, 70), axis=0)"),
    ("f", "xp.cumprod(1 + a(300) / 64)"),
    ("f", "xp.add.reduceat(a(900), [0, 7, 300])"),
    ("fiuh", "xp.sort(a(20, 50))"),
    ("fi", "xp.argsort(a(7000), stable=True)"),
    ("i", "xp.searchsorted(xp.unique(a(90)), a(50))"),
    ("f", "xp.histogram(a(9000), 7, (-9.5, 9.5))[0]"),
    ("f", "xp.bincount(xp.arange(9000) % 7, a(9000))"),
    ("f", "xp.median(a(1 << 15))"),
    # Products.
    ("fich", "a(40, 24) @ a(24, 36)"),
    ("f", "a(33, 19).T @ a(33, 21)"),
    ("fc", "a(20, 600) @ a(600)"),
    ("f", "a(50, 3, 3) @ a(50, 3, 2)"),
    # Fourier transforms: of any length, of a prime one, with a build for the length, and in several passes.
    ("c", "xp.fft.fft(a(3, 60))"),
    ("c", "xp.fft.ifft(a(131))"),
    ("c", "xp.fft.fft(a(2048, 18))"),
    ("f", "xp.fft.irfft2(xp.fft.rfft2(a(12, 10)))"),
    ("f", "xp.fft.rfft(a(8400))"),
    # Linear algebra: a work-item for each matrix, a work-group for each, and in blocks.
    ("fc", "xp.linalg.inv(a(9, 3, 3) + 30 * positive(3))"),
    ("fc", "xp.linalg.solve(positive(40), a(40, 3))"),
    ("f", "xp.linalg.slogdet(positive(12))[1]"),
    ("fc", "xp.linalg.cholesky(positive(40))"),
    ("fc", "abs(xp.linalg.qr(a(40, 6))[1])"),
    ("fc", "xp.linalg.eigvalsh(positive(10))"),
    ("f", "xp.linalg.svd(a(9, 3, 3))[1]"),
    ("f", "xp.linalg.svd(a(10, 10))[1]"),
    # Kernels in Python.
    ("fi", "stencil(a(500))"),
    ("f", "orbits(a(99))"),
    ("fiuc", "scatter(a(500))"),
    ("fi", "spread(a(3000))"),
    ("f", "block_sums(a(192))"),
    ("i", "xp.vectorize(collatz)(a(99)) * 2"),
    # Random numbers are not NumPy's, so only what they have in common is compared.
    ("f", "xp.round(xp.std(xp.random.default_rng(1).normal(0, 3, 999)))"),
    ("f", "xp.round(xp.mean(xp.random.default_rng(1).gamma(3, 1, 999)))"),
    ("i", "xp.ptp(xp.random.default_rng(1).integers(0, 9, 999))"),
]

NARROW = {"f": "float32", "i": "int64", "u": "uint8", "c": "complex64", "h": "float16"}
DOUBLE = {"f": "float64", "c": "complex128"}


def with_dtypes(dtypes):
    """Each expression with each of `dtypes` that it takes."""
    return [(expression, dtypes[kind]) for kinds, expression in CASES for kind in kinds if kind in dtypes]


def evaluate(expression, dtype, namespace=xp):
    seeds = itertools.count()

    def positive(n):
        root = random((n, n), dtype, next(seeds)) / 16
        return namespace.asarray(root @ root.conj().T + n * np.eye(n, dtype=dtype))

    names = {
        name: getattr(each, "python", each) if namespace is np else each
        for name, each in vars(python_kernels).items()
    }
    names["a"] = lambda *shape: namespace.asarray(random(shape, dtype, next(seeds)))
    # Products this small would otherwise not reach the kernels for tiles.
    with np.errstate(over="ignore"), mock.patch.object(_products, "_FUSED_ON_GPU", 0):
        return np.asarray(eval(expression, {**names, "xp": namespace, "positive": positive}))


def check(expression, dtype):
    """The current device agrees with NumPy."""
    actual, expected = evaluate(expression, dtype), evaluate(expression, dtype, np)
    assert (actual.shape, actual.dtype.kind) == (expected.shape, expected.dtype.kind)
    if expected.dtype.kind in "fc" and dtype != "float16":
        tolerance = 200 * np.finfo(actual.dtype).eps * np.abs(expected).max()
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)
    else:
        np.testing.assert_array_equal(actual, expected)
