"""A real OpenGL or OpenGL ES context with no window, through EGL."""

import contextlib
import ctypes
from ctypes import c_int, c_void_p

from claret.runtime.opengl import _current_gl
from tests.support import need

_NONE, _PLATFORM_DEVICE, _MAJOR, _MINOR, _PROFILE = 0x3038, 0x313F, 0x3098, 0x30FB, 0x30FD
# The API, and the context's attributes.
PROFILES = {
    "core": (0x30A2, (_MAJOR, 3, _MINOR, 3, _PROFILE, 1)),
    "compatibility": (0x30A2, (_MAJOR, 3, _MINOR, 3, _PROFILE, 2)),
    "es": (0x30A0, (_MAJOR, 3, _MINOR, 1)),
}


def load():
    try:
        library = ctypes.CDLL("libEGL.so.1")
    except OSError:
        need(False, "EGL is not installed")
    library.eglGetProcAddress.restype = library.eglCreateContext.restype = c_void_p
    library.eglGetCurrentContext.restype = c_void_p
    return library


def _display(egl):
    def extension(name, result):
        return ctypes.CFUNCTYPE(result)(egl.eglGetProcAddress(name))

    devices, count = (c_void_p * 16)(), c_int()
    extension(b"eglQueryDevicesEXT", c_int)(16, devices, ctypes.byref(count))
    for device in devices[: count.value]:
        display = c_void_p(
            extension(b"eglGetPlatformDisplayEXT", c_void_p)(_PLATFORM_DEVICE, c_void_p(device), None)
        )
        if egl.eglInitialize(display, None, None):
            return display
    return need(False, "EGL has no device")


@contextlib.contextmanager
def context(profile="core"):
    """Makes a new context current, and gives what calls its functions."""
    egl, (api, attributes) = load(), PROFILES[profile]
    display, previous = _display(egl), c_void_p(egl.eglGetCurrentContext())
    egl.eglBindAPI(api)
    handle = c_void_p(egl.eglCreateContext(display, None, None, (c_int * 7)(*attributes, _NONE)))
    need(handle and egl.eglMakeCurrent(display, None, None, handle), f"EGL gives no {profile} context")
    try:
        yield _current_gl.current()
    finally:
        egl.eglMakeCurrent(display, None, None, previous)
        egl.eglDestroyContext(display, handle)
