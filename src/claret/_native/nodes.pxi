# The graph of deferred array work. A View lays elements out on a Storage, which holds a Node. A Node is a value:
# pending while it has operands, and stored once it has been computed into its buffer.

cdef enum:
    MOST_PENDING = 256  # Nodes behind one result.

cdef enum:
    FEW_OPERANDS = 7

cdef object rules = None  # Typing, messages and planning, which are written in Python.
cdef uint64_t node_serials = 0, walks = 0


cdef dict NUMBER_SLOTS = {
    numpy.dtype("f4"): Slot("float", 4, False, numpy.float32, 0, 0),
    numpy.dtype("f8"): Slot("double", 8, False, numpy.float64, 0, 0),
    **{
        info.dtype: Slot("integer", info.dtype.itemsize, False, info.dtype.type, info.min, min(info.max, 2**63 - 1))
        for info in [numpy.iinfo(numpy.dtype(f"{kind}{size}")) for kind in "iu" for size in "1248"]
    },
}


def set_array_rules(new):
    global rules
    rules = new


@cython.final
cdef class Recipe:
    """What an operation does with operands of given layouts and types."""

    cdef readonly object step
    cdef readonly Layout layout
    cdef readonly tuple operands  # A Layout for each array, and a function that packs each number.
    cdef tuple slots  # For each operand, what packs a plain number without that function, or None.
    cdef readonly bint is_fill, gives_scalar
    cdef bint may_run_on_host

    def __init__(self, step, Layout layout not None, tuple operands, dtypes=(), bint is_fill=False,
                 bint gives_scalar=False):
        self.step, self.layout, self.operands = step, layout, operands
        self.slots = tuple([NUMBER_SLOTS.get(dtype) for dtype in dtypes])
        self.is_fill, self.gives_scalar, self.may_run_on_host = is_fill, gives_scalar, not (is_fill or layout.ndim)

    cdef pack(self, Py_ssize_t position, number):
        cdef Slot slot = <Slot>self.slots[position]
        cdef Value value
        if slot is not None and slot.pack(number, True, &value):
            return (<char*>&value)[: slot.size]
        if isinstance(number, TracedBase):
            return derive(self._packed, (position, number))
        return self.operands[position](number)

    def _packed(self, position, number):
        return self.pack(position, number)


@cython.final
@cython.no_gc
@cython.freelist(64)
cdef class Operand:
    """A view of one node as another reads it, and an entry in the list of the first one's readers."""

    cdef Node source
    cdef Layout layout
    cdef int64_t offset
    cdef Py_ssize_t place  # Of its offset among the values of the last description.
    # These are not counted, so that a node dies with its last user, and takes itself off the lists.
    cdef void* reader
    cdef void* previous
    cdef void* next

    def __dealloc__(self):
        self.unlink()

    cdef void unlink(self) noexcept:
        if not self.reader:
            return
        self.reader = NULL
        self.source.reader_count -= 1
        if self.previous:
            (<Operand>self.previous).next = self.next
        else:
            self.source.first_reader = self.next
        if self.next:
            (<Operand>self.next).previous = self.previous


cdef inline Operand operand_at(Words operands, Py_ssize_t index):
    """None for the bytes of a number."""
    return <Operand>operands.at(index) if type(<object>operands.at(index)) is Operand else None


