# Describing pending work to the planner, and running the schedule that it gave for that description.

cdef enum:
    WANTED = 1, HELD = 2, ASSIGNED = 4, COMPUTED = 8  # The bits of a node's flags in a description.
    MOST_DESCRIBED = 2 * MOST_PENDING
    ROOTS_AT_ONCE = 16
    HARMLESS_BYTES = 1 << 20
    ZERO_SOURCE = 1 << 30

NO_OFFSET = ZERO_SOURCE  # The source of an argument that is always 0.


@cython.final
cdef class Enqueue:
    """One launch. Its kernel takes the buffers and values that `sources` name, and then `sizes`.

    None among those stands for the queue's counter. Of the launches on a queue that have `backward` sizes, every
    other one takes those.
    """

    cdef PlanBase plan
    cdef Range extent
    cdef Numbers sources  # Each counts among the values, or if negative, among the nodes.
    cdef tuple sizes, backward

    def __init__(self, PlanBase plan not None, grid, local, tuple sources, tuple sizes, tuple backward=None):
        self.plan, self.sources, self.sizes, self.backward = plan, Numbers(sources), sizes, backward
        if not parse_range(grid, local, None, &self.extent) or len(sources) + len(sizes) != plan.slot_count:
            raise ValueError(f"{plan.name} cannot run over {grid} with these arguments")

    cdef inline Words arguments(self, Words nodes, Words values, QueueBase queue):
        """They are borrowed, from those three and from this."""
        cdef int source
        cdef tuple sizes = self.sizes
        if self.backward is not None and queue.next_runs_backward():
            sizes = self.backward
        cdef Words arguments = new_words(False)
        for source in self.sources.items[: self.sources.count]:
            if source < 0:
                arguments.append((<Node>nodes.at(~source)).buffer)
            else:
                arguments.add(address_of(0) if source == ZERO_SOURCE else values.items[source])
        for index in range(self.plan.slot_count - self.sources.count):
            each = <object>PyTuple_GetItem(sizes, index)
            if each is None:
                if queue.counter is None:
                    queue.counter = rules.new_counter(queue)
                each = queue.counter
            arguments.append(each)
        return arguments


@cython.final
cdef class Stage:
    """The launches that store some nodes. Nodes are given by their numbers."""

    cdef tuple launches, temporaries
    cdef Numbers stored, computed, finished

    def __init__(self, tuple launches, tuple stored, tuple temporaries, tuple computed, tuple finished):
        self.launches, self.stored, self.temporaries = launches, Numbers(stored), temporaries
        self.computed = Numbers(computed)  # On the way, without being stored.
        self.finished = Numbers(finished)  # No later stage needs them.


cdef int by_serial(const void* one, const void* other) noexcept nogil:
    cdef uint64_t first = (<Node><void*><uintptr_t>(<const int64_t*>one)[0]).serial
    cdef uint64_t second = (<Node><void*><uintptr_t>(<const int64_t*>other)[0]).serial
    return (first > second) - (first < second)


cdef Words gather_related(list roots, uint64_t walk):
    """The pending nodes behind the roots, and those that share work with them, in the program's order."""
    cdef Words nodes = new_words(True)
    cdef Node node
    cdef Py_ssize_t done = 0
    cdef void* link
    for node in roots:
        gather_behind(node, nodes, walk)
        node.flags = WANTED
    while done < nodes.count:
        node = <Node>nodes.at(done)
        done += 1
        link = NULL if node.flags or node.recipe.is_fill else node.first_reader
        while link and nodes.count < MOST_DESCRIBED:
            gather_behind(<Node>(<Operand>link).reader, nodes, walk)
            link = (<Operand>link).next
        if link or node.held:
            node.flags |= HELD
    if done > 1:
        qsort(nodes.items, done, sizeof(int64_t), by_serial)
    return nodes


