# `cl.record` after the first call: describe the arguments, find their recording, and run its steps.

cdef enum:
    MOST_NESTED = 100
    LONGEST_BURST = 64

cdef object numpy_inexact = numpy.inexact, numpy_exact = (numpy.integer, numpy.bool_)
cdef object UNSET = object(), BY_IDENTITY = object(), SEEN = object(), NO_CHECK = object()
unset, longest_burst = UNSET, LONGEST_BURST


@cython.final
cdef class Walker:
    """Sorts values into `words`, which choose a recording, and `leaves`, which a replay takes as they come.

    Arrays, memory, floats and mutable containers are leaves. With `swap`, each leaf that is no container is
    replaced by `swap(leaf, its number)`, in place where it can be.
    """

    cdef readonly list words, leaves, kept
    cdef public bint is_strict
    cdef object swap, rules
    cdef dict seen
    cdef int depth

    def __init__(self, rules, swap=None):
        self.words, self.leaves, self.kept, self.seen = [], [], [], {}
        self.rules, self.swap = rules, swap

    cpdef walk(self, value):
        leaf = untraced(value)
        kind = type(leaf)
        if kind is float or kind is complex:
            self.words.append(kind)
        elif kind is int or kind is str or kind is bool or leaf is None:
            self.words += (kind, leaf)
            return leaf
        elif isinstance(leaf, View):
            self.describe_view(leaf)
        elif kind is tuple:
            return self.walk_tuple(leaf)
        elif isinstance(leaf, ArgumentBase):
            self.describe_memory(leaf)
        elif isinstance(leaf, numpy_inexact):
            self.words.append(kind)
        elif kind is array_class and not leaf.dtype.hasobject:
            self.words += (kind, leaf.dtype, leaf.shape, self.first_seen(id(leaf)))
        else:
            return self.walk_other(leaf, kind)
        self.leaves.append(leaf)
        return value if self.swap is None else self.swap(value, len(self.leaves) - 1)

    cdef inline first_seen(self, identity):
        """The number of the first leaf with this identity, which may be the next one."""
        return self.seen.setdefault(identity, len(self.leaves))

    cdef int describe_view(self, View view) except -1:
        cdef Storage storage = view.storage
        cdef int marks = view._is_scalar + 2 * storage.read_only + 4 * view._is_element + 8 * view._is_locked
        self.words += (view.placed(), storage.layout, marks)
        cdef Py_ssize_t first = self.first_seen(storage)
        cdef View earlier
        if first < len(self.leaves):
            earlier = <View>self.leaves[first]
            self.words += (
                first,
                view is earlier,
                view.offset * view.layout.itemsize - earlier.offset * earlier.layout.itemsize,
            )
        elif storage.node.exported:
            self.describe_overlap(storage.node.buffer)
        return 0

    cdef int describe_memory(self, ArgumentBase memory) except -1:
        self.words += (type(memory), memory._context, memory._type_key, memory._shape, memory._dtype)
        return self.describe_overlap(memory)

    cdef int describe_overlap(self, ArgumentBase memory) except -1:
        if memory._live is None:
            memory._check_usable(memory._context)
        cdef Usage usage = memory._usage
        self.words += (SEEN, self.first_seen(memory._live))
        if usage is not None and usage.family is not None:
            number, start = self.seen.setdefault(id(usage.family), (len(self.leaves), usage.own.start))
            if number < len(self.leaves):
                self.words += (number, usage.own.start - start)
        return 0

    cdef walk_tuple(self, items):
        self.words += (type(items), len(items))
        self.enter()
        if self.swap is None:
            for item in items:
                self.walk(item)
        else:
            walked = [self.walk(item) for item in items]
            if any([new is not old for new, old in zip(walked, items)]):
                items = tuple.__new__(type(items), walked)
        self.depth -= 1
        return items

    cdef walk_other(self, value, kind):
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            return self.walk_tuple(value)
        if isinstance(value, (int, str, bytes)) or isinstance(value, numpy_exact):
            self.words += (kind, value)
            return value
        if kind is list:
            names, items = None, <list>value
        elif isinstance(value, dict):
            names, items = tuple(value), list(value.values())
        elif self.rules.fields(kind) is not None:
            names, items = self.rules.contents(value)
        elif self.is_strict and value is not UNSET:
            raise self.rules.refusal(value)
        else:
            self.words += (BY_IDENTITY, id(value))
            self.kept.append(value)
            return value
        first = self.first_seen(id(value))
        if first < len(self.leaves):
            self.words += (SEEN, first)
            return value
        self.words += (kind, names, len(items))
        self.leaves.append(value)
        self.enter()
        for position, item in enumerate(items):
            if (new := self.walk(item)) is not item and self.swap is not None:
                self.rules.put(value, position if names is None else names[position], new)
        self.depth -= 1
        return value

    cdef inline int enter(self) except -1:
        self.depth += 1
        if self.depth > MOST_NESTED:
            raise ValueError(f"a recorded function takes containers that are nested at most {MOST_NESTED} deep")
        return 0


