"""Listing devices, choosing one by a selector, and the current device."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Iterable
from typing import cast

from claret.errors import Error, ForkError, NoDeviceError, UnloadedError
from claret.errors._base import warn
from claret.loader._session import session
from claret.runtime.base._flags import DeviceType
from claret.runtime.base._scope import innermost
from claret.runtime.devices._device import Device, DeviceList, Platform

_TYPES = {"gpu": DeviceType.GPU, "cpu": DeviceType.CPU, "accelerator": DeviceType.ACCELERATOR}
_lock = threading.RLock()


def platforms() -> list[Platform]:
    """Every platform, each once, with or without devices."""
    return [Platform._wrap(api) for api in session().tables]


def devices(
    selector: str | None = None,
    *,
    min_version: tuple[int, ...] | None = None,
    extensions: Iterable[str] = (),
    where: Callable[[Device], object] | None = None,
) -> list[Device]:
    """The devices that pass every filter, in the order of their platforms. There may be none.

    Args:
        selector: As for `device`.
        min_version: The oldest OpenCL version that will do, such as `(2, 0)`.
        extensions: Names of extensions that a device must have.
        where: A function that says whether to keep a device.
    """
    if min_version is not None and not (
        isinstance(min_version, tuple | list) and all(isinstance(part, int) for part in min_version)
    ):
        raise TypeError(f"min_version is a tuple such as (2, 0), not {min_version!r}.")
    needed = set(extensions.split() if isinstance(extensions, str) else extensions)
    return DeviceList(
        found
        for found in _select(selector)
        if (*found.version, 0) >= tuple(min_version or ())
        and needed <= found.extensions
        and (where is None or where(found))
    )


def device(selector: str | Device | None = None) -> Device:
    """The best device that fits a selector, or the current device.

    The current device is that of the enclosing `with`, else the one that `CLARET_DEVICE` selects, else the
    fastest that works: a discrete GPU before an integrated one, that before a CPU, and a simulator last.

    Args:
        selector: "gpu", "cpu", "accelerator", "PLATFORM:DEVICE" by index, or part of the name of a device,
            board or platform, in any letter case.

    Raises:
        NoDeviceError: No device fits. The message says what there is, and what was searched.
    """
    if isinstance(selector, Device):
        return selector
    source = ""
    if selector is None:
        if chain := innermost.get():
            return cast(Device, chain[0]._scope_device())
        selector, source = os.environ.get("CLARET_DEVICE", "").strip() or None, " (from CLARET_DEVICE)"
    else:
        _check_selector(selector)
    cache = session().cache
    chosen: Device | None = cache.get(("device", selector))
    if chosen is None:
        if selector is None:
            return _automatic_device()
        if not (matches := _select(selector)):
            raise no_device_error(f"No OpenCL device matches {selector!r}{source}.")
        chosen = cache["device", selector] = max(matches, key=rank)
    return chosen


def rank(device: Device) -> tuple[object, ...]:
    """A key by which the best device is the greatest."""
    return device._kind.is_usable, device._kind.speed


def listing() -> tuple[dict[str, Device], list[str]]:
    """The devices by their "PLATFORM:DEVICE", and why the other platforms and devices are left out."""
    found, problems = {}, []
    for index, platform in enumerate(platforms()):
        try:
            if not platform.devices:
                problems.append(f"The platform {platform._api.name} has no device.")
            for position, candidate in enumerate(platform.devices):
                if problem := _cannot_describe(candidate):
                    problems.append(f"Device {index}:{position} of {platform._api.name} is broken: {problem}")
                else:
                    found[f"{index}:{position}"] = candidate
        except Error as error:
            problems.append(f"The platform {platform._api.name} cannot list its devices: {error}")
    return found, problems


def _cannot_describe(candidate: Device) -> Error | None:
    try:
        _ = candidate.name, candidate.type, candidate.version, candidate.extensions
    except Error as error:
        return error
    return None


def no_device_error(headline: str) -> NoDeviceError:
    """The error that says what there is, what was searched, and why each candidate was rejected."""
    found, problems = listing()
    lines = [f"{index} is {one.name} ({one.type}, {one.platform.name})" for index, one in found.items()]
    details = "".join(f"\n  {line}" for line in (*lines, *problems, *session().record()))
    return NoDeviceError(
        headline + details, advice="`claret doctor` looks for the cause, and says what to install."
    )


def _check_selector(selector: object) -> str:
    if not isinstance(selector, str):
        raise TypeError(f"A selector is text such as 'gpu', 'nvidia' or '0:1', not {selector!r}.")
    if not selector.strip():
        raise ValueError(
            "The selector is empty. Leave it out, or give text such as 'gpu', 'nvidia' or '0:1'."
        )
    return " ".join(selector.casefold().split())


def _select(selector: str | None) -> list[Device]:
    word = None if selector is None else _check_selector(selector)
    found = listing()[0]
    if word is None:
        return list(found.values())
    if word in _TYPES:
        # A simulator claims every type. It stands in for one only where there is nothing else.
        real = [one for one in found.values() if not one._kind.is_simulator]
        return [one for one in real or found.values() if one.type & _TYPES[word]]
    if index := re.fullmatch(r"(\d{1,9}) ?: ?(\d{1,9})", word):
        return [one for key, one in found.items() if key == f"{int(index[1])}:{int(index[2])}"]
    # A lone digit is a mistaken index, and would match by chance.
    if re.fullmatch(r"\d", word):
        return []
    return [
        one
        for one in found.values()
        if any(word in " ".join(name.casefold().split()) for name in _names(one))
        or word == one.platform._driver
    ]


def _names(found: Device) -> tuple[str, ...]:
    # AMD's drivers name a device after its chip, as in "gfx1030", and give the product's name apart.
    return found.name, found.platform.name, found.board_name_amd or ""


def _automatic_device() -> Device:
    """The best device on which a context can be made."""
    with _lock:
        cache = session().cache
        if ("device", None) in cache:
            return cast(Device, cache["device", None])
        found = devices()
        failures: list[tuple[Device, Error]] = []
        for candidate in sorted((one for one in found if one._kind.is_usable), key=rank, reverse=True):
            try:
                _ = candidate.context
            except (ForkError, UnloadedError):
                raise
            except Error as error:
                failures.append((candidate, error))
                continue
            cache["device", None] = candidate
            _warn_of_fallback(candidate, failures)
            return candidate
    if failures:
        raise failures[0][1]
    raise no_device_error(
        "No OpenCL device is available and has a compiler." if found else "No OpenCL device was found."
    )


def _warn_of_fallback(chosen: Device, failures: list[tuple[Device, Error]]) -> None:
    reasons = "\n".join(f"{failed.name} does not work here: {error}" for failed, error in failures)
    if not reasons and chosen._kind.runs_on_host:
        # Under a tight limit a GPU does not fail: it is not listed at all.
        causes = (line for line in session().record() if "This driver reserves" in line)
        reasons = next((f"A GPU's driver lists no device. {cause}" for cause in causes), "")
    if reasons:
        warn(
            f"Using {chosen.name} ({chosen.platform.name}) as the default device. {reasons}\n"
            "Set CLARET_DEVICE to choose a device yourself."
        )
