"""Where loaders and drivers are kept on each system. Nothing here opens a library."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import NamedTuple

from claret.loader import _windows

VENDORS = "/etc/OpenCL/vendors"
_ICD_FILE_LIMIT = 1 << 16

# Libraries that packages and containers install with no .icd file. Each row is one driver.
_UNREGISTERED = (
    (
        "libnvidia-opencl.so.1",
        "/usr/local/nvidia/lib64/libnvidia-opencl.so.1",
        "/run/opengl-driver/lib/libnvidia-opencl.so.1",
    ),
    ("libamdocl64.so", "/opt/rocm/lib/libamdocl64.so", "/opt/rocm/opencl/lib/libamdocl64.so"),
    ("/usr/lib*/intel-opencl/libigdrcl.so", "/usr/lib/*/intel-opencl/libigdrcl.so"),
    ("libintelocl.so", "/opt/intel/oneapi/compiler/latest/lib/libintelocl.so"),
    ("libpocl.so.2",),
    ("libRusticlOpenCL.so.1",),
    ("/usr/lib*/oclgrind/liboclgrind-rt-icd.so", "/usr/local/lib/liboclgrind-rt-icd.so"),
)
_IN_ENVIRONMENT = ("lib/libintelocl.so", "lib/libpocl.so.2", "Library/bin/intelocl64.dll")


class Candidate(NamedTuple):
    """A library that may be a driver."""

    library: str
    # The .icd file, variable or registry key that names it, or how else it was found.
    origin: str
    # "registered" with the system's loader, in the Python "environment", or "unregistered".
    route: str
    # Why it is not worth opening.
    problem: str = ""


class Search(NamedTuple):
    places: list[str]
    candidates: list[Candidate]


def loader_names() -> tuple[str, ...]:
    """The names of the system's ICD loader, in the order to try them."""
    if sys.platform == "win32":
        return ("OpenCL.dll",)
    if sys.platform == "darwin":
        return ("/System/Library/Frameworks/OpenCL.framework/OpenCL", "libOpenCL.1.dylib")
    return ("libOpenCL.so.1", "libOpenCL.so")


def is_excluded(library: str) -> bool:
    name = os.path.basename(library.replace("\\", "/")).lower()
    words = os.environ.get("CLARET_EXCLUDE", "").lower().split(",")
    return any(word.strip() and word.strip() in name for word in words)


def search() -> Search:
    """Every place that is searched, and the drivers that they name."""
    found = Search([], [])
    if chosen := os.environ.get("OCL_ICD_VENDORS"):
        _search_chosen(found, chosen)
        return found
    if names := os.environ.get("OCL_ICD_FILENAMES"):
        found.places.append("OCL_ICD_FILENAMES")
        libraries = filter(None, names.split(os.pathsep))
        found.candidates.extend(Candidate(name, "OCL_ICD_FILENAMES", "registered") for name in libraries)
    if sys.platform == "win32":
        found.places.append("the registry")
        for entry in _windows.registered_drivers():
            found.candidates.append(Candidate(entry.library, entry.key, "registered", entry.problem))
    else:
        _search_folder(found, _vendors_folder(), "registered")
    _search_environment(found)
    if sys.platform not in ("win32", "darwin"):
        found.places.append("the library path and the vendors' usual folders")
        for patterns in _UNREGISTERED:
            for library in _expand(patterns):
                found.candidates.append(Candidate(library, "no .icd file", "unregistered"))
    return found


def _vendors_folder() -> str:
    return os.environ.get("OPENCL_VENDOR_PATH") or VENDORS


def _expand(patterns: tuple[str, ...]) -> Iterator[str]:
    import glob

    for pattern in patterns:
        yield from sorted(glob.glob(pattern)) if os.path.isabs(pattern) else [pattern]


