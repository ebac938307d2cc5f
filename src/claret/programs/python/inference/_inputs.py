"""Sorts the values of a call into arrays, numbers and what is fixed in the code.

On the way it writes the Python that takes a later call's values apart, and checks that the same code fits them.
That text holds no name or string of the user's.
"""

from __future__ import annotations

import dataclasses
import enum
import functools
import importlib
import inspect
from collections.abc import Collection
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from claret.errors import TranslationError
from claret.programs.python.common._errors import Place
from claret.programs.python.common._tree import INT, Memory, Parameter
from claret.programs.python.inference._arithmetic import Arithmetic
from claret.programs.python.inference._values import (
    Fields,
    Function,
    Opaque,
    Partial,
    Refusal,
    Static,
    Value,
    whole,
)
from claret.programs.python.reading._body import helper_for
from claret.programs.python.reading._host import loop_name
from claret.programs.python.reading._source import is_library_function
from claret.programs.types._dtypes import FLOAT32, FLOAT64, DType, Precision, as_dtype, computed_as, real_part
from claret.runtime.memory import _pyopencl
from claret.runtime.memory._linear import LinearMemory

_MOST_ITEMS = 128
_DEEPEST = 32
_INTEGER_LIMITS = [(0, 2**bits - 1) for bits in (7, 8, 15, 16, 31, 32, 63)]
_INTEGER_LIMITS += [(-(2**bits), 2**bits - 1) for bits in (7, 15, 31, 63)]


class Origin(NamedTuple):
    """Where the generated Python has a value, and what that is in this call."""

    text: str
    value: Any


@dataclasses.dataclass
class Requests:
    """What a translation has turned out to need of the host's values."""

    constants: set[str] = dataclasses.field(default_factory=set)
    """The origins of integers that become part of the code."""
    attributes: dict[type, list[str]] = dataclasses.field(default_factory=dict)


