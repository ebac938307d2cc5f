"""The names of a struct's members, which the compiler cannot be asked for.

Nothing more is taken from the text: types, sizes and offsets are the compiler's to say. So a declaration
is stripped of all that is particular to OpenCL before the C parser sees it.
"""

from __future__ import annotations

import bisect
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from claret.programs.source._outline import CONDITIONALS, declared_names, outline
from claret.programs.source._text import LITERAL, identifiers
from claret.programs.types._builtin_types import QUALIFIERS, builtin_type

_TAGS = ("struct", "union", "enum")
_KEYWORDS = frozenset([*_TAGS, "typedef"])
_IGNORED = QUALIFIERS | {"static", "extern", "__extension__"}


class Member(NamedTuple):
    """A member of a struct or union."""

    name: str
    section: int
    """The stretch of source between two conditional directives that it stands in."""
    is_pointer: bool = False


class Record(NamedTuple):
    """A struct or union."""

    spelling: str
    """A C type name for it."""
    section: int
    members: tuple[Member, ...]


class _Candidate(NamedTuple):
    code: str
    offset: int
    file: int


class Scanner:
    """The type declarations of some files. Sections are numbered through all of them."""

    def __init__(self, texts: Iterable[str], macros: Mapping[str, Iterable[str]]) -> None:
        self._macros = macros
        self._candidates: list[_Candidate] = []
        self.section_starts: list[list[int]] = []
        """For each file, the offsets at which its sections start."""
        self._first_sections = [0]
        for file, text in enumerate(texts):
            code, found = outline(text).code, outline(text).directives
            starts = [0, *(directive.end for directive in found if directive.name in CONDITIONALS)]
            self.section_starts.append(starts)
            self._first_sections.append(self._first_sections[-1] + len(starts))
            for offset, declaration in outline(text).types:
                if not re.search(r"#\s*include", code[offset : offset + len(declaration)]):
                    self._candidates.append(_Candidate(declaration, offset, file))

    def records(self, names: Iterable[str]) -> list[Record]:
        """The records that the types called `names` may be made of, except those that macros write."""
        wanted: set[str] = set()
        pending = [name.split()[-1] for name in names]
        declaring: dict[str, list[_Candidate]] = {}
        for candidate in self._candidates:
            for name in declared_names(candidate.code):
                declaring.setdefault(name, []).append(candidate)
        chosen: dict[_Candidate, None] = {}
        while pending:
            name = pending.pop()
            if name not in wanted:
                wanted.add(name)
                chosen.update(dict.fromkeys(declaring.get(name, ())))
                texts = [
                    *(candidate.code for candidate in declaring.get(name, ())),
                    *self._macros.get(name, ()),
                ]
                pending += [word for text in texts for word in identifiers(text)]
        return [record for candidate in chosen if "{" in candidate.code for record in self._parse(candidate)]

    def _parse(self, candidate: _Candidate) -> list[Record]:
        tokens = _significant_tokens(candidate.code)
        words = [word for word, _ in tokens]
        if "struct" not in words and "union" not in words:
            return []
        for index, word in enumerate(words[:-1]):
            if word.isidentifier() and word not in _KEYWORDS:
                following = words[index + 1]
                is_tag = index > 0 and words[index - 1] in _TAGS
                is_type = not is_tag and (following.isidentifier() or following in "*(" or builtin_type(word))
                if word in self._macros and (not is_type or self._writes_members(word, set())):
                    return []
                if is_type:
                    words[index] = "int"

        from pycparser import c_parser  # type: ignore[import-untyped]

        try:
            # One token a line, so that a node's line leads back to its place in the file.
            tree = c_parser.CParser().parse(_ascii("\n".join(words)))
        except (c_parser.ParseError, AssertionError, AttributeError, RecursionError):
            return []
        starts, first = self.section_starts[candidate.file], self._first_sections[candidate.file]
        sections = [first + bisect.bisect_right(starts, candidate.offset + at) - 1 for _, at in tokens]
        records: dict[int, Record] = {}
        for node in tree.ext:
            is_typedef = type(node).__name__ == "Typedef"
            _collect(node, f"(*({node.name} *)0)" if is_typedef else None, sections, records)
        return [
            Record(_unicode(spelling), section, tuple(m._replace(name=_unicode(m.name)) for m in members))
            for spelling, section, members in records.values()
        ]

    def _writes_members(self, macro: str, seen: set[str]) -> bool:
        seen.add(macro)
        bodies = self._macros.get(macro, ())
        words = {word for body in bodies for word in identifiers(body)} - seen
        return any(re.search("[;,{]", body) for body in bodies) or any(
            self._writes_members(word, seen) for word in words
        )


