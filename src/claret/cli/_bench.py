"""`claret bench`: how fast a device launches, moves data and computes."""

from __future__ import annotations

import json
from typing import Annotated

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
from rich.table import Table

from claret.cli._common import console, error_console, printable
from claret.cli._measurements import MEASUREMENTS
from claret.runtime.devices import _selection
from claret.runtime.devices._device import Device

_JSON_VERSION = 1


def register(app: typer.Typer) -> None:
    app.command()(bench)


def bench(
    device: Annotated[str | None, typer.Option(help="A selector, such as gpu, nvidia or 0:1.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Measure a device's launch cost, bandwidths and arithmetic rate."""
    chosen = _selection.device(device)
    figures = _measure(chosen)
    if as_json:
        about = {"name": chosen.name, "platform": chosen.platform.name, "driver": chosen.driver_version}
        results = {each.key: {"value": figures[each.key], "unit": each.unit} for each in MEASUREMENTS}
        typer.echo(json.dumps({"version": _JSON_VERSION, "device": about, "results": results}, indent=2))
        return

    table = Table.grid(padding=(0, 2))
    for justify in ("left", "right", "left"):
        table.add_column(justify=justify)
    for key, title, unit, _ in MEASUREMENTS:
        value = figures[key]
        table.add_row(title, *(("-", "not supported") if value is None else (_rounded(value), unit)))
    console.print(printable(f"{chosen.name} ({chosen.platform.name}, driver {chosen.driver_version})\n"))
    console.print(table)


def _measure(device: Device) -> dict[str, float | None]:
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}")
    figures = {}
    # No drawing thread: it would take turns with the launches that are being timed.
    progress = Progress(
        *columns,
        console=error_console,
        transient=True,
        auto_refresh=False,
        disable=not error_console.is_terminal,
    )
    with device, progress:
        task = progress.add_task("", total=len(MEASUREMENTS))
        for done, measurement in enumerate(MEASUREMENTS):
            progress.update(task, completed=done, description=measurement.title, refresh=True)
            figures[measurement.key] = measurement.take(device)
    return figures


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
