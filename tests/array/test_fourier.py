import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import claret.array as xp
from claret.array._algorithms.fourier import _fft, _tables
from claret.array._codegen import _shapes
from claret.array._functions import _fourier
from tests.array.comparing import launches, same, shapes, strided
from tests.array.linear.matrices import close, like_numpy, normal

ONE_AXIS = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]


def error(found, exact):
    return np.linalg.norm(np.asarray(found) - exact) / np.linalg.norm(exact)


def check(name, shape, dtype="f4", **options):
    """Within three times NumPy's error. Given "ortho", NumPy too computes in the precision of its input."""
    x = normal(shape, dtype if name in ("rfft", "ihfft") else np.promote_types(dtype, "c8"))
    function = getattr(np.fft, name)
    found, theirs = (function(each, norm="ortho", **options) for each in (xp.asarray(x), x))
    exact = function(x.astype(np.promote_types(x.dtype, np.longdouble)), norm="ortho", **options)
    assert (found.shape, found.dtype) == (theirs.shape, theirs.dtype)
    assert error(found, exact) <= 3 * max(error(theirs, exact), np.finfo(dtype).eps / 2), (
        name,
        shape,
        options,
    )


@pytest.fixture
def small_passes(context, each_shape, monkeypatch):
    """Short lines take several passes. A new context has no plans from other tests."""
    monkeypatch.setattr(_fft, "_CAPACITY", 64)
    monkeypatch.setattr(_tables, "FINE_TURNS", 16)
    monkeypatch.setattr(_tables, "FINE_HALVES", 32)
    with context:
        yield


@pytest.mark.parametrize("name", ["fft", "rfft", "irfft"])
def test_every_short_length(each_shape, name):
    for n in range(1, 150):
        check(name, (9, n), n=n)


@pytest.mark.full
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("name", ONE_AXIS)
def test_every_length_to_a_few_thousand(each_shape, name, dtype):
    for n in range(1, 4200):
        check(name, (8, n) if n % 3 else (n, 8), dtype, n=n, axis=1 if n % 3 else 0)


