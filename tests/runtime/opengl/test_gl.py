"""Real OpenGL contexts. Where it matters, moderngl and not Claret reads back what Claret wrote."""

from concurrent.futures import ThreadPoolExecutor
from ctypes import c_char_p, c_ssize_t, c_ubyte, c_uint32, c_void_p

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from claret.errors import UnsupportedError
from claret.runtime.opengl import _enums as e
from tests.runtime.opengl import egl

ADD = cl.Program("kernel void add(global int *v) { v[get_global_id(0)] += 1; }")["add"]
INVERT = cl.Program("""kernel void invert(write_only image2d_t out, read_only image2d_t in) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, 1 - read_imagef(in, at));
}""")["invert"]
ARRAY_BUFFER, RGBA8 = 0x8892, 0x8058
# By internal format: the format and type of a transfer, the channels, and the dtype.
FORMATS = {
    "R8": (0x8229, e.RED, e.UNSIGNED_BYTE, 1, "u1"),
    "RGB8": (0x8051, e.RGB, e.UNSIGNED_BYTE, 3, "u1"),
    "RGBA8": (RGBA8, e.RGBA, e.UNSIGNED_BYTE, 4, "u1"),
    "SRGB8_ALPHA8": (0x8C43, e.RGBA, e.UNSIGNED_BYTE, 4, "u1"),
    "RGBA8_SNORM": (0x8F97, e.RGBA, e.BYTE, 4, "i1"),
    "RGBA16": (0x805B, e.RGBA, e.UNSIGNED_SHORT, 4, "u2"),
    "RG16I": (0x8239, e.RG_INTEGER, e.SHORT, 2, "i2"),
    "R32UI": (0x8236, e.RED_INTEGER, e.UNSIGNED_INT, 1, "u4"),
    "RGBA16F": (0x881A, e.RGBA, e.HALF_FLOAT, 4, "f2"),
    "RG32F": (0x8230, e.RG, e.FLOAT, 2, "f4"),
}


@pytest.fixture(params=egl.PROFILES)
def any_gl(request):
    with egl.context(request.param) as gl:
        gl("PixelStorei", e.UNPACK_ALIGNMENT, 1)
        yield gl


@pytest.fixture
def gl():
    with egl.context() as gl:
        yield gl


@pytest.fixture
def modern(gl):
    moderngl = pytest.importorskip("moderngl")
    context = moderngl.create_context(
        standalone=True, backend="egl", libgl="libGL.so.1", libegl="libEGL.so.1"
    )
    yield context
    context.release()


def is_embedded(gl):
    return gl("GetString", e.VERSION, returns=c_char_p).startswith(b"OpenGL ES")


def address(array):
    return c_void_p(array.ctypes.data)


def new(gl, kind, target):
    name = gl.integer(f"Gen{kind}s", 1)
    gl(f"Bind{kind}", target, name)
    return name


def new_buffer(gl, values):
    name = new(gl, "Buffer", ARRAY_BUFFER)
    gl("BufferData", ARRAY_BUFFER, c_ssize_t(values.nbytes), address(values), e.STREAM_DRAW)
    return name


def new_texture(gl, pixels, format="RGBA8", target=e.TEXTURE_2D, bound_to=None, level=0):
    internal, *transfer, channels, _ = FORMATS[format]
    size = pixels.shape[: pixels.ndim - (channels > 1)][::-1]
    name = new(gl, "Texture", bound_to or target)
    gl(f"TexImage{len(size)}D", target, level, internal, *size, 0, *transfer, address(pixels))
    return name


def new_renderbuffer(gl, internal, size):
    name = new(gl, "Renderbuffer", e.RENDERBUFFER)
    gl("RenderbufferStorage", e.RENDERBUFFER, internal, *size)
    return name


def random_pixels(shape, format="RGBA8"):
    *_, channels, dtype = FORMATS[format]
    low = 0 if dtype[0] == "u" else -127
    return np.random.default_rng(0).integers(low, 128, shape + (channels,) * (channels > 1)).astype(dtype)


