"""`cl.record` over kernels, buffers and images, without arrays."""

import dataclasses
import gc
import math
import pickle
import subprocess
import sys
import threading
import time
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import claret as cl
from claret.errors import PerformanceWarning, RecordError
from claret.runtime.recording import _tape
from claret.runtime.recording._recorded import MOST_RECORDINGS
from tests.support import need

PROGRAM = cl.Program("""
kernel void axpy(global float *y, global const float *x, float a) { y[get_global_id(0)] += a * x[get_global_id(0)]; }
kernel void scale(global float *y, float2 ab) { y[get_global_id(0)] = y[get_global_id(0)] * ab.x + ab.y; }
""")
IMAGES = cl.Program(
    """
kernel void twice(write_only image2d_t out, read_only image2d_t in) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, 2 * read_imagef(in, CLK_FILTER_NEAREST | CLK_ADDRESS_NONE, at));
}""".replace("kernel void", "constant sampler_t near = CLK_FILTER_NEAREST;\nkernel void").replace(
        "CLK_FILTER_NEAREST | CLK_ADDRESS_NONE", "near"
    )
)
X = np.arange(256, dtype=np.float32)


def axpy(y, x, a):
    PROGRAM.axpy.over(y.size)(y, x, a)


recorded_axpy = cl.record(axpy)


def counted(function):
    """The recorded function, and a list that grows whenever its Python runs."""
    runs = []

    def plain(*arguments, **keywords):
        runs.append(1)
        return function(*arguments, **keywords)

    return cl.record(plain), runs


def test_launches_fills_and_copies_are_replayed_with_new_buffers_and_floats(device):
    def step(y, x, a):
        scratch, out = cl.Buffer.empty(y.shape, y.dtype), cl.Buffer.empty(y.shape, y.dtype)
        scratch.fill(a * 2)
        axpy(scratch, x, -a)
        PROGRAM.scale.over(y.size)(y, (a, 1))
        axpy(y, scratch, 1.0)
        out.copy_from(y)
        return out

    recorded, runs = counted(step)
    ours, theirs, results = cl.Buffer(X), cl.Buffer(X), []
    for a in (0.5, 1.5, -2.0, 0.25):
        x = cl.Buffer(X * a)
        results.append((recorded(ours, x, a), step(theirs, x, a)))
    assert len(runs) == 1
    for one, other in (*results, (ours, theirs)):
        assert_array_equal(one.read(), other.read())


def test_a_program_with_only_buffers_does_not_import_arrays():
    code = "import sys, claret as cl; cl.record(lambda b: b.fill(1) and None)(cl.Buffer([0]))"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'claret.array' not in sys.modules"], check=True)


def test_slices_and_views_follow_their_argument(fast_device):
    def step(y):
        axpy(y[128:], y[:128], 1.0)
        y.view(np.int32)[:128].fill(0)
        return cl.Buffer(X)[128:]

    recorded, runs = counted(step)
    results = []
    for scale in (1, 2, 3):
        results.append(recorded(y := cl.Buffer(X * scale)))
        assert_array_equal(y.read(), np.r_[np.zeros(128), (X[128:] + X[:128]) * scale])
        results[-1].fill(scale)
    assert [each.read()[0] for each in results] == [1, 2, 3]
    assert len(runs) == 1


def test_images(fast_device):
    need(fast_device.image_support, "no images")

    def step(image, level):
        out = cl.Image.empty(image.shape, image.dtype)
        IMAGES.twice.over(image.size)(out, image)
        image.fill(level)
        return out

    recorded, runs = counted(step)
    image = cl.Image(np.ones((4, 8, 4), np.float32))
    results = [recorded(image, level) for level in (2.0, 3.0, 4.0)]
    assert [set(each.read().flat) for each in results] == [{2}, {4}, {6}]
    assert len(runs) == 1


def test_the_same_buffer_twice_is_another_pattern(fast_device):
    a, b = cl.Buffer(X), cl.Buffer(X)
    recorded, runs = counted(axpy)
    for y, x in ((a, a), (a, b), (b, b), (b, a)):
        recorded(y, x, 1.0)
    assert_array_equal(b.read(), 5 * X)
    assert len(runs) == 2


