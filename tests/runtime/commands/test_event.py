import asyncio
import threading
import warnings

import numpy as np
import pytest

import claret as cl
from tests.scripted import ScriptedDriver
from tests.support import eventually

ADD = cl.Program("kernel void add(global int *v) { v[get_global_id(0)] += 1; }")["add"]


def held_back():
    gate, values = cl.UserEvent(), cl.Buffer(np.int32([0]))
    return gate, ADD.over(1, queue=cl.Queue(), after=gate)(values)


def test_status_and_timeout(device):
    gate, event = held_back()
    assert not event.done
    assert event.status > cl.EventStatus.COMPLETE
    for timeout in (0, 0.03):
        with pytest.raises(TimeoutError):
            event.wait(timeout)
    with pytest.raises(TimeoutError, match="2 of 2"):
        cl.wait([gate, event], timeout=0.01)
    gate.complete()
    assert eventually(lambda: event.done)
    cl.wait([gate, event])
    assert event.status is cl.EventStatus.COMPLETE
    with pytest.raises(ValueError, match="already"):
        gate.complete()


def test_a_failed_user_event(device):
    gate, called = cl.UserEvent(), []
    gate.add_done_callback(called.append)
    gate.fail()
    assert gate.status is cl.EventStatus.FAILED
    with pytest.raises(cl.Error):
        gate.wait()
    with pytest.raises(cl.Error):
        device.queue.marker(after=gate)
    assert eventually(lambda: called == [gate])


def test_times(device):
    values = cl.Buffer(np.zeros(1024, np.int32))
    event = ADD.over(1024, queue=cl.Queue(profiling=True))(values)
    assert event.duration == pytest.approx((event.times.ended - event.times.started) / 1e9)
    assert event.times.ended >= event.times.started
    with pytest.raises(cl.Error, match=r"cl\.profile\(\).*profiling=True"):
        ADD.over(1)(values).duration  # noqa: B018


def test_callbacks_share_one_thread(device):
    gate, _ = held_back()
    queue, threads, before = cl.Queue(), [], threading.active_count()
    for _ in range(100):
        queue.marker(after=gate).add_done_callback(
            lambda event: threads.append((threading.current_thread(), event.done))
        )
    assert threading.active_count() <= before + 1
    assert not threads
    gate.complete()
    assert eventually(lambda: len(threads) == 100)
    gate.add_done_callback(lambda event: threads.append((threading.current_thread(), event.done)))
    assert eventually(lambda: len(threads) == 101)
    assert {(thread.name, done) for thread, done in threads} == {("claret-callbacks", True)}


def test_a_callback_that_raises_is_a_warning(fast_device):
    event, later = fast_device.queue.marker(), threading.Event()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        event.add_done_callback(lambda _: 1 / 0)
        assert eventually(lambda: caught)
    assert "ZeroDivisionError" in str(caught[0].message)
    event.add_done_callback(lambda _: later.set())
    assert later.wait(20)


def test_await(device):
    gate, event = held_back()

    async def main():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(event, 0.02)
        asyncio.get_running_loop().call_later(0.02, gate.complete)
        await asyncio.gather(event, gate)
        return event.done

    assert asyncio.run(main())


def test_an_event_may_outlive_the_loop_that_awaited_it(fast_device):
    gate, event = held_back()

    async def main():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(event, 0.01)

    asyncio.run(main())
    later = threading.Event()
    with warnings.catch_warnings(record=True) as caught:
        gate.complete()
        event.wait()
        event.add_done_callback(lambda _: later.set())
        assert later.wait(20)
    assert not caught


def test_an_event_of_another_context(fast_device):
    foreign = cl.Context(fast_device).queue.marker()
    with pytest.raises(ValueError, match="another context"):
        fast_device.queue.marker(after=foreign)


def test_a_released_event_still_orders_its_memory(fast_device):
    gate, values = cl.UserEvent(), cl.Buffer(np.int32([0]))
    event = ADD.over(1, queue=cl.Queue(), after=gate)(values)
    event.release()
    event.release()
    with pytest.raises(cl.errors.ReleasedError):
        event.wait()
    threading.Timer(0.05, gate.complete).start()
    assert values.read()[0] == 1


@pytest.mark.parametrize("use", ["wait", "hold", "after", "handle"])
def test_an_event_after_many_ignored_ones_is_as_good_as_any(fast_device, use):
    with ScriptedDriver(fast_device) as driver, cl.devices()[0] as device:
        values, other = cl.Buffer(np.int32([0])), cl.Queue()
        for _ in range(99):
            ADD.over(1)(values)
        event = ADD.over(1)(values)
        assert not [call for call in driver.calls if "NDRange" in call.name][-1].arguments[-1]
        if use == "hold":
            device.queue.marker(after=(later := cl.UserEvent()))
        elif use == "after":
            event = other.marker(after=event)
        elif use == "handle":
            event = cl.Event.from_int_ptr(event.int_ptr)
        event.wait(timeout=20)
        assert values.read(queue=other)[0] == 100
        if use == "hold":
            later.complete()
