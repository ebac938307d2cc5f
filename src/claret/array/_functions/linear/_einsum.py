"""Einstein's summation, as a series of products of two operands."""

from __future__ import annotations

import collections
import functools
import math
import operator
import string
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._engine._workspace import Shape
from claret.array._functions._arguments import Order, as_target, check_cast, deliver, in_order
from claret.array._functions._conversion import as_arrays, common_dtype
from claret.array._functions.linear._products import TINY, matmul, summed
from claret.array._semantics import _views
from claret.programs.types._dtypes import as_dtype

_LETTERS = string.ascii_uppercase + string.ascii_lowercase

Labels = tuple[int, ...]
"""A letter is its place in `_LETTERS`. The axes of an ellipsis count back from -1."""


class _Term(NamedTuple):
    array: Array
    labels: Labels


def einsum(
    *operands: Any,
    out: Any = None,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    casting: str = "safe",
    optimize: Any = False,
) -> Array:
    """Sums of products, by subscripts such as `"ij,jk->ik"`, or by operands that alternate with lists of numbers.

    The operands are always contracted in a cheap order. `optimize` may be "optimal", or an `einsum_path`.
    """
    subscripts, given = _split(operands)
    arrays = as_arrays(*given)
    shapes = tuple(x.shape for x in arrays)
    inputs, output, lengths = _parse(subscripts, shapes)
    wanted = common_dtype(arrays) if dtype is None else as_dtype(dtype)
    if dtype is None and out is not None:
        wanted = np.promote_types(wanted, as_target(out).dtype)
    for x in arrays:
        check_cast(
            x.dtype, wanted, casting if dtype is not None or casting != "safe" else "same_kind", "an operand"
        )

    terms = [
        _plain(x if x.dtype == wanted else _views.copy(x, wanted), labels)
        for x, labels in zip(arrays, inputs, strict=True)
    ]
    is_path = isinstance(optimize, list | tuple) and optimize[0] == "einsum_path"
    path = optimize[1:] if is_path else _path(subscripts, shapes, optimize == "optimal")
    for chosen in path:
        first, *others = (terms.pop(index) for index in sorted(chosen, reverse=True))
        while others:
            second = others.pop()
            first = _contract(second, first, {*output}.union(*(term.labels for term in terms + others)))
        terms.append(first)
    if len(terms) != 1:
        raise ValueError(f"the path {optimize} leaves {len(terms)} operands rather than one")

    result = _views.reshape(
        _arranged(_keeping(terms[0], {*output}), output), tuple(lengths[label] for label in output)
    )
    if len(arrays) > 1 and not result._layout.contiguous:
        result = _views.copy(result)
    return deliver(in_order(result, order), out, casting)


def einsum_path(*operands: Any, optimize: Any = "greedy") -> tuple[list[Any], str]:
    """NumPy's order of contractions for `einsum`, and its description."""
    subscripts, given = _split(operands)
    return np.einsum_path(subscripts, *(_stand_in(np.shape(x)) for x in given), optimize=optimize)


def _stand_in(shape: Shape) -> Any:
    return np.broadcast_to(0.0, shape)


@functools.lru_cache(maxsize=256)
def _path(subscripts: str, shapes: tuple[Shape, ...], is_optimal: bool) -> list[tuple[int, ...]]:
    if len(shapes) <= 2:
        return [tuple(range(len(shapes)))]
    # By default, NumPy would rather loop over all indices than keep a result that is larger than the operands.
    strategy = ("optimal" if is_optimal else "greedy", 1 << 62)
    return np.einsum_path(subscripts, *map(_stand_in, shapes), optimize=strategy)[0][1:]


def _split(operands: tuple[Any, ...]) -> tuple[str, tuple[Any, ...]]:
    if len(operands) < 2:
        raise ValueError("einsum takes subscripts and at least one operand")
    if isinstance(operands[0], str):
        return operands[0].replace(" ", ""), operands[1:]
    end = len(operands) // 2 * 2
    subscripts = ",".join(map(_spelled, operands[1:end:2]))
    return subscripts + "".join(f"->{_spelled(each)}" for each in operands[end:]), operands[:end:2]


def _spelled(numbers: Any) -> str:
    if not all(each is ... or 0 <= operator.index(each) < len(_LETTERS) for each in numbers):
        raise ValueError(
            f"subscripts are numbers from 0 to {len(_LETTERS) - 1} or an ellipsis, not {numbers}"
        )
    return "".join("..." if each is ... else _LETTERS[each] for each in numbers)


