"""`interp` with the cells that shorten its search, shrunk to fit short tables."""

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from claret.array._functions import _signals
from tests.array.comparing import agree, launches, same

TABLES = {
    "even": np.linspace(-0.3, 0.7, 41),
    "logarithmic": np.logspace(-9, 3, 41),
    "with ties": np.sort(np.random.default_rng(0).integers(0, 9, 41)) / 7,
    "all equal": np.full(41, 0.5),
    "infinite ends": np.r_[-np.inf, np.linspace(0, 1, 39), np.inf],
}


@pytest.fixture(autouse=True)
def cells(monkeypatch):
    monkeypatch.setattr(_signals, "FEWEST_POINTS_FOR_CELLS", 2)
    monkeypatch.setattr(_signals, "FEWEST_VALUES_FOR_CELLS", 1)


@pytest.mark.parametrize("name", TABLES)
def test_values_on_and_beside_the_points(fast_device, name):
    points, rng = TABLES[name].astype(np.float32), np.random.default_rng(1)
    beside = [np.nextafter(points, np.float32(end)) for end in (-np.inf, np.inf)]
    x = np.concatenate([points, *beside, rng.normal(0.5, 1, 200), [np.nan, np.inf, -np.inf]], dtype="f4")
    with launches() as names:
        agree(lambda np, *arrays: np.interp(*arrays, -7, 7), x, points, 1 + rng.random(41, np.float32))
    assert any("search" in name for name in names)


def test_a_replay_finds_the_cells_of_its_own_table(fast_device):
    interpolate = cl.record(xp.interp)
    x, heights = np.linspace(-1, 2, 200), np.arange(41.0)
    for name in ("even", "logarithmic", "even", "with ties"):
        arrays = x, TABLES[name], heights
        same(interpolate(*map(xp.asarray, arrays)), np.interp(*arrays))
