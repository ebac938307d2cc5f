import gc
import pickle
import threading
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import claret as cl
from claret.runtime.memory import _linear, _transfers
from tests.scripted import ScriptedDriver
from tests.support import eventually

ADD = cl.Program("kernel void add(global int *v, int amount) { v[get_global_id(0)] += amount; }")["add"]
RECORD = np.dtype([("a", "f4", 3), ("b", "i2")], align=True)


def numbers(*shape):
    return np.arange(np.prod(shape), dtype=np.int32).reshape(shape)


@pytest.mark.parametrize(
    "data",
    [
        numbers(3, 4),
        numbers(3, 4).T,
        numbers(6).astype(">i2"),
        np.float32(2),
        np.zeros((0, 3)),
        np.ones(3, RECORD),
        [1j],
    ],
)
def test_round_trip(device, data):
    buffer = cl.Buffer(data)
    assert (buffer.shape, buffer.nbytes) == (np.shape(data), np.asarray(data).nbytes)
    assert np.array_equal(buffer.read(), data)
    other = cl.Buffer.empty(buffer.shape, buffer.dtype)
    other.copy_from(buffer)
    assert np.array_equal(other, data)


def test_reading_into_any_array(device):
    buffer = cl.Buffer(numbers(3, 4))
    for out in (
        np.empty((3, 4), "i4"),
        np.empty((4, 3), "i4").T,
        np.empty((3, 4), ">i4"),
        np.empty(12, "i4"),
    ):
        assert buffer.read(out) is out
        assert out.ravel().tolist() == list(range(12))


def test_writing(device):
    buffer = cl.Buffer.empty((2, 2), np.int32)
    for data in (numbers(2, 2).T, [[4, 5], [6, 7]], numbers(4).astype(">i4")):
        buffer.write(data)
        assert buffer.read().ravel().tolist() == np.ravel(data).tolist()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda b: b.write(np.zeros((3, 4))), TypeError, "float64.*int32.*astype"),
        (lambda b: b.write([[0.5] * 4] * 3), TypeError, "float64"),
        (lambda b: b.write([np.int64(2**32)] * 12), OverflowError, "4294967296"),
        (lambda b: b.write([2**70] * 12), OverflowError, "int32"),
        (lambda b: b.view("f4").write([1e300] * 12), OverflowError, "float32"),
        (lambda b: cl.Queue.from_int_ptr(b.int_ptr), TypeError, "Buffer, not of a Queue"),
        (lambda b: b.write(numbers(4, 3)), ValueError, r"\(4, 3\).*\(3, 4\)"),
        (lambda b: b.read(numbers(5)), ValueError, "shape"),
        (lambda b: b.read([0] * 12), TypeError, "NumPy array"),
        (lambda b: b.read(np.frombuffer(bytes(48), np.int32).reshape(3, 4)), ValueError, "read-only"),
        (lambda b: b.read_async(numbers(4, 3).T), ValueError, "contiguous"),
        (lambda b: b.copy_from(cl.Buffer(numbers(5))), ValueError, "shape"),
        (lambda b: b.copy_from(b.view(np.float32)), TypeError, "float32"),
        (lambda b: b.copy_from(numbers(3, 4)), TypeError, "write"),
        (lambda b: b.fill(0.5), TypeError, "integer"),
        (lambda b: b.fill(2**31), OverflowError, "int32"),
        (lambda b: b.view("S5"), ValueError, "16 bytes"),
        (lambda b: b.view(shape=5), ValueError, "48"),
        (lambda b: b[::2], ValueError, "step"),
        (lambda b: b[0], TypeError, "slice"),
        (lambda b: b.read(region=(3,)), IndexError, "out of range"),
        (lambda b: b.read(region=(0, 0, 0)), IndexError, "3 indices"),
        (pickle.dumps, TypeError, "cannot be pickled"),
        (lambda b: cl.Buffer(100), TypeError, "Buffer.empty"),
        (lambda b: cl.Buffer([None]), TypeError, "object"),
        (lambda b: cl.Buffer.empty(-1, "f4"), ValueError, "negative"),
        (lambda b: cl.Buffer.empty(1.0, "f4"), TypeError, "shape"),
        (
            lambda b: cl.Buffer([1], flags=cl.MemFlags.READ_ONLY | cl.MemFlags.WRITE_ONLY),
            ValueError,
            "exclude",
        ),
        (lambda b: cl.Buffer(numbers(4)[::2], flags=cl.MemFlags.USE_HOST_PTR), ValueError, "contiguous"),
    ],
)
def test_misuse(fast_device, call, error, message):
    buffer = cl.Buffer(numbers(3, 4))
    with pytest.raises(error, match=message):
        call(buffer)
    assert np.array_equal(buffer.read(), numbers(3, 4))


