"""Bit fields and enumerations, as Python's flags and enums."""

# Generated from the Khronos registry by `python -m tools.generate`. Do not edit.
# fmt: off
# ruff: noqa

from claret._registry import constants as c
from claret.runtime.base._enums import Choice, Flags


class DeviceType(Flags):
    """The kinds of device."""

    DEFAULT = c.CL_DEVICE_TYPE_DEFAULT
    CPU = c.CL_DEVICE_TYPE_CPU
    GPU = c.CL_DEVICE_TYPE_GPU
    ACCELERATOR = c.CL_DEVICE_TYPE_ACCELERATOR
    CUSTOM = c.CL_DEVICE_TYPE_CUSTOM


class FPConfig(Flags):
    """What a floating-point type can do."""

    DENORM = c.CL_FP_DENORM
    INF_NAN = c.CL_FP_INF_NAN
    ROUND_TO_NEAREST = c.CL_FP_ROUND_TO_NEAREST
    ROUND_TO_ZERO = c.CL_FP_ROUND_TO_ZERO
    ROUND_TO_INF = c.CL_FP_ROUND_TO_INF
    FMA = c.CL_FP_FMA
    SOFT_FLOAT = c.CL_FP_SOFT_FLOAT
    CORRECTLY_ROUNDED_DIVIDE_SQRT = c.CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT


class ExecCapabilities(Flags):
    """What a device can run."""

    KERNEL = c.CL_EXEC_KERNEL
    NATIVE_KERNEL = c.CL_EXEC_NATIVE_KERNEL


class SVMCapabilities(Flags):
    """Kinds of shared virtual memory."""

    COARSE_GRAIN_BUFFER = c.CL_DEVICE_SVM_COARSE_GRAIN_BUFFER
    FINE_GRAIN_BUFFER = c.CL_DEVICE_SVM_FINE_GRAIN_BUFFER
    FINE_GRAIN_SYSTEM = c.CL_DEVICE_SVM_FINE_GRAIN_SYSTEM
    ATOMICS = c.CL_DEVICE_SVM_ATOMICS


class AtomicCapabilities(Flags):
    """Orders and scopes."""

    ORDER_RELAXED = c.CL_DEVICE_ATOMIC_ORDER_RELAXED
    ORDER_ACQ_REL = c.CL_DEVICE_ATOMIC_ORDER_ACQ_REL
    ORDER_SEQ_CST = c.CL_DEVICE_ATOMIC_ORDER_SEQ_CST
    SCOPE_WORK_ITEM = c.CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM
    SCOPE_WORK_GROUP = c.CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
    SCOPE_DEVICE = c.CL_DEVICE_ATOMIC_SCOPE_DEVICE
    SCOPE_ALL_DEVICES = c.CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES


class DeviceEnqueueCapabilities(Flags):
    """How kernels can launch kernels."""

    SUPPORTED = c.CL_DEVICE_QUEUE_SUPPORTED
    REPLACEABLE_DEFAULT = c.CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT


class DotProductCapabilities(Flags):
    """Inputs of integer dot products."""

    INPUT_4x8BIT = c.CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT
    INPUT_4x8BIT_PACKED = c.CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED


class USMCapabilities(Flags):
    """Kinds of access to Intel's unified shared memory."""

    ACCESS = c.CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL
    ATOMIC_ACCESS = c.CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL
    CONCURRENT_ACCESS = c.CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL
    CONCURRENT_ATOMIC_ACCESS = c.CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL


class AffinityDomain(Flags):
    """What cores can share."""

    NUMA = c.CL_DEVICE_AFFINITY_DOMAIN_NUMA
    L4_CACHE = c.CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE
    L3_CACHE = c.CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE
    L2_CACHE = c.CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE
    L1_CACHE = c.CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE
    NEXT_PARTITIONABLE = c.CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE


class QueueProperties(Flags):
    """The modes of a queue."""

    OUT_OF_ORDER_EXEC_MODE_ENABLE = c.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
    PROFILING_ENABLE = c.CL_QUEUE_PROFILING_ENABLE
    ON_DEVICE = c.CL_QUEUE_ON_DEVICE
    ON_DEVICE_DEFAULT = c.CL_QUEUE_ON_DEVICE_DEFAULT


class MemFlags(Flags):
    """How memory is placed and who may touch it."""

    READ_WRITE = c.CL_MEM_READ_WRITE
    WRITE_ONLY = c.CL_MEM_WRITE_ONLY
    READ_ONLY = c.CL_MEM_READ_ONLY
    USE_HOST_PTR = c.CL_MEM_USE_HOST_PTR
    ALLOC_HOST_PTR = c.CL_MEM_ALLOC_HOST_PTR
    COPY_HOST_PTR = c.CL_MEM_COPY_HOST_PTR
    HOST_WRITE_ONLY = c.CL_MEM_HOST_WRITE_ONLY
    HOST_READ_ONLY = c.CL_MEM_HOST_READ_ONLY
    HOST_NO_ACCESS = c.CL_MEM_HOST_NO_ACCESS
    SVM_FINE_GRAIN_BUFFER = c.CL_MEM_SVM_FINE_GRAIN_BUFFER
    SVM_ATOMICS = c.CL_MEM_SVM_ATOMICS
    KERNEL_READ_AND_WRITE = c.CL_MEM_KERNEL_READ_AND_WRITE


class MemCacheType(Choice):
    """Which accesses a cache serves."""

    NONE = c.CL_NONE
    READ_ONLY_CACHE = c.CL_READ_ONLY_CACHE
    READ_WRITE_CACHE = c.CL_READ_WRITE_CACHE


class LocalMemType(Choice):
    """Where local memory lives."""

    NONE = c.CL_NONE
    LOCAL = c.CL_LOCAL
    GLOBAL = c.CL_GLOBAL


class PartitionScheme(Choice):
    """The ways to split a device."""

    EQUALLY = c.CL_DEVICE_PARTITION_EQUALLY
    BY_COUNTS = c.CL_DEVICE_PARTITION_BY_COUNTS
    BY_AFFINITY_DOMAIN = c.CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN


BY_C_TYPE: dict[str, type[Flags] | type[Choice]] = {
    "cl_device_type": DeviceType,
    "cl_device_fp_config": FPConfig,
    "cl_device_exec_capabilities": ExecCapabilities,
    "cl_device_svm_capabilities": SVMCapabilities,
    "cl_device_atomic_capabilities": AtomicCapabilities,
    "cl_device_device_enqueue_capabilities": DeviceEnqueueCapabilities,
    "cl_device_integer_dot_product_capabilities": DotProductCapabilities,
    "cl_device_unified_shared_memory_capabilities_intel": USMCapabilities,
    "cl_device_affinity_domain": AffinityDomain,
    "cl_command_queue_properties": QueueProperties,
    "cl_mem_flags": MemFlags,
    "cl_device_mem_cache_type": MemCacheType,
    "cl_device_local_mem_type": LocalMemType,
    "partitions": PartitionScheme,
}
