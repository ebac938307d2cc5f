"""No driver at hand shares with OpenGL, so the calls are checked against the specification's rules."""

import ctypes
from types import SimpleNamespace

import numpy as np
import pytest

import claret as cl
from claret import raw
from claret.runtime.opengl import _current_gl
from tests.runtime.opengl import egl
from tests.runtime.opengl.test_gl import assert_round_trip, new_buffer, new_texture, random_pixels
from tests.scripted import ScriptedDriver

ADD = cl.Program("kernel void add(global int *v) { v[get_global_id(0)] += 1; }")["add"]
GL_CONTEXT, DISPLAY = 0x1234, 0x5678
SYSTEMS = {
    "libEGL.so.1": ("eglGetCurrentContext", "eglGetCurrentDisplay", raw.CL_EGL_DISPLAY_KHR),
    "libGL.so.1": ("glXGetCurrentContext", "glXGetCurrentDisplay", raw.CL_GLX_DISPLAY_KHR),
    "opengl32.dll": ("wglGetCurrentContext", "wglGetCurrentDC", raw.CL_WGL_HDC_KHR),
    "/System/Library/Frameworks/OpenGL.framework/OpenGL": (
        "CGLGetCurrentContext",
        "CGLGetShareGroup",
        0x10000000,
    ),
}


def make_current(monkeypatch, name, log):
    get_context, get_display, _ = SYSTEMS[name]
    functions = {
        get_context: lambda: GL_CONTEXT,
        get_display: lambda *_: DISPLAY,
        "glFinish": ctypes.CFUNCTYPE(None)(lambda: log.append("glFinish")),
    }
    monkeypatch.setattr(_current_gl, "open_if_loaded", {name: SimpleNamespace(**functions)}.get)


@pytest.fixture
def driver(fast_device):
    """A real driver, with ordinary buffers and images standing in for OpenGL's."""
    api, driver = fast_device._api, ScriptedDriver(fast_device)
    driver.log, driver.properties = [], {}

    def create_context(real, properties, *rest):
        words = iter(ctypes.cast(properties, ctypes.POINTER(ctypes.c_ssize_t)))
        while key := next(words):
            driver.properties[key] = next(words)
        return real(None, *rest)

    def picture(context, flags):
        format = (ctypes.c_uint32 * 2)(raw.CL_RGBA, raw.CL_UNORM_INT8)
        return api.clCreateImage2D(context, flags, format, 4, 2, 0, None)

    def hand_over(name):
        def enqueue(_, queue, count, objects, *order):
            driver.log.append((name, list((ctypes.c_void_p * count).from_address(objects))))
            return api.unchecked("clEnqueueMarkerWithWaitList")(queue, *order)

        return enqueue

    driver.set_device(CL_DEVICE_EXTENSIONS="cl_khr_gl_sharing").override("clCreateContext", create_context)
    driver.override("clGetGLContextInfoKHR", lambda *_: raw.CL_INVALID_OPERATION)
    driver.override(
        "clCreateFromGLBuffer", lambda _, context, flags, *rest: api.clCreateBuffer(context, flags, 32, None)
    )
    for name in ("clCreateFromGLTexture", "clCreateFromGLRenderbuffer"):
        driver.override(name, lambda _, context, flags, *rest: picture(context, flags))
    for name in ("Acquire", "Release"):
        driver.override(f"clEnqueue{name}GLObjects", hand_over(name))
    with driver:
        yield driver


@pytest.mark.parametrize("library", SYSTEMS)
def test_the_current_context_is_named_in_the_properties(driver, monkeypatch, library):
    make_current(monkeypatch, library, driver.log)
    context = cl.gl.context()
    expected = {raw.CL_CONTEXT_PLATFORM: context.platform.int_ptr, SYSTEMS[library][2]: DISPLAY}
    assert driver.properties == expected | (
        {} if "framework" in library else {raw.CL_GL_CONTEXT_KHR: GL_CONTEXT}
    )


def test_objects_are_used_only_between_acquire_and_release(driver, monkeypatch):
    make_current(monkeypatch, "libEGL.so.1", driver.log)
    with cl.gl.context():
        vertices, texture, target = (
            cl.gl.buffer(7, np.int32),
            cl.gl.texture(8, level=1),
            cl.gl.renderbuffer(9),
        )
    made = {call.name: call.arguments[1:-1] for call in driver.calls if "FromGL" in call.name}
    assert made == {
        "clCreateFromGLBuffer": (1, 7),
        "clCreateFromGLTexture": (1, 0x0DE1, 1, 8),
        "clCreateFromGLRenderbuffer": (1, 9),
    }
    assert all(map(cl.gl.is_shared, (vertices, texture, target)))
    assert (vertices.shape, texture.size, target.shape) == ((8,), (4, 2), (2, 4, 4))
    with pytest.raises(ZeroDivisionError), cl.gl.acquire(vertices, texture):
        vertices.fill(1)
        event = ADD.over(8)(vertices)
        assert vertices.read().tolist() == [2] * 8
        with pytest.raises(ValueError, match="already acquired"), cl.gl.acquire(vertices):
            pass
        raise ZeroDivisionError
    handles = [vertices.int_ptr, texture.int_ptr]
    assert driver.log == ["glFinish", ("Acquire", handles), ("Release", handles)]
    assert event.done
    for use in (lambda: ADD.over(8)(vertices), target.read):
        with pytest.raises(ValueError, match=r"cl\.gl\.acquire"):
            use()


def test_misuse(driver):
    with pytest.raises(ValueError, match="no OpenGL context is current"):
        cl.gl.context()
    with pytest.raises(ValueError, match="no OpenGL context is current"):
        cl.gl.texture(1, context=cl.devices()[0].context)
    with (
        pytest.raises(TypeError, match=r"cl\.gl\.buffer"),
        cl.gl.acquire(cl.Buffer([1], device=cl.devices()[0])),
    ):
        pass


def test_a_driver_that_claims_sharing_and_refuses_the_context_gets_copies(driver):
    driver.fail("clCreateContext", raw.CL_INVALID_OPERATION)
    with egl.context() as gl, cl.gl.context():
        values = np.arange(4, dtype=np.int32)
        vertices = cl.gl.buffer(new_buffer(gl, values), np.int32)
        assert driver.injected and not cl.gl.is_shared(vertices)
        assert_round_trip(vertices, values)


def test_a_format_that_the_driver_cannot_share_is_copied_beside_what_it_can(driver):
    driver.fail("clCreateFromGLTexture", raw.CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
    with egl.context() as gl, cl.gl.context():
        pixels = random_pixels((2, 4), "RGB8")
        image, vertices = cl.gl.texture(new_texture(gl, pixels, "RGB8")), cl.gl.buffer(7, np.int32)
        assert (cl.gl.is_shared(image), cl.gl.is_shared(vertices)) == (False, True)
        with cl.gl.acquire(image, vertices):
            np.testing.assert_array_equal(image.read(), pixels)
        assert driver.log == [("Acquire", [vertices.int_ptr]), ("Release", [vertices.int_ptr])]


def test_an_old_context_says_which_version_copies_need(fast_device, monkeypatch):
    with egl.context():
        monkeypatch.setattr(_current_gl.GL, "__call__", lambda *_, **__: b"2.1 Mesa 10.3")
        with pytest.raises(cl.errors.UnsupportedError, match=r"needs OpenGL 3\.1 or ES 3\.1, not '2\.1"):
            cl.gl.buffer(1, np.int32)
