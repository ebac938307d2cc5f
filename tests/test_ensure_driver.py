"""What `make` does about a machine with no device. Nothing is really installed."""

import pytest

from tools import ensure_driver


@pytest.fixture
def machine(monkeypatch):
    def machine(processor, root, works_after):
        ran = []
        for name in ("CLARET_LIBRARY", "OCL_ICD_VENDORS"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setattr(ensure_driver, "has_device", lambda: works_after in " ".join(ran))
        monkeypatch.setattr(ensure_driver, "succeeds", lambda *command: not ran.append(" ".join(command)))
        monkeypatch.setattr(ensure_driver, "as_root", lambda: [] if root else None)
        monkeypatch.setattr(ensure_driver.platform, "machine", lambda: processor)
        monkeypatch.setattr(ensure_driver.sys, "platform", "linux")
        monkeypatch.setattr(ensure_driver.shutil, "which", lambda name: name == "apt-get")
        return ensure_driver.main(), [command.split()[-1].rpartition("[")[2] for command in ran]

    return machine


def test_a_driver_that_is_there_is_used(machine):
    assert ensure_driver.main() is None
    assert machine("x86_64", True, works_after="") == (None, [])


def test_intel_comes_first_and_then_pocl(machine):
    assert machine("x86_64", True, works_after="[cpu]") == (None, ["cpu]"])
    assert machine("x86_64", True, works_after="pocl") == (None, ["cpu]", "update", "pocl-opencl-icd"])
    assert machine("aarch64", True, works_after="pocl") == (None, ["update", "pocl-opencl-icd"])


def test_without_root_the_command_is_printed(machine):
    message, ran = machine("aarch64", False, works_after="pocl")
    assert (message.splitlines()[-1].strip(), ran) == ("sudo apt-get install -y pocl-opencl-icd", [])
