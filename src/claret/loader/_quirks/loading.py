"""How drivers differ in being found, listed and ranked."""

from __future__ import annotations

from typing import NamedTuple


class LoadingQuirks(NamedTuple):
    # It interprets kernels, and claims to be every type of device.
    simulator: bool = False
    # Breaks the tie between two drivers for the same hardware.
    preference: int = 0
    # The variables that can hide its devices.
    hiding_variables: tuple[str, ...] = ()
    # For a driver that has no device until one of those variables names it: some names that it takes.
    names_to_enable: str = ""
    # Patterns for the files that it opens to reach the hardware.
    device_files: tuple[str, ...] = ()
    # Bytes of address space that it reserves.
    address_space: int = 0


LOADING = {
    "nvidia": LoadingQuirks(
        preference=1,
        hiding_variables=("CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES"),
        device_files=("/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia[0-9]*"),
        address_space=14 << 30,
    ),
    "amd": LoadingQuirks(
        preference=1,
        hiding_variables=("GPU_DEVICE_ORDINAL", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"),
        device_files=("/dev/kfd", "/dev/dri/renderD*"),
    ),
    "intel-gpu": LoadingQuirks(
        preference=1, hiding_variables=("ZE_AFFINITY_MASK",), device_files=("/dev/dri/renderD*",)
    ),
    "intel-cpu": LoadingQuirks(preference=1, hiding_variables=("CL_CONFIG_DEVICES",)),
    "pocl": LoadingQuirks(hiding_variables=("POCL_DEVICES",)),
    "rusticl": LoadingQuirks(
        preference=-1,
        hiding_variables=("RUSTICL_ENABLE",),
        names_to_enable="iris for Intel, radeonsi for AMD, or llvmpipe for the CPU",
        device_files=("/dev/dri/renderD*",),
    ),
    "clover": LoadingQuirks(preference=-2, device_files=("/dev/dri/renderD*",)),
    "oclgrind": LoadingQuirks(simulator=True),
}

# A part of the library's file name, for telling which driver it is without opening it.
LIBRARY_NAMES = {
    "nvidia": "nvidia",
    "nvopencl": "nvidia",
    "amdocl": "amd",
    "igdrcl": "intel-gpu",
    "intelocl": "intel-cpu",
    "pocl": "pocl",
    "rusticl": "rusticl",
    "mesaopencl": "clover",
    "oclgrind": "oclgrind",
}

# Intel's wheel registers this library, and does not contain it.
HARMLESS_LEFTOVERS = ("libintelocl_emu.so", "intelocl64_emu.dll")

# Drivers list these extensions under another name than the registry's.
EXTENSION_SPELLINGS = {
    "cl_khr_fp64": "cl_amd_fp64",
    "cl_khr_gl_sharing": "cl_APPLE_gl_sharing",
    **{
        f"cl_intel_sharing_format_query_{api}": "cl_intel_sharing_format_query"
        for api in ("gl", "dx9", "d3d10", "d3d11", "va_api")
    },
}


def loading_quirks(driver: str) -> LoadingQuirks:
    return LOADING.get(driver, LoadingQuirks())


def revised_prototype(function: str) -> tuple[str, tuple[int, int, int]] | None:
    """The extension and revision that gave a function its present parameters, if it once had others."""
    if function.startswith("clCommand") and function != "clCommandNDRangeKernelKHR":
        return "cl_khr_command_buffer", (0, 9, 5)
    if function == "clUpdateMutableCommandsKHR":
        return "cl_khr_command_buffer_mutable_dispatch", (0, 9, 2)
    return None


def driver_of_library(path: str) -> str:
    """The key of the driver in a library file, or ""."""
    name = path.replace("\\", "/").rpartition("/")[2].lower()
    return next((driver for part, driver in LIBRARY_NAMES.items() if part in name), "")
