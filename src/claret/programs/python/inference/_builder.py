"""The state of one pass over a kernel: the statements so far, and the variables."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from claret.programs.python.common._errors import Place
from claret.programs.python.common._tree import (
    INT,
    TRUTH,
    Assign,
    Branch,
    Choice,
    Constant,
    Expression,
    Label,
    Memory,
    Number,
    Parameter,
    Require,
    Statement,
    Variable,
    origins_of,
)
from claret.programs.python.inference._arithmetic import Arithmetic, fits
from claret.programs.python.inference._values import (
    Refusal,
    Value,
    View,
    map_scalars,
    same_form,
    scalars_of,
    unsettled,
    with_scalars,
)
from claret.programs.python.reading._body import Body
from claret.programs.types._dtypes import INT64, UINT64, DType

Level = Literal["grid", "group", "item", "function"]


@dataclass
class Findings:
    """What earlier passes have found."""

    types: dict[Hashable, Number] = field(default_factory=dict)
    """Of each variable that is assigned in several places."""
    arrays: dict[Hashable, list[View]] = field(default_factory=dict)
    """Those that a variable may refer to, without their indices."""
    scratch: dict[Hashable, Memory] = field(default_factory=dict)


class NeedsConstants(Exception):
    """These numbers from the host shape the code, as the length of a scratch array does, so they are part of it."""

    def __init__(self, parameters: set[Any]) -> None:
        self.parameters = parameters


class NeedsAttribute(Exception):
    """The host has to read this attribute of each object of that class."""

    def __init__(self, kind: type, name: str) -> None:
        self.kind, self.name = kind, name


@dataclass(eq=False)
class Frame:
    """The launched loop, or one call of a helper function."""

    body: Body
    captured: dict[str, Value]
    caller: Place | None = None
    path: tuple[ast.AST, ...] = ()
    """The calls that lead here."""
    variables: dict[ast.AST, Value] = field(default_factory=dict)
    loops: list[tuple[Label, Label]] = field(default_factory=list)
    """Where `continue` and `break` go."""
    has_run: dict[ast.For, Expression] = field(default_factory=dict)
    end: Label = field(default_factory=lambda: Label("returned"))


class _Visit:
    """Within its `with`, a `Refusal` points at the place. It is entered for every node, so it is no generator."""

    __slots__ = ("_builder", "_outer", "_place")

    def __init__(self, builder: Builder, place: Place) -> None:
        self._builder, self._place, self._outer = builder, place, builder.place

    def __enter__(self) -> None:
        self._builder.place = self._place

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        self._builder.place = self._outer
        if isinstance(error, Refusal):
            raise self._place.error(str(error)) from None


class Builder:
    def __init__(self, arithmetic: Arithmetic, findings: Findings, frame: Frame, level: Level) -> None:
        self.arithmetic, self.findings, self.frame, self.level = arithmetic, findings, frame, level
        self.constant, self.convert, self.apply = arithmetic.constant, arithmetic.convert, arithmetic.apply
        self.block: list[Statement] = []
        self.round: Label | None = None
        """The end of a round of the innermost loop, unless that is the launched one."""
        self.scratch: dict[Memory, Label | None] = {}
        """Each with the `round` in which it is made."""
        self.place = frame.body.source.place(frame.body.source.tree)
        self.writes = 0
        """How many statements write to memory so far."""
        self.narrowed: dict[tuple[Parameter, DType], Place] = {}
        """Python integers from the host that have to fit a dtype."""
        self.exponents: set[Parameter] = set()
        """Python integers from the host to whose power one is raised."""
        self.has_new_arrays = self._has_widened = False
        self.chosen_among: list[tuple[list[View], Place]] = []
        self._keys: dict[Expression, Hashable] = {}
        self._assigned: dict[Hashable, list[tuple[Expression, Place]]] = {}

    def at(self, node: ast.AST) -> _Visit:
        return _Visit(self, Place(self.frame.body.source.listing, node, self.frame.caller))

    @contextlib.contextmanager
    def nested(self) -> Iterator[list[Statement]]:
        outer, self.block = self.block, []
        try:
            yield self.block
        finally:
            self.block = outer

    def branch(self, evaluate: Callable[[], Expression]) -> Branch:
        with self.nested() as statements:
            return Branch(statements, evaluate())

    def choice(self, condition: Expression, then: Branch, otherwise: Branch) -> Expression:
        if isinstance(condition, Constant):
            chosen = then if condition.value else otherwise
            self.block += chosen.statements
            return chosen.value
        common = self.arithmetic.common([then.value, otherwise.value])
        first, second = (
            Branch(each.statements, self.convert(each.value, common)) for each in (then, otherwise)
        )
        return Choice(common, condition, first, second)

    def select(self, condition: Expression, then: Expression, otherwise: Expression) -> Expression:
        return self.choice(condition, Branch([], then), Branch([], otherwise))

    def compute(self, ufunc: np.ufunc, *operands: Expression | int | float) -> Expression:
        return self.apply(ufunc, *(v if isinstance(v, Expression) else self.constant(v) for v in operands))

    def require(self, condition: Expression, error: type[Exception], message: str) -> None:
        if not (isinstance(condition, Constant) and condition.value):
            self.block.append(Require(self.place, self.convert(condition, TRUTH), error, message))

    def fitted(self, value: Expression, target: Number) -> Expression:
        """A value that is about to meet NumPy's `target`. As in NumPy, a Python integer has to be in its range."""
        dtype = target.dtype
        if value.type != INT or isinstance(value, Constant) or dtype.kind not in "iu" or dtype == INT64:
            return value
        arms = (value.then.value, value.otherwise.value) if isinstance(value, Choice) else (value,)
        given = [arm for arm in arms if isinstance(arm, Parameter)]
        if len(given) + sum(isinstance(arm, Constant) and fits(arm, dtype) for arm in arms) == len(arms):
            for parameter in given:  # The host checks these.
                self.narrowed.setdefault((parameter, dtype), self.place)
        elif dtype != UINT64:  # `1 << 63` is negative in a kernel, and right again as a uint64.
            value, limits = self.freeze(value), np.iinfo(dtype)
            ends = (
                self.compute(np.greater_equal, value, limits.min),
                self.compute(np.less_equal, value, limits.max),
            )
            problem = (
                f"a Python integer does not fit {dtype}: use a wider type, or np.{dtype}() to wrap it around"
            )
            self.require(self.apply(np.bitwise_and, *ends), OverflowError, problem)
        return value

    def freeze(self, value: Value, name: str = "value", variables_too: bool = False) -> Value:
        """Evaluate it now, so that it can be used later, or more than once.

        With `variables_too`, it also outlasts assignments to the variables in it.
        """

        def hold(scalar: Expression) -> Expression:
            if isinstance(scalar, Constant | Parameter | Variable) and not (
                variables_too and scalar in self._keys
            ):
                return scalar
            return self.copy(scalar, name)

        return map_scalars(value, hold)

    def copy(self, value: Expression, name: str) -> Variable:
        variable = Variable(value.type, name, value)
        self.block.append(Assign(self.place, variable, value))
        return variable

    def after(self, earlier: Value, evaluate: Callable[[], Value]) -> tuple[Value, Value]:
        """Both values. If `evaluate` writes to memory, the earlier one is read before that."""
        writes, start = self.writes, len(self.block)
        value = evaluate()
        if self.writes != writes:
            with self.nested() as reads:
                earlier = self.freeze(earlier)
            self.block[start:start] = reads
        return earlier, value

    def bind(self, node: ast.AST, name: str, value: Value) -> None:
        """Assign to the variable that `node` stands for, which is assigned in several places."""
        value = self.widened((*self.frame.path, node), name, value)
        holder = self.declare(node, name, value)
        if not same_form(holder, value):
            raise unsettled(name, holder, value)
        for variable, scalar in zip(scalars_of(holder), scalars_of(value), strict=True):
            self.assign(variable, scalar)

    def widened(self, key: tuple[Hashable, ...], name: str, value: Value) -> Value:
        raise NotImplementedError

    def declare(self, node: ast.AST, name: str, first: Value) -> Value:
        if node not in self.frame.variables:
            variables = []
            for position, scalar in enumerate(scalars_of(first)):
                key = (*self.frame.path, node, position)
                variables.append(
                    Variable(self.findings.types.get(key, scalar.type), name.removeprefix("the "))
                )
                self._keys[variables[-1]] = key
            self.frame.variables[node] = with_scalars(first, variables)
        return self.frame.variables[node]

    def twin(self, variable: Variable, name: str) -> Variable:
        """Another variable that always has the same type."""
        twin = Variable(variable.type, name)
        self._keys[twin] = self._keys[variable]
        return twin

    def assign(self, variable: Any, value: Expression) -> None:
        self.block.append(Assign(self.place, variable, self.assigned(variable, value)))

    def assigned(self, variable: Variable, value: Expression) -> Expression:
        """The value in the variable's type. If that is too narrow, `settle` asks for another pass."""
        self._assigned.setdefault(self._keys[variable], []).append((value, self.place))
        if variable.type.weak and value.type == Number(variable.type.dtype) and value.type.dtype.kind == "f":
            # The rest of this pass may as well know, which often saves a whole one.
            variable.type, self._has_widened = value.type, True
        return self.convert(value, variable.type)

    def settle(self) -> bool:
        """Widen each variable to all that this pass has assigned to it. Returns whether any has changed."""
        changed = self.has_new_arrays or self._has_widened
        for variable, key in self._keys.items():
            assignments = self._assigned.get(key, [])
            values = [value for value, _ in assignments]
            if not variable.type.weak or not values:
                values.append(variable)
            # In `h = seed` and then `h = h * np.uint32(k)`, it is NumPy that makes h a uint32.
            may_wrap = any(
                not value.type.weak and key in map(self._keys.get, origins_of(value))
                for value, _ in assignments
            )
            try:
                common = self.arithmetic.common(values, may_wrap)
            except Refusal as refusal:
                problem = f"the type of {variable.name} cannot be settled, since {refusal}"  # type: ignore[attr-defined]
                raise assignments[-1][1].error(problem) from None
            changed |= common != variable.type
            self.findings.types[key] = common
        if self._has_widened or any(
            self.findings.types[key] != each.type for each, key in self._keys.items()
        ):
            self.findings.arrays.clear()  # With other types, there may be other scratch arrays.
        return changed

    def as_index(self, value: Expression, what: str = "an index") -> Expression:
        if value.type.dtype.kind not in "iu":
            raise Refusal(f"{what} is an integer, not {value.type}: use // to divide, or int()")
        if value.type.dtype == np.uint64:  # It must not turn into a negative index.
            value = self.arithmetic.extreme("min", value, self.constant(2**63 - 1))
        return self.convert(value, INT)
