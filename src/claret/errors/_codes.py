"""One exception for each error code."""

# Generated from the Khronos registry by `python -m tools.generate`. Do not edit.
# fmt: off
# ruff: noqa

from claret.errors._base import Error

__all__ = [
    "AcceleratorTypeNotSupportedIntelError",
    "BuildProgramFailureError",
    "CancelledImgError",
    "CommandTerminatedItselfWithFailureArmError",
    "CompileProgramFailureError",
    "CompilerNotAvailableError",
    "ContextTerminatedKhrError",
    "D3d10ResourceAlreadyAcquiredKhrError",
    "D3d10ResourceNotAcquiredKhrError",
    "D3d11ResourceAlreadyAcquiredKhrError",
    "D3d11ResourceNotAcquiredKhrError",
    "DeviceNotAvailableError",
    "DeviceNotFoundError",
    "DevicePartitionFailedError",
    "DevicePartitionFailedExtError",
    "Dx9MediaSurfaceAlreadyAcquiredKhrError",
    "Dx9MediaSurfaceNotAcquiredKhrError",
    "EccUnrecoveredImgError",
    "EglResourceNotAcquiredKhrError",
    "ErrorReserved0ImgError",
    "ErrorReserved1ImgError",
    "ErrorReserved2ImgError",
    "ErrorReserved3ImgError",
    "ExecStatusErrorForEventsInWaitListError",
    "GeneralFaultImgError",
    "ImageFormatMismatchError",
    "ImageFormatNotSupportedError",
    "IncompatibleCommandQueueKhrError",
    "InvalidAcceleratorDescriptorIntelError",
    "InvalidAcceleratorIntelError",
    "InvalidAcceleratorTypeIntelError",
    "InvalidArgIndexError",
    "InvalidArgSizeError",
    "InvalidArgValueError",
    "InvalidBinaryError",
    "InvalidBufferSizeError",
    "InvalidBuildOptionsError",
    "InvalidCommandBufferKhrError",
    "InvalidCommandQueueError",
    "InvalidCompilerOptionsError",
    "InvalidContextError",
    "InvalidD3d10DeviceKhrError",
    "InvalidD3d10ResourceKhrError",
    "InvalidD3d11DeviceKhrError",
    "InvalidD3d11ResourceKhrError",
    "InvalidDeviceError",
    "InvalidDevicePartitionCountError",
    "InvalidDeviceQueueError",
    "InvalidDeviceTypeError",
    "InvalidDx9DeviceIntelError",
    "InvalidDx9MediaSurfaceKhrError",
    "InvalidEglObjectKhrError",
    "InvalidEventError",
    "InvalidEventWaitListError",
    "InvalidGlObjectError",
    "InvalidGlSharegroupReferenceKhrError",
    "InvalidGlobalOffsetError",
    "InvalidGlobalWorkSizeError",
    "InvalidHostPtrError",
    "InvalidImageDescriptorError",
    "InvalidImageFormatDescriptorError",
    "InvalidImageSizeError",
    "InvalidKernelArgsError",
    "InvalidKernelDefinitionError",
    "InvalidKernelError",
    "InvalidKernelNameError",
    "InvalidLinkerOptionsError",
    "InvalidMemObjectError",
    "InvalidMipLevelError",
    "InvalidMutableCommandKhrError",
    "InvalidOperationError",
    "InvalidPartitionCountExtError",
    "InvalidPartitionNameExtError",
    "InvalidPipeSizeError",
    "InvalidPlatformError",
    "InvalidProgramError",
    "InvalidProgramExecutableError",
    "InvalidPropertyError",
    "InvalidQueuePropertiesError",
    "InvalidSamplerError",
    "InvalidSemaphoreKhrError",
    "InvalidSpecIdError",
    "InvalidSyncPointWaitListKhrError",
    "InvalidVaApiMediaAdapterIntelError",
    "InvalidVaApiMediaSurfaceIntelError",
    "InvalidValueError",
    "InvalidWorkDimensionError",
    "InvalidWorkGroupSizeError",
    "InvalidWorkItemSizeError",
    "KernelArgInfoNotAvailableError",
    "LinkProgramFailureError",
    "LinkerNotAvailableError",
    "MapFailureError",
    "MaxSizeRestrictionExceededError",
    "MemCopyOverlapError",
    "MemObjectAllocationFailureError",
    "MisalignedSubBufferOffsetError",
    "OutOfHostMemoryError",
    "OutOfResourcesError",
    "PageFaultImgError",
    "PipeEmptyIntelError",
    "PipeFullIntelError",
    "PlatformNotFoundKhrError",
    "ProfilingInfoNotAvailableError",
    "SafetyFaultImgError",
    "VaApiMediaSurfaceAlreadyAcquiredIntelError",
    "VaApiMediaSurfaceNotAcquiredIntelError",
]


