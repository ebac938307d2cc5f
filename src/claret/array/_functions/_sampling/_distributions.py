"""Distributions of single numbers, with NumPy's parameters, which may be arrays."""

from __future__ import annotations

import math
from typing import Any

from numpy.typing import DTypeLike

from claret.array._array import Array
from claret.array._engine._workspace import Placement
from claret.array._functions._arguments import deliver
from claret.array._functions._conversion import Operand
from claret.array._functions._elementwise import (
    ceil,
    exp,
    expm1,
    floor,
    log,
    log1p,
    maximum,
    minimum,
    sqrt,
    tan,
)
from claret.array._functions._sampling._stream import Draws, Size, Stream, check
from claret.array._functions._searching import where
from claret.programs.types._dtypes import INT64


class Distributions(Stream):
    def random(
        self, size: Size = None, dtype: DTypeLike | None = None, out: Any = None, *, device: Placement = None
    ) -> Array:
        """Floats from 0, up to but without 1."""
        return deliver(self._standard(size, dtype, out, device).uniform(), out)

    def standard_normal(
        self, size: Size = None, dtype: DTypeLike | None = None, out: Any = None, *, device: Placement = None
    ) -> Array:
        """Floats from the normal distribution with mean 0 and deviation 1."""
        return deliver(self._standard(size, dtype, out, device).normal(), out)

    def standard_exponential(
        self, size: Size = None, dtype: DTypeLike | None = None, method: str = "zig", out: Any = None
    ) -> Array:
        """Waiting times with mean 1. Each `method` is served by inversion."""
        return deliver(-log(self._standard(size, dtype, out, None).open()), out)

    def standard_gamma(
        self, shape: Any, size: Size = None, dtype: DTypeLike | None = None, out: Any = None
    ) -> Array:
        """The gamma distribution with scale 1."""
        _not_negative(shape=shape)
        draws = self._standard(size, dtype, out, None, shape)
        return deliver(draws.floats(gamma(draws, *draws.parameters)), out)

    def _standard(
        self, size: Size, dtype: DTypeLike | None, out: Any, device: Placement, *parameters: Any
    ) -> Draws:
        if out is not None:
            size, dtype = out.shape if size is None else size, out.dtype if dtype is None else dtype
        return Draws(self, size, *parameters, dtype=dtype, device=device)

    def uniform(
        self,
        low: Operand = 0.0,
        high: Operand = 1.0,
        size: Size = None,
        *,
        dtype: DTypeLike | None = None,
        device: Placement = None,
    ) -> Array:
        """Floats between `low` and `high`. Rounding can reach `high`."""
        draws = Draws(self, size, low, high, dtype=dtype, device=device)
        first, last = draws.parameters
        return draws.floats(draws.uniform() * (last - first) + first)

    def normal(
        self,
        loc: Operand = 0.0,
        scale: Operand = 1.0,
        size: Size = None,
        *,
        dtype: DTypeLike | None = None,
        device: Placement = None,
    ) -> Array:
        """Floats from the normal distribution with mean `loc` and deviation `scale`."""
        _not_negative(scale=scale)
        draws = Draws(self, size, loc, scale, dtype=dtype, device=device)
        mean, deviation = draws.parameters
        return draws.floats(draws.normal() * deviation + mean)

    def beta(self, a: Any, b: Any, size: Size = None) -> Array:
        """The beta distribution."""
        _positive(a=a, b=b)
        draws = Draws(self, size, a, b)
        a, b = draws.parameters
        return draws.floats(1 / (1 + exp(log_gamma(draws, b) - log_gamma(draws, a))))

    def chisquare(self, df: Any, size: Size = None) -> Array:
        """The sum of `df` squares of normal numbers."""
        _positive(df=df)
        draws = Draws(self, size, df)
        [df] = draws.parameters
        return draws.floats(2 * gamma(draws, df / 2))

    def exponential(self, scale: Any = 1.0, size: Size = None) -> Array:
        """Waiting times with the mean `scale`."""
        _not_negative(scale=scale)
        draws = Draws(self, size, scale)
        [scale] = draws.parameters
        return draws.floats(-log(draws.open()) * scale)

    def f(self, dfnum: Any, dfden: Any, size: Size = None) -> Array:
        """Fisher's F distribution."""
        _positive(dfnum=dfnum, dfden=dfden)
        draws = Draws(self, size, dfnum, dfden)
        dfnum, dfden = draws.parameters
        return draws.floats(gamma(draws, dfnum / 2) * dfden / (gamma(draws, dfden / 2) * dfnum))

    def gamma(self, shape: Any, scale: Any = 1.0, size: Size = None) -> Array:
        """The gamma distribution."""
        _not_negative(shape=shape, scale=scale)
        draws = Draws(self, size, shape, scale)
        shape, scale = draws.parameters
        return draws.floats(gamma(draws, shape) * scale)

    def gumbel(self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None) -> Array:
        """The Gumbel distribution, of maxima."""
        _not_negative(scale=scale)
        draws = Draws(self, size, loc, scale)
        loc, scale = draws.parameters
        return draws.floats(-log(-log(draws.open())) * scale + loc)

    def laplace(self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None) -> Array:
        """The double exponential distribution."""
        _not_negative(scale=scale)
        draws = Draws(self, size, loc, scale)
        loc, scale = draws.parameters
        return draws.floats(log(draws.open() / draws.open()) * scale + loc)

    def logistic(self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None) -> Array:
        """The logistic distribution."""
        _not_negative(scale=scale)
        draws = Draws(self, size, loc, scale)
        loc, scale = draws.parameters
        share = draws.open()
        return draws.floats(log(share / (1 - share)) * scale + loc)

    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: Size = None) -> Array:
        """Numbers whose logarithm is normal."""
        _not_negative(sigma=sigma)
        draws = Draws(self, size, mean, sigma)
        mean, sigma = draws.parameters
        return draws.floats(exp(draws.normal() * sigma + mean))

    def noncentral_chisquare(self, df: Any, nonc: Any, size: Size = None) -> Array:
        """`chisquare`, of normal numbers whose squared means add up to `nonc`."""
        _positive(df=df)
        _not_negative(nonc=nonc)
        draws = Draws(self, size, df, nonc)
        df, nonc = draws.parameters
        return draws.floats(2 * gamma(draws, draws.by("poisson", nonc / 2) + df / 2))

    def noncentral_f(self, dfnum: Any, dfden: Any, nonc: Any, size: Size = None) -> Array:
        """`f`, with a noncentral numerator."""
        _positive(dfnum=dfnum, dfden=dfden)
        _not_negative(nonc=nonc)
        draws = Draws(self, size, dfnum, dfden, nonc)
        dfnum, dfden, nonc = draws.parameters
        above = gamma(draws, draws.by("poisson", nonc / 2) + dfnum / 2)
        return draws.floats(above * dfden / (gamma(draws, dfden / 2) * dfnum))

    def pareto(self, a: Any, size: Size = None) -> Array:
        """The Lomax distribution: Pareto's, moved to start at 0."""
        _positive(a=a)
        draws = Draws(self, size, a)
        [a] = draws.parameters
        return draws.floats(expm1(-log(draws.open()) / a))

    def power(self, a: Any, size: Size = None) -> Array:
        """Numbers up to 1, with the density `a * x ** (a - 1)`."""
        _positive(a=a)
        draws = Draws(self, size, a)
        [a] = draws.parameters
        return draws.floats(exp(log(draws.open()) / a))

    def rayleigh(self, scale: Any = 1.0, size: Size = None) -> Array:
        """The length of a pair of normal numbers."""
        _not_negative(scale=scale)
        draws = Draws(self, size, scale)
        [scale] = draws.parameters
        return draws.floats(sqrt(-2 * log(draws.open())) * scale)

    def standard_cauchy(self, size: Size = None) -> Array:
        """The Cauchy distribution around 0."""
        draws = Draws(self, size)
        return draws.floats(tan((draws.open() - 0.5) * math.pi))

    def standard_t(self, df: Any, size: Size = None) -> Array:
        """Student's t distribution."""
        _positive(df=df)
        draws = Draws(self, size, df)
        [df] = draws.parameters
        return draws.floats(draws.normal() / sqrt(gamma(draws, df / 2) * 2 / df))

    def triangular(self, left: Any, mode: Any, right: Any, size: Size = None) -> Array:
        """A density that rises to `mode`, and falls again."""
        check(
            "left, mode and right must be in order",
            lambda a, b, c: (a <= b) & (b <= c) & (a < c),
            left,
            mode,
            right,
        )
        draws = Draws(self, size, left, mode, right)
        left, mode, right = draws.parameters
        share, width = draws.uniform(), right - left
        rising = sqrt(share * (width * (mode - left))) + left
        falling = -sqrt((1 - share) * (width * (right - mode))) + right
        return draws.floats(where(share * width <= mode - left, rising, falling))

    def vonmises(self, mu: Any, kappa: Any, size: Size = None) -> Array:
        """Angles around `mu`, between -pi and pi."""
        _not_negative(kappa=kappa)
        draws = Draws(self, size, mu, kappa)
        mu, kappa = draws.parameters
        return draws.floats((draws.by("vonmises", kappa) + mu + math.pi) % math.tau - math.pi)

    def wald(self, mean: Any, scale: Any, size: Size = None) -> Array:
        """The inverse Gaussian distribution."""
        _positive(mean=mean, scale=scale)
        draws = Draws(self, size, mean, scale)
        mean, scale = draws.parameters
        spread = draws.normal() ** 2 * mean / (2 * scale)
        factor = 1 + spread + sqrt(spread * (spread + 2))
        return draws.floats(where(draws.uniform() * (1 + factor) <= factor, 1 / factor, factor) * mean)

    def weibull(self, a: Any, size: Size = None) -> Array:
        """The Weibull distribution."""
        _not_negative(a=a)
        draws = Draws(self, size, a)
        [a] = draws.parameters
        return draws.floats(where(a == 0, 0, exp(log(-log(draws.open())) / a)))

    def binomial(self, n: Any, p: Any, size: Size = None) -> Array:
        """The successes in `n` trials."""
        _not_negative(n=n)
        check("p must be from 0 to 1", lambda p: (p >= 0) & (p <= 1), p)
        draws = Draws(self, size, n, p)
        n, p = draws.parameters
        return _counts(binomial(draws, n, p))

    def geometric(self, p: Any, size: Size = None) -> Array:
        """The trials up to the first success."""
        check("p must be above 0, and at most 1", lambda p: (p > 0) & (p <= 1), p)
        draws = Draws(self, size, p)
        [p] = draws.parameters
        return _counts(maximum(ceil(log(draws.open()) / log1p(draws.constant(-p))), 1))

    def hypergeometric(self, ngood: Any, nbad: Any, nsample: Any, size: Size = None) -> Array:
        """The good items in a sample that is drawn without replacement."""
        _not_negative(ngood=ngood, nbad=nbad, nsample=nsample)
        check("nsample must be at most ngood + nbad", lambda a, b, n: n <= a + b, ngood, nbad, nsample)
        draws = Draws(self, size, ngood, nbad, nsample)
        ngood, nbad, nsample = draws.parameters
        return _counts(draws.by("hypergeometric", ngood, nbad, nsample))

    def logseries(self, p: Any, size: Size = None) -> Array:
        """The logarithmic series distribution."""
        check("p must be at least 0, and below 1", lambda p: (p >= 0) & (p < 1), p)
        draws = Draws(self, size, p)
        [p] = draws.parameters
        return _counts(floor(1 + log(draws.open()) / log(-expm1(draws.open() * log1p(draws.constant(-p))))))

    def negative_binomial(self, n: Any, p: Any, size: Size = None) -> Array:
        """The failures before `n` successes."""
        _positive(n=n)
        check("p must be above 0, and at most 1", lambda p: (p > 0) & (p <= 1), p)
        draws = Draws(self, size, n, p)
        n, p = draws.parameters
        return _counts(draws.by("poisson", gamma(draws, n) * ((1 - p) / p)))

    def poisson(self, lam: Any = 1.0, size: Size = None) -> Array:
        """Counts of events with the mean `lam`."""
        check("lam must be from 0 to 9e18", lambda lam: (lam >= 0) & (lam <= 9e18), lam)
        draws = Draws(self, size, lam)
        [lam] = draws.parameters
        return _counts(draws.by("poisson", lam))

    def zipf(self, a: Any, size: Size = None) -> Array:
        """The zeta distribution."""
        check("a must be above 1", lambda a: a > 1, a)
        draws = Draws(self, size, a)
        [a] = draws.parameters
        return _counts(draws.by("zipf", a))


def gamma(draws: Draws, shape: Any) -> Array:
    if not isinstance(shape, Array) and shape >= 1:
        return draws.by("gamma", shape)
    return exp(log_gamma(draws, shape))


def log_gamma(draws: Draws, shape: Any) -> Array:
    """The logarithm of a gamma draw, which does not underflow where a small shape makes the draw do so."""
    logarithm: Array = log(draws.by("gamma", shape + 1)) + log(draws.open()) / shape
    return logarithm


def binomial(draws: Draws, n: Any, p: Any) -> Array:
    if not isinstance(p, Array):
        return draws.by("binomial", n, p) if p <= 0.5 else -draws.by("binomial", n, 1 - p) + n
    rarer = draws.by("binomial", n, minimum(p, 1 - p))
    return where(p <= 0.5, rarer, -rarer + n)


def _counts(floats: Array) -> Array:
    return minimum(floats, 9.2e18).astype(INT64)


def _positive(**parameters: Any) -> None:
    for name, value in parameters.items():
        check(f"{name} must be positive", lambda x: ~(x <= 0), value)


def _not_negative(**parameters: Any) -> None:
    for name, value in parameters.items():
        check(f"{name} cannot be negative", lambda x: ~(x < 0), value)
