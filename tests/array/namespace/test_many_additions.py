"""`add.at` of millions of numbers: each method, the choice among them, and indices that are used again."""

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from claret.array._algorithms.counting import _add_at, _atomics
from claret.array._algorithms.counting._add_at import Adder, Choice, Method
from claret.array._codegen import _shapes
from claret.array._engine._memory import scratch
from claret.array._semantics import _summing_at
from tests.array.comparing import agree, launches, same


@pytest.fixture
def capable(monkeypatch, fast_device):
    if fast_device.local_mem_size < 48 << 10:
        pytest.skip("the sums of a bucket need more local memory")
    monkeypatch.setattr(_shapes, "forced", True)
    monkeypatch.setattr(_add_at, "pays", lambda *_: True)
    return fast_device


@pytest.fixture
def tiled(monkeypatch, capable):
    """So that a few tiles of keys take two turns."""
    monkeypatch.setattr(_add_at, "KEYS_AT_ONCE", 1 << 15)
    return capable


def skip_without_atomics(device, dtype):
    if np.dtype(dtype).itemsize == 8 and not (device.has_fp64 and _atomics.has_wide_atomics(device)):
        pytest.skip("the device has no atomics of 64 bits")


def impose(monkeypatch, choice):
    def fit(adder, *_):
        adder._has_buckets = True
        adder._turns = [(first, count, Choice(*map(int, choice))) for first, count, _ in adder._turns]

    monkeypatch.setattr(Adder, "fit", fit)
    monkeypatch.setattr(_summing_at, "USES_BEFORE_KEEPING", 0)


