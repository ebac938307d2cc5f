import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import claret.array as xp
from tests.array.comparing import DTYPES, agree, random, same, sampled, shapes, strided, supported

_REDUCTIONS = ["sum", "prod", "max", "min", "any", "all", "count_nonzero", "mean", "var", "std"]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@settings(max_examples=150)
@given(st.data())
def test_reductions_over_any_axes(quick_device, data):
    name = data.draw(st.sampled_from(_REDUCTIONS))
    host, x = data.draw(
        strided(data.draw(shapes(max_side=3, max_dims=3)), data.draw(st.sampled_from(supported(DTYPES))))
    )
    axis = data.draw(st.none() | st.permutations(range(-x.ndim, 0)).map(lambda order: tuple(order[1:])))
    options = {"axis": axis, "keepdims": data.draw(st.booleans())}
    try:
        expected = getattr(np, name)(host, **options)
    except ValueError:
        with pytest.raises(ValueError, match="no elements"):
            getattr(xp, name)(x, **options)
    else:
        same(getattr(xp, name)(x, **options), expected, tolerance=30)


def test_each_reduction_on_each_dtype(device):
    names = ["sum", "max", "min", "argmax", "argmin", "any", "cumsum"]
    for name, dtype in sampled(device, list(itertools.product(names, supported(DTYPES)))):
        agree(lambda m, x, name=name: getattr(x, name)(1), random((3, 37), dtype))


@given(st.data())
def test_scans_and_extremes_along_any_axis(quick_device, data):
    shape = data.draw(shapes(min_dims=1, min_side=1))
    host, x = data.draw(strided(shape, data.draw(st.sampled_from(DTYPES))))
    axis, flag = data.draw(st.integers(-x.ndim, x.ndim - 1)), data.draw(st.booleans())
    for name in ("cumulative_sum", "cumulative_prod"):
        options = {"axis": axis, "include_initial": flag}
        same(getattr(xp, name)(x, **options), getattr(np, name)(host, **options), tolerance=8)
    same(x.argmax(axis, keepdims=flag), host.argmax(axis, keepdims=flag))
    same(x.argmin(), host.argmin())


def test_a_sum_that_a_compiler_can_put_in_closed_form(device):
    assert int((xp.arange(50) ** 2).sum()) == 40425


def test_nan_and_infinity(quick_device, small_tiles):
    host = random((4, 150))
    host[0, [70, 99]], host[1, 3], host[2], host[3, :2] = np.nan, np.inf, -np.inf, [-0.0, 0.0]
    host[3, 2:] = -1
    agree(lambda m, x: (x.sum(1), x.max(1), x.min(1), x.argmax(1), x.argmin(1)), host)


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_long_sums_stay_accurate(fast_device, axis):
    shape = {None: (1 << 25,), 0: (1 << 21, 16), 1: (2, 1 << 24)}[axis]
    exact = np.float64(np.float32(0.1)) * (shape[axis or 0])
    total = np.asarray(xp.full(shape, 0.1, dtype=xp.float32).sum(axis))
    np.testing.assert_allclose(total, exact, rtol=4e-7)


def test_variance_survives_a_large_mean(quick_device):
    host = np.float32(1e4) + random((50, 2))
    agree(
        lambda m, x: (m.var(x, axis=0, correction=1), x.std(ddof=2), x.mean(0, dtype=m.float64)),
        host,
        tolerance=30,
    )


def test_a_dtype_is_applied_before_the_sum(quick_device):
    agree(
        lambda m, x: (m.sum(x, dtype=m.int8), x.cumsum(dtype=m.float32), x.prod(0, bool)),
        np.uint8([[200, 0], [99, 3]]),
    )


def test_bad_axes(quick_device):
    x = xp.ones((2, 3))
    with pytest.raises(np.exceptions.AxisError):
        x.sum(2)
    with pytest.raises(ValueError, match="repeated"):
        x.sum((0, -2))
    with pytest.raises(ValueError, match="axis must be given"):
        xp.cumulative_sum(x)


def test_diff(quick_device):
    def run(m, x):
        return (
            m.diff(x),
            m.diff(x, axis=0, n=2),
            m.diff(x, prepend=x[:, :2], append=7),
            m.diff(x > 0),
            m.diff(x, n=9),
        )

    agree(run, random((3, 4), np.int64))


@pytest.mark.parametrize("dtype", ["f4", "c8", "f8"])
def test_a_product_overflows_only_where_going_in_order_does(each_shape, dtype):
    if dtype == "f8" and not each_shape.has_fp64:
        pytest.skip("the device lacks fp64")
    for factors in np.arange(300), np.tile([2, 0.5], 10_000), np.tile([2.0**100, -(2.0**-100)], 501):
        agree(lambda m, x: x.prod(), factors.astype(dtype))
    table = np.tile([2.0**100, 2.0**-100], (3, 2, 50)).astype(dtype)
    agree(lambda m, x: (x.prod((0, 2)), x.T.prod(0, keepdims=True)), table)
