"""What to try for the error codes that people meet, the vendors' own included."""

from claret._registry import constants as c

_KERNEL_FAULT = (
    "Check the kernel's indices against the sizes of its buffers. CLARET_SYNC=1 makes the launch at fault "
    "raise, and `claret check --run SCRIPT` finds the line."
)

ADVICE = {
    c.CL_DEVICE_NOT_FOUND: "`claret info` lists the devices, and `claret doctor` says why one is missing.",
    c.CL_DEVICE_NOT_AVAILABLE: (
        "The driver lists the device, but this process cannot use it. `claret doctor` looks for the cause."
    ),
    c.CL_COMPILER_NOT_AVAILABLE: "This device only loads binaries, as in Program.from_binary.",
    c.CL_MEM_OBJECT_ALLOCATION_FAILURE: "The device is out of memory. Release buffers, or work in parts.",
    c.CL_OUT_OF_RESOURCES: (
        "Drivers give this code when device memory runs out, when a work-group needs too many registers or "
        "too much local memory, and after a kernel went out of bounds."
    ),
    c.CL_OUT_OF_HOST_MEMORY: "The process is out of memory or of address space (see `ulimit -v`).",
    c.CL_PROFILING_INFO_NOT_AVAILABLE: "Times exist only for finished commands of a profiling queue.",
    c.CL_MEM_COPY_OVERLAP: "The source and the target overlap. Copy through another buffer.",
    c.CL_IMAGE_FORMAT_NOT_SUPPORTED: "The device lacks this combination of channels and element type.",
    c.CL_MISALIGNED_SUB_BUFFER_OFFSET: "The offset must be aligned to device.mem_base_addr_align bits.",
    c.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: "A command that this one waited for has failed.",
    c.CL_INVALID_CONTEXT: "All the objects of one call must belong to the same context.",
    c.CL_INVALID_COMMAND_QUEUE: "If the queue worked before, a kernel has probably faulted. " + _KERNEL_FAULT,
    c.CL_INVALID_BINARY: "A binary fits only the device and driver that made it. Build from source again.",
    c.CL_INVALID_KERNEL_ARGS: "Every argument of the kernel must be set before it is launched.",
    c.CL_INVALID_ARG_SIZE: "The size must be that of the parameter's type in the kernel.",
    c.CL_INVALID_WORK_GROUP_SIZE: "The local size must divide the grid and stay within the kernel's limit.",
    c.CL_INVALID_WORK_ITEM_SIZE: "An axis of the local size is over device.max_work_item_sizes.",
    c.CL_INVALID_BUFFER_SIZE: "A buffer holds from 1 to device.max_mem_alloc_size bytes.",
    c.CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR: "The GL context must be current, and on the same device.",
    c.CL_PLATFORM_NOT_FOUND_KHR: "No driver was found. `claret doctor` says what to install.",
    -777: "Intel's GPU driver gives this code after the GPU was reset.",
    999: (
        "This is CUDA's unknown error, passed on by NVIDIA's driver. It is common after a suspend or an "
        "update, and when /dev/nvidia-uvm cannot be opened. Reload nvidia_uvm or restart the "
        "machine; `claret doctor` checks the device files."
    ),
    -9999: "NVIDIA's driver gives this code after a kernel read or wrote out of bounds. " + _KERNEL_FAULT,
}
