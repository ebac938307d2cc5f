"""Resolving typedefs and structs, by compiling the source again with a kernel that reports on them."""

from __future__ import annotations

import itertools
import json
import math
import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from claret.errors import BuildError
from claret.programs.compiler import _cache
from claret.programs.compiler._compiler import Compiler
from claret.programs.compiler._expansion import expanded_source
from claret.programs.source._kernel_names import authors_name, rename_kernels
from claret.programs.source._outline import outline
from claret.programs.source._sources import Unit
from claret.programs.source._structs import Member, Record, Scanner
from claret.programs.source._text import LITERAL, identifiers, replace_spans
from claret.programs.types._builtin_types import SCALARS, WIDTHS, builtin_type, padded
from claret.programs.types._encoding import decode_type, encode_type
from claret.programs.types._signature import CType
from claret.programs.types._typedefs import PADDING

_COLUMNS = 10
_ATOMICS = ("atomic_int", "atomic_uint", "atomic_float")
_WIDE_ATOMICS = ("atomic_long", "atomic_ulong")
_MAX_PROBED_ALONE = 8


class _Row(NamedTuple):
    """What the kernel reports of one type or member. Arrays are taken apart into extents and an element."""

    exists: int
    offset: int
    element_size: int
    builtin: int
    record: int
    extents: tuple[int, ...]


class _Answers(NamedTuple):
    types: dict[str, CType]
    complete: bool
    """False if a struct was met whose members are not known."""


def probe_types(compiler: Compiler, unit: Unit, names: Sequence[str], expanded: bool) -> dict[str, CType]:
    """The types called `names`, as far as they can be found out. It normally takes one compilation."""
    options = tuple(option for option in unit.settings.options if option != "-Werror")
    unit = unit._replace(settings=unit.settings._replace(options=(*options, "-w")))
    macros = unit.macros()
    whole = [rename_kernels(file.text) for file in unit.files]
    if expanded and (hiding := macros.keys() & {name.split()[-1] for name in names}):
        whole[unit.roots - 1] += "".join(f"\n#undef {name}\n" for name in sorted(hiding))
    # Functions are left out, unless macros hide their braces so well that this breaks the source.
    for texts in ([outline(text).without_bodies() for text in whole], whole):
        if (types := _cached_probe(compiler, _with_texts(unit, texts), names, macros)) is not None:
            return types
    return {}


def _cached_probe(
    compiler: Compiler, unit: Unit, names: Sequence[str], macros: dict[str, list[str]]
) -> dict[str, CType] | None:
    """The answer is cached apart from the program. Its unit has empty functions, so most edits keep it."""
    texts = (re.sub(rf"({LITERAL})|\s+", _one_space, outline(file.text).code) for file in unit.files)
    files = [(text, file.includes) for text, file in zip(texts, unit.files, strict=True)]
    key = _cache.digest(_cache.VERSION, files, unit.roots, unit.settings.options, names, compiler.identity())
    stored = (_cache.load(key) if unit.complete else None) or b""
    checksum, data = stored[: len(key)], stored[len(key) :]
    if checksum == _cache.digest(key, data).encode():
        return {name: decode_type(ctype) for name, ctype in json.loads(data).items()}
    types = _probe(compiler, unit, names, macros)
    if types is not None and unit.complete:
        data = json.dumps({name: encode_type(ctype) for name, ctype in types.items()}).encode()
        _cache.store(key, _cache.digest(key, data).encode() + data)
    return types


def _one_space(match: re.Match[str]) -> str:
    return match[1] or ("\n" if "\n" in match[0] else " ")