def every_choice(device, dtype, size):
    tile = 4 * _add_at._kernels(device.queue, np.dtype(dtype), np.dtype("i4")).group
    yield Choice()
    for method in (Method.DIRECTLY, Method.BY_RUNS, Method.BY_TABLE, Method.BY_TABLE_WITH_PREFETCH):
        yield Choice(method, tile)
    yield Choice(Method.BY_BUCKETS, 9024, 1)
    if size > 1 << 21:
        yield Choice(Method.BY_BUCKETS, 5120, 1, size // 3)
        yield Choice(Method.BY_BUCKETS, 4096, 0b101101 if np.dtype(dtype).itemsize == 4 else 0b10010000011)


def add(totals, keys, weights):
    """The names of the kernels."""
    with launches() as names:
        xp.add.at(totals, keys, weights)
    return names


def keys_of_every_kind(size, count):
    """Stretches that are scattered, sorted, ascending, mostly one key, and all in one bucket."""
    rng = np.random.default_rng(3)
    scattered = rng.integers(-size, size, count)
    frequent = np.where(rng.random(count) < 0.4, size - 1, scattered)
    stretches = (
        scattered,
        np.sort(scattered // 16),
        np.arange(count) % size,
        frequent,
        scattered % 8 * 2040 % size,
        size - 1 - scattered % min(size, 4096),
    )
    return np.concatenate(stretches)


@pytest.mark.parametrize(
    ("dtype", "key", "size"),
    [
        ("f4", "i8", 19001),
        ("i4", "i4", 23000),
        ("u4", "i2", 18200),
        ("f8", "i8", 17500),
        ("i8", "u4", 19001),
        ("f8", "i4", 3_000_017),
        ("f4", "i8", 1 << 24),
    ],
)
def test_every_method_adds_keys_of_every_kind(tiled, monkeypatch, dtype, key, size):
    skip_without_atomics(tiled, dtype)
    keys = keys_of_every_kind(size, 10003)
    keys = (keys % size if key[0] == "u" else keys).astype(key)
    # Whole numbers, whose sum is the same in any order. Those of the integers wrap around.
    highest = 100 if dtype[0] == "f" else np.iinfo(dtype).max
    weights = np.random.default_rng(4).integers(0, highest, len(keys)).astype(dtype)
    expected = (np.arange(size) % 1000).astype(dtype)
    totals = xp.asarray(expected)
    before = totals * 1
    for choice in every_choice(tiled, dtype, size):
        impose(monkeypatch, choice)
        for operand in (weights, weights[0]):
            np.add.at(expected, keys, operand)
            assert {"add_tiles", "add_directly"} & {*add(totals, xp.asarray(keys), xp.asarray(operand))}
        assert np.array_equal(totals.get(), expected), choice
    np.testing.assert_array_equal(before.get(), np.arange(size) % 1000)


def test_every_method_keeps_special_floats(tiled, monkeypatch):
    keys = np.random.default_rng(5).integers(0, 19000, 40000)
    weights = np.random.default_rng(6).choice(
        np.float32([-0.0, 0.0, np.inf, np.nan]), 40000, p=[0.8, 0.1, 0.05, 0.05]
    )
    for choice in every_choice(tiled, "f4", 19000):
        impose(monkeypatch, choice)
        expected = np.full(19000, -0.0, np.float32)
        totals = xp.asarray(expected)
        np.add.at(expected, keys, weights)
        assert {"add_tiles", "add_directly"} & {*add(totals, xp.asarray(keys), xp.asarray(weights))}
        found = totals.get()
        np.testing.assert_array_equal(found, expected)
        np.testing.assert_array_equal(np.signbit(found[expected == 0]), np.signbit(expected[expected == 0]))


@pytest.mark.parametrize(
    ("make", "method", "parts"),
    [
        (lambda n, i, u: np.sort(u) // 16, Method.BY_RUNS, 0),
        (lambda n, i, u: np.sort(u), Method.BY_TABLE, 0),
        (lambda n, i, u: i, Method.BY_TABLE, 0),
        (lambda n, i, u: np.where(u % 20, u, 7), Method.BY_TABLE, 0),
        (lambda n, i, u: (i + u % 100_000) % n, Method.BY_TABLE_WITH_PREFETCH, 0),
        (lambda n, i, u: i % 2048 * (n // 2048) + i // 2048, Method.DIRECTLY, 0),
        (lambda n, i, u: u, Method.BY_BUCKETS, 0b1111),
        (lambda n, i, u: n - 1 - u % 2**20, Method.BY_BUCKETS, 1),
    ],
    ids=["runs", "sorted", "ascending", "frequent", "band", "columns", "uniform", "crowded at the end"],
)
def test_the_method_suits_the_keys(capable, make, method, parts):
    size = 12 << 20
    host = make(size, np.arange(size, dtype="i4"), np.random.default_rng(1).integers(0, size, size, "i4"))
    keys = xp.asarray(host)
    workspace = keys._layout.workspace
    adder = Adder(workspace.queue(), np.dtype("f4"), size, keys.dtype, size)
    adder.fit(workspace.queue(), _add_at.Vector(keys._storage.buffer, 0, 1), scratch(workspace))
    [(_, _, choice)] = adder._turns
    assert (choice.method, choice.parts) == (method, parts)
    if parts == 1:
        assert choice.first_key <= host.min() and host.max() < choice.first_key + 3_000_000


def test_a_target_beyond_the_buckets_gets_none(capable):
    size = (1 << 24) + 5000
    host = np.random.default_rng(2).integers(size - 9000, size, size, "i4")
    totals = xp.zeros(size, "i4")
    names = add(totals, xp.asarray(host), 1)
    assert "add_tiles" in names and "add_buckets" not in names
    assert np.array_equal(totals.get(), np.bincount(host))


def test_keys_that_come_back_are_kept_until_they_change(tiled, context):
    host = np.sort(np.random.default_rng(9).integers(-19000, 19000, 40000))
    keys, weights, totals = xp.asarray(host), xp.asarray(host % 5, "f4"), xp.asarray(np.zeros(19000, "f4"))
    expected, unkept = np.zeros(19000, "f4"), xp.pool_stats().in_use

    def step():
        np.add.at(expected, host, weights.get())
        return add(totals, keys, weights)

    for _ in range(2):
        assert all("survey" in step() for _ in range(3))
        assert step() == ["add_tiles"] * 2
        assert xp.pool_stats().in_use - unkept >= keys.nbytes // 2
        keys[100:] = host[100:] = host[100:] // 2
        xp.evaluate(keys)
        assert xp.pool_stats().in_use == unkept
    same(totals, expected)
    keys[-1] = 19000
    with pytest.raises(IndexError, match="index 19000 is out of bounds"):
        xp.add.at(totals, keys, weights)


@pytest.mark.parametrize("key", ["i4", "i8"])
def test_kept_keys_serve_other_operands(tiled, key):
    def program(np, memory, keys):
        size = len(keys)
        weights = np.asarray(memory[size:] % 7).copy()
        for _ in range(4):
            np.add.at(memory[:size], keys, weights)
        earlier = memory[:size] + 1
        np.add.at(memory[:size], keys, weights)
        np.add.at(memory[1 : size + 1], keys, weights)
        np.add.at(memory[: size + 1], keys, weights)
        np.add.at(memory[:size], keys[::-1], weights)
        np.add.at(memory[:size], keys[1:], weights[1:])
        for other in (
            weights * 2,
            weights[::-1],
            weights.astype("i2"),
            weights[:1],
            memory[size:],
            memory[3],
            3,
        ):
            np.add.at(memory[:size], keys, other)
        np.subtract.at(memory[:size], keys, weights)
        np.maximum.at(memory[:size], keys, weights)
        np.add.at(keys, keys if np is xp else keys.copy(), weights)
        return np.concatenate([memory, earlier, keys])

    agree(program, np.arange(80000, dtype="i4"), np.random.default_rng(7).integers(0, 40000, 40000, key))


@pytest.mark.parametrize("key", ["i2", "i4", "i8"])
def test_rows_and_columns_are_read_where_they_are(tiled, monkeypatch, key):
    table = np.random.default_rng(10).integers(-19000, 19000, (40000, 3), key)
    edges, weights = xp.asarray(table), xp.asarray(table % 9, "f4")
    picks = (
        lambda a: a[:, 1],
        lambda a: a[::-1, 2],
        lambda a: a.reshape(3, -1)[1],
        lambda a: a[10000:],
        lambda a: a.reshape(-1)[5::2],
    )
    totals, expected = xp.zeros(19007, "f4"), np.zeros(19007, "f4")
    # First with the choices that their samples give, before and after they are kept.
    for choice in (None, *every_choice(tiled, "f4", 19000)):
        if choice:
            impose(monkeypatch, choice)
            edges = xp.asarray(table)
        for pick in picks:
            for _ in range(1 if choice else 4):
                np.add.at(expected[7:], pick(table), pick(table % 9))
                assert {"add_tiles", "add_directly"} & {*add(totals[7:], pick(edges), pick(weights))}
        assert np.array_equal(totals.get(), expected), choice


def test_the_copies_of_many_views_take_at_most_half_of_their_array(tiled, context):
    keys, totals = xp.asarray(np.arange(80000) % 19000), xp.asarray(np.zeros(19000, "f4"))
    unkept = xp.pool_stats().in_use
    for start in range(0, 40000, 5000):
        for _ in range(3):
            xp.add.at(totals, keys[start : start + 40000], 1)
    assert 0 < xp.pool_stats().in_use - unkept <= 0.6 * keys.nbytes
    assert totals.sum() == 24 * 40000


@pytest.mark.parametrize("reads_block", [False, True])
def test_additions_are_enqueued_before_the_check_is_waited_for(tiled, context, reads_block):
    context._quirks = context._quirks._replace(reads_block=reads_block)
    host = np.random.default_rng(11).integers(-19000, 19000, 90000)
    host[-1] = 19000
    totals, expected = xp.zeros(19000, "f4"), np.zeros(19000, "f4")
    # All of the array is checked first, and is invalid. That must neither stop a valid part, nor add it twice.
    for part in (slice(None, -1), slice(40000)):
        xp.add.at(totals, xp.asarray(host)[part], 1)
        np.add.at(expected, host[part], 1)
    keys = xp.asarray(host)
    for _ in range(4):
        with pytest.raises(IndexError, match="index 19000 is out of bounds"):
            xp.add.at(totals, keys, 1)
    with cl.profile() as profile:
        xp.add.at(totals, xp.asarray(host[:-1]), 1)
    np.add.at(expected, host[:-1], 1)
    names = [record.name for record in profile.records]
    assert (names.index("read") < names.index("survey")) == reads_block
    same(totals, expected)


def test_computed_keys_that_come_back_are_kept(tiled):
    host = np.random.default_rng(12).integers(0, 19000, 40000)
    keys, weights, totals = xp.asarray(host) ^ 1, xp.asarray(host % 5, "f4"), xp.zeros(19000, "f4")
    for _ in range(4):
        names = add(totals, keys, weights)
    assert {*names} <= {"add_tiles", "add_buckets", "add_directly"}
    same(totals, 4 * np.bincount(host ^ 1, host % 5, 19000).astype("f4"))


@pytest.mark.parametrize("dtype", ["i4", "i8"])
def test_weights_that_are_yet_to_be_computed(tiled, context, dtype):
    skip_without_atomics(tiled, dtype)

    def program(np, totals, keys):
        np.add.at(totals, keys, np.full(40000, 3, dtype))
        np.add.at(totals, keys, np.full((2, 40000), 5, dtype)[1, ::-1])
        np.add.at(totals, keys, np.full(40000, 1, "i8").view(dtype)[:40000])
        np.add.at(totals, keys, np.full(160000, 258, "i2").view(dtype)[:40000])
        np.add.at(totals, keys, np.arange(40000, dtype=dtype))
        np.add.at(totals, keys, totals[keys] % 7)
        np.subtract.at(totals, keys, keys.astype(dtype))
        return totals

    host = np.random.default_rng(13).integers(0, 19000, 40000)
    agree(program, np.zeros(19000, dtype), host)
    ones = xp.ones(40000, dtype)
    assert "add_tiles" in add(xp.zeros(19000, dtype), xp.asarray(host), ones)
    assert ones._storage.is_pending


def test_keeping_keys_takes_no_build(tiled, context):
    keys, totals = xp.asarray(np.arange(40000) * 7 % 19000), xp.asarray(np.zeros(19000, "f4"))
    weights = xp.asarray(np.ones(40000, "f4"))
    xp.add.at(totals, keys, weights)
    with cl.profile() as profile:
        for _ in range(3):
            xp.add.at(totals, keys, weights)
    assert "copy_keys" in {record.name for record in profile.records}
    assert "build" not in {record.kind for record in profile.records}


def test_kept_keys_are_checked_for_a_shorter_target(tiled):
    keys, weights = xp.asarray(np.arange(40000) * 7 % 19000), xp.asarray(np.ones(40000, "f4"))
    for _ in range(4):
        xp.add.at(xp.zeros(19000, "f4"), keys, weights)
    with pytest.raises(IndexError, match="index 18999 is out of bounds"):
        xp.add.at(xp.zeros(18999, "f4"), keys, weights)


def test_views_and_pending_work_among_many_additions(tiled):
    def program(np, memory, keys):
        np.add.at(memory[1:9001], keys, 1)
        np.add.at(memory[:9000], keys[1:], 2)
        np.add.at(memory[:9000], keys, keys.astype("i4") * 3)
        np.add.at(memory[:9000], keys, memory.copy()[::-1])
        np.add.at(memory[:9000].reshape(90, 100), (keys // 100, keys % 100), 4)
        np.add.at(memory[:9000], keys, 5)
        np.add.at(memory[:9000], keys.reshape(400, 100), (keys % 7).astype("i4").reshape(400, 100))
        np.add.at(memory[:9000], (keys * 3 % 9000).reshape(400, 100).T, 6)
        np.add.at(memory[:9000], (keys ^ 1).reshape(400, 100)[::2], 7)
        np.subtract.at(memory[:9000], keys, 8)
        np.add.at(memory[:9000], keys, memory[0])
        return memory

    agree(program, np.arange(40000, dtype="i4"), np.random.default_rng(7).integers(0, 9000, 40000))


def test_new_keys_are_checked_and_stored_in_one_pass(tiled):
    host = np.random.default_rng(8).integers(-9000, 9000, (400, 100))
    totals, weights = xp.zeros(9000, "f4"), xp.asarray(host % 5, "f4")
    keys = xp.asarray(host) ^ 1
    xp.evaluate(totals)
    with launches() as names:
        xp.add.at(totals, keys, weights)
    assert {name.removeprefix("xp_").split("_")[0] for name in names} == {"check", "survey", "add"}
    assert "add_tiles" in names
    same(totals, np.bincount((host.ravel() ^ 1) % 9000, host.ravel() % 5, 9000).astype("f4"))
    same(keys, host ^ 1)


@pytest.mark.parametrize("is_pending", [False, True])
@pytest.mark.parametrize("bad", [9000, -9001, 2**32 + 1])
def test_a_bad_key_stops_many_additions_before_any(tiled, bad, is_pending):
    keys, totals = np.arange(40000) * 7 % 9000, xp.zeros(9000, "f4")
    keys[-1] = bad
    with pytest.raises(IndexError, match=f"index {bad} is out of bounds"):
        xp.add.at(totals, xp.asarray(keys ^ 1) ^ 1 if is_pending else xp.asarray(keys), 1)
    assert not totals.any()


@pytest.mark.parametrize("moved", [lambda keys: keys, lambda keys: keys ^ 1], ids=["given", "computed"])
def test_many_additions_are_replayed(tiled, moved):
    deposit = cl.record(lambda totals, keys, weight: xp.add.at(totals, moved(keys), weight))
    totals, expected = xp.zeros(9000, "f4"), np.zeros(9000, "f4")
    for seed in range(4):
        keys = np.random.default_rng(seed).integers(0, 9000, 40000)
        deposit(totals, xp.asarray(keys), seed + 0.5)
        np.add.at(expected, moved(keys), seed + 0.5)
    with pytest.raises(IndexError, match="out of bounds"):
        deposit(totals, xp.asarray(keys + 2**32), 1.0)
    np.testing.assert_array_equal(totals.get(), expected)
