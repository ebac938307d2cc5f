"""Polynomials as vectors of coefficients, the highest power first."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claret.array._array import Array
from claret.array._functions._conversion import (
    Operand,
    as_array,
    as_arrays,
    as_floats,
    asarray,
    beside,
    common_dtype,
)
from claret.array._functions._convolution import convolve
from claret.array._functions._creation import arange, ones_like, zeros_like
from claret.array._functions._manipulation import concatenate, trim_zeros
from claret.array._functions._shapes import at_least
from claret.array._functions._sorting import sort
from claret.array._functions._utilities import allclose, array_equal
from claret.array._semantics import _views
from claret.array._semantics._joining import padded


def polyval(p: Any, x: Any) -> Any:
    """Its value at each of `x`, by Horner's rule. If `x` is a `poly1d`, their composition."""
    coefficients = asarray(p.coeffs if isinstance(p, poly1d) else p, like=x)
    x = x if isinstance(x, poly1d) else beside(coefficients, x)
    value = zeros_like(x.coeffs[0] if isinstance(x, poly1d) else x)
    for number in range(len(coefficients)):
        value = x * value + coefficients[number, ...]
    return value


def vander(x: Operand, N: int | None = None, increasing: bool = False) -> Array:
    """The first `N` powers of each element of a vector, as rows."""
    x = as_array(x)
    if x.ndim != 1:
        raise ValueError(f"vander takes a vector, not the shape {x.shape}")
    count = x.size if N is None else N
    dtype = x._layout.workspace.default(np.promote_types(x.dtype, int))
    factors = _views.broadcast(x[:, None], (x.size, max(count - 1, 0)))
    powers = padded(factors, [(0, 0), (min(count, 1), 0)], "constant", 1).cumprod(1, dtype)
    return powers if increasing else powers[:, ::-1].copy()


def poly(seq_of_zeros: Operand) -> Array:
    """The coefficients of the polynomial with these roots, or with the eigenvalues of this matrix as its roots."""
    zeros = as_floats(at_least(as_array(seq_of_zeros), 1))
    if zeros.ndim == 2 and zeros.size and zeros.shape[0] == zeros.shape[1]:
        zeros = as_array(np.linalg.eigvals(zeros))
    if zeros.ndim != 1:
        raise ValueError(f"poly takes a vector or a square matrix, not the shape {zeros.shape}")
    product = ones_like(zeros, shape=1)
    for number in range(zeros.size):
        product = (
            padded(product, [(0, 1)], "constant") - padded(product, [(1, 0)], "constant") * zeros[number]
        )
    is_real = zeros.dtype.kind == "c" and array_equal(sort(zeros), sort(zeros.conj()))
    return product.real.copy() if is_real else product if zeros.size else product[0]


def polyadd(a1: Any, a2: Any) -> Any:
    """The sum of two polynomials."""
    return _like(operator.add(*_aligned(a1, a2)), a1, a2)


def polysub(a1: Any, a2: Any) -> Any:
    """The difference of two polynomials."""
    return _like(operator.sub(*_aligned(a1, a2)), a1, a2)


def polymul(a1: Any, a2: Any) -> Any:
    """The product of two polynomials."""
    first, second = (poly1d(x).coeffs for x in _coefficients(a1, a2))
    return _like(convolve(first, second), a1, a2)


def polydiv(u: Any, v: Any) -> tuple[Any, Any]:
    """The quotient and the remainder of two polynomials."""
    dividend, divisor = map(as_floats, _coefficients(u, v))
    rest = dividend.astype(common_dtype([dividend, divisor]))
    quotient = zeros_like(rest, shape=max(rest.size - divisor.size + 1, 1))
    for number in range(rest.size - divisor.size + 1):
        quotient[number] = rest[number] / divisor[0]
        rest[number : number + divisor.size] -= quotient[number] * divisor
    while rest.size > 1 and allclose(rest[0], 0):
        rest = rest[1:]
    return _like(quotient, u, v), _like(rest, u, v)


