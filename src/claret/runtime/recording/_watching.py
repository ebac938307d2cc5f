"""Finds the variables that a function reads besides its arguments, from its bytecode and that of what it calls."""

from __future__ import annotations

import builtins
import collections
import dis
import functools
import inspect
import sys
import sysconfig
import types
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from claret._native.core import ArgumentBase, View, Walker, unset, watched
from claret.runtime.recording import _containers

Variable = tuple[Any, str]
"""A dictionary of variables or an object with attributes, and a name."""

_CALLED = ("__call__",)
_COLLECTING = frozenset((name, *_CALLED) for name in ("append", "extend", "add"))
_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD")
_ONLY_DESCRIBING = ("__init__", "__post_init__", "__new__", "__repr__", "__str__", "__del__")


class _Use(NamedTuple):
    name: str
    is_global: bool
    attributes: tuple[str, ...]
    """They end with `__call__` if the last one is called."""
    is_effect: bool
    """It only counts or collects, as `calls += 1` and `log.append(x)` do."""


def variables_of(function: Any, classes: Iterable[type]) -> tuple[Variable, ...]:
    """`classes` are those of its arguments, whose methods it may call."""
    finder = _Finder(getattr(function, "__module__", None) or "")
    finder.follow(function, _CALLED)
    for each in classes:
        finder.follow(each, ())
    finder.follow_escaped()
    return tuple(finder.found.values())


def classes_in(value: Any) -> list[type]:
    """Of the dataclasses, named tuples and other values in it."""
    return _classes(_walked(value))


class _Finder:
    """An object escapes where it is passed on, given another name or kept in a container.

    Nothing then tells which of its attributes are read, so all its own are watched, and those of its class that
    any of the code names.
    """

    def __init__(self, module: str) -> None:
        self._package = module.partition(".")[0]
        self.found: dict[tuple[int, str], Variable] = {}
        self._scanned: dict[tuple[int, int], object] = {}
        self._escaped: dict[int, Any] = {}
        self._names: set[str] = set()

    def follow(self, value: Any, attributes: tuple[str, ...]) -> None:
        """Watch what is reached through these attributes of a value, and through calling the last."""
        if isinstance(value, types.MethodType):
            self._scan(value.__func__, value.__self__)
        elif isinstance(value, functools.partial):
            self.follow(value.func, _CALLED)
            self._watch(value, "args")
            self._watch(value, "keywords")
        elif not isinstance(value, type | types.ModuleType):
            self._scan(value, unset)
        if not self._is_users(value) or (
            isinstance(value, types.FunctionType) and attributes in ((), _CALLED)
        ):
            return
        if isinstance(value, type) and attributes == _CALLED:
            self._follow_members(value, _ONLY_DESCRIBING[:3])
            attributes = ()
        if attributes:
            self._follow_attribute(value, attributes[0], attributes[1:])
        else:
            self._escaped.setdefault(id(value), value)

    def follow_escaped(self) -> None:
        progress = None
        while progress != (progress := (len(self._escaped), len(self._names))):
            for value in list(self._escaped.values()):
                if isinstance(value, types.ModuleType):
                    for name in sorted(self._names & vars(value).keys()):
                        self._watch(vars(value), name)
                    continue
                if not isinstance(value, type) and hasattr(value, "__dict__"):
                    self._watch(value, "__dict__")
                self._follow_members(value, None)

    def _follow_members(self, value: Any, names: Iterable[str] | None) -> None:
        """Of its class and the bases. Without `names`, all that may be used: slots, operators and what is named."""
        for kind in filter(self._is_users, (value if isinstance(value, type) else type(value)).__mro__):
            for name, member in list(vars(kind).items()):
                if names is not None:
                    is_used = name in names
                elif name.startswith("__"):
                    is_used = isinstance(member, types.FunctionType) and name not in _ONLY_DESCRIBING
                else:
                    is_used = name in self._names or isinstance(member, types.MemberDescriptorType)
                if is_used:
                    self._follow_member(value, name, member, ())

    def _follow_attribute(self, holder: Any, name: str, rest: tuple[str, ...]) -> None:
        if name in getattr(holder, "__dict__", ()) and not isinstance(holder, type):
            self._watch(vars(holder), name, rest)
        else:
            self._follow_member(holder, name, inspect.getattr_static(holder, name, unset), rest)

    def _follow_member(self, holder: Any, name: str, member: Any, rest: tuple[str, ...]) -> None:
        instance = unset if isinstance(holder, type) else holder
        if isinstance(member, classmethod):
            self._scan(member.__func__, holder if instance is unset else type(holder))
        elif isinstance(member, staticmethod):
            self._scan(member.__func__, unset)
        elif isinstance(member, property):
            self._scan(member.fget, instance)
            self._scan(member.fset, instance)
        elif isinstance(member, types.MemberDescriptorType):
            if instance is not unset:
                self._watch(holder, name, rest)
        elif hasattr(member, "__get__"):
            self._scan(getattr(member, "func", member), instance)  # A cached property has a `func`.
        else:
            self._watch(holder, name, rest)

    def _watch(self, holder: Any, name: str, attributes: tuple[str, ...] = ()) -> None:
        value = watched(holder, name)
        is_library = isinstance(value, types.ModuleType) and not self._is_users(value)
        if (id(holder), name) not in self.found and not is_library:
            self.found[id(holder), name] = holder, name
            walker = _walked(value)
            for each in (*walker.kept, *_classes(walker)):
                if each is not value:
                    self.follow(each, ())
        self.follow(value, attributes)

    def _scan(self, function: Any, instance: Any) -> None:
        """`instance` is its first argument, if that is known."""
        if (id(function), id(instance)) in self._scanned:
            return
        self._scanned[id(function), id(instance)] = function
        if (wrapped := inspect.getattr_static(function, "__wrapped__", None)) is not None:
            self.follow(wrapped, _CALLED) if instance is unset else self._scan(wrapped, instance)
        if not isinstance(function, types.FunctionType) or not self._is_users(function):
            return
        code = function.__code__
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        self._names |= _names(code)
        for name in ("__defaults__", "__kwdefaults__"):
            if getattr(function, name):
                self._watch(function, name)
        if cells.pop("__class__", None) and instance is not unset:  # It calls `super()`.
            self._follow_members(instance, _names(code))
        for use in _uses(code):
            if use.is_global or use.name in cells:
                holder, name = (
                    (function.__globals__, use.name) if use.is_global else (cells[use.name], "cell_contents")
                )
                value = watched(holder, name)
                if not (value is unset and name in vars(builtins)) and not _is_bookkeeping(value, use):
                    self._watch(holder, name, use.attributes)
            elif (
                instance is not unset
                and use.name in code.co_varnames[:1]
                and not _is_bookkeeping(instance, use)
            ):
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


