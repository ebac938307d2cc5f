"""The calling thread's current OpenGL context, through whichever window system has one."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from claret._registry import constants as c

# Apple's own key, which the Khronos registry does not have.
_CGL_SHAREGROUP_APPLE = 0x10000000


class WindowSystem(NamedTuple):
    libraries: tuple[str, ...]
    get_context: str
    get_display: str
    display_key: int


_SYSTEMS = (
    WindowSystem(
        ("libEGL.so.1", "libEGL.dll"), "eglGetCurrentContext", "eglGetCurrentDisplay", c.CL_EGL_DISPLAY_KHR
    ),
    WindowSystem(
        ("libGLX.so.0", "libGL.so.1"), "glXGetCurrentContext", "glXGetCurrentDisplay", c.CL_GLX_DISPLAY_KHR
    ),
    WindowSystem(("opengl32.dll",), "wglGetCurrentContext", "wglGetCurrentDC", c.CL_WGL_HDC_KHR),
    WindowSystem(
        ("/System/Library/Frameworks/OpenGL.framework/OpenGL",),
        "CGLGetCurrentContext",
        "CGLGetShareGroup",
        _CGL_SHAREGROUP_APPLE,
    ),
)
_GL_LIBRARIES = (
    "libOpenGL.so.0",
    "libGLESv2.so.2",
    *(name for system in _SYSTEMS for name in system.libraries),
)


def open_if_loaded(name: str) -> Any:
    """A library that is not loaded yet cannot have a current context."""
    try:
        return ctypes.CDLL(name) if sys.platform == "win32" else ctypes.CDLL(name, os.RTLD_NOLOAD)
    except OSError:
        return None


def _functions(libraries: tuple[str, ...], name: str) -> Iterator[Any]:
    for library in map(open_if_loaded, libraries):
        if function := getattr(library, name, None):
            function.restype = ctypes.c_void_p
            yield function


def sharing_properties() -> dict[int, int]:
    """The context properties that name it. Empty if there is none."""
    for system in _SYSTEMS:
        for get_context in _functions(system.libraries, system.get_context):
            if context := get_context():
                get_display = next(_functions(system.libraries, system.get_display))
                if system.display_key == _CGL_SHAREGROUP_APPLE:
                    return {system.display_key: get_display(ctypes.c_void_p(context))}
                return {c.CL_GL_CONTEXT_KHR: context, system.display_key: get_display()}
    return {}


def finish() -> None:
    if sharing_properties() and (gl_finish := next(_functions(_GL_LIBRARIES, "glFinish"), None)):
        gl_finish()
