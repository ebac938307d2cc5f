"""Functions that other processes run. They are here so that those can import them."""

import json
import os
import time

import numpy as np

import claret as cl
import claret.array as xp


def whereabouts():
    return os.getpid(), cl.devices().index(cl.device())


def apply(kernel, block):
    result = xp.empty_like(block)
    kernel.over(block.size)(result, block)
    return result


def apply_or_die(kernel, block, marker):
    """The first process to get a block that starts past 500 ends without warning."""
    if block.size and float(np.asarray(block)[0]) > 500:
        try:
            os.mkdir(marker)
        except FileExistsError:
            time.sleep(0.01)
        else:
            os._exit(9)
    return apply(kernel, block)


def build(program):
    program.build()


def use_cluster(scheduler, marker):
    """Compute the same twice, the second time with a worker that dies, and print what was seen."""
    import dask.array as da
    from distributed import Client

    from claret.parallel.dask import DevicePlugin

    kernel = cl.Program(
        "kernel void k(global float *y, global const float *x) { y[get_global_id(0)] = 2 * x[get_global_id(0)] + 1; }"
    )["k"]
    x = da.arange(1024, dtype=np.float32, chunks=64).map_blocks(xp.asarray)

    def sums(*task):
        grid = da.map_blocks(*task, meta=x._meta).reshape(32, 32).rechunk(8)
        return (grid + grid.T).sum(axis=0).compute().tolist()

    with Client(scheduler, timeout=120) as client:

        def hosts():
            return sorted(worker["host"] for worker in client.scheduler_info()["workers"].values())

        client.wait_for_workers(2, timeout=120)
        client.register_plugin(DevicePlugin(os.environ["CLARET_DEVICE"]))
        report = {"hosts before": hosts(), "sums before": sums(apply, kernel, x)}
        received = client.run(
            lambda dask_worker: sum(one["total"] for one in dask_worker.transfer_incoming_log)
        )
        report |= {
            "bytes between workers": sum(received.values()),
            "sums after": sums(apply_or_die, kernel, x, marker),
        }
        print(json.dumps(report | {"hosts after": hosts()}))