cpdef watched(holder, name):
    """What a variable holds. `holder` is a dictionary of variables, or an object with attributes."""
    if type(holder) is dict:
        return (<dict>holder).get(name, UNSET)
    try:
        return getattr(holder, name)
    except (AttributeError, ValueError):  # The second is an empty cell's.
        return UNSET


cdef class Step:
    """Its arguments are `constants`, but for those whose entry in `sources` is the number of a value."""

    cdef tuple constants
    cdef Py_ssize_t* sources
    cdef Py_ssize_t count
    cdef bint is_fixed
    cdef public tuple finished  # The values that no later step needs.

    cdef int bind(self, tuple constants, tuple sources) except -1:
        self.constants, self.count, self.finished = constants, len(constants), None
        self.sources = <Py_ssize_t*>malloc((self.count + 1) * sizeof(Py_ssize_t))
        if not self.sources:
            raise MemoryError
        for index in range(self.count):
            self.sources[index] = sources[index]
        self.is_fixed = max(sources, default=-1) < 0
        return 0

    def __dealloc__(self):
        free(self.sources)

    cdef inline tuple arguments(self, list values, bint as_buffers):
        if self.is_fixed:
            return self.constants
        arguments = PyTuple_New(self.count)
        for index in range(self.count):
            if self.sources[index] < 0:
                each = <object>PyTuple_GetItem(self.constants, index)
            else:
                each = values[self.sources[index]]
                if as_buffers and type(each) is Storage:
                    each = (<Storage>each).node.buffer
            Py_INCREF(each)
            PyTuple_SetItem(arguments, index, <PyObject*>each)
        return <tuple>arguments

    cdef int run(self, list values, list unconcluded) except -1:
        """False if the recording does not hold for these values."""
        raise NotImplementedError


@cython.final
cdef class CallStep(Step):
    """Calls a function, and keeps its result as a value, or compares it with the one that was recorded."""

    cdef object function, expected
    cdef Py_ssize_t target

    def __init__(self, function, tuple constants, tuple sources, Py_ssize_t target, tuple expected=()):
        self.bind(constants, sources)
        self.function, self.target, self.expected = function, target, expected[0] if expected else NO_CHECK

    cdef int run(self, list values, list unconcluded) except -1:
        result = self.function(*self.arguments(values, False))
        if self.target >= 0:
            values[self.target] = result
        return self.expected is NO_CHECK or (type(result) is type(self.expected) and bool(result == self.expected))


@cython.final
cdef class LaunchStep(Step):
    cdef PlanBase plan
    cdef QueueBase queue
    cdef Range extent

    def __init__(self, PlanBase plan not None, QueueBase queue not None, bytes extent, tuple constants, tuple sources):
        self.bind(constants, sources)
        self.plan, self.queue = plan, queue
        memcpy(&self.extent, <char*>extent, min(<size_t>len(extent), sizeof(Range)))

    cdef int run(self, list values, list unconcluded) except -1:
        cdef bint has_handle
        cdef tuple arguments = self.arguments(values, True)
        event = self.plan.submit(self.queue, &self.extent, borrowed_from(arguments), NO_EVENTS, False, False, &has_handle)
        if event is None:
            raise TypeError(f"{self.plan.name} cannot take the arguments of its recording")
        if has_handle:
            unconcluded.append((self, event))
        return True


