import numpy as np
import pytest

import claret.array as xp
from tests.array.linear.matrices import close, like_numpy, normal, well_conditioned

MATRIX_ORDERS = [None, "fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf]


@pytest.mark.parametrize("ord", [None, 0, 1, 2, 3, 0.5, -1, np.inf, -np.inf])
def test_vector_norms(quick_device, ord):
    x = normal((3, 4, 5), np.complex64)
    x[0, 0, 0] = 0
    with np.errstate(divide="ignore"):
        like_numpy(np.linalg.norm, x, ord=ord, axis=1, keepdims=True)
        like_numpy(np.linalg.vector_norm, x.real, ord=2 if ord is None else ord, axis=(2, 0))


@pytest.mark.parametrize("ord", MATRIX_ORDERS)
def test_matrix_norms_and_condition_numbers(quick_device, ord):
    like_numpy(np.linalg.norm, normal((3, 2, 4)), ord=ord, axis=(2, 0), keepdims=True)
    like_numpy(np.linalg.cond, well_conditioned((2, 3, 3)), p=ord)


@pytest.mark.parametrize("scale", [1e25, 1e-25, 0, np.inf, np.nan])
def test_a_norm_is_scaled_before_it_is_squared(quick_device, scale):
    x = np.float32([3, 4]) * np.float32(scale)
    close(xp.linalg.norm(x), np.float32(5 * scale), 2)
    close(xp.linalg.norm(x.view(np.complex64)), np.float32(5 * scale), 2)
    close(xp.linalg.norm(x, 3), np.float32(91 ** (1 / 3) * scale), 8)


def test_integers_and_nothing(quick_device):
    assert float(xp.linalg.norm([[3], [4]])) == 5
    assert float(xp.linalg.norm(xp.zeros((0, 3)))) == float(xp.linalg.norm(xp.zeros(0), np.inf)) == 0


def test_rank_and_the_condition_of_a_singular_matrix(quick_device):
    a = np.float32([np.diag([1, 1e-3, 0]), np.ones((3, 3)), np.zeros((3, 3))])
    for options in ({}, {"tol": 0.01}, {"rtol": np.float32([0.5, 2, 0])}, {"hermitian": True}):
        like_numpy(np.linalg.matrix_rank, a, **options)
    assert np.isposinf(np.asarray(xp.linalg.cond(a, 1))).all()


@pytest.mark.parametrize(("shape", "ord"), [((3,), "fro"), ((3, 3), 3), ((2, 2, 2), 2)])
def test_orders_that_mean_nothing(quick_device, shape, ord):
    with pytest.raises(ValueError, match="norm"):
        xp.linalg.norm(xp.ones(shape), ord)
