"""Finds the variables that a function reads besides its arguments, from its bytecode and that of what it calls."""

from __future__ import annotations

import dis
import functools
import inspect
import sys
import sysconfig
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from claret._native.core import ArgumentBase, View, Walker, unset, watched
from claret.runtime.recording import _containers

Variable = tuple[Any, str]
"""A dictionary of variables or an object with attributes, and a name."""

_COLLECTING = frozenset({"append", "extend", "add"})
_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD")


class _Use(NamedTuple):
    name: str
    is_global: bool
    attributes: tuple[str, ...]
    is_effect: bool
    """It only counts or collects, as `calls += 1` and `log.append(x)` do."""


def variables_of(function: Any) -> tuple[Variable, ...]:
    finder = _Finder(getattr(function, "__module__", None) or "")
    finder.follow(function, ())
    return tuple(finder.found.values())


class _Finder:
    def __init__(self, module: str) -> None:
        self._package = module.partition(".")[0]
        self.found: dict[tuple[int, str], Variable] = {}
        self._followed: dict[tuple[int, int], object] = {}

    def follow(self, value: Any, attributes: tuple[str, ...]) -> None:
        """Watch what is reached through these attributes of a value, and through calling the last."""
        if isinstance(value, types.FunctionType):
            self._scan(value, unset)
        elif isinstance(value, types.MethodType):
            self._scan(value.__func__, value.__self__)
        elif isinstance(value, functools.partial):
            self.follow(value.func, ())
            self._watch(value.keywords, tuple(value.keywords))
        elif not attributes and not isinstance(value, type | types.ModuleType):
            self._scan(inspect.getattr_static(type(value), "__call__", None), value)
        if not isinstance(value, types.ModuleType) and (
            wrapped := inspect.getattr_static(value, "__wrapped__", None)
        ):
            self.follow(wrapped, ())
        if attributes and self._is_users(value):
            self._follow_attribute(value, attributes[0], attributes[1:])

    def _follow_attribute(self, holder: Any, name: str, rest: tuple[str, ...]) -> None:
        found = inspect.getattr_static(holder, name, unset)
        is_own = name in getattr(holder, "__dict__", ()) and not isinstance(holder, type)
        if is_own:
            self._watch(vars(holder), (name,), rest)
        elif isinstance(found, property):
            self._scan(found.fget, holder)
        elif isinstance(found, types.FunctionType | classmethod | staticmethod):
            self.follow(getattr(holder, name), rest)
        elif isinstance(found, types.MemberDescriptorType) or not hasattr(found, "__get__"):
            self._watch(holder, (name,), rest)

    def _watch(self, holder: Any, names: tuple[str, ...], attributes: tuple[str, ...] = ()) -> None:
        for name in names:
            value = watched(holder, name)
            if value is unset:
                continue
            if (id(holder), name) not in self.found and (
                self._is_users(value) or not isinstance(value, types.ModuleType)
            ):
                self.found[id(holder), name] = holder, name
                for each in _walked(value).kept:
                    if each is not value:
                        self._follow_all(each)
            self.follow(value, attributes)

    def _follow_all(self, value: Any) -> None:
        """Nothing tells which attributes of an object in a container are read."""
        if (id(value), 0) not in self._followed:
            self.follow(value, ())
            self._followed[id(value), 0] = value
            if self._is_users(value) and not isinstance(value, type | types.ModuleType | types.FunctionType):
                self._watch(getattr(value, "__dict__", {}), tuple(getattr(value, "__dict__", ())))

    def _scan(self, function: Any, instance: Any) -> None:
        if not isinstance(function, types.FunctionType) or (id(function), id(instance)) in self._followed:
            return
        self._followed[id(function), id(instance)] = function
        if not self._is_users(function):
            return
        code = function.__code__
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        for name in ("__defaults__", "__kwdefaults__"):
            if getattr(function, name):
                self._watch(function, (name,))
        for use in _uses(code):
            if use.is_global or use.name in cells:
                holder, name = (
                    (function.__globals__, use.name) if use.is_global else (cells[use.name], "cell_contents")
                )
                value = watched(holder, name)
                if not use.is_effect or _holds_data(value, use):
                    self._watch(holder, (name,), use.attributes)
                    if not use.attributes and not callable(value):
                        self._follow_all(value)
            elif instance is not unset and use.name in code.co_varnames[:1]:
                if not use.attributes:
                    self._follow_all(instance)
                elif not use.is_effect or _holds_data(instance, use):
                    self.follow(instance, use.attributes)

    def _is_users(self, value: Any) -> bool:
        """Whether it was defined outside Python's own library and the installed packages."""
        if isinstance(value, types.ModuleType):
            name = value.__name__
        else:
            name = (value if isinstance(value, types.FunctionType | type) else type(value)).__module__ or ""
        package = name.partition(".")[0]
        if package == "claret" or isinstance(value, types.SimpleNamespace):
            return package != "claret"
        path = getattr(sys.modules.get(name), "__file__", None) or ""
        is_installed = package in sys.stdlib_module_names or path.startswith(_library_folders())
        return package == self._package or not is_installed or type(value).__name__ == "Namespace"


