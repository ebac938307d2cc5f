# Free buffers, in bins by size. None of this runs Python code, so a buffer can be handed back from anywhere.

@cython.no_gc_clear
cdef class PoolBase:
    cdef readonly dict _bins
    cdef public size_t _reserved, _most_cached
    cdef readonly size_t _cached

    def __cinit__(self):
        self._bins = {}

    cpdef _trim(self, size_t keep):
        """Give free buffers back to the driver. The oldest sizes go first, which suits an array that grows."""
        cdef Bin each
        if self._cached > keep:
            for each in list(self._bins.values()):
                while self._cached > keep and (each.last is not None or each.free):
                    each.forget(each.take())


@cython.final
@cython.no_gc_clear
cdef class Bin:
    """The free buffers of one size."""

    cdef PoolBase pool
    cdef readonly size_t size
    cdef object last  # The one that was freed last, if it is still free. A list that empties costs a reallocation.
    cdef list free  # The others.
    # Those in use too. Else the garbage collector, freeing an array in a cycle, would also clear its buffer.
    cdef dict owned

    def __init__(self, PoolBase pool not None, size_t size):
        self.pool, self.size, self.free, self.owned = pool, size, [], {}

    cpdef take(self):
        if self.last is None and not self.free:
            buffer = self.pool._allocate(self.size)
            self.owned[id(buffer)] = buffer
            return buffer
        self.pool._cached -= self.size
        buffer, self.last = self.last, None
        return self.free.pop() if buffer is None else buffer

    cpdef put(self, buffer):
        if self.last is not None:
            self.free.append(self.last)
        self.last = buffer
        self.pool._cached += self.size
        if self.pool._cached > self.pool._most_cached:
            self.pool._trim(self.pool._most_cached)

    cpdef forget(self, buffer):
        """Stop counting a buffer as in use. It cannot be reused, because others may hold its handle."""
        self.pool._reserved -= self.size
        self.owned.pop(id(buffer), None)