@cython.final
@cython.no_gc_clear
@cython.freelist(32)
cdef class Node:
    cdef Layout layout
    cdef Recipe recipe
    cdef Words operands  # Each an Operand, or the bytes of a number.
    cdef object buffer
    cdef ArgumentBase window  # The buffer with the shape and dtype of `window_layout`.
    cdef Layout window_layout
    cdef void* first_reader
    cdef Py_ssize_t reader_count
    cdef Py_ssize_t pending  # At least the number of pending nodes behind it, with itself.
    cdef uint64_t serial
    cdef uint64_t oldest  # At most the lowest serial among those.
    cdef int times_computed  # On the way to something else, without being stored.
    cdef bint held  # By a Storage, and so by the program.
    cdef bint exported  # Others hold the buffer's handle, and may write unseen.
    cdef bint pooled, is_retained
    cdef void* previous_retained
    cdef void* next_retained
    cdef uint64_t walk  # The last walk of the graph that met it, which also set the next two.
    cdef Py_ssize_t number
    cdef int flags
    cdef dict known  # What has been found out about its elements since they were last written.
    cdef unsigned long writer  # The thread that last wrote it in place, if any has.
    cdef bint has_several_writers
    cdef object shift  # While recording: traces the offsets into it, if those move with an argument's.

    def __lt__(self, Node other):
        return self.serial < other.serial

    def __dealloc__(self):
        self.set_retained(False)
        self.unlink()
        if self.pooled:
            if self.exported:
                self.layout.bin.forget(self.buffer)
            else:
                self.layout.bin.put(self.buffer)

    cdef int take_buffer(self) except -1:
        if self.buffer is None:
            self.buffer = self.layout.bin.take()
            self.pooled = True
            if is_capturing():
                capture.allocated(self.layout, self.buffer)
        return 0

    cdef inline traced_offset(self, Layout layout, int64_t offset):
        return offset if self.shift is None else self.shift(offset, layout.itemsize)

    cdef inline bint is_constant(self) noexcept:
        return self.operands is not None and self.recipe.is_fill and not self.layout.ndim

    cdef dict facts(self):
        # Another library writes unseen, and a replay announces its writes only at its start. A recording has to see
        # every check and download.
        if self.exported or replays_running or capture is not None:
            return {}
        # Another thread may have announced a write, and not yet have enqueued it.
        if self.has_several_writers or (self.writer and self.writer != PyThread_get_thread_ident()):
            return {}
        if self.known is None:
            self.known = {}
        return self.known

    cdef tuple expression(self, int depth):
        cdef Operand operand
        cdef Words given = self.operands
        cdef list operands = []
        if given is None or not depth or given.count > 2:
            return self.layout.dtype, self.facts(), None, operands
        for each in given.objects():
            if type(each) is Operand:
                operand = <Operand>each
                is_plain = operand.layout.role == ELEMENT and operand.layout.dtype == operand.source.layout.dtype
                each = operand.source.expression(depth - 1) if is_plain else None
            operands.append(each)
        return self.layout.dtype, self.facts(), self.recipe.step, operands

    cdef void announce_write(self) noexcept:
        cdef unsigned long thread = PyThread_get_thread_ident()
        self.has_several_writers |= self.writer != 0 and self.writer != thread
        self.writer, self.known = thread, None

    cdef void set_held(self, bint held) noexcept:
        self.held = held
        if self.operands is not None:
            self.layout.workspace.promised += self.layout.nbytes if held else -self.layout.nbytes
        else:
            self.set_retained(not held and self.reader_count > 0)

    cdef void set_stored(self) noexcept:
        if self.operands is not None:
            if self.held:
                self.layout.workspace.promised -= self.layout.nbytes
            self.unlink()
            self.set_retained(not self.held and self.reader_count > 0)
            self.pending, self.operands = 0, None

    cdef void set_retained(self, bint retained) noexcept:
        if retained == self.is_retained:
            return
        cdef WorkspaceBase workspace = self.layout.workspace
        self.is_retained = retained
        workspace.retained += self.layout.nbytes if retained else -self.layout.nbytes
        if retained:
            self.previous_retained, self.next_retained = NULL, workspace.first_retained
            workspace.first_retained = <void*>self
        elif self.previous_retained:
            (<Node>self.previous_retained).next_retained = self.next_retained
        else:
            workspace.first_retained = self.next_retained
        if self.next_retained:
            (<Node>self.next_retained).previous_retained = <void*>self if retained else self.previous_retained

    cdef int read(self, Node source, Layout layout, int64_t offset) except -1:
        """Add an operand."""
        cdef Operand operand = Operand.__new__(Operand)
        self.operands.append(operand)
        operand.source, operand.layout, operand.offset, operand.reader = source, layout, offset, <void*>self
        operand.next = source.first_reader
        if operand.next:
            (<Operand>operand.next).previous = <void*>operand
        source.first_reader = <void*>operand
        source.reader_count += 1
        if source.pending:
            self.oldest = min(self.oldest, source.oldest)
            self.pending = min(self.pending + source.pending, <Py_ssize_t>(self.serial - self.oldest + 1))
        return 0

    cdef void unlink(self) noexcept:
        cdef Operand operand
        for index in range(0 if self.operands is None else self.operands.count):
            if (operand := operand_at(self.operands, index)) is not None:
                operand.unlink()

    cdef list readers(self):
        cdef list found = []
        cdef void* link = self.first_reader
        while link:
            found.append(<Node>(<Operand>link).reader)
            link = (<Operand>link).next
        return found


