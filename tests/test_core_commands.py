"""For each core command, the object-level call that reaches it, or the reason why none should."""

import numpy as np
import pytest

import claret as cl
from claret import raw
from claret._registry.commands import COMMANDS
from tests.programs import spirv
from tests.scripted import ScriptedDriver
from tests.support import driver_device, eventually

SOURCE = "kernel void k(global int *v) { v[0] = 1; }"
PIXELS = np.zeros((2, 2, 4), np.uint8)


def buffer(**options):
    return cl.Buffer(np.zeros((64, 4), np.uint8), **options)


def mapped(memory):
    with memory.map():
        pass


def program():
    return cl.Program(SOURCE)


def again(thing):
    return type(thing).from_int_ptr(thing.int_ptr)


def foreign_context():
    handle = raw.clCreateContext(None, 1, [cl.device()], None, None, None)
    return cl.Context.from_int_ptr(handle.value), raw.clReleaseContext(handle)


def foreign_sub_device():
    found = []
    raw.clCreateSubDevices(
        cl.device(), [raw.CL_DEVICE_PARTITION_EQUALLY, 1], cl.device().max_compute_units, found, None
    )
    return cl.Device.from_int_ptr(found[0].value)


def foreign_program():
    build = program().build()
    return cl.Program.from_int_ptr(build.int_ptr).k


REACHED = {
    "GetPlatformIDs GetPlatformInfo GetDeviceIDs GetDeviceInfo": lambda: cl.devices(),
    "CreateSubDevices ReleaseDevice": lambda: cl.device().partition(equally=1),
    "RetainDevice": foreign_sub_device,
    "CreateContext ReleaseContext GetContextInfo": lambda: cl.Context().info("devices"),
    "RetainContext": foreign_context,
    "CreateCommandQueueWithProperties RetainCommandQueue ReleaseCommandQueue GetCommandQueueInfo": lambda: (
        again(cl.Queue())
    ),
    "EnqueueMarkerWithWaitList EnqueueBarrierWithWaitList Flush": lambda: (
        cl.Queue().barrier(),
        cl.Queue().finish(),
    ),
    "CreateBuffer RetainMemObject ReleaseMemObject GetMemObjectInfo": lambda: again(buffer()),
    "CreateSubBuffer": lambda: buffer()[32:],
    "SetMemObjectDestructorCallback": lambda: buffer().add_destructor_callback(int),
    "EnqueueReadBuffer EnqueueWriteBuffer": lambda: mapped(buffer()),
    "EnqueueReadBufferRect": lambda: buffer().read(region=np.s_[:, 1]),
    "EnqueueWriteBufferRect": lambda: buffer().write([[1], [2]], region=np.s_[:2, :1]),
    "EnqueueFillBuffer": lambda: buffer().fill(1),
    "EnqueueCopyBuffer": lambda: buffer().copy_from(buffer()),
    "EnqueueCopyBufferRect": lambda: buffer().copy_from(
        buffer(), region=np.s_[:, 1], source_region=np.s_[:, 0]
    ),
    "EnqueueMapBuffer EnqueueUnmapMemObject": lambda: mapped(buffer(flags=cl.MemFlags.USE_HOST_PTR)),
    "EnqueueMigrateMemObjects": lambda: buffer().migrate(),
    "CreateImage GetSupportedImageFormats GetImageInfo": lambda: cl.Image(PIXELS).info("width"),
    "EnqueueReadImage EnqueueWriteImage": lambda: mapped(cl.Image(PIXELS)),
    "EnqueueFillImage": lambda: cl.Image(PIXELS).fill(1),
    "EnqueueCopyImage": lambda: cl.Image(PIXELS).copy_from(cl.Image(PIXELS)),
    "EnqueueCopyImageToBuffer": lambda: cl.Buffer(PIXELS).copy_from(cl.Image(PIXELS)),
    "EnqueueCopyBufferToImage": lambda: cl.Image(PIXELS).copy_from(cl.Buffer(PIXELS)),
    "CreateSamplerWithProperties RetainSampler ReleaseSampler GetSamplerInfo": lambda: again(cl.Sampler()),
    "SVMAlloc SVMFree EnqueueSVMMemcpy EnqueueSVMMap EnqueueSVMUnmap": lambda: mapped(cl.SVM(PIXELS)),
    "EnqueueSVMMemFill": lambda: cl.SVM(PIXELS).fill(1),
    "EnqueueSVMMigrateMem": lambda: cl.SVM(PIXELS).migrate(),
    "SetKernelArgSVMPointer": lambda: program().k.over(1)(cl.SVM(np.int32([0]))),
    "CreateProgramWithSource BuildProgram ReleaseProgram GetProgramInfo GetProgramBuildInfo GetKernelArgInfo": (
        lambda: program().build()
    ),
    "CreateProgramWithBinary": lambda: cl.Program.from_binary(program().build().binary).build(),
    "CreateProgramWithIL SetProgramSpecializationConstant": lambda: cl.Program.from_il(
        spirv.module(), constants={7: 5}
    ).build(),
    "CompileProgram LinkProgram": lambda: cl.Program.from_parts([program()]).build(),
    "RetainProgram": foreign_program,
    "CreateKernel ReleaseKernel GetKernelInfo GetKernelWorkGroupInfo": lambda: program().k.info("num_args"),
    "GetKernelSubGroupInfo": lambda: program().k.sub_group_info(16),
    "SetKernelArg EnqueueNDRangeKernel": lambda: program().k.over(1)(np.int32([0])),
    "CreateUserEvent SetUserEventStatus RetainEvent ReleaseEvent GetEventInfo": lambda: (
        again(gate := cl.UserEvent()),
        gate.complete(),
    ),
    "SetEventCallback": lambda: ((gate := cl.UserEvent()).add_done_callback(id), gate.complete()),
    "WaitForEvents": lambda: (cl.UserEvent().fail(), cl.Queue().finish()),
    "GetEventProfilingInfo": lambda: buffer().fill(1, queue=cl.Queue(profiling=True)).duration,
}
REACHED_ON_OPENCL_1_1 = {
    "CreateCommandQueue EnqueueMarker EnqueueBarrier": lambda: cl.Queue().barrier(),
    "EnqueueWaitForEvents": lambda: (
        (gate := cl.UserEvent()),
        cl.Queue().marker(after=gate),
        gate.complete(),
    ),
    "CreateImage2D CreateImage3D": lambda: (cl.Image(PIXELS), cl.Image(PIXELS[None].repeat(2, 0))),
    "CreateSampler": cl.Sampler,
}
REACHED_IN_OTHER_TESTS = {
    "CreateProgramWithBuiltInKernels": "Program.from_built_in, in tests/programs/builds/test_origins.py",
    "GetExtensionFunctionAddress GetExtensionFunctionAddressForPlatform": "capabilities.address, in tests/loader",
}
NOT_REACHED = {
    "SetCommandQueueProperty UnloadCompiler EnqueueTask SetProgramReleaseCallback": "deprecated",
    "CreateContextFromType": "superseded: Context.from_type lists the devices, so that errors can name them",
    "Finish": "superseded: Queue.finish waits for a marker, which answers Ctrl-C",
    "CreateKernelsInProgram CloneKernel RetainKernel": "superseded: one Kernel for each name serves all threads",
    "EnqueueMapImage": "superseded: Image.map gives a copy, which cannot dangle",
    "EnqueueSVMFree": "superseded: SVM is freed when its last view and command have gone",
    "GetKernelSuggestedLocalWorkSize": "superseded: no local size leaves the choice to the driver, and tune() measures",
    "EnqueueNativeKernel": "superseded: Event.add_done_callback with a UserEvent runs host code in order",
    "CreatePipe GetPipeInfo SetDefaultDeviceCommandQueue": "rare: pipes and device-side queues",
    "CreateBufferWithProperties CreateImageWithProperties": "rare: only extensions define such properties",
    "SetKernelExecInfo": "rare: for pointers from one SVM allocation into another",
    "GetDeviceAndHostTimer GetHostTimer UnloadPlatformCompiler SetContextDestructorCallback": "rare",
}


