"""The module paths that pickles name: public ones from now on, and the private ones of release 0.1.0 for good."""

from __future__ import annotations

import functools
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any

# For each public module, the old private ones whose names it has. All are relative to `claret`.
_OLD_MODULES = {
    "": """programs._build programs._launch runtime._buffer runtime._context runtime._device runtime._event
        runtime._flags runtime._image runtime._image_format runtime._pinned runtime._platform runtime._pool
        runtime._profile runtime._queue runtime._sampler runtime._selection runtime._svm runtime._version""",
    ".gl": "runtime._gl",
    ".errors": "array._engine._dtypes",
    ".array.random": "array._functions._random",
    ".array": """array._array array._functions._control array._functions._conversion array._functions._creation
        array._functions._custom array._functions._data_types array._functions._elementwise
        array._functions._indexing array._functions._inspection array._functions._linear_algebra
        array._functions._manipulation array._functions._searching array._functions._sets
        array._functions._sorting array._functions._statistics array._functions._utilities""",
}
# The old names that have no public one, and where they are now.
_OLD_NAMES = {
    "array._engine._recording:OperandError": "builtins:TypeError",
    "array._object._methods:Methods": "claret.array:Array",
    "runtime._described:Described": "claret.runtime.devices._described:Described",
    "runtime._linear:LinearMemory": "claret.runtime.memory._linear:LinearMemory",
    "runtime._mem_object:MemObject": "claret.runtime.memory._mem_object:MemObject",
    "runtime._memory:Argument": "claret:Buffer",
    "runtime._memory:Memory": "claret.runtime.memory._memory:Memory",
    "runtime._resource:Resource": "claret.runtime.base._resource:Resource",
}
_HOMES = {f"claret.{old.partition(':')[0]}": "" for old in _OLD_NAMES} | {
    f"claret.{old}": f"claret{home}" for home, listed in _OLD_MODULES.items() for old in listed.split()
}


def publish(module: str, namespace: dict[str, Any]) -> None:
    """Make `module` the `__module__` of the classes and functions in the `__all__` of its `namespace`."""
    for name in namespace["__all__"]:
        found: Any = namespace.get(name)
        home = getattr(found, "__module__", None) or ""
        if home.startswith("claret.") and "._" in home and getattr(found, "__qualname__", None) == name:
            methods = vars(found).values() if isinstance(found, type) else ()
            for each in (found, *(m for m in methods if isinstance(m, FunctionType))):
                if each.__qualname__.partition(".")[0] == name:
                    each.__module__ = module


class OldPathFinder:
    """On `sys.meta_path`. An old module, whether or not it still has a file, finds the names that left it."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in _HOMES:
            return None
        others = (finder for finder in sys.meta_path if type(finder).__name__ != "OldPathFinder")
        spec = next(filter(None, (finder.find_spec(name, path) for finder in others)), None)
        spec = spec or ModuleSpec(name, None)
        spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
        return spec


class _Loader:
    def __init__(self, real: Any) -> None:
        self._real = real

    def __getattr__(self, name: str) -> object:
        return getattr(self._real, name)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if self._real is not None:
            self._real.exec_module(module)
        vars(module).setdefault("__getattr__", functools.partial(_look_up, module.__name__))


def _look_up(module: str, name: str) -> object:
    if name == "__path__":  # Every `from module import ...` asks.
        raise AttributeError(name)
    from pkgutil import resolve_name

    if place := _OLD_NAMES.get(f"{module.removeprefix('claret.')}:{name}"):
        return resolve_name(place)
    if _HOMES[module] and name in (home := resolve_name(_HOMES[module])).__all__:
        return getattr(home, name)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")
