import ctypes
import gc
import queue
import weakref

import numpy as np
import pytest

import claret as cl
from claret import raw
from claret.raw import _callbacks
from tests.scripted import ScriptedDriver
from tests.support import driver_device, eventually, run_python, selector


@pytest.mark.parametrize("with_event", [False, True])
def test_a_pending_transfer_keeps_its_memory_until_it_is_done(c_objects, with_event):
    gate, events = raw.clCreateUserEvent(c_objects.context), [] if with_event else None
    data = np.full(64, 9, np.uint8)
    alive = weakref.ref(data)
    raw.clEnqueueWriteBuffer(c_objects.queue, c_objects.buffer, False, 0, 64, data, 1, [gate], events)
    for event in events or ():
        raw.clReleaseEvent(event)
    del data
    raw.clGetPlatformIDs(0, None, [])
    was_kept = alive() is not None
    raw.clSetUserEventStatus(gate, raw.CL_COMPLETE)
    raw.clEnqueueReadBuffer(
        c_objects.queue, c_objects.buffer, True, 0, 64, result := bytearray(64), 0, None, None
    )
    assert was_kept
    assert result == bytes([9] * 64)
    assert eventually(lambda: raw.clFinish(c_objects.queue) or alive() is None)
    raw.clReleaseEvent(gate)


def test_transfers_leak_no_event(fast_device):
    with ScriptedDriver(fast_device) as driver:
        device = cl.device()
        buffer, command_queue = cl.Buffer.empty(8, np.uint8), device.queue
        before = driver.leaks()
        for _ in range(3):
            raw.clEnqueueWriteBuffer(command_queue, buffer, False, 0, 8, bytes(8), 0, None, None)
        raw.clFinish(command_queue)
        assert (driver.leaks(), driver.double_releases) == (before, [])


def test_a_host_pointer_lives_as_long_as_its_buffer(c_objects):
    data, destroyed = np.zeros(1024, np.uint8), queue.Queue()
    alive = weakref.ref(data)
    buffer = raw.clCreateBuffer(c_objects.context, raw.CL_MEM_USE_HOST_PTR, data.nbytes, data)
    raw.clSetMemObjectDestructorCallback(buffer, lambda *given: destroyed.put(given), {"any": "object"})
    del data
    assert alive() is not None
    raw.clReleaseMemObject(buffer)
    assert destroyed.get(timeout=10) == (buffer, {"any": "object"})
    assert eventually(lambda: alive() is None)


def test_a_callback_is_kept_until_it_has_run(c_objects):
    results, events = queue.Queue(), []
    gate = raw.clCreateUserEvent(c_objects.context)
    raw.clEnqueueMarkerWithWaitList(c_objects.queue, 1, [gate], events)

    def callback(*given):
        results.put(given)

    raw.clSetEventCallback(events[0], raw.CL_COMPLETE, callback, "data")
    alive = weakref.ref(callback)
    del callback
    raw.clSetUserEventStatus(gate, raw.CL_COMPLETE)
    raw.clWaitForEvents(1, events)
    assert results.get(timeout=10) == (events[0], raw.CL_COMPLETE, "data")
    assert eventually(lambda: alive() is None)
    for event in (gate, *events):
        raw.clReleaseEvent(event)


def test_an_exception_in_a_callback_is_a_warning(fast_device):
    with pytest.warns(cl.errors.ClaretWarning, match="ZeroDivisionError"):
        buffer = raw.clCreateBuffer(fast_device.context, 0, 4, None)
        raw.clSetMemObjectDestructorCallback(buffer, lambda *_: 1 / 0, None)
        token = max(_callbacks._registered)
        raw.clReleaseMemObject(buffer)
        assert eventually(lambda: token not in _callbacks._registered)


def test_a_native_kernel_and_a_c_callback():
    device, seen = driver_device("pocl"), queue.Queue()
    argument = ctypes.c_int(42)
    raw.clEnqueueNativeKernel(
        device.queue,
        lambda copy: seen.put(ctypes.c_int.from_address(copy).value),
        argument,
        4,
        0,
        None,
        None,
        0,
        None,
        None,
    )
    raw.clFinish(device.queue)
    assert seen.get(timeout=10) == 42
    buffer = raw.clCreateBuffer(device.context, 0, 4, None)
    in_c = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)
    raw.clSetMemObjectDestructorCallback(buffer, in_c(lambda _, data: seen.put(data)), 7)
    gc.collect()
    raw.clReleaseMemObject(buffer)
    assert seen.get(timeout=10) == 7


def test_exit_with_callbacks_and_transfers_pending_is_silent(device):
    code = """
import numpy as np, claret as cl
from claret import raw
device = cl.device()
queue, events = raw.clCreateCommandQueue(device.context, device, 0), []
buffer = raw.clCreateBuffer(device.context, 0, 1 << 24, None)
for _ in range(4):
    raw.clEnqueueReadBuffer(queue, buffer, False, 0, 1 << 24, np.empty(1 << 24, "u1"), 0, None, events)
    raw.clSetEventCallback(events[0], raw.CL_COMPLETE, lambda *_: None, None)
raw.clFlush(queue)
gate = raw.clCreateUserEvent(device.context)
raw.clSetEventCallback(gate, raw.CL_COMPLETE, print, None)
"""
    result = run_python(code, env={"CLARET_DEVICE": selector(device)})
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
