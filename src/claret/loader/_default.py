"""The default provider: the system's loader, and the drivers that it misses."""

from __future__ import annotations

import ctypes
import os
from typing import NamedTuple

from claret._registry import constants as c
from claret.errors import Error
from claret.loader._info import as_text, list_handles, read
from claret.loader._library import Driver, Exports, Library, OwnProvider, dispatch_table
from claret.loader._prototypes import address_of, prototype
from claret.loader._quirks.loading import driver_of_library
from claret.loader._search import Candidate, is_excluded, loader_names, search

EXCLUDED = "CLARET_EXCLUDE leaves it out"
NO_PLATFORM = "it loads, but offers no platform"
_LOADER_VARIABLES = ("OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH")

# The system's loader searches once in a process. This is what it was then told.
_first_search: list[object] = []


class Attempt(NamedTuple):
    """The result of opening one candidate."""

    candidate: Candidate
    platforms: tuple[int, ...] = ()
    problem: str = ""


def open_system_loader() -> Exports | None:
    for name in loader_names():
        try:
            library = Library(name)
        except OSError:
            continue
        if library.export("clGetPlatformIDs") and library.export("clGetPlatformInfo"):
            return Exports(library)
    return None


def _open_preloaded() -> Exports | None:
    """The interposer that a tool such as `oclgrind` has put in front of the system's loader."""
    preloaded = os.environ.get("LD_PRELOAD", "").replace(":", " ").split()
    if os.name != "posix" or not preloaded:
        return None
    # Unless it is a driver itself, it leads to the system's loader, which would open the excluded ones.
    if os.environ.get("CLARET_EXCLUDE") and not any(map(driver_of_library, preloaded)):
        return None
    process = Library("")
    if process.export("clGetPlatformIDs") and process.export("clGetPlatformInfo"):
        return Exports(process)
    return None


class DefaultProvider(OwnProvider):
    """Every platform that can be found, each once."""

    def __init__(self) -> None:
        self.places, candidates = search()
        self.attempts: list[Attempt] = []
        self._sources: dict[int, Driver | Exports] = {}
        self._drivers: dict[int, Driver] = {}
        self._list_platforms = prototype("clGetPlatformIDs")(self._get_platform_ids)
        self.loader = _open_preloaded()
        if self.loader and self._add_loader(self.loader):
            self.places = ["the library in LD_PRELOAD"]
            return
        self.loader = open_system_loader()
        if self.loader and self._loader_would_obey(candidates):
            self._add_loader(self.loader)
        for candidate in candidates:
            self._try(candidate)

    def __repr__(self) -> str:
        return f"<OpenCL functions of {len(self._sources)} platforms>"

    def address(self, name: str, /) -> int:
        if name == "clGetPlatformIDs":
            return address_of(self._list_platforms)
        return self.loader.address(name) if self.loader else 0

    def platform_address(self, platform: int, name: str, /) -> int:
        if name == "clGetPlatformIDs":
            return self.address(name)
        source, driver = self._sources.get(platform), self._drivers.get(platform)
        found = source.platform_address(platform, name) if source else 0
        # An old loader lacks the newer functions that its drivers have.
        return found or (driver.platform_address(platform, name) if driver and driver is not source else 0)

    @staticmethod
    def _loader_would_obey(candidates: list[Candidate]) -> bool:
        """Whether the system's loader would open the drivers that are wanted now, and no others."""
        registered = [candidate for candidate in candidates if candidate.route == "registered"]
        if any(is_excluded(candidate.library) for candidate in registered):
            return False
        # A bad .icd file can crash a loader. That of Windows passes over a bad registry entry, and has to be
        # asked, since it alone finds the drivers that come with a display adapter or an app package.
        if any(candidate.problem and candidate.origin.endswith(".icd") for candidate in registered):
            return False
        # On Windows it has ways of its own to find a driver, which might be an excluded one.
        if os.name == "nt" and (os.environ.get("CLARET_EXCLUDE") or os.environ.get("OCL_ICD_VENDORS")):
            return False
        if os.environ.get("OCL_ICD_VENDORS") and (os.environ.get("OCL_ICD_FILENAMES") or not registered):
            return False
        settings = [registered, *map(os.environ.get, _LOADER_VARIABLES)]
        if not _first_search:
            _first_search.extend(settings)
        return _first_search == settings

    def _add_loader(self, loader: Exports) -> bool:
        try:
            platforms = loader.platforms()
        except Error as error:
            self.attempts.append(
                Attempt(Candidate(loader.library.path, "the system", "loader"), (), str(error))
            )
            return False
        for platform in platforms:
            self._add(platform, loader)
        return bool(platforms)

    def _try(self, candidate: Candidate) -> None:
        guessed = candidate.route == "unregistered"
        if guessed and any(
            driver_of_library(attempt.candidate.library) == driver_of_library(candidate.library)
            and (attempt.platforms or attempt.problem in (NO_PLATFORM, EXCLUDED))
            for attempt in self.attempts
        ):
            return
        if candidate.problem or is_excluded(candidate.library):
            self.attempts.append(Attempt(candidate, (), candidate.problem or EXCLUDED))
            return
        try:
            driver = Driver(Library(candidate.library))
            platforms = driver.platforms()
        except (OSError, Error) as error:
            if not (guessed and is_absent(candidate.library, str(error))):
                self.attempts.append(Attempt(candidate, (), str(error)))
            return
        for platform in platforms:
            self._drivers.setdefault(platform, driver)
            self._add(platform, driver)
        self.attempts.append(Attempt(candidate, tuple(platforms), "" if platforms else NO_PLATFORM))

    def _add(self, platform: int, source: Driver | Exports) -> None:
        if platform not in self._sources and not any(
            _is_copy(platform, source, *known) for known in self._sources.items()
        ):
            self._sources[platform] = source

    def _get_platform_ids(self, capacity: int, platforms: int | None, count: int | None) -> int:
        if (platforms and not capacity) or not (platforms or count):
            return c.CL_INVALID_VALUE
        if count:
            ctypes.c_uint.from_address(count).value = len(self._sources)
        if platforms:
            target = (ctypes.c_void_p * capacity).from_address(platforms)
            for index, handle in zip(range(capacity), self._sources, strict=False):
                target[index] = handle
        return c.CL_SUCCESS if self._sources else c.CL_PLATFORM_NOT_FOUND_KHR


