"""Every place where linear algebra involves the host: NumPy's BLAS and LAPACK, and checks for failure."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claret.array._array import Array
from claret.array._codegen import _shapes
from claret.array._engine._evaluation import evaluate
from claret.array._engine._memory import download
from claret.array._functions._conversion import beside
from claret.runtime.base._capturing import replayed


def shares_memory(x: Array) -> bool:
    """Whether NumPy can work on the array where it lies, with the processor that a kernel would use."""
    device = x.device
    return device._kind.runs_on_host and not device._kind.is_simulator and not _shapes.is_gpu_shaped(device)


@contextlib.contextmanager
def mapped(x: Array, *, writes: bool = False) -> Iterator[NDArray[Any]]:
    """An array that is not empty as a NumPy array. Waits for the device."""
    evaluate(x._storage)
    size = x.dtype.itemsize
    with x._storage.buffer._mapping(not writes, x._layout.workspace.queue(), ()) as memory:
        strides = [stride * size for stride in x._layout.strides]
        yield np.ndarray(x.shape, x.dtype, memory, x._offset * size, strides)


@replayed
def by_numpy(function: Callable[..., Any], *arrays: Array, **options: Any) -> Any:
    """The function's result, or a tuple of its results, back on the device."""
    with contextlib.ExitStack() as stack, np.errstate(all="ignore"):
        hosts = [
            stack.enter_context(mapped(x)) if x.size and shares_memory(x) else download(x) for x in arrays
        ]
        found = function(*hosts, **options)
    if isinstance(found, tuple):
        return tuple(beside(arrays[0], each) for each in found)
    return beside(arrays[0], found)


@replayed
def multiply_into(result: Array, a: Array, b: Array) -> None:
    with mapped(a) as left, mapped(b) as right, mapped(result, writes=True) as out, np.errstate(all="ignore"):
        np.matmul(left, right, out=out)


@replayed
def raise_if(failed: Array, message: str) -> None:
    """Waits for the device."""
    if download(failed):
        raise np.linalg.LinAlgError(message)
