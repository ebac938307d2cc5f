import copy
import ctypes
import inspect
import pickle
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

import claret as cl
from claret._registry import constants as c
from claret._registry.queries import QUERIES
from claret.loader._default import DefaultProvider
from claret.runtime.base._flags import FPConfig, LocalMemType, PartitionScheme, QueueProperties
from claret.runtime.base._version import Version
from tests.scripted import GTX_1060, FakePlatform, ScriptedDriver
from tests.scripted.libraries import library_of, register
from tests.support import SCRUB_FREED_MEMORY, driver_device, need, run_python, selector

# PoCL reports a share of the memory that is free at the time.
CHANGING = {"CL_DEVICE_GLOBAL_MEM_SIZE", "CL_DEVICE_MAX_MEM_ALLOC_SIZE", "CL_DEVICE_MAX_CLOCK_FREQUENCY"}


def as_clinfo_has_it(value, text):
    """`text` from `clinfo --raw`, in the type of our `value`."""

    def number(word):
        return getattr(c, word) if word.startswith("CL_") else int(word, 0)

    def version(word):
        return int(word, 0) >> 22, int(word, 0) >> 12 & 0x3FF, int(word, 0) & 0xFFF

    match value:
        case Version() if len(value) == 3:
            return version(text)
        case Version():
            return value if str(value) == text else text
        case str():
            return text
        case frozenset():
            return frozenset(text.split())
        case int():
            return sum(number(word) for word in text.replace("|", " ").split())
        case (str(), *_):
            return tuple(filter(None, text.split(";")))
        case (tuple(), *_):
            return tuple((name, version(code)) for name, code in re.findall(r" ?(.+?):(0x\w+|0\b)", text))
    return tuple(filter(None, (number(word) for word in text.replace("|", " ").split())))


def test_every_core_property_agrees_with_clinfo(device, tmp_path, monkeypatch):
    need(shutil.which("clinfo"), "clinfo is not installed")
    if not isinstance(cl.loader.function_provider(), DefaultProvider):
        pytest.skip("the device's library is not known")
    for name, value in register(tmp_path, library_of(device.platform)).items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("OCL_ICD_FILENAMES")
    output = subprocess.run(
        ["clinfo", "--raw"], capture_output=True, text=True, timeout=60, check=False
    ).stdout
    need(output, "clinfo does not run, as without an ICD loader")
    position = device.platform.devices.index(device)
    theirs = dict(
        re.findall(rf"^(?:\[\w+/{position}\])? +(CL_(?:DEVICE|DRIVER|PLATFORM)_\w+) *(.*?) *$", output, re.M)
    )
    ours = device.properties() | device.platform.properties()
    # clinfo prints this bit for float alone.
    ours["CL_DEVICE_DOUBLE_FP_CONFIG"] = (
        ours.get("CL_DEVICE_DOUBLE_FP_CONFIG", 0) & ~FPConfig.CORRECTLY_ROUNDED_DIVIDE_SQRT
    )
    queries = QUERIES["clGetDeviceInfo"] | QUERIES["clGetPlatformInfo"]
    core = {name for name, (_, origins) in queries.items() if origins[0][0].isdigit()}
    answered = {name: text for name, text in theirs.items() if name in core and not text.startswith("<")}
    assert len(answered) > 55, output
    for name, text in answered.items():
        if name in CHANGING:
            assert ours[name] == pytest.approx(int(text), rel=0.5), name
        elif name in ours:
            assert ours[name] == as_clinfo_has_it(ours[name], text), name
        else:  # clinfo also asks for what a device's version does not promise.
            assert tuple(map(int, queries[name][1][0].split("."))) > device.version, name


def test_every_query_is_a_documented_attribute_of_its_declared_type(device):
    for owner, function in ((device, "clGetDeviceInfo"), (device.platform, "clGetPlatformInfo")):
        for query in QUERIES[function].keys() - {"CL_DEVICE_PARENT_DEVICE_EXT"}:
            name = re.sub("^CL_(DEVICE_|PLATFORM_)?", "", query).lower()
            attribute = getattr(type(owner), name)
            getter = getattr(attribute, "func", None) or attribute.fget
            declared, value = inspect.get_annotations(getter)["return"], getattr(owner, name)
            assert getter.__doc__
            assert re.search(rf"\b{'None' if value is None else type(value).__name__}\b", declared), name


