"""Output that is safe for a terminal, whatever a driver or a file put into it."""

from __future__ import annotations

import re

from rich.console import Console

# Control characters other than tab and newline, the marks that reorder text, and lone surrogates.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

# They take no markup, and leave long lines whole so that a path or a command can be copied.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
error_console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def printable(text: object) -> str:
    """The text without what a terminal would take as a command."""
    return _CONTROLS.sub("", str(text))
