"""`claret doctor`."""

from __future__ import annotations

import json
from typing import Annotated

import typer

from claret.cli._common import printable


def register(app: typer.Typer) -> None:
    @app.command()
    def doctor(
        as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
        timeout: Annotated[float, typer.Option(help="Seconds that a driver gets for each step.")] = 15.0,
    ) -> None:
        """Try every driver, and say what is wrong and how to cure it. Exits 0 if some device works."""
        from claret.doctor import diagnose

        report = diagnose(timeout=timeout)
        typer.echo(json.dumps(report.as_dict(), indent=2) if as_json else printable(report))
        raise typer.Exit(0 if report.ok else 1)