class DeviceNotFoundError(Error):
    """The driver returned CL_DEVICE_NOT_FOUND."""

    code, _constant = -1, "CL_DEVICE_NOT_FOUND"


class DeviceNotAvailableError(Error):
    """The driver returned CL_DEVICE_NOT_AVAILABLE."""

    code, _constant = -2, "CL_DEVICE_NOT_AVAILABLE"


class CompilerNotAvailableError(Error):
    """The driver returned CL_COMPILER_NOT_AVAILABLE."""

    code, _constant = -3, "CL_COMPILER_NOT_AVAILABLE"


class MemObjectAllocationFailureError(Error, MemoryError):
    """The driver returned CL_MEM_OBJECT_ALLOCATION_FAILURE."""

    code, _constant = -4, "CL_MEM_OBJECT_ALLOCATION_FAILURE"


class OutOfResourcesError(Error, MemoryError):
    """The driver returned CL_OUT_OF_RESOURCES."""

    code, _constant = -5, "CL_OUT_OF_RESOURCES"


class OutOfHostMemoryError(Error, MemoryError):
    """The driver returned CL_OUT_OF_HOST_MEMORY."""

    code, _constant = -6, "CL_OUT_OF_HOST_MEMORY"


class ProfilingInfoNotAvailableError(Error):
    """The driver returned CL_PROFILING_INFO_NOT_AVAILABLE."""

    code, _constant = -7, "CL_PROFILING_INFO_NOT_AVAILABLE"


class MemCopyOverlapError(Error):
    """The driver returned CL_MEM_COPY_OVERLAP."""

    code, _constant = -8, "CL_MEM_COPY_OVERLAP"


class ImageFormatMismatchError(Error):
    """The driver returned CL_IMAGE_FORMAT_MISMATCH."""

    code, _constant = -9, "CL_IMAGE_FORMAT_MISMATCH"


class ImageFormatNotSupportedError(Error):
    """The driver returned CL_IMAGE_FORMAT_NOT_SUPPORTED."""

    code, _constant = -10, "CL_IMAGE_FORMAT_NOT_SUPPORTED"


class BuildProgramFailureError(Error):
    """The driver returned CL_BUILD_PROGRAM_FAILURE."""

    code, _constant = -11, "CL_BUILD_PROGRAM_FAILURE"


class MapFailureError(Error):
    """The driver returned CL_MAP_FAILURE."""

    code, _constant = -12, "CL_MAP_FAILURE"


class MisalignedSubBufferOffsetError(Error):
    """The driver returned CL_MISALIGNED_SUB_BUFFER_OFFSET."""

    code, _constant = -13, "CL_MISALIGNED_SUB_BUFFER_OFFSET"


class ExecStatusErrorForEventsInWaitListError(Error):
    """The driver returned CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST."""

    code, _constant = -14, "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST"


class CompileProgramFailureError(Error):
    """The driver returned CL_COMPILE_PROGRAM_FAILURE."""

    code, _constant = -15, "CL_COMPILE_PROGRAM_FAILURE"


