import inspect
import sys

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from claret.array._codegen import _programs
from tests.array.comparing import agree, launches, random, same


def chain(m, a, b, keep=lambda x: x):
    return keep(keep(keep(m.sqrt(keep(keep(a * a) + keep(b * b)))) * 0.5) + keep(m.exp(keep(-a))))


def stored(x):
    xp.evaluate(x)
    return x


@pytest.fixture
def kernels(monkeypatch, fast_device):
    """The distinct kernels that are asked for, in a context that remembers none."""
    if fast_device.platform._driver == "rusticl":
        pytest.skip("each kernel is written twice, since its build allows smaller groups than the device")
    asked, find = set(), _programs.find
    monkeypatch.setattr(_programs, "find", lambda key, device: asked.add(key) or find(key, device))
    return asked


def test_the_chain_is_one_launch(device):
    a, b = np.random.default_rng(0).random((2, 1001), np.float32)
    x, y = xp.asarray(a), xp.asarray(b)
    with launches() as names:
        same(chain(xp, x, y), chain(np, a, b), tolerance=8)
    assert len(names) == 1


def test_fusion_does_not_change_a_bit(device):
    a, b = np.random.default_rng(0).standard_normal((2, 1001), np.float32)
    x, y = xp.asarray(a), xp.asarray(b)
    same(x * y + x, a * b + a)
    if device.platform._driver != "pocl":
        same(chain(xp, x, y), np.asarray(chain(xp, x, y, stored)))


def test_a_reduction_needs_no_large_temporary(context):
    a, b = np.random.default_rng(0).random((2, 1 << 20), np.float32)
    points, centres = a.reshape(-1, 16), b[:512].reshape(-1, 16)
    x, y, c = xp.asarray(a), xp.asarray(b), xp.asarray(centres)
    before = xp.pool_stats().peak
    same(chain(xp, x, y).sum(), chain(np, a, b).sum(), tolerance=8)
    same(chain(xp, x, y).var(), chain(np, a, b).var(), tolerance=40)
    assert xp.pool_stats().peak - before < a.nbytes // 16
    distances = ((x.reshape(-1, 1, 16) - c) ** 2).sum(-1)
    assert xp.pool_stats().peak - before < 1.1 * distances.nbytes
    same(distances[:99], ((points[:99, None] - centres) ** 2).sum(-1), tolerance=8)


def affine(x, y, a):
    return x * a + y, y


def rotation(x, y, a):
    return x * a - y * 0.125, x * 0.125 + y * a


def squaring(x, y, a):
    return x * x * 0.0625 - abs(y) * 0.25 + a, y


@pytest.mark.parametrize(("body", "rounds"), [(affine, 10_000), (rotation, 2000), (squaring, 2000)])
def test_a_long_loop_takes_a_handful_of_kernels_and_flat_memory(context, kernels, body, rounds):
    hosts = [random((1000,)) / 9, random((1000,), seed=1) / 9]
    factor = np.full(1000, 0.99, np.float32)
    arrays, a = list(map(xp.asarray, hosts)), xp.asarray(factor)
    for number in range(rounds):
        hosts, arrays = body(*hosts, factor), body(*arrays, a)
        if number == 300:
            early = xp.pool_stats().peak
    same(arrays[0], hosts[0])
    assert len(kernels) <= (3 if body is affine else 8)
    assert xp.pool_stats().peak == early


def test_a_loop_that_only_looks_at_a_sum_does_not_grow(context, kernels):
    x = xp.asarray(np.ones(10, np.float32))
    for number in range(1, 60):
        x = x * 1 + 1
        assert float(x.sum()) == 10 * (number + 1)
    assert len(kernels) <= 2


def test_shapes_and_scalars_need_no_new_kernel(context, kernels):
    for size in (1, 7, 300, 70_001):
        agree(lambda m, x, size=size: x * size + 1, random((size,)))
    assert len(kernels) == 1
    for shape in ((2, 3), (4, 5, 6), (3, 2, 4, 2)):
        agree(lambda m, x: x.T * 2 + 1, random(shape))
    assert len(kernels) == 2