def _ascii(code: str) -> str:
    """The C parser knows only ASCII identifiers, but takes `$` in them."""
    return re.sub(r"[^\0-\x7f]", lambda letter: f"${ord(letter[0])}$", code)


def _unicode(code: str) -> str:
    return re.sub(r"\$(\d+)\$", lambda number: chr(int(number[1])), code)


def _significant_tokens(code: str) -> list[tuple[str, int]]:
    """Tokens and their offsets, less qualifiers, array extents and enumerators."""
    tokens: list[tuple[str, int]] = []
    closers = ""
    depth = 0
    for match in re.finditer(rf"{LITERAL}|\w+|\S", code):
        word = match[0]
        if closers:
            if depth or word not in closers:
                depth += (word in "([{") - (word in ")]}")
                if tokens[-1][0] in "[{":
                    tokens.append(("claret_enumerator" if closers == "}" else "1", match.start()))
                continue
            closers = ""
        elif word in _IGNORED:
            continue
        elif word == "{" and "enum" in [token for token, _ in tokens[-2:]]:
            closers = "}"
        else:
            closers = "]" if word == "[" else ""
        tokens.append((word, match.start()))
    return tokens


def _unwrapped(node: Any) -> tuple[Any, list[str]]:
    """The specifier at the core of a declaration, and the kinds of declarator around it, outermost first."""
    kinds = []
    node = node.type
    while type(node).__name__ in ("TypeDecl", "ArrayDecl", "PtrDecl", "FuncDecl"):
        kinds.append(type(node).__name__)
        node = node.type
    return node, [kind for kind in kinds if kind != "TypeDecl"]


def _has_members(specifier: Any) -> bool:
    return type(specifier).__name__ in ("Struct", "Union") and specifier.decls is not None


def _collect(node: Any, value: str | None, sections: list[int], records: dict[int, Record]) -> None:
    """Add the record that `node` defines, and those inside it. `value` is an expression of node's type."""
    specifier, declarators = _unwrapped(node)
    if not _has_members(specifier) or id(specifier) in records or "FuncDecl" in declarators:
        return
    if specifier.name:
        spelling = f"{type(specifier).__name__.lower()} {specifier.name}"
    elif value is not None:
        spelling = f"__typeof__({value}{'[0]' * len(declarators)})"
    else:
        return
    members = []
    for member in _flattened(specifier):
        kinds = _unwrapped(member)[1]
        if not (kinds[:1] == ["ArrayDecl"] and member.type.dim is None):  # A flexible array takes no room.
            section = sections[member.coord.line - 1]
            members.append(Member(member.name, section, "PtrDecl" in kinds))
    # A tag or a typedef's name may itself stand under a condition.
    line = (specifier if specifier.name else node).coord.line
    records[id(specifier)] = Record(spelling, sections[line - 1], tuple(members))
    for member in _flattened(specifier):
        _collect(member, f"(({spelling} *)0)->{member.name}", sections, records)


def _flattened(specifier: Any) -> Iterator[Any]:
    """The named members, those of an anonymous struct or union among them."""
    for member in specifier.decls:
        if getattr(member, "name", None):
            yield member
        elif _has_members(getattr(member, "type", None)) and not member.type.name:
            yield from _flattened(member.type)
