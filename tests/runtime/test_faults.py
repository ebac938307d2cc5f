"""Behaviour when the driver fails, memory runs out, or the process is interrupted or ends."""

import gc
import os
import threading
import warnings

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, consumes, rule, run_state_machine_as_test

import claret as cl
from claret import raw
from tests.scripted import ScriptedDriver
from tests.support import driver_device, eventually, run_python, selector

SOURCE = """
kernel void add(global int *v, int amount) { v[get_global_id(0)] += amount; }
kernel void pixel(global int *v, read_only image2d_t image, sampler_t s) { v[0] = read_imagei(image, s, (int2)0).x; }
"""
PROGRAM = cl.Program(SOURCE)
PRELUDE = """
    import os, signal, threading, time
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
    import numpy as np, claret as cl
    add = cl.Program("kernel void add(global int *v) { v[get_global_id(0)] += 1; }").add
    values = cl.Buffer(np.zeros(1, np.int32))
    add.over(1)(values).wait()
"""


def run(device, code):
    result = run_python(PRELUDE + code, {"CLARET_DEVICE": selector(device)})
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def every_kind_of_object(device):
    with cl.Context(device), cl.Queue(profiling=True) as queue:
        program = cl.Program(SOURCE)
        values = cl.Buffer(np.zeros(256, np.int32), flags=cl.MemFlags.USE_HOST_PTR)
        gate = cl.UserEvent()
        gate.complete()
        program.pixel.over(1, after=gate)(values, cl.Image(np.full((2, 2, 4), 3, np.int32)), cl.Sampler())
        event = program.add.over(128, queue=cl.Queue())(values[128:], 1)
        event.add_done_callback(lambda _: None)
        shared, pinned = cl.SVM(np.int32([1])), cl.pinned_empty(256, np.int32)
        program.add.over(1)(shared, 1)
        with cl.profile():
            copy = cl.Buffer.empty(256, np.int32)
            assert copy.fill(0).duration >= 0
            copy.copy_from(values, queue=queue.context.queue)
        with values.map() as view:
            assert view[0] == 3
        copy.read_async(pinned).wait()
        queue.finish()
        assert (pinned[0], pinned[255], shared.read()[0]) == (3, 1, 2)


def test_a_blocking_write_that_arrives_late_is_seen_by_other_queues():
    """OpenCL promises only that the host's memory is free again, and Intel's CPU driver does no more."""
    with ScriptedDriver(driver_device("pocl")) as driver:
        values, host, gate = cl.Buffer(np.int32([0])), np.int32([7]), cl.UserEvent()
        first, second, waits = cl.Queue(), cl.Queue(), np.uintp([gate.int_ptr])
        PROGRAM.add.over(1, queue=second)(values, 0).wait()

        def write_late(real, queue, buffer, is_blocking, offset, size, pointer, _count, _waits, event):
            assert is_blocking
            return real(queue, buffer, False, offset, size, host.ctypes.data, 1, waits.ctypes.data, event)

        driver.override("clEnqueueWriteBuffer", write_late)
        values.write(host, queue=first)
        threading.Timer(0.2, gate.complete).start()
        PROGRAM.add.over(1, queue=second)(values, 1)
        assert values.read(queue=second).tolist() == [8]


@pytest.fixture
def quick_collections():
    gc.collect()
    gc.freeze()
    yield
    gc.unfreeze()


def test_each_call_may_fail(quick_collections):
    with ScriptedDriver(driver_device("pocl")) as driver:
        [device] = cl.devices()
        every_kind_of_object(device)
        raised = 0
        for index in range(10_000):
            driver.injected.clear()
            driver.fail_call(index, raw.CL_INVALID_OPERATION)
            with warnings.catch_warnings(action="ignore"):  # A finaliser's failure is a warning.
                try:
                    every_kind_of_object(
                        device
                    )  # It checks its results, so a fault that was absorbed did no harm.
                except cl.Error:
                    raised += 1
                driver.heal()
                assert eventually(lambda: not driver.leaks()), (driver.injected, driver.leaks())
            assert not driver.double_releases
            if not driver.injected:
                break
        assert raised > 60
        every_kind_of_object(device)


