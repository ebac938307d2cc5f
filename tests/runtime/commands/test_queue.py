import asyncio
import gc
import threading

import numpy as np
import pytest

import claret as cl
from claret import raw
from tests.scripted import ScriptedDriver
from tests.support import SCRUB_FREED_MEMORY, driver_device, run_python, selector

PROGRAM = cl.Program("""
kernel void add(global int *v, int amount) { v[get_global_id(0)] += amount; }
kernel void copy(global int *out, global const int *in) { out[get_global_id(0)] = in[get_global_id(0)]; }
""")


def zeros(count=1):
    return cl.Buffer(np.zeros(count, np.int32))


def open_soon():
    gate = cl.UserEvent()
    threading.Timer(0.05, gate.complete).start()
    return gate


def out_of_order(device):
    if not device.queue_properties & cl.QueueProperties.OUT_OF_ORDER_EXEC_MODE_ENABLE:
        with pytest.raises(cl.errors.UnsupportedError, match="lacks out-of-order"):
            cl.Queue(device, out_of_order=True)
        pytest.skip("the device has no out-of-order queues")
    return cl.Queue(device, out_of_order=True)


def test_a_read_on_another_queue_waits_for_the_writer(device):
    values, kernel = zeros(), PROGRAM.add
    kernel.over(1, queue=cl.Queue(), after=open_soon())(values, 5)
    assert values.read()[0] == 5


def test_a_write_on_another_queue_waits_for_all_readers(device):
    source, copies, kernel = cl.Buffer(np.int32([7])), [zeros(), zeros()], PROGRAM.copy
    kernel.over(1, queue=cl.Queue(), after=open_soon())(copies[0], source)
    kernel.over(1, queue=cl.Queue())(copies[1], source)
    source.write([0])
    assert [copy.read()[0] for copy in copies] == [7, 7]


def test_readers_and_disjoint_slices_do_not_wait_for_each_other(device):
    if device.platform._driver == "oclgrind":
        pytest.skip("Oclgrind runs one queue at a time")
    step = device.mem_base_addr_align // 32
    source, whole, kernel, gate = cl.Buffer(np.int32([7])), zeros(40 * step), PROGRAM.copy, cl.UserEvent()
    held = kernel.over(1, queue=cl.Queue(), after=gate)(whole[:step], source)
    for start in range(step, 40 * step, step):
        kernel.over(1)(whole[start : start + step], source).wait(timeout=30)
    assert not held.done
    threading.Timer(0.05, gate.complete).start()
    assert whole.read()[::step].tolist() == [7] * 40


def test_an_out_of_order_queue(device):
    queue, step = out_of_order(device), 64
    values, kernel = zeros(2 * step), PROGRAM.add
    first = kernel.over(step, queue=queue, after=open_soon())(values, 1)
    kernel.over(step, offset=step, queue=queue)(values, 2)
    assert values.read()[::step].tolist() == [1, 2]
    kernel.over(step, queue=queue, after=[first, open_soon()])(values, 1)
    queue.barrier()
    assert values.read(queue=queue)[0] == 2


def test_an_out_of_order_queue_may_be_dropped_as_its_kernel_ends():
    # The callback holds the driver's worker in the moment after the kernel, while everything is dropped.
    code = """
        import time
        import numpy as np
        import claret as cl
        from claret import raw
        add = cl.Program("kernel void add(global int *v) { v[0] += 1; }")["add"]
        for _ in range(3):
            with cl.Context():
                for _ in range(2):
                    queue, gate = cl.Queue(out_of_order=True), cl.UserEvent()
                    event = add.over(1, queue=queue, after=gate)(cl.Buffer(np.int32([0])))
                    raw.clSetEventCallback(event, raw.CL_COMPLETE, lambda *_: time.sleep(0.1), None)
                    gate.complete()
                    event.wait(timeout=10)
                    del queue, gate, event
                    time.sleep(0.2)
        """
    result = run_python(code, {"CLARET_DEVICE": selector(driver_device("intel-cpu")), **SCRUB_FREED_MEMORY})
    assert (result.returncode, result.stderr) == (0, "")


def test_finish_waits_for_a_user_event(device):
    queue, gate, kernel = cl.Queue(), cl.UserEvent(), PROGRAM.add
    event = kernel.over(1, queue=queue, after=gate)(zeros(), 1)
    queue.flush()
    with pytest.raises(TimeoutError):
        queue.finish(timeout=0.02)
    marker = queue.marker()
    gate.complete()
    queue.finish()
    assert event.done
    assert marker.done