def is_absent(library: str, complaint: str) -> bool:
    """Whether the system complains that the library itself is missing, and not something that it needs."""
    return complaint.startswith(f"{library}: cannot open") or f"library {library}: No such file" in complaint


def _is_copy(platform: int, source: Driver | Exports, other: int, other_source: Driver | Exports) -> bool:
    """Whether two platforms come from two copies of one driver: alike in name, version and devices."""

    def text(provider: Driver | Exports, function: str, owner: int, handle: int, query: int) -> str:
        address = provider.platform_address(owner, function)
        return as_text(read(prototype(function)(address), function, handle, query)) if address else ""

    def title(provider: Driver | Exports, handle: int) -> list[str]:
        queries = (c.CL_PLATFORM_NAME, c.CL_PLATFORM_VERSION)
        return [text(provider, "clGetPlatformInfo", handle, handle, query) for query in queries]

    def devices(provider: Driver | Exports, handle: int) -> list[str]:
        address = provider.platform_address(handle, "clGetDeviceIDs")
        if not address:
            return []
        found = list_handles(
            prototype("clGetDeviceIDs")(address), "clGetDeviceIDs", handle, c.CL_DEVICE_TYPE_ALL
        )
        return [text(provider, "clGetDeviceInfo", handle, device, c.CL_DEVICE_NAME) for device in found]

    def table(provider: Driver | Exports, handle: int) -> int:
        get_info = provider.platform_address(handle, "clGetPlatformInfo")
        return get_info and dispatch_table(handle, prototype("clGetPlatformInfo")(get_info))

    try:
        if title(source, platform) != title(other_source, other):
            return False
        # One library's own platforms, which share a dispatch table, are different however alike.
        if (shared := table(source, platform)) and shared == table(other_source, other):
            return False
        return devices(source, platform) == devices(other_source, other)
    except Error:
        return False
