"""Failing a user event. A driver that mishandles it crashes later, so these run in a process of their own."""

import contextlib
import random

import numpy as np
import pytest

import claret as cl
from tests.support import SCRUB_FREED_MEMORY, driver_device, run_python, selector

PROGRAM = cl.Program("""
kernel void add(global int *v) { v[0] += 1; }
kernel void churn(global int *v, int rounds) {
    uint x = v[0];
    for (int i = 0; i < rounds; i++) x = x * 1664525 + i;
    v[1] = x;
}""")
ADD, CHURN = PROGRAM["add"], PROGRAM["churn"]


def counter():
    return cl.Buffer(np.int32([0, 0]))


def assert_abandoned(event):
    with pytest.raises(cl.Error):
        event.wait(timeout=20)


def behind_ignored_events():
    values, gate = counter(), cl.UserEvent()
    for _ in range(40):
        ADD.over(1)(values)
    event = ADD.over(1, after=gate)(values)
    gate.fail()
    with pytest.raises(cl.Error, match="never ran" if cl.device().platform._driver != "nvidia" else None):
        event.wait(timeout=20)


def with_events_that_nobody_holds():
    values, gate = counter(), cl.UserEvent()
    event = ADD.over(1, after=gate)(values)
    for _ in range(50):
        ADD.over(1)(values)
    with cl.profile():
        ADD.over(1)(values)
    gate.fail()
    assert_abandoned(event)


def by_two_routes():
    gate = cl.UserEvent()
    event = ADD.over(1, after=[cl.Queue().marker(after=gate) for _ in range(2)])(counter())
    gate.fail()
    assert_abandoned(event)


def by_two_gates():
    gates = [cl.UserEvent(), cl.UserEvent()]
    event = ADD.over(1, after=gates)(counter())
    for gate in gates:
        gate.fail()
    assert_abandoned(event)


def through_a_command_of_the_same_queue():
    gate = cl.UserEvent()
    event = ADD.over(1, after=ADD.over(1, after=gate)(counter()))(counter())
    gate.fail()
    assert_abandoned(event)


def before_the_command_is_enqueued():
    gate = cl.UserEvent()
    event = ADD.over(1, after=gate)(counter())
    gate.fail()
    with pytest.raises(cl.Error):
        ADD.over(1, after=event)(counter()).wait(timeout=20)


def not_by_dropping_the_gate():
    event = cl.Queue().marker(after=[cl.UserEvent(), cl.UserEvent()])
    assert not event.done


def as_earlier_commands_end():
    values, draw = counter(), random.Random(0)
    for _ in range(1000 if cl.device().platform._driver == "pocl" else 1):
        gate = cl.UserEvent()
        CHURN.over(1)(values, draw.randrange(30_000))
        event = ADD.over(1, after=gate)(values)
        gate.fail()
        assert_abandoned(event)


def in_a_random_graph(graphs=50):
    for draw in map(random.Random, range(graphs)):
        queues, gates = [cl.Queue() for _ in range(3)], [cl.UserEvent() for _ in range(3)]
        failing = draw.sample(gates, draw.randrange(3))
        doomed, at_risk, commands = set(failing), set(failing), {}
        for values in [counter() for _ in range(12)]:
            queue, after = draw.choice(queues), draw.sample([*gates, *commands], draw.randrange(3))
            event = ADD.over(1, queue=queue, after=after)(values)
            commands[event] = values
            if doomed.intersection(after):
                doomed.add(event)
            if at_risk.intersection([queue, *after]):
                at_risk |= {queue, event}  # Drivers differ on what merely follows in a queue.
        for gate in draw.sample(gates, 3):
            gate.fail() if gate in failing else gate.complete()
        for event, values in commands.items():
            if event in doomed:
                assert_abandoned(event)
            elif event in at_risk:
                with contextlib.suppress(cl.Error):
                    event.wait(timeout=20)
            else:
                assert values.read()[0] == 1


def run_scenarios():
    scenarios = [
        behind_ignored_events,
        with_events_that_nobody_holds,
        by_two_gates,
        before_the_command_is_enqueued,
        not_by_dropping_the_gate,
        as_earlier_commands_end,
    ]
    # How far a failure passes on from command to command is up to the driver: see docs/limits.md.
    if cl.device().platform._driver in ("pocl", "intel-cpu", "rusticl"):
        scenarios += [through_a_command_of_the_same_queue, by_two_routes, in_a_random_graph]
    for scenario in scenarios * 3:
        print(scenario.__name__, flush=True)
        with cl.Context():
            scenario()


def test_a_failed_gate_abandons_its_commands_and_harms_nothing(device):
    code = f"from {__name__} import run_scenarios; run_scenarios()"
    result = run_python(code, {"CLARET_DEVICE": selector(device), **SCRUB_FREED_MEMORY}, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_failure_that_would_crash_the_driver_is_refused():
    with driver_device("intel-cpu"):
        gate, values = cl.UserEvent(), counter()
        ADD.over(1, queue=cl.Queue(out_of_order=True), after=cl.Queue().marker(after=gate))(values)
        with pytest.raises(cl.errors.UnsupportedError, match="out-of-order"):
            gate.fail()
        gate.complete()
        assert values.read()[0] == 1


def test_a_gate_that_is_completed_through_its_handle_opens(device):
    gate, values = cl.UserEvent(), counter()
    event = ADD.over(1, queue=cl.Queue(), after=gate)(values)
    cl.raw.clSetUserEventStatus(gate, cl.raw.CL_COMPLETE)
    event.wait(timeout=20)
    assert values.read()[0] == 1


def test_a_gate_that_completes_keeps_no_event(device):
    gate, queue = cl.UserEvent(), cl.Queue()
    event = ADD.over(1, queue=queue, after=gate)(counter())
    gate.complete()
    free = ADD.over(1, queue=queue)(counter())
    queue.finish()
    queue.finish()
    assert event.info("reference_count") <= free.info("reference_count")
