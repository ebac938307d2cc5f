"""The array class."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from claret.array._engine._host import upload
from claret.array._engine._memory import download
from claret.array._engine._workspace import workspace_for
from claret.array._object import _lending
from claret.array._object._attributes import Attributes
from claret.array._object._printing import elements_text
from claret.errors import ForkError, NoDeviceError
from claret.errors._base import check_pickle_version
from claret.programs.types._dtypes import DType

if TYPE_CHECKING:
    from claret.array._methods import Methods
    from claret.runtime.devices._device import Device
    from claret.runtime.memory._buffer import Buffer
else:
    # The methods are the namespace's functions, which need this class. So they are added once those exist.
    Methods = Attributes

_PICKLE_VERSION = 1
_DLPACK_HOST = 1


class Array(Methods):
    """An array on a device, with NumPy's views, mutation and type promotion.

    Make one with `asarray`, `zeros` and the like, and download it with `np.asarray`. Element-wise operations
    are recorded, and run as one kernel when their result is needed.
    """

    __slots__ = ()
    __array_priority__ = 100

    @property
    def device(self) -> Device:
        """The device that it is on. In a context of several devices, the first."""
        return self._layout.workspace.device

    @property
    def buffer(self) -> Buffer:
        """A buffer that shares its memory. Raises `ValueError` for a view that is not contiguous and aligned.

        Work that reads this memory is no longer deferred, since it can now change unseen. A kernel takes the
        array itself, without that cost.
        """
        return _lending.export(self)

    def _lend_packed(
        self, write: bool, arguments: tuple[object, ...]
    ) -> tuple[Buffer, Callable[[], None] | None]:
        """For a kernel that knows no strides: just its elements, in C order, and what to call after the launch."""
        return _lending.lend(self, write, arguments)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array on a device cannot reach the host without a copy")
        return np.asarray(self._to_host(), dtype)

    def __dlpack_device__(self, /) -> tuple[int, int]:
        """The host, which is where the data of `__dlpack__` is."""
        return _DLPACK_HOST, 0

    def __dlpack__(
        self,
        /,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """A capsule of a copy on the host, since DLPack cannot name an OpenCL context."""
        if copy is False or (
            dl_device is not None and getattr(dl_device[0], "value", dl_device[0]) != _DLPACK_HOST
        ):
            raise BufferError("DLPack exports a copy on the host: to share device memory, use array.buffer")
        # NumPy flags a capsule as a copy only if it makes one itself. Those before version 1 have no flags.
        return download(self).__dlpack__(stream=stream, max_version=max_version, copy=bool(max_version))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_array, (_PICKLE_VERSION, self._to_host())

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()

    def __repr__(self) -> str:
        elements = elements_text(self, separator=", ", prefix="Array(")
        is_shape_unseen = "..." in elements or (not self.size and self.ndim > 1)
        return f"Array({elements}, {f'shape={self.shape}, ' if is_shape_unseen else ''}dtype={self.dtype})"

    def __str__(self) -> str:
        return elements_text(self) if self.ndim else str(download(self)[()])

    def __format__(self, specification: str) -> str:
        if self.ndim and specification:
            raise TypeError(f"only a 0-d array takes a format such as {specification!r}: use np.array2string")
        return str(self) if self.ndim else format(download(self), specification)

    def _to_host(self) -> NDArray[Any]:
        return download(self)


class _WithoutDevice(Array):
    """An array that was unpickled where there is no device, as on a scheduler that only passes it on."""

    __slots__ = ("_error", "_host")

    def __init__(self, host: NDArray[Any], error: NoDeviceError | ForkError) -> None:
        self._host = host
        self._error = error

    def _missing_device(self) -> Exception:
        return self._error.with_traceback(None)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._host.shape

    @property
    def dtype(self) -> DType:
        return self._host.dtype

    @property
    def ndim(self) -> int:
        return self._host.ndim

    @property
    def size(self) -> int:
        return self._host.size

    def __repr__(self) -> str:
        return f"<Array of shape {self.shape} and dtype {self.dtype}, with no device to run on>"

    def _to_host(self) -> NDArray[Any]:
        return self._host.copy()


def _restore_array(version: int, *state: Any) -> Array:
    """Every pickle names this function, so it keeps its name and its module."""
    check_pickle_version("array", version, _PICKLE_VERSION)
    [host] = state
    try:
        workspace = workspace_for()
    except (NoDeviceError, ForkError) as error:
        return _WithoutDevice(host, error)
    return Array(upload(host, workspace))
