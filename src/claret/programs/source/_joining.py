"""Turning a unit into the one string that a driver takes.

Drivers read headers from disk, mishandle folders with spaces and know one encoding. So the headers that
were gathered are written to a temporary folder, and each `#include` is pointed at its copy.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from claret.programs.source._sources import (
    DRIVERS_LABELS,
    HAS_INCLUDE,
    HEADER_NAME,
    SourceFile,
    Unit,
    is_computed,
)
from claret.programs.source._text import directives, macro_definition, replace_spans, without_comments

# Names a folder in which `claret check --run` wants the sources of the script that it runs.
KEEP_SOURCES = "_CLARET_KEEP_SOURCES"
_ONCE = r"pragma\s+once"


class Staged(NamedTuple):
    """A unit as a driver can read it."""

    source: bytes
    folders: tuple[str, ...] = ()
    """To be searched, for a macro that comes to `<name>`."""
    labels: Mapping[str, str] = {}
    """The label of each file on disk, by its path."""

    def relabel(self, log: str) -> str:
        """The log of a compiler that ignores `#line`, as if it had not."""
        names = [*DRIVERS_LABELS, *self.labels]
        if not any(name in log for name in names):
            return log
        lines = enumerate(self.source.decode("utf-8", "replace").split("\n"), 1)
        starts = [(number, line[9:-1]) for number, line in lines if line.startswith('#line 1 "')]

        def place(match: re.Match[str]) -> str:
            line = int(match[2])
            candidates = [(1, self.labels[match[1]])] if match[1] in self.labels else reversed(starts)
            return next((f"{label}:{line - start}" for start, label in candidates if start < line), match[0])

        return re.sub(rf"(?<!\S)({'|'.join(map(re.escape, names))}):(\d+)(?=:)", place, log)


@contextmanager
def staged(unit: Unit, prefix: str, suffix: str) -> Iterator[Staged]:
    """The unit between `prefix` and `suffix`, with its headers on disk until the `with` ends."""
    if unit.complete and not any(file.includes or re.search(_ONCE, file.text) for file in unit.files):
        yield Staged("".join([prefix, *(_labelled(file, file.text) for file in unit.files), suffix]).encode())
        return

    import tempfile

    # A new name each time also defeats NVIDIA's own cache, which does not see a header change.
    with tempfile.TemporaryDirectory(prefix="claret-", ignore_cleanup_errors=True) as root:
        # Each file has a folder of its own, deep enough that no `../` leads out of it.
        climb = max((spelling.count("..") for file in unit.files for spelling in file.includes), default=0)
        homes = [f"{root.replace(os.sep, '/')}/{index}" + "/_" * climb for index in range(len(unit.files))]
        paths = [f"{home}/claret-staged.h" for home in homes]
        included = {index for file in unit.files for index in file.includes.values()}
        absolute = {
            spelling: paths[index]
            for file in unit.files
            for spelling, index in file.includes.items()
            if os.path.isabs(spelling[1:-1])
        }
        pieces, folders = [prefix], []
        for index, file in enumerate(unit.files):
            text, computed = _redirected(file, paths, absolute)
            if computed:
                # Only if need be: a folder among the options makes PoCL miss its own cache.
                if not unit.complete or has_angle_includes(file):
                    folders.append(homes[index])
                for spelling, header in file.includes.items():
                    if spelling not in absolute:
                        _write(f"{homes[index]}/{spelling[1:-1]}", f'#include "{paths[header]}"\n')
            # `#pragma once`, and looking beside the includer, work only in a real file.
            on_disk = computed or index in included or re.search(_ONCE, text)
            if on_disk:
                _write(paths[index], text)
            if index < unit.roots:
                pieces.append(f'#include "{paths[index]}"\n' if on_disk else text)
        source = "".join([*pieces, suffix, f"\n// {os.path.basename(root)}\n"])
        labels = {path: file.label for path, file in zip(paths, unit.files, strict=True)}
        yield Staged(source.encode("utf-8", "surrogateescape"), tuple(folders), labels)


def has_angle_includes(file: SourceFile) -> bool:
    return any(spelling[0] == "<" for spelling in file.includes)


def _labelled(file: SourceFile, text: str) -> str:
    label = file.label
    if folder := os.environ.get(KEEP_SOURCES):
        kept = os.urandom(8).hex()
        _write(os.path.join(folder, kept), f"{file.path}\0{file.text}")
        label += f"@{kept}"
    # The empty line ends a last line that ends in a backslash.
    return f'#line 1 "{label}"\n{text}\n'


def kept_source(folder: str, label: str) -> SourceFile | None:
    """The file that the compiler of a process with `KEEP_SOURCES` set to `folder` knew as `label`."""
    match = re.search(r"@([0-9a-f]{16})$", label)
    if not match or not os.path.isfile(kept := os.path.join(folder, match[1])):
        return None
    with open(kept, encoding="utf-8", errors="replace", newline="") as stored:
        path, _, text = stored.read().partition("\0")
    return SourceFile(label, path, "", text, {})


def _redirected(file: SourceFile, paths: list[str], absolute: dict[str, str]) -> tuple[str, bool]:
    """The file's text naming the copies of its headers, and whether a macro names any of them."""
    edits = []
    computed = False
    for directive in directives(without_comments(file.text)):
        start, argument = directive.argument_start, directive.argument
        if is_computed(directive):
            computed = True
        elif directive.name == "include":
            name = re.match(HEADER_NAME, argument)
            if name and name[0] in file.includes:
                edits.append((start, start + name.end(), f'"{paths[file.includes[name[0]]]}"'))
        elif (definition := macro_definition(directive)) and definition[1] in absolute:
            end = start + len(argument)
            edits.append((end - len(definition[1]), end, f'"{absolute[definition[1]]}"'))
        else:
            for test in re.finditer(HAS_INCLUDE, argument):
                if test[1] in file.includes:
                    edits.append((start + test.start(), start + test.end(), "1"))
    return _labelled(file, replace_spans(file.text, edits)), computed


def _write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(text.encode("utf-8", "surrogateescape"))
