"""The registry is a stand-in, so these tests run everywhere. `tests/platforms` has those that need Windows."""

import sys
from contextlib import nullcontext

import pytest

from claret.doctor import _diagnosis, _libraries
from claret.loader import _default, _search, _windows
from tests.scripted.libraries import tiny_driver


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


@pytest.mark.parametrize("name", ["gone64", "off64", "lone32"])
def test_a_bad_entry_does_not_hide_what_only_the_systems_loader_finds(drivers, name, tmp_path, monkeypatch):
    loader = tiny_driver(tmp_path, "Adapter", "EXPORTS")
    monkeypatch.setattr(_default, "loader_names", lambda: [str(loader)])
    monkeypatch.setattr(_default, "search", lambda: ([], [drivers[name]]))
    monkeypatch.setattr(_default, "_first_search", [])
    assert len(_default.DefaultProvider()._sources) == 1


def test_intels_icd_file_for_linux_is_passed_over(tmp_path, monkeypatch):
    (tmp_path / "intel-cpu.icd").write_text("/opt/anaconda/lib/libintelocl.so\n")
    (tmp_path / "other.icd").write_text("other.dll\n")
    monkeypatch.setattr(sys, "platform", "win32")
    found = _search.Search([], [])
    _search._search_folder(found, str(tmp_path), "environment")
    assert [candidate.library for candidate in found.candidates] == ["other.dll"]


def test_a_path_in_a_cure_is_quoted_for_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    candidate = _search.Candidate("C:/gone.dll", r"C:\my env\gone.icd", "environment")
    assert r'delete "C:\my env\gone.icd"' in _libraries.explain_load_failure(candidate, "").cure
