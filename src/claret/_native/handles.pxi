# Function addresses, ownership of one reference, and the compiled part of a context.

import warnings

from claret._registry import constants
from claret.errors import ClaretWarning, ReleasedError

ctypedef int32_t (*Unary)(void*) noexcept nogil
ctypedef int32_t (*SetArg)(void*, uint32_t, size_t, const void*) noexcept nogil
ctypedef int32_t (*SetPointer)(void*, uint32_t, const void*) noexcept nogil
ctypedef int32_t (*GetInfo)(void*, uint32_t, size_t, void*, size_t*) noexcept nogil
ctypedef int32_t (*Wait)(uint32_t, void**) noexcept nogil
ctypedef int32_t (*Marker)(void*, uint32_t, void**, void**) noexcept nogil
ctypedef void* (*NewEvent)(void*, int32_t*) noexcept nogil
ctypedef int32_t (*SetStatus)(void*, int32_t) noexcept nogil
ctypedef void (*EventCallback)(void*, int32_t, void*) noexcept nogil
ctypedef int32_t (*SetCallback)(void*, int32_t, EventCallback, void*) noexcept nogil
ctypedef int32_t (*Transfer)(void*, void*, uint32_t, size_t, size_t, void*, uint32_t, void**, void**) noexcept nogil
ctypedef int32_t (*NDRange)(
    void*, void*, uint32_t, const size_t*, const size_t*, const size_t*, uint32_t, void**, void**
) noexcept nogil

cdef enum:
    SET_ARG, SET_SVM_ARG, NDRANGE, READ, WRITE, FLUSH, EVENT_INFO, EVENT_CALLBACK, WAIT, RELEASE_EVENT
    MARKER, RETAIN_EVENT, NEW_EVENT, SET_STATUS, FUNCTION_COUNT

cdef tuple FUNCTION_NAMES = (
    "clSetKernelArg", "clSetKernelArgSVMPointer", "clEnqueueNDRangeKernel", "clEnqueueReadBuffer",
    "clEnqueueWriteBuffer", "clFlush", "clGetEventInfo", "clSetEventCallback", "clWaitForEvents", "clReleaseEvent",
    "clEnqueueMarkerWithWaitList", "clRetainEvent", "clCreateUserEvent", "clSetUserEventStatus",
)

cdef bint exiting = False
cdef uint64_t serials = 0


def begin_exit(in_use):
    """From now on, leak. Drivers unload in an order of their own, and may still be using host memory."""
    global exiting
    exiting = True
    Py_INCREF(in_use)


cdef int32_t unavailable() noexcept nogil:
    # Stands in for a missing or unloaded function, so that no call needs a check of its own.
    return -1


cdef warn_unreleased(str function, int32_t code):
    warnings.warn(f"{function} failed with code {code} while an object was being freed", ClaretWarning)


@cython.final
@cython.no_gc
cdef class Table:
    """One platform's addresses of the functions called from here."""

    cdef void* functions[FUNCTION_COUNT]
    cdef readonly object api
    cdef dict releasers
    cdef bint closed

    def __init__(self, api):
        self.api = api
        self.releasers = {}
        for index, name in enumerate(FUNCTION_NAMES):
            self.functions[<int>index] = <void*><uintptr_t>(api.entry(name) or <uintptr_t>unavailable)

    def close(self):
        self.closed = True
        for index in range(FUNCTION_COUNT):
            self.functions[index] = <void*>unavailable


@cython.final
@cython.no_gc_clear
cdef class Tally:
    """Bytes of device memory: held now, and allocated since the host last waited for the device."""

    cdef readonly size_t held
    cdef size_t recent
    cdef public object defer_free  # If set, it is offered each handle that is about to be released.


