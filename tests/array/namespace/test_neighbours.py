"""xarray, matplotlib and Dask, given these arrays."""

import numpy as np
import pytest

import claret.array as xp
from tests.array.comparing import random

_LABELLED = {
    "statistics": lambda a: [
        a.mean("time"),
        a.std(),
        a.var("place", ddof=1),
        a.median("time"),
        a.min(),
        a.sum(),
    ],
    "places": lambda a: [a.argmax("time"), a.count("place"), a.quantile([0.25, 0.5], "time")],
    "running": lambda a: [a.cumsum("time"), a.diff("time"), a.differentiate("time"), a.integrate("time")],
    "windows": lambda a: [a.rolling(time=3, min_periods=1).mean(), a.rolling(time=3, center=True).max()],
    "moves": lambda a: [a.shift(time=2), a.roll(place=1), a.pad(time=1), a.T, a.coarsen(time=2).mean()],
    "groups": lambda a: [a.groupby("season").mean(), a.groupby("season") - a.groupby("season").max()],
    "selection": lambda a: [a.sel(time=[1, 4]), a.where(a > 0), a.fillna(0), a.clip(0, 3), a.dropna("time")],
    "arithmetic": lambda a: [np.sin(a) * a.isel(time=0), a - a.mean("place")],
}


@pytest.mark.parametrize("name", _LABELLED)
def test_xarray(quick_device, name):
    xarray = pytest.importorskip("xarray")
    host = random((6, 4), float)
    host[1, 2] = np.nan
    coordinates = {"time": np.arange(6), "season": ("time", [0, 1, 1, 0, 2, 0])}
    ours, theirs = (
        _LABELLED[name](xarray.DataArray(data, coordinates, ("time", "place")))
        for data in (xp.asarray(host), host)
    )
    for found, expected in zip(ours, theirs, strict=True):
        assert isinstance(found.data, xp.Array) and found.dims == expected.dims
        np.testing.assert_allclose(found.to_numpy(), expected.data, atol=1e-12)


_PLOTS = {
    "plot": lambda axes, m: axes.plot(m[:, 0], m),
    "scatter": lambda axes, m: axes.scatter(m[:, 0], m[:, 1], abs(m[:, 2]), m[:, 3]),
    "bar": lambda axes, m: axes.bar(m[:, 0].argsort(stable=True), [1, 2, 3] * 4, yerr=abs(m[:, 1])),
    "hist": lambda axes, m: axes.hist(m),
    "hist2d": lambda axes, m: axes.hist2d(m[:, 0], m[:, 1]),
    "boxplot": lambda axes, m: axes.boxplot(m),
    "violinplot": lambda axes, m: axes.violinplot(m),
    "imshow": lambda axes, m: axes.imshow(m, vmin=m.min(), extent=(0, m.max(), 0, 1)),
    "contourf": lambda axes, m: axes.contourf(m),
    "pcolormesh": lambda axes, m: axes.pcolormesh(m),
    "quiver": lambda axes, m: axes.quiver(m, m),
    "streamplot": lambda axes, m: axes.streamplot(np.arange(4), np.arange(12), m, m[::-1], density=0.3),
    "errorbar": lambda axes, m: axes.errorbar(m[:, 0], m[:, 1], abs(m[:, 2])),
    "fill_between": lambda axes, m: axes.fill_between(m[:, 0], m[:, 1], m[:, 2], where=m[:, 3] > 0),
    "stem": lambda axes, m: axes.stem(m[:, 0]),
    "pie": lambda axes, m: axes.pie(abs(m[0])),
    "lines": lambda axes, m: (
        axes.axhline(m.mean()),
        axes.set_xlim(m.min(), m.max()),
        axes.text(m[0, 0], 0, "a"),
    ),
}


@pytest.mark.parametrize("name", _PLOTS)
def test_matplotlib_draws_the_same_picture(quick_device, name):
    figures, canvases = map(pytest.importorskip, ("matplotlib.figure", "matplotlib.backends.backend_agg"))

    def picture(data):
        figure = figures.Figure((2, 2), 50)
        _PLOTS[name](figure.add_subplot(), data)
        return canvases.FigureCanvasAgg(figure).print_to_buffer()[0]

    host = random((12, 4), float)
    assert picture(xp.asarray(host)) == picture(host)


def test_dask_arrays_with_chunks_on_the_device(quick_device):
    dask = pytest.importorskip("dask.array")

    def results(data):
        a = dask.from_array(data, (3, 2), asarray=False)
        lazy = [
            (a + a[::-1]).sum(0),
            a.mean(),
            a.std(1),
            a.argmax(0),
            a.cumsum(0),
            a.T @ a,
            a.rechunk(4)[1:5],
        ]
        lazy += [dask.where(a > 0, a, 0), dask.nanmax(a, 1), a.map_overlap(np.negative, 1, "reflect")]
        return dask.compute(*lazy, scheduler="synchronous")

    host = random((6, 4), float)
    for found, expected in zip(results(xp.asarray(host)), results(host), strict=True):
        assert isinstance(found, xp.Array)
        np.testing.assert_allclose(found, expected)
