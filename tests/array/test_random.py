import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import claret.array as xp
from claret.array._engine._deferring import defer
from claret.programs.scalars._operation import fixed
from claret.programs.types._dtypes import UINT64
from tests.array.comparing import same


def philox(position, draw, key):
    """The same rounds, in Python's integers."""
    mask = 2**32 - 1
    a, b, c, d, low, high = position & mask, position >> 32, draw & mask, draw >> 32, key & mask, key >> 32
    for _ in range(10):
        first, second = 0xD2511F53 * a, 0xCD9E8D57 * c
        a, b, c, d = second >> 32 ^ b ^ low, second & mask, first >> 32 ^ d ^ high, first & mask
        low, high = (low + 0x9E3779B9) & mask, (high + 0xBB67AE85) & mask
    return b << 32 | a, d << 32 | c


def expected_integers(seed, draw, low, high, count):
    key = int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
    words = [philox(position, draw, key) for position in range(count)]
    return [low + ((upper << 64 | lower) * (high - low) >> 128) for upper, lower in words]


def test_the_generator_is_philox(quick_device):
    """The published answer for a counter and key of zeros."""
    first_words = fixed("random", "philox_ulong({0}, {0}, {0}).x", (UINT64,), UINT64)
    assert int(xp.Array(defer(first_words, (xp.zeros((), dtype=xp.uint64),)))) == 0xE169C58D_6627E8D5


def test_the_integer_stream_is_the_same_on_every_device(device):
    rng = xp.random.default_rng(7)
    assert rng.integers(-5, 1000, 50).tolist() == expected_integers(7, 0, -5, 1000, 50)
    assert rng.integers(-(2**63), 2**63, (5, 4)).ravel().tolist() == expected_integers(
        7, 1, -(2**63), 2**63, 20
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_distributions(fast_device, dtype):
    rng, size = xp.random.default_rng(1), 200_000
    uniform, normal = (
        np.asarray(rng.uniform(2, 5, size, dtype=dtype)),
        np.asarray(rng.normal(1, 3, size, dtype=dtype)),
    )
    assert uniform.dtype == normal.dtype == dtype
    assert stats.kstest((uniform - 2) / 3, "uniform").pvalue > 0.01
    assert stats.kstest((normal - 1) / 3, "norm").pvalue > 0.01
    assert abs(np.corrcoef([uniform[1:], uniform[:-1], normal[1:]]) - np.eye(3)).max() < 0.01


def test_bounds_dtypes_and_shapes(quick_device):
    rng = xp.random.default_rng(2)
    same(xp.unique_values(rng.integers(-2, 2, 200, xp.int8, endpoint=True)), np.int8([-2, -1, 0, 1, 2]))
    same(xp.unique_values(rng.integers(2, size=50, dtype=bool)), [False, True])
    same(rng.normal(xp.asarray([1.0, 2.0]), 0, (3, 2)), np.float64([[1, 2]] * 3))
    assert (rng.random().shape, rng.uniform([0, 1], 2).shape, rng.standard_normal((2, 0)).shape) == (
        (),
        (2,),
        (2, 0),
    )
    for mistake in (
        lambda: rng.integers(3, 3),
        lambda: rng.integers(300, dtype=xp.int8),
        lambda: rng.normal(0, -1),
    ):
        with pytest.raises(ValueError, match="cannot"):
            mistake()


def test_a_generator_pickles_with_its_place_in_the_stream(quick_device):
    rng = xp.random.default_rng(7)
    rng.random(3)
    for data in (pickle.dumps(rng), (Path(__file__).parent / "samples" / "generator-v1.pickle").read_bytes()):
        assert pickle.loads(data).integers(99, size=4).tolist() == expected_integers(7, 1, 0, 99, 4)


@pytest.mark.parametrize("place", [np.asarray, xp.asarray])
def test_uniform_bounds_of_integers_do_not_wrap(quick_device, place):
    low, high = place(np.int8([-100])), place(np.int8([100]))
    expected = np.asarray(xp.random.default_rng(1).uniform(-100, 100, 50))
    same(xp.random.default_rng(1).uniform(low, high, 50), expected)


def test_a_bound_of_integers_may_be_a_whole_float(quick_device):
    same(xp.random.default_rng(1).integers(1e6, size=9), xp.random.default_rng(1).integers(10**6, size=9))
    with pytest.raises(TypeError, match="float"):
        xp.random.default_rng(1).integers(2.5)
