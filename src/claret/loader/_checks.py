"""Cheap checks for what keeps a driver from its hardware. They call no driver."""

from __future__ import annotations

import glob
import os
import sys
from collections.abc import Iterator
from typing import NamedTuple

from claret.loader._quirks.loading import loading_quirks

# With less than this left under the limit, any driver's threads and compiler may fail.
_SPARE_ADDRESS_SPACE = 2 << 30
# A variable set to one of these hides every device.
_NOTHING = ("", "-1", "none", "void", "nodevfiles")


class Finding(NamedTuple):
    """Something that is wrong, and what to do about it."""

    problem: str
    cure: str


def check_driver(driver: str, *, is_listed: bool = False) -> list[Finding]:
    """What may explain why a driver, given by its key among the quirks, has no working device."""
    hidden = [*hidden_devices(driver, is_listed), *([] if is_listed else devices_not_enabled(driver))]
    return [*address_space_limit(driver), *hidden, *closed_device_files(driver)]


def _gib(size: int) -> str:
    return f"{size / 2**30:.1f} GiB"


def address_space_limit(driver: str) -> Iterator[Finding]:
    if sys.platform == "win32":
        return
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    if limit == resource.RLIM_INFINITY:
        return
    try:
        with open("/proc/self/statm", encoding="ascii") as file:
            used = int(file.read().split()[0]) * resource.getpagesize()
    except OSError:
        used = 0
    needed = loading_quirks(driver).address_space
    if limit - used < needed + _SPARE_ADDRESS_SPACE or not needed:
        appetite = f"This driver reserves about {_gib(needed)}" if needed else "Drivers reserve a lot of it"
        yield Finding(
            f"This process's address space is limited to {_gib(limit)} (RLIMIT_AS), of which {_gib(used)} is "
            f"in use. {appetite}, whatever memory is free.",
            "Lift the limit with `ulimit -v unlimited`, or in the settings of the job or service.",
        )


def hidden_devices(driver: str, is_listed: bool = False) -> Iterator[Finding]:
    quirks = loading_quirks(driver)
    for variable in () if quirks.names_to_enable else quirks.hiding_variables:
        value = os.environ.get(variable)
        if value is not None and value.strip().lower() != "all":
            hides_all = value.strip().lower() in _NOTHING
            if is_listed and not hides_all:
                continue  # Narrowing the list cannot be why a device that is on it fails.
            effect = "hides every device" if hides_all else "limits the devices"
            yield Finding(
                f"{variable}={value!r} {effect} of the {driver} driver.",
                f"Unset {variable}, or make it name a device that exists.",
            )


def devices_not_enabled(driver: str) -> Iterator[Finding]:
    """For a driver that is installed and lists no device."""
    quirks = loading_quirks(driver)
    for variable in quirks.hiding_variables if quirks.names_to_enable else ():
        state = f"is {os.environ[variable]!r}" if variable in os.environ else "is not set"
        yield Finding(
            f"The {driver} driver offers only the devices that {variable} names, and that {state}.",
            f"Set {variable} to the name of Mesa's driver: {quirks.names_to_enable}.",
        )


def closed_device_files(driver: str) -> Iterator[Finding]:
    for pattern in loading_quirks(driver).device_files:
        for path in sorted(glob.glob(pattern)):
            # Opening is the only test that also sees a container's rules for devices.
            try:
                os.close(os.open(path, os.O_RDWR | os.O_NONBLOCK))
            except OSError as error:
                yield Finding(f"{path} cannot be opened: {error.strerror}.", _access_cure(path))


def _access_cure(path: str) -> str:
    import grp

    try:
        group = grp.getgrgid(os.stat(path).st_gid).gr_name
    except (KeyError, OSError):
        group = "root"
    joining = "" if group == "root" else f"Run `sudo usermod -aG {group} $USER` and log in again. "
    return f"{joining}In a container, pass the device in with `--device {path}`, or `--gpus all` for NVIDIA."
