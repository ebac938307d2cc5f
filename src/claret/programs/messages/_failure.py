"""The `BuildError` that the user sees: their file and line, the settings in force, and the likely cause."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from claret._registry import constants as c
from claret.errors import BuildError
from claret.programs.messages._diagnostics import Diagnostic, parse_log, render, render_log, source_line
from claret.programs.messages._hints import Conditions, undefined_macro_advice
from claret.programs.source._settings import Settings
from claret.programs.source._sources import Unit
from claret.programs.source._text import identifiers, without_comments
from claret.runtime.base._pressure import format_bytes
from claret.runtime.devices._device import Device

_BAD_OPTIONS = (c.CL_INVALID_BUILD_OPTIONS, c.CL_INVALID_COMPILER_OPTIONS, c.CL_INVALID_LINKER_OPTIONS)
_UNDEFINED_FUNCTION = (
    r'Symbols not found: \[ |(?:Cannot find|external) symbol |external reference to "|extern function \''
)
_CPP = (
    r"\b(template\s*<|namespace\s+\w|class\s+\w+\s*[{:]|using\s+\w+\s*=|constexpr\s|static_cast\s*<)|\w::\w"
)
_OPENCL_C_2 = (
    r"\b(work_group_(all|any|barrier|broadcast|reduce|scan)\w*|(get_)?sub_group_\w+|memory_(order|scope)\w*"
    r"|atomic_(u?int|u?long|float|double|flag|init|load|store|exchange|compare_exchange|fetch|work_item)\w*"
    r"|get_(global|local)_linear_id|get_enqueued_local_size|to_(global|local|private)|ctz|(__)?read_write"
    r"|enqueue_kernel|get_default_queue|queue_t|ndrange_t|(read|write)_pipe|__generic)\b"
    r"|'(generic|pipe)'|OpenCL (C )?(version )?(1\.\d does not|2\.0)|must reside in constant address space"
    r"|changes address space of pointer"
)
_MAX_VALUE = 80


def explained(
    rejection: BuildError, device: Device, name: str, units: Sequence[Unit], options: Sequence[str] = ()
) -> BuildError:
    """The compiler's `rejection` of the program `name`, made readable."""
    unit = units[0] if len(units) == 1 else None
    diagnostics = parse_log(rejection.log)
    located = any(diagnostic.severity == "error" for diagnostic in diagnostics)
    report = render(diagnostics, unit.files if unit else ()) if located else render_log(rejection.log)
    settings = unit.settings if unit else Settings({}, {}, tuple(options), (), {})
    lines = [f"{name} does not build for {device.name}", report, *_in_force(settings)]
    unlinked = [] if located else _undefined_functions(rejection, units)
    advice = dict.fromkeys(filter(None, [*unlinked, *_advice(rejection, diagnostics, device, unit)]))
    return BuildError(
        "\n".join(filter(None, lines)),
        log=rejection.log,
        code=rejection.code,
        function=rejection.function,
        device=device.name,
        advice="\n".join(advice) or None,
    )


def missing_headers(log: str) -> list[tuple[str, str]]:
    """The label of the includer and the name, for each header that the compiler did not find."""
    matches = ((d.label, re.match(r"'(.+)' file not found", d.message)) for d in parse_log(log))
    return [(label, match[1]) for label, match in matches if match]


def _in_force(settings: Settings) -> Iterator[str]:
    def short(value: object) -> str:
        text = render_log(str(value))
        return text if len(text) <= _MAX_VALUE else f"{text[:_MAX_VALUE]}..."

    defines = [
        f"{name} undefined" if value is None else f"{name}={short(value)}"
        for name, value in settings.defines.items()
    ]
    yield f"options: {render_log(' '.join(settings.options)) or 'none'}"
    yield f"defines: {', '.join(defines) or 'none'}"
    if settings.types:
        yield "types: " + ", ".join(f"{name}={short(dtype)}" for name, dtype in settings.types.items())


