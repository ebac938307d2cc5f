# A kernel made ready for one device: its checks worked out, and its arguments remembered.

cdef enum:
    OTHER, FLOAT, DOUBLE, INTEGER, POINTER, OBJECT, LOCAL

cdef dict SLOT_KINDS = {
    "other": OTHER, "float": FLOAT, "double": DOUBLE, "integer": INTEGER,
    "pointer": POINTER, "object": OBJECT, "local": LOCAL,
}

cdef union Value:
    uint64_t bits
    uint32_t bits32
    uint16_t bits16
    uint8_t bits8
    float single
    double full

cdef struct Range:
    uint32_t dimensions
    bint has_local, has_offset
    size_t grid[3]
    size_t local[3]
    size_t offset[3]


cdef int parse_sizes(sizes, size_t* out) except -1:
    """The number of sizes in an int or a tuple of ints; 0 if it is anything else."""
    cdef int overflow = 0, count = 1
    cdef long long size
    cdef bint many = type(sizes) is tuple
    if many:
        count = min(len(<tuple>sizes), 4) % 4
    for axis in range(count):
        item = (<tuple>sizes)[axis] if many else sizes
        if type(item) is not int:
            return 0
        size = PyLong_AsLongLongAndOverflow(item, &overflow)
        if size < 0:
            return 0
        out[axis] = size
    return count


cdef int parse_range(grid, local, offset, Range* out) except -1:
    out.dimensions = parse_sizes(grid, out.grid)
    out.has_local, out.has_offset = local is not None, offset is not None
    return (
        out.dimensions != 0
        and (local is None or <uint32_t>parse_sizes(local, out.local) == out.dimensions)
        and (offset is None or <uint32_t>parse_sizes(offset, out.offset) == out.dimensions)
    )


cdef inline int32_t enqueue_kernel(
    Handle queue, void* kernel, Range* extent, uint32_t count, void** waits, void** event
) noexcept nogil:
    return (<NDRange>queue.table.functions[NDRANGE])(
        queue.pointer, kernel, extent.dimensions, &extent.offset[0] if extent.has_offset else NULL, extent.grid,
        &extent.local[0] if extent.has_local else NULL, count, waits, event,
    )


@cython.final
cdef class Slot:
    """One parameter."""

    cdef int kind
    cdef size_t size  # Of a value, or of one element of local memory.
    cdef readonly bint writes
    cdef long long lowest, highest
    cdef object numpy_type
    cdef object type_key, shape  # Of the last memory that passed the full check. No shape: any will do.
    cdef bint is_set
    cdef uint64_t current  # What the driver has: a value's bits, or a Handle's serial.
    cdef bytes current_bytes  # Or else these.
    cdef Handle held  # During a launch only.
    cdef Usage usage

    def __init__(self, str kind, size_t size, bint writes, numpy_type, long long lowest, long long highest):
        self.kind, self.size, self.writes, self.numpy_type = SLOT_KINDS[kind], size, writes, numpy_type
        self.lowest, self.highest = lowest, highest

    def approve(self, type_key, shape):
        self.type_key, self.shape = type_key, shape

    def takes(self, argument):
        cdef Value value
        return FLOAT <= self.kind <= INTEGER and self.pack(untraced(argument), True, &value)

    cdef inline int pack(self, argument, bint checked, Value* value) except -1:
        """Whether the argument is a number that plainly fits."""
        cdef int overflow = 0
        cdef long long integer
        cdef double real
        cdef Py_buffer view
        value.bits = 0
        if type(argument) is int or type(argument) is bool:
            integer = PyLong_AsLongLongAndOverflow(argument, &overflow)
            if self.kind == INTEGER:
                if overflow or not self.lowest <= integer <= self.highest:
                    if checked:
                        return False
                    integer = PyLong_AsUnsignedLongLongMask(argument)
                if self.size == 4:
                    value.bits32 = <uint32_t>integer
                elif self.size == 8:
                    value.bits = <uint64_t>integer
                elif self.size == 2:
                    value.bits16 = <uint16_t>integer
                else:
                    value.bits8 = <uint8_t>integer
                return True
            if overflow and checked:
                return False
            real = PyFloat_AsDouble(argument)
        elif type(argument) is self.numpy_type:
            PyObject_GetBuffer(argument, &view, PyBUF_SIMPLE)
            memcpy(value, view.buf, self.size)
            PyBuffer_Release(&view)
            return True
        elif self.kind != INTEGER and isinstance(argument, float):
            real = PyFloat_AsDouble(argument)
        else:
            return False
        if self.kind == DOUBLE:
            value.full = real
            return True
        value.single = <float>real
        return not (checked and isinf(value.single))


