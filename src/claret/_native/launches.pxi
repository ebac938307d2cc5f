# `kernel.over(grid)(*arguments)`.

cdef object launch_class = None


def set_launch_class(cls):
    global launch_class
    launch_class = cls


cdef class KernelBase:
    cdef readonly dict _plans
    cdef PlanBase last_plan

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
        cdef LaunchBase launch = <LaunchBase>allocate(launch_class, ())
        launch._kernel, launch._pad = self, pad
        if not parse_range(grid, local, offset, &launch.extent):
            grid, local, offset = launch._plain_sizes(grid, local, offset)
            parse_range(grid, local, offset, &launch.extent)
        launch._grid, launch._local, launch._offset, launch._after = grid, local, offset, ()
        if after is not None or not (queue is None or isinstance(queue, QueueBase)):
            launch._after = launch._check_order(queue, after)
        launch._queue = queue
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
        cdef ContextBase context = None
        cdef PlanBase plan
        cdef Range extent = self.extent
        cdef tuple ordered = arguments
        if self._kernel is None:
            raise TypeError("a Launch is made by kernel.over(grid)")
        if queue is None:
            for argument in (*arguments, *keywords.values()) if keywords else arguments:
                if isinstance(argument, ArgumentBase):
                    context = (<ArgumentBase>argument)._context
                    break
            if context is not None:
                queue = quick_queue(context)
        if queue is not None:
            plan = self._kernel.plan_for(queue)
            if keywords:
                ordered = in_order(plan, arguments, keywords)
            if len(ordered) == len(plan.slots):
                if self._pad or not plan.plainly_fits(&extent):
                    grid, local = plan.fit(self._grid, self._local, self._pad)
                    parse_range(grid, local, self._offset, &extent)
                event = plan.launch(queue, &extent, ordered, self._after, True)
                if event is not None:
                    return event
        return self._convert_and_run(arguments, keywords)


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
