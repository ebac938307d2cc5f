"""Reading a program's sources, and every header that they might include."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from claret.programs.source._outline import outline
from claret.programs.source._settings import Settings
from claret.programs.source._text import (
    Directive,
    decode,
    directives,
    macro_definition,
    normalize,
    without_comments,
)
from claret.programs.types._typedefs import declare

Source = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

MAX_SOURCE_BYTES = 64 << 20
MAX_INCLUDE_DEPTH = 128
MAX_FILES = 10_000
DEFINES_LABEL = "<defines>"
TYPES_LABEL = "<types>"
# What drivers call the source that they are handed. No file gets such a label.
DRIVERS_LABELS = ("input.cl", "<kernel>")
HEADER_NAME = r'"[^"\n]+"|<[^>\n]+>'
HAS_INCLUDE = rf"__has_include\s*\(\s*({HEADER_NAME})\s*\)"
_OPTIONS_THAT_READ_FILES = ("-i", "--include", "@")


class SourceFile(NamedTuple):
    """A file, or a piece of source text."""

    label: str
    """What the compiler calls it: short, plain and unique in its program."""
    path: str
    """What messages call it."""
    folder: str
    text: str
    includes: dict[str, int]
    """The index of the file that each `"name"` or `<name>` stands for in this one."""


class Unit(NamedTuple):
    """All that goes into one compilation. It needs no file to exist any longer."""

    files: tuple[SourceFile, ...]
    roots: int
    """How many of the files, from the first, are compiled one after the other; the rest are headers."""
    settings: Settings
    folders: tuple[str, ...]
    """Where headers are looked for, after the folder of the file that includes them."""
    complete: bool
    """Whether the compiler can read no file of the user's but these."""

    @property
    def name(self) -> str:
        """The sources that the user gave, for messages."""
        roots = self.files[: self.roots]
        paths = [file.path for file in roots if file.label not in (DEFINES_LABEL, TYPES_LABEL)]
        return ", ".join(paths) if len(paths) <= 3 else f"{paths[0]} with {len(paths) - 1} more sources"

    def rewritten(self, change: Callable[[str], str]) -> Unit:
        """The unit with the text of each file changed."""
        return self._replace(files=tuple(file._replace(text=change(file.text)) for file in self.files))

    def with_typed_defines(self) -> Unit:
        text = _macros({**self.settings.defines, **self.settings.typed_defines})
        files = (file._replace(text=text) if file.label == DEFINES_LABEL else file for file in self.files)
        return self._replace(files=tuple(files)) if self.settings.typed_defines else self

    def macros(self) -> dict[str, list[str]]:
        """What follows the name in each definition of each macro, whichever branch of an `#if` it is in."""
        macros: dict[str, list[str]] = {}
        for file in self.files:
            for directive in outline(file.text).directives:
                if (definition := macro_definition(directive)) and definition[0] != definition[1]:
                    macros.setdefault(definition[0], []).append(definition[1])
        return macros

    def function_names(self, *, defined: bool) -> set[str]:
        return {name for file in self.files for name in outline(file.text).function_names(defined=defined)}


def read_unit(source: Source, settings: Settings) -> Unit:
    """Read the sources and gather their headers."""
    if isinstance(source, bytes | bytearray | memoryview):
        raise TypeError("source must be a str or a Path; for bytes, use Program.from_binary or from_il")
    if hasattr(source, "read") or not isinstance(source, str | os.PathLike | Iterable):
        raise TypeError(f"source must be a str, a Path or a list of them, not {type(source).__name__}")
    pieces = [source] if isinstance(source, str | os.PathLike) else list(source)
    if not pieces:
        raise ValueError("a program needs at least one source")
    gatherer = _Gatherer(())
    for label, text in ((TYPES_LABEL, declare(settings.types)), (DEFINES_LABEL, _macros(settings.defines))):
        if text:
            gatherer.add(label, label, "", text)
    for number, piece in enumerate(pieces, 1):
        if isinstance(piece, os.PathLike):
            gatherer.add_root(os.fsdecode(piece))
        elif isinstance(piece, str):
            _refuse_file_name(piece)
            label = "<source>" if len(pieces) == 1 else f"<source {number}>"
            gatherer.add(label, label, "", piece)
        else:
            raise TypeError(f"a source must be a str or a Path, not {type(piece).__name__}")
    roots = len(gatherer.files)
    if any("include" in file.text for file in gatherer.files):
        # Some drivers look in the working folder by themselves. So do we, last, to see what they see.
        homes = [file.folder for file in gatherer.files if file.folder]
        gatherer.folders = tuple(dict.fromkeys([*settings.include_dirs, *homes, *_working_folder()]))
        gatherer.follow(range(roots))
        gatherer.refuse_cycle(roots)
    reads_files = any(option.startswith(_OPTIONS_THAT_READ_FILES) for option in settings.options)
    return Unit(
        tuple(gatherer.files), roots, settings, gatherer.folders, gatherer.complete and not reads_files
    )


