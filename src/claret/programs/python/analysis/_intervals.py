"""Arithmetic on ranges of integers. Both ends belong to an interval, and code that never runs has an empty one."""

from __future__ import annotations

from collections.abc import Callable

Interval = tuple[int, int]
Operation = Callable[[Interval, Interval, Interval], Interval]
"""From two operands, and the limits of the result's type, to the result. One operand is given twice."""

EMPTY, BOOLEAN = (1, 0), (0, 1)
INT32, INT64 = (-(2**31), 2**31 - 1), (-(2**63), 2**63 - 1)

# Answers to the questions that the emitter asks. With more bits set, an answer needs more general code.
FITS_INT, FITS_LONG, MAY_OVERFLOW = 0, 1, 3
MAY_BE_NEGATIVE, MAY_BE_OUTSIDE = 1, 2


def _operation(rule: Callable[[int, int, int, int], Interval | None]) -> Operation:
    """A result that may wrap around, or that the rule knows nothing of, can be anything."""

    def operation(first: Interval, second: Interval, limits: Interval) -> Interval:
        (a, b), (c, d) = first, second
        if a > b or c > d:
            return EMPTY
        result = rule(a, b, c, d)
        return result if result and limits[0] <= result[0] and result[1] <= limits[1] else limits

    return operation


def _around(*values: int) -> Interval:
    return min(values), max(values)


def _magnitude(a: int, b: int) -> Interval:
    return max(a, -b, 0), max(-a, b)


def _remainder(a: int, b: int, c: int, d: int) -> Interval | None:
    if c < 0:
        return None
    return (a, b) if a >= 0 and b < c else (0, max(d - 1, 0))


def _and(a: int, b: int, c: int, d: int) -> Interval | None:
    highest = [high for low, high in ((a, b), (c, d)) if low >= 0]
    return (0, min(highest)) if highest else None


def _or(a: int, b: int, c: int, d: int) -> Interval | None:
    return (0, (1 << (b | d).bit_length()) - 1) if a >= 0 and c >= 0 else None


def _truth(always: bool, never: bool) -> Interval:
    return int(always), int(not never)


_RULES: dict[str, Callable[[int, int, int, int], Interval | None]] = {
    "add": lambda a, b, c, d: (a + c, b + d),
    "subtract": lambda a, b, c, d: (a - d, b - c),
    "multiply": lambda a, b, c, d: _around(a * c, a * d, b * c, b * d),
    "floor_divide": lambda a, b, c, d: _around(a // c, a // d, b // c, b // d) if c > 0 or d < 0 else None,
    "remainder": _remainder,
    "negative": lambda a, b, c, d: (-b, -a),
    "absolute": lambda a, b, c, d: _magnitude(a, b),
    "square": lambda a, b, c, d: _around(*(end * end for end in _magnitude(a, b))),
    "convert": lambda a, b, c, d: (a, b),
    "min": lambda a, b, c, d: (min(a, c), min(b, d)),
    "max": lambda a, b, c, d: (max(a, c), max(b, d)),
    "bitwise_and": _and,
    "bitwise_or": _or,
    "bitwise_xor": _or,
    "left_shift": lambda a, b, c, d: _around(a << c, a << d, b << c, b << d) if c >= 0 and d < 64 else None,
    "right_shift": lambda a, b, c, d: _around(a >> c, a >> d, b >> c, b >> d) if c >= 0 and d < 64 else None,
    "less": lambda a, b, c, d: _truth(b < c, a >= d),
    "less_equal": lambda a, b, c, d: _truth(b <= c, a > d),
    "equal": lambda a, b, c, d: _truth(a == b == c == d, b < c or d < a),
    "not": lambda a, b, c, d: (1 - b, 1 - a),
    "and": lambda a, b, c, d: (a & c, b & d),
    "or": lambda a, b, c, d: (a | c, b | d),
}
OPERATIONS = {name: _operation(rule) for name, rule in _RULES.items()}


def meet(one: Interval, other: Interval) -> Interval:
    return max(one[0], other[0]), min(one[1], other[1])


def hull(one: Interval, other: Interval) -> Interval:
    if one[0] > one[1] or other[0] > other[1]:
        return other if one[0] > one[1] else one
    return min(one[0], other[0]), max(one[1], other[1])


def below(other: Interval, gap: int) -> Interval:
    return -(2**64), other[1] - gap


def above(other: Interval, gap: int) -> Interval:
    return other[0] + gap, 2**64


def without(own: Interval, other: Interval) -> Interval:
    """What is left if it is known to differ from the other."""
    if other[0] != other[1]:
        return own
    return own[0] + (own[0] == other[0]), own[1] - (own[1] == other[0])


def counted(start: Interval, stop: Interval, step: Interval) -> Interval:
    """The values of `range(start, stop, step)`."""
    if step[0] > 0 or step[1] < 0:
        low, high = (start[0], stop[1] - 1) if step[0] > 0 else (stop[0] + 1, start[1])
        if start[0] != start[1] or step[0] != step[1]:
            return low, high
        if step[0] > 0:
            return low, high - (high - low) % step[0]
        return low + (high - low) % -step[0], high
    return hull(start, stop)


def counter_width(start: Interval, stop: Interval, step: Interval) -> int:
    """C's counter ends up to a step past the limit."""
    return width(hull(start, (stop[0] + min(step[0] + 1, 0), stop[1] + max(step[1] - 1, 0))), None)


def valid_indices(length: Interval, _: object) -> Interval:
    return -length[1], length[1] - 1


def width(value: Interval, _: object) -> int:
    if value[0] > value[1] or (INT32[0] <= value[0] and value[1] <= INT32[1]):
        return FITS_INT
    return MAY_OVERFLOW if value == INT64 else FITS_LONG


def index_risks(index: Interval, length: Interval) -> int:
    low, high = index
    if low > high:
        return 0
    return MAY_BE_NEGATIVE * (low < 0) | MAY_BE_OUTSIDE * (low < -length[0] or high >= length[0])


def may_be_false(truth: Interval, _: object) -> int:
    return int(truth[0] <= 0 <= truth[1])


def may_round_differently(dividend: Interval, divisor: Interval) -> int:
    """Whether C's division, which rounds towards zero, may differ from Python's."""
    return int(dividend[0] < 0 or divisor[0] < 1)
