# Making it safe to fail a user event. Drivers are hardly tested on that, and each remedy here answers one
# entry of `RunningQuirks`. A gate is a user event, or another library's event, that commands wait behind.

cdef enum:
    MOST_LATCHES = 8  # A command's wait list must not grow with the number of gates ahead of it.


cdef int hold_for_gates(EventBase event, list gates) except -1:
    """Give the gates a reference to a command's event. One that does not complete never gives it back."""
    cdef EventBase gate
    if not event.pointer or (<Unary>event.table.functions[RETAIN_EVENT])(event.pointer):
        return 0
    reference = Handle(event.table, <uintptr_t>event.pointer, "clReleaseEvent", event.anchor)
    for gate in gates:
        if gate.held is not None:
            gate.held.append(reference)
    return 0


cdef list latches_ahead(list inherited, list events):
    """The latches of the gates that a command is certain to wait behind, or None.

    A latch is a second user event, which completes with its gate and stays unset if that fails. So a command
    that is being abandoned always has something left to wait for, and the driver cannot also start it.
    """
    cdef EventBase event
    cdef list latches = list(inherited or ())
    for event in events:
        latches.extend(event._latches or ())
    return [event for event in dict.fromkeys(latches) if not event._released][:MOST_LATCHES] or None


cdef struct Join:
    void* event
    SetStatus set_status
    Unary release
    int pending, owners
    bint decided


cdef void on_joined(void* event, int32_t status, void* data) noexcept nogil:
    cdef Join* join = <Join*>data
    cdef bint decides, last
    if exiting and status < 0:  # The driver is failing all user events itself, and holds its locks.
        return
    PyThread_acquire_lock(notes_lock, 1)
    join.pending -= 1
    decides = not join.decided and (status < 0 or not join.pending)
    join.decided |= decides
    PyThread_release_lock(notes_lock)
    if decides:
        join.set_status(join.event, status)
    PyThread_acquire_lock(notes_lock, 1)
    join.owners -= 1
    last = not join.owners
    PyThread_release_lock(notes_lock)
    if last:
        join.release(join.event)
        free(join)


cdef EventBase joined(ContextBase context, void** events, int count):
    """One event that completes when all those have, and fails, once, when the first of them does."""
    cdef void** functions = context._table.functions
    cdef Handle owner = context._handle
    cdef EventBase result = <EventBase>allocate_instance(event_class, ())
    cdef int32_t code = -1
    result.prepare(context)
    result.pointer = (<NewEvent>functions[NEW_EVENT])(owner.pointer, &code)
    if code:
        context.fail(code, NEW_EVENT)
    cdef Join* join = <Join*>calloc(1, sizeof(Join))
    if not join:
        raise MemoryError
    join.event, join.pending, join.owners = result.pointer, count, count
    join.set_status, join.release = <SetStatus>functions[SET_STATUS], <Unary>functions[RELEASE_EVENT]
    with nogil:
        (<Unary>functions[RETAIN_EVENT])(join.event)
        for index in range(count):
            code = (<SetCallback>functions[EVENT_CALLBACK])(events[index], 0, on_joined, join)
            if code:
                break
    if code:
        context.fail(code, EVENT_CALLBACK)
    return result
