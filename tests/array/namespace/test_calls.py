"""The table in calls.py, against NumPy: over dtypes, views, empty and 0-d arrays, NaN, and its scalars."""

import io
import os
import re
import zlib

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from claret.errors import RecordError
from tests.array.comparing import narrowed, random
from tests.array.namespace.calls import CALLS, CONSTANTS

_SHAPES = {"v": (7,), "w": (7,), "m": (3, 4), "n": (3, 4), "t": (2, 3, 4), "x": (2, 5)}
_VARIANTS = ["views", "nan", "empty", "0-d", "bool", "uint8", "int64", "float16", "float32", "complex128"]


def inputs(namespace, variant):
    shapes = _SHAPES | {"empty": {"x": (0, 3)}, "0-d": {"x": ()}}.get(variant, {})
    dtype = variant if variant in np.sctypeDict else float if cl.device().has_fp64 else "float32"
    hosts = {name: random(shape, dtype, seed) for seed, (name, shape) in enumerate(shapes.items())}
    if variant == "nan":
        for host in hosts.values():
            host.flat[1::5] = np.nan
    hosts |= {"k": np.array([2, 0, 3, 3, 1, 0, 2]), "b": np.arange(12).reshape(3, 4) % 5 != 1}
    if variant != "views":
        return {name: namespace.asarray(host) for name, host in hosts.items()}
    wide = {name: np.repeat(host[::-1].T, 2, 0).copy() for name, host in hosts.items()}
    return {name: namespace.asarray(host)[1::2].T[::-1] for name, host in wide.items()}


def outcome(call, namespace, arrays):
    *statements, last = call.lstrip("~").split("; ")
    scope = {
        "np": namespace,
        "file": io.BytesIO(),
        "scalar": lambda value: np.array(value)[()],
        **CONSTANTS,
        **arrays,
    }
    exec("; ".join(statements), scope)
    return eval(last, scope)


def assert_alike(ours, theirs, path="result"):
    if isinstance(theirs, dict):
        assert_alike(list(ours.items()), list(theirs.items()), path)
    elif isinstance(theirs, list | tuple):
        assert isinstance(ours, list | tuple) and len(ours) == len(theirs), path
        for number, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_alike(*pair, f"{path}[{number}]")
    elif isinstance(theirs, np.ndarray | np.generic) or isinstance(ours, xp.Array):
        assert isinstance(ours, xp.Array), path
        if isinstance(theirs, np.number | np.bool_):
            assert ours._is_scalar, f"{path} would be changed in place by +="
        theirs = narrowed(theirs, ours)
        # Where NumPy computes small integers in float16, we do in float32.
        is_widened = (ours.dtype, theirs.dtype) == (np.float32, np.float16)
        assert (ours.shape, theirs.dtype if is_widened else ours.dtype) == (theirs.shape, theirs.dtype), path
        tolerance = np.finfo(theirs.dtype).eps ** 0.75 if theirs.dtype.kind in "fc" else 0
        np.testing.assert_allclose(np.asarray(ours), theirs, tolerance, tolerance, err_msg=path)
    else:
        np.testing.assert_equal(ours, theirs, err_msg=path)


def with_numpy_scalars(call):
    """Its whole numbers and flags as NumPy's, which is what sums, searches and comparisons give."""
    literal = r"""("[^"]*"|'[^']*')|(?<![\w.])(?<!\de-)(\d+|True|False)(?![\w.])"""
    return re.sub(literal, lambda found: found[1] or f"scalar({found[2]})", call)


def check(call, variant):
    call = with_numpy_scalars(call) if variant == "scalars" else call
    try:
        expected = outcome(call, np, inputs(np, variant))
    except (TypeError, ValueError, IndexError, ZeroDivisionError) as error:
        # NumPy's refusals of unusual input are not all by design, so only those of plain floats bind us.
        if variant == "plain":
            kind = next(base for base in type(error).__mro__ if base.__module__ == "builtins")
            with pytest.raises(kind):
                outcome(call, xp, inputs(xp, variant))
    else:
        assert_alike(outcome(call, xp, inputs(xp, variant)), expected)


def cases():
    for call in CALLS:
        others = ["scalars", *(["views", "float32"] if call.startswith("~") else _VARIANTS)]
        # One of the others, and all in `make test-full`.
        chosen = [others[zlib.crc32(call.encode()) % len(others)]]
        for variant in ["plain", *(others if os.environ.get("CLARET_TEST_FULL") else chosen)]:
            yield pytest.param(call, variant, id=f"{variant}: {call[:60]}")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("call", "variant"), list(cases()))
def test_a_call_agrees_with_numpy(quick_device, call, variant):
    check(call, variant)


@pytest.mark.sample(30)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("call", [call for call in CALLS if "file" not in call and "empty" not in call])
def test_a_call_is_replayed_or_says_that_it_needs_the_host(quick_device, call):
    def plain(arrays):
        results = outcome(call, xp, arrays)
        return [
            each for each in (results if isinstance(results, tuple) else [results]) if type(each) is xp.Array
        ]

    def arrays(scale):
        return {name: each * scale if name in _SHAPES else each for name, each in inputs(xp, "plain").items()}

    recorded = cl.record(plain)
    for scale in (1, 2):
        try:
            expected = plain(arrays(scale))
        except (TypeError, ValueError, IndexError, ZeroDivisionError):
            with pytest.raises((TypeError, ValueError, IndexError, ZeroDivisionError, RecordError)):
                recorded(arrays(scale))
            return
        try:
            assert_alike(recorded(arrays(scale)), list(map(np.asarray, expected)))
        except RecordError as error:
            assert "needs the data on the host" in str(error)
