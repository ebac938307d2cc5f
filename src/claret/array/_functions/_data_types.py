"""Questions about dtypes. The dtypes are NumPy's, and so is their promotion."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.programs.types._dtypes import SINGLE, DType, as_dtype


class FloatInfo(NamedTuple):
    """The limits of a floating-point dtype, as Python numbers."""

    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType

    def __getattr__(self, name: str) -> Any:
        """NumPy's other attributes, such as `tiny` and `resolution`."""
        if name.startswith("_"):
            raise AttributeError(f"'FloatInfo' object has no attribute {name!r}")
        value = getattr(np.finfo(self.dtype), name)
        return value.item() if isinstance(value, np.generic) else value


def finfo(dtype: DTypeLike | Array) -> FloatInfo:
    """The limits of a floating-point dtype, or of the parts of a complex one."""
    found = np.finfo(_dtype_of(dtype))
    limits = (found.eps, found.max, found.min, found.smallest_normal)
    eps, largest, lowest, smallest_normal = map(float, limits)
    return FloatInfo(found.bits, eps, largest, lowest, smallest_normal, found.dtype)


def iinfo(int_type: DTypeLike | Array) -> np.iinfo[Any]:
    """The `bits`, `min`, `max` and `dtype` of an integer dtype."""
    return np.iinfo(_dtype_of(int_type))


def isdtype(dtype: DTypeLike, kind: Any) -> bool:
    """Whether the dtype is another, is of a kind such as "integral", or is any of a tuple of those."""
    return np.isdtype(np.dtype(dtype), kind)


def can_cast(from_: DTypeLike | Array, to: DTypeLike, casting: Any = "safe") -> bool:
    """Whether promotion leads from one dtype to the other. An array's device has to have that dtype."""
    if isinstance(from_, Array) and from_._layout.workspace.default(as_dtype(to)) != as_dtype(to):
        return False
    return bool(np.can_cast(_dtype_of(from_), as_dtype(to), casting))


def result_type(*arrays_and_dtypes: Array | DTypeLike | complex) -> DType:
    """The dtype that promotion gives, on the device of the arrays among them."""
    kinds: list[Any] = [each.dtype if isinstance(each, Array) else each for each in arrays_and_dtypes]
    promoted = np.result_type(*kinds)
    is_asked_for = any(
        type(kind) not in (float, complex) and np.result_type(kind) in SINGLE for kind in kinds
    )
    for each in arrays_and_dtypes:
        if isinstance(each, Array) and not is_asked_for:
            return each._layout.workspace.default(promoted)
    return promoted


def iscomplexobj(x: Any) -> bool:
    """Whether its dtype is complex."""
    return x.dtype.kind == "c" if isinstance(x, Array) else np.iscomplexobj(x)


def isrealobj(x: Any) -> bool:
    """Whether its dtype is not complex."""
    return not iscomplexobj(x)


def common_type(*arrays: Any) -> Any:
    """The float or complex scalar type that holds them all."""
    return np.common_type(*(np.empty(0, each.dtype) for each in arrays))


def min_scalar_type(a: Any, /) -> DType:
    """The smallest dtype that holds a number. For an array with axes, its dtype."""
    return a.dtype if isinstance(a, Array) and a.ndim else np.min_scalar_type(np.asarray(a))


def _dtype_of(value: Any) -> DType:
    return as_dtype(value.dtype if isinstance(value, Array | np.ndarray) else value)