def _advice(
    rejection: BuildError, diagnostics: list[Diagnostic], device: Device, unit: Unit | None
) -> Iterator[str]:
    if rejection.code in _BAD_OPTIONS:
        yield "The driver does not accept one of the options."
    if rejection.code == c.CL_OUT_OF_RESOURCES:
        yield (
            f"A kernel may declare more local memory than the device's {format_bytes(device.local_mem_size)}, or "
            "more private memory than it can have. Otherwise the device's memory is full."
        )
    if unit is None:
        return
    for label, header in missing_headers(rejection.log):
        homes = [file.folder for file in unit.files if file.label == label and file.folder]
        if found := next(
            filter(None, (_in_other_case(folder, header) for folder in (*homes, *unit.folders))), None
        ):
            yield f"{header!r} differs in letter case from {found!r}. On this system, case matters."
            continue
        folders = render_log(", ".join(unit.folders))
        yield f"{header!r} is not beside its includer or in: {folders}. Add its folder to include_dirs=."
    conditions = Conditions(unit)
    files = {file.label: file for file in unit.files}
    for diagnostic in [d for d in diagnostics if d.severity == "error"][:5]:
        file = files.get(diagnostic.label)
        line = without_comments((file and source_line(file, diagnostic.line)) or "")
        is_directive = re.match(r"\s*#\s*error", line)
        if is_directive:
            yield undefined_macro_advice(
                "This #error", conditions.behind_line(diagnostic.label, diagnostic.line)
            )
        yield _missing_standard(f"{diagnostic.message}\n{line}", unit.settings.options)
        yield _missing_precision(f"{diagnostic.message}\n{line if is_directive else ''}", device)
        if unknown := re.search(r"(?:undeclared identifier|unknown type name) '(\w+)'", diagnostic.message):
            yield _unknown_name(unknown[1], conditions)
        elif not is_directive and re.search(r"\btypes?\b|ambiguous|no matching", diagnostic.message):
            yield undefined_macro_advice(
                "A type here", conditions.behind_names(identifiers(diagnostic.message))
            )
    if not diagnostics:
        yield _missing_precision(rejection.log, device)


def _undefined_functions(rejection: BuildError, units: Sequence[Unit]) -> Iterator[str]:
    """What a linker's failure may be about. Not every linker says."""
    names = re.findall(rf"(?:{_UNDEFINED_FUNCTION})(\w+)", rejection.log)
    if not names and rejection.function in ("clLinkProgram", "clCreateKernel"):
        declared = {name for unit in units for name in unit.function_names(defined=False)}
        names = sorted(declared.difference(*(unit.function_names(defined=True) for unit in units)))
    for name in list(dict.fromkeys(names))[:5]:
        # NVIDIA's compiler only warns of a function that the chosen standard lacks, and fails at the link.
        yield (
            _missing_standard(name, [option for unit in units for option in unit.settings.options])
            or f"The function {name} is declared, but no source of the program defines it."
        )


def _unknown_name(name: str, conditions: Conditions) -> str:
    if macros := conditions.behind_absence(name):
        return undefined_macro_advice(f"The definition of {name}", macros)
    if len(name) > 1 and name.isupper():
        return f'If {name} is meant to come from the host, pass Program(..., defines={{"{name}": value}}).'
    return ""


def _in_other_case(folder: str, header: str) -> str | None:
    """The file that a system which ignores letter case would have found."""
    for part in re.split(r"[/\\]+", header):
        try:
            names = [name for name in os.listdir(folder) if name.casefold() == part.casefold()]
        except OSError:
            return None
        folder = os.path.join(folder, min(names) if names and part not in names else part or os.sep)
    return folder if os.path.isfile(folder) else None


def _missing_standard(text: str, options: Sequence[str]) -> str:
    chosen = " ".join(options).lower()
    if "-cl-std=clc++" not in chosen and re.search(_CPP, text):
        return 'This looks like C++ for OpenCL, which needs options="-cl-std=CLC++".'
    if not re.search(r"-cl-std=cl[23c]", chosen) and re.search(_OPENCL_C_2, text):
        return (
            "This seems to need OpenCL C 2.0 or later, and a driver compiles 1.2 unless it is told otherwise: "
            'try options="-cl-std=CL2.0" or "-cl-std=CL3.0".'
        )
    return ""


def _missing_precision(message: str, device: Device) -> str:
    if not device.has_fp64 and re.search(r"(?i)\bdouble\d*\b|fp64|float64", message):
        return (
            f"{device.name} has no double precision (cl_khr_fp64). Use float, or a device with has_fp64: "
            "cl.devices(where=lambda d: d.has_fp64)."
        )
    if re.search(r"(?i)\bhalf\d*\b|fp16", message):
        if not device.has_fp16:
            return (
                f"{device.name} has no half precision arithmetic (cl_khr_fp16). "
                "Compute in float, and reach half data with vload_half and vstore_half."
            )
        if "cl_khr_fp16" in message or "is not allowed" in message:
            return "Arithmetic on half needs `#pragma OPENCL EXTENSION cl_khr_fp16 : enable` first."
    return ""