@functools.lru_cache(maxsize=256)
def _parse(subscripts: str, shapes: tuple[Shape, ...]) -> tuple[list[Labels], Labels, dict[int, int]]:
    """The labels of each operand and of the result, and the length of each label."""
    left, arrow, right = subscripts.partition("->")
    if len(texts := left.split(",")) != len(shapes):
        raise ValueError(f"{subscripts!r} is for {len(texts)} operands, but there are {len(shapes)}")
    inputs, lengths = [], dict[int, int]()
    for text, shape in zip(texts, shapes, strict=True):
        labels = _labels(text, len(shape) - len(text.replace("...", "")))
        if len(labels) != len(shape) or len({*zip(labels, shape, strict=True)}) > len({*labels}):
            raise ValueError(f"the subscripts {text!r} do not fit an operand of shape {shape}")
        for label, length in zip(labels, shape, strict=True):
            if lengths.get(label, 1) == 1:
                lengths[label] = length
            elif length not in (1, lengths[label]):
                raise ValueError(
                    f"operands of shapes {shapes} cannot be broadcast together as {subscripts!r}"
                )
        inputs.append(labels)

    counts = collections.Counter(label for labels in inputs for label in labels)
    implicit = tuple(sorted(label for label, count in counts.items() if count == 1 or label < 0))
    unnamed = sum(label < 0 for label in counts)
    output = _labels(right, unnamed) if arrow else implicit
    if len({*output}) < len(output) or not counts.keys() >= {*output}:
        raise ValueError(
            f"the result's subscripts in {subscripts!r} must differ, and each must be an operand's"
        )
    if unnamed and -1 not in output:
        raise ValueError(
            f"the result in {subscripts!r} needs an ellipsis, for the axes that have no subscript"
        )
    return inputs, output, lengths


def _labels(text: str, unnamed: int) -> Labels:
    before, ellipsis, after = text.partition("...")
    if not {*before, *after} <= {*_LETTERS}:
        raise ValueError(f"subscripts are letters and at most one ellipsis, not {text!r}")
    return (*map(_LETTERS.index, before), *range(-unnamed if ellipsis else 0, 0), *map(_LETTERS.index, after))


def _plain(x: Array, labels: Labels) -> _Term:
    """A view along the diagonal of each repeated label, and without the axes that only broadcast."""
    lengths, strides = {}, collections.Counter[int]()
    for label, length, stride in zip(labels, x.shape, x._layout.strides, strict=True):
        if length != 1:
            lengths[label] = length
            strides[label] += stride
    return _Term(x._view((*lengths.values(),), (*strides.values(),), x._offset), (*lengths,))


def _keeping(term: _Term, kept: set[int]) -> _Term:
    """Summed over its other labels."""
    axes = tuple(axis for axis, label in enumerate(term.labels) if label not in kept)
    return (
        _Term(summed(term.array, axes), tuple(label for label in term.labels if label in kept))
        if axes
        else term
    )


def _arranged(term: _Term, labels: Labels) -> Array:
    """A view with these axes. One that the term lacks has a length of 1."""
    x = term.array
    axes = dict(zip(term.labels, zip(x.shape, x._layout.strides, strict=True), strict=True))
    found = [axes.get(label, (1, 0)) for label in labels]
    return x._view(tuple(length for length, _ in found), tuple(stride for _, stride in found), x._offset)


def _contract(a: _Term, b: _Term, kept: set[int]) -> _Term:
    a, b = _keeping(a, kept | {*b.labels}), _keeping(b, kept | {*a.labels})
    lengths = dict(zip(a.labels + b.labels, a.array.shape + b.array.shape, strict=True))
    batch = tuple(label for label in a.labels if label in b.labels and label in kept)
    inner = tuple(label for label in a.labels if label not in kept)
    rows = tuple(label for label in a.labels if label not in b.labels)
    columns = tuple(label for label in b.labels if label not in a.labels)
    count, m, k, n = (math.prod(lengths[label] for label in each) for each in (batch, rows, inner, columns))
    if 1 in (m, k, n) or max(m, k, n) <= TINY:
        # Nothing is read twice, or only from the cache, so the operands can stay as they lie.
        larger, smaller = (a, b) if a.array.size >= b.array.size else (b, a)
        labels = (*dict.fromkeys(larger.labels + smaller.labels),)
        return _keeping(_Term(_arranged(a, labels) * _arranged(b, labels), labels), kept)
    left = _views.reshape(_arranged(a, batch + rows + inner), (count, m, k))
    right = _views.reshape(_arranged(b, batch + inner + columns), (count, k, n))
    labels = batch + rows + columns
    return _Term(_views.reshape(matmul(left, right), tuple(lengths[label] for label in labels)), labels)
