"""What all objects that own one handle have in common."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

from claret._native.core import Handle
from claret.errors import ReleasedError
from claret.loader._exported import exported, owner_at
from claret.runtime.base._queries import query


class Resource:
    __slots__: tuple[str, ...] = ()
    _INFO_FUNCTION: ClassVar[str]

    if TYPE_CHECKING:

        @property
        def _live(self) -> Handle | None: ...
        @property
        def _context(self) -> Any: ...

    @property
    def _handle(self) -> Handle:
        handle = self._live
        if handle is None:
            raise ReleasedError(f"this {type(self).__name__} was released, or its Context was")
        return handle

    @property
    def int_ptr(self) -> int:
        """The handle as an integer, for `claret.raw` and other libraries. It stays owned by this object."""
        handle = self._handle
        if error := self._context._api.closed_error():
            raise error
        return exported(self, handle.address)

    def info(self, name: str | int) -> Any:
        """The answer to any OpenCL query of this object, by name (`"CL_MEM_SIZE"`, `"size"`) or number."""
        return query(self._context._api, self._INFO_FUNCTION, (self._handle,), name)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            f"a {type(self).__name__} belongs to this process and cannot be pickled or copied: "
            "send the Program, and the data as a NumPy or claret.array array"
        )


def address_of(int_ptr: int, *kinds: str) -> int:
    address = operator.index(int_ptr)
    if not 4096 <= address < 1 << 64:
        raise ValueError(f"int_ptr={address} is not the address of an OpenCL object")
    if (owner := owner_at(address)) is not None and not any(
        cls.__name__ in kinds for cls in type(owner).__mro__
    ):
        raise TypeError(f"this int_ptr is that of a {type(owner).__name__}, not of a {kinds[0]}")
    return address