def test_one_object_for_each_device(device):
    assert cl.Device.from_int_ptr(device.int_ptr) is device
    assert cl.Platform.from_int_ptr(device.platform.int_ptr) is device.platform
    assert copy.deepcopy([device])[0] is device
    assert len({*cl.devices(), *cl.devices()}) == len(cl.devices())
    assert device.name in repr(device)
    assert device.byte_order == sys.byteorder
    with pytest.raises(TypeError, match="selector"):
        pickle.dumps(device)
    with pytest.raises(ValueError, match="0x7"):
        cl.Device.from_int_ptr(7)
    with pytest.raises(ValueError):
        cl.Device.from_int_ptr(device.platform.int_ptr)


def test_info_takes_every_spelling(device):
    spellings = ("CL_DEVICE_MAX_COMPUTE_UNITS", "device_max_compute_units", "max_compute_units", 0x1002)
    assert {device.info(spelling) for spelling in spellings} == {device.max_compute_units}
    with pytest.raises(ValueError, match="Did you mean 'max_compute_units'"):
        device.info("max_compute_unit")
    with pytest.raises(ValueError, match="clGetMemObjectInfo"):
        device.info(c.CL_MEM_SIZE)
    with pytest.raises(TypeError):
        device.info(None)


def test_a_gtx_1060():
    with ScriptedDriver(FakePlatform(GTX_1060)):
        [gpu] = cl.devices("gpu", min_version=(1, 2), extensions={"cl_khr_fp64"})
        assert (gpu.name, gpu.driver_version, gpu.global_mem_size) == (
            "GeForce GTX 1060 6GB",
            "372.90",
            6 << 30,
        )
        assert (1, 1) < gpu.version == gpu.opencl_c_version == (1, 2) < (2, 0)
        assert str(gpu.version) == "OpenCL 1.2 CUDA"
        assert gpu.max_work_item_sizes == (1024, 1024, 64)
        assert (gpu.has_fp64, gpu.has_fp16, gpu.has_gl_sharing) == (True, False, True)
        assert gpu.local_mem_type is LocalMemType.LOCAL
        assert FPConfig.FMA in gpu.double_fp_config
        assert f"{gpu.queue_properties}" == "OUT_OF_ORDER_EXEC_MODE_ENABLE|PROFILING_ENABLE"
        assert gpu.queue_properties & QueueProperties.PROFILING_ENABLE
        assert gpu.half_fp_config is gpu.svm_capabilities is gpu.warp_size_nv is gpu.parent_device is None
        assert gpu.properties().keys() == GTX_1060.keys() | {"CL_DEVICE_PLATFORM"}


def test_a_device_is_not_asked_what_its_version_lacks():
    old = GTX_1060 | {
        "CL_DEVICE_VERSION": "OpenCL 1.1 old",
        "CL_DEVICE_EXTENSIONS": "cl_amd_fp64",
        "CL_DEVICE_PRINTF_BUFFER_SIZE": 9,
    }
    with ScriptedDriver(FakePlatform(old, CL_PLATFORM_VERSION="OpenCL 1.1 old")) as driver:
        [device] = cl.devices()
        assert device.has_fp64
        assert device.printf_buffer_size is None
        assert "CL_DEVICE_PRINTF_BUFFER_SIZE" not in device.properties()
        asked = {call.arguments[1] for call in driver.calls if call.name == "clGetDeviceInfo"}
        assert c.CL_DEVICE_PRINTF_BUFFER_SIZE not in asked
        assert cl.devices(min_version=(1, 2)) == []
        with pytest.raises(cl.errors.UnsupportedError, match="cannot be split"):
            device.partition(equally=1)


