# Submitting commands: which queue, what to wait for, and what to remember afterwards.

cdef enum:
    COMMANDS_PER_CHECKPOINT = 1024
    BYTES_PER_CHECKPOINT = 1 << 27
    EVENTS_TO_IGNORE = 32
    COMMANDS_PER_FLUSH = 32
    # Up to this size a transfer on an idle queue ends so soon that the driver's own wait will do.
    SHORT_TRANSFER = 1 << 20

cdef object innermost_scope = None
cdef object recorder = None


def set_scope_getter(getter):
    global innermost_scope
    innermost_scope = getter


def set_recorder(new):
    """While there is a recorder, it is told of each command."""
    global recorder
    recorder = new


cdef inline QueueBase quick_queue(ContextBase context):
    """The queue for memory of this context, or None if the slow path has to choose it."""
    chain = innermost_scope()
    cdef QueueBase default = context._default_queue
    if chain is None:
        return default
    target = <object>PyTuple_GetItem(chain, 0)
    if default is not None and (target is default._device or target is context):
        return default
    if isinstance(target, QueueBase) and (<QueueBase>target)._context is context:
        return <QueueBase>target
    return None


@cython.final
@cython.no_gc
cdef class WaitList:
    cdef list events, latches
    cdef void** pointers
    cdef uint32_t count

    cdef int add(self, EventBase event) except -1:
        self.events.append(event)
        event.callers += 1
        self.pointers[self.count] = event.pointer
        self.count += 1
        return 0

    def __dealloc__(self):
        cdef EventBase event
        for event in self.events or ():
            event.callers -= 1
        free(self.pointers)


cdef WaitList NO_WAITS = WaitList()
cdef tuple NO_EVENTS = ()


