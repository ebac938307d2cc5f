import numpy as np
import PIL.Image
import pytest

import claret as cl
from tests.scripted import ScriptedDriver

SOURCE = """
#define AT (int2)(get_global_id(0), get_global_id(1))
#define AT3 (int4)(AT, get_global_id(2), 0)
#define OUT out[(get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0)]
kernel void read_1d(global float4 *out, read_only image1d_t image) { OUT = read_imagef(image, AT.x); }
kernel void read_1d_buffer(global float4 *out, read_only image1d_buffer_t image) { OUT = read_imagef(image, AT.x); }
kernel void read_1d_array(global float4 *out, read_only image1d_array_t image) { OUT = read_imagef(image, AT); }
kernel void read_2d(global float4 *out, read_only image2d_t image) { OUT = read_imagef(image, AT); }
kernel void read_2d_array(global float4 *out, read_only image2d_array_t image) { OUT = read_imagef(image, AT3); }
kernel void read_3d(global float4 *out, read_only image3d_t image) { OUT = read_imagef(image, AT3); }
kernel void read_whole(global uint4 *out, read_only image2d_t image) { OUT = read_imageui(image, AT); }
kernel void invert(write_only image2d_t target, read_only image2d_t source) {
    write_imagef(target, AT, 1 - read_imagef(source, AT));
}
kernel void sample(global float *out, read_only image2d_t image, sampler_t sampler, float2 at) {
    out[0] = read_imagef(image, sampler, at).x;
}
"""
PROGRAM = cl.Program(SOURCE)


@pytest.fixture(autouse=True)
def needs_images(request):
    if "device" in request.fixturenames and not request.getfixturevalue("device").image_support:
        pytest.skip("the device has no images")


