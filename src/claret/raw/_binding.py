"""Makes the Python function for a C function, from its prototype and the names of its parameters."""

from __future__ import annotations

import ctypes
import inspect
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Any

from claret._registry import constants as c
from claret._registry.commands import COMMANDS
from claret._registry.types import HANDLES, SCALARS, STRUCTS
from claret.errors import Error, UnsupportedError, _from_code
from claret.loader._info import as_text, unpack_version
from claret.loader._prototypes import has_errcode
from claret.loader._quirks.loading import revised_prototype
from claret.loader._session import session
from claret.loader._signals import preserved_signals
from claret.loader._structs import struct_type
from claret.loader._table import FunctionTable
from claret.raw import _callbacks, _inputs, _outputs, _pending, _properties
from claret.raw._call import Call, Parameter
from claret.raw._handles import make_handle

Converter = Callable[[Call, Parameter, Any], object]

# Inputs that C does not declare const.
_INPUTS = {"mem_objects", "queues", "media_adapter_type", "surface", "svm_pointers"}
# Pointers to one element, although a count comes before them.
_SINGLE = {"event", "sync_point", "mutable_handle", "errcode_ret"}
_BUILDS = ("clBuildProgram", "clCompileProgram", "clLinkProgram")
_WAITS = ("clFinish", "clWaitForEvents", "clReleaseCommandQueue", "clReleaseContext")
_SVM_ADVICE = "It gives no reason: check device.svm_capabilities, the flags, the size and the alignment."
# Each converter may rely on the results of those before it. The first four settle the platform.
_ORDER: tuple[Converter, ...] = (
    _inputs.scalar,
    _inputs.handle,
    _inputs.handles,
    _properties.properties,
    _inputs.numbers,
    _inputs.text,
    _inputs.texts,
    _inputs.structure,
    _inputs.pointers,
    _inputs.untyped,
    _outputs.output,
    _outputs.answer,
    _callbacks.callback,
)
_SETTLING = _ORDER[:4]


def _converter(function: str, c_type: str, name: str, element: str) -> Converter:
    if c_type.endswith(")"):
        return _callbacks.callback
    if c_type in HANDLES:
        return _inputs.handle
    if not c_type.endswith("*"):
        return _inputs.untyped if SCALARS[c_type] == "c_void_p" else _inputs.scalar
    if "propert" in element and name != "old_properties":
        return _properties.properties
    if name == "param_value" and function.startswith("clGet"):
        return _outputs.answer
    if element.endswith("char*"):
        return _inputs.texts
    if element in ("char", "void*"):
        return _inputs.text if element == "char" else _inputs.pointers
    if element not in (*HANDLES, *SCALARS, *STRUCTS):
        return _inputs.untyped
    if not c_type.startswith("const") and name not in _INPUTS:
        return _outputs.output
    return (
        _inputs.handles
        if element in HANDLES
        else _inputs.structure
        if element in STRUCTS
        else _inputs.numbers
    )


def plan(function: str) -> list[tuple[Converter, Parameter]]:
    """How each parameter is converted, in the order in which to do it."""
    declared = COMMANDS[function][1]
    counts = [name for c_type, name in declared if name.startswith(("num_", "count")) and "*" not in c_type]
    count = counts[0] if function == "clCancelCommandsIMG" else None  # The one count that comes after.
    steps = []
    for index, (c_type, name) in enumerate(declared):
        count = name if name in counts else count
        element = c_type.removeprefix("const ").removesuffix("*")
        length: int | str = 1 if name in _SINGLE or name.startswith("num_") else count or 1
        if "_work_" in name:
            length = "work_dim"
        elif name.endswith(("origin", "region")):
            length = 2 if function == "clEnqueueGenerateMipmapIMG" else 3
        next_type, next_name = declared[index + 1] if index + 1 < len(declared) else ("", "")
        counter = next_name if next_type == "cl_uint*" and next_name.startswith("num_") else ""
        if name != "user_data" or (function.endswith("APPLE") and function.startswith("clLog")):
            parameter = Parameter(name, c_type, element, length, counter)
            steps.append((_converter(function, c_type, name, element), parameter))
    return sorted(steps, key=lambda step: (_ORDER.index(step[0]), bool(step[1].counter)))


def _table_without_handles(call: Call) -> FunctionTable:
    """The table for a call with no object: the loader's, or that of the first platform that fits."""
    tables = call.session.tables
    if call.function == "clCreateContextFromType":
        wanted, count = call.arguments["device_type"], ctypes.c_uint()
        fitting = [
            t
            for t in tables
            if not t.unchecked("clGetDeviceIDs")(t.platform, wanted, 0, None, ctypes.byref(count))
        ]
        tables = fitting or tables
    elif call.session.loader.address(call.function):
        return call.session.loader
    return next((table for table in tables if table.address(call.function)), call.session.loader)


