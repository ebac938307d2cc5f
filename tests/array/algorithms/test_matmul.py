import itertools

import numpy as np
import pytest

from tests.array.algorithms.checks import DTYPES, check_matmul, run_matmul, skip_unless_supported

AWKWARD_SHAPES = [
    *[
        (0, 3, 3),
        (3, 3, 0),
        (1, 1, 1),
        (3, 3, 3),
        (40, 0, 50),
        (300, 1, 200),
        (1, 100_003, 1),
        (3, 20_001, 2),
    ],
    *[(1001, 300, 1), (1, 1300, 1001), (5001, 3, 3), (700, 600, 3), (2, 70, 600)],
    *[(64, 8, 64), (97, 257, 65), (9, 20_001, 35), (515, 19, 530), (132, 52, 200), (36, 4100, 40)],
]


@pytest.mark.sample(8)
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype_multiplies(each_shape, dtype):
    skip_unless_supported(dtype)
    for shape in [(37, 21, 45), (36, 2100, 44), (3, 21, 45), (45, 21, 1), (1, 9000, 1)]:
        check_matmul(dtype, *shape)


@pytest.mark.sample(12)
@pytest.mark.parametrize("shape", AWKWARD_SHAPES, ids=str)
def test_awkward_shapes_in_every_layout(each_shape, shape):
    for left, right in itertools.product((False, True), repeat=2):
        check_matmul(np.float32, *shape, a_transposed=left, b_transposed=right)


@pytest.mark.parametrize("batches", [(7, 7), (7, 1), (1, 7), (0, 0)], ids=str)
@pytest.mark.parametrize("shape", [(2, 3, 4), (1, 50, 6), (9, 9000, 1), (35, 300, 41)], ids=str)
def test_batches_broadcast(each_shape, batches, shape):
    for transposed in (False, True):
        check_matmul(np.float32, *shape, batches=batches, a_transposed=transposed)


def test_a_result_large_enough_for_the_largest_tiles(each_shape):
    check_matmul(np.float32, 1501, 19, 1503)


@pytest.mark.parametrize("shape", [(8, 44, 17_000), (13, 37, 17_001)], ids=str)
def test_a_few_long_rows(each_shape, shape):
    for transposed in (False, True):
        check_matmul(np.float32, *shape, a_transposed=transposed, b_transposed=transposed)


def test_padding_does_not_spread_an_infinity(each_shape):
    a, b = np.ones((1, 37, 21), np.float32), np.ones((1, 21, 45), np.float32)
    a[0, -1, -1] = b[0, -1, -1] = np.inf
    expected = np.full((1, 37, 45), 21.0)
    expected[:, -1] = expected[..., -1] = np.inf
    np.testing.assert_array_equal(run_matmul(a, b), expected)


def test_a_long_dot_product_does_not_drift(each_shape):
    tenths = np.full((1, 1, 2**24 + 5), 0.1, np.float32)
    result = run_matmul(tenths, np.ones_like(tenths).mT)
    assert result.item() == pytest.approx(tenths.size * 0.1, rel=1e-5)


def test_every_driver_multiplies(device):
    check_matmul(np.float32, 33, 17, 35)
    check_matmul(np.float32, 1, 9000, 1)


@pytest.mark.parametrize("side", [1, 40])
def test_any_byte_but_zero_is_true(each_shape, side):
    a, b = (np.full((1, side, side), byte, np.uint8).view(np.bool_) for byte in (2, 4))
    assert (run_matmul(a, b).view(np.uint8) == 1).all()
