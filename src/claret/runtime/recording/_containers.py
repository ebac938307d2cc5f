"""The lists, dicts and dataclasses that a recorded function takes, changes and returns."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

from claret._native.core import unset


def _fields(kind: type) -> tuple[str, ...] | None:
    return tuple(field.name for field in dataclasses.fields(kind)) if dataclasses.is_dataclass(kind) else None


fields: Callable[[type], tuple[str, ...] | None] = functools.lru_cache(maxsize=1024)(_fields)


def is_container(value: object) -> bool:
    return type(value) is list or isinstance(value, dict) or fields(type(value)) is not None


def contents(container: Any) -> tuple[tuple[Any, ...] | None, list[Any]]:
    """The names of its items, unless it is a list, and the items."""
    if type(container) is list:
        return None, container.copy()
    if isinstance(container, dict):
        return tuple(container), list(container.values())
    # `__post_init__` may have set more than the fields.
    names = tuple(dict.fromkeys((*(fields(type(container)) or ()), *getattr(container, "__dict__", ()))))
    return names, [getattr(container, name, unset) for name in names]


def put(holder: Any, name: Any, value: Any) -> None:
    if isinstance(holder, list | dict):
        if value is unset:
            holder.pop(name, None)  # type: ignore[call-arg]
        else:
            holder[name] = value
    elif isinstance(holder, functools.partial):  # Its `args` are read-only.
        holder.__setstate__((holder.func, value, holder.keywords, vars(holder)))  # type: ignore[attr-defined]
    elif value is not unset:
        # A frozen dataclass has to be filled too.
        (setattr if isinstance(holder, type) else object.__setattr__)(holder, name, value)


def refilled(container: Any, names: tuple[Any, ...] | None, *items: Any) -> Any:
    if names is None:
        container[:] = items
        return container
    if isinstance(container, dict) and tuple(container) != names:
        container.clear()
    for name, item in zip(names, items, strict=True):
        put(container, name, item)
    return container


def made(kind: type, names: tuple[Any, ...] | None, *items: Any) -> Any:
    if issubclass(kind, tuple):
        return tuple.__new__(kind, items)
    return refilled(kind() if issubclass(kind, list | dict) else object.__new__(kind), names, *items)


def refusal(value: object) -> TypeError:
    return TypeError(
        "a recorded function takes and returns arrays, buffers, images, numbers, strings and None, and tuples, "
        f"lists, dicts and dataclasses of them, but not {type(value).__name__}"
    )
