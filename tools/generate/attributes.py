"""Writes the flags, and the typed attributes of platforms and devices."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .registry import Registry
from .tables import literal, query_types

# C type: class, the prefix that its members lose, docstring.
_FLAGS = {
    "cl_device_type": ("DeviceType", "CL_DEVICE_TYPE_", "The kinds of device."),
    "cl_device_fp_config": ("FPConfig", "CL_FP_", "What a floating-point type can do."),
    "cl_device_exec_capabilities": ("ExecCapabilities", "CL_EXEC_", "What a device can run."),
    "cl_device_svm_capabilities": ("SVMCapabilities", "CL_DEVICE_SVM_", "Kinds of shared virtual memory."),
    "cl_device_atomic_capabilities": ("AtomicCapabilities", "CL_DEVICE_ATOMIC_", "Orders and scopes."),
    "cl_device_device_enqueue_capabilities": (
        "DeviceEnqueueCapabilities",
        "CL_DEVICE_QUEUE_",
        "How kernels can launch kernels.",
    ),
    "cl_device_integer_dot_product_capabilities": (
        "DotProductCapabilities",
        "CL_DEVICE_INTEGER_DOT_PRODUCT_",
        "Inputs of integer dot products.",
    ),
    "cl_device_unified_shared_memory_capabilities_intel": (
        "USMCapabilities",
        "CL_UNIFIED_SHARED_MEMORY_",
        "Kinds of access to Intel's unified shared memory.",
    ),
    "cl_device_affinity_domain": ("AffinityDomain", "CL_DEVICE_AFFINITY_DOMAIN_", "What cores can share."),
    "cl_command_queue_properties": ("QueueProperties", "CL_QUEUE_", "The modes of a queue."),
    "cl_mem_flags": ("MemFlags", "CL_MEM_", "How memory is placed and who may touch it."),
    "cl_device_mem_cache_type": ("MemCacheType", "CL_", "Which accesses a cache serves."),
    "cl_device_local_mem_type": ("LocalMemType", "CL_", "Where local memory lives."),
    "partitions": ("PartitionScheme", "CL_DEVICE_PARTITION_", "The ways to split a device."),
}
_PYTHON_TYPES = {
    "char[]": "str",
    "char*": "str",
    "bytes": "bytes",
    "cl_bool": "bool",
    "version": "Version",
    "cl_version": "Version",
    "cl_name_version": "tuple[str, Version]",
    "words": "frozenset[str]",
    "names": "tuple[str, ...]",
    "partitions": "tuple[_flags.PartitionScheme, ...]",
}
# Asked anew each time, because the answer changes.
_CHANGING = {"available", "reference_count", "reference_count_ext", "global_free_memory_amd"}


def _members(registry: Registry, c_type: str) -> list[str]:
    if c_type == "partitions":
        schemes = registry.groups["cl_device_partition_property"]
        return [name for name in schemes if registry.constants[name] and "." in registry.origins[name][0]]
    if c_type == "cl_device_type":  # ALL is a mask for searching, and no device has it as its type.
        return [name for name in registry.groups[c_type] if not name.endswith(("_ALL", "_QCOM"))]
    names = ["CL_NONE"] if c_type == "cl_device_local_mem_type" else []
    core = [name for name in registry.groups[c_type] if "." in "".join(registry.origins[name])]
    return names + (core or registry.groups[c_type])


def flags(registry: Registry) -> Iterator[str]:
    """Bit fields and enumerations, as Python's flags and enums."""
    yield "from claret._registry import constants as c"
    yield "from claret.runtime.base._enums import Choice, Flags"
    for c_type, (class_name, prefix, description) in _FLAGS.items():
        base = "Flags" if "cl_bitfield" in registry.base_types(c_type) else "Choice"
        yield from ["", "", f"class {class_name}({base}):", f'    """{description}"""', ""]
        for name in _members(registry, c_type):
            yield f"    {name.removeprefix(prefix).removeprefix('CL_').removesuffix('_INTEL')} = c.{name}"
    yield from ["", "", "BY_C_TYPE: dict[str, type[Flags] | type[Choice]] = {"]
    yield from (f"    {literal(c_type)}: {row[0]}," for c_type, row in _FLAGS.items())
    yield "}"


def _python_type(registry: Registry, c_type: str) -> str:
    if c_type in _PYTHON_TYPES:
        return _PYTHON_TYPES[c_type]
    if c_type.endswith("[]"):
        return f"tuple[{_python_type(registry, c_type[:-2])}, ...]"
    if c_type in _FLAGS:
        return f"_flags.{_FLAGS[c_type][0]}"
    if c_type in registry.structs:
        members = {member.partition("[")[0] for member, _ in registry.structs[c_type]}
        values = "bool" if members == {"cl_bool"} else "int | str" if "char" in members else "int"
        return f"dict[str, {values}]"
    return "int"


def attributes(registry: Registry) -> Iterator[str]:
    """A typed attribute for each query of a platform or device."""
    yield '# mypy: disable-error-code="no-any-return"'
    yield from ["from __future__ import annotations", "", "from functools import cached_property", ""]
    yield "from claret.runtime.base import _flags"
    yield "from claret.runtime.devices._described import Described"
    yield "from claret.runtime.base._version import Version"
    for kind in ("Platform", "Device"):
        yield from ["", "", f"class {kind}Attributes(Described):"]
        yield from [f'    """The queries of clGet{kind}Info."""', "", f'    _function = "clGet{kind}Info"']
        for name, (c_type, *description) in query_types()[f"clGet{kind}Info"].items():
            if description:
                attribute = re.sub(f"^CL_({kind.upper()}_)?", "", name).lower()
                always = "1.0" in registry.origins[name]
                annotation = _python_type(registry, c_type) + ("" if always else " | None")
                yield from ["", "    @property" if attribute in _CHANGING else "    @cached_property"]
                yield f"    def {attribute}(self) -> {annotation}:"
                yield f'        """{description[0]}"""'
                yield f"        return self._{'required' if always else 'optional'}({literal(name)})"
