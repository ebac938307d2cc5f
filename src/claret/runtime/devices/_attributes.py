"""A typed attribute for each query of a platform or device."""

# Generated from the Khronos registry by `python -m tools.generate`. Do not edit.
# fmt: off
# ruff: noqa

# mypy: disable-error-code="no-any-return"
from __future__ import annotations

from functools import cached_property

from claret.runtime.base import _flags
from claret.runtime.devices._described import Described
from claret.runtime.base._version import Version


class PlatformAttributes(Described):
    """The queries of clGetPlatformInfo."""

    _function = "clGetPlatformInfo"

    @cached_property
    def profile(self) -> str:
        """FULL_PROFILE, or EMBEDDED_PROFILE for a reduced implementation."""
        return self._required("CL_PLATFORM_PROFILE")

    @cached_property
    def version(self) -> Version:
        """The OpenCL version of the platform, comparable with tuples such as (1, 2)."""
        return self._required("CL_PLATFORM_VERSION")

    @cached_property
    def name(self) -> str:
        """What the driver calls itself."""
        return self._required("CL_PLATFORM_NAME")

    @cached_property
    def vendor(self) -> str:
        """Who made the driver."""
        return self._required("CL_PLATFORM_VENDOR")

    @cached_property
    def extensions(self) -> frozenset[str]:
        """Names of the extensions that the platform lists for itself."""
        return self._required("CL_PLATFORM_EXTENSIONS")

    @cached_property
    def host_timer_resolution(self) -> int | None:
        """Tick of the host timer in nanoseconds, or 0 without one."""
        return self._optional("CL_PLATFORM_HOST_TIMER_RESOLUTION")

    @cached_property
    def numeric_version(self) -> Version | None:
        """The OpenCL version with its patch level."""
        return self._optional("CL_PLATFORM_NUMERIC_VERSION")

    @cached_property
    def extensions_with_version(self) -> tuple[tuple[str, Version], ...] | None:
        """Each extension's name and revision."""
        return self._optional("CL_PLATFORM_EXTENSIONS_WITH_VERSION")

    @cached_property
    def icd_suffix_khr(self) -> str | None:
        """The ending of this vendor's extension functions."""
        return self._optional("CL_PLATFORM_ICD_SUFFIX_KHR")

    @cached_property
    def unloadable_khr(self) -> bool | None:
        """Whether an ICD loader may close the driver."""
        return self._optional("CL_PLATFORM_UNLOADABLE_KHR")

    @cached_property
    def numeric_version_khr(self) -> Version | None:
        """The extension's name for `numeric_version`."""
        return self._optional("CL_PLATFORM_NUMERIC_VERSION_KHR")

    @cached_property
    def extensions_with_version_khr(self) -> tuple[tuple[str, Version], ...] | None:
        """The extension's name for `extensions_with_version`."""
        return self._optional("CL_PLATFORM_EXTENSIONS_WITH_VERSION_KHR")

    @cached_property
    def semaphore_types_khr(self) -> tuple[int, ...] | None:
        """Kinds of semaphore that all its devices have."""
        return self._optional("CL_PLATFORM_SEMAPHORE_TYPES_KHR")

    @cached_property
    def semaphore_import_handle_types_khr(self) -> tuple[int, ...] | None:
        """Kinds of outside semaphore that all its devices can import."""
        return self._optional("CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR")

    @cached_property
    def semaphore_export_handle_types_khr(self) -> tuple[int, ...] | None:
        """Kinds of handle that all its devices can export a semaphore as."""
        return self._optional("CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR")

    @cached_property
    def external_memory_import_handle_types_khr(self) -> tuple[int, ...] | None:
        """Kinds of outside memory that all its devices can import."""
        return self._optional("CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR")

    @cached_property
    def command_buffer_capabilities_khr(self) -> int | None:
        """Bits for what command buffers can do across devices."""
        return self._optional("CL_PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR")

    @cached_property
    def svm_type_capabilities_khr(self) -> tuple[int, ...] | None:
        """Capability bits of each kind of SVM on the platform."""
        return self._optional("CL_PLATFORM_SVM_TYPE_CAPABILITIES_KHR")