cdef inline Node new_node(Layout layout, Recipe recipe):
    global node_serials
    cdef Node node = Node.__new__(Node)
    node_serials += 1
    node.layout, node.serial, node.oldest = layout, node_serials, node_serials
    if recipe is not None:
        node.recipe, node.operands, node.pending = recipe, new_words(True), 1
    return node


@cython.final
@cython.no_gc_clear
cdef class Storage:
    """Contiguous memory, or the work that will fill it. Overwriting it may give it another node."""

    cdef Node node
    cdef readonly Layout layout
    cdef public bint read_only, is_scalar
    cdef object __weakref__

    def __init__(self, Layout layout not None, buffer=None):
        """On a user's buffer, or on none."""
        self.layout = layout
        self.hold(new_node(layout, None))
        self.node.buffer, self.node.exported = buffer, buffer is not None
        if is_capturing():
            capture.made(self)

    def __dealloc__(self):
        if self.node is not None:
            self.node.set_held(False)

    cdef inline void hold(self, Node node) noexcept:
        if self.node is not None:
            self.node.set_held(False)
        node.set_held(True)
        self.node = node

    @property
    def buffer(self):
        if is_capturing():
            capture.met(self, False)
        return self.node.buffer

    @property
    def is_pending(self):
        return self.node.operands is not None

    @property
    def exported(self):
        return self.node.exported

    @property
    def constant(self):
        """The bytes of its one element, if the host knows them."""
        return <object>self.node.operands.at(0) if self.node.is_constant() else None

    @property
    def known(self):
        """A dictionary for facts about its elements. After a write it is another one, so take it before reading them.

        Where nothing can safely be remembered, it is a new one each time. That includes a node of another dtype,
        which overwriting through `.view(dtype)` leaves.
        """
        return self.node.facts() if self.node.layout.dtype == self.layout.dtype else {}

    def expression(self, int depth):
        """`(dtype, known, step, operands)` of its node. Only a pending step of up to two operands is given.

        An operand is another such tuple, the bytes of a number, or None if it is no plain view of elements.
        """
        return self.node.expression(depth)

    def export(self):
        self.node.exported = True

    @property
    def copied_element(self):
        """If it is the pending copy of one stored element: the buffer of that, its offset, and `known` of its storage."""
        cdef Node node = self.node
        if node.operands is None or node.layout.ndim or node.recipe.is_fill or node.recipe.step.name != "copy":
            return None
        cdef Operand operand = <object>node.operands.at(0)
        is_plain = operand.source.operands is None and operand.layout is node.layout
        return (operand.source.buffer, operand.offset, operand.source.facts()) if is_plain else None


cdef inline Storage storage_of(Node node):
    cdef Storage storage = Storage.__new__(Storage)
    storage.layout, storage.is_scalar = node.layout, node.recipe is not None and node.recipe.gives_scalar
    storage.hold(node)
    if is_capturing():
        capture.made(storage)
    return storage


def allocate(Layout layout not None):
    """Uninitialised memory for a contiguous layout."""
    cdef Node node = new_node(layout, None)
    release_retained(layout.workspace)
    node.take_buffer()
    return storage_of(node)


cdef inline kind_of(operand):
    return (<View>operand).placed() if isinstance(operand, View) else type(untraced(operand))


