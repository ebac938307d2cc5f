# The compiled base of an array: its operators, and indexing by integers and slices.

cdef extern from "Python.h":
    int PySlice_Unpack(object, Py_ssize_t* start, Py_ssize_t* stop, Py_ssize_t* step) except -1
    Py_ssize_t PySlice_AdjustIndices(Py_ssize_t length, Py_ssize_t* start, Py_ssize_t* stop, Py_ssize_t step)

cdef object numpy_integer = numpy.integer, numpy_scalar = numpy.generic, BYTE = numpy.dtype("u1")


@cython.no_gc_clear
cdef class View(Lender):
    """Elements of a storage. Only `shape = ...` and `resize` change which elements those are."""

    cdef Storage storage
    cdef Layout layout
    cdef int64_t offset  # In elements of the view's dtype, like its strides.
    cdef public bint _is_scalar  # NumPy has a scalar in its place, so `+=` makes a new one.
    cdef public bint _is_element  # The copy that `x[i]` gives. What a kernel writes to it would not reach x.
    cdef public bint _is_locked  # It may not be written through, nor may the views that are made of it.
    cdef public View _base
    cdef uint64_t known_to  # The last capture that knew where it came from.
    cdef object __weakref__

    def __init__(self, *arguments, **named):
        """Of a storage, or of a storage, a layout and an offset. Anything else is for NumPy's constructor."""
        cdef View made
        if not arguments or type(arguments[0]) is not Storage:
            made = self._construct(*arguments, **named)
            arguments = made.storage, made.layout, made.offset
        if is_capturing() and self.layout is not None:
            capture.reshaped(self)
        if len(arguments) == 1:
            self.storage = <Storage>arguments[0]
            self.layout, self.offset, self._is_scalar = self.storage.layout, 0, self.storage.is_scalar
        else:
            self.storage, self.layout, self.offset = arguments
            self._is_scalar = False
        if is_capturing():
            self.known_to = captures_begun
            capture.met(self.storage, False)
            if self.storage.node.shift is not None:
                int(self.traced_offset())  # This one does not move with the argument, so that may not move either.

    def _missing_device(self):
        return TypeError("an Array is made by xp.asarray, xp.zeros and the like")

    cdef inline Layout placed(self):
        if self.layout is None:
            raise self._missing_device()
        if is_capturing() and self.known_to != captures_begun:
            self.known_to = captures_begun
            capture.met(self.storage, True)
        return self.layout

    cdef inline bint is_read_only(self) noexcept:
        return self._is_locked or self.layout.broadcast or self.storage.read_only

    cdef inline traced_offset(self):
        return self.storage.node.traced_offset(self.layout, self.offset)

    cdef inline View sibling(self, Storage storage, Layout layout, int64_t offset):
        cdef View view = <View>allocate_instance(type(self), ())
        view.storage, view.layout, view.offset = storage, layout, offset if layout.size else 0
        view.known_to = captures_begun if is_capturing() else 0
        return view

    cdef inline View result(self, Storage storage):
        cdef View view = self.sibling(storage, storage.layout, 0)
        view._is_scalar = storage.is_scalar
        return view

    @property
    def _storage(self):
        self.placed()
        return self.storage

    @property
    def _layout(self):
        return self.placed()

    @property
    def _offset(self):
        self.placed()
        return self.traced_offset()

    @property
    def _context(self):
        return self.placed().workspace.context

    @property
    def shape(self):
        """The length of each axis."""
        return self.placed().shape

    @shape.setter
    def shape(self, lengths):
        self._set_shape(lengths)

    @property
    def dtype(self):
        """The type of its elements, as a NumPy dtype."""
        return self.placed().dtype

    @property
    def ndim(self):
        """The number of axes."""
        return self.placed().ndim

    @property
    def size(self):
        """The number of elements."""
        return self.placed().size

    @property
    def T(self):
        """A view with the axes reversed."""
        return self._view(self.placed().shape[::-1], self.layout.strides[::-1], self.offset)

    cpdef View _view(self, tuple shape, tuple strides, offset, dtype=None):
        cdef Layout layout = self.placed()
        layout = layout.workspace.layout(layout.dtype if dtype is None else dtype, shape, strides, layout.role)
        return self.within(layout, untraced(offset) if dtype is None else offset)

    cdef inline View within(self, Layout layout, int64_t offset):
        cdef View view = self.sibling(self.storage, layout, offset)
        view._base, view._is_locked = self if self._base is None else self._base, self._is_locked
        return view

    cpdef View _select(self, key):
        """The view that integers, slices, None and an ellipsis pick. None for any other key, or a wrong one."""
        cdef Layout layout = self.placed()
        cdef bint is_tuple = type(key) is tuple
        cdef Py_ssize_t count = len(<tuple>key) if is_tuple else 1
        cdef Py_ssize_t start, stop, step, axis = 0, ndim = layout.ndim, untaken = layout.ndim, ellipses = 0
        cdef int64_t offset = self.offset, place
        cdef int overflow = 0
        for index in range(count):
            item = <object>PyTuple_GetItem(key, index) if is_tuple else key
            if item is Ellipsis:
                ellipses += 1
            elif item is None:
                ndim += 1
            elif type(item) is slice:
                untaken -= 1
            elif type(item) is int or isinstance(item, numpy_integer):
                untaken -= 1
                ndim -= 1
            else:
                return None
        if untaken < 0 or ellipses > 1 or ndim > MOST_AXES:
            return None

        cdef int64_t words[2 + 2 * MOST_AXES]  # The dtype and the role, and then each axis's length and stride.
        cdef int64_t* pair = &words[2]
        words[0], words[1] = address_of(layout.dtype), layout.role
        for index in range(count + (not ellipses)):
            item = Ellipsis if index == count else <object>PyTuple_GetItem(key, index) if is_tuple else key
            if item is None:
                pair[0], pair[1] = 1, 0
                pair += 2
            elif item is Ellipsis:
                for _ in range(untaken):
                    pair[0], pair[1] = layout.lengths[axis], layout.steps[axis]
                    pair += 2
                    axis += 1
            elif type(item) is slice:
                PySlice_Unpack(item, &start, &stop, &step)
                stop = PySlice_AdjustIndices(layout.lengths[axis], &start, &stop, step)
                pair[0], pair[1] = stop, step * layout.steps[axis] if stop > 1 else 0
                pair += 2
                offset += start * layout.steps[axis]
                axis += 1
            else:
                place = PyLong_AsLongLongAndOverflow(item, &overflow)
                if overflow or not -layout.lengths[axis] <= place < layout.lengths[axis]:
                    return None
                offset += (place + layout.lengths[axis] if place < 0 else place) * layout.steps[axis]
                axis += 1
        cdef Cache layouts = layout.workspace.layouts
        if (found := layouts.recall(words, 2 + 2 * ndim)) is None:
            axes = [word for word in words[2 : 2 + 2 * ndim]]
            found = layout.workspace.layout(layout.dtype, tuple(axes[::2]), tuple(axes[1::2]), layout.role)
            layouts.remember(words, 2 + 2 * ndim, layout.dtype, found)
        cdef View view = self.within(<Layout>found, offset)
        view._is_scalar = not (ndim or ellipses or layout.is_record)
        return view

    def __getitem__(self, key):
        cdef View view = View._select(self, key)
        if view is None:
            return self._read_elements(key)
        if view._is_scalar:
            # With a view, `a[0], a[1] = a[1], a[0]` would lose an element.
            view = self.result(defer(view.layout.copier(), (view,)))
            view._is_scalar = view._is_element = True
        return view

    def __setitem__(self, key, value):
        cdef View target = View._select(self, key), source
        if target is not None and not (self.layout.is_record or self.is_read_only()):
            if isinstance(value, View):
                source = <View>value
                if source.placed() is target.layout and source.storage is target.storage and source.offset == target.offset:
                    return  # The last step of `a[key] += b`.
                if source.layout.ndim <= target.layout.ndim and not source.layout.is_record and (
                    source.layout.is_complex <= target.layout.is_complex
                ):
                    assign(target, target.layout.copier(), (value,))
                    return
            elif type(untraced(value)) is float or type(value) is int:
                assign(target, target.layout.copier(), (value,))
                return
        self._write_elements(key, value)

    cpdef tuple _lend(self, bint write):
        cdef Layout layout = self.placed()
        if write:
            barrier(self.storage)
        elif self.storage.node.operands is not None:
            run([self.storage.node], None, None, False)
        cdef Node node = self.storage.node
        cdef bint is_guarded = self.storage.read_only or (write and self._is_element)
        if layout.size and (not layout.contiguous or layout.nbytes != node.layout.nbytes or is_guarded):
            whole = layout.workspace.layout(BYTE, (node.layout.nbytes,))
            return rules.window(whole, node.buffer) if node.exported else node.buffer, self.traced_offset(), layout.strides
        if node.window_layout is not layout:
            node.window, node.window_layout = rules.window(layout, node.buffer), layout
        return node.window, 0, layout.strides


@cython.binding(True)
def unary_operator(operation):
    def method(View self not None, /):
        return self.result(defer(operation, (self,)))

    return method


@cython.binding(True)
def binary_operator(operation, bint reflected=False):
    def method(View self not None, other, /):
        is_plain = isinstance(other, View) or type(other) is float or type(other) is int or isinstance(other, numpy_scalar)
        if not is_plain and (found := self._with_unusual(operation, other)) is not None:
            return found
        try:
            return self.result(defer(operation, (other, self) if reflected else (self, other)))
        except rules.OperandError:
            return NotImplemented

    return method


@cython.binding(True)
def in_place_operator(operation):
    def method(View self not None, other, /):
        if self._is_scalar:
            return NotImplemented
        try:
            assign(self, operation, (self, other))
        except (TypeError, ValueError):
            if not rules.may_rebind(self):
                raise
            return NotImplemented
        return self

    return method
