"""Where the first load of an algorithm comes from."""

from __future__ import annotations

import functools
from typing import NamedTuple

from claret.programs.types._dtypes import DType, c_type


class Source(NamedTuple):
    """Elements that a kernel reads as `LOAD(index)`, counting in C order."""

    dtype: DType
    text: str
    """Defines `LOAD`, and the `LOAD_PARAMETERS` that end the kernel's own, with a comma before each."""
    arguments: tuple[object, ...]


@functools.cache
def stored_text(dtype: DType) -> str:
    """For elements that lie at the start of a buffer, which is the one argument."""
    return (
        f"#define LOAD_PARAMETERS , global const {c_type(dtype)} *source\n#define LOAD(index) source[index]"
    )
