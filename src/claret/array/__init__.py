"""NumPy's namespace and the Array API standard's, on any OpenCL device: `import claret.array as xp`.

They have NumPy's dtypes, views, mutation and type promotion. Work is deferred, and runs in as few
kernels as pays when its result is needed.
"""

# The lists of names are packed, not one to a line.
# ruff: noqa: I001, RUF022
import sys as _sys

# What has nothing to do with data on a device is NumPy's own.
from numpy import (
    False_, ScalarType, True_, base_repr, binary_repr, bool, bool_, byte, cdouble, character, complex64,
    complex128, complexfloating, csingle, double, dtype, dtypes, e, errstate, euler_gamma, exceptions,
    flexible, float16, float32, float64, floating, format_float_positional, format_float_scientific, generic,
    get_printoptions, getbufsize, geterr, geterrcall, half, index_exp, inexact, inf, int8, int16, int32, int64, int_,
    intc, integer, intp, isscalar, issubdtype, iterable, little_endian, long, longlong, mintypecode, nan, ndindex,
    newaxis, number, pi, printoptions, promote_types, s_, sctypeDict, set_printoptions, setbufsize, seterr,
    seterrcall, short, signedinteger, single, typecodes, typename, ubyte, uint, uint8, uint16, uint32, uint64,
    uintc, uintp, ulong, ulonglong, unsignedinteger, ushort, void,
)  # fmt: skip

from claret._native.core import evaluate
from claret._public_paths import publish as _publish
from claret.array import emath, fft, lib, linalg, random, testing
from claret.array._array import Array
from claret.array._functions._bits import packbits, unpackbits
from claret.array._functions._calculus import diff, ediff1d, gradient, trapezoid, unwrap
from claret.array._functions._control import clear_pool, pool_stats
from claret.array._functions._conversion import (
    array, asanyarray, asarray, asarray_chkfinite, ascontiguousarray, asfortranarray, asnumpy, astype, copy,
    from_dlpack, require,
)  # fmt: skip
from claret.array._functions._convolution import convolve, correlate
from claret.array._functions._creation import (
    arange, empty, empty_like, eye, full, full_like, identity, ones, ones_like, tri, tril, triu, zeros,
    zeros_like,
)  # fmt: skip
from claret.array._functions._custom import elementwise, reduce, scan
from claret.array._functions._python_functions import vectorize
from claret.array._functions._data_types import (
    can_cast, common_type, finfo, iinfo, iscomplexobj, isdtype, isrealobj, min_scalar_type, result_type,
)  # fmt: skip
from claret.array._functions._elementwise import (
    abs, absolute, acos, acosh, add, arccos, arccosh, arcsin, arcsinh, arctan, arctan2, arctanh, asin, asinh,
    atan, atan2, atanh, bitwise_and, bitwise_count, bitwise_invert, bitwise_left_shift, bitwise_not,
    bitwise_or, bitwise_right_shift, bitwise_xor, cbrt, ceil, conj, conjugate, copysign, cos, cosh, deg2rad,
    degrees, divide, divmod, equal, exp, exp2, expm1, fabs, float_power, floor, floor_divide, fmax, fmin,
    fmod, frexp, gcd, greater, greater_equal, heaviside, hypot, invert, isfinite, isinf, isnan, lcm, ldexp,
    left_shift, less, less_equal, log, log10, log1p, log2, logaddexp, logaddexp2, logical_and, logical_not,
    logical_or, logical_xor, maximum, minimum, mod, modf, multiply, negative, nextafter, not_equal, positive,
    pow, power, rad2deg, radians, reciprocal, remainder, right_shift, rint, sign, signbit, sin, sinh, spacing,
    sqrt, square, subtract, tan, tanh, true_divide, trunc,
)  # fmt: skip
from claret.array._functions._files import (
    array2string, array_repr, array_str, frombuffer, fromfile, fromiter, fromstring, genfromtxt, load,
    loadtxt, save, savetxt, savez, savez_compressed,
)  # fmt: skip
from claret.array._functions._grids import fromfunction, geomspace, indices, ix_, linspace, logspace, meshgrid
from claret.array._functions._histograms import (
    bincount, histogram, histogram2d, histogram_bin_edges, histogramdd,
)  # fmt: skip
from claret.array._functions._index_arrays import (
    diag, diag_indices, diag_indices_from, diagflat, mask_indices, ravel_multi_index, tril_indices,
    tril_indices_from, triu_indices, triu_indices_from, unravel_index,
)  # fmt: skip
from claret.array._functions._indexing import (
    choose, compress, copyto, extract, fill_diagonal, piecewise, place, put, put_along_axis, putmask, select,
    take, take_along_axis,
)  # fmt: skip
from claret.array._functions._inspection import __array_namespace_info__
from claret.array._functions._iterating import (
    apply_along_axis, apply_over_axes, broadcast, flatiter, ndenumerate,
)  # fmt: skip
from claret.array._functions.linear._einsum import einsum, einsum_path
from claret.array._functions.linear._fitting import corrcoef, cov, polyfit, roots
from claret.array._functions.linear._products import (
    cross, dot, inner, kron, matmul, matrix_transpose, matvec, outer, tensordot, vdot, vecdot, vecmat,
)  # fmt: skip
from claret.array._functions._manipulation import (
    append, block, column_stack, concat, concatenate, delete, dstack, hstack, insert, repeat, resize, roll,
    row_stack, stack, tile, trim_zeros, vstack,
)  # fmt: skip
from claret.array._functions._numbers import (
    angle, around, clip, fix, imag, iscomplex, isneginf, isposinf, isreal, nan_to_num, real, real_if_close,
    round, sinc,
)  # fmt: skip
from claret.array._functions._padding import pad
from claret.array._functions._polynomials import (
    poly, poly1d, polyadd, polyder, polydiv, polyint, polymul, polysub, polyval, vander,
)  # fmt: skip
from claret.array._functions._quantiles import (
    median, nanmedian, nanpercentile, nanquantile, percentile, quantile,
)  # fmt: skip
from claret.array._functions._searching import (
    argmax, argmin, argwhere, count_nonzero, digitize, flatnonzero, nonzero, searchsorted, where,
)  # fmt: skip
from claret.array._functions._sets import (
    intersect1d, isin, setdiff1d, setxor1d, union1d, unique, unique_all, unique_counts, unique_inverse,
    unique_values,
)  # fmt: skip
from claret.array._functions._shapes import (
    array_split, atleast_1d, atleast_2d, atleast_3d, broadcast_arrays, broadcast_shapes, broadcast_to,
    diagonal, dsplit, expand_dims, flip, fliplr, flipud, hsplit, moveaxis, ndim, permute_dims, ravel, reshape,
    rollaxis, rot90, shape, size, split, squeeze, swapaxes, transpose, unstack, vsplit,
)  # fmt: skip
from claret.array._functions._signals import bartlett, blackman, hamming, hanning, i0, interp, kaiser
from claret.array._functions._slice_notation import c_, mgrid, ogrid, r_
from claret.array._functions._sorting import (
    argpartition,
    argsort,
    lexsort,
    partition,
    sort,
    sort_complex,
    top_k,
)
from claret.array._functions._statistics import (
    amax, amin, average, cumprod, cumsum, cumulative_prod, cumulative_sum, max, mean, min, minmax, prod, ptp, std,
    sum, trace, var,
)  # fmt: skip
from claret.array._functions._strides import isfortran, may_share_memory, shares_memory
from claret.array._functions._ufunc import ufunc
from claret.array._functions._utilities import all, allclose, any, array_equal, array_equiv, isclose
from claret.array._functions._without_nan import (
    nanargmax, nanargmin, nancumprod, nancumsum, nanmax, nanmean, nanmin, nanprod, nanstd, nansum, nanvar,
)  # fmt: skip
from claret.array._missing import explain as _explain
from claret.array._methods import attach as _attach

