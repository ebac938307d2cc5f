"""The drivers in the registry of Windows, and the paths that they can be opened by."""

from __future__ import annotations

import ctypes
import importlib
import os
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

_VENDORS = r"SOFTWARE\Khronos\OpenCL\Vendors"
# Display adapters and software components, under which newer drivers register.
_DEVICE_CLASSES = (
    r"SYSTEM\CurrentControlSet\Control\Class\{4d36e968-e325-11ce-bfc1-08002be10318}",
    r"SYSTEM\CurrentControlSet\Control\Class\{5c4c3332-344d-483c-8739-259e934c9cc8}",
)
_LONGEST_PATH = 32768
STALE = "the registry names a file that does not exist"
DISABLED = "its registry value is not 0, which turns it off"
OTHER_BITNESS = "it is registered only for programs of the other bitness"


class Entry(NamedTuple):
    library: str
    key: str
    problem: str


def registered_drivers() -> list[Entry]:
    """This process's drivers, and those of the other bitness that have no counterpart among them."""
    winreg = importlib.import_module("winreg")
    bits = 64 if sys.maxsize > 2**32 else 32
    own = list(_entries(winreg, bits))
    working = {_family(entry.library) for entry in own if not entry.problem}
    foreign = [
        entry._replace(problem=OTHER_BITNESS)
        for entry in _entries(winreg, 96 - bits)
        if not entry.problem and _family(entry.library) not in working
    ]
    return own + foreign


def with_ascii_folder(library: str) -> str:
    """The path with its folder's short (8.3) name, where the long one is not ASCII and the volume keeps one.

    Intel's CPU driver finds its other files from its own path, which it reads in the ANSI code page.
    """
    folder, name = os.path.split(library)
    if folder.isascii():
        return library
    short = ctypes.create_unicode_buffer(_LONGEST_PATH)
    vars(ctypes)["WinDLL"]("kernel32").GetShortPathNameW(folder, short, len(short))
    return os.path.join(short.value or folder, name)


def _family(library: str) -> str:
    """What the two builds of a driver have in common: nvopencl32.dll and nvopencl64.dll are nvopencl."""
    name = library.replace("\\", "/").rpartition("/")[2].lower()
    return "".join(filter(str.isalpha, name))


def _entries(winreg: Any, bits: int) -> Iterator[Entry]:
    def entry(library: str, key: str, enabled: bool = True) -> Entry:
        missing = ("\\" in library or "/" in library) and not os.path.exists(library)
        return Entry(library, f"HKLM\\{key}", STALE if missing else "" if enabled else DISABLED)

    view = winreg.KEY_WOW64_64KEY if bits == 64 else winreg.KEY_WOW64_32KEY
    for library, value, _ in _listed(winreg, _VENDORS, winreg.EnumValue, view):
        yield entry(library, _VENDORS, enabled=value == 0)
    on_64_bit_windows = sys.maxsize > 2**32 or "PROCESSOR_ARCHITEW6432" in os.environ
    if bits == 64 and not on_64_bit_windows:
        return
    wanted = "OpenCLDriverNameWoW" if bits == 32 and on_64_bit_windows else "OpenCLDriverName"
    for device_class in _DEVICE_CLASSES:
        for instance in _listed(winreg, device_class, winreg.EnumKey):
            key = f"{device_class}\\{instance}"
            for name, value, _ in _listed(winreg, key, winreg.EnumValue):
                if name.lower() == wanted.lower():
                    yield from (
                        entry(str(one), key) for one in (value if isinstance(value, list) else [value])
                    )


def _listed(winreg: Any, path: str, enumerate_key: Any, view: int = 0) -> list[Any]:
    """A key's values or sub-keys. An OSError ends the list, and is also what a missing key gives."""
    items: list[Any] = []
    try:
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, path, 0, winreg.KEY_READ | view) as key:
            while True:
                items.append(enumerate_key(key, len(items)))
    except OSError:
        return items
