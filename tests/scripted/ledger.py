"""Counts the references that calls make and give up."""

import ctypes

from claret._registry.commands import COMMANDS
from claret._registry.types import HANDLES

_ALLOCATORS = ("clSVMAlloc", "clHostMemAllocINTEL", "clDeviceMemAllocINTEL", "clSharedMemAllocINTEL")
_FREES = ("clSVMFree", "clMemFreeINTEL", "clMemBlockingFreeINTEL")
# The parameters through which functions hand out new references.
_OUTPUTS = {("cl_event*", "event"), ("cl_kernel*", "kernels"), ("cl_device_id*", "out_devices")}


def is_release(name):
    return name.startswith("clRelease") or name in _FREES


class Ledger:
    def __init__(self):
        self.counts = {}
        self.makers = {}
        self.double_releases = []

    def release(self, name, arguments):
        """Count a release. False if the handle is dead, so that the driver must not see it."""
        handle = arguments[-1]
        if handle not in self.counts:  # A whole device, or another library's object.
            return True
        if self.counts[handle] == 0:
            self.double_releases.append(f"{name} of {handle:#x} from {self.makers[handle]}")
            return False
        self.counts[handle] -= 1
        return True

    def record(self, name, arguments, result):
        """Count the references that a call has just made."""
        result_type, parameters, _ = COMMANDS[name]
        succeeded = result == 0 if result_type == "cl_int" else bool(result)
        if not succeeded:
            return
        made = [result] if result_type in HANDLES or name in _ALLOCATORS else []
        if name.startswith("clRetain") and (name != "clRetainDevice" or arguments[0] in self.counts):
            self.counts[arguments[0]] = self.counts.get(arguments[0], 0) + 1
            self.makers.setdefault(arguments[0], name)
        if name == "clEnqueueSVMFree":
            for pointer in (ctypes.c_void_p * arguments[1]).from_address(arguments[2]):
                self.release(name, [pointer])
        for index, parameter in enumerate(parameters):
            if parameter in _OUTPUTS and arguments[index]:
                count = 1 if parameter[1] == "event" else arguments[index - 1]
                if count > 1 and arguments[index + 1]:
                    count = ctypes.c_uint.from_address(arguments[index + 1]).value
                made += (ctypes.c_void_p * count).from_address(arguments[index])
        for handle in filter(None, made):
            self.counts[handle], self.makers[handle] = 1, name

    def leaks(self):
        return [
            f"{self.makers[handle]} {handle:#x} x{count}" for handle, count in self.counts.items() if count
        ]
