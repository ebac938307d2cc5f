"""The worker plugin, and what `dask.array` has to be told about our arrays."""

from __future__ import annotations

import asyncio
import os
import pickle
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

try:
    from dask.array import register_chunk_type
    from dask.array.dispatch import divide_lookup
    from dask.sizeof import sizeof
    from distributed import WorkerPlugin
except ImportError as error:
    raise ImportError(
        f"claret.parallel.dask needs Dask: install Claret with its `dask` extra ({error})"
    ) from error

from claret.array import Array
from claret.errors import Error
from claret.errors._base import check_pickle_version
from claret.parallel._hardware import chosen_devices
from claret.runtime.devices._selection import listing

_VARIABLE = "CLARET_DEVICE"
_CLAIM = "claret-device"
_PICKLE_VERSION = 1


def _divide(dividend: Any, divisor: Any, dtype: Any = None) -> Any:
    """Dask combines the parts of a variance in float64, whatever the array's dtype and device."""
    quotient = np.divide(dividend, divisor)
    if dtype is None or (np.dtype(dtype) == np.float64 and not quotient.device.has_fp64):
        return quotient
    return quotient.astype(dtype)


divide_lookup.register(Array, _divide)  # type: ignore[no-untyped-call]
register_chunk_type(Array)  # type: ignore[no-untyped-call]
# The scheduler moves the smaller of a task's inputs, and a worker spills by this figure.
sizeof.register(Array, lambda array: array.nbytes)  # type: ignore[no-untyped-call]


class DevicePlugin(WorkerPlugin):
    """Spreads each host's worker processes evenly over its devices, best device first.

    Register it with `client.register_plugin(DevicePlugin())` before submitting work. A worker's device is
    then the current one in its tasks. A worker that joins later, or replaces one that died, takes the
    device with the fewest workers.

    Args:
        devices: A selector or a list of selectors, which each worker applies to its own host. By default
            every physical device is used.
    """

    name = "claret-devices"

    def __init__(self, devices: str | Iterable[str] | None = None) -> None:
        self._selectors = (
            devices if isinstance(devices, str) or not isinstance(devices, Iterable) else [*devices]
        )
        listed = self._selectors if isinstance(self._selectors, list) else [self._selectors or ""]
        if not all(isinstance(selector, str) for selector in listed):
            raise TypeError("devices must be selectors such as 'gpu': a Device means nothing on another host")
        self._previous: str | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_plugin, (_PICKLE_VERSION, self._selectors)

    async def setup(self, worker: Any) -> None:
        """Choose the worker's device. Dask calls this."""
        self._previous = os.environ.get(_VARIABLE)
        # Loading a driver can take seconds, for which the worker must not fall silent.
        candidates = await asyncio.to_thread(chosen_devices, self._selectors)
        indices = {device: index for index, device in listing()[0].items()}
        remaining = {indices[device]: device for device in candidates}
        while True:
            arguments = pickle.dumps((worker.address, os.getpid(), list(remaining)))
            reply = await worker.scheduler.run_function(function=pickle.dumps(_claim), args=arguments)
            if reply["status"] != "OK":
                raise RuntimeError(f"the scheduler could not assign a device: {reply.get('exception_text')}")
            index = reply["result"]
            try:
                await asyncio.to_thread(getattr, remaining.pop(index), "context")
            except Error:
                if not remaining:
                    raise
            else:
                # No `with` could cover all the threads on which Dask runs tasks and unpickles their data.
                os.environ[_VARIABLE] = index
                return

    def teardown(self, worker: Any) -> None:
        """Give the worker its former default device back. Dask calls this."""
        os.environ.pop(_VARIABLE, None)
        if self._previous is not None:
            os.environ[_VARIABLE] = self._previous


def _claim(address: str, process: int, indices: list[str], dask_scheduler: Any) -> str:
    """Runs on the scheduler, one call at a time. A claim is kept with its worker, and so dies with it."""
    claimant = dask_scheduler.workers[address]
    neighbours = [one for one in dask_scheduler.workers.values() if one.host == claimant.host]
    claims = dict(one.extra[_CLAIM] for one in neighbours if one is not claimant and _CLAIM in one.extra)
    load = Counter(claims.values())
    # Workers that are threads of one process have one default device between them.
    index: str = claims[process] if claims.get(process) in indices else min(indices, key=load.__getitem__)
    claimant.extra[_CLAIM] = process, index
    return index


def _restore_plugin(version: int, selectors: str | list[str] | None) -> DevicePlugin:
    """What every pickle of the plugin calls. Its name and place cannot change."""
    check_pickle_version("plugin", version, _PICKLE_VERSION)
    return DevicePlugin(selectors)
