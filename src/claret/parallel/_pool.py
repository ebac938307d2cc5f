"""`DevicePool`: an executor with one worker thread for each device."""

from __future__ import annotations

import sys
import threading
import warnings
import weakref
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from functools import partial
from typing import Any, NamedTuple, ParamSpec, TypeVar

import numpy as np

from claret.errors import ClaretWarning, Error
from claret.parallel._hardware import Devices, chosen_devices
from claret.programs._program import Program
from claret.runtime.devices._device import Device

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_IDLE_SECONDS = 0.1


class DevicePool(Executor):
    """Runs tasks on several devices, each of which takes the next task when it is done with its last.

    A task runs on its worker's thread with that device current, so `claret.device()` names it. It counts
    as done when the device has finished what it enqueued. A device that stops working is left out from
    then on, with a warning; only the task that it was running fails.

    Args:
        devices: Devices or selectors to use, in a list. With one selector or None, every physical device
            that fits is used once, however many drivers offer it.
        initializer: Called once on each worker, with its device current, before its first task. If it
            raises, that device is left out.
        initargs: The initializer's arguments.
    """

    def __init__(
        self,
        devices: Devices = None,
        *,
        initializer: Callable[..., object] | None = None,
        initargs: tuple[Any, ...] = (),
    ) -> None:
        if initializer is not None and not callable(initializer):
            raise TypeError(f"initializer must be a function, not {initializer!r}")
        self._devices = tuple(chosen_devices(devices))
        self._backlog = _Backlog(len(self._devices))
        prepare = partial(initializer, *initargs) if initializer else None
        # The workers do not know the pool, so dropping it lets them finish and end.
        self._threads = [
            threading.Thread(
                target=_work, args=(device, self._backlog, prepare), name="claret-pool", daemon=False
            )
            for device in self._devices
        ]
        weakref.finalize(self, self._backlog.close, False)
        for thread in self._threads:
            thread.start()

    @property
    def devices(self) -> tuple[Device, ...]:
        """The devices that it started a worker for."""
        return self._devices

    def submit(
        self, fn: Callable[_Parameters, _Result], /, *args: _Parameters.args, **kwargs: _Parameters.kwargs
    ) -> Future[_Result]:
        """Run `fn(*args, **kwargs)` on the next free device."""
        future: Future[_Result] = Future()
        self._backlog.put(_Task(future, partial(fn, *args, **kwargs)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Take no more tasks. Those submitted still run, unless `cancel_futures` is true."""
        self._backlog.close(cancel_futures)
        for thread in self._threads if wait else ():
            thread.join()

    def __repr__(self) -> str:
        return f"<DevicePool of {', '.join(device.name for device in self._devices)}>"


class _Task(NamedTuple):
    future: Future[Any]
    run: Callable[[], object]


class _Backlog:
    """The tasks that no worker has taken yet."""

    def __init__(self, workers: int) -> None:
        self._tasks: deque[_Task] = deque()
        self._changed = threading.Condition()
        self._workers = workers
        self._failures: list[tuple[str, BaseException]] = []
        self._closed = False

    def put(self, task: _Task) -> None:
        with self._changed:
            if not self._workers:
                raise self._broken()
            if self._closed:
                raise RuntimeError("cannot submit a task to a DevicePool after its shutdown")
            self._tasks.append(task)
            self._changed.notify()

    def take(self) -> _Task | None:
        """The next task, or None when there will be no more."""
        with self._changed:
            while not self._tasks and not self._closed:
                self._changed.wait(_IDLE_SECONDS)
                # The interpreter joins the workers before it calls anything that could tell them to end.
                if not threading.main_thread().is_alive():
                    self._closed = True
            return self._tasks.popleft() if self._tasks else None

    def close(self, cancel: bool) -> None:
        with self._changed:
            self._closed = True
            dropped = self._drain() if cancel else []
            self._changed.notify_all()
        for task in dropped:
            task.future.cancel()
            task.future.set_running_or_notify_cancel()

    def retire(self, device: Device, reason: BaseException) -> None:
        """Go on without a device. After the last, the tasks that are left fail."""
        with self._changed:
            self._workers -= 1
            self._failures.append((device.name, reason))
            dropped = [] if self._workers else self._drain()
        for task in dropped:
            if task.future.set_running_or_notify_cancel():
                task.future.set_exception(self._broken())
        message = f"The pool goes on without {device.name}: {type(reason).__name__}: {reason}"
        warnings.warn(message, ClaretWarning, stacklevel=1)

    def _drain(self) -> list[_Task]:
        tasks = list(self._tasks)
        self._tasks.clear()
        return tasks

    def _broken(self) -> BrokenExecutor:
        reasons = "".join(f"\n{name}: {type(reason).__name__}: {reason}" for name, reason in self._failures)
        error = BrokenExecutor(f"every device of the pool has failed{reasons}")
        error.__cause__ = self._failures[-1][1]
        return error


def _work(device: Device, backlog: _Backlog, prepare: Callable[[], object] | None) -> None:
    try:
        with device:
            device.queue.finish()
            if prepare is not None:
                prepare()
            while task := backlog.take():
                suspect = _run(task, device)
                # The last task's arguments and result may hold much of the device's memory.
                del task
                if suspect:
                    _check_health()
    except BaseException as error:
        backlog.retire(device, error)


def _run(task: _Task, device: Device) -> bool:
    """Run a task to its end, and say whether it failed in a way that the device may be to blame for."""
    if not task.future.set_running_or_notify_cancel():
        return False
    try:
        result = task.run()
        # Otherwise a slow device would take every task, and only queue up the work.
        _evaluate_arrays(result)
        device.queue.finish()
    except BaseException as error:
        task.future.set_exception(error)
        return _involves_driver(error)
    task.future.set_result(result)
    return False


def _evaluate_arrays(result: object) -> None:
    if "claret.array" in sys.modules:
        from claret import array

        values = (
            result.values()
            if isinstance(result, dict)
            else result
            if isinstance(result, tuple | list)
            else [result]
        )
        array.evaluate(*(value for value in values if isinstance(value, array.Array)))


def _involves_driver(error: BaseException) -> bool:
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        link = link.__cause__ or link.__context__
    return any(isinstance(one, Error) for one in chain)


def _check_health() -> None:
    """Raise if the current device is dead. It would fail each task at once, and so take them all."""
    Program("kernel void alive(global int *flag) { *flag = 1; }").alive.over(1)(np.zeros(1, np.int32))
