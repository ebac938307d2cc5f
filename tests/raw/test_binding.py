import ctypes
import runpy
from pathlib import Path

import numpy as np
import pytest

import claret as cl
from claret import raw
from claret.raw import unchecked
from tests.support import driver_device

SOURCE = "kernel void add(global uchar *x, uchar n) { x[get_global_id(0)] += n; }  // é"


def ask(function, *arguments):
    answer = []
    function(*arguments, 0, answer, None)
    return answer


def test_the_example(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples/vector_add_c_api.py"), run_name="__main__")
    assert "Added 10000 pairs" in capsys.readouterr().out


def test_an_output_is_a_list_a_ctypes_object_or_a_buffer():
    expected = [platform.int_ptr for platform in cl.platforms()]
    listed, counts = ["old"] * 20, []
    assert raw.clGetPlatformIDs(16, listed, counts) == raw.CL_SUCCESS
    assert (listed, counts) == (expected, [len(expected)])
    assert {type(handle) for handle in listed} == {raw.cl_platform_id}
    typed, plain, one, count = (
        (raw.cl_platform_id * 16)(),
        np.zeros(16, np.uintp),
        raw.cl_platform_id(),
        raw.cl_uint(),
    )
    raw.clGetPlatformIDs(16, typed, ctypes.byref(count))
    raw.clGetPlatformIDs(num_entries=16, platforms=plain, num_platforms=ctypes.pointer(count))
    raw.clGetPlatformIDs(1, one, count)
    assert typed[: count.value] == plain[: count.value].tolist() == expected
    assert one == expected[0]


def test_calls_go_to_the_platform_of_their_handles():
    for device in cl.devices():
        assert ask(raw.clGetDeviceInfo, device.int_ptr, raw.CL_DEVICE_PLATFORM) == [device.platform.int_ptr]
        assert ask(raw.clGetPlatformInfo, device.platform.int_ptr, raw.CL_PLATFORM_NAME) == [
            device.platform.name
        ]
        assert (
            tuple(ask(raw.clGetDeviceInfo, device, raw.CL_DEVICE_MAX_WORK_ITEM_SIZES))
            == device.max_work_item_sizes
        )
    with pytest.raises(ValueError, match=r"devices\[1\] belongs to Oclgrind"):
        raw.clCreateContext(None, 2, [driver_device("pocl"), driver_device("oclgrind")], None, None)


def test_raw_handles_and_objects_mix(c_objects):
    device, context = c_objects.device, cl.Context.from_int_ptr(c_objects.context.int_ptr)
    assert context.devices == (device,)
    program = raw.clCreateProgramWithSource(context, 1, [SOURCE], None)
    raw.clBuildProgram(program, 0, None, None, None, None)
    kernels, events = [], []
    raw.clCreateKernelsInProgram(program, 4, kernels, None)
    [kernel] = kernels
    buffer = cl.Buffer(np.zeros(4, np.uint8), context=context)
    for memory in (buffer, raw.cl_mem(buffer.int_ptr), ctypes.byref(ctypes.c_void_p(buffer.int_ptr))):
        raw.clSetKernelArg(kernel, 0, ctypes.sizeof(raw.cl_mem), memory)
        raw.clSetKernelArg(kernel.int_ptr, 1, 1, np.uint8(2))
        raw.clEnqueueNDRangeKernel(
            context.queue.int_ptr, kernel, 1, None, np.array([4], "i4"), None, 0, None, events
        )
        cl.Event.from_int_ptr(events[0], retain=False).wait()
    assert buffer.read().tolist() == [6] * 4
    assert ask(raw.clGetProgramInfo, program, raw.CL_PROGRAM_SOURCE)[0].strip() == SOURCE
    [binary], status = ask(raw.clGetProgramInfo, program, raw.CL_PROGRAM_BINARIES), []
    raw.clReleaseProgram(raw.clCreateProgramWithBinary(context, 1, [device], [len(binary)], [binary], status))
    assert status == [raw.CL_SUCCESS]
    with pytest.raises(TypeError, match=r"arg_value takes .*np\.float32\(2\)"):
        raw.clSetKernelArg(kernel, 0, 8, buffer.int_ptr)
    with pytest.raises(ValueError, match="arg_value has 4 bytes, but arg_size is 8"):
        raw.clSetKernelArg(kernel, 0, 8, np.int32(1))
    with pytest.raises(TypeError, match="got a cl_mem"):
        raw.clFinish(buffer.int_ptr)
    raw.clReleaseKernel(kernel)
    raw.clReleaseProgram(program)


def test_a_failure_raises_and_unchecked_returns_it(c_objects):
    codes = []
    with pytest.raises(cl.errors.InvalidBufferSizeError, match="clCreateBuffer"):
        raw.clCreateBuffer(c_objects.context, 0, 0, None, codes)
    assert codes == [raw.CL_INVALID_BUFFER_SIZE]
    assert not unchecked.clCreateBuffer(c_objects.context, 0, 0, None, code := raw.cl_int())
    assert code.value == raw.CL_INVALID_BUFFER_SIZE
    assert unchecked.clGetDeviceInfo(c_objects.device, 0x7777, 0, [], None) == raw.CL_INVALID_VALUE


def test_a_failed_build_carries_the_log(c_objects):
    program = raw.clCreateProgramWithSource(c_objects.context, 1, ["kernel void k() { misspelt; }"], None)
    with pytest.raises(cl.errors.BuildProgramFailureError, match="misspelt"):
        raw.clBuildProgram(program, 0, None, "", None, None)
    raw.clReleaseProgram(program)


def test_a_function_that_the_platform_lacks_is_named_with_what_it_needs(c_objects):
    with pytest.raises(cl.errors.UnsupportedError, match="clSetPerfHintQCOM needs cl_qcom_perf_hint"):
        raw.clSetPerfHintQCOM(c_objects.context, 0)


def test_an_extension_function_runs():
    device = driver_device("intel-cpu")
    pointer = raw.clSharedMemAllocINTEL(device.context, device, None, 16, 0)
    raw.clEnqueueMemFillINTEL(device.queue, pointer, np.int32(7), 4, 16, 0, None, None)
    raw.clEnqueueMemcpyINTEL(device.queue, True, result := np.zeros(4, np.int32), pointer, 16, 0, None, None)
    raw.clMemBlockingFreeINTEL(device.context, pointer)
    assert result.tolist() == [7] * 4


def test_a_function_whose_parameters_have_changed_is_refused():
    device = driver_device("pocl")
    if dict(device.extensions_with_version).get("cl_khr_command_buffer", (1,)) >= (0, 9, 5):
        pytest.skip("this PoCL has no old revision of command buffers")
    commands = raw.clCreateCommandBufferKHR(1, [device.queue], None)
    with pytest.raises(cl.errors.UnsupportedError, match=r"needs cl_khr_command_buffer 0\.9\.5"):
        raw.clCommandBarrierWithWaitListKHR(commands, None, None, 0, None, None, None)
    raw.clReleaseCommandBufferKHR(commands)


def test_property_lists_are_terminated(device):
    key, platform = raw.CL_CONTEXT_PLATFORM, device.platform
    for properties in (
        {key: platform},
        [key, platform.int_ptr],
        (key, platform, 0),
        np.array([key, platform.int_ptr]),
    ):
        context = raw.clCreateContextFromType(properties, raw.CL_DEVICE_TYPE_ALL, None, None)
        assert ask(raw.clGetContextInfo, context, raw.CL_CONTEXT_PROPERTIES) == [key, platform.int_ptr, 0]
        raw.clReleaseContext(context)


def test_a_list_inside_a_property_list():
    parts = []
    raw.clCreateSubDevices(driver_device("pocl"), {raw.CL_DEVICE_PARTITION_BY_COUNTS: [1]}, 4, parts, None)
    [part] = [cl.Device.from_int_ptr(part, retain=False) for part in parts]
    assert (part.max_compute_units, part.reference_count) == (1, 1)


def test_rectangles_and_images_are_measured(c_objects):
    queue, host = c_objects.queue, bytearray(14)
    rectangle = (queue, c_objects.buffer, True, (0, 0, 0), (2, 1, 0), (2, 2, 1), 8, 0, 5, 0)
    raw.clEnqueueReadBufferRect(*rectangle, host, 0, None, None)
    assert (host[7:9], host[12:14]) == (b"\0\1", b"\x08\x09")
    with pytest.raises(ValueError, match="at least 14 bytes"):
        raw.clEnqueueReadBufferRect(*rectangle, bytearray(13), 0, None, None)
    if not c_objects.device.image_support:
        return
    formats, pixels = [], np.arange(24, dtype=np.float32)
    raw.clGetSupportedImageFormats(
        c_objects.context, raw.CL_MEM_READ_ONLY, raw.CL_MEM_OBJECT_IMAGE2D, 999, formats, None
    )
    [rgba] = [
        one
        for one in formats
        if (one.image_channel_order, one.image_channel_data_type) == (raw.CL_RGBA, raw.CL_FLOAT)
    ]
    shape = raw.cl_image_desc(raw.CL_MEM_OBJECT_IMAGE2D, 3, 2)
    with pytest.raises(ValueError, match="at least 96 bytes"):
        raw.clCreateImage(c_objects.context, raw.CL_MEM_COPY_HOST_PTR, rgba, shape, pixels[1:])
    image = raw.clCreateImage(c_objects.context, raw.CL_MEM_COPY_HOST_PTR, rgba, shape, pixels)
    whole = (queue, image, True, (0, 0, 0), (3, 2, 1), 0, 0)
    raw.clEnqueueReadImage(*whole, result := np.zeros_like(pixels), 0, None, None)
    np.testing.assert_array_equal(result, pixels)
    with pytest.raises(ValueError, match="at least 96 bytes"):
        raw.clEnqueueReadImage(*whole, result[1:], 0, None, None)
    raw.clReleaseMemObject(image)
