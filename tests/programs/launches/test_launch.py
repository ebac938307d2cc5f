import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import claret as cl
from claret import raw
from tests.scripted import ScriptedDriver

PROGRAM = cl.Program("""
kernel void add(global int *v, int amount) { v[get_global_id(0)] += amount; }
kernel void guarded(global int *v, int n) { if (get_global_id(0) < n) v[get_global_id(0)] = 1; }
kernel void shape(global int *out) {
    for (int d = 0; d < 3; d++) if (get_global_id(d) != get_global_offset(d)) return;
    for (int d = 0; d < 3; d++) {
        out[d] = get_global_size(d); out[3 + d] = get_local_size(d); out[6 + d] = get_global_offset(d);
    }
}
kernel __attribute__((reqd_work_group_size(4, 1, 1))) void fixed(global int *out) {
    out[get_global_id(0)] = get_local_size(0);
}
kernel void nothing(void) {}
""")


def launched(grid, **options):
    out = np.zeros((3, 3), np.int32)
    PROGRAM.shape.over(grid, **options)(out)
    return out.tolist()


def test_grid_local_and_offset_are_in_opencl_order(device):
    assert launched((8, 6, 2), local=(4, 3, 1)) == [[8, 6, 2], [4, 3, 1], [0, 0, 0]]
    assert launched([np.int64(8), 2], local=np.array([2, 2]), offset=(5, 1))[2] == [5, 1, 0]


