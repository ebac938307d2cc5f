"""Reading a compiler's log, and showing it against the user's own files."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from claret.programs.source._kernel_names import SUFFIX, rename_kernels
from claret.programs.source._sources import SourceFile
from claret.runtime.base._tables import printable

_SEVERITY = r"(?:fatal )?(?P<severity>error|warning|note)"
_PLACE = r"(?P<label>.{1,4096}?):(?P<line>\d{1,9}):(?P<column>\d{1,9})"
_FORMATS = (
    rf"{_SEVERITY}: {_PLACE}(?: <Spelling=.*?>)?: (?P<message>.*)",  # PoCL
    rf"{_PLACE}: {_SEVERITY}: (?P<message>.*)",  # clang
)
_MAX_SHOWN = 20
_MAX_WIDTH = 160
_MAX_LOG_LINES = 40


class Diagnostic(NamedTuple):
    """One message of the compiler that names a place."""

    severity: str
    message: str
    label: str
    line: int
    column: int
    """Counted in bytes, from 1."""


def parse_log(log: str) -> list[Diagnostic]:
    """The located messages of a log, each once. Progress reports and excerpts are left out."""
    found: dict[Diagnostic, None] = {}
    for line in log.split("\n"):
        if ("error" not in line and "warning" not in line and "note" not in line) or re.match(r"\s", line):
            continue
        if match := next(filter(None, (re.match(pattern, line) for pattern in _FORMATS)), None):
            message = re.sub(rf"\b_cl_|{SUFFIX}\b", "", match["message"].rstrip())
            place = re.sub(r"@[0-9a-f]{16}$", "", match["label"]), int(match["line"]), int(match["column"])
            found[Diagnostic(match["severity"], message, *place)] = None
    return list(found)


def render(diagnostics: Sequence[Diagnostic], files: Sequence[SourceFile]) -> str:
    """Each message as `file:line:column: severity: text`, with the line and a caret."""
    by_label = {file.label: file for file in files}
    shown = [d for d in diagnostics if d.severity != "note" or d.label in by_label]
    if len(shown) > _MAX_SHOWN:
        shown = [d for d in shown if d.severity == "error"] or shown
    lines = [_render_one(diagnostic, by_label.get(diagnostic.label)) for diagnostic in shown[:_MAX_SHOWN]]
    if len(shown) > _MAX_SHOWN:
        lines.append(f"... and {len(shown) - _MAX_SHOWN} more in the log")
    return "\n".join(lines)


def render_log(log: str) -> str:
    """The end of a log that names no place, such as a linker's."""
    lines = [printable(line)[: 4 * _MAX_WIDTH] for line in log.splitlines() if line.strip()]
    return "\n".join(lines[-_MAX_LOG_LINES:])


def source_line(file: SourceFile, number: int) -> str | None:
    """Line `number` of the file, unless it has none or renumbers its own lines."""
    lines = file.text.split("\n", number)
    renumbered = re.search(r"(?m)^[ \t]*#[ \t]*(line\b|\d)", "\n".join(lines[: number - 1]))
    return lines[number - 1] if 0 < number <= len(lines) and not renumbered else None


def _render_one(diagnostic: Diagnostic, file: SourceFile | None) -> str:
    text = source_line(file, diagnostic.line) if file else None
    column, excerpt = diagnostic.column, ""
    if text is not None:
        seen = rename_kernels(text).encode()[: max(column - 1, 0)].decode("utf-8", "ignore")
        before = seen if text.startswith(seen) else seen.replace(SUFFIX, "", 1)
        column = len(before) + 1
        excerpt = _excerpt(diagnostic.line, text.expandtabs(4), len(before.expandtabs(4)))
    place = f"{file.path if file else diagnostic.label}:{diagnostic.line}:{column}"
    return printable(f"{place}: {diagnostic.severity}: {diagnostic.message[: 8 * _MAX_WIDTH]}") + excerpt


def _excerpt(number: int, text: str, caret: int) -> str:
    import unicodedata

    if len(text) > _MAX_WIDTH:
        start = max(caret - _MAX_WIDTH // 2, 0)
        text, caret = text[start : start + _MAX_WIDTH], caret - start
    width = sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text[:caret])
    return f"\n{number:>5} | {printable(text)}\n{'':>{max(len(str(number)), 5)}} | {' ' * width}^"
