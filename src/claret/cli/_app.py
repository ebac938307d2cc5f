"""The list of commands."""

from typing import Annotated

import typer

from claret import __version__
from claret.cli import _bench, _cache, _check, _demo, _doctor, _info

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (_info, _doctor, _check, _bench, _demo, _cache):
    command.register(app)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"claret {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """OpenCL for Python."""