def test_with_chooses_the_queue(device):
    values, queue = zeros(), cl.Queue()

    def used(**options):
        return PROGRAM.add.over(1, **options)(values, 1).info("command_queue")

    with queue:
        assert used() == queue.int_ptr
        assert used(queue=device.queue) == device.queue.int_ptr
        with device:
            assert used() == device.queue.int_ptr
        with cl.Context(device):
            assert used() == queue.int_ptr
    assert used() == device.queue.int_ptr
    assert values.read()[0] == 5


def test_with_is_local_to_a_task(fast_device):
    async def task():
        with cl.Context(fast_device) as context:
            await asyncio.sleep(0)
            return zeros().context is context

    async def main():
        return await asyncio.gather(task(), task())

    assert asyncio.run(main()) == [True, True]


def test_releasing_a_busy_queue_does_not_block(device):
    values, gate, kernel = zeros(), cl.UserEvent(), PROGRAM.add
    queue = cl.Queue()
    kernel.over(1, queue=queue, after=gate)(values, 1)
    queue.release()
    with pytest.raises(cl.errors.ReleasedError, match="Queue"):
        kernel.over(1, queue=queue)(values, 1)
    del queue
    gc.collect()
    gate.complete()
    assert values.read()[0] == 1


def test_the_defaults_refuse_release(device):
    for shared in (device.queue, device.context):
        with pytest.raises(ValueError, match="shared"):
            shared.release()
    assert not device.queue.profiling
    assert not device.queue.out_of_order


def test_the_host_stays_a_bounded_way_ahead(fast_device):
    queue = cl.Queue()
    values, launch = zeros(), PROGRAM.add.over(1, queue=queue)
    first = launch(values, 1)
    for _ in range(11_000):
        launch(values, 1)
        queue.marker()
    assert first.info("command_execution_status") == raw.CL_COMPLETE
    assert len(queue._checkpoints) == 8
    assert values.read()[0] == 11_001


def test_claret_sync_waits_for_each_command_but_not_for_a_gate(fast_device, monkeypatch):
    monkeypatch.setenv("CLARET_SYNC", "1")
    values, gate = zeros(1 << 20), cl.UserEvent()
    with cl.Queue():
        assert PROGRAM.add.over(1 << 20)(values, 1).info("command_execution_status") == raw.CL_COMPLETE
        PROGRAM.add.over(1, after=gate)(values, 1)
        assert not values.fill(3).done
        gate.complete()
        assert values.read()[0] == 3


def test_opencl_1_1(fast_device):
    with ScriptedDriver(fast_device) as driver:
        driver.set_device(CL_DEVICE_VERSION="OpenCL 1.1", CL_DEVICE_NUMERIC_VERSION=None)
        driver.set_platform(CL_PLATFORM_VERSION="OpenCL 1.1", CL_PLATFORM_NUMERIC_VERSION=None)
        # Today's drivers may abort in this one.
        barrier = fast_device._api.unchecked("clEnqueueBarrierWithWaitList")
        driver.override("clEnqueueWaitForEvents", lambda _, *arguments: barrier(*arguments, None))
        with cl.devices()[0] as old:
            values = cl.Buffer.empty(100_000, np.int32)
            old.queue.barrier(after=values.fill(3))
            old.queue.finish()
            assert (values.read() == 3).all()
        assert driver.count("clEnqueueMarker") == 2


def test_launches_without_events_still_order_other_queues(device):
    with cl.Context(device) as context:
        values, other, queue, gate = zeros(), cl.Queue(), context.queue, cl.UserEvent()
        plan, held = PROGRAM.add._plan(queue), zeros()
        queue.marker(after=open_soon())
        for _ in range(3):
            plan.enqueue(queue, 1, None, (values, 1))
        assert values.read(queue=other)[0] == 3
        if device.platform._driver != "oclgrind":
            plan.enqueue(queue, 1, None, (values, 1))
            held.fill(1, after=gate)
            PROGRAM.add.over(1, queue=other)(values, 1).wait(timeout=20)
        gate.complete()


def test_nothing_to_do_waits_for_nothing_out_of_order():
    with driver_device("intel") as device:  # On PoCL a marker waits for everything.
        queue, gate, values = out_of_order(device), cl.UserEvent(), zeros()
        finished = values.fill(1, queue=queue)
        finished.wait()
        zeros().fill(2, queue=queue, after=gate)
        cl.wait([queue.marker(after=finished), PROGRAM.add.over(0, queue=queue)(values, 1)], timeout=20)
        gate.complete()
