"""Every test that takes `device` runs on each device found, or on those in CLARET_TEST_DEVICES."""

import atexit
import os
import shutil
import tempfile
import zlib
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

import claret as cl
from tests.support import selector

os.environ.setdefault("RUSTICL_ENABLE", "llvmpipe")
if "CLARET_CACHE_DIR" not in os.environ:
    os.environ["CLARET_CACHE_DIR"] = tempfile.mkdtemp(prefix="claret-tests-")
    atexit.register(shutil.rmtree, os.environ["CLARET_CACHE_DIR"], ignore_errors=True)

settings.register_profile(
    "claret",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("claret")


def devices_under_test():
    wanted = os.environ.get("CLARET_TEST_DEVICES")
    found = [d for word in wanted.split(",") for d in cl.devices(word)] if wanted else cl.devices()
    if not found:
        pytest.exit(
            "There is no OpenCL device to test on. `claret doctor` says what to install.", returncode=1
        )
    return found


def pytest_addoption(parser):
    parser.addoption("--sample", type=int, metavar="COUNT", help="run at most so many cases of each test")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: runs only with CLARET_TEST_FULL=1, as in `make test-full`")
    config.addinivalue_line("markers", "fp64: expects double precision, so some device has to have it")
    config.addinivalue_line("markers", "sample(count): without CLARET_TEST_FULL=1, only so many cases run")


def pytest_report_header():
    return [
        f"device {selector(device)}: {device.name} ({device.platform.name})"
        for device in devices_under_test()
    ]


def pytest_generate_tests(metafunc):
    markers = metafunc.definition.iter_markers("parametrize")
    if "device" in metafunc.fixturenames and not any(marker.args[0] == "device" for marker in markers):
        found = devices_under_test()
        names = [device.platform._driver or "other" for device in found]
        metafunc.parametrize("device", [selector(d) for d in found], ids=names, indirect=True)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if os.environ.get("CLARET_TEST_FULL"):
        return
    left_out, taken = set(), Counter()
    # The order is arbitrary, so that a sample has all kinds of case, but it is the same in every run.
    for item in sorted(items, key=lambda item: zlib.crc32(item.name.encode())):
        function = item.nodeid.partition("[")[0]
        limits = [config.getoption("sample"), *(mark.args[0] for mark in item.iter_markers("sample"))]
        if item.get_closest_marker("full") or taken[function] in limits:
            left_out.add(item)
        else:
            taken[function] += 1
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Where no device has double precision, refusing it is the right result."""
    if item.get_closest_marker("fp64") and not any(each.has_fp64 for each in devices_under_test()):
        pytest.skip("the device has no double precision")
    try:
        return (yield)
    except (cl.errors.PrecisionError, cl.errors.TranslationError) as error:
        if "lacks double precision" not in str(error) or any(each.has_fp64 for each in devices_under_test()):
            raise
        pytest.skip("the device has no double precision, and says so")


@pytest.fixture
def device(request):
    # Looked up afresh, since some tests unload the drivers.
    with cl.device(request.param) as found:
        yield found


@pytest.fixture
def fast_device():
    """The real device that builds most quickly."""
    order = {"intel-cpu": 0, "nvidia": 1, "pocl": 3, "rusticl": 4, "oclgrind": 5}
    with min(devices_under_test(), key=lambda device: order.get(device.platform._driver, 2)) as found:
        yield found


@pytest.fixture
def context(fast_device):
    """A new context, so that no pool or kernel is left from another test."""
    with cl.Context(fast_device) as context:
        yield context
    context.release()