def test_pad_rounds_the_grid_up(device):
    assert launched((10, 3), local=(4, 2), pad=True)[0] == [12, 4, 1]
    (size, _, _), (local, _, _), _ = launched(1009, pad=True)
    assert local >= 32
    assert size == -(-1009 // local) * local


def test_a_local_size_that_does_not_fit(device):
    values = cl.Buffer.empty(10, np.int32)
    PROGRAM.add.over(10)(values, 0)
    with pytest.raises(ValueError, match=r"\(4,\) does not divide the grid \(10,\).*pad=True"):
        PROGRAM.add.over(10, local=4)(values, 0)
    limit = PROGRAM.add.work_group_info().max_size
    with pytest.raises(ValueError, match=f"{2 * limit} work-items.*limit.* is {limit}"):
        PROGRAM.add.over((limit, 2), local=(limit, 2))(values, 0)
    with pytest.raises(ValueError, match="at least 1"):
        PROGRAM.add.over(10, local=0)(values, 0)


@pytest.mark.parametrize(
    ("grid", "options", "error"),
    [
        (4.0, {}, TypeError),
        (None, {}, TypeError),
        ("4", {}, TypeError),
        (-1, {}, ValueError),
        (2**64, {}, ValueError),
        ((), {}, ValueError),
        ((1, 1, 1, 1), {}, ValueError),
        (np.zeros(100), {}, ValueError),
        ((4, 4), {"local": 2}, ValueError),
        (4, {"offset": (1, 1)}, ValueError),
        (4, {"queue": "gpu"}, TypeError),
        (4, {"after": [None]}, TypeError),
    ],
)
def test_bad_geometry_is_refused_by_over(grid, options, error):
    with pytest.raises(error, match=r"grid|queue=|after="):
        PROGRAM["add"].over(grid, **options)


def test_a_required_size_is_honoured(device):
    out = np.zeros(8, np.int32)
    PROGRAM.fixed.over(8)(out)
    assert out.tolist() == [4] * 8
    assert PROGRAM.fixed.work_group_info().required_size == (4, 1, 1)
    with pytest.raises(ValueError, match="reqd_work_group_size"):
        PROGRAM.fixed.over(8, local=2)(out)


def test_no_elements(device):
    values = cl.Buffer(np.ones(4, np.int32))
    for argument in (np.zeros(0, np.int32), cl.Buffer.empty((0, 3), np.int32), values):
        for grid, options in ((0, {}), ((4, 0), {"local": (3, 3)}), (0, {"pad": True})):
            PROGRAM.add.over(grid, **options)(argument, 1).wait()
    assert values.read().tolist() == [1] * 4
    with pytest.raises(TypeError):
        PROGRAM.add.over(0)(values, 1.5)


def test_no_parameters(device):
    event = PROGRAM.nothing.over(1)()
    event.wait()
    assert event.status is cl.EventStatus.COMPLETE


def test_a_prime_grid_warns_once(fast_device):
    kernel = cl.Program(
        "kernel void k(global int *v, int n) { if (get_global_id(0) < n) v[get_global_id(0)] = 1; }"
    ).k
    values = cl.Buffer.empty(100_003, np.int32)
    kernel.over(100_003, pad=True)(values, 100_003)
    kernel.over(100_000)(values, 100_003)
    with pytest.warns(cl.errors.PerformanceWarning, match="pad=True") as caught:
        for size in (100_003, 99_991):
            kernel.over(size)(values, size)
    assert [warning.filename for warning in caught] == [__file__]


def test_a_new_buffer_at_an_old_address_is_still_set(device):
    for value in range(20):
        values = cl.Buffer(np.full(4, value, np.int32))
        PROGRAM.add.over(4)(values, 1)
        assert values.read().tolist() == [value + 1] * 4
        del values


def test_arguments_set_through_the_handle_do_not_linger(fast_device):
    kernel, values = (
        cl.Program("kernel void k(global int *v, int a) { v[0] += a; }").k,
        cl.Buffer(np.int32([0])),
    )
    kernel.over(1)(values, 1)
    raw.clSetKernelArg(kernel.int_ptr, 1, 4, np.int32([100]))
    kernel.over(1)(values, 1)
    assert values.read()[0] == 2


@pytest.mark.parametrize("own_queues", [False, True])
def test_eight_threads_share_a_kernel_queues_and_buffers(device, own_queues):
    if device.platform._driver == "oclgrind":
        pytest.skip("Oclgrind is not thread-safe")
    shared = cl.Buffer(np.zeros(64, np.int32))

    def work(amount):
        with cl.Queue(device) if own_queues else device.queue:
            own = cl.Buffer(np.zeros(64, np.int32))
            for _ in range(200):
                PROGRAM.add.over(64)(own, amount)
                PROGRAM.add.over(64)(shared, amount)
            return own.read()

    with ThreadPoolExecutor(8) as pool:
        for amount, result in enumerate(pool.map(work, range(8))):
            assert (result == 200 * amount).all()
    assert (shared.read() == 200 * sum(range(8))).all()


def test_memory_chooses_the_context(fast_device):
    other = cl.Context(fast_device)
    there, here = cl.Buffer(np.int32([1]), context=other), cl.Buffer(np.int32([1]))
    assert PROGRAM.add.over(1)(there, 1).context is other
    assert PROGRAM.add.over(1)(here, 2).context is fast_device.context
    assert (there.read()[0], here.read()[0]) == (2, 3)
    with pytest.raises(ValueError, match=r"'v'.*another context"):
        PROGRAM.add.over(1, queue=fast_device.queue)(there, 1)


def test_kernel_queries(device):
    assert PROGRAM.add.info("num_args") == 2
    assert PROGRAM.add.info("CL_KERNEL_WORK_GROUP_SIZE") >= 1
    assert "add(global int *v, int amount)" in repr(PROGRAM.add)
    if device.max_num_sub_groups:
        size, count = PROGRAM.add.sub_group_info(32)
        assert size * count >= 32
    elif "cl_khr_subgroups" not in device.extensions:
        with pytest.raises(cl.errors.UnsupportedError, match="lacks sub-groups"):
            PROGRAM.add.sub_group_info(32)


def test_a_kernel_needs_a_grid():
    with pytest.raises(TypeError, match=r"add\.over\(grid\)"):
        PROGRAM["add"](1, 2)


def test_a_kernel_pickles(fast_device):
    values = np.int32([1])
    pickle.loads(pickle.dumps(PROGRAM.add)).over(1)(values, 2)
    assert values[0] == 3


def test_more_local_memory_than_there_is(fast_device):
    source = "kernel void k(global int *v) { local int a[1024]; a[v[0]] = 1; barrier(1); v[0] = a[v[1]]; }"
    with ScriptedDriver(fast_device).set_device(CL_DEVICE_LOCAL_MEM_SIZE=1000), cl.devices()[0]:
        kernel = cl.Program(source).k
        if not kernel.work_group_info().local_mem_size:
            pytest.skip("the driver does not count a kernel's own local memory")
        with pytest.raises(ValueError, match=r"declares 4\d\d\d bytes of local memory.* is 1000"):
            kernel.over(1)(np.zeros(2, np.int32))


@pytest.mark.filterwarnings(
    "ignore:The element type"
)  # NVIDIA's driver describes no parameter of a cached binary.
def test_a_kernel_by_its_handle(fast_device):
    values = np.int32([1])
    cl.Kernel.from_int_ptr(PROGRAM.add.int_ptr).over(1)(values, np.int32(2))
    assert values[0] == 3


def test_a_pickle_of_format_1_opens(fast_device):
    kernel, local = pickle.loads((Path(__file__).parent.parent / "samples" / "kernel-v1.pickle").read_bytes())
    values = np.int32([0])
    kernel.over(1)(values, local)
    assert values[0] == 7
