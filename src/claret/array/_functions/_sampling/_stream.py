"""A counter-based stream of random numbers. Each draw is one element-wise step, and so fuses."""

from __future__ import annotations

import functools
import operator
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._engine._deferring import broadcast_shapes, defer
from claret.array._engine._storage import positions
from claret.array._engine._workspace import Placement, Shape, Workspace
from claret.array._functions._arguments import scalar_if_0d
from claret.array._functions._conversion import asarray, workspace_of
from claret.array._functions._creation import Lengths, dtype_or_float
from claret.array._semantics._views import as_shape
from claret.programs.scalars._operation import fixed
from claret.programs.types._dtypes import INT64, UINT64, DType, as_dtype, c_type
from claret.runtime.base._capturing import derived, replayed

Size = Lengths | None
BITS = "philox_ulong({0}, {1}, {2})"


class Stream:
    """A key, and the number of draws so far."""

    def __init__(self, seed: Any = None) -> None:
        self._lock = threading.Lock()
        self._restart(seed)

    @replayed
    def _restart(self, seed: Any) -> None:
        self._draws = 0
        vars(self).pop("_key", None)
        if seed is not None:
            self._key = _key_from(seed)

    @functools.cached_property
    def _key(self) -> int:
        """Without a seed, entropy is fetched on first use, and so not at import."""
        return _key_from(None)

    @replayed
    def _next_number(self) -> int:
        with self._lock:
            self._draws += 1
            return self._draws - 1

    @replayed
    def _present_key(self) -> int:
        return self._key

    def _draw(
        self, template: str, workspace: Workspace, shape: Shape, dtype: DType, given: DType, *parameters: Any
    ) -> Array:
        """`template` has the position, the draw and the key, and then the parameters, converted to `given`."""
        inputs = (INT64, UINT64, UINT64, *[given] * len(parameters))
        operation = fixed("random", template, inputs, dtype, costly=True)
        workspace.check(dtype)
        return Array(
            defer(
                operation,
                (positions(workspace, shape), self._next_number(), self._present_key(), *parameters),
            )
        )

    def _integers(
        self, low: Any, high: Any, size: Size, dtype: DTypeLike, endpoint: bool, device: Placement
    ) -> Array:
        wanted = as_dtype(dtype)
        if wanted.kind not in "biu":
            raise TypeError(f"integers draws integers or booleans, not {wanted}")
        bounds = (0, low) if high is None else (low, high)
        workspace, shape = _placed(bounds, size, device)
        first, stop = map(_bound, bounds)
        last = stop - (not endpoint)
        lowest, highest = (0, 1) if wanted.kind == "b" else (np.iinfo(wanted).min, np.iinfo(wanted).max)
        if 0 not in shape and not np.all((lowest <= first) & (first <= last) & (last <= highest)):
            raise ValueError(f"cannot draw {wanted} from {first} to {last}: it holds {lowest} to {highest}")
        words = [each % 2**64 for each in (first, last - first)]
        words = [each if isinstance(each, int) else each.astype(UINT64) for each in words]
        template = f"{{3}} + random_integer_ulong({BITS}, {{4}})"
        return self._draw(template, workspace, shape, wanted, UINT64, *words)


class Draws:
    """The draws of one call of a distribution: floats of one shape and dtype, on one device."""

    def __init__(
        self,
        stream: Stream,
        size: Size,
        *parameters: Any,
        dtype: DTypeLike | None = None,
        device: Placement = None,
    ) -> None:
        self._stream = stream
        self._workspace, self.shape = _placed(parameters, size, device)
        self.dtype = dtype_or_float(dtype, self._workspace)
        if self.dtype.char not in "fd":
            raise TypeError(f"this draws float32 or float64, not {self.dtype}")
        self.parameters: list[Any] = [self._parameter(each) for each in parameters]

    def _parameter(self, value: Any) -> Any:
        """A number as Python's, so that it takes the dtype of the draw, and integers as floats, which cannot wrap."""
        if not isinstance(value, Array) and not np.ndim(value):
            return value.item() if isinstance(value, np.generic | np.ndarray) else value
        is_kept = isinstance(value, Array) and value.dtype.kind == "f"
        return asarray(value, None if is_kept else self.dtype, context=self._workspace.context)

    def of(self, template: str, *parameters: Any) -> Array:
        template = template.replace("_T", f"_{c_type(self.dtype)}")
        return self._stream._draw(template, self._workspace, self.shape, self.dtype, self.dtype, *parameters)

    def uniform(self) -> Array:
        return self.of(f"random_uniform_T({BITS}.x)")

    def open(self) -> Array:
        """Uniform, and neither 0 nor 1."""
        return self.of(f"random_open_T({BITS}.x)")

    def normal(self) -> Array:
        return self.of(f"random_normal_T({BITS})")

    def by(self, sampler: str, *parameters: Any) -> Array:
        """With one of the rejection samplers of random.cl."""
        arguments = "".join(f", {{{number + 3}}}" for number in range(len(parameters)))
        return self.of(
            f"random_{sampler}_T((ulong4)((ulong){{0}}, {{1}}, {{2}}, 0UL){arguments})", *parameters
        )

    def constant(self, value: Any) -> Array:
        return asarray(value, self.dtype, context=self._workspace.context)

    def floats(self, result: Array) -> Array:
        return scalar_if_0d(result.astype(self.dtype, copy=False))


def check(rule: str, holds: Callable[..., Any], *values: Any) -> None:
    """Raise if parameters on the host break the rule. Looking at those on the device would wait for it."""
    if not any(isinstance(each, Array) for each in values) and not _holds_for_all(holds, *values):
        raise ValueError(rule)


@derived
def _holds_for_all(holds: Callable[..., Any], *values: Any) -> bool:
    return bool(np.all(holds(*map(np.asarray, values))))


def _placed(parameters: tuple[Any, ...], size: Size, device: Placement) -> tuple[Workspace, Shape]:
    workspace = workspace_of(next((each for each in parameters if isinstance(each, Array)), None), device)
    shapes = [np.shape(each) for each in parameters if not isinstance(each, int | float)]
    shape = broadcast_shapes(*shapes) if size is None else as_shape(size)
    if shapes and broadcast_shapes(shape, *shapes) != shape:
        raise ValueError(f"parameters of shapes {shapes} do not broadcast to the size {size}")
    return workspace, shape


def _bound(value: Any) -> Any:
    """As Python's integers, which cannot overflow."""
    if np.ndim(value):
        return np.frompyfunc(_bound, 1, 1)(np.asarray(value))
    value = value.item() if isinstance(value, Array) else value
    return int(value) if isinstance(value, float | np.floating) and value % 1 == 0 else operator.index(value)


def _key_from(seed: Any) -> int:
    seed = seed.bit_generator if isinstance(seed, np.random.Generator) else seed
    if isinstance(seed, np.random.BitGenerator):
        seed = seed.random_raw(4)
    if not isinstance(seed, np.random.SeedSequence):
        seed = np.random.SeedSequence(seed.tolist() if isinstance(seed, Array) else seed)
    return int(seed.generate_state(1, np.uint64)[0])
