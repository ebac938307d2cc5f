"""Builds the kernels that Claret writes itself, and drops those that are no longer used.

On a CPU driver each takes megabytes, so they are kept in two generations.
"""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING

from claret.array._codegen._source import Text, program_source
from claret.loader._quirks.building import build_quirks
from claret.loader._quirks.running import running_quirks
from claret.programs.scalars._helpers import build_options, read

if TYPE_CHECKING:
    from claret.programs._kernel import Kernel
    from claret.programs._program import Program
    from claret.runtime.devices._device import Device

_GENERATION = 48
"""New kernels, after which those that have not been used since the last time are dropped."""

_lock = threading.RLock()
_recent: dict[Hashable, Kernel] = {}
_older: dict[Hashable, Kernel] = {}
_dropped: set[int] = set()
_new_count = 0
on_drop: list[Callable[[], None]] = []
"""Whoever keeps kernels lets go of them when called, and asks again for those that it needs."""


@functools.cache
def program_class() -> type[Program]:
    """Imported with the first array, since it would add a fifth to the time of `import claret.array`."""
    from claret.programs._program import Program

    return Program


def find(key: Hashable, device: Device) -> Kernel | None:
    key = key, build_options(device)
    if (found := _recent.get(key)) is None and (found := _older.get(key)) is not None:
        _recent[key] = found
    return found


def add(source: str, names: dict[Hashable, str], device: Device, *more_options: str) -> list[Kernel]:
    """The kernels of a new program, which `find` then has under the keys of `names`."""
    global _new_count
    options = build_options(device)
    program = program_class()(read("one_item.cl", __file__) + source, options=[*options, *more_options])
    with _lock:
        if _new_count >= _GENERATION:
            _next_generation()
        for key, name in names.items():
            _recent[key, options] = program[name]
            # One that is needed again belongs to a program with many kernels, and must not push the others out.
            _new_count += hash((key, options)) not in _dropped
    return [program[name] for name in names.values()]


def generated(texts: Iterable[Text], device: Device) -> dict[Text, Kernel]:
    """The new ones are built as one program, or as one for each preamble."""
    found = {text: find(text, device) for text in texts}
    missing: dict[Hashable, list[Text]] = {}
    for text in (text for text, kernel in found.items() if kernel is None):
        missing.setdefault(text if text.is_alone else text.preambles, []).append(text)
    for together in missing.values():
        preambles = together[0].preambles
        names: dict[Hashable, str] = {}
        for text in together:
            names[text] = text.name + f"_{len(names)}" * (text.name in names.values())
        kernels = "\n".join(text.kernel.replace("$name", names[text]) for text in together)
        definitions = (each for text in together for each in text.definitions)
        source = "\n".join([*_replacements(device), program_source(preambles, definitions, kernels)])
        found.update(zip(together, add(source, names, device), strict=True))
    return found  # type: ignore[return-value]


def _replacements(device: Device) -> Iterable[str]:
    if running_quirks(device.platform._driver).takes_inline_ptx:
        yield '#define CLARET_DEVICE_FENCE __asm__ volatile("membar.gl;" ::: "memory")'
        yield "#undef prefetch"
        yield '#define prefetch(place, count) __asm__ volatile("prefetch.global.L2 [%0];" :: "l"(place))'
    elif device._kind.runs_on_host and build_quirks(device.platform._driver).ignores_prefetch:
        yield "#undef prefetch"
        yield "#define prefetch(place, count) __builtin_prefetch(place)"
    for name, own in build_quirks(device.platform._driver).unvectorised_functions:
        builtin = f"__builtin_elementwise_{own}"
        yield f"#if __has_builtin({builtin})\n#define {name} {builtin}\n#endif"


def drop_all() -> bool:
    """Drop the kept programs, unless they are too few to matter."""
    with _lock:
        if is_worthwhile := len(_recent) + len(_older) >= _GENERATION:
            _recent.clear()
            _next_generation()
        return is_worthwhile


def _next_generation() -> None:
    global _recent, _older, _new_count
    _dropped.update(map(hash, _older.keys() - _recent.keys()))
    _recent, _older, _new_count = {}, _recent, 0
    for forget in on_drop:
        forget()
