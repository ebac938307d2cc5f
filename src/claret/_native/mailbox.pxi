# Callback entry. A driver's thread only leaves a note here: it runs no Python, so it cannot deadlock on
# the GIL or arrive after the interpreter has gone.

cdef struct Note:
    Note* next
    uintptr_t token
    char* text

cdef enum:
    MAX_UNREAD_MESSAGES = 1000

cdef Lock notes_lock = PyThread_allocate_lock()
cdef Lock notes_signal = PyThread_allocate_lock()
PyThread_acquire_lock(notes_signal, 0)
cdef Note* newest_note = NULL
cdef bint is_signalled = False
cdef int unread_messages = 0


cdef void post(void* token, const char* text) noexcept nogil:
    global newest_note, is_signalled, unread_messages
    cdef size_t length = strlen(text) + 1 if text else 0
    cdef Note* note = NULL
    PyThread_acquire_lock(notes_lock, 1)
    if token and (not text or unread_messages < MAX_UNREAD_MESSAGES):
        note = <Note*>calloc(1, sizeof(Note) + length)
    if note:
        note.next, note.token = newest_note, <uintptr_t>token
        newest_note = note
        if text:
            note.text = <char*>memcpy(note + 1, text, length)
            unread_messages += 1
    if not is_signalled:
        is_signalled = True
        PyThread_release_lock(notes_signal)
    PyThread_release_lock(notes_lock)


cdef void on_event(void* event, int32_t status, void* token) noexcept nogil:
    post(token, NULL)


cdef void on_destroyed(void* handle, void* token) noexcept nogil:
    post(token, NULL)


cdef void on_message(const char* text, const void* details, size_t size, void* token) noexcept nogil:
    if text:
        post(token, text)


ON_EVENT = <uintptr_t>on_event
ON_DESTROYED = <uintptr_t>on_destroyed
ON_MESSAGE = <uintptr_t>on_message


def wake_reader():
    """Wake the thread that is in `wait_for_notes`."""
    post(NULL, NULL)


def wait_for_notes(double seconds):
    global is_signalled
    with nogil:
        if PyThread_acquire_lock_timed(notes_signal, <long long>(seconds * 1e6), 0):
            PyThread_acquire_lock(notes_lock, 1)
            is_signalled = False
            PyThread_release_lock(notes_lock)


def take_notes():
    """All `(token, text or None)` left so far, oldest first."""
    global newest_note, unread_messages
    cdef Note* note
    cdef Note* older
    PyThread_acquire_lock(notes_lock, 1)
    note = newest_note
    newest_note, unread_messages = NULL, 0
    PyThread_release_lock(notes_lock)
    notes = []
    while note:
        notes.append((note.token, <bytes>note.text if note.text else None))
        older = note.next
        free(note)
        note = older
    notes.reverse()
    return notes
