"""The class of the element-wise functions. NumPy's ufunc of the same name says which dtypes each takes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._engine._deferring import broadcast_shapes, defer
from claret.array._engine._host import scalar_kind
from claret.array._functions import _folding
from claret.array._functions._arguments import Order, as_target, deliver, in_order
from claret.array._functions._conversion import Operand, applied, as_array, as_arrays, asarray, beside
from claret.array._functions._scattering import apply_at
from claret.array._semantics import _segments, _views
from claret.array._semantics._views import Axes
from claret.programs.scalars._operations import BY_UFUNC, WHERE
from claret.programs.types._dtypes import INT64, as_dtype


class ufunc:
    """An element-wise function. It takes NumPy's `out`, `where`, `dtype`, `casting`, `order` and `signature`."""

    def __init__(self, model: np.ufunc, doc: str, compute: Callable[..., Any] | None = None) -> None:
        self._model = model
        self._operation: Any = None if compute else BY_UFUNC[model]
        self._compute = compute or (lambda *operands: applied(self._operation, operands))
        self.__name__ = self.__qualname__ = model.__name__
        self.__module__, self.__doc__ = "claret.array", doc
        self.nin, self.nout, self.nargs, self.identity = model.nin, model.nout, model.nargs, model.identity
        self.signature = None

    def __repr__(self) -> str:
        return f"<ufunc {self.__name__!r}>"

    def __reduce__(self) -> str:
        return self.__name__

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        inputs, outputs = arguments[: self.nin], arguments[self.nin :]
        if len(inputs) < self.nin or len(outputs) > self.nout or (outputs and "out" in options):
            raise TypeError(f"{self.__name__} takes {self.nin} operands and {self.nout} outputs")
        if outputs:
            options["out"] = outputs + (None,) * (self.nout - len(outputs))
        return self._call(inputs, **options)

    def _call(
        self,
        inputs: tuple[Any, ...],
        out: Any = None,
        *,
        where: Any = True,
        casting: Any = "same_kind",
        order: Order = "K",
        dtype: DTypeLike | None = None,
        subok: bool = True,
        signature: Any = None,
    ) -> Any:
        outputs = out if isinstance(out, tuple) else (out,) * (self.nout if out is None else 1)
        if len(outputs) != self.nout:
            raise ValueError(f"out needs one entry for each of the {self.nout} results of {self.__name__}")
        targets = [None if each is None or each is ... else as_target(each) for each in outputs]
        anchor = next((each for each in (*inputs, *targets, where) if isinstance(each, Array)), None)
        if anchor is not None and not any(isinstance(each, Array) for each in inputs):
            inputs = tuple(each if scalar_kind(each) else beside(anchor, each) for each in inputs)
        if dtype is not None:
            signature = (None,) * self.nin + (as_dtype(dtype),) * self.nout
        if signature is not None or casting != "same_kind":
            inputs = self._converted(inputs, anchor, signature, casting)
        computed = self._compute(*inputs)
        results = [
            _written(result, target, where, casting, order)
            for result, target in zip(computed if self.nout > 1 else [computed], targets, strict=True)
        ]
        return tuple(results) if self.nout > 1 else results[0]

    def _converted(
        self, inputs: tuple[Any, ...], anchor: Any, signature: Any, casting: Any
    ) -> tuple[Any, ...]:
        """The operands in the dtypes of the loop that NumPy would choose."""
        operands = [
            each if isinstance(each, Array) or scalar_kind(each) else asarray(each, like=anchor)
            for each in inputs
        ]
        kinds: Any = [each.dtype if isinstance(each, Array) else scalar_kind(each) for each in operands]
        fixed: Any = {} if signature is None else {"signature": signature}
        loop = self._model.resolve_dtypes((*kinds, *[None] * self.nout), casting=casting, **fixed)
        if signature is None:
            return tuple(operands)
        return tuple(asarray(each, to, like=anchor) for each, to in zip(operands, loop, strict=False))

    def reduce(
        self,
        array: Operand,
        axis: Axes = 0,
        dtype: DTypeLike | None = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Array:
        """Fold the elements along axes."""
        self._check_binary("reduce")
        return _folding.reduce_by(self._model, array, axis, dtype, out, keepdims, initial, where)

    def accumulate(
        self, array: Operand, axis: int = 0, dtype: DTypeLike | None = None, out: Any = None
    ) -> Array:
        """What `reduce` gives for each element with all before it."""
        self._check_binary("accumulate")
        x = as_array(array)
        if not x.ndim:
            raise TypeError("cannot accumulate a 0-d array")
        return deliver(_folding.accumulate_by(self._model, x, _views.as_axis(axis, x.ndim), dtype, out), out)

    def reduceat(
        self, array: Operand, indices: Operand, axis: int = 0, dtype: DTypeLike | None = None, out: Any = None
    ) -> Array:
        """`reduce` of the slices from each index to the next. Checking the indices waits for the device."""
        self._check_binary("reduceat")
        x = asarray(array, like=indices)
        axis, starts = (
            _views.as_axis(axis, x.ndim),
            beside(x, indices, None if hasattr(indices, "dtype") else INT64),
        )
        if starts.ndim != 1 or starts.dtype.kind not in "iu":
            raise TypeError(
                f"the indices are a vector of integers, not {starts.dtype} of shape {starts.shape}"
            )
        if ((starts < 0) | (starts >= x.shape[axis])).any():
            raise IndexError(f"an index of reduceat is out of bounds for axis {axis} of shape {x.shape}")
        x = x.astype(_folding.accumulator(self._model, x, dtype, out), copy=False)
        return deliver(_segments.folded(BY_UFUNC[self._model], x, starts, axis), out)

    def at(self, a: Array, indices: Any, b: Operand | None = None, /) -> None:
        """`a[indices] = f(a[indices], b)` in place, where an index that repeats is applied each time."""
        if self.nout != 1 or (b is None) != (self.nin == 1):
            raise ValueError(
                f"at needs a function with one result, and {'a' if self.nin > 1 else 'no'} second operand"
            )
        if isinstance(a, np.ndarray):
            copy = asarray(a, like=b if isinstance(b, Array) else indices)
            apply_at(self._model, copy, indices, b)
            deliver(copy, a)
        else:
            apply_at(self._model, as_target(a, "the first operand"), indices, b)

    def outer(self, A: Operand, B: Operand, /, **options: Any) -> Any:
        """The function of each pair of an element of `A` and one of `B`."""
        if self.nin != 2:
            raise ValueError(f"outer needs a function of two operands, which {self.__name__} is not")
        first, second = as_arrays(A, B)
        return self(_views.with_trailing_axes(first, second.ndim), second, **options)

    def _check_binary(self, method: str) -> None:
        if (self.nin, self.nout) != (2, 1):
            raise ValueError(f"{method} needs two operands and one result, which {self.__name__} has not")


class Unary(ufunc):
    """With a signature that tools can read, and a short path for the plain call."""

    def __call__(self, x: Operand, /, out: Any = None, **options: Any) -> Array:
        if out is None and not options:
            return applied(self._operation, (x,))
        result: Array = self._call((x,), out, **options)
        return result


class Binary(ufunc):
    """With a signature of two operands, and the same short path."""

    def __call__(self, x1: Operand, x2: Operand, /, out: Any = None, **options: Any) -> Array:
        if out is None and not options and self._operation is not None:
            return applied(self._operation, (x1, x2))
        result: Array = self._call((x1, x2), out, **options)
        return result


def _written(result: Array, target: Array | None, where: Any, casting: str, order: Order) -> Array:
    if target is None:
        # NumPy leaves the other elements unset, so any value will do there.
        shape = broadcast_shapes(result.shape, np.shape(where))
        return in_order(result if shape == result.shape else _views.broadcast(result, shape).copy(), order)
    result = _views.broadcast(result, target.shape) if result.shape != target.shape else result
    if where is not True and np.can_cast(result.dtype, target.dtype, casting):  # type: ignore[arg-type]
        kept = beside(result, target)
        result = Array(defer(WHERE, (_folding.as_mask(where, kept), result.astype(kept.dtype), kept)))
    return deliver(result, target, casting)
