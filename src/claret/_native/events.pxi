# Events, and a wait that is quick when short, idle when long, and always answers Ctrl-C.

import _thread
from _queue import SimpleQueue

cdef uint32_t EXECUTION_STATUS = constants.CL_EVENT_COMMAND_EXECUTION_STATUS
cdef int32_t QUEUED = constants.CL_QUEUED
cdef double LONGEST_NAP = 0.02
cdef double SECONDS_BEFORE_WATCHING = 0.5

cdef object event_class = None


cdef dict kept_for_events = None


def set_event_class(cls, dict kept):
    global event_class, kept_for_events
    event_class, kept_for_events = cls, kept


cdef struct Wakeup:
    Lock lock  # Held until the event is done.
    int owners  # The event and the driver's callback, either of which may go first.


cdef void release_wakeup(Wakeup* wakeup) noexcept nogil:
    cdef bint last
    PyThread_acquire_lock(notes_lock, 1)
    wakeup.owners -= 1
    last = wakeup.owners == 0
    PyThread_release_lock(notes_lock)
    if last:
        PyThread_free_lock(wakeup.lock)
        free(wakeup)


cdef void signal_wakeup(void* event, int32_t status, void* wakeup) noexcept nogil:
    PyThread_release_lock((<Wakeup*>wakeup).lock)
    release_wakeup(<Wakeup*>wakeup)