@pytest.mark.parametrize(
    ("text", "numeric", "expected"),
    [
        ("OpenCL 2.1", None, (2, 1)),
        ("  opencl1.2beta", None, (1, 2)),
        ("3.0", None, (3, 0)),
        ("OpenCL x.y driver 9.9", 3 << 22, (3, 0)),
        ("", None, (1, 0)),
        (b"\xff\xfe", None, (1, 0)),
    ],
)
def test_a_malformed_version_breaks_nothing(text, numeric, expected):
    odd = GTX_1060 | {"CL_DEVICE_VERSION": text, "CL_DEVICE_NUMERIC_VERSION": numeric, "CL_DEVICE_TYPE": 5}
    with ScriptedDriver(FakePlatform(odd, GTX_1060, CL_PLATFORM_VERSION=text)):
        assert [device.version for device in cl.devices("gpu")] == [expected, (1, 2)]
        assert cl.devices()[0].properties()["CL_DEVICE_TYPE"] == cl.DeviceType.GPU | cl.DeviceType.DEFAULT


@pytest.mark.parametrize("way", [{"equally": 1}, {"counts": [1, 1]}], ids=str)
def test_sub_devices_run_kernels(device, way):
    if PartitionScheme.EQUALLY not in (device.partition_properties or ()):
        with pytest.raises(cl.errors.UnsupportedError, match=re.escape(device.name)):
            device.partition(**way)
        return
    if device.max_compute_units < 2:
        pytest.skip("the device has one compute unit")
    parts = device.partition(**way)
    assert len(set(parts)) == (2 if "counts" in way else device.max_compute_units)
    part, data = parts[-1], np.zeros(8, np.int32)
    assert (part.max_compute_units, part.parent_device) == (1, device)
    assert cl.Device.from_int_ptr(part.int_ptr) is part
    with part:
        cl.Program("kernel void count(global int *x) { x[get_global_id(0)] = get_global_id(0); }").count.over(
            8
        )(data)
    assert data.tolist() == list(range(8))


@pytest.mark.parametrize("driver", ["pocl", "intel-cpu"])
def test_a_sub_device_may_be_collected_together_with_its_queue(driver):
    code = """
        import gc
        import claret as cl
        for _ in range(20):
            cl.device().partition(equally=1)[0].queue.finish()
            gc.collect()
        """
    result = run_python(code, {"CLARET_DEVICE": selector(driver_device(driver)), **SCRUB_FREED_MEMORY})
    assert (result.returncode, result.stderr) == (0, "")


def test_sub_devices_by_affinity_are_asked_for_and_released():
    with ScriptedDriver(driver_device("pocl")) as driver:
        driver.set_device(
            CL_DEVICE_PARTITION_PROPERTIES=(c.CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,),
            CL_DEVICE_PARTITION_AFFINITY_DOMAIN=c.CL_DEVICE_AFFINITY_DOMAIN_NUMA,
        )
        requests = []

        def split_equally(real, device, properties, *rest):
            requests.append((ctypes.c_ssize_t * 3).from_address(properties)[:])
            return real(device, (ctypes.c_ssize_t * 3)(c.CL_DEVICE_PARTITION_EQUALLY, 1, 0), *rest)

        driver.override("clCreateSubDevices", split_equally)
        device = cl.devices()[0]
        parts = device.partition(affinity="numa")
        assert requests[0] == [c.CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, c.CL_DEVICE_AFFINITY_DOMAIN_NUMA, 0]
        assert len(driver.leaks()) == len(parts) == device.max_compute_units
        del parts
        assert (driver.leaks(), driver.double_releases) == ([], [])
        with pytest.raises(cl.errors.UnsupportedError, match="only by NUMA"):
            device.partition(affinity="l2_cache")


@pytest.mark.parametrize(
    ("way", "kind"),
    [
        ({}, TypeError),
        ({"equally": 1, "counts": [1]}, TypeError),
        ({"equally": 1.5}, TypeError),
        ({"counts": 1}, TypeError),
        ({"equally": 0}, ValueError),
        ({"counts": []}, ValueError),
        ({"counts": [1, 10**6]}, ValueError),
        ({"affinity": "socket"}, ValueError),
    ],
    ids=str,
)
def test_a_bad_partition_names_its_keyword(way, kind):
    with pytest.raises(kind, match=next(iter(way), "exactly one")):
        driver_device("pocl").partition(**way)
