# Caches that the path of one operation can look into without making a key of Python objects.

cdef enum:
    CACHE_ENTRIES = 32768
    SHORTCUT_BITS = 13


@cython.final
@cython.no_gc_clear
cdef class Shortcut:
    cdef bytes words
    cdef const char* start
    cdef Py_ssize_t count
    cdef object key, value


@cython.final
@cython.no_gc_clear
cdef class Cache:
    """A dictionary of bounded size, which drops what has not been used for longest.

    An entry can also be given a shortcut: some numbers and addresses that stand for its key. One may displace another.
    """

    cdef dict recent, older
    cdef list shortcuts

    def __cinit__(self):
        self.recent, self.older = {}, {}

    cpdef get(self, key):
        found = self.recent.get(key)
        if found is None and (found := self.older.pop(key, None)) is not None:
            self.put(key, found)
        return found

    cpdef put(self, key, value):
        if len(self.recent) >= CACHE_ENTRIES:
            # Without its shortcut, an entry that is still in use becomes recent again.
            self.recent, self.older, self.shortcuts = {}, self.recent, None
        self.recent[key] = value
        return value

    def clear(self):
        self.recent, self.older, self.shortcuts = {}, {}, None

    cdef inline recall(self, const int64_t* words, Py_ssize_t count):
        if self.shortcuts is None:
            return None
        cdef Shortcut found = <Shortcut>self.shortcuts[place_of(words, count)]
        if found is None or found.count != count or memcmp(found.start, words, count * sizeof(int64_t)):
            return None
        return found.value

    cdef remember(self, const int64_t* words, Py_ssize_t count, key, value):
        """`key` holds the objects whose addresses are among the words, so that no other can get one of those."""
        cdef Shortcut new = Shortcut.__new__(Shortcut)
        new.words, new.count, new.key, new.value = (<const char*>words)[: count * sizeof(int64_t)], count, key, value
        new.start = new.words
        cdef list shortcuts = self.shortcuts
        if shortcuts is None:
            shortcuts = self.shortcuts = [None] * (1 << SHORTCUT_BITS)
        shortcuts[place_of(words, count)] = new
        return value


cdef inline Py_ssize_t place_of(const int64_t* words, Py_ssize_t count) noexcept:
    cdef uint64_t mixed = 0
    for index in range(count):
        mixed = (mixed + <uint64_t>words[index]) * 0x9E3779B97F4A7C15ULL
    return mixed >> (64 - SHORTCUT_BITS)