class Inputs:
    def __init__(
        self,
        values: dict[str, Any],
        precision: Precision,
        requests: Requests,
        reduced: Collection[str] = (),
        dtypes: Collection[DType] = (),
    ) -> None:
        """`reduced` names the first values of reductions.

        `dtypes` are those of arrays that the values only stand for.
        """
        self.steps: list[tuple[bool, str]] = []
        """In order: statements, and conditions (marked true) under which this code does not fit."""
        self.objects: dict[str, Any] = {}
        """The globals of those steps."""
        self.arrays: dict[Memory, Origin] = {}
        self.numbers: dict[Parameter, Origin] = {}
        self.lengths: dict[Parameter, Origin] = {}
        self.names = [f"v{number}" for number in range(len(values))]
        self._fixed, self._attributes = requests.constants, requests.attributes
        self._reduced, self._count = reduced, len(values)
        self._functions: dict[FunctionType, tuple[str, Function]] = {}
        self._within: list[object] = []
        self.arithmetic = Arithmetic(precision, FLOAT32)
        self.values = {
            name: self._take(name, text, value, 0)
            for text, (name, value) in zip(self.names, values.items(), strict=True)
        }
        floats = [
            real for dtype in (*dtypes, *(each.dtype for each in self.arrays)) for real in _floats_in(dtype)
        ]
        self.arithmetic = Arithmetic(precision, np.result_type(*floats or [precision.default(FLOAT64)]))
        for number in self.numbers:
            if number.type.weak and number.type.dtype.kind in "fc":
                number.type = self.arithmetic.constant(self.numbers[number].value).type

    def guarded(self, heading: str, otherwise: str, lines: list[str], **objects: Any) -> Any:
        """A function that runs the lines if the code fits its values, and returns `otherwise` if not."""
        steps = [
            f"if {text}: return {otherwise}" if is_condition else text for is_condition, text in self.steps
        ]
        namespace = self.objects | objects
        exec(
            compile("\n    ".join([f"def launch({heading}):", *steps, *lines]), "<claret>", "exec"), namespace
        )
        return namespace["launch"]

    def confine(self, parameter: Parameter, dtype: DType, place: Place) -> None:
        """The code converts this Python integer to that dtype, which NumPy does only if it fits."""
        (text, value), limits = (self.numbers | self.lengths)[parameter], np.iinfo(dtype)
        if not limits.min <= value <= limits.max:
            problem = f"{parameter.name} is {value}, which does not fit {dtype}: use a wider type here"
            raise OverflowError(place.describe(problem))
        self._unless(f"not {limits.min} <= {text} <= {limits.max}")

    def is_negative(self, parameter: Parameter) -> bool:
        """If not, the code fits only such values."""
        text, value = (self.numbers | self.lengths)[parameter]
        self._unless(f"{text} < 0")
        return bool(value < 0)

    def _take(self, name: str, text: str, value: Any, depth: int) -> Value:
        plain = value.__func__ if isinstance(value, MethodType) else value
        if isinstance(plain, FunctionType) and not is_library_function(plain):
            return self._function(text, value)
        if attribute := _wrapping(value):
            self._unless(
                f"type({text}) is not {self._keep(type(value))} or {self._keep(_wrapping)}({text}) is None"
            )
            return self._unpack(f"[{text}.{attribute}]", {name: getattr(value, attribute)}, depth)[0]
        if isinstance(value, str | bytes | np.dtype | range):
            self._unless(f"type({text}) is not {self._keep(type(value))} or {text} != {self._keep(value)}")
            return Static(value)
        if value is None or _is_static(value):
            self._unless(f"{text} is not {self._keep(value)}")
            return Static(value)
        # Not type(), since a recording passes floats and NumPy's arrays as proxies.
        self._unless(f"{text}.__class__ is not {self._keep(value.__class__)}")
        if _pyopencl.is_array(value):
            return self._unpack(f"[{self._keep(shared_array)}({text})]", {name: shared_array(value)}, depth)[
                0
            ]
        try:
            if isinstance(value, int | float | complex | np.number | np.bool_):
                return self._number(name, text, value)
            if is_array(value):
                return self._array(name, text, value)
        except (Refusal, TypeError) as error:
            return Opaque(f"{name}, since {error}")
        if depth < _DEEPEST and (taken := self._collection(name, text, value, depth + 1)) is not None:
            return taken
        kind = type(value)
        if kind is _Missing:
            return Opaque(f"{name}, since that attribute does not exist")
        if isinstance(value, tuple | list) or hasattr(kind, "__array__"):
            size = f" of over {_MOST_ITEMS} items" * isinstance(value, tuple | list)
            return Opaque(f"{name} ({kind.__name__}{size}): make it an array with xp.asarray")
        problem = (
            f"{name} ({kind.__name__}): use numbers, arrays and tuples, which may be attributes of an object"
        )
        return Opaque(problem, kind if depth < _DEEPEST and kind not in self._attributes else None)

    def _number(self, name: str, text: str, value: Any) -> Value:
        constant = self.arithmetic.constant(value)
        if text in self._fixed or (constant.type == INT and not -(2**63) <= value < 2**63):
            self._unless(f"{text} != {self._keep(value)}")
            return constant
        parameter = Parameter(constant.type, name)
        if constant.type == INT and name in self._reduced:
            # So that `best = 0; best = max(best, x[i])` has the dtype of x.
            parameter.limits = next(each for each in _INTEGER_LIMITS if each[0] <= value <= each[1])
        if constant.type == INT:
            low, high = parameter.limits or _INTEGER_LIMITS[-1]
            self._unless(f"not {low} <= {text} <= {high}")
        self.numbers[parameter] = Origin(text, value)
        return parameter

    def _array(self, name: str, text: str, value: Any) -> Value:
        self._unless(f"{text}.dtype != {self._keep(value.dtype)}")
        dtype = as_dtype(value.dtype)
        if dtype.kind != "V":
            self.arithmetic.number(dtype)
        self.steps.append((False, f"{text}_shape = {text}.shape"))
        self._unless(f"len({text}_shape) != {len(value.shape)}")
        lengths: list[Any] = []
        for axis, length in enumerate(value.shape):
            origin = Origin(f"{text}_shape[{axis}]", length)
            if origin.text in self._fixed:
                self._unless(f"{origin.text} != {length}")
                lengths.append(self.arithmetic.constant(length))
            else:
                lengths.append(Parameter(INT, f"{name}_length{axis}"))
                self.lengths[lengths[-1]] = origin
        memory = Memory(name, dtype, "global", tuple(lengths))
        self.arrays[memory] = Origin(text, value)
        return whole(memory)

    def _collection(self, name: str, text: str, value: Any, depth: int) -> Value | None:
        if isinstance(value, functools.partial):
            parts = {f"{name}_function": value.func, name: value.args, f"{name}_named": value.keywords}
            return Partial(*self._unpack(f"{text}.func, {text}.args, {text}.keywords", parts, depth))
        if isinstance(value, tuple | list | dict):
            self._unless(f"len({text}) != {len(value)}")
            if len(value) > _MOST_ITEMS:
                return None
        if isinstance(value, tuple | list):
            labels = getattr(value, "_fields", range(len(value)))
            items = self._unpack(
                text, {f"{name}_{label}": item for label, item in zip(labels, value, strict=True)}, depth
            )
            return Fields(labels, items, True) if hasattr(value, "_fields") else items  # type: ignore[arg-type]
        kind = None
        if isinstance(value, dict) and all(isinstance(key, str) for key in value):
            fields, reading = value, f"{text}.values()"
            self._unless(f"list({text}) != {self._keep(list(value))}")
        elif names := tuple(self._attributes.get(type(value), ())):
            # Objects that refer to each other would be followed for ever.
            if any(value is outer for outer in self._within):
                return None
            kind, fields = type(value), {each: getattr(value, each, _Missing()) for each in names}
            reading = f"[getattr({text}, name, {self._keep(_Missing())}) for name in {self._keep(names)}]"
        else:
            return None
        self._within.append(value)
        values = self._unpack(reading, {f"{name}_{key}": item for key, item in fields.items()}, depth)
        self._within.pop()
        return Fields(tuple(fields), values, kind=kind)

    def _function(self, text: str, function: FunctionType) -> Value:
        if function in self._functions:
            first, known = self._functions[function]
            self._unless(f"{text} != {first}")
            return known
        # By its code, since a closure is a new object on each call, and a reloader replaces the code alone.
        self._unless(f"type({text}) is not {self._keep(type(function))}")
        self._unless(f"{text}.__code__ is not {self._keep(function.__code__)}")
        if loop_name(0) in function.__code__.co_freevars:
            return Opaque(
                f"the kernel {function.__name__}: call it outside the loop, or take off its @cl.kernel"
            )
        signature = inspect.signature(function, follow_wrapped=False)
        try:
            helper = helper_for(function)
        except TranslationError as error:
            return Function(function.__name__, signature, error, {}, {})
        result = Function(function.__name__, signature, helper, {}, {})
        self._functions[function] = text, result
        if helper.captures:
            values = dict(zip(helper.captures, helper.read_captures(function), strict=True))
            within, self._within = self._within, []  # A method may pass its object on.
            taken = self._unpack(f"{self._keep(helper.read_captures)}({text})", values, 0)
            self._within = within
            result.captured = dict(zip(values, taken, strict=True))
        defaults = {name: p.default for name, p in signature.parameters.items() if p.default is not p.empty}
        if defaults:
            reading = f"(*({text}.__defaults__ or ()), *({text}.__kwdefaults__ or {{}}).values())"
            result.defaults = dict(zip(defaults, self._unpack(reading, defaults, 0), strict=True))
        return result

    def _unpack(self, text: str, values: dict[str, Any], depth: int) -> tuple[Value, ...]:
        names = [f"v{self._count + number}" for number in range(len(values))]
        self._count += len(values)
        self.steps.append((False, f"[{', '.join(names)}] = {text}"))
        return tuple(
            self._take(name, n, value, depth) for n, (name, value) in zip(names, values.items(), strict=True)
        )

    def _unless(self, condition: str) -> None:
        self.steps.append((True, condition))

    def _keep(self, value: Any) -> str:
        name = f"known{len(self.objects)}"
        self.objects[name] = value
        return name


