import threading

import numpy as np
import pytest

import claret as cl
import claret.array as xp

SEVEN = "kernel void seven(global int *x) { x[1] = 7; }"


@pytest.mark.parametrize("dtype", ["u1", "f2", "i4", "c8"])
def test_a_loop_over_elements_reads_many_at_once(quick_device, dtype):
    host = (np.arange(1500) % 251).astype(dtype)
    x = xp.asarray(host)
    with cl.profile() as profile:
        assert [each.item() for each in x[::-1]] == host[::-1].tolist()
    assert len(profile.records) == -(-host.nbytes // 1024)


@pytest.mark.parametrize(
    "write",
    [
        "x[1] = 7",
        "x += 6",
        "x[...] = x[::-1] * 7",
        "x[[1]] = 7",
        "x.view('u1')[4] = 7",
        "cl.Program(SEVEN).seven.over(1)(x)",
        "x.buffer.write(np.int32([0, 7, 2]))",
    ],
)
def test_an_element_is_read_again_after_any_write(quick_device, write):
    x = xp.asarray(np.int32([0, 1, 2]))
    assert (int(x[0]), int(x[1])) == (0, 1)
    exec(write, globals(), {"x": x})
    assert int(x[1]) == 7


def test_an_element_is_read_again_after_a_replay(quick_device):
    step, x = cl.record(lambda x: x.__iadd__(1)), xp.asarray(np.int32([0, 1, 2]))
    for count in range(1, 5):
        step(x)
        assert int(x[1]) == 1 + count


def test_a_read_by_another_thread_just_before_a_launch_is_not_kept(quick_device):
    x = xp.asarray(np.int32([0, 1, 2]))
    buffer, _ = x._lend_packed(True, (x,))
    watcher = threading.Thread(target=lambda: int(x[0]))
    watcher.start()
    watcher.join()
    cl.Program(SEVEN).seven.over(1)(buffer)
    assert int(x[1]) == 7
