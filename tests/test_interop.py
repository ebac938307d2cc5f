"""Exchange with PyOpenCL. Order is tested by holding one side's command back behind a user event."""

import gc
import importlib.util
import os
import threading

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from claret.interop import from_pyopencl, to_pyopencl
from tests.support import SCRUB_FREED_MEMORY, need, run_python, selector

SOURCE = """
kernel void twice(global int *v) { v[get_global_id(0)] *= 2; }
kernel void count(global int *v) { v[get_global_id(0)] = get_global_id(0); }
kernel void stage(global float *v, local float *tile) { tile[1] = *v + 1; *v = tile[1]; }
"""
PROGRAM = cl.Program(SOURCE)
VIEWS = [
    lambda a: a,
    lambda a: a.T,
    lambda a: a[1:],
    lambda a: a[1:3, ::2],
    lambda a: a[::-1],
    lambda a: a[2:2],
    lambda a: a[1:2, 3:4],
]


@pytest.fixture
def pyopencl(device):
    need(importlib.util.find_spec("pyopencl"), "PyOpenCL is not installed")
    if device.platform._driver in ("oclgrind", "rusticl"):
        pytest.skip("the driver's reference counts are not to be relied on")
    importlib.import_module("pyopencl.array")
    return importlib.import_module("pyopencl")


@pytest.fixture
def queue(pyopencl, device, contexts={}):  # noqa: B006  (one context for each device spares builds)
    if device not in contexts:
        contexts[device] = pyopencl.Context([to_pyopencl(device)])
    return pyopencl.CommandQueue(contexts[device])


def hold(pyopencl, queue):
    """Nothing more runs on the queue for a while."""
    gate = pyopencl.UserEvent(queue.context)
    pyopencl.enqueue_barrier(queue, wait_for=[gate])
    threading.Timer(0.1, gate.set_status, (0,)).start()


def held_event(context):
    gate = cl.UserEvent(context=context)
    threading.Timer(0.1, gate.complete).start()
    return gate


def fill(pyopencl, queue, memory, value):
    pyopencl.enqueue_fill_buffer(queue, memory, np.int32(value), 0, 16)


def read(pyopencl, queue, memory):
    host = np.empty(4, np.int32)
    pyopencl.enqueue_copy(queue, host, memory)
    return host.tolist()


@pytest.mark.parametrize("way", ["from_pyopencl", "from_int_ptr", "argument", "slice", "to_pyopencl"])
def test_commands_on_a_buffer_stay_in_order(pyopencl, queue, way):
    context = from_pyopencl(queue.context)
    theirs, own_queue = pyopencl.Buffer(queue.context, 0, 4096), cl.Queue(context=context)
    if way == "from_int_ptr":
        ours = cl.Buffer.from_int_ptr(theirs.int_ptr, 4, np.int32, queue=queue)
    else:
        from_pyopencl(queue)
        ours = theirs if way == "argument" else from_pyopencl(theirs)
    if way == "slice":
        ours = ours.view(np.int32)[:4]
    elif way == "to_pyopencl":
        theirs = to_pyopencl(ours := cl.Buffer.empty(4, np.int32, context=context))
    PROGRAM.twice.over(4)(ours).wait()  # It is built before anything is held back.
    hold(pyopencl, queue)
    fill(pyopencl, queue, theirs, 3)
    PROGRAM.twice.over(4)(ours)
    PROGRAM.twice.over(4, queue=own_queue, after=held_event(context))(ours)
    assert read(pyopencl, queue, theirs) == [12] * 4
    if way != "argument":
        hold(pyopencl, queue)
        fill(pyopencl, queue, theirs, 5)
        assert ours.read().view(np.int32)[:4].tolist() == [5] * 4


def test_a_buffer_is_handed_over_with_its_contents(pyopencl, queue):
    context = from_pyopencl(queue.context)
    ours = cl.Buffer(np.zeros(4, np.int32), context=context)
    theirs = to_pyopencl(ours)
    ours.fill(7, after=held_event(context), queue=cl.Queue(context=context))
    later = pyopencl.CommandQueue(queue.context)
    from_pyopencl(later)
    assert read(pyopencl, later, theirs) == [7] * 4


