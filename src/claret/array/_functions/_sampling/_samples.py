"""Samples of given elements, permutations, and distributions of vectors."""

from __future__ import annotations

import math
import operator
import warnings
from collections.abc import Callable, MutableSequence
from typing import Any

import numpy as np

from claret.array._array import Array
from claret.array._engine._workspace import Shape, workspace_for
from claret.array._functions._arguments import deliver
from claret.array._functions._conversion import (
    Operand,
    as_array,
    as_floats,
    asarray,
    default_float,
    workspace_of,
)
from claret.array._functions._elementwise import exp, log
from claret.array._functions._indexing import pick_along
from claret.array._functions._manipulation import stack
from claret.array._functions._sampling._distributions import Distributions, binomial, log_gamma
from claret.array._functions._sampling._stream import BITS, Draws, Size, check
from claret.array._functions._searching import searchsorted, where
from claret.array._functions._sets import unique
from claret.array._functions._shapes import along, broadcast_shapes
from claret.array._functions._sorting import argsort, sort
from claret.array._semantics import _gathering, _views
from claret.array._semantics._joining import padded
from claret.programs.types._dtypes import INT64, UINT8, UINT64

_CHEAP_TO_PERMUTE = 1 << 16


class Samples(Distributions):
    def bytes(self, length: int) -> Any:
        """Random bytes, on the host."""
        return self._integers(0, 256, length, UINT8, False, None).tobytes()

    def choice(
        self,
        a: Any,
        size: Size = None,
        replace: bool = True,
        p: Operand | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """A sample of the slices of `a`, or of `arange(a)`, with the probabilities `p`.

        Checking `p` waits for the device. A sample of what no array can hold, such as text, is NumPy's.
        """
        pool = a if isinstance(a, Array) else np.asarray(a)
        count = pool.shape[_views.as_axis(axis, pool.ndim)] if pool.ndim else operator.index(pool)
        shape = () if size is None else _views.as_shape(size)
        if count <= 0 and math.prod(shape):
            raise ValueError("there is nothing to choose from")
        if not replace and math.prod(shape) > count:
            raise ValueError(f"without replacement, {count} items cannot give a sample of {math.prod(shape)}")
        with workspace_of(pool if isinstance(pool, Array) else p, None).context:
            if p is not None:
                chosen = self._weighted(_probabilities(p, count), shape, replace)
            elif replace:
                chosen = self._integers(0, count, shape, INT64, False, None)
            else:
                chosen = _views.reshape(self._distinct(count, math.prod(shape)), shape)
            return _taken(pool, chosen, axis) if pool.ndim else chosen

    def _weighted(self, p: Array, shape: Shape, replace: bool) -> Array:
        if replace:
            totals = p.cumsum()
            return searchsorted(totals / totals[-1], self.random(shape, p.dtype), "right")
        if int((p > 0).sum()) < math.prod(shape):
            raise ValueError("p has fewer entries above zero than the sample needs")
        # Each item arrives after a waiting time with its probability as the rate.
        arrivals = -log(Draws(self, p.shape, dtype=p.dtype).open()) / abs(p)
        return _views.reshape(argsort(arrivals)[: math.prod(shape)].copy(), shape)

    def _distinct(self, count: int, wanted: int) -> Array:
        while count > max(16 * wanted, _CHEAP_TO_PERMUTE):
            drawn = self._integers(0, count, 2 * wanted + 16, INT64, False, None)
            firsts = unique(drawn, return_index=True)[1]
            if firsts.size >= wanted:
                return _gathering.take(drawn, sort(firsts)[:wanted])
        return self._order((count,), 0)[:wanted].copy()

    def _order(self, shape: Shape, axis: int, like: Any = None) -> Array:
        workspace = workspace_of(like, None)
        return argsort(self._draw(f"{BITS}.x", workspace, shape, UINT64, UINT64), axis)

    def permutation(self, x: Any, axis: int = 0) -> Any:
        """A copy with its slices in a random order, or for an integer, `arange(x)` in one."""
        pool = x if isinstance(x, Array) else np.asarray(x)
        if not pool.ndim:
            return self._order((max(operator.index(pool), 0),), 0, pool)
        return _taken(pool, self._order((pool.shape[_views.as_axis(axis, pool.ndim)],), 0, pool), axis)

    def permuted(self, x: Operand, *, axis: int | None = None, out: Any = None) -> Array:
        """A copy with each line along an axis in a random order of its own. Without an axis, all elements."""
        x = as_array(x)
        lines, axis = along(x, axis)
        return deliver(
            _views.reshape(pick_along(lines, self._order(lines.shape, axis, x), axis), x.shape), out
        )

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Put the slices of an array, or the items of a list, in a random order."""
        if isinstance(x, MutableSequence):
            x[:] = [x[number] for number in self._order((len(x),), 0).tolist()]
        elif not isinstance(x, Array | np.ndarray) or not x.ndim:
            raise TypeError("shuffle works in place, on a list or on an array with at least one axis")
        else:
            order = self._order((x.shape[_views.as_axis(axis, x.ndim)],), 0, x)
            x[...] = _taken(x, order, axis) if isinstance(x, Array) else x.take(np.asarray(order), axis)

    def dirichlet(self, alpha: Any, size: Size = None) -> Array:
        """Vectors of shares that add up to 1."""
        check("alpha is a vector without negative entries", lambda x: x.ndim == 1 and (x >= 0).all(), alpha)
        draws = Draws(self, (*_batch(size), len(alpha)), alpha)
        logarithms = log_gamma(draws, *draws.parameters)
        weights = exp(logarithms - logarithms.max(-1, keepdims=True))
        return weights / weights.sum(-1, keepdims=True)

    def multinomial(self, n: Any, pvals: Any, size: Size = None) -> Array:
        """How often each outcome comes up in `n` trials. The last one takes the probability that is left."""
        check("n cannot be negative", lambda n: n >= 0, n)
        check(
            "pvals are probabilities, which add up to at most 1",
            lambda p: p.ndim and (p >= 0).all() and (p[..., :-1].sum(-1) <= 1 + 1e-6).all(),
            pvals,
        )
        p = asarray(pvals, like=n)
        p = p.astype(default_float(p))
        p[..., -1] = (1 - p[..., :-1].sum(-1)).clip(0)
        return self._split(
            n, p, size, lambda draws, total, a, b: binomial(draws, total, where(a > 0, a / (a + b), 0))
        )

    def multivariate_hypergeometric(
        self, colors: Any, nsample: int, size: Size = None, method: str = "marginals"
    ) -> Array:
        """How many items of each colour a sample without replacement has."""
        check(
            "nsample is from 0 to the sum of colors, which are counts",
            lambda c, n: (c >= 0).all() and 0 <= n <= c.sum(),
            colors,
            nsample,
        )
        return self._split(
            nsample,
            as_floats(as_array(colors)),
            size,
            lambda draws, total, a, b: draws.by("hypergeometric", a, b, total),
        )

    def _split(self, n: Any, weights: Array, size: Size, first_share: Callable[..., Array]) -> Array:
        """Shares `n` out between two halves of the outcomes, then within each half, and so on."""
        count, batch = weights.shape[-1], weights.shape[:-1]
        shape = broadcast_shapes(np.shape(n), batch) if size is None else _batch(size)
        levels = (count - 1).bit_length()
        weights = padded(weights, [(0, 0)] * len(batch) + [(0, 2**levels - count)], "constant")
        totals = _views.broadcast(asarray(n, weights.dtype, like=weights), shape)[..., None]
        for level in range(levels):
            halves = weights.reshape(*batch, 2**level, 2, -1).sum(-1)
            first = first_share(
                Draws(self, totals.shape, totals, dtype=weights.dtype), totals, halves[..., 0], halves[..., 1]
            )
            totals = stack([first, totals - first], -1).reshape(*shape, 2 << level)
        return totals[..., :count].astype(INT64)

    def multivariate_normal(
        self,
        mean: Any,
        cov: Any,
        size: Size = None,
        check_valid: str = "warn",
        tol: float = 1e-8,
        *,
        method: str = "svd",
    ) -> Array:
        """Normal vectors. `cov` is factorised on the host, by its eigenvalues whatever the `method`."""
        centre, matrix = asarray(mean, like=cov), np.asarray(cov, np.float64)
        if centre.ndim != 1 or matrix.shape != centre.shape * 2:
            raise ValueError(
                f"a mean of shape {centre.shape} does not fit a covariance of shape {matrix.shape}"
            )
        if check_valid not in ("warn", "raise", "ignore"):
            raise ValueError(f"check_valid is 'warn', 'raise' or 'ignore', not {check_valid!r}")
        values, vectors = np.linalg.eigh(matrix)
        factor = vectors * np.sqrt(values.clip(0))
        if check_valid != "ignore" and not np.allclose(factor @ factor.T, matrix, tol, tol):
            message = "covariance is not symmetric positive-semidefinite"
            if check_valid == "raise":
                raise ValueError(message)
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        draws = Draws(self, (*_batch(size), centre.size), centre)
        return draws.floats(draws.normal() @ draws.constant(factor.T) + centre)


def _batch(size: Size) -> Shape:
    return () if size is None else _views.as_shape(size)


def _probabilities(p: Any, count: int) -> Array:
    given = p if isinstance(p, Array) else np.asarray(p)
    if given.shape != (count,):
        raise ValueError(f"p needs one entry for each of the {count} items, but has the shape {given.shape}")
    tolerance = math.sqrt(np.finfo(given.dtype if given.dtype.kind == "f" else float).eps)
    if not (given >= 0).all() & (abs(given.sum() - 1) <= tolerance):
        raise ValueError("the probabilities p must not be negative, and must sum to 1")
    return asarray(given, workspace_for().default(np.dtype(float)))


def _taken(pool: Any, indices: Array, axis: int) -> Any:
    if pool.dtype.kind not in "biufcV":
        return pool.take(np.asarray(indices), axis)
    return _gathering.take(asarray(pool, like=indices), indices, _views.as_axis(axis, pool.ndim))