@cython.final
cdef class BurstStep(Step):
    """Launches in a row on one queue. While their kernels still have the right arguments, they are only enqueued."""

    cdef tuple launches, writes  # Its own arguments are the launches' memory and changing values, each once.
    cdef QueueBase queue
    cdef Py_ssize_t length
    cdef void* steps[LONGEST_BURST]  # The launches again, since every look into a tuple is a call.
    cdef list last  # For each of those, what the kernels were given: a handle's serial, or the value.
    cdef uint64_t changes

    def __init__(self, tuple launches):
        cdef LaunchStep launch
        cdef dict found = {}
        assert 0 < len(launches) <= LONGEST_BURST
        for launch in launches:
            for index in range(launch.count):
                source, constant = launch.sources[index], launch.constants[index]
                if source >= 0 or isinstance(constant, ArgumentBase):
                    entry = found.setdefault((source, id(constant)), [constant, source, False])
                    entry[2] |= (<Slot>launch.plan.slot_array[index]).writes
        constants, sources, self.writes = [tuple([entry[n] for entry in found.values()]) for n in range(3)]
        self.bind(constants, sources)
        self.launches, self.length, self.queue = launches, len(launches), launch.queue
        for index in range(self.length):
            self.steps[index] = <void*>launches[index]

    cdef uint64_t count_changes(self) noexcept:
        cdef uint64_t total = 0
        for index in range(self.length):
            total += (<LaunchStep>self.steps[index]).plan.changes
        return total

    cdef int run(self, list values, list unconcluded) except -1:
        cdef tuple arguments = self.arguments(values, True)
        cdef Py_ssize_t done = 0
        self.queue._context.turns.enter()
        try:
            if self.is_ready(arguments):
                done = self.enqueue(arguments)
            if done < self.length:
                self.last, before = None, self.count_changes()
                for launch in self.launches[done:]:
                    (<LaunchStep>launch).run(values, unconcluded)
                self.changes = self.count_changes()
                # A kernel that two launches use with different arguments is set in every round, and never ready.
                if self.changes == before:
                    self.last = [serial_of(each) if isinstance(each, ArgumentBase) else each for each in arguments]
        finally:
            self.queue._context.turns.leave()
        return True

    cdef bint is_ready(self, tuple arguments) except -1:
        """Whether nothing has to be set, waited for or given an event."""
        cdef QueueBase queue = self.queue
        cdef Usage usage
        if self.last is None or self.changes != self.count_changes() or not queue.may_skip_event():
            return False
        if queue.submitted + self.length - queue.checkpoint >= COMMANDS_PER_CHECKPOINT or queue.gates:
            return False
        for index in range(self.count):
            each = <object>PyTuple_GetItem(arguments, index)
            if not isinstance(each, ArgumentBase):
                if each is not self.last[index]:
                    return False
            elif (<ArgumentBase>each)._live is None or serial_of(each) != self.last[index]:
                return False
            elif (usage := (<ArgumentBase>each)._usage) is not None and (
                usage.family is not None or usage.own.sharing is not None
                or usage.collect(queue, self.writes[index], None) is not None
            ):
                return False
        return queue.wait_list(None, NO_EVENTS) is NO_WAITS

    cdef Py_ssize_t enqueue(self, tuple arguments) except -1:
        """How many the driver took. It is asked for the others again, in the way that reports errors."""
        cdef QueueBase queue = self.queue
        cdef Handle handle = queue.handle()
        cdef EventBase event = queue.begin(False) if queue.unmarked is None else queue.unmarked
        cdef void* kernels[LONGEST_BURST]
        cdef Range* extents[LONGEST_BURST]
        cdef Py_ssize_t done = 0, count = self.length
        # Another thread may release any of these meanwhile.
        held_memory = [(<ArgumentBase>each)._live for each in arguments if isinstance(each, ArgumentBase)]
        held_kernels = PyTuple_New(count)
        for index in range(count):
            launch = <LaunchStep>self.steps[index]
            if launch.plan._live is None or launch.plan.shared:
                return 0
            Py_INCREF(launch.plan._live)
            PyTuple_SetItem(held_kernels, index, <PyObject*>launch.plan._live)
            kernels[index], extents[index] = launch.plan._live.pointer, &launch.extent
        with nogil:
            while done < count and not enqueue_kernel(handle, kernels[done], extents[done], 0, NULL, NULL):
                done += 1
        for index in range(done):
            (<LaunchStep>self.steps[index]).plan.note_launch(queue._context)
            event = queue.account(event, NO_WAITS, False)
        for index in range(self.count if done else 0):
            each = <object>PyTuple_GetItem(arguments, index)
            if isinstance(each, ArgumentBase) and (<ArgumentBase>each)._usage is not None:
                (<ArgumentBase>each)._usage.record(event, self.writes[index])
        return done


