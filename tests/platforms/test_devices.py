"""Every kind of generated kernel, on what stands in here for the devices that users have."""

import ctypes

import numpy as np
import pytest

import claret as cl
from claret import raw
from claret._registry.commands import COMMANDS
from claret.array._codegen import _shapes
from claret.loader._prototypes import core_version
from tests.platforms.cases import DOUBLE, NARROW, check, with_dtypes
from tests.scripted import ScriptedDriver
from tests.support import driver_device

QUICK = with_dtypes(NARROW, most=1)
REST = [case for case in with_dtypes(NARROW) if case not in QUICK]
each_case = pytest.mark.parametrize(
    ("expression", "dtype"),
    [*QUICK, *(pytest.param(*case, marks=pytest.mark.full) for case in REST + with_dtypes(DOUBLE))],
)


@pytest.fixture
def gpu_shapes(monkeypatch):
    monkeypatch.setattr(_shapes, "forced", True)


@each_case
def test_without_double_precision(expression, dtype):
    with driver_device("rusticl") as device:
        if dtype in DOUBLE.values() and not device.has_fp64 and "a(" in expression:
            with pytest.raises(cl.errors.PrecisionError):
                check(expression, dtype)
        else:
            check(expression, dtype)


@each_case
def test_gpu_shapes_have_no_race_and_stay_in_bounds(expression, dtype, gpu_shapes, monkeypatch, capfd):
    monkeypatch.setenv("OCLGRIND_DATA_RACES", "1")
    with cl.Context(driver_device("oclgrind")) as context:
        check(expression, dtype)
    context.release()
    assert capfd.readouterr().err == ""


@each_case
def test_gpu_shapes_on_a_cpu_driver(expression, dtype, gpu_shapes):
    with cl.Context(driver_device("intel-cpu")):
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
