"""What is known of a kernel's parameters: the result of discovery, and the input of argument checks."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

import numpy as np


class CType(NamedTuple):
    """A value's type, or what a pointer points to, with typedefs resolved."""

    name: str
    """As the source spells it, without the `*`: `real`, `struct Body`, `image2d_t`."""
    kind: Literal["scalar", "vector", "struct", "void", "unknown"]
    dtype: np.dtype[Any] | None = None
    """The scalar, a vector's component, or a struct in the device's layout. `bool` is `np.bool_`;
    enums, atomics and `size_t` are the integer that they are; an array is its element."""
    width: int = 1
    """A vector's components as written: 3 for `float3`."""
    size: int = 0
    """`sizeof` on the device, of the whole array for a pointer to one. 0 if unknown."""
    shape: tuple[int, ...] = ()
    """The extents, if a typedef makes it an array."""


class Parameter(NamedTuple):
    """One parameter of a kernel."""

    name: str
    """As the author wrote it, whatever the driver renamed it to; `arg0` and so on if nobody knows."""
    kind: Literal["value", "global", "constant", "local", "image", "sampler", "pipe", "queue", "unknown"]
    type: CType
    writable: bool = False
    """False for values, `const` and `constant` pointers and `read_only` images."""
