import multiprocessing
import pickle
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster

import claret as cl
import claret.array as xp
from claret.parallel.dask import DevicePlugin
from tests.parallel import tasks
from tests.programs.building import write
from tests.support import driver_device

VALUES = np.arange(1024, dtype=np.float32)


@pytest.fixture(scope="module")
def client():
    driver_device("pocl")
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            env={"POCL_DEVICES": "pthread pthread"},
        ) as cluster,
        Client(cluster) as client,
    ):
        client.register_plugin(DevicePlugin("pocl"))
        yield client


@pytest.fixture
def kernel(tmp_path):
    """A kernel whose files are gone."""
    source = '#include "a.h"\nkernel void k(global real *y, global const real *x) { y[I] = 2 * x[I] + 1; }'
    program = cl.Program(
        write(tmp_path, {"k.cl": source, "a.h": "typedef float real;\n#define I get_global_id(0)"})
    )
    for path in list(tmp_path.iterdir()):
        path.unlink()
    return program["k"]


def on_devices(values, chunks):
    return da.from_array(values, chunks=chunks).map_blocks(xp.asarray)


def workers_by_device(client):
    addresses = client.nthreads()
    futures = [client.submit(tasks.whereabouts, workers=[address], pure=False) for address in addresses]
    return Counter(index for _, index in client.gather(futures))


def test_workers_spread_over_the_devices(client):
    assert sorted(workers_by_device(client).values()) == [1, 1]


def test_our_arrays_are_chunks(client, fast_device):
    grid = VALUES.reshape(32, 32) / 64
    x = on_devices(grid, (16, 16))
    for operation in (
        lambda a: np.sqrt(a * a + 1) - a.T,
        lambda a: (a - a.mean(axis=0)).max(axis=1),
        lambda a: a.sum() + a.argmax(),
    ):
        result = operation(x).compute()
        assert isinstance(result, xp.Array)
        np.testing.assert_allclose(np.asarray(result), operation(grid), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("function", ["std", "nanvar"])
def test_variances_of_many_chunks_without_double_precision(function):
    grid = VALUES[:90].reshape(9, 10)
    with driver_device("rusticl"):
        result = getattr(da, function)(on_devices(grid, (9, 3)), axis=1, split_every=2).compute(
            scheduler="sync"
        )
    np.testing.assert_allclose(
        np.asarray(result), getattr(np, function)(grid, axis=1), rtol=1e-5, strict=True
    )


def test_map_blocks_with_a_kernel(client, fast_device, kernel):
    y = da.map_blocks(tasks.apply, kernel, on_devices(VALUES, 256))
    np.testing.assert_array_equal(np.asarray(y.compute()), 2 * VALUES + 1)


def test_a_build_error_arrives_with_its_log(client):
    with pytest.raises(cl.BuildError, match=r"<source>:1:1: error") as caught:
        client.submit(tasks.build, cl.Program("oops x;")).result()
    assert "oops" in caught.value.log


def test_a_worker_that_is_killed_part_way(client, fast_device, kernel, tmp_path):
    x = on_devices(VALUES, 64)
    y = da.map_blocks(tasks.apply_or_die, kernel, x, str(tmp_path / "died"), meta=x._meta)
    np.testing.assert_array_equal(np.asarray(y.compute()), 2 * VALUES + 1)
    assert (tmp_path / "died").exists()

    # Its replacement takes the device that became free.
    deadline = time.monotonic() + 60
    while len(client.nthreads()) < 2 and time.monotonic() < deadline:
        time.sleep(0.1)
    assert sorted(workers_by_device(client).values()) == [1, 1]


def test_the_plugin_takes_only_selectors(fast_device):
    with pytest.raises(TypeError, match="selectors"):
        DevicePlugin([fast_device])


def test_a_version_1_plugin_opens():
    plugin = pickle.loads((Path(__file__).parent / "samples" / "plugin-1.pickle").read_bytes())
    assert plugin.__reduce__()[1] == (1, ["gpu", "cpu"])


def test_processes_that_are_spawned(fast_device, kernel):
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as processes:
        result = processes.submit(tasks.apply, kernel, xp.asarray(VALUES)).result(100)
        error = processes.submit(tasks.build, cl.Program("oops x;")).exception(100)
    np.testing.assert_array_equal(np.asarray(result), 2 * VALUES + 1)
    assert isinstance(error, cl.BuildError)
    assert "oops" in error.log


def test_a_recorded_function_travels_to_a_worker(client):
    @cl.record
    def step(x, rate):
        return x + rate * xp.roll(x, 1)

    def run(step, values):
        return np.asarray(step(step(xp.asarray(values), 1.0), 2.0))

    once = VALUES + np.roll(VALUES, 1)
    for result in run(step, VALUES), client.submit(run, step, VALUES).result():
        np.testing.assert_array_equal(result, once + 2 * np.roll(once, 1))
