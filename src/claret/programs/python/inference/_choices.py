"""Names that refer to one of several arrays, as after `a, b = b, a`. Each use branches on which it is."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from claret.programs.python.common._tree import TRUTH, Expression, If
from claret.programs.python.inference._builder import Builder
from claret.programs.python.inference._values import Refusal, Value, View, map_scalars, unsettled


class Choices(Builder):
    def of_each(self, view: View, read: Callable[[View], Expression]) -> Expression:
        value = read(view.usual)
        for condition, other in view.others:
            value = self.select(condition, read(other), value)
        return value

    def for_each(self, view: View, write: Callable[[View], None]) -> None:
        with self.nested() as statements:
            write(view.usual)
        for condition, other in view.others:
            with self.nested() as instead:
                write(other)
            statements = [If(self.place, condition, instead, statements)]
        self.block += statements

    def length(self, view: View, axis: int = 0) -> Expression:
        lengths = [case.axes[axis].length for case in view.cases]
        if len({getattr(length, "value", length) for length in lengths}) == 1:
            return lengths[0]
        return self.of_each(view, lambda case: case.axes[axis].length)

    def one_of(self, views: Sequence[View], position: Expression) -> View:
        for view in views:
            self._check_alike("an item", views[0], view)
        chosen = [self.convert(self.compute(np.equal, position, n), TRUTH) for n in range(len(views))]
        (_, first), *others = [
            (self.select(is_chosen, condition, self.constant(False)), case)
            for is_chosen, view in zip(chosen, views, strict=True)
            for condition, case in self._conditions(view)
        ]
        return dataclasses.replace(first, others=tuple(others))

    def widened(self, key: tuple[Hashable, ...], name: str, value: Value) -> Value:
        """The value for a variable, with a case for every array that is ever assigned to that."""
        if isinstance(value, tuple):
            return tuple(self.widened((*key, n), name, item) for n, item in enumerate(value))
        if not isinstance(value, View):
            return value
        forms, given = self.findings.arrays.setdefault(key, []), self._conditions(value)
        for _, case in given:
            if _form(case) not in forms:
                self._check_alike(name, forms[0] if forms else case, case)
                self.has_new_arrays |= bool(forms)
                forms.append(_form(case))
        if len(forms) == 1 and not value.others:
            return value
        self.chosen_among.append((forms, self.place))
        cases = []
        for form in forms:
            condition: Expression = self.constant(False)
            merged = map_scalars(form, lambda _: self.constant(0))
            for holds, case in given:
                if _form(case) == form:
                    condition = self.select(holds, self.constant(True), condition)
                    subscripts = zip(case.subscripts, merged.subscripts, strict=True)
                    indices = tuple(
                        (axis, self.select(holds, new, old)) for (axis, new), (_, old) in subscripts
                    )
                    merged = dataclasses.replace(case, subscripts=indices)
            cases.append((condition, merged))
        return dataclasses.replace(cases[0][1], others=tuple(cases[1:]))

    def check_lifetimes(self) -> None:
        """A scratch array is the same memory in every round, where Python makes a new one."""
        for forms, place in self.chosen_among:
            if len({self.scratch.get(form.memory) for form in forms}) > 1:
                raise place.error(
                    "a scratch array that is made in a loop ends with that round: make it before the loop"
                )

    def _conditions(self, view: View) -> list[tuple[Expression, View]]:
        is_usual: Expression = self.constant(True)
        for condition, _ in view.others:
            is_usual = self.select(condition, self.constant(False), is_usual)
        return [(is_usual, view.usual), *view.others]

    def _check_alike(self, name: str, one: View, other: View) -> None:
        if one.dtype != other.dtype:
            raise unsettled(name, one, other)
        if len(one.axes) != len(other.axes):
            raise Refusal(
                f"the type of {name} cannot be settled, since {one.memory.name} and {other.memory.name} "
                "have different numbers of axes here: use a name for each"
            )


def _form(view: View) -> View:
    form: View = map_scalars(view, lambda _: None)
    return form
