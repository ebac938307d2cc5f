import ctypes

import pytest

import claret as cl
from claret._registry import constants as c
from tests.scripted import ScriptedDriver


def make_context(device):
    return device._api.clCreateContext(None, 1, (ctypes.c_void_p * 1)(device.int_ptr), None, None)


def test_leaks_and_double_releases_show(fast_device):
    with ScriptedDriver(fast_device) as driver:
        device = cl.devices()[0]
        context = make_context(device)
        device._api.clRetainContext(context)
        device._api.clReleaseContext(context)
        assert driver.leaks() == [f"clCreateContext {context:#x} x1"]
        device._api.clReleaseContext(context)
        assert (driver.leaks(), driver.double_releases) == ([], [])
        with pytest.raises(cl.Error):
            device._api.clReleaseContext(context)
        assert len(driver.double_releases) == 1


def test_the_nth_call_fails_once(fast_device):
    with ScriptedDriver(fast_device) as driver:
        device = cl.devices()[0]
        driver.fail_call(2, c.CL_OUT_OF_HOST_MEMORY)
        name = device.info("name")  # Two calls: the size, then the text.
        with pytest.raises(MemoryError):
            device.info("name")
        assert (device.info("name"), driver.injected) == (name, ["clGetDeviceInfo"])


def test_an_exception_in_an_override_fails_the_test(fast_device):
    with pytest.raises(ZeroDivisionError), ScriptedDriver(fast_device) as driver:
        driver.override("clCreateContext", lambda *_: 1 / 0)
        with pytest.raises(cl.Error):
            make_context(cl.devices()[0])


def test_what_was_loaded_comes_back(fast_device):
    with ScriptedDriver(fast_device):
        assert fast_device not in cl.devices()
    assert cl.device() is fast_device
    assert fast_device.info("name")
