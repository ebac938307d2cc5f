"""Another library works on Claret's buffers: CLBlast multiplies two matrices."""

import ctypes
import ctypes.util
from ctypes import byref, c_float, c_size_t, c_void_p

import numpy as np

import claret as cl

ROW_MAJOR, AS_IS = 101, 111
clblast = ctypes.CDLL(ctypes.util.find_library("clblast") or "libclblast.so.1")


def matrix(buffer):
    """The handle, the offset and the length of a row."""
    return c_void_p(buffer.int_ptr), c_size_t(0), c_size_t(buffer.shape[1])


m, k, n = 96, 64, 80
random = np.random.default_rng(0)
left, right = random.random((m, k), np.float32), random.random((k, n), np.float32)
a, b, product = cl.Buffer(left), cl.Buffer(right), cl.Buffer(np.zeros((m, n), np.float32))

queue, event = c_void_p(cl.device().queue.int_ptr), c_void_p()
sizes = map(c_size_t, (m, n, k))
operands = c_float(1), *matrix(a), *matrix(b), c_float(0), *matrix(product)
if status := clblast.CLBlastSgemm(ROW_MAJOR, AS_IS, AS_IS, *sizes, *operands, byref(queue), byref(event)):
    raise RuntimeError(f"CLBlast failed with status {status}")

# CLBlast hands its reference to the event over, so Claret takes no new one.
result = product.read(after=cl.Event.from_int_ptr(event.value, retain=False))
print("The largest error is", np.abs(result - left @ right).max())
