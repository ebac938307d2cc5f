"""Linear algebra on matrices and stacks of them, as in `numpy.linalg` and in the Array API standard."""

from numpy.linalg import LinAlgError

from claret._public_paths import publish as _publish
from claret.array._functions.linear._fitting import lstsq, pinv
from claret.array._functions.linear._norms import cond, matrix_norm, matrix_rank, norm, vector_norm
from claret.array._functions.linear._products import matmul, matrix_transpose, tensordot, vecdot
from claret.array._functions.linear._qr import qr
from claret.array._functions.linear._solving import (
    cholesky,
    det,
    inv,
    matrix_power,
    slogdet,
    solve,
    tensorinv,
    tensorsolve,
)
from claret.array._functions.linear._spectra import eig, eigh, eigvals, eigvalsh, svd, svdvals
from claret.array._functions.linear._standard import cross, diagonal, multi_dot, outer, trace

__all__ = [
    "LinAlgError", "cholesky", "cond", "cross", "det", "diagonal", "eig", "eigh", "eigvals", "eigvalsh", "inv",
    "lstsq", "matmul", "matrix_norm", "matrix_power", "matrix_rank", "matrix_transpose", "multi_dot", "norm",
    "outer", "pinv", "qr", "slogdet", "solve", "svd", "svdvals", "tensordot", "tensorinv", "tensorsolve",
    "trace", "vecdot", "vector_norm",
]  # fmt: skip
_publish(__name__, globals())
