"""Source text: decoding it however it was saved, and finding its directives.

Nothing here evaluates a condition or expands a macro. Only the driver knows its own macros.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# As in the compiler, a literal that is never closed ends with its line.
LITERAL = r""""(?:[^"\\\n]|\\[\s\S])*+"?|'(?:[^'\\\n]|\\[\s\S])*+'?"""
IDENTIFIER = r"\b[^\W\d]\w*"
_SPLICE = r"\\[ \t]*\n"
_COMMENT = rf"//(?:{_SPLICE}|[^\n])*+|/\*[\s\S]*?(?:\*/|\Z)"
# In Shift-JIS, Big5 and GBK a character's second byte can be that of a backslash. So in a line comment that is
# not UTF-8, a last backslash that follows a byte above ASCII is part of the text, and joins no lines.
_FALSE_SPLICE = rf"(//(?:.*(?<=[\0-\x7f]){_SPLICE})*(?=.*[\ud800-\udfff]).*[^\0-\x7f])\\(?=[ \t]*\n)"
_ODD_SPACE = "[\xa0\u2000-\u200b\u202f\u2060\u3000]"


class Directive(NamedTuple):
    """One preprocessor line."""

    name: str
    argument: str
    """What follows the name, without comments, on one line."""
    start: int
    argument_start: int
    end: int
    """The offset of the newline that ends it."""
    depth: int
    """How many `#if`s are open around it. An `#else` or `#endif` has the depth of its `#if`."""

    def nesting(self, brackets: int, at_ifs: dict[int, int]) -> int:
        """How many brackets are open after it. Each branch of an `#if` may open the same one."""
        if self.name.startswith("if"):
            at_ifs[self.depth] = brackets
        return at_ifs.get(self.depth, brackets) if self.name.startswith("el") else brackets


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or Latin-1, with or without a byte-order mark."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    sample = data[:4096]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 8 and min(even, odd) < max(even, odd) / 4:
        return data.decode("utf-16-le" if odd > even else "utf-16-be", "replace")
    # Byte by byte, because a file that two editors have saved can hold both encodings.
    return data.decode("utf-8", "surrogateescape")


def normalize(text: str) -> str:
    """The text with Unix line ends, and without the invisible characters that editors leave."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = re.sub(f"{_FALSE_SPLICE}|{_COMMENT}|{LITERAL}", lambda m: f"{m[1]}?" if m[1] else m[0], text)
        text = re.sub("[\ud800-\udfff]", lambda stray: chr(ord(stray[0]) & 0xFF), text.replace("\ufeff", ""))
        text = re.sub(f"({_COMMENT}|{LITERAL})|{_ODD_SPACE}", lambda match: match[1] or " ", text)
    # A driver would stop reading at a NUL.
    text = text.rstrip("\0\x1a").replace("\0", " ")
    return text if text.endswith("\n") else text + "\n"


def without_comments(text: str) -> str:
    """The text with spaces for comments and line splices: offsets stay, and a directive is one line."""

    def blank(match: re.Match[str]) -> str:
        return match[1].replace("\\\n", "  ") if match[1] else " " * len(match[0])

    return re.sub(f"({LITERAL})|{_COMMENT}|{_SPLICE}", blank, text)


def directives(code: str) -> Iterator[Directive]:
    """The directives of `code`, which `without_comments` has made."""
    depth = 0
    for match in re.finditer(r"(?m)^[^\S\n]*+#[^\S\n]*+(\w*)[^\S\n]*+(.*)", code):
        name = match[1]
        inside = name.startswith("el") or name == "endif"
        yield Directive(name, match[2].rstrip(), match.start(), match.start(2), match.end(), depth - inside)
        depth += name.startswith("if") - (name == "endif")


def macro_definition(directive: Directive) -> tuple[str, str] | None:
    """The name and the rest, parameters included, if the directive is a `#define`."""
    match = re.match(r"(\w+)(.*)", directive.argument) if directive.name == "define" else None
    return (match[1], match[2].strip()) if match else None


def identifiers(code: str) -> list[str]:
    """Every identifier of `code` outside its literals, in order."""
    return [word for word in re.findall(f"{LITERAL}|({IDENTIFIER})", code) if word]


def replace_spans(text: str, edits: list[tuple[int, int, str]]) -> str:
    """`text` with each (start, end, replacement) applied. Spans do not overlap."""
    pieces = []
    position = 0
    for start, end, replacement in sorted(edits):
        pieces += [text[position:start], replacement]
        position = end
    return "".join([*pieces, text[position:]])