def test_the_leak_check_can_fail(fast_device):
    with ScriptedDriver(fast_device) as driver:
        buffer = cl.Buffer([1], context=cl.Context(cl.devices()[0]))
        raw.clRetainMemObject(buffer.int_ptr)
        del buffer
        assert "clCreateBuffer" in str(driver.leaks())


@pytest.mark.parametrize("function", ["clCreateBuffer", "clEnqueueNDRangeKernel", "clEnqueueReadBuffer"])
def test_out_of_memory_collects_and_retries_once(fast_device, function):
    def work():
        values = cl.Buffer(np.zeros(1 << 18, np.int32))
        PROGRAM["add"].over(1)(values, 1)
        return values.read()[0]

    with ScriptedDriver(fast_device) as driver, cl.devices()[0]:
        kept = cl.Buffer.empty(3 << 20, np.uint8)
        work()
        gc.disable()
        try:
            garbage = [cl.Buffer.empty(5 << 20, np.uint8)]
            garbage.append(garbage)
            del garbage
            driver.fail(function, raw.CL_MEM_OBJECT_ALLOCATION_FAILURE)
            assert work() == 1
            assert kept.context._tally.held == kept.nbytes
        finally:
            gc.enable()
        driver.fail(function, raw.CL_MEM_OBJECT_ALLOCATION_FAILURE, times=2)
        with pytest.raises(MemoryError, match=r"asked for 1,048,576 bytes.* [34]\.0 MiB in use.*available"):
            work()


@pytest.mark.parametrize("code", [-9999, 999, raw.CL_OUT_OF_RESOURCES, raw.CL_INVALID_COMMAND_QUEUE])
def test_after_a_fault_the_recent_kernels_are_named(fast_device, code):
    with ScriptedDriver(fast_device) as driver, cl.devices()[0]:
        values = cl.Buffer(np.int32([0]))
        PROGRAM["add"].over(1)(values, 1)
        driver.fail("clEnqueueReadBuffer", code, times=None)
        with pytest.raises(cl.Error, match=r"newest last: add\. Set CLARET_SYNC=1") as caught:
            values.read()
        assert caught.value.code == code


def test_objects_after_unloading(fast_device):
    with ScriptedDriver(fast_device) as driver, cl.devices()[0]:
        values, launch = cl.Buffer(np.int32([0])), PROGRAM["add"].over(1)
        event = launch(values, 1)
        event.wait()
    driver.calls.clear()
    for use in (
        lambda: launch(values, 1),
        values.read,
        event.wait,
        lambda: values.fill(0),
        lambda: values.int_ptr,
    ):
        with pytest.raises(cl.errors.UnloadedError):
            use()
    values.release()
    assert not driver.calls


def test_a_failed_release_is_a_warning(fast_device):
    with ScriptedDriver(fast_device) as driver, cl.devices()[0]:
        driver.fail("clReleaseMemObject")
        with pytest.warns(cl.errors.ClaretWarning, match="clReleaseMemObject"):
            cl.Buffer([1]).release()


def test_ctrl_c_ends_every_kind_of_wait(device):
    # The gate stays shut, so a wait that ignored the signal would never end.
    code = """
    gate, large = cl.UserEvent(), cl.Buffer.empty(1 << 25, np.uint8)
    event = add.over(1, after=gate)(values)
    def mapped():
        with values.map(): pass
    for wait in (event.wait, gate.wait, cl.device().queue.finish, values.read, large.read, mapped,
                 lambda: values.write([5]), lambda: cl.wait([event]), lambda: add.over(1)(np.zeros(1, np.int32))):
        threading.Timer(0.05, signal.raise_signal, (signal.SIGINT,)).start()
        try:
            wait()
        except KeyboardInterrupt:
            print(end=".")
    gate.complete()
    print(values.read()[0])
    """
    assert run(device, code) == ".........5\n"


