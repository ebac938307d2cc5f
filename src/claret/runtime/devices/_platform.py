"""Platforms: one for each driver."""

from __future__ import annotations

import operator
import threading
from functools import cached_property
from weakref import WeakValueDictionary

from claret.loader._capabilities import Capabilities
from claret.loader._session import session
from claret.loader._table import FunctionTable
from claret.runtime.devices._attributes import PlatformAttributes
from claret.runtime.devices._device import Device

_lock = threading.RLock()


class Platform(PlatformAttributes):
    """One driver and its devices. Get them from `claret.platforms()`.

    Each query of clGetPlatformInfo is an attribute: its name without `CL_PLATFORM_`, in lower case. One
    that the platform's version and extensions do not offer is None.
    """

    _driver: str
    _known_devices: WeakValueDictionary[int, Device]

    def __init__(self) -> None:
        raise TypeError("Platforms come from claret.platforms().")

    @classmethod
    def _wrap(cls, api: FunctionTable) -> Platform:
        with _lock:
            if api.wrapper is None:
                new = api.wrapper = object.__new__(cls)
                new._api, new._pointer, new._driver = api, api.platform, api.driver
                new._known_devices = WeakValueDictionary()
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


def owner_of(handle: int) -> Platform:
    """The loaded platform that a handle of any kind belongs to."""
    return Platform._wrap(session().owner(operator.index(handle)))
