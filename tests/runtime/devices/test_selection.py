import os
import warnings

import pytest

import claret as cl
from claret._registry import constants as c
from claret.runtime.devices._selection import rank
from tests.scripted import GTX_1060, FakePlatform, ScriptedDriver


def fake(name, kind, **changes):
    return (
        GTX_1060
        | {"CL_DEVICE_NAME": name, "CL_DEVICE_TYPE": kind}
        | {f"CL_DEVICE_{k}": v for k, v in changes.items()}
    )


@pytest.fixture
def machine():
    cpu = fake(
        "Big  CPU",
        c.CL_DEVICE_TYPE_CPU,
        MAX_COMPUTE_UNITS=128,
        MAX_CLOCK_FREQUENCY=5000,
        VERSION="OpenCL 3.0",
    )
    integrated = fake(
        "Iris",
        c.CL_DEVICE_TYPE_GPU,
        HOST_UNIFIED_MEMORY=True,
        MAX_COMPUTE_UNITS=960,
        EXTENSIONS="cl_khr_fp16",
    )
    with ScriptedDriver(
        FakePlatform(CL_PLATFORM_NAME="Empty", CL_PLATFORM_VERSION="OpenCL 3.1"),
        FakePlatform(fake("Simulator", 15, MAX_COMPUTE_UNITS=999), CL_PLATFORM_NAME="Oclgrind"),
        FakePlatform(cpu, integrated, CL_PLATFORM_NAME="Intel(R) OpenCL"),
        FakePlatform(GTX_1060, fake("Off", c.CL_DEVICE_TYPE_GPU, AVAILABLE=False, MAX_COMPUTE_UNITS=99)),
    ) as driver:
        yield driver


def names(devices):
    return [device.name.split()[0] for device in devices]


def test_the_ranking_spans_platforms(machine):
    assert names(sorted(cl.devices(), key=rank, reverse=True)) == [
        "GeForce",
        "Iris",
        "Big",
        "Simulator",
        "Off",
    ]


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("gpu", "GeForce"),
        (" CPU ", "Big"),
        ("2:1", "Iris"),
        ("nVidia", "GeForce"),
        ("1060", "GeForce"),
        ("big cpu", "Big"),
        ("intel(r)", "Iris"),
        ("oclgrind", "Simulator"),
    ],
)
def test_selectors(machine, selector, expected):
    os.environ["CLARET_DEVICE"] = selector
    assert names([cl.device(selector), cl.device()]) == [expected, expected]


def test_filters(machine):
    assert names(cl.devices("gpu")) == ["Iris", "GeForce", "Off"]
    assert names(cl.devices(min_version=(2, 0))) == ["Big"]
    assert names(cl.devices(extensions="cl_khr_fp16")) == ["Iris"]
    assert names(cl.devices("gpu", extensions={"cl_khr_fp64"}, where=lambda d: d.available)) == ["GeForce"]
    assert cl.devices("accelerator") == []
    with pytest.raises(TypeError, match=r"\(2, 0\)"):
        cl.devices(min_version=2.0)


@pytest.mark.parametrize("selector", ["radeon", "0:0", "9:0", "accelerator", "[", "0", "3"])
def test_a_selector_that_matches_nothing_lists_what_there_is(machine, selector):
    with pytest.raises(cl.NoDeviceError, match="3:0 is GeForce"):
        cl.device(selector)
    os.environ["CLARET_DEVICE"] = selector
    with pytest.raises(cl.NoDeviceError, match="CLARET_DEVICE"):
        cl.device()


@pytest.mark.parametrize(("selector", "kind"), [(0, TypeError), (["gpu"], TypeError), (" ", ValueError)])
def test_what_is_no_selector(machine, selector, kind):
    with pytest.raises(kind, match="'gpu'"):
        cl.device(selector)


def test_the_enclosing_with_wins(machine):
    os.environ["CLARET_DEVICE"] = "gpu"
    with cl.device("cpu") as outer:
        with cl.device("iris") as inner:
            assert cl.device() is inner
        assert cl.device() is outer
    assert names([cl.device()]) == ["GeForce"]


def test_a_broken_platform_or_device_hides_no_other():
    nameless = GTX_1060 | {"CL_DEVICE_NAME": None}
    with ScriptedDriver(
        FakePlatform(CL_PLATFORM_NAME=None), FakePlatform(GTX_1060), FakePlatform(nameless, GTX_1060)
    ) as driver:
        driver.fail("clGetDeviceIDs", 999)
        assert [device.platform for device in cl.devices()] == [cl.platforms()[1]]
        assert len(cl.devices()) == 2


def test_a_default_that_fails_gives_way_with_one_warning(fast_device):
    name = fast_device.name
    with ScriptedDriver(FakePlatform(GTX_1060 | {"CL_DEVICE_MAX_COMPUTE_UNITS": 9999}), fast_device):
        with pytest.warns(cl.errors.ClaretWarning, match="GTX 1060.*CL_DEVICE_NOT_AVAILABLE") as caught:
            assert cl.device().name == name
        assert [warning.filename for warning in caught] == [__file__]
        with warnings.catch_warnings(action="error"):
            assert cl.device().name == name
        os.environ["CLARET_DEVICE"] = "gtx"
        with pytest.raises(cl.errors.DeviceNotAvailableError):
            cl.Buffer.empty(4, "f4")


def test_when_every_default_fails_the_best_ones_error_is_raised(machine):
    with pytest.raises(cl.errors.DeviceNotAvailableError, match="failed on GeForce"):
        cl.device()