def test_a_buffer_on_a_queue_that_was_never_shown(pyopencl, queue):
    slow = cl.Program(
        "kernel void k(global uint *v, int n) { uint x = 0; while (n--) x = x * x + 1; v[1] = x; *v += 1; }"
    )
    ours = cl.Buffer(np.zeros(4, np.uint32), context=from_pyopencl(queue.context))
    slow.k.over(1)(ours, 50_000_000)
    theirs = to_pyopencl(ours)
    assert read(pyopencl, queue, theirs)[0] == 1
    for count, argument in enumerate((ours, theirs), 2):
        slow.k.over(1)(argument, 50_000_000)
        assert read(pyopencl, queue, theirs)[0] == count


def test_a_launch_does_not_wait_for_their_user_event(pyopencl, queue):
    from_pyopencl(queue)
    theirs, gate = pyopencl.Buffer(queue.context, 0, 16), pyopencl.UserEvent(queue.context)
    pyopencl.enqueue_fill_buffer(queue, theirs, np.int32(3), 0, 16, wait_for=[gate])
    events = [PROGRAM.twice.over(4)(theirs) for _ in range(3)]
    assert not any(event.done for event in events)
    gate.set_status(0)
    assert read(pyopencl, queue, theirs) == [24] * 4


def test_a_busy_queue_of_theirs_does_not_end_the_wait_for_one_never_shown(pyopencl, queue):
    from_pyopencl(queue)
    theirs, unknown = pyopencl.Buffer(queue.context, 0, 16), pyopencl.CommandQueue(queue.context)
    PROGRAM.twice.over(4)(theirs)  # It is built before anything is held back.
    hold(pyopencl, queue)
    fill(pyopencl, queue, theirs, 3)
    PROGRAM.twice.over(4)(theirs)
    assert read(pyopencl, unknown, theirs) == [6] * 4


def test_an_array_is_ordered_on_a_queue_that_was_never_shown(pyopencl, queue):
    theirs = pyopencl.array.to_device(queue, np.int32([1, 2]))
    ours, moved = from_pyopencl(theirs), theirs.with_queue(other := pyopencl.CommandQueue(queue.context))
    moved.fill(0), (ours + 1).tolist(), PROGRAM.twice.over(2)(ours).wait()
    PROGRAM.twice.over(2, after=held_event(ours._context))(ours)
    moved.fill(4, wait_for=moved.events)
    assert theirs.get().tolist() == [4, 4]
    hold(pyopencl, other := pyopencl.CommandQueue(other.context))
    theirs.with_queue(other).fill(9)
    assert (ours + 1).tolist() == [10, 10]


@pytest.mark.parametrize("view", VIEWS)
def test_their_arrays_keep_their_meaning(pyopencl, queue, view):
    host = np.arange(20, dtype=np.int32).reshape(4, 5)
    theirs = pyopencl.array.to_device(queue, host)
    assert np.array_equal(np.asarray(xp.asarray(view(theirs))), view(host))
    PROGRAM.count.over(view(host).size)(v=view(theirs))
    view(host)[...] = np.arange(view(host).size).reshape(view(host).shape)
    assert np.array_equal(theirs.get(), host)


def test_their_array_in_fortran_order(pyopencl, queue):
    host = np.asfortranarray(np.arange(6.0, dtype=np.float32).reshape(2, 3))
    theirs = pyopencl.array.to_device(queue, host)
    ours = from_pyopencl(theirs)
    ours[0, 1] = host[0, 1] = -1
    assert np.array_equal(theirs.get(), host)
    assert np.array_equal(to_pyopencl(ours).get(), host)


