"""Takes `a[k] = a[k] + v` for `a[k] += v`, so that it too is atomic where iterations may share the element."""

from __future__ import annotations

import dataclasses

import numpy as np

from claret.programs.python.common._tree import (
    Apply,
    Constant,
    Convert,
    Element,
    Expression,
    Formula,
    Load,
    Store,
    Update,
    Variable,
)

_COMMUTATIVE = {
    "add",
    "multiply",
    "min",
    "max",
    "minimum",
    "maximum",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
}


def as_update(store: Store) -> Store | Update:
    element, operation = store.element, _unconverted(store.value)
    if not isinstance(operation, Apply) or not element.is_aligned or element.memory.space == "private":
        return store
    if element.dtype.kind == "c" and operation.name not in ("add", "subtract"):
        return store
    for position in (0, 1) if operation.name in _COMMUTATIVE else (0,) * (operation.name == "subtract"):
        old, operand = operation.operands[position], operation.operands[1 - position]
        load, is_widened = _unconverted(old), np.can_cast(element.dtype, old.type.dtype)
        if isinstance(load, Load) and is_widened and _is_same_element(load.element, element):
            left, right = Variable(load.type, "left"), Variable(operand.type, "right")
            operands = (_replaced(old, left), right)[:: -1 if position else 1]
            value = _replaced(store.value, dataclasses.replace(operation, operands=operands))
            return Update(store.place, element, Formula(operation.name, left, right, value), operand)
    return store


def _unconverted(value: Expression) -> Expression:
    return value.operand if isinstance(value, Convert) else value


def _replaced(value: Expression, new: Expression) -> Expression:
    """`new`, converted as `value` is."""
    return Convert(value.type, new) if isinstance(value, Convert) else new


def _is_same_element(one: Element, other: Element) -> bool:
    if (one.memory, one.field_offset, one.dtype) != (other.memory, other.field_offset, other.dtype):
        return False
    pairs = zip(one.subscripts, other.subscripts, strict=False)
    return all(_is_same(first[1], second[1]) for first, second in pairs)


def _is_same(one: Expression, other: Expression) -> bool:
    if one.type != other.type:
        return False
    match one, other:
        case Constant(), Constant():
            return bool(one.value == other.value)
        case Convert(), Convert():
            return _is_same(one.operand, other.operand)
        case Load(), Load():
            return _is_same_element(one.element, other.element)
        case Apply(), Apply():
            return one.template == other.template and all(map(_is_same, one.operands, other.operands))
    return one is other
