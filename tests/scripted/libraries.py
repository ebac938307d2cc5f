"""Driver libraries on disk: tiny faulty ones, and the files of the real ones."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from claret import loader
from tests.support import driver_device, need

SOURCE = Path(__file__).with_name("tiny_driver.c")


def compile_library(path, source, *options):
    if sys.platform != "linux":
        pytest.skip("the tiny drivers are written for Linux")
    need(shutil.which("cc"), "there is no C compiler")
    subprocess.run(["cc", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-o", path, source, *options], check=True)
    return path


def tiny_driver(folder, name, *faults, options=()):
    """Build lib<name>.so, whose platform has that name, with the given macros of tiny_driver.c."""
    macros = [f'-DNAME="{name}"', *(f"-D{fault}" for fault in faults)]
    return compile_library(Path(folder, f"lib{name}.so"), SOURCE, *macros, *options)


def register(folder, *libraries):
    """Write an .icd file for each library, and return the variables that show these drivers alone."""
    vendors = Path(folder, "vendors")
    vendors.mkdir(exist_ok=True)
    for number, library in enumerate(libraries):
        (vendors / f"{number}.icd").write_text(f"{library}\n")
    # Some loaders need the final slash.
    return {
        "OCL_ICD_VENDORS": f"{vendors}/",
        "OCL_ICD_FILENAMES": "",
        "CLARET_EXCLUDE": "",
        "CLARET_DEVICE": "",
    }


def library_of(driver):
    """The library of a Platform, or of a driver such as "pocl"."""
    platform = (driver_device(driver).platform if isinstance(driver, str) else driver).int_ptr
    attempts = getattr(loader.function_provider(), "attempts", ())
    found = [attempt.candidate.library for attempt in attempts if platform in attempt.platforms]
    need(found, f"the library of {driver} is not known")
    return found[0]