cdef class QueueBase:
    cdef public Handle _live  # None once released.
    cdef readonly ContextBase _context
    cdef readonly object _device
    cdef readonly int64_t _target  # Stands for the context and device together.
    cdef readonly bint _out_of_order
    cdef public bint _shared  # Others have the handle, and may enqueue unseen.
    cdef public object _after_command  # If set, it is called once, outside the context's lock.
    cdef public bint _timed  # The handle in use has profiling.
    cdef bint synchronous, shares_cores, flush_runs_commands, needs_flushing, needs_watching, works_while_waiting
    cdef bint watched  # A thread is waiting in the driver for one of its events. See `watch_if_late`.
    cdef public bint _flush_is_due  # The callback thread is about to flush it.
    cdef list gates  # The user events and foreign events that its commands wait for, however indirectly.
    cdef list latches  # Those of its last command, if it is in order.
    cdef double spin
    cdef uint64_t submitted, completed, flushed, checkpoint
    # Asking for an event is a third of a launch on some drivers. Where nobody wants one, this stands for
    # all such launches in a row, and gets a marker's handle only if another queue has to wait for them.
    cdef EventBase unmarked
    # A caller who has ignored many events in a row gets one without a handle. If it is used, or is still
    # held when the next command comes, it gets a marker's, which ends at the same moment.
    cdef EventBase promised
    cdef int ignored_events
    cdef object counter  # A buffer of one word for array kernels, which is 0 between them.
    cdef bint ran_backward  # The last array kernel that can run either way.

    def _bind(self, ContextBase context not None, device, int64_t target, *, bint out_of_order,
              bint synchronous, bint shares_cores, bint flush_runs_commands, bint needs_flushing,
              bint needs_watching, bint works_while_waiting):
        self._context, self._device, self._target = context, device, target
        self._out_of_order, self.synchronous = out_of_order, synchronous
        self.shares_cores, self.flush_runs_commands = shares_cores, flush_runs_commands
        self.needs_flushing, self.needs_watching = needs_flushing, needs_watching
        self.works_while_waiting = works_while_waiting
        # Spinning takes a core from a CPU device, and a GPU's callback is slower than most kernels.
        self.spin = 50e-6 if shares_cores else 2e-3

    @property
    def _idle(self):
        return self.completed == self.submitted and not self._shared

    @property
    def _busy(self):
        """Whether a command from here has not been seen to end."""
        return self.completed != self.submitted

    @property
    def _gated(self):
        """Whether its commands may be waiting for something that only the host can do."""
        return self.is_gated()

    cdef bint is_gated(self) except -1:
        if self.gates is not None:
            self.gates = [gate for gate in self.gates if may_be_pending(gate)] or None
        return self.gates is not None

    cdef inline Handle handle(self):
        if self._live is None:
            raise ReleasedError("this Queue was released")
        return self._live

    def _flush(self):
        self.flush_now()

    cdef int flush_now(self) except -1:
        """Returns false if that has to be tried again later."""
        cdef Handle handle = self._live
        cdef ContextBase context = self._context
        cdef uint64_t submitted = self.submitted
        cdef int32_t code
        if handle is None or (self.flushed == submitted and not self._shared):
            return True
        if self.flush_runs_commands:
            if self.is_gated():
                return False
            context.turns.enter()
        with nogil:
            code = (<Unary>handle.table.functions[FLUSH])(handle.pointer)
        if self.flush_runs_commands:
            context.turns.leave()
        if code:
            context.fail(code, FLUSH)
        self.flushed = max(self.flushed, submitted)
        return True

    cdef int flush_soon(self) except -1:
        """For a driver that holds commands back until a flush: now if the device is idle or many have piled up."""
        cdef Handle handle = self._live
        cdef uint64_t submitted = self.submitted
        cdef int32_t code = 1
        if handle is not None and (submitted - self.completed == 1 or submitted - self.flushed >= COMMANDS_PER_FLUSH):
            with nogil:
                code = (<Unary>handle.table.functions[FLUSH])(handle.pointer)
        # The command has been accepted, so a failure is left for the flush of the next wait to report.
        if not code:
            self.flushed = max(self.flushed, submitted)
        elif not self._flush_is_due:
            self._flush_later()
        return 0

    cdef inline EventBase begin(self, bint recorded=True):
        if recorder is not None and recorded:
            recorder.attach(self)
        cdef EventBase event = <EventBase>allocate_instance(event_class, ())
        event.prepare(self._context)
        event._queue = self
        return event

    cdef inline bint may_skip_event(self) noexcept:
        return (
            self is self._context._default_queue
            and recorder is None
            and not (self._shared or self.synchronous)
            and self.submitted + 1 - self.checkpoint < COMMANDS_PER_CHECKPOINT
            and self._context._tally.recent <= BYTES_PER_CHECKPOINT
            and self._context._table.functions[MARKER] != <void*>unavailable
        )

    cdef inline bint next_runs_backward(self) noexcept:
        """Such launches take turns, so that each starts at the end that the last one left in the cache."""
        self.ran_backward = not self.ran_backward
        return self.ran_backward

    def _next_runs_backward(self):
        return self.next_runs_backward()

    def _mark_pending(self):
        self.mark(self.unmarked)
        self.mark(self.promised)

    cdef int mark(self, EventBase event) except -1:
        """Give a marker's handle to an event that has none."""
        cdef Handle handle
        cdef int32_t code
        self._context.turns.enter()
        try:
            if event is None or (event is not self.unmarked and event is not self.promised):
                return 0
            if event is self.unmarked and self.completed >= event.position:
                event.status = 0
            else:
                handle = self.handle()
                with nogil:
                    code = (<Marker>handle.table.functions[MARKER])(handle.pointer, 0, NULL, &event.pointer)
                if code:
                    self._context.fail(code, MARKER)
                self.accept(event, NO_WAITS)
            if event is self.unmarked:
                self.unmarked = None
            else:
                self.promised, self.ignored_events = None, 0
        finally:
            self._context.turns.leave()
        return 0

    cdef inline WaitList wait_list(self, list waits, tuple after):
        if self.promised is not None:
            if Py_REFCNT(<PyObject*>self.promised) > 1:
                self.mark(self.promised)
            self.promised = None
        if waits is None and (after is NO_EVENTS or not after) and self.latches is None:
            return NO_WAITS
        return self.long_wait_list([*(waits or ()), *after])

    cdef WaitList long_wait_list(self, list events):
        cdef WaitList result = WaitList.__new__(WaitList)
        cdef EventBase event
        cdef bint may_fail = False
        if self.unmarked is not None:
            self.mark(self.unmarked)  # Later, a marker would also wait for what this command waits for.
        result.events = []
        result.pointers = <void**>malloc((len(events) + MOST_LATCHES) * sizeof(void*))
        if not result.pointers:
            raise MemoryError
        for event in events:
            if event._context is not self._context:
                raise ValueError("an event in after= belongs to another context: wait() for it instead")
            event.use()
            if self._context._may_abandon:
                event.pending()  # Behind a command that is already abandoned, drivers hang or carry on.
            if event.status < 0:
                event._raise_failure(event.status)
            if not event.pointer:
                continue
            result.add(event)
            if event.status == 0:
                continue
            if event._queue is None or event._queue.is_gated():
                may_fail = True
                if event._queue is None and event.held is None:
                    event.held = []
                self.is_gated()  # Forgets those that have opened.
                behind = [event] if event._queue is None else event._queue.gates or ()
                self.gates = list(dict.fromkeys([*(self.gates or ()), *behind])) or None
                for gate in behind:
                    (<EventBase>gate)._holds_out_of_order |= self._out_of_order
            if event._queue is not None and event._queue is not self:
                event._queue.flush_now()
        if may_fail and self._context._joins_gated:
            event = joined(self._context, result.pointers, result.count)
            result.count = 0
            result.add(event)
        elif may_fail or self.latches is not None:
            result.latches = latches_ahead(self.latches, events)
            for event in result.latches or ():
                result.add(event)
        return result if result.count else NO_WAITS

    cdef inline EventBase account(self, EventBase event, WaitList waits, bint has_handle):
        """Count a launch that the driver has taken. Returns the event that stands for it."""
        if not has_handle:
            if event.pointer or event.status <= 0:  # Freeing memory for a second attempt has marked it.
                event = self.begin(False)
            self.unmarked = event
        self.accept(event, waits)
        return event

    cdef inline int accept(self, EventBase event, WaitList waits) except -1:
        self.submitted += 1
        event.position, event._untimed = self.submitted, not self._timed
        if waits.latches is not None or self.latches is not None:
            event._latches = waits.latches
            self.latches = None if self._out_of_order else waits.latches
        if self.gates is not None and self._context._holds_gated and self.is_gated():
            hold_for_gates(event, self.gates)
        if self.needs_flushing:
            self.flush_soon()
        return 0

    cdef inline int conclude(self, EventBase event, str kind, str name, size_t nbytes) except -1:
        cdef Tally tally = self._context._tally
        if recorder is not None:
            recorder.record(event, kind, name, nbytes)
        if self._after_command is not None:
            action, self._after_command = self._after_command, None
            action()
        if self.synchronous and not self.is_gated():
            event.wait()
        if self.submitted - self.checkpoint >= COMMANDS_PER_CHECKPOINT or tally.recent > BYTES_PER_CHECKPOINT:
            self.checkpoint, tally.recent = self.submitted, 0
            self._checkpoint(event)
        return 0

    def _submit(self, enqueue, tuple reads, tuple writes, tuple after, str kind, str name, size_t nbytes):
        """Run `enqueue(queue, wait_count, wait_list, event)` as a command that uses that memory.

        A command with no `kind` is housekeeping: it is not profiled, and never waited for here.
        """
        if (reads or writes) and is_capturing():
            capture.refuse_command(name)
        cdef EventBase event = self.begin(kind is not None)
        cdef ArgumentBase memory
        cdef Usage usage
        cdef WaitList waits
        cdef list found = None
        cdef list uses = []
        for index, memory in enumerate(reads + writes):
            uses.append((memory._usage, index >= len(reads), memory._live))  # The handle, to keep it alive.
            self.check(memory)
        self._context.turns.enter()
        try:
            for usage, write, _ in uses:
                found = usage.collect(self, write, found)
            waits = self.wait_list(found, after)
            enqueue(self.handle(), waits.count, <uintptr_t>waits.pointers or None, <uintptr_t>&event.pointer)
            self.accept(event, waits)
            for usage, write, _ in uses:
                usage.record(event, write)
        finally:
            self._context.turns.leave()
        if kind is not None:
            self.conclude(event, kind, name, nbytes)
        return event

    cdef inline int check(self, ArgumentBase memory) except -1:
        if memory._live is None or memory._context is not self._context:
            memory._check_usable(self._context)
        return 0

    def _transfer(self, ArgumentBase memory not None, host, size_t offset, bint write, tuple after, bint may_block):
        """Copy between a buffer and contiguous host memory. Returns None if the driver has finished with `host`."""
        cdef Py_buffer view
        PyObject_GetBuffer(host, &view, PyBUF_SIMPLE if write else PyBUF_WRITABLE)
        PyBuffer_Release(&view)  # `host` is an array, whose memory stays while the caller holds it.
        return self.transfer(memory, host, view.buf, view.len, offset, write, after, may_block)

    cdef EventBase transfer(
        self, ArgumentBase memory, host, void* pointer, size_t nbytes, size_t offset, bint write, tuple after,
        bint may_block,
    ):
        cdef Handle queue, buffer = memory._live
        cdef Usage usage = memory._usage
        cdef EventBase event = None
        cdef WaitList waits
        cdef int32_t code
        cdef int function = WRITE if write else READ
        cdef void** result = NULL
        cdef bint blocks
        self.check(memory)
        if is_capturing():
            capture.refuse_command("write" if write else "read")
        may_block = may_block and nbytes <= SHORT_TRANSFER and recorder is None and not self._shared
        self._context.turns.enter()
        try:
            waits = self.wait_list(usage.collect(self, write, None), after)
            blocks = may_block and not waits.count and self.completed == self.submitted and not self._out_of_order
            # A blocking write may return before its data has arrived, so other queues need its event.
            if write or not blocks:
                event = self.begin()
                result = &event.pointer
            queue = self.handle()
            for attempt in range(2):
                with nogil:
                    code = (<Transfer>queue.table.functions[function])(
                        queue.pointer, buffer.pointer, blocks, offset, nbytes, pointer,
                        waits.count, waits.pointers, result,
                    )
                if not code or attempt or not self._context._relieve(code):
                    break
            if code:
                self._context.fail(code, function)
            if event is None:
                return None
            self.accept(event, waits)
            usage.record(event, write)
        finally:
            self._context.turns.leave()
        try:
            self.conclude(event, "transfer", "write" if write else "read", nbytes)
        except BaseException:
            event._keep(host)
            raise
        return None if blocks else event