def with_header(unit: Unit, includer: str, name: str) -> Unit | None:
    """The unit with a header whose name only the compiler could work out; None if that adds nothing."""
    gatherer = _Gatherer(unit.folders)
    gatherer.resume(unit.files)
    for index, file in enumerate(unit.files):
        is_new = not {f'"{name}"', f"<{name}>"} & file.includes.keys()
        if file.label == includer and is_new and gatherer.link(index, f'"{name}"'):
            gatherer.follow(range(len(unit.files), len(gatherer.files)))
            return unit._replace(files=tuple(gatherer.files), complete=False)
    return None


def is_computed(directive: Directive) -> bool:
    """Whether it is an `#include` whose file a macro names."""
    return directive.name == "include" and not re.match(HEADER_NAME, directive.argument)


def _macros(defines: Mapping[str, str | None]) -> str:
    return "".join(
        f"#undef {name.partition('(')[0]}\n" + ("" if value is None else f"#define {name} {value}\n")
        for name, value in defines.items()
    )


def _working_folder() -> list[str]:
    try:
        return [os.getcwd()]
    except OSError:  # It has been deleted.
        return []


def _refuse_file_name(text: str) -> None:
    name = text.strip()
    if len(name) > 4096 or not name or re.search(r"[\n;{}#]|^//|/\*", name):
        return
    if re.search(r"\.[A-Za-z]\w{0,5}$", name) or os.path.isfile(name):
        raise ValueError(
            f"{name!r} looks like a file name, but a str is source text. "
            f"Pass a pathlib.Path: Program(Path({name!r}))"
        )


def _is_binary(text: str) -> bool:
    """A stray NUL, or padding at the end, does not make it so."""
    return text.rstrip("\0").count("\0") > 2 + len(text) // 100


def _read(path: str) -> str:
    with open(path, "rb") as file:
        too_large = os.fstat(file.fileno()).st_size > MAX_SOURCE_BYTES
        data = b"" if too_large else file.read(MAX_SOURCE_BYTES + 1)
    if too_large or len(data) > MAX_SOURCE_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_SOURCE_BYTES >> 20} MiB of source")
    text = decode(data)
    if _is_binary(text):
        raise ValueError(f"{path} is not text; a compiled program goes to Program.from_binary or from_il")
    return text