def _refuse_old_prototype(call: Call) -> None:
    if not (revision := revised_prototype(call.function)):
        return
    extension, needed = revision
    for device in call.api.devices if call.api.version >= (3, 0) else ():
        answer = call.api.read("clGetDeviceInfo", device, c.CL_DEVICE_EXTENSIONS_WITH_VERSION)
        entry = struct_type("cl_name_version")
        for one in (entry * (len(answer) // ctypes.sizeof(entry))).from_buffer_copy(answer):
            if one.name.decode(errors="replace") == extension and unpack_version(one.version) < needed:
                have, want = (".".join(map(str, v)) for v in (unpack_version(one.version), needed))
                raise UnsupportedError(
                    f"{call.function} needs {extension} {want}. {call.api.name} has {have}, "
                    "in which its parameters are different.",
                    function=call.function,
                )


def _failure(call: Call, code: int, result: int | None) -> Error:
    error = _from_code(code, call.function)
    program = result if call.function == "clLinkProgram" else call.arguments.get("program")
    if call.function in _BUILDS and program:
        with suppress(Error):
            devices = memoryview(call.api.read("clGetProgramInfo", program, c.CL_PROGRAM_DEVICES)).cast("P")
            logs = (
                call.api.read("clGetProgramBuildInfo", program, one, c.CL_PROGRAM_BUILD_LOG)
                for one in devices
            )
            error.driver_message = "\n".join(dict.fromkeys(filter(None, map(as_text, logs)))) or None
        if call.function == "clLinkProgram":  # The caller never gets to see it.
            call.api.unchecked("clReleaseProgram")(program)
    return error


def _invoke(call: Call, steps: list[tuple[Converter, Parameter]], checked: bool) -> Any:
    name, arguments = call.function, call.arguments
    function = None
    for convert, parameter in steps:
        if function is None and convert not in _SETTLING:
            function = _find(call)
        arguments[parameter.name] = convert(call, parameter, call.given[parameter.name])
    function = function or _find(call)
    errcode = _outputs.error_code(call) if has_errcode(name) else None
    if call.lent:
        _pending.hold(call)
    takes_signals = name in _BUILDS or name.startswith(("clCreateContext", "clGetDeviceIDs"))
    with preserved_signals() if takes_signals else nullcontext():
        result = function(*(arguments[parameter] for parameter in call.given))
    result_type = COMMANDS[name][0]
    code = errcode.value if errcode is not None else result if result_type == "cl_int" else 0
    for step in call.afterwards:
        step(result, code)
    _pending.release_finished(thorough=name in _WAITS)
    if code and checked:
        raise _failure(call, code, result)
    if result_type in HANDLES:
        return make_handle(result_type, result, call.table)
    if checked and not result and name.startswith("clSVMAlloc"):
        raise _from_code(c.CL_MEM_OBJECT_ALLOCATION_FAILURE, name, advice=_SVM_ADVICE)
    return (result or 0) if result_type == "void*" else result


def _find(call: Call) -> Any:
    call.table = call.table or _table_without_handles(call)
    function = call.api.unchecked(call.function)
    _refuse_old_prototype(call)
    return function


def bind(name: str, *, checked: bool) -> Callable[..., Any]:
    result_type, declared, origins = COMMANDS[name]
    steps = plan(name)
    names = [parameter for _, parameter in declared]
    kind, required = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.empty
    signature = inspect.Signature(
        [inspect.Parameter(one, kind, default=None if one == "errcode_ret" else required) for one in names]
    )

    def function(*values: Any, **keywords: Any) -> Any:
        if keywords or len(values) != len(names):
            try:
                bound = signature.bind(*values, **keywords)
            except TypeError as error:
                raise TypeError(f"{name}{signature}: {error}") from None
            bound.apply_defaults()
            values = bound.args
        call = Call(name, dict(zip(names, values, strict=True)), session())
        try:
            return _invoke(call, steps, checked)
        finally:
            call.afterwards.clear()  # They refer to the call, and the cycle would hold on to the arguments.

    source = " or ".join(f"OpenCL {origin}" if "." in origin else origin for origin in origins)
    function.__doc__ = f"{result_type} {name}({', '.join(map(' '.join, declared))})\n\nFrom {source}."
    function.__name__ = function.__qualname__ = name
    function.__module__ = "claret.raw" if checked else "claret.raw.unchecked"
    vars(function)["__signature__"] = signature
    return function
