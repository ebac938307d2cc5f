"""Add two vectors through the C API alone, call for call as a C program would."""

import ctypes

import numpy as np

from claret import raw

SOURCE = """kernel void add(global const float *a, global const float *b, global float *sum) {
    size_t i = get_global_id(0); sum[i] = a[i] + b[i]; }"""


def first_device() -> tuple[raw.cl_platform_id, raw.cl_device_id]:
    platforms: list[raw.cl_platform_id] = []
    raw.clGetPlatformIDs(16, platforms, None)
    for platform in platforms:
        devices: list[raw.cl_device_id] = []
        # A platform may have no device, which is a code to look at and no reason to stop.
        if raw.unchecked.clGetDeviceIDs(platform, raw.CL_DEVICE_TYPE_ALL, 1, devices, None) == raw.CL_SUCCESS:
            return platform, devices[0]
    raise SystemExit("No platform has a device. `claret doctor` says why.")


def main() -> None:
    a, b = np.random.default_rng(0).random((2, 10_000), np.float32)
    total = np.empty_like(a)

    platform, device = first_device()
    name: list[str] = []
    raw.clGetDeviceInfo(device, raw.CL_DEVICE_NAME, 1024, name, None)
    context = raw.clCreateContext({raw.CL_CONTEXT_PLATFORM: platform}, 1, [device], None, None, None)
    queue = raw.clCreateCommandQueue(context, device, 0, None)

    program = raw.clCreateProgramWithSource(context, 1, [SOURCE], None, None)
    raw.clBuildProgram(program, 1, [device], None, None, None)
    kernel = raw.clCreateKernel(program, "add", None)

    copied = raw.CL_MEM_READ_ONLY | raw.CL_MEM_COPY_HOST_PTR
    buffers = [
        raw.clCreateBuffer(context, copied, a.nbytes, a, None),
        raw.clCreateBuffer(context, copied, b.nbytes, b, None),
        raw.clCreateBuffer(context, raw.CL_MEM_WRITE_ONLY, total.nbytes, None, None),
    ]
    for index, buffer in enumerate(buffers):
        raw.clSetKernelArg(kernel, index, ctypes.sizeof(raw.cl_mem), buffer)
    raw.clEnqueueNDRangeKernel(queue, kernel, 1, None, [a.size], None, 0, None, None)
    raw.clEnqueueReadBuffer(queue, buffers[2], raw.CL_TRUE, 0, total.nbytes, total, 0, None, None)

    for buffer in buffers:
        raw.clReleaseMemObject(buffer)
    raw.clReleaseKernel(kernel)
    raw.clReleaseProgram(program)
    raw.clReleaseCommandQueue(queue)
    raw.clReleaseContext(context)

    np.testing.assert_array_equal(total, a + b)
    print(f"Added {a.size} pairs on {name[0]}.")


if __name__ == "__main__":
    main()
