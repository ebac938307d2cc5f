"""The machine: what it is, which hardware it has, and how to install drivers on it."""

from __future__ import annotations

import ctypes
import importlib.metadata
import os
import platform
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from claret.loader._checks import Finding
from claret.loader._default import open_system_loader
from claret.loader._quirks.loading import LOADING

INTEL_RUNTIME = "pip install intel-opencl-rt intel-cmplr-lib-rt"
PCI_DEVICES = Path("/sys/bus/pci/devices")

_VARIABLE_PREFIXES = ("CLARET_", "OCL_ICD_", "OPENCL_", "POCL_", "RUSTICL_", "OCLGRIND_")
_VARIABLES = {
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
    "CONDA_PREFIX",
    "NVIDIA_DRIVER_CAPABILITIES",
    *(variable for quirks in LOADING.values() for variable in quirks.hiding_variables),
}
# By a word of the distribution's ID or ID_LIKE: the command, the loader's package, and PoCL's.
_PACKAGES = {
    "debian": ("sudo apt install", "ocl-icd-libopencl1", "pocl-opencl-icd"),
    "fedora": ("sudo dnf install", "ocl-icd", "pocl"),
    "arch": ("sudo pacman -S", "ocl-icd", "pocl"),
    "suse": ("sudo zypper install", "libOpenCL1", "pocl"),
    "alpine": ("sudo apk add", "opencl-icd-loader", "pocl"),
}
_CONDA = ("conda install -c conda-forge", "ocl-icd", "pocl")
# By PCI vendor: its name, the drivers that can serve it, and where to get one.
_GPUS = {
    "0x10de": (
        "NVIDIA",
        {"nvidia"},
        "Install NVIDIA's driver with its libnvidia-opencl. In a container, use `--gpus all`, with "
        "`compute` in NVIDIA_DRIVER_CAPABILITIES.",
    ),
    "0x1002": ("AMD", {"amd", "rusticl", "clover"}, "Install ROCm's OpenCL runtime, or Mesa's rusticl."),
    "0x8086": (
        "Intel",
        {"intel-gpu", "rusticl"},
        "Install Intel's compute runtime, often named intel-opencl-icd.",
    ),
}


def quoted(word: str) -> str:
    """As this system's shell takes it."""
    return subprocess.list2cmdline([word]) if sys.platform == "win32" else shlex.quote(word)


def _release() -> dict[str, str]:
    try:
        return platform.freedesktop_os_release()
    except OSError:
        return {}


def _packages() -> tuple[str, str, str]:
    release = _release()
    words = f"{release.get('ID', '')} {release.get('ID_LIKE', '')}".split()
    return next((_PACKAGES[word] for word in words if word in _PACKAGES), _CONDA)


def describe_system() -> dict[str, str]:
    try:
        version = importlib.metadata.version("claret")
    except importlib.metadata.PackageNotFoundError:
        version = "not installed as a package"
    bits = 8 * ctypes.sizeof(ctypes.c_void_p)
    interpreter = f"{platform.python_implementation()} {platform.python_version()}"
    name = _release().get("PRETTY_NAME")
    # Opening a loader opens no driver: that takes a call.
    loader = open_system_loader()
    return {
        "claret": version,
        "python": f"{interpreter}, {bits}-bit, {sys.executable}",
        "os": f"{name}, {platform.platform()}" if name else platform.platform(),
        "loader": loader.library.path if loader else "none",
    }


def relevant_variables() -> dict[str, str]:
    names = (name for name in os.environ if name in _VARIABLES or name.startswith(_VARIABLE_PREFIXES))
    return {name: os.environ[name] for name in sorted(names)}


def no_loader() -> Finding:
    command, loader, _ = _packages()
    return Finding(
        "The system has no OpenCL ICD loader. Claret opens drivers without one, but other programs need it.",
        "It comes with the graphics driver." if sys.platform == "win32" else f"Run `{command} {loader}`.",
    )


def no_driver() -> Finding:
    command, _, pocl = _packages()
    commands = [] if sys.platform == "win32" else [f"{command} {pocl}"]
    if platform.machine().lower() in ("x86_64", "amd64") and sys.platform != "darwin":
        commands.insert(0, INTEL_RUNTIME)
    for_cpu = f" For the CPU, run {' or '.join(f'`{one}`' for one in commands)}." if commands else ""
    return Finding(
        "No OpenCL driver with a device was found.", f"For a GPU, install its vendor's driver.{for_cpu}"
    )


def gpus_without_driver(drivers: set[str]) -> Iterator[Finding]:
    """`drivers` are the keys of those that were found."""
    vendors = set()
    for device in PCI_DEVICES.glob("*"):
        with suppress(OSError):
            if (device / "class").read_text().startswith("0x03"):  # A display or 3D controller.
                vendors.add((device / "vendor").read_text().strip())
    for name, serving, cure in (_GPUS[vendor] for vendor in sorted(vendors & _GPUS.keys())):
        if not serving & drivers:
            yield Finding(f"This machine has a GPU from {name}, and no OpenCL driver for it was found.", cure)


def wsl() -> Iterator[Finding]:
    if sys.platform == "linux" and (
        "microsoft" in platform.release().lower() or "WSL_DISTRO_NAME" in os.environ
    ):
        yield Finding(
            "This is WSL, which does not pass the OpenCL drivers of Windows on to Linux.",
            "Run Python on Windows itself to use the GPU, above all NVIDIA's. A CPU driver works here, and "
            "an Intel GPU does with Intel's compute runtime for Linux.",
        )
