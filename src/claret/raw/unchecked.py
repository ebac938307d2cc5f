"""The functions of `claret.raw` as C has them: a driver's failure is a code, and raises nothing.

Arguments are converted and checked all the same.
"""

from claret.raw import _namespace

__all__ = _namespace.FUNCTIONS


def __getattr__(name: str) -> object:
    return _namespace.look_up(globals(), name, checked=False)


def __dir__() -> list[str]:
    return __all__
