import numpy as np
import pytest

import claret.array as xp
from tests.array.linear.matrices import close, like_numpy, normal
from tests.support import run_python, selector


@pytest.mark.sample(4)
@pytest.mark.parametrize("shape", [(50, 3), (3, 7), (3, 3), (0, 3)], ids=str)
def test_least_squares(kernels, shape):
    a = normal(shape)
    like_numpy(np.linalg.lstsq, a, normal((shape[0], 2), seed=1), epsilons=200)
    like_numpy(np.linalg.pinv, a, epsilons=200)
    a[:, 1] = a[:, 0]
    like_numpy(np.linalg.lstsq, a, normal((shape[0],), seed=1), rcond=1e-5, epsilons=200)
    like_numpy(np.linalg.pinv, np.stack([a, 2 * a]), rtol=np.float32([1e-5, 0.9]), epsilons=200)


def test_the_default_cutoff_is_above_single_precision_rounding(fast_device):
    close(xp.linalg.pinv(np.ones((3, 3), np.float32)), np.full((3, 3), 1 / 9, np.float32))


@pytest.mark.parametrize(
    "options", [{}, {"cov": True}, {"cov": "unscaled"}, {"w": np.linspace(1, 2, 20)}], ids=str
)
def test_polyfit(fast_device, options):
    x = np.linspace(-2, 3, 20)
    for y in (normal((20,), "f8"), normal((20, 2), "f8")):
        like_numpy(np.polyfit, x, y, deg=3, epsilons=5000, **options)


def test_polyfit_says_when_the_fit_is_poor(fast_device):
    x = xp.asarray([1.0, 1.0, 2.0])
    with pytest.warns(np.exceptions.RankWarning):
        xp.polyfit(x, x, 2)
    assert int(xp.polyfit(x, x, 2, full=True)[2]) == 2


def test_roots(fast_device):
    for p in ([0, 1, -3, 2, 0], [1, 0, 1], [3]):
        like_numpy(np.roots, np.float32(p))


@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_cov_and_corrcoef(quick_device, dtype):
    x, y = normal((3, 9), dtype), normal((9,), dtype)
    counts, weights = np.arange(9) % 3, np.linspace(1, 2, 9)
    for options in (
        {},
        {"bias": True},
        {"ddof": 2, "aweights": weights},
        {"fweights": counts, "aweights": weights},
    ):
        like_numpy(np.cov, x, y, **options)
    like_numpy(np.cov, y)
    like_numpy(np.cov, x.T, y, rowvar=False, fweights=counts)
    like_numpy(np.corrcoef, x, x.conj(), rowvar=False)
    like_numpy(np.corrcoef, x, dtype=dtype)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"fweights": [0.5, 1]}, TypeError),
        ({"aweights": [-1, 1]}, ValueError),
        ({"aweights": [1]}, RuntimeError),
    ],
)
def test_bad_weights(quick_device, options, error):
    with pytest.raises(error, match="weights"):
        xp.cov([1.0, 2.0], **options)


ESTIMATORS = """
import numpy as np, sklearn
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
import claret.array as xp
from claret.array._codegen import _shapes

rng = np.random.default_rng(0)
classes = np.arange(90) % 3
x = (rng.standard_normal((90, 6)) * np.arange(1, 7) + classes[:, None] * rng.standard_normal(6)).astype("f4")
y = x @ np.float32([1, 0, 2, 0, 0, -1])
cases = [
    (PCA(3, svd_solver="full"), y, "transform"),
    (PCA(3, svd_solver="covariance_eigh"), y, "transform"),
    (Ridge(solver="svd"), y, "predict"),
    (LinearDiscriminantAnalysis(), classes, "predict_proba"),
]
for _shapes.forced in (None, True):
    for estimator, target, method in cases:
        expected = getattr(sklearn.clone(estimator).fit(x, target), method)(x)
        with sklearn.config_context(array_api_dispatch=True):
            found = getattr(sklearn.clone(estimator).fit(xp.asarray(x), xp.asarray(target)), method)(xp.asarray(x))
        assert isinstance(found, xp.Array)
        np.testing.assert_allclose(np.asarray(found), expected, atol=2e-3)
print("fitted")
"""


def test_scikit_learn_fits_pca_ridge_and_lda(quick_device):
    pytest.importorskip("sklearn")
    done = run_python(
        ESTIMATORS, env={"SCIPY_ARRAY_API": "1", "CLARET_DEVICE": selector(quick_device)}, timeout=200
    )
    assert done.stdout == "fitted\n", done.stderr