def test_pending_work_does_not_hoard_memory(context):
    piece = np.ones(1 << 21, np.float32)
    total = xp.zeros(piece.shape, dtype=xp.float32)
    for _ in range(60):
        total = total + xp.asarray(piece)
    assert xp.pool_stats().peak <= 20 * piece.nbytes
    same(total, piece * 60)
    del total
    few = xp.asarray(np.ones(40 << 20, np.float32))[:3] * 2
    assert xp.pool_stats().in_use < 1000
    same(few, np.float32([2, 2, 2]))


@pytest.mark.parametrize(
    "sample",
    [
        lambda x: x[5],
        lambda x: x[::1000].copy(),
        lambda x: x[:3] * 2 - x[:3],
        lambda x: x[[1, 7]],
        lambda x: xp.take_along_axis(x, xp.arange(2)),
        lambda x: xp.searchsorted(x, 0.0) + x[0],
    ],
)
def test_a_history_of_samples_does_not_keep_every_state(context, sample):
    x, history = xp.zeros(1 << 20, dtype=xp.float32), []
    for _ in range(60):
        x = x + 1
        history.append(sample(x))
    assert xp.pool_stats().peak <= 20 * x.nbytes
    assert [float(each.max()) for each in history] == list(range(1, 61))


def test_a_tree_with_more_arguments_than_the_device_takes_is_split(quick_device):
    def total(m, x):
        return sum(x[number].T for number in range(len(x)))

    agree(total, random((30, 2, 2, 2, 2, 2, 2)))
    agree(lambda m, x: total(m, x).sum(0), random((30, 2, 2, 2, 2, 2, 2)))


def test_a_write_evaluates_its_readers_whole_and_first(quick_device):
    a, b = random((9,)), random((9,), seed=1)
    x, y = xp.asarray(a), xp.asarray(b)
    pending = (x * x + y) * x
    with launches() as names:
        x[7:] = 0
    assert len(names) == 2
    same(pending, (a * a + b) * a)


@pytest.mark.parametrize(
    "statement", ["x += y * y", "x -= 0.5 * x", "x[...] = x.T * 2", "x[1:] = y[1:] * 2 + 1"]
)
def test_a_write_fuses_its_right_hand_side(quick_device, statement):
    hosts = {"x": random((5, 5)), "y": random((5, 5), seed=1)}
    arrays = {name: xp.asarray(host) for name, host in hosts.items()}
    with launches() as names:
        exec(statement, arrays)
    exec(statement, hosts)
    assert len(names) == 1
    same(arrays["x"], hosts["x"])


@pytest.mark.parametrize(
    "statement", ["x += x.T", "x[1:] += x[:-1]", "x[::-1] = x", "x[:, 0] = x[0] * 2", "x -= x[2]"]
)
def test_overlapping_writes(quick_device, small_tiles, statement):
    def run(m, x):
        exec(statement, {"x": x})
        return x

    agree(run, random((20, 20)))


def test_a_stencil_in_place_is_one_kernel(quick_device):
    def diffuse(m, x):
        x[1:-1] += 0.25 * (x[2:] - 2 * x[1:-1] + x[:-2])
        return x

    with launches() as names:
        agree(diffuse, random((20,)))
    assert len(names) == 1


def test_a_right_hand_side_that_is_kept_has_its_old_value(quick_device):
    def run(m, x):
        row, doubled = x[1], x * 2
        later = doubled + 1
        x += doubled
        return x, row, doubled, later

    agree(run, random((3, 3)))


def test_host_operands_are_copied_at_the_call(quick_device):
    host = np.ones(4, np.float32)
    pending = xp.asarray(host) + host
    host[:] = 9
    same(pending, np.full(4, 2, np.float32))


def test_m_plus_its_transpose(device):
    agree(lambda m, x: x + x.T, random((33, 33)))


def test_evaluate_takes_only_arrays(quick_device):
    with pytest.raises(TypeError, match="not list"):
        xp.evaluate([xp.ones(2)])


def pairs(x):
    return x[:, None, :3] - x[None, :, :3]


