"""Long runs and long waits: flat memory, an idle core, and a prompt answer to Ctrl-C."""

from __future__ import annotations

import argparse
import os
import signal
import threading
import time
from collections.abc import Callable

import numpy as np
import psutil

import claret as cl

PROGRAM = cl.Program("""
kernel void churn(global uint *state, uint rounds) {
    uint value = state[1];
    for (uint round = 0; round < rounds; round++) value = (value ^ value >> 7) * 1664525u + round;
    state[0] += 1;
    state[1] = value;
}""")


def growth(work: Callable[[], object], count: int) -> str:
    """Resident memory after the first tenth of the work, and its peak over the rest."""
    sizes = []
    for _ in range(100):
        for _ in range(count // 100):
            work()
        sizes.append(psutil.Process().memory_info().rss / 2**20)
    cl.device().queue.finish()
    return f"{max(sizes[:10]):.0f} MiB after a tenth, at most {max(sizes):.0f} MiB"


def rounds_for(seconds: float, launch: cl.Launch, state: cl.Buffer) -> int:
    launch(state, 1).wait()
    start = time.perf_counter()
    launch(state, 1 << 22).wait()
    return min(int(seconds / (time.perf_counter() - start) * (1 << 22)), 2**32 - 1)


def interrupted(wait: Callable[[], object]) -> str:
    """How long after the signal the wait ended, and how busy this thread was until then."""
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    start, used = time.perf_counter(), time.thread_time()
    try:
        wait()
        time.sleep(1)
    except KeyboardInterrupt:
        took = time.perf_counter() - start
        return f"Ctrl-C answered in {1e3 * (took - 0.5):.0f} ms; {(time.thread_time() - used) / took:.1%} of a core"
    raise RuntimeError("the signal never arrived")


def main(count: int) -> None:
    state, launch = cl.Buffer(np.zeros(2, np.uint32)), PROGRAM.churn.over(1)
    large, queue = cl.Buffer.empty(1 << 26, np.uint8), cl.device().queue
    second = rounds_for(1, launch, state)
    waits = {"queue.finish": queue.finish, "small read": large[:512].read, "large read": large.read}
    for name, wait in {**waits, "write": lambda: state.write([0, 0])}.items():
        launch(state, second)
        print(f"{name} behind a 1 s kernel: {interrupted(wait)}")
        queue.finish()
    slow = max(second // 50_000, 1)
    state.fill(0)
    print(f"{count:,} launches: {growth(lambda: launch(state, 1), count)}")
    print(
        f"{count:,} launches of 20 us, so the host runs ahead: {growth(lambda: launch(state, slow), count)}"
    )
    if state.read()[0] != 2 * count:
        raise RuntimeError("launches were lost")
    print(
        f"{count:,} buffers, each launched on: {growth(lambda: launch(cl.Buffer.empty(256, np.uint32), slow), count)}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", help="a selector; by default, the current device")
    parser.add_argument("--count", type=int, default=1_000_000)
    options = parser.parse_args()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
    with cl.device(options.device) as chosen:
        print(f"{chosen.name} ({chosen.platform.name})")
        main(options.count)
