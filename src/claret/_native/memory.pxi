# The compiled part of kernel arguments, and the record of who last used a piece of memory.

import numpy

cdef object array_class = numpy.ndarray, new_array = numpy.empty


@cython.final
cdef class Trail:
    """The commands, of one kind, that a later command on another queue may have to wait for."""

    cdef EventBase latest
    cdef list others  # From other queues than the latest, or from an out-of-order one.
    cdef Py_ssize_t prune_at

    cdef inline list collect(self, QueueBase queue, list waits):
        if self.latest is None or (self.latest._queue is queue and self.others is None):
            return waits
        return self.collect_pending(queue, waits)

    cdef list collect_pending(self, QueueBase queue, list waits):
        cdef EventBase event
        for event in self.events():
            if event._queue is not queue and event.pending():
                waits = [] if waits is None else waits
                waits.append(event)
        return waits

    cdef list events(self):
        return [] if self.latest is None else [self.latest, *(self.others or ())]

    cdef inline int add(self, EventBase event) except -1:
        if self.latest is not None and self.latest is not event and not supersedes(event, self.latest):
            self.set_aside(event)
        self.latest = event
        return 0

    cdef int set_aside(self, EventBase successor) except -1:
        cdef EventBase event
        if self.others is None:
            self.others = []
        self.others.append(self.latest)
        if len(self.others) > self.prune_at:
            self.others = [
                event for event in self.others if not supersedes(successor, event) and may_be_pending(event)
            ]
            self.prune_at = 2 * len(self.others) + 8
        return 0

    cdef inline void clear(self) noexcept:
        self.latest = None
        self.others = None


cdef inline bint supersedes(EventBase later, EventBase earlier) noexcept:
    return later._queue is earlier._queue and not later._queue._out_of_order


cdef bint may_be_pending(EventBase event) noexcept:
    # For bookkeeping after a command was accepted, when it is too late to raise.
    cdef int32_t status = QUEUED
    return event.status > 0 and (not event.pointer or event.ask(&status) != 0 or status > 0)


@cython.final
cdef class Span:
    """Who last used a range of bytes through one memory object and its views."""

    cdef size_t start, stop
    cdef Trail writes, reads
    cdef int withheld
    cdef str reason
    cdef bint listed
    cdef object sharing  # Set if another library uses this memory on queues of its own.

    def __cinit__(self):
        self.writes, self.reads, self.stop = Trail.__new__(Trail), Trail.__new__(Trail), <size_t>-1

    cdef inline list collect(self, QueueBase queue, bint write, list waits):
        if self.withheld:
            raise ValueError(self.reason)
        if self.sharing is not None:
            waits = self.sharing.before(queue, waits)
        waits = self.writes.collect(queue, waits)
        return self.reads.collect(queue, waits) if write else waits

    cdef list events(self):
        return self.writes.events() + self.reads.events()


@cython.final
cdef class Usage:
    """A memory object's span, among those of its parent and the parent's other sub-buffers."""

    cdef Span own
    cdef list family  # The spans in use. None until there is a sub-buffer.

    def __cinit__(self):
        self.own = Span.__new__(Span)

    def part(self, size_t start, size_t stop):
        cdef Usage part = Usage.__new__(Usage)
        if self.family is None:
            self.family, self.own.listed = [self.own], True
        part.family, part.own.start, part.own.stop = self.family, start, stop
        return part

    def events(self):
        return [event for span in self.family or (self.own,) for event in (<Span>span).events()]

    def withhold(self, int change, str reason):
        """While the count is above zero, commands on this span are refused."""
        self.own.withheld += change
        self.own.reason = reason
        self.enlist()

    def shared(self, make):
        """What orders commands on this span with another library's. `make()` gives it the first time."""
        if self.own.sharing is None:
            self.own.sharing = make()
            self.enlist()
        return self.own.sharing

    cdef int announce(self, EventBase event) except -1:
        cdef Span span
        for span in self.family or (self.own,):
            if span.sharing is not None and span.start < self.own.stop and self.own.start < span.stop:
                span.sharing.after(event)
        return 0

    cdef inline list collect(self, QueueBase queue, bint write, list waits):
        if self.family is None:
            return self.own.collect(queue, write, waits)
        return self.collect_overlapping(queue, write, waits)

    cdef list collect_overlapping(self, QueueBase queue, bint write, list waits):
        cdef Span span
        for span in self.family:
            if span.start < self.own.stop and self.own.start < span.stop:
                waits = span.collect(queue, write, waits)
        return waits

    cdef inline int record(self, EventBase event, bint write) except -1:
        if self.family is not None or self.own.sharing is not None:
            self.enlist()
            self.announce(event)
        if not write:
            return self.own.reads.add(event)
        if not event._queue._out_of_order:
            self.own.reads.clear()
            self.own.writes.clear()
        return self.own.writes.add(event)

    cdef int enlist(self) except -1:
        cdef Span span
        cdef Py_ssize_t count
        if self.family is None or self.own.listed:
            return 0
        count = len(self.family)
        if count >= 16 and not count & (count - 1):
            for span in self.family:
                span.listed = (
                    span.withheld or span.sharing is not None or any([may_be_pending(e) for e in span.events()])
                )
            self.family[:] = [span for span in self.family if span.listed]
        self.family.append(self.own)
        self.own.listed = True
        return 0


cdef class ArgumentBase:
    """A buffer, SVM, image or sampler."""

    cdef public Handle _live  # None once released.
    cdef public ContextBase _context
    cdef public Usage _usage
    cdef public object _type_key  # All that a parameter's check depends on besides the shape. Compared by identity.
    cdef public tuple _shape
    cdef public object _dtype
    cdef public bint _is_svm

    def _read_buffer(self, out=None, *, region=None, queue=None, after=None):
        """_read_buffer($self, out=None, *, region=None, queue=None, after=None)
--

Copy to a new NumPy array, or into `out`, and return that once the data has arrived."""
        if region is None and queue is None and after is None and self._context._read_check is None:
            host = new_array(self._shape, self._dtype) if out is None else out
            if type(host) is array_class and self.read_at_once(host, out is None):
                return host
            out = host
        return self._read(out, region=region, queue=queue, after=after)

    cdef bint read_at_once(self, host, bint is_new) except -1:
        """Read a small buffer whole, if `host` is plainly right for it and nothing stands in the way."""
        cdef QueueBase queue = quick_queue(self._context)
        cdef Py_buffer view
        if queue is None or queue.completed != queue.submitted or not (is_new or host.dtype is self._dtype):
            return False
        PyObject_GetBuffer(host, &view, PyBUF_STRIDES)
        cdef bint fits = 0 < view.len <= SHORT_TRANSFER and (is_new or is_writable_with_shape(&view, self._shape))
        PyBuffer_Release(&view)  # `host` is an array, whose memory stays while the caller holds it.
        if not fits:
            return False
        event = queue.transfer(self, host, view.buf, view.len, 0, False, (), True)
        if event is not None:
            event._wait_for_transfer(host)
        return True


cdef inline bint is_writable_with_shape(Py_buffer* view, tuple shape) except -1:
    if view.readonly or view.ndim != len(shape) or not PyBuffer_IsContiguous(view, b"C"):
        return False
    for axis in range(view.ndim):
        if view.shape[axis] != <Py_ssize_t><object>PyTuple_GetItem(shape, axis):
            return False
    return True


cdef class LocalBase:
    cdef public size_t _count
