# The state that tells the rest of this module that a call is being recorded for `cl.record`.

cdef object capture = None  # There is at most one, and it sees only the thread that began it.
cdef unsigned long capturing_thread
cdef int pauses = 0
cdef uint64_t captures_begun = 0
cdef Py_ssize_t replays_running = 0


cdef inline bint is_capturing() noexcept:
    return capture is not None and not pauses and capturing_thread == PyThread_get_thread_ident()


def current_capture():
    return capture if is_capturing() else None


def begin_capture(new):
    """False if there is one already."""
    global capture, capturing_thread, pauses, captures_begun
    if capture is not None:
        return False
    capture, capturing_thread, pauses = new, PyThread_get_thread_ident(), 0
    captures_begun += 1
    return True


def end_capture(old):
    global capture
    if capture is old:
        capture = None


cpdef pause_capture(int change):
    global pauses
    if capture is not None and capturing_thread == PyThread_get_thread_ident():
        pauses += change


cdef class TracedBase:
    """Stands for a host value that may differ from one replay to the next."""

    cdef readonly object _traced_value

    def __init__(self, value):
        self._traced_value = value


cpdef inline untraced(value):
    return (<TracedBase>value)._traced_value if isinstance(value, TracedBase) else value


cdef derive(function, tuple arguments):
    """`function(*arguments)`, where some arguments are traced."""
    if is_capturing():
        return capture.derive(function, arguments)
    return function(*[untraced(each) for each in arguments])