def pixels(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def seen(image):
    out = np.empty((*image.size[::-1], 4), np.float32)
    PROGRAM[f"read_{image.kind}"].over(image.size)(out, image)
    return out


@pytest.mark.parametrize(
    ("kind", "shape"),
    [("1d", (5,)), ("1d_array", (3, 5)), ("2d", (3, 5)), ("2d_array", (2, 3, 5)), ("3d", (2, 3, 5))],
)
def test_every_kind(device, kind, shape):
    data = pixels(*shape, 4)
    image = cl.Image(data, kind=kind)
    assert image.size == shape[::-1]
    np.testing.assert_allclose(seen(image), data / 255, atol=1e-6)
    assert np.array_equal(image.read(), data)
    assert np.array_equal(cl.Image.from_int_ptr(image.int_ptr).read(), data)


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", ">f4"])
@pytest.mark.parametrize("channels", [(), (1,), (2,), (3,), (4,)])
def test_round_trip(device, dtype, channels):
    data = (pixels(3, 5, *channels) // 2).astype(dtype)
    image = cl.Image(data, normalized="i" not in dtype)
    assert np.array_equal(image.read(), data)
    image.write(data[::-1])
    out = np.empty(image.shape, image.dtype)
    image.read_async(out).wait()
    assert np.array_equal(out, data[::-1])


def test_an_rgb_picture(device):
    data = pixels(4, 6, 3)
    source, target = cl.Image(PIL.Image.fromarray(data)), cl.Image.empty(data.shape, np.uint8)
    assert (seen(source)[..., 3] == 1).all()
    PROGRAM.invert.over(source.size)(target, source)
    assert np.array_equal(target.read(), 255 - data)


@pytest.mark.parametrize(
    ("mode", "shown"), [("P", "RGB"), ("1", "L"), ("CMYK", "RGB"), ("LA", "RGBA"), ("F", "F")]
)
def test_pillow_modes(fast_device, mode, shown):
    picture = PIL.Image.fromarray(pixels(4, 6, 3)).convert(mode)
    assert np.array_equal(cl.Image(picture).read(), np.asarray(picture.convert(shown)))


def test_integers_and_given_formats(device):
    data, out = pixels(2, 2, 4), np.empty((2, 2, 4), np.uint32)
    PROGRAM.read_whole.over((2, 2))(out, cl.Image(data, normalized=False))
    assert np.array_equal(out, data)
    if (bgra := cl.ImageFormat("BGRA", "UNORM_INT8")) in cl.Image.supported_formats():
        image = cl.Image(data, format=bgra)
        np.testing.assert_allclose(seen(image), data[..., [2, 1, 0, 3]] / 255, atol=1e-6)
        image.fill((1, 2, 3, 4))
        assert image.read()[0, 0].tolist() == [1, 2, 3, 4]


def test_regions_fill_copy_and_map(device):
    data = pixels(6, 8, 3)
    image = cl.Image(data)
    assert np.array_equal(image.read(region=np.s_[1:3, 2:7]), data[1:3, 2:7])
    image.write(data[:2, :2], region=np.s_[4:, 6:])
    data[4:, 6:] = data[:2, :2]
    image.fill((10, 20, 30), region=np.s_[0])
    image.fill((1.0, 0.0, 0.2), region=np.s_[1])
    data[0], data[1] = (10, 20, 30), (255, 0, 51)
    image.copy_from(image, region=np.s_[1:, 1:], source_region=np.s_[:-1, :-1])
    data[1:, 1:] = data[:-1, :-1].copy()
    with image.map() as view:
        view[5, 0] = data[5, 0] = 9
    other = cl.Image.empty(data.shape, data.dtype)
    other.copy_from(image)
    assert np.array_equal(other.read(), data)


def test_to_and_from_buffers(device):
    data = pixels(3, 5, 4)
    image, buffer = cl.Image.empty(data.shape, np.uint8), cl.Buffer.empty((2, 5, 4), np.uint8)
    image.copy_from(cl.Buffer(data))
    buffer.copy_from(image, source_region=np.s_[1:])
    assert np.array_equal(buffer.read(), data[1:])


def test_over_a_buffer(device):
    data = pixels(64, 4).astype(np.float32)
    buffer = cl.Buffer.empty(data.shape, np.float32)
    image = cl.Image.from_buffer(buffer, kind="1d_buffer")
    buffer.write(data)
    assert np.array_equal(seen(image), data)
    planar = pixels(2, 256, 4)
    if device.image_pitch_alignment and device.platform._driver != "oclgrind":
        assert np.array_equal(cl.Image.from_buffer(cl.Buffer(planar)).read(), planar)
    elif not device.image_pitch_alignment:
        with pytest.raises(cl.errors.UnsupportedError, match="lacks 2d images over buffers"):
            cl.Image.from_buffer(cl.Buffer(planar))


def test_samplers(device):
    image, out = cl.Image(np.float32([[[0] * 4, [1] * 4]])), np.zeros(1, np.float32)
    for sampler, at, expected in (
        (cl.Sampler(), (5, 0), 1),
        (cl.Sampler(addressing="clamp"), (5, 0), 0),
        (cl.Sampler(filter="linear"), (1, 0.5), 0.5),
        (cl.Sampler(normalized_coords=True, addressing="repeat"), (1.25, 0), 0),
    ):
        PROGRAM.sample.over(1)(out, image, sampler, at)
        assert out[0] == pytest.approx(expected, abs=0.01)
    assert repr(cl.Sampler.from_int_ptr(sampler.int_ptr)) == "claret.Sampler(True, 'repeat', 'nearest')"


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: cl.Image(np.zeros((2, 2))), TypeError, "float64.*astype"),
        (lambda: cl.Image(pixels(0, 2)), ValueError, "empty"),
        (lambda: cl.Image(pixels(2, 2, 2, 5)), ValueError, "channels"),
        (lambda: cl.Image(pixels(2, 2), kind="4d"), ValueError, "kind"),
        (lambda: cl.Image.empty((1, 1 << 30), "u1"), ValueError, "limit"),
        (lambda: cl.Image(pixels(2, 2), format=("RGBA", "FLOAT")), TypeError, "4 channels of float32"),
        (lambda: cl.Image(pixels(2, 2, 4)).read(region=np.s_[..., 0]), ValueError, "whole pixels"),
        (lambda: cl.Sampler(addressing="repeat"), ValueError, "normalized_coords"),
        (lambda: cl.Sampler(filter="cubic"), ValueError, "'linear'"),
        (lambda: PROGRAM.read_3d.over(1)(None, cl.Image(pixels(2, 2))), TypeError, "image3d_t.*image2d_t"),
        (lambda: PROGRAM.read_2d.over(1)(None, pixels(2, 2)), TypeError, "claret.Image"),
        (lambda: PROGRAM.read_2d.over(1)(None, cl.Sampler()), TypeError, "claret.Image"),
        (lambda: PROGRAM.read_2d.over(1)(cl.Image(pixels(2, 2)), None), TypeError, "Buffer"),
        (lambda: PROGRAM.invert.over(1)(*[cl.Image(pixels(2, 2), flags=4)] * 2), TypeError, "READ_ONLY"),
    ],
)
def test_misuse(fast_device, call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_device_without_images(fast_device):
    with ScriptedDriver(fast_device).set_device(CL_DEVICE_IMAGE_SUPPORT=False), cl.devices()[0]:
        for make in (lambda: cl.Image(pixels(2, 2)), cl.Sampler):
            with pytest.raises(cl.errors.UnsupportedError, match="lacks images"):
                make()


def test_integer_functions_on_a_normalised_image_warn(fast_device):
    program = cl.Program(
        "kernel void k(global uint4 *out, read_only image2d_t in) { *out = read_imageui(in, (int2)0); }"
    )
    program.k.over(0)(None, cl.Image(pixels(2, 2), normalized=False))
    with pytest.warns(cl.errors.ClaretWarning, match="needs read_imagef.*normalized=False"):
        program.k.over(0)(None, cl.Image(pixels(2, 2)))
    with pytest.warns(cl.errors.ClaretWarning, match="needs read_imageui"):
        cl.Program(SOURCE).read_2d.over(0)(None, cl.Image(pixels(2, 2), normalized=False))
