"""What the namespace can do, and on which devices."""

from __future__ import annotations

from typing import Any

import numpy as np

from claret.array._engine._workspace import MOST_AXES, Placement
from claret.programs.types._dtypes import (
    COMPLEX64,
    COMPLEX128,
    FLOAT32,
    FLOAT64,
    INT64,
    NUMBERS,
    SINGLE,
    DType,
)
from claret.runtime.devices import _selection
from claret.runtime.devices._device import Device


class Info:
    """The standard's inspection object."""

    def capabilities(self) -> dict[str, Any]:
        """The optional parts of the standard."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": MOST_AXES}

    def default_device(self) -> Device:
        """The current device."""
        return _selection.device()

    def devices(self) -> tuple[Device, ...]:
        """The devices of all platforms."""
        return tuple(_selection.devices())

    def default_dtypes(self, *, device: Placement = None) -> dict[str, DType]:
        """What Python's numbers become. A device without fp64 has single precision."""
        real, complex_ = (FLOAT64, COMPLEX128) if _selection.device(device).has_fp64 else (FLOAT32, COMPLEX64)
        return {"real floating": real, "complex floating": complex_, "integral": INT64, "indexing": INT64}

    def dtypes(
        self, *, device: Placement = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        """The device's dtypes by name: all, or those of a kind as for `isdtype`."""
        has_fp64 = _selection.device(device).has_fp64
        available = [dtype for dtype in NUMBERS if has_fp64 or dtype not in SINGLE]
        kinds: Any = kind
        return {dtype.name: dtype for dtype in available if kind is None or np.isdtype(dtype, kinds)}


def __array_namespace_info__() -> Info:
    """An object that tells the namespace's capabilities, devices and dtypes."""
    return Info()
