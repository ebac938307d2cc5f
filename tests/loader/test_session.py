import multiprocessing
import os

import numpy as np
import pytest

import claret as cl
from claret import raw
from claret.errors import UnloadedError
from claret.loader._default import open_system_loader
from tests.scripted import ScriptedDriver, set_aside
from tests.scripted.libraries import library_of, tiny_driver
from tests.support import need, run_python

DOUBLE = cl.Program("kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }")


@pytest.fixture
def unloaded():
    with set_aside():
        yield


def runs_a_kernel(device):
    data = np.arange(4, dtype=np.int32)
    with device:
        DOUBLE.twice.over(4)(data)
    return data.tolist() == [0, 2, 4, 6]


def test_importing_opens_no_driver():
    code = "import claret, claret.raw, claret.doctor; claret.raw.clFinish; print(claret.loader.is_loaded())"
    assert run_python(code).stdout == "False\n"


def test_load_unload_and_load_again(unloaded):
    assert not cl.loader.is_loaded()
    cl.loader.load()
    names = [device.name for device in cl.devices()]
    with pytest.raises(cl.Error, match="already loaded"):
        cl.loader.load()
    cl.loader.unload()
    cl.loader.unload()
    assert not cl.loader.is_loaded()
    assert [device.name for device in cl.devices()] == names
    assert cl.loader.is_loaded()


def test_older_objects_raise_and_call_nothing(fast_device):
    with ScriptedDriver(fast_device) as driver:
        device = cl.device()
        buffer, capabilities = cl.Buffer(np.zeros(4, np.int32)), device.capabilities
        launch, platforms = DOUBLE.twice.over(4), []
        launch(buffer).wait()
        raw.clGetDeviceIDs(device.platform, raw.CL_DEVICE_TYPE_ALL, 1, platforms, None)
        cl.loader.unload()
        calls = len(driver.calls)
        for use in (
            lambda: device.name,
            lambda: device.platform.vendor,
            lambda: device.int_ptr,
            lambda: device.queue,
            lambda: capabilities.address("clFinish"),
            lambda: launch(buffer),
            buffer.read,
        ):
            with pytest.raises(UnloadedError, match="unload"):
                use()
        assert "no longer loaded" in repr(device)
        cl.loader.load(ScriptedDriver())
        with pytest.raises(UnloadedError):
            raw.clGetDeviceInfo(platforms[0], raw.CL_DEVICE_NAME, 0, [], None)
        assert len(driver.calls) == calls


@pytest.mark.parametrize("driver", ["pocl", "oclgrind"])
def test_one_vendors_driver_by_name(driver):
    library = library_of(driver)
    with set_aside():
        cl.loader.load(library)
        assert [platform._driver for platform in cl.platforms()] == [driver]
        assert runs_a_kernel(cl.device())


def test_the_system_loader_by_name_is_called_through_its_exports():
    system = open_system_loader()
    need(system and system.platforms(), "the system has no ICD loader with a platform")
    # The loader reads its drivers once in a process, and here another test may have shown it only a stand-in.
    code = """
        import ctypes, os
        import claret as cl
        exported = ctypes.cast(ctypes.CDLL(os.environ["CLARET_LIBRARY"]).clFinish, ctypes.c_void_p).value
        assert cl.loader.icd().address("clFinish") == exported
        assert cl.loader.icd().supports("OpenCL 1.2")
        assert {platform.capabilities.address("clFinish") for platform in cl.platforms()} == {exported}
        """
    result = run_python(code, {"CLARET_LIBRARY": system.library.path})
    assert result.returncode == 0, result.stderr


def test_a_provider_can_wrap_the_default(fast_device):
    asked, inner, name = set(), cl.loader.function_provider(), fast_device.platform.name

    class Spy:
        def address(self, name):
            return inner.address(name)

        def platform_address(self, platform, name):
            asked.add(name)
            return inner.platform_address(platform, name)

    with set_aside():
        cl.loader.load(spy := Spy())
        assert cl.loader.function_provider() is spy
        assert runs_a_kernel(cl.device(name))
    assert "clEnqueueNDRangeKernel" in asked


def test_an_old_library_works_as_far_as_it_goes(tmp_path, unloaded):
    cl.loader.load(tiny_driver(tmp_path, "Old", "EXPORTS"))
    [device] = cl.devices()
    assert device.name == "Old device"
    assert not cl.loader.icd().supports("OpenCL 1.2")
    with pytest.raises(
        cl.errors.UnsupportedError, match=r"clRetainDevice needs OpenCL 1\.2.*has OpenCL 1\.1"
    ):
        raw.clRetainDevice(device)


def test_an_old_loader_in_front_of_a_new_driver(fast_device):
    with ScriptedDriver(fast_device).hide("clEnqueueFillImage", "clCreateCommandQueueWithProperties"):
        device = cl.device()
        assert runs_a_kernel(device)
        assert device.capabilities.address("clEnqueueFillImage") == 0
        with pytest.raises(cl.errors.UnsupportedError, match=r"clEnqueueFillImage needs OpenCL 1\.2.*lacks"):
            device._api.clEnqueueFillImage()


@pytest.mark.parametrize(
    ("source", "kind", "words"),
    [
        ("/no/such/libOpenCL.so", cl.NoDeviceError, "/no/such/libOpenCL.so"),
        (np._core._multiarray_umath.__file__, cl.NoDeviceError, "no OpenCL library"),
        (__file__, cl.NoDeviceError, "test_session.py"),
        ("", ValueError, "empty"),
        (object(), TypeError, "platform_address"),
    ],
)
def test_what_cannot_be_loaded_leaves_nothing_loaded(unloaded, source, kind, words):
    with pytest.raises(kind, match=words):
        cl.loader.load(source)
    assert not cl.loader.is_loaded()


def test_a_bad_claret_library_is_named(unloaded):
    os.environ["CLARET_LIBRARY"] = "libnothing.so"
    with pytest.raises(cl.NoDeviceError, match=r"libnothing\.so, which CLARET_LIBRARY names"):
        cl.device()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork")
def test_a_fork_raises_at_once_after_use_and_works_before():
    result = run_python("""
import os, sys, numpy as np, claret as cl
def in_child(*uses):
    if not os.fork():
        for use in uses:
            try:
                use()
                print("works", flush=True)
            except cl.Error as error:
                print(type(error).__name__, "spawn" in str(error), flush=True)
        sys.exit()
    assert os.wait()[1] == 0
in_child(lambda: cl.Buffer(np.ones(3)).read())
buffer, device = cl.Buffer(np.ones(3)), cl.device()
in_child(buffer.read, cl.devices, lambda: device.queue, lambda: (cl.loader.unload(), cl.loader.load()))
print(buffer.read().sum())
""")
    assert result.stdout.splitlines() == ["works", *["ForkError True"] * 4, "3.0"], result.stderr
