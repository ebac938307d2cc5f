"""Picks the C functions that a kernel calls out of the helper files, so that it compiles no others.

A helper is one paragraph of its file. It is written for a type `T`, and `name_T` is called as `name_float`.
"""

from __future__ import annotations

import functools
import io
import os
import re
import weakref
from typing import TYPE_CHECKING

from claret._registry import constants as c
from claret.errors import UnsupportedError
from claret.loader._quirks.building import build_quirks
from claret.loader._quirks.running import running_quirks

if TYPE_CHECKING:
    from claret.runtime.devices._device import Device

_FILES = ("integer.cl", "real.cl", "complex.cl", "search.cl", "random.cl", "atomic.cl", "half.cl")
_CALL = re.compile(r"\b(\w+)_(u?char|u?short|u?int|u?long|float|double)\(")
_RECORD = re.compile(r"\brecord_(\d+)_(uchar|ushort|uint|ulong)\b")
_DEFINITION = re.compile(r"^static \w+ (\w+)_T\(", re.MULTILINE)

_options: weakref.WeakKeyDictionary[Device, tuple[str, ...]] = weakref.WeakKeyDictionary()


@functools.cache
def read(name: str, beside: str = __file__) -> str:
    """The text of one of our OpenCL C files, by its path from the folder of a module's file."""
    # Python 3.12's `pathlib` imports modules as it works, which fails in a finaliser at exit.
    with io.TextIOWrapper(io.FileIO(os.path.join(os.path.dirname(beside), name)), "utf-8") as file:
        return file.read()


def build_options(device: Device) -> tuple[str, ...]:
    """For all code that Claret writes itself. It is not for the user to mend, so its warnings are off."""
    return _options.get(device) or _options.setdefault(device, _choose_options(device))


def _choose_options(device: Device) -> tuple[str, ...]:
    if device.version < (1, 2):
        # Its launches convert their arguments by the types that the driver reports.
        raise UnsupportedError(
            f"Arrays and kernels in Python need OpenCL 1.2, and {device.name} has {device.version}.",
            advice="Update the driver, or use cl.Program and cl.Buffer, which work with 1.1.",
        )
    options = ("-w", *build_quirks(device.platform._driver).generated_options)
    if device.single_fp_config & c.CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT:
        return (*options, "-cl-fp32-correctly-rounded-divide-sqrt")
    return options


def ptx_generation(device: Device) -> int:
    """NVIDIA's major compute capability, which no macro gives, or 0 if the compiler takes no inline PTX."""
    takes_ptx = running_quirks(device.platform._driver).takes_inline_ptx
    return (takes_ptx and device.compute_capability_major_nv) or 0


def adds_in_ptx(device: Device) -> bool:
    """Whether floats of both widths have an atomic addition. Elsewhere they take a loop of atomic exchanges."""
    return ptx_generation(device) >= 6


def specialise(text: str, name: str) -> str:
    """`text` for the scalar type `name`.

    `T2` is its complex type. `WORD` is the unsigned type in which integers wrap around, since signed overflow
    is undefined in C. `BITS`, `PI`, `LN2`, `LN10`, `EPSILON`, `LARGEST` and `SMALLEST` are its constants.
    """
    suffix, family = ("", "DBL") if name == "double" else ("_F", "FLT")
    words = {
        "T": name,
        "_T": f"_{name}",
        "T2": f"{name}2",
        "WORD": "ulong" if name.endswith("long") else "uint",
        "BITS": f"(8 * (int)sizeof({name}))",
        "PI": f"M_PI{suffix}",
        "LN2": f"M_LN2{suffix}",
        "LN10": f"M_LN10{suffix}",
        "EPSILON": f"{family}_EPSILON",
        "LARGEST": f"{family}_MAX",
        "SMALLEST": f"{family}_MIN",
    }
    return re.sub(r"_T\b|\b[A-Z][A-Z0-9]*\b", lambda match: words.get(match[0], match[0]), text)


def helpers_for(text: str, preamble: str) -> str:
    """The definitions of what `text` uses and `preamble` does not name, each after those that it uses."""
    found = {
        match[0]: f"typedef struct {{ {match[2]} words[{match[1]}]; }} {match[0]};"
        for match in _RECORD.finditer(text)
    }

    def include(caller: str, own_name: str) -> None:
        for call in _CALL.finditer(caller):
            is_known = call[0] == own_name or call[0] in found or re.search(rf"\b{call[0][:-1]}\b", preamble)
            if not is_known and call[1] in _library():
                definition = specialise(_library()[call[1]], call[2])
                include(definition, call[0])
                found[call[0]] = definition

    include(text, "")
    return "\n\n".join(found.values())


@functools.cache
def _library() -> dict[str, str]:
    paragraphs = [paragraph for name in _FILES for paragraph in read(name).split("\n\n")]
    return {match[1]: match.string for match in map(_DEFINITION.search, paragraphs) if match}
