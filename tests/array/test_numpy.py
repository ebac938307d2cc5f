"""NumPy's functions on device arrays, and the libraries that are built on the standard."""

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from tests.array.comparing import agree, random, same
from tests.support import ROOT, run_python, selector

_CALLS = {
    "reductions": lambda x: (
        np.sum(x, 0, None),
        np.amax(x, axis=1, keepdims=True),
        np.std(x, ddof=1),
        np.argmin(x),
    ),
    "ufunc methods": lambda x: (
        np.add.reduce(x),
        np.multiply.accumulate(x, axis=1),
        np.subtract.outer(x[0], x),
    ),
    "ufunc options": lambda x: (
        np.divide(x, 2, dtype=np.float64),
        *np.divmod(x, 4),
        np.power(x, 2),
        np.matmul(x, x.T),
    ),
    "joining": lambda x: (np.concatenate([x, np.ones((1, 4))], 0), np.stack([x, x], 1), np.vstack([x, x[0]])),
    "hstack": lambda x: (np.hstack([x, x]), np.hstack([x[0], x[1]])),
    "shapes": lambda x: (
        np.reshape(x, (2, -1)),
        np.transpose(x),
        np.ravel(x),
        np.tile(x, 2),
        np.roll(x, 1, 0),
    ),
    "orders": lambda x: (
        np.reshape(x, (2, 6), "F"),
        x.reshape(-1, 2, order="F"),
        x.T.reshape(2, 6, order="A"),
        *(np.ravel(view, order=order) for view in (x, x.T, x[::-1, None, ::2].T) for order in "CFAK"),
        x.flatten("F"),
        np.moveaxis(x, source=0, destination=1),
    ),
    "other norms": lambda x: (
        *(np.linalg.norm(x, order, 1) for order in (1, 2, np.inf)),
        np.linalg.norm(x, "fro"),
        np.linalg.norm(x[0], ord=np.inf),
    ),
    "close integers": lambda x: (np.isclose(abs(x).astype(np.uint8), 5, atol=2),),
    "like": lambda x: (np.zeros_like(x, shape=(2,)), np.full_like(x, 3, np.int8), np.ones_like(x, order="C")),
    "like=": lambda x: (np.arange(3, like=x), np.asarray([1], like=x), np.zeros(2, like=x)),
    "sorting": lambda x: (np.sort(x, None), np.argsort(x, kind="stable"), *np.unique(x, return_counts=True)),
    "searching": lambda x: (
        *np.where(x > 0),
        np.where(x > 0, x, 0),
        np.flatnonzero(x),
        np.count_nonzero(x, 0),
    ),
    "values": lambda x: (np.clip(x, 0, a_max=3), np.round(x / 3, 1), np.cumsum(x), np.diff(x, 2), np.real(x)),
    "products": lambda x: (np.dot(x, x.T), np.outer(x[0], x[1]), np.tensordot(x, x)),
    "nan extremes": lambda x: (
        np.nanmax(np.sqrt(x - 3), 0),
        np.nanmin(np.sqrt(x)),
        np.nan_to_num(np.sqrt(x) / 0),
    ),
    "indices": lambda x: (*np.unravel_index(x.argmax(), (2, 6)), np.ravel_multi_index(np.nonzero(x), (3, 4))),
    "nan as one value": lambda x: (np.unique(np.sqrt(x)), *np.unique(np.sqrt(x), True, True, True)),
    "diagonals": lambda x: (
        np.diagonal(x, 1),
        x.T.diagonal(-3),
        x.diagonal(9),
        np.trace(x),
        np.argwhere(x > 0),
    ),
    "norms": lambda x: (np.linalg.norm(x), np.linalg.norm(x[:, None] - x, axis=2), np.atleast_2d(x[0, 0])),
    "nan": lambda x: (
        np.nansum(np.sqrt(x), 0),
        np.nanmean(np.sqrt(x)),
        np.isclose(np.sqrt(x), 3, equal_nan=True),
    ),
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", _CALLS)
def test_numpys_functions_stay_on_the_device(quick_device, name):
    agree(lambda m, x: _CALLS[name](x), random((3, 4)), tolerance=8)


@pytest.mark.fp64
def test_questions_have_python_answers(quick_device):
    host = random((3, 4))
    x = xp.asarray(host)
    assert (np.shape(x), np.ndim(x), np.size(x, 1), np.result_type(x, np.int64)) == ((3, 4), 2, 4, np.float64)
    assert np.allclose(x, host + 1e-9) is np.array_equal(host, x) is True
    assert np.allclose(x, host + 1) is np.array_equal(x, host[0]) is False


def test_out(quick_device):
    host = random((3, 4))
    x, total = xp.asarray(host), np.ones((3, 4), np.float32)
    total += x
    np.testing.assert_array_equal(total, host + 1)
    assert np.negative(x, out=x, where=x > 0) is x
    np.copyto(total, x)
    np.testing.assert_array_equal(total, -abs(host))
    with pytest.raises(TypeError, match="cannot be written"):
        np.sqrt(x, out=xp.zeros((3, 4), dtype=int))
    with pytest.raises(TypeError, match="same_kind"):
        np.copyto(xp.zeros((3, 4), dtype=int), x)
    for function in (np.sum, np.add.reduce):
        with pytest.raises(ValueError, match="out has shape"):
            function(x, axis=0, out=x)


def test_operands_from_the_host_go_where_the_array_is(device):
    with cl.Context(device) as context:
        x = xp.asarray([1, 2], dtype=xp.float32, context=context)
    floats = [1.0, 2.0]
    assert np.allclose(x, floats)
    assert float(np.dot(floats, x)) == 5
    assert np.outer(x, floats).tolist() == [[1, 2], [2, 4]]
    assert np.hstack([x, 3.0]).tolist() == [1, 2, 3]
    assert np.clip([5.0, 0.0], 0, x).tolist() == [1, 0]


@pytest.mark.parametrize("function", [np.isnat, np.datetime_as_string])
def test_what_is_missing_says_how_to_download(quick_device, function):
    with pytest.raises(TypeError, match=r"np\.asarray"):
        function(xp.ones(3))


@pytest.mark.fp64
def test_scipy_and_scikit_learn_through_their_switches(fast_device):
    code = """
        import numpy as np, scipy.stats, sklearn
        from sklearn.preprocessing import StandardScaler
        import claret.array as xp

        host = np.random.default_rng(0).normal(3, 2, (200, 4))
        scores = scipy.stats.zscore(xp.asarray(host), axis=0, ddof=1)
        with sklearn.config_context(array_api_dispatch=True):
            scaled = StandardScaler().fit_transform(xp.asarray(host))
        assert isinstance(scores, xp.Array) and isinstance(scaled, xp.Array)
        np.testing.assert_allclose(scores, scipy.stats.zscore(host, axis=0, ddof=1))
        np.testing.assert_allclose(scaled, StandardScaler().fit_transform(host))
    """
    done = run_python(code, {"SCIPY_ARRAY_API": 1, "CLARET_DEVICE": selector(fast_device)}, timeout=300)
    assert done.returncode == 0, done.stderr


def test_the_kmeans_example_matches_numpy(fast_device):
    example = {"__name__": "kmeans"}
    exec((ROOT / "examples" / "kmeans.py").read_text(), example)
    points = example["blobs"](5000, 6)
    centres, labels = example["kmeans"](xp.asarray(points), 6)
    expected_centres, expected_labels = example["kmeans"](points, 6)
    same(labels, expected_labels)
    np.testing.assert_allclose(centres, expected_centres, rtol=1e-4, atol=1e-4)