__array_api_version__ = "2025.12"
ndarray = Array

__all__ = [
    "Array", "False_", "ScalarType", "True_", "__array_api_version__", "__array_namespace_info__", "abs",
    "absolute", "acos", "acosh", "add", "all", "allclose", "amax", "amin", "angle", "any", "append",
    "apply_along_axis", "apply_over_axes", "arange", "arccos", "arccosh", "arcsin", "arcsinh", "arctan",
    "arctan2", "arctanh", "argmax", "argmin", "argpartition", "argsort", "argwhere", "around", "array",
    "array2string", "array_equal", "array_equiv", "array_repr", "array_split", "array_str", "asanyarray",
    "asarray", "asarray_chkfinite", "ascontiguousarray", "asfortranarray", "asin", "asinh", "asnumpy",
    "astype", "atan", "atan2", "atanh", "atleast_1d", "atleast_2d", "atleast_3d", "average", "bartlett",
    "base_repr", "binary_repr", "bincount", "bitwise_and", "bitwise_count", "bitwise_invert",
    "bitwise_left_shift", "bitwise_not", "bitwise_or", "bitwise_right_shift", "bitwise_xor", "blackman",
    "block", "bool", "bool_", "broadcast", "broadcast_arrays", "broadcast_shapes", "broadcast_to", "byte",
    "c_", "can_cast", "cbrt", "cdouble", "ceil", "character", "choose", "clear_pool", "clip", "column_stack",
    "common_type", "complex128", "complex64", "complexfloating", "compress", "concat", "concatenate", "conj",
    "conjugate", "convolve", "copy", "copysign", "copyto", "corrcoef", "correlate", "cos", "cosh",
    "count_nonzero", "cov", "cross", "csingle", "cumprod", "cumsum", "cumulative_prod", "cumulative_sum",
    "deg2rad", "degrees", "delete", "diag", "diag_indices", "diag_indices_from", "diagflat", "diagonal",
    "diff", "digitize", "divide", "divmod", "dot", "double", "dsplit", "dstack", "dtype", "dtypes", "e",
    "ediff1d", "einsum", "einsum_path", "elementwise", "emath", "empty", "empty_like", "equal", "errstate",
    "euler_gamma", "evaluate", "exceptions", "exp", "exp2", "expand_dims", "expm1", "extract", "eye", "fabs",
    "fft", "fill_diagonal", "finfo", "fix", "flatiter", "flatnonzero", "flexible", "flip", "fliplr", "flipud",
    "float16", "float32", "float64", "float_power", "floating", "floor", "floor_divide", "fmax", "fmin",
    "fmod", "format_float_positional", "format_float_scientific", "frexp", "from_dlpack", "frombuffer",
    "fromfile", "fromfunction", "fromiter", "fromstring", "full", "full_like", "gcd", "generic", "genfromtxt",
    "geomspace", "get_printoptions", "getbufsize", "geterr", "geterrcall", "gradient", "greater",
    "greater_equal", "half", "hamming", "hanning", "heaviside", "histogram", "histogram2d",
    "histogram_bin_edges", "histogramdd", "hsplit", "hstack", "hypot", "i0", "identity", "iinfo", "imag",
    "index_exp", "indices", "inexact", "inf", "inner", "insert", "int16", "int32", "int64", "int8", "int_",
    "intc", "integer", "interp", "intersect1d", "intp", "invert", "isclose", "iscomplex", "iscomplexobj",
    "isdtype", "isfinite", "isfortran", "isin", "isinf", "isnan", "isneginf", "isposinf", "isreal",
    "isrealobj", "isscalar", "issubdtype", "iterable", "ix_", "kaiser", "kron", "lcm", "ldexp", "left_shift",
    "less", "less_equal", "lexsort", "lib", "linalg", "linspace", "little_endian", "load", "loadtxt", "log",
    "log10", "log1p", "log2", "logaddexp", "logaddexp2", "logical_and", "logical_not", "logical_or",
    "logical_xor", "logspace", "long", "longlong", "mask_indices", "matmul", "matrix_transpose", "matvec",
    "max", "maximum", "may_share_memory", "mean", "median", "meshgrid", "mgrid", "min", "min_scalar_type",
    "minimum", "minmax", "mintypecode", "mod", "modf", "moveaxis", "multiply", "nan", "nan_to_num",
    "nanargmax", "nanargmin", "nancumprod", "nancumsum", "nanmax", "nanmean", "nanmedian", "nanmin",
    "nanpercentile", "nanprod", "nanquantile", "nanstd", "nansum", "nanvar", "ndarray", "ndenumerate", "ndim",
    "ndindex", "negative", "newaxis", "nextafter", "nonzero", "not_equal", "number", "ogrid", "ones",
    "ones_like", "outer", "packbits", "pad", "partition", "percentile", "permute_dims", "pi", "piecewise",
    "place", "poly", "poly1d", "polyadd", "polyder", "polydiv", "polyfit", "polyint", "polymul", "polysub",
    "polyval", "pool_stats", "positive", "pow", "power", "printoptions", "prod", "promote_types", "ptp",
    "put", "put_along_axis", "putmask", "quantile", "r_", "rad2deg", "radians", "random", "ravel",
    "ravel_multi_index", "real", "real_if_close", "reciprocal", "reduce", "remainder", "repeat", "require",
    "reshape", "resize", "result_type", "right_shift", "rint", "roll", "rollaxis", "roots", "rot90", "round",
    "row_stack", "s_", "save", "savetxt", "savez", "savez_compressed", "scan", "sctypeDict", "searchsorted",
    "select", "set_printoptions", "setbufsize", "setdiff1d", "seterr", "seterrcall", "setxor1d", "shape",
    "shares_memory", "short", "sign", "signbit", "signedinteger", "sin", "sinc", "single", "sinh", "size",
    "sort", "sort_complex", "spacing", "split", "sqrt", "square", "squeeze", "stack", "std", "subtract",
    "sum", "swapaxes", "take", "take_along_axis", "tan", "tanh", "tensordot", "testing", "tile", "top_k",
    "trace", "transpose", "trapezoid", "tri", "tril", "tril_indices", "tril_indices_from", "trim_zeros",
    "triu", "triu_indices", "triu_indices_from", "true_divide", "trunc", "typecodes", "typename", "ubyte",
    "ufunc", "uint", "uint16", "uint32", "uint64", "uint8", "uintc", "uintp", "ulong", "ulonglong", "union1d",
    "unique", "unique_all", "unique_counts", "unique_inverse", "unique_values", "unpackbits", "unravel_index",
    "unsignedinteger", "unstack", "unwrap", "ushort", "vander", "var", "vdot", "vecdot", "vecmat",
    "vectorize", "void", "vsplit", "vstack", "where", "zeros", "zeros_like",
]  # fmt: skip

_attach(_sys.modules[__name__])
# Out of a type checker's sight, which would otherwise accept any name.
globals()["__getattr__"] = _explain
_publish(__name__, globals())