class LinkerNotAvailableError(Error):
    """The driver returned CL_LINKER_NOT_AVAILABLE."""

    code, _constant = -16, "CL_LINKER_NOT_AVAILABLE"


class LinkProgramFailureError(Error):
    """The driver returned CL_LINK_PROGRAM_FAILURE."""

    code, _constant = -17, "CL_LINK_PROGRAM_FAILURE"


class DevicePartitionFailedError(Error):
    """The driver returned CL_DEVICE_PARTITION_FAILED."""

    code, _constant = -18, "CL_DEVICE_PARTITION_FAILED"


class KernelArgInfoNotAvailableError(Error):
    """The driver returned CL_KERNEL_ARG_INFO_NOT_AVAILABLE."""

    code, _constant = -19, "CL_KERNEL_ARG_INFO_NOT_AVAILABLE"


class InvalidValueError(Error):
    """The driver returned CL_INVALID_VALUE."""

    code, _constant = -30, "CL_INVALID_VALUE"


class InvalidDeviceTypeError(Error):
    """The driver returned CL_INVALID_DEVICE_TYPE."""

    code, _constant = -31, "CL_INVALID_DEVICE_TYPE"


class InvalidPlatformError(Error):
    """The driver returned CL_INVALID_PLATFORM."""

    code, _constant = -32, "CL_INVALID_PLATFORM"


class InvalidDeviceError(Error):
    """The driver returned CL_INVALID_DEVICE."""

    code, _constant = -33, "CL_INVALID_DEVICE"


class InvalidContextError(Error):
    """The driver returned CL_INVALID_CONTEXT."""

    code, _constant = -34, "CL_INVALID_CONTEXT"


class InvalidQueuePropertiesError(Error):
    """The driver returned CL_INVALID_QUEUE_PROPERTIES."""

    code, _constant = -35, "CL_INVALID_QUEUE_PROPERTIES"


class InvalidCommandQueueError(Error):
    """The driver returned CL_INVALID_COMMAND_QUEUE."""

    code, _constant = -36, "CL_INVALID_COMMAND_QUEUE"


class InvalidHostPtrError(Error):
    """The driver returned CL_INVALID_HOST_PTR."""

    code, _constant = -37, "CL_INVALID_HOST_PTR"


class InvalidMemObjectError(Error):
    """The driver returned CL_INVALID_MEM_OBJECT."""

    code, _constant = -38, "CL_INVALID_MEM_OBJECT"


class InvalidImageFormatDescriptorError(Error):
    """The driver returned CL_INVALID_IMAGE_FORMAT_DESCRIPTOR."""

    code, _constant = -39, "CL_INVALID_IMAGE_FORMAT_DESCRIPTOR"


class InvalidImageSizeError(Error):
    """The driver returned CL_INVALID_IMAGE_SIZE."""

    code, _constant = -40, "CL_INVALID_IMAGE_SIZE"


class InvalidSamplerError(Error):
    """The driver returned CL_INVALID_SAMPLER."""

    code, _constant = -41, "CL_INVALID_SAMPLER"


class InvalidBinaryError(Error):
    """The driver returned CL_INVALID_BINARY."""

    code, _constant = -42, "CL_INVALID_BINARY"


class InvalidBuildOptionsError(Error):
    """The driver returned CL_INVALID_BUILD_OPTIONS."""

    code, _constant = -43, "CL_INVALID_BUILD_OPTIONS"


class InvalidProgramError(Error):
    """The driver returned CL_INVALID_PROGRAM."""

    code, _constant = -44, "CL_INVALID_PROGRAM"


class InvalidProgramExecutableError(Error):
    """The driver returned CL_INVALID_PROGRAM_EXECUTABLE."""

    code, _constant = -45, "CL_INVALID_PROGRAM_EXECUTABLE"


class InvalidKernelNameError(Error):
    """The driver returned CL_INVALID_KERNEL_NAME."""

    code, _constant = -46, "CL_INVALID_KERNEL_NAME"


