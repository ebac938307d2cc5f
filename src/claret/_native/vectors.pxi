# Sequences for the path of one operation. Under the stable ABI, each use of a list or a tuple is a call.

cdef enum:
    MOST_SPARE = 8


cdef inline int64_t address_of(each) noexcept:
    return <int64_t><uintptr_t><void*>each


@cython.final
@cython.no_gc
@cython.freelist(64)
cdef class Words:
    """A list of machine words. In a key, numbers are odd words, and addresses even ones."""

    cdef int64_t* items
    cdef Py_ssize_t count, room
    cdef bint owns  # The words are addresses, each with a reference, or 0.

    def __dealloc__(self):
        for index in range(self.count if self.owns else 0):
            Py_XDECREF(<PyObject*><uintptr_t>self.items[index])
        PyMem_Free(self.items)

    cdef inline int add(self, int64_t word) except -1:
        if self.count == self.room:
            self.grow()
        self.items[self.count] = word
        self.count += 1
        return 0

    cdef int grow(self) except -1:
        cdef Py_ssize_t room = 4 * self.room + 24
        cdef void* larger = PyMem_Realloc(self.items, room * sizeof(int64_t))
        if not larger:
            raise MemoryError
        self.items, self.room = <int64_t*>larger, room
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

    cdef tuple objects(self):
        return tuple([<object>self.at(index) for index in range(self.count)])

    cdef tuple as_tuple(self):
        return tuple([word >> 1 if word & 1 else <object><void*><uintptr_t>word for word in self.items[: self.count]])


cdef void* spare_words[MOST_SPARE]
cdef int spare_count = 0


cdef inline Words new_words(bint owns):
    global spare_count
    cdef Words words
    if spare_count:
        spare_count -= 1
        words = <Words>spare_words[spare_count]
        Py_XDECREF(<PyObject*>words)
    else:
        words = Words.__new__(Words)
    words.owns = owns
    return words


cdef inline void recycle(Words words) noexcept:
    """For a caller that is done with it, and has given it to nobody. Dropping it instead only costs time."""
    global spare_count
    for index in range(words.count if words.owns else 0):
        words.drop(index)
    words.count = 0
    if spare_count < MOST_SPARE:
        Py_INCREF(words)
        spare_words[spare_count] = <void*>words
        spare_count += 1


cdef inline Words borrowed_from(tuple objects):
    cdef Words words = new_words(False)
    for index in range(len(objects)):
        words.add(<int64_t><uintptr_t>PyTuple_GetItem(objects, index))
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