def _is_bookkeeping(value: Any, use: _Use) -> bool:
    """Whether this use only collects in one of Python's containers, or counts in integers."""
    if not use.is_effect:
        return False
    collects = use.attributes[-2:] in _COLLECTING
    target = functools.reduce(watched, use.attributes[:-2] if collects else use.attributes, value)
    if collects:
        return isinstance(target, list | set | collections.deque)
    walker = _walked(target)
    return not walker.kept and not any(
        isinstance(leaf, View | ArgumentBase | np.ndarray | float) for leaf in walker.leaves
    )


def _classes(walker: Walker) -> list[type]:
    return list(dict.fromkeys(word for word in walker.words if isinstance(word, type)))


def _walked(value: Any) -> Walker:
    walker = Walker(_containers)
    walker.walk(value)
    return walker


@functools.cache
def _library_folders() -> tuple[str, ...]:
    return tuple(sysconfig.get_path(name) for name in ("purelib", "platlib"))


@functools.lru_cache(maxsize=1024)
def _names(code: types.CodeType) -> frozenset[str]:
    """Of the attributes that it may use, with `getattr` too."""
    nested = [_names(each) for each in code.co_consts if isinstance(each, types.CodeType)]
    return frozenset(code.co_names).union((each for each in code.co_consts if isinstance(each, str)), *nested)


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
    calls = {
        each.positions for each in instructions if each.opname in ("CALL", "CALL_KW", "CALL_FUNCTION_EX")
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
        # The next instruction that starts at the same place is the expression around this one.
        around = (
            later for later in instructions[position + len(attributes) + 1 :] if _start(later) == _start(each)
        )
        if getattr(next(around, None), "positions", ()) in calls:
            attributes += _CALLED
        is_effect = _start(each) in counting or tuple(attributes[-2:]) in _COLLECTING
        *others, name = each.argval if isinstance(each.argval, tuple) else (each.argval,)
        yield from (_Use(other, False, (), False) for other in others)
        yield _Use(name, is_global, tuple(attributes), is_effect)


def _start(instruction: dis.Instruction) -> tuple[int | None, int | None]:
    place = instruction.positions
    return (place.lineno, place.col_offset) if place else (None, None)
