"""Messages that point at the user's line."""

from __future__ import annotations

import ast
import contextlib
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from claret.errors import TranslationError

TOO_DEEP = "this code is nested too deeply: split its longest expression into statements"


class Listing(NamedTuple):
    """The text of one function."""

    filename: str
    name: str
    first_line: int
    lines: Sequence[str]


class Place(NamedTuple):
    """A piece of a function's text."""

    listing: Listing
    node: Any
    caller: Place | None = None

    @property
    def line(self) -> str:
        return self.listing.lines[self.node.lineno - self.listing.first_line].rstrip()  # type: ignore[no-any-return]

    @property
    def code(self) -> str:
        return _printable(ast.unparse(self.node))

    def describe(self, problem: str) -> str:
        """The problem, and under it the line with carets, as in a traceback."""
        node, line = self.node, self.line
        # Columns count bytes of UTF-8.
        encoded = line.encode()
        before = encoded[: node.col_offset].decode().lstrip()
        marked = encoded[node.col_offset : node.end_col_offset if node.end_lineno == node.lineno else None]
        carets = " " * _width(before) + "^" * max(_width(marked.decode()), 1)
        lines = [problem, f"  {self._heading()}", f"    {_printable(line.lstrip())}", f"    {carets}"]
        caller = self.caller
        while caller is not None:
            lines.append(f"  Called from {caller._heading().removeprefix('File ')}")
            caller = caller.caller
        return "\n".join(lines)

    def error(self, problem: str) -> TranslationError:
        return TranslationError(self.describe(problem))

    def _heading(self) -> str:
        return _printable(f'File "{self.listing.filename}", line {self.node.lineno}, in {self.listing.name}')


@contextlib.contextmanager
def depth_limited(place: Place) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise place.error(TOO_DEEP) from None


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
