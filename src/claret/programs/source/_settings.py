"""`defines`, `types`, `options` and `include_dirs`, checked and brought into one form.

Drivers split their option string at spaces, each in its own way, so definitions and folders never go
there: definitions become source text, and headers are found by us.
"""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from claret.programs.source._text import normalize, without_comments
from claret.programs.types._builtin_types import C_NAMES
from claret.programs.types._typedefs import checked_dtype

Options = str | Iterable[str | os.PathLike[str]] | None
Folders = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None

_MACRO_NAME = r"[A-Za-z_]\w*(\([\w ,.]*\))?"
_WORD = r"""(?:"(?:\\"|[^"])*+"|'[^']*+'|\\["' ]|[^\s"'])++|["']"""
_ANOTHER_OPTION = r"\s-(?:[DIU]|cl-|[wg](?:\s|$)|W[a-z])"


class Settings(NamedTuple):
    """How a source is to be compiled."""

    defines: dict[str, str | None]
    """Each macro's replacement text; None for one that is left undefined."""
    types: dict[str, np.dtype[Any]]
    options: tuple[str, ...]
    include_dirs: tuple[str, ...]
    typed_defines: dict[str, str]
    """For the macros that hold NumPy integers, the text that keeps their types. `defines` has bare digits."""


def make_settings(
    defines: Mapping[str, object] | None,
    types: Mapping[str, DTypeLike] | None,
    options: Options,
    include_dirs: Folders,
) -> Settings:
    """Check what the user gave, and move `-D`, `-U` and `-I` out of the options."""
    for name, given in (("defines", defines), ("types", types)):
        if given is not None and not isinstance(given, Mapping):
            raise TypeError(f"{name} must be a dict of names and values, not {type(given).__name__}")
    if isinstance(include_dirs, str | os.PathLike):
        include_dirs = [include_dirs]
    folders = [os.fspath(folder) for folder in include_dirs or ()]
    macros: dict[str, object] = {}
    rest = []
    words = iter(split_options(options))
    for word in words:
        if word[:2] not in ("-D", "-U", "-I"):
            rest.append(word)
            continue
        argument = word[2:].strip() or next(words, "")
        if not argument:
            raise ValueError(f"the option {word} needs a value after it")
        if word[1] == "I":
            folders.append(argument.strip('"'))
        else:
            name, equals, value = argument.partition("=")
            macros[name.strip()] = None if word[1] == "U" else value if equals else True
    macros.update(defines or {})
    replacements = {name: _replacement(name, value) for name, value in macros.items()}
    typed = {
        name: _literal(name, value, typed=True)
        for name, value in macros.items()
        if isinstance(value, np.integer | np.ndarray | list | tuple)
    }
    return Settings(
        replacements,
        {name: checked_dtype(name, dtype) for name, dtype in (types or {}).items()},
        tuple(rest),
        tuple(os.path.abspath(os.path.expanduser(folder)) for folder in folders),
        {name: text for name, text in typed.items() if text != replacements[name]},
    )


def split_options(options: Options) -> list[str]:
    """One word an option. A string is split as a shell would, but a Windows path keeps its backslashes."""
    if options is None:
        return []
    if isinstance(options, str):
        return _split(options)
    words: list[str] = []
    for option in options:
        text = os.fspath(option) if isinstance(option, os.PathLike) else option
        if not isinstance(text, str):
            raise TypeError(f"options must be strings, not {type(text).__name__}")
        is_value = bool(words) and words[-1] in ("-D", "-U", "-I")
        has_value = text.strip()[:2] in ("-D", "-I") and not re.search(_ANOTHER_OPTION, text.strip())
        words += [text.strip()] if is_value or has_value else _split(text)
    return words


def _split(text: str) -> list[str]:
    def unquote(match: re.Match[str]) -> str:
        return match[1].replace('\\"', '"') if match[1] is not None else match[2] or match[3] or ""

    words = re.findall(_WORD, text)
    if '"' in words or "'" in words or "\0" in text:
        raise ValueError(f"the options {text!r} have a NUL or a quotation mark that is never closed")
    return [re.sub(r""""((?:\\"|[^"])*+)"|'([^']*)'|\\(["' ])""", unquote, word) for word in words]


def _replacement(name: object, value: object) -> str | None:
    if not isinstance(name, str) or not re.fullmatch(_MACRO_NAME, name, re.ASCII):
        raise ValueError(f"{name!r} cannot be the name of a macro; write defines={{'NAME': value}}")
    if value is None or value is False or value is np.False_:
        return None
    if isinstance(value, os.PathLike):
        value = '"' + os.path.abspath(value).replace(os.sep, "/") + '"'
    if not isinstance(value, str):
        return _literal(name, value)
    # The value has to end with its line, whatever it holds, or it would swallow or add source.
    code = without_comments(normalize(value) + "\n;")
    text = code[:-1].replace("\n", " ").strip()
    if not code.endswith(";") or "\0" in value or text.endswith("\\"):
        raise ValueError(f"the value of the macro {name} has a NUL, or a comment or escape that never ends")
    return text


def _literal(name: str, value: object, typed: bool = False) -> str:
    """A number, or nested sequences of them, as C spells it."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if typed and isinstance(value, np.integer):
        return _typed_integer(value)
    if isinstance(value, int | np.integer | np.bool_):
        number = int(value)
        if not -(2**63) <= number < 2**64:
            raise OverflowError(f"the value of the macro {name} does not fit in 64 bits")
        if number == -(2**63):
            return "LONG_MIN"
        return f"{number}UL" if number >= 2**63 else str(number)
    if isinstance(value, float | np.floating):
        if not math.isfinite(value):
            return "NAN" if math.isnan(value) else "INFINITY" if value > 0 else "-INFINITY"
        single = isinstance(value, np.float32 | np.float16)
        return f"{np.float32(value)!s}f" if single else repr(float(value))
    if isinstance(value, list | tuple | np.ndarray):
        return (
            "{"
            + ", ".join(item if isinstance(item, str) else _literal(name, item, typed) for item in value)
            + "}"
        )
    cure = "; a dtype goes in types=" if isinstance(value, type | np.dtype) else ""
    raise TypeError(f"the macro {name} must be text, a number, a bool or a sequence, not {value!r}{cure}")


def _typed_integer(value: np.integer[Any]) -> str:
    c_name = C_NAMES[f"{value.dtype.kind}{value.itemsize}"]
    if value.itemsize < 4:
        return f"(({c_name}){value})"
    suffix = {"int": "", "uint": "U", "long": "L", "ulong": "UL"}[c_name]
    # C has no negative literals, and the lowest number's magnitude does not fit its type.
    return (
        f"({value + 1}{suffix} - 1)"
        if value < 0 and value == np.iinfo(value.dtype).min
        else f"{value}{suffix}"
    )
