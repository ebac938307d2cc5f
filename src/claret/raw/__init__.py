"""The C API: every function, constant and type of OpenCL 3.1 and its extensions, under its C name.

Parameters come in C's order. An output parameter takes a ctypes object, a writable buffer, or a Python list,
which is filled. A failure raises; the functions of `unchecked` return the code.
"""

from claret.raw import _namespace, unchecked
from claret.raw._namespace import name_of

__all__ = ["name_of", "unchecked"]
__all__ += _namespace.NAMES


def __getattr__(name: str) -> object:
    return _namespace.look_up(globals(), name, checked=True)


def __dir__() -> list[str]:
    return __all__
