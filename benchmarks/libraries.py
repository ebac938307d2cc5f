"""Claret and its peers behind one face, each used as its own documentation advises."""

from __future__ import annotations

import ctypes
import ctypes.util
import warnings
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

import claret as cl
import claret.array as xp


class Library:
    """NumPy, and the methods that the others replace."""

    name = "NumPy"
    functions: Any = np

    def __init__(self, device: cl.Device) -> None:
        self.device = device

    def upload(self, host: np.ndarray) -> Any:
        return host

    def download(self, array: Any, out: np.ndarray | None = None) -> np.ndarray:
        return np.asarray(array)

    def bind(self, compute: Callable[..., Any], *arrays: Any) -> Callable[[], Any]:
        """A function that enqueues all of the computation, and returns its result."""
        functions = self.functions
        return lambda: compute(functions, *arrays)

    def finish(self) -> None:
        pass


class Claret(Library):
    name = "Claret"
    functions = xp

    def upload(self, host: np.ndarray) -> Any:
        return xp.asarray(host, device=self.device)

    def download(self, array: Any, out: np.ndarray | None = None) -> np.ndarray:
        if out is None:
            return np.asarray(array)
        array.buffer.read(out=out)
        return out

    def bind(self, compute: Callable[..., Any], *arrays: Any) -> Callable[[], Any]:
        def run() -> Any:
            result = compute(xp, *arrays)
            xp.evaluate(result)
            return result

        return run

    def finish(self) -> None:
        self.device.queue.finish()


class PyOpenCL(Library):
    """On the same device, with its memory pool."""

    name = "PyOpenCL"

    def __init__(self, device: cl.Device) -> None:
        import pyopencl
        from pyopencl import algorithm, array, clmath, tools

        warnings.filterwarnings("ignore", category=pyopencl.CompilerWarning)
        context = pyopencl.Context([pyopencl.Device.from_int_ptr(device.int_ptr)])
        self.queue = pyopencl.CommandQueue(context)
        self.pool = tools.MemoryPool(tools.ImmediateAllocator(self.queue))
        self.to_device = array.to_device
        sorters = []

        def sort(keys: Any) -> Any:
            if not sorters:
                sorters.append(algorithm.RadixSort(context, "uint *keys", "keys[i]", ["keys"]))
            (result,), _ = sorters[0](keys, key_bits=32, queue=self.queue, allocator=self.pool)
            return result

        self.functions = SimpleNamespace(sqrt=clmath.sqrt, exp=clmath.exp, sort=sort)

    def upload(self, host: np.ndarray) -> Any:
        return self.to_device(self.queue, host, allocator=self.pool)

    def download(self, array: Any, out: np.ndarray | None = None) -> np.ndarray:
        return array.get(ary=out)

    def finish(self) -> None:
        self.queue.finish()


class CuPy(Library):
    name = "CuPy"

    def __init__(self, device: cl.Device) -> None:
        import cupy

        runtime = cupy.cuda.runtime
        try:
            names = [runtime.getDeviceProperties(i)["name"].decode() for i in range(runtime.getDeviceCount())]
            cupy.cuda.Device(names.index(device.name)).use()
        except (runtime.CUDARuntimeError, ValueError) as error:
            raise ImportError(f"CUDA does not offer {device.name}") from error
        self.functions = cupy

    def upload(self, host: np.ndarray) -> Any:
        return self.functions.asarray(host)

    def download(self, array: Any, out: np.ndarray | None = None) -> np.ndarray:
        return array.get(out=out)

    def finish(self) -> None:
        self.functions.cuda.runtime.deviceSynchronize()


class CLBlast(Library):
    """Its SGEMM, with the tuning that it ships with, into a result that is allocated once."""

    name = "CLBlast"
    ROW_MAJOR, NOT_TRANSPOSED = 101, 111

    def __init__(self, device: cl.Device) -> None:
        super().__init__(device)
        try:
            self.library = ctypes.CDLL(ctypes.util.find_library("clblast") or "libclblast.so.1")
        except OSError as error:
            raise ImportError(str(error)) from error
        self.queue = cl.Queue(device)

    def upload(self, host: np.ndarray) -> Any:
        buffer = cl.Buffer(host, device=self.device)
        self.device.queue.finish()
        return buffer

    def download(self, array: Any, out: np.ndarray | None = None) -> np.ndarray:
        self.finish()
        return array.read()

    def bind(self, compute: Callable[..., Any], *arrays: Any) -> Callable[[], Any]:
        a, b = arrays
        (m, k), n = a.shape, b.shape[1]
        out = self.upload(np.zeros((m, n), np.float32))
        size = ctypes.c_size_t
        layout = self.ROW_MAJOR, self.NOT_TRANSPOSED, self.NOT_TRANSPOSED, size(m), size(n), size(k)
        queue = ctypes.byref(ctypes.c_void_p(self.queue.int_ptr))

        def matrix(buffer: cl.Buffer) -> tuple[object, ...]:
            return ctypes.c_void_p(buffer.int_ptr), size(0), size(buffer.shape[1])

        # Left to itself, it would allocate its padded copies anew in every call.
        needed = size()
        strides = (part for buffer in (a, b, out) for part in matrix(buffer)[1:])
        self._call("CLBlastSGemmTempBufferSize", *layout, *strides, queue, ctypes.byref(needed))
        scratch = cl.Buffer.empty(max(needed.value, 1), np.uint8, device=self.device)

        def run() -> cl.Buffer:
            operands = ctypes.c_float(1), *matrix(a), *matrix(b), ctypes.c_float(0), *matrix(out)
            temporary = ctypes.c_void_p(scratch.int_ptr)
            self._call("CLBlastSgemmWithTempBuffer", *layout, *operands, queue, None, temporary)
            return out

        return run

    def finish(self) -> None:
        self.queue.finish()

    def _call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.library, function)(*arguments):
            raise RuntimeError(f"{function} failed with status {status}")


PEERS = {library.name: library for library in (Library, PyOpenCL, CuPy, CLBlast)}
