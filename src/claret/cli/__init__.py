"""The `claret` command: parse, call the library, render."""

import io as _io
import sys as _sys

__all__ = ["main"]


def main() -> None:
    """Run the command line in `sys.argv`."""
    from claret import Error
    from claret.cli._app import app
    from claret.cli._common import error_console, printable

    # On Windows a pipe takes only the code page's characters, and a path may have others.
    if isinstance(_sys.stdout, _io.TextIOWrapper):
        _sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="claret")
    except (Error, ValueError, OSError, MemoryError) as error:
        error_console.print(printable(f"claret: {error}"))
        _sys.exit(1)
