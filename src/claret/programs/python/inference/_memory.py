"""Indexing: of arrays, records and tuples."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

import numpy as np

from claret.programs.python.common._tree import (
    INT,
    Axis,
    Constant,
    Element,
    Expression,
    Formula,
    Load,
    Parameter,
    Store,
    Update,
    Variable,
)
from claret.programs.python.inference._builder import NeedsConstants
from claret.programs.python.inference._choices import Choices
from claret.programs.python.inference._updates import as_update
from claret.programs.python.inference._values import (
    Fields,
    Opaque,
    Range,
    Refusal,
    Series,
    Static,
    Value,
    View,
    counted,
    describe,
    same_form,
    scalars_of,
    with_scalars,
)


class Indexing(Choices):
    def scalar(self, value: Value) -> Expression:
        value = self.loaded(value)
        if isinstance(value, Expression):
            return value
        if isinstance(value, Opaque):
            raise Refusal(f"a kernel cannot use {describe(value)}")
        cure = ""
        if isinstance(value, View):
            cure = ": give it an index for each axis" if value.axes else ': choose a field, as in p[i]["x"]'
        raise Refusal(f"a number is needed here, not {describe(value)}{cure}")

    def loaded(self, value: Value) -> Value:
        """The number that a view with all its indices refers to. Anything else stays as it is."""
        if isinstance(value, View) and not value.axes and not value.dtype.names:
            number = self.arithmetic.number(value.dtype)
            return self.of_each(value, lambda case: Load(number, self.element(case)))
        return value

    def element(self, view: View) -> Element:
        return Element(view.memory, view.subscripts, view.dtype, view.field_offset, self.place)

    def subscript(self, value: Value, index: Value) -> Value:
        if isinstance(index, Static) and isinstance(index.value, str) and isinstance(value, View | Fields):
            return self.field(value, index.value)
        if isinstance(value, View):
            return self._narrow(value, self.items(index) if isinstance(index, tuple | Fields) else (index,))
        if isinstance(value, tuple | Fields) or _is_bytes(value):
            return self._tuple_item(self.items(value), self.as_index(self.scalar(index)))
        problem = (
            "a kernel cannot use" if isinstance(value, Opaque) else "only arrays and tuples have items, not"
        )
        raise Refusal(f"{problem} {describe(value)}")

    def field(self, value: View | Fields, name: str) -> Value:
        names = value.names if isinstance(value, Fields) else value.dtype.names or ()
        if name not in names:
            others = f"it has {', '.join(map(repr, names))}" if names else "index it with integers"
            raise Refusal(f"{describe(value)} has no field {name!r}: {others}")
        if isinstance(value, Fields):
            return value.values[names.index(name)]
        assert value.dtype.fields is not None
        dtype, offset = value.dtype.fields[name][:2]
        axes = tuple(
            Axis(_length(length), n, math.prod(dtype.shape[n + 1 :]) * dtype.base.itemsize)
            for n, length in enumerate(dtype.shape)
        )
        return value.changed(
            lambda case: View(
                case.memory, case.axes + axes, dtype.base, case.subscripts, case.field_offset + offset
            )
        )

    def items(self, value: Value, count: int | None = None) -> tuple[Value, ...]:
        """What unpacking it gives. `count` is how many values are wanted, if that is known."""
        if isinstance(value, Fields) and value.is_tuple:
            value = value.values
        elif isinstance(value, View) and not value.axes and value.dtype.names:
            record = self.freeze(value)
            value = tuple(self.loaded(self.field(record, name)) for name in record.dtype.names)
        elif isinstance(value, View) and value.axes:
            value = tuple(map(self.loaded, self._parts(value, count)))
        elif _is_bytes(value):
            value = tuple(map(self.constant, value.value))
        if not isinstance(value, tuple):
            raise Refusal(f"a tuple is needed here, not {describe(value)}")
        if count not in (None, len(value)):
            raise Refusal(f"{count} values are needed here, but there are {len(value)}")
        return value

    def series(self, value: Value) -> Series:
        """Anything that has a length and items."""
        if isinstance(value, Series):
            return value
        value = self.freeze(value, variables_too=True)
        if isinstance(value, Range):
            return Series(self.range_length(value), functools.partial(self.range_item, value))
        if isinstance(value, View) and value.axes:
            return Series(self.length(value), lambda index: self.loaded(self._narrow(value, (index,))))
        if isinstance(value, Opaque):
            raise Refusal(f"a kernel cannot use {describe(value)}")
        if not isinstance(value, tuple | Fields) and not _is_bytes(value):
            raise Refusal(f"a range, a tuple or an array is needed here, not {describe(value)}")
        items = self.items(value)
        return Series(self.constant(len(items)), functools.partial(self._tuple_item, items))

    def range_length(self, indices: Range) -> Expression:
        if _is(indices.step, 1):
            length = (
                indices.stop
                if _is(indices.start, 0)
                else self.compute(np.subtract, indices.stop, indices.start)
            )
        else:
            backwards = self.compute(np.subtract, indices.start, indices.stop)
            length = self.compute(np.negative, self.compute(np.floor_divide, backwards, indices.step))
        return self.arithmetic.extreme("max", length, self.constant(0))

    def range_item(self, indices: Range, position: Expression) -> Expression:
        distance = position if _is(indices.step, 1) else self.compute(np.multiply, position, indices.step)
        return distance if _is(indices.start, 0) else self.compute(np.add, indices.start, distance)

    def store(self, target: Value, value: Value) -> None:
        target = self._writable(target)
        if not target.axes and not target.dtype.names:
            number = self.arithmetic.number(target.dtype)
            converted = self.convert(self.fitted(self.scalar(value), number), number)
            converted = self.freeze(converted) if target.others else converted
            self.for_each(
                target,
                lambda case: self.block.append(as_update(Store(self.place, self.element(case), converted))),
            )
            return
        target = self.freeze(target)
        is_number = isinstance(self.loaded(value), Expression)
        if target.axes:
            parts = self._parts(target, len(value) if isinstance(value, tuple) else None)
        else:
            parts = [self.field(target, name) for name in target.dtype.names]
        values = (
            (self.freeze(self.loaded(value)),) * len(parts) if is_number else self.items(value, len(parts))
        )
        for part, item in zip(parts, self.freeze(values), strict=True):
            self.store(part, item)

    def update(
        self,
        target: Value,
        name: str,
        combine: Callable[..., Expression],
        operand: Expression,
        atomic: bool = False,
    ) -> Variable:
        """`target = combine(target, operand)`. With `atomic`, the result holds the old value."""
        target = self._writable(target)
        if target.axes or target.dtype.names:
            raise Refusal("a kernel updates one number at a time: give the array an index for each axis")
        number = self.arithmetic.number(target.dtype)
        operand = operand if name == "divide" else self.fitted(operand, number)
        left, right = Variable(number, "left"), Variable(operand.type, "right")
        value = self.convert(combine(left, operand if isinstance(operand, Constant) else right), number)
        if (
            isinstance(operand, Constant)
            and operand.type.weak
            and number.dtype.kind in "iu"
            and operand.type.dtype.kind == "i"
        ):
            operand = self.convert(operand, number)
            right.type = number
        old = Variable(number, "old")
        formula = Formula(name, left, right, value)
        operand = self.freeze(operand) if target.others else operand

        def write(case: View) -> None:
            self.block.append(
                Update(self.place, self.element(case), formula, operand, old if atomic else None)
            )

        self.for_each(target, write)
        return old

    def _writable(self, target: Value) -> View:
        if not isinstance(target, View):
            raise Refusal(f"only arrays can be written in a kernel, not {describe(target)}: use cl.scratch")
        for case in target.cases:
            case.memory.written = True
        self.writes += 1
        return target

    def _narrow(self, view: View, indices: tuple[Value, ...]) -> View:
        indices = tuple(index for index in indices if index != Static(...) or view.axes)
        if len(indices) > len(view.axes):
            raise Refusal(f"{describe(view)} has {counted(len(view.axes))}, but gets {len(indices)} indices")
        given = tuple(self.as_index(self.scalar(index)) for index in indices)
        given = self.freeze(given, "index") if view.others else given

        def narrow(case: View) -> View:
            subscripts = (*case.subscripts, *zip(case.axes, given, strict=False))
            return View(case.memory, case.axes[len(given) :], case.dtype, subscripts, case.field_offset)

        return view.changed(narrow)

    def _parts(self, view: View, count: int | None) -> list[View]:
        """Those along its first axis, each for code of its own."""
        length = self.length(view)
        if count is None and isinstance(length, Parameter) and view.subscripts:
            raise NeedsConstants({length})
        count = getattr(length, "value", None) if count is None else count
        if count is None or count > _MOST_UNROLLED:
            raise Refusal(
                f"a kernel can unpack or copy a row of at most {_MOST_UNROLLED} elements: loop over {describe(view)}"
            )
        self.require(
            self.compute(np.equal, length, count),
            ValueError,
            f"this needs exactly {count} values along the axis",
        )
        row = self.freeze(view)
        return [self._narrow(row, (self.constant(n),)) for n in range(count)]

    def _tuple_item(self, items: tuple[Value, ...], index: Expression) -> Value:
        count, problem = len(items), f"the index is out of range for a tuple of {len(items)}"
        if isinstance(index, Constant) or not items:
            if not items or not -count <= index.value < count:  # type: ignore[attr-defined]
                raise Refusal(problem)
            return items[index.value]  # type: ignore[attr-defined]
        are_alike = all(same_form(items[0], item) for item in items)
        if not are_alike and not all(isinstance(item, View) for item in items):
            raise Refusal(
                "the type of an item cannot be settled, since this tuple's items differ: use constant indices"
            )
        index, items = self.freeze((index, items))
        self.require(self.compute(np.greater_equal, index, -count), IndexError, problem)
        self.require(self.compute(np.less, index, count), IndexError, problem)
        position = self.freeze(self.compute(np.remainder, index, count), "position")
        if not are_alike:
            return self.one_of(items, position)

        def search(column: tuple[Expression, ...], first: int) -> Expression:
            if len(column) == 1:
                return column[0]
            half = len(column) // 2
            is_below = self.compute(np.less, position, first + half)
            return self.select(is_below, search(column[:half], first), search(column[half:], first + half))

        return with_scalars(items[0], [search(each, 0) for each in zip(*map(scalars_of, items), strict=True)])


_MOST_UNROLLED = 64


@functools.cache
def _length(length: int) -> Constant:
    """Views of one field have to be equal, and nodes compare by identity."""
    return Constant(INT, length)


def _is_bytes(value: Value) -> bool:
    return isinstance(value, Static) and isinstance(value.value, bytes)


def _is(value: Expression, number: int) -> bool:
    return isinstance(value, Constant) and value.value == number
