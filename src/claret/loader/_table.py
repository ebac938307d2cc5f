"""The functions of one platform."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Callable
from functools import cached_property
from typing import Any

from claret._registry import constants as c
from claret._registry.commands import COMMANDS
from claret.errors import Error, UnsupportedError, _from_code
from claret.loader._info import as_text, list_handles, read, read_version
from claret.loader._library import FunctionProvider, OwnProvider, could_be_pointer
from claret.loader._prototypes import core_version, has_errcode, prototype
from claret.loader._quirks import identify
from claret.loader._quirks.loading import EXTENSION_SPELLINGS
from claret.loader._signals import preserved_signals


def has_extension(extensions: frozenset[str], name: str) -> bool:
    return name in extensions or EXTENSION_SPELLINGS.get(name) in extensions


def as_address(found: object, name: str) -> int:
    """What a provider returned, as a number."""
    if isinstance(found, ctypes.c_void_p):
        found = found.value
    try:
        return 0 if found is None else operator.index(found)  # type: ignore[arg-type]
    except TypeError:
        raise TypeError(
            f"The provider must give an integer as the address of {name}, not {found!r}."
        ) from None


class FunctionTable:
    """The C API as one platform has it. With platform 0, the provider's own functions.

    `table.clFoo(...)` takes every pointer as a `c_void_p`, raises on failure, and leaves out a trailing
    `errcode_ret`.
    """

    def __init__(self, provider: FunctionProvider, platform: int, *, trace: bool = False) -> None:
        self.provider = provider
        self.platform = platform
        # The layer above keeps its Platform here.
        self.wrapper: Any = None
        self._trace = trace
        self._addresses: dict[str, int] = {}
        self._functions: dict[str, Any] = {}
        self._entries: dict[str, int] = {}
        self._closed: Callable[[], Error] | None = None
        self._close_callbacks: list[Callable[[], object]] = []
        self.name = "the loader"
        self.version = (1, 0)
        if platform:
            self.name = self._platform_text(c.CL_PLATFORM_NAME)
            text = self._platform_text(c.CL_PLATFORM_VERSION)
            get_info = self.unchecked("clGetPlatformInfo")
            self.version = read_version(get_info, platform, text, c.CL_PLATFORM_NUMERIC_VERSION)
        self.driver = identify(self.name)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in COMMANDS:
            raise AttributeError(name)
        function = self._checked(name)
        setattr(self, name, function)
        return function

    @cached_property
    def devices(self) -> list[int]:
        """The handles of the platform's devices."""
        with preserved_signals():
            function = self.unchecked("clGetDeviceIDs")
            return list_handles(function, "clGetDeviceIDs", self.platform, c.CL_DEVICE_TYPE_ALL)

    @property
    def listed_devices(self) -> list[int]:
        """The same, or none if they have not been asked for: asking can start up a driver."""
        handles: list[int] = vars(self).get("devices", [])
        return handles

    @cached_property
    def is_icd(self) -> bool:
        """Whether its handles point to a dispatch table."""
        listed = self._platform_text(c.CL_PLATFORM_EXTENSIONS).split()
        return "cl_khr_icd" in listed and could_be_pointer(self.platform)

    @cached_property
    def extensions(self) -> frozenset[str]:
        """The extensions of the platform and of all its devices."""
        names = self._platform_text(c.CL_PLATFORM_EXTENSIONS).split()
        for device in self.devices:
            names += as_text(self.read("clGetDeviceInfo", device, c.CL_DEVICE_EXTENSIONS)).split()
        return frozenset(names)

    def read(self, function: str, *arguments: object) -> bytes:
        """The undecoded answer of a cl*Info function."""
        return read(self.unchecked(function), function, *arguments)

    def address(self, name: str) -> int:
        """The address of a function, or 0 if the platform lacks it."""
        self.check_open()
        if name not in self._addresses:
            self._addresses[name] = self._resolve(name) if self._offers(name) else 0
        return self._addresses[name]

    def entry(self, name: str) -> int:
        """The address for compiled code to call: under CLARET_TRACE, that of a thunk that logs."""
        address = self.address(name)
        if not (address and self._trace):
            return address
        if name not in self._entries:
            from claret.loader._trace import thunk

            self._entries[name] = thunk(name, self.unchecked(name))
        return self._entries[name]

    def unchecked(self, name: str) -> Any:
        """The function with all its C parameters, returning what it returns in C."""
        self.check_open()
        if name not in self._functions:
            if not (address := self.address(name)):
                raise self.missing(name)
            function = prototype(name)(address)
            if self._trace:
                from claret.loader._trace import traced

                function = traced(name, function)
            self._functions[name] = function
        return self._functions[name]

    def missing(self, name: str) -> Error:
        """The error for a function that the platform lacks."""
        version = core_version(name)
        origins = COMMANDS[name][2] if name in COMMANDS else ("an extension",)
        needs = f"OpenCL {origins[0]}" if version else " or ".join(origins)
        if self._closed:
            return self._closed()
        if not self.platform:
            reason = "The loaded library lacks it."
        elif self._offers(name):
            reason = f"{self.name} claims that, but its driver or the loader in between lacks the function."
        elif version:
            reason = f"{self.name} has OpenCL {self.version[0]}.{self.version[1]}."
        else:
            reason = f"{self.name} lacks that extension."
        return UnsupportedError(f"{name} needs {needs}. {reason}", function=name)

    def on_close(self, callback: Callable[[], object]) -> None:
        """Call `callback` on unloading, and in the child of a fork."""
        self._close_callbacks.append(callback)

    def closed_error(self) -> Error | None:
        return self._closed() if self._closed else None

    def check_open(self) -> None:
        if self._closed:
            raise self._closed()

    def close(self, reason: Callable[[], Error]) -> None:
        """Refuse every call from now on, with the error that `reason` makes."""
        self._closed = reason
        while self._close_callbacks:
            self._close_callbacks.pop()()

    def _platform_text(self, query: int) -> str:
        return as_text(self.read("clGetPlatformInfo", self.platform, query))

    def _offers(self, name: str) -> bool:
        """A loader has an address for every function that it knows, whether or not the driver has it."""
        if not self.platform or name not in COMMANDS:
            return True
        if version := core_version(name):
            return version <= self.version
        return any(has_extension(self.extensions, origin) for origin in COMMANDS[name][2])

    def _resolve(self, name: str) -> int:
        if self.platform:
            address = as_address(self.provider.platform_address(self.platform, name), name)
            if address or isinstance(self.provider, OwnProvider):
                return address
            # What a loader has for an extension may belong to another platform, but it does export GL's.
            if not core_version(name) and "GL" not in name:
                return 0
        return as_address(self.provider.address(name), name)

    def _checked(self, name: str) -> Callable[..., Any]:
        function = self.unchecked(name)
        result_type = COMMANDS[name][0]

        def with_errcode(*arguments: object) -> int:
            if self._closed:
                raise self._closed()
            code = ctypes.c_int()
            result = function(*arguments, ctypes.byref(code))
            if code.value:
                raise _from_code(code.value, name)
            return result or 0

        def with_code(*arguments: object) -> None:
            if self._closed:
                raise self._closed()
            if code := function(*arguments):
                raise _from_code(code, name)

        def without_code(*arguments: object) -> int:
            if self._closed:
                raise self._closed()
            return function(*arguments) or 0

        return with_errcode if has_errcode(name) else with_code if result_type == "cl_int" else without_code
