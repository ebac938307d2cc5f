"""Waits end in the driver's own, a GPU reset raises, and commands start without a wait."""

import asyncio
import time

import numpy as np
import pytest

import claret as cl
from claret import raw
from tests.scripted import ScriptedDriver
from tests.scripted.fake import answer, encode
from tests.support import driver_device, eventually, run_python, selector

ADD = cl.Program("kernel void add(global int *v) { v[get_global_id(0)] += 1; }")["add"].over(1)
INTELS_RESET = -777


@pytest.fixture
def gpu(fast_device):
    """A real driver, in the name of Intel's GPU driver."""
    driver = ScriptedDriver(fast_device).set_platform(CL_PLATFORM_NAME="Intel(R) OpenCL Graphics")
    with driver.set_device(CL_DEVICE_TYPE=raw.CL_DEVICE_TYPE_GPU), cl.devices()[0]:
        yield driver


def hang(driver):
    """Commands seem to run for good, until somebody waits for one. So does Intel's GPU driver."""
    noticed = set()

    def status(real, event, query, *output):
        if query != raw.CL_EVENT_COMMAND_EXECUTION_STATUS:
            return real(event, query, *output)
        return answer(np.int32(INTELS_RESET if noticed else raw.CL_SUBMITTED).tobytes(), *output)

    def wait(real, *arguments):
        real(*arguments)
        noticed.add(True)
        return raw.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST

    driver.override("clGetEventInfo", status).override("clWaitForEvents", wait)
    driver.override("clSetEventCallback", lambda *_: 0)


async def awaited(event):
    await event


WAITS = {
    "wait": lambda event, values: event.wait(30),
    "read": lambda event, values: values.read(),
    "finish": lambda event, values: cl.device().queue.finish(30),
    "done": lambda event, values: eventually(lambda: event.done) and event.wait(0),
    "await": lambda event, values: asyncio.run(asyncio.wait_for(awaited(event), 30)),
}


@pytest.mark.parametrize("wait", WAITS)
def test_a_reset_raises_and_names_the_watchdog(gpu, wait):
    values = cl.Buffer(np.int32([0]))
    event = ADD(values)
    hang(gpu)
    with pytest.raises(cl.Error, match=r"(?s)newest last: add.*watchdog") as caught:
        WAITS[wait](event, values)
    assert caught.value.code == INTELS_RESET


def test_ctrl_c_ends_a_wait_while_the_drivers_own_goes_on(device):
    if device.platform._driver in ("nvidia", "oclgrind"):
        pytest.skip("no thread waits in this driver")
    # The queue is held up behind Claret's back, so to Claret its commands are just slow.
    code = """
        import _thread, signal, threading, time
        import claret as cl, claret.raw
        signal.signal(signal.SIGINT, signal.default_int_handler)
        queue = cl.Queue()
        gate = cl.raw.clCreateUserEvent(queue.context)
        cl.raw.clEnqueueBarrierWithWaitList(queue.int_ptr, 1, [gate], None)
        events = [queue.marker() for _ in range(5)]
        [event.done for event in events]
        threading.Timer(0.9, signal.raise_signal, (signal.SIGINT,)).start()
        try:
            events[0].wait()
        except KeyboardInterrupt:
            print(any(event.done for event in events))
        time.sleep(0.1)
        print(_thread._count() + 1 - threading.active_count())  # One for the queue, however many events are late.
        cl.raw.clSetUserEventStatus(gate, 0)
        cl.wait(events)
    """
    result = run_python(code, {"CLARET_DEVICE": selector(device)})
    assert (result.stdout, result.stderr, result.returncode) == ("False\n1\n", "", 0)


def test_a_command_is_waited_for_once_before_it_counts_as_done(gpu):
    event = ADD(cl.Buffer(np.int32([0])))
    assert eventually(lambda: event.done)
    assert gpu.count("clWaitForEvents") == 1
    event.wait()
    assert gpu.count("clWaitForEvents") == 1


def test_nobody_waits_in_the_driver_behind_a_user_event(gpu):
    gate = cl.UserEvent()
    event = cl.device().queue.marker(after=gate)
    with pytest.raises(TimeoutError):
        event.wait(0.8)
    assert gpu.count("clWaitForEvents") == 0
    gate.complete()
    event.wait()


@pytest.mark.parametrize("launches", [1, 5, 70])
def test_commands_run_while_the_host_does_something_else(device, launches):
    if device.platform._driver == "oclgrind":
        pytest.skip("Oclgrind runs commands on the thread that flushes")
    values = cl.Buffer(np.int32([0]))
    ADD(values).wait()
    with cl.Queue():
        last = [ADD(values) for _ in range(launches)][-1]
        assert eventually(lambda: last.info("CL_EVENT_COMMAND_EXECUTION_STATUS") == raw.CL_COMPLETE)


def test_flushes_are_few_and_a_failed_one_is_reported_by_the_wait(gpu):
    values = cl.Buffer(np.int32([0]))
    ADD(values).wait()
    gpu.calls.clear()
    start = time.monotonic()
    for _ in range(320):
        ADD(values)
    assert 10 <= gpu.count("clFlush") <= 12 + (time.monotonic() - start) / 0.02
    assert values.read()[0] == 321
    gpu.fail("clFlush", raw.CL_INVALID_COMMAND_QUEUE, times=None)
    event = ADD(values)
    with pytest.raises(cl.Error, match="clFlush"):
        event.wait()
    gpu.heal()
    assert values.read()[0] == 322


@pytest.mark.parametrize(("name", "seconds"), [("Apple M2", 1), ("AMD Radeon Pro 560", 0.024)])
def test_apple_silicons_ticks_become_nanoseconds(fast_device, name, seconds):
    def times(_, event, stage, *output):
        ticks = 24_000_000 * (stage == raw.CL_PROFILING_COMMAND_END)
        return answer(encode("clGetEventProfilingInfo", "CL_PROFILING_COMMAND_END", ticks), *output)

    driver = ScriptedDriver(fast_device).set_platform(CL_PLATFORM_NAME="Apple")
    driver.set_device(CL_DEVICE_NAME=name, CL_DEVICE_TYPE=raw.CL_DEVICE_TYPE_GPU)
    with driver.override("clGetEventProfilingInfo", times), cl.Queue(cl.devices()[0], profiling=True):
        assert ADD(cl.Buffer(np.int32([0]))).duration == pytest.approx(seconds)


def test_a_wait_lends_a_thread_to_the_driver_that_counts_on_one():
    with ScriptedDriver(driver_device("intel")) as driver, cl.devices()[0]:
        # Held up behind Claret's back, so that the commands are just slow.
        queue = cl.Queue()
        gate = raw.clCreateUserEvent(queue.context)
        raw.clEnqueueBarrierWithWaitList(queue.int_ptr, 1, [gate], None)
        event = queue.marker()
        try:
            with pytest.raises(TimeoutError):
                event.wait(0.1)
            eventually(lambda: driver.count("clWaitForEvents"))
            assert driver.count("clWaitForEvents") == 1
        finally:
            raw.clSetUserEventStatus(gate, 0)
        event.wait()


def test_the_thread_that_a_wait_lends_has_a_stack_for_kernels():
    code = """
        import threading
        import claret.array as xp
        threading.stack_size(128 << 10)
        a = xp.ones((1000, 1000), xp.int32)
        print({int((a @ a).min()) for _ in range(10)}, threading.stack_size() >> 10)
    """
    result = run_python(code, {"CLARET_DEVICE": selector(driver_device("intel"))})
    assert (result.stdout, result.returncode) == ("{1000} 128\n", 0)
