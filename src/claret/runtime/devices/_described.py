"""What platforms and devices share: a handle, and queries that depend on versions and extensions."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar, NoReturn, Self

from claret._registry import constants as c
from claret._registry.queries import QUERIES
from claret.errors import InvalidOperationError, InvalidValueError
from claret.loader._info import parse_version, read_version
from claret.loader._table import FunctionTable, has_extension
from claret.runtime.base._queries import query
from claret.runtime.base._version import Version

_NUMERIC_VERSIONS = {
    "CL_PLATFORM_VERSION": c.CL_PLATFORM_NUMERIC_VERSION,
    "CL_DEVICE_VERSION": c.CL_DEVICE_NUMERIC_VERSION,
}


class Described:
    """A platform or a device. There is one object for each handle, so they compare and hash by identity."""

    _function: ClassVar[str]
    _api: FunctionTable
    _pointer: int

    @property
    def int_ptr(self) -> int:
        """The C handle, for `claret.raw` and other libraries."""
        self._api.check_open()
        return self._pointer

    def info(self, name: str | int) -> Any:
        """Ask the driver any query, by name or number. One whose type is not known gives bytes."""
        return query(self._api, self._function, (self._pointer,), name)

    def properties(self) -> dict[str, Any]:
        """Every query that it answers, as `{"CL_DEVICE_NAME": ..., ...}`."""
        prefix = "CL_PLATFORM_" if self._function == "clGetPlatformInfo" else "CL_DEVICE_"
        values = {
            name: self._get(name.removeprefix(prefix).removeprefix("CL_").lower())
            for name in QUERIES[self._function]
        }
        return {name: value for name, value in values.items() if value is not None}

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            f"{self!r} belongs to this process and cannot be pickled. Send a selector such as "
            "'gpu' or '0:1', and call claret.device(selector) on the other side."
        )

    def _get(self, attribute: str, default: Any = None) -> Any:
        """An attribute, or `default` if the driver refuses a query that it should know."""
        try:
            return getattr(self, attribute, default)
        except InvalidValueError:
            return default

    def _required(self, name: str) -> Any:
        value = self.info(name)
        if name in _NUMERIC_VERSIONS:
            function = self._api.unchecked(self._function)
            return Version(
                read_version(function, self._pointer, str(value), _NUMERIC_VERSIONS[name]), str(value)
            )
        return value

    def _optional(self, name: str) -> Any:
        queries = QUERIES[self._function]
        # A query that became core is also there wherever its extension is.
        origins = queries[name][1] + queries.get(f"{name}_KHR", ("", ()))[1]
        if not any(map(self._has, origins)):
            return None
        try:
            return self.info(name)
        except (InvalidValueError, InvalidOperationError):  # Drivers claim more than they answer.
            return None

    def _has(self, origin: str) -> bool:
        version, extensions = self._claims
        needed = parse_version(origin)
        return version >= needed if needed else has_extension(extensions, origin)

    @cached_property
    def _claims(self) -> tuple[Version, frozenset[str]]:
        kind = "PLATFORM" if self._function == "clGetPlatformInfo" else "DEVICE"
        return self._required(f"CL_{kind}_VERSION"), self._required(f"CL_{kind}_EXTENSIONS")

    def _forget(self) -> None:
        """Drop the cached answers, so that an object of a closed table raises whatever it is asked."""
        for name in list(vars(self)):
            if isinstance(getattr(type(self), name, None), cached_property):
                del vars(self)[name]
