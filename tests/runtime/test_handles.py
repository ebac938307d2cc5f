import importlib.util

import numpy as np
import pytest

import claret as cl
from tests.support import need

ADD = cl.Program("kernel void add(global int *v) { v[get_global_id(0)] += 1; }")["add"]


@pytest.fixture
def pyopencl(device):
    need(importlib.util.find_spec("pyopencl"), "PyOpenCL is not installed")
    if device.platform._driver in ("oclgrind", "rusticl"):
        pytest.skip("the driver's reference counts are not to be relied on")
    return importlib.import_module("pyopencl")


def test_our_objects_in_pyopencl(pyopencl, device):
    context = cl.Context(device)
    queue, values = cl.Queue(context=context), cl.Buffer(np.int32([1, 2]), context=context)
    count = values.info("reference_count")
    their_queue, theirs = (
        pyopencl.CommandQueue.from_int_ptr(queue.int_ptr),
        pyopencl.Buffer.from_int_ptr(values.int_ptr),
    )
    assert values.info("reference_count") == count + 1
    their_context = pyopencl.Context.from_int_ptr(context.int_ptr)
    event = ADD.over(2, queue=queue)(values)
    their_event = pyopencl.Event.from_int_ptr(event.int_ptr)
    assert cl.Context.from_int_ptr(their_context.int_ptr) is context
    context.release()
    out = np.empty(2, np.int32)
    pyopencl.enqueue_copy(their_queue, out, theirs, wait_for=[their_event])
    assert out.tolist() == [2, 3]


def test_their_objects_in_claret(pyopencl, device):
    their_context = pyopencl.Context([pyopencl.Device.from_int_ptr(device.int_ptr)])
    their_queue, theirs = pyopencl.CommandQueue(their_context), pyopencl.Buffer(their_context, 0, 24)
    pairs = (their_queue, cl.Queue), (theirs, cl.Buffer), (pyopencl.UserEvent(their_context), cl.Event)
    for original, kind in pairs:
        count = original.reference_count
        ours = kind.from_int_ptr(original.int_ptr)
        assert (ours.int_ptr, original.reference_count) == (original.int_ptr, count + 1)
        if kind is cl.Event:
            original.set_status(0)
            ours.wait()
        del ours
        assert original.reference_count == count
    filled = pyopencl.enqueue_fill_buffer(their_queue, theirs, np.int32(4), 0, 24)
    values = cl.Buffer.from_int_ptr(theirs.int_ptr, (2, 3), np.int32)
    ADD.over(
        6, queue=cl.Queue.from_int_ptr(their_queue.int_ptr), after=cl.Event.from_int_ptr(filled.int_ptr)
    )(values)
    del theirs, their_queue, their_context, pairs
    assert values.read().tolist() == [[5] * 3] * 2
    with pytest.raises(ValueError, match="has 24"):
        cl.Buffer.from_int_ptr(values.int_ptr, 7, np.int32)


def test_taking_a_reference_over(device):
    values = cl.Buffer(np.int32([1]))
    count = values.info("reference_count")
    cl.raw.clRetainMemObject(values.int_ptr)
    cl.Buffer.from_int_ptr(values.int_ptr, retain=False).release()
    assert values.info("reference_count") == count


def test_no_address():
    with pytest.raises(ValueError, match="not the address"):
        cl.Buffer.from_int_ptr(0)
