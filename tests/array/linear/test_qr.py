import numpy as np
import pytest

import claret.array as xp
from claret.array._algorithms.factors import _orthogonal
from tests.array.linear.matrices import close, like_numpy, normal

CASES = [("f4", (70, 3, 3)), ("f4", (2, 5, 40)), ("f4", (2, 30, 7)), ("c8", (150, 70))]
LONG = [(dtype, shape) for dtype in ("f8", "c16") for shape in [(1, 1), (2, 33, 33), (40, 100), (1100, 65)]]


@pytest.mark.sample(3)
@pytest.mark.parametrize(
    ("dtype", "shape"), CASES + [pytest.param(*case, marks=pytest.mark.full) for case in LONG], ids=str
)
def test_every_mode_gives_lapacks_factors(kernels, dtype, shape):
    for mode in ("reduced", "complete", "r", "raw"):
        like_numpy(np.linalg.qr, normal(shape, dtype), mode=mode, epsilons=300)


@pytest.mark.parametrize("dtype", ["f4", "c8"])
def test_a_panel_too_tall_for_one_group(fast_device, monkeypatch, dtype):
    monkeypatch.setattr(_orthogonal, "TALLEST_PANEL", 4)
    a = normal((2, 7, 3), dtype)
    a[1, :, 0] = 0
    like_numpy(np.linalg.qr, a)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_no_square_overflows_or_vanishes(kernels, scale):
    like_numpy(np.linalg.qr, normal((30, 7)) * np.float32(scale))


def test_columns_that_need_no_reflection(kernels):
    like_numpy(np.linalg.qr, np.float32([[2, 0, 1], [0, 0, 3], [0, 0, 4]]))


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (0, 2, 2), (40, 12)], ids=str)
def test_empty_and_large_matrices_on_the_device_as_it_is(fast_device, shape):
    a = normal(shape)
    for mode in ("reduced", "complete", "r"):
        close(xp.linalg.qr(a, mode), np.linalg.qr(a, mode))


def test_an_unknown_mode(fast_device):
    with pytest.raises(ValueError, match="economic"):
        xp.linalg.qr(xp.eye(2), "economic")
