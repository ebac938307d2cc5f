# Sequences for the path of one operation. Under the stable ABI, each use of a list or a tuple is a call.

cdef enum:
    FEW_WORDS = 24


@cython.final
@cython.no_gc
@cython.freelist(8)
cdef class Words:
    """A list of machine words. In a key, numbers are odd words, and addresses even ones."""

    cdef int64_t* items
    cdef Py_ssize_t count, room
    cdef int64_t few[FEW_WORDS]
    cdef bint owns  # The words are addresses, each with a reference, or 0.

    def __dealloc__(self):
        for index in range(self.count if self.owns else 0):
            Py_XDECREF(<PyObject*><uintptr_t>self.items[index])
        if self.items != self.few:
            free(self.items)

    cdef inline int add(self, int64_t word) except -1:
        if self.count == self.room:
            self.grow()
        self.items[self.count] = word
        self.count += 1
        return 0

    cdef int grow(self) except -1:
        cdef int64_t* larger = <int64_t*>malloc(8 * self.room * sizeof(int64_t))
        if not larger:
            raise MemoryError
        memcpy(larger, self.items, self.count * sizeof(int64_t))
        if self.items != self.few:
            free(self.items)
        self.items, self.room = larger, 8 * self.room
        return 0

    cdef inline int add_number(self, int64_t number) except -1:
        return self.add(2 * number + 1)

    cdef inline int append(self, each) except -1:
        self.add(address_of(each))
        if self.owns:
            Py_INCREF(each)
        return 0

    cdef inline void* at(self, Py_ssize_t index) noexcept:
        return <void*><uintptr_t>self.items[index]

    cdef inline void drop(self, Py_ssize_t index) noexcept:
        cdef void* each = self.at(index)
        self.items[index] = 0
        Py_XDECREF(<PyObject*>each)

    cdef tuple as_tuple(self):
        return tuple([word >> 1 if word & 1 else <object><void*><uintptr_t>word for word in self.items[: self.count]])


cdef inline Words new_words(bint owns):
    cdef Words words = Words.__new__(Words)
    words.items, words.room, words.owns = words.few, FEW_WORDS, owns
    return words


@cython.final
@cython.no_gc
cdef class Numbers:
    """A tuple of integers that costs no call to read."""

    cdef int* items
    cdef Py_ssize_t count

    def __cinit__(self, tuple numbers not None):
        self.items, self.count = <int*>malloc((len(numbers) + 1) * sizeof(int)), len(numbers)
        if not self.items:
            raise MemoryError
        for index in range(self.count):
            self.items[index] = numbers[index]

    def __dealloc__(self):
        free(self.items)
