"""The outline of a file: its directives, declarations, kernels and types, with every branch of an `#if` left in."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from claret.programs.source._text import IDENTIFIER, LITERAL, directives, replace_spans, without_comments

CONDITIONALS = ("if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif")
_DIRECTIVE = r"^[^\S\n]*+#.*"
_MARKS = rf'(?m){_DIRECTIVE}|extern\s*"C"\s*\{{|{LITERAL}|[{{}};]'
_HEAD = (
    r"(\b(?:__)?kernel\b[^;{}]{0,400}?)?\bvoid\s+(?:__attribute__\s*\(\([^;{}]{0,200}?\)\)\s*)?(\w+)\s*\((?!\()"
    r"(?:(\s*(?:void\s*)?)\))?"
)


class Declaration(NamedTuple):
    """A span of the file: up to a `;`, or to the end of a function."""

    start: int
    end: int
    body: int | None
    """Where the `{` of a function or an initializer stands; the body's `}` is the span's last character."""


class Head(NamedTuple):
    """The start of a function that returns `void`, which may stand in a macro."""

    name: str
    name_end: int
    is_kernel: bool
    empty_parameters: tuple[int, int] | None


class Outline:
    """Offsets are those of the text. Each part is worked out when it is first asked for."""

    def __init__(self, text: str) -> None:
        self.code = _without_if_0(without_comments(text))
        """The text with spaces for its comments, and for the prose and old code that people keep in `#if 0`."""
        self.directives = list(directives(self.code))

    @cached_property
    def heads(self) -> list[Head]:
        matches = re.finditer(_HEAD, self.code)
        return [Head(m[2], m.end(2), bool(m[1]), None if m[3] is None else m.span(3)) for m in matches]

    @cached_property
    def declarations(self) -> list[Declaration]:
        found, code, at_ifs = [], self.code, dict[int, int]()
        by_start = {directive.start: directive for directive in self.directives}
        start = depth = 0
        body: int | None = None
        for match in re.finditer(_MARKS, code):
            mark = match[0]
            if directive := by_start.get(match.start()):
                depth = directive.nesting(depth, at_ifs)
            elif mark == "{":
                if depth == 0 and body is None and _opens_body(code[start : match.start()]):
                    body = match.start()
                depth += 1
            elif mark == "}" and depth:
                depth -= 1
                if depth == 0 and body is not None:
                    found.append(Declaration(start, match.end(), body))
                    start, body = match.end(), None
            elif depth == 0 and mark[0] not in "\"'":
                if mark == ";":
                    found.append(Declaration(start, match.end(), None))
                start, body = match.end(), None
        return found

    @cached_property
    def types(self) -> list[tuple[int, str]]:
        """The offset and text of each typedef, struct, union and enum, with spaces for directives and attributes."""
        spans = (
            (start, _bare(self.code[start:end])) for start, end, body in self.declarations if body is None
        )
        # What comes before the keyword can only be qualifiers, or a macro that ends in no `;`.
        pattern = r"\btypedef\b|\busing\s+\w+\s*=|\b(struct|union|enum)\b[^;={]*+\{"
        return [(at + m.start(), span[m.start() :]) for at, span in spans if (m := re.search(pattern, span))]

    @property
    def type_names(self) -> set[str]:
        return {name for _, text in self.types for name in declared_names(text)}

    def definition(self, name: str) -> str:
        """The code of the functions of that name that return `void`."""
        places = [head.name_end for head in self.heads if head.name == name]
        return "".join(
            self.code[d.start : d.end]
            for d in self.declarations
            if any(d.start < at < d.end for at in places)
        )

    def function_names(self, *, defined: bool) -> set[str]:
        """The functions that it defines, or else those that it has a prototype of."""
        names = set()
        for start, end, body in self.declarations:
            head = _bare(self.code[start : body or end - 1])
            if (body is not None) == defined and "=" not in head and head.rstrip().endswith(")"):
                names.update(re.findall(r"[\w*]\s*\b(\w+)\s*\(", head)[-1:])
        return names

    def bodies(self, *, initializers: bool) -> list[tuple[int, int]]:
        """The spans, braces included, of the initializers or else of the functions' bodies."""
        return [
            (body, end)
            for start, end, body in self.declarations
            if body is not None and self.code[start:body].rstrip().endswith("=") == initializers
        ]

    def without_bodies(self) -> str:
        """The source with empty functions: it has the same types, and compiles in a fraction of the time."""
        edits = []
        for start, end in self.bodies(initializers=False):
            *inner, last = directives(self.code[start + 1 : end - 1] + "\n#")
            if last.depth == 0 and all(d.depth >= 0 and d.name != "include" for d in inner):
                # A macro that a function defines outlives it.
                kept = [d for d in inner if d.name in (*CONDITIONALS, "define", "undef")]
                edits.append((start + 1, end - 1, "".join(f"\n#{d.name} {d.argument}\n" for d in kept)))
        return replace_spans(self.code, edits)


outline = lru_cache(maxsize=32)(Outline)


def without_directives(code: str) -> str:
    """`code` with spaces for its directives."""
    return re.sub(f"(?m){_DIRECTIVE}", lambda match: " " * len(match[0]), code)


def _without_if_0(code: str) -> str:
    edits, dead = [], None
    for directive in directives(code):
        if dead is None:
            dead = directive if (directive.name, directive.argument) == ("if", "0") else None
        elif directive.depth == dead.depth:
            edits.append((dead.end, directive.start, "\n".rjust(directive.start - dead.end)))
            dead = None
    return replace_spans(code, edits)


def _opens_body(head: str) -> bool:
    head = _bare(head).rstrip()
    return head.endswith((")", "=")) and not re.search(r"\b(struct|union|enum)\s+\w+\s*\([^()]*\)$", head)


def declared_names(code: str) -> set[str]:
    """The tags that a declaration defines, and the names after its last brace or in its declarators."""
    tags = re.findall(r"\b(?:struct|union|enum|using)\s+(\w+)\s*[{=]", code)
    tail = re.sub(r"\[[^][]*\]", "", code.rpartition("}")[2])
    return {*tags, *re.findall(rf"({IDENTIFIER})\s*[,;)]", tail)}


def _bare(code: str) -> str:
    """`code` with spaces for its directives, and for each `__attribute__((...))` and the like."""
    code = without_directives(code)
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