class _Gatherer:
    """Collects files by following every `#include`, whichever branch of an `#if` it stands in."""

    def __init__(self, folders: tuple[str, ...]) -> None:
        self.files: list[SourceFile] = []
        self.folders = folders
        self.complete = True
        self._size = 0
        self._labels = set(DRIVERS_LABELS)
        self._indices: dict[str, int] = {}
        self._depths: dict[int, int] = {}
        self._macros: dict[str, set[str]] = {}
        self._computed: list[tuple[int, str]] = []
        self._always_included: dict[int, list[int]] = {}

    def resume(self, files: Iterable[SourceFile]) -> None:
        for index, file in enumerate(files):
            self.files.append(file._replace(includes=dict(file.includes)))
            self._labels.add(file.label)
            if file.folder:
                path = os.path.join(file.folder, os.path.basename(file.path))
                self._indices[os.path.realpath(path)] = index

    def add(self, label: str, path: str, folder: str, text: str) -> int:
        self._size += len(text)
        if self._size > MAX_SOURCE_BYTES:
            raise ValueError(
                f"{path} takes the program past the limit of {MAX_SOURCE_BYTES >> 20} MiB of source"
            )
        if len(self.files) >= MAX_FILES:
            raise ValueError(f"{path} takes the program past the limit of {MAX_FILES} files")
        if _is_binary(text):
            raise ValueError(f"{path} is full of NUL characters; pass a Path to have a UTF-16 file decoded")
        while label in self._labels:
            label = f"{len(self.files)}-{label}"
        self._labels.add(label)
        self.files.append(SourceFile(label, path, folder, normalize(text), {}))
        return len(self.files) - 1

    def add_root(self, path: str) -> None:
        self._add_file(path, _read(path))

    def _add_file(self, path: str, text: str) -> int:
        label = re.sub(r"[^\w.+-]", "_", os.path.basename(path), flags=re.ASCII)
        index = self.add(label, path, os.path.dirname(os.path.abspath(path)), text)
        self._indices.setdefault(os.path.realpath(path), index)
        return index

    def link(self, includer: int, spelling: str) -> bool:
        """Find the header that `spelling` means in the file `includer`, and read it if it is new."""
        file = self.files[includer]
        if spelling in file.includes:
            return True
        home = [file.folder] if file.folder else []
        folders = [*home, *self.folders] if spelling[0] == '"' else [*self.folders, *home]
        name = re.sub(r"\\+", "/", spelling[1:-1])
        path = next(filter(os.path.isfile, (os.path.join(folder, name) for folder in folders)), None)
        if path is None:  # It is the driver's own, or in a branch that is not taken, or a mistake.
            return False
        index = self._indices.get(os.path.realpath(path))
        if index is None:
            depth = self._depths.get(includer, 0) + 1
            if depth > MAX_INCLUDE_DEPTH:
                raise ValueError(f"{file.path} includes headers past the depth limit of {MAX_INCLUDE_DEPTH}")
            try:
                text = _read(path)
            except (OSError, ValueError) as error:
                # The compiler alone knows whether this matters.
                text = "#error " + re.sub(r"[^\w .,:;/()-]|//", " ", str(error))
            index = self._add_file(path, text)
            self._depths[index] = depth
        file.includes[spelling] = index
        return True

    def follow(self, start: Iterable[int]) -> None:
        pending = deque(start)
        while pending:
            known = len(self.files)
            self._scan(pending.popleft())
            if not pending:
                for index, argument in self._computed:
                    for spelling in sorted(self._spellings(argument)):
                        self.link(index, spelling)
            pending.extend(range(known, len(self.files)))
        self.complete &= all(self._is_literal(argument, ()) for _, argument in self._computed)

    def _scan(self, index: int) -> None:
        file = self.files[index]
        always: list[int] = []
        once = False
        for directive in directives(without_comments(file.text)):
            name, argument = directive.name, directive.argument
            once |= (name, argument) == ("pragma", "once")
            if definition := macro_definition(directive):
                self._macros.setdefault(definition[0], set()).add(definition[1])
            if name == "include" and (literal := re.match(HEADER_NAME, argument)):
                if self.link(index, literal[0]) and directive.depth == 0:
                    always.append(file.includes[literal[0]])
            elif name == "include":
                self._computed.append((index, argument))
            elif name in ("include_next", "import", "embed"):
                self.complete = False
            elif "__has_include" in argument:
                tested = re.findall(HAS_INCLUDE, argument)
                self.complete &= len(tested) == len(re.findall(r"__has_include\s*\(", argument))
                for spelling in tested:
                    self.link(index, spelling)
        self._always_included[index] = [] if once else always

    def _is_literal(self, text: str, seen: tuple[str, ...]) -> bool:
        """Whether `text` is a header's name, or a macro that is only ever defined as one."""
        if re.fullmatch(HEADER_NAME, text):
            return True
        values = self._macros.get(text, ())
        return bool(values) and len(seen) < 8 and all(self._is_literal(v, (*seen, text)) for v in values)

    def _spellings(self, argument: str) -> set[str]:
        """Names that `#include argument` may come to. A guess that is missed costs a compilation."""
        texts, pending = {argument}, [argument]
        while pending:
            for word in re.findall(r"\w+", pending.pop()):
                found = self._macros.get(word, set()) - texts
                texts |= found
                pending += found
        spellings = {literal for text in texts for literal in re.findall(HEADER_NAME, text)}
        for name in {name for text in texts for name in re.findall(r"[\w./-]+", text)}:
            spellings.update(f'"{variant}"' for variant in self._substituted(name) if "." in variant)
        return spellings

    def _substituted(self, name: str) -> Iterator[str]:
        yield name
        for word in re.finditer(r"\w+", name):
            for value in self._macros.get(word[0], ()):
                yield name[: word.start()] + value + name[word.end() :]

    def refuse_cycle(self, roots: int) -> None:
        """Raise if files include each other with no guard: an old compiler would never come back."""
        cleared: set[int] = set()

        def visit(chain: list[int]) -> None:
            if len(chain) > MAX_INCLUDE_DEPTH + 1:
                root = self.files[chain[0]].path
                raise ValueError(f"{root} includes headers past the depth limit of {MAX_INCLUDE_DEPTH}")
            for header in self._always_included[chain[-1]]:
                if header in chain:
                    cycle = " -> ".join(self.files[i].path for i in [*chain[chain.index(header) :], header])
                    raise ValueError(f"include cycle with no guard or #pragma once: {cycle}")
                if header not in cleared:
                    visit([*chain, header])
            cleared.add(chain[-1])

        for root in range(roots):
            visit([root])