def contents(memory):
    with cl.gl.acquire(memory):
        return memory.read()


def assert_round_trip(memory, pixels):
    np.testing.assert_array_equal(contents(memory), pixels, strict=True)
    with cl.gl.acquire(memory):
        memory.write(pixels[::-1])
    np.testing.assert_array_equal(contents(memory), pixels[::-1])


def test_a_kernel_changes_a_buffer_on_every_device(device, modern):
    theirs = modern.buffer(np.arange(8, dtype=np.int32))
    with cl.gl.context(device):
        ours = cl.gl.buffer(theirs.glo, np.int32)
    assert device.has_gl_sharing or not cl.gl.is_shared(ours)
    for start in (0, 100):
        theirs.write(np.arange(start, start + 8, dtype=np.int32))
        with cl.gl.acquire(ours):
            ADD.over(8)(ours)
        assert np.frombuffer(theirs.read(), np.int32).tolist() == list(range(start + 1, start + 9))
    with pytest.raises(ValueError, match=r"cl\.gl\.acquire"):
        ours.read()


def test_a_kernel_draws_from_a_texture_into_a_renderbuffer_and_back(device, modern):
    pixels = random_pixels((3, 5))
    texture, target = modern.texture((5, 3), 4, pixels), modern.renderbuffer((5, 3))
    framebuffer = modern.framebuffer(target)
    with cl.gl.context(device):
        source, out = cl.gl.texture(texture.glo), cl.gl.renderbuffer(target.glo)
    with cl.gl.acquire(source, out):
        INVERT.over(out.size)(out, source)
    assert framebuffer.read(components=4) == (255 - pixels).tobytes()
    framebuffer.clear(1, 0, 1, 0)
    with cl.gl.acquire(source, out):
        INVERT.over(out.size)(source, out)
    assert texture.read() == bytes([0, 255, 0, 255]) * 15


def test_arrays_in_the_default_context_and_a_shape_that_covers_a_part(fast_device, modern):
    theirs = modern.buffer(np.arange(8, dtype=np.float32))
    ours = cl.gl.buffer(theirs.glo, np.float32, (3, 2))
    with cl.gl.acquire(ours):
        points = xp.asarray(ours)
        points[:, 1] *= -1
        doubled = 2 * points
    assert np.frombuffer(theirs.read(), np.float32).tolist() == [0, -1, 2, -3, 4, -5, 6, 7]
    assert doubled.tolist() == [[0, -2], [4, -6], [8, -10]]


def test_what_was_written_arrives_despite_an_exception_a_gate_and_other_queues(fast_device, modern):
    theirs = modern.buffer(np.zeros(4, np.int32))
    ours, gate, queue = cl.gl.buffer(theirs.glo, np.int32), cl.UserEvent(), cl.Queue(out_of_order=True)
    with pytest.raises(ZeroDivisionError), cl.gl.acquire(ours, queue=queue, after=gate):
        ADD.over(4, queue=queue)(ours)
        ADD.over(4)(ours)
        gate.complete()
        raise ZeroDivisionError
    assert np.frombuffer(theirs.read(), np.int32).tolist() == [2] * 4


@pytest.mark.parametrize("storage", ["mutable", "immutable"])
def test_buffers(fast_device, any_gl, storage):
    values = np.arange(6, dtype=np.int16)
    name = new_buffer(any_gl, values)
    if storage == "immutable":
        suffix = "EXT" if is_embedded(any_gl) else ""
        any_gl(f"BufferStorage{suffix}", ARRAY_BUFFER, c_ssize_t(values.nbytes), address(values), 0)
    assert_round_trip(cl.gl.buffer(name, np.int16), values)