ONE_KERNEL = [
    "(x * 2)[1:, ::-1].T + y[:-1].T",
    "(x + y).reshape(-1, 10)[::2] * 3",
    "m.roll(x * y, 1, 0) + m.roll(x * y, -1, 1) - 4 * x",
    "m.pad(x + 1, 1)[2:, 1:-1] + m.pad(x + 1, 1, mode='edge')[1:-1, :-2]",
    "m.concat([x * 2, y - 1]) + m.stack([x, y * y]).reshape(-1, 40)",
    "(x * y)[[3, 0, 3, -1]] + 1",
    "m.sqrt((x * x).sum(1)) + 1",
    "x.mean(1) + x.var(1)",
    "(x * y).sum() / m.sqrt((x * x).sum() * (y * y).sum())",
    "(w := m.exp(x - x.max(1, keepdims=True))) / w.sum(1, keepdims=True)",
    "(x - x.mean(1, keepdims=True)) / m.sqrt(x.var(1, keepdims=True) + 1)",
    "(pairs(x) ** 2).sum(-1).max(1)",
    "((d := pairs(x)) * (((d**2).sum(-1) + 1) ** -1.5)[..., None]).sum(1)",
    "(s := m.exp(x / 9)) + y, s * y, s.sum(1)",
]


@pytest.mark.parametrize("expression", ONE_KERNEL)
def test_what_runs_as_one_kernel(fast_device, expression):
    hosts = {"x": random((30, 40)), "y": random((30, 40), seed=1)}
    arrays = {name: xp.asarray(host) for name, host in hosts.items()}
    with launches() as names:
        results = eval(f"[{expression}]", {"m": xp, "pairs": pairs, **arrays})
        xp.evaluate(*results)
    assert len(names) == 1
    for ours, theirs in zip(
        results, eval(f"[{expression}]", {"m": np, "pairs": pairs, **hosts}), strict=True
    ):
        np.testing.assert_allclose(np.asarray(ours), theirs, rtol=1e-5, atol=1e-6)


def test_reductions_that_a_later_one_links_share_a_pass(fast_device):
    def cosine(m, a, b):
        return m.sqrt((a * a).sum() * (b * b).sum()) - (a * b).sum()

    a, b = random((1000,)), random((1000,), seed=1)
    with launches() as names:
        agree(cosine, a, b, tolerance=40)
    assert len(names) == 1


def test_a_long_loop_is_cut_between_its_rounds(context, kernels):
    def around(m, x):
        return m.roll(x, 1, 0) + m.roll(x, -1, 0) + m.roll(x, 1, 1) + m.roll(x, -1, 1) - 4 * x

    def coupled(m, u, v):
        for _ in range(10):
            both = u * v * v
            u, v = u + 0.1 * around(m, u) - both + 0.1 * (1 - u), v + 0.1 * around(m, v) + both - 0.1 * v
        return u, v

    hosts = np.random.default_rng(0).random((2, 9, 20), np.float32)
    ours = coupled(xp, *map(xp.asarray, hosts))
    xp.evaluate(*ours)
    for result, expected in zip(ours, coupled(np, *hosts), strict=True):
        same(result, expected, tolerance=8)
    assert len(kernels) == 1


def test_a_stencil_on_converted_cells_has_one_kernel_for_its_rounds(context, kernels):
    def cells(m, alive):
        for _ in range(5):
            near = sum(m.roll(alive, step) for step in (-3, -2, -1, 1, 2, 3))
            alive = ((near == 3) | ((near == 2) & (alive == 1))).astype(m.uint8)
        return alive

    agree(cells, (random((500,)) > 0).astype(np.uint8))
    assert len(kernels) == 1


def test_a_loop_with_a_branch_stops_building(context, kernels, monkeypatch):
    # How many kernels a build has depends on how many arguments the device allows.
    builds, add = [], _programs.add
    monkeypatch.setattr(_programs, "add", lambda *arguments: builds.append(None) or add(*arguments))
    host, rng, counts = np.ones(8, np.float32), np.random.default_rng(0), []
    x = xp.asarray(host)
    for rounds in (1000, 9000):
        for halves in rng.random(rounds) < 0.5:
            host, x = (each * 0.5 if halves else each + 1 for each in (host, x))
        same(x, host)
        counts.append(len(kernels))
    assert len(builds) <= 6
    assert counts[0] == counts[1]


