"""NumPy arrays that are passed straight to a kernel."""

from __future__ import annotations

from typing import Any

import numpy as np

from claret.runtime.base._capturing import refuse
from claret.runtime.commands._event import Event
from claret.runtime.commands._queue import Queue
from claret.runtime.memory import _values
from claret.runtime.memory._buffer import Buffer
from claret.runtime.memory._values import HostArray

# NumPy's exact test can take exponential time. Past this effort, arrays count as overlapping.
_OVERLAP_EFFORT = 100_000


class HostArgument:
    """One array, for however many parameters it was given."""

    def __init__(self, array: HostArray, dtype: np.dtype[Any], write: bool, what: str) -> None:
        self.array, self.dtype, self.write, self.what = array, dtype, write, what

    def send(self, queue: Queue) -> None:
        if self.write:
            refuse(
                f"{self.what} is a NumPy array that the kernel may write, and so has to be downloaded",
                "Pass a Buffer or a claret.array array, or if the kernel only reads it, declare the pointer const.",
            )
        self.sent = _values.contiguous(self.array, self.dtype)
        self.buffer = Buffer(self.sent, context=queue.context)

    def fetch(self, queue: Queue, launched: Event) -> None:
        if self.array.flags.writeable and not _repeats_elements(self.array):
            self.buffer.read(self.array, queue=queue, after=launched)
            return
        result = self.buffer.read(queue=queue, after=launched)
        if not _same_bits(result, self.sent):
            reason = "repeats its elements (a stride is 0)" if self.array.flags.writeable else "is read-only"
            raise ValueError(f"the kernel changed {self.what}, but that array {reason}: pass a writable copy")


def gather(known: list[HostArgument], new: HostArgument) -> HostArgument:
    """The entry of `known` for this array, which is added if it is not there."""
    for other in known:
        if not np.may_share_memory(other.array, new.array):
            continue
        if _view(other) == _view(new):
            if new.write and not (other.write and other.array.flags.writeable):
                other.array, other.what, other.write = new.array, new.what, True
            return other
    known.append(new)
    return new


def check_overlaps(arguments: list[HostArgument]) -> None:
    for index, one in enumerate(arguments):
        for other in arguments[:index]:
            if any(side.write and side.array.flags.writeable for side in (one, other)) and _overlap(
                one, other
            ):
                raise ValueError(
                    f"{other.what} and {one.what} overlap in memory, and the kernel may write to one of them: "
                    "pass a .copy(), or the very same view for both"
                )


def _view(argument: HostArgument) -> tuple[object, ...]:
    array = argument.array
    order = array.size if array.flags.c_contiguous else (array.shape, array.strides)
    return array.ctypes.data, order, array.dtype, argument.dtype


def _overlap(one: HostArgument, other: HostArgument) -> bool:
    try:
        return np.shares_memory(one.array, other.array, _OVERLAP_EFFORT)  # type: ignore[arg-type]
    except np.exceptions.TooHardError:
        return True


def _repeats_elements(array: HostArray) -> bool:
    return array.size > 0 and any(
        n > 1 and not stride for n, stride in zip(array.shape, array.strides, strict=True)
    )


def _same_bits(one: HostArray, other: HostArray) -> bool:
    return np.array_equal(_values.raw_bytes(one), _values.raw_bytes(other))