class InvalidKernelDefinitionError(Error):
    """The driver returned CL_INVALID_KERNEL_DEFINITION."""

    code, _constant = -47, "CL_INVALID_KERNEL_DEFINITION"


class InvalidKernelError(Error):
    """The driver returned CL_INVALID_KERNEL."""

    code, _constant = -48, "CL_INVALID_KERNEL"


class InvalidArgIndexError(Error):
    """The driver returned CL_INVALID_ARG_INDEX."""

    code, _constant = -49, "CL_INVALID_ARG_INDEX"


class InvalidArgValueError(Error):
    """The driver returned CL_INVALID_ARG_VALUE."""

    code, _constant = -50, "CL_INVALID_ARG_VALUE"


class InvalidArgSizeError(Error):
    """The driver returned CL_INVALID_ARG_SIZE."""

    code, _constant = -51, "CL_INVALID_ARG_SIZE"


class InvalidKernelArgsError(Error):
    """The driver returned CL_INVALID_KERNEL_ARGS."""

    code, _constant = -52, "CL_INVALID_KERNEL_ARGS"


class InvalidWorkDimensionError(Error):
    """The driver returned CL_INVALID_WORK_DIMENSION."""

    code, _constant = -53, "CL_INVALID_WORK_DIMENSION"


class InvalidWorkGroupSizeError(Error):
    """The driver returned CL_INVALID_WORK_GROUP_SIZE."""

    code, _constant = -54, "CL_INVALID_WORK_GROUP_SIZE"


class InvalidWorkItemSizeError(Error):
    """The driver returned CL_INVALID_WORK_ITEM_SIZE."""

    code, _constant = -55, "CL_INVALID_WORK_ITEM_SIZE"


class InvalidGlobalOffsetError(Error):
    """The driver returned CL_INVALID_GLOBAL_OFFSET."""

    code, _constant = -56, "CL_INVALID_GLOBAL_OFFSET"


class InvalidEventWaitListError(Error):
    """The driver returned CL_INVALID_EVENT_WAIT_LIST."""

    code, _constant = -57, "CL_INVALID_EVENT_WAIT_LIST"


class InvalidEventError(Error):
    """The driver returned CL_INVALID_EVENT."""

    code, _constant = -58, "CL_INVALID_EVENT"


class InvalidOperationError(Error):
    """The driver returned CL_INVALID_OPERATION."""

    code, _constant = -59, "CL_INVALID_OPERATION"


class InvalidGlObjectError(Error):
    """The driver returned CL_INVALID_GL_OBJECT."""

    code, _constant = -60, "CL_INVALID_GL_OBJECT"


class InvalidBufferSizeError(Error):
    """The driver returned CL_INVALID_BUFFER_SIZE."""

    code, _constant = -61, "CL_INVALID_BUFFER_SIZE"


class InvalidMipLevelError(Error):
    """The driver returned CL_INVALID_MIP_LEVEL."""

    code, _constant = -62, "CL_INVALID_MIP_LEVEL"


class InvalidGlobalWorkSizeError(Error):
    """The driver returned CL_INVALID_GLOBAL_WORK_SIZE."""

    code, _constant = -63, "CL_INVALID_GLOBAL_WORK_SIZE"


class InvalidPropertyError(Error):
    """The driver returned CL_INVALID_PROPERTY."""

    code, _constant = -64, "CL_INVALID_PROPERTY"


class InvalidImageDescriptorError(Error):
    """The driver returned CL_INVALID_IMAGE_DESCRIPTOR."""

    code, _constant = -65, "CL_INVALID_IMAGE_DESCRIPTOR"


class InvalidCompilerOptionsError(Error):
    """The driver returned CL_INVALID_COMPILER_OPTIONS."""

    code, _constant = -66, "CL_INVALID_COMPILER_OPTIONS"