@pytest.mark.parametrize(
    ("shape", "dtype", "value"),
    [
        (5, "f4", 2),
        (5, "c16", 1j),
        (3, "?", True),
        ((30_000, 3), "i4", (1, 2, 3)),
        (9, RECORD, ((1, 2, 3), 4)),
        (0, "f4", 1),
    ],
)
def test_fill(device, shape, dtype, value):
    buffer, expected = cl.Buffer.empty(shape, dtype), np.empty(shape, dtype)
    buffer.fill(value)
    expected[...] = value
    assert np.array_equal(buffer.read(), expected)


def test_fills_are_split(fast_device, monkeypatch):
    assert _linear.LARGEST_FILL < 2 << 30
    monkeypatch.setattr(_linear, "LARGEST_FILL", 4096)
    with ScriptedDriver(fast_device) as driver:
        buffer = cl.Buffer.empty(2500, np.int32)
        buffer.fill(7)
        assert (buffer.read() == 7).all()
        assert [call.arguments[5] for call in driver.calls if "Fill" in call.name] == [4096, 4096, 1808]


@pytest.mark.full
def test_over_4_gib(device):
    count = (1 << 30) + 1024
    if device.max_mem_alloc_size < 4 * count or device.platform._driver == "oclgrind":
        pytest.skip("the device has no buffers of over 4 GiB")
    buffer = cl.Buffer.empty(count, np.int32)
    buffer.fill(1)
    ADD.over(1024)(buffer[1 << 30 :], 2)
    assert buffer.read(region=np.s_[-1025:-1023]).tolist() == [1, 3]


@st.composite
def shapes_and_regions(draw):
    """Two shapes, each with a region, such that the regions have the same shape."""
    extents = draw(st.lists(st.integers(0, 3), min_size=1, max_size=5))
    sides = []
    for _ in range(2):
        margins = [draw(st.tuples(st.integers(0, 2), st.integers(0, 1))) for _ in extents]
        shape = tuple(a + n + b for n, (a, b) in zip(extents, margins, strict=True))
        sides.append((shape, tuple(slice(a, a + n) for n, (a, _) in zip(extents, margins, strict=True))))
    return sides


def test_regions_agree_with_numpy(device):
    @given(shapes_and_regions())
    def check(sides):
        (shape, region), (other_shape, other_region) = sides
        host, other = numbers(*shape), -numbers(*other_shape)
        buffer = cl.Buffer(host)
        assert np.array_equal(buffer.read(region=region), host[region])
        host[region] += 100
        buffer.write(host[region], region=region)
        assert np.array_equal(buffer.read(), host)
        host[region] = other[other_region]
        buffer.copy_from(cl.Buffer(other), region=region, source_region=other_region)
        assert np.array_equal(buffer.read(), host)

    check()


def test_copies_that_overlap_or_change_axes(device):
    host = numbers(5, 5)
    buffer = cl.Buffer(host)
    assert buffer.read(region=np.s_[..., -1]).tolist() == host[:, -1].tolist()
    for region, source in ((np.s_[1:, 1:], np.s_[:-1, :-1]), (np.s_[0], np.s_[:, 2])):
        buffer.copy_from(buffer, region=region, source_region=source)
        host[region] = host[source].copy()
        assert np.array_equal(buffer.read(), host)


