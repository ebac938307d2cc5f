"""One shared library, as a source of functions: through its exports, or as an installable driver (ICD).

No library is ever closed. Drivers leave threads and exit handlers behind, and would crash.
"""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from typing import Any, Protocol, runtime_checkable

from claret._registry import constants as c
from claret._registry.dispatch import SLOTS
from claret.errors import Error
from claret.loader._info import as_text, list_handles, read, read_version
from claret.loader._prototypes import address_of, core_version, prototype
from claret.loader._windows import with_ascii_folder

_WORD = ctypes.sizeof(ctypes.c_void_p)
# On 32-bit systems the tag is the lower half, "CL31".
_ICD2_TAG = c.CL_ICD2_TAG_KHR & ((1 << 8 * _WORD) - 1)


@runtime_checkable
class FunctionProvider(Protocol):
    """A source of the addresses of OpenCL's functions, for `load`."""

    def address(self, name: str, /) -> int | None:
        """The address of a function that serves every platform, or 0."""

    def platform_address(self, platform: int, name: str, /) -> int | None:
        """The address of a function for one platform's objects, or 0. This is asked first."""


class OwnProvider:
    """One of Claret's providers. Where its `platform_address` gives 0, the function cannot be called."""


def word_at(address: int, index: int = 0) -> int:
    return ctypes.c_size_t.from_address(address + index * _WORD).value


def could_be_pointer(value: int) -> bool:
    return 0x10000 <= value < 1 << 8 * _WORD and value % _WORD == 0


def dispatch_table(platform: int, get_info: Callable[..., int]) -> int:
    """The address of an ICD's table, or 0. The handle of any other platform, such as Apple's, is no pointer."""
    extensions = read(get_info, "clGetPlatformInfo", platform, c.CL_PLATFORM_EXTENSIONS)
    is_icd = "cl_khr_icd" in as_text(extensions).split() and could_be_pointer(platform)
    return word_at(platform) if is_icd and could_be_pointer(word_at(platform)) else 0


def _is_icd2(platform: int) -> bool:
    return word_at(word_at(platform), SLOTS["clGetPlatformIDs"]) == _ICD2_TAG


def _slot(platform: int, name: str, get_info: Callable[..., int]) -> int:
    """A function from the platform's dispatch table, which has no length but what its version implies."""
    if SLOTS[name] > SLOTS["clGetGLContextInfoKHR"]:  # The last entry of OpenCL 1.0.
        text = as_text(read(get_info, "clGetPlatformInfo", platform, c.CL_PLATFORM_VERSION))
        version = read_version(get_info, platform, text, c.CL_PLATFORM_NUMERIC_VERSION)
        # The entries of an extension come after those of the version that they were added to.
        if version < max(core_version(earlier) or (1, 0) for earlier in list(SLOTS)[: SLOTS[name] + 1]):
            return 0
    return word_at(word_at(platform), SLOTS[name])


class Library(OwnProvider):
    """An opened library."""

    def __init__(self, path: str) -> None:
        self.path = path
        if os.name == "nt":
            # Mode 8 finds a driver's dependencies beside it. Mode 0 is the usual search for a bare name.
            mode = 8 if os.path.isabs(path) else 0
            self._library = vars(ctypes)["WinDLL"](with_ascii_folder(path), winmode=mode)
        else:
            self._library = ctypes.CDLL(path or None)

    def __repr__(self) -> str:
        return f"<OpenCL functions of {self.path or 'the process'}>"

    def export(self, name: str) -> int:
        try:
            return address_of(self._library[name])
        except AttributeError:
            return 0

    def extension_address(self, name: str) -> int:
        lookup = self.export("clGetExtensionFunctionAddress")
        return (lookup and prototype("clGetExtensionFunctionAddress")(lookup)(name.encode())) or 0