@pytest.mark.parametrize(
    "code",
    [
        "add.over(1, after=cl.UserEvent())(values).add_done_callback(print)",
        "values.read_async(np.empty(1, np.int32), after=cl.UserEvent()); cl.Queue().marker(after=cl.UserEvent())",
        "[add.over(1)(values).add_done_callback(lambda _: None) for _ in range(300)]",
        "threading.Thread(target=cl.UserEvent().wait, daemon=True).start(); pinned = cl.pinned_empty(9, 'f4')",
    ],
    ids=["callback", "transfer", "running", "waiting"],
)
def test_exit_is_silent(device, code):
    assert run(device, f"    {code}") == ""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_objects_after_a_fork(device):
    code = """
    import warnings; warnings.simplefilter("ignore", DeprecationWarning)
    if not (child := os.fork()):
        for use in (values.read, lambda: add.over(1)(values), lambda: cl.Buffer([1])):
            try:
                use()
            except cl.errors.ForkError as error:
                print("spawn" in str(error), flush=True)
        del values
        os._exit(0)
    print(os.waitpid(child, 0)[1], values.read()[0])
    """
    assert run(device, code) == "True\nTrue\nTrue\n0 1\n"


def test_releasing_during_launches_on_another_thread(device):
    if device.platform._driver == "oclgrind":
        pytest.skip("Oclgrind is not thread-safe")
    for victim in [0, 1, 2] * 4:
        context = cl.Context(device)
        queue, values, started = (
            cl.Queue(context=context),
            cl.Buffer(np.int32([0]), context=context),
            threading.Event(),
        )
        releasing = threading.Thread(
            target=lambda e, r: e.wait() and r(), args=(started, (values, queue, context)[victim].release)
        )
        releasing.start()
        with pytest.raises(cl.errors.ReleasedError):
            while True:
                PROGRAM["add"].over(1, queue=queue)(values, 1)
                started.set()
                values.read(queue=queue)
        releasing.join()


class Lifetimes(RuleBasedStateMachine):
    """Each buffer comes with the value that it should hold, and each object with whether it is released."""

    contexts, queues, buffers = Bundle("contexts"), Bundle("queues"), Bundle("buffers")

    def __init__(self):
        super().__init__()
        self.things = []

    def keep(self, thing):
        self.things.append(thing)
        return thing

    def teardown(self):
        for thing in self.things:
            thing.clear()

    @rule(target=contexts)
    def context(self):
        return self.keep({"it": cl.Context(cl.devices()[0]), "released": False})

    def make(self, context, make, **model):
        if context["released"]:
            with pytest.raises(cl.errors.ReleasedError):
                make()
            return None
        return self.keep({"it": make(), "released": False, "context": context, **model})

    @rule(target=queues, context=contexts)
    def queue(self, context):
        return self.make(context, lambda: cl.Queue(context=context["it"]))

    @rule(target=buffers, context=contexts, flags=st.sampled_from([0, cl.MemFlags.USE_HOST_PTR]))
    def buffer(self, context, flags):
        return self.make(
            context, lambda: cl.Buffer(np.zeros(64, np.int32), context=context["it"], flags=flags), value=[0]
        )

    @rule(target=buffers, buffer=buffers)
    def part(self, buffer):
        return self.keep({**buffer, "it": buffer["it"][:32]}) if buffer and not self.gone(buffer) else None

    @staticmethod
    def gone(thing):
        return thing["released"] or thing["context"]["released"]

    @rule(buffer=buffers, queue=queues, amount=st.integers(1, 9))
    def use(self, buffer, queue, amount):
        if buffer is None:
            return
        launch = PROGRAM["add"].over(1, queue=queue and queue["it"])
        if self.gone(buffer) or (queue and (self.gone(queue) or queue["context"] is not buffer["context"])):
            with pytest.raises(ValueError, match=r"released|another context"):
                launch(buffer["it"], amount)
            return
        launch(buffer["it"], amount)
        buffer["value"][0] += amount
        assert amount % 2 or buffer["it"].read()[0] == buffer["value"][0]

    @rule(thing=contexts | queues | buffers)
    def release(self, thing):
        if thing:
            thing["it"].release()
            thing["released"] = True

    @rule(queue=consumes(queues))
    def drop_queue(self, queue):
        if queue:
            del queue["it"]

    @rule(buffer=consumes(buffers))
    def drop_buffer(self, buffer):
        if buffer:
            del buffer["it"]


def test_any_order_of_creating_using_releasing_and_dropping():
    with ScriptedDriver(driver_device("pocl")) as driver:
        run_state_machine_as_test(Lifetimes, settings=settings(max_examples=25, stateful_step_count=40))
        assert driver.count("clEnqueueNDRangeKernel") > 10
        assert eventually(lambda: not driver.leaks()), driver.leaks()
        assert not driver.double_releases
