"""Fills in a skeleton, and puts kernels together as a program.

Every skeleton has the gaps `$name`, `$parameters` and `$sizes`. A line with `@` is repeated for each reduction.
"""

from __future__ import annotations

import collections
import functools
import re
import struct
from collections.abc import Iterable, Mapping, Sequence
from string import Template
from typing import Any, NamedTuple

from claret.array._codegen._loops import Axis
from claret.array._codegen._lowering import Symbols
from claret.array._codegen._reducers import Accumulator
from claret.array._planning._graph import Value
from claret.programs.scalars._helpers import helpers_for, read

_SIZES = {"int": struct.Struct("=8i"), "long": struct.Struct("=8q")}
"""Sizes and strides travel in vectors, since every argument costs a call."""
_MACRO = re.compile(r"^\s*#\s*define\s+(\w+)", re.MULTILINE)
_SYMBOL = re.compile(r"\b(v|s|n|j|in|out|r)\d+_")
_WORD = re.compile(r"\w+")
_LONGEST_LAUNCH = 1 << 28
"""Statements for each compute unit of a GPU: a fraction of a second on the slowest, which a display survives."""

Grid = int | tuple[int, ...]


class Text(NamedTuple):
    """One kernel, which is built once for any sizes. Its name is the gap `$name`."""

    name: str
    kernel: str
    definitions: tuple[str, ...]
    preambles: frozenset[str]
    is_alone: bool = False
    """It has types and macros of its own, and so cannot share a program."""