cdef int describe(Words nodes, Words values, View target, uint64_t walk, Words words) except -1:
    """Complete the key of a schedule, which is all that the planner learns. `_planning._graph.parse` reads it.

    Stored nodes are added to `nodes`. What may differ between two runs of a schedule goes to `values`.
    """
    cdef Node node, source
    cdef Operand operand, earlier
    cdef Words views = new_words(True)  # The operands whose offsets are among the values.
    cdef Words operands
    cdef bint is_any
    cdef Py_ssize_t count = nodes.count
    words.add_number(count)
    for number in range(count):
        node = <Node>nodes.at(number)
        node.number = number
        words.add(address_of(node.recipe))
        words.add_number(node.flags + COMPUTED * (0 if node.recipe.is_fill else node.times_computed))
        operands = node.operands
        for index in range(0 if operands is None else operands.count):
            if (operand := operand_at(operands, index)) is None:
                values.append(<object>operands.at(index))
                continue
            source = operand.source
            if source.operands is not None:
                words.add_number(source.number)
                # One part of a fill is as good as another, and a loop over its parts should not need a plan for each.
                is_any = source.recipe.is_fill and operand.layout.role == ELEMENT
                is_any = is_any and operand.layout.dtype is source.layout.dtype
                words.add_number(-operand.layout.first if is_any else operand.offset)
                continue
            if source.walk != walk:
                source.walk, source.number = walk, nodes.count
                nodes.append(source)
                words.add_number(source.number)
                words.add(address_of(source.layout))
                words.add_number(source.held)
            else:
                words.add_number(source.number)
            for seen in range(views.count):
                earlier = <Operand>views.at(seen)
                if earlier.source is source and earlier.layout is operand.layout and earlier.offset == operand.offset:
                    words.add_number(earlier.place)
                    break
            else:
                views.append(operand)
                operand.place = values.count
                words.add_number(operand.place)
                words.add_number(DISJOINT if target is None else overlap_with(operand, target))
                values.append(source.traced_offset(operand.layout, operand.offset))
    recycle(views)
    return 0


cdef int overlap_with(Operand operand, View target) except -1:
    cdef Node node = target.storage.node
    if operand.source is node:
        return overlap(operand.layout, operand.offset, target.layout, target.offset)
    if operand.source.exported and node.exported and node.buffer._overlaps(operand.source.buffer):
        return OVERLAPPING
    return DISJOINT


cdef int run(list roots, View target, Node assigned, bint only_oldest) except -1:
    """Store the roots, which are of one workspace.

    With a `target`, the last root writes to that. `assigned` is the right-hand side of an assignment. With
    `only_oldest`, the planner picks a part of the root's work instead.
    """
    cdef WorkspaceBase workspace = (<Node>roots[0]).layout.workspace
    cdef QueueBase queue = WorkspaceBase.queue(workspace)
    cdef Words nodes, values
    cdef Operand operand
    cdef uint64_t walk
    cdef Words words = new_words(False)
    cdef Turns lock = workspace.lock
    lock.enter()
    try:
        release_retained(workspace, roots)
        while True:
            if len(roots) > 1 or (<Node>roots[0]).operands is None:
                roots = [root for root in roots if (<Node>root).operands is not None]
                if not roots:
                    return 0
            walk = next_walk()
            nodes = gather_related(roots, walk)
            if assigned is not None and assigned.operands is not None:
                for index in range(assigned.operands.count):
                    if (operand := operand_at(assigned.operands, index)) is not None:
                        operand.source.flags |= ASSIGNED
                operand = None
            values = new_words(True)
            if target is not None:
                values.append(target.storage.node.buffer)
                values.append(target.traced_offset())
            words.count = 0
            words.add_number(queue._target)
            words.add_number(only_oldest)
            words.add_number(values.count)
            describe(nodes, values, target, walk, words)
            schedule = workspace.schedules.recall(words.items, words.count)
            if schedule is None and walk == walks:
                key = words.as_tuple()
                if (schedule := workspace.schedules.get(key)) is not None:
                    workspace.schedules.remember(words.items, words.count, key, schedule)
            if walk != walks:  # A finaliser or another thread has walked the graph meanwhile.
                continue
            if schedule is not None:
                recycle(words)
                execute(<tuple>schedule, nodes, values, queue)
                recycle(nodes)
                recycle(values)
                return 0
            # Planning runs Python, so the graph is described again afterwards.
            if (parts := rules.plan(workspace, key, queue)) is not None:
                parts, nodes = [[<Node>nodes.at(number) for number in part] for part in reversed(parts)], None
                while parts:
                    run(parts.pop(), None, None, False)
                if only_oldest:
                    return 0
    finally:
        lock.leave()


