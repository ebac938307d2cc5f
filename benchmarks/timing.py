"""Times rivals in turns, so that whatever else the machine does falls on all of them alike."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

ROUNDS = 9
SAMPLE_SECONDS = 0.02
_PAUSE_SECONDS = 0.01
_MOST_PAUSES = 30


class Contender(NamedTuple):
    run: Callable[[], object]
    """Enqueues the work once."""
    finish: Callable[[], object]
    """Waits for all that is enqueued."""


def medians(
    contenders: Mapping[str, Contender], *, rounds: int = ROUNDS, enqueue_only: bool = False
) -> dict[str, float]:
    """Each contender's median seconds a call.

    A sample is as many calls in a row as take about 20 ms, and one wait. With `enqueue_only`, the clock stops
    before that wait.
    """
    calls = {}
    for name, contender in contenders.items():
        _sample(contender, 1, False)  # Builds kernels and fills pools.
        calls[name] = 1
        while calls[name] * _sample(contender, calls[name], False) < SAMPLE_SECONDS:
            calls[name] *= 2

    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            _let_threads_rest()
            samples[name].append(_sample(contender, calls[name], enqueue_only))
    return {name: statistics.median(seconds) for name, seconds in samples.items()}


def _let_threads_rest() -> None:
    """After their work, the threads of a BLAS or a CPU driver spin for a while, on cores that the next rival needs."""
    for _ in range(_MOST_PAUSES):
        before = time.process_time()
        time.sleep(_PAUSE_SECONDS)
        if time.process_time() - before < _PAUSE_SECONDS / 4:
            return


def _sample(contender: Contender, calls: int, enqueue_only: bool) -> float:
    run, finish = contender
    start = time.perf_counter()
    for _ in range(calls):
        run()
    enqueued = time.perf_counter()
    finish()
    return ((enqueued if enqueue_only else time.perf_counter()) - start) / calls