class InvalidLinkerOptionsError(Error):
    """The driver returned CL_INVALID_LINKER_OPTIONS."""

    code, _constant = -67, "CL_INVALID_LINKER_OPTIONS"


class InvalidDevicePartitionCountError(Error):
    """The driver returned CL_INVALID_DEVICE_PARTITION_COUNT."""

    code, _constant = -68, "CL_INVALID_DEVICE_PARTITION_COUNT"


class InvalidPipeSizeError(Error):
    """The driver returned CL_INVALID_PIPE_SIZE."""

    code, _constant = -69, "CL_INVALID_PIPE_SIZE"


class InvalidDeviceQueueError(Error):
    """The driver returned CL_INVALID_DEVICE_QUEUE."""

    code, _constant = -70, "CL_INVALID_DEVICE_QUEUE"


class InvalidSpecIdError(Error):
    """The driver returned CL_INVALID_SPEC_ID."""

    code, _constant = -71, "CL_INVALID_SPEC_ID"


class MaxSizeRestrictionExceededError(Error):
    """The driver returned CL_MAX_SIZE_RESTRICTION_EXCEEDED."""

    code, _constant = -72, "CL_MAX_SIZE_RESTRICTION_EXCEEDED"


class InvalidGlSharegroupReferenceKhrError(Error):
    """The driver returned CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR."""

    code, _constant = -1000, "CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR"


class PlatformNotFoundKhrError(Error):
    """The driver returned CL_PLATFORM_NOT_FOUND_KHR."""

    code, _constant = -1001, "CL_PLATFORM_NOT_FOUND_KHR"


class InvalidD3d10DeviceKhrError(Error):
    """The driver returned CL_INVALID_D3D10_DEVICE_KHR."""

    code, _constant = -1002, "CL_INVALID_D3D10_DEVICE_KHR"


class InvalidD3d10ResourceKhrError(Error):
    """The driver returned CL_INVALID_D3D10_RESOURCE_KHR."""

    code, _constant = -1003, "CL_INVALID_D3D10_RESOURCE_KHR"


class D3d10ResourceAlreadyAcquiredKhrError(Error):
    """The driver returned CL_D3D10_RESOURCE_ALREADY_ACQUIRED_KHR."""

    code, _constant = -1004, "CL_D3D10_RESOURCE_ALREADY_ACQUIRED_KHR"


class D3d10ResourceNotAcquiredKhrError(Error):
    """The driver returned CL_D3D10_RESOURCE_NOT_ACQUIRED_KHR."""

    code, _constant = -1005, "CL_D3D10_RESOURCE_NOT_ACQUIRED_KHR"


class InvalidD3d11DeviceKhrError(Error):
    """The driver returned CL_INVALID_D3D11_DEVICE_KHR."""

    code, _constant = -1006, "CL_INVALID_D3D11_DEVICE_KHR"


class InvalidD3d11ResourceKhrError(Error):
    """The driver returned CL_INVALID_D3D11_RESOURCE_KHR."""

    code, _constant = -1007, "CL_INVALID_D3D11_RESOURCE_KHR"


class D3d11ResourceAlreadyAcquiredKhrError(Error):
    """The driver returned CL_D3D11_RESOURCE_ALREADY_ACQUIRED_KHR."""

    code, _constant = -1008, "CL_D3D11_RESOURCE_ALREADY_ACQUIRED_KHR"


class D3d11ResourceNotAcquiredKhrError(Error):
    """The driver returned CL_D3D11_RESOURCE_NOT_ACQUIRED_KHR."""

    code, _constant = -1009, "CL_D3D11_RESOURCE_NOT_ACQUIRED_KHR"


class InvalidDx9DeviceIntelError(Error):
    """The driver returned CL_INVALID_DX9_DEVICE_INTEL."""

    code, _constant = -1010, "CL_INVALID_DX9_DEVICE_INTEL"


class InvalidDx9MediaSurfaceKhrError(Error):
    """The driver returned CL_INVALID_DX9_MEDIA_SURFACE_KHR."""

    code, _constant = -1011, "CL_INVALID_DX9_MEDIA_SURFACE_KHR"