cdef Node make_node(operation, tuple operands, WorkspaceBase workspace):
    """Every error of shape or dtype is raised here. `workspace` is for operands that include no array."""
    cdef View view
    cdef Recipe recipe = None
    cdef Py_ssize_t position, count = len(operands)
    cdef int64_t words[1 + FEW_OPERANDS]
    words[0] = address_of(operation)
    for position in range(count):
        kind = kind_of(<object>PyTuple_GetItem(operands, position))
        words[1 + min(position, FEW_OPERANDS - 1)] = address_of(kind)
        if type(kind) is Layout:
            workspace = (<Layout>kind).workspace
    if workspace is not None and count <= FEW_OPERANDS:
        recipe = <Recipe>workspace.recipes.recall(words, 1 + count)
    if recipe is None:
        key = (operation, *[kind_of(each) for each in operands])
        if workspace is None or (found := workspace.recipes.get(key)) is None:
            found = rules.resolve(operation, operands, workspace)
            if type(found) is tuple:  # Some were on the host.
                return make_node(operation, found, workspace)
            workspace.recipes.put(key, found)
        recipe = found
        if count <= FEW_OPERANDS:
            workspace.recipes.remember(words, 1 + count, key, recipe)
    cdef Node node = new_node(recipe.layout, recipe)
    cdef bint on_host = recipe.may_run_on_host
    for position in range(count):
        each = <object>PyTuple_GetItem(operands, position)
        if isinstance(each, View):
            view = <View>each
            node.read(view.storage.node, view.layout, view.offset)
            on_host = on_host and view.storage.node.is_constant() and view.layout.role == ELEMENT
            continue
        try:
            node.operands.append(recipe.pack(position, each))
        except OverflowError:
            if (others := operation.on_overflow(operands) if hasattr(operation, "on_overflow") else None) is None:
                raise
            return make_node(operation, others, workspace)
    if on_host and (number := rules.compute_on_host(operation, recipe, operands)) is not None:
        return make_node(recipe.layout.copier(), (number,), workspace)
    return node


cpdef Storage defer(operation, tuple operands, WorkspaceBase workspace=None):
    """The result of the operation, most often still pending."""
    cdef Node node = make_node(operation, operands, workspace)
    cdef Storage storage = storage_of(node)
    cdef Operand operand
    if node.recipe.is_fill:
        storage.is_scalar = not node.layout.ndim and rules.gives_scalar(operation)
        return storage
    for index in range(0 if node.operands is None else node.operands.count):
        if (operand := operand_at(node.operands, index)) is not None and operand.source.exported:
            operand = None
            run([node], None, None, False)
            return storage
    while node.pending > MOST_PENDING and count_pending(node) > MOST_PENDING:
        run([node], None, None, True)
    return storage


cdef Py_ssize_t count_pending(Node node) except -1:
    """`pending` may count twice what is shared, and count what has been stored since. This makes it exact."""
    cdef Words found = new_words(True)
    gather_behind(node, found, next_walk())
    node.pending, node.oldest = found.count, node.serial
    for index in range(found.count):
        node.oldest = min(node.oldest, (<Node>found.at(index)).serial)
    return node.pending


cdef inline uint64_t next_walk() noexcept:
    global walks
    walks += 1
    return walks


cdef int gather_behind(Node node, Words found, uint64_t walk) except -1:
    """Add the pending nodes that it needs, and itself, unless this walk has met them."""
    cdef Operand operand
    if node.operands is not None and node.walk != walk:
        node.walk, node.flags = walk, 0
        found.append(node)
        for index in range(node.operands.count):
            if (operand := operand_at(node.operands, index)) is not None:
                gather_behind(operand.source, found, walk)
    return 0


cdef int gather_held(Node node, list found, uint64_t walk) except -1:
    """Add the first node that the program holds on each path from this pending one to its readers."""
    if node.walk != walk:
        node.walk = walk
        if node.held:
            found.append(node)
        else:
            for reader in node.readers():
                gather_held(reader, found, walk)
    return 0