def _probe(
    compiler: Compiler, unit: Unit, names: Sequence[str], macros: dict[str, list[str]]
) -> dict[str, CType] | None:
    """None if the unit does not compile."""
    texts = [file.text for file in unit.files]
    scanner = Scanner(texts, macros)
    marked, records = _with_texts(unit, _marked(texts, scanner.section_starts)), scanner.records(names)
    answers = _Probe(compiler, names, records, guarded=True).ask(marked, macros)
    if answers is not None and answers.complete:
        return answers.types
    try:
        code = expanded_source(compiler, unit)
    except BuildError:
        code = ""
    if code and (types := _probe_expanded(compiler, unit, names, code, macros)):
        return types
    if records and not unit.complete:
        # The compiler may have read a header itself, and not the copy whose sections are marked.
        answers = _Probe(compiler, names, records, guarded=False).ask(unit, macros) or answers
    return None if answers is None else answers.types


def _probe_expanded(
    compiler: Compiler, unit: Unit, names: Sequence[str], expanded: str, macros: dict[str, list[str]]
) -> dict[str, CType]:
    scanner = Scanner([expanded], {})
    words = {*identifiers(expanded), *macros}
    names = [name for name in names if name.split()[-1] in words]

    def ask(some: Sequence[str]) -> dict[str, CType] | None:
        aliases = [word for name in some for body in macros.get(name, ()) for word in identifiers(body)]
        answers = _Probe(compiler, some, scanner.records([*some, *aliases]), guarded=False).ask(unit, macros)
        return answers and answers.types

    together = ask(names) if names else {}
    if together is not None or len(names) == 1:
        return together or {}
    # One type that has no size, such as a struct that is only declared, must not hide the others.
    return {name: ctype for one in names[:_MAX_PROBED_ALONE] for name, ctype in (ask([one]) or {}).items()}


def _with_texts(unit: Unit, texts: Sequence[str]) -> Unit:
    files = tuple(file._replace(text=text) for file, text in zip(unit.files, texts, strict=True))
    return unit._replace(files=files)


def _marked(texts: Sequence[str], section_starts: list[list[int]]) -> list[str]:
    """The files with a macro defined in each section, so that the probe knows which were compiled."""
    section = itertools.count()
    return [
        replace_spans(text, [(at, at, f"\n#define CLARET_SECTION_{next(section)}\n") for at in starts])
        for text, starts in zip(texts, section_starts, strict=True)
    ]


