import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import claret as cl
import claret.array as xp
from tests.array.comparing import agree, launches, random, same

SPOIL = "kernel void spoil(global long *indices) { indices[1] = 99; }"


@contextlib.contextmanager
def waits(expected):
    with cl.profile() as profile:
        yield
    assert sum(record.name == "read" for record in profile.records) == expected


@cl.kernel
def spoil(indices):
    for i in cl.grid(1):
        indices[i + 1] = 99


def test_indices_are_checked_once_for_all_views_and_arrays(quick_device):
    host, corners = random((10,)), np.array([[0, 9, -10], [3, 4, 5]])
    x, indices = xp.asarray(host), xp.asarray(corners)
    with waits(1):
        found = x[indices[:, 0]] + x[indices[:, 1]] + xp.tile(x, 2)[indices[:, 2]]
        xp.add.at(xp.zeros(10), indices, 1)
    same(found, host[corners[:, 0]] + host[corners[:, 1]] + host[corners[:, 2]])
    with pytest.raises(IndexError, match="index 9 is out of bounds for axis 0 with size 9"):
        x[:9][indices]
    same(x[:6][indices[1]], host[corners[1]])


@pytest.mark.parametrize(
    "write",
    [
        "indices[1] = 99",
        "indices[1:] += 98",
        "indices[...] = indices[::-1] * 99",
        "indices[indices == 1] = 99",
        "indices[[1]] = 99",
        "indices.view('u1')[8] = 99",
        "indices.fill(99)",
        "xp.multiply(indices, 99, out=indices)",
        "xp.add.at(indices, [1], 98)",
        "cl.Program(SPOIL).spoil.over(1)(indices)",
        "cl.Program(SPOIL).spoil.over(1)(indices.buffer)",
        "spoil(indices)",
    ],
)
@pytest.mark.parametrize("source", ["arange", "upload"])
def test_indices_are_checked_again_after_any_write(quick_device, source, write):
    x, indices = xp.zeros(3), xp.arange(3) if source == "arange" else xp.asarray([0, 1, 2])
    x[indices]
    exec(write, globals(), {"indices": indices})
    with pytest.raises(IndexError, match="out of bounds"):
        x[indices]


def test_a_replay_leaves_no_stale_check_and_skips_none(quick_device):
    @cl.record
    def advance(x, indices):
        found = x[indices]
        indices += 1
        return found

    x, indices = xp.arange(5.0), xp.arange(2)
    for first in range(4):
        same(advance(x, indices).astype(np.int64), np.arange(first, first + 2))
    for read in (xp.take, advance):
        with pytest.raises(IndexError, match="index 5"):
            read(x, indices)


@pytest.mark.parametrize(
    "make",
    [
        lambda m, x: m.arange(-6, 6, 2),
        lambda m, x: m.arange(5, -7, -1),
        lambda m, x: m.argsort(x)[-1:],
        lambda m, x: m.argmax(m.stack([m.arange(6), m.arange(6)]), 1),
        lambda m, x: m.argmax(m.arange(6, dtype="f")[None], 1),
        lambda m, x: m.nonzero(m.ones((2, 6)))[1],
        lambda m, x: (x * 7).astype(int) % 6,
        lambda m, x: m.clip((x * 7).astype("i4") - 9, -2, 5),
        lambda m, x: 7 - m.arange(1, 4)[::-1] * 2,
        lambda m, x: (m.arange(3, dtype="u1")[:, None] + m.arange(4)).astype("i2"),
    ],
)
def test_indices_of_a_known_range_need_no_check_where_they_fit(quick_device, make):
    host = np.arange(6, dtype=np.float32)
    x = xp.asarray(host)
    indices = make(xp, x)
    with waits(0):
        found = x[indices]
    same(found, host[make(np, host)])
    with pytest.raises(IndexError, match="with size 5"):
        x[:5][indices]


@pytest.mark.parametrize("dtype", ["i1", "u1", "i4", "i8", "u8"])
def test_the_extremes_of_each_dtype(quick_device, dtype):
    for index in (np.iinfo(dtype).min or 127, np.iinfo(dtype).max):
        with pytest.raises(IndexError, match=f"index {index} is"):
            xp.zeros(127)[xp.asarray(np.array([0, index], dtype))]
    agree(lambda m, x, indices: x[indices], random((256,)), np.array([0, 127, 5], dtype))


