"""The objects whose `int_ptr` was asked for, so that the C API can tell a bare integer's kind."""

from __future__ import annotations

from typing import Any
from weakref import WeakValueDictionary

from claret.errors import Error

_owners: WeakValueDictionary[int, Any] = WeakValueDictionary()


def exported(owner: object, address: int) -> int:
    """Note that `address` is `owner.int_ptr`, and return it."""
    _owners[address] = owner
    return address


def owner_at(address: int) -> object:
    """The live object whose handle this is, or None."""
    owner = _owners.get(address)
    try:
        return owner if owner is not None and owner.int_ptr == address else None
    except Error:  # It was released, so the driver may have used the address again.
        return None
