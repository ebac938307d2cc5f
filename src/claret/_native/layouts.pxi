# How elements lie in memory, and what the arrays of one context share.

cdef enum:
    ELEMENT, POSITION, TABLE  # The values of `Role`.

cdef enum:
    DISJOINT, SAME, OVERLAPPING  # The values of `Overlap`.

cdef enum:
    MOST_AXES = 64


@cython.no_gc_clear
cdef class WorkspaceBase:
    cdef public ContextBase context
    cdef public Turns lock  # Held while work is enqueued or memory is written, but never during a wait.
    cdef public double memory
    cdef readonly Cache recipes, schedules, counts
    cdef Cache layouts
    # The bytes of pending arrays, which an eager library would have allocated, and of stored arrays that only
    # pending work refers to, which it would have freed.
    cdef double promised, retained
    cdef void* first_retained

    def __cinit__(self):
        self.recipes, self.schedules, self.counts, self.layouts = Cache(), Cache(), Cache(), Cache()

    cpdef Layout layout(self, dtype, tuple shape, tuple strides=None, int role=ELEMENT):
        """Without `strides`, a contiguous one."""
        key = (dtype, shape, strides, role)
        found = self.layouts.get(key)
        return <Layout>(self.layouts.put(key, self._new_layout(dtype, shape, strides, role)) if found is None else found)

    cpdef QueueBase queue(self):
        """The current queue. Array code has no `after=`, so an out-of-order one gives way to the default."""
        cdef QueueBase queue = quick_queue(self.context)
        if queue is None:
            queue = self.context._current_queue()
        return self.context._queue_for(queue._device) if queue._out_of_order else queue


@cython.final
@cython.no_gc_clear
cdef class Layout:
    """A dtype, a shape and strides in elements, in one workspace.

    Equal layouts are nearly always one object, so that they make cheap keys. Only speed depends on that.
    """

    cdef readonly WorkspaceBase workspace
    cdef readonly object dtype
    cdef readonly tuple shape, strides
    cdef readonly int role, ndim
    cdef readonly int64_t size, nbytes, itemsize
    cdef readonly int64_t first, last  # The lowest and highest element that it reaches, from its offset.
    cdef readonly bint contiguous, broadcast
    cdef bint is_record, is_complex
    cdef readonly Bin bin
    cdef object copy  # The operation that converts to its dtype, once that has been needed.
    cdef public object windows  # Pooled buffers are plain bytes. This maps each to one of this shape and dtype.
    cdef int64_t* lengths
    cdef int64_t* steps

    def __init__(self, WorkspaceBase workspace not None, dtype, tuple shape, tuple strides, int role,
                 bint contiguous, Bin bin not None):
        self.workspace, self.dtype, self.shape, self.strides, self.role = workspace, dtype, shape, strides, role
        self.contiguous, self.bin, self.ndim, self.itemsize = contiguous, bin, len(shape), dtype.itemsize
        self.is_record, self.is_complex = dtype.kind == "V", dtype.kind == "c"
        self.lengths = <int64_t*>malloc((2 * self.ndim + 1) * sizeof(int64_t))
        if not self.lengths:
            raise MemoryError
        self.steps, self.size = self.lengths + self.ndim, 1
        for axis in range(self.ndim):
            self.lengths[axis], self.steps[axis] = shape[axis], strides[axis]
            self.size *= self.lengths[axis]
            self.first += min((self.lengths[axis] - 1) * self.steps[axis], 0)
            self.last += max((self.lengths[axis] - 1) * self.steps[axis], 0)
            self.broadcast |= self.lengths[axis] > 1 and not self.steps[axis]
        self.broadcast &= self.size > 0
        self.nbytes = self.size * self.itemsize

    def __dealloc__(self):
        free(self.lengths)

    cdef inline copier(self):
        if self.copy is None:
            self.copy = rules.copy_as(self.dtype)
        return self.copy


cpdef int overlap(Layout one, int64_t offset, Layout other, int64_t other_offset) except -1:
    """How two views of one storage lie to each other. `OVERLAPPING` may be said of some that do not."""
    if one.role == TABLE or other.role == TABLE:
        return OVERLAPPING
    if offset == other_offset and (
        one is other or (one.shape == other.shape and one.strides == other.strides and one.dtype == other.dtype)
    ):
        return SAME
    if (
        not (one.size and other.size)
        or (offset + one.last + 1) * one.itemsize <= (other_offset + other.first) * other.itemsize
        or (other_offset + other.last + 1) * other.itemsize <= (offset + one.first) * one.itemsize
    ):
        return DISJOINT
    cdef int axis
    cdef int64_t period, start, other_start, span, other_span
    if one.itemsize == other.itemsize:
        # Two columns, or the even and the odd elements, cover different parts of each period of some stride.
        for axis in range(one.ndim + other.ndim):
            period = llabs(one.steps[axis] if axis < one.ndim else other.steps[axis - one.ndim])
            if period > 1:
                start, other_start = offset, other_offset
                span, other_span = span_within(one, period, &start), span_within(other, period, &other_start)
                other_start = ((other_start - start) % period + period) % period
                if span < other_start and other_start + other_span < period:
                    return DISJOINT
    return OVERLAPPING


cdef int64_t span_within(Layout layout, int64_t period, int64_t* start) noexcept:
    """How far the axes reach whose strides are no multiples of `period`. `start` is moved to the lowest."""
    cdef int64_t span = 0, reach
    for axis in range(layout.ndim):
        if layout.steps[axis] % period:
            reach = (layout.lengths[axis] - 1) * layout.steps[axis]
            start[0] += min(reach, 0)
            span += llabs(reach)
    return span
