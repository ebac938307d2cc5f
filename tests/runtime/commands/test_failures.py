import ctypes
import sys

import pytest

import claret as cl
from claret.loader._quirks.loading import LOADING
from tests.scripted import GTX_1060, FakePlatform, ScriptedDriver
from tests.support import driver_device

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the checks are for POSIX systems")


def failure(code=-2):
    def refuse(real, properties, count, devices, notify, user_data, errcode):
        text_callback = ctypes.CFUNCTYPE(None, ctypes.c_char_p, *[ctypes.c_void_p] * 3)
        text_callback(notify)(b"it is on fire", None, None, user_data)
        ctypes.c_int.from_address(errcode).value = code

    other = FakePlatform(GTX_1060 | {"CL_DEVICE_NAME": "Spare"}, CL_PLATFORM_NAME="Other")
    driver = ScriptedDriver(FakePlatform(GTX_1060), other).override("clCreateContext", refuse)
    with driver, pytest.raises(cl.Error) as caught:
        cl.Context("gtx")
    assert caught.value.code == code
    return str(caught.value)


@pytest.fixture(autouse=True)
def healthy(monkeypatch):
    monkeypatch.setitem(LOADING, "nvidia", LOADING["nvidia"]._replace(device_files=()))
    for variable in LOADING["nvidia"].hiding_variables:
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr("resource.getrlimit", lambda _: (sys.modules["resource"].RLIM_INFINITY,) * 2)


def test_it_has_the_drivers_message_what_was_checked_and_the_other_devices():
    text = failure()
    for words in ("GTX 1060", "CL_DEVICE_NOT_AVAILABLE", "it is on fire", "not the cause", "1:0  Spare"):
        assert words in text
    assert "nvidia_uvm" in failure(999)


@pytest.mark.parametrize("code", [-2, -5, -6])
def test_a_limit_on_address_space_is_named(monkeypatch, code):
    monkeypatch.setattr("resource.getrlimit", lambda _: (14 << 30,) * 2)
    assert "limited to 14.0 GiB (RLIMIT_AS)" in failure(code)
    assert "ulimit -v unlimited" in failure(code)


def test_a_variable_that_hides_devices_is_named(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    assert "CUDA_VISIBLE_DEVICES='-1' hides every device" in failure()


def test_a_device_file_that_cannot_be_opened_is_named(monkeypatch, tmp_path):
    (tmp_path / "nvidia0").touch()
    (tmp_path / "nvidia1").mkdir()  # Not even root can open this for writing.
    monkeypatch.setitem(LOADING, "nvidia", LOADING["nvidia"]._replace(device_files=(f"{tmp_path}/nvidia*",)))
    text = failure()
    assert f"{tmp_path}/nvidia1 cannot be opened" in text
    assert "nvidia0" not in text


def test_a_gpu_that_a_limit_hides_altogether_gives_a_warning(monkeypatch):
    monkeypatch.setattr("resource.getrlimit", lambda _: (12 << 30,) * 2)
    processor = driver_device("pocl")
    expected = pytest.warns(cl.errors.ClaretWarning, match=r"lists no device.*limited to 12\.0 GiB")
    with ScriptedDriver(FakePlatform(), processor), expected:
        assert cl.device().name == processor.name