def test_our_arrays_keep_their_meaning(pyopencl):
    host = np.arange(20, dtype=np.int32).reshape(4, 5)
    ours = xp.asarray(host) + 0
    for view in VIEWS:
        theirs = to_pyopencl(view(ours))
        assert np.array_equal(np.asarray(from_pyopencl(theirs)), view(host))
        if theirs.flags.forc and theirs.size:
            assert np.array_equal(theirs.get(), view(host))
    before, theirs = ours * 2, to_pyopencl(ours[1:])
    theirs.set(host[:3])
    assert np.array_equal(np.asarray(before), host * 2)
    assert np.array_equal(np.asarray(ours)[1:], host[:3])


def test_their_other_arguments(pyopencl, queue):
    values = pyopencl.array.to_device(queue, np.float32([1]))
    from_pyopencl(queue)  # A bare buffer does not say where its upload may still be under way.
    PROGRAM.stage.over(1)(values.data, pyopencl.LocalMemory(8))
    assert values.get()[0] == 2
    with pytest.raises(TypeError, match="takes int32 elements"):
        PROGRAM.twice.over(1)(values)
    with pytest.raises(TypeError, match="takes int32 elements"):
        PROGRAM.twice.over(1)(cl.Buffer.empty(4, np.uint8, context=from_pyopencl(queue.context)))
    with pytest.raises(TypeError, match="from_pyopencl"):
        PROGRAM.twice.over(1, queue=queue)


def test_a_pooled_buffer_is_not_handed_out_again(pyopencl, queue):
    tools = importlib.import_module("pyopencl.tools")
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
    ours = from_pyopencl(pyopencl.array.to_device(queue, np.int32([1, 2]), allocator=pool))
    gc.collect()
    pyopencl.array.to_device(queue, np.int32([8, 9]), allocator=pool)
    assert ours.tolist() == [1, 2]


def test_round_trips(pyopencl, device):
    buffer = cl.Buffer(np.int32([1]))
    image = cl.Image(np.zeros((2, 2, 4), np.uint8))
    for ours in (
        device.platform,
        device,
        cl.Context(device),
        cl.Queue(),
        buffer,
        buffer.fill(0),
        image,
        cl.Sampler(),
    ):
        theirs = to_pyopencl(ours)
        assert theirs.int_ptr == from_pyopencl(theirs).int_ptr == ours.int_ptr
    for convert in (from_pyopencl, to_pyopencl):
        with pytest.raises(TypeError, match="not a NumPy array"):
            convert(np.zeros(2))


def test_a_queue_of_another_context_is_refused(pyopencl, queue):
    with pytest.raises(ValueError, match="another context"):
        cl.Buffer.from_int_ptr((buffer := cl.Buffer([1])).int_ptr, queue=queue.int_ptr)
    with pytest.raises(TypeError, match="queue= takes"):
        cl.Buffer.from_int_ptr(buffer.int_ptr, queue="gpu")


def test_the_handle_of_a_slice_lives_as_long_as_the_whole(fast_device):
    code = """
        import gc, sys, numpy as np, claret as cl, claret.array as xp
        rows, buffer = xp.ones((4, 256), dtype=xp.float32), cl.Buffer(np.ones((4, 256), np.float32))
        handles = [rows[1].buffer.int_ptr, buffer[1:2].int_ptr, buffer.view(np.uint8)[2:3].int_ptr]
        gc.collect()
        print([float(cl.Buffer.from_int_ptr(h, 256, np.float32).read().sum()) for h in handles])
        print(buffer[1:2].int_ptr == handles[1], cl.interop.__all__[0], "pyopencl" in sys.modules)
    """
    result = run_python(code, {"CLARET_DEVICE": selector(fast_device), **SCRUB_FREED_MEMORY})
    assert result.stdout == "[256.0, 256.0, 256.0]\nTrue from_pyopencl False\n", result.stderr


def test_a_forked_pool_raises_in_the_parent(fast_device):
    if not hasattr(os, "fork"):
        pytest.skip("there is no fork")
    code = """
        import multiprocessing, claret as cl, claret.array as xp
        total = xp.arange(5).sum()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            try:
                pool.apply_async(abs, [total]).get(20)
            except cl.errors.ForkError:
                print("raised")
    """
    assert run_python(code, {"CLARET_DEVICE": selector(fast_device)}).stdout == "raised\n"
