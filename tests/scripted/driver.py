"""The provider that logs, counts, fails and overrides calls."""

import ctypes
import gc
import threading
from contextlib import ExitStack
from typing import NamedTuple

import pytest

import claret as cl
from claret._registry import constants as c
from claret._registry.commands import COMMANDS
from claret.loader._prototypes import address_of, has_errcode, prototype
from tests.scripted.fake import FakePlatform, answer, encode_all, give_handles
from tests.scripted.ledger import Ledger, is_release
from tests.scripted.session import set_aside

# Drivers and finalisers may call a thunk after its test has ended.
_forever = []


class Call(NamedTuple):
    name: str
    arguments: tuple


class _RealPlatform:
    def __init__(self, source):
        from tests.support import need

        found = [source] if isinstance(source, cl.Device) else cl.devices(source)
        need(found, f"no device matches {source!r}")
        self._api = found[0]._api
        self.handle = self._api.platform

    def function(self, name):
        address = self._api.address(name)
        return prototype(name)(address) if address else None


class ScriptedDriver:
    """A provider with one platform for each source: a selector or Device, or a FakePlatform.

    `calls` lists every call. Scripting may be changed at any time, except that `hide`, `set_device` and the
    `override` of a function that the driver lacks must come before Claret first asks, since it remembers.
    """

    def __init__(self, *sources):
        platforms = [one if isinstance(one, FakePlatform) else _RealPlatform(one) for one in sources]
        self._platforms = {platform.handle: platform for platform in platforms}
        self.calls = []
        # The names of the functions in which a fault was injected.
        self.injected = []
        self._ledger = Ledger()
        self._lock = threading.RLock()
        self._thunks = {}
        self._overrides = {}
        self._hidden = set()
        self._properties = {"clGetDeviceInfo": {}, "clGetPlatformInfo": {}}
        self._faults = []
        self._exceptions = []
        _forever.append(self)

    def __enter__(self):
        with ExitStack() as stack:
            stack.enter_context(set_aside())
            cl.loader.load(self)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, kind, *_):
        self.heal()
        self._stack.close()
        if self._exceptions and kind is None:
            raise self._exceptions[0]

    def fail(self, name, code=c.CL_OUT_OF_RESOURCES, *, after=0, times=1):
        """Let `after` calls of a function pass, then fail `times` of them; with `times=None`, all."""
        self._faults.append([name, code, after, float("inf") if times is None else times])
        return self

    def fail_call(self, index, code=c.CL_OUT_OF_RESOURCES, *, times=1):
        """Fail the call that is `index` calls from now (0 is the next), whatever it is.

        Releases and functions that return nothing are neither counted nor failed.
        """
        return self.fail(None, code, after=index, times=times)

    def heal(self):
        """Drop the faults that are still to come."""
        self._faults.clear()

    def override(self, name, function):
        """Call `function(real, *arguments)` instead. Pointers are ints, and `real` is None if absent."""
        self._overrides[name] = function
        return self

    def hide(self, *names):
        """Have no address for these functions."""
        self._hidden.update(names)
        return self

    def set_device(self, **properties):
        """Answer these queries of every device, such as `CL_DEVICE_NAME="x"`. None refuses a query."""
        self._properties["clGetDeviceInfo"] |= encode_all("clGetDeviceInfo", properties)
        return self

    def set_platform(self, **properties):
        """As `set_device`, for platforms."""
        self._properties["clGetPlatformInfo"] |= encode_all("clGetPlatformInfo", properties)
        return self

    def count(self, name):
        return sum(call.name == name for call in self.calls)

    def leaks(self):
        """The handles that still have references after a collection, each with the function that made it."""
        gc.collect()
        with self._lock:
            return self._ledger.leaks()

    @property
    def double_releases(self):
        """The releases of dead handles. They are kept from the real driver."""
        return self._ledger.double_releases

    def address(self, name):
        if name == "clGetPlatformIDs":
            return self._thunk(0, name, self._list_platforms)
        addresses = [self.platform_address(handle, name) for handle in self._platforms]
        # With several platforms there is no one function for all of them.
        return addresses[0] if len(addresses) == 1 else 0

    def platform_address(self, platform, name):
        if name not in COMMANDS or name == "clGetPlatformIDs":
            return 0
        return self._thunk(platform, name, self._platforms[platform].function(name))

    def _list_platforms(self, *output):
        return give_handles(list(self._platforms), *output, c.CL_PLATFORM_NOT_FOUND_KHR)

    def _thunk(self, platform, name, real):
        if name in self._hidden or not (real or name in self._overrides):
            return 0
        if (platform, name) not in self._thunks:
            self._thunks[platform, name] = prototype(name)(lambda *given: self._guarded(name, real, given))
        return address_of(self._thunks[platform, name])

    def _guarded(self, name, real, arguments):
        try:
            return self._call(name, real, arguments)
        except (Exception, pytest.fail.Exception) as exception:  # ctypes would print it and return garbage.
            self._exceptions.append(exception)
            return _failure(name, arguments, c.CL_INVALID_OPERATION)

    def _call(self, name, real, arguments):
        with self._lock:
            self.calls.append(Call(name, arguments))
            code = self._next_fault(name)
            if is_release(name) and not self._ledger.release(name, arguments):
                return _failure(name, arguments, c.CL_INVALID_VALUE)
        # A release that is made to fail still happens, so that it does not show as a leak.
        if code and not is_release(name):
            return _failure(name, arguments, code)
        if name in self._overrides:
            result = self._overrides[name](real, *arguments)
        elif name in self._properties and arguments[1] in self._properties[name]:
            result = answer(self._properties[name][arguments[1]], *arguments[2:])
        else:
            result = real(*arguments)
        with self._lock:
            self._ledger.record(name, arguments, result)
        return _failure(name, arguments, code) if code else result

    def _next_fault(self, name):
        can_fail = not is_release(name) and COMMANDS[name][0] != "void"
        for fault in self._faults:
            wanted, code, after, times = fault
            if times and (name == wanted or (wanted is None and can_fail)):
                if after:
                    fault[2] -= 1
                    continue
                fault[3] -= 1
                self.injected.append(name)
                return code
        return 0


def _failure(name, arguments, code):
    """Report `code` as the function would."""
    if has_errcode(name) and arguments[-1]:
        ctypes.c_int.from_address(arguments[-1]).value = code
    return code if COMMANDS[name][0] == "cl_int" else None
