import ctypes
import threading

import numpy as np
import pytest

import claret as cl
from claret import raw
from tests.scripted import ScriptedDriver
from tests.support import driver_device, eventually, run_python

PROGRAM = cl.Program("kernel void add(global int *v) { v[get_global_id(0)] += 1; }")


def test_ways_to_make_one(device):
    assert cl.Context().devices == cl.Context([device, device]).devices == (device,)
    assert cl.Context(device.platform).devices == device.platform.devices
    kind = "gpu" if device.type & cl.DeviceType.GPU else "cpu"
    assert device in cl.Context.from_type(kind, platform=device.platform).devices
    with pytest.raises(ValueError, match="at least one"):
        cl.Context([])
    with pytest.raises(ValueError, match="no device type"):
        cl.Context.from_type("fast")


def test_devices_of_two_platforms():
    with pytest.raises(ValueError, match="one platform"):
        cl.Context([driver_device("pocl"), driver_device("oclgrind")])


def test_properties_reach_the_driver():
    properties = {raw.CL_CONTEXT_INTEROP_USER_SYNC: 1}
    context = cl.Context(driver_device("pocl"), properties=properties)
    assert raw.CL_CONTEXT_INTEROP_USER_SYNC in context.info("properties")


def test_one_context_spans_two_devices():
    driver_device("pocl")
    code = """
        import numpy as np, claret as cl
        context = cl.Context(cl.devices("pocl"))
        add = cl.Program("kernel void add(global int *v) { v[get_global_id(0)] += 1; }")["add"]
        values = cl.Buffer(np.zeros(64, np.int32), context=context)
        used = set()
        for device in context.devices * 5:
            with device:
                used.add(add.over(64)(values).info("command_queue"))
        print(len(used), set(values.read().tolist()))
    """
    result = run_python(code, {"POCL_DEVICES": "pthread pthread"})
    assert result.stdout == "2 {10}\n", result.stderr


def test_releasing_it_releases_what_it_made(fast_device):
    with ScriptedDriver(fast_device) as driver:
        context = cl.Context(cl.devices()[0])
        values, queue = cl.Buffer(np.int32([0]), context=context), cl.Queue(context=context)
        PROGRAM["add"].over(1, queue=queue)(values).wait()
        context.release()
        context.release()
        for use in (
            values.read,
            queue.finish,
            lambda: context.queue,
            lambda: cl.Buffer([1], context=context),
        ):
            with pytest.raises(cl.errors.ReleasedError):
                use()
        assert eventually(lambda: driver.leaks() == [])


def test_a_program_does_not_keep_a_context_alive(fast_device):
    with ScriptedDriver(fast_device) as driver:
        PROGRAM["add"].over(1)(cl.Buffer(np.int32([0]), context=cl.Context(cl.devices()[0]))).wait()
        assert eventually(lambda: driver.leaks() == [])


def test_the_drivers_message_reaches_handlers_and_errors(fast_device):
    notify = []

    def create(real, properties, count, devices, callback, token, code):
        notify.append((ctypes.CFUNCTYPE(None, ctypes.c_char_p, *[ctypes.c_void_p] * 3)(callback), token))
        return real(properties, count, devices, callback, token, code)

    with ScriptedDriver(fast_device).override("clCreateContext", create) as driver:
        heard = []
        context = cl.Context(
            cl.devices()[0], on_error=lambda text: heard.append((text, threading.current_thread().name))
        )
        [(callback, token)] = notify
        callback(b"bank 3 is on fire \xff", None, 0, token)
        driver.fail("clCreateBuffer", raw.CL_INVALID_VALUE)
        with pytest.raises(cl.errors.InvalidValueError, match="bank 3 is on fire") as caught:
            cl.Buffer([1], context=context)
        assert (caught.value.function, caught.value.device) == ("clCreateBuffer", fast_device.name)
        assert eventually(lambda: heard == [("bank 3 is on fire \ufffd", "claret-callbacks")])


def test_naming_its_device_stays_inside_the_with(fast_device):
    with cl.Context(fast_device) as context, fast_device:
        assert cl.Buffer([1]).context is cl.Queue(fast_device).context is context
    assert cl.Buffer([1]).context is fast_device.context
