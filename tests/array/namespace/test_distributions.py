"""Each distribution against SciPy's, and the samples and permutations. The seeds are fixed."""

import itertools
import pickle

import numpy as np
import pytest
from scipy import stats

import claret.array as xp
from tests.array.comparing import same

_SIZE = 100_000
_CONTINUOUS = [
    ("beta", (0.3, 2.5), stats.beta(0.3, 2.5)),
    ("chisquare", (3,), stats.chi2(3)),
    ("exponential", (2,), stats.expon(scale=2)),
    ("f", (4, 7), stats.f(4, 7)),
    ("gamma", (0.2, 3), stats.gamma(0.2, scale=3)),
    ("gamma", (1e4,), stats.gamma(1e4)),
    ("gumbel", (1, 2), stats.gumbel_r(1, 2)),
    ("laplace", (1, 2), stats.laplace(1, 2)),
    ("logistic", (1, 2), stats.logistic(1, 2)),
    ("lognormal", (1, 0.5), stats.lognorm(0.5, scale=np.e)),
    ("noncentral_chisquare", (3, 25), stats.ncx2(3, 25)),
    ("noncentral_f", (3, 8, 2), stats.ncf(3, 8, 2)),
    ("pareto", (3,), stats.lomax(3)),
    ("power", (3,), stats.powerlaw(3)),
    ("rayleigh", (2,), stats.rayleigh(scale=2)),
    ("standard_cauchy", (), stats.cauchy()),
    ("standard_exponential", (), stats.expon()),
    ("standard_gamma", (1,), stats.gamma(1)),
    ("standard_t", (4,), stats.t(4)),
    ("triangular", (1, 2, 5), stats.triang(0.25, 1, 4)),
    ("vonmises", (0, 0.5), stats.vonmises(0.5)),
    ("vonmises", (0, 8), stats.vonmises(8)),
    ("wald", (2, 3), stats.invgauss(2 / 3, scale=3)),
    ("weibull", (1.5,), stats.weibull_min(1.5)),
]
_DISCRETE = [
    *(("binomial", pair, stats.binom(*pair)) for pair in [(12, 0.3), (40, 0.7), (10**6, 0.4), (10**6, 2e-6)]),
    *(("poisson", (mean,), stats.poisson(mean)) for mean in (0.5, 9.9, 10, 10**5)),
    ("geometric", (0.2,), stats.geom(0.2)),
    ("hypergeometric", (7, 12, 15), stats.hypergeom(19, 7, 15)),
    ("hypergeometric", (700, 900, 300), stats.hypergeom(1600, 700, 300)),
    ("logseries", (0.8,), stats.logser(0.8)),
    ("negative_binomial", (2.5, 0.3), stats.nbinom(2.5, 0.3)),
    ("zipf", (2.5,), stats.zipf(2.5)),
]


def fits_counts(draws, reference):
    cuts = np.unique(reference.ppf(np.linspace(0.002, 0.998, 40)))
    cuts = cuts[reference.sf(cuts) > 1e-4]
    expected = np.diff(reference.cdf(cuts), prepend=0, append=1) * draws.size
    return (
        stats.chisquare(np.bincount(np.searchsorted(cuts, draws), minlength=expected.size), expected).pvalue
        > 1e-3
    )


@pytest.mark.parametrize(("name", "parameters", "reference"), _CONTINUOUS, ids=lambda each: str(each)[:20])
def test_continuous(fast_device, name, parameters, reference):
    draws = getattr(xp.random.default_rng(1), name)(*parameters, size=_SIZE)
    assert stats.kstest(np.asarray(draws), reference.cdf).pvalue > 1e-3


@pytest.mark.parametrize(("name", "parameters", "reference"), _DISCRETE, ids=lambda each: str(each)[:20])
def test_discrete(fast_device, name, parameters, reference):
    draws = getattr(xp.random.default_rng(2), name)(*parameters, size=_SIZE)
    assert draws.dtype == np.int64
    assert fits_counts(np.asarray(draws), reference)


def test_the_samplers_in_single_precision_on_every_driver(device):
    size = 3000 if device.platform._driver == "oclgrind" else _SIZE
    draws = xp.random.default_rng(3).standard_gamma(2.5, size, np.float32)
    assert stats.kstest(np.asarray(draws), stats.gamma(2.5).cdf).pvalue > 1e-3


def test_parameters_may_be_arrays(fast_device):
    rng = xp.random.default_rng(4)
    draws = np.asarray(rng.binomial([5, 200], xp.asarray([0.9, 0.2]), (_SIZE, 2)))
    assert fits_counts(draws[:, 0], stats.binom(5, 0.9)) and fits_counts(draws[:, 1], stats.binom(200, 0.2))
    draws = rng.integers([0, -5], [[2], [4]], (1000, 2, 2))
    same(xp.stack([draws.min(0), draws.max(0)]), [[[0, -5], [0, -5]], [[1, 1], [3, 3]]])


