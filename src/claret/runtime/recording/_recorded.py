"""`cl.record`, and the recordings that a function keeps."""

from __future__ import annotations

import functools
import sys
import types
from collections.abc import Callable
from typing import Any, TypeVar, cast

from claret._native import core
from claret.errors import PerformanceWarning
from claret.errors._base import check_pickle_version, warn
from claret.runtime.commands._queue import wants_synchronous
from claret.runtime.recording import _containers
from claret.runtime.recording._first_call import FirstCall, Outcome
from claret.runtime.recording._watching import classes_in, variables_of

_Function = TypeVar("_Function", bound=Callable[..., Any])

MOST_RECORDINGS = 32
_MOST_IN_A_ROW = 16
_NEW_EACH_TIME = (
    "its integers, strings, shapes or globals keep changing, or a float that it converts, as math.sin(t), "
    "float(t) and np.float32(t) do (xp.sin(t), np.sin(t) and arithmetic do not)"
)


def record(function: _Function) -> _Function:
    """Run a function's device work again without running its Python.

    The first call with each pattern of arguments runs the function, and notes its launches, fills and copies.
    Later calls repeat those, with their own arrays, buffers and floats, and return fresh arrays. What cannot be
    repeated, such as a download, raises `claret.errors.RecordError`. `__wrapped__` is the plain function.
    """
    if not callable(function):
        raise TypeError(f"cl.record takes a function, not {type(function).__name__}")
    return cast(_Function, Recorded(function))


class Recorded(core.RecordedBase):
    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function, self._rules = function, _containers
        self._name = getattr(function, "__qualname__", "this function")
        self._in_a_row = self._replays_before = 0
        self._has_warned = False
        self._argument_classes: dict[type, None] = {}

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is None:
            return self
        if _containers.is_container(instance) or not hasattr(instance, "__dict__"):
            return types.MethodType(self, instance)
        # Any other object is no argument, so it keeps recordings of its own. A copy of it must not use them.
        key = f"_recorded {self._name}"
        bound = vars(instance).get(key)
        if bound is None or getattr(bound._function, "__self__", None) is not instance:
            bound = vars(instance)[key] = Recorded(types.MethodType(self._function, instance))
        return bound

    def __repr__(self) -> str:
        return f"<claret.record of {self._name}>"

    def __reduce__(self) -> str | tuple[Any, ...]:
        """By name where the name leads to it, since pickle could then not find the plain function."""
        found: object = sys.modules.get(self.__module__)
        for part in self._name.split("."):
            found = getattr(found, part, None)
        is_sent_whole = (
            self.__module__ == "__main__" and "cloudpickle" in sys._getframe(1).f_globals["__name__"]
        )
        return self._name if found is self and not is_sent_whole else (restore, (1, self._function))

    def _record(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if wants_synchronous():
            return self._function(*arguments, **keywords)
        self._argument_classes |= dict.fromkeys(classes_in((arguments, keywords)))
        variables = variables_of(self._function, self._argument_classes)
        outcome = FirstCall(arguments, keywords, variables).run(self._function, self._name)
        if outcome.key:
            if [(id(holder), name) for holder, name in variables] != [(id(h), n) for h, n in self._watches]:
                self._tapes.clear()
                self._watches = variables
            self._keep(outcome)
        return outcome.result

    def _keep(self, outcome: Outcome) -> None:
        self._in_a_row = self._in_a_row + 1 if self._replays == self._replays_before else 1
        self._replays_before = self._replays
        if outcome.tape is not None:
            outcome.tape.last_used = self._replays
            self._tapes[outcome.key] = (outcome.tape, *self._tapes.get(outcome.key, ()))
        kept = [(key, tape) for key, tapes in list(self._tapes.items()) for tape in reversed(tapes)]
        if len(kept) > MOST_RECORDINGS:
            key, oldest = min(kept, key=lambda each: each[1].last_used)
            if others := tuple(tape for tape in self._tapes.pop(key, ()) if tape is not oldest):
                self._tapes[key] = others
        if (self._in_a_row >= _MOST_IN_A_ROW or len(kept) > MOST_RECORDINGS) and not self._has_warned:
            self._has_warned = True
            warn(
                f"{self._name} keeps being recorded anew, which is slower than not recording it: "
                f"{outcome.unrepeatable or _NEW_EACH_TIME}.",
                PerformanceWarning,
            )


def restore(version: int, function: Callable[..., Any]) -> Recorded:
    """Pickles name this function, so it keeps its name and its module."""
    check_pickle_version("recorded function", version)
    return Recorded(function)