def test_a_numpy_array_is_sent_afresh(fast_device):
    table, y = X.copy(), cl.Buffer(0 * X)

    def step(given):
        axpy(y, table, 1.0)
        axpy(y, np.sqrt(given[::-1]) * 2, 1.0)

    recorded, runs = counted(step)
    expected = 0 * X
    for scale in (1, 4, 9):
        table += 1
        recorded(X * scale)
        expected += table + np.sqrt(X[::-1] * scale) * 2
    assert_allclose(y.read(), expected, rtol=1e-6)
    assert len(runs) == 1


def test_a_numpy_array_that_the_function_writes_changes_at_every_call(fast_device):
    y, host = cl.Buffer(0 * X), 0 * X

    @cl.record
    def step(host):
        host += 1
        axpy(y, host, 1.0)

    for _ in range(3):
        step(host)
    assert (host[0], y.read()[0]) == (3, 6)


def test_draws_on_the_host_are_never_repeated(fast_device):
    rng = np.random.default_rng(0)
    for draw in (lambda: rng.random(4), lambda: np.random.rand(4)):
        recorded = cl.record(lambda draw=draw: cl.Buffer(draw().astype(np.float32)))
        assert len({recorded().read()[0] for _ in range(3)}) == 3


@pytest.mark.parametrize(
    ("compute", "recordings"),
    [
        (lambda t: -(t**2) / 3 + abs(1 - t) % 2, 1),
        (lambda t: np.sin(t) * np.float32(2), 1),
        (lambda t: 1.0 if t > 1 else t, 2),
        (lambda t: max(t, 1.0), 2),
        (lambda t: float(int(t)), 3),
        (math.sin, 4),
        (np.float32, 4),
        (lambda t: float(f"{t:.2f}"), 4),
    ],
)
def test_a_float_ties_a_recording_only_as_far_as_it_is_looked_at(fast_device, compute, recordings):
    x, y = cl.Buffer(X + 1), cl.Buffer(X)

    def step(t):
        y.fill(0)
        axpy(y, x, compute(t))
        return compute(t)

    recorded, runs = counted(step)
    for t in (0.25, 0.5, 1.5, 2.5) * 2:
        result = recorded(t)
        assert (type(result), result) == (type(compute(t)), compute(t))
        assert y.read()[0] == np.float32(result)
    assert len(runs) == recordings


def test_a_bad_float_raises_as_it_would_have(fast_device):
    y = cl.Buffer(X)
    recorded = cl.record(lambda a: axpy(y, y, 1 / a))
    recorded(1.0)
    with pytest.raises(ZeroDivisionError):
        recorded(0.0)
    with pytest.raises(OverflowError):
        recorded(1e-300)
    assert_array_equal(y.read(), 2 * X)


RATE, SETTINGS = 1.0, {"sign": 1}


def rate():
    return RATE * SETTINGS["sign"]


def test_globals_of_the_function_and_of_its_helpers_are_looked_at(fast_device, monkeypatch):
    y, x = cl.Buffer(0 * X), cl.Buffer(X)
    recorded, runs = counted(lambda: axpy(y, x, rate()))
    recorded()
    monkeypatch.setitem(globals(), "RATE", 10.0)
    x = cl.Buffer(2 * X)
    recorded()
    assert len(runs) == 1
    monkeypatch.setitem(SETTINGS, "sign", -3)
    recorded()
    monkeypatch.setitem(globals(), "rate", lambda: 100.0)
    recorded()
    assert_array_equal(y.read(), (1 + 20 - 60 + 200) * X)
    assert type(RATE) is float


def test_a_method_sees_and_changes_its_attributes(fast_device):
    class Simulation:
        def __init__(self):
            self.new, self.old, self.time, self.dt, self.runs = cl.Buffer(X), cl.Buffer(X), 0.0, 0.5, 0

        def step(self):
            self.runs += 1
            axpy(self.new, self.old, self.time)
            self.new, self.old = self.old, self.new
            self.time += self.dt

    ours, theirs = Simulation(), Simulation()
    step = cl.record(ours.step)
    for turn in range(6):
        ours.dt = theirs.dt = 0.25 * turn
        step(), theirs.step()
    assert_array_equal(ours.old.read(), theirs.old.read())
    assert (type(ours.time), ours.time, ours.runs) == (float, theirs.time, 1)


@dataclasses.dataclass
class State:
    y: cl.Buffer
    time: float
    log: list


