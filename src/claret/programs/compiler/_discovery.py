"""Asking the driver which kernels a program has, and what they take."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from claret import errors
from claret._native.core import Handle
from claret._registry import constants as c
from claret.programs.compiler._compiler import Compiler
from claret.programs.source._kernel_names import authors_name, rename_kernels, with_a_parameter_each
from claret.programs.source._outline import outline
from claret.programs.source._sources import Unit
from claret.programs.types._builtin_types import QUALIFIERS, builtin_type
from claret.programs.types._signature import CType, Parameter
from claret.programs.types._typedefs import declared_type

_POINTER_KINDS: dict[int, Any] = {
    c.CL_KERNEL_ARG_ADDRESS_GLOBAL: "global",
    c.CL_KERNEL_ARG_ADDRESS_CONSTANT: "constant",
    c.CL_KERNEL_ARG_ADDRESS_LOCAL: "local",
}
_OPAQUE_KINDS: dict[str, Any] = {"sampler_t": "sampler", "queue_t": "queue"}
_NO_INFORMATION = (c.CL_KERNEL_ARG_INFO_NOT_AVAILABLE, c.CL_INVALID_VALUE, c.CL_INVALID_OPERATION)
_ATTEMPTS = 2
_EXTENT = r"\[(\d+)\]"


class Signature(NamedTuple):
    """One kernel."""

    symbol: str
    """The name that the driver knows it by."""
    parameters: tuple[Parameter, ...]


class Description(NamedTuple):
    """What is known of a built program. It is stored with the binary."""

    kernels: dict[str, Signature]
    types: dict[str, CType]
    """The source's own types that the compiler has been asked about."""
    final: bool = True
    """False if a failure of the driver left types unresolved, so that it is not worth keeping."""


def describe(compiler: Compiler, program: Handle, units: Sequence[Unit] = ()) -> Description:
    """The program's signatures. Typedefs and structs are resolved where there is source to compile."""
    kernels = _signatures(compiler, program)
    types: dict[str, CType] = {}
    final = True
    for unit, names in _kernels_by_unit(list(kernels), units):
        # Nothing that goes wrong in here may keep a kernel from running.
        for _ in range(_ATTEMPTS):
            with suppress(errors.Error, OSError):
                kernels |= _refined(compiler, unit, {name: kernels[name] for name in names}, types)
                break
        else:
            final = False
    return Description(kernels, types, final)


def _refined(
    compiler: Compiler, unit: Unit, kernels: dict[str, Signature], types: dict[str, CType]
) -> dict[str, Signature]:
    """The signatures of the unit's `kernels` with their types resolved, which are added to `types`."""
    if any(p.kind == "unknown" for kernel in kernels.values() for p in kernel.parameters):
        kernels = _from_prototypes(compiler, unit, kernels)
    parameters = [parameter for kernel in kernels.values() for parameter in kernel.parameters]
    wanted = {_element_name(p.type.name) for p in parameters if _needs_resolving(p)}
    if not wanted:
        return kernels
    samplers = _sampler_names(unit)
    found = resolve(compiler, unit, sorted(wanted - samplers), expanded=True)
    types.update(found)
    return {
        name: Signature(symbol, tuple(_resolved(p, found, samplers) for p in parameters))
        for name, (symbol, parameters) in kernels.items()
    }


def _from_prototypes(compiler: Compiler, unit: Unit, kernels: dict[str, Signature]) -> dict[str, Signature]:
    """A linker may drop what the compiler knew, and one driver cannot always be asked.

    With empty functions, the unit builds without a linker.
    """
    macros = unit.macros()
    renamed = unit.rewritten(lambda text: rename_kernels(text, macros))
    empty = renamed.rewritten(lambda text: with_a_parameter_each(outline(text).without_bodies()))
    try:
        program, _ = compiler.compile(empty)
    except errors.BuildError:
        return kernels
    found = _signatures(compiler, program)
    return {
        name: Signature(known.symbol, known.parameters and found.get(name, known).parameters)
        for name, known in kernels.items()
    }


def resolve(
    compiler: Compiler, unit: Unit, names: Sequence[str], *, expanded: bool = False
) -> dict[str, CType]:
    """Those of the unit's types called `names` that can be worked out.

    Names that a driver reports are already `expanded`: a macro of that name came later, and does not count.
    """
    declared = unit.settings.types
    known = {
        name: found for name in names if name in declared and (found := declared_type(name, declared[name]))
    }
    if rest := [name for name in names if name not in known]:
        from claret.programs.compiler._probe import probe_types

        known.update(probe_types(compiler, unit, rest, expanded))
    return known


