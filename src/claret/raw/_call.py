"""The state of one call while its arguments are converted."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from claret.loader._session import Session
from claret.loader._table import FunctionTable


class Parameter(NamedTuple):
    name: str
    c_type: str
    # For a pointer, the type that it points to, without `const`.
    element: str
    # How many elements it must have: a number, or the name of the parameter that says.
    length: int | str
    # For an output array, the output parameter that says how many elements there are.
    counter: str = ""


class Call:
    def __init__(self, function: str, given: dict[str, Any], session: Session) -> None:
        self.function = function
        self.given = given
        self.session = session
        # The platform that the handles seen so far belong to.
        self.table: FunctionTable | None = None
        # What goes to C, by parameter.
        self.arguments: dict[str, Any] = {}
        # The user's memory and functions that the driver may go on using after the call.
        self.lent: list[object] = []
        # Whatever must live until the call returns.
        self.temporaries: list[object] = []
        # Called with the result and the error code when the call has returned.
        self.afterwards: list[Callable[[int | None, int], object]] = []

    @property
    def api(self) -> FunctionTable:
        assert self.table
        return self.table

    def length(self, parameter: Parameter) -> int:
        length = parameter.length
        return length if isinstance(length, int) else int(self.arguments[length])

    def reason(self, parameter: Parameter) -> str:
        """Why a parameter needs as many elements as it does."""
        length = self.length(parameter)
        return (
            f"it needs {length}" if isinstance(parameter.length, int) else f"{parameter.length} is {length}"
        )

    def wrong_type(self, name: str, expected: str, value: object) -> TypeError:
        return TypeError(f"{self.function}: {name} takes {expected}, but got {describe(value)}.")

    def wrong_value(self, name: str, problem: str) -> ValueError:
        return ValueError(f"{self.function}: {name} {problem}.")


def describe(value: object) -> str:
    if isinstance(value, list | tuple | dict | bytes | bytearray | str) and len(value) > 4:
        return f"a {type(value).__name__} of length {len(value)}"
    text = repr(value)
    return text if len(text) <= 80 and "\n" not in text else f"a {type(value).__name__}"
