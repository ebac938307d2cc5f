# `kernel.over(grid)(*arguments)`.

cdef object launch_class = None


def set_launch_class(cls):
    global launch_class
    launch_class = cls


cdef class Lender:
    """A pointer argument that is no memory object, but has its elements in one. It has a `shape` and a `dtype`."""

    cpdef tuple _lend(self, bint write):
        """Get its memory ready for a kernel. Gives the buffer, and the offset and strides of its elements in that.

        If it is all of the buffer, in C order, the buffer has its dtype and the very tuple that is its shape.
        """
        raise NotImplementedError


cdef class KernelBase:
    cdef readonly dict _plans
    cdef PlanBase last_plan
    cdef LaunchBase last_launch  # A Launch never changes, so a loop can be given the same one again.

    def __cinit__(self):
        self._plans = {}

    def over(self, grid, *, local=None, offset=None, pad=False, queue=None, after=None):
        """over($self, grid, *, local=None, offset=None, pad=False, queue=None, after=None)
--

Describe a launch. Calling the result with the kernel's arguments enqueues it.

`grid` counts work-items in one to three dimensions, in OpenCL's order. `local` is the work-group
size and `offset` the first global id. `pad=True`, for a kernel that guards its index, rounds the
grid up to a multiple of the local size. The launch runs on `queue`, once the events in `after`
are done."""
        cdef bint plain = local is None and offset is None and pad is False and queue is None and after is None
        if plain and self.last_launch is not None and grid is self.last_launch._grid:
            return self.last_launch
        cdef LaunchBase launch = <LaunchBase>allocate_instance(launch_class, ())
        launch._kernel, launch._pad = self, pad
        if not parse_range(grid, local, offset, &launch.extent):
            grid, local, offset = launch._plain_sizes(grid, local, offset)
            parse_range(grid, local, offset, &launch.extent)
        launch._grid, launch._local, launch._offset, launch._after = grid, local, offset, ()
        if after is not None or not (queue is None or isinstance(queue, QueueBase)):
            launch._after = launch._check_order(queue, after)
        launch._queue = queue
        if plain:
            self.last_launch = launch
        return launch

    def _plan(self, QueueBase queue not None):
        return self.plan_for(queue)

    cdef inline PlanBase plan_for(self, QueueBase queue):
        cdef PlanBase plan = self.last_plan
        if plan is None or plan._target != queue._target:
            plan = self._plans.get(queue._target)
            if plan is None:
                plan = self._make_plan(queue)
            self.last_plan = plan
        return plan


cdef class LaunchBase:
    cdef readonly KernelBase _kernel
    cdef readonly object _grid, _local, _offset
    cdef readonly bint _pad
    cdef readonly QueueBase _queue
    cdef readonly tuple _after
    cdef Range extent

    def __call__(self, /, *arguments, **keywords):
        cdef QueueBase queue = self._queue
        cdef PlanBase plan
        cdef Range extent = self.extent
        cdef tuple ordered = arguments
        cdef bint named = len(keywords) != 0
        if self._kernel is None:
            raise TypeError("a Launch is made by kernel.over(grid)")
        if queue is None:
            queue = queue_of((*arguments, *keywords.values()) if named else arguments)
        if queue is not None:
            plan = self._kernel.plan_for(queue)
            if named:
                ordered = in_order(plan, arguments, keywords)
            if len(ordered) == plan.slot_count:
                if self._pad or not plan.plainly_fits(&extent):
                    grid, local = plan.fit(self._grid, self._local, self._pad)
                    parse_range(grid, local, self._offset, &extent)
                event = plan.launch(queue, &extent, ordered, self._after, True, True)
                if event is None and (lent := as_buffers(plan, ordered)) is not None:
                    event = plan.launch(queue, &extent, lent, self._after, True, True)
                if event is not None:
                    return event
        return self._convert_and_run(arguments, keywords)


cdef inline QueueBase queue_of(tuple arguments):
    """The queue that the memory among the arguments chooses, or None if Python has to work that out."""
    cdef Py_ssize_t count = len(arguments)
    for index in range(count):
        argument = <object>PyTuple_GetItem(arguments, index)
        if isinstance(argument, ArgumentBase):
            return quick_queue((<ArgumentBase>argument)._context)
        if isinstance(argument, Lender):
            return quick_queue(argument._context)
    return None


cdef tuple as_buffers(PlanBase plan, tuple arguments):
    """The arguments with each lender's whole buffer in its place. None if there is none, or one cannot."""
    cdef list lent = None
    cdef Slot slot
    for writes in (False, True):
        for index in range(len(arguments)):
            slot, argument = <Slot>plan.slots[index], arguments[index]
            if slot.kind != POINTER or slot.writes != writes or argument is None or isinstance(argument, ArgumentBase):
                continue
            if not isinstance(argument, Lender):
                return None
            buffer = (<Lender>argument)._lend(writes)[0]
            if (<ArgumentBase>buffer)._shape is not argument.shape:
                return None
            lent = list(arguments) if lent is None else lent
            lent[index] = buffer
    return None if lent is None else tuple(lent)


cdef tuple in_order(PlanBase plan, tuple arguments, dict keywords):
    """All arguments by position, or a tuple of the wrong length."""
    cdef Py_ssize_t count = len(plan.slots)
    if len(arguments) + len(keywords) != count:
        return (None,) * (count + 1)
    cdef list ordered = list(arguments) + [None] * len(keywords)
    cdef Py_ssize_t position
    for name, argument in keywords.items():
        position = plan.positions.get(name, -1)
        if position < len(arguments):
            return ()
        ordered[position] = argument
    return tuple(ordered)
