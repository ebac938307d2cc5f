import numpy as np
import pytest

import claret.array as xp
from claret.array._functions.linear import _spectra
from tests.array.linear.matrices import close, like_numpy, normal

LONG = [(dtype, n) for dtype in ("f4", "f8", "c8", "c16") for n in (1, 2, 4, 5, 8, 9, 16, 31, 32)]
each_case = pytest.mark.parametrize(
    ("dtype", "n"),
    [("f4", 3), ("f4", 32), ("c8", 21), *(pytest.param(*c, marks=pytest.mark.full) for c in LONG)],
)


def awkward(n, dtype):
    """Random, zero, with repeated values, of rank 1, graded, huge and tiny."""
    a = normal((3, n, n), dtype)
    grades = np.logspace(0, -12, n)
    special = [np.zeros((n, n)), np.eye(n)[::-1], np.ones((n, n)), a[0] * grades * grades[:, None]]
    limit = np.finfo(dtype).max ** 0.8
    return np.concatenate([a, special, [a[1] * limit, a[2] / limit]]).astype(dtype)


def check_orthonormal(columns):
    products = columns.conj().mT @ columns
    assert abs(products - np.eye(products.shape[-1])).max(initial=0) < 40 * np.finfo(columns.dtype).eps


def check_equal(actual, expected):
    """Each matrix is judged by its own size."""
    for ours, theirs in zip(actual, expected, strict=True):
        close(xp.asarray(ours), theirs)


def check_svd(a, **options):
    u, s, vh = map(np.asarray, xp.linalg.svd(a, **options))
    expected = np.linalg.svd(a, **options)
    assert [(x.shape, x.dtype) for x in (u, s, vh)] == [(x.shape, x.dtype) for x in expected]
    check_equal(s, expected.S)
    check_orthonormal(u)
    check_orthonormal(vh.mT)
    count = s.shape[-1]
    check_equal(u[..., :count] * s[..., None, :] @ vh[..., :count, :], a)


@each_case
def test_eigh(kernels, dtype, n):
    a = awkward(n, dtype)
    hermitian = a + a.conj().mT
    for triangle, given in (("L", np.tril(hermitian)), ("U", np.triu(hermitian))):
        values, vectors = map(np.asarray, xp.linalg.eigh(given, triangle))
        check_equal(values, np.linalg.eigvalsh(hermitian))
        check_orthonormal(vectors)
        check_equal(vectors * values[:, None, :] @ vectors.conj().mT, hermitian)


@each_case
def test_svd_of_squares(kernels, dtype, n):
    check_svd(awkward(n, dtype))


@pytest.mark.parametrize("shape", [(2, 50, 3), (2, 3, 7), (1, 140, 34)], ids=str)
@pytest.mark.parametrize("full_matrices", [False, True])
def test_svd_of_other_shapes(kernels, shape, full_matrices):
    check_svd(normal(shape), full_matrices=full_matrices)
    like_numpy(np.linalg.svdvals, normal(shape))


@pytest.mark.parametrize("rows", [96, 1000])
@pytest.mark.parametrize("dtype", ["f4", "c8"])
def test_svd_of_a_tall_matrix_by_blocks(kernels, monkeypatch, rows, dtype):
    monkeypatch.setattr(_spectra, "_BLOCK_ROWS", 24)
    a = normal((rows, 3), dtype)
    like_numpy(np.linalg.lstsq, a, normal((rows,), dtype, seed=1), epsilons=200)
    a[:, 1] = a[:, 0]
    u, values, vh = (each.get() for each in xp.linalg.svd(a, full_matrices=False))
    np.testing.assert_allclose(u * values @ vh, a, atol=1e-5)
    np.testing.assert_allclose(u.conj().T @ u, np.eye(3), atol=1e-5)
    np.testing.assert_allclose(xp.linalg.svdvals(a).get(), values, atol=1e-4)


def test_every_driver_finds_spectra(device):
    a = normal((2, 3, 3))
    like_numpy(np.linalg.eigvalsh, a)
    like_numpy(np.linalg.svd, a, compute_uv=False, hermitian=True)


def test_what_goes_to_lapack(fast_device):
    a = normal((2, 40, 40))
    for function in (np.linalg.eig, np.linalg.eigvals, np.linalg.eigh, np.linalg.eigvalsh, np.linalg.svd):
        like_numpy(function, a)
    like_numpy(np.linalg.eigvals, np.float32([[2, 1], [0, 3]]))


@pytest.mark.parametrize("shape", [(0, 0), (0, 2, 2), (3, 0), (0, 3)], ids=str)
def test_empty_matrices(fast_device, shape):
    like_numpy(np.linalg.svd, np.ones(shape, np.float32))
    like_numpy(np.linalg.eigh, np.ones(shape[:-2] + (min(shape[-2:]),) * 2, np.float32))


@pytest.mark.parametrize("function", [xp.linalg.eigh, xp.linalg.svd, xp.linalg.eig])
def test_a_matrix_that_is_not_finite_raises(kernels, function):
    a = normal((4, 3, 3))
    a[-1, 2, 1] = np.nan
    with pytest.raises(np.linalg.LinAlgError):
        function(a)
