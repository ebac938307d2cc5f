import gc
import threading
from concurrent.futures import BrokenExecutor, Executor, wait

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from claret.errors import ClaretWarning
from tests.scripted import ScriptedDriver
from tests.support import driver_device, need, run_python

SQUARE = cl.Program("kernel void square(global int *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }")


@pytest.fixture
def pair():
    """Two devices of different platforms."""
    pocl = driver_device("pocl")
    others = [device for device in cl.devices() if device.platform is not pocl.platform]
    need(others, "a second platform")
    return [pocl, others[0]]


def square(value):
    x = np.int32([value])
    SQUARE.square.over(1)(x)
    return int(x[0])


def test_every_device_works_with_its_own_state():
    devices = cl.devices()
    together, tables = threading.Barrier(len(devices), timeout=60), {}

    def prepare(values):
        tables[cl.device()] = cl.Buffer(values)

    def task(_):
        together.wait()
        SQUARE.square.over(2)(tables[cl.device()])
        return cl.device(), tables[cl.device()].read().tolist()

    with cl.DevicePool(devices, initializer=prepare, initargs=(np.int32([2, 3]),)) as pool:
        assert isinstance(pool, Executor)
        assert dict(pool.map(task, devices)) == {device: [4, 9] for device in devices}


def test_two_devices_of_one_driver_are_both_used():
    driver_device("pocl")
    code = """
import threading, claret as cl
together = threading.Barrier(2, timeout=30)
with cl.DevicePool("pocl") as pool:
    print(len(set(pool.map(lambda _: (together.wait(), cl.device())[1], range(2)))))
"""
    assert run_python(code, env={"POCL_DEVICES": "pthread pthread"}).stdout == "2\n"


def test_a_busy_device_leaves_the_tasks_to_the_other(pair):
    slow_may_go_on, slow_has_begun = threading.Event(), threading.Event()

    def task():
        if cl.device() is pair[0]:
            slow_has_begun.set()
            slow_may_go_on.wait(60)
        slow_has_begun.wait(60)
        return cl.device()

    with cl.DevicePool(pair) as pool:
        futures = [pool.submit(task) for _ in range(10)]
        while sum(future.done() for future in futures) < 9:
            wait(futures, timeout=0.01)
        slow_may_go_on.set()
    assert [future.result() for future in futures].count(pair[1]) == 9


def test_a_task_is_done_when_its_device_is():
    with cl.DevicePool(driver_device("pocl")) as pool:
        gate = cl.UserEvent(device=pool.devices[0])
        future = pool.submit(lambda: SQUARE.square.over(1, after=[gate])(cl.Buffer(np.int32([2]))))
        assert not wait([future], timeout=0.3).done
        gate.complete()
        assert future.result(60).done


def test_an_exception_reaches_its_future(pair):
    with cl.DevicePool(pair) as pool:
        futures = [
            pool.submit(square, "text"),
            pool.submit(cl.Program("oops").build),
            pool.submit(square, value=3),
        ]
    assert [type(future.exception()) for future in futures[:2]] == [ValueError, cl.BuildError]
    assert futures[2].result() == 9


def test_a_device_that_dies_loses_only_its_own_task(pair):
    victim = []

    def enqueue(real, *arguments):
        return -9999 if threading.get_ident() in victim else real(*arguments)

    def task(value):
        if value == 0:
            victim.append(threading.get_ident())
        return square(value)

    with ScriptedDriver(*pair) as driver, pytest.warns(ClaretWarning, match="goes on without"):
        driver.override("clEnqueueNDRangeKernel", enqueue)
        with cl.DevicePool([platform.devices[0] for platform in cl.platforms()]) as pool:
            futures = [pool.submit(task, value) for value in range(20)]
    assert futures[0].exception().code == -9999
    assert [future.result() for future in futures[1:]] == [value**2 for value in range(1, 20)]


def test_a_device_that_cannot_start_is_left_out(pair):
    def prepare():
        if cl.device() is pair[0]:
            raise OSError("no table")

    with pytest.warns(ClaretWarning, match="no table"), cl.DevicePool(pair, initializer=prepare) as pool:
        assert list(pool.map(square, range(5))) == [0, 1, 4, 9, 16]


def test_with_no_device_left_nothing_hangs(pair):
    submitted = threading.Event()
    with pytest.warns(ClaretWarning), cl.DevicePool(pair, initializer=lambda: submitted.wait(60) / 0) as pool:
        future = pool.submit(square, 1)
        submitted.set()
        with pytest.raises(BrokenExecutor, match="ZeroDivisionError"):
            future.result(60)
        with pytest.raises(BrokenExecutor):
            pool.submit(square, 1)


def test_shutdown(fast_device):
    pool, running, release = cl.DevicePool(fast_device), threading.Event(), threading.Event()
    first, second = pool.submit(lambda: running.set() or release.wait(60)), pool.submit(square, 2)
    running.wait(60)
    pool.shutdown(wait=False, cancel_futures=True)
    release.set()
    assert (first.result(60), second.cancelled()) == (True, True)
    with pytest.raises(RuntimeError, match="shutdown"):
        pool.submit(square, 1)


def test_a_dropped_pool_finishes_and_ends(fast_device):
    future = cl.DevicePool(fast_device).submit(threading.current_thread)
    gc.collect()
    worker = future.result(60)
    worker.join(60)
    assert not worker.is_alive()


def test_a_pool_that_is_never_shut_down_lets_the_process_exit():
    code = """
import time, claret as cl
pool = cl.DevicePool()
pool.submit(lambda: time.sleep(0.3) or print("ran"))
"""
    result = run_python(code)
    assert (result.returncode, result.stdout, result.stderr) == (0, "ran\n", "")


def test_results_move_between_platforms(pair):
    with cl.DevicePool(pair[:1]) as pool:
        part = pool.submit(lambda: xp.arange(4) * 2).result(60)
    assert part.device is pair[0]
    assert np.asarray(part.to_device(pair[1]) + xp.arange(4, device=pair[1])).tolist() == [0, 3, 6, 9]


def test_a_count_of_workers_is_refused_with_what_to_give():
    with pytest.raises(TypeError, match="selector such as 'gpu'"):
        cl.DevicePool(4)
