"""Random numbers from a counter-based generator."""

from __future__ import annotations

import operator
import threading
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._engine._deferring import broadcast_shapes, defer
from claret.array._engine._storage import positions
from claret.array._engine._workspace import Placement, Workspace, workspace_for
from claret.array._functions._conversion import Operand, workspace_of
from claret.array._functions._creation import Lengths
from claret.array._semantics._views import as_shape
from claret.programs.scalars._operation import fixed
from claret.programs.types._dtypes import FLOAT64, INT64, UINT64, DType, as_dtype, c_type

_BITS = "philox_ulong({0}, {1}, {2})"
_UNIFORM = f"random_uniform_T({_BITS}.x)"
_NORMAL = f"random_normal_T({_BITS})"


class Generator:
    """Draws arrays of random numbers, on the current device or on `device`. Make one with `default_rng`.

    An element depends only on the seed, on how many draws came before, and on its position in C order. So
    integers and `random` are the same on every device, and a draw fuses with the work that uses it. The
    stream is Philox4x32-10, and is not NumPy's.
    """

    def __init__(self, seed: Any = None) -> None:
        self._key = int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
        self._draws = 0
        self._lock = threading.Lock()

    def random(
        self, size: Lengths | None = None, dtype: DTypeLike | None = None, *, device: Placement = None
    ) -> Array:
        """Floats from 0, up to but without 1."""
        return self._floats(_UNIFORM, size, dtype, device)

    def standard_normal(
        self, size: Lengths | None = None, dtype: DTypeLike | None = None, *, device: Placement = None
    ) -> Array:
        """Floats from the normal distribution with mean 0 and deviation 1."""
        return self._floats(_NORMAL, size, dtype, device)

    def uniform(
        self,
        low: Operand = 0.0,
        high: Operand = 1.0,
        size: Lengths | None = None,
        *,
        dtype: DTypeLike | None = None,
        device: Placement = None,
    ) -> Array:
        """Floats between `low` and `high`, which may be arrays. Rounding can reach `high`."""
        draws = self._floats(_UNIFORM, size, dtype, device, low, high)
        low, high = _parameter(low, draws.dtype), _parameter(high, draws.dtype)
        return _shifted(draws, high - low, low)

    def normal(
        self,
        loc: Operand = 0.0,
        scale: Operand = 1.0,
        size: Lengths | None = None,
        *,
        dtype: DTypeLike | None = None,
        device: Placement = None,
    ) -> Array:
        """Floats from the normal distribution with mean `loc` and deviation `scale`, which may be arrays."""
        if not isinstance(scale, Array) and np.any(np.less(scale, 0)):
            raise ValueError("the deviation of a normal distribution cannot be negative")
        draws = self._floats(_NORMAL, size, dtype, device, loc, scale)
        return _shifted(draws, _parameter(scale, draws.dtype), _parameter(loc, draws.dtype))

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Lengths | None = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
        *,
        device: Placement = None,
    ) -> Array:
        """Integers from `low`, up to `high` and without it unless `endpoint`. With one bound, from 0."""
        first, stop = map(_bound, (0, low) if high is None else (low, high))
        last, wanted = stop - (not endpoint), as_dtype(dtype)
        if wanted.kind not in "biu":
            raise TypeError(f"integers draws integers or booleans, not {wanted}")
        lowest, highest = (0, 1) if wanted.kind == "b" else (np.iinfo(wanted).min, np.iinfo(wanted).max)
        if not lowest <= first <= last <= highest:
            raise ValueError(f"cannot draw {wanted} from {first} to {last}: it holds {lowest} to {highest}")
        template = f"{{3}} + random_integer_ulong({_BITS}, {{4}})"
        return self._draw(template, workspace_for(device), size, wanted, first % 2**64, last - first)

    def _floats(
        self,
        template: str,
        size: Lengths | None,
        dtype: DTypeLike | None,
        device: Placement,
        *parameters: Any,
    ) -> Array:
        arrays = [each for each in parameters if isinstance(each, Array)]
        workspace = workspace_of(arrays[0], device) if arrays else workspace_for(device)
        wanted = workspace.default(FLOAT64) if dtype is None else as_dtype(dtype)
        if wanted.kind != "f":
            raise TypeError(f"this draws float32 or float64, not {wanted}")
        shapes = [np.shape(each) for each in parameters]
        shape = broadcast_shapes(*shapes) if size is None else as_shape(size)
        if broadcast_shapes(shape, *shapes) != shape:
            raise ValueError(f"parameters of shapes {shapes} do not broadcast to the size {size}")
        return self._draw(template.replace("_T", f"_{c_type(wanted)}"), workspace, shape, wanted)

    def _draw(
        self, template: str, workspace: Workspace, size: Lengths | None, dtype: DType, *bounds: int
    ) -> Array:
        counters = positions(workspace, () if size is None else as_shape(size))
        operation = fixed("random", template, (INT64, *[UINT64] * (2 + len(bounds))), dtype, costly=True)
        workspace.check(dtype)
        with self._lock:
            number = self._draws
            self._draws += 1
        return Array(defer(operation, (counters, number, self._key, *bounds)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_generator, (1, self._key, self._draws)


def default_rng(seed: Any = None) -> Generator:
    """A generator. `seed` is a non-negative integer, a sequence of them, or None for fresh entropy."""
    return seed if isinstance(seed, Generator) else Generator(seed)


def _shifted(draws: Array, scale: Any, origin: Any) -> Array:
    scale, origin = (x.astype(draws.dtype) if isinstance(x, np.ndarray) else x for x in (scale, origin))
    shifted: Array = draws * scale + origin
    return shifted.astype(draws.dtype, copy=False)


def _parameter(value: Any, dtype: DType) -> Any:
    """A number as Python's, so that it takes the dtype of the draw, and integers as floats, which cannot wrap."""
    if isinstance(value, list | tuple | range):
        value = np.asarray(value)
    if isinstance(value, np.generic | np.ndarray) and not value.ndim:
        return value.item()
    return (
        value.astype(dtype) if isinstance(value, Array | np.ndarray) and value.dtype.kind in "biu" else value
    )


def _bound(value: Any) -> int:
    if np.ndim(value):
        raise TypeError("each bound of integers is one number: for an array of them, scale a draw of random")
    return int(value) if isinstance(value, float | np.floating) and value % 1 == 0 else operator.index(value)


def _restore_generator(version: int, *state: int) -> Generator:
    """Every pickle names this function, so it keeps its name and its module."""
    if version != 1:
        raise ValueError(f"this generator was pickled in format {version}, which needs a newer Claret")
    generator = Generator(0)
    generator._key, generator._draws = state
    return generator
