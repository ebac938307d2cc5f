import gc
import weakref

import numpy as np

import claret as cl
import claret.array as xp
from claret.runtime.memory._pool import Pool
from tests.scripted import ScriptedDriver

MIB = 1 << 20


def test_a_size_is_rounded_up_by_at_most_an_eighth(context):
    pool = Pool(context)
    for nbytes in (0, 1, 256, 257, 1000, 4096, 4097, MIB - 1, MIB + 1, 77_777_777):
        assert nbytes <= pool.bin(nbytes).size <= max(256, nbytes * 1.125)
    largest = context.devices[0].max_mem_alloc_size
    assert pool.bin(largest - 1).size <= largest


def test_memory_is_reused_counted_and_given_back(context):
    for _ in range(50):
        x = xp.empty(MIB, dtype=xp.uint8)
    assert xp.pool_stats() == (MIB, MIB, 2 * MIB, 2)
    xp.clear_pool()
    assert xp.pool_stats() == (MIB, 0, MIB, 2)
    shared = x.buffer
    del x
    assert xp.pool_stats()[:2] == (0, 0) and shared.nbytes == MIB


def test_a_growing_array_leaves_bounded_waste(context):
    for size in range(1, 100):
        xp.empty(size * MIB, dtype=xp.uint8)
    assert xp.pool_stats().peak <= 2 * 104 * MIB


def test_what_is_kept_is_a_fraction_of_the_device(context):
    pool = Pool(context)
    pool._most_cached = 3 * MIB
    for buffer in [pool.bin(MIB).take() for _ in range(8)]:
        pool.bin(MIB).put(buffer)
    assert pool.stats()[:2] == (0, 3 * MIB)


def test_the_pool_gives_way_when_memory_runs_out(fast_device):
    with ScriptedDriver(fast_device) as driver, cl.device():
        xp.empty(MIB)
        driver.fail("clCreateBuffer", cl.raw.CL_MEM_OBJECT_ALLOCATION_FAILURE)
        x = xp.asarray(np.arange(5))
        assert xp.pool_stats().cached == 0 and x.tolist() == [0, 1, 2, 3, 4]


def test_arrays_do_not_keep_a_dropped_context_alive(fast_device):
    context = cl.Context(fast_device)
    assert int((xp.arange(4, context=context) * 2).sum()) == 12
    context.queue.finish()
    alive = weakref.ref(context)
    del context
    gc.collect()
    assert alive() is None