def commands(names):
    return [f"cl{name}" for name in names.split()]


def test_every_core_command_is_listed_once():
    listed = commands(" ".join([*REACHED, *REACHED_ON_OPENCL_1_1, *REACHED_IN_OTHER_TESTS, *NOT_REACHED]))
    assert sorted(listed) == sorted(
        name for name, (_, _, origins) in COMMANDS.items() if origins[0][0].isdigit()
    )
    assert len(listed) == 115


@pytest.mark.parametrize("names", [*REACHED, *REACHED_ON_OPENCL_1_1], ids=lambda names: names.split()[0])
def test_the_call_reaches_its_commands(names, monkeypatch):
    monkeypatch.setenv("CLARET_CACHE_SIZE", "0")

    def missing():
        driver.leaks()  # Collects, so that releases happen.
        return set(commands(names)) - {call.name for call in driver.calls}

    driver = ScriptedDriver(driver_device("intel"))
    if names not in REACHED:
        driver.set_device(CL_DEVICE_VERSION="OpenCL 1.1", CL_DEVICE_NUMERIC_VERSION=None)
        driver.set_platform(CL_PLATFORM_VERSION="OpenCL 1.1", CL_PLATFORM_NUMERIC_VERSION=None)
    with driver, cl.devices()[0]:
        (REACHED | REACHED_ON_OPENCL_1_1)[names]()
        assert eventually(lambda: not missing()), missing()
