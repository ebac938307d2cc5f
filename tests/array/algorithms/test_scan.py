import numpy as np
import pytest

from tests.array.algorithms.checks import (
    DTYPES,
    check_order_of_operands,
    check_sum,
    run_scan,
    skip_unless_supported,
)

AWKWARD_SHAPES = [
    *[(0, 3, 3), (3, 0, 3), (3, 3, 0), (1, 1, 1), (40_001, 1, 1), (40_001, 3, 1), (1000, 5, 1), (999, 17, 1)],
    *[(5, 2049, 1), (3, 4096, 1), (3, 4097, 1), (1, 1_100_003, 1)],
    *[(1, 1, 5000), (1, 70_001, 2), (3, 1000, 257), (2, 33, 3001), (5001, 2, 3)],
]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype_sums(each_shape, dtype):
    skip_unless_supported(dtype)
    check_sum(dtype, 2, 40_001, 1)
    check_sum(dtype, 2, 300, 5)


@pytest.mark.parametrize("shape", AWKWARD_SHAPES, ids=str)
def test_operands_keep_their_order(each_shape, shape):
    check_order_of_operands(*shape)


@pytest.mark.parametrize(
    ("source", "dtype"),
    [(np.bool_, np.int64), (np.int8, np.uint32), (np.int16, np.complex64), (np.complex64, np.bool_)],
)
def test_elements_are_cast_but_totals_are_not(each_shape, source, dtype):
    check_sum(dtype, 1, 40_001, 1, source_dtype=source)


@pytest.mark.parametrize("shape", [(1, 2**24 + 5, 1), (1, 2**20, 3)], ids=str)
def test_long_sums_round_as_a_tree_does(each_shape, shape):
    tenth = np.float32(0.1)
    result = run_scan(np.full(shape, tenth), np.float32)
    exact = np.arange(1, shape[1] + 1)[:, None] * float(tenth)
    assert abs(result / exact - 1).max() < 1e-6


@pytest.mark.parametrize("shape", [(1, 40_001, 1), (50, 20, 1), (1, 300, 5)], ids=str)
def test_the_identity_leaves_no_trace(each_shape, shape):
    assert np.signbit(run_scan(np.full(shape, -0.0, np.float32), np.float32)).all()


def test_every_driver_scans(device):
    check_order_of_operands(2, 4200, 1)
    check_order_of_operands(2, 70, 3)


@pytest.mark.parametrize(("dtype", "expected"), [(np.int64, [1, 1, 2]), (np.bool_, [1, 1, 1])])
def test_any_byte_but_zero_is_true(each_shape, dtype, expected):
    result = run_scan(np.array([[[255], [0], [2]]], np.uint8).view(np.bool_), dtype)
    assert result.view(f"u{result.itemsize}").ravel().tolist() == expected
