import ctypes
from types import SimpleNamespace

import numpy as np
import pytest

import claret as cl
from claret import raw
from tests.scripted import ScriptedDriver

PLATFORM = raw.CL_CONTEXT_PLATFORM


def context(properties, count, devices):
    return raw.clCreateContext(properties, count, devices, None, None, None)


def read(o, target, size=64):
    return raw.clEnqueueReadBuffer(o.queue, o.buffer, True, 0, size, target, 0, None, None)


def source(o, *arguments):
    return raw.clCreateProgramWithSource(o.context, *arguments)


MISTAKES = [
    (TypeError, r"devices takes a list of cl_device_id.*\[device\]", lambda o: context(None, 1, o.device)),
    (TypeError, r"devices takes a list", lambda o: context(None, 1, raw.cl_device_id(o.device.int_ptr))),
    (TypeError, r"devices takes a list", lambda o: context(None, 1, o.device.int_ptr)),
    (TypeError, r"devices takes a list", lambda o: context(None, 1, None)),
    (TypeError, r"devices\[0\] is None, a handle that was never filled", lambda o: context(None, 1, [None])),
    (TypeError, r"devices\[0\] .* never filled", lambda o: context(None, 1, (raw.cl_device_id * 1)())),
    (ValueError, "has 1 of cl_device_id, but num_devices is 2", lambda o: context(None, 2, [o.device])),
    (ValueError, "num_devices is 0", lambda o: context(None, 0, [o.device])),
    (
        TypeError,
        r"properties\[CL_CONTEXT_PLATFORM\] .* None",
        lambda o: context({PLATFORM: None}, 1, [o.device]),
    ),
    (
        TypeError,
        "CL_CONTEXT_PLATFORM.* filled",
        lambda o: context([PLATFORM, raw.cl_platform_id()], 1, [o.device]),
    ),
    (
        TypeError,
        "takes a cl_platform_id.* got a cl_device_id",
        lambda o: context([PLATFORM, o.device], 1, [o.device]),
    ),
    (ValueError, "has no value", lambda o: context([PLATFORM], 1, [o.device])),
    (TypeError, "properties takes a dict", lambda o: context(o.device.platform, 1, [o.device])),
    (
        TypeError,
        "command_queue takes a cl_command_queue.* got a cl_context",
        lambda o: raw.clFinish(o.context),
    ),
    (TypeError, "got a cl_mem", lambda o: raw.clFinish(raw.cl_mem(o.buffer.int_ptr))),
    (TypeError, "got a cl_device_id", lambda o: raw.clFinish(o.device.int_ptr)),
    (TypeError, "command_queue takes", lambda o: raw.clFinish([o.queue])),
    (TypeError, "never filled", lambda o: raw.clFinish(None)),
    (ValueError, "0x5 is not the address", lambda o: raw.clFinish(5)),
    (TypeError, r"clFinish\(command_queue\): missing", lambda o: raw.clFinish()),
    (ValueError, "ptr has 63 bytes, but size is 64", lambda o: read(o, bytearray(63))),
    (ValueError, "ptr has 4 bytes", lambda o: read(o, ctypes.byref(ctypes.c_int()))),
    (ValueError, "ptr has 4 bytes", lambda o: read(o, ctypes.pointer(ctypes.c_int()))),
    (ValueError, "ptr has 56 bytes", lambda o: read(o, ctypes.byref((ctypes.c_char * 64)(), 8))),
    (ValueError, "ptr is not contiguous", lambda o: read(o, np.zeros(128, "u1")[::2])),
    (TypeError, "ptr takes memory that can be written", lambda o: read(o, bytes(64))),
    (TypeError, "ptr takes plain data", lambda o: read(o, np.zeros(8, object))),
    (TypeError, "ptr takes a NumPy array", lambda o: read(o, [])),
    (TypeError, "ptr takes host memory", lambda o: read(o, 64)),
    (TypeError, "not an OpenCL object", lambda o: read(o, o.buffer)),
    (TypeError, "size takes an integer", lambda o: read(o, bytearray(64), 64.0)),
    (OverflowError, "size is a size_t", lambda o: read(o, bytearray(64), -1)),
    (
        ValueError,
        "host_ptr has 8 bytes",
        lambda o: raw.clCreateBuffer(o.context, raw.CL_MEM_COPY_HOST_PTR, 9, bytes(8)),
    ),
    (TypeError, r"strings takes a list.*\[source\]", lambda o: source(o, 1, "kernel", None)),
    (ValueError, r"lengths\[0\] is 9", lambda o: source(o, 1, ["short"], [9])),
    (ValueError, "counts characters", lambda o: source(o, 1, ["// é"], [4])),
    (
        ValueError,
        "platforms has 8 bytes, but num_entries is 2",
        lambda o: raw.clGetPlatformIDs(2, raw.cl_platform_id(), None),
    ),
    (TypeError, "memory for cl_platform_id", lambda o: raw.clGetPlatformIDs(1, raw.cl_device_id(), None)),
    (
        TypeError,
        r"num_platforms takes a list to fill.*raw\.cl_uint\(\)",
        lambda o: raw.clGetPlatformIDs(0, None, 0),
    ),
    (TypeError, "platforms takes a list to fill", lambda o: raw.clGetPlatformIDs(1, (), None)),
    (ValueError, "num_entries is 4000000000", lambda o: raw.clGetPlatformIDs(4 * 10**9, [], None)),
    (
        ValueError,
        "param_value_size is 99",
        lambda o: raw.clGetDeviceInfo(o.device, raw.CL_DEVICE_NAME, 99, bytearray(9), None),
    ),
    (
        TypeError,
        "size_t",
        lambda o: raw.clGetDeviceInfo(o.device, raw.CL_DEVICE_NAME, 0, None, raw.cl_uint()),
    ),
    (
        TypeError,
        "pfn_notify takes a function",
        lambda o: raw.clSetMemObjectDestructorCallback(o.buffer, "f", None),
    ),
]


@pytest.fixture(scope="module")
def watched():
    with ScriptedDriver(cl.devices()[-1]) as driver:
        device = cl.devices()[0]
        buffer = cl.Buffer.empty(64, np.uint8, device=device)
        yield SimpleNamespace(
            driver=driver, device=device, context=device.context, queue=device.queue, buffer=buffer
        )


@pytest.mark.parametrize(("kind", "pattern", "mistake"), MISTAKES, ids=[row[1] for row in MISTAKES])
def test_a_mistake_is_named_before_the_driver_sees_it(watched, kind, pattern, mistake):
    watched.driver.calls.clear()
    with pytest.raises(kind, match=pattern):
        mistake(watched)
    assert {call.name for call in watched.driver.calls} <= {"clGetPlatformInfo"}
