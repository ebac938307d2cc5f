"""float16 is stored as such and computed as float32, which needs no cl_khr_fp16."""

import numpy as np

import claret.array as xp
from tests.array.comparing import agree, random, same

_EVERY = np.arange(1 << 16, dtype=np.uint16).view(np.float16)


def test_every_value_converts_both_ways(device):
    halves = _EVERY[:: 61 if device.platform._driver == "oclgrind" else 1]
    same(xp.asarray(halves).astype(xp.float32), halves.astype(np.float32))
    # Each tie between neighbours and the floats beside it, where rounding twice would show.
    finite = np.unique(halves[np.isfinite(halves)])
    for dtype in [np.float32, np.float64][: 1 + device.has_fp64]:
        with np.errstate(over="ignore"):
            ties = np.append((finite.astype(dtype) + np.nextafter(finite, np.inf)) / 2, dtype(65520))
            ties = ties[ties != 0]
            wide = np.concatenate([ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf)])
            same(xp.asarray(wide).astype(xp.float16), wide.astype(np.float16))


def test_each_step_of_a_fused_expression_is_rounded(device):
    host = np.random.default_rng(0).normal(size=300).astype(np.float16)
    agree(lambda m, x: m.where(x > 0.1, (x * 3.3 + x[::-1]) * x - 1, 0.7), host)
    assert xp.asarray(host).nbytes == 600


def test_long_sums_do_not_stall(fast_device):
    """In float16, 2048 + 1 is 2048."""
    agree(lambda m, x: (x.sum(), x.mean(), x @ x, (x * 40).mean()), np.ones(5000, np.float16))


def test_products_writes_and_moves(quick_device):
    def run(m, a):
        a[0] = 0.1
        a[1:] *= np.float32(1.5)
        a[a > 5] = 2
        return a, a[1:] @ a[1:].T, m.roll(a, 1, 0), m.pad(a, 1, constant_values=0.3), m.arange(3, dtype="f2")

    agree(run, random((3, 4), np.float16))
