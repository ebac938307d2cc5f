"""Checks a request for sub-devices, and makes their handles."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Iterable

from claret._registry import constants as c
from claret.errors import Error, UnsupportedError
from claret.runtime.base._flags import AffinityDomain, PartitionScheme
from claret.runtime.devices._attributes import DeviceAttributes


def create_sub_devices(
    device: DeviceAttributes,
    equally: int | None,
    counts: Iterable[int] | None,
    affinity: AffinityDomain | str | None,
) -> list[int]:
    if sum(way is not None for way in (equally, counts, affinity)) != 1:
        raise TypeError("partition() takes exactly one of equally=, counts= and affinity=.")
    if equally is not None:
        _require(device, PartitionScheme.EQUALLY)
        request = [c.CL_DEVICE_PARTITION_EQUALLY, *_compute_units(device, [equally], "equally")]
    elif counts is not None:
        _require(device, PartitionScheme.BY_COUNTS)
        if not isinstance(counts, Iterable):
            raise TypeError(f"counts= takes a list with a number for each part, such as [{counts!r}].")
        units = _compute_units(device, counts, "counts")
        request = [c.CL_DEVICE_PARTITION_BY_COUNTS, *units, c.CL_DEVICE_PARTITION_BY_COUNTS_LIST_END]
    else:
        request = [c.CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, _domain(device, affinity)]
    properties = (ctypes.c_ssize_t * (len(request) + 1))(*request)
    count = ctypes.c_uint()
    try:
        device._api.clCreateSubDevices(device.int_ptr, properties, 0, None, ctypes.byref(count))
        handles = (ctypes.c_void_p * count.value)()
        device._api.clCreateSubDevices(device.int_ptr, properties, len(handles), handles, None)
    except Error as error:
        error.device = device.name
        raise
    return list(handles)


def _require(device: DeviceAttributes, scheme: PartitionScheme) -> None:
    # Some drivers crash when asked for what they do not list.
    schemes = device.partition_properties or ()
    if scheme not in schemes:
        offered = ", ".join(map(_spoken, schemes))
        ways = f"{_spoken(scheme)}, only {offered}" if schemes else "into sub-devices"
        raise UnsupportedError(f"{device.name} cannot be split {ways}.", device=device.name)


def _spoken(scheme: object) -> str:
    return str(scheme).lower().replace("_", " ")


def _compute_units(device: DeviceAttributes, given: Iterable[int], keyword: str) -> list[int]:
    try:
        counts = [operator.index(count) for count in given]
    except TypeError as error:
        raise TypeError(f"{keyword}= counts compute units in integers: {error}.") from None
    if not counts or min(counts) < 1 or sum(counts) > device.max_compute_units:
        raise ValueError(
            f"{keyword}= asks for parts of {counts} compute units. Each needs at least 1, "
            f"and {device.name} has {device.max_compute_units} in all."
        )
    return counts


def _domain(device: DeviceAttributes, affinity: object) -> AffinityDomain:
    domain = AffinityDomain.__members__.get(affinity.upper()) if isinstance(affinity, str) else affinity
    if not isinstance(domain, int) or domain not in list(AffinityDomain):
        names = ", ".join(repr(name.lower()) for name in AffinityDomain.__members__)
        raise ValueError(f"affinity= is one of {names}, not {affinity!r}.")
    _require(device, PartitionScheme.BY_AFFINITY_DOMAIN)
    offered = device.partition_affinity_domain or 0
    if not domain & offered:
        raise UnsupportedError(
            f"{device.name} cannot be split by {AffinityDomain(domain)}, only by {offered}.",
            device=device.name,
        )
    return AffinityDomain(domain)
