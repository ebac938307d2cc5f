"""Which elements of its operands a value needs for one of its own.

Indices pass from a value to what it is made from, so slices, transposes, rolls and joins are only arithmetic.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence

from claret.array._planning._graph import Number, Read, Value
from claret.array._planning._indices import ZERO, Given, Index, Indices, choose, digit, linear, loop, of
from claret.array._planning._steps import Algorithm, Join, Reduction, Role, Shape, Shift


def dense_strides(shape: Shape) -> Shape:
    """In C order. The stride of an axis that is never stepped along is 0, here and in every layout."""
    if 0 in shape:
        return (0,) * len(shape)
    strides, stride = [], 1
    for length in reversed(shape):
        strides.append(stride if length > 1 else 0)
        stride *= length
    return tuple(reversed(strides))


def squeezed(shape: Shape) -> Shape:
    return tuple([length for length in shape if length != 1])


def spread(shape: Shape, loops: Sequence[Index]) -> Indices:
    """An index into `shape`, from one for each of its axes that is longer than 1."""
    remaining = iter(loops)
    return tuple([ZERO if length == 1 else next(remaining) for length in shape])


def position(strides: Shape, index: Indices, offset: int = 0) -> Index:
    """Where strides lead. As in broadcasting, they belong to the last axes."""
    return linear(zip(reversed(index), reversed(strides), strict=False), offset)


def unravel(flat: Index, shape: Shape) -> Indices:
    return tuple(
        ZERO if length == 1 else digit(flat, stride, length if length * stride < math.prod(shape) else 0)
        for length, stride in zip(shape, dense_strides(shape), strict=True)
    )


def source_index(read: Read, index: Indices) -> Indices:
    """The element of a pending value that its view has at `index`."""
    strides, offset, shape = read.strides, read.offset, read.source.shape
    if read.role == Role.TABLE:
        return unravel(index[0] + offset, shape)
    if read.dtype != read.source.dtype:
        strides, offset = tuple(stride // 2 for stride in strides), offset // 2
    found = axis_steps(read.shape, strides, offset, shape)
    if found is None:
        return unravel(position(strides, index, offset), shape)
    own = index[len(index) - len(strides) :]
    return tuple(
        own[steps[0][0]] + start
        if len(steps) == 1 and steps[0][1] == 1
        else linear([(own[axis], step) for axis, step in steps], start)
        for start, steps in found
    )


@functools.lru_cache(maxsize=4096)
def axis_steps(
    shape: Shape, strides: Shape, offset: int, whole: Shape
) -> tuple[tuple[int, tuple[tuple[int, int], ...]], ...] | None:
    """For each axis of `whole`: where a view of it starts, and which of the view's axes step along it by how much.

    None if the view runs over the end of an axis, as a flattened one does.
    """
    found = []
    for length, unit in zip(whole, dense_strides(whole), strict=True):
        if not unit:
            found.append((0, ()))
            continue
        start = offset // unit % length
        moves = [(axis, (offset + stride) // unit % length - start) for axis, stride in enumerate(strides)]
        reaches = [step * (shape[axis] - 1) for axis, step in moves]
        if (
            start + sum(min(each, 0) for each in reaches) < 0
            or start + sum(max(each, 0) for each in reaches) >= length
        ):
            return None
        found.append((start, tuple(move for move in moves if move[1])))  # type: ignore[arg-type]
    return tuple(found)


def shifted_index(value: Value, index: Indices) -> Indices:
    step: Shift = value.step
    axes = zip(index, step.starts, value.shape, value.reads_shape, strict=True)
    return tuple(_beyond_ends(step.mode, *axis) for axis in axes)


def _beyond_ends(mode: str, index: Index, start: int, count: int, length: int) -> Index:
    """`index + start`, brought into `length`. `index` is below `count`."""
    if length == 1:
        return ZERO
    index, is_under, is_over = index + start, start < 0, start + count > length
    # In "reflect" the ends are not repeated, and in "symmetric" they are.
    repeat = int(mode == "symmetric")
    period = length if mode == "wrap" else 2 * (length - 1 + repeat)
    if mode != "edge" and (start <= -length or start + count >= 2 * length):
        index = digit(index + (-start // period + 1) * period, 1, period)
        is_under, is_over = False, mode != "wrap"
    if mode == "edge":
        under, over = ZERO, ZERO + (length - 1)
    elif mode == "wrap":
        under, over = index + length, index + -length
    else:
        under, over = -repeat - index, (2 * length - 2 + repeat) - index
    inside = choose(index + -length, index, over, length) if is_over else index
    return choose(index, under, inside, length) if is_under else inside


def pieces(value: Value, index: Indices) -> Iterator[tuple[list[Index], Read | Number, Indices]]:
    """The operands of a join that `index` may fall into, each with the tests that must all be negative for it."""
    step: Join = value.step
    for number, (corner, operand) in enumerate(zip(step.corners, value.operands, strict=True)):
        tests = []
        if isinstance(operand, Read) and number < len(step.corners) - 1:
            for own, start, length, whole in zip(index, corner, operand.shape, value.shape, strict=True):
                # The pieces of a concatenation come in order, so the earlier ones have tested the start.
                if start and not number:
                    tests.append((start - 1) - own)
                if start + length < whole:
                    tests.append(own + -(start + length))
        if all(test.low < 0 for test in tests):
            tests = [test for test in tests if test.high >= 0]
            yield tests, operand, tuple(own + -start for own, start in zip(index, corner, strict=True))
            if not tests:
                return


def reduced_lengths(value: Value) -> Shape:
    """Of the axes that a reduction loops over."""
    return squeezed(tuple(value.reads_shape[axis] for axis in value.step.axes)) if value.operands else ()


def reduced_index(value: Value, index: Indices, loops: Sequence[Index]) -> Indices:
    """The element that goes into a reduction's `index` at these values of its own loops."""
    step: Reduction = value.step
    kept = iter([own for own, length in zip(index, value.shape, strict=True) if length != 1])
    reduced = iter(loops)
    return tuple(
        ZERO if length == 1 else next(reduced if axis in step.axes else kept)
        for axis, length in enumerate(value.reads_shape)
    )


def accesses(value: Value, index: Indices, domain: Shape) -> Iterator[tuple[Read, Indices, Shape]]:
    """Each view that one element needs, the index into it, and the lengths of the loops around that."""
    step = value.step
    if not value.reads:
        return
    if isinstance(step, Reduction):
        lengths = reduced_lengths(value)
        loops = [loop(number, length) for number, length in enumerate(lengths, len(domain))]
        yield value.reads[0], reduced_index(value, index, loops), domain + lengths
    elif isinstance(step, Algorithm):
        # Any element, whatever the index, but each only once for the whole result.
        lengths = squeezed(value.reads_shape)
        loops = [loop(number, length) for number, length in enumerate(lengths, len(domain))]
        yield value.reads[0], spread(value.reads_shape, loops), (1,) * len(domain) + lengths
    elif isinstance(step, Shift):
        yield value.reads[0], shifted_index(value, index), domain
    elif isinstance(step, Join):
        for _, operand, inner in pieces(value, index):
            if isinstance(operand, Read) and operand.role != Role.POSITION:
                yield operand, inner, domain
    else:
        for read in value.reads:
            if read.role == Role.TABLE:
                yield read, (of(Given((value, index), 0, read.source.size - 1)),), domain
            else:
                yield read, index, domain
