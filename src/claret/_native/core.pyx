# cython: language_level=3, binding=False, auto_pickle=False, always_allow_keywords=False
# cython: boundscheck=False, wraparound=False, cdivision=True
"""What has to run at the speed of C, or without the GIL.

These classes are the bases of the public ones. They handle the plain case, and call a method of the
Python subclass for everything else, every error message included.
"""

cimport cython
from cpython.buffer cimport (
    PyBUF_SIMPLE, PyBUF_STRIDES, PyBUF_WRITABLE, PyBuffer_IsContiguous, PyBuffer_Release, PyObject_GetBuffer,
)
from cpython.exc cimport PyErr_CheckSignals
from cpython.float cimport PyFloat_AsDouble
from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_AsUnsignedLongLongMask
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF, Py_XDECREF
from cpython.tuple cimport PyTuple_GetItem
from libc.math cimport INFINITY, isinf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport calloc, free, llabs, malloc, qsort
from libc.string cimport memcmp, memcpy, strlen

cdef extern from "host.h" nogil:
    double host_seconds()
    void host_yield()
    void host_sleep(double seconds)

cdef extern from "Python.h" nogil:
    ctypedef void* Lock "PyThread_type_lock"
    Lock PyThread_allocate_lock()
    void PyThread_free_lock(Lock)
    int PyThread_acquire_lock(Lock, int wait)
    int PyThread_acquire_lock_timed(Lock, long long microseconds, int interruptible)
    void PyThread_release_lock(Lock)
    unsigned long PyThread_get_thread_ident()

cdef extern from "Python.h":
    object PyTuple_New(Py_ssize_t size)
    int PyTuple_SetItem(object items, Py_ssize_t index, PyObject* stolen) except -1

cdef extern from "objects.h":
    Py_ssize_t Py_REFCNT(PyObject*)
    object allocate_instance(object cls, tuple no_arguments)

include "vectors.pxi"
include "handles.pxi"
include "capturing.pxi"
include "mailbox.pxi"
include "forwarders.pxi"
include "events.pxi"
include "abandoning.pxi"
include "memory.pxi"
include "queues.pxi"
include "plans.pxi"
include "launches.pxi"
include "pool.pxi"
include "caches.pxi"
include "layouts.pxi"
include "nodes.pxi"
include "schedules.pxi"
include "writes.pxi"
include "views.pxi"
include "replaying.pxi"
