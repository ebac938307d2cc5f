"""What an expression can stand for. Only the scalars exist on the device: the rest is resolved here."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from claret.errors import TranslationError
from claret.programs.python.common._tree import Axis, Expression, Memory
from claret.programs.python.reading._body import Helper
from claret.programs.types._dtypes import DType

Value = Any
"""An `Expression`, a tuple of values, or one of the classes below."""


class Refusal(Exception):
    """A problem and its cure. Whoever knows the place in the source makes it a `TranslationError`."""


@dataclass(frozen=True)
class Static:
    """An object that is known while translating: None, a string, a module, a type or a library's function."""

    value: Any


@dataclass(frozen=True)
class Opaque:
    """An object that a kernel can do nothing with, unless it is of a `kind` whose attributes may be asked for."""

    description: str
    kind: type | None = None


@dataclass(frozen=True)
class Fields:
    """A named tuple, a dict with strings for keys, or the attributes that the kernel uses of an object."""

    names: tuple[str, ...]
    values: tuple[Value, ...]
    is_tuple: bool = False
    kind: type | None = None


@dataclass(frozen=True)
class View:
    """An array, a row of one, a record or a field. It refers to memory, as it does in NumPy."""

    memory: Memory
    axes: tuple[Axis, ...]
    """Those that have no index yet."""
    dtype: DType
    subscripts: tuple[tuple[Axis, Expression], ...] = ()
    field_offset: int = 0
    others: tuple[tuple[Expression, View], ...] = ()
    """After `a, b = b, a`: what it refers to instead where a condition holds. At most one does."""

    @property
    def usual(self) -> View:
        return dataclasses.replace(self, others=()) if self.others else self

    @property
    def cases(self) -> list[View]:
        return [self.usual, *(view for _, view in self.others)]

    def changed(self, change: Callable[[View], View]) -> View:
        """The same change to each case."""
        if not self.others:
            return change(self)
        others = tuple((condition, change(view)) for condition, view in self.others)
        return dataclasses.replace(change(self.usual), others=others)


@dataclass(frozen=True)
class Range:
    start: Expression
    stop: Expression
    step: Expression


@dataclass(frozen=True)
class Series:
    """Anything else that a loop can run over."""

    length: Expression
    item: Callable[[Expression], Value]


@dataclass(eq=False)
class Function:
    """A user's plain function, with the values that it names."""

    name: str
    signature: inspect.Signature
    body: Helper | TranslationError
    """A function that cannot be read is an error only where it is called."""
    captured: dict[str, Value]
    defaults: dict[str, Value]


@dataclass(frozen=True)
class Partial:
    """A `functools.partial`."""

    function: Value
    arguments: tuple[Value, ...]
    keywords: Fields


def whole(memory: Memory) -> View:
    return View(memory, tuple(Axis(length, n) for n, length in enumerate(memory.lengths)), memory.dtype)


def map_scalars(value: Value, change: Callable[[Expression], Any]) -> Value:
    """The same structure, with something else for each scalar that may differ between iterations."""
    match value:
        case Expression():
            return change(value)
        case tuple():
            return tuple(map_scalars(item, change) for item in value)
        case Fields():
            return dataclasses.replace(value, values=map_scalars(value.values, change))
        case View():
            subscripts = tuple((axis, change(index)) for axis, index in value.subscripts)
            return dataclasses.replace(value, subscripts=subscripts, others=map_scalars(value.others, change))
        case Range():
            return Range(change(value.start), change(value.stop), change(value.step))
    return value


def scalars_of(value: Value) -> list[Expression]:
    found: list[Expression] = []
    map_scalars(value, found.append)
    return found


def with_scalars(value: Value, scalars: list[Any]) -> Value:
    remaining = iter(scalars)
    return map_scalars(value, lambda _: next(remaining))


def same_form(one: Value, other: Value) -> bool:
    """Whether they differ in their scalars alone."""
    return bool(map_scalars(one, lambda _: None) == map_scalars(other, lambda _: None))


def unsettled(name: str, one: Value, other: Value) -> Refusal:
    cure = "return the same kind of value on every path" if name == "the result" else "use a name for each"
    return Refusal(
        f"the type of {name} cannot be settled, since it is {describe(one, True)} on one path and "
        f"{describe(other, True)} on another: {cure}"
    )


def counted(axes: int) -> str:
    return f"{axes} {'axis' if axes == 1 else 'axes'}"


def describe(value: Value, with_dtype: bool = False) -> str:
    match value:
        case Expression():
            return f"a number ({value.type})"
        case tuple():
            return f"a tuple of {len(value)}"
        case View():
            kind = "the array" if value.axes and not value.subscripts else "a part of"
            dtype = f" ({value.dtype})" * (not value.dtype.names)
            return f"{kind} {value.memory.name}{dtype * with_dtype}"
        case Static(value=None):
            return "None"
        case Static(value=str()):
            return "a string"
        case Static():
            return str(getattr(value.value, "__name__", type(value.value).__name__))
        case Opaque():
            return value.description
        case Function():
            return f"the function {value.name}"
        case Fields():
            return f"a {value.kind.__name__}" if value.kind else "an object with fields"
        case Partial():
            return describe(value.function)
    return "a range or an iterator"
