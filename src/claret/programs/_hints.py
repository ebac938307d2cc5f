"""Finding the macro that nobody defined, behind an `#error` or an unexpected type.

Sources written for other hosts test macros such as `DOUBLE_FP`, and their users take it that the driver
defines them.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from claret.programs._builtin_types import QUALIFIERS
from claret.programs._outline import CONDITIONALS, live_code, without_directives
from claret.programs._signature import Parameter
from claret.programs._sources import Unit
from claret.programs._text import Directive, directives, identifiers, macro_definition

_DRIVERS_OWN = r"__.*|cl(es)?_.*|CLK?_.*|FP_FAST_FMA.*|(FLT|DBL|HALF|M)_.*|defined|true|false"


class _Section(NamedTuple):
    start: int
    tested: tuple[str, ...]
    """The macros in the conditions that decide whether it is compiled, innermost first."""


class _Definition(NamedTuple):
    text: str
    tested: tuple[str, ...]
    is_macro: bool


class Conditions:
    """What each part of a unit depends on."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._code = [live_code(file.text) for file in unit.files]
        self._sections: list[list[_Section]] = []
        self._definitions: dict[str, list[_Definition]] = {}
        for index, code in enumerate(self._code):
            found = list(directives(code))
            self._sections.append(list(_sections(found)))
            for directive in found:
                if macro := macro_definition(directive):
                    self._define(macro[0], macro[1], index, directive.start, is_macro=True)
            for typedef in re.finditer(r"\btypedef\s+([\w\s*]+?)\s*\b(\w+)\s*;", without_directives(code)):
                self._define(typedef[2], typedef[1], index, typedef.start(), is_macro=False)

    def _define(self, name: str, text: str, file: int, offset: int, is_macro: bool) -> None:
        self._definitions.setdefault(name, []).append(_Definition(text, self._tested(file, offset), is_macro))

    def _tested(self, file: int, offset: int) -> tuple[str, ...]:
        return next(section.tested for section in reversed(self._sections[file]) if section.start <= offset)

    def behind_line(self, label: str, line: int) -> list[str]:
        """The undefined macros that decide whether a line is compiled."""
        for index, file in enumerate(self._unit.files):
            if file.label == label:
                offset = sum(len(text) + 1 for text in file.text.split("\n", line)[: line - 1])
                return self._undefined(self._tested(index, offset), set())
        return []

    def behind_names(self, names: Iterable[str]) -> list[str]:
        """The undefined macros that decide what some typedefs or macros stand for."""
        seen: set[str] = set()
        pending = list(names)
        tested: list[str] = []
        while pending:
            name = pending.pop()
            if name not in seen:
                seen.add(name)
                for definition in self._definitions.get(name, ()):
                    tested += definition.tested
                    pending += identifiers(definition.text)
        return self._undefined(tested, set())

    def behind_parameter(self, parameter: Parameter) -> list[str]:
        """The same for a parameter's type. The driver reports it with macros already expanded."""
        names = identifiers(parameter.type.name)
        tested: list[str] = []
        for index, code in enumerate(self._code):
            for prototype in re.finditer(r"\b(?:__)?kernel\b[^;{]*", without_directives(code)):
                for found in re.finditer(
                    rf"[(,]([\w\s*]+?)\b({re.escape(parameter.name)})\s*[,)[]", prototype[0]
                ):
                    words = [word for word in identifiers(found[1]) if word not in QUALIFIERS]
                    if self._may_spell(words, names):
                        names += words
                        tested += self._tested(index, prototype.start() + found.start(2))
        return list(dict.fromkeys([*self.behind_names(names), *self._undefined(tested, set())]))

    def _may_spell(self, words: list[str], names: list[str]) -> bool:
        """Whether a declaration can be the parameter's, and not that of its namesake in another kernel."""
        macros = [w for w in words if any(definition.is_macro for definition in self._definitions.get(w, ()))]
        return bool(macros or set(words) & set(names))

    def _undefined(self, tested: Iterable[str], seen: set[str]) -> list[str]:
        found = []
        for name in tested:
            if name in seen or re.fullmatch(_DRIVERS_OWN, name):
                continue
            seen.add(name)
            macros = [definition for definition in self._definitions.get(name, ()) if definition.is_macro]
            if self._unit.settings.defines.get(name) is not None:
                continue
            # `#ifndef N`, `#define N 4` is a default that waits for the host.
            if all(name in macro.tested for macro in macros):
                found.append(name)
            elif all(macro.tested for macro in macros):
                found += self._undefined([word for macro in macros for word in macro.tested], seen)
        return found


def _sections(found: list[Directive]) -> Iterator[_Section]:
    yield _Section(0, ())
    groups: list[list[str]] = []
    for directive, following in itertools.zip_longest(found, found[1:]):
        if directive.name not in CONDITIONALS:
            continue
        words = identifiers(re.sub(r"__has_\w+\s*\([^()]*\)", "", directive.argument))
        if directive.name.startswith("if"):
            defined = macro_definition(following) if following else None
            guard_values = ("", "1") if directive is found[0] else ("",)
            is_guard = defined and defined[0] in words and defined[1] in guard_values
            groups.append([] if is_guard else words)
        elif groups and directive.name == "endif":
            groups.pop()
        elif groups:
            groups[-1] = groups[-1] + words
        yield _Section(directive.end, tuple(word for group in reversed(groups) for word in group))


def undefined_macro_advice(subject: str, macros: list[str]) -> str:
    """The sentence that tells who defines `macros`; empty if there are none."""
    if not macros:
        return ""
    which = f"the macro {macros[0]}" if len(macros) == 1 else f"the macros {', '.join(macros[:6])}"
    return (
        f"{subject} depends on {which}, which nobody defined. The driver does not define such macros: "
        f'the host does, with Program(..., defines={{"{macros[0]}": True}}) or a value in place of True.'
    )
