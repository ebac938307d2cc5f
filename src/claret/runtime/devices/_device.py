"""Platforms, their devices, and sub-devices."""

from __future__ import annotations

import operator
import threading
import warnings
import weakref
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Literal

from claret._registry import constants as c
from claret.errors import ClaretWarning, Error
from claret.loader._capabilities import Capabilities
from claret.loader._session import session
from claret.loader._table import FunctionTable, has_extension
from claret.runtime.base._flags import AffinityDomain
from claret.runtime.base._pressure import format_bytes
from claret.runtime.base._queries import query
from claret.runtime.base._scope import Scoped
from claret.runtime.base._tables import as_html
from claret.runtime.devices._attributes import DeviceAttributes, PlatformAttributes
from claret.runtime.devices._kind import Kind, kind_of
from claret.runtime.devices._partition import create_sub_devices

if TYPE_CHECKING:
    from claret.runtime.commands._context import Context
    from claret.runtime.commands._queue import Queue

_lock = threading.RLock()


class Platform(PlatformAttributes):
    """One driver and its devices. Get them from `claret.platforms()`.

    Each query of clGetPlatformInfo is an attribute: its name without `CL_PLATFORM_`, in lower case. One
    that the platform's version and extensions do not offer is None.
    """

    _driver: str
    _known_devices: weakref.WeakValueDictionary[int, Device]

    def __init__(self) -> None:
        raise TypeError("Platforms come from claret.platforms().")

    @classmethod
    def _wrap(cls, api: FunctionTable) -> Platform:
        with _lock:
            if api.wrapper is None:
                new = api.wrapper = object.__new__(cls)
                new._api, new._pointer, new._driver = api, api.platform, api.driver
                new._known_devices = weakref.WeakValueDictionary()
                api.on_close(new._close)
        platform: Platform = api.wrapper
        return platform

    @classmethod
    def from_int_ptr(cls, int_ptr: int, /, *, retain: bool = True) -> Platform:
        """The platform with this C handle. Platforms are not counted, so `retain` changes nothing."""
        for api in session().tables:
            if api.platform == operator.index(int_ptr):
                return cls._wrap(api)
        raise ValueError(f"{operator.index(int_ptr):#x} is not a platform that Claret has loaded.")

    def __repr__(self) -> str:
        return f"<Platform {self._api.name!r}, OpenCL {self._api.version[0]}.{self._api.version[1]}>"

    @cached_property
    def devices(self) -> tuple[Device, ...]:
        """Its devices, of which there may be none."""
        return tuple(Device._adopt(self, handle, counted=False) for handle in self._api.devices)

    @cached_property
    def capabilities(self) -> Capabilities:
        """What the platform or any of its devices can do."""
        claimed = self._api.extensions.union(*(device._features for device in self.devices))

        def has_version(version: tuple[int, int]) -> bool:
            if version[0] == 2 and self.version >= (3, 0):
                return any(device._has_version(version) for device in self.devices)
            return self.version >= version

        return Capabilities(self._api, claimed, has_version)

    def _close(self) -> None:
        for device in list(self._known_devices.values()):
            device._forget()
        self._forget()


