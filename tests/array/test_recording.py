"""`cl.record` over array work, always beside the plain function."""

import itertools
import random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import claret as cl
import claret.array as xp
from claret.errors import RecordError
from tests.runtime.recording.test_buffers import PROGRAM, counted

pytestmark = pytest.mark.usefixtures("quick_device")


@pytest.fixture
def quick_device(quick_device):
    with quick_device:
        yield quick_device


def data(seed, *shape):
    return np.random.default_rng(seed).random(shape, np.float32) + np.float32(0.5)


def flat(result):
    return [each for part in result for each in flat(part)] if isinstance(result, tuple | list) else [result]


def compare(function, arguments, turns=3, recordings=1):
    """`arguments(turn)` is called for each side. Results are read only at the end, so that reuse of memory shows."""
    recorded, runs = counted(function)
    pairs = []
    for turn in range(turns):
        ours, theirs = arguments(turn), arguments(turn)
        pairs += zip(flat([recorded(*ours), ours]), flat([function(*theirs), theirs]), strict=True)
    for one, other in pairs:
        assert type(one) is type(other)
        assert_array_equal(np.asarray(one), np.asarray(other), strict=True)
    assert len(runs) == recordings


def two_and_a_float(turn):
    return xp.asarray(data(turn, 8, 8)), xp.asarray(data(turn + 9, 8, 8)) * 2, 0.5 + turn


def with_kernel(a, b, t):
    flux = xp.zeros_like(a)
    PROGRAM.axpy.over(a.size)(flux, a, t)
    PROGRAM.axpy.over(8)(b[:, 1], a[2], t)
    return a + t * (xp.roll(flux, 1) - flux)


def in_place(a, b, t):
    early = a * 3
    a[1:-1] = t * (a[2:] + a[:-2])
    b[...] = (b * t)[::-1]
    b[0, 0] = t
    return early, a[1], b


def by_indices(a, b, t):
    order = xp.argsort(a[0])
    b[order[:3]] = t
    return a[order], a[[0, 2]], xp.take(b, order, axis=1)


def through_buffers(a, b, t):
    new = a + 1
    new.buffer.fill(t)
    wrapped = xp.asarray(cl.Buffer(np.ones(8, np.float32)))
    wrapped += b[0]
    return new, wrapped, (b * t).buffer