cdef inline serial_of(ArgumentBase memory):
    return None if memory._live is None else memory._live.serial


cdef class Tape:
    """`checks` work on the host and change nothing. If they all hold, `steps` follow, and leave the result."""

    cdef public tuple checks, steps
    cdef public list blanks  # One for each value that is no leaf.
    cdef public Py_ssize_t result
    cdef public uint64_t last_used
    cdef public object lock  # If it has scratch buffers of its own.

    cdef bint holds(self, list values) except -1:
        if self.steps is None:
            self._prepare()
        values += self.blanks
        try:
            for step in self.checks:
                if not (<Step>step).run(values, None):
                    return False
        except Exception:
            return False  # The plain function raises it, or catches it.
        return True

    cdef replay(self, list values):
        global replays_running
        cdef Step step
        cdef list unconcluded = []
        replays_running += 1
        try:
            for each in self.steps:
                step = <Step>each
                step.run(values, unconcluded)
                if step.finished is not None:
                    for number in step.finished:
                        values[<Py_ssize_t>number] = None
        finally:
            replays_running -= 1
        # Concluding a launch can raise KeyboardInterrupt, so it waits until the arrays agree with the device.
        for each, event in unconcluded:
            (<LaunchStep>each).queue.conclude(event, "kernel", (<LaunchStep>each).plan.name, 0)
        return values[self.result]


cdef class RecordedBase:
    cdef public object _function, _rules
    cdef public tuple _watches  # The variables that it reads, each a holder and a name.
    cdef readonly dict _tapes
    cdef readonly uint64_t _replays

    def __cinit__(self):
        self._watches, self._tapes = (), {}

    def __call__(self, /, *arguments, **keywords):
        if capture is not None and capturing_thread == PyThread_get_thread_ident():
            return self._function(*arguments, **keywords)
        cdef Walker walker = Walker.__new__(Walker)
        cdef Tape tape
        walker.words, walker.leaves, walker.kept, walker.seen = [innermost_scope()], [], [], {}
        walker.rules, walker.is_strict = self._rules, True
        walker.walk_tuple(arguments)
        if keywords:
            walker.walk_tuple(tuple(keywords.items()))
        walker.is_strict = False
        for holder, name in self._watches:
            walker.walk(watched(holder, name))
        for tape in self._tapes.get(tuple(walker.words), ()):
            values = walker.leaves[:]
            if tape.holds(values):
                self._replays += 1
                tape.last_used = self._replays
                if tape.lock is None:
                    return tape.replay(values)
                with tape.lock:
                    return tape.replay(values)
        walker = values = None
        return self._record(arguments, keywords)


def storage_to_use(View view not None, bint write):
    if write:
        barrier(view.storage)
    elif view.storage.node.operands is not None:
        run([view.storage.node], None, None, False)
    return view.storage


def view_of(kind, Storage storage not None, Layout layout not None, int64_t offset, bint is_scalar):
    cdef View view = <View>allocate_instance(kind, ())
    view.storage, view.layout, view.offset, view._is_scalar = storage, layout, offset, is_scalar
    view.known_to = captures_begun if is_capturing() else 0
    return view


def exchange_nodes(Storage one not None, Storage other not None):
    one.node, other.node = other.node, one.node


def node_of(Storage storage not None):
    return storage.node


def set_shift(Node node not None, shift):
    node.shift = shift
