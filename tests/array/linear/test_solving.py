import numpy as np
import pytest

import claret.array as xp
from claret.array._algorithms import _launching
from tests.array.comparing import launches
from tests.array.linear.matrices import close, like_numpy, normal, positive, well_conditioned

CASES = [
    ("f4", (70, 3, 3)),
    ("f4", (2, 3, 7, 7)),
    ("f4", (2, 32, 32)),
    ("f4", (301, 301)),
    ("c8", (2, 45, 45)),
]
LONG = [
    (dtype, (3, n, n)) for dtype in ("f4", "f8", "c8", "c16") for n in (1, 2, 4, 5, 9, 17, 33, 64, 257, 600)
]
each_case = pytest.mark.parametrize(
    ("dtype", "shape"), CASES + [pytest.param(*case, marks=pytest.mark.full) for case in LONG], ids=str
)


@pytest.mark.sample(4)
@each_case
def test_solve_inv_and_determinants(kernels, dtype, shape):
    a, n = well_conditioned(shape, dtype), shape[-1]
    like_numpy(np.linalg.solve, a, normal((n,), dtype), epsilons=20 + n)
    # At n = 600, LAPACK's own complex inverse is off by 0.7 n.
    like_numpy(np.linalg.inv, a, epsilons=20 + 3 * n)
    # A logarithm near 0 has no relative precision.
    like_numpy(np.linalg.slogdet, a * 2, epsilons=20 + n)
    like_numpy(np.linalg.det, a / np.float32(1.47), epsilons=20 + 2 * n)


@each_case
def test_cholesky_reads_one_triangle(kernels, dtype, shape):
    a = positive(shape, dtype)
    like_numpy(np.linalg.cholesky, np.where(np.tri(shape[-1]), a, np.nan))
    like_numpy(np.linalg.cholesky, np.triu(a), upper=True)


def test_every_driver_solves(device):
    like_numpy(np.linalg.inv, well_conditioned((2, 12, 12)))
    like_numpy(np.linalg.cholesky, positive((2, 12, 12)))


def test_large_matrices_on_the_device_as_it_is(fast_device):
    a = well_conditioned((2, 40, 40))
    for function in (np.linalg.inv, np.linalg.det, np.linalg.slogdet):
        like_numpy(function, a)
    like_numpy(lambda a, b: np.linalg.solve(a[::-1].mT, b[1:, ::2]), a, normal((41, 6)))
    like_numpy(np.linalg.cholesky, positive((40, 40)), upper=True)


@pytest.mark.parametrize(
    "shapes", [((3, 3), (4, 2, 3, 5)), ((2, 1, 3, 3), (4, 3, 2)), ((1, 3, 3), (3, 1))], ids=str
)
def test_stacks_broadcast_and_any_view_will_do(fast_device, shapes):
    a, b = well_conditioned(shapes[0]), normal(shapes[1])
    like_numpy(lambda a, b: np.linalg.solve(a.mT[..., ::-1], b[..., ::-1, :]), a, b)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3, 3), (2, 0, 0)], ids=str)
def test_empty_matrices(fast_device, shape):
    for function in (np.linalg.inv, np.linalg.det, np.linalg.slogdet, np.linalg.cholesky):
        like_numpy(function, np.ones(shape, np.float32))


@pytest.mark.parametrize("n", [3, 32, 40])
def test_one_bad_matrix_in_a_stack_raises(kernels, n):
    a = positive((5, n, n))
    a[-1, :, -2] = a[-1, -2] = 0
    with pytest.raises(np.linalg.LinAlgError, match="Singular"):
        xp.linalg.inv(a)
    with pytest.raises(xp.linalg.LinAlgError, match="positive definite"):
        xp.linalg.cholesky(a)
    like_numpy(np.linalg.slogdet, a)
    like_numpy(np.linalg.det, a, epsilons=200)


def test_nan_spreads_and_is_not_singular(fast_device):
    a = np.float32([[0, 1, 2], [np.nan, 1, 0], [0, 3, 1]])
    assert np.isnan(np.asarray(xp.linalg.inv(a))).any()
    assert np.isnan(float(xp.linalg.det(a)))


def test_a_determinant_overflows_only_if_it_must(fast_device):
    a = np.diag(np.float32([1e30, -1e30, 1e-30]))
    like_numpy(np.linalg.det, a)
    like_numpy(np.linalg.slogdet, np.diag(np.float32([1e30, 1e30, 1e30])))


def test_powers_and_tensors(fast_device):
    a = well_conditioned((2, 3, 3))
    for n in (-3, 0, 1, 6):
        like_numpy(np.linalg.matrix_power, a, n=n)
    like_numpy(np.linalg.matrix_power, np.array([[1, 1], [1, 0]]), n=80)
    tensor = well_conditioned((6, 6)).reshape(6, 2, 3)
    like_numpy(np.linalg.tensorinv, tensor, ind=1)
    like_numpy(np.linalg.tensorsolve, tensor.transpose(1, 2, 0), normal((6,)), axes=(0, 1))


def test_long_work_is_cut_into_launches(context, kernels, monkeypatch):
    monkeypatch.setattr(_launching, "_WORK_PER_UNIT", 1)
    a = well_conditioned((64 * context.devices[0].max_compute_units + 1, 3, 3))
    with context, launches() as names:
        close(xp.linalg.inv(a), np.linalg.inv(a))
    assert names.count("solve_tiny") > 1


@pytest.mark.parametrize(
    ("function", "shapes", "error"),
    [
        (xp.linalg.inv, [(3,)], np.linalg.LinAlgError),
        (xp.linalg.det, [(2, 3)], np.linalg.LinAlgError),
        (xp.linalg.solve, [(3, 3), (2,)], ValueError),
        (xp.linalg.solve, [(2, 3, 3), (4, 3, 1)], ValueError),
    ],
)
def test_shapes_that_do_not_fit(fast_device, function, shapes, error):
    with pytest.raises(error, match="shape"):
        function(*map(xp.ones, shapes))


@pytest.mark.full
def test_the_last_matrix_of_a_stack_past_two_to_the_31_bytes(fast_device):
    count = 2**29 // 16 + 5
    if fast_device.max_mem_alloc_size < count * 64 or fast_device.global_mem_size < count * 64 * 3:
        pytest.skip("the device has too little memory")
    a = well_conditioned((4, 4))
    scales = xp.where(xp.arange(count) == count - 1, np.float32(2), np.float32(1))
    close(xp.linalg.det(scales[:, None, None] * a)[-2:], np.linalg.det(a) * np.float32([1, 16]))