def test_vectors(fast_device):
    rng, shares = xp.random.default_rng(5), np.array([0.1, 0.5, 0, 0.15, 0.25])
    counts = np.asarray(rng.multinomial(50, shares, _SIZE))
    assert (counts.sum(1) == 50).all() and not counts[:, 2].any()
    assert all(fits_counts(counts[:, n], stats.binom(50, shares[n])) for n in (0, 1, 3, 4))
    counts = np.asarray(rng.multivariate_hypergeometric([5, 9, 6], 8, _SIZE))
    assert (counts.sum(1) == 8).all() and fits_counts(counts[:, 2], stats.hypergeom(20, 6, 8))
    parts = np.asarray(rng.dirichlet([0.5, 2, 3], _SIZE))
    assert stats.kstest(parts[:, 1], stats.beta(2, 3.5).cdf).pvalue > 1e-3
    points = np.asarray(rng.multivariate_normal([1, -1], [[2, 1], [1, 3]], _SIZE))
    np.testing.assert_allclose([points.mean(0), *np.cov(points.T)], [[1, -1], [2, 1], [1, 3]], atol=0.04)


def test_choice(fast_device):
    rng, p = xp.random.default_rng(6), [0.2, 0, 0.5, 0.3]
    counts = np.bincount(np.asarray(rng.choice(4, _SIZE, p=p)))
    assert not counts[1] and stats.chisquare(counts[[0, 2, 3]], np.array(p)[[0, 2, 3]] * _SIZE).pvalue > 1e-3
    assert sorted(rng.choice([5, 6, 7, 8], 3, False, p).tolist()) == [5, 7, 8]
    assert sorted(rng.choice(9, 9, False).tolist()) == list(range(9))
    assert len(set(rng.choice(10**12, (10, 10), False).ravel().tolist())) == 100
    assert rng.choice(xp.ones((2, 3)), (4, 5), axis=1).shape == (2, 4, 5)
    assert rng.choice(["heads", "tails"]) in ("heads", "tails")


def test_permutations(fast_device):
    rng = xp.random.default_rng(7)
    rows = np.asarray(rng.permuted(xp.tile(xp.arange(3), (6000, 1)), axis=1))
    orders, counts = np.unique(rows, axis=0, return_counts=True)
    assert list(map(tuple, orders)) == list(itertools.permutations(range(3)))
    assert stats.chisquare(counts).pvalue > 1e-3
    ordered = np.arange(40).reshape(20, 2).tolist()
    for items in (xp.asarray(ordered), np.array(ordered), list(ordered)):
        rng.shuffle(items)
        assert np.asarray(items).tolist() != ordered == sorted(np.asarray(items).tolist())
    assert sorted(rng.permutation(20).tolist()) == list(range(20))


def test_seeds_states_and_children(quick_device):
    xp.random.seed(8)
    same(xp.random.rand(2, 3), xp.random.default_rng(8).random((2, 3)))
    state, twin = xp.random.get_state(), xp.random.RandomState()
    twin.set_state(state)
    drawn = xp.random.randint(100, size=9)
    xp.random.set_state(state)
    same(xp.random.randint(0, 100, 9), drawn)
    same(pickle.loads(pickle.dumps(twin)).randint(100, size=9), drawn)
    same(xp.random.RandomState(8).randn(3), xp.random.default_rng(xp.random.SeedSequence(8)).normal(size=3))
    parent = xp.random.Generator(xp.random.PCG64(8))
    assert len({float(rng.random()) for rng in [*parent.spawn(2), *parent.spawn(2), parent]}) == 5


@pytest.mark.parametrize(
    "mistake",
    [
        lambda rng: rng.beta(0, 1),
        lambda rng: rng.binomial(5, 1.5),
        lambda rng: rng.poisson(np.nan),
        lambda rng: rng.gamma([1, -1]),
        lambda rng: rng.hypergeometric(1, 1, 3),
        lambda rng: rng.choice(3, 4, False),
        lambda rng: rng.choice(2, p=[0.5, 0.6]),
        lambda rng: rng.choice(0),
        lambda rng: rng.multinomial(3, [0.9, 0.9, 0]),
        lambda rng: rng.multivariate_normal([0, 0], [[1, 2], [2, 1]], check_valid="raise"),
    ],
)
def test_impossible_parameters(quick_device, mistake):
    with pytest.raises(ValueError):
        mistake(xp.random.default_rng(0))


@pytest.mark.parametrize("name", ["poisson", "standard_gamma", "zipf"])
def test_a_sampler_ends_whatever_is_on_the_device(quick_device, name):
    assert getattr(xp.random, name)(xp.asarray([np.nan, -1, np.inf, 0])).tolist()[3] == 0


@pytest.mark.parametrize(
    ("name", "arguments"), [("normal", ()), ("poisson", (3,)), ("weibull", (2,)), ("rand", ())]
)
def test_one_draw_is_rebound_like_a_number(name, arguments):
    first = draw = getattr(xp.random, name)(*arguments)
    draw += 1
    assert float(draw) == pytest.approx(float(first) + 1)