def _signatures(compiler: Compiler, program: Handle) -> dict[str, Signature]:
    signatures = {}
    for symbol in compiler.kernel_symbols(program):
        kernel = compiler.create_kernel(program, symbol)
        count = compiler.query("clGetKernelInfo", kernel, name=c.CL_KERNEL_NUM_ARGS)
        parameters = tuple(_parameter(compiler, kernel, index) for index in range(count))
        signatures[authors_name(symbol)] = Signature(symbol, parameters)
    return signatures


def _parameter(compiler: Compiler, kernel: Handle, index: int) -> Parameter:
    def ask(name: int) -> Any:
        return compiler.query("clGetKernelArgInfo", kernel, index, name=name)

    try:
        name = authors_name(ask(c.CL_KERNEL_ARG_NAME) or f"arg{index}")
        spelling = ask(c.CL_KERNEL_ARG_TYPE_NAME) or ""
        space = ask(c.CL_KERNEL_ARG_ADDRESS_QUALIFIER)
        access = ask(c.CL_KERNEL_ARG_ACCESS_QUALIFIER)
        qualifiers = ask(c.CL_KERNEL_ARG_TYPE_QUALIFIER)
    except errors.Error as error:
        if error.code not in _NO_INFORMATION and not isinstance(error, errors.UnsupportedError):
            raise
        return Parameter(f"arg{index}", "unknown", CType("", "unknown"), True)

    spelling = " ".join(word for word in spelling.strip().removesuffix("*").split() if word not in QUALIFIERS)
    ctype = builtin_type(_element_name(spelling), compiler.device.address_bits)
    ctype = _array_of(ctype, spelling) if ctype else CType(spelling, "unknown")
    if qualifiers & c.CL_KERNEL_ARG_TYPE_PIPE:
        return Parameter(name, "pipe", ctype, access != c.CL_KERNEL_ARG_ACCESS_READ_ONLY)
    if spelling in _OPAQUE_KINDS:
        return Parameter(name, _OPAQUE_KINDS[spelling], ctype)
    has_access = access in (
        c.CL_KERNEL_ARG_ACCESS_READ_ONLY,
        c.CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
        c.CL_KERNEL_ARG_ACCESS_READ_WRITE,
    )
    if re.fullmatch(r"image\dd\w*_t", spelling) or (has_access and ctype.kind == "unknown"):
        return Parameter(name, "image", ctype, access != c.CL_KERNEL_ARG_ACCESS_READ_ONLY)
    if space in _POINTER_KINDS:
        const = qualifiers & c.CL_KERNEL_ARG_TYPE_CONST or space == c.CL_KERNEL_ARG_ADDRESS_CONSTANT
        return Parameter(name, _POINTER_KINDS[space], ctype, not const)
    return Parameter(name, "value", ctype) if spelling else Parameter(name, "unknown", ctype, True)


def _element_name(spelling: str) -> str:
    return re.sub(_EXTENT, "", spelling).strip()


def _array_of(element: CType, spelling: str) -> CType:
    count = math.prod(map(int, re.findall(_EXTENT, spelling)))
    return element._replace(name=spelling, size=element.size * count)


def _needs_resolving(parameter: Parameter) -> bool:
    return (
        parameter.type.kind == "unknown"
        and parameter.kind in ("value", "global", "constant", "local")
        and bool(re.fullmatch(r"((struct|union|enum) )?\w+", _element_name(parameter.type.name)))
    )


def _resolved(parameter: Parameter, types: dict[str, CType], samplers: set[str]) -> Parameter:
    name = parameter.type.name
    if name in samplers:
        return parameter._replace(kind="sampler")
    if _needs_resolving(parameter) and (element := types.get(_element_name(name))):
        return parameter._replace(type=_array_of(element, name))
    return parameter


def _sampler_names(unit: Unit) -> set[str]:
    """Typedefs of `sampler_t`, which a probe cannot even point to."""
    pattern = r"typedef\s+(?:const\s+)?sampler_t\s+(\w+)"
    return {name for file in unit.files for name in re.findall(pattern, file.text)}


def _kernels_by_unit(names: list[str], units: Sequence[Unit]) -> list[tuple[Unit, list[str]]]:
    """Which unit defines each kernel, since two units may use one name for different types."""
    if len(units) <= 1:
        return [(unit, names) for unit in units]
    defined = [unit.function_names(defined=True) for unit in units]
    found: list[list[str]] = [[] for _ in units]
    for name in names:
        owners = [index for index, functions in enumerate(defined) if name in functions]
        # A macro may have defined it. Then it is in the only unit that has its name at all.
        owners = owners or [
            i for i, unit in enumerate(units) if any(name in file.text for file in unit.files)
        ]
        if len(owners) == 1:
            found[owners[0]].append(name)
    return list(zip(units, found, strict=True))
