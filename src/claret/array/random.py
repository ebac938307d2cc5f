"""Random arrays, as in `numpy.random`: `xp.random.default_rng(seed).normal(size=1000)`.

The functions call the methods of one shared `RandomState`. `SeedSequence` and the bit generators are NumPy's own,
and serve as seeds.
"""

from collections.abc import Callable as _Callable
from functools import wraps as _wraps
from typing import Any as _Any
from typing import TypeVar as _TypeVar
from typing import cast as _cast

import numpy as _np

from claret._public_paths import publish as _publish
from claret.array._functions._random import Generator, default_rng
from claret.array._functions._sampling._legacy import RandomState

_SEEDS = ("BitGenerator", "MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64", "SeedSequence")
_shared = RandomState()
_Method = _TypeVar("_Method", bound=_Callable[..., _Any])


def _function(method: _Method) -> _Method:
    """Unlike a bound method, it is pickled by name, and not with a copy of the state that would repeat its numbers."""
    function = _wraps(method)(lambda *arguments, **options: method(*arguments, **options))
    function.__module__, function.__qualname__ = __name__, method.__name__
    return _cast(_Method, function)


beta = _function(_shared.beta)
binomial = _function(_shared.binomial)
bytes = _function(_shared.bytes)
chisquare = _function(_shared.chisquare)
choice = _function(_shared.choice)
dirichlet = _function(_shared.dirichlet)
exponential = _function(_shared.exponential)
f = _function(_shared.f)
gamma = _function(_shared.gamma)
geometric = _function(_shared.geometric)
get_state = _function(_shared.get_state)
gumbel = _function(_shared.gumbel)
hypergeometric = _function(_shared.hypergeometric)
laplace = _function(_shared.laplace)
logistic = _function(_shared.logistic)
lognormal = _function(_shared.lognormal)
logseries = _function(_shared.logseries)
multinomial = _function(_shared.multinomial)
multivariate_normal = _function(_shared.multivariate_normal)
negative_binomial = _function(_shared.negative_binomial)
noncentral_chisquare = _function(_shared.noncentral_chisquare)
noncentral_f = _function(_shared.noncentral_f)
normal = _function(_shared.normal)
pareto = _function(_shared.pareto)
permutation = _function(_shared.permutation)
poisson = _function(_shared.poisson)
power = _function(_shared.power)
rand = _function(_shared.rand)
randint = _function(_shared.randint)
randn = _function(_shared.randn)
random = _function(_shared.random)
random_integers = _function(_shared.random_integers)
ranf = sample = random_sample = _function(_shared.random_sample)
rayleigh = _function(_shared.rayleigh)
seed = _function(_shared.seed)
set_state = _function(_shared.set_state)
shuffle = _function(_shared.shuffle)
standard_cauchy = _function(_shared.standard_cauchy)
standard_exponential = _function(_shared.standard_exponential)
standard_gamma = _function(_shared.standard_gamma)
standard_normal = _function(_shared.standard_normal)
standard_t = _function(_shared.standard_t)
triangular = _function(_shared.triangular)
uniform = _function(_shared.uniform)
vonmises = _function(_shared.vonmises)
wald = _function(_shared.wald)
weibull = _function(_shared.weibull)
zipf = _function(_shared.zipf)

__all__ = [
    "Generator", "RandomState", "beta", "binomial", "bytes", "chisquare", "choice", "default_rng",
    "dirichlet", "exponential", "f", "gamma", "geometric", "get_state", "gumbel", "hypergeometric", "laplace",
    "logistic", "lognormal", "logseries", "multinomial", "multivariate_normal", "negative_binomial",
    "noncentral_chisquare", "noncentral_f", "normal", "pareto", "permutation", "poisson", "power", "rand",
    "randint", "randn", "random", "random_integers", "random_sample", "ranf", "rayleigh", "sample", "seed",
    "set_state", "shuffle", "standard_cauchy", "standard_exponential", "standard_gamma", "standard_normal",
    "standard_t", "triangular", "uniform", "vonmises", "wald", "weibull", "zipf",
]  # fmt: skip


def __getattr__(name: str) -> _Any:
    # numpy.random is slow to import, so that waits until it is needed.
    if name in _SEEDS:
        return getattr(_np.random, name)
    raise AttributeError(f"module 'claret.array.random' has no attribute {name!r}")


_publish(__name__, globals())