class DeviceAttributes(Described):
    """The queries of clGetDeviceInfo."""

    _function = "clGetDeviceInfo"

    @cached_property
    def type(self) -> _flags.DeviceType:
        """CPU, GPU or accelerator; a driver may set several bits."""
        return self._required("CL_DEVICE_TYPE")

    @cached_property
    def vendor_id(self) -> int:
        """The vendor's PCI or Khronos number."""
        return self._required("CL_DEVICE_VENDOR_ID")

    @cached_property
    def max_compute_units(self) -> int:
        """How many work-groups can run side by side: cores, or multiprocessors."""
        return self._required("CL_DEVICE_MAX_COMPUTE_UNITS")

    @cached_property
    def max_work_item_dimensions(self) -> int:
        """Most axes that a grid can have."""
        return self._required("CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS")

    @cached_property
    def max_work_item_sizes(self) -> tuple[int, ...]:
        """Largest local size along each axis."""
        return self._required("CL_DEVICE_MAX_WORK_ITEM_SIZES")

    @cached_property
    def max_work_group_size(self) -> int:
        """Most work-items in a work-group; a kernel's own limit may be lower."""
        return self._required("CL_DEVICE_MAX_WORK_GROUP_SIZE")

    @cached_property
    def preferred_vector_width_char(self) -> int:
        """Best number of elements in a vector of char."""
        return self._required("CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR")

    @cached_property
    def preferred_vector_width_short(self) -> int:
        """Best number of elements in a vector of short."""
        return self._required("CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT")

    @cached_property
    def preferred_vector_width_int(self) -> int:
        """Best number of elements in a vector of int."""
        return self._required("CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT")

    @cached_property
    def preferred_vector_width_long(self) -> int:
        """Best number of elements in a vector of long."""
        return self._required("CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG")

    @cached_property
    def preferred_vector_width_float(self) -> int:
        """Best number of elements in a vector of float."""
        return self._required("CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT")

    @cached_property
    def preferred_vector_width_double(self) -> int:
        """Best number of elements in a vector of double; 0 without the type."""
        return self._required("CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE")

    @cached_property
    def max_clock_frequency(self) -> int:
        """Top clock rate in MHz."""
        return self._required("CL_DEVICE_MAX_CLOCK_FREQUENCY")

    @cached_property
    def address_bits(self) -> int:
        """Width of a global pointer, 32 or 64."""
        return self._required("CL_DEVICE_ADDRESS_BITS")

    @cached_property
    def max_read_image_args(self) -> int:
        """Most read-only images among a kernel's parameters."""
        return self._required("CL_DEVICE_MAX_READ_IMAGE_ARGS")

    @cached_property
    def max_write_image_args(self) -> int:
        """Most write-only images among a kernel's parameters."""
        return self._required("CL_DEVICE_MAX_WRITE_IMAGE_ARGS")

    @cached_property
    def max_mem_alloc_size(self) -> int:
        """Bytes in the largest single buffer."""
        return self._required("CL_DEVICE_MAX_MEM_ALLOC_SIZE")

    @cached_property
    def image2d_max_width(self) -> int:
        """Widest 2D image, in pixels."""
        return self._required("CL_DEVICE_IMAGE2D_MAX_WIDTH")

    @cached_property
    def image2d_max_height(self) -> int:
        """Tallest 2D image, in pixels."""
        return self._required("CL_DEVICE_IMAGE2D_MAX_HEIGHT")

    @cached_property
    def image3d_max_width(self) -> int:
        """Widest 3D image, in pixels."""
        return self._required("CL_DEVICE_IMAGE3D_MAX_WIDTH")

    @cached_property
    def image3d_max_height(self) -> int:
        """Tallest 3D image, in pixels."""
        return self._required("CL_DEVICE_IMAGE3D_MAX_HEIGHT")

    @cached_property
    def image3d_max_depth(self) -> int:
        """Deepest 3D image, in pixels."""
        return self._required("CL_DEVICE_IMAGE3D_MAX_DEPTH")

    @cached_property
    def image_support(self) -> bool:
        """Whether it has images and samplers."""
        return self._required("CL_DEVICE_IMAGE_SUPPORT")

    @cached_property
    def max_parameter_size(self) -> int:
        """Bytes that all the arguments of a kernel may take together."""
        return self._required("CL_DEVICE_MAX_PARAMETER_SIZE")

    @cached_property
    def max_samplers(self) -> int:
        """Most samplers in one kernel."""
        return self._required("CL_DEVICE_MAX_SAMPLERS")

    @cached_property
    def mem_base_addr_align(self) -> int:
        """Alignment of buffers and of sub-buffer offsets, in bits."""
        return self._required("CL_DEVICE_MEM_BASE_ADDR_ALIGN")

    @cached_property
    def min_data_type_align_size(self) -> int:
        """An alignment in bytes that suits every built-in type."""
        return self._required("CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE")

    @cached_property
    def single_fp_config(self) -> _flags.FPConfig:
        """Rounding modes and IEEE 754 features of float."""
        return self._required("CL_DEVICE_SINGLE_FP_CONFIG")

    @cached_property
    def global_mem_cache_type(self) -> _flags.MemCacheType:
        """Which accesses to global memory are cached."""
        return self._required("CL_DEVICE_GLOBAL_MEM_CACHE_TYPE")

    @cached_property
    def global_mem_cacheline_size(self) -> int:
        """Bytes in a line of the global memory cache."""
        return self._required("CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE")

    @cached_property
    def global_mem_cache_size(self) -> int:
        """Bytes in the global memory cache."""
        return self._required("CL_DEVICE_GLOBAL_MEM_CACHE_SIZE")

    @cached_property
    def global_mem_size(self) -> int:
        """Bytes of global memory."""
        return self._required("CL_DEVICE_GLOBAL_MEM_SIZE")

    @cached_property
    def max_constant_buffer_size(self) -> int:
        """Bytes in the largest buffer that a constant pointer can take."""
        return self._required("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE")

    @cached_property
    def max_constant_args(self) -> int:
        """Most constant pointers among a kernel's parameters."""
        return self._required("CL_DEVICE_MAX_CONSTANT_ARGS")

    @cached_property
    def local_mem_type(self) -> _flags.LocalMemType:
        """Whether local memory is its own hardware or a part of global memory."""
        return self._required("CL_DEVICE_LOCAL_MEM_TYPE")

    @cached_property
    def local_mem_size(self) -> int:
        """Bytes of local memory for a work-group."""
        return self._required("CL_DEVICE_LOCAL_MEM_SIZE")

    @cached_property
    def error_correction_support(self) -> bool:
        """Whether its memory corrects errors (ECC)."""
        return self._required("CL_DEVICE_ERROR_CORRECTION_SUPPORT")

    @cached_property
    def profiling_timer_resolution(self) -> int:
        """Tick of the profiling clock, in nanoseconds."""
        return self._required("CL_DEVICE_PROFILING_TIMER_RESOLUTION")

    @cached_property
    def endian_little(self) -> bool:
        """Whether it stores the lowest byte first."""
        return self._required("CL_DEVICE_ENDIAN_LITTLE")

    @property
    def available(self) -> bool:
        """Whether it takes commands at the moment."""
        return self._required("CL_DEVICE_AVAILABLE")

    @cached_property
    def compiler_available(self) -> bool:
        """Whether it can build programs from source."""
        return self._required("CL_DEVICE_COMPILER_AVAILABLE")

    @cached_property
    def execution_capabilities(self) -> _flags.ExecCapabilities:
        """Whether it runs host functions as well as kernels."""
        return self._required("CL_DEVICE_EXECUTION_CAPABILITIES")

    @cached_property
    def queue_properties(self) -> _flags.QueueProperties:
        """The modes that a queue can have."""
        return self._required("CL_DEVICE_QUEUE_PROPERTIES")

    @cached_property
    def name(self) -> str:
        """What the driver calls the device."""
        return self._required("CL_DEVICE_NAME")

    @cached_property
    def vendor(self) -> str:
        """Who made the device."""
        return self._required("CL_DEVICE_VENDOR")

    @cached_property
    def driver_version(self) -> str:
        """The driver's own version, in the vendor's format."""
        return self._required("CL_DRIVER_VERSION")

    @cached_property
    def profile(self) -> str:
        """FULL_PROFILE, or EMBEDDED_PROFILE for a reduced implementation."""
        return self._required("CL_DEVICE_PROFILE")

    @cached_property
    def version(self) -> Version:
        """The OpenCL version of the device, comparable with tuples such as (1, 2)."""
        return self._required("CL_DEVICE_VERSION")

    @cached_property
    def opencl_c_version(self) -> Version | None:
        """The highest OpenCL C that it supports with no part left out."""
        return self._optional("CL_DEVICE_OPENCL_C_VERSION")

    @cached_property
    def extensions(self) -> frozenset[str]:
        """Names of its extensions."""
        return self._required("CL_DEVICE_EXTENSIONS")

    @cached_property
    def host_unified_memory(self) -> bool | None:
        """Whether it shares its memory with the host."""
        return self._optional("CL_DEVICE_HOST_UNIFIED_MEMORY")

    @cached_property
    def preferred_vector_width_half(self) -> int | None:
        """Best number of elements in a vector of half; 0 without the type."""
        return self._optional("CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF")

    @cached_property
    def native_vector_width_char(self) -> int | None:
        """Elements of char in a hardware vector."""
        return self._optional("CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR")

    @cached_property
    def native_vector_width_short(self) -> int | None:
        """Elements of short in a hardware vector."""
        return self._optional("CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT")

    @cached_property
    def native_vector_width_int(self) -> int | None:
        """Elements of int in a hardware vector."""
        return self._optional("CL_DEVICE_NATIVE_VECTOR_WIDTH_INT")

    @cached_property
    def native_vector_width_long(self) -> int | None:
        """Elements of long in a hardware vector."""
        return self._optional("CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG")

    @cached_property
    def native_vector_width_float(self) -> int | None:
        """Elements of float in a hardware vector."""
        return self._optional("CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT")

    @cached_property
    def native_vector_width_double(self) -> int | None:
        """Elements of double in a hardware vector; 0 without the type."""
        return self._optional("CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE")

    @cached_property
    def native_vector_width_half(self) -> int | None:
        """Elements of half in a hardware vector; 0 without the type."""
        return self._optional("CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF")

    @cached_property
    def double_fp_config(self) -> _flags.FPConfig | None:
        """Rounding modes and IEEE 754 features of double; empty without it."""
        return self._optional("CL_DEVICE_DOUBLE_FP_CONFIG")

    @cached_property
    def linker_available(self) -> bool | None:
        """Whether it can link compiled programs."""
        return self._optional("CL_DEVICE_LINKER_AVAILABLE")

    @cached_property
    def built_in_kernels(self) -> tuple[str, ...] | None:
        """Names of the kernels that come with the device."""
        return self._optional("CL_DEVICE_BUILT_IN_KERNELS")

    @cached_property
    def image_max_buffer_size(self) -> int | None:
        """Most pixels in a 1D image over a buffer."""
        return self._optional("CL_DEVICE_IMAGE_MAX_BUFFER_SIZE")

    @cached_property
    def image_max_array_size(self) -> int | None:
        """Most images in an image array."""
        return self._optional("CL_DEVICE_IMAGE_MAX_ARRAY_SIZE")

    @cached_property
    def partition_max_sub_devices(self) -> int | None:
        """Most parts that it can be split into."""
        return self._optional("CL_DEVICE_PARTITION_MAX_SUB_DEVICES")

    @cached_property
    def partition_properties(self) -> tuple[_flags.PartitionScheme, ...] | None:
        """The ways in which it can be split."""
        return self._optional("CL_DEVICE_PARTITION_PROPERTIES")

    @cached_property
    def partition_affinity_domain(self) -> _flags.AffinityDomain | None:
        """The caches and nodes along which it can be split."""
        return self._optional("CL_DEVICE_PARTITION_AFFINITY_DOMAIN")

    @cached_property
    def partition_type(self) -> tuple[int, ...] | None:
        """The property list that made this sub-device."""
        return self._optional("CL_DEVICE_PARTITION_TYPE")

    @property
    def reference_count(self) -> int | None:
        """The driver's count of references; 1 for a whole device."""
        return self._optional("CL_DEVICE_REFERENCE_COUNT")

    @cached_property
    def preferred_interop_user_sync(self) -> bool | None:
        """Whether it would rather have the program synchronise with graphics APIs."""
        return self._optional("CL_DEVICE_PREFERRED_INTEROP_USER_SYNC")

    @cached_property
    def printf_buffer_size(self) -> int | None:
        """Bytes that one launch can print."""
        return self._optional("CL_DEVICE_PRINTF_BUFFER_SIZE")

    @cached_property
    def queue_on_host_properties(self) -> _flags.QueueProperties | None:
        """The modes that a host queue can have."""
        return self._optional("CL_DEVICE_QUEUE_ON_HOST_PROPERTIES")

    @cached_property
    def image_pitch_alignment(self) -> int | None:
        """Row alignment of a 2D image over a buffer, in pixels."""
        return self._optional("CL_DEVICE_IMAGE_PITCH_ALIGNMENT")

    @cached_property
    def image_base_address_alignment(self) -> int | None:
        """Alignment of host memory under a 2D image over a buffer, in pixels."""
        return self._optional("CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT")

    @cached_property
    def max_read_write_image_args(self) -> int | None:
        """Most writable images of a kernel that uses read_write; 0 if it cannot."""
        return self._optional("CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS")

    @cached_property
    def max_global_variable_size(self) -> int | None:
        """Bytes in the largest program-scope variable; 0 without them."""
        return self._optional("CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE")

    @cached_property
    def queue_on_device_properties(self) -> _flags.QueueProperties | None:
        """The modes that a device-side queue can have."""
        return self._optional("CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES")

    @cached_property
    def queue_on_device_preferred_size(self) -> int | None:
        """Best size of a device-side queue, in bytes."""
        return self._optional("CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE")

    @cached_property
    def queue_on_device_max_size(self) -> int | None:
        """Largest device-side queue, in bytes."""
        return self._optional("CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE")

    @cached_property
    def max_on_device_queues(self) -> int | None:
        """Most device-side queues in a context."""
        return self._optional("CL_DEVICE_MAX_ON_DEVICE_QUEUES")

    @cached_property
    def max_on_device_events(self) -> int | None:
        """Most events that a device-side queue can have in use."""
        return self._optional("CL_DEVICE_MAX_ON_DEVICE_EVENTS")

    @cached_property
    def svm_capabilities(self) -> _flags.SVMCapabilities | None:
        """The kinds of shared virtual memory that it has; empty for none."""
        return self._optional("CL_DEVICE_SVM_CAPABILITIES")

    @cached_property
    def global_variable_preferred_total_size(self) -> int | None:
        """Bytes of program-scope variables that stay fast."""
        return self._optional("CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE")

    @cached_property
    def max_pipe_args(self) -> int | None:
        """Most pipes among a kernel's parameters."""
        return self._optional("CL_DEVICE_MAX_PIPE_ARGS")

    @cached_property
    def pipe_max_active_reservations(self) -> int | None:
        """Most reservations that a work-item can hold on one pipe."""
        return self._optional("CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS")

    @cached_property
    def pipe_max_packet_size(self) -> int | None:
        """Bytes in the largest packet of a pipe."""
        return self._optional("CL_DEVICE_PIPE_MAX_PACKET_SIZE")

    @cached_property
    def preferred_platform_atomic_alignment(self) -> int | None:
        """Best alignment of atomics in fine-grained SVM, in bytes; 0 is natural."""
        return self._optional("CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT")

    @cached_property
    def preferred_global_atomic_alignment(self) -> int | None:
        """Best alignment of atomics in global memory, in bytes; 0 is natural."""
        return self._optional("CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT")

    @cached_property
    def preferred_local_atomic_alignment(self) -> int | None:
        """Best alignment of atomics in local memory, in bytes; 0 is natural."""
        return self._optional("CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT")

    @cached_property
    def il_version(self) -> str | None:
        """The intermediate languages that it loads, such as SPIR-V_1.2, between spaces."""
        return self._optional("CL_DEVICE_IL_VERSION")

    @cached_property
    def max_num_sub_groups(self) -> int | None:
        """Most sub-groups in a work-group; 0 without sub-groups."""
        return self._optional("CL_DEVICE_MAX_NUM_SUB_GROUPS")

    @cached_property
    def sub_group_independent_forward_progress(self) -> bool | None:
        """Whether a sub-group goes on while another waits."""
        return self._optional("CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS")

    @cached_property
    def atomic_memory_capabilities(self) -> _flags.AtomicCapabilities | None:
        """Orders and scopes that atomic operations can have."""
        return self._optional("CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES")

    @cached_property
    def atomic_fence_capabilities(self) -> _flags.AtomicCapabilities | None:
        """Orders and scopes that fences can have."""
        return self._optional("CL_DEVICE_ATOMIC_FENCE_CAPABILITIES")

    @cached_property
    def non_uniform_work_group_support(self) -> bool | None:
        """Whether the local size need not divide the grid."""
        return self._optional("CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT")

    @cached_property
    def opencl_c_all_versions(self) -> tuple[tuple[str, Version], ...] | None:
        """Every version of OpenCL C that its compiler takes."""
        return self._optional("CL_DEVICE_OPENCL_C_ALL_VERSIONS")

    @cached_property
    def work_group_collective_functions_support(self) -> bool | None:
        """Whether it has work_group_reduce_add and its kin."""
        return self._optional("CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT")

    @cached_property
    def generic_address_space_support(self) -> bool | None:
        """Whether a pointer may leave out its address space."""
        return self._optional("CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT")

    @cached_property
    def opencl_c_features(self) -> tuple[tuple[str, Version], ...] | None:
        """The optional features of OpenCL C 3.0 that it has, with their versions."""
        return self._optional("CL_DEVICE_OPENCL_C_FEATURES")

    @cached_property
    def device_enqueue_capabilities(self) -> _flags.DeviceEnqueueCapabilities | None:
        """Whether kernels can launch kernels; empty if not."""
        return self._optional("CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES")

    @cached_property
    def pipe_support(self) -> bool | None:
        """Whether it has pipes."""
        return self._optional("CL_DEVICE_PIPE_SUPPORT")

    @cached_property
    def numeric_version(self) -> Version | None:
        """The OpenCL version with its patch level."""
        return self._optional("CL_DEVICE_NUMERIC_VERSION")

    @cached_property
    def extensions_with_version(self) -> tuple[tuple[str, Version], ...] | None:
        """Each extension's name and revision."""
        return self._optional("CL_DEVICE_EXTENSIONS_WITH_VERSION")

    @cached_property
    def ils_with_version(self) -> tuple[tuple[str, Version], ...] | None:
        """Each intermediate language's name and version."""
        return self._optional("CL_DEVICE_ILS_WITH_VERSION")

    @cached_property
    def built_in_kernels_with_version(self) -> tuple[tuple[str, Version], ...] | None:
        """Each built-in kernel's name and version."""
        return self._optional("CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION")

    @cached_property
    def preferred_work_group_size_multiple(self) -> int | None:
        """Work-groups run best at a multiple of this size."""
        return self._optional("CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE")

    @cached_property
    def latest_conformance_version_passed(self) -> str | None:
        """The newest conformance suite that the driver has passed."""
        return self._optional("CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED")

    @cached_property
    def uuid(self) -> bytes | None:
        """Sixteen bytes that identify the device across processes and APIs."""
        return self._optional("CL_DEVICE_UUID")

    @cached_property
    def driver_uuid(self) -> bytes | None:
        """Sixteen bytes that identify the driver's build."""
        return self._optional("CL_DRIVER_UUID")

    @cached_property
    def luid_valid(self) -> bool | None:
        """Whether the LUID and the node mask mean anything."""
        return self._optional("CL_DEVICE_LUID_VALID")

    @cached_property
    def luid(self) -> bytes | None:
        """Eight bytes that identify the adapter on Windows."""
        return self._optional("CL_DEVICE_LUID")

    @cached_property
    def node_mask(self) -> int | None:
        """The device's bit among linked Direct3D 12 adapters."""
        return self._optional("CL_DEVICE_NODE_MASK")

    @cached_property
    def integer_dot_product_capabilities(self) -> _flags.DotProductCapabilities | None:
        """The inputs that its integer dot products take."""
        return self._optional("CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES")

    @cached_property
    def integer_dot_product_acceleration_properties_8bit(self) -> dict[str, bool] | None:
        """Which dot products of 8-bit vectors run in hardware."""
        return self._optional("CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT")

    @cached_property
    def integer_dot_product_acceleration_properties_4x8bit_packed(self) -> dict[str, bool] | None:
        """Which dot products of packed bytes run in hardware."""
        return self._optional("CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED")

    @cached_property
    def spirv_extended_instruction_sets(self) -> tuple[str, ...] | None:
        """The instruction sets that a SPIR-V module may import."""
        return self._optional("CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS")

    @cached_property
    def spirv_extensions(self) -> tuple[str, ...] | None:
        """The extensions that a SPIR-V module may use."""
        return self._optional("CL_DEVICE_SPIRV_EXTENSIONS")

    @cached_property
    def spirv_capabilities(self) -> tuple[int, ...] | None:
        """Numbers of the capabilities that a SPIR-V module may declare."""
        return self._optional("CL_DEVICE_SPIRV_CAPABILITIES")

    @cached_property
    def max_work_group_sizes(self) -> tuple[int, ...] | None:
        """Largest local size along each axis, under its OpenCL 3.1 name."""
        return self._optional("CL_DEVICE_MAX_WORK_GROUP_SIZES")

    @cached_property
    def half_fp_config(self) -> _flags.FPConfig | None:
        """Rounding modes and IEEE 754 features of half."""
        return self._optional("CL_DEVICE_HALF_FP_CONFIG")

    @cached_property
    def il_version_khr(self) -> str | None:
        """The extension's name for `il_version`."""
        return self._optional("CL_DEVICE_IL_VERSION_KHR")

    @cached_property
    def image_pitch_alignment_khr(self) -> int | None:
        """The extension's name for `image_pitch_alignment`."""
        return self._optional("CL_DEVICE_IMAGE_PITCH_ALIGNMENT_KHR")

    @cached_property
    def image_base_address_alignment_khr(self) -> int | None:
        """The extension's name for `image_base_address_alignment`."""
        return self._optional("CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT_KHR")

    @cached_property
    def terminate_capability_khr(self) -> int | None:
        """Bits for whether a context can be stopped by force."""
        return self._optional("CL_DEVICE_TERMINATE_CAPABILITY_KHR")

    @cached_property
    def spir_versions(self) -> str | None:
        """The versions of the older SPIR format that it loads, between spaces."""
        return self._optional("CL_DEVICE_SPIR_VERSIONS")

    @cached_property
    def compute_capability_major_nv(self) -> int | None:
        """The first number of its CUDA compute capability."""
        return self._optional("CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV")

    @cached_property
    def compute_capability_minor_nv(self) -> int | None:
        """The second number of its CUDA compute capability."""
        return self._optional("CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV")

    @cached_property
    def registers_per_block_nv(self) -> int | None:
        """Registers of 32 bits for a work-group."""
        return self._optional("CL_DEVICE_REGISTERS_PER_BLOCK_NV")

    @cached_property
    def warp_size_nv(self) -> int | None:
        """Work-items in a warp."""
        return self._optional("CL_DEVICE_WARP_SIZE_NV")

    @cached_property
    def gpu_overlap_nv(self) -> bool | None:
        """Whether it can copy while a kernel runs."""
        return self._optional("CL_DEVICE_GPU_OVERLAP_NV")

    @cached_property
    def kernel_exec_timeout_nv(self) -> bool | None:
        """Whether a watchdog ends long kernels."""
        return self._optional("CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV")

    @cached_property
    def integrated_memory_nv(self) -> bool | None:
        """Whether it uses the host's memory."""
        return self._optional("CL_DEVICE_INTEGRATED_MEMORY_NV")

    @cached_property
    def profiling_timer_offset_amd(self) -> int | None:
        """Nanoseconds from the epoch to the profiling clock's zero."""
        return self._optional("CL_DEVICE_PROFILING_TIMER_OFFSET_AMD")

    @cached_property
    def topology_amd(self) -> bytes | None:
        """Its place on the PCI bus, as the bytes of AMD's union."""
        return self._optional("CL_DEVICE_TOPOLOGY_AMD")

    @cached_property
    def board_name_amd(self) -> str | None:
        """The name under which the card is sold."""
        return self._optional("CL_DEVICE_BOARD_NAME_AMD")

    @property
    def global_free_memory_amd(self) -> tuple[int, ...] | None:
        """Free memory in KiB at the moment: in all, and the largest block."""
        return self._optional("CL_DEVICE_GLOBAL_FREE_MEMORY_AMD")

    @cached_property
    def simd_per_compute_unit_amd(self) -> int | None:
        """SIMD units in a compute unit."""
        return self._optional("CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD")

    @cached_property
    def simd_width_amd(self) -> int | None:
        """Lanes in a SIMD unit."""
        return self._optional("CL_DEVICE_SIMD_WIDTH_AMD")

    @cached_property
    def simd_instruction_width_amd(self) -> int | None:
        """Operations in one SIMD instruction."""
        return self._optional("CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD")

    @cached_property
    def wavefront_width_amd(self) -> int | None:
        """Work-items in a wavefront."""
        return self._optional("CL_DEVICE_WAVEFRONT_WIDTH_AMD")

    @cached_property
    def global_mem_channels_amd(self) -> int | None:
        """Channels to global memory."""
        return self._optional("CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD")

    @cached_property
    def global_mem_channel_banks_amd(self) -> int | None:
        """Banks in a channel of global memory."""
        return self._optional("CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD")

    @cached_property
    def global_mem_channel_bank_width_amd(self) -> int | None:
        """Bytes across a bank of global memory."""
        return self._optional("CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD")

    @cached_property
    def local_mem_size_per_compute_unit_amd(self) -> int | None:
        """Bytes of local memory in a compute unit."""
        return self._optional("CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD")

    @cached_property
    def local_mem_banks_amd(self) -> int | None:
        """Banks of local memory."""
        return self._optional("CL_DEVICE_LOCAL_MEM_BANKS_AMD")

    @cached_property
    def thread_trace_supported_amd(self) -> bool | None:
        """Whether a profiler can trace its threads."""
        return self._optional("CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD")

    @cached_property
    def gfxip_major_amd(self) -> int | None:
        """The first number of its graphics architecture."""
        return self._optional("CL_DEVICE_GFXIP_MAJOR_AMD")

    @cached_property
    def gfxip_minor_amd(self) -> int | None:
        """The second number of its graphics architecture."""
        return self._optional("CL_DEVICE_GFXIP_MINOR_AMD")

    @cached_property
    def available_async_queues_amd(self) -> int | None:
        """Hardware queues that run side by side."""
        return self._optional("CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD")

    @cached_property
    def preferred_work_group_size_amd(self) -> int | None:
        """The work-group size that runs best."""
        return self._optional("CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD")

    @cached_property
    def max_work_group_size_amd(self) -> int | None:
        """Most work-items in a work-group that a kernel can ask for by attribute."""
        return self._optional("CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD")

    @cached_property
    def preferred_constant_buffer_size_amd(self) -> int | None:
        """Bytes of constant data that stay fast."""
        return self._optional("CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD")

    @cached_property
    def pcie_id_amd(self) -> int | None:
        """Its PCI device number."""
        return self._optional("CL_DEVICE_PCIE_ID_AMD")

    @cached_property
    def partition_types_ext(self) -> tuple[int, ...] | None:
        """The ways in which the fission extension can split it."""
        return self._optional("CL_DEVICE_PARTITION_TYPES_EXT")

    @cached_property
    def affinity_domains_ext(self) -> tuple[int, ...] | None:
        """The caches and nodes along which the fission extension can split it."""
        return self._optional("CL_DEVICE_AFFINITY_DOMAINS_EXT")

    @property
    def reference_count_ext(self) -> int | None:
        """The fission extension's count of references."""
        return self._optional("CL_DEVICE_REFERENCE_COUNT_EXT")

    @cached_property
    def partition_style_ext(self) -> tuple[int, ...] | None:
        """The property list with which the fission extension made it."""
        return self._optional("CL_DEVICE_PARTITION_STYLE_EXT")

    @cached_property
    def ext_mem_padding_in_bytes_qcom(self) -> int | None:
        """Bytes to add at the end of outside memory."""
        return self._optional("CL_DEVICE_EXT_MEM_PADDING_IN_BYTES_QCOM")

    @cached_property
    def page_size_qcom(self) -> int | None:
        """Bytes in a page of the device."""
        return self._optional("CL_DEVICE_PAGE_SIZE_QCOM")

    @cached_property
    def max_named_barrier_count_khr(self) -> int | None:
        """Most named barriers in a work-group."""
        return self._optional("CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR")

    @cached_property
    def svm_capabilities_arm(self) -> _flags.SVMCapabilities | None:
        """The kinds of shared virtual memory in Arm's extension."""
        return self._optional("CL_DEVICE_SVM_CAPABILITIES_ARM")

    @cached_property
    def compute_units_bitfield_arm(self) -> int | None:
        """A bit for each core that is present."""
        return self._optional("CL_DEVICE_COMPUTE_UNITS_BITFIELD_ARM")

    @cached_property
    def me_version_intel(self) -> int | None:
        """Version of its motion estimation."""
        return self._optional("CL_DEVICE_ME_VERSION_INTEL")

    @cached_property
    def simultaneous_interops_intel(self) -> tuple[int, ...] | None:
        """Sets of graphics APIs that one context can share with, each ending in 0."""
        return self._optional("CL_DEVICE_SIMULTANEOUS_INTEROPS_INTEL")

    @cached_property
    def num_simultaneous_interops_intel(self) -> int | None:
        """How many sets of graphics APIs one context can share with."""
        return self._optional("CL_DEVICE_NUM_SIMULTANEOUS_INTEROPS_INTEL")

    @cached_property
    def sub_group_sizes_intel(self) -> tuple[int, ...] | None:
        """The sub-group sizes that a kernel can ask for."""
        return self._optional("CL_DEVICE_SUB_GROUP_SIZES_INTEL")

    @cached_property
    def planar_yuv_max_width_intel(self) -> int | None:
        """Widest planar YUV image, in pixels."""
        return self._optional("CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL")

    @cached_property
    def planar_yuv_max_height_intel(self) -> int | None:
        """Tallest planar YUV image, in pixels."""
        return self._optional("CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL")

    @cached_property
    def avc_me_version_intel(self) -> int | None:
        """Version of its AVC motion estimation in kernels."""
        return self._optional("CL_DEVICE_AVC_ME_VERSION_INTEL")

    @cached_property
    def avc_me_supports_texture_sampler_use_intel(self) -> bool | None:
        """Whether a kernel can sample images and estimate motion too."""
        return self._optional("CL_DEVICE_AVC_ME_SUPPORTS_TEXTURE_SAMPLER_USE_INTEL")

    @cached_property
    def avc_me_supports_preemption_intel(self) -> bool | None:
        """Whether a kernel that estimates motion can be pre-empted."""
        return self._optional("CL_DEVICE_AVC_ME_SUPPORTS_PREEMPTION_INTEL")

    @cached_property
    def host_mem_capabilities_intel(self) -> _flags.USMCapabilities | None:
        """What it can do with unified memory on the host."""
        return self._optional("CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL")

    @cached_property
    def device_mem_capabilities_intel(self) -> _flags.USMCapabilities | None:
        """What it can do with unified memory on the device."""
        return self._optional("CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL")

    @cached_property
    def single_device_shared_mem_capabilities_intel(self) -> _flags.USMCapabilities | None:
        """What it can do with unified memory shared with the host."""
        return self._optional("CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL")

    @cached_property
    def cross_device_shared_mem_capabilities_intel(self) -> _flags.USMCapabilities | None:
        """What it can do with unified memory shared among devices."""
        return self._optional("CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL")

    @cached_property
    def shared_system_mem_capabilities_intel(self) -> _flags.USMCapabilities | None:
        """What it can do with ordinary memory of the process."""
        return self._optional("CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL")

    @cached_property
    def uuid_khr(self) -> bytes | None:
        """The extension's name for `uuid`."""
        return self._optional("CL_DEVICE_UUID_KHR")

    @cached_property
    def driver_uuid_khr(self) -> bytes | None:
        """The extension's name for `driver_uuid`."""
        return self._optional("CL_DRIVER_UUID_KHR")

    @cached_property
    def luid_valid_khr(self) -> bool | None:
        """The extension's name for `luid_valid`."""
        return self._optional("CL_DEVICE_LUID_VALID_KHR")

    @cached_property
    def luid_khr(self) -> bytes | None:
        """The extension's name for `luid`."""
        return self._optional("CL_DEVICE_LUID_KHR")

    @cached_property
    def node_mask_khr(self) -> int | None:
        """The extension's name for `node_mask`."""
        return self._optional("CL_DEVICE_NODE_MASK_KHR")

    @cached_property
    def scheduling_controls_capabilities_arm(self) -> int | None:
        """Bits for the scheduling controls that it has."""
        return self._optional("CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM")

    @cached_property
    def supported_register_allocations_arm(self) -> tuple[int, ...] | None:
        """The register counts that the compiler can be told to use."""
        return self._optional("CL_DEVICE_SUPPORTED_REGISTER_ALLOCATIONS_ARM")

    @cached_property
    def max_warp_count_arm(self) -> int | None:
        """Most warps on a compute unit."""
        return self._optional("CL_DEVICE_MAX_WARP_COUNT_ARM")

    @cached_property
    def cxx_for_opencl_numeric_version_ext(self) -> Version | None:
        """The version of C++ for OpenCL that its compiler takes."""
        return self._optional("CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT")

    @cached_property
    def numeric_version_khr(self) -> Version | None:
        """The extension's name for `numeric_version`."""
        return self._optional("CL_DEVICE_NUMERIC_VERSION_KHR")

    @cached_property
    def opencl_c_numeric_version_khr(self) -> Version | None:
        """The version of OpenCL C with its patch level."""
        return self._optional("CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR")

    @cached_property
    def extensions_with_version_khr(self) -> tuple[tuple[str, Version], ...] | None:
        """The extension's name for `extensions_with_version`."""
        return self._optional("CL_DEVICE_EXTENSIONS_WITH_VERSION_KHR")

    @cached_property
    def ils_with_version_khr(self) -> tuple[tuple[str, Version], ...] | None:
        """The extension's name for `ils_with_version`."""
        return self._optional("CL_DEVICE_ILS_WITH_VERSION_KHR")

    @cached_property
    def built_in_kernels_with_version_khr(self) -> tuple[tuple[str, Version], ...] | None:
        """The extension's name for `built_in_kernels_with_version`."""
        return self._optional("CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION_KHR")

    @cached_property
    def queue_family_properties_intel(self) -> tuple[dict[str, int | str], ...] | None:
        """Name, modes, capabilities and count of each family of hardware queues."""
        return self._optional("CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL")

    @cached_property
    def pci_bus_info_khr(self) -> dict[str, int] | None:
        """Its PCI domain, bus, device and function."""
        return self._optional("CL_DEVICE_PCI_BUS_INFO_KHR")

    @cached_property
    def ip_version_intel(self) -> int | None:
        """A number for its architecture."""
        return self._optional("CL_DEVICE_IP_VERSION_INTEL")

    @cached_property
    def id_intel(self) -> int | None:
        """A number for its model, mostly the PCI device number."""
        return self._optional("CL_DEVICE_ID_INTEL")

    @cached_property
    def num_slices_intel(self) -> int | None:
        """Slices in the GPU."""
        return self._optional("CL_DEVICE_NUM_SLICES_INTEL")

    @cached_property
    def num_sub_slices_per_slice_intel(self) -> int | None:
        """Most sub-slices in a slice."""
        return self._optional("CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL")

    @cached_property
    def num_eus_per_sub_slice_intel(self) -> int | None:
        """Most execution units in a sub-slice."""
        return self._optional("CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL")

    @cached_property
    def num_threads_per_eu_intel(self) -> int | None:
        """Hardware threads in an execution unit."""
        return self._optional("CL_DEVICE_NUM_THREADS_PER_EU_INTEL")

    @cached_property
    def feature_capabilities_intel(self) -> int | None:
        """Bits for its dot product and matrix instructions."""
        return self._optional("CL_DEVICE_FEATURE_CAPABILITIES_INTEL")

    @cached_property
    def integer_dot_product_capabilities_khr(self) -> _flags.DotProductCapabilities | None:
        """The extension's name for `integer_dot_product_capabilities`."""
        return self._optional("CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR")

    @cached_property
    def integer_dot_product_acceleration_properties_8bit_khr(self) -> dict[str, bool] | None:
        """The extension's name for `integer_dot_product_acceleration_properties_8bit`."""
        return self._optional("CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR")

    @cached_property
    def integer_dot_product_acceleration_properties_4x8bit_packed_khr(self) -> dict[str, bool] | None:
        """The extension's name for `integer_dot_product_acceleration_properties_4x8bit_packed`."""
        return self._optional("CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR")

    @cached_property
    def semaphore_types_khr(self) -> tuple[int, ...] | None:
        """The kinds of semaphore that it has."""
        return self._optional("CL_DEVICE_SEMAPHORE_TYPES_KHR")

    @cached_property
    def semaphore_import_handle_types_khr(self) -> tuple[int, ...] | None:
        """Kinds of outside semaphore that it can import."""
        return self._optional("CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR")

    @cached_property
    def semaphore_export_handle_types_khr(self) -> tuple[int, ...] | None:
        """Kinds of handle that it can export a semaphore as."""
        return self._optional("CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR")

    @cached_property
    def external_memory_import_handle_types_khr(self) -> tuple[int, ...] | None:
        """Kinds of outside memory that it can import."""
        return self._optional("CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR")

    @cached_property
    def external_memory_import_assume_linear_images_handle_types_khr(self) -> tuple[int, ...] | None:
        """Kinds of outside memory whose images it takes as linear."""
        return self._optional("CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR")

    @cached_property
    def command_buffer_capabilities_khr(self) -> int | None:
        """Bits for what its command buffers can do."""
        return self._optional("CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR")

    @cached_property
    def command_buffer_supported_queue_properties_khr(self) -> _flags.QueueProperties | None:
        """The modes that a command buffer's queue may have."""
        return self._optional("CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR")

    @cached_property
    def command_buffer_required_queue_properties_khr(self) -> _flags.QueueProperties | None:
        """The modes that a command buffer's queue must have."""
        return self._optional("CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR")

    @cached_property
    def single_fp_atomic_capabilities_ext(self) -> int | None:
        """Bits for its atomic operations on float."""
        return self._optional("CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT")

    @cached_property
    def double_fp_atomic_capabilities_ext(self) -> int | None:
        """Bits for its atomic operations on double."""
        return self._optional("CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT")

    @cached_property
    def half_fp_atomic_capabilities_ext(self) -> int | None:
        """Bits for its atomic operations on half."""
        return self._optional("CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT")

    @cached_property
    def job_slots_arm(self) -> int | None:
        """A bit for each job slot that a queue can take."""
        return self._optional("CL_DEVICE_JOB_SLOTS_ARM")

    @cached_property
    def mutable_dispatch_capabilities_khr(self) -> int | None:
        """Bits for the parts of a recorded launch that can be changed."""
        return self._optional("CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR")

    @cached_property
    def command_buffer_num_sync_devices_khr(self) -> int | None:
        """How many devices its command buffers synchronise with directly."""
        return self._optional("CL_DEVICE_COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR")

    @cached_property
    def command_buffer_sync_devices_khr(self) -> tuple[int, ...] | None:
        """Handles of the devices that its command buffers synchronise with directly."""
        return self._optional("CL_DEVICE_COMMAND_BUFFER_SYNC_DEVICES_KHR")

    @cached_property
    def kernel_clock_capabilities_khr(self) -> int | None:
        """Bits for the clocks that a kernel can read."""
        return self._optional("CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR")

    @cached_property
    def spirv_extended_instruction_sets_khr(self) -> tuple[str, ...] | None:
        """The extension's name for `spirv_extended_instruction_sets`."""
        return self._optional("CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR")

    @cached_property
    def spirv_extensions_khr(self) -> tuple[str, ...] | None:
        """The extension's name for `spirv_extensions`."""
        return self._optional("CL_DEVICE_SPIRV_EXTENSIONS_KHR")

    @cached_property
    def spirv_capabilities_khr(self) -> tuple[int, ...] | None:
        """The extension's name for `spirv_capabilities`."""
        return self._optional("CL_DEVICE_SPIRV_CAPABILITIES_KHR")

    @cached_property
    def svm_type_capabilities_khr(self) -> tuple[int, ...] | None:
        """Capability bits of each kind of SVM on the device."""
        return self._optional("CL_DEVICE_SVM_TYPE_CAPABILITIES_KHR")