def _holds_data(value: Any, use: _Use) -> bool:
    """Whether an effect on it is more than the program's own bookkeeping."""
    for name in use.attributes:
        value = inspect.getattr_static(value, name, value) if name not in _COLLECTING else value
    if use.attributes[-1:] and use.attributes[-1] in _COLLECTING and isinstance(value, list | set):
        return False
    return any(isinstance(leaf, View | ArgumentBase | np.ndarray | float) for leaf in _walked(value).leaves)


def _walked(value: Any) -> Walker:
    walker = Walker(_containers)
    walker.walk(value)
    return walker


@functools.cache
def _library_folders() -> tuple[str, ...]:
    return tuple(sysconfig.get_path(name) for name in ("purelib", "platlib"))


@functools.lru_cache(maxsize=1024)
def _uses(code: types.CodeType) -> tuple[_Use, ...]:
    nested = [use for each in code.co_consts if isinstance(each, types.CodeType) for use in _uses(each)]
    return tuple(dict.fromkeys([*_own_uses(code), *nested]))


def _own_uses(code: types.CodeType) -> Iterator[_Use]:
    skipped = ("SWAP", "COPY", "EXTENDED_ARG", "PUSH_NULL")
    instructions = [each for each in dis.get_instructions(code) if each.opname not in skipped]
    counting = {
        _start(store)
        for step, operation, store in zip(instructions, instructions[1:], instructions[2:], strict=False)
        if type(step.argval) is int and step.opname in ("LOAD_CONST", "LOAD_SMALL_INT")
        if operation.argrepr in ("+=", "-=") and store.opname.startswith("STORE_")
    }
    for position, each in enumerate(instructions):
        is_global = each.opname in ("LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL")
        if not (is_global or "LOAD_FAST" in each.opname or each.opname in ("LOAD_DEREF", "STORE_DEREF")):
            continue
        attributes: list[str] = []
        for later in instructions[position + 1 :] if "LOAD" in each.opname else ():
            if later.opname not in (*_ATTRIBUTE, "STORE_ATTR"):
                break
            attributes.append(later.argval)
            if later.opname == "STORE_ATTR":
                break
        is_effect = _start(each) in counting or bool(attributes and attributes[-1] in _COLLECTING)
        *others, name = each.argval if isinstance(each.argval, tuple) else (each.argval,)
        yield from (_Use(other, False, (), False) for other in others)
        yield _Use(name, is_global, tuple(attributes), is_effect)


def _start(instruction: dis.Instruction) -> tuple[int | None, int | None]:
    place = instruction.positions
    return (place.lineno, place.col_offset) if place else (None, None)