class _Missing:
    """Stands for an attribute that an object lacks."""


def is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray | LinearMemory) or hasattr(type(value), "_lend")


def shared_array(theirs: Any) -> Any:
    """PyOpenCL's array as one of ours. By name, since arrays are a layer above this one."""
    return importlib.import_module("claret.array").asarray(theirs)


def _wrapping(value: Any) -> str | None:
    """The attribute that has the plain function, if Numba's `njit`, a `vectorize` or a cache has wrapped one."""
    library = type(value).__module__.partition(".")[0]
    attribute = {"numba": "py_func", "numpy": "pyfunc", "claret": "pyfunc"}.get(library)
    if library == "functools" and hasattr(value, "cache_info"):
        return "__wrapped__"
    is_wrapper = attribute and callable(value) and hasattr(value, attribute)
    return attribute if is_wrapper and not getattr(value, "otypes", None) else None


def _is_static(value: Any) -> bool:
    if isinstance(value, BuiltinFunctionType):  # A bound method is a new object each time.
        return value.__self__ is None or isinstance(value.__self__, ModuleType)
    if isinstance(value, enum.Enum):
        return not isinstance(value, int | float)
    is_library_callable = callable(value) and type(value).__module__.startswith(("numpy", "claret"))
    return is_library_callable or isinstance(value, type | ModuleType | FunctionType)


def _floats_in(dtype: DType) -> list[DType]:
    if dtype.base.names:
        return [real for name in dtype.base.names for real in _floats_in(dtype.base[name])]
    return [real_part(computed_as(dtype.base))] if dtype.base.char in "efdFD" else []
