"""Indices: which are checked when, and which updates are atomic."""

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from claret.programs.python.launching import _builds, _variants
from tests.programs.python.comparing import agree, load

pytestmark = pytest.mark.usefixtures("quick_device")


@cl.kernel
def gather(out, x, indices):
    for i in cl.grid(len(out)):
        out[i] = x[indices[i]]


def loop(tmp_path, body):
    text = f"@cl.kernel\ndef f(out, x, n):\n    for i, j in cl.grid(n, 3):\n        {body}\n"
    return load(tmp_path, text)["f"]


@pytest.mark.parametrize(
    ("body", "index"),
    [
        ("out[i] = x[i + 1]", 12),
        ("out[i] = x[-2 - i]", -13),
        ("out[i] = x[2 * i - i + j]", 13),
        ("for k in range(i + 2): out[i] = x[k]", 12),
        ("out[i] = x[n]", 12),
    ],
)
def test_a_linear_index_is_checked_before_the_launch(tmp_path, body, index):
    out, x = xp.zeros(12), xp.ones(12)
    with pytest.raises(IndexError, match=rf"(?s)index {index} .* of x, which has length 12.*line 7.*\^"):
        loop(tmp_path, body)(out, x, 12)
    assert not np.asarray(out).any()


@pytest.mark.parametrize(
    "body",
    [
        "out[i] = x[i - 1] + x[-1] + x[(i + 5) % n] + x[i // 2] + x[min(i + 1, n - 1)]",
        "out[i] = x[i + 1] if i + 1 < n else 0",
        "out[i] = i < n - 1 and x[i + 1]",
        "if i == n - 1: continue\n        out[i] = x[i + 1]",
        "inside = 0 <= i + 4 < n\n        if inside: out[i] = x[i + 4]",
        "k = 0\n        while k < n: out[i] = x[k]; k += 1",
        "best = 0\n        for k in range(n):\n            if x[k] > x[i]: best = k\n        out[i] = x[best]",
        "for k in range(n, i): out[i] = x[k + 100]",
        "out[i] = x[np.uint8(x[i]) & 7]",
    ],
)
def test_an_index_that_is_known_to_be_in_range_costs_no_check(tmp_path, body):
    function, x = loop(tmp_path, body), np.arange(12.0)
    assert "claret_report" not in function.source(x, x, 12)
    agree(function, np.zeros(12), x, 12)


def test_an_index_that_is_never_reached_is_no_error(tmp_path):
    for body in "for k in range(99):\n            if x[k]: break", "if x[i] > 99: out[i] = x[i + 99]":
        agree(loop(tmp_path, body), np.zeros(12), np.arange(12.0), 12)


@pytest.mark.parametrize("index", [np.int32(5), np.int8(-6), np.int64(2**32), np.uint64(2**64 - 1)])
def test_other_indices_are_checked_on_the_device(device, index):
    out, x = xp.zeros(3, dtype="f4"), xp.arange(5, dtype="f4")
    gather(out, x, xp.asarray(np.array([1, index, 2], index.dtype)))
    with pytest.raises(
        IndexError, match=rf"(?s)index {min(int(index), 2**63 - 1)} .* of x.*x\[indices\[i\]\]"
    ):
        np.asarray(out + 1)
    gather(out, x, np.int32([-5, -1, 4]))
    assert np.asarray(out).tolist() == [0, 4, 4]


def test_every_kind_of_read_raises():
    def mapped(out):
        with out.map():
            pass

    out, x = cl.Buffer(np.zeros(1)), cl.Buffer(np.zeros(0))
    for read in cl.Buffer.read, np.asarray, mapped, lambda out: out.read_async(np.zeros(1)):
        with cl.Queue():
            gather(out, x, cl.Buffer(np.int32([0])))
        out.context.queue.finish()
        with pytest.raises(IndexError, match="length 0"):
            read(out)
    with pytest.raises(IndexError):
        gather(np.zeros(1), np.zeros(1), np.int32([1]))


def test_a_write_out_of_range_touches_nothing_and_ends_its_loop(device):
    @cl.kernel
    def run_on(a):
        for i in cl.grid(1):
            while True:
                a[i] = 7
                i += 1

    whole = xp.zeros(9, dtype="i4")
    run_on(whole[3:6])
    with pytest.raises(IndexError, match="index 3"):
        np.asarray(whole)
    assert np.asarray(whole).tolist() == [0, 0, 0, 7, 7, 7, 0, 0, 0]


def test_checks_can_be_turned_off():
    unchecked, x = cl.kernel(check_bounds=False)(gather), np.arange(3.0)
    assert "claret_report" in gather.source(x, x, np.arange(3))
    assert "claret_report" not in unchecked.source(x, x, np.arange(3))
    agree(unchecked, x, x, np.array([-1, 0, -2]))