class Dx9MediaSurfaceAlreadyAcquiredKhrError(Error):
    """The driver returned CL_DX9_MEDIA_SURFACE_ALREADY_ACQUIRED_KHR."""

    code, _constant = -1012, "CL_DX9_MEDIA_SURFACE_ALREADY_ACQUIRED_KHR"


class Dx9MediaSurfaceNotAcquiredKhrError(Error):
    """The driver returned CL_DX9_MEDIA_SURFACE_NOT_ACQUIRED_KHR."""

    code, _constant = -1013, "CL_DX9_MEDIA_SURFACE_NOT_ACQUIRED_KHR"


class DevicePartitionFailedExtError(Error):
    """The driver returned CL_DEVICE_PARTITION_FAILED_EXT."""

    code, _constant = -1057, "CL_DEVICE_PARTITION_FAILED_EXT"


class InvalidPartitionCountExtError(Error):
    """The driver returned CL_INVALID_PARTITION_COUNT_EXT."""

    code, _constant = -1058, "CL_INVALID_PARTITION_COUNT_EXT"


class InvalidPartitionNameExtError(Error):
    """The driver returned CL_INVALID_PARTITION_NAME_EXT."""

    code, _constant = -1059, "CL_INVALID_PARTITION_NAME_EXT"


class EglResourceNotAcquiredKhrError(Error):
    """The driver returned CL_EGL_RESOURCE_NOT_ACQUIRED_KHR."""

    code, _constant = -1092, "CL_EGL_RESOURCE_NOT_ACQUIRED_KHR"


class InvalidEglObjectKhrError(Error):
    """The driver returned CL_INVALID_EGL_OBJECT_KHR."""

    code, _constant = -1093, "CL_INVALID_EGL_OBJECT_KHR"


class InvalidAcceleratorIntelError(Error):
    """The driver returned CL_INVALID_ACCELERATOR_INTEL."""

    code, _constant = -1094, "CL_INVALID_ACCELERATOR_INTEL"


class InvalidAcceleratorTypeIntelError(Error):
    """The driver returned CL_INVALID_ACCELERATOR_TYPE_INTEL."""

    code, _constant = -1095, "CL_INVALID_ACCELERATOR_TYPE_INTEL"


class InvalidAcceleratorDescriptorIntelError(Error):
    """The driver returned CL_INVALID_ACCELERATOR_DESCRIPTOR_INTEL."""

    code, _constant = -1096, "CL_INVALID_ACCELERATOR_DESCRIPTOR_INTEL"


class AcceleratorTypeNotSupportedIntelError(Error):
    """The driver returned CL_ACCELERATOR_TYPE_NOT_SUPPORTED_INTEL."""

    code, _constant = -1097, "CL_ACCELERATOR_TYPE_NOT_SUPPORTED_INTEL"


class InvalidVaApiMediaAdapterIntelError(Error):
    """The driver returned CL_INVALID_VA_API_MEDIA_ADAPTER_INTEL."""

    code, _constant = -1098, "CL_INVALID_VA_API_MEDIA_ADAPTER_INTEL"


class InvalidVaApiMediaSurfaceIntelError(Error):
    """The driver returned CL_INVALID_VA_API_MEDIA_SURFACE_INTEL."""

    code, _constant = -1099, "CL_INVALID_VA_API_MEDIA_SURFACE_INTEL"


class VaApiMediaSurfaceAlreadyAcquiredIntelError(Error):
    """The driver returned CL_VA_API_MEDIA_SURFACE_ALREADY_ACQUIRED_INTEL."""

    code, _constant = -1100, "CL_VA_API_MEDIA_SURFACE_ALREADY_ACQUIRED_INTEL"