@pytest.mark.parametrize("format", FORMATS)
def test_formats(fast_device, any_gl, format):
    if "SNORM" in format and ("RGBA", "SNORM_INT8") not in cl.Image.supported_formats():
        pytest.skip("the device has no signed normalised images")
    pixels = random_pixels((3, 5), format)
    texture = cl.gl.texture(new_texture(any_gl, pixels, format))
    if "SNORM" in format and is_embedded(any_gl):
        with pytest.raises(UnsupportedError, match="negative values"):
            contents(texture)
        return
    assert_round_trip(texture, pixels)
    target = cl.gl.renderbuffer(new_renderbuffer(any_gl, FORMATS[format][0], (5, 3)))
    with cl.gl.acquire(target):
        target.write(pixels)
    assert_round_trip(target, pixels)


@pytest.mark.parametrize(
    ("target", "shape", "kind"),
    [
        (e.TEXTURE_1D, (5,), "1d"),
        (e.TEXTURE_1D_ARRAY, (2, 5), "1d_array"),
        (e.TEXTURE_RECTANGLE, (2, 5), "2d"),
        (e.TEXTURE_2D_ARRAY, (2, 3, 5), "2d_array"),
        (e.TEXTURE_3D, (2, 3, 5), "3d"),
    ],
)
def test_targets(fast_device, target, shape, kind):
    for profile in ["core", "es"] if len(shape) == 3 else ["core"]:
        with egl.context(profile) as gl:
            pixels = random_pixels(shape)
            image = cl.gl.texture(new_texture(gl, pixels, target=target), target=target)
            assert image.kind == kind
            assert_round_trip(image, pixels)


def test_a_face_of_a_cube_and_a_mipmap_level(fast_device, gl):
    pixels, face = random_pixels((4, 4)), e.TEXTURE_CUBE_MAP_POSITIVE_X + 3
    name = new_texture(gl, pixels, target=face, bound_to=e.TEXTURE_CUBE_MAP, level=1)
    assert_round_trip(cl.gl.texture(name, target=face, level=1), pixels)


def test_the_applications_state_is_neither_heeded_nor_changed(fast_device, any_gl):
    gl, pixels = any_gl, random_pixels((3, 5), "RGB8")
    names = (
        new_texture(gl, pixels, "RGB8"),
        new_renderbuffer(gl, FORMATS["RGB8"][0], (5, 3)),
        new_buffer(gl, pixels),
    )
    state = {
        e.TEXTURE_BINDING_2D: new(gl, "Texture", e.TEXTURE_2D),
        e.RENDERBUFFER_BINDING: new(gl, "Renderbuffer", e.RENDERBUFFER),
        e.READ_FRAMEBUFFER_BINDING: new(gl, "Framebuffer", e.READ_FRAMEBUFFER),
        e.DRAW_FRAMEBUFFER_BINDING: new(gl, "Framebuffer", e.DRAW_FRAMEBUFFER),
        e.PIXEL_PACK_BUFFER_BINDING: new(gl, "Buffer", e.PIXEL_PACK_BUFFER),
        e.PIXEL_UNPACK_BUFFER_BINDING: new(gl, "Buffer", e.PIXEL_UNPACK_BUFFER),
        e.COPY_READ_BUFFER: new(gl, "Buffer", e.COPY_READ_BUFFER),
        e.COPY_WRITE_BUFFER: new(gl, "Buffer", e.COPY_WRITE_BUFFER),
    }
    for setting in (e.PACK_ALIGNMENT, e.UNPACK_ALIGNMENT, e.PACK_ROW_LENGTH, e.UNPACK_SKIP_ROWS):
        gl("PixelStorei", setting, state.setdefault(setting, 8))
    for capability in (e.SCISSOR_TEST, e.RASTERIZER_DISCARD):
        gl("Enable", capability)
        state[capability] = 1
    gl("Scissor", 0, 0, 1, 1)
    gl("Enable", 0xFFFF)  # An error that the application has not read.
    texture, target = cl.gl.texture(names[0]), cl.gl.renderbuffer(names[1])
    with cl.gl.acquire(texture, target):
        target.copy_from(texture)
    for memory in (texture, target, cl.gl.buffer(names[2], np.uint8, pixels.shape)):
        assert_round_trip(memory, pixels)
    assert {query: gl.integer("GetIntegerv", query) for query in state} == state
    assert gl("GetError", returns=c_uint32) == 0


