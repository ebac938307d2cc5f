"""Linear algebra on the host: NumPy's LAPACK, and checks for failure."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claret.array._array import Array
from claret.array._engine._memory import download
from claret.array._engine._routines import host_can_work_in_place as host_can_work_in_place
from claret.array._engine._routines import run_on_host
from claret.array._functions._conversion import beside
from claret.runtime.base._capturing import replayed


def by_numpy(
    function: Callable[..., Any], operands: Sequence[Array], *results: Array, **options: Any
) -> tuple[Array, ...]:
    """Fills new arrays with the function's results, and returns them."""
    count = len(operands)

    @functools.wraps(function)
    def routine(*hosts: NDArray[Any]) -> None:
        found = function(*hosts[:count], **options)
        for target, each in zip(hosts[count:], found if isinstance(found, tuple) else [found], strict=True):
            target[...] = each

    run_on_host(routine, operands, results)
    return results


@replayed
def on_copies(function: Callable[..., Any], *arrays: Array, **options: Any) -> Any:
    """For a function whose results have shapes or dtypes that depend on the values."""
    with np.errstate(all="ignore"):
        found = function(*map(download, arrays), **options)
    if isinstance(found, tuple):
        return tuple(beside(arrays[0], each) for each in found)
    return beside(arrays[0], found)


def raise_if(failed: Array, message: str) -> None:
    """Waits for the device."""

    def check(flag: NDArray[Any]) -> None:
        if flag:
            raise np.linalg.LinAlgError(message)

    run_on_host(check, [failed], [])