@cython.final
@cython.no_gc_clear
cdef class Handle:
    """One reference to a driver's object, given back when this is dropped.

    To free early, an object lets go of its Handle. A call under way on another thread still holds it.
    """

    cdef void* pointer
    cdef readonly uint64_t serial  # Unlike an address, never used twice.
    cdef Table table
    cdef str function
    cdef Unary release
    cdef Tally tally
    cdef size_t nbytes
    cdef bint deferred
    cdef readonly object owner  # What must outlive it: its context's Handle, a parent, host memory.

    def __init__(self, Table table not None, uintptr_t pointer, str function, owner=None):
        global serials
        serials += 1
        self.serial, self.pointer, self.table, self.function, self.owner = (
            serials, <void*>pointer, table, function, owner
        )
        if function is not None:
            if function not in table.releasers:
                table.releasers[function] = table.api.entry(function)
            self.release = <Unary><uintptr_t>table.releasers[function]

    def count(self, Tally tally not None, size_t nbytes):
        self.tally, self.nbytes = tally, nbytes
        tally.held += nbytes
        tally.recent += nbytes

    @property
    def address(self):
        return <uintptr_t>self.pointer

    @property
    def _as_parameter_(self):
        return <uintptr_t>self.pointer

    def __dealloc__(self):
        cdef int32_t code
        cdef Handle successor
        if exiting or (self.table is not None and self.table.closed):
            Py_INCREF(self.owner)
            return
        if self.tally is not None:
            if self.tally.defer_free is not None and not self.deferred:
                successor = Handle(self.table, <uintptr_t>self.pointer, self.function, self.owner)
                successor.tally, successor.nbytes, successor.deferred = self.tally, self.nbytes, True
                self.tally.defer_free(successor, self.nbytes)
                return
            self.tally.held -= self.nbytes
        if self.release != NULL:
            with nogil:
                code = self.release(self.pointer)
            if code:
                warn_unreleased(self.function, code)


@cython.final
@cython.no_gc
cdef class Turns:
    """A reentrant lock that costs no call while only one thread wants it. The GIL guards the counters."""

    cdef Table table
    cdef Lock lock  # Only for waiting.
    cdef unsigned long holder
    cdef int depth, waiters
    cdef bint lock_taken

    def __cinit__(self, Table table):
        self.table, self.lock = table, PyThread_allocate_lock()
        if self.lock == NULL:
            raise MemoryError

    def __dealloc__(self):
        if self.lock != NULL:
            PyThread_free_lock(self.lock)

    def __enter__(self):
        self.enter()

    def __exit__(self, kind, error, traceback):
        self.leave()

    cdef inline int enter(self) except -1:
        cdef unsigned long me = PyThread_get_thread_ident()
        if (self.depth or self.waiters) and not (self.depth and self.holder == me):
            self.wait_for_turn()
        self.holder = me
        self.depth += 1
        return 0

    cdef int wait_for_turn(self) except -1:
        cdef int taken = 0
        if not self.lock_taken and not self.waiters:
            # On behalf of the holder, who came in without it.
            self.lock_taken = PyThread_acquire_lock(self.lock, 0)
        self.waiters += 1
        try:
            while not taken:
                if self.table.closed:  # After a fork the holder is gone.
                    raise self.table.api.closed_error()
                PyErr_CheckSignals()
                with nogil:
                    taken = PyThread_acquire_lock_timed(self.lock, 50_000, 0)
        finally:
            self.waiters -= 1
        self.lock_taken = True
        return 0

    cdef inline void leave(self) noexcept:
        self.depth -= 1
        if not self.depth and self.lock_taken:
            self.lock_taken = False
            PyThread_release_lock(self.lock)


cdef enum:
    RECENT_KERNELS = 8


cdef class ContextBase:
    cdef readonly Table _table
    cdef readonly Tally _tally
    cdef public Handle _live  # None once released.
    cdef public QueueBase _default_queue
    cdef public bint _may_abandon  # A user event has failed, or another library's might.
    cdef public bint _holds_gated, _joins_gated  # Remedies of abandoning.pxi.
    cdef public object _read_check  # Set while a kernel may have left an error, which calling this raises.
    cdef list recent
    cdef str last_kernel
    cdef size_t recent_count
    # Commands are submitted one at a time, so that a kernel's arguments and the record of who last used
    # each memory agree with the driver's order.
    cdef Turns turns

    def __cinit__(self):
        self._tally = Tally()
        self.recent = [None] * RECENT_KERNELS
        self.turns = Turns(None)

    def _bind(self, Table table not None):
        self._table = self.turns.table = table

    def _recent_kernels(self):
        """Names of the last kernels launched, oldest first."""
        cut = self.recent_count % RECENT_KERNELS
        return [name for name in self.recent[cut:] + self.recent[:cut] if name is not None]

    def _quick_queue(self):
        return quick_queue(self)

    def _between_commands(self, action):
        """Call `action()` while no other thread is submitting."""
        with self.turns:
            action()

    cdef int fail(self, int32_t code, int function) except -1:
        name = FUNCTION_NAMES[function]
        if self._table.functions[function] == <void*>unavailable:
            raise self._table.api.closed_error() or self._table.api.missing(name)
        raise self._failure(code, name)
