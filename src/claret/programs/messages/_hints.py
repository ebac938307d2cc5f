"""Finding the macro that nobody defined, behind an `#error` or an unexpected type.

Sources written for other hosts test macros such as `DOUBLE_FP`, and their users take it that the driver
defines them.
"""

from __future__ import annotations

import bisect
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from claret.programs.source._outline import CONDITIONALS, declared_names, outline, without_directives
from claret.programs.source._sources import Unit
from claret.programs.source._text import Directive, identifiers, macro_definition
from claret.programs.types._builtin_types import QUALIFIERS
from claret.programs.types._signature import Parameter

_DRIVERS_OWN = (
    r"__.*|_WIN\d+|_MSC_VER|cl(es)?_.*|CLK?_.*|FP_FAST_FMA.*|(FLT|DBL|HALF|M)_.*|defined|true|false"
)


class _Section(NamedTuple):
    start: int
    tested: tuple[str, ...]
    """The macros in the conditions that decide whether it is compiled, innermost first."""


class _Definition(NamedTuple):
    text: str
    tested: tuple[str, ...]
    is_macro: bool
    inner: tuple[str, ...] = ()
    """The macros that conditions inside it test."""


class Conditions:
    """What each part of a unit depends on."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._outlines = [outline(file.text) for file in unit.files]
        self._sections: list[list[_Section]] = []
        self._definitions: dict[str, list[_Definition]] = {}
        # An includer comes before its headers, which depend on all that their `#include` does.
        inherited: dict[int, tuple[str, ...]] = dict.fromkeys(range(unit.roots), ())
        for index, file in enumerate(self._outlines):
            found = file.directives
            outer = inherited.get(index, ())
            self._sections.append([_Section(start, tested + outer) for start, tested in _sections(found)])
            for directive in found:
                tested = self._tested(index, directive.start)
                if macro := macro_definition(directive):
                    self._definitions.setdefault(macro[0], []).append(_Definition(macro[1], tested, True))
                elif (header := unit.files[index].includes.get(directive.argument)) is not None:
                    inherited.setdefault(header, tested)
            for offset, text in file.types:
                tested = self._tested(index, offset)
                inner = [macro for macro in self._tested(index, offset, len(text)) if macro not in tested]
                definition = _Definition(text, (*inner, *tested), False, tuple(inner))
                for name in declared_names(text):
                    self._definitions.setdefault(name, []).append(definition)

    def _tested(self, file: int, offset: int, length: int = 0) -> tuple[str, ...]:
        sections = self._sections[file]
        first, last = (bisect.bisect(sections, at, key=lambda s: s.start) for at in (offset, offset + length))
        return tuple(name for section in sections[first - 1 : last] for name in section.tested)

    def behind_line(self, label: str, line: int) -> list[str]:
        """The undefined macros that decide whether a line is compiled."""
        for index, file in enumerate(self._unit.files):
            if file.label == label:
                offset = sum(len(text) + 1 for text in file.text.split("\n", line)[: line - 1])
                return self._undefined(self._tested(index, offset), set())
        return []

    def behind_absence(self, name: str) -> list[str]:
        """The undefined macros that keep the definition of a typedef or macro from being compiled."""
        return self._undefined(
            [macro for found in self._definitions.get(name, ()) for macro in found.tested], set()
        )

    def behind_names(self, names: Iterable[str]) -> list[str]:
        """The undefined macros that decide what some typedefs or macros stand for."""
        seen: set[str] = set()
        pending = list(names)
        tested: list[str] = []
        while pending:
            name = pending.pop()
            if name not in seen:
                seen.add(name)
                definitions = self._definitions.get(name, [])
                # A condition around the only definition does not make it what it is, unless that is a default.
                has_choice = len({definition.text for definition in definitions}) > 1
                for definition in definitions:
                    tested += (
                        definition.tested
                        if has_choice
                        else [*definition.inner, *{name} & {*definition.tested}]
                    )
                    pending += identifiers(definition.text)
        return self._undefined(tested, set())

    def behind_parameter(self, parameter: Parameter) -> list[str]:
        """The same for a parameter's type. The driver reports it with macros already expanded."""
        names = identifiers(parameter.type.name)
        declared: dict[tuple[str, ...], tuple[str, ...]] = {}
        pattern = rf"[(,]([\w\s*]+?)\b({re.escape(parameter.name)})\s*[,)[]"
        for index, file in enumerate(self._outlines):
            for prototype in re.finditer(r"\b(?:__)?kernel\b[^;{]*", without_directives(file.code)):
                for found in re.finditer(f"(?={pattern})", prototype[0]):
                    words = tuple(word for word in identifiers(found[1]) if word not in QUALIFIERS)
                    declared[words] = self._tested(index, prototype.start() + found.start(2))
        own = [words for words in declared if self._may_spell(words, names)]
        tested = [macro for words in own for macro in declared[words]] if len(declared) > 1 else []
        behind_words = self.behind_names([*names, *(word for words in own for word in words)])
        return list(dict.fromkeys([*behind_words, *self._undefined(tested, set())]))

    def _may_spell(self, words: tuple[str, ...], names: list[str]) -> bool:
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
