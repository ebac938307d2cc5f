from types import SimpleNamespace

import pytest

from claret import raw


@pytest.fixture
def c_objects(device):
    """A context, a queue and a buffer of 64 bytes, made through the C API."""
    context = raw.clCreateContext({raw.CL_CONTEXT_PLATFORM: device.platform}, 1, [device], None, None, None)
    queue = raw.clCreateCommandQueue(context, device, 0, None)
    buffer = raw.clCreateBuffer(context, raw.CL_MEM_COPY_HOST_PTR, 64, bytes(range(64)), None)
    yield SimpleNamespace(device=device, context=context, queue=queue, buffer=buffer)
    raw.clFinish(queue)
    raw.clReleaseMemObject(buffer)
    raw.clReleaseCommandQueue(queue)
    raw.clReleaseContext(context)
