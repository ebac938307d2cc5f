"""Calculations that wait for the sizes of a launch. What needs none of them is worked out at once."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

Slot = int


class Tape:
    def __init__(self) -> None:
        self._values: list[Any] = []
        self._steps: dict[Slot, tuple[Callable[..., Any], tuple[Slot, ...]]] = {}
        self._open: set[Slot] = set()
        self._slots: dict[Hashable, Slot] = {}

    def constant(self, value: Hashable) -> Slot:
        if (slot := self._slots.get(value)) is None:
            slot = self._slots[value] = len(self._values)
            self._values.append(value)
        return slot

    def input(self, default: Any) -> Slot:
        """`default` stands in for an input that is not supplied."""
        self._open.add(len(self._values))
        self._values.append(default)
        return len(self._values) - 1

    def compute(self, function: Callable[..., Any], *operands: Slot) -> Slot:
        """There are at least two operands."""
        key = function, operands
        if (slot := self._slots.get(key)) is None:
            if self._open.isdisjoint(operands):
                slot = self.constant(function(*[self._values[each] for each in operands]))
            else:
                slot = self.input(None)
                self._steps[slot] = key
            self._slots[key] = slot
        return slot

    def known(self, slot: Slot) -> Any:
        """Its value, or None if that depends on an input."""
        return None if slot in self._open else self._values[slot]

    def needed_for(self, outputs: Iterable[Slot]) -> set[Slot]:
        needed = set(outputs)
        for slot in reversed(self._steps):
            if slot in needed:
                needed.update(self._steps[slot][1])
        return needed

    def program(
        self, inputs: Sequence[Slot], outputs: Sequence[Slot]
    ) -> Callable[[Iterable[Any]], list[Any]]:
        """A function from the values of those inputs to a list in which the outputs' slots are filled."""
        start, needed, changing, steps = self._values[:], self.needed_for(outputs), set(inputs), []
        for slot, (function, operands) in self._steps.items():
            if slot in needed and changing.isdisjoint(operands):
                start[slot] = function(*[start[each] for each in operands])
            elif slot in needed:
                changing.add(slot)
                steps.append((slot, function, operator.itemgetter(*operands)))

        def run(given: Iterable[Any]) -> list[Any]:
            values = start[:]
            for slot, value in zip(inputs, given, strict=True):
                values[slot] = value
            for slot, function, pick in steps:
                values[slot] = function(*pick(values))
            return values

        return run