@cython.no_gc_clear
cdef class EventBase:
    cdef void* pointer
    cdef Table table
    cdef Handle anchor  # The context's reference: on Intel an event does not keep its context valid.
    cdef readonly ContextBase _context
    cdef public QueueBase _queue  # None for a user event or a foreign one.
    cdef uint64_t position  # Among its queue's commands.
    cdef int32_t status
    cdef double first_seen_pending  # By a poll or a long wait, on the host's clock.
    cdef Wakeup* wakeup
    cdef readonly bint _holds_out_of_order  # Of a gate: an out-of-order queue may be waiting behind it.
    cdef list held  # None until a command waits behind it as a gate. See `hold_for_gates`.
    cdef public list _latches  # See `latches_ahead`.
    cdef int callers  # Threads that are inside the driver with `pointer`.
    cdef readonly bint _released, _untimed
    cdef public bint _ends_queue  # It waits for all earlier commands, even on an out-of-order queue.
    cdef object __weakref__

    def _own(self, ContextBase context not None, uintptr_t pointer):
        self.prepare(context)
        self.pointer = <void*>pointer

    cdef inline void prepare(self, ContextBase context) noexcept:
        self._context, self.table, self.anchor, self.status = context, context._table, context._live, QUEUED

    def __dealloc__(self):
        if self.wakeup:
            if not self.table.closed:
                release_wakeup(self.wakeup)
        self.give_back()

    cdef int give_back(self) except -1:
        cdef void* pointer = self.pointer
        cdef int32_t code, status = QUEUED
        if self.held is not None and (exiting or self.ask(&status) or status):
            Py_INCREF(self.held)
            if status > 0:  # Released while unset, it would fail on some drivers, and with no remedy.
                Py_INCREF(self.anchor)
                pointer = NULL
        self.pointer = NULL
        self.held = None
        if pointer and not exiting and not self.table.closed:
            code = (<Unary>self.table.functions[RELEASE_EVENT])(pointer)
            if code:
                warn_unreleased("clReleaseEvent", code)
        return 0

    def _disown(self):
        """Mark it released. The reference itself goes when no memory and no thread can need it."""
        self._released = True
        if self.status <= 0 and not self.callers:
            self.give_back()
            self.anchor = None

    @property
    def _as_parameter_(self):
        self.use()
        return <uintptr_t>self.pointer

    cdef inline int use(self) except -1:
        if self._queue is not None:
            self._queue.ignored_events = 0
            if not self.pointer and self.status > 0:
                self._queue.mark(self)
        return 0

    cdef inline int32_t ask(self, int32_t* status) noexcept nogil:
        return (<GetInfo>self.table.functions[EVENT_INFO])(self.pointer, EXECUTION_STATUS, 4, status, NULL)

    cdef int settle(self, int32_t code, int32_t status) except -1:
        if code:
            self._context.fail(code, EVENT_INFO)
        if self.status > 0:
            # Only the driver's wait makes a command's writes visible. On Intel's CPU driver, only it admits
            # that a command behind a failed user event never ran.
            if status == 0:
                status = self.wait_in_driver()
            self.status = status
            if status == 0 and self.held is not None:
                self.held = None
        if status == 0 and self._queue is not None and (self._ends_queue or not self._queue._out_of_order):
            self._queue.completed = max(self._queue.completed, self.position)
        return 0

    cdef int32_t wait_in_driver(self) noexcept:
        """0, or the command's error. This ignores Ctrl-C for as long as the command runs."""
        cdef int32_t code, status = 0
        self.callers += 1
        with nogil:
            code = (<Wait>self.table.functions[WAIT])(1, &self.pointer)
            if code and self.ask(&status) == 0 and status < -1:
                code = status  # The wait's own code says only that the command failed.
        self.callers -= 1
        return -abs(code)

    cdef int watch_if_late(self, bint is_waiting) except -1:
        """Have a thread wait in the driver.

        After a GPU reset, Intel's leaves the status as it was until then. Its CPU driver keeps a core for that thread.
        """
        cdef QueueBase queue = self._queue
        if self.status <= 0 or queue is None or not queue.needs_watching or queue.watched:
            return 0
        if not self.first_seen_pending:
            self.first_seen_pending = host_seconds()
        is_late = host_seconds() - self.first_seen_pending > SECONDS_BEFORE_WATCHING
        # Behind a user event the driver's wait may spin, and there is nothing on the device to reset.
        if (is_late or (is_waiting and queue.works_while_waiting)) and not queue.is_gated():
            queue.watched = hand_to_watcher(self, queue)
        return 0

    cdef int pending(self) except -1:
        cdef int32_t status = QUEUED, code
        self.use()
        if self.status > 0 or self.table.closed:
            self.callers += 1
            code = self.ask(&status)
            self.callers -= 1
            self.settle(code, status)
        return self.status > 0

    def _poll(self, bint flush):
        """The execution status: positive while pending, 0 when complete, else an error code."""
        self.use()
        if flush and self.status > 0 and self._queue is not None:
            self._queue.flush_now()
        if self.pending() and flush:
            self.watch_if_late(False)
        return self.status

    def wait(self, timeout=None):
        """wait($self, timeout=None)
--

Block until the command is done. Raises its error if it failed, or `TimeoutError` after `timeout` s."""
        if timeout is None and not self._released:
            self.wait_until_done(INFINITY)
            if self.status == 0 and not kept_for_events:
                return
        self._wait_and_tidy(timeout)

    def _wait(self, double timeout):
        """The status when the event is done or the time is up."""
        self.wait_until_done(timeout)
        return self.status

    cdef int wait_until_done(self, double timeout) except -1:
        cdef QueueBase queue = self._queue
        cdef double spin = queue.spin if queue is not None else 0
        cdef bint yields = queue is None or queue.shares_cores
        cdef bint flushed = queue is None
        cdef double start, waited = 0, nap
        cdef int32_t code = 0, status = QUEUED
        self.use()
        if self.status <= 0:
            return self.pending()
        self.callers += 1
        try:
            flushed = flushed or queue.flush_now()
            with nogil:
                start = host_seconds()
                while True:
                    code = self.ask(&status)
                    if code or status <= 0:
                        break
                    waited = host_seconds() - start
                    if waited >= min(spin, timeout):
                        break
                    if yields:
                        host_yield()
            self.settle(code, status)
            self.watch_if_late(waited < timeout)
            if self.status > 0 and waited < timeout and not self.wakeup and yields:
                self.request_wakeup()
            while self.status > 0 and waited < timeout:
                PyErr_CheckSignals()
                flushed = flushed or queue.flush_now()
                with nogil:
                    nap = min(LONGEST_NAP, timeout - waited)
                    # Not every driver calls back when a command fails, so the status is polled too.
                    if not self.wakeup:
                        host_sleep(min(nap, waited / 64))
                    elif PyThread_acquire_lock_timed(self.wakeup.lock, <long long>(nap * 1e6), 0):
                        PyThread_release_lock(self.wakeup.lock)
                        host_yield()
                    code = self.ask(&status)
                    waited = host_seconds() - start
                self.settle(code, status)
                self.watch_if_late(waited < timeout)
        finally:
            self.callers -= 1
        return 0

    cdef void request_wakeup(self) noexcept:
        # Without a callback the wait polls, so failing here costs only time.
        cdef Wakeup* wakeup = <Wakeup*>malloc(sizeof(Wakeup))
        cdef Lock lock = PyThread_allocate_lock() if wakeup else NULL
        cdef int32_t code
        if not lock:
            free(wakeup)
            return
        wakeup.lock, wakeup.owners = lock, 2
        PyThread_acquire_lock(lock, 0)
        with nogil:
            code = (<SetCallback>self.table.functions[EVENT_CALLBACK])(self.pointer, 0, signal_wakeup, wakeup)
        if code:
            release_wakeup(wakeup)
        if code or self.wakeup:
            release_wakeup(wakeup)
        else:
            self.wakeup = wakeup


cdef object to_watch = SimpleQueue()
cdef int idle_watchers = 0
cdef int WATCHER_STACK = 16 << 20  # A CPU driver runs kernels on it.


cdef bint hand_to_watcher(EventBase event, QueueBase queue) except -1:
    """The threads are kept, since a new one takes longer to join the driver's work than many kernels run."""
    global idle_watchers
    if idle_watchers:
        idle_watchers -= 1
    else:
        usual = _thread.stack_size(WATCHER_STACK)
        try:
            _thread.start_new_thread(_watch, ())
        except RuntimeError:  # The interpreter is exiting, or out of threads.
            return False
        finally:
            _thread.stack_size(usual)
    to_watch.put((event, queue))
    return True


def _watch():
    global idle_watchers
    cdef EventBase event
    cdef QueueBase queue
    cdef int32_t code
    while True:
        event, queue = to_watch.get()
        code = event.wait_in_driver() if event.status > 0 and not event.table.closed else 0
        if code and event.status > 0:
            event.status = code
        queue.watched = False
        event = queue = None
        idle_watchers += 1