def test_containers_change_as_they_would_have(fast_device):
    def step(state, *, options):
        axpy(state.y, state.y, options["a"])
        state.time += options["a"]
        state.log[0] = (state.time, "now")
        return {"state": state, "copy": dataclasses.replace(state, time=0.0), "list": [options["a"], None]}

    recorded, runs = counted(step)
    state = State(y := cl.Buffer(X), 0.0, [(0.0, "now")])
    for a in (1.0, 2.0, 3.0):
        result = recorded(state, options={"a": a})
    assert result == {"state": state, "copy": State(y, 0.0, [(6.0, "now")]), "list": [3.0, None]}
    assert result["state"] is state
    assert result["copy"].log is state.log
    assert (type(state.time), len(runs)) == (float, 1)
    assert_array_equal(y.read(), 24 * X)


@pytest.mark.parametrize("function", [lambda: cl.record(lambda x: None)({1}), cl.record(lambda: [object()])])
def test_other_types_are_refused(function):
    with pytest.raises(TypeError, match=r"dataclasses of them, but not (set|object)"):
        function()


KEPT = []


def swallows(y):
    try:
        y.read()
    except Exception:
        return


@pytest.mark.parametrize(
    ("function", "line", "cure"),
    [
        (lambda y: y.read(), "y.read()", "Return the array"),
        (lambda y: y.map().__enter__(), "y.map()", "Return the array"),
        (lambda y: y.int_ptr, "y.int_ptr", "outside"),
        (lambda y: axpy(X.copy(), y, 1.0), "PROGRAM.axpy.over", "declare the pointer const"),
        (lambda y: KEPT.append(cl.Buffer(X)), "KEPT.append", "Return it"),
        (swallows, "y.read()", "Return the array"),
    ],
)
def test_what_cannot_be_replayed_names_its_line_and_the_cure(fast_device, function, line, cure):
    y, recorded = cl.Buffer(X), cl.record(function)
    for _ in range(2):
        with pytest.raises(RecordError) as caught:
            recorded(y)
        assert all(part in str(caught.value) for part in (__file__, line, cure))
    KEPT.clear()
    assert_array_equal(y.read(), X)


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_an_exception_leaves_everything_as_it_was(fast_device, error):
    state = {"y": (y := cl.Buffer(X)), "a": 1.0}

    @cl.record
    def step(fails):
        axpy(state["y"], state["y"], state["a"])
        if fails:
            raise error

    for _ in range(2):
        with pytest.raises(error):
            step(True)
        step(False)
    assert state["y"] is y
    assert type(state["a"]) is float
    assert_array_equal(y.read(), 16 * X)


def test_recordings_are_bounded_and_warn_once(fast_device):
    y = cl.Buffer(0 * X)
    recorded = cl.record(lambda count: axpy(y, X, count))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for count in range(80):
            recorded(count)
    assert [(each.category, each.filename) for each in caught] == [(PerformanceWarning, __file__)]
    assert len(recorded._tapes) == MOST_RECORDINGS
    assert y.read()[1] == sum(range(80))


def test_the_plain_function_runs_when_commands_are_synchronous(fast_device, monkeypatch):
    monkeypatch.setenv("CLARET_SYNC", "1")
    recorded, runs = counted(lambda y: y.read()[1])
    assert [recorded(cl.Buffer(X)) for _ in range(3)] == runs == [1, 1, 1]


def test_recorded_functions_call_each_other_and_show_in_a_profile(fast_device):
    outer, runs = counted(lambda y, a: [recorded_axpy(y, y, a + k) for k in range(2)] and None)
    y = cl.Buffer(X)
    recorded_axpy(y, y, 1.0)
    outer(y, 1.0)
    with cl.profile() as profile:
        outer(y, 2.0)
    assert [record.name for record in profile.records] == ["axpy", "axpy"]
    assert_array_equal(y.read(), 2 * 6 * 12 * X)
    assert len(runs) == 1


@pytest.mark.parametrize("own_queues", [False, True])
def test_threads_and_queues(device, own_queues):
    @cl.record
    def step(y, x, a):
        scratch = cl.Buffer.empty(y.shape, y.dtype)
        scratch.copy_from(x)
        axpy(y, scratch, a)

    start = threading.Barrier(4)

    def work(number):
        with cl.Queue(device) if own_queues else device:
            y, x = cl.Buffer(0 * X), cl.Buffer(X * number)
            start.wait()
            for _ in range(25):
                step(y, x, float(number))
            return y.read()[1]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [0, 25, 100, 225]


