"""Python functions as callbacks. As in C, they run on whichever thread the driver chooses."""

from __future__ import annotations

import atexit
import ctypes
import itertools
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from claret._native import core
from claret._registry import constants as c
from claret._registry.types import HANDLES
from claret.errors import ClaretWarning, Error
from claret.loader._prototypes import address_of, function_type
from claret.loader._table import FunctionTable
from claret.raw._call import Call, Parameter
from claret.raw._handles import address_in, make_handle
from claret.raw._inputs import address

_BUILD_FAILURES = (c.CL_BUILD_PROGRAM_FAILURE, c.CL_COMPILE_PROGRAM_FAILURE, c.CL_LINK_PROGRAM_FAILURE)

# Every callback begins with a pointer and ends with `user_data`.
_MIDDLE_PARAMETERS = {2: (), 3: (ctypes.c_int32,), 4: (ctypes.c_size_t, ctypes.c_size_t)}


class _Registration(NamedTuple):
    function: Callable[..., object]
    user_data: object
    table: FunctionTable
    signature: str
    repeats: bool = False


_tokens = itertools.count(1)
# The driver is given a token as `user_data`, which leads back to the Python function.
_registered: dict[int, _Registration] = {}
_foreign: dict[int, object] = {}


def keep_forever(thing: object) -> None:
    """Keep it even while the interpreter shuts down, when a driver's threads are still running."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(thing))


keep_forever((_registered, _foreign))


def _run(function: Callable[..., object], *arguments: object) -> None:
    try:
        function(*arguments)
    except BaseException as error:
        message = f"An OpenCL callback raised {type(error).__name__}: {error}"
        try:
            warnings.warn(message, ClaretWarning, stacklevel=1)
        except ClaretWarning:  # Warnings are errors here, but there is no caller to raise to.
            warnings.showwarning(message, ClaretWarning, __file__, 0)


def _enter(*values: Any) -> None:
    if not (registration := _registered.get(values[-1])):
        return
    arguments: list[Any] = []
    for c_type, value in zip(_c_types(registration.signature)[:-1], values, strict=False):
        if c_type in HANDLES:
            value = make_handle(c_type, value, registration.table)
        elif c_type == "const char*":
            value = ctypes.string_at(value).decode(errors="replace") if value else ""
        elif c_type == "void**":  # It follows its count.
            value = list((ctypes.c_void_p * arguments[-1]).from_address(value)) if value else []
        elif c_type == "cl_uint":  # It came in a wider register.
            value = ctypes.c_uint(value).value
        arguments.append(value)
    _run(registration.function, *arguments, registration.user_data)
    if not registration.repeats:
        _registered.pop(values[-1], None)


def _c_types(signature: str) -> list[str]:
    return signature.removeprefix("void(").removesuffix(")").split(",")


@cache
def _forwarder(count: int) -> int:
    """The C function that drivers are given for every callback with this many parameters."""
    thunk = function_type(None, ctypes.c_void_p, *_MIDDLE_PARAMETERS[count], ctypes.c_void_p)(_enter)
    keep_forever(thunk)
    atexit.register(_shut, count)
    address: int = core.set_forwarder(count, address_of(thunk))
    return address


def _shut(count: int) -> None:
    """Drivers call back even after the interpreter has gone, which would abort the process."""
    core.set_forwarder(count, 0)
    time.sleep(0.01)  # For a callback that is already past its forwarder, and waits for the GIL.


def keep_until_destroyed(table: FunctionTable, kind: str, handle: int, done: Callable[[], object]) -> None:
    """Keep `done`, and call it when a cl_mem or cl_context is gone. If the driver cannot tell, it stays."""
    token = next(_tokens)
    _registered[token] = _Registration(lambda *_: done(), None, table, f"void({kind},void*)")
    function = "clSetMemObjectDestructorCallback" if kind == "cl_mem" else "clSetContextDestructorCallback"
    with suppress(Error):
        getattr(table, function)(handle, _forwarder(2), token)


def callback(call: Call, parameter: Parameter, value: Any) -> int | None:
    """Also sets the function's `user_data`."""
    user_data = call.given.get("user_data")
    if value is None:
        call.arguments["user_data"] = None
        return None
    if isinstance(value, ctypes._CFuncPtr) or type(value) is int:  # type: ignore[attr-defined]
        if type(value) is int and value < 0x10000:
            raise call.wrong_type(parameter.name, "a function or None", value)
        call.arguments["user_data"] = address_in(user_data) or address(
            call, "user_data", user_data, writable=False
        )
        # Nothing tells when the driver is done with a C function.
        _foreign.update({id(value): value, id(user_data): user_data})
        return address_of(value)
    if not callable(value):
        raise call.wrong_type(parameter.name, "a function or None", value)
    if "user_data" not in call.given:  # A native kernel, which gets the address of its arguments.
        thunk = function_type(None, ctypes.c_void_p)(lambda arguments: _run(value, arguments))
        call.lent.append(thunk)
        return address_of(thunk)
    _register(call, value, user_data, parameter.c_type)
    return _forwarder(len(_c_types(parameter.c_type)))


def _register(call: Call, function: Callable[..., object], user_data: object, signature: str) -> None:
    token = call.arguments["user_data"] = next(_tokens)
    repeats = call.function.startswith("clCreateContext")
    _registered[token] = _Registration(function, user_data, call.api, signature, repeats)

    def settle(result: int | None, code: int) -> None:
        if code and code not in _BUILD_FAILURES:  # A driver may also call back after a failed build.
            _registered.pop(token, None)
        elif repeats and result:
            keep_until_destroyed(call.api, "cl_context", result, lambda: _registered.pop(token, None))

    call.afterwards.append(settle)
