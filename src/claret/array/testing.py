"""`numpy.testing`, whose assertions download their arrays first."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from claret.array._functions._files import on_host

__all__: list[str] = []


def __getattr__(name: str) -> Any:
    # numpy.testing is slow to import, so that waits until it is needed.
    if name.startswith("_"):
        raise AttributeError(f"module 'claret.array.testing' has no attribute {name!r}")
    theirs = getattr(np.testing, name)
    if not name.endswith(("_equal", "_allclose", "_less", "_ulp", "_nulp")):
        return theirs
    return functools.wraps(theirs)(
        lambda *arguments, **options: theirs(*on_host(arguments), **on_host(options))
    )
