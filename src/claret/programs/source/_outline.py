"""Splitting a file into its top-level declarations, with every branch of an `#if` left in."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from claret.programs.source._sources import Unit
from claret.programs.source._text import IDENTIFIER, LITERAL, directives, replace_spans, without_comments

CONDITIONALS = ("if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif")
_DIRECTIVE = r"^[^\S\n]*+#.*"
_MARKS = rf'(?m){_DIRECTIVE}|extern\s*"C"\s*\{{|{LITERAL}|[{{}};]'


class Declaration(NamedTuple):
    """A span of the file: up to a `;`, or to the end of a function."""

    start: int
    end: int
    body: int | None
    """Where the `{` of a function or an initializer stands; the body's `}` is the span's last character."""


def without_directives(code: str) -> str:
    """`code` with spaces for its directives."""
    return re.sub(f"(?m){_DIRECTIVE}", lambda match: " " * len(match[0]), code)


def live_code(text: str) -> str:
    """The text with spaces for its comments, and for the prose and old code that people keep in `#if 0`."""
    code = without_comments(text)
    edits = []
    start = depth = 0
    for directive in directives(code):
        if not depth:
            start, depth = directive.end, int((directive.name, directive.argument) == ("if", "0"))
        elif directive.name.startswith("if"):
            depth += 1
        elif directive.name == "endif" or (depth == 1 and directive.name in CONDITIONALS):
            depth -= 1
            if not depth:
                edits.append((start, directive.start, "\n".rjust(directive.start - start)))
    return replace_spans(code, edits)


def declarations(code: str) -> Iterator[Declaration]:
    """The declarations of `code`, which `live_code` has made."""
    start = depth = 0
    body: int | None = None
    depths_at_if: list[int] = []
    for match in re.finditer(_MARKS, code):
        mark = match[0].lstrip()
        if mark[0] == "#":
            # Each branch may open the same brace.
            name = mark[1:].lstrip()
            if name.startswith("if"):
                depths_at_if.append(depth)
            elif depths_at_if and name.startswith("el"):
                depth = depths_at_if[-1]
            elif depths_at_if and name.startswith("endif"):
                depths_at_if.pop()
        elif mark == "{":
            if depth == 0 and body is None and _opens_body(code[start : match.start()]):
                body = match.start()
            depth += 1
        elif mark == "}" and depth:
            depth -= 1
            if depth == 0 and body is not None:
                yield Declaration(start, match.end(), body)
                start, body = match.end(), None
        elif depth == 0 and mark[0] not in "\"'":
            if mark == ";":
                yield Declaration(start, match.end(), None)
            start, body = match.end(), None


def _opens_body(head: str) -> bool:
    head = without_attributes(without_directives(head)).rstrip()
    return head.endswith((")", "=")) and not re.search(r"\b(struct|union|enum)\s+\w+\s*\([^()]*\)$", head)


def type_declarations(code: str) -> Iterator[tuple[int, str]]:
    """The offset and text of each typedef, struct and union, with spaces for directives and attributes."""
    for start, end, body in declarations(code):
        span = without_attributes(without_directives(code[start:end])) if body is None else ""
        # What comes before the keyword can only be qualifiers, or a macro that ends in no `;`.
        if first := re.search(r"\btypedef\b|\b(struct|union)\b[^;={]*+\{", span):
            yield start + first.start(), span[first.start() :]


def declared_names(code: str) -> set[str]:
    """The tags that a declaration defines, and the names after its last brace or in its declarators."""
    tags = re.findall(r"\b(?:struct|union)\s+(\w+)\s*\{", code)
    tail = re.sub(r"\[[^][]*\]", "", code.rpartition("}")[2])
    return {*tags, *re.findall(rf"({IDENTIFIER})\s*[,;)]", tail)}


def without_attributes(code: str) -> str:
    """`code` with spaces for each `__attribute__((...))` and the like."""
    edits: list[tuple[int, int, str]] = []
    start = depth = 0
    for match in re.finditer(rf"\b(?:__attribute(?:__)?|_Alignas|_Pragma)\s*\(|{LITERAL}|[()]", code):
        if not depth:
            start, depth = match.start(), int(match[0][0] == "_")
        elif match[0][0] not in "\"'":
            depth += 1 if match[0][-1] == "(" else -1
            if not depth:
                edits.append((start, match.end(), " " * (match.end() - start)))
    return replace_spans(code, edits)


def without_bodies(text: str) -> str:
    """The source with empty functions: it has the same types, and compiles in a fraction of the time."""
    code = live_code(text)
    edits = []
    for declaration in declarations(code):
        if declaration.body is None or code[declaration.start : declaration.body].rstrip().endswith("="):
            continue
        start, end = declaration.body + 1, declaration.end - 1
        inner = list(directives(code[start:end]))
        depth = 0
        for directive in inner:
            depth += directive.name.startswith("if") - (directive.name == "endif")
            if depth < 0 or (depth == 0 and directive.name.startswith("el")) or directive.name == "include":
                break
        else:
            # A macro that a function defines outlives it.
            kept = [
                f"\n#{d.name} {d.argument}\n" for d in inner if d.name in (*CONDITIONALS, "define", "undef")
            ]
            if depth == 0:
                edits.append((start, end, "".join(kept)))
    return replace_spans(code, edits)


def function_names(unit: Unit, *, defined: bool) -> set[str]:
    """The functions that the unit defines, or else those that it has a prototype of."""
    names = set()
    for file in unit.files:
        code = live_code(file.text)
        for start, end, body in declarations(code):
            head = without_attributes(without_directives(code[start : body or end - 1]))
            if (body is not None) == defined and "=" not in head and head.rstrip().endswith(")"):
                names.update(re.findall(r"[\w*]\s*\b(\w+)\s*\(", head)[-1:])
    return names
