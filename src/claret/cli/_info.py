"""`claret info`."""

from __future__ import annotations

import json
from enum import Enum, Flag
from typing import Annotated, Any

import typer

from claret.cli._common import console, printable
from claret.errors import Error
from claret.runtime.base._pressure import format_bytes
from claret.runtime.base._version import Version
from claret.runtime.devices import _selection
from claret.runtime.devices._device import Device, Platform

_FORMAT = 1


def register(app: typer.Typer) -> None:
    @app.command()
    def info(
        selector: Annotated[
            str | None, typer.Argument(help="Only these devices: gpu, nvidia, 0:1...")
        ] = None,
        show_all: Annotated[bool, typer.Option("--all", help="Print every property.")] = False,
        as_json: Annotated[bool, typer.Option("--json", help="Print every property as JSON.")] = False,
    ) -> None:
        """List the OpenCL devices."""
        wanted = _selection.devices(selector)
        found, problems = _selection.listing()
        shown = {index: device for index, device in found.items() if device in wanted}
        try:
            default = _selection.device() if shown else None
        except Error as error:
            default, problems = None, [*problems, f"There is no default device. {str(error).splitlines()[0]}"]
        platforms = [
            one for one in _selection.platforms() if not selector or any(d.platform is one for d in wanted)
        ]
        if as_json:
            typer.echo(json.dumps(_document(platforms, shown, default), indent=2))
        elif show_all:
            _print_properties(platforms, shown)
        elif shown:
            _print_table(shown, default, problems)
        if not shown:
            raise _selection.no_device_error(
                f"No OpenCL device matches {selector!r}." if selector else "No OpenCL device was found."
            )


def _print_table(devices: dict[str, Device], default: Device | None, problems: list[str]) -> None:
    rows = [["", "Device", "Platform", "Type", "OpenCL", "Units", "Memory", "fp64"]]
    for index, device in devices.items():
        row = [
            f"{'*' if device is default else ' '} {index}",
            device.name,
            device.platform.name,
            "simulator" if device._kind.is_simulator else str(device.type).replace("DEFAULT|", ""),
            f"{device.version.major}.{device.version.minor}",
            str(device._get("max_compute_units", "?")),
            format_bytes(device._get("global_mem_size", 0)),
            "yes" if device.has_fp64 else "no",
        ]
        rows.append([_one_line(cell) for cell in row])
    # Plain columns, so that a narrow terminal or a pipe never cuts a name short.
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        console.print(line, style=None if number else "bold")
    notes = ["* is the default. CLARET_DEVICE takes an index or part of a name."] * (
        default in devices.values()
    )
    if notes or problems:
        console.print(printable("\n".join(["", *notes, *problems])))


def _print_properties(platforms: list[Platform], devices: dict[str, Device]) -> None:
    def section(title: str, properties: dict[str, Any]) -> None:
        console.print(_one_line(title), style="bold")
        lines = (_one_line(f"  {name:<52} {_text(value)}".rstrip()) for name, value in properties.items())
        console.print("\n".join(lines) + "\n")

    for platform in platforms:
        section(f"Platform {platform.name}", platform.properties())
        for index, device in devices.items():
            if device.platform is platform:
                section(f"Device {index}: {device.name}", device.properties())


def _document(
    platforms: list[Platform], devices: dict[str, Device], default: Device | None
) -> dict[str, Any]:
    return {
        "format": _FORMAT,
        "default": next((index for index, device in devices.items() if device is default), None),
        "platforms": [
            {
                "name": platform.name,
                "properties": _plain(platform.properties()),
                "devices": [
                    {"selector": index, "name": device.name, "properties": _plain(device.properties())}
                    for index, device in devices.items()
                    if device.platform is platform
                ],
            }
            for platform in platforms
        ],
    }


def _one_line(text: str) -> str:
    return printable(text).replace("\n", " ")


def _plain(value: Any) -> Any:
    """A property in JSON's types: flags and sets as lists of names, versions as text, bytes in hex."""
    match value:
        case Version():
            return str(value)
        case Platform() | Device():
            return value.name
        case Flag():
            return [member.name for member in value]
        case Enum():
            return value.name
        case bytes():
            return value.hex()
        case frozenset():
            return sorted(value)
        case tuple():
            return [_plain(item) for item in value]
        case dict():
            return {key: _plain(item) for key, item in value.items()}
    return value


def _text(value: Any) -> str:
    def joined(item: Any, separator: str) -> str:
        if isinstance(item, dict):
            return " ".join(f"{key}={part}" for key, part in item.items())
        return separator.join(joined(part, " ") for part in item) if isinstance(item, list) else str(item)

    return joined(_plain(value), ", ")