def polyder(p: Any, m: int = 1) -> Any:
    """The derivative of order `m`."""
    [x] = _coefficients(p)
    for _ in range(_order(m)):
        x = x[:-1] * arange(x.size - 1, 0, -1, like=x)
    return _like(x, p)


def polyint(p: Any, m: int = 1, k: Any = None) -> Any:
    """The antiderivative of order `m`, with the constants `k`."""
    x, constants = _coefficients(p, 0.0 if k is None else k)
    if constants.size != 1 and constants.size < m:
        raise ValueError(f"k is one constant, or one for each of the {m} integrations")
    for number in range(_order(m)):
        x = concatenate([x / arange(x.size, 0, -1, like=x), constants[number % constants.size, None]])
    return _like(x, p)


class poly1d:
    """A polynomial that can be called and computed with. With `r`, it is given by its roots."""

    __array_ufunc__ = None
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, c_or_r: Any, r: bool = False, variable: str | None = None) -> None:
        [given] = _coefficients(poly(c_or_r) if r else c_or_r)
        if given.ndim > 1:
            raise ValueError(f"a polynomial has a vector of coefficients, not the shape {given.shape}")
        trimmed = trim_zeros(given, "f")
        self.coeffs: Array = trimmed if trimmed.size else zeros_like(given, shape=1)
        self.variable: str = variable or getattr(c_or_r, "variable", "x")

    @property
    def order(self) -> int:
        """The highest power."""
        return self.coeffs.size - 1

    @property
    def roots(self) -> Any:
        """Where it is zero."""
        return np.roots(self.coeffs)

    c = coef = coefficients = property(operator.attrgetter("coeffs"))
    o, r = order, roots
    __call__, deriv, integ = polyval, polyder, polyint
    __add__ = __radd__ = polyadd
    __mul__ = __rmul__ = polymul
    __sub__ = polysub

    def __rsub__(self, other: Any) -> Any:
        return polysub(other, self)

    def __neg__(self) -> poly1d:
        return poly1d(-self.coeffs)

    def __truediv__(self, other: Any) -> Any:
        is_number = not isinstance(other, poly1d) and not np.ndim(other)
        return poly1d(self.coeffs / other) if is_number else polydiv(self, other)

    def __pow__(self, exponent: int) -> poly1d:
        result = poly1d(beside(self.coeffs, 1))
        for _ in range(_order(exponent)):
            result = polymul(result, self)
        return result

    def __eq__(self, other: object) -> bool:
        return isinstance(other, poly1d) and array_equal(self.coeffs, other.coeffs)

    def __len__(self) -> int:
        return self.order

    def __iter__(self) -> Iterator[Array]:
        return iter(self.coeffs)

    def __getitem__(self, power: int) -> Array:
        return self.coeffs[self.order - power] if 0 <= power <= self.order else zeros_like(self.coeffs[0])

    def __setitem__(self, power: int, value: Any) -> None:
        if _order(power) > self.order:
            self.coeffs = padded(self.coeffs, [(power - self.order, 0)], "constant")
        self.coeffs[self.order - power] = value

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.coeffs, dtype)

    def __repr__(self) -> str:
        return repr(np.poly1d(np.asarray(self)))

    def __str__(self) -> str:
        return str(np.poly1d(np.asarray(self), variable=self.variable))


def _coefficients(*polynomials: Any) -> list[Array]:
    return [
        at_least(x, 1) for x in as_arrays(*(p.coeffs if isinstance(p, poly1d) else p for p in polynomials))
    ]


def _aligned(*polynomials: Any) -> list[Array]:
    vectors = _coefficients(*polynomials)
    return [padded(x, [(max(map(len, vectors)) - len(x), 0)], "constant") for x in vectors]


def _like(coefficients: Array, *operands: Any) -> Any:
    return poly1d(coefficients) if any(isinstance(each, poly1d) for each in operands) else coefficients


def _order(count: int) -> int:
    if operator.index(count) < 0:
        raise ValueError(f"the order must be at least 0, not {count}")
    return count
