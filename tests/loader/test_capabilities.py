import pytest

import claret as cl
from tests.scripted import GTX_1060, FakePlatform, ScriptedDriver
from tests.support import driver_device


def test_capabilities_agree_with_the_device(device):
    capabilities = device.capabilities
    assert capabilities is device.capabilities
    assert capabilities.supports("OpenCL 1.2") == (device.version >= (1, 2))
    assert capabilities.supports("cl_khr_fp64") == ("cl_khr_fp64" in device.extensions)
    assert capabilities.supports("clFinish")
    assert capabilities.address("clFinish") == device.platform.capabilities.address("clFinish") != 0
    assert capabilities.extensions <= device.platform.capabilities.extensions
    assert not capabilities.supports("OpenCL 9.0")
    assert not capabilities.supports("cl_no_such_thing")
    assert capabilities.address("clNoSuchThing") == 0
    with pytest.raises(ValueError, match=r"OpenCL 2\.0"):
        capabilities.supports("2.0")
    with pytest.raises(TypeError):
        capabilities.supports((2, 0))


def test_opencl_3_does_not_imply_the_features_of_2(device):
    if device.version < (3, 0):
        pytest.skip("the device is older than OpenCL 3.0")
    assert device.capabilities.supports("OpenCL 3.0")
    assert device.capabilities.supports("__opencl_c_pipes") == device.pipe_support
    if not device.pipe_support:
        assert not device.capabilities.supports("OpenCL 2.0")


def test_extension_functions_belong_to_one_platform():
    intel, pocl = driver_device("intel-cpu").capabilities, driver_device("pocl").capabilities
    assert intel.supports("OpenCL 2.0")
    assert intel.address("clSetKernelArgMemPointerINTEL")
    assert pocl.address("clSetContentSizeBufferPoCL")
    assert not intel.address("clSetContentSizeBufferPoCL")
    assert not pocl.address("clCreateFromGLBuffer")
    assert 0 != intel.address("clCreateCommandBufferKHR") != pocl.address("clCreateCommandBufferKHR") != 0


def test_an_extension_counts_only_if_its_functions_resolve():
    other = GTX_1060 | {"CL_DEVICE_EXTENSIONS": "cl_khr_fp16 cl_khr_terminate_context"}
    with ScriptedDriver(FakePlatform(GTX_1060, other)).override("clTerminateContextKHR", lambda *_: 0):
        first, second = cl.devices()
        assert "cl_khr_gl_sharing" in first.extensions
        assert not first.capabilities.supports("cl_khr_gl_sharing")
        assert second.capabilities.supports("cl_khr_terminate_context")
        assert not first.capabilities.supports("cl_khr_fp16")
        assert {"cl_khr_fp16", "cl_khr_fp64"} <= first.platform.capabilities.extensions