cdef int execute(tuple schedule, Words nodes, Words values, QueueBase queue) except -1:
    cdef Stage stage
    cdef Enqueue launch
    cdef Node node
    cdef list unconcluded
    cdef bint has_handle
    cdef int number
    for stage in schedule:
        for number in stage.stored.items[: stage.stored.count]:
            (<Node>nodes.at(number)).take_buffer()
        for layout in stage.temporaries:
            node = new_node(layout, None)
            node.take_buffer()
            nodes.append(node)
        # Concluding a launch can raise KeyboardInterrupt, so it waits until the graph agrees with the device.
        unconcluded = None
        for launch in stage.launches:
            arguments = launch.arguments(nodes, values, queue)
            event = launch.plan.submit(queue, &launch.extent, arguments, NO_EVENTS, False, False, &has_handle)
            if event is None:
                raise TypeError(f"{launch.plan.name} cannot take {arguments.objects()!r} unconverted")
            recycle(arguments)
            if has_handle:
                unconcluded = [*(unconcluded or ()), (event, launch.plan.name)]
        for number in stage.stored.items[: stage.stored.count]:
            (<Node>nodes.at(number)).set_stored()
        for number in stage.computed.items[: stage.computed.count]:
            node = <Node>nodes.at(number)
            node.times_computed = min(node.times_computed + 1, 3)
        node = None
        for number in stage.finished.items[: stage.finished.count]:
            nodes.drop(number)
        if unconcluded is not None:
            for event, name in unconcluded:
                queue.conclude(event, "kernel", name, 0)
    return 0


cdef int run_all(list nodes) except -1:
    """Store any number of nodes of one workspace."""
    nodes.sort(reverse=True)
    while nodes:
        run([nodes.pop() for _ in range(min(len(nodes), ROOTS_AT_ONCE))], None, None, False)
    return 0


cdef bint is_releasing = False


cpdef int release_retained(WorkspaceBase workspace, list about_to_run=None) except -1:
    """Run the work that keeps dropped arrays alive, if those take more memory than its results would."""
    global is_releasing
    if workspace.retained <= HARMLESS_BYTES or is_releasing or capture is not None:
        return 0
    cdef double excess = workspace.retained - HARMLESS_BYTES, promised = workspace.promised
    cdef Words behind = new_words(True)
    cdef list retained = [], held = []
    cdef uint64_t walk = next_walk()
    cdef Node node
    for node in about_to_run or ():
        gather_behind(node, behind, walk)
        if node.held and node.operands is not None:
            promised -= node.layout.nbytes
    for index in range(behind.count):
        node = <Node>behind.at(index)
        for each in () if node.operands is None else node.operands.objects():
            if type(each) is Operand and (<Operand>each).source.is_retained and (<Operand>each).source.walk != walk:
                (<Operand>each).source.walk = walk
                excess -= (<Operand>each).source.layout.nbytes
    if excess <= min(promised, workspace.memory / 8):
        return 0
    cdef void* link = workspace.first_retained
    while link:
        if (<Node>link).walk != walk:
            retained.append(<Node>link)
        link = (<Node>link).next_retained
    walk = next_walk()
    for node in retained:
        for reader in node.readers():
            gather_held(reader, held, walk)
    node = reader = each = retained = behind = None
    is_releasing = True
    try:
        run_all([node for node in held if node.layout.nbytes <= 2 * workspace.retained])
    finally:
        is_releasing = False
    return 0


def evaluate(*arrays):
    """evaluate(*arrays)
--

Enqueue whatever these arrays still have pending, together. To wait for it too, call `device.queue.finish()`."""
    cdef dict by_workspace = None if len(arrays) == 1 else {}
    cdef Storage storage
    for each in arrays:
        if isinstance(each, View):
            (<View>each).placed()
            each = (<View>each).storage
        elif type(each) is not Storage:
            raise TypeError(f"evaluate takes arrays, each as an argument of its own, not {type(each).__name__}")
        storage = <Storage>each
        if storage.node.operands is not None:
            if by_workspace is None:
                run([storage.node], None, None, False)
            else:
                by_workspace.setdefault(storage.layout.workspace, []).append(storage.node)
    if by_workspace is not None:
        for nodes in by_workspace.values():
            run_all(nodes)