def _search_chosen(found: Search, chosen: str) -> None:
    """OCL_ICD_VENDORS names a folder, one .icd file, or one library."""
    if os.path.isdir(chosen) or not (chosen.endswith(".icd") or _looks_like_library(chosen)):
        _search_folder(found, chosen, "registered")
    elif chosen.endswith(".icd"):
        in_vendors = os.path.join(_vendors_folder(), chosen)
        found.places.append(in_vendors if os.path.exists(in_vendors) else chosen)
        found.candidates.append(_read_icd(found.places[-1], "registered"))
    else:
        found.places.append(chosen)
        found.candidates.append(Candidate(chosen, "OCL_ICD_VENDORS", "registered"))
    found.places[-1] += ", and nowhere else because OCL_ICD_VENDORS is set"


def _looks_like_library(path: str) -> bool:
    return os.path.isfile(path) or any(end in os.path.basename(path) for end in (".so", ".dll", ".dylib"))


def _search_environment(found: Search) -> None:
    import site

    prefixes = [sys.prefix, sys.base_prefix, os.environ.get("CONDA_PREFIX")]
    if site.ENABLE_USER_SITE:
        prefixes.append(site.USER_BASE)
    # A system's own Python has no environment: its drivers are the system's.
    for prefix in dict.fromkeys(prefix for prefix in prefixes if prefix and prefix != "/usr"):
        for folder in ("etc/OpenCL/vendors", "Library/etc/OpenCL/vendors"):
            path = os.path.normpath(os.path.join(prefix, folder))
            if os.path.isdir(path) or (prefix == sys.prefix and folder.startswith("etc")):
                _search_folder(found, path, "environment", (f"{prefix}/lib", f"{prefix}/Library/bin"))
        named = {os.path.realpath(candidate.library) for candidate in found.candidates}
        for name in _IN_ENVIRONMENT:
            path = os.path.normpath(os.path.join(prefix, name))
            if os.path.isfile(path) and os.path.realpath(path) not in named:
                found.candidates.append(Candidate(path, "no .icd file", "environment"))
    # The wheels of pocl-binary-distribution and similar packages put their drivers here.
    for entry in _site_folders():
        if os.path.isdir(path := os.path.join(entry, "pyopencl", ".libs")):
            _search_folder(found, path, "environment")


def _site_folders() -> list[str]:
    # Not the script's own folder, which is no place to take drivers from.
    return [entry for entry in dict.fromkeys(sys.path) if entry.endswith("-packages")]


def _search_folder(found: Search, folder: str, route: str, nearby: tuple[str, ...] = ()) -> None:
    try:
        names = sorted(name for name in os.listdir(folder) if name.endswith(".icd"))
    except OSError as error:
        found.places.append(f"{folder} ({error.strerror})")
        return
    found.places.append(folder if names else f"{folder} (no .icd file)")
    for name in names:
        candidate = _read_icd(os.path.join(folder, name), route, nearby)
        # Intel's wheel for Windows has the .icd file of its wheel for Linux.
        if not (sys.platform == "win32" and route == "environment" and candidate.library.endswith(".so")):
            found.candidates.append(candidate)


def _read_icd(path: str, route: str, nearby: tuple[str, ...] = ()) -> Candidate:
    if not os.path.isfile(path):
        return Candidate("", path, route, "it is a broken link, or no file")
    try:
        with open(path, "rb") as file:
            data = file.read(_ICD_FILE_LIMIT)
    except OSError as error:
        return Candidate("", path, route, f"the file cannot be read: {error.strerror}")
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        text = data.decode("utf-16", errors="replace")
    else:
        text = os.fsdecode(data.removeprefix(b"\xef\xbb\xbf"))
    lines = (line.strip().strip('"') for line in text.partition("\0")[0].splitlines())
    library = next((line for line in lines if line and not line.startswith("#")), "")
    if not library:
        return Candidate("", path, route, "the file is empty")
    if not (os.path.isabs(library) and os.path.exists(library)):
        # Wheels and moved environments keep the path of the machine that they were built on.
        for folder in (os.path.dirname(path), *nearby):
            moved = os.path.abspath(os.path.join(folder, os.path.basename(library)))
            if os.path.isfile(moved):
                return Candidate(moved, path, route)
    return Candidate(library, path, route)