FUNCTIONS = {
    "a kernel": with_kernel,
    "writes": in_place,
    "indices": by_indices,
    "buffers": through_buffers,
    "host scalars": lambda a, b, t: (
        a * xp.sqrt(t),
        xp.full(3, t),
        xp.asarray([t, 2 * t]),
        xp.exp(-t),
        xp.asarray(t),
    ),
    "reductions": lambda a, b, t: ((a * b).sum() / t, a.var(axis=0), a.argmax(), xp.clip(a, t / 4, t)),
    "nothing": lambda a, b, t: (a[:0] * t, xp.zeros((0, 3)), None),
    "products": lambda a, b, t: (xp.tile(a, (5, 5)) @ xp.tile(b, (5, 5)).T * t, xp.einsum("ij,ij", a, b)),
    "sorts": lambda a, b, t: (xp.sort(a * t), xp.cumsum(b), xp.median(a)),
    "transforms": lambda a, b, t: xp.fft.irfft2(xp.fft.rfft2(a) * t),
    "linear algebra": lambda a, b, t: (xp.linalg.solve(a + 8 * xp.eye(8), b), xp.linalg.eigh(a + a.T)[0]),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_one_recording_serves_all_data_and_floats(name):
    compare(FUNCTIONS[name], two_and_a_float)


def test_the_hosts_libraries_are_replayed(fast_device):
    with fast_device:
        compare(
            lambda a: xp.linalg.inv(a @ a.T + xp.eye(300)) @ a,
            lambda turn: [xp.asarray(data(turn, 300, 300))],
        )


def test_a_moving_window_needs_no_new_recording():
    def step(rows, below, weights):
        rows[1:] *= 2
        below += rows[0]
        return rows.T[::2].sum(axis=1), rows[1], rows @ weights

    def windows(turn):
        whole = xp.asarray(data(turn, 16, 8))
        bases.append(whole)
        return whole[1 + 2 * turn : 5 + 2 * turn], whole[5 + 2 * turn], xp.asarray(data(0, 8, 8))

    bases = []
    compare(step, windows, turns=4)
    for ours, theirs in zip(bases[::2], bases[1::2], strict=True):
        assert_array_equal(ours, theirs)


def test_shapes_dtypes_layouts_and_overlaps_have_their_own_recordings():
    def arguments(turn):
        a, b = xp.asarray(data(turn, 4, 4)), xp.asarray(data(turn + 1, 4, 4))
        return [
            (a, b),
            (a, a),
            (a, a.T),
            (a[1:], a[:-1]),
            (a[:-1], a[1:]),
            (a.astype(np.int32), 2),
            (a, b[0]),
        ][turn % 7]

    def step(a, b):
        a += b
        return a * b

    compare(step, arguments, turns=14, recordings=7)


def test_pending_readers_keep_their_values():
    step = cl.record(lambda a: a.__iadd__(1))
    a, seen = xp.zeros(4), []
    for _ in range(4):
        seen.append(a * 2)
        assert step(a) is a
    assert [float(each[0]) for each in seen] == [0, 2, 4, 6]


def test_an_array_that_the_function_reaches_by_itself_is_not_taken_for_its_argument():
    start = xp.ones(4)
    reach = itertools.repeat(start).__next__
    step, u = cl.record(lambda u: u + reach()), start
    for _ in range(4):
        u = step(u)
    start[...] = 10
    assert_array_equal(step(u), [15] * 4)


def test_a_state_in_a_dict_moves_on():
    def step(state):
        state["u"] = state["u"] * state["t"]
        state["t"] += 1

    recorded, runs = counted(step)
    state = {"u": xp.ones(3), "t": 1.0}
    for _ in range(5):
        recorded(state)
    assert (float(state["u"][0]), state["t"], len(runs)) == (120, 6, 1)


def test_draws_advance_and_follow_a_new_seed():
    rng = xp.random.default_rng(1)

    def step(a, scale):
        return a + rng.normal(0, scale, 4) + xp.random.rand(4), xp.random.default_rng(5).integers(0, 99, 4)

    recorded, runs = counted(step)
    results = []
    for function in (recorded, step):
        for seed in (3, 4):
            xp.random.seed(seed)
            rng._restart(seed)
            results += [np.asarray(each) for turn in range(2) for each in function(xp.zeros(4), 1.0 + turn)]
    assert_array_equal(results[:8], results[8:])
    assert len({each.tobytes() for each in results[:8:2]}) == 4
    assert len(runs) == 1


def test_checks_on_the_device_still_raise():
    take = cl.record(lambda a, indices: a[indices])
    take(xp.ones(4), xp.asarray([1]))
    with pytest.raises(IndexError, match="index 7"):
        take(xp.ones(4), xp.asarray([7]))


KEPT = {}


@pytest.mark.parametrize(
    "function",
    [
        lambda a: a if a.sum() > 0 else -a,
        lambda a: a[a > 0],
        lambda a: float(a[0]),
        lambda a: xp.unique(a),
        lambda a: KEPT.update(last=a * 2),
    ],
)
def test_what_cannot_be_replayed_raises_and_holds_no_memory(context, function):
    a = xp.asarray(data(0, 8))
    before = xp.pool_stats().in_use
    with pytest.raises(RecordError, match=f"line {function.__code__.co_firstlineno}\n +lambda a"):
        cl.record(function)(a)
    KEPT.clear()
    assert xp.pool_stats().in_use == before


def test_a_long_function_needs_no_more_memory_than_the_plain_one(context):
    def step(a):
        for _ in range(30):
            a = xp.cumsum(a) / 1000
        return a

    a, recorded = xp.ones(4096, np.float32), cl.record(step)
    expected = np.asarray(step(a))
    peak = xp.pool_stats().peak
    for _ in range(3):
        assert_allclose(recorded(a), expected)
    assert xp.pool_stats().peak <= peak


STATEMENTS = [
    "{0} = {1} * t + {2}",
    "{0} = xp.roll({1}, 1, axis=0) - {2} * (t - 1)",
    "{0} = {1}.T",
    "{0} = {1}[::-1]",
    "{0} = {1} / {2}.max()",
    "{0} += {1}",
    "{0}[1:] = {1}[:-1]",
    "{0}[...] = {1}.T * t",
    "{0}[2] = t",
    "{0} = xp.cumsum({1}, axis=1) / 4",
    "PROGRAM.axpy.over(16)({0}, {1}.copy(), t)",
    "t = t / 2 if t > 1 else t + 1",
]


@pytest.mark.sample(12)
@pytest.mark.parametrize("seed", range(200))
def test_random_programs(seed):
    choose = random.Random(seed)
    lines = [choose.choice(STATEMENTS).format(*choose.choices("abc", k=3)) for _ in range(6)]
    names = {"xp": xp, "PROGRAM": PROGRAM}
    exec(
        "def step(a, b, c, t):\n" + "".join(f"    {line}\n" for line in lines) + "    return a, b, c * 1",
        names,
    )
    plans = [
        (choose.choices(range(4), k=3), choose.choice([0.25, 0.5, 1.5]), choose.randrange(3))
        for _ in range(2)
    ]
    outcomes = []
    for step in (cl.record(names["step"]), names["step"]):
        arrays, seen = [xp.asarray(data(number, 4, 4)) for number in range(4)], []
        for turn in range(8):
            picks, t, kept = plans[turn % 2]
            results = step(*(arrays[each] for each in picks), t + turn / 64)
            seen += [*results, arrays[0] + 1]
            arrays[turn % 4] = results[kept].copy() if turn % 3 else results[2]
        outcomes.append([np.asarray(each) for each in (*seen, *arrays)])
    assert_array_equal(*outcomes, err_msg="\n".join(lines))


@cl.kernel
def scale_and_total(out, x, factor):
    total = 0.0
    for i, j in cl.grid(*out.shape):
        out[i, j] = factor * x[j, i]
        total = max(total, out[i, j])
    return total


def test_kernels_in_python_are_replayed():
    compare(lambda a, b, t: scale_and_total(a, b + 1, t) * a, two_and_a_float)


@cl.kernel
def take(out, x, indices):
    for i in cl.grid(len(out)):
        out[i] = x[indices[i]]


def test_a_replayed_kernel_still_reports_its_errors():
    recorded, out = cl.record(take), xp.zeros(2, np.float32)
    recorded(out, xp.ones(2, np.float32), xp.asarray([0, 1]))
    assert out.tolist() == [1, 1]
    recorded(out, xp.ones(2, np.float32), xp.asarray([0, 99]))
    with pytest.raises(IndexError, match="99"):
        out.tolist()