@pytest.mark.parametrize(
    ("body", "error", "text"),
    [
        ("assert x[i] < 5, 'too \"large\"'", AssertionError, 'too "large"'),
        ("out[i] = 5 // (i - 3)", ZeroDivisionError, "by zero"),
        ("out[i] = 5 / (i - 3)", ZeroDivisionError, "by zero"),
        ("out[i] = 5 << (i - 3)", ValueError, "negative shift"),
        ("out[i] = 2 ** (i - 3)", ValueError, "negative power"),
        ("for k in range(0, 3, i): pass", ValueError, "step"),
        ("out[i] = np.int8(1) + 100 * i", OverflowError, "does not fit int8"),
        ("out[i] = (1, 2)[i]", IndexError, "tuple of 2"),
        ("for k in range(i): pass\n        out[i] = k", UnboundLocalError, "k is not set"),
    ],
)
def test_pythons_other_errors(tmp_path, body, error, text):
    with pytest.raises(error, match=rf"(?s){text}.*line [78]"):
        loop(tmp_path, body)(np.zeros(12), np.arange(12.0), 12)


@pytest.mark.parametrize(
    ("body", "is_atomic"),
    [
        ("out[3 * i + j] += 1", False),
        ("out[i + n * j] += 1; out[i + n * j] *= 2", False),
        ("out[-1 - 3 * i - j] += 1", False),
        ("out[i] += 1", True),
        ("out[2 * i + j] += 1", True),
        ("out[3 * i + j] += 1; out[3 * i + j + 1] += 1", True),
        ("out[(3 * i + j) // 2] += 1", True),
        ("out[6 * i + 2 * j - 20] += 1", True),
        ("out[x[i]] -= 1", True),
    ],
)
def test_an_update_is_atomic_where_iterations_may_share_it(tmp_path, body, is_atomic):
    function, arguments = loop(tmp_path, body), (np.zeros(40, "i4"), np.arange(10) % 3, 10)
    assert (
        "atomic_add" in function.source(*arguments) or "atomic_sub" in function.source(*arguments)
    ) == is_atomic
    agree(function, *arguments)


def test_overlapping_views_are_updated_atomically():
    @cl.kernel
    def both(a, b):
        for i in cl.grid(len(a)):
            a[i] += 1
            b[i] += 1

    x = xp.zeros(300, dtype="i4")
    both(xp.zeros(299, dtype="i4"), x[1:])
    both(x[:-1], x[1:])
    assert np.asarray(x).tolist() == [1] + [3] * 298 + [2]


def test_integers_are_narrow_only_while_they_fit():
    @cl.kernel
    def squares(out, first):
        for i in cl.grid(range(first, first + 4)):
            out[i - first] = i * i // 3 + i

    for first in -2, 46340, 2**31 - 2, -(2**31) - 1, 3:
        agree(squares, np.zeros(4, "i8"), first)


def test_an_update_written_in_full_is_atomic_too(tmp_path):
    for body in "out[x[i]] = out[x[i]] + j", "out[x[i]] = max(i, out[x[i]])":
        function, arguments = loop(tmp_path, body), (np.zeros(3, "i4"), np.arange(10) % 3, 10)
        assert "atomic_" in function.source(*arguments)
        agree(function, *arguments)
    agree(loop(tmp_path, "if j == 0: out[i] = np.int8(out[i]) + np.int8(1)"), np.int32([383, 1]), None, 2)


@cl.kernel
def sum_rows(out, starts, columns, x):
    for i in cl.grid(len(out)):
        total, count = 1.0, 0
        for k in range(starts[i], starts[i + 1]):
            if x[columns[k]] > 0:
                total += x[columns[k]] * (k + 1)
                count += 1
        out[i] = total + count


def test_a_gpu_tries_a_loop_without_its_exits_first(quick_device, monkeypatch):
    target_for = _builds.target_for
    for module in _builds, _variants:
        monkeypatch.setattr(module, "target_for", lambda device: target_for(device)._replace(is_gpu=True))
    out, x, starts = np.zeros(3, "f4"), np.float32([1, -2, 4, 8]), np.array([0, 3, 3, 5])
    assert "again" in sum_rows.source(out, starts, starts, x)
    for columns in [3, 0, 1, 2, 2], [3, -1, 1, 2, -4]:
        agree(sum_rows, out, starts, np.array(columns), x)
    agree(sum_rows, out, np.array([-2, 3, 1, 5]), np.array([3, 0, 1, 2, 2]), x)
    with pytest.raises(IndexError, match=r"index 4 .* of x"):
        sum_rows(out, starts, np.array([3, 0, 1, 4, 2]), x)
    for end in 6, 2**62:
        with pytest.raises(IndexError, match=r"index 5 .* of columns"):
            sum_rows(out, np.array([0, 3, 3, end]), np.array([3, 0, 1, 2, 2]), x)