def test_slices_share_memory_and_nest(device):
    step = device.mem_base_addr_align // 32
    buffer = cl.Buffer(np.zeros(4 * step, np.int32))
    inner = buffer[step:][step : 2 * step]
    ADD.over(step)(inner, 5)
    assert buffer.read().reshape(4, step).tolist() == [[value] * step for value in (0, 0, 5, 0)]
    assert buffer[3:3].read().size == 0
    buffer.release()
    assert (inner.read() == 5).all()


def test_a_misaligned_slice_names_the_alignment(device):
    with pytest.raises(ValueError, match=f"alignment of {device.mem_base_addr_align // 8} bytes"):
        cl.Buffer(numbers(1024))[1:]


def test_a_host_pointer_buffer_keeps_its_array_and_maps_in_place(device):
    host = numbers(64).copy()
    alive, buffer = weakref.ref(host), cl.Buffer(host, flags=cl.MemFlags.USE_HOST_PTR)
    del host
    ADD.over(64)(buffer, 1)
    with buffer.map() as view:
        assert np.shares_memory(view, alive())
        view *= 2
    ADD.over(64)(buffer, 1)
    assert buffer.read().tolist() == list(range(3, 131, 2))
    del buffer, view
    ADD.over(1)(np.int32([0]), 0)  # Some drivers hold a kernel's last arguments.
    assert eventually(lambda: alive() is None)


@pytest.mark.parametrize("flags", [0, cl.MemFlags.USE_HOST_PTR, cl.MemFlags.ALLOC_HOST_PTR])
def test_a_mapped_view_never_dangles(device, flags):
    buffer = cl.Buffer(numbers(1 << 16), flags=flags)
    with buffer.map() as view:
        view[0] = 9
        kept = view[:2]
        with pytest.raises(ValueError, match="mapped"):
            ADD.over(1)(buffer, 1)
    assert buffer.read()[0] == 9
    with buffer.map(readonly=True) as view:
        assert not view.flags.writeable
        buffer.release()
    del buffer, view
    gc.collect()
    assert kept.tolist() == [9, 1]


def test_dropping_the_parts_of_a_pending_transfer(device):
    gate, queue, buffer = cl.UserEvent(), cl.Queue(), cl.Buffer.empty(1 << 18, np.int32)
    host = numbers(1 << 18).copy()
    alive = weakref.ref(host)
    buffer.write_async(host, queue=queue, after=gate)
    buffer.read_async(np.empty(1 << 18, np.int32), queue=queue)
    del host
    gc.collect()
    assert alive() is not None
    gate.complete()
    assert np.array_equal(buffer.read(), numbers(1 << 18))
    assert eventually(lambda: alive() is None)


def test_migration_keeps_the_contents(device):
    if device.platform._driver == "rusticl":
        pytest.skip("rusticl 22 cannot migrate")
    buffer = cl.Buffer(numbers(8))
    buffer.migrate(to_host=True)
    buffer.migrate()
    assert buffer.read().tolist() == list(range(8))


def test_destructor_callback(device):
    called, buffer = [], cl.Buffer.empty(4, np.int32)
    buffer.add_destructor_callback(lambda: called.append(threading.current_thread().name))
    view = buffer.view(np.uint8)
    buffer.release()
    assert not eventually(lambda: called, 0.05)
    del view
    assert eventually(lambda: called == ["claret-callbacks"])


def test_use_after_release(device):
    buffer = cl.Buffer(numbers(4))
    ADD.over(4)(buffer, 1)
    buffer.release()
    buffer.release()
    for use in (
        buffer.read,
        buffer.view,
        lambda: buffer.fill(0),
        lambda: buffer.int_ptr,
        lambda: ADD.over(4)(buffer, 1),
    ):
        with pytest.raises(cl.errors.ReleasedError, match="Buffer was released"):
            use()


def test_flags_and_info(device):
    buffer = cl.Buffer(numbers(4), flags=cl.MemFlags.READ_ONLY)
    assert cl.MemFlags.READ_ONLY in buffer.flags
    assert buffer.info("size") == buffer.info("CL_MEM_SIZE") == 16


