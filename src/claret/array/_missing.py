"""What to tell someone who asks for a name that NumPy has and this namespace lacks."""

from __future__ import annotations

import numpy as np

ABSENT = {
    "arrays on a device hold no text and no objects": (
        "bytes_", "char", "frompyfunc", "fromregex", "object_", "str_", "strings",
    ),
    "arrays on a device hold no dates": (
        "busday_count", "busday_offset", "busdaycalendar", "datetime64", "datetime_as_string", "datetime_data",
        "is_busday", "isnat", "timedelta64",
    ),
    "no device has floats wider than float64": ("clongdouble", "complex256", "float128", "longdouble"),
    "the array class has no subclasses": (
        "asmatrix", "bmat", "ma", "matrix", "memmap", "rec", "recarray", "record",
    ),
    "it works on the host's memory": ("ctypeslib", "nditer", "nested_iters", "polynomial"),
    "it is about NumPy's own build": (
        "core", "f2py", "get_include", "info", "show_config", "show_runtime", "test",
    ),
}  # fmt: skip
"""NumPy's names that are left out, by the reason."""


def explain(name: str) -> object:
    """The module's `__getattr__`."""
    if name == "typing":
        return np.typing
    message = f"module 'claret.array' has no attribute {name!r}"
    if name in np.__all__ and not name.startswith("_"):
        reason = next((why for why, names in ABSENT.items() if name in names), "it does not run on a device")
        message += f": {reason}. Use numpy.{name}, on arrays that numpy.asarray has downloaded"
        # With a name and an object of its own, Python suggests no similar name, which would mean something else.
        raise AttributeError(message, name=name, obj=None)
    raise AttributeError(message)