@cython.no_gc_clear
cdef class PlanBase:
    cdef public Handle _live  # None once its context has gone.
    cdef readonly int64_t _target
    cdef readonly str name
    cdef readonly tuple slots
    # Under the stable ABI every look into a tuple is a call, so a launch walks these instead.
    cdef Py_ssize_t slot_count
    cdef uint64_t changes  # How often an argument has been set.
    cdef PyObject** slot_array
    cdef readonly dict positions
    cdef readonly size_t max_work_group_size, local_room
    cdef size_t max_item_sizes[3]
    cdef public bint shared
    cdef public bint driver_chooses  # No required or tuned local size applies.

    def _bind(self, Handle kernel not None, int64_t target, str name, tuple slots, dict positions,
              size_t max_work_group_size, tuple max_item_sizes, size_t local_room):
        self._live, self._target, self.name, self.slots, self.positions = kernel, target, name, slots, positions
        self.max_work_group_size, self.local_room = max_work_group_size, local_room
        parse_sizes(max_item_sizes, self.max_item_sizes)
        self.slot_array = <PyObject**>calloc(len(slots) + 1, sizeof(PyObject*))
        if not self.slot_array:
            raise MemoryError
        self.slot_count = len(slots)
        for index in range(self.slot_count):
            self.slot_array[index] = <PyObject*><Slot?>slots[index]

    def __dealloc__(self):
        free(self.slot_array)

    def run(self, QueueBase queue not None, grid, local, tuple arguments not None, offset=None, tuple after=()):
        """Launch with arguments that are known to be right: memory, None, numbers, bytes and Local."""
        return self.run_unchecked(queue, grid, local, arguments, offset, after, True)

    def enqueue(self, QueueBase queue not None, grid, local, tuple arguments not None):
        """`run`, for a caller that has no use for the event."""
        self.run_unchecked(queue, grid, local, arguments, None, (), False)

    cdef run_unchecked(self, QueueBase queue, grid, local, tuple arguments, offset, tuple after, bint wants_event):
        cdef Range extent
        if not parse_range(grid, local, offset, &extent):
            raise ValueError(f"{self.name}: grid {grid!r} and local size {local!r} are not plain sizes")
        if len(arguments) == self.slot_count:
            event = self.launch(queue, &extent, arguments, after, False, wants_event)
            if event is not None:
                return event
        raise TypeError(f"{self.name} cannot take {arguments!r} unconverted")

    cdef inline bint plainly_fits(self, Range* extent) noexcept:
        cdef double items = 1, group = 1
        for axis in range(extent.dimensions):
            items *= extent.grid[axis]
            if extent.has_local:
                if not 0 < extent.local[axis] <= self.max_item_sizes[axis] or extent.grid[axis] % extent.local[axis]:
                    return False
                group *= extent.local[axis]
        if not self.driver_chooses or items >= 2.0 ** 31 or group > self.max_work_group_size:
            return False
        return extent.has_local or items < 65536 or extent.grid[0] % 32 == 0

    cdef EventBase launch(
        self, QueueBase queue, Range* extent, tuple arguments, tuple after, bint checked, bint wants_event
    ):
        """None if some argument needs the slow path, in which case nothing was enqueued."""
        cdef bint has_handle
        cdef Words borrowed = borrowed_from(arguments)
        event = self.submit(queue, extent, borrowed, after, checked, wants_event, &has_handle)
        recycle(borrowed)
        if has_handle:
            queue.conclude(event, "kernel", self.name, 0)
        return event

    cdef EventBase submit(
        self, QueueBase queue, Range* extent, Words arguments, tuple after, bint checked, bint wants_event,
        bint* has_handle,
    ):
        """`launch` without its last step, which the caller owes if the event has a handle."""
        cdef ContextBase context = queue._context
        cdef bint skips = (not wants_event or queue.ignored_events >= EVENTS_TO_IGNORE) and queue.may_skip_event()
        cdef EventBase event = queue.begin() if wants_event or not skips else None
        cdef EventBase promise = None
        cdef Handle queue_handle, kernel = self._live
        cdef Slot slot
        cdef list found = None
        has_handle[0] = False
        if kernel is None:
            raise ReleasedError("this kernel's Context was released")
        context.turns.enter()
        try:
            queue_handle = queue.handle()
            if not self.set_arguments(kernel, context, arguments, checked):
                return None
            for axis in range(extent.dimensions):
                if not extent.grid[axis]:
                    return queue._no_work(after)
            for index in range(self.slot_count):
                slot = <Slot>self.slot_array[index]
                if slot.usage is not None:
                    found = slot.usage.collect(queue, slot.writes, found)
                    skips = skips and slot.usage.family is None  # Spans are forgotten by their events' status.
            waits = queue.wait_list(found, after)
            # A marker that comes later could not tell that this launch was abandoned.
            skips = skips and not (wants_event and waits.count) and (queue.gates is None or not queue.is_gated())
            if skips:
                promise, event = event, queue.begin(False) if queue.unmarked is None else queue.unmarked
            elif event is None:
                event = queue.begin(False)
            self.enqueue_range(context, queue_handle, kernel, extent, waits, NULL if skips else &event.pointer)
            event = queue.account(event, waits, not skips)
            for index in range(self.slot_count):
                slot = <Slot>self.slot_array[index]
                if slot.usage is not None:
                    slot.usage.record(event, slot.writes)
            if promise is not None:
                promise._untimed = True
                event = queue.promised = promise
            elif wants_event and queue.ignored_events < EVENTS_TO_IGNORE:
                queue.ignored_events += 1
        finally:
            for index in range(self.slot_count):
                slot = <Slot>self.slot_array[index]
                if slot.held is not None:
                    slot.usage = None
                    slot.held = None
            context.turns.leave()
        has_handle[0] = not skips
        if is_capturing():
            capture.launched(self, queue, (<char*>extent)[: sizeof(Range)], arguments.objects())
        return event

    cdef inline int enqueue_range(
        self, ContextBase context, Handle queue_handle, Handle kernel, Range* extent, WaitList waits, void** result
    ) except -1:
        cdef int32_t code
        for attempt in range(2):
            with nogil:
                code = enqueue_kernel(queue_handle, kernel.pointer, extent, waits.count, waits.pointers, result)
            if not code or attempt or not context._relieve(code):
                break
        self.note_launch(context)
        if code:
            try:
                context.fail(code, NDRANGE)
            except Exception as error:
                self._blame_group(error, tuple(extent.local)[: extent.dimensions] if extent.has_local else ())
                raise
        return 0

    cdef inline int note_launch(self, ContextBase context) except -1:
        if context.last_kernel is not self.name:
            context.recent[context.recent_count % RECENT_KERNELS] = context.last_kernel = self.name
            context.recent_count += 1
        return 0

    cdef int set_arguments(self, Handle kernel, ContextBase context, Words arguments, bint checked) except -1:
        cdef Slot slot
        cdef ArgumentBase memory
        cdef Value value
        cdef const void* source
        cdef size_t size, local_bytes = 0
        cdef int function
        cdef int32_t code
        cdef bint memorable
        for index in range(self.slot_count):
            slot, argument = <Slot>self.slot_array[index], <object>arguments.at(index)
            function, size, source, memorable = SET_ARG, slot.size, &value, True
            if type(argument) is bytes and not checked:
                if slot.is_set and argument is slot.current_bytes and not self.shared:
                    continue
                size, source, memorable = len(<bytes>argument), <const char*>argument, False
            elif FLOAT <= slot.kind <= INTEGER and slot.pack(argument, checked, &value):
                pass
            elif isinstance(argument, ArgumentBase):
                memory = <ArgumentBase>argument
                if memory._live is None or memory._context is not context:
                    if checked:
                        return False
                    memory._check_usable(context)
                if checked and not (
                    memory._type_key is slot.type_key and (slot.shape is None or slot.shape == memory._shape)
                ):
                    return False
                slot.held, slot.usage = memory._live, memory._usage
                value.bits, size, source = slot.held.serial, sizeof(void*), &slot.held.pointer
                function = SET_SVM_ARG if memory._is_svm else SET_ARG
            elif argument is None and (slot.kind == POINTER or not checked):
                value.bits, size = 0, sizeof(void*)
            elif (slot.kind == LOCAL or not checked) and isinstance(argument, LocalBase):
                size = max((<LocalBase>argument)._count, <size_t>1) * max(slot.size, <size_t>1)
                local_bytes += size
                if checked and max(local_bytes, (<LocalBase>argument)._count) > self.local_room:
                    return False
                value.bits, source = size, NULL
            elif isinstance(argument, TracedBase):
                plain = tuple([untraced(each) for each in arguments.objects()])
                return self.set_arguments(kernel, context, borrowed_from(plain), checked)
            else:
                return False
            memorable = memorable and slot.kind != OTHER and not self.shared
            if memorable and slot.is_set and slot.current == value.bits and slot.current_bytes is None:
                continue
            self.changes += 1
            slot.is_set, slot.current_bytes = False, argument if type(argument) is bytes else None
            if function == SET_ARG:
                code = (<SetArg>kernel.table.functions[SET_ARG])(kernel.pointer, index, size, source)
            else:
                code = (<SetPointer>kernel.table.functions[SET_SVM_ARG])(kernel.pointer, index, slot.held.pointer)
            if code:
                try:
                    context.fail(code, function)
                except Exception as error:
                    self._blame(error, index, size)
                    raise
            slot.is_set, slot.current = memorable or slot.current_bytes is not None, value.bits
        return True
