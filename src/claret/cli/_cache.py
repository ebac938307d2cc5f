"""`claret cache`: see or empty the cache of built programs."""

from __future__ import annotations

import typer

from claret.cli._common import console, printable
from claret.programs.compiler import _cache
from claret.runtime.base._pressure import format_bytes


def register(app: typer.Typer) -> None:
    commands = typer.Typer(no_args_is_help=True, help="See or empty the cache of built programs.")
    commands.command()(info)
    commands.command()(clear)
    app.add_typer(commands, name="cache")


def info() -> None:
    """Show where the cache is, and how full."""
    limit = _cache.size_limit()
    console.print(f"Folder:  {printable(_cache.cache_directory())}")
    console.print(f"Holds:   {_amount(_cache.entries())}")
    console.print(f"Limit:   {format_bytes(limit) if limit else '0, which turns the cache off'}")


def clear() -> None:
    """Delete every built program. Tuning results stay."""
    console.print(f"Deleted {_amount(_cache.clear())} from {printable(_cache.cache_directory())}")


def _amount(entries: list[_cache.Entry]) -> str:
    noun = "program" if len(entries) == 1 else "programs"
    return f"{len(entries)} {noun}, {format_bytes(sum(entry.size for entry in entries))}"