class Launch(NamedTuple):
    text: Text
    grid: Grid
    local: Grid
    arguments: tuple[int, ...]
    """As in `Symbols.parameters`."""
    sizes: tuple[object, ...]
    """The arguments after those, which never change. None stands for the queue's counter."""
    ends: tuple[tuple[int, int], ...] = ()
    """Loops that can be cut short, each with the place of a size that ends it. Work-items past an end do nothing."""
    first_group: int | None = None
    """The place of that size, if the launch is long enough to gain from running backward in turn."""

    def sizes_by_turn(self, places: list[int], spare: int) -> tuple[tuple[Any, ...], ...]:
        """The sizes, with those at some places lowered by `spare`. Then those that run it backward, if any.

        A kernel that starts where the last one ended finds that much of their arrays in the GPU's cache.
        """
        forward = _lowered(self.sizes, places, spare)
        if self.first_group is None:
            return (forward,)
        assert isinstance(self.grid, int)
        return forward, _lowered(forward, [self.first_group], self.grid // self.group - 1)

    @property
    def group(self) -> int:
        return self.local if isinstance(self.local, int) else self.local[0]

    @property
    def argument_bytes(self) -> int:
        """At most: a number with its padding may take 16."""
        vectors = sum(isinstance(each, bytes) for each in self.sizes)
        return (
            16 * len(self.arguments)
            + _SIZES["long"].size * (vectors + bool(vectors))
            + 8 * (len(self.sizes) - vectors)
        )


def _lowered(sizes: tuple[Any, ...], places: list[int], amount: int) -> tuple[Any, ...]:
    vectors = list(sizes)
    for vector, place in (divmod(each, 8) for each in places):
        [packing] = (each for each in _SIZES.values() if each.size == len(vectors[vector]))
        numbers = list(packing.unpack(vectors[vector]))
        numbers[place] -= amount
        vectors[vector] = packing.pack(*numbers)
    return tuple(vectors)


def skeleton(
    name: str,
    symbols: Symbols,
    gaps: Mapping[str, object],
    folds: Sequence[tuple[Value, int]] = (),
    part: int = 0,
) -> str:
    """Part 1 is the code of a pass. `folds` are the reductions, each with the number of its copy."""
    words = tuple((symbols.accumulator(fold[0]), symbols.named("r", fold)) for fold in folds)
    return _filled(name, part, words, tuple(gaps.items()))


# A graph that differs from an earlier one only in its sizes has the same text, so the work on text is remembered.
@functools.lru_cache(maxsize=64)
def _filled(name: str, part: int, folds: tuple[tuple[Accumulator, str], ...], gaps: tuple[Any, ...]) -> str:
    lines = []
    for line in read(name, __file__).split("// Each pass:")[part].splitlines():
        if "@" not in line and not line.lstrip().startswith("//"):
            lines.append(line)
        for functions, stem in folds if "@" in line else ():
            words = functions._asdict()
            lines.append(re.sub(r"(\w+)@", lambda match: words.get(match[1]) or stem + match[1], line))  # noqa: B023
    return Template("\n".join(lines)).safe_substitute(dict(gaps))


@functools.lru_cache(maxsize=64)
def _renumbered(kernel: str) -> tuple[str, dict[str, str], frozenset[str]]:
    """The text with its symbols numbered in order, the new name of each, and all its words."""
    counts: collections.Counter[str] = collections.Counter()
    final: dict[str, str] = {}

    def renumber(match: re.Match[str]) -> str:
        if match[0] not in final:
            final[match[0]] = f"{match[1]}{counts[match[1]]}_"
            counts[match[1]] += 1
        return final[match[0]]

    kernel = _SYMBOL.sub(renumber, kernel)
    return kernel, final, frozenset(_WORD.findall(kernel))


def launches(
    symbols: Symbols,
    kernel: str,
    sizes: dict[str, int],
    parts: Iterable[tuple[Grid, Grid, dict[str, int]]],
    narrow: bool,
    ends: Mapping[str, Axis] | None = None,
    has_counter: bool = False,
    may_turn: bool = False,
) -> list[Launch]:
    """Complete a kernel. Each part is a grid, a local size and the sizes that are its own.

    With `narrow`, indices have 32 bits if they fit. `ends` names the sizes that may be lowered to cut
    an axis short. `counter` is a word that belongs to the queue. With `may_turn`, a negative `first_group` makes
    the kernel count its work-groups down to 0.
    """
    parts = list(parts)
    kernel, final, words = _renumbered(kernel)
    parameters = [name for name in final if name in symbols.parameters]
    values = {name: size for name, size in (sizes | parts[0][2]).items() if name in words}
    values |= {new: symbols.sizes[old] for old, new in final.items() if old in symbols.sizes}
    reach = [abs(size) for size in values.values()] + [
        max(-m.position.low, m.position.high) for m in symbols.marks
    ]
    index = "int" if narrow and max([symbols.reach, *reach]) < 1 << 30 else "long"
    declarations = [symbols.parameters[name][0].replace(name, final[name]) for name in parameters]
    declarations += [f"{index}8 sizes{number}" for number in range(-(-len(values) // 8))]
    declarations += ["global uint *counter"] * has_counter
    lines = [f"typedef {index} index_t;", f"typedef u{index} unsigned_index_t;"]
    lines += [
        f"const index_t {name} = sizes{number // 8}.s{number % 8};" for number, name in enumerate(values)
    ]
    kernel = kernel.replace("$parameters", ", ".join(declarations)).replace("$sizes", "\n".join(lines))
    kernel = kernel.replace("$arguments", ", ".join(each.rpartition(" ")[2] for each in declarations))

    name = "_".join(["xp", *[*(symbols.step_names or ["copy"])][-4:]])
    text = Text(name, kernel, tuple(filter(None, symbols.definitions)), symbols.kernel.footprint.preambles)
    arguments = tuple(symbols.parameters[name][1] for name in parameters)
    places = tuple(
        (axis.loops[0], list(values).index(size))
        for size, axis in (ends or {}).items()
        if size in values and len(axis.loops) == 1
    )
    turn = list(values).index("first_group") if may_turn and len(parts) == 1 else None
    found = []
    for grid, local, own in parts:
        numbers = [own.get(name, size) for name, size in values.items()] + [0] * (-len(values) % 8)
        packed = tuple(_SIZES[index].pack(*numbers[start : start + 8]) for start in range(0, len(numbers), 8))
        found.append(Launch(text, grid, local, arguments, packed + (None,) * has_counter, places, turn))
    return found


def short_launches(
    groups: int, group: int, work: int, compute_units: int
) -> list[tuple[Grid, Grid, dict[str, int]]]:
    """The parts in which a GPU runs so many work-groups, which have `work` statements between them."""
    each = min(
        max(groups * _LONGEST_LAUNCH * compute_units // max(work, 1), compute_units), (1 << 31) // group - 1
    )
    return [
        (min(each, groups - first) * group, group, {"first_group": first}) for first in range(0, groups, each)
    ]


def program_source(preambles: Iterable[str], definitions: Iterable[str], kernels: str) -> str:
    """Put users' code and the helpers before some kernels. Users' macros end before those."""
    preambles, own = list(preambles), [*dict.fromkeys(filter(None, definitions))]
    undefine = [f"#undef {name}" for preamble in preambles for name in _MACRO.findall(preamble)]
    helpers = helpers_for("\n".join([*own, kernels]), "\n".join(preambles))
    return "\n".join([read("prelude.cl"), helpers, *preambles, *own, *undefine, kernels])
