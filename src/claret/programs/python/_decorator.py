"""`@cl.kernel`."""

from __future__ import annotations

import collections
import contextlib
import functools
from collections.abc import Callable
from types import CellType, FunctionType
from typing import Any, ParamSpec, Protocol, TypeVar, cast, overload

import numpy as np

from claret.errors import TranslationError
from claret.programs.python.inference._inputs import is_array, shared_array
from claret.programs.python.launching._loops import Loop, host_for
from claret.programs.python.reading._host import loop_name
from claret.runtime.memory import _pyopencl

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_Result_co = TypeVar("_Result_co", covariant=True)
_MOST_SKIPPED_LAUNCHES = 10_000


class KernelFunction(Protocol[_Parameters, _Result_co]):
    """What `kernel` returns: a plain function with two more attributes."""

    def __call__(self, *arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result_co: ...
    def python(self, *arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result_co: ...
    def source(self, *arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> str: ...


@overload
def kernel(
    function: Callable[_Parameters, _Result], /, *, check_bounds: bool = True
) -> KernelFunction[_Parameters, _Result]: ...
@overload
def kernel(
    *, check_bounds: bool = True
) -> Callable[[Callable[_Parameters, _Result]], KernelFunction[_Parameters, _Result]]: ...
def kernel(function: Any = None, /, *, check_bounds: bool = True) -> Any:
    """Make each `for ... in cl.grid(...)` or `cl.groups(...)` loop of a function one launch on a device.

    The rest of the function is ordinary Python. Arrays may be `Array`s, `Buffer`s or NumPy arrays. An index out
    of range raises `IndexError`, unless `check_bounds` is false.

    `f.python(...)` runs the same function in Python on NumPy arrays, and `f.source(...)` gives its OpenCL C.
    """
    if function is None:
        return functools.partial(kernel, check_bounds=check_bounds)
    if not isinstance(function, FunctionType):
        cure = (
            "for OpenCL C, use cl.Program" if isinstance(function, str) else "put it directly above the def"
        )
        raise TypeError(f"cl.kernel takes a Python function, not {type(function).__name__}: {cure}")
    if loop_name(0) in function.__code__.co_freevars:
        function = function.__wrapped__  # type: ignore[attr-defined]
    try:
        launching = _launching(function, check_bounds, lambda loop: loop)
    except TranslationError:
        # The call raises it, so that the module still imports and `.python` still runs.
        def launching(*arguments: Any, **keywords: Any) -> Any:
            return _launching(function, check_bounds, lambda loop: loop)(*arguments, **keywords)

    functools.update_wrapper(launching, function)
    vars(launching).update(
        python=functools.partial(run_in_python, function),
        source=functools.partial(source, function, check_bounds),
    )
    return launching


kernel.__module__ = "claret"


def run_in_python(function: FunctionType, /, *arguments: Any, **keywords: Any) -> Any:
    """Arrays on a device are downloaded for the run, and written back if it changes them."""
    given = {id(v): shared_array(v) if _pyopencl.is_array(v) else v for v in (*arguments, *keywords.values())}
    on_device = {key: v for key, v in given.items() if is_array(v) and not isinstance(v, np.ndarray)}
    # Views of one storage are cut from one download, so that they overlap as they do on the device.
    storages = collections.Counter(getattr(array, "_storage", None) for array in on_device.values())
    downloads: dict[int, tuple[Any, Any, Any]] = {}
    copies = {}
    for key, array in on_device.items():
        storage = getattr(array, "_storage", None)
        whole = type(array)(storage) if storage is not None and storages[storage] > 1 else array
        source = id(array if whole is array else storage)
        if source not in downloads:
            downloads[source] = whole, (before := np.asarray(whole)), before.copy()
        host = downloads[source][2]
        if whole is not array:
            host = np.ndarray(array.shape, array.dtype, host, array._offset * array.itemsize, array.strides)
        copies[key] = host[()] if getattr(array, "_is_scalar", False) else host
    result = function(
        *(copies.get(id(value), value) for value in arguments),
        **{name: copies.get(id(value), value) for name, value in keywords.items()},
    )
    for array, before, after in downloads.values():
        if after.tobytes() != before.tobytes():
            array.write(after) if hasattr(array, "write") else array.__setitem__(..., after)
    return result


def source(function: FunctionType, check_bounds: bool, /, *arguments: Any, **keywords: Any) -> str:
    """Runs the code around the loops until it has met each loop. The loops themselves are not launched."""
    sources: dict[Loop, list[str]] = {}
    skipped = iter(range(_MOST_SKIPPED_LAUNCHES))

    def describe(loop: Loop, *call: Any) -> Any:
        if not sources[loop]:
            results[loop] = loop.variant(call, sources[loop]).launch(*call)
        if all(sources.values()) or next(skipped, None) is None:
            raise _Described
        return results[loop]

    def stand_in(loop: Any) -> Loop:
        sources[loop], loop.launch, loop.update = (
            [],
            functools.partial(describe, loop),
            lambda given, old, new: new,
        )
        return cast(Loop, loop)

    results: dict[Loop, Any] = {}
    with contextlib.suppress(_Described):
        _launching(function, check_bounds, stand_in)(*arguments, **keywords)
    return "\n".join(text for texts in sources.values() for text in texts)


class _Described(BaseException):
    """Ends the function early. It passes through the user's `except Exception`."""


def _launching(
    function: FunctionType, check_bounds: bool, adapt: Callable[[Loop], Loop]
) -> Callable[..., Any]:
    """The function with its loops replaced. It shares the original's globals and closure variables."""
    host = host_for(function)
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    cells |= {loop_name(n): CellType(adapt(Loop(function, n, check_bounds))) for n in range(len(host.loops))}
    closure = tuple(cells[name] for name in host.code.co_freevars)
    launching = FunctionType(
        host.code, function.__globals__, function.__name__, function.__defaults__, closure
    )
    launching.__kwdefaults__ = function.__kwdefaults__
    return launching