class VaApiMediaSurfaceNotAcquiredIntelError(Error):
    """The driver returned CL_VA_API_MEDIA_SURFACE_NOT_ACQUIRED_INTEL."""

    code, _constant = -1101, "CL_VA_API_MEDIA_SURFACE_NOT_ACQUIRED_INTEL"


class PipeFullIntelError(Error):
    """The driver returned CL_PIPE_FULL_INTEL."""

    code, _constant = -1106, "CL_PIPE_FULL_INTEL"


class PipeEmptyIntelError(Error):
    """The driver returned CL_PIPE_EMPTY_INTEL."""

    code, _constant = -1107, "CL_PIPE_EMPTY_INTEL"


class CommandTerminatedItselfWithFailureArmError(Error):
    """The driver returned CL_COMMAND_TERMINATED_ITSELF_WITH_FAILURE_ARM."""

    code, _constant = -1108, "CL_COMMAND_TERMINATED_ITSELF_WITH_FAILURE_ARM"


class ContextTerminatedKhrError(Error):
    """The driver returned CL_CONTEXT_TERMINATED_KHR."""

    code, _constant = -1121, "CL_CONTEXT_TERMINATED_KHR"


class ErrorReserved0ImgError(Error):
    """The driver returned CL_ERROR_RESERVED0_IMG."""

    code, _constant = -1122, "CL_ERROR_RESERVED0_IMG"


class ErrorReserved1ImgError(Error):
    """The driver returned CL_ERROR_RESERVED1_IMG."""

    code, _constant = -1123, "CL_ERROR_RESERVED1_IMG"


class ErrorReserved2ImgError(Error):
    """The driver returned CL_ERROR_RESERVED2_IMG."""

    code, _constant = -1124, "CL_ERROR_RESERVED2_IMG"


class ErrorReserved3ImgError(Error):
    """The driver returned CL_ERROR_RESERVED3_IMG."""

    code, _constant = -1125, "CL_ERROR_RESERVED3_IMG"


class CancelledImgError(Error):
    """The driver returned CL_CANCELLED_IMG."""

    code, _constant = -1126, "CL_CANCELLED_IMG"


class PageFaultImgError(Error):
    """The driver returned CL_PAGE_FAULT_IMG."""

    code, _constant = -1127, "CL_PAGE_FAULT_IMG"


class SafetyFaultImgError(Error):
    """The driver returned CL_SAFETY_FAULT_IMG."""

    code, _constant = -1128, "CL_SAFETY_FAULT_IMG"


class GeneralFaultImgError(Error):
    """The driver returned CL_GENERAL_FAULT_IMG."""

    code, _constant = -1129, "CL_GENERAL_FAULT_IMG"


class EccUnrecoveredImgError(Error):
    """The driver returned CL_ECC_UNRECOVERED_IMG."""

    code, _constant = -1130, "CL_ECC_UNRECOVERED_IMG"


class InvalidCommandBufferKhrError(Error):
    """The driver returned CL_INVALID_COMMAND_BUFFER_KHR."""

    code, _constant = -1138, "CL_INVALID_COMMAND_BUFFER_KHR"


class InvalidSyncPointWaitListKhrError(Error):
    """The driver returned CL_INVALID_SYNC_POINT_WAIT_LIST_KHR."""

    code, _constant = -1139, "CL_INVALID_SYNC_POINT_WAIT_LIST_KHR"


class IncompatibleCommandQueueKhrError(Error):
    """The driver returned CL_INCOMPATIBLE_COMMAND_QUEUE_KHR."""

    code, _constant = -1140, "CL_INCOMPATIBLE_COMMAND_QUEUE_KHR"


class InvalidMutableCommandKhrError(Error):
    """The driver returned CL_INVALID_MUTABLE_COMMAND_KHR."""

    code, _constant = -1141, "CL_INVALID_MUTABLE_COMMAND_KHR"


class InvalidSemaphoreKhrError(Error):
    """The driver returned CL_INVALID_SEMAPHORE_KHR."""

    code, _constant = -1142, "CL_INVALID_SEMAPHORE_KHR"
