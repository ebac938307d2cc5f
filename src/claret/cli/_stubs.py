"""A typed Python module for a program, so that a type checker sees each kernel's parameters."""

from __future__ import annotations

import keyword
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from claret.programs.source._settings import Settings
from claret.programs.types._signature import CType, Parameter

FIRST_LINE = "# Written by `claret check --stubs`. Run that again, rather than edit this file."
_HEAD = '''\
"""Typed kernels. Importing them builds nothing."""

from __future__ import annotations

import builtins as _b
import pathlib as _pathlib
import typing as _t

import claret as _cl

if _t.TYPE_CHECKING:
    import numpy as _np
    import numpy.typing as _npt

    from claret.array import Array as _Array

    _Memory: _t.TypeAlias = _cl.Buffer | _cl.SVM | _Array | None
    _Scalar: _t.TypeAlias = _np.bool_ | _np.ndarray[_b.tuple[()], _t.Any] | _Array
    _Integer: _t.TypeAlias = _b.int | _np.integer[_t.Any] | _Scalar
    _Real: _t.TypeAlias = _b.float | _np.floating[_t.Any] | _Integer
    _Fields: _t.TypeAlias = _b.tuple[_t.Any, ...] | _t.Mapping[_b.str, _t.Any]
    _Record: _t.TypeAlias = _np.void | _npt.NDArray[_np.void] | _Fields
    _Sizes: _t.TypeAlias = _t.SupportsIndex | _t.Sequence[_t.SupportsIndex]
'''
_KERNEL = """
    class _{name}_Launch(_t.Protocol):
        def __call__(
            _launch,
            /,{parameters}
        ) -> _cl.Event: ...

    class _{name}_Kernel(_cl.Kernel):
        def over(  # type: ignore[override, unused-ignore]
            self,
            grid: _Sizes,
            *,
            local: _Sizes | None = None,
            offset: _Sizes | None = None,
            pad: _b.bool = False,
            queue: _cl.Queue | None = None,
            after: _cl.Event | _t.Iterable[_cl.Event] | None = None,
        ) -> _{name}_Launch: ...
"""
_OBJECTS = {"local": "_cl.Local", "image": "_cl.Image", "sampler": "_cl.Sampler"}


def stub_module(
    source: Path, target: Path, settings: Settings, kernels: Mapping[str, Sequence[Parameter]]
) -> str:
    """The text of the module `target`, which has `program` and a name for each kernel of `source`."""
    kernels = {name: parameters for name, parameters in kernels.items() if name.isidentifier()}
    lines = [FIRST_LINE, _HEAD + "".join(_classes(name, parameters) for name, parameters in kernels.items())]
    arguments = [_path(source, target)]
    if settings.defines:
        arguments.append(f"defines={settings.defines!r}")
    if settings.options:
        arguments.append(f"options={list(settings.options)!r}")
    if settings.include_dirs:
        arguments.append(
            f"include_dirs=[{', '.join(_path(folder, target) for folder in settings.include_dirs)}]"
        )
    lines += ["", "_folder = _pathlib.Path(__file__).parent", "program = _cl.Program("]
    lines += [*(f"    {argument}," for argument in arguments), ")", ""]
    taken = {*kernels, "program"}
    for name in kernels:
        variable = _unused(name, taken) if name == "program" or keyword.iskeyword(name) else name
        lines.append(f'{variable} = _t.cast("_{name}_Kernel", program["{name}"])')
    return "\n".join(lines) + "\n"


def _path(path: str | Path, module: Path) -> str:
    try:
        text = os.path.relpath(path, module.parent)
    except ValueError:  # It is on another drive.
        text = os.path.abspath(path)
    return f"_folder / {Path(text).as_posix()!r}"


def _unused(name: str, taken: set[str]) -> str:
    while name in taken or keyword.iskeyword(name):
        name += "_"
    return name


def _classes(name: str, parameters: Sequence[Parameter]) -> str:
    taken = {parameter.name for parameter in parameters}
    lines = []
    for position, parameter in enumerate(parameters):
        spelling = _unused(parameter.name, taken) if keyword.iskeyword(parameter.name) else parameter.name
        lines.append(
            f"{spelling if spelling.isidentifier() else f'arg{position}'}: {_annotation(parameter)},"
        )
    return _KERNEL.format(name=name, parameters="".join(f"\n            {line}" for line in lines))


def _annotation(parameter: Parameter) -> str:
    ctype = parameter.type
    if parameter.kind in ("global", "constant"):
        return f"_Memory | {_host_memory(ctype)}"
    if parameter.kind != "value" or ctype.dtype is None:
        return _OBJECTS.get(parameter.kind, "_t.Any")
    if ctype.kind == "struct":
        return "_Record"
    number = "_Real" if ctype.dtype.kind == "f" else "_Integer"
    return number if ctype.width == 1 else f"_t.Sequence[{number}] | _npt.NDArray[_t.Any]"


def _host_memory(ctype: CType) -> str:
    dtype = ctype.dtype
    if dtype is None:
        return "_npt.NDArray[_t.Any] | _b.bytes | _b.bytearray"
    if ctype.kind == "struct":
        return "_npt.NDArray[_np.void]"
    if dtype.itemsize == 1:
        return "_npt.NDArray[_np.int8 | _np.uint8 | _np.bool_ | _np.bytes_] | _b.bytes | _b.bytearray"
    complex_too = dtype.kind == "f" and ctype.width == 2 and dtype.itemsize > 2
    return f"_npt.NDArray[_np.{dtype.name}{f' | _np.complex{16 * dtype.itemsize}' if complex_too else ''}]"