class _Probe:
    """One kernel that writes a row for each name, then for each member of each record."""

    def __init__(
        self, compiler: Compiler, names: Sequence[str], records: list[Record], guarded: bool
    ) -> None:
        self._compiler = compiler
        self._names = names
        self._records = records
        self._guarded = guarded
        self._first_rows = list(itertools.accumulate((len(r.members) for r in records), initial=len(names)))
        self._rows: list[_Row] = []
        self._complete = True
        device = compiler.device
        absent = {"half": not device.has_fp16, "double": not device.has_fp64}
        scalars = [name for name in SCALARS if not absent.get(name)]
        vectors = [f"{name}{width}" for name in scalars for width in WIDTHS]
        self._builtins = ["void", "bool", "half", "signed char", *scalars, *vectors]

    def ask(self, unit: Unit, macros: dict[str, list[str]]) -> _Answers | None:
        """Compile and run it. None if it does not compile."""
        try:
            nbytes = self._first_rows[-1] * _COLUMNS * 8
            data = self._compiler.output_of(unit, self._source(macros), "claret_probe", nbytes)
        except BuildError:
            return None
        for row in np.frombuffer(data, np.int64).reshape(-1, _COLUMNS).tolist():
            self._rows.append(_Row(row[0], row[1], row[2], row[3], row[4], tuple(filter(None, row[5:]))))
        try:
            types = {name: self._type(name, row) for name, row in zip(self._names, self._rows, strict=False)}
        except RecursionError:
            raise ValueError(f"{unit.name} nests structs too deeply to describe them as a dtype") from None
        return _Answers(types, self._complete)

    def _source(self, macros: dict[str, list[str]]) -> str:
        with open(os.path.join(os.path.dirname(__file__), "_probe.cl"), encoding="utf-8") as file:
            library = file.read()
        lines = [f"typedef {name} claret_asked_{row};" for row, name in enumerate(self._names)]
        # People define `float` as `double`, and worse.
        lines += [f"#undef {name}" for name in macros if not name.startswith(("__", "cl_"))]
        lines += [*self._builtin_macros(), library]
        body = [f"CLARET_ROW({row}, 0, claret_asked_{row})" for row in range(len(self._names))]
        for index, record in enumerate(self._records):
            alias = f"claret_record_{index}"
            lines += [self._if(record.section), f"typedef {record.spelling} {alias};"]
            lines += ["#else", f"typedef struct {{ char claret_absent; }} {alias};", "#endif"]
            for row, member in enumerate(record.members, self._first_rows[index]):
                condition = self._if(record.section, member.section)
                body += [condition, f"CLARET_MEMBER({row}, {alias}, {member.name})", "#endif"]
        lines.append(
            _position_macro("CLARET_RECORD", [f"claret_record_{i}" for i in range(len(self._records))])
        )
        return "\n".join([*lines, "__kernel void claret_probe(__global long *claret_out) {", *body, "}\n"])

    def _builtin_macros(self) -> list[str]:
        extensions = self._compiler.device.extensions
        wide = {"cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"}
        enabled = sorted(extensions & {"cl_khr_fp16", "cl_khr_fp64", *wide})
        lines = [f"#pragma OPENCL EXTENSION {extension} : enable" for extension in enabled]
        atomics = [*_ATOMICS, *(_WIDE_ATOMICS if wide <= extensions else ())]
        for condition, extra in (("#if __OPENCL_C_VERSION__ >= 200", atomics), ("#else", [])):
            lines += [condition, _position_macro("CLARET_BUILTIN", [*self._builtins, *extra])]
            lines.append(_position_macro("CLARET_UNLOADABLE", ["void", "half", *extra]))
        return [*lines, "#endif"]

    def _if(self, *sections: int) -> str:
        conditions = [f"defined(CLARET_SECTION_{section})" for section in sections if self._guarded]
        return f"#if {' && '.join(conditions) or 1}"

    def _type(self, name: str, row: _Row) -> CType:
        size = row.element_size * math.prod(row.extents)
        if row.builtin:
            builtin = builtin_type([*self._builtins, *_ATOMICS, *_WIDE_ATOMICS][row.builtin - 1])
            assert builtin is not None
            return builtin._replace(name=name, size=size if builtin.size else 0, shape=row.extents)
        dtype = self._struct(row) if row.record else None
        self._complete &= bool(row.record)
        return CType(name, "unknown" if dtype is None else "struct", dtype, 1, size, row.extents)

    def _struct(self, row: _Row) -> np.dtype[Any]:
        rows = self._rows[self._first_rows[row.record - 1] :]
        members = [
            (member, found)
            for member, found in zip(self._records[row.record - 1].members, rows, strict=False)
            if found.exists and not member.name.startswith(PADDING)
        ]
        fields = {
            authors_name(member.name): (self._field(member, row), row.offset) for member, row in members
        }
        formats, offsets = [field[0] for field in fields.values()], [field[1] for field in fields.values()]
        return np.dtype(
            {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": row.element_size}
        )

    def _field(self, member: Member, row: _Row) -> np.dtype[Any]:
        if member.is_pointer:
            return np.dtype((f"u{row.element_size}", row.extents))
        ctype = self._type(member.name, row)
        if ctype.dtype is None:
            return np.dtype((f"V{row.element_size}", row.extents))
        # A lone 3-vector can leave its padding out. In an array, NumPy has no way to skip it.
        width = padded(ctype.width) if row.extents else ctype.width
        return np.dtype((ctype.dtype, (*row.extents, width) if width > 1 else row.extents))


def _position_macro(name: str, types: Sequence[str]) -> str:
    tests = "".join(f"CLARET_IS(T, {ctype}) ? {position} : " for position, ctype in enumerate(types, 1))
    return f"#define {name}(T) ({tests}0)"