@pytest.mark.parametrize("name", ["ifft", "ihfft", "hfft"])
def test_several_passes_with_cutting_and_padding(small_passes, name):
    for n in (128, 135, 134, 211, 1000, 2 * 31 * 17):
        for length in (n // 3, n + 3):
            check(name, (2, length, 3), n=n, axis=1)
            check(name, (3, length), n=n)


FIXED = [
    ("fft", (70, 60), -1),
    ("rfft", (9, 96), -1),
    ("irfft", (2, 19, 5), 1),
    ("ifft", (3, 37), -1),
    ("fft", (1, 4096), -1),
]


@pytest.mark.parametrize(("name", "shape", "axis"), FIXED, ids=str)
def test_kernels_built_for_one_length(simulator, monkeypatch, name, shape, axis):
    if simulator is None:
        pytest.skip("Oclgrind is not installed")
    monkeypatch.setattr(_shapes, "forced", True)
    monkeypatch.setattr(_fft, "_WORTH_A_BUILD", (0, 0))
    check(name, shape, axis=axis)


@pytest.mark.full
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("n", [1, 2, 16, 31, 62, 256, 1000, 1001, 3000, 4096, 4099, 8192])
def test_large_batches(each_shape, dtype, n):
    for name in ("fft", "rfft", "irfft"):
        check(name, (2**18 // n + 1, n), dtype, n=n)
        check(name, (n, 2**18 // n + 1), dtype, n=n, axis=0)


@pytest.mark.parametrize(("n", "dtype"), [(2**17, "f8"), (131_071, "f4"), (2 * 70_001, "f8")])
def test_long_lengths_and_primes_stay_accurate(fast_device, n, dtype):
    check("rfft", (n,), dtype)
    check("ifft", (n,), dtype)


@settings(max_examples=100)
@given(st.data())
def test_any_axes_lengths_norms_and_views(fast_device, data):
    name = data.draw(st.sampled_from(["fftn", "ifftn", "rfftn", "irfftn"]))
    shape = data.draw(shapes(min_dims=1, min_side=2, max_side=6))
    host, array = data.draw(strided(shape, "f4" if name == "rfftn" else "c8"))
    axes = data.draw(st.lists(st.integers(-len(shape), len(shape) - 1), min_size=1, max_size=3))
    s = data.draw(st.none() | st.tuples(*[st.integers(1, 8)] * len(axes)))
    norm = data.draw(st.sampled_from([None, "backward", "ortho", "forward"]))
    function = getattr(np.fft, name)
    close(function(array, s, axes, norm), function(host, s, axes, norm))
    same(array, host)


def test_every_driver_transforms(device):
    like_numpy(np.fft.fft2, normal((12, 37), np.complex64))


def test_a_real_transform_is_one_launch_on_half_the_terms(fast_device):
    x = xp.asarray(normal((3, 2 * 2048)))
    with launches() as names:
        xp.evaluate(xp.fft.irfft(xp.fft.rfft(x)))
    assert names == ["transform"] * 2


@pytest.fixture
def fusing(quick_device, monkeypatch):
    """As on a GPU, and for arrays of any size."""
    monkeypatch.setattr(_fourier, "_WORTH_FUSING", 0)
    monkeypatch.setattr(_shapes, "forced", True)


def add_in_place(m, u, k):
    u += m.fft.irfft(k * 1j, 12)
    return u


def assign_own_transform(m, u, k):
    u[1:3] = m.fft.ifft(u[1:3]).real
    return u


def use_twice(m, u, k):
    spectrum = m.fft.rfft(u)
    return spectrum, abs(spectrum) ** 2


# With the number of launches.
FUSED = {
    "filter": (lambda m, u, k: m.fft.irfft2(m.fft.rfft2(u) * k) + u, 4),
    "window and power": (lambda m, u, k: abs(m.fft.fft(u * m.cos(u[0]), 16)) ** 2, 1),
    "shifted": (lambda m, u, k: m.fft.ifft(m.fft.ifftshift(u), axis=0).real * u[:, :1], 1),
    "joined views": (
        lambda m, u, k: m.fft.fft(m.concat([u.T[::-1], k.T]).reshape(19, 2, 3)[..., ::2], 19, 0),
        1,
    ),
    "long prime": (lambda m, u, k: m.fft.rfft(u - 1, 74)[:, :] * 2, 3),
    "moved afterwards": (lambda m, u, k: m.fft.fftshift(m.fft.fft(u)), 2),
    "reduced": (lambda m, u, k: m.fft.fft(u - u.mean(1, keepdims=True)).sum(0), 3),
    "added in place": (add_in_place, 1),
    "assigned to its source": (assign_own_transform, 2),
    "used twice": (use_twice, 1),
}


@pytest.mark.parametrize("name", FUSED)
def test_work_before_and_after_runs_within_the_transform(fusing, name):
    function, count = FUSED[name]
    hosts = normal((6, 12)), normal((6, 7))
    arrays = [xp.asarray(host) for host in hosts]
    with launches() as names:
        found = function(xp, *arrays)
        xp.evaluate(*(found if isinstance(found, tuple) else [found]))
    close(found, function(np, *hosts))
    assert len(names) == count, names


def test_fusing_changes_no_bit(fast_device):
    u, k = xp.asarray(normal((300, 256))), xp.asarray(normal((129,)))

    def program(step):
        return step(step(xp.fft.rfft(step(u * u + 0.1))) * k + 1)

    with launches() as names:
        fused = np.asarray(program(lambda x: x))
    assert names == ["transform_add_multiply"]
    same(program(lambda x: xp.evaluate(x) or x), fused)


def test_a_pending_transform_does_not_see_a_later_write(fast_device):
    host = normal((4, 12), np.complex64)
    x = xp.asarray(host)
    spectrum = xp.fft.fft(x)
    x[0] = 0
    close(spectrum, np.fft.fft(host))


def test_one_line_does_not_spoil_another(fast_device):
    x = normal((4, 12))
    x[0], x[2] = np.nan, 1e30
    close(xp.fft.rfft(x)[1::2], np.fft.rfft(x[1::2]))


def test_integers_nothing_and_out(fast_device):
    like_numpy(np.fft.fft, np.arange(6))
    like_numpy(np.fft.rfft, np.ones((0, 6), np.float32))
    same(xp.fft.fft(xp.zeros((2, 0), xp.float32), 3), np.zeros((2, 3), np.complex64))
    host = normal((4, 6), np.complex64)
    x = xp.asarray(host)
    assert xp.fft.ifft2(x, out=x) is x
    close(x, np.fft.ifft2(host))


@pytest.mark.parametrize("n", [1, 6, 7])
def test_frequencies_and_shifts(quick_device, n):
    epsilons = 0 if quick_device.has_fp64 else 2
    close(xp.fft.fftfreq(n, 0.3), np.fft.fftfreq(n, 0.3), epsilons)
    close(xp.fft.rfftfreq(n, d=2, dtype=xp.float32), np.fft.rfftfreq(n, 2).astype(np.float32), epsilons)
    for axes in (None, 1, (0, -1)):
        like_numpy(np.fft.fftshift, normal((3, n)), axes=axes)
        like_numpy(np.fft.ifftshift, normal((3, n)), axes=axes)


def test_tables_are_kept_within_a_bound(context, monkeypatch):
    monkeypatch.setattr(_tables, "_PARTS_OF_MEMORY", context.devices[0].global_mem_size // 30_000)
    tables = weakref.WeakSet()
    for n in range(40, 140):
        xp.evaluate(xp.fft.fft(xp.asarray(np.ones(n, np.complex64))))
        tables.update(context._kept("tables of transforms", dict).tables.values())
    context.queue.finish()
    assert 0 < sum(table.nbytes for table in tables) <= 50_000


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: xp.fft.fft(x, 0), ValueError, "terms"),
        (lambda x: xp.fft.irfft(x[:1]), ValueError, "terms"),
        (lambda x: xp.fft.fft(x, 2**40), ValueError, "terms"),
        (lambda x: xp.fft.fft(x, norm="none"), ValueError, "norm"),
        (lambda x: xp.fft.rfft(x * 1j), TypeError, "real"),
        (lambda x: xp.fft.fft2(x), IndexError, "axis"),
        (lambda x: xp.fft.fftn(x, (2, 2), (0,)), ValueError, "lengths"),
        (lambda x: xp.fft.fftfreq(2.5), ValueError, "integer"),
    ],
)
def test_bad_arguments(quick_device, call, error, words):
    with pytest.raises(error, match=words):
        call(xp.ones(4, xp.float32))
