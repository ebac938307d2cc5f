import numpy as np
import pytest

import claret.array as xp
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


@pytest.mark.sample(8)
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


@pytest.mark.parametrize(
    "shape", [(1, 98, 1), (40, 3000, 1), (1, 1_100_003, 1), (2, 70_001, 3), (1, 900, 300)], ids=str
)
@pytest.mark.parametrize("zeros", [0.5, 0.99])
def test_sums_of_weights_never_fall_and_stay_at_a_zero(each_shape, shape, zeros):
    rng = np.random.default_rng(shape[1])
    # Many of these are too small to change the sum, which leaves only the rounding to be seen.
    weights = (10 ** rng.uniform(-9, 0, shape) * (rng.random(shape) > zeros)).astype(np.float32)
    weights[:, shape[1] // 3 : shape[1] // 2] = 0
    result = run_scan(weights, np.float32)
    steps = np.diff(result, axis=1)
    assert (steps >= 0).all()
    assert not steps[weights[:, 1:] == 0].any()
    np.testing.assert_allclose(result, np.cumsum(weights, 1, float), rtol=1e-6)


@pytest.mark.parametrize("shape", [(1, 70_001, 1), (1, 9000, 2)], ids=str)
@pytest.mark.parametrize("special", [np.inf, np.nan, -1e30])
def test_a_later_value_leaves_the_sums_before_it_alone(each_shape, shape, special):
    values = np.full(shape, 0.1, np.float32)
    values[:, 8190] = special
    expected = np.cumsum(values, 1, float)
    np.testing.assert_allclose(run_scan(values, np.float32), expected, rtol=1e-6)


@pytest.mark.sample(2)
@pytest.mark.parametrize("dtype", [np.float32, np.complex64, np.float64])
def test_products_overflow_no_sooner_than_in_order(each_shape, dtype):
    skip_unless_supported(dtype)
    large = 2.0 ** (np.finfo(dtype).maxexp - 8)
    swings = np.tile([1 / large, large, large, 1 / large], 10_000)
    for values in (np.arange(300), swings, np.stack([swings, swings[::-1] * -1], 1), [2, np.inf, 3, 0, 1]):
        values = np.asarray(values, dtype)
        if np.isfinite(values).all() or values.dtype.kind == "f":
            with np.errstate(invalid="ignore"):
                expected = np.cumprod(values, 0)
            np.testing.assert_array_equal(
                np.asarray(xp.cumulative_prod(xp.asarray(values), axis=0)), expected
            )