class Driver(OwnProvider):
    """One vendor's driver, opened as an ICD loader would."""

    def __init__(self, library: Library) -> None:
        self.library = library
        entry = "clIcdGetPlatformIDsKHR"
        self._list = library.extension_address(entry) or library.export(entry)
        if not self._list:
            raise Error(f"it is no OpenCL driver: it lacks {entry}")

    def __repr__(self) -> str:
        return repr(self.library)

    def platforms(self) -> list[int]:
        return list_handles(prototype("clGetPlatformIDs")(self._list), "clIcdGetPlatformIDsKHR")

    def address(self, name: str, /) -> int:
        if name == "clGetPlatformIDs":
            return self._list
        platforms = self.platforms()
        return self.platform_address(platforms[0], name) if platforms else 0

    def platform_address(self, platform: int, name: str, /) -> int:
        if name == "clGetPlatformIDs":
            return self._list
        if _is_icd2(platform):
            # The dispatch data is left unset: it belongs to a real loader, which may be in the process too.
            resolver = "clIcdGetFunctionAddressForPlatformKHR"
            lookup = self.library.extension_address(resolver) or self.library.export(resolver)
            found = lookup and prototype(resolver)(lookup)(platform, name.encode())
        elif name in SLOTS:
            get_info = word_at(word_at(platform), SLOTS["clGetPlatformInfo"])
            found = get_info and _slot(platform, name, prototype("clGetPlatformInfo")(get_info))
        elif core_version(name):
            # Drivers claim OpenCL 3.1 with a table that ends at 3.0, so what is newer is asked for by name.
            found = self.library.export(name) or _extension_address(
                self, self.library, platform, name + "KHR"
            )
        else:
            found = 0
        if found or core_version(name):
            return found or 0
        return _extension_address(self, self.library, platform, name)


class Exports(OwnProvider):
    """A library that exports the API: an ICD loader, an interposer, or Apple's framework."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self._get_info: Any = prototype("clGetPlatformInfo")(library.export("clGetPlatformInfo"))

    def __repr__(self) -> str:
        return repr(self.library)

    def platforms(self) -> list[int]:
        return list_handles(
            prototype("clGetPlatformIDs")(self.address("clGetPlatformIDs")), "clGetPlatformIDs"
        )

    def address(self, name: str, /) -> int:
        return self.library.export(name) or (
            0 if core_version(name) else self.library.extension_address(name)
        )

    def platform_address(self, platform: int, name: str, /) -> int:
        exported = self.library.export(name)
        if exported and not self._leads_nowhere(platform, name):
            return exported
        if core_version(name):
            return 0
        found = _extension_address(self, self.library, platform, name)
        return 0 if found == exported else found

    def _leads_nowhere(self, platform: int, name: str) -> bool:
        """Whether the export would jump through an empty entry of the driver's table."""
        if SLOTS.get(name, 0) <= SLOTS["clGetDeviceInfo"] or not could_be_pointer(platform):
            return False
        if name in ("clUnloadCompiler", "clGetExtensionFunctionAddress"):  # These take no object.
            return False
        if not dispatch_table(platform, self._get_info):
            return False
        return not _is_icd2(platform) and not _slot(platform, name, self._get_info)


def _extension_address(provider: Driver | Exports, library: Library, platform: int, name: str) -> int:
    resolver = "clGetExtensionFunctionAddressForPlatform"
    if lookup := provider.platform_address(platform, resolver):
        return prototype(resolver)(lookup)(platform, name.encode()) or 0
    return library.extension_address(name)


def open_library(path: str) -> Driver | Exports:
    """Open a library of either kind. Raises OSError or Error, whose text is the reason."""
    library = Library(path)
    listing = all(map(library.export, ("clGetPlatformIDs", "clGetPlatformInfo", "clGetDeviceIDs")))
    if listing and library.export("clCreateContext"):
        return Exports(library)
    try:
        return Driver(library)
    except Error:
        if listing:
            return Exports(library)
        raise Error("it is no OpenCL library: it lacks clGetPlatformIDs and clIcdGetPlatformIDsKHR") from None