def test_objects_that_cannot_be_used(fast_device, gl):
    texture, buffer = new_texture(gl, random_pixels((2, 2))), new_buffer(gl, np.zeros(3, np.uint8))
    multisampled = new(gl, "Renderbuffer", e.RENDERBUFFER)
    gl("RenderbufferStorageMultisample", e.RENDERBUFFER, 4, RGBA8, 2, 2)
    depth, packed = new_renderbuffer(gl, 0x81A6, (2, 2)), new_renderbuffer(gl, 0x8059, (2, 2))
    for kind, words, attempt in [
        (ValueError, "no buffer 99", lambda: cl.gl.buffer(99, np.uint8)),
        (ValueError, "no texture 0", lambda: cl.gl.texture(0)),
        (ValueError, "no renderbuffer -1", lambda: cl.gl.renderbuffer(-1)),
        (ValueError, "takes 16 bytes.* 1 to 3", lambda: cl.gl.buffer(buffer, np.int32, 4)),
        (ValueError, "no flag but", lambda: cl.gl.buffer(buffer, np.uint8, flags=cl.MemFlags.HOST_NO_ACCESS)),
        (ValueError, "target=", lambda: cl.gl.texture(texture, target=e.TEXTURE_3D)),
        (ValueError, "no pixels at level 1", lambda: cl.gl.texture(texture, level=1)),
        (ValueError, "no storage", lambda: cl.gl.renderbuffer(new(gl, "Renderbuffer", e.RENDERBUFFER))),
        (UnsupportedError, "one face", lambda: cl.gl.texture(texture, target=e.TEXTURE_CUBE_MAP)),
        (UnsupportedError, "multisampled", lambda: cl.gl.renderbuffer(multisampled)),
        (UnsupportedError, "format 0x81a6", lambda: cl.gl.renderbuffer(depth)),
        (UnsupportedError, "format 0x8059", lambda: cl.gl.renderbuffer(packed)),
        (TypeError, r"cl\.gl\.buffer", lambda: cl.gl.is_shared(cl.Buffer([1]))),
    ]:
        with pytest.raises(kind, match=words):
            attempt()
        assert gl("GetError", returns=c_uint32) == 0


def test_objects_that_changed_since(fast_device, gl):
    values, pixels = np.arange(8, dtype=np.uint8), random_pixels((2, 2))
    buffer, image = cl.gl.buffer(new_buffer(gl, values), np.uint8), cl.gl.texture(new_texture(gl, pixels))
    gl("MapBufferRange", ARRAY_BUFFER, c_ssize_t(0), c_ssize_t(8), e.MAP_READ_BIT, returns=c_void_p)
    with pytest.raises(ValueError, match="is mapped"), cl.gl.acquire(image, buffer):
        pass
    gl("UnmapBuffer", ARRAY_BUFFER, returns=c_ubyte)
    with egl.context() as other, pytest.raises(ValueError, match="not current"):
        new_buffer(other, values)  # It has the same name.
        contents(buffer)
    with ThreadPoolExecutor(1) as thread, pytest.raises(ValueError, match="not current"):
        thread.submit(contents, buffer).result()
    assert_round_trip(buffer, values)
    assert_round_trip(image, pixels)
    gl("BufferData", ARRAY_BUFFER, c_ssize_t(4), c_void_p(), e.STREAM_DRAW)
    gl("TexImage2D", e.TEXTURE_2D, 0, RGBA8, 64, 64, 0, e.RGBA, e.UNSIGNED_BYTE, c_void_p())
    for memory, words in ((buffer, "now has 4"), (image, "another size")):
        with pytest.raises(ValueError, match=words):
            contents(memory)
