"""Arrays across queues and threads."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from tests.array.comparing import random, same

_PROGRAM = cl.Program("""
kernel void copy(global int *out, global const int *x) { out[get_global_id(0)] = x[get_global_id(0)]; }
""")


def test_reusing_memory_waits_for_another_queue_that_still_reads_it(fast_device):
    if fast_device.platform._driver in ("oclgrind", "rusticl"):
        pytest.skip("this driver cannot hold a command back")
    host = np.arange(1000, dtype=np.int32)
    out, gate = cl.Buffer.empty(1000, np.int32), cl.UserEvent()
    xp.evaluate(xp.full(1000, -1, dtype=xp.int32))
    x = xp.asarray(host)
    _PROGRAM.copy.over(1000, queue=cl.Queue(), after=[gate])(out, x)
    memory = x._storage.buffer
    del x
    reuser = xp.full(1000, -1, dtype=xp.int32)
    try:
        xp.evaluate(reuser)
        assert reuser._storage.buffer is memory
        with pytest.raises(TimeoutError):
            fast_device.queue.finish(timeout=0.2)
    finally:
        gate.complete()
    np.testing.assert_array_equal(out.read(), host)


@pytest.mark.parametrize("out_of_order", [False, True])
def test_work_that_hops_between_queues(fast_device, out_of_order):
    if out_of_order and fast_device.platform._driver == "rusticl":
        pytest.skip("rusticl has no out-of-order queues")
    queues = [cl.Queue(out_of_order=out_of_order) for _ in range(3)]
    host = random((1 << 18,), np.int32)
    x = xp.asarray(host)
    for number in range(60):
        with queues[number % 3]:
            x += x[::-1] * 3
        host += host[::-1] * 3
    same(x, host)


def test_threads_that_share_inputs_and_pending_work(fast_device):
    host = random((2000,), np.int32)
    shared, rows = xp.asarray(host), xp.zeros((4, 2000), dtype=xp.int32)
    pending = [shared * number for number in range(100)]

    def work(row):
        with cl.Queue(fast_device):
            for number in range(100):
                xp.evaluate(pending[number])
                rows[row] += pending[number] + shared
            return int(rows[row].sum())

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(work, range(4))) == [5050 * int(host.sum())] * 4
    same(rows, np.tile(host * 5050, (4, 1)))
