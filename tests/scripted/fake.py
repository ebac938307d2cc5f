"""Platforms that answer queries from property lists, and can do nothing else."""

import ctypes
import sys

from claret._registry import constants as c
from claret._registry.queries import QUERIES
from claret.loader._prototypes import plain_type


def encode(function, name, value):
    """A property's bytes. Give text as str, and arrays as tuples; bytes are taken as they are."""
    if isinstance(value, bytes):
        return value
    if isinstance(value, str):
        return value.encode() + b"\0"
    c_type = QUERIES[function][name][0]
    element = "intptr_t" if c_type == "partitions" else c_type.removesuffix("[]")
    size = ctypes.sizeof(plain_type(element))
    numbers = value if isinstance(value, tuple | list) else [value]
    return b"".join(int(number).to_bytes(size, sys.byteorder) for number in numbers)


def encode_all(function, properties):
    """The bytes of each query by its number. None stands for a query that is refused."""
    return {
        getattr(c, name): None if value is None else encode(function, name, value)
        for name, value in properties.items()
    }


def answer(data, capacity, target, size_target):
    """Do what every cl*Info function does with its last three parameters."""
    if data is None or (target and capacity < len(data)):
        return c.CL_INVALID_VALUE
    if target:
        ctypes.memmove(target, data, len(data))
    if size_target:
        ctypes.c_size_t.from_address(size_target).value = len(data)
    return c.CL_SUCCESS


def give_handles(handles, capacity, target, count_target, none_found):
    """Do what clGetPlatformIDs and clGetDeviceIDs do with their last three parameters."""
    if count_target:
        ctypes.c_uint.from_address(count_target).value = len(handles)
    if target:
        given = handles[:capacity]
        (ctypes.c_void_p * len(given)).from_address(target)[:] = given
    return c.CL_SUCCESS if handles else none_found


class FakePlatform:
    """A platform with one device for each dict of properties. Keywords are the platform's own properties.

    Making a context fails with CL_DEVICE_NOT_AVAILABLE.
    """

    def __init__(self, *devices, **properties):
        # Like an ICD's, each object begins with a pointer to its driver's table.
        self._table = (ctypes.c_void_p * 256)(*range(id(self), id(self) + 256))
        self._objects = [ctypes.c_void_p(ctypes.addressof(self._table)) for _ in range(len(devices) + 1)]
        self.handle, *handles = map(ctypes.addressof, self._objects)
        defaults = {
            "CL_PLATFORM_NAME": "NVIDIA CUDA",
            "CL_PLATFORM_VENDOR": "NVIDIA Corporation",
            "CL_PLATFORM_VERSION": "OpenCL 1.2 CUDA 8.0.0",
            "CL_PLATFORM_PROFILE": "FULL_PROFILE",
            "CL_PLATFORM_EXTENSIONS": "cl_khr_icd",
        }
        self._properties = encode_all("clGetPlatformInfo", defaults | properties)
        self._devices = {
            handle: encode_all("clGetDeviceInfo", {**device, "CL_DEVICE_PLATFORM": self.handle})
            for handle, device in zip(handles, devices, strict=True)
        }

    def function(self, name):
        return getattr(self, name, None)

    def clGetPlatformInfo(self, platform, query, *output):
        return answer(self._properties.get(query), *output)

    def clGetDeviceIDs(self, platform, device_type, *output):
        return give_handles(list(self._devices), *output, c.CL_DEVICE_NOT_FOUND)

    def clGetDeviceInfo(self, device, query, *output):
        return answer(self._devices[device].get(query), *output)

    def clCreateContext(self, *arguments):
        if errcode := arguments[-1]:
            ctypes.c_int.from_address(errcode).value = c.CL_DEVICE_NOT_AVAILABLE