class Device(DeviceAttributes, Scoped):
    """A GPU, CPU or accelerator. Get one from `claret.device()` or `claret.devices()`.

    Each query of clGetDeviceInfo is an attribute: its name without `CL_DEVICE_`, in lower case. One that
    the device's version and extensions do not offer is None. `with device:` makes it the current device.
    """

    _platform: Platform
    _default_context: Context | None = None
    _get_default_context: ClassVar[Callable[[Device], Context]]  # Set by `commands`, which is above this.

    def __init__(self, *_: object) -> None:
        raise TypeError("Devices come from claret.device() and claret.devices().")

    @classmethod
    def _wrap(cls, api: FunctionTable, handle: int) -> Device:
        """The one object for a handle. A sub-device that is new to us gets a reference of its own."""
        platform = Platform._wrap(api)
        if handle == api.platform:
            raise ValueError(f"{handle:#x} is the handle of a platform, not of a device.")
        if handle not in api.devices and handle not in platform._known_devices:
            # One driver can have several platforms.
            platform = Platform.from_int_ptr(query(api, "clGetDeviceInfo", (handle,), c.CL_DEVICE_PLATFORM))
        _ = platform.devices  # The whole devices are not counted, and must be known first.
        with _lock:
            if (known := platform._known_devices.get(handle)) is not None:
                return known
            counted = platform.version >= (1, 2)
            if counted:
                platform._api.clRetainDevice(handle)
            return cls._adopt(platform, handle, counted=counted)

    @classmethod
    def _adopt(cls, platform: Platform, handle: int, *, counted: bool) -> Device:
        """Make the object for a handle, taking over one reference if it is `counted`."""
        with _lock:
            device = platform._known_devices.get(handle)
            if device is None:
                device = platform._known_devices[handle] = object.__new__(cls)
                device._platform, device._api, device._pointer = platform, platform._api, handle
            if counted:
                weakref.finalize(device, _release, platform._api, handle).atexit = False
            return device

    @classmethod
    def from_int_ptr(cls, int_ptr: int, /, *, retain: bool = True) -> Device:
        """The device with this C handle. With `retain=False`, the caller's reference passes to Claret."""
        handle = operator.index(int_ptr)
        device = cls._wrap(session().owner(handle), handle)
        if not retain and device.parent_device is not None:
            device._api.clReleaseDevice(handle)
        return device

    def __repr__(self) -> str:
        if self._api.closed_error():
            return f"<Device of {self._api.name!r}, no longer loaded>"
        return f"<Device {self.name!r} ({self.type}, {self._api.name})>"

    def _repr_html_(self) -> str | None:
        return DeviceList([self])._repr_html_()

    @property
    def platform(self) -> Platform:
        """The platform that it belongs to."""
        return self._platform

    @cached_property
    def parent_device(self) -> Device | None:
        """The device that this sub-device was split from, or None."""
        if self._pointer in self._api.devices:
            return None
        handle = self._optional("CL_DEVICE_PARENT_DEVICE")
        return Device._wrap(self._api, handle) if handle else None

    @property
    def context(self) -> Context:
        """Its default context, which is made on first use and shared."""
        self._api.check_open()
        return self._get_default_context()

    @property
    def queue(self) -> Queue:
        """Its default queue: shared, in order, without profiling."""
        return self.context.queue

    @cached_property
    def has_fp64(self) -> bool:
        """Whether kernels can compute in double precision."""
        return has_extension(self.extensions, "cl_khr_fp64")

    @cached_property
    def has_fp16(self) -> bool:
        """Whether kernels can compute in half precision."""
        return "cl_khr_fp16" in self.extensions

    @cached_property
    def has_gl_sharing(self) -> bool:
        """Whether it can share buffers and textures with OpenGL."""
        return has_extension(self.extensions, "cl_khr_gl_sharing")

    @cached_property
    def byte_order(self) -> Literal["little", "big"]:
        """Its byte order, spelt as in `sys.byteorder`."""
        return "little" if self.endian_little else "big"

    @cached_property
    def capabilities(self) -> Capabilities:
        """Its versions, extensions and features, with its platform's functions."""
        return Capabilities(self._api, self.extensions | self._features, self._has_version)

    def partition(
        self,
        *,
        equally: int | None = None,
        counts: Iterable[int] | None = None,
        affinity: AffinityDomain | str | None = None,
    ) -> list[Device]:
        """Split it into sub-devices, in exactly one of three ways.

        Args:
            equally: As many parts as there can be with this many compute units each.
            counts: One part for each of these numbers of compute units.
            affinity: One part for each "numa" node, each "l1_cache" to "l4_cache", or the
                "next_partitionable" of those.

        Raises:
            UnsupportedError: The device cannot be split in that way.
        """
        handles = create_sub_devices(self, equally, counts, affinity)
        parts = [Device._adopt(self._platform, handle, counted=True) for handle in handles]
        for part in parts:
            part.parent_device = self
        return parts

    @cached_property
    def _kind(self) -> Kind:
        return kind_of(self)

    def _never_release(self) -> None:
        if self.parent_device is not None:
            self._api.clRetainDevice(self._pointer)
            self.parent_device._never_release()

    @property
    def _features(self) -> frozenset[str]:
        return frozenset(name for name, _ in self.opencl_c_features or ())

    def _has_version(self, version: tuple[int, int]) -> bool:
        if version[0] != 2 or self.version < (3, 0):
            return self.version >= version
        # What 2.0 and 2.1 require, and 3.0 made optional.
        needed: list[object] = [
            self.svm_capabilities,
            self.device_enqueue_capabilities,
            self.pipe_support,
            self.generic_address_space_support,
            self.non_uniform_work_group_support,
            self.work_group_collective_functions_support,
            self.max_global_variable_size,
        ]
        if version >= (2, 1):
            needed += [self.il_version, self.max_num_sub_groups]
        return all(needed)


class DeviceList(list[Device]):
    """A list that a notebook shows as a table."""

    def _repr_html_(self) -> str | None:
        if not self or not all(isinstance(one, Device) and not one._api.closed_error() for one in self):
            return None
        rows = [("device", "type", "platform", "OpenCL", "compute units", "memory", "float64")]
        for one in self:
            kind = "simulator" if one._kind.is_simulator else str(one.type).replace("DEFAULT|", "")
            figures = str(one.max_compute_units), format_bytes(one.global_mem_size)
            version = f"{one.version.major}.{one.version.minor}"
            rows.append(
                (one.name, kind, one.platform.name, version, *figures, "yes" if one.has_fp64 else "no")
            )
        return as_html(rows, "<<<<>><")


def owner_of(handle: int) -> Platform:
    """The loaded platform that a handle of any kind belongs to."""
    return Platform._wrap(session().owner(operator.index(handle)))


def _release(api: FunctionTable, handle: int) -> None:
    try:
        if not api.closed_error():
            api.clReleaseDevice(handle)
    except Error as error:
        warnings.warn(f"A sub-device could not be released: {error}", ClaretWarning, stacklevel=1)
