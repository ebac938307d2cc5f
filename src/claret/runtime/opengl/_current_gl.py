"""The calling thread's current OpenGL context, through whichever window system has one."""

from __future__ import annotations

import contextlib
import ctypes
import os
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from claret._registry import constants as c
from claret.errors import UnsupportedError
from claret.runtime.opengl import _enums as e

# Apple's own key, which the Khronos registry does not have.
CGL_SHAREGROUP_APPLE = 0x10000000
_MOST_PENDING_ERRORS = 16


class WindowSystem(NamedTuple):
    libraries: tuple[str, ...]
    get_context: str
    get_display: str
    display_key: int
    get_address: str = ""


_SYSTEMS = (
    WindowSystem(
        ("libEGL.so.1", "libEGL.dll"),
        "eglGetCurrentContext",
        "eglGetCurrentDisplay",
        c.CL_EGL_DISPLAY_KHR,
        "eglGetProcAddress",
    ),
    WindowSystem(
        ("libGLX.so.0", "libGL.so.1"),
        "glXGetCurrentContext",
        "glXGetCurrentDisplay",
        c.CL_GLX_DISPLAY_KHR,
        "glXGetProcAddressARB",
    ),
    WindowSystem(
        ("opengl32.dll",), "wglGetCurrentContext", "wglGetCurrentDC", c.CL_WGL_HDC_KHR, "wglGetProcAddress"
    ),
    WindowSystem(
        ("/System/Library/Frameworks/OpenGL.framework/OpenGL",),
        "CGLGetCurrentContext",
        "CGLGetShareGroup",
        CGL_SHAREGROUP_APPLE,
    ),
)


def open_if_loaded(name: str) -> Any:
    """A library that is not loaded yet cannot have a current context."""
    try:
        return ctypes.CDLL(name) if sys.platform == "win32" else ctypes.CDLL(name, os.RTLD_NOLOAD)
    except OSError:
        return None


def _pointer_from(library: Any, name: str, *arguments: object) -> int:
    function = getattr(library, name)
    function.restype = ctypes.c_void_p
    return function(*arguments) or 0


def find() -> GL | None:
    """This thread's current context, if there is one."""
    for system in _SYSTEMS:
        for library in map(open_if_loaded, system.libraries):
            if hasattr(library, system.get_context) and (
                handle := _pointer_from(library, system.get_context)
            ):
                return GL(system, library, handle)
    return None


def current() -> GL:
    if (found := find()) is None:
        raise ValueError("no OpenGL context is current on this thread: make one current first")
    return found


class GL:
    """One OpenGL context. Its functions may be called only while it is current."""

    def __init__(self, system: WindowSystem, library: Any, handle: int) -> None:
        self._system, self._library, self.handle = system, library, handle
        self._functions: dict[str, Any] = {}
        self.is_embedded = False

    def sharing_properties(self) -> dict[int, int]:
        """The properties that name it to `clCreateContext`."""
        key, get_display = self._system.display_key, self._system.get_display
        if key == CGL_SHAREGROUP_APPLE:
            return {key: _pointer_from(self._library, get_display, ctypes.c_void_p(self.handle))}
        return {c.CL_GL_CONTEXT_KHR: self.handle, key: _pointer_from(self._library, get_display)}

    def check_version(self) -> None:
        """Make sure that it has all that copying needs."""
        version = (self("GetString", e.VERSION, returns=ctypes.c_char_p) or b"").decode(errors="replace")
        self.is_embedded = version.startswith("OpenGL ES")
        if [int(number) for number in re.findall(r"\d+", version)[:2]] < [3, 1]:
            raise UnsupportedError(
                f"the driver cannot share with this context, and copying needs OpenGL 3.1 or ES 3.1, not {version!r}",
                advice="Ask the window library for a newer context.",
            )

    def check_current(self) -> None:
        if _pointer_from(self._library, self._system.get_context) != self.handle:
            raise ValueError("the OpenGL context that this memory came from is not current on this thread")

    def __call__(self, name: str, *arguments: Any, returns: Any = None) -> Any:
        """Call `gl<name>`. A Python int is a 32-bit argument; anything wider is given as a ctypes value."""
        if name not in self._functions:
            types = (
                ctypes.c_int32 if isinstance(argument, int) else type(argument) for argument in arguments
            )
            self._functions[name] = ctypes.CFUNCTYPE(returns, *types)(self._address(f"gl{name}"))
        return self._functions[name](*arguments)

    def _address(self, name: str) -> int:
        # Windows exports the functions of OpenGL 1.1 and resolves only the later ones. macOS exports them all.
        if hasattr(self._library, name):
            return ctypes.cast(getattr(self._library, name), ctypes.c_void_p).value or 0
        resolver = self._system.get_address
        if not (address := resolver and _pointer_from(self._library, resolver, name.encode())):
            raise UnsupportedError(f"this OpenGL context lacks {name}")
        return address

    def integer(self, name: str, *arguments: int) -> int:
        """The result of a function whose last parameter points to one integer."""
        result = ctypes.c_int32()
        self(name, *arguments, ctypes.pointer(result))
        return result.value

    @contextlib.contextmanager
    def checked(self, task: str) -> Iterator[None]:
        """Raise if a call inside fails. Errors that the application has left unread are lost."""
        self._take_errors()
        try:
            yield
        finally:
            errors = self._take_errors()
        if errors:
            kind = MemoryError if e.OUT_OF_MEMORY in errors else ValueError
            raise kind(f"OpenGL gave error {errors[0]:#x} while {task}")

    def _take_errors(self) -> list[int]:
        errors: list[int] = []
        while len(errors) < _MOST_PENDING_ERRORS and (code := self("GetError", returns=ctypes.c_uint32)):
            errors.append(code)
        return errors

    @contextlib.contextmanager
    def changed(self, function: str, target: int, query: int, value: int) -> Iterator[None]:
        """Call `gl<function>(target, value)`, and at the end put back what `query` gave before."""
        before = self.integer("GetIntegerv", query)
        self(function, target, value)
        try:
            yield
        finally:
            self(function, target, before)

    @contextlib.contextmanager
    def disabled(self, capability: int) -> Iterator[None]:
        was_enabled = self("IsEnabled", capability, returns=ctypes.c_ubyte)
        self("Disable", capability)
        try:
            yield
        finally:
            if was_enabled:
                self("Enable", capability)

    @contextlib.contextmanager
    def temporary(self, kind: str, target: int, query: int) -> Iterator[int]:
        """A new "Buffer", "Texture" or "Framebuffer", bound to `target`."""
        name = self.integer(f"Gen{kind}s", 1)
        try:
            with self.changed(f"Bind{kind}", target, query, name):
                yield name
        finally:
            self(f"Delete{kind}s", 1, ctypes.pointer(ctypes.c_int32(name)))

    def check_exists(self, kind: str, name: int) -> None:
        """Binding a name that does not exist would, in some profiles, create it."""
        if not (0 < name < 2**31 and self(f"Is{kind}", name, returns=ctypes.c_ubyte)):
            raise ValueError(
                f"the current OpenGL context has no {kind.lower()} {name}: it was deleted, never bound, or "
                "made in another context"
            )