def test_too_much_memory_gives_the_numbers(device):
    with pytest.raises(
        MemoryError, match=r"asked for 4,503,599,627,370,496 bytes.*in use.*available"
    ) as caught:
        cl.Buffer.empty(1 << 50, np.int32)
    assert isinstance(caught.value, cl.Error)


def test_pinned_memory_outlives_its_context(device):
    context = cl.Context(device)
    pinned = cl.pinned_empty((2, 8), np.int32, context=context)
    cl.Buffer(numbers(2, 8), context=context).read_async(pinned).wait()
    row = pinned[1]
    context.release()
    del pinned
    gc.collect()
    assert row.tolist() == list(range(8, 16))


def test_staged_transfers_keep_the_queue_order(fast_device, monkeypatch):
    for name, value in {
        "SMALLEST": 1 << 20,
        "CHUNK": 1 << 16,
        "THREADS": 3,
    }.items():
        monkeypatch.setattr(_transfers, name, value)
    monkeypatch.setattr(fast_device, "_kind", fast_device._kind._replace(is_discrete_gpu=True))
    host = np.random.default_rng(0).integers(0, 1000, 400_000, np.int32)
    with cl.Context(fast_device), cl.profile() as profile:
        buffer = cl.Buffer(host)
        ADD.over(host.size)(buffer, 1)
        assert np.array_equal(buffer.read(), host + 1)
        ADD.over(host.size, queue=cl.Queue())(buffer, 1)
        buffer.write(host[::-1])
        assert np.array_equal(buffer.read(), host[::-1])
    assert max(record.nbytes for record in profile.records) == 1 << 16


def test_slices_that_are_done_are_forgotten(fast_device):
    whole = cl.Buffer(np.zeros(1024, np.int32))
    for _ in range(300):
        ADD.over(1)(whole[512:], 1)
        fast_device.queue._drain(10)
    assert len(whole._usage.events()) <= 32
    assert whole.read()[512] == 300


def test_large_transfers_keep_the_queue_order(device):
    host = np.random.default_rng(0).integers(0, 1000, _transfers.SMALLEST // 4 + 3, np.int32)
    buffer, gate = cl.Buffer.empty(host.shape, np.int32), cl.UserEvent()
    ADD.over(8, queue=cl.Queue(), after=gate)(buffer, 1)
    threading.Timer(0.05, gate.complete).start()
    buffer.write(host)
    ADD.over(8, queue=cl.Queue())(buffer, 1)
    host[:8] += 1
    assert np.array_equal(buffer.read(), host)


def test_regions_are_copied_row_by_row_on_apples_driver(fast_device):
    values, region = np.arange(240, dtype=np.int32).reshape(4, 6, 10), np.s_[1:3, 2:5, 3:7]
    with ScriptedDriver(fast_device).set_platform(CL_PLATFORM_NAME="Apple") as driver, cl.devices()[0]:
        source, target = cl.Buffer(values), cl.Buffer(np.zeros_like(values))
        np.testing.assert_array_equal(source.read(region=region), values[region])
        target.write(-values[:2, :3, :4], region=np.s_[:2, :3, :4])
        target.copy_from(source, region=np.s_[2:, 3:, 6:], source_region=region)
        expected = np.zeros_like(values)
        expected[:2, :3, :4], expected[2:, 3:, 6:] = -values[:2, :3, :4], values[region]
        np.testing.assert_array_equal(target.read(), expected)
        assert not [call.name for call in driver.calls if call.name.endswith("Rect")]


def test_small_reads_behind_a_kernel_where_reads_block(context):
    context._quirks = context._quirks._replace(reads_block=True)
    add = cl.Program("kernel void add(global int *x) { x[get_global_id(0)] += get_global_id(0); }").add
    buffer, reads = cl.Buffer(np.zeros((3, 5), np.int32)), []
    for _ in range(3):
        add.over(15)(buffer)
        reads.append(buffer.read())
    np.testing.assert_array_equal(reads, np.arange(1, 4)[:, None, None] * np.arange(15).reshape(3, 5))
    assert len(context._kept("memory for quick reads", list)) == 1
