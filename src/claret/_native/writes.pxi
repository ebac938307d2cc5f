# Writing to an array, without pending work seeing the write.

cdef enum:
    FEW_READERS = 64


cdef list held_readers(Node node, View target):
    """What has to be stored before the target's elements are written, or without one, any of the node's."""
    cdef list readers = [], held = []
    cdef Operand operand
    cdef void* link = node.first_reader
    while link:
        operand = <Operand>link
        if target is None or overlap(operand.layout, operand.offset, target.layout, target.offset):
            readers.append(<Node>operand.reader)
        link = operand.next
    cdef uint64_t walk = next_walk()
    for reader in readers:
        gather_held(reader, held, walk)
    return held


cdef bint is_read_elsewhere(View target, Node value) except -1:
    """Whether anything reads the target, apart from `value` reading the very elements that it replaces."""
    cdef Operand operand
    cdef void* link = target.storage.node.first_reader
    cdef int relation
    while link:
        operand = <Operand>link
        relation = overlap(operand.layout, operand.offset, target.layout, target.offset)
        if relation == OVERLAPPING or (relation == SAME and operand.reader != <void*>value):
            return True
        link = operand.next
    return False


cdef bint is_cheaper_to_copy(Node node, list readers) except -1:
    cdef double nbytes = 0
    cdef Node reader
    for reader in readers:
        nbytes += reader.layout.nbytes
    return nbytes > 2.0 * node.layout.nbytes + HARMLESS_BYTES and not node.exported


cdef int move_to_copy(Storage storage) except -1:
    """Leave the storage's memory to its pending readers."""
    cdef Node copy = make_node(storage.layout.copier(), (View(storage),), None)
    run([copy], None, None, False)
    copy.announce_write()
    storage.hold(copy)
    return 0


cpdef barrier(Storage storage):
    """Get the storage ready for any of it to be written: store it, and keep the write from its readers."""
    storage.node.announce_write()
    if storage.node.operands is None and not storage.node.reader_count:
        return
    with storage.layout.workspace.lock:
        run([storage.node], None, None, False)
        readers = held_readers(storage.node, None)
        if is_cheaper_to_copy(storage.node, readers):
            move_to_copy(storage)
        else:
            run_all(readers)


cpdef assign(View target, operation, tuple operands):
    """`target[...] = operation(*operands)`, in one kernel where that is safe."""
    cdef Layout layout = target.placed()
    cdef WorkspaceBase workspace = layout.workspace
    if target.is_read_only():
        rules.refuse_write(target)
    cdef int64_t words[2]
    cdef Turns lock = workspace.lock
    lock.enter()
    try:
        value = make_node(operation, operands, workspace)
        words[0], words[1] = address_of(layout), address_of(value.layout)
        if (recipe := workspace.recipes.recall(words, 2)) is None:
            key = (layout, value.layout)
            recipe = workspace.recipes.get(key) or workspace.recipes.put(key, rules.resolve_write(operation, *key))
            workspace.recipes.remember(words, 2, key, recipe)
        if layout.size and not replace(target, value):
            write_in_place(target, value, recipe)
    finally:
        lock.leave()


cdef bint replace(View target, Node value) except -1:
    """If most of the storage is overwritten and its old value is still needed, give it a new node instead."""
    cdef Storage storage = target.storage
    cdef Node old = storage.node, new
    cdef WorkspaceBase workspace = storage.layout.workspace
    if old.exported or 2 * target.layout.nbytes <= storage.layout.nbytes:
        return False
    if old.operands is None and not is_read_elsewhere(target, value):
        return False
    if value.is_constant() and old.is_constant() and value.layout is storage.layout is target.layout:
        storage.hold(value)
        return True
    key = (storage.layout, target.layout, target.offset, value.layout)
    if (found := workspace.recipes.get(key)) is None:
        found = workspace.recipes.put(key, rules.resolve_replacement(*key) or False)
    if found is False:
        return False
    cdef Recipe recipe = found
    new = new_node(recipe.layout, recipe)
    new.read(value, recipe.operands[0], 0)
    if len(recipe.operands) > 1:
        new.read(old, storage.layout, 0)
    run([new], None, value, False)
    storage.hold(new)
    return True


cdef int write_in_place(View target, Node value, Recipe recipe) except -1:
    cdef Storage storage = target.storage
    cdef list roots = []
    storage.node.announce_write()
    if storage.node.operands is not None:
        run([storage.node], None, None, False)
    if storage.node.reader_count:
        # Each write looks at every reader, so many are not left pending.
        roots = held_readers(storage.node, target if storage.node.reader_count <= FEW_READERS else None)
        if is_cheaper_to_copy(storage.node, roots):
            move_to_copy(storage)
            roots = []
        elif len(roots) >= ROOTS_AT_ONCE:
            run_all(roots)
    cdef Node write = new_node(recipe.layout, recipe)
    write.read(value, value.layout, 0)
    roots.append(write)
    return run(roots, target, value, False)


def run_statement(View target not None, operation, tuple operands):
    """Run a step that has no result, and writes to the target's storage by itself. Nothing may read that."""
    cdef Node node = make_node(operation, operands, target.placed().workspace)
    if node.layout.size:
        run([node], target, None, False)
