import json
import os
import re
import subprocess
import sys

import pytest

import claret as cl
from claret.doctor import _diagnosis, _probe, _system, diagnose
from tests.scripted import ScriptedDriver
from tests.scripted.libraries import compile_library, library_of, register, tiny_driver


@pytest.fixture
def examine(tmp_path, monkeypatch):
    def run(*libraries, **variables):
        for name, value in (register(tmp_path, *libraries) | variables).items():
            monkeypatch.setenv(name, value)
        return diagnose()

    return run


def findings(report):
    return "\n".join(f"{finding.problem} {finding.cure}" for finding in report.findings)


def command(*arguments, **variables):
    arguments = [sys.executable, "-m", "claret", "doctor", *arguments]
    return subprocess.run(
        arguments, env=os.environ | variables, capture_output=True, text=True, timeout=200, check=False
    )


def test_this_machine():
    result = command("--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["ok"], report["format"]) == (0, True, 1)
    assert "-bit" in report["system"]["python"]
    probed = [device for driver in report["drivers"] for device in driver["devices"]]
    assert sorted(device["name"] for device in probed) == sorted(device.name for device in cl.devices())
    assert not any(device["problem"] for device in probed)
    assert all(driver["origin"] for driver in report["drivers"])


def test_drivers_that_crash_or_hang_are_named_and_the_cure_works(tmp_path, fast_device):
    faults = {"Aborts": "ABORT", "Hangs": "HANG", "Crashes": "CRASH_IN_CONTEXT"}
    libraries = [tiny_driver(tmp_path, name, fault) for name, fault in faults.items()]
    variables = register(tmp_path, *libraries, library_of(fast_device.platform))
    result = command("--timeout", "8", **variables)
    assert result.returncode == 0
    for words in (
        "libAborts.so crashed with SIGABRT while being loaded",
        "it printed: tiny: [31mgiving up",
        "libHangs.so hung for 8 s while being loaded",
        "libCrashes.so crashed with SIGSEGV while making a context",
        "ran the kernel",
    ):
        assert words in result.stdout
    assert "cannot share" not in result.stdout
    cured = command(
        **variables
        | {"CLARET_EXCLUDE": ",".join(re.findall(r"CLARET_EXCLUDE=(\S+)\.$", result.stdout, re.M))}
    )
    assert cured.stdout.count("[excluded]") == 3
    assert f"The default is {fast_device.name}" in cured.stdout


def test_no_driver_exits_1_with_an_install_command(tmp_path):
    result = command(**register(tmp_path))
    assert result.returncode == 1
    driver = "intel-opencl-rt" if sys.platform == "win32" else "pocl"
    for words in ("No device ran", "install", driver, "Unset OCL_ICD_VENDORS", str(tmp_path)):
        assert words in result.stdout


def test_libraries_that_do_not_load(tmp_path, examine):
    (tmp_path / "helper.c").write_text("int helper(void) { return 1; }")
    helper = compile_library(tmp_path / "libhelper.so.7", tmp_path / "helper.c", "-Wl,-soname,libhelper.so.7")
    needy = tiny_driver(tmp_path, "Needy", "NEEDS_HELPER", options=[helper])
    image = helper.read_bytes()
    helper.rename(tmp_path / "libplain.so")
    (tmp_path / "lib32.so").write_bytes(image[:4] + b"\x01" + image[5:])
    (tmp_path / "libriscv.so").write_bytes(image[:18] + b"\xf3\x00" + image[20:])
    others = [tmp_path / name for name in ("lib32.so", "libriscv.so", "libplain.so", "libgone.so")]
    report = examine(needy, *others, "libnowhere.so.1", "", needy)
    assert [driver.status for driver in report.drivers] == ["not loadable"] * 7 + ["duplicate"]
    assert not report.ok
    for pattern in (
        r"libNeedy\.so.* needs libhelper\.so\.7, which is missing",
        r"lib32\.so.* wrong architecture: it is for 32-bit",
        r"libriscv\.so.* wrong architecture: it is for 64-bit RISC-V",
        r"libplain\.so.* no OpenCL driver",
        r"libgone\.so.* does not exist.* delete \S+4\.icd",
        r"libnowhere\.so\.1.* does not exist",
        r"6\.icd: the file is empty",
    ):
        assert re.search(pattern, findings(report)), pattern


def test_a_context_that_fails_and_a_device_that_is_hidden(tmp_path, examine):
    libraries = tiny_driver(tmp_path, "Busy"), tiny_driver(tmp_path, "nvidia", "NO_DEVICE")
    report = examine(*libraries, CUDA_VISIBLE_DEVICES="", CLARET_DEVICE="radeon")
    assert [driver.status for driver in report.drivers] == ["failed", "no device"]
    assert re.search("making a context.*NOT_AVAILABLE.*\n.*is busy", report.drivers[0].devices[0].problem)
    assert "Busy device is listed, but does not work. It failed while making" in findings(report)
    assert "CUDA_VISIBLE_DEVICES='' hides every device" in findings(report)
    assert "'radeon' (from CLARET_DEVICE)" in findings(report)
    assert not report.ok


def test_rusticl_is_advised_to_be_enabled_and_never_to_be_unset(examine, monkeypatch):
    library = library_of("rusticl")
    report = examine(library, RUSTICL_ENABLE="llvmpipe")
    assert report.ok
    assert "RUSTICL_ENABLE" not in findings(report)
    monkeypatch.delenv("RUSTICL_ENABLE")
    report = examine(library)
    assert report.ok or "is not set. Set RUSTICL_ENABLE" in findings(report)
    assert "is 'nonsense'. Set RUSTICL_ENABLE" in findings(examine(library, RUSTICL_ENABLE="nonsense"))


def test_two_drivers_that_cannot_share_a_process(tmp_path, examine):
    report = examine(tiny_driver(tmp_path, "Jealous", "JEALOUS"), tiny_driver(tmp_path, "Other"))
    assert re.search(r"libJealous\.so and \S+libOther\.so cannot share a process.*SIGABRT", findings(report))
    assert "CLARET_EXCLUDE=libJealous.so or CLARET_EXCLUDE=libOther.so" in findings(report)


def test_a_driver_with_no_icd_file(tmp_path, monkeypatch, examine):
    candidate = _diagnosis.Candidate(str(tiny_driver(tmp_path, "nvidia")), "no .icd file", "unregistered")
    monkeypatch.setattr(
        _diagnosis, "search", lambda: ([], [candidate, candidate._replace(library="libabsent.so")])
    )
    report = examine(candidate.library)
    assert len(report.drivers) == 1
    assert f"echo {candidate.library} | sudo tee /etc/OpenCL/vendors/nvidia.icd" in findings(report)


def test_claret_library_is_the_only_one_probed(examine, fast_device):
    report = examine(CLARET_LIBRARY=library_of(fast_device.platform))
    assert [(driver.origin, driver.status) for driver in report.drivers] == [("CLARET_LIBRARY", "works")]


@pytest.mark.skipif(sys.platform != "linux", reason="these findings are Linux's")
def test_findings_about_the_system(tmp_path, monkeypatch):
    monkeypatch.setattr(_system, "open_system_loader", lambda: None)
    monkeypatch.setattr("platform.release", lambda: "5.15.1-microsoft-standard-WSL2")
    monkeypatch.setattr("platform.freedesktop_os_release", lambda: {"ID": "rocky", "ID_LIKE": "rhel fedora"})
    monkeypatch.setattr("resource.getrlimit", lambda _: (8 << 30,) * 2)
    monkeypatch.setattr(_system, "PCI_DEVICES", tmp_path)
    (tmp_path / "card").mkdir()
    (tmp_path / "card/class").write_text("0x030200\n")
    (tmp_path / "card/vendor").write_text("0x10de\n")
    monkeypatch.setattr(_diagnosis, "search", lambda: ([], []))
    monkeypatch.delenv("OCL_ICD_VENDORS", raising=False)
    monkeypatch.setenv("CLARET_EXCLUDE", ".so")
    text = findings(diagnose())
    for words in ("dnf install ocl-icd", "dnf install pocl", "WSL", "limited to 8.0 GiB", "GPU from NVIDIA"):
        assert words in text


def test_wrong_results_do_not_count_as_working(fast_device):
    with ScriptedDriver(fast_device).override("clEnqueueNDRangeKernel", lambda *_: 0):
        assert "255 of its 256 results are wrong" in _probe._try_device(cl.devices()[0], lambda **_: None)


@pytest.mark.parametrize("timeout", [0, -1, float("nan")])
def test_a_bad_timeout(timeout):
    with pytest.raises(ValueError, match="timeout"):
        diagnose(timeout=timeout)