def test_the_parts_of_long_indices_are_soon_checked_together(quick_device):
    x, indices = xp.zeros(3), xp.asarray(np.zeros(150_000, np.int8))
    with waits(3):
        for start in range(20):
            x[indices[start : start + 2]]


@settings(max_examples=150)
@given(data=st.data())
def test_arithmetic_on_indices_is_refused_exactly_where_numpy_refuses_it(quick_device, data):
    dtypes, numbers = st.sampled_from(["i1", "u1", "i8"]), st.sampled_from([-128, -7, -1, 0, 1, 5, 12, 127])
    start, dtype = data.draw(st.integers(0, 9)), data.draw(dtypes)
    pair = [m.arange(start, start + 4, dtype=dtype) for m in (np, xp)]
    if data.draw(st.booleans()):
        pair[1] = xp.asarray(pair[0])
        xp.zeros(100)[pair[1]]
    for _ in range(data.draw(st.integers(1, 3))):
        name = data.draw(st.sampled_from(["add", "subtract", "multiply", "minimum", "maximum", "remainder"]))
        dtype, order = data.draw(dtypes), data.draw(st.sampled_from([1, -1]))
        other = np.array(data.draw(numbers)).astype(dtype)[()]
        with np.errstate(all="ignore"):
            pair = [getattr(np, name)(*[each.astype(dtype), other][::order]) for each in pair]
    highest = max(int(pair[0].max()) + 1, -int(pair[0].min()))
    xp.zeros(highest)[pair[1]]
    with pytest.raises(IndexError):
        xp.zeros(highest - 1)[pair[1]]


@pytest.mark.parametrize(
    ("key", "repeats"),
    [
        (lambda m: (m.arange(4), m.asarray([1, 1, 0, 1])), False),
        (lambda m: ([3, 0, -2, 1], 2), False),
        (lambda m: (m.argsort(m.asarray([5, 1, 7, 2]))[::-1], 0), False),
        (lambda m: (m.arange(2)[:, None, None], m.arange(4)), False),
        (lambda m: ([3, 0, -1, 1], 2), True),
        (lambda m: (m.arange(-3, 4, 2), 0), True),
        (lambda m: (m.arange(4) // 2, 0), True),
        (lambda m: (m.broadcast_to(m.arange(1), 4), 0), True),
        (lambda m: (m.arange(2)[:, None], m.asarray([0, 1, 0, 1])), True),
        (lambda m: (m.argsort(m.zeros((2, 2))).ravel(), 0), True),
    ],
)
def test_a_write_looks_for_repeated_indices_only_where_there_may_be_some(quick_device, key, repeats):
    def write(m, x, values):
        x[key(m)] = values
        return x

    with launches() as names:
        agree(write, np.zeros((4, 4), np.int32), np.int32([5, 6, 7, 8]))
    assert any("claim" in name for name in names) == repeats


@pytest.mark.parametrize(
    ("places", "is_learnt"), [([3, 0, 2], True), ([3, 0, 3], False), ([-1, 0, 3], False), ([-1, 0, 2], False)]
)
def test_indices_that_keep_coming_are_found_to_be_distinct(quick_device, places, is_learnt):
    def write(m, indices, length):
        x = m.zeros(length, np.int32)
        x[indices] = m.arange(5, 8, dtype=np.int32)
        return x

    host = np.array(places)
    indices = xp.asarray(host)
    for length in (9, 9, 4):
        with launches() as names:
            same(write(xp, indices, length), write(np, host, length))
    assert any("claim" in name for name in names) != is_learnt
    host[1] = indices[1] = places[0]
    with launches() as names:
        same(write(xp, indices, 4), write(np, host, 4))
    assert any("claim" in name for name in names)


def test_a_write_through_a_view_of_another_dtype_leaves_no_wrong_range(quick_device):
    x, wide = xp.zeros(300), xp.zeros(4, np.int64)
    wide.view(np.uint8)[:] = 1
    with pytest.raises(IndexError):
        x[wide]

    narrow = xp.zeros(16, np.uint8)
    wide = narrow.view(np.int64)
    wide += 257 * 257
    x[:100][narrow]
    with pytest.raises(IndexError):
        x[wide + 0]
