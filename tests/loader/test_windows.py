"""The registry is a stand-in, so these tests run everywhere and prove nothing about Windows itself."""

import sys
from contextlib import nullcontext

import pytest

from claret.doctor import _diagnosis
from claret.loader import _search, _windows


class Registry:
    HKEY_LOCAL_MACHINE, KEY_READ, KEY_WOW64_64KEY, KEY_WOW64_32KEY = 0, 1, 0x100, 0x200

    def __init__(self, keys):
        self.keys = keys

    def OpenKey(self, root, path, reserved, access):
        path = f"32:{path}" if access & self.KEY_WOW64_32KEY else path
        if not any(key.startswith(path) for key in self.keys):
            raise FileNotFoundError(path)
        return nullcontext(path)

    def EnumValue(self, key, index):
        return self._at([(name, value, 0) for name, value in self.keys.get(key, {}).items()], index)

    def EnumKey(self, key, index):
        return self._at([path[len(key) + 1 :] for path in self.keys if path.startswith(key + "\\")], index)

    def _at(self, items, index):
        if index >= len(items):
            raise OSError("no more data")
        return items[index]


@pytest.fixture
def drivers(tmp_path, monkeypatch):
    files = {
        name: str(tmp_path / f"{name}.dll")
        for name in ("good64", "good32", "off64", "lone32", "gpu64", "gone64")
    }
    for name in files.keys() - {"gone64"}:
        (tmp_path / f"{name}.dll").touch()
    keys = {
        _windows._VENDORS: {files["good64"]: 0, files["off64"]: 1, files["gone64"]: 0},
        f"32:{_windows._VENDORS}": {files["good32"]: 0, files["lone32"]: 0},
        _windows._DEVICE_CLASSES[0] + r"\0000": {"OpenCLDriverName": [files["gpu64"]], "DriverDesc": "GPU"},
    }
    monkeypatch.setitem(sys.modules, "winreg", Registry(keys))
    monkeypatch.delenv("OCL_ICD_VENDORS", raising=False)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        found = _search.search().candidates
    return {name: one for name, path in files.items() for one in found if one.library == path}


def test_drivers_come_from_both_places_in_the_registry(drivers):
    assert {name: candidate.problem for name, candidate in drivers.items()} == {
        "good64": "",
        "gpu64": "",
        "off64": _windows.DISABLED,
        "gone64": _windows.STALE,
        "lone32": _windows.OTHER_BITNESS,
    }


@pytest.mark.parametrize(("name", "cure"), [("gone64", "delete the value"), ("lone32", "bitness")])
def test_the_doctor_has_a_cure(drivers, name, cure):
    candidate = drivers[name]
    [finding] = _diagnosis._driver_findings(candidate, _diagnosis._reasons_to_skip([candidate])[candidate])
    assert candidate.library in finding.problem
    assert "HKLM" in finding.problem
    assert cure in finding.cure