def test_threads_that_replay_first_at_once_compile_once(fast_device, monkeypatch):
    """Each compilation has its own scratch buffers, and one lock has to cover all replays."""

    @cl.record
    def step(y, x):
        scratch = cl.Buffer.empty(y.shape, y.dtype)
        scratch.copy_from(x)
        axpy(y, scratch, 1.0)

    compilations, with_bursts = [], _tape._with_bursts

    def slowly(*arguments):
        compilations.append(1)
        time.sleep(0.1)
        return with_bursts(*arguments)

    def work(number):
        with fast_device:
            y = cl.Buffer(0 * X)
            step(y, cl.Buffer(X * number))
            return y.read()[1]

    monkeypatch.setattr(_tape, "_with_bursts", slowly)
    with ThreadPoolExecutor(4) as pool:
        assert pool.submit(work, 1).result() == 1
        assert list(pool.map(work, range(4))) == [0, 1, 2, 3]
    assert len(compilations) == 1


def test_an_out_of_order_queue_keeps_the_order(fast_device):
    need(
        fast_device.queue_properties & cl.QueueProperties.OUT_OF_ORDER_EXEC_MODE_ENABLE, "queues are in order"
    )
    queue, y = cl.Queue(fast_device, out_of_order=True), cl.Buffer(np.zeros(1 << 16, np.float32))

    @cl.record
    def step(a):
        event = y.fill(a, queue=queue)
        for _ in range(8):
            event = PROGRAM.axpy.over(y.size, queue=queue, after=event)(y, y, 1.0)

    for a in (1.0, 2.0, 3.0):
        step(a)
        queue.finish()
        assert set(y.read()) == {256 * a}


def test_memory_stays_flat_and_is_freed_with_the_function(context):
    def step(y, a):
        scratch = cl.Buffer.empty(1 << 16, np.float32)
        PROGRAM.scale.over(1)(scratch, (0, a))
        axpy(y, scratch, a)

    y, recorded = cl.Buffer(X[:1]), cl.record(step)
    before = context._tally.held
    tracemalloc.start()
    try:
        sizes = []
        for _ in range(3):
            for turn in range(1500):
                recorded(y, float(turn))
            context.queue.finish()
            sizes.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert sizes[2] - sizes[1] < 10_000
    if context._quirks.freeing_waits_for_the_device:
        return  # Its buffers are freed later.
    assert context._tally.held == before + (4 << 16)
    gc.disable()
    try:
        del recorded
        assert context._tally.held == before
    finally:
        gc.enable()


@cl.record
def by_name(y):
    axpy(y, y, 1.0)


def test_pickles(fast_device):
    assert pickle.loads(pickle.dumps(by_name)) is by_name
    y = cl.Buffer(X)
    pickle.loads(pickle.dumps(recorded_axpy))(y, y, 1.0)
    assert_array_equal(y.read(), 2 * X)
    assert recorded_axpy.__wrapped__ is axpy


@pytest.mark.parametrize("copies", [1, 64])
def test_launches_that_are_only_enqueued_see_new_arguments_and_other_queues(device, monkeypatch, copies):
    monkeypatch.setattr(_tape, "_MOST_KERNEL_COPIES", copies)

    @cl.record
    def step(y, x, a):
        for factor in 1, 2, -2:
            axpy(y, x, factor)
        axpy(y, x, a)

    ys, x, expected, other = [cl.Buffer(X), cl.Buffer(X)], cl.Buffer(X), [X.copy(), X.copy()], cl.Queue()
    for turn in range(60):
        which, a, scale = turn // 7 % 2, (1.0, 3.0)[turn // 11 % 2], 1 + turn // 13
        if turn % 13 == 0:
            x.write(X * scale, queue=other)
        if turn % 17 == 0:
            axpy(ys[0], x, 5)
            expected[0] += 5 * scale * X
        step(ys[which], x, a)
        expected[which] += (1 + a) * scale * X
        if turn % 5 == 4:
            assert_array_equal(ys[which].read(queue=other), expected[which])
    x.release()
    with pytest.raises(cl.errors.ReleasedError):
        step(ys[0], x, a)
