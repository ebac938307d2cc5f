"""Every skeleton, on shapes that end part-way through a tile."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import claret as cl
import claret.array as xp
from claret.array._codegen import _loops, _programs, _shapes
from claret.array._engine._workspace import _forget_schedules
from claret.loader._quirks.running import RunningQuirks
from tests.array.comparing import agree, random, same, sampled, strided
from tests.support import need

_SIDES = st.sampled_from([1, 2, 3, 9, 17, 70, 131])
_SHAPES = st.lists(_SIDES, min_size=1, max_size=4).map(tuple).filter(lambda shape: np.prod(shape) < 1500)

_LARGE = {
    "flat": lambda m, x: m.sqrt(m.abs(x)) + x,
    "transposed": lambda m, x: x[:, :211] + x[:, :211].T,
    "broadcast": lambda m, x: m.sqrt(m.abs(x - x[:, :1] * x[0])),
    "short rows": lambda m, x: x.reshape(-1, 1, 3) - x[:2, :3],
    "sum": lambda m, x: x.sum(),
    "rows": lambda m, x: x.sum(1),
    "columns": lambda m, x: x.sum(0),
    "short sums": lambda m, x: x.reshape(-1, 3).sum(1),
    "few columns": lambda m, x: x.reshape(-1, 3).max(0),
    "two axes": lambda m, x: x[:, 1:].sum(),
    "argmin": lambda m, x: x.argmin(0),
}


@given(st.data())
def test_element_wise_walks(quick_device, small_tiles, data):
    shape = data.draw(_SHAPES)
    other = tuple(data.draw(st.sampled_from([1, length, length])) for length in shape)
    (a, x), (b, y), (c, z) = (data.draw(strided(each, np.float32)) for each in (shape, other, shape))
    same(x * y, a * b)
    same(xp.sqrt(x * x) + y, np.sqrt(a * a) + b, tolerance=40)
    z += x
    same(z, c + a)


@settings(max_examples=80)
@given(st.data())
def test_reduction_walks(quick_device, small_tiles, data):
    shape = data.draw(_SHAPES)
    axes = tuple(data.draw(st.sets(st.integers(0, len(shape) - 1))))
    (a, x), (b, y) = (data.draw(strided(each, np.float32)) for each in (shape, shape[-1:]))
    same((x * y).sum(axes), (a * b).sum(axes))
    last = a[tuple(-1 if axis in axes else slice(None) for axis in range(a.ndim))]
    same(xp.reduce(x, "b != 99 ? b : a", 99, axis=axes), last)


def test_large_arrays_in_the_devices_own_shape(device):
    host = random((211, 1203))
    for name in sampled(device, list(_LARGE)) if device.platform._driver in ("pocl", "oclgrind") else _LARGE:
        if device.platform._driver == "oclgrind":
            host = host[:, :213]
        agree(_LARGE[name], host, tolerance=0 if name not in ("flat", "broadcast") else 1e3)


@pytest.mark.parametrize("gpu_shaped", [False, True])
def test_large_arrays_in_either_shape(fast_device, monkeypatch, gpu_shaped):
    monkeypatch.setattr(_shapes, "forced", gpu_shaped)
    with cl.Context(fast_device):
        for name in ("transposed", "sum", "rows", "columns"):
            agree(_LARGE[name], random((211, 1203)))


def test_the_simulator_would_report_a_fault(simulator, monkeypatch, capfd):
    need(simulator, "Oclgrind is not installed")
    write = _programs.program_source
    monkeypatch.setattr(_shapes, "forced", True)
    monkeypatch.setattr(_programs, "_recent", {})
    monkeypatch.setattr(_programs, "_older", {})
    monkeypatch.setattr(
        _programs, "program_source", lambda *a: write(*a).replace("barrier(CLK_LOCAL_MEM_FENCE)", "")
    )
    float(xp.ones(100).sum())
    assert "data race" in capfd.readouterr().err


def test_more_than_two_to_the_31_elements(fast_device):
    if fast_device.platform._driver in ("oclgrind", "rusticl"):
        pytest.skip("too slow on a device in software")
    size = 2**31 + 70
    assert int(xp.max(xp.arange(size))) == size - 1


@pytest.mark.full
def test_more_than_two_to_the_31_elements_in_memory(fast_device):
    size = 2**31 + 70
    if fast_device.max_mem_alloc_size < size:
        pytest.skip("the device cannot allocate 2 GiB")
    x = xp.zeros(size, dtype=xp.int8)
    x[-3] = 5
    x[1:] += 1
    assert (int(x.sum()), int(x.argmax())) == (size + 4, size - 3)
    same(x[[-3, 0, -1]], np.int8([6, 0, 1]))
    del x
    xp.clear_pool()


@pytest.mark.parametrize("length", [33, 40, 64, 79])
@pytest.mark.parametrize(
    "function",
    [
        lambda m, x: (w := m.exp(x - x.max(1, keepdims=True))) / w.sum(1, keepdims=True),
        lambda m, x: (x - x.mean(1, keepdims=True)) / (x.std(1, keepdims=True) + 1) * x[0] + 99,
        lambda m, x: (r := m.roll(x, 3, 1) * x) - r.min(1, keepdims=True),
        lambda m, x: (x * x[::-1] - x.max(1, keepdims=True)).sum(1),
    ],
)
def test_rows_that_are_passed_over_again(quick_device, small_tiles, function, length):
    agree(function, random((17, length)), tolerance=40)


@pytest.mark.parametrize("shape", [(37, 16), (9, 129), (5, 1000), (3, 4096), (2, 4097), (3, 5, 70)])
def test_rows_that_stay_in_registers(fast_device, monkeypatch, shape):
    def normalised(m, x, gain):
        centred = x - x.mean(-1, keepdims=True)
        weights = m.exp(centred - centred.max(-1, keepdims=True))
        x += weights / weights.sum(-1, keepdims=True) * gain
        return x

    monkeypatch.setattr(_shapes, "forced", True)
    monkeypatch.setattr(_loops, "SMALL", 8)
    _forget_schedules()
    host, gain = random(shape), random(shape[-1:])
    found = normalised(xp, xp.asarray(host), xp.asarray(gain))
    np.testing.assert_allclose(np.asarray(found), normalised(np, host, gain), rtol=1e-5, atol=1e-5)
    _forget_schedules()


def test_a_stencil_prefetches_only_its_own_arrays(simulator, monkeypatch):
    def stencils(m, u):
        inner = u[1:, :, 2:] - u[:-1, :, :-2] + u[1:, ::-1, 1:-1]
        return m.roll(u, 1, 1) + m.pad(u, 1)[2:, 1:-1, :-2] + m.pad(inner, [(1, 0), (0, 0), (1, 1)])

    need(simulator, "Oclgrind is not installed")
    as_a_load = "#define prefetch(place, count) (void)*(volatile global const uchar *)(place)"
    monkeypatch.setattr(_programs, "_replacements", lambda device: [as_a_load])
    monkeypatch.setattr(_shapes, "forced", True)
    monkeypatch.setattr(_loops, "SMALL", 8)
    monkeypatch.setattr(_shapes, "_RESIDENT", 16)
    sources, add = [], _programs.add
    monkeypatch.setattr(
        _programs, "add", lambda source, *rest: (sources.append(source), add(source, *rest))[1]
    )
    for _ in ("backward", "forward"):
        agree(stencils, random((6, 11, 40)))
    assert any("prefetch((global" in source for source in sources)


@pytest.mark.parametrize("name", [*_LARGE, "normalised rows"])
def test_a_long_launch_gives_the_same_bits_in_either_direction(one_launch, monkeypatch, name):
    monkeypatch.setattr(_shapes, "_RESIDENT", 1)
    function = _LARGE.get(name, lambda m, x: x / (x * x).sum(1, keepdims=True))
    host = random((211, 309))
    x, results, turning = xp.asarray(host), set(), xp.zeros(1 << 16, xp.float32)
    for count in range(4):
        same(result := function(xp, x), function(np, host), tolerance=40)
        results.add(np.asarray(result).tobytes())
        for _ in range(count % 2):  # So that a result of two launches also starts both ways.
            turning += 1
    assert len(results) == 1
    same(turning, np.full(1 << 16, 2, np.float32))


@pytest.fixture
def one_launch(fast_device, context, monkeypatch):
    """Reductions that their last work-group finishes. On a CPU an atomic function is a fence for all cores."""
    if fast_device.platform._driver not in ("nvidia", "intel-cpu", "pocl"):
        pytest.skip("no fence is known for this driver")
    if fast_device.platform._driver != "nvidia":
        monkeypatch.setattr(_shapes, "running_quirks", lambda driver: RunningQuirks(takes_inline_ptx=True))
        monkeypatch.setattr(_programs, "_replacements", lambda device: ["#define CLARET_DEVICE_FENCE"])
        monkeypatch.setattr(_shapes, "forced", True)


@pytest.mark.parametrize(
    "function",
    [
        lambda m, x: x.sum(),
        lambda m, x: x.argmax(),
        lambda m, x: (x * 1j + x[::-1]).mean(),
        lambda m, x: (x * m.roll(x, 1, 0)).sum() / m.sqrt((x * x).sum()) + x.min(),
        lambda m, x: (x[:, 1:] > 0).sum(),
    ],
)
def test_a_whole_reduction_in_one_launch(one_launch, function):
    for rows in (40, 900, 333):
        agree(function, random((rows, 1203)), tolerance=40)
    x = xp.asarray(random((333, 1203)))
    with cl.profile() as profile:
        xp.evaluate(function(xp, x))
    assert sum(record.kind == "kernel" for record in profile.records) == 1


def test_one_launch_on_two_queues_and_replayed(one_launch, context):
    x, queues, totals = xp.ones(100_000), [cl.Queue(), context.queue], []
    for n in range(20):
        with queues[n % 2]:
            totals.append((x * n).sum())
            xp.evaluate(totals[-1])
    total = cl.record(lambda x: x.sum())
    totals += [total(x * n) for n in range(20, 24)]
    assert [float(each) for each in totals] == [n * 1e5 for n in range(24)]
