"""CLARET_TRACE: a line in the log `claret.trace` for every call. Only imported when that is on."""

from __future__ import annotations

import ctypes
import logging
import sys
from collections.abc import Callable
from typing import Any

from claret._registry.commands import COMMANDS
from claret._registry.types import SCALARS
from claret.errors import _code_name
from claret.loader._names import describe
from claret.loader._prototypes import address_of, has_errcode, plain_type, prototype

_logger = logging.getLogger("claret.trace")
if _logger.level == logging.NOTSET:
    _logger.setLevel(logging.DEBUG)
_TEXT_LIMIT = 200


def _pointer(value: Any) -> int:
    while hasattr(value, "_as_parameter_"):
        value = value._as_parameter_
    return address_of(value)


def _argument(c_type: str, name: str, value: Any, work_dim: int) -> str:
    if plain_type(c_type) is not ctypes.c_void_p:
        return describe(c_type, getattr(value, "value", value)) if c_type in SCALARS else str(value)
    if not (address := _pointer(value)):
        return "NULL"
    if c_type == "const char*":
        return repr(ctypes.string_at(address)[:_TEXT_LIMIT].decode(errors="replace"))
    if c_type == "const size_t*" and "_work_" in name and 0 < work_dim <= 3:
        return str(list((ctypes.c_size_t * work_dim).from_address(address)))
    return hex(address)


def _outcome(name: str, arguments: tuple[Any, ...], result: int | None) -> str:
    def status(code: int) -> str:
        return _code_name(code) if code else "CL_SUCCESS"

    result_type = COMMANDS[name][0]
    if result_type == "cl_int":
        return status(result or 0)
    text = "void" if result_type == "void" else hex(result) if result else "NULL"
    if has_errcode(name) and (errcode := _pointer(arguments[-1])):
        text += f", {status(ctypes.c_int.from_address(errcode).value)}"
    return text


def _log(name: str, arguments: tuple[Any, ...], result: int | None) -> None:
    given = list(zip(COMMANDS[name][1], arguments, strict=True))
    work_dim = next((value for (_, parameter), value in given if parameter == "work_dim"), 0)
    shown = ", ".join(
        f"{parameter}={_argument(c_type, parameter, value, work_dim)}" for (c_type, parameter), value in given
    )
    line = f"{name}({shown}) -> {_outcome(name, arguments, result)}"
    if _logger.hasHandlers():
        _logger.debug("%s", line)
    elif sys.stderr:
        # Whoever sets the variable wants to see the calls, also in a program that never set up logging.
        logging.StreamHandler().handle(logging.makeLogRecord({"msg": line, "levelno": logging.DEBUG}))


def traced(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, logging each call when it returns."""
    is_finalizing = sys.is_finalizing

    def call(*arguments: Any) -> Any:
        result = function(*arguments)
        if not is_finalizing():
            _log(name, arguments, result)
        return result

    return call


def thunk(name: str, function: Callable[..., Any]) -> int:
    """The address of a C function that calls `function`."""
    callback = prototype(name)(function)
    # Handles are released through it until the interpreter's very end, so it is never freed.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(callback))
    return address_of(callback)
