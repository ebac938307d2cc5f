"""Arrays on any OpenCL device, as a namespace of the Python Array API standard: `import claret.array as xp`.

They have NumPy's dtypes, views, mutation and type promotion. Element-wise work is recorded, and each
expression runs as one kernel when its result is needed.
"""

# The lists of names are packed, not one to a line.
# ruff: noqa: I001, RUF022
from math import e, inf, nan, pi

from numpy import (
    bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32, float64, complex64,
    complex128,
)  # fmt: skip

from claret._public_paths import publish as _publish
from claret.array import random
from claret.array._array import Array
from claret.array._functions._control import clear_pool, evaluate, pool_stats
from claret.array._functions._conversion import asarray, astype, from_dlpack
from claret.array._functions._creation import (
    arange, empty, empty_like, eye, full, full_like, linspace, meshgrid, ones, ones_like, tril, triu,
    zeros, zeros_like,
)  # fmt: skip
from claret.array._functions._custom import elementwise, reduce, scan
from claret.array._functions._data_types import can_cast, finfo, iinfo, isdtype, result_type
from claret.array._functions._elementwise import (
    abs, acos, acosh, add, asin, asinh, atan, atan2, atanh, bitwise_and, bitwise_invert,
    bitwise_left_shift, bitwise_or, bitwise_right_shift, bitwise_xor, ceil, clip, conj, copysign, cos,
    cosh, divide, equal, exp, expm1, floor, floor_divide, greater, greater_equal, hypot, imag, isfinite,
    isinf, isnan, less, less_equal, log, log10, log1p, log2, logaddexp, logical_and, logical_not,
    logical_or, logical_xor, maximum, minimum, multiply, negative, nextafter, not_equal, positive, pow,
    real, reciprocal, remainder, round, sign, signbit, sin, sinh, sqrt, square, subtract, tan, tanh,
    trunc,
)  # fmt: skip
from claret.array._functions._indexing import take, take_along_axis
from claret.array._functions._inspection import __array_namespace_info__
from claret.array._functions._linear_algebra import matmul, matrix_transpose, tensordot, vecdot
from claret.array._functions._manipulation import (
    broadcast_arrays, broadcast_shapes, broadcast_to, concat, expand_dims, flip, moveaxis, permute_dims,
    repeat, reshape, roll, squeeze, stack, tile, unstack,
)  # fmt: skip
from claret.array._functions._searching import argmax, argmin, count_nonzero, nonzero, searchsorted, where
from claret.array._functions._sets import isin, unique_all, unique_counts, unique_inverse, unique_values
from claret.array._functions._sorting import argsort, sort
from claret.array._functions._statistics import (
    cumulative_prod, cumulative_sum, max, mean, min, prod, std, sum, var,
)  # fmt: skip
from claret.array._functions._utilities import all, any, diff
from claret.array._object._numpy_functions import RENAMED as _RENAMED

__array_api_version__ = "2025.12"
newaxis = None

__all__ = [
    "Array", "__array_api_version__", "__array_namespace_info__", "abs", "acos", "acosh", "add", "all",
    "any", "arange", "argmax", "argmin", "argsort", "asarray", "asin", "asinh", "astype", "atan", "atan2",
    "atanh", "bitwise_and", "bitwise_invert", "bitwise_left_shift", "bitwise_or", "bitwise_right_shift",
    "bitwise_xor", "bool", "broadcast_arrays", "broadcast_shapes", "broadcast_to", "can_cast", "ceil",
    "clear_pool", "clip", "complex128", "complex64", "concat", "conj", "copysign", "cos", "cosh",
    "count_nonzero", "cumulative_prod", "cumulative_sum", "diff", "divide", "e", "elementwise", "empty",
    "empty_like", "equal", "evaluate", "exp", "expand_dims", "expm1", "eye", "finfo", "flip", "float32",
    "float64", "floor", "floor_divide", "from_dlpack", "full", "full_like", "greater", "greater_equal",
    "hypot", "iinfo", "imag", "inf", "int16", "int32", "int64", "int8", "isdtype", "isfinite", "isin",
    "isinf", "isnan", "less", "less_equal", "linspace", "log", "log10", "log1p", "log2", "logaddexp",
    "logical_and", "logical_not", "logical_or", "logical_xor", "matmul", "matrix_transpose", "max",
    "maximum", "mean", "meshgrid", "min", "minimum", "moveaxis", "multiply", "nan", "negative", "newaxis",
    "nextafter", "nonzero", "not_equal", "ones", "ones_like", "permute_dims", "pi", "pool_stats",
    "positive", "pow", "prod", "random", "real", "reciprocal", "reduce", "remainder", "repeat", "reshape",
    "result_type", "roll", "round", "scan", "searchsorted", "sign", "signbit", "sin", "sinh", "sort",
    "sqrt", "square", "squeeze", "stack", "std", "subtract", "sum", "take", "take_along_axis", "tan",
    "tanh", "tensordot", "tile", "tril", "triu", "trunc", "uint16", "uint32", "uint64", "uint8",
    "unique_all", "unique_counts", "unique_inverse", "unique_values", "unstack", "var", "vecdot", "where",
    "zeros", "zeros_like",
]  # fmt: skip


def _explain_missing(name: str) -> object:
    hint = f": the Array API standard calls it {_RENAMED[name]!r}" if name in _RENAMED else ""
    raise AttributeError(f"module 'claret.array' has no attribute {name!r}{hint}")


# Out of a type checker's sight, which would otherwise accept any name.
globals()["__getattr__"] = _explain_missing

_publish(__name__, globals())