def test_kernels_that_are_no_longer_used_are_dropped(quick_device, monkeypatch):
    monkeypatch.setattr(_programs, "_GENERATION", 3)
    x = xp.ones(4, dtype=xp.float32)
    for number in range(12):
        assert xp.elementwise("x", f"x + {number}")(x).tolist() == [number + 1] * 4
    assert len(_programs._recent) + len(_programs._older) <= 6


def test_masks_do_not_keep_their_inputs_alive(context):
    x, history = xp.zeros(1 << 20, dtype=xp.float32), []
    for _ in range(40):
        x = x + 1
        xp.evaluate(x)
        history.append(x > 20)
    assert xp.pool_stats().peak <= 40 * x.size + 4 * x.nbytes
    assert [bool(mask.all()) for mask in history] == [False] * 20 + [True] * 20


@pytest.mark.parametrize("shape", [(7, 300), (300, 9), (40, 3, 70)])
@pytest.mark.parametrize("axis", [0, -1])
def test_a_costly_value_serves_several_passes(quick_device, shape, axis):
    def program(np, x):
        weights = np.exp(x - x.max(axis, keepdims=True))
        shares = weights / weights.sum(axis, keepdims=True)
        return (
            shares,
            (np.flip(weights, axis) * shares).sum(axis),
            weights - (shares * x).sum(axis, keepdims=True),
        )

    host = np.random.default_rng(0).random(shape, np.float32)
    for count in (1, 3):
        results = program(xp, xp.asarray(host))[:count]
        xp.evaluate(*results)
        for ours, theirs in zip(results, program(np, host), strict=False):
            np.testing.assert_allclose(np.asarray(ours), theirs, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("shape", [(4, 3, 4, 20), (3, 2, 3, 3, 2), (30, 3, 3, 3, 4, 2)])
def test_a_roll_along_many_short_axes_fits_the_fewest_arguments(quick_device, small_tiles, shape):
    def run(m, x):
        rolled = m.roll(x, (1, -2, 3, 1, 1, 1)[: x.ndim], tuple(range(x.ndim))) - x
        return rolled * 2, rolled.sum((1, 2)), rolled.max(-1)

    agree(run, random(shape))


def test_a_long_chain_needs_little_of_pythons_stack(quick_device):
    def chain(m, x):
        y = x[::-1]
        for number in range(60):
            x = m.concatenate([x[:20], y[20:]]) if number % 25 == 15 else abs(-x) ^ y
        return x

    def deep_in_the_stack(calls):
        return deep_in_the_stack(calls - 1) if calls else agree(chain, random((50,)).astype(np.int32))

    deep_in_the_stack(sys.getrecursionlimit() - len(inspect.stack(0)) - 250)


def test_a_stack_of_rolls_is_not_stored_for_two_kernels(fast_device):
    def streamed(m, f):
        f = m.stack([m.roll(f[k], k - 4) for k in range(9)])
        return f / f.sum()

    host = random((9, 1 << 15)) + 20
    f = xp.asarray(host)
    with cl.profile() as profile:
        result = streamed(xp, f)
        xp.evaluate(result)
    assert [record.name for record in profile.records if record.kind == "kernel"][-1] == "xp_divide_join_roll"
    same(result, streamed(np, host), tolerance=64)


@pytest.mark.parametrize(
    "step",
    [
        lambda m, x: m.roll(x, 2, 1),
        lambda m, x: m.roll(x, (1, -3), (0, 1)),
        lambda m, x: m.pad(x, 1, mode="edge")[1:-1, 2:],
        lambda m, x: m.pad(x, 1, mode="reflect")[2:, :-2],
        lambda m, x: m.concatenate([x, m.ones((1, 50), x.dtype)]),
    ],
    ids=["roll", "roll of two axes", "edge", "reflect", "concatenate"],
)
def test_a_loop_that_only_moves_elements(context, kernels, step):
    def moved(m, x):
        for _ in range(400):
            x = step(m, x)
        return x

    agree(moved, np.arange(3000, dtype=np.int32).reshape(60, 50))
    assert len(kernels) <= 12
