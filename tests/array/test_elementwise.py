import itertools
import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes

import claret as cl
import claret.array as xp
from claret.programs.scalars._operations import BY_UFUNC
from claret.programs.types._dtypes import SINGLE
from tests.array.comparing import DTYPES, INTEGERS, agree, random, same, sampled, strided, supported

# The limits that OpenCL sets for its functions, and a little for NumPy's own.
_ULPS = {"f": 20, "c": 200}
_UFUNCS = sorted(BY_UFUNC, key=lambda ufunc: ufunc.__name__)


def awkward(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        values = [0, 1, 2, 3, 7, 8, 31, 32, 64, 100, limits.max, limits.min]
        return np.array(values + [-1, -2, -7] * (dtype.kind == "i"), dtype)
    if dtype.kind == "f":
        return np.array(
            [0, -0.0, 0.3, -0.5, 1, -1, 1.5, 2.5, -7.25, 20, 1e-4, np.inf, -np.inf, np.nan], dtype
        )
    parts = [0.3, -0.7, 1.5, -4]
    return np.array([complex(*pair) for pair in itertools.product(parts, parts)], dtype)


def operands_for(ufunc, dtype):
    values = awkward(dtype)
    if ufunc is np.floor_divide or (ufunc is np.reciprocal and dtype.kind in "biu"):
        # Here the standard and NumPy differ, or NumPy leaves it to the processor.
        values = values[np.isfinite(values) & ((values != 0) | (ufunc is np.floor_divide))]
    if ufunc.nin == 1:
        return [values]
    second = values[values >= 0] if ufunc is np.power and dtype.kind == "i" else values
    if ufunc is np.ldexp:
        second = np.array([0, 3, -2, 2**40])
    elif ufunc in (np.gcd, np.lcm) and dtype.kind == "i":
        # The lowest integer has no absolute value.
        values = second = values[values != np.iinfo(dtype).min]
    elif ufunc in (np.fmax, np.fmin):
        second = values[values != 0]
    return [values[:, None], second]


def dtypes_for(ufunc, dtype):
    return [dtype, np.dtype(int)] if ufunc is np.ldexp else [dtype] * ufunc.nin


def accepts(ufunc, dtype):
    try:
        ufunc.resolve_dtypes((*dtypes_for(ufunc, dtype), None))
    except TypeError:
        return False
    return True


@pytest.mark.parametrize("dtype", [*DTYPES, np.dtype("f2")], ids=str)
def test_every_operation_agrees_with_numpy(device, dtype):
    if dtype in (np.float64, np.complex128) and not device.has_fp64:
        pytest.skip("the device lacks fp64")
    for ufunc in (ufunc for ufunc in _UFUNCS if not accepts(ufunc, dtype)):
        with pytest.raises(TypeError, match="not defined"):
            ufunc(*(xp.empty(1, each) for each in dtypes_for(ufunc, dtype)))
    wrong = []
    for ufunc in sampled(device, [ufunc for ufunc in _UFUNCS if accepts(ufunc, dtype)], dtype.name):
        hosts = operands_for(ufunc, dtype)
        arrays = [xp.asarray(host) for host in hosts]
        with np.errstate(all="ignore"):
            expected = ufunc(*hosts)
            if expected.dtype == np.float16 != dtype:
                expected = ufunc(hosts[0].astype(np.float32), *hosts[1:])
            elif expected.dtype in (np.float64, np.complex128) and not device.has_fp64:
                single = SINGLE[expected.dtype]
                count = 1 if ufunc is np.ldexp else ufunc.nin
                expected = ufunc(*(host.astype(single) for host in hosts[:count]), *hosts[count:]).astype(
                    single
                )
        try:
            same(ufunc(*arrays), expected, 1 if dtype == np.float16 else _ULPS.get(expected.dtype.kind, 0))
        except AssertionError as error:
            wrong.append(f"{ufunc.__name__} of {dtype}: {error}")
    assert not wrong, "\n".join(wrong)


def test_fmod_with_a_large_quotient(device):
    for dtype in supported(map(np.dtype, "fd")):
        agree(lambda m, x: m.fmod(x, 1e-4), np.array([0.3, -0.5, 1], dtype), tolerance=4)


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
def test_a_large_angle_does_not_spoil_its_neighbours(device, name):
    angles = np.tile(np.float32([1e-4, 1e10, -1e-3, np.inf, 0.3]), 7)
    found = np.asarray(getattr(xp, name)(xp.asarray(angles)))
    np.testing.assert_allclose(found[abs(angles) < 1], getattr(np, name)(angles[abs(angles) < 1]), rtol=1e-5)


@pytest.mark.parametrize(
    "name", ["sqrt", "log", "exp", "sinh", "cosh", "tanh", "asin", "acos", "acosh", "atanh"]
)
def test_complex_functions_on_cuts_and_at_extremes(fast_device, name):
    large = [1e30] if name in ("sqrt", "log", "asin", "acos", "acosh", "atanh") else []
    parts = np.array([0, 1e-20, 0.5, 1, 1.001, 2, 60, *large], np.float32)
    parts = np.concatenate([parts, -parts])
    host = np.empty((len(parts), len(parts)), np.complex64)
    host.real, host.imag = parts[:, None], parts
    with np.errstate(all="ignore"):
        expected = getattr(np, name)(host.astype(np.complex128)).astype(np.complex64)
    actual = np.asarray(getattr(xp, name)(xp.asarray(host)))
    for part in (np.real, np.imag):
        np.testing.assert_allclose(part(actual), part(expected), rtol=1e-5, atol=1e-30)
        np.testing.assert_array_equal(np.signbit(part(actual)), np.signbit(part(expected)))


def test_each_alias_is_numpys_of_that_name():
    names = [name for name in xp.__all__ if isinstance(getattr(np, name, None), np.ufunc)]
    assert len(names) > 60
    for name in names:
        if getattr(np, name).signature is None:
            assert getattr(xp, name).__name__ == getattr(np, name).__name__


def test_casts_agree_with_numpy(device):
    for source, target in sampled(device, list(itertools.product(supported(DTYPES), repeat=2))):
        if source.kind != "c" or target.kind in "bc":
            host = awkward(source) if source.kind in "biu" else np.array([0, 0.5, 1, 2.9, 100.2], source)
            same(xp.asarray(host).astype(target), host.astype(target))


def test_dropping_the_imaginary_part_warns(quick_device):
    with pytest.warns(np.exceptions.ComplexWarning):
        same(xp.asarray([1 + 2j]).astype(xp.float32), np.float32([1]))


@given(st.data())
def test_broadcasting_promotion_and_strides(quick_device, data):
    shapes = data.draw(mutually_broadcastable_shapes(num_shapes=2, max_dims=5, min_side=0, max_side=4))
    (a, x), (b, y) = (data.draw(strided(s, data.draw(st.sampled_from(DTYPES)))) for s in shapes.input_shapes)
    for function in (operator.add, operator.mul, operator.lt):
        same(function(x, y), function(a, b))


@pytest.mark.parametrize(
    "name", ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"]
)
def test_operators_forward_reflected_and_in_place(quick_device, name):
    host = np.array([1, 2, 5], np.float32 if name == "truediv" else np.int16)
    forward, in_place = getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")
    agree(lambda m, x: (forward(x, 3), forward(3, x), forward(host, x), forward(x, np.int32(2))), host)
    x = xp.asarray(host)
    view = x[::-1]
    assert in_place(x, 2) is x
    same(view, forward(host, 2)[::-1])


def test_python_numbers_take_the_arrays_dtype(quick_device):
    agree(lambda m, x: (x * 2.5, x + 1j, x**2, x**0.5, x**-1, x**3), np.float32([1, 4]), tolerance=4)
    agree(lambda m, x: (x + 100, x * 0.5, x / 300, x + True, x**2, x**2.0), np.uint8([1, 200]), tolerance=4)
    with pytest.raises(OverflowError, match="300"):
        xp.asarray(np.uint8([1])) + 300


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_compare_exactly_with_any_integer(quick_device, dtype):
    other = np.array([0, 2**63 - 1, 2**63, 2**64 - 1], np.uint64)[:, None]
    agree(lambda m, x, y: (x < y, y <= x, x == y, x > -1, x != 2**70, x >= -(2**70)), awkward(dtype), other)


def test_integer_division_by_zero_does_not_crash(device):
    host = np.array([5, -5, np.iinfo(np.int32).min], np.int32)[:, None]
    with np.errstate(all="ignore"):
        agree(lambda m, x, y: x // y + x % y, host, np.int32([0, -1]))


def test_signed_overflow_wraps_inside_a_fused_kernel(fast_device):
    agree(lambda m, x: x + 1 > x, np.int32([2**31 - 1, 0]))


def test_floor_division_by_infinity_follows_the_standard(quick_device):
    same(xp.asarray([np.inf, 1.0]) // xp.asarray([2.0, -np.inf]), np.array([np.inf, -0.0]))


def test_clip_and_round(quick_device):
    host = np.float32([-2.55, 0.5, 1.5, 7.125, np.nan])
    agree(lambda m, x: (m.clip(x, -1, x[::-1]), m.clip(x, max=1), m.round(x), x.round(1), x.round(-1)), host)
    agree(lambda m, x: (m.clip(x, -5, 300), m.round(x), x.round(-1)), np.uint8([3, 77]))


def test_real_and_imag_are_views(quick_device):
    def change(m, z):
        z.real[0] = 5
        z.imag *= 2
        return z, m.imag(z.T), m.real(z)

    agree(change, random((3, 2), np.complex64))


@pytest.mark.fp64
def test_mistakes_are_raised_at_the_call(quick_device):
    x = xp.ones((2, 3), dtype=xp.int32)
    with pytest.raises(ValueError, match=r"\(2, 3\) and \(4,\)"):
        x + xp.ones(4)
    with pytest.raises(TypeError, match="float64, which cannot be written into an array of int32"):
        x += 0.5
    with pytest.raises(ValueError, match=r"shape \(4, 2, 3\) into"):
        x += xp.ones((4, 1, 1), dtype=xp.int32)
    with pytest.raises(TypeError, match="not str"):
        xp.add(x, "a")
    with pytest.raises(ValueError, match="negative integer power"):
        x**-1
    with pytest.raises(ValueError, match="read-only"):
        xp.broadcast_to(x, (2, 2, 3))[...] = 0
    same(x == None, np.zeros(x.shape, bool))  # noqa: E711
    same(x, np.ones((2, 3), np.int32))


class TestWithoutDoublePrecision:
    @pytest.fixture(autouse=True)
    def single_precision_device(self):
        found = cl.devices(where=lambda device: not device.has_fp64)
        if not found:
            pytest.skip("every device has fp64")
        with found[0]:
            yield

    def test_python_floats_work(self):
        same(xp.asarray(np.float32([1, 2])) * 0.1, np.float32([1, 2]) * 0.1)

    def test_listed_tolerances_are_single(self):
        for other in (1, xp.ones(2)):
            assert xp.isclose(xp.asarray([1.05, 3.0]), other, [0.1, 0.5], (0, 0.5)).tolist() == [True, False]

    def test_defaults_are_single(self):
        info, whole = xp.__array_namespace_info__(), xp.arange(1, 3)
        assert info.default_dtypes()["real floating"] == xp.float32
        assert not {"float64", "complex128"} & set(info.dtypes())
        for result in (xp.asarray([1.0, 2.0]), whole / 1, xp.linspace(1, 2, 2), whole * xp.ones(2)):
            same(result, np.float32([1, 2]))
        same(whole.mean(), np.float32(1.5))
        assert xp.result_type(whole, xp.float32) == xp.float32
        assert not xp.can_cast(whole, xp.float64)

    def test_float64_data_is_refused(self):
        x = xp.ones(2)
        attempts = [
            lambda: xp.asarray(np.ones(2)),
            lambda: xp.asarray([np.ones(2)]),
            lambda: x + np.ones(2),
            lambda: x * np.float64(2),
            lambda: x.astype(xp.float64),
            lambda: xp.zeros(2, dtype=xp.complex128),
        ]
        for attempt in attempts:
            with pytest.raises(cl.errors.UnsupportedError, match="lacks double precision"):
                attempt()
        same(xp.asarray(np.ones(2), dtype=xp.float32), np.ones(2, np.float32))


@pytest.mark.parametrize("first", [np.inf, -np.inf, 3.0])
def test_numbers_that_the_host_computes_with_have_the_devices_special_values(quick_device, first):
    for function in lambda x: x // 2, lambda x: 1 // x, lambda x: xp.expm1(x + 0j):
        same(
            function(xp.float32(first) * xp.ones((), "f4")),
            np.asarray(function(xp.full(1, first, "f4")))[0],
            4,
        )


@pytest.mark.parametrize(("name", "value"), [("expm1", complex(-0.0, 0)), ("tanh", complex(np.inf, 2))])
def test_special_values_are_the_same_on_the_host(fast_device, name, value):
    with fast_device:
        on_host, on_device = (getattr(xp, name)(xp.asarray(each, "F")) for each in (value, [value]))
    assert np.asarray(on_host).tobytes() == np.asarray(on_device).tobytes()


def test_a_widened_integer_keeps_its_sign(device):
    agree(
        lambda m, x, k: (x[k], k // m.int64(2), k % m.int64(3)), np.float32([1, 2, 3]), np.int32([-1, -3, 2])
    )


def test_casts_between_floats_and_64_bit_integers_are_exact(device):
    powers = [sign << bits for bits in (0, 24, 31, 32, 53, 54, 62) for sign in (1, -1)]
    # Rounding these to a double first, as Oclgrind does, would land on the midpoint of two floats.
    rests = [0] if device._kind.is_simulator else [-1, 0, 1]
    ties = [sign * (2**60 + 2**36 + rest) for sign in (1, -1) for rest in rests]
    whole = np.array([*(power + rest for power in powers for rest in (-1, 0, 1, 3)), *ties, -(2**63)])
    for dtype in supported(map(np.dtype, "fd")):
        same(xp.asarray(whole).astype(dtype), whole.astype(dtype))
        floats = np.concatenate([whole.astype(dtype), np.array([-0.0, 0.99, -0.99, -7.5, 1e-40], dtype)])
        same(xp.asarray(floats).astype(np.int64), floats.astype(np.int64))


def test_the_size_of_a_complex_number_neither_overflows_nor_vanishes(device):
    for dtype in supported(map(np.dtype, "fd")):
        limits = np.finfo(dtype)
        sizes = np.ldexp(dtype.type(1.37), np.linspace(limits.minexp + 2, limits.maxexp - 2, 41).astype(int))
        parts = np.concatenate([sizes, -0.7 * sizes, np.array([0, np.inf, -np.inf, np.nan], dtype)])
        host = np.empty((len(parts), len(parts)), np.result_type(dtype, 1j))
        host.real, host.imag = parts[:, None], parts
        np.testing.assert_allclose(abs(xp.asarray(host)), np.hypot(host.real, host.imag), 4 * limits.eps)


def test_a_remainder_near_one_or_two_periods_is_exact(device):
    for dtype in supported(map(np.dtype, "fd")):
        periods = np.array([0.1, -0.1, 3, np.finfo(dtype).max / 1.5], dtype)
        with np.errstate(over="ignore"):
            near = np.outer(np.array([1e-9, 0.5, 1, 1.4, 2, 3], dtype), periods).ravel()
        near = np.concatenate([near, np.nextafter(near, 0), -near])
        with np.errstate(all="ignore"):
            same(xp.asarray(near)[:, None] % xp.asarray(periods), near[:, None] % periods)


@pytest.mark.skipif(np.dtype(np.longdouble).itemsize == 8, reason="longdouble is float64 here")
def test_a_scalar_of_a_type_that_no_array_has(quick_device):
    with pytest.raises(TypeError, match="floats of up to 64 bits"):
        np.longdouble(2) + xp.ones(3, "f")
