"""Says why a library does not load, from the file itself and the system's complaint."""

from __future__ import annotations

import glob
import os
import re
import subprocess
import sys
from collections.abc import Iterator

from claret.doctor._system import INTEL_RUNTIME, quoted
from claret.loader._checks import Finding
from claret.loader._default import is_absent
from claret.loader._search import Candidate

_ELF_MACHINES = {3: "x86", 21: "PowerPC", 40: "Arm", 62: "x86", 183: "Arm", 243: "RISC-V"}
_PE_MACHINES = {0x14C: "32-bit x86", 0x8664: "64-bit x86", 0xAA64: "64-bit Arm"}
_INTEL_COMPILER_LIBRARIES = ("libimf", "libsvml", "libintlc", "libirng")


def architecture(path: str) -> str | None:
    """Such as "64-bit x86", for a file in Linux's or Windows's format."""
    try:
        with open(path, "rb") as file:
            header = file.read(4096)
    except OSError:
        return None
    if header.startswith(b"\x7fELF") and len(header) >= 20:
        machine = int.from_bytes(header[18:20], "big" if header[5] == 2 else "little")
        return f"{32 * header[4]}-bit {_ELF_MACHINES.get(machine, f'machine {machine}')}"
    if header.startswith(b"MZ"):
        start = int.from_bytes(header[0x3C:0x40], "little") + 4
        return _PE_MACHINES.get(int.from_bytes(header[start : start + 2], "little"))
    return None


def _copies(name: str) -> Iterator[str]:
    for folder in filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":")):
        yield os.path.join(folder, name)
    try:
        cache = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, timeout=5, check=False).stdout
    except (OSError, subprocess.TimeoutExpired):
        cache = b""
    yield from re.findall(rf"^\s*{re.escape(name)} \(.*\) => (.*)$", os.fsdecode(cache), re.MULTILINE)
    for folder in (f"{sys.base_prefix}/lib", *glob.glob("/usr/lib/*-linux-*"), "/usr/lib64", "/usr/lib"):
        yield os.path.join(folder, name)


def locate(library: str) -> str | None:
    """The file that the system would open for this name: one of our architecture, if there is one."""
    paths = [library] if os.path.dirname(library) or sys.platform == "win32" else _copies(library)
    files = [path for path in paths if os.path.isfile(path)]
    ours = architecture(sys.executable)
    return next((path for path in files if architecture(path) == ours), files[0] if files else None)


def explain_load_failure(candidate: Candidate, complaint: str) -> Finding:
    library, path = candidate.library, locate(candidate.library)
    subject = f"{library}, named by {candidate.origin}," if candidate.route != "unregistered" else library
    ours, theirs = architecture(sys.executable), path and architecture(path)
    if ours and theirs and theirs != ours:
        return Finding(
            f"{subject} is of the wrong architecture: it is for {theirs}, and this Python for {ours}.",
            f"Install the driver's {ours} build.",
        )
    if path is None and (is_absent(library, complaint) or os.path.dirname(library)):
        undo = (
            f"delete {quoted(candidate.origin)}" if candidate.origin.endswith(".icd") else "correct the name"
        )
        return Finding(f"{subject} does not exist.", f"Install that driver again, or {undo}.")
    needed = re.search(r"([^\s:]+): cannot open shared object|shared library (\S+): No such file", complaint)
    if needed and not is_absent(library, complaint):
        name = needed[1] or needed[2]
        cure = f"Install the package that has {name}, or add its folder to LD_LIBRARY_PATH."
        if name.startswith(_INTEL_COMPILER_LIBRARIES):
            cure = f"Run `{INTEL_RUNTIME}`."
        return Finding(f"{subject} needs {name}, which is missing.", cure)
    if "or one of its dependencies" in complaint:
        return Finding(f"{subject} needs a DLL that is missing.", "Install that driver again.")
    return Finding(f"{subject} cannot be loaded: {complaint}", "Install that driver again, or remove it.")
