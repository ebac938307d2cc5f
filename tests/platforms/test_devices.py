"""Every kind of generated kernel, on what stands in here for the devices that users have.

`.ci/run` runs all the cases, and `make test` a sample.
"""

import ctypes

import numpy as np
import pytest

import claret as cl
from claret import raw
from claret._registry.commands import COMMANDS
from claret.array._algorithms import _launching
from claret.array._codegen import _shapes, _source
from claret.loader._prototypes import core_version, prototype
from tests.array.comparing import launches
from tests.platforms.cases import DOUBLE, NARROW, check, with_dtypes
from tests.scripted import ScriptedDriver
from tests.support import driver_device

each_case = pytest.mark.parametrize(("expression", "dtype"), with_dtypes(NARROW) + with_dtypes(DOUBLE))


@pytest.fixture
def gpu_shapes(monkeypatch):
    monkeypatch.setattr(_shapes, "forced", True)
    for device in cl.devices():
        monkeypatch.setattr(device, "_kind", device._kind._replace(is_gpu_shaped=True))


@pytest.fixture
def choosy_driver():
    """Like clvk, it cannot bind a null buffer. Like Apple's, it would show warnings about code that is ours."""

    def set_argument(real, kernel, index, size, value):
        space = ctypes.c_uint()
        describe(kernel, index, raw.CL_KERNEL_ARG_ADDRESS_QUALIFIER, 4, ctypes.addressof(space), None)
        if space.value == raw.CL_KERNEL_ARG_ADDRESS_GLOBAL:
            assert value and ctypes.c_void_p.from_address(value).value
        return real(kernel, index, size, value)

    def build(real, program, count, devices, options, *rest):
        assert b"-w" in ctypes.string_at(options).split()
        return real(program, count, devices, options, *rest)

    device = driver_device("intel-cpu")
    describe = prototype("clGetKernelArgInfo")(device._api.address("clGetKernelArgInfo"))
    with ScriptedDriver(device).override("clSetKernelArg", set_argument).override("clBuildProgram", build):
        yield


@pytest.mark.sample(6)
@each_case
def test_without_double_precision(expression, dtype):
    with driver_device("rusticl") as device:
        if dtype in DOUBLE.values() and not device.has_fp64 and "random" not in expression:
            with pytest.raises(cl.errors.PrecisionError):
                check(expression, dtype)
        else:
            check(expression, dtype)


@pytest.mark.sample(6)
@each_case
def test_gpu_shapes_have_no_race_and_stay_in_bounds(expression, dtype, gpu_shapes, monkeypatch, capfd):
    monkeypatch.setenv("OCLGRIND_DATA_RACES", "1")
    with cl.Context(driver_device("oclgrind")) as context:
        check(expression, dtype)
    context.release()
    assert capfd.readouterr().err == ""


@pytest.mark.sample(6)
@each_case
def test_gpu_shapes_on_a_cpu_driver(expression, dtype, choosy_driver, gpu_shapes):
    with cl.Context(cl.devices()[0]) as context:
        check(expression, dtype)
    context.release()


@pytest.mark.parametrize(
    "expression", ["a(9000) * 2", "xp.sum(a(9000, 5), 1)", "a(200, 9) @ a(9, 200)", "xp.fft.fft(a(99, 8))"]
)
def test_long_work_is_cut_into_launches(expression, fast_device, gpu_shapes, monkeypatch):
    def count_launches():
        with cl.Context(fast_device), launches() as names:
            check(expression, "float32")
        return len(names)

    monkeypatch.setattr(fast_device, "max_compute_units", 1)
    whole = count_launches()
    monkeypatch.setattr(_source, "_LONGEST_LAUNCH", 1)
    monkeypatch.setattr(_launching, "_WORK_PER_UNIT", 1)
    assert count_launches() > whole


@pytest.mark.sample(6)
@each_case
def test_on_a_real_gpu(expression, dtype):
    found = [device for device in cl.devices() if not device._kind.runs_on_host]
    if not found or (dtype in DOUBLE.values() and not found[0].has_fp64):
        pytest.skip("there is no GPU for this dtype")
    with found[0]:
        check(expression, dtype)


@pytest.fixture
def old_driver(fast_device):
    """OpenCL 1.1, with none of the later functions, queries and options that building uses."""

    def program_info(real, program, query, *output):
        return raw.CL_INVALID_VALUE if query >= raw.CL_PROGRAM_NUM_KERNELS else real(program, query, *output)

    def build(real, program, count, devices, options, *rest):
        if b"-cl-kernel-arg-info" in ctypes.string_at(options):
            return raw.CL_INVALID_BUILD_OPTIONS
        return real(program, count, devices, options, *rest)

    driver = (
        ScriptedDriver(fast_device)
        .override("clGetProgramInfo", program_info)
        .override("clBuildProgram", build)
    )
    driver.set_device(CL_DEVICE_VERSION="OpenCL 1.1", CL_DEVICE_NUMERIC_VERSION=None)
    driver.set_platform(CL_PLATFORM_VERSION="OpenCL 1.1", CL_PLATFORM_NUMERIC_VERSION=None)
    with (
        driver.hide(*(name for name in COMMANDS if (core_version(name) or (1, 0)) > (1, 1))),
        cl.devices()[0],
    ):
        yield driver


def test_a_program_runs_under_opencl_1_1(old_driver):
    program = cl.Program(
        "kernel void none() {} kernel void add(global int *v, int a) { v[get_global_id(0)] += a; }"
    )
    values = np.arange(3, dtype=np.int32)
    with pytest.warns(cl.errors.ClaretWarning, match="cannot be checked"):
        program.add.over(3)(values, np.int32(4))
    assert values.tolist() == [4, 5, 6]


@pytest.mark.parametrize("expression", ["a(9) * 2", "xp.sort(a(9))", "stencil(a(100))"])
def test_generated_kernels_say_that_they_need_opencl_1_2(old_driver, expression):
    with pytest.raises(cl.errors.UnsupportedError, match=r"need OpenCL 1\.2, and .* has OpenCL 1\.1"):
        check(expression, "float32")
