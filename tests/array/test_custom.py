import pickle
from pathlib import Path

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from claret.array._codegen import _programs
from tests.array.comparing import launches, random, same


def test_a_function_broadcasts_and_fuses(device):
    soft = xp.elementwise("x, limit", "copysign(fmax(fabs(x) - limit, (T)0), x)  // towards zero")
    host = random((4, 5))
    x = xp.asarray(host)
    with launches() as names:
        result = np.asarray(soft(x * 2, limit=abs(x[0])) + soft(x, 1))
    assert len(names) == 1
    expected = np.sign(host) * (np.maximum(abs(host * 2) - abs(host[0]), 0) + np.maximum(abs(host) - 1, 0))
    np.testing.assert_array_equal(result, expected)


def test_types_of_parameters_and_result(quick_device):
    x = xp.asarray(np.float32([1, 3]))
    same(xp.elementwise("x, int n", "ldexp(x, n)")(x, xp.arange(2)), np.float32([1, 6]))
    same(xp.elementwise("a, b", "a * b")(x, xp.arange(2)), np.float64([0, 3]))
    same(xp.elementwise("x", "x - 1", dtype=bool)(x), [False, True])
    same(xp.elementwise("z", "z.yx")(x + 2j), np.complex64([2 + 1j, 2 + 3j]))


def test_preambles_do_not_meet_each_other_or_our_code(quick_device):
    first = xp.elementwise("x", "f(x) + width", preamble="#define width 100\nT f(T x) { return x * 2; }")
    second = xp.elementwise(
        "x", "search_long(f(x))", preamble="T f(T x) { return x + 1; } T search_long(T x) { return x; }"
    )
    x = xp.arange(3)
    same(first(x) + first(second(x)), [202, 206, 210])
    same(xp.scan(x, "a + b + length - 1", 0, preamble="#define length 1"), [0, 1, 3])
    assert int(xp.reduce(first(x), "f(a, b)", 0, preamble="T f(T a, T b) { return a + b; }")) == 306


def test_a_mistake_is_raised_by_the_call_and_harms_nothing(fast_device):
    x = xp.arange(3)
    for expression in ("x +* nope", "nowhere(x)"):
        with pytest.raises(cl.BuildError, match=r"nope|nowhere"):
            xp.elementwise("x", expression)(x)
    with pytest.raises(cl.BuildError, match="nope"):
        xp.reduce(x, "a + nope", 0)
    x += 1
    same(x, [1, 2, 3])


def test_bad_parameters(quick_device):
    for parameters in ("", "x, x", "x) { return 1; } int f(int y", "half x"):
        with pytest.raises(ValueError, match="no parameter"):
            xp.elementwise(parameters, "x")
    with pytest.raises(TypeError, match="each of its 2 parameters"):
        xp.elementwise("x, y", "x")(xp.ones(1))


def test_an_operator_that_is_not_commutative(fast_device):
    """Each element is the map t -> x t + y. Composing them in any other order gives another result."""
    maps = np.random.default_rng(0).integers(0, 2**32, (40_000, 2), np.uint32) | 1
    expected, scale, shift = [], 1, 0
    for x, y in maps.tolist():
        scale, shift = scale * x % 2**32, (shift * x + y) % 2**32
        expected.append(scale | shift << 32)
    preamble = "ulong then(uint2 f, uint2 g) { return as_ulong((uint2)(f.x * g.x, f.y * g.x + g.y)); }"
    arguments = xp.asarray(maps.view(np.uint64)[:, 0]), "then(as_uint2(a), as_uint2(b))", 1
    same(xp.reduce(*arguments, preamble=preamble), np.uint64(expected[-1]))
    same(xp.scan(*arguments, preamble=preamble), np.array(expected, np.uint64))


def test_axes_dtypes_and_identities(quick_device):
    host = random((3, 4, 5), np.int8)
    x = xp.asarray(host)
    same(
        xp.reduce(x, "a ^ b", 0, axis=(0, 2), keepdims=True),
        np.bitwise_xor.reduce(host, (0, 2), keepdims=True),
    )
    running = xp.scan(x, "fmax(a, b)", "-INFINITY", axis=1, dtype=xp.float32)
    same(running, np.maximum.accumulate(host, 1, np.float32))
    same(xp.reduce(x[:0], "min(a, b)", 127, axis=0), np.full((4, 5), 127, np.int8))


def test_functions_pickle(quick_device):
    stored = (Path(__file__).parent / "samples" / "elementwise-v1.pickle").read_bytes()
    for data in (stored, pickle.dumps(xp.elementwise("x, int n", "x * TWO + n", preamble="#define TWO 2"))):
        same(pickle.loads(data)(xp.arange(2), 1), [1, 3])


def test_a_function_that_is_made_in_a_loop_builds_no_more_kernels(quick_device):
    x = xp.asarray(np.float32([1, 2]))
    same(xp.elementwise("x", "x + 41")(x), np.float32([42, 43]))
    known = len(_programs._recent)
    for function in (
        xp.elementwise("x", "x + 41"),
        pickle.loads(pickle.dumps(xp.elementwise("x", "x + 41"))),
    ):
        same(function(x), np.float32([42, 43]))
    assert len(_programs._recent) == known


def test_half_precision_is_folded_as_numbers(fast_device):
    ones = xp.ones(3, xp.float16, device=fast_device)
    assert (xp.reduce(ones, "a + b", 0).dtype, float(xp.reduce(ones, "a + b", 0))) == (xp.float16, 3)
    assert (
        xp.scan(ones, "a + b", 0).tolist()
        == xp.scan(ones, "a + b", 0, dtype=xp.float32).tolist()
        == [1, 2, 3]
    )
