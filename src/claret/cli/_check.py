"""`claret check`: build source files, write typed stubs for them, or run a script on a simulator."""

from __future__ import annotations

import re
import warnings
from pathlib import Path
from typing import Annotated

import typer

from claret.cli._common import console, error_console, printable
from claret.errors import CompilerWarning, Error
from claret.programs._program import Program
from claret.programs.builds._build import Build
from claret.programs.launches._arguments import prototype
from claret.runtime.devices import _selection
from claret.runtime.devices._device import Device


def register(app: typer.Typer) -> None:
    app.command()(check)


def check(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE", help="Files to build, each by itself; with --run, the script's arguments."
        ),
    ] = None,
    devices: Annotated[
        list[str] | None,
        typer.Option("--device", "-d", metavar="SELECTOR", help="Where to build, or 'all'. May be repeated."),
    ] = None,
    defines: Annotated[
        list[str] | None, typer.Option("--define", "-D", metavar="NAME[=VALUE]", help="Define a macro.")
    ] = None,
    include_dirs: Annotated[
        list[Path] | None, typer.Option("--include-dir", "-I", help="Look for headers here too.")
    ] = None,
    options: Annotated[str, typer.Option(help="Options for the compiler.")] = "",
    stubs: Annotated[
        bool, typer.Option("--stubs", help="Write a typed module, NAME_cl.py for NAME.cl.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Where --stubs writes instead.")
    ] = None,
    run: Annotated[
        Path | None,
        typer.Option(
            metavar="SCRIPT",
            exists=True,
            dir_okay=False,
            help="Run a Python script on Oclgrind, and report out-of-bounds access and races.",
        ),
    ] = None,
) -> None:
    """Build OpenCL C files, and print their kernels or their errors. The status is 1 if any fails."""
    if run is not None:
        if devices or defines or include_dirs or options or stubs or output:
            raise typer.BadParameter("--run takes no other option; put the script's own after `--`")
        raise typer.Exit(_run(run, files or []))
    if not files:
        raise typer.BadParameter("name a FILE to build, or a SCRIPT with --run")
    if output is not None and (not stubs or len(files) > 1):
        raise typer.BadParameter("--output goes with --stubs and one FILE")
    chosen = _chosen(devices or [])
    macros: dict[str, object] = {
        name: value if equals else True
        for name, equals, value in (text.partition("=") for text in defines or ())
    }
    failed = False
    for path in map(Path, files):
        try:
            program = Program(path, defines=macros, options=options, include_dirs=include_dirs)
            builds = [_build(program, path, device) for device in chosen]
            if None in builds:
                failed = True
            elif stubs and builds[0] is not None:
                _write_stubs(program, builds[0], path, output)
        except (OSError, ValueError) as error:
            reason = f"{error.filename or path}: {error.strerror}" if isinstance(error, OSError) else error
            error_console.print(printable(f"error: {reason}"))
            failed = True
    raise typer.Exit(int(failed))


def _chosen(selectors: list[str]) -> list[Device]:
    if "all" in selectors:
        return _selection.devices() or [_selection.device()]
    return list(dict.fromkeys(map(_selection.device, selectors))) or [_selection.device()]


def _build(program: Program, path: Path, device: Device) -> Build | None:
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", CompilerWarning)
            build = program.build(device)
    except Error as error:
        error_console.print(printable(error))
        return None
    for warning in caught:
        error_console.print(printable(warning.message))
    names = build._kernel_names
    count = f"{len(names)} kernel{'' if len(names) == 1 else 's'}"
    console.print(printable(f"{path}: {count} on {device.name} ({device.platform.name})"))
    for name in names:
        console.print(printable(f"  {prototype(name, build._parameters(name))}"))
    return build


def _write_stubs(program: Program, build: Build, source: Path, output: Path | None) -> None:
    from claret.cli._stubs import FIRST_LINE, stub_module

    target = output or source.with_name(re.sub(r"\W|^(?=\d)", "_", source.stem) + "_cl.py")
    if target.is_file() and target.stat().st_size and not target.read_bytes().startswith(FIRST_LINE.encode()):
        raise ValueError(
            f"{target} exists and was not written by --stubs; move it, or choose another --output"
        )
    kernels = {name: build._parameters(name) for name in build._kernel_names}
    target.write_text(
        stub_module(source, target, program._origin.units[0].settings, kernels), encoding="utf-8"
    )
    console.print(printable(f"Wrote {target}"))


def _run(script: Path, arguments: list[str]) -> int:
    from claret.cli._simulation import simulate

    outcome = simulate(str(script), arguments, lambda line: typer.echo(line, err=True))
    for text, occurrences in outcome.findings:
        repeated = f"\n(and {occurrences - 1} more like it)" if occurrences > 1 else ""
        error_console.print(printable(text + repeated))
    if outcome.findings:
        verdict = f"Oclgrind found {len(outcome.findings)} fault{'s' if len(outcome.findings) > 1 else ''}"
    elif outcome.status == 0 and not outcome.built_anything:
        verdict = "nothing was checked, since it built no program from source"
    else:
        verdict = "Oclgrind found no out-of-bounds access and no race"
    ending = f", and the script failed with status {outcome.status}" if outcome.status else ""
    console.print(printable(f"{script}: {verdict}{ending}"))
    return int(bool(outcome.findings or outcome.status or not outcome.built_anything))
